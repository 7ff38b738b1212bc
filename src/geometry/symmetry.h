// The rotations that leave a part looking the same, and the motion that lays one part on another of the same shape.
// Both ignore how the parts were meshed. Mirror images are different shapes.
#pragma once
#include "geometry/solid.h"

typedef enum { SYMMETRY_NONE, SYMMETRY_N_FOLD, SYMMETRY_AXIAL, SYMMETRY_SPHERICAL } SymmetryKind;

typedef ARRAY(Mat3) Rotations;

// In the part's frame; every rotation is about `centre`.
typedef struct {
    SymmetryKind kind;
    int order; // n-fold: the most turns about one axis
    Vec3 centre, axis;
    Rotations rotations; // the identity first. Axial: also a half turn that reverses the axis, if that is one
} Symmetry;

Symmetry symmetry_of(const Solid *solid);
void symmetry_free(Symmetry *symmetry);

// Of the orientations in which the part looks as it does in `orientation`, the nearest to `target`.
Mat3 symmetry_nearest(const Symmetry *symmetry, Mat3 orientation, Mat3 target);
// The same for a pose: the part fills the space that it did.
static inline Rigid symmetry_nearest_pose(const Symmetry *symmetry, Rigid pose, Mat3 target) {
    return rigid_taking(symmetry_nearest(symmetry, pose.rotation, target), symmetry->centre,
                        rigid_apply(pose, symmetry->centre));
}

// The motion is between the parts' frames.
bool solids_congruent(const Solid *a, const Solid *b, Rigid *a_to_b);
