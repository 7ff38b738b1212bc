#include "assembly/library.h"

#include "geometry/likeness.h"

#include <strings.h>

double unit_scale(const char *name) {
    static const struct {
        const char *names[6];
        double mm;
    } units[] = {{{"mm", "millimetre", "millimetres", "millimeter", "millimeters"}, 1},
                 {{"cm", "centimetre", "centimetres", "centimeter", "centimeters"}, 10},
                 {{"m", "metre", "metres", "meter", "meters"}, 1000},
                 {{"in", "inch", "inches"}, 25.4},
                 {{"ft", "foot", "feet"}, 304.8},
                 {{"um", "micron", "microns"}, 0.001}};
    for (int i = 0; i < COUNT_OF(units); i++) {
        for (const char *const *spelling = units[i].names; *spelling; spelling++) {
            if (strcasecmp(*spelling, name) == 0) {
                return units[i].mm;
            }
        }
    }
    return 0;
}

Library *library_create(void) {
    Library *library = NEW(Library, 1);
    *library = (Library){.references = 1, .index = json_object(), .notes = json_array()};
    return library;
}

Library *library_retain(Library *library) {
    library->references++;
    return library;
}

void library_release(Library *library) {
    if (library && --library->references == 0) {
        for (int i = 0; i < library->entries.count; i++) {
            json_decref(library->entries.items[i].json);
            free(library->entries.items[i].path);
            part_release(library->entries.items[i].part);
        }
        free(library->entries.items);
        json_decref(library->index);
        json_decref(library->notes);
        free(library->twins);
        free(library);
    }
}

LibraryEntry *library_add(Library *library, json_t *json, char *path, double scale) {
    const char *id = json_string_at(json, "library_id");
    json_put(library->index, id, json_integer(library->entries.count));
    PUSH(library->entries, (LibraryEntry){.id = id, .json = json, .path = path, .scale = scale});
    return &library->entries.items[library->entries.count - 1];
}

void library_set_part(Library *library, int place, Part *part, uint64_t hash) {
    LibraryEntry *entry = &library->entries.items[place];
    entry->hash = hash;
    if (entry->part != part) {
        part_release(entry->part);
        entry->part = part_retain(part);
        free(library->twins);
        library->twins = NULL;
    }
}

int library_find(const Library *library, const char *id) { return json_place_of(library->index, id); }

int library_require(const Library *library, const char *id, const char *place, Error *err) {
    return json_require_place(library->index, id, "part", place, err);
}

bool library_prepare(const Library *library, unsigned needs, Job *job, Error *err) {
    Part **parts = NEW(Part *, library->entries.count);
    for (int i = 0; i < library->entries.count; i++) {
        parts[i] = library_part(library, i);
    }
    bool ok = parts_prepare(parts, library->entries.count, needs, job, err);
    free(parts);
    return ok;
}

typedef struct {
    const Library *library;
    Likeness *likenesses;
    Twin *twins;
} TwinSearch;

// A part with no other of its size is left unmeasured, since its size alone rules out every pair.
static void measure_entry(void *context, int entry) {
    TwinSearch *search = context;
    const Solid *solid = part_solid(library_part(search->library, entry));
    for (int other = 0; other < search->library->entries.count; other++) {
        if (other != entry && sizes_agree(solid, part_solid(library_part(search->library, other)))) {
            search->likenesses[entry] = likeness_of(solid);
            return;
        }
    }
}

static void find_earlier_twin(void *context, int entry) {
    TwinSearch *search = context;
    Part *part = library_part(search->library, entry);
    Twin twin = {0, rigid_identity()};
    for (; twin.first < entry; twin.first++) {
        if (!likenesses_agree(&search->likenesses[entry], &search->likenesses[twin.first])) {
            continue;
        }
        Part *other = library_part(search->library, twin.first);
        if (part_identity(part) == part_identity(other) ||
            solids_congruent(part_solid(part), part_solid(other), &twin.to_first)) {
            break;
        }
    }
    search->twins[entry] = twin;
}

const Twin *library_twins(Library *library, Job *job, Error *err) {
    if (library->twins) {
        return library->twins;
    }
    int count = library->entries.count;
    TwinSearch search = {library, NEW(Likeness, count), NEW(Twin, count)};
    bool ok = library_prepare(library, NEED_SOLID, job, err) &&
              job_for(job, "measuring shapes", count, measure_entry, &search, err) &&
              job_for(job, "comparing shapes", count, find_earlier_twin, &search, err);
    free(search.likenesses);
    if (!ok) {
        free(search.twins);
        return NULL;
    }
    for (int i = 0; i < count; i++) { // a twin's twin is one too
        Twin earlier = search.twins[search.twins[i].first];
        search.twins[i] = (Twin){earlier.first, rigid_compose(earlier.to_first, search.twins[i].to_first)};
    }
    return library->twins = search.twins;
}
