#include "assembly/intentions.h"

#include <fnmatch.h>

enum { NAMES = 3 };

// The component's id, its part's, and what stands for any pattern.
static const char *name_of(const Assembly *assembly, int component, int which) {
    return which == 0 ? component_id(assembly, component) : which == 1 ? component_entry(assembly, component)->id : "*";
}

static bool is_named(const Assembly *assembly, int component, const char *pattern) {
    for (int which = 0; which < 2; which++) {
        const char *name = name_of(assembly, component, which);
        if (string_equal(pattern, name) || (strchr(pattern, '*') && fnmatch(pattern, name, FNM_NOESCAPE) == 0)) {
            return true;
        }
    }
    return false;
}

static bool covers(const Assembly *assembly, const json_t *intention, int a, int b, double depth) {
    return depth <= json_number_or(intention, "max_depth", INFINITY) * 1.001 &&
           is_named(assembly, a, json_string_at(intention, "a")) &&
           is_named(assembly, b, json_string_at(intention, "b"));
}

// The entries' places, by `a` and then by `b`. A document may list each of thousands of screws.
static json_t *index_of(const json_t *intentions) {
    json_t *index = json_object();
    for (int i = 0; i < json_count(intentions); i++) {
        json_t *level = index;
        for (int end = 0; end < 2; end++) {
            const char *name = json_string_at(json_at(intentions, i), end ? "b" : "a");
            name = strchr(name, '*') ? "*" : name;
            if (!json_object_get(level, name)) {
                json_put(level, name, end ? json_array() : json_object());
            }
            level = json_object_get(level, name);
        }
        json_push(level, json_integer(i));
    }
    return index;
}

typedef struct {
    const Assembly *assembly;
    const json_t *intentions;
    json_t *index;
    bool *used; // by entry
} Search;

static bool mark_covering(const Search *search, int a, int b, double depth) {
    bool found = false;
    for (int k = 0; k < NAMES * NAMES; k++) {
        const json_t *places = json_object_get(json_object_get(search->index, name_of(search->assembly, a, k / NAMES)),
                                               name_of(search->assembly, b, k % NAMES));
        for (int i = 0; i < json_count(places); i++) {
            int place = (int)json_integer_value(json_at(places, i));
            if (covers(search->assembly, json_at(search->intentions, place), a, b, depth)) {
                found = search->used[place] = true;
            }
        }
    }
    return found;
}

bool *conflicts_intended(const Assembly *assembly, const Conflicts *conflicts, json_t *notes) {
    const json_t *intentions = json_object_get(assembly->others, "intended_overlaps");
    Search search = {assembly, intentions, index_of(intentions), NEW(bool, json_count(intentions))};
    bool *intended = NEW(bool, conflicts->count);
    for (int i = 0; json_count(intentions) && i < conflicts->count; i++) {
        const NearPair *pair = &conflicts->pairs[i];
        if (pair->overlap.status == PAIR_CONFLICT) {
            intended[i] = mark_covering(&search, pair->a, pair->b, pair->overlap.depth);
            intended[i] |= mark_covering(&search, pair->b, pair->a, pair->overlap.depth);
        }
    }
    for (int i = 0; i < json_count(intentions); i++) {
        if (!search.used[i]) {
            json_push(notes, json_printf("intended_overlaps[%d] (%.80s, %.80s) covers no conflict", i,
                                         json_string_at(json_at(intentions, i), "a"),
                                         json_string_at(json_at(intentions, i), "b")));
        }
    }
    json_decref(search.index);
    free(search.used);
    return intended;
}
