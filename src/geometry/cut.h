// Cuts a flat polygon along line segments that lie in it, into convex pieces that no segment enters.
#pragma once
#include "base/memory.h"
#include "geometry/polygon.h"

typedef struct {
    Vec3 end[2];
} Segment;

// Set the first four fields and push the segments. It can be used again; free `segments.items` when done.
typedef struct {
    Vec3 normal;
    double noise; // lengths below this are rounding errors, in mm
    void (*take)(void *context, const Polygon *piece);
    void *context;
    // If set, only the pieces that it keeps are taken, and a cut between two of them may be undone.
    bool (*keeps)(void *context, const Polygon *piece);
    ARRAY(Segment) segments;
    Triangle face; // see cutter_start
} Cutter;

// Uses up the segments.
void cutter_cut(Cutter *cutter, const Polygon *polygon);

// To cut a face where other triangles pass through it: start, add the sections, and finish. False if it has no area.
bool cutter_start(Cutter *cutter, const Triangle *face);
// Of a triangle's corners over the face.
Vec3 cutter_heights(const Cutter *cutter, const Triangle *t);
// Where the triangle, whose corners have these heights, passes over the face at this level.
void cutter_add_section(Cutter *cutter, const Triangle *t, Vec3 heights, double level);
void cutter_finish(Cutter *cutter);
