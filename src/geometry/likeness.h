// A few figures that are nearly the same for any two meshes of one shape, however they are placed. Comparing them rules
// out most pairs of a library at almost no cost.
#pragma once
#include "geometry/solid.h"

typedef struct {
    Vec3 spread;  // the surface's standard deviations along its principal axes, rising
    double reach; // from the centroid
    double doubt; // how much meshing may have changed the reach, and twice what it may have done to the spread, in mm
} Likeness;

// Takes a pass over the faces, so compare the sizes first.
Likeness likeness_of(const Solid *solid);

static inline bool within_share(double a, double b, double share) { return fabs(a - b) <= share * greater(a, b); }

static inline bool sizes_agree(const Solid *a, const Solid *b) {
    return within_share(a->area, b->area, 0.04) && within_share(a->volume, b->volume, 0.08);
}

static inline bool likenesses_agree(const Likeness *a, const Likeness *b) {
    double doubt = a->doubt + b->doubt;
    return fabs(a->reach - b->reach) <= doubt && vec_distance2(a->spread, b->spread) <= squared(doubt / 2);
}
