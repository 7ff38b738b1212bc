#include "assembly/snap_turn.h"

// Features that nearly fit vote for a direction of the part and where it should point. The rest, and pairs of holes
// with the right spacing, then vote for the spin about that.

enum { MOST_DIRECTIONS = 3, MOST_AXES = 48 };

static const double SAME_ANGLE = 0.1 * DEGREE;

// In the assembly's frame, at the present poses.
typedef struct {
    Vec3 own, target;
    double weight, strongest; // of all its votes, and of the one that its directions come from
} Aim;

typedef struct {
    Vec3 own, target; // points on the two axes
    Vec3 direction;   // the target's
    double weight;
} AxisPair;

typedef struct {
    double angle, weight, strongest;
} Spin;

typedef ARRAY(Spin) Spins;

typedef struct {
    ARRAY(Aim) aims;
    ARRAY(AxisPair) axes;
    double most_tilt;
} Votes;

static double tilt_within(double reach) { return lesser(2.1 * reach, 30) * DEGREE; }

FitReach rough_reach(Part *part, double reach) {
    double far = 1.1 * reach + 0.7 * tilt_within(reach) * part_solid(part)->radius;
    return (FitReach){far, far, tilt_within(reach), reach, 0.3};
}

static void vote_aim(Votes *votes, Vec3 own, Vec3 target, double weight) {
    target = vec_scale(target, vec_dot(own, target) < 0 ? -1 : 1);
    if (vec_dot(own, target) < cos(votes->most_tilt)) {
        return;
    }
    Aim *aim = votes->aims.items;
    for (; aim < votes->aims.items + votes->aims.count; aim++) {
        if (fabs(vec_dot(aim->own, own)) > cos(SAME_ANGLE) && fabs(vec_dot(aim->target, target)) > cos(SAME_ANGLE)) {
            *aim = weight > aim->strongest ? (Aim){own, target, aim->weight + weight, weight}
                                           : (Aim){aim->own, aim->target, aim->weight + weight, aim->strongest};
            return;
        }
    }
    PUSH(votes->aims, (Aim){own, target, weight, weight});
}

static void vote_with(Votes *votes, Placed own, Placed other, double reach) {
    Fits fits = {0};
    fits_of_parts(own, other, rough_reach(own.part, reach), &fits);
    for (const Fit *fit = fits.items; fit < fits.items + fits.count; fit++) {
        Vec3 target = mat_apply(other.pose.rotation, fit->features[1]->direction);
        // Squared, so that one large face outvotes many slivers.
        double weight = squared(fit_weight(fit)) / (1 + squared((fabs(fit->offset) + greater(fit->apart, 0)) / reach));
        vote_aim(votes, mat_apply(own.pose.rotation, fit->features[0]->direction), target, weight);
        if (fit->type == MATE_CONCENTRIC) {
            PUSH(votes->axes, (AxisPair){rigid_apply(own.pose, fit->features[0]->point),
                                         rigid_apply(other.pose, fit->features[1]->point), target, weight});
        }
    }
    // Where nothing else fixes the spin, parts that meet are most likely square to each other.
    Mat3 frames[2] = {mat_multiply(own.pose.rotation, part_solid(own.part)->to_part.rotation),
                      mat_multiply(other.pose.rotation, part_solid(other.part)->to_part.rotation)};
    for (int i = 0; fits.count && i < 9; i++) {
        vote_aim(votes, mat_column(frames[0], i / 3), mat_column(frames[1], i % 3),
                 0.02 * log1p(part_solid(other.part)->radius));
    }
    free(fits.items);
}

static void vote_spin(Spins *spins, Vec3 from, Vec3 to, Vec3 axis, double weight, double most) {
    double angle = atan2(vec_dot(vec_cross(from, to), axis), vec_dot(vec_across(from, axis), to));
    if (fabs(angle) > most) {
        return;
    }
    for (Spin *spin = spins->items; spin < spins->items + spins->count; spin++) {
        if (fabs(spin->angle - angle) < SAME_ANGLE) {
            *spin = (Spin){weight > spin->strongest ? angle : spin->angle, spin->weight + weight,
                           greater(weight, spin->strongest)};
            return;
        }
    }
    PUSH(*spins, (Spin){angle, weight, weight});
}

