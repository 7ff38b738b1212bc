// The files that may be read, and the parts read from them. Every read of a user's file goes through here.
#pragma once
#include "assembly/import.h"

typedef struct {
    char *base;                 // relative paths start here
    Strings roots;              // resolved
    json_t *inputs;             // path to hash, of each file read since a transcript last took them
    ARRAY(LibraryEntry) loaded; // without their JSON
    json_t *index;              // scale and path, to place
    ARRAY(Import *) imports;    // the files that came through the converter
    char *scratch;              // takes a replay's writes; else NULL
    bool refuses_writes;        // so that a replayed write fails if the recorded one did
} Store;

// `roots` is a JSON array of folders.
Store store_create(const char *base, const json_t *roots);
// With one root, which may be relative to the base.
Store store_within(const char *base, const char *root);
void store_free(Store *store);

// The path resolved, or NULL if it lies outside the roots. The caller frees it.
char *store_resolve(const Store *store, const char *path, Error *err);
// The same, and NULL too if it is missing.
char *store_find(const Store *store, const char *path, Error *err);
// For a path from `store_find`.
MUST_USE bool store_read(Store *store, const char *path, Text *content, Error *err);
// Atomic, and only under the roots. Makes any missing folders.
MUST_USE bool store_write(const Store *store, const char *path, const Text *content, bool overwrite, Error *err);

typedef struct {
    char *path;
    Text content;
} NewFile;

// As `store_write`, for a file and those that it refers to, which come before it. All are written in full before any
// takes its name, and a failure removes the files and folders that are new.
MUST_USE bool store_write_all(const Store *store, const NewFile *files, int count, bool overwrite, Error *err);

// Sends every write to this resolved folder, where later reads find it. A file that is there only from elsewhere does
// not count as existing for a write, since the recording may have left it.
void store_use_scratch(Store *store, const char *folder);
// The path of what was written in its place, or else a copy. The caller frees it.
char *store_shadow(const Store *store, const char *path);
// Where a write to the resolved path goes, with its folder made ready. The caller frees it.
char *store_divert(const Store *store, const char *resolved);

// Loads the library's parts that are not loaded, or whose files have changed. Adds every fault to `err`.
MUST_USE bool store_load(Store *store, Library *library, Job *job, Error *err);
// Gives a new store the parts that another has loaded from within its roots, to spare reading them again.
void store_borrow(Store *store, const Store *lender);
// Forgets the parts that no library uses.
void store_trim(Store *store);

// Borrowed until the next `store_trim`.
Import *store_import(Store *store, ConvertDef def, Job *job, Error *err);
bool entry_is_converted(const LibraryEntry *entry);
// The one that a loaded entry has its part from, or NULL.
const Import *store_import_of(const Store *store, const LibraryEntry *entry);
// Adds the fault of an entry's file, and its place if a document lists it.
void store_blame_file(const Library *library, int place, const char *fault, Error *err);
// The converter's shares of `store_load` and `store_trim`. The first is false only if the job was cancelled.
MUST_USE bool store_load_converted(Store *store, Library *library, Job *job, Error *err);
void store_trim_imports(Store *store);
