// Questions about two placed parts, with their answers kept by the parts and their relative pose. So a pair that did
// not move costs nothing the next time, and repeats of one joint are worked out once. An answer follows from that key
// alone, never from the order of the two or from what was asked before. Any thread may ask.
#pragma once
#include "assembly/assembly.h"
#include "geometry/cause.h"

typedef struct PairCache PairCache;

PairCache *pair_cache_create(void);
void pair_cache_destroy(PairCache *cache);
// Makes room for about this many pairs, and forgets all if it has grown far beyond that. Not while others ask.
void pair_cache_expect(PairCache *cache, int pairs);

typedef struct {
    Part *part;
    Rigid pose;
} Placed;

static inline Placed component_placed(const Assembly *assembly, int component) {
    return (Placed){component_part(assembly, component), component_pose(assembly, component)};
}

// Points and directions are in the frame that the poses are in. `tolerance` is negative for the default.
Overlap pair_overlap(PairCache *cache, Placed a, Placed b, double tolerance);
// Its status at the default tolerance, which is quicker where that is a conflict.
PairStatus pair_status(PairCache *cache, Placed a, Placed b);
// The distance is INFINITY if it is over the limit.
Gap pair_gap(PairCache *cache, Placed a, Placed b, double limit);
// For a pair in conflict.
Cause pair_cause(PairCache *cache, Placed a, Placed b, double tolerance);
// For a pair in conflict: a translation of a that clears it. False if none was found nearby.
bool pair_fix(PairCache *cache, Placed a, Placed b, double tolerance, Vec3 *shift);
