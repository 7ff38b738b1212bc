// An order in which to eliminate the bodies of a sparse system, the least connected first, and the links that fill in.
// Assemblies are nearly trees, so few do.
#pragma once
#include "base/memory.h"

// The bodies that one equation has. One may come twice.
typedef struct {
    int bodies[3], count;
} Tie;

typedef struct {
    int *order; // the bodies, as they go
    int *rank;  // by body: its place in that order
    int *start; // by rank: when a body goes, it is linked to links[start[rank] .. start[rank + 1])
    IntArray links;
} Elimination;

Elimination elimination_plan(int body_count, const Tie *ties, int tie_count);
void elimination_free(Elimination *plan);
