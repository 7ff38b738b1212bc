#include "eval/align.h"

#include "assembly/neighbours.h"

// Each candidate lays one predicted component, the anchor, on a true one. What the anchor's symmetry leaves open, other
// components settle. Candidates are judged by how many components they place, so a stray part drags nothing.

enum { MOST_ANCHORS = 32, ANCHORS_WHEN_GOOD = 6, HELPERS = 3, MOST_CHECKS = 2000000, REFITS = 4 };

// A component that is near counts 1, and 2 more if it is also turned right. Its errors take off less than 1 in all.
static const double FULL_MARKS = 3;

typedef struct {
    const Matching *matching;
    Neighbours true_positions;
    Ranked *order; // of the predicted components, the most telling first
    int *taken;    // by true component: the trial that last used it
    int *partner;  // by predicted component, in the last trial
    int trial;
    long checks;
    Rigid best;
    double best_marks;
} Alignment;

typedef struct {
    const Alignment *alignment;
    Instance moved;
    int found;
    double marks;
} Lookup;

static Instance moved_by(const Instance *instance, Rigid motion) {
    return (Instance){instance->shape, instance->part, rigid_compose(motion, instance->pose),
                      rigid_apply(motion, instance->position)};
}

static void consider(void *context, int index) {
    Lookup *lookup = context;
    const Matching *matching = lookup->alignment->matching;
    const Instance *truth = &matching->instances[TRUE_SIDE][index];
    if (truth->shape == lookup->moved.shape && lookup->alignment->taken[index] != lookup->alignment->trial) {
        double turn = matching_turn(matching, &lookup->moved, truth);
        double error = vec_distance(lookup->moved.position, truth->position) / NEAR_MM + lesser(turn / NEAR_ANGLE, 1);
        double marks = (turn < NEAR_ANGLE ? FULL_MARKS : 1) - error / (2.0 * matching->counts[PREDICTED] + 1);
        if (marks > lookup->marks) {
            lookup->marks = marks;
            lookup->found = index;
        }
    }
}

// Gives up once the motion cannot reach `to_beat`.
static double marks_of(Alignment *alignment, Rigid motion, double to_beat) {
    const double reach = NEAR_MM * (1 - 1e-9);
    int count = alignment->matching->counts[PREDICTED];
    double marks = 0;
    alignment->trial++;
    for (int i = 0; i < count; i++, alignment->checks++) {
        if (marks + FULL_MARKS * (count - i) < to_beat || (i == 64 && marks / i < to_beat / count / 4)) {
            return 0;
        }
        int index = (int)((i * 1000003L) % count); // a prime stride, so that the first few are a fair sample
        Lookup lookup = {alignment, moved_by(&alignment->matching->instances[PREDICTED][index], motion), -1, 0};
        neighbours_visit(&alignment->true_positions, (Box){lookup.moved.position, lookup.moved.position}, &reach,
                         consider, &lookup);
        alignment->partner[index] = lookup.found;
        if (lookup.found >= 0) {
            alignment->taken[lookup.found] = alignment->trial;
            marks += lookup.marks;
        }
    }
    return marks;
}

static bool is_done(const Alignment *alignment) {
    const int *counts = alignment->matching->counts;
    return alignment->checks > MOST_CHECKS || alignment->best_marks > FULL_MARKS * lesser(counts[0], counts[1]) - 1e-9;
}

static bool try_motion(Alignment *alignment, Rigid motion) {
    double marks = is_done(alignment) ? 0 : marks_of(alignment, motion, alignment->best_marks);
    if (marks <= alignment->best_marks + 1e-12) {
        return false;
    }
    alignment->best = motion;
    alignment->best_marks = marks;
    return true;
}

