#include "shapes/diagnosis.h"

// A box may end at a vertex of one mesh and at the middle of a facet of the other.
static bool end_is_off(const Differences *differences, int axis, bool high) {
    const Pairing *pairing = &differences->fit.pairing;
    double ends[2];
    for (int side = 0; side < 2; side++) {
        ends[side] = (high ? differences->boxes[side].high : differences->boxes[side].low).at[axis];
    }
    double off = fabs(ends[0] - ends[1]);
    if (off <= pairing->tolerance || off > pairing_margin(pairing)) {
        return off > pairing->tolerance;
    }
    double sag = 0;
    for (int side = 0; side < 2; side++) {
        const Surface *surface = pairing->of[side]->surface;
        Rigid motion = pairing_to_report(pairing, side);
        for (int f = 0; f < surface->mesh->faces.count; f++) {
            Triangle t = mesh_triangle(surface->mesh, f);
            Box box = box_of_points(t.corner, 3, motion);
            bool at_end = fabs((high ? box.high : box.low).at[axis] - ends[side]) <= pairing->tolerance;
            bool faces_out = fabs(vec_dot(motion.rotation.row[axis], triangle_normal(&t))) > 0.7;
            sag = at_end && faces_out ? greater(sag, surface_sag(surface, f)) : sag;
        }
    }
    return off > pairing->tolerance + sag;
}

static bool lies_in_changed_hole(const Differences *found, const Lump *lump) {
    double margin = pairing_margin(&found->fit.pairing);
    for (int i = 0; i < found->holes.count; i++) {
        const HoleChange *change = &found->holes.items[i];
        int side = lump->missing ? CANDIDATE : REFERENCE;
        Box box = box_grown(change->of[side].box, margin);
        if (change->has[side] && change->of[side].form != HOLE_SHAFT && box_holds(box, lump->box.low) &&
            box_holds(box, lump->box.high)) {
            return true;
        }
    }
    return false;
}

static Differences differences_at(const Fit *fit) {
    const Pairing *pairing = &fit->pairing;
    Furthest furthest = fit->hausdorff.furthest;
    Differences found = {*fit, furthest.distance <= pairing->tolerance};
    for (int side = 0; side < 2; side++) {
        found.boxes[side] = side == REFERENCE
                                ? part_box(pairing->of[side]->part)
                                : mesh_box(part_mesh(pairing->of[side]->part), pairing_part_motion(pairing));
    }
    if (found.match) {
        return found;
    }
    bool solids = pairing->of[CANDIDATE]->has_inside && pairing->of[REFERENCE]->has_inside;
    if (solids) {
        found.lumps = lumps_find(pairing);
        found.holes = holes_compare(pairing);
        for (int i = 0; i < found.lumps.count; i++) {
            found.lumps.items[i].in_hole = lies_in_changed_hole(&found, &found.lumps.items[i]);
        }
    }
    found.match = solids
                      ? !found.lumps.count && !found.holes.count &&
                            (fit_is_close(pairing, fit->hausdorff) || isnan(pairing->of[REFERENCE]->bulk.volume))
                      : pairing_excuses(pairing, furthest.side, furthest.point, furthest.distance, pairing->tolerance);
    for (int k = 0; k < 3; k++) {
        found.extent_is_off[k] = end_is_off(&found, k, false) || end_is_off(&found, k, true);
        found.match = found.match && !found.extent_is_off[k];
    }
    return found;
}

static void differences_free(Differences *differences) {
    free(differences->lumps.items);
    free(differences->holes.items);
}

// Of two accounts, one that leaves nothing unexplained is the better: turning the whole part may put its upright right
// and all the holes of its base wrong.
static void explain_mismatch(Diagnosis *diagnosis, const Fit *placed, const Fit *registered) {
    Correction *correction = &diagnosis->correction;
    *correction = correction_find(placed, registered);
    Differences after = correction->is_needed ? differences_at(&correction->fit) : (Differences){0};
    diagnosis->is_corrected = after.match;
    if (!after.match) {
        diagnosis->layout = layout_find(&placed->pairing, &diagnosis->differences.lumps);
        correction->is_needed = correction->is_needed && !diagnosis->layout.is_misplaced;
    }
    if (correction->is_needed && !after.match) {
        SWAP(diagnosis->differences, after);
        diagnosis->layout = layout_find(&correction->fit.pairing, &diagnosis->differences.lumps);
    }
    differences_free(&after);
}

Diagnosis diagnosis_make(const Fit *placed, const Fit *registered) {
    const Shape *const *of = placed->pairing.of;
    Diagnosis diagnosis = {.differences = differences_at(placed)};
    if (!diagnosis.differences.match) {
        explain_mismatch(&diagnosis, placed, registered);
    }
    diagnosis.match =
        diagnosis.differences.match && (!isnan(of[CANDIDATE]->bulk.volume) || isnan(of[REFERENCE]->bulk.volume));
    return diagnosis;
}

void diagnosis_free(Diagnosis *diagnosis) {
    differences_free(&diagnosis->differences);
    shape_destroy(diagnosis->correction.reshaped);
}
