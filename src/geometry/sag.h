// How far a mesh's facets may lie from the curved surfaces that they stand for.
#pragma once
#include "geometry/patches.h"

// For every face, in mm. The caller frees it.
float *sag_of_faces(const Shells *shells, const Patches *patches);
