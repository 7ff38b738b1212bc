// Betters one pick.
#include "locate/view_search.h"

#define CLEARLY 0.003 // less gain in cost than this is noise

enum { GROPING_PROBES = 96, MOST_SPINS = 180, SPINS_KEPT = 3, MOST_GROPES = 40 };

static int reach_of(const Evidence *evidence) {
    return (int)clamped(evidence->width / evidence->scene->pixel / 10, 3, 8);
}

static double groping_cost(const Evidence *evidence, const Pick *pick, double limit) {
    double cost = evidence_cost(evidence, pick, GROPING_PROBES, limit);
    return cost < limit ? cost + 0.15 * pick_intrusion(evidence->scene, pick, evidence->colour, 32) : cost;
}

// A pattern search along its own axes, and along the line of sight where there is only one.
static void grope(const Evidence *evidence, Pick *pick) {
    const double pixel = evidence->scene->pixel;
    Vec3 ways[4];
    double steps[4];
    for (int k = 0; k < 4; k++) {
        ways[k] = k < 3 ? mat_column(pick->pose.rotation, k) : evidence->blind;
        steps[k] = k < 3 ? 2 * pixel + 0.2 * box_size(pick->model->box).at[k]
                         : vec_length(ways[k]) * pick->model->solid->radius;
    }
    double least = groping_cost(evidence, pick, INFINITY);
    for (int i = 0; i < MOST_GROPES; i++) {
        int k = 0;
        for (int other = 1; other < 4; other++) {
            k = steps[other] > steps[k] ? other : k;
        }
        if (steps[k] < pixel / 2) {
            break;
        }
        Pick from = *pick;
        for (int sense = -1; sense <= 1; sense += 2) {
            Pick tried = from;
            tried.pose.translation = vec_step(from.pose.translation, ways[k], sense * steps[k]);
            double cost = groping_cost(evidence, &tried, least);
            if (cost < least - 1e-4) {
                least = cost;
                *pick = tried;
            }
        }
        steps[k] *= rigid_equal(from.pose, pick->pose) ? 0.5 : 0.9;
    }
}

static void try_fit(const Evidence *evidence, Pick *best, Pick tried, int reach, bool turning, double margin) {
    evidence_fit_edges(evidence, &tried, reach, turning);
    tried.cost = evidence_full_cost(evidence, &tried, best->cost - margin);
    *best = tried.cost < best->cost - margin ? tried : *best;
}

void view_refine(const Evidence *evidence, Pick *pick, bool groping) {
    Pick start = *pick;
    pick->cost = INFINITY;
    try_fit(evidence, pick, start, reach_of(evidence), false, 0);
    if (groping && pick->cost > COST_EXACT / 2) {
        grope(evidence, &start);
        try_fit(evidence, pick, start, 2, false, 0);
    }
    if (pick->cost > COST_EXACT / 4 && pick->model->symmetry.kind != SYMMETRY_SPHERICAL) {
        try_fit(evidence, pick, *pick, reach_of(evidence), true, CLEARLY);
    }
}

static Pick turned(Pick pick, Mat3 turn, Vec3 about) {
    pick.pose = rigid_compose(pick.pose, rigid_taking(turn, about, about));
    return pick;
}

static Picks list_spins(const Evidence *evidence, const Pick *pick) {
    const ViewModel *model = pick->model;
    Picks spins = {0};
    for (int i = 1; i < QUARTER_TURNS; i++) {
        PUSH(spins, turned(*pick, rotation_quarter_turn(i), box_centre(model->box)));
    }
    Ray axis;
    if (view_model_axis(model, &axis)) {
        int order = model->symmetry.order > 2 ? model->symmetry.order : 1;
        int count = (int)clamped(evidence->width / evidence->scene->pixel / 2, 24, MOST_SPINS) / order + 4;
        Vec3 middle =
            vec_add(axis.origin,
                    vec_scale(axis.direction, vec_dot(vec_sub(box_centre(model->box), axis.origin), axis.direction)));
        Pick ends[2] = {*pick, turned(*pick, rotation_about(vec_perpendicular(axis.direction), M_PI), middle)};
        for (int i = 1; i < 2 * count; i++) {
            PUSH(spins, turned(ends[i / count],
                               rotation_about(axis.direction, 2 * M_PI * (i % count) / (count * order)), middle));
        }
    }
    return spins;
}

void view_spin(const Evidence *evidence, Pick *pick) {
    double light[4];
    Evidence against = evidence_against(evidence, pick, light);
    Picks spins = against.probes.count ? list_spins(evidence, pick) : (Picks){0};
    double limit = 0.9 * evidence_cost(&against, pick, against.probes.count, INFINITY);
    for (Pick *spin = spins.items; spin < spins.items + spins.count; spin++) {
        spin->cost = evidence_cost(&against, spin, against.probes.count, limit);
        spin->cost =
            spin->cost < limit ? spin->cost + evidence_cost(evidence, spin, GROPING_PROBES, INFINITY) : INFINITY;
    }
    picks_keep_best(&spins, SPINS_KEPT, 0.1 * pick->model->solid->radius);
    for (const Pick *spin = spins.items; spin < spins.items + spins.count && isfinite(spin->cost); spin++) {
        try_fit(evidence, pick, *spin, 4, true, CLEARLY / 6);
    }
    free(spins.items);
    free(against.probes.items);
}

// The turn that lays the nearest of the part's axes, other than one along `held`, on one of a frame's.
static bool find_alignment(const Pick *pick, const Rotations *frames, double within, Vec3 *held, Mat3 *turn) {
    const Symmetry *symmetry = &pick->model->symmetry;
    Vec3 kept = *held;
    for (const Mat3 *frame = frames->items; frame < frames->items + frames->count; frame++) {
        for (int i = 0; i < 9; i++) {
            Vec3 own =
                mat_apply(pick->pose.rotation, symmetry->kind == SYMMETRY_AXIAL ? symmetry->axis : vec_axis(i / 3));
            Vec3 other = mat_column(*frame, i % 3);
            other = vec_scale(other, vec_dot(own, other) < 0 ? -1 : 1);
            if (vec_angle(own, other) < within && fabs(vec_dot(other, kept)) < 1e-6) {
                *turn = rotation_between(own, other);
                *held = other;
                return true;
            }
        }
    }
    return false;
}

void view_square(const Evidence *evidence, const Rotations *frames, Pick *pick) {
    double within = clamped(6 * evidence->scene->pixel / evidence->width, DEGREE, 8 * DEGREE);
    Pick stages[2];
    int count = 0;
    Vec3 held = vec(0, 0, 0);
    Mat3 turn;
    for (Pick next = *pick; count < 2 && find_alignment(&next, frames, within, &held, &turn);) {
        next.pose = rigid_compose(rigid_taking(turn, evidence->centre, evidence->centre), next.pose);
        stages[count++] = next;
    }
    for (Pick before = *pick; count-- && rigid_equal(before.pose, pick->pose);) {
        if (rotation_distance(stages[count].pose.rotation, pick->pose.rotation) < 1e-7) {
            return;
        }
        pick->cost = evidence_full_cost(evidence, pick, INFINITY);
        try_fit(evidence, pick, stages[count], 2, false, -CLEARLY - 0.1 * pick->cost);
    }
}
