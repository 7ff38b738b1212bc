// Flat regions given by their outlines, and the area that two of them share.
#pragma once
#include "base/buckets.h"
#include "geometry/mesh.h"
#include "geometry/tree.h"

typedef struct {
    Points ends;   // two for each edge; the edges are in any order, all running one way round the region
    Buckets loops; // of edges; only a long outline has them,
    Tree tree;     // and this over them
} FlatOutline;

// Once the ends are all there.
void outline_index(FlatOutline *outline);
void outline_free(FlatOutline *outline);
// The ends of an outline that bounds the same region within `reach` of the box, with far holes perhaps left out. They
// are the outline's own, or else put in `room`.
const Points *outline_near(const FlatOutline *outline, Box box, double reach, Points *room);

// Of two outlines' ends. Both are moved, then seen along z. `middle` gets the centre of what they share, at z = 0.
double outlines_shared_area(const Points *a, Rigid a_motion, const Points *b, Rigid b_motion, Vec3 *middle);
