// A few figures that are nearly the same for any two meshes of one shape, however they are placed. Comparing them rules
// out most pairs of a library at almost no cost.
#pragma once
#include "geometry/solid.h"

typedef struct {
    double area, volume;
    Vec3 spread;         // the surface's principal variances, rising
    double reach, doubt; // how far it goes from its centroid, and how much meshing may have changed that, in mm
} Likeness;

Likeness likeness_of(const Solid *solid);

static inline bool within_share(double a, double b, double share) { return fabs(a - b) <= share * greater(a, b); }

static inline bool likenesses_agree(const Likeness *a, const Likeness *b) {
    return within_share(a->area, b->area, 0.04) && within_share(a->volume, b->volume, 0.08) &&
           within_share(a->spread.z, b->spread.z, 0.08) && within_share(a->spread.y, b->spread.y, 0.08) &&
           fabs(a->reach - b->reach) <= a->doubt + b->doubt;
}
