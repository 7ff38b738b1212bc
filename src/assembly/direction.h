// Directions as users write them.
#pragma once
#include "geometry/vec.h"

// "+x", "+x-y+z" and the like, or three numbers. Not made a unit vector.
bool direction_parse(const char *text, Vec3 *direction);
