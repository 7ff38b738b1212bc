#include "shapes/holes.h"

enum { MOST_PAIRED = 2000 }; // of each side's holes that have no equal; later ones pair only where they touch

static bool are_parallel(Vec3 a, Vec3 b) { return vec_length(vec_cross(a, b)) < 0.5 * DEGREE; }

static double axes_apart(const Hole *a, const Hole *b) {
    return vec_length(vec_across(vec_sub(a->centre, b->centre), b->direction));
}

// A hole through a thicker plate is the same hole.
static unsigned differences(const Hole *a, const Hole *b, double tolerance) {
    bool parallel = are_parallel(a->direction, b->direction);
    bool sides_count = a->form == HOLE_REGULAR || (a->form == HOLE_OTHER && (a->sides <= 4 || b->sides <= 4));
    bool both_through = a->through && b->through;
    double along = fabs(vec_dot(vec_sub(a->centre, b->centre), b->direction));
    double slide = (both_through ? a->length + b->length : fabs(a->length - b->length)) / 2;
    double slack = tolerance + (a->sides > 4 && a->form == HOLE_OTHER ? 0.02 * b->size.y : 0); // for its round ends
    unsigned differs = a->form != b->form || (sides_count && a->sides != b->sides) ? DIFFERS_IN_FORM : 0;
    differs |= greater(fabs(a->size.x - b->size.x), fabs(a->size.y - b->size.y)) > slack ? DIFFERS_IN_SIZE : 0;
    differs |=
        (parallel ? axes_apart(a, b) > slack || along > slide + tolerance : vec_distance(a->centre, b->centre) > slack)
            ? DIFFERS_IN_PLACE
            : 0;
    differs |= !parallel || !are_parallel(a->long_way, b->long_way) ? DIFFERS_IN_DIRECTION : 0;
    return differs |
           (!both_through && (a->through != b->through || fabs(a->length - b->length) > tolerance) ? DIFFERS_IN_LENGTH
                                                                                                   : 0);
}

// Infinite for two that are better told as one missing and one extra.
static double cost_of_pairing(const Hole *a, const Hole *b, unsigned differs) {
    bool overlap = !(differs & DIFFERS_IN_DIRECTION) && box_distance(a->box, b->box) == 0;
    bool shafts = a->form == HOLE_SHAFT || b->form == HOLE_SHAFT;
    if ((shafts && a->form != b->form) || ((shafts || differs & DIFFERS_IN_SIZE) && !overlap)) {
        return INFINITY;
    }
    return vec_distance(a->centre, b->centre) + 2 * fabs(a->size.x - b->size.x) + fabs(a->length - b->length) +
           (differs & DIFFERS_IN_DIRECTION ? b->size.x : 0);
}

typedef struct {
    const Pairing *pairing;
    Holes of[2];
} Both;

static void find_side(void *context, int side) {
    Both *both = context;
    both->of[side] = holes_find(both->pairing, side);
}

typedef struct {
    int own, other;
} HolePair;

typedef ARRAY(HolePair) HolePairs;

static Box hole_box(const void *holes, int item, float *slack) {
    *slack = 0;
    return ((const Hole *)holes)[item].box;
}

// Those whose boxes touch.
static HolePairs touching_pairs(const Holes *own, const Holes *other) {
    HolePairs pairs = {0};
    if (!other->count) {
        return pairs;
    }
    Tree tree = tree_build(other->items, other->count, hole_box);
    IntArray near = {0};
    for (int i = 0; i < own->count; i++) {
        tree_list_near(&tree, own->items[i].box, 0, &near);
        for (int k = 0; k < near.count; k++) {
            if (box_distance(own->items[i].box, other->items[near.items[k]].box) == 0) {
                PUSH(pairs, (HolePair){i, near.items[k]});
            }
        }
    }
    free(near.items);
    tree_free(&tree);
    return pairs;
}

static void drop_equals(Holes of[2], double tolerance) {
    HolePairs pairs = touching_pairs(&of[0], &of[1]);
    bool *equalled[2] = {NEW(bool, of[0].count), NEW(bool, of[1].count)};
    for (int i = 0; i < pairs.count; i++) {
        HolePair pair = pairs.items[i];
        if (!equalled[0][pair.own] && !equalled[1][pair.other] &&
            !differences(&of[0].items[pair.own], &of[1].items[pair.other], tolerance)) {
            equalled[0][pair.own] = equalled[1][pair.other] = true;
        }
    }
    for (int side = 0; side < 2; side++) {
        int kept = 0;
        for (int i = 0; i < of[side].count; i++) {
            of[side].items[kept] = of[side].items[i];
            kept += !equalled[side][i];
        }
        of[side].count = kept;
        free(equalled[side]);
    }
    free(pairs.items);
}

