// Triangles in a tree, and the questions that can be asked of them. Floats only narrow the search: every answer comes
// from the doubles. Immutable once built, so threads may share it.
#pragma once
#include "geometry/mesh.h"
#include "geometry/tree.h"

// The triangles of one leaf.
typedef struct {
    Vec8 corner[3];
    Vec8 normal;
    Float8 sag;
} Packet;

typedef struct {
    const Mesh *mesh; // borrowed
    const float *sag; // borrowed; for each face, or NULL for none
    Tree tree;
    Packet *packets;
    float noise; // bounds the error of a float computed from these coordinates, in mm
} Surface;

// With `like`, a surface over the same faces, its hierarchy is used again.
Surface surface_create(const Mesh *mesh, const float *sag, const Surface *like);
void surface_free(Surface *surface);

static inline double surface_sag(const Surface *surface, int face) { return surface->sag ? surface->sag[face] : 0; }

typedef struct {
    int face; // -1 if nothing is within the limit
    double distance;
    Vec3 point;
} Nearest;

Nearest surface_nearest(const Surface *surface, Vec3 p, double limit);
// Among the faces whose normals give at least 1 with `facing`: a direction, divided by the cosine of the widest angle.
Nearest surface_nearest_facing(const Surface *surface, Vec3 p, Vec3 facing, double limit);
// How many times the surface, which must be closed, encloses the point: 0 outside.
int surface_winding(const Surface *surface, Vec3 p);
// The largest sag among the faces that are within their own sag plus `margin` of the point.
double surface_sag_near(const Surface *surface, Vec3 p, double margin);

typedef struct {
    float along; // INFINITY for a miss
    float normal[3];
} Hit;

// The first face on the whole line `origin + along * direction`, short of `limit`. This alone is answered in floats.
Hit surface_cast(const Surface *surface, Vec3 origin, Vec3 direction, double limit);

// A walk over the pairs of faces that may be within `reach` of each other, roughly nearest first.
typedef struct PairWalk {
    const Surface *a, *b;
    Rigid a_to_b;
    double reach;  // `visit` may lower it
    bool with_sag; // add both faces' sag to the reach
    // Gets both triangles in b's frame. Returns false to end the walk.
    bool (*visit)(struct PairWalk *walk, const int faces[2], const Triangle triangles[2]);
    void *context;
    TreeBranch from; // if set, the rest of `a` is left out
    // If set, `a` is `b`. By child, which may be negative: two branches with one label of 0 or more are not paired.
    const int *labels;
} PairWalk;

// False if `visit` ended it.
bool surface_walk_pairs(PairWalk *walk);

typedef struct {
    double distance; // INFINITY if it is beyond the limit
    Vec3 points[2];  // on a and on b, both in b's frame
} Gap;

Gap surface_gap(const Surface *a, const Surface *b, Rigid a_to_b, double limit);
bool surfaces_cross(const Surface *a, const Surface *b, Rigid a_to_b);
// Whether any two faces are within `margin` plus their sags of each other.
bool surfaces_touch(const Surface *a, const Surface *b, Rigid a_to_b, double margin);
