// Points of a surface that depend on its shape alone, however it was meshed: where it is pierced by the lines of a
// fixed lattice. Each face takes those of the three families of lines that is most nearly square to it.
#pragma once
#include "geometry/mesh.h"

// Each level has twice the spacing of the next, and so about a quarter of its points.
typedef enum { LEVEL_32, LEVEL_128, LEVEL_512, LEVEL_2K, LEVEL_ALL, LEVEL_COUNT } Level;

typedef struct {
    Vec3 *points, *normals;
    double *weights;         // in proportion to the area that each stands for
    int counts[LEVEL_COUNT]; // a level is the first so many points; never 0
} Lattice;

// `frame` takes the mesh to where the lattice is laid, near the origin.
Lattice lattice_sample(const Mesh *mesh, double area, Rigid frame);
void lattice_free(Lattice *lattice);
