// A solid's surface drawn inward by at most half of the tolerance and of each face's sag. Two solids whose cores are
// apart cannot be in conflict.
#pragma once
#include "geometry/solid.h"

// Made at the first call, from any thread, since only solids that touch need one. NULL if the solid has none.
const Surface *solid_core(const Solid *solid);

// The place for one, which the solid owns.
Core *core_reserve(void);
void core_destroy(Core *core);
