#include "geometry/flat_index.h"

enum { LEAST_IN_TREE = 2048 };

static Box box_in_tree(const FlatIndex *index, const Vec2 *points, int count) {
    Box box = box_empty();
    for (int i = 0; i < count; i++) {
        box = box_with(box,
                       vec_scale(vec(points[i].x - index->origin.x, points[i].y - index->origin.y, 0), index->scale));
    }
    return box;
}

static Box item_box(const void *items, int item, float *slack) {
    const FlatIndex *index = items;
    *slack = 0;
    return box_in_tree(index, index->items[item].ends, 2);
}

void flat_index_finish(FlatIndex *index) {
    if (index->count < LEAST_IN_TREE) {
        return;
    }
    index->origin = index->items[0].ends[0];
    double spread = 0;
    for (int i = 0; i < 2 * index->count; i++) {
        Vec2 end = index->items[i / 2].ends[i % 2];
        spread += fabs(end.x - index->origin.x) + fabs(end.y - index->origin.y);
    }
    index->scale = index->count / spread;
    if (isnormal(index->scale)) {
        index->tree = tree_build(index, index->count, item_box);
    }
}

void flat_index_free(FlatIndex *index) {
    free(index->items);
    tree_free(&index->tree);
}

typedef struct {
    const FlatIndex *index;
    bool (*visit)(void *context, int item);
    void *context;
    const double *reach;
    double reach_in_tree;
    bool goes_on;
} Walk;

static void pass_on(void *context, int item) {
    Walk *walk = context;
    walk->goes_on = walk->goes_on && walk->visit(walk->context, item);
    walk->reach_in_tree = *walk->reach * walk->index->scale;
}

bool flat_index_visit(const FlatIndex *index, const Vec2 *points, int count, const double *reach,
                      bool (*visit)(void *context, int item), void *context) {
    Walk walk = {index, visit, context, reach, *reach * index->scale, true};
    if (index->tree.nodes) {
        tree_visit_near(&index->tree, box_in_tree(index, points, count), &walk.reach_in_tree, pass_on, &walk);
    }
    for (int item = 0; !index->tree.nodes && walk.goes_on && item < index->count; item++) {
        walk.goes_on = visit(context, item);
    }
    return walk.goes_on;
}