// The anchor lies on `pivot`. With an axis, only the spin about it is open; without, the whole rotation is.
static void try_turns(Alignment *alignment, Rigid motion, Vec3 pivot, const Vec3 *axis) {
    const Matching *matching = alignment->matching;
    try_motion(alignment, motion);
    for (int i = 0, helpers = 0; i < matching->counts[PREDICTED] && helpers < HELPERS && !is_done(alignment); i++) {
        const Instance *helper = &matching->instances[PREDICTED][alignment->order[i].index];
        Vec3 arm = vec_sub(rigid_apply(motion, helper->position), pivot);
        Vec3 lever = axis ? vec_across(arm, *axis) : arm;
        if (vec_length(lever) < 0.01 * vec_length(arm) + 0.01) {
            continue;
        }
        helpers++;
        for (int k = 0; k < buckets_size(&matching->by_shape[TRUE_SIDE], helper->shape); k++, alignment->checks++) {
            Vec3 true_arm = vec_sub(
                matching->instances[TRUE_SIDE][buckets_at(&matching->by_shape[TRUE_SIDE], helper->shape)[k]].position,
                pivot);
            Vec3 true_lever = axis ? vec_across(true_arm, *axis) : true_arm;
            double misfit =
                hypot(vec_length(lever) - vec_length(true_lever), axis ? vec_dot(vec_sub(arm, true_arm), *axis) : 0);
            if (misfit > NEAR_MM || vec_length(true_lever) < 1e-6) {
                continue;
            }
            Vec3 toward = vec_unit(true_lever);
            Mat3 turn = axis ? mat_multiply(mat_transpose(rotation_frame(*axis, toward)), rotation_frame(*axis, lever))
                             : rotation_between(vec_unit(lever), toward);
            Rigid turned = rigid_compose(rigid_taking(turn, pivot, pivot), motion);
            if (axis) {
                try_motion(alignment, turned);
            } else {
                try_turns(alignment, turned, pivot, &toward);
            }
        }
    }
}

static void try_anchor(Alignment *alignment, const Instance *anchor) {
    const Matching *matching = alignment->matching;
    const Symmetry *symmetry = part_symmetry(anchor->part);
    for (int k = 0; k < buckets_size(&matching->by_shape[TRUE_SIDE], anchor->shape) && !is_done(alignment); k++) {
        const Instance *truth =
            &matching->instances[TRUE_SIDE][buckets_at(&matching->by_shape[TRUE_SIDE], anchor->shape)[k]];
        Vec3 axis = mat_apply(truth->pose.rotation, symmetry->axis);
        for (int i = 0; i < symmetry->rotations.count; i++) {
            Mat3 turn = mat_multiply(truth->pose.rotation,
                                     mat_multiply(symmetry->rotations.items[i], mat_transpose(anchor->pose.rotation)));
            Rigid motion = rigid_taking(turn, anchor->position, truth->position);
            if (symmetry->kind < SYMMETRY_AXIAL) {
                try_motion(alignment, motion);
            } else {
                try_turns(alignment, motion, truth->position, symmetry->kind == SYMMETRY_AXIAL ? &axis : NULL);
            }
        }
    }
}

// The least-squares motion over the components that the best one places near, by their centroids and their axes.
static Rigid refitted(Alignment *alignment) {
    const Matching *matching = alignment->matching;
    marks_of(alignment, alignment->best, 0);
    Vec3 means[2] = {vec(0, 0, 0), vec(0, 0, 0)};
    Mat3 correlation = {0};
    int count = 0;
    for (int c = 0; c < matching->counts[PREDICTED]; c++) {
        if (alignment->partner[c] < 0) {
            continue;
        }
        Instance moved = moved_by(&matching->instances[PREDICTED][c], alignment->best);
        const Instance *truth = &matching->instances[TRUE_SIDE][alignment->partner[c]];
        Vec3 from = vec_sub(moved.position, means[0]);
        means[0] = vec_step(means[0], from, 1.0 / ++count);
        means[1] = vec_mix(means[1], truth->position, 1.0 / count);
        mat_add_outer(&correlation, from, vec_sub(truth->position, means[1]), 1);
        Mat3 own = matching_equivalent_pose(matching, &moved, truth).rotation;
        for (int k = 0; k < 3 && rotation_distance(own, truth->pose.rotation) < NEAR_ANGLE; k++) {
            mat_add_outer(&correlation, mat_column(own, k), mat_column(truth->pose.rotation, k), squared(NEAR_MM));
        }
    }
    return rigid_compose(rigid_taking(rotation_fit(correlation), means[0], means[1]), alignment->best);
}

