// The convex hull of points in a plane.
#pragma once
#include "geometry/vec.h"

// Sorts the points. `hull` has room for twice the count, and ends with its first point again. Returns its length.
int flat_hull(Vec2 *points, int count, Vec2 *hull);
