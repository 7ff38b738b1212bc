// Flat patches: the connected faces that lie in one plane. They are the same however a flat face is triangulated.
#pragma once
#include "base/buckets.h"
#include "geometry/repair.h"

// Bends between these are facets of a curved surface; sharper ones are real edges.
#define LEAST_BEND (0.1 * DEGREE)
#define MOST_BEND (40.01 * DEGREE)

typedef struct {
    Vec3 normal;
    double area;
} Patch;

// Of the given faces only.
typedef struct {
    Patch *items;
    int count;
    int *of_face;
    Buckets faces;
} Patches;

Patches patches_create(const Shells *shells, double grain);
void patches_free(Patches *patches);

// The patch beyond an edge, if the two meet as facets of one curved surface would; else -1.
int patch_smoothly_across(const Shells *shells, const Patches *patches, int edge);
