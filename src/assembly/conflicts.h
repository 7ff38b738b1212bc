// The three stages over a whole assembly: axis-aligned boxes, oriented boxes and meshes.
#pragma once
#include "assembly/neighbours.h"
#include "assembly/pairs.h"

typedef struct {
    double tolerance; // negative for the default
    double clearance; // pairs closer than this get their gap measured; 0 for none
    bool boxes;       // also judge the oriented boxes
    bool fixes;
    bool touch_only; // every pair that is not clear counts as a contact, which is quicker
} ConflictOptions;

#define CONFLICT_DEFAULTS ((ConflictOptions){.tolerance = -1})

typedef struct {
    int a, b; // components, a < b
    bool aabb, obb;
    Overlap overlap;
    double gap; // INFINITY unless it is under the clearance
    int fixed;  // the component that `fix` moves, or -1
    Vec3 fix;
} NearPair;

typedef struct {
    ConflictOptions options;
    Neighbours neighbours;
    NearPair *pairs; // in the order of their components
    int count;
} Conflicts;

MUST_USE bool conflicts_find(const Assembly *assembly, PairCache *cache, ConflictOptions options, Job *job,
                             Conflicts *conflicts, Error *err);
void conflicts_free(Conflicts *conflicts);

// Offers each conflict at the default tolerance, on any thread, until `suffices` gives true. It keeps nothing, so it
// may succeed on a pile that has too many pairs.
typedef bool (*ConflictSuffices)(void *context, IndexPair pair, const Overlap *overlap);
MUST_USE bool conflicts_seek(const Assembly *assembly, PairCache *cache, ConflictSuffices suffices, void *context,
                             Job *job, Error *err);
