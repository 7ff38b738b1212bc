// Closed meshes from extrusions with holes and from revolutions: enough for plates, brackets, shafts and fasteners.
#pragma once
#include "geometry/mesh.h"
#include "geometry/sketch.h"

typedef struct {
    int vertex[4];
} Wall;

// Start from {0}.
typedef struct {
    MeshBuilder builder;
    ARRAY(Wall) walls;
} Model;

// Extrudes along z from `low` to `high`, moves that by `place`, and frees the sketch. Two extrusions that have one side
// wall in common fuse there, which gives a part holes in more than one direction.
void model_extrude(Model *model, Sketch *sketch, double low, double high, Rigid place);
Mesh model_finish(Model *model);
// Extrudes each loop between its own heights, and frees the sketch. A loop within another at the same height is a hole,
// and one on top of another is a boss. Loops that meet in height must not cross.
Mesh model_layers(Sketch *sketch);

typedef struct {
    double radius, z;
    bool hexagon; // the ring is a hexagon, and the radius is to its flats
} Ring;

// Revolves a closed profile about z.
Mesh model_revolve(const Ring *profile, int count);
