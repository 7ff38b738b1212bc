// Fits a part's convex hull to the planes that a colour reaches. It needs no drawing, so thousands of turns can be
// tried.
#pragma once
#include "locate/view_evidence.h"

// The points of a turned part that lie farthest toward a colour's tangents, from its origin. Most fits only shift the
// part, so they are kept for the next. Set `model` to NULL before the first, and use them for one colour only.
typedef struct {
    const ViewModel *model;
    Mat3 rotation;
    Vec4 points[MOST_TANGENTS / 4];
} Extremes;

// Moves the part so that it reaches all the tangents and ends at as many as it can. `reach` is how far out it may
// start, in mm. Returns a misfit from 0 to about 1, or INFINITY if the part is too small.
double hull_fit(const Evidence *evidence, Pick *pick, Extremes *extremes, double reach, bool turning);
// By how much the part is longer than the colour along each of its own axes, in mm.
Vec3 hull_slack(const Evidence *evidence, const Pick *pick, Extremes *extremes);

// The versions that are picked at run time.
typedef struct {
    __typeof__(hull_fit) *fit;
    __typeof__(hull_slack) *slack;
} HullKernels;

extern const HullKernels hull_kernels_portable, hull_kernels_avx2;
