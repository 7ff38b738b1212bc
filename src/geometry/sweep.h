// Goes over the faces of one surface, each with the faces of another that are near it. The faces come in runs, which
// depend on the surface alone and may go side by side.
#pragma once
#include "geometry/surface.h"

int sweep_run_count(const Surface *surface);

// `near` has every face of the other surface that is within reach, and maybe a few more.
typedef void (*SweepVisit)(void *context, int face, const IntArray *near);

// Over one run of the faces of the walk's `a`. The walk's own `visit`, `context` and `from` are not used.
void sweep_run(PairWalk walk, int run, SweepVisit visit, void *context);

// What keeps a sweep of a surface over itself from pairing most of the faces of one group.
typedef struct {
    int *storage;        // the caller frees it
    const int *of_child; // see PairWalk
} GroupLabels;

// `group` is by item, and never negative.
GroupLabels sweep_labels(const Tree *tree, const int *group);
