// A library part, prepared for being held against views. Everything is in its solid's frame. Immutable once built.
#pragma once
#include "assembly/part.h"
#include "render/camera.h"

enum { MODEL_SPOTS = 256, HULL_CELLS = 12, HULL_NODES = HULL_CELLS + 1 };

// A point on an edge of the mesh.
typedef struct {
    float normals[2][3]; // of the faces on its two sides
    float point[3], tangent[3];
    bool sharp; // else it shows only as an outline
} EdgePoint;

typedef struct {
    int entry; // in the library
    Part *part;
    const Solid *solid;
    Box box;
    Symmetry symmetry;
    Rotations turns;         // the quarter turns that its symmetry does not make equal
    ARRAY(EdgePoint) edges;  // evenly spaced, in a random order
    Vec3 spots[MODEL_SPOTS]; // about a pixel under its surface, half of them at sharp edges
    Vec3 cores[MODEL_SPOTS]; // spread through its material
    // The farthest vertex in the direction of each node of a grid on a cube: by side, row and column. The fourth float
    // is padding.
    float extremes[6 * HULL_NODES * HULL_NODES][4];
} ViewModel;

// `pixel` is in mm.
void view_model_init(ViewModel *model, Part *part, int entry, double pixel);
void view_model_free(ViewModel *model);

// The axis about which a turn may hardly show: that of its symmetry, or else of its largest cylinder. False if it has
// none, or if no turn about it shows at all.
bool view_model_axis(const ViewModel *model, Ray *axis);

static inline Vec3 vec_of_floats(const float at[3]) { return vec(at[0], at[1], at[2]); }
