#include "assembly/linkage.h"

#include "base/buckets.h"
#include "base/random.h"
#include "base/tournament.h"

static bool holds_within(const Descent *whole, double share) {
    return constraints_hold(whole->constraints, whole->constraint_count, whole->poses, share);
}

static double motion_between(Box box, Rigid from, Rigid to) {
    return vec_distance(rigid_apply(from, box_centre(box)), rigid_apply(to, box_centre(box))) +
           box_radius(box) * rotation_distance(from.rotation, to.rotation);
}

// A part that faces the wrong way sits at a saddle, so where the first try fails, others start from quarter turns.
static void seat(const Descent *one) {
    Rigid *pose = &one->poses[one->bodies[0]];
    Box box = one->boxes[one->bodies[0]];
    double radius = box_radius(box);
    Rigid start = *pose;
    double least = descent_run(one);
    if (least <= squared(HELD_MM)) {
        return;
    }
    Rigid best = *pose;
    for (int i = 0; i < 9; i++) {
        double twist[TWIST] = {0.01 * radius, 0.02 * radius, 0.03 * radius,
                               0.05 * radius, 0.03 * radius, 0.02 * radius};
        twist[3 + i % 3] += (1 + i / 3) * M_PI / 2 * radius; // NOLINT(bugprone-integer-division): whole quarter turns
        *pose = pose_twisted(start, box, twist);
        double cost = descent_run(one);
        bool nearer = motion_between(box, start, *pose) < motion_between(box, start, best);
        if (cost <= squared(HELD_MM) ? least > squared(HELD_MM) || nearer : cost < least / 2) {
            least = cost;
            best = *pose;
        }
    }
    *pose = best;
}

static Buckets constraints_by_body(const Descent *whole, int count) {
    int *keys = NEW(int, 3 * whole->constraint_count);
    for (int i = 0; i < 3 * whole->constraint_count; i++) {
        const Constraint *constraint = &whole->constraints[i / 3];
        keys[i] = i % 3 < constraint->body_count ? constraint->bodies[i % 3] : -1;
    }
    Buckets buckets = buckets_create(keys, 3 * whole->constraint_count, count);
    free(keys);
    return buckets;
}

typedef struct {
    bool seated;
    int holds;     // how many equations tie it to seated bodies
    int seated_on; // the first of those
    int waits_at;
} Standing;

typedef struct {
    const Descent *whole;
    Buckets by_body;
    Standing *bodies;
    IntArray waiting;   // bodies that have some hold
    Tournament firmest; // of those, by their places
} SeatOrder;

static void wait_at(SeatOrder *order, int body, int place) {
    order->waiting.items[place] = body;
    order->bodies[body].waits_at = place;
    tournament_set(&order->firmest, place, order->bodies[body].holds);
}

static void mark_seated(SeatOrder *order, int body) {
    order->bodies[body].seated = true;
    for (int i = 0; i < buckets_size(&order->by_body, body); i++) {
        const Constraint *constraint = &order->whole->constraints[buckets_at(&order->by_body, body)[i] / 3];
        for (int k = 0; k < constraint->body_count; k++) {
            Standing *other = &order->bodies[constraint->bodies[k]];
            if (other->seated) {
                continue;
            }
            if (!other->holds) {
                *other = (Standing){.seated_on = body, .waits_at = order->waiting.count++};
            }
            other->holds += __builtin_popcount(constraint->keeps);
            wait_at(order, constraint->bodies[k], other->waits_at);
        }
    }
}

// The most firmly held goes next, so that loose ones have the most to go by when their turn comes.
static int take_next(SeatOrder *order) {
    int best = tournament_winner(&order->firmest);
    int body = order->waiting.items[best];
    wait_at(order, order->waiting.items[--order->waiting.count], best);
    tournament_set(&order->firmest, order->waiting.count, -INFINITY);
    return body;
}

// Each body of a chain takes over the rounding of those before it, at every step, until its rotation is none.
static Rigid carried(Rigid pose, Rigid base_before, Rigid base_after) {
    pose = rigid_compose(base_after, rigid_relative(pose, base_before));
    Mat3 square = rotation_frame(vec_unit(pose.rotation.row[2]), pose.rotation.row[0]);
    for (int k = 0; k < 3; k++) {
        pose.rotation = vec_distance(pose.rotation.row[k], square.row[k]) > 1e-12 ? square : pose.rotation;
    }
    return pose;
}

