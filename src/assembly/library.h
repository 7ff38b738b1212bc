// The parts that an assembly may use, by id. Shared by every version of an assembly; references are counted.
#pragma once
#include "assembly/part.h"
#include "base/files.h"
#include "base/json.h"

typedef struct {
    const char *id; // borrowed from `json`
    json_t *json;   // as the document gave it
    char *path;     // resolved, or example:NAME/PART
    double scale;   // mm for each unit of the file
    FileStamp stamp;
    uint64_t hash; // of the file
    Part *part;    // NULL until loaded
} LibraryEntry;

// The first entry that has the same shape, and the motion from this part's frame to that one's.
typedef struct {
    int first;
    Rigid to_first;
} Twin;

typedef struct {
    int references;
    ARRAY(LibraryEntry) entries;
    json_t *index; // id to place
    json_t *notes; // on what was left out of its files
    bool unlisted; // it is of a folder or a part's file, so no document holds its entries
    Twin *twins;   // NULL until asked for, and again after a part changes
} Library;

Library *library_create(void);
Library *library_retain(Library *library);
void library_release(Library *library);

// Takes over `json`, which has a new `library_id`, and `path`.
LibraryEntry *library_add(Library *library, json_t *json, char *path, double scale);
// Takes a reference of its own to the part. `hash` is that of its file.
void library_set_part(Library *library, int place, Part *part, uint64_t hash);
// -1 if there is none.
int library_find(const Library *library, const char *id);
// The same, but a miss is added to `err` under the name `place`.
int library_require(const Library *library, const char *id, const char *place, Error *err);

static inline Part *library_part(const Library *library, int entry) { return library->entries.items[entry].part; }

MUST_USE bool library_prepare(const Library *library, unsigned needs, Job *job, Error *err);
// One for each entry; NULL if the job was cancelled.
const Twin *library_twins(Library *library, Job *job, Error *err);

#define UNIT_NAMES "mm, cm, m, in, ft, um"
// Millimetres in the unit, or 0 if the name is none.
double unit_scale(const char *name);