// Rare, lopsided and large parts give the fewest and the surest candidates.
static Ranked *anchor_order(const Matching *matching) {
    Ranked *order = NEW(Ranked, matching->counts[PREDICTED]);
    for (int c = 0; c < matching->counts[PREDICTED]; c++) {
        const Instance *instance = &matching->instances[PREDICTED][c];
        const Symmetry *symmetry = part_symmetry(instance->part);
        double choices = buckets_size(&matching->by_shape[TRUE_SIDE], instance->shape) * symmetry->rotations.count;
        choices *= symmetry->kind == SYMMETRY_SPHERICAL ? 1000 : symmetry->kind == SYMMETRY_AXIAL ? 8 : 1;
        order[c] = (Ranked){choices > 0 ? choices + 1 / (2 + part_solid(instance->part)->radius) : INFINITY, c};
    }
    ranked_sort(order, matching->counts[PREDICTED]);
    return order;
}

typedef struct {
    int near, both; // near the true position, and also turned right
} Tally;

static Tally assign_at(Matching *matching, Rigid motion) {
    matching_move(matching, motion);
    matching_assign(matching);
    Tally tally = {0};
    for (int c = 0; c < matching->counts[PREDICTED]; c++) {
        const Instance *own = &matching->instances[PREDICTED][c];
        if (own->partner >= 0) {
            const Instance *truth = &matching->instances[TRUE_SIDE][own->partner];
            bool near = vec_distance(own->position, truth->position) < NEAR_MM;
            bool turned_right = matching_turn(matching, own, truth) < NEAR_ANGLE;
            tally = (Tally){tally.near + near, tally.both + (near && turned_right)};
        }
    }
    return tally;
}

// The search pairs greedily, so its winner is checked under the real assignment.
static void unmove_if_better(Matching *matching, Tally moved) {
    Matching other = *matching;
    for (int side = 0; side < 2; side++) {
        other.instances[side] =
            memory_copy(matching->instances[side], (size_t)matching->counts[side], sizeof(Instance));
    }
    Tally unmoved = assign_at(&other, rigid_identity());
    if (unmoved.near > moved.near || unmoved.both > moved.both) {
        SWAP(*matching, other);
    }
    free(other.instances[0]);
    free(other.instances[1]);
}

void matching_align(Matching *matching) {
    int count = matching->counts[PREDICTED];
    Vec3 *positions = NEW(Vec3, matching->counts[TRUE_SIDE]);
    for (int c = 0; c < matching->counts[TRUE_SIDE]; c++) {
        positions[c] = matching->instances[TRUE_SIDE][c].position;
    }
    Alignment alignment = {.matching = matching,
                           .true_positions = neighbours_of_points(positions, matching->counts[TRUE_SIDE]),
                           .order = anchor_order(matching),
                           .taken = NEW(int, matching->counts[TRUE_SIDE]),
                           .partner = NEW(int, count),
                           .best = rigid_identity()};
    try_motion(&alignment, rigid_identity());
    double unmoved_marks = alignment.best_marks;
    for (int i = 0;
         i < count && i < (alignment.best_marks > 0.75 * FULL_MARKS * count ? ANCHORS_WHEN_GOOD : MOST_ANCHORS); i++) {
        double before = alignment.best_marks;
        try_anchor(&alignment, &matching->instances[PREDICTED][alignment.order[i].index]);
        for (int refit = 0; refit < REFITS && (i == 0 || alignment.best_marks > before) &&
                            try_motion(&alignment, refitted(&alignment));) {
            refit++;
        }
    }
    Tally moved = assign_at(matching, alignment.best);
    if (unmoved_marks > 0 && moved.both < count && alignment.best_marks > unmoved_marks) {
        unmove_if_better(matching, moved);
    }
    neighbours_free(&alignment.true_positions);
    free(positions);
    free(alignment.order);
    free(alignment.taken);
    free(alignment.partner);
}
