#include "assembly/seating.h"

#include "assembly/joints.h"

enum { MOST_JUDGED = 64, MESHING_SPINS = 8 };

typedef struct {
    const Assembly *assembly;
    const Seating *seating;
    PairCache *cache;
    Placement *placements;
} Judging;

// The components' boxes are all cached before any thread asks.
static IntArray components_near(const Assembly *assembly, Box box, double reach, int except) {
    IntArray near = {0};
    for (int c = 0; c < assembly->components.count; c++) {
        if (c != except && box_distance(component_box(assembly, c), box) <= reach) {
            PUSH(near, c);
        }
    }
    return near;
}

// A screw at its nominal size in a tap hole is a conflict, yet a good seat.
static bool is_thread(const Fits *fits, double depth) {
    for (const Fit *fit = fits->items; fit < fits->items + fits->count; fit++) {
        if (fit->type == MATE_CONCENTRIC && fit->shared > 0 &&
            depth <= fabs(fit->features[0]->radius - fit->features[1]->radius) + DEFAULT_TOLERANCE) {
            return true;
        }
    }
    return false;
}

void seating_judge(const Assembly *assembly, const Seating *seating, PairCache *cache, Placement *placement) {
    Placed own = {library_part(assembly->library, seating->entry), placement->pose};
    IntArray near = components_near(assembly, box_moved(part_box(own.part), own.pose), FIT_RADII, seating->self);
    *placement = (Placement){placement->pose, placement->own, placement->target};
    Fits fits = {0};
    double largest_face = 0;
    for (const int *other = near.items; other < near.items + near.count; other++) {
        fits.count = 0;
        fits_of_parts(own, component_placed(assembly, *other),
                      (FitReach){FIT_EXACT.plane, FIT_EXACT.axis, FIT_EXACT.tilt, 0, 0.15}, &fits);
        double weights[2] = {0, 0};
        for (const Fit *fit = fits.items; fit < fits.items + fits.count; fit++) {
            if (fit->type == MATE_COINCIDENT && fit->shared > largest_face) {
                largest_face = fit->shared;
                placement->support =
                    mat_apply(component_pose(assembly, *other).rotation, fit->features[1]->direction).z;
            }
            weights[fit->type] = hypot(weights[fit->type],
                                       fit_weight(fit) + (fit->type == MATE_CONCENTRIC ? 0.2 * log1p(fit->shared) : 0));
        }
        placement->merit += (weights[0] + weights[1]) * (*other == seating->onto ? 1 : 0.7);
        Overlap overlap = pair_overlap(cache, own, component_placed(assembly, *other), -1);
        if (overlap.status == PAIR_CONFLICT) {
            placement->conflicts++;
            placement->merit -= is_thread(&fits, overlap.depth) ? 1 : 100 + log1p(overlap.volume);
            placement->worst_with = overlap.depth > placement->depth ? *other : placement->worst_with;
            placement->depth = greater(placement->depth, overlap.depth);
        }
    }
    free(fits.items);
    free(near.items);
}

// A gear's teeth meet its neighbour's only at some spins, so a part with many equal sides tries parts of one side's
// turn.
static void judge_with_spins(void *context, int index) {
    const Judging *judging = context;
    Placement *best = &judging->placements[index];
    const Symmetry *symmetry = part_symmetry(library_part(judging->assembly->library, judging->seating->entry));
    seating_judge(judging->assembly, judging->seating, judging->cache, best);
    Rigid first = best->pose;
    bool toothed = symmetry->kind == SYMMETRY_N_FOLD && symmetry->order > 6 && feature_is_round(best->own) &&
                   fabs(vec_dot(symmetry->axis, best->own->direction)) > 0.999;
    for (int i = 1; toothed && i < MESHING_SPINS && best->conflicts == 1 && best->worst_with != judging->seating->onto;
         i++) {
        Placement tried = *best;
        Mat3 spin = rotation_about(best->own->direction, 2 * M_PI * i / (MESHING_SPINS * symmetry->order));
        tried.pose = rigid_compose(first, rigid_taking(spin, best->own->point, best->own->point));
        seating_judge(judging->assembly, judging->seating, judging->cache, &tried);
        *best = tried.merit > best->merit ? tried : *best;
    }
}

// Poses that look the same are one. So are a fastener's spins about its own axis.
static bool is_repeat(Part *part, const Placement *a, const Placement *b) {
    const Symmetry *symmetry = part_symmetry(part);
    if (vec_distance(rigid_apply(a->pose, symmetry->centre), rigid_apply(b->pose, symmetry->centre)) > 0.05) {
        return false;
    }
    bool spins_freely = symmetry->kind == SYMMETRY_N_FOLD && symmetry->order >= 3 && feature_is_round(a->own) &&
                        vec_length(vec_across(vec_sub(symmetry->centre, a->own->point), a->own->direction)) < 0.05;
    Mat3 nearest = symmetry_nearest(symmetry, a->pose.rotation, b->pose.rotation);
    return spins_freely
               ? vec_dot(mat_apply(nearest, a->own->direction), mat_apply(b->pose.rotation, a->own->direction)) > 0.9999
               : rotation_distance(nearest, b->pose.rotation) < DEGREE;
}

// Among equals, one that rests on top comes first, as a person would place it.
static Placements ordered(Placements placements, Part *part, int most) {
    Ranked *order = NEW(Ranked, placements.count);
    for (int i = 0; i < placements.count; i++) {
        order[i] = (Ranked){-rint(20 * placements.items[i].merit) - rint(100 * placements.items[i].support) / 400, i};
    }
    ranked_sort(order, placements.count);
    Placements kept = {0};
    for (int i = 0; i < placements.count && kept.count < most; i++) {
        int known = 0;
        while (known < kept.count && !is_repeat(part, &placements.items[order[i].index], &kept.items[known])) {
            known++;
        }
        if (known == kept.count) {
            PUSH(kept, placements.items[order[i].index]);
        }
    }
    free(order);
    free(placements.items);
    return kept;
}

bool seating_find(const Assembly *assembly, const Seating *seating, PairCache *cache, Job *job, Placements *placements,
                  Error *err) {
    Part *part = library_part(assembly->library, seating->entry);
    if (!assembly_prepare(assembly, NEED_FEATURES, job, err)) {
        return false;
    }
    IntArray near = components_near(assembly, component_box(assembly, seating->onto), FIT_RADII, seating->self);
    Placements found = ordered(seating_candidates(assembly, seating, &near), part, MOST_JUDGED);
    free(near.items);
    if (!job_for(job, "trying seats", found.count, judge_with_spins, &(Judging){assembly, seating, cache, found.items},
                 err)) {
        free(found.items);
        return false;
    }
    *placements = ordered(found, part, MOST_JUDGED);
    return true;
}

void seating_add_mates(Assembly *assembly, int component) {
    IntArray near = components_near(assembly, component_box(assembly, component), FIT_RADII, component);
    Joints joints = {0};
    for (const int *other = near.items; other < near.items + near.count; other++) {
        Joint joint = {component, *other};
        fits_between(assembly, component, *other, FIT_EXACT, &joint.fits);
        PUSH(joints, joint);
    }
    joints_write(&joints, assembly);
    joints_free(&joints);
    free(near.items);
}
