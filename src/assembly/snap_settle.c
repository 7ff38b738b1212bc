// Seats the parts that are left one at a time, and keeps them out of new deep overlaps.
#include "assembly/snap_stages.h"

enum { RESEAT_PASSES = 3 };

static bool overlaps_anew(const SnapScene *scene, int component, Rigid pose) {
    for (int i = 0; i < scene->near[component].count; i++) {
        if (snap_makes_overlap(scene, component, pose, scene->near[component].items[i])) {
            return true;
        }
    }
    return false;
}

// One that did not look loose may be right as it is, with an overlap or a gap by design. It moves only to a seat on an
// axis that keeps all it has, and only if it had nothing, or if the move just backs a bolt or a pin out of what it ran
// into.
static bool is_plainly_meant(Seat present, Seat found, double distance) {
    bool backs_out = found.depth < present.depth / 2 && distance < 1.2 * present.depth + FIT_RADII;
    return found.axes && found.faces >= present.faces && found.axes >= present.axes &&
           found.merit > present.merit + 1 &&
           (backs_out || (!present.touches && present.merit == 0 && found.depth == 0));
}

typedef struct {
    Snapper *snapper;
    bool *has_found; // by component
    Rigid *found;
} Looking;

static void look_for_seat(void *context, int index) {
    Looking *looking = context;
    Snapper *snapper = looking->snapper;
    const SnapScene *scene = &snapper->scene;
    int c = snapper->work.items[index];
    Seat present = snapper->seats[c] = snap_seat_with_overlaps(scene, c);
    // Many parts that were lined up together know better than one alone, unless that left it with little or in trouble.
    bool together = scene->loose[c] && snapper->order.count >= 4;
    bool well_seated = present.faces && present.axes;
    bool doubtful = together ? present.cost == INFINITY || present.faces + present.axes < 2
                             : scene->loose[c] || present.merit == 0 || (present.depth > 0 && !well_seated);
    Seat found;
    double to_beat = present.merit > 0 ? present.cost - (together ? 2 : 0.5) : 1e9;
    looking->has_found[c] =
        doubtful && snap_find_seat(scene, c, to_beat, &looking->found[c], &found) &&
        (scene->loose[c] || is_plainly_meant(present, found,
                                             vec_distance(snap_centre(scene, c, scene->poses[c]),
                                                          snap_centre(scene, c, looking->found[c]))));
}

// All look at once, so of two neighbours only one may move; the next pass looks again at those around it.
bool snap_reseat(Snapper *snapper) {
    SnapScene *scene = &snapper->scene;
    bool *stirred = memory_copy(snapper->may_move, (size_t)snapper->count, sizeof(bool));
    Looking looking = {snapper, NEW(bool, snapper->count), NEW(Rigid, snapper->count)};
    bool ok = true;
    for (int pass = 0; ok && pass < RESEAT_PASSES; pass++) {
        snap_list_work(snapper, stirred);
        memset(stirred, 0, (size_t)snapper->count * sizeof(bool));
        ok = job_for(snapper->job, "seating", snapper->work.count, look_for_seat, &looking, snapper->err);
        for (int i = 0; ok && i < snapper->work.count; i++) {
            int c = snapper->work.items[i];
            if (!looking.has_found[c] || stirred[c]) {
                continue;
            }
            Box before = box_moved(part_box(component_part(scene->assembly, c)), scene->poses[c]);
            Box swept = box_union(before, box_moved(part_box(component_part(scene->assembly, c)), looking.found[c]));
            scene->poses[c] = looking.found[c];
            for (const int *other = scene->near[c].items; other < scene->near[c].items + scene->near[c].count;
                 other++) {
                Box box = box_moved(part_box(component_part(scene->assembly, *other)), scene->poses[*other]);
                stirred[*other] =
                    stirred[*other] || (snapper->may_move[*other] && box_distance(swept, box) < FIT_RADII);
            }
        }
    }
    free(looking.has_found);
    free(looking.found);
    free(stirred);
    return ok;
}

// Tries to leave every new deep overlap by backing out of this one, or by sliding toward the rough position.
static bool step_aside(SnapScene *scene, int component, int other) {
    Vec3 ways[2] = {vec(0, 0, 0), vec_sub(snap_centre(scene, component, component_pose(scene->assembly, component)),
                                          snap_centre(scene, component, scene->poses[component]))};
    bool can_back_out =
        pair_fix(scene->cache, snap_placed(scene, component), snap_placed(scene, other), -1, &ways[0]) &&
        vec_length(ways[0]) < scene->reach;
    for (int i = can_back_out ? 0 : 4; i < 8; i++) {
        Rigid pose = rigid_compose(rigid_shift(vec_scale(ways[i / 4], 1 - i % 4 / 4.0)), scene->poses[component]);
        if (!overlaps_anew(scene, component, pose)) {
            scene->poses[component] = pose;
            return true;
        }
    }
    return false;
}

static bool has_moved(const SnapScene *scene, int component) {
    return !rigid_equal(scene->poses[component], component_pose(scene->assembly, component));
}

static bool is_new_overlap(const SnapScene *scene, IndexPair pair) {
    return (has_moved(scene, pair.a) || has_moved(scene, pair.b)) &&
           snap_makes_overlap(scene, pair.a, scene->poses[pair.a], pair.b);
}

typedef struct {
    const Snapper *snapper;
    bool *doubtful; // by pair
} Withdrawal;

static void check_pair(void *context, int index) {
    Withdrawal *withdrawal = context;
    withdrawal->doubtful[index] = is_new_overlap(&withdrawal->snapper->scene, withdrawal->snapper->pairs.items[index]);
}

// The worse seated of the two gives way, at worst to its rough pose, which sets `again`. Returns the one that moved.
static int give_way(Snapper *snapper, IndexPair pair, bool *again) {
    SnapScene *scene = &snapper->scene;
    int ends[2] = {pair.a, pair.b};
    int end = !has_moved(scene, pair.a) ||
              (has_moved(scene, pair.b) && snapper->seats[pair.b].merit < snapper->seats[pair.a].merit);
    if (step_aside(scene, ends[end], ends[!end])) {
        return ends[end];
    }
    if (has_moved(scene, ends[!end]) && step_aside(scene, ends[!end], ends[end])) {
        return ends[!end];
    }
    scene->poses[ends[end]] = component_pose(scene->assembly, ends[end]);
    *again = true;
    return ends[end];
}

// The last resort against a new deep overlap.
bool snap_withdraw(Snapper *snapper) {
    Withdrawal withdrawal = {snapper, NEW(bool, snapper->pairs.count)};
    bool ok = job_for(snapper->job, "checking overlaps", snapper->pairs.count, check_pair, &withdrawal, snapper->err);
    for (bool again = true; ok && again;) {
        again = false;
        for (int i = 0; ok && i < snapper->pairs.count; i++) {
            if (withdrawal.doubtful[i]) {
                check_pair(&withdrawal, i);
            }
            if (withdrawal.doubtful[i]) {
                int moved = give_way(snapper, snapper->pairs.items[i], &again);
                for (int k = 0; k < buckets_size(&snapper->pairs_of, moved); k++) {
                    withdrawal.doubtful[buckets_at(&snapper->pairs_of, moved)[k] / 2] = true;
                }
                ok = job_continues(snapper->job, snapper->err);
            }
        }
    }
    free(withdrawal.doubtful);
    return ok;
}
