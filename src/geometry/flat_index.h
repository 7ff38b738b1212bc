// Finds the segments of a plane that lie near a place.
#pragma once
#include "geometry/tree.h"

typedef struct {
    Vec2 ends[2];
} FlatItem;

// Start from {0}, PUSH the items, and finish it.
typedef struct {
    FlatItem *items;
    int count, capacity;
    Tree tree;   // empty where trying every item is as quick
    Vec2 origin; // of the tree's frame, in which the items span about 1, so that floats can hold them
    double scale;
} FlatIndex;

void flat_index_finish(FlatIndex *index);
void flat_index_free(FlatIndex *index);

// Offers at least the items within `*reach` of the points' box; `visit` may lower `*reach`. False once `visit` is.
bool flat_index_visit(const FlatIndex *index, const Vec2 *points, int count, const double *reach,
                      bool (*visit)(void *context, int item), void *context);
