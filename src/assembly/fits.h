// The features of two components that fit each other, or nearly do: face on face, and axis on axis.
#pragma once
#include "assembly/pairs.h"

typedef struct {
    MateType type; // coincident or concentric
    const Feature *features[2];
    double offset; // between the planes, negative if they pass each other, or between the axes; mm
    double tilt;   // radians
    double shared; // the area that the faces share in mm2, or the length that the cylinders do in mm
    double apart;  // along the axis, between cylinders that do not reach each other
    Vec3 point;    // in the middle of what they share, in the second part's frame
} Fit;

typedef ARRAY(Fit) Fits;

// How far from a perfect fit to look.
typedef struct {
    double plane, axis; // mm
    double tilt;        // radians
    double aside;       // mm by which faces may miss each other sideways; above 0, areas are only estimates
    double radii;       // the share of a radius by which a hole and its shaft may differ, beyond FIT_RADII
} FitReach;

#define FIT_EXACT ((FitReach){0.01, 0.02, 0.1 * DEGREE})
#define FIT_RADII 0.5 // mm by which a hole and its shaft may differ

// Appends to `fits`.
void fits_of_parts(Placed a, Placed b, FitReach reach, Fits *fits);

static inline void fits_between(const Assembly *assembly, int a, int b, FitReach reach, Fits *fits) {
    fits_of_parts(component_placed(assembly, a), component_placed(assembly, b), reach, fits);
}

bool fit_is_exact(const Fit *fit);

// What a fit is worth as evidence that its two features were meant to meet.
double fit_weight(const Fit *fit);

// The one of that type that shares the most, or NULL.
const Fit *fits_best(const Fits *fits, MateType type);