// The larger first, and then by place, so that the order is the shape's own.
static int compare_holes(const void *left, const void *right) {
    const Hole *a = left;
    const Hole *b = right;
    int order = COMPARE(rint(50 * b->size.x + 0.3), rint(50 * a->size.x + 0.3));
    return order ? order : order_of_places(a->centre, b->centre);
}

// For each of the reference's holes, its partner's place plus one. The cheapest pairs are made first.
static int *pair_up(const Holes *own, const Holes *other, double tolerance, bool *taken) {
    HolePairs pairs =
        own->count > MOST_PAIRED || other->count > MOST_PAIRED ? touching_pairs(own, other) : (HolePairs){0};
    for (int i = 0; i < own->count && i < MOST_PAIRED; i++) {
        for (int j = 0; j < other->count && j < MOST_PAIRED; j++) {
            PUSH(pairs, (HolePair){i, j});
        }
    }
    ARRAY(Ranked) costs = {0};
    for (int n = 0; n < pairs.count; n++) {
        const Hole *a = &own->items[pairs.items[n].own];
        const Hole *b = &other->items[pairs.items[n].other];
        double cost = cost_of_pairing(a, b, differences(a, b, tolerance));
        if (cost < INFINITY) {
            PUSH(costs, (Ranked){cost, n});
        }
    }
    ranked_sort(costs.items, costs.count);
    int *partner = NEW(int, other->count);
    for (int n = 0; n < costs.count; n++) {
        HolePair pair = pairs.items[costs.items[n].index];
        if (!taken[pair.own] && !partner[pair.other]) {
            taken[pair.own] = true;
            partner[pair.other] = pair.own + 1;
        }
    }
    free(costs.items);
    free(pairs.items);
    return partner;
}

static bool wall_is_shared(const Pairing *pairing, int side, const Hole *hole) {
    for (int i = 0; i < WALL_POINTS; i++) {
        Vec3 p = rigid_apply(pairing->across[side], hole->wall[i]);
        double distance = surface_nearest(pairing->of[!side]->surface, p, INFINITY).distance;
        if (!pairing_may_excuse(pairing, side, hole->wall[i], distance)) {
            return false;
        }
    }
    return true;
}

// One surface may be recognised in one mesh and not in the other, so the surfaces must bear a change out. Only two
// fitted cylinders know better than the facets. A shaft that one shape lacks is told as a region.
static void add_if_real(const Pairing *pairing, HoleChange change, HoleChanges *all) {
    const Hole *first = &change.of[!change.has[CANDIDATE]];
    bool cylinders = change.differs && !first->sides && !change.of[REFERENCE].sides;
    bool real = cylinders && change.differs & (DIFFERS_IN_SIZE | DIFFERS_IN_PLACE);
    for (int side = 0; side < 2 && first->form != HOLE_SHAFT; side++) {
        real = real || (change.has[side] && !wall_is_shared(pairing, side, &change.of[side]));
    }
    if (real) {
        PUSH(*all, change);
    }
}

HoleChanges holes_compare(const Pairing *pairing) {
    Both both = {pairing};
    pairing_for(pairing, "finding holes", 2, find_side, &both);
    Holes *own = &both.of[CANDIDATE];
    Holes *other = &both.of[REFERENCE];
    double tolerance = pairing->tolerance;
    drop_equals(both.of, tolerance);
    HoleChanges all = {0};
    SORT(own->items, own->count, compare_holes);
    SORT(other->items, other->count, compare_holes);
    bool *taken = NEW(bool, own->count);
    int *partner = pair_up(own, other, tolerance, taken);
    for (int j = 0; j < other->count; j++) {
        HoleChange change = {{partner[j] > 0, true}, .of[REFERENCE] = other->items[j]};
        if (partner[j]) {
            change.of[CANDIDATE] = own->items[partner[j] - 1];
            change.differs = differences(&change.of[CANDIDATE], &change.of[REFERENCE], tolerance);
        }
        add_if_real(pairing, change, &all);
    }
    for (int i = 0; i < own->count; i++) {
        if (!taken[i]) {
            add_if_real(pairing, (HoleChange){{true, false}, {own->items[i]}}, &all);
        }
    }
    free(partner);
    free(taken);
    free(own->items);
    free(other->items);
    return all;
}
