// The planes, cylinders, cones and spheres of a part, in the part's frame. Immutable once built.
#pragma once
#include "geometry/outline.h"
#include "geometry/quadric.h"
#include "geometry/solid.h"

typedef struct {
    // A letter for the kind (p, h for a hole, s for a shaft, c, b for a ball) and a hash of the surface, so that it
    // survives a re-export and changes elsewhere on the part.
    char id[12];
    FeatureKind kind;
    Vec3 point;     // a plane's centre, the middle of an axis, or a sphere's centre
    Vec3 direction; // a plane's outward normal, or an axis; a cone's points to its wide end
    double area;
    double radius;     // a cone's is at `point`
    double length;     // along the axis; for a plane, about how thick the material is behind it
    double sweep;      // radians about the axis
    double half_angle; // a cone's, in radians
    bool hole;         // the material lies outside
    bool open[2];      // a hole's ends, against and along the direction: no material closes it there
    int pattern;       // the first of the equal, parallel cylinders that it belongs with, which may be itself
    Box box;
    IntArray faces;      // of the solid's shells
    FlatOutline outline; // a plane's
} Feature;

typedef struct {
    Feature *items; // the likeliest to mate come first
    int count, capacity;
    const Feature **by_id;
    Tree tree; // only if they are many
} Features;

Features features_find(const Solid *solid);
void features_free(Features *features);
// The last step of features_find, which the searches below need.
void features_index(Features *features);
// NULL if there is none.
const Feature *features_named(const Features *features, const char *id);
// Sets `near` to the places, in order, of all within `reach` of the box, and maybe of others.
void features_near(const Features *features, Box box, double reach, IntArray *near);

// Whether a cylinder goes far enough round to locate a shaft or to be located by a hole.
static inline bool feature_is_round(const Feature *feature) {
    return feature->kind == FEATURE_CYLINDER && feature->sweep >= 169.5 * DEGREE;
}
// The feature that lies where `feature` does once it is moved, or NULL.
const Feature *features_counterpart(const Features *features, const Feature *feature, Rigid motion);
