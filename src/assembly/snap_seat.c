// One component's best seat, with all the others held still.
#include "assembly/snap_scene.h"
#include "assembly/snap_shift.h"
#include "assembly/snap_turn.h"

enum { CHOICES = 3 }; // of shifts, for each turn

typedef struct {
    Rigid pose;
    Seat seat;
} Trial;

typedef ARRAY(Trial) Trials;

Seat snap_seat_at(const SnapScene *scene, int component, Rigid pose) {
    Seat seat = {0};
    Fits fits = {0};
    for (int i = 0; i < scene->near[component].count; i++) {
        fits.count = 0;
        fits_of_parts((Placed){component_part(scene->assembly, component), pose},
                      snap_placed(scene, scene->near[component].items[i]), FIT_EXACT, &fits);
        double weights[2] = {0, 0};
        for (const Fit *fit = fits.items; fit < fits.items + fits.count; fit++) {
            weights[fit->type] = hypot(weights[fit->type], fit_weight(fit));
        }
        seat = (Seat){seat.merit + weights[0] + weights[1], seat.faces + (weights[MATE_COINCIDENT] > 0),
                      seat.axes + (weights[MATE_CONCENTRIC] > 0)};
    }
    free(fits.items);
    return seat;
}

bool snap_makes_overlap(const SnapScene *scene, int component, Rigid pose, int other) {
    Overlap now = pair_overlap(scene->cache, (Placed){component_part(scene->assembly, component), pose},
                               snap_placed(scene, other), -1);
    return now.status == PAIR_CONFLICT && now.depth > SHALLOW_MM &&
           pair_status(scene->cache, component_placed(scene->assembly, component),
                       component_placed(scene->assembly, other)) != PAIR_CONFLICT;
}

static Demands demands_at(const SnapScene *scene, int component, Rigid pose, bool solid) {
    Placed own = {component_part(scene->assembly, component), pose};
    double far = (solid ? 1.5 : 1.1) * scene->reach;
    Demands demands = {0};
    Fits fits = {0};
    for (int i = 0; i < scene->near[component].count; i++) {
        Placed other = snap_placed(scene, scene->near[component].items[i]);
        fits.count = 0;
        fits_of_parts(own, other, (FitReach){far, far, 2 * FIT_EXACT.tilt, solid ? 0 : scene->reach, 0.3}, &fits);
        demands_add(&demands, (int[]){0, -1}, own, other, &fits, solid);
    }
    free(fits.items);
    return demands;
}

// False if the pose is among the trials already.
static bool add_trial(const SnapScene *scene, int component, Rigid pose, Trials *trials) {
    for (const Trial *trial = trials->items; trial < trials->items + trials->count; trial++) {
        if (vec_distance(trial->pose.translation, pose.translation) < FIT_EXACT.plane &&
            rotation_distance(trial->pose.rotation, pose.rotation) < 1e-4) {
            return false;
        }
    }
    PUSH(*trials, (Trial){pose, snap_seat_at(scene, component, pose)});
    return true;
}

// Rough areas bring the part into line. Only there can the real ones, and the faces that bar its way, be known.
static void add_trials(const SnapScene *scene, int component, Rigid start, Trials *trials) {
    Demands rough = demands_at(scene, component, start, false);
    Vec3 shift = vec(0, 0, 0);
    for (int skip = 0; skip < CHOICES && demands_meet(&rough, &shift, 1, scene->reach / 2, skip);
         skip++, shift = vec(0, 0, 0)) {
        Rigid lined_up = rigid_compose(rigid_shift(shift), start);
        if (add_trial(scene, component, lined_up, trials)) {
            Demands solid = demands_at(scene, component, lined_up, true);
            for (int choice = 0; choice < (skip ? 1 : CHOICES); choice++) {
                Vec3 more = vec_scale(shift, -1);
                demands_meet(&solid, &more, 1, scene->reach / 2, choice);
                add_trial(scene, component, rigid_compose(rigid_shift(more), lined_up), trials);
            }
            free(solid.items);
        }
    }
    free(rough.items);
}

// What the pose loses for the parts that it runs into; INFINITY for a new deep overlap. Gives up once that is over
// `enough`.
static double overlap_cost(const SnapScene *scene, int component, Rigid pose, double enough, Seat *seat) {
    Placed own = {component_part(scene->assembly, component), pose};
    double cost = 0;
    for (int i = 0; i < scene->near[component].count && cost <= enough; i++) {
        int other = scene->near[component].items[i];
        Overlap overlap = pair_overlap(scene->cache, own, snap_placed(scene, other), -1);
        seat->touches += overlap.status != PAIR_CLEAR;
        if (overlap.status == PAIR_CONFLICT) {
            seat->depth = greater(seat->depth, overlap.depth);
            cost += snap_makes_overlap(scene, component, pose, other) ? INFINITY
                    : overlap.depth > SHALLOW_MM                      ? 1 + 0.5 * log1p(overlap.volume)
                                                                      : overlap.depth;
        }
    }
    return cost;
}

// Lower is better. The motion from the rough pose counts a little, and a lot beyond the reach.
static double cost_before_overlaps(const SnapScene *scene, int component, const Trial *trial) {
    Vec3 rough = snap_centre(scene, component, component_pose(scene->assembly, component));
    double distance = vec_distance(snap_centre(scene, component, trial->pose), rough);
    return squared(distance / scene->spread) / 8 + 10 * greater(distance / scene->reach - 1, 0) - trial->seat.merit;
}

Seat snap_seat_with_overlaps(const SnapScene *scene, int component) {
    Trial trial = {scene->poses[component], snap_seat_at(scene, component, scene->poses[component])};
    trial.seat.cost = cost_before_overlaps(scene, component, &trial) +
                      overlap_cost(scene, component, trial.pose, INFINITY, &trial.seat);
    return trial.seat;
}

Placed *snap_neighbours(const SnapScene *scene, int component) {
    const IntArray *near = &scene->near[component];
    Placed *neighbours = NEW(Placed, near->count);
    for (int i = 0; i < near->count; i++) {
        neighbours[i] = snap_placed(scene, near->items[i]);
    }
    return neighbours;
}

bool snap_find_seat(const SnapScene *scene, int component, double to_beat, Rigid *pose, Seat *seat) {
    Placed *neighbours = snap_neighbours(scene, component);
    Turns turns = snap_turns(component_placed(scene->assembly, component), neighbours, scene->near[component].count,
                             scene->reach);
    Trials trials = {0};
    for (int i = 0; i < turns.count; i++) {
        add_trials(scene, component, snap_turned(scene, component, turns.rotations[i]), &trials);
    }
    Ranked *order = NEW(Ranked, trials.count);
    for (int i = 0; i < trials.count; i++) {
        order[i] = (Ranked){
            trials.items[i].seat.merit > 0 ? cost_before_overlaps(scene, component, &trials.items[i]) : INFINITY, i};
    }
    ranked_sort(order, trials.count);
    double least = to_beat;
    for (int i = 0; i < trials.count && order[i].key < least; i++) {
        Trial *trial = &trials.items[order[i].index];
        trial->seat.cost =
            order[i].key + overlap_cost(scene, component, trial->pose, least - order[i].key, &trial->seat);
        if (trial->seat.cost < least) {
            least = trial->seat.cost;
            *pose = trial->pose;
            *seat = trial->seat;
        }
    }
    free(order);
    free(trials.items);
    free(neighbours);
    return least < to_beat;
}
