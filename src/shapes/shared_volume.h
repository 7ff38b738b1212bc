// The volume that two solids both fill, on all cores.
#pragma once
#include "shapes/shape.h"

// Both must have an inside.
double pairing_shared_volume(const Pairing *pairing);
