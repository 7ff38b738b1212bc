#include "assembly/neighbours.h"

enum { MAX_NEAR_PAIRS = 5000000 }; // twice what the most components give in a solid lattice

static Box shifted(Box box, Vec3 origin) { return (Box){vec_sub(box.low, origin), vec_sub(box.high, origin)}; }

static Box item_box(const void *items, int item, float *slack) {
    const Neighbours *neighbours = items;
    *slack = 0;
    return shifted(neighbours->boxes[item], neighbours->origin);
}

Neighbours neighbours_of_boxes(Box *boxes, int count) {
    Neighbours neighbours = {.boxes = boxes, .count = count};
    if (count) {
        neighbours.origin = box_centre(boxes[count / 2]);
        neighbours.tree = tree_build(&neighbours, count, item_box);
    }
    return neighbours;
}

Neighbours neighbours_of_points(const Vec3 *points, int count) {
    Box *boxes = NEW_UNSET(Box, count);
    for (int i = 0; i < count; i++) {
        boxes[i] = (Box){points[i], points[i]};
    }
    return neighbours_of_boxes(boxes, count);
}

Neighbours neighbours_create(const Assembly *assembly) {
    Box *boxes = NEW_UNSET(Box, assembly->components.count);
    for (int c = 0; c < assembly->components.count; c++) {
        boxes[c] = component_box(assembly, c);
    }
    return neighbours_of_boxes(boxes, assembly->components.count);
}

void neighbours_free(Neighbours *neighbours) {
    tree_free(&neighbours->tree);
    free(neighbours->boxes);
}

typedef struct {
    const Neighbours *neighbours;
    Box box;
    const double *reach;
    void (*visit)(void *context, int item);
    void *context;
} Visit;

static void visit_if_near(void *context, int item) {
    Visit *visit = context;
    if (box_distance(visit->box, visit->neighbours->boxes[item]) <= *visit->reach) {
        visit->visit(visit->context, item);
    }
}

void neighbours_visit(const Neighbours *neighbours, Box box, const double *reach,
                      void (*visit)(void *context, int item), void *context) {
    if (neighbours->count) {
        tree_visit_near(&neighbours->tree, shifted(box, neighbours->origin), reach, visit_if_near,
                        &(Visit){neighbours, box, reach, visit, context});
    }
}

typedef struct {
    const Neighbours *neighbours;
    const double *margins;
    double reach;
    int item;
    IndexPairs pairs;
} Pairing;

// Each pair is found from the side with the larger margin, whose search reaches far enough.
static void pair_with(void *context, int other) {
    Pairing *pairing = context;
    int item = pairing->item;
    double own = pairing->margins ? pairing->margins[item] : 0;
    double others = pairing->margins ? pairing->margins[other] : 0;
    const Box *boxes = pairing->neighbours->boxes;
    if ((own > others || (own == others && item < other)) &&
        box_distance(boxes[item], boxes[other]) <= pairing->reach + own + others) {
        PUSH(pairing->pairs, (IndexPair){item < other ? item : other, item < other ? other : item});
    }
}

static int compare_pairs(const void *left, const void *right) {
    const IndexPair *p = left;
    const IndexPair *q = right;
    return p->a != q->a ? COMPARE(p->a, q->a) : COMPARE(p->b, q->b);
}

IndexPairs neighbours_pairs(const Neighbours *neighbours, double reach, const double *margins) {
    Pairing pairing = {.neighbours = neighbours, .margins = margins, .reach = reach};
    for (; pairing.item < neighbours->count && pairing.pairs.count <= MAX_NEAR_PAIRS; pairing.item++) {
        double furthest = reach + (margins ? 2 * margins[pairing.item] : 0);
        neighbours_visit(neighbours, neighbours->boxes[pairing.item], &furthest, pair_with, &pairing);
    }
    SORT(pairing.pairs.items, pairing.pairs.count <= MAX_NEAR_PAIRS ? pairing.pairs.count : 0, compare_pairs);
    return pairing.pairs;
}

bool pairs_are_all(const IndexPairs *pairs, Error *err) {
    return pairs->count <= MAX_NEAR_PAIRS ||
           error_set(err,
                     "over %d pairs of components lie within reach of each other, which is the limit; move apart those "
                     "that are piled in one place",
                     MAX_NEAR_PAIRS);
}