static Spins vote_spins(const Votes *votes, Mat3 tilt, Vec3 axis) {
    Spins spins = {0};
    for (const Aim *aim = votes->aims.items; aim < votes->aims.items + votes->aims.count; aim++) {
        Vec3 own = mat_apply(tilt, aim->own);
        if (fabs(vec_dot(aim->target, axis)) < 0.95 && fabs(vec_dot(vec_sub(own, aim->target), axis)) < SAME_ANGLE) {
            vote_spin(&spins, own, aim->target, axis, aim->weight, votes->most_tilt);
        }
    }
    for (int i = 0; i < votes->axes.count; i++) {
        const AxisPair *a = &votes->axes.items[i];
        for (const AxisPair *b = votes->axes.items; b < a && fabs(vec_dot(a->direction, axis)) > cos(SAME_ANGLE); b++) {
            Vec3 own = vec_across(mat_apply(tilt, vec_sub(a->own, b->own)), axis);
            Vec3 target = vec_across(vec_sub(a->target, b->target), axis);
            if (fabs(vec_dot(b->direction, axis)) > cos(SAME_ANGLE) && vec_length2(own) > 1 &&
                fabs(vec_length(own) - vec_length(target)) < FIT_EXACT.axis) {
                vote_spin(&spins, own, target, axis, lesser(a->weight, b->weight), votes->most_tilt);
            }
        }
    }
    return spins;
}

static int heavier_aim(const void *a, const void *b) {
    return COMPARE(((const Aim *)b)->weight, ((const Aim *)a)->weight);
}
static int heavier_axes(const void *a, const void *b) {
    return COMPARE(((const AxisPair *)b)->weight, ((const AxisPair *)a)->weight);
}
static int heavier_spin(const void *a, const void *b) {
    return COMPARE(((const Spin *)b)->weight, ((const Spin *)a)->weight);
}

static Votes gather_votes(Placed own, const Placed *neighbours, int count, double reach) {
    Votes votes = {.most_tilt = tilt_within(reach)};
    for (int i = 0; i < count; i++) {
        vote_with(&votes, own, neighbours[i], reach);
    }
    SORT(votes.aims.items, votes.aims.count, heavier_aim);
    SORT(votes.axes.items, votes.axes.count, heavier_axes);
    votes.axes.count = votes.axes.count < MOST_AXES ? votes.axes.count : MOST_AXES;
    return votes;
}

Turns snap_turns(Placed own, const Placed *neighbours, int count, double reach) {
    Votes votes = gather_votes(own, neighbours, count, reach);
    Mat3 found[2 * MOST_DIRECTIONS];
    Ranked order[2 * MOST_DIRECTIONS];
    int total = 0;
    for (int i = 0; i < votes.aims.count && i < MOST_DIRECTIONS && votes.aims.items[i].weight > 0.25 &&
                    votes.aims.items[i].weight > 0.1 * votes.aims.items[0].weight;
         i++) {
        const Aim *aim = &votes.aims.items[i];
        Mat3 tilt = rotation_between(aim->own, aim->target);
        Spins spins = vote_spins(&votes, tilt, aim->target);
        PUSH(spins, (Spin){0, 0.01});
        SORT(spins.items, spins.count, heavier_spin);
        for (int k = 0; k < 2 && k < spins.count && spins.items[k].weight >= 0.1 * spins.items[0].weight;
             k++, total++) {
            found[total] =
                mat_multiply(mat_multiply(rotation_about(aim->target, spins.items[k].angle), tilt), own.pose.rotation);
            order[total] = (Ranked){-(aim->weight + spins.items[k].weight), total};
        }
        free(spins.items);
    }
    ranked_sort(order, total);
    Turns turns = {0};
    for (int i = 0; i < total; i++) {
        int known = 0;
        while (known < turns.count && rotation_distance(turns.rotations[known], found[order[i].index]) > SAME_ANGLE) {
            known++;
        }
        if (known == turns.count) {
            turns.rotations[turns.count++] = found[order[i].index];
        }
    }
    free(votes.aims.items);
    free(votes.axes.items);
    return turns;
}

bool snap_spin_tears(Placed own, const Placed *neighbours, int count, double reach, Mat3 rotation) {
    Votes votes = gather_votes(own, neighbours, count, reach);
    Mat3 turn = mat_multiply(rotation, mat_transpose(own.pose.rotation));
    AxisPair *axes = votes.axes.items;
    int shared = 0;
    double before = 0;
    double after = 0;
    for (int i = 0; i < votes.axes.count; i++) {
        AxisPair a = axes[i];
        if (vec_dot(mat_apply(turn, a.direction), a.direction) < cos(SAME_ANGLE) ||
            vec_length(vec_across(vec_sub(a.own, a.target), a.direction)) > reach / 6) {
            continue;
        }
        for (const AxisPair *b = axes; b < axes + shared; b++) {
            Vec3 own_span = vec_across(vec_sub(a.own, b->own), a.direction);
            Vec3 span = vec_across(vec_sub(a.target, b->target), a.direction);
            if (vec_length(own_span) > reach) {
                before += vec_distance(own_span, span);
                after += vec_distance(mat_apply(turn, own_span), span);
            }
        }
        axes[shared++] = a;
    }
    free(votes.aims.items);
    free(votes.axes.items);
    return after > 2 * before;
}
