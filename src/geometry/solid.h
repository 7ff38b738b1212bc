// A part's mesh, prepared for questions about the space that it fills. Immutable once built, so threads may share it.
//
// Everything in it is in the solid's own frame: centred, so that floats are precise however far the part lies from its
// origin, and square to its main flat faces, so that boxes fit them closely.
#pragma once
#include "geometry/patches.h"
#include "geometry/surface.h"

#define DEFAULT_TOLERANCE 0.05 // mm

typedef struct Core Core;

typedef struct {
    Rigid to_part;
    double radius; // of a sphere about the origin that holds it
    double grain;  // the rounding error of its coordinates
    Shells shells;
    Patches patches;
    Surface surface; // of the union of its bodies
    IntArray seeds;  // a vertex of each connected piece of that surface
    double area, volume;
    Vec3 centroid;    // of the volume, or of the surface where there is none
    double tolerance; // the default tolerance, lowered for a thin part

    Core *core;    // see core.h; NULL where the bodies had to be united
    Mesh own_mesh; // the storage behind a united surface
    float *sag;
} Solid;

Solid *solid_create(const Mesh *mesh);
// Just the faces that `join` gives, where it may differ from shells_create: no bodies united, no seeds and no core.
Solid *solid_create_bare(const Mesh *mesh, __typeof__(shells_create) *join);
void solid_destroy(Solid *solid);

// From one solid's frame to the other's, given the motion between their parts' frames.
static inline Rigid solid_motion(const Solid *from, const Solid *to, Rigid part_to_part) {
    return rigid_relative(rigid_compose(part_to_part, from->to_part), to->to_part);
}

// Whether its volume means anything: its holes, if any, are only cracks.
static inline bool solid_has_volume(const Solid *solid) { return solid->shells.added_area <= 0.01 * solid->area; }
