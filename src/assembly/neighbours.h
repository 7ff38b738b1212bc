// The components' boxes in a tree, so that the cost of finding near ones follows their number.
#pragma once
#include "assembly/assembly.h"

typedef struct {
    Box *boxes; // in the assembly's frame
    int count;
    Vec3 origin; // of the tree's frame
    Tree tree;
} Neighbours;

// Takes over `boxes`.
Neighbours neighbours_of_boxes(Box *boxes, int count);
Neighbours neighbours_of_points(const Vec3 *points, int count);
Neighbours neighbours_create(const Assembly *assembly);
void neighbours_free(Neighbours *neighbours);

// Offers each box within `*reach` of `box`, roughly nearest first. `visit` may lower `*reach`.
void neighbours_visit(const Neighbours *neighbours, Box box, const double *reach,
                      void (*visit)(void *context, int item), void *context);

typedef struct {
    int a, b; // a < b
} IndexPair;

typedef ARRAY(IndexPair) IndexPairs;

// The pairs within `reach` plus both their margins, in order. `margins` may be NULL. The search stops once it
// has passed the limit, which `pairs_are_all` tells; they are then in the order found.
IndexPairs neighbours_pairs(const Neighbours *neighbours, double reach, const double *margins);
MUST_USE bool pairs_are_all(const IndexPairs *pairs, Error *err);
