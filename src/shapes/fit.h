// How well two shapes agree at one pose, and the pose at which they agree best.
#pragma once
#include "shapes/distance.h"

typedef struct {
    Pairing pairing;
    Hausdorff hausdorff;
    double iou; // NaN unless both have an inside
} Fit;

// Completes a fit whose distance is known.
Fit fit_with_volume(const Pairing *pairing, Hausdorff hausdorff);
Fit fit_measure(const Pairing *pairing);

// Whether nothing lies further off than the tolerance and the coarsest facets allow: a match needs this, and more.
static inline bool fit_is_close(const Pairing *pairing, Hausdorff hausdorff) {
    return hausdorff.furthest.distance <= 2 * pairing_margin(pairing);
}

// The proper motion with the least Chamfer distance, found globally, unless `placed` has the better IoU. Of motions
// that do as well as each other, it takes the least turn.
Fit fit_registered(const Fit *placed);
// If the mirror image fits clearly better than `registered` does, the improper motion that lays it on the reference.
bool fit_mirrored(const Fit *registered, Rigid *motion);
