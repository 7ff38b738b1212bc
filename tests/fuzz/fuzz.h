// What the fuzz targets share. A target aborts when a promise is broken, and leaves the rest to the sanitizers.
#pragma once
#include "base/files.h"
#include "base/json.h"
#include "convert/conversion.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define require(condition) ((condition) ? (void)0 : abort())

// A copy that ends in a NUL, as file_read gives. The caller frees it.
Text fuzz_text(const uint8_t *data, size_t size);
// A folder that lasts as long as the process, with the part tetra.obj in it.
const char *fuzz_folder(void);
json_t *fuzz_roots(void); // just that folder; borrowed
// Writes a file there, and returns its path, which lasts until the next call.
const char *fuzz_file(const char *name, const void *data, size_t size);
// Reads the bytes as a file of that name, and checks what comes of them.
void fuzz_mesh(const char *name, const uint8_t *data, size_t size);
// The same for one of the converter's readers.
void fuzz_scene(const char *name, ReadScene read, const Text *content);
