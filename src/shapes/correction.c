#include "shapes/correction.h"

#include "geometry/icp.h"

static const struct {
    double scale;
    const char *cause;
} SLIPS[] = {
    {25.4, "inches taken for mm"},     {1 / 25.4, "mm taken for inches"}, {10, "cm taken for mm"},
    {0.1, "mm taken for cm"},          {1000, "metres taken for mm"},     {0.001, "mm taken for metres"},
    {304.8, "feet taken for mm"},      {1 / 304.8, "mm taken for feet"},  {2.54, "inches taken for cm"},
    {1 / 2.54, "cm taken for inches"}, {100, "metres taken for cm"},      {0.01, "cm taken for metres"},
};

const char *scale_cause(double scale) {
    for (int i = 0; i < COUNT_OF(SLIPS); i++) {
        if (SLIPS[i].scale == scale) {
            return SLIPS[i].cause;
        }
    }
    return NULL;
}

// Whether it explains all that was wrong, or most of it. A gain of less would only hide the real fault.
static bool improves(const Fit *after, const Fit *before) {
    if (fit_is_close(&after->pairing, after->hausdorff) &&
        after->hausdorff.furthest.distance < before->hausdorff.furthest.distance / 3) {
        return true;
    }
    return after->iou >= 0.5 && after->iou > before->iou + 0.02 &&
           (1 - after->iou <= (1 - before->iou) / 3 || before->iou < after->iou / 2);
}

static Shape *reshaped(const Shape *shape, double scale, int mirror) {
    Rigid change = {0};
    for (int k = 0; k < 3; k++) {
        change.rotation.row[k].at[k] = k == mirror ? -scale : scale;
    }
    Mesh mesh = {.most_grain = scale * part_mesh(shape->part)->most_grain};
    mesh_append_shaped(&mesh, part_mesh(shape->part), change);
    return shape_of_mesh(mesh);
}

// Takes over the other's shape either way.
static void adopt_if_better(Correction *best, Correction other) {
    if (improves(&other.fit, &best->fit)) {
        other.is_needed = true;
        SWAP(*best, other);
    }
    shape_destroy(other.reshaped);
}

// `proper` is registered, and has the candidate at this scale.
static void try_mirror(Correction *best, const Fit *proper, double scale) {
    Rigid improper;
    if (proper->hausdorff.furthest.distance <= pairing_margin(&proper->pairing) || !fit_mirrored(proper, &improper)) {
        return;
    }
    Pairing mirrored = pairing_moved(&proper->pairing, improper);
    Rigid motion = pairing_part_motion(&mirrored);
    Vec3 *row = motion.rotation.row;
    int axis = vec_largest_axis(vec(-row[0].x, -row[1].y, -row[2].z)); // which leaves the least turn
    for (int k = 0; k < 3; k++) {
        row[k].at[axis] = -row[k].at[axis];
    }
    Shape *shape = reshaped(proper->pairing.of[CANDIDATE], 1, axis);
    const Shape *reference = proper->pairing.of[REFERENCE];
    Pairing pairing = pairing_as_placed(shape, reference, proper->pairing.job);
    pairing = pairing_moved(&pairing, solid_motion(shape->solid, reference->solid, motion));
    adopt_if_better(best, (Correction){scale, axis, .fit = fit_measure(&pairing), .reshaped = shape});
}

static void try_scale(Correction *best, const Pairing *placed, double scale) {
    Shape *shape = reshaped(placed->of[CANDIDATE], scale, -1);
    Pairing pairing = pairing_as_placed(shape, placed->of[REFERENCE], placed->job);
    Correction scaled = {scale, -1, .fit = fit_measure(&pairing), .reshaped = shape};
    Fit registered = fit_registered(&scaled.fit);
    scaled.fit = improves(&registered, &scaled.fit) ? registered : scaled.fit;
    try_mirror(&scaled, &registered, scale);
    // Any two blocks overlap well at some scale, so an unusual one must explain everything.
    if (!scale_cause(scale) && !fit_is_close(&scaled.fit.pairing, scaled.fit.hausdorff)) {
        shape_destroy(scaled.reshaped);
        return;
    }
    adopt_if_better(best, scaled);
}

