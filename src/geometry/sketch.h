// Flat outlines with holes, for the modeller to extrude.
#pragma once
#include "base/memory.h"
#include "geometry/vec.h"

enum { CIRCLE_SIDES = 48 }; // a multiple of 12, so that a hexagon's corners fall on a circle's

// An outline, then its holes. Either way round will do. Start from {0}.
typedef struct {
    ARRAY(Vec2) points;
    IntArray sizes;
    ARRAY(Vec2) heights; // by loop, for `model_layers`: from x up to y
} Sketch;

void sketch_point(Sketch *sketch, double x, double y);
// Anticlockwise from one angle to the other, both ends included.
void sketch_arc(Sketch *sketch, Vec2 centre, double radius, double from_degrees, double to_degrees);
// Ends the loop that the points and arcs so far make.
void sketch_close(Sketch *sketch);
// Each of these is a whole loop.
void sketch_rectangle(Sketch *sketch, Vec2 low, Vec2 high);
void sketch_circle(Sketch *sketch, Vec2 centre, double radius);
// A belt's way round circles (x, y, radius), which are given anticlockwise and all touch it.
void sketch_wrap(Sketch *sketch, const Vec3 *circles, int count);
// About the origin, with a keyway about +x whose floor lies at x = `floor`: inside the circle or outside it.
void sketch_keyed_circle(Sketch *sketch, double radius, double width, double floor);
// An involute spur gear about the origin, with a tooth on +x. `backlash` thins each tooth, in mm.
void sketch_gear(Sketch *sketch, double module, int teeth, double backlash);
// The hole in a ring gear, with a gap between two teeth on +x.
void sketch_ring_gear(Sketch *sketch, double module, int teeth, double backlash);
// Gives these heights to the loops that have none yet.
void sketch_raise(Sketch *sketch, double low, double high);
// Leaves it empty, to be drawn in again.
void sketch_free(Sketch *sketch);
