#include "shapes/fit.h"

#include "shapes/shared_volume.h"

static double common_volume(const Pairing *pairing, double hausdorff) {
    const Solid *own = pairing->of[CANDIDATE]->solid;
    const Solid *other = pairing->of[REFERENCE]->solid;
    // Between near surfaces, the film that only one holds is their mean distance thick. Where that is under a
    // thousandth of the volume, and no place that samples miss can hide much, they give the IoU to four digits.
    if (hausdorff * other->area < 0.02 * other->volume) {
        double film = other->area * distance_sampled(pairing, LEVEL_2K, NULL).chamfer;
        if (film < 1e-3 * other->volume) {
            return (own->volume + other->volume - film) / 2;
        }
    }
    return pairing_shared_volume(pairing);
}

Fit fit_with_volume(const Pairing *pairing, Hausdorff hausdorff) {
    Fit fit = {*pairing, hausdorff, NAN};
    const Solid *own = pairing->of[CANDIDATE]->solid;
    const Solid *other = pairing->of[REFERENCE]->solid;
    if (pairing->of[CANDIDATE]->has_inside && pairing->of[REFERENCE]->has_inside) {
        double common = common_volume(pairing, greater(hausdorff.furthest.distance, hausdorff.unsettled));
        common = lesser(common, lesser(own->volume, other->volume));
        fit.iou = common / (own->volume + other->volume - common);
    }
    return fit;
}

Fit fit_measure(const Pairing *pairing) {
    return fit_with_volume(pairing, distance_hausdorff(pairing, distance_sampled(pairing, LEVEL_512, NULL).furthest));
}
