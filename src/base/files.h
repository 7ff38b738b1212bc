// Whole files and folders. Errors name the path. Returned strings are the caller's to free.
#pragma once
#include "base/memory.h"
#include "base/paths.h"

#include <stdint.h>

// Changes whenever the file is written or replaced.
typedef struct {
    int64_t inode, size, changed_ns;
} FileStamp;

// All zero if the file is gone.
FileStamp file_stamp(const char *path);
bool file_stamp_equal(FileStamp a, FileStamp b);
bool file_exists(const char *path);
bool file_is_folder(const char *path);

// Regular files only, since a pipe or a device could block for ever.
MUST_USE bool file_read(const char *path, Text *content, Error *err);
// Atomic: a reader sees the old content or all of the new.
MUST_USE bool file_write(const char *path, const void *bytes, size_t size, Error *err);
// The same, and missing folders are made.
MUST_USE bool file_save(const char *path, const void *bytes, size_t size, Error *err);
MUST_USE bool file_write_all(int descriptor, const void *bytes, size_t size);

// The resolved path if it exists, or else the nearest above it that does.
char *folder_nearest_existing(const char *path);
bool folder_holds(const char *folder, const char *name);
// Waits for its turn, and returns a descriptor that keeps it until it is closed; -1 on failure.
int folder_lock(const char *path, Error *err);
MUST_USE bool folder_create(const char *path, Error *err); // with its parents
// A new private folder under TMPDIR, named omnijig-PURPOSE-XXXXXX; NULL on failure.
char *folder_create_temporary(const char *purpose, Error *err);
// Names in byte order, without the hidden ones.
MUST_USE bool folder_list(const char *path, Strings *names, Error *err);
void folder_remove(const char *path); // with all that it holds
