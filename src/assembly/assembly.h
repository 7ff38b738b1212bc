// Placed components and the mates between them. A change is made on a copy, which then takes the original's place, so
// an assembly that anyone else holds never changes. Each node and edge keeps its JSON, and with it any unknown keys.
#pragma once
#include "assembly/library.h"
#include "assembly/mate_type.h"

// How the caller gave a pose that no tool has changed since.
typedef enum { HAND_NONE, HAND_EDIT, HAND_DOCUMENT } Hand;

enum { MAX_COMPONENTS = 200000, MAX_MATES = 1000000 };

typedef struct {
    const char *id; // borrowed from `json`
    json_t *json;
    int entry; // in the library
    Rigid pose;
    Box box;           // of the placed triangles, once asked for,
    uint64_t box_part; // and the identity of the part that it was made for
    int tint;          // its place in the palette plus one, once given
    Hand by_hand;
} Component;

typedef struct {
    json_t *json;
    int ends[2]; // the source and the target component
    MateType type;
} Mate;

typedef struct Assembly {
    int references;
    Library *library;
    bool lists_parts; // it was read from a document that has its own library
    json_t *others;   // the document's keys beside library, nodes and edges; shared
    ARRAY(Component) components;
    ARRAY(Mate) mates;
    json_t *index;             // component id to place
    struct Assembly *previous; // for undo; may be NULL
} Assembly;

// Takes a reference of its own to the library and to `others`.
Assembly *assembly_create(Library *library, json_t *others);
// Of just the part, in its own frame.
Assembly *assembly_of_part(Library *library, int entry);
// A copy to change, whose `previous` is the original.
Assembly *assembly_copy(Assembly *assembly);
Assembly *assembly_retain(Assembly *assembly);
void assembly_release(Assembly *assembly);

static inline Component *component_at(const Assembly *assembly, int component) {
    return &assembly->components.items[component];
}
static inline const char *component_id(const Assembly *assembly, int component) {
    return component_at(assembly, component)->id;
}
static inline Rigid component_pose(const Assembly *assembly, int component) {
    return component_at(assembly, component)->pose;
}

static inline const LibraryEntry *component_entry(const Assembly *assembly, int component) {
    return &assembly->library->entries.items[component_at(assembly, component)->entry];
}

static inline Part *component_part(const Assembly *assembly, int component) {
    return component_entry(assembly, component)->part;
}

// -1 if there is none. The second adds a miss to `err` under the name `place`.
int assembly_find(const Assembly *assembly, const char *id);
int assembly_require(const Assembly *assembly, const char *id, const char *place, Error *err);
// Appends the components that a JSON array of ids names, each once.
MUST_USE bool assembly_require_all(const Assembly *assembly, const json_t *ids, const char *place, IntArray *components,
                                   Error *err);

// Whether a copy has had no change made to it.
bool assembly_is_same(const Assembly *copy, const Assembly *original);
// The poses of all components, which the caller frees.
Rigid *assembly_poses(const Assembly *assembly);

// Not for two threads at once, since it fills a cache.
Box component_box(const Assembly *assembly, int component);
Box assembly_box(const Assembly *assembly);
// Gives each component that has no tint the first that is free. Later versions of the assembly keep them, by id.
void assembly_give_tints(const Assembly *assembly);
// For the parts that are placed.
MUST_USE bool assembly_prepare(const Assembly *assembly, unsigned needs, Job *job, Error *err);

// These change an assembly that nobody else holds yet. Poses are rounded to 1e-9 mm and degrees, so that 90 reads 90.
void assembly_adopt(Assembly *assembly, Component component); // takes over its JSON
// Without an id, it takes the first free one of PART-1, PART-2 and so on. Returns the component's place.
int assembly_add(Assembly *assembly, const char *id, int entry, Rigid pose);
void assembly_set_pose(Assembly *assembly, int component, Rigid pose);
void assembly_set_part(Assembly *assembly, int component, int entry);
// Makes an assembly that was read afresh the next version of `before`. It takes over the boxes of components that did
// not move, and with `keep_mates` the mates whose ends are both still there.
void assembly_succeed(Assembly *assembly, Assembly *before, bool keep_mates);
// Marks the components that are new or have moved since the previous version, and keeps the marks of the others.
void assembly_mark_by_hand(Assembly *assembly, Hand hand);
// With their mates. Later components move up.
void assembly_remove(Assembly *assembly, const IntArray *components);
// Either entity may be NULL. Returns the edge's JSON, for more keys.
json_t *assembly_add_mate(Assembly *assembly, const int ends[2], const char *type, const char *source_entity,
                          const char *target_entity);
void assembly_remove_mate(Assembly *assembly, int mate);
// The edge's JSON, to change: earlier versions of the assembly no longer share it.
json_t *mate_own_json(Mate *mate);

static inline bool mate_joins(const Mate *mate, int a, int b) {
    return (mate->ends[0] == a && mate->ends[1] == b) || (mate->ends[0] == b && mate->ends[1] == a);
}

// The feature id at one end, or NULL.
const char *mate_entity(const Mate *mate, int end);

extern const char *const END_KEYS[2], *const ENTITY_KEYS[2];
