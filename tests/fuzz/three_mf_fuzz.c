// The XML of a 3MF package: its model, and after a form feed any other file that the model names. The archive is
// libzip's to read, so a stand-in takes that library's place.
#include "convert/three_mf.h"
#include "tests/fuzz/fuzz.h"

#include <zip.h>

static const char RELATIONS[] = "<Relationship Type='/3dmodel' Target='/model'/>";
static Text input;
static struct zip_file {
    const char *at;
    size_t left;
} open_file;

zip_source_t *zip_source_buffer_create(const void *data, zip_uint64_t size, int owned, zip_error_t *error) {
    return (zip_source_t *)&input;
}

zip_t *zip_open_from_source(zip_source_t *source, int flags, zip_error_t *error) { return (zip_t *)source; }

zip_file_t *zip_fopen(zip_t *zip, const char *name, zip_flags_t flags) {
    const char *second = input.bytes + strcspn(input.bytes, "\f");
    open_file.at = string_equal(name, "_rels/.rels") ? RELATIONS
                   : string_equal(name, "model")     ? input.bytes
                                                     : second + (*second != '\0');
    open_file.left = strcspn(open_file.at, "\f");
    return open_file.left ? &open_file : NULL;
}

zip_int64_t zip_fread(zip_file_t *file, void *buffer, zip_uint64_t most) {
    size_t size = file->left < most ? file->left : most;
    memcpy(buffer, file->at, size);
    *file = (zip_file_t){file->at + size, file->left - size};
    return (zip_int64_t)size;
}

int zip_fclose(zip_file_t *file) { return 0; }
const char *zip_strerror(zip_t *zip) { return "No such file"; }
void zip_discard(zip_t *zip) {}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    input = fuzz_text(data, size);
    fuzz_scene("a.3mf", three_mf_read, &input);
    free(input.bytes);
    return 0;
}