// Sums of the points' distances from the surface, where none counts for more than `most`.
typedef struct {
    double all;
    double unexplained; // what lies beyond `close`; else coarse facets would drown out the ends of a long part
} Misfit;

static Misfit misfit_of(const Icp *icp, Rigid motion, double close, double most) {
    Misfit misfit = {0};
    for (int i = 0; i < icp->count; i++) {
        double distance = surface_nearest(icp->surface, rigid_apply(motion, icp->points[i]), most).distance;
        misfit.all += distance;
        misfit.unexplained += greater(distance - close, 0);
    }
    return misfit;
}

// A slight scale leaves the pose much as it is, so samples can tell whether a scaled copy is worth building. But
// where little overlaps, as of thin parts, the pose may be no guide.
static bool scale_is_worth_trying(const Fit *fit, double scale) {
    if (fabs(scale - 1) > 0.03 || !(fit->iou >= 0.5)) {
        return true;
    }
    const Pairing *pairing = &fit->pairing;
    const Shape *own = pairing->of[CANDIDATE];
    double close = pairing_margin(pairing);
    double most = close + fabs(scale - 1) * own->solid->radius;
    Icp icp = {own->lattice.points,  own->lattice.counts[LEVEL_512],
               own->lattice.normals, .surface = pairing->of[REFERENCE]->surface,
               .reach = 2 * most,    .least_reach = close,
               .rounds = 6,          .settled = pairing->floor};
    Misfit before = misfit_of(&icp, pairing->across[CANDIDATE], close, most);
    Vec3 *scaled = NEW_UNSET(Vec3, icp.count);
    for (int i = 0; i < icp.count; i++) {
        scaled[i] = vec_mix(own->of_surface.centre, icp.points[i], scale);
    }
    icp.points = scaled;
    Misfit after = misfit_of(&icp, icp_fit(&icp, pairing->across[CANDIDATE]).motion, close, most);
    free(scaled);
    return after.all < 0.8 * before.all || after.unexplained < 0.8 * before.unexplained;
}

static double total(Vec3 v) { return v.x + v.y + v.z; }

static void try_scales(Correction *best, const Pairing *placed, const Fit *registered) {
    const Shape *own = placed->of[CANDIDATE];
    const Shape *other = placed->of[REFERENCE];
    double scale = sqrt(total(other->of_surface.spread) / total(own->of_surface.spread));
    bool similar = fabs(own->bulk.area * squared(scale) / other->bulk.area - 1) < 0.04 &&
                   vec_distance(vec_scale(own->of_surface.spread, squared(scale)), other->of_surface.spread) <
                       0.04 * other->of_surface.spread.z;
    double slip = 0;
    for (int i = 0; i < COUNT_OF(SLIPS); i++) {
        slip = fabs(log(scale / SLIPS[i].scale)) < 0.2 ? SLIPS[i].scale : slip;
    }
    if (slip > 0) {
        try_scale(best, placed, slip);
    }
    double change = fabs(scale - (slip > 0 ? slip : 1)) / scale * other->solid->radius;
    bool explained = best->is_needed &&
                     best->fit.hausdorff.furthest.distance <= placed->tolerance + pairing_most_sag(&best->fit.pairing);
    if (similar && !explained && change > placed->tolerance &&
        scale_is_worth_trying(best->reshaped ? &best->fit : registered, scale)) {
        double step = pow(10, floor(log10(scale)) - 4);
        try_scale(best, placed, rint(scale / step) * step);
    }
}

Correction correction_find(const Fit *placed, const Fit *registered) {
    Correction best = {1, -1, .fit = *placed};
    adopt_if_better(&best, (Correction){1, -1, .fit = *registered});
    if (best.fit.hausdorff.furthest.distance > placed->pairing.tolerance) {
        try_mirror(&best, registered, 1);
        try_scales(&best, &placed->pairing, registered);
    }
    best.motion = pairing_part_motion(&best.fit.pairing);
    return best;
}
