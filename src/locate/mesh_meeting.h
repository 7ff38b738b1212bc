// Whether what hides a part of one candidate is another candidate.
#pragma once
#include "locate/mesh_fit.h"

typedef enum { TOUCHING, SHALLOW, DEEP, APART } Meeting;

// How the sample at a place in `own`'s `hidden` meets `other`.
Meeting candidates_meet(const Skins *skins, const Candidate *own, int hidden, const Candidate *other, long *work);