static void seat_in_turn(const Descent *whole, int count, bool carry) {
    SeatOrder order = {
        whole, constraints_by_body(whole, count), NEW(Standing, count), {NEW(int, count)}, tournament_create(count)};
    Rigid *start = memory_copy(whole->poses, (size_t)count, sizeof(Rigid));
    int *place = NEW(int, count);
    for (int body = 0; body < count; body++) {
        order.bodies[body].seated = !whole->place[body];
    }
    for (int body = 0; body < count; body++) {
        if (!whole->place[body]) {
            mark_seated(&order, body);
        }
    }
    ARRAY(Constraint) usable = {0};
    while (order.waiting.count) {
        int body = take_next(&order);
        int base = order.bodies[body].seated_on;
        if (carry && !rigid_equal(start[base], whole->poses[base])) {
            whole->poses[body] = carried(start[body], start[base], whole->poses[base]);
        }
        mark_seated(&order, body);
        usable.count = 0;
        for (int i = 0; i < buckets_size(&order.by_body, body); i++) {
            const Constraint *constraint = &whole->constraints[buckets_at(&order.by_body, body)[i] / 3];
            if (order.bodies[constraint->bodies[0]].seated && order.bodies[constraint->bodies[1]].seated &&
                order.bodies[constraint->bodies[constraint->body_count - 1]].seated) {
                PUSH(usable, *constraint);
            }
        }
        place[body] = 1;
        seat(&(Descent){usable.items, &body, usable.count, 1, place, whole->boxes, whole->poses, whole->job});
        place[body] = 0;
    }
    free(usable.items);
    free(place);
    free(start);
    tournament_free(&order.firmest);
    free(order.waiting.items);
    free(order.bodies);
    buckets_free(&order.by_body);
}

void linkage_solve(const Descent *whole, int count, bool carry) {
    if (!carry && holds_within(whole, ROUNDING_SHARE)) {
        return;
    }
    size_t bytes = (size_t)count * sizeof(Rigid);
    Rigid *start = memory_copy(whole->poses, bytes, 1);
    if (!carry) { // where plain descent arrives, it has moved the parts least
        descent_run(whole);
    }
    if (carry || !holds_within(whole, 1)) {
        memcpy(whole->poses, start, bytes);
        seat_in_turn(whole, count, carry);
        descent_run(whole);
    }
    free(start);
}

// Throws some of the bodies in constraints that fail into new orientations.
static void shake(const Descent *whole, int count, Random *random) {
    double share = random_between(random, 0.1, 0.9);
    bool *failing = NEW(bool, count);
    for (const Constraint *constraint = whole->constraints; constraint < whole->constraints + whole->constraint_count;
         constraint++) {
        Residuals residuals = constraint_residuals_among(constraint, whole->poses);
        for (int k = 0; !residuals_hold(&residuals) && k < constraint->body_count; k++) {
            failing[constraint->bodies[k]] = true;
        }
    }
    for (const int *body = whole->bodies; body < whole->bodies + whole->body_count; body++) {
        if (failing[*body] && random_between(random, 0, 1) < share) {
            double twist[TWIST] = {0};
            for (int k = 3; k < TWIST; k++) {
                twist[k] = random_between(random, -2.2, 2.2) * box_radius(whole->boxes[*body]);
            }
            whole->poses[*body] = pose_twisted(whole->poses[*body], whole->boxes[*body], twist);
        }
    }
    free(failing);
}

void linkage_restart(const Descent *whole, int count, int tries) {
    size_t bytes = (size_t)count * sizeof(Rigid);
    Rigid *best = memory_copy(whole->poses, bytes, 1);
    double least = descent_cost(whole);
    Random random = {0};
    for (int i = 0; i < tries && !holds_within(whole, 1); i++) {
        shake(whole, count, &random);
        seat_in_turn(whole, count, false);
        double cost = descent_run(whole);
        bool better = cost < 0.99 * least;
        memcpy(better ? best : whole->poses, better ? whole->poses : best, bytes);
        least = better ? cost : least;
    }
    free(best);
}
