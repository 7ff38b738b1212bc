// A part or the reference, prepared for locating: its faces as given, with samples and anchors, in its solid's frame.
// Immutable once built, so threads may share it.
#pragma once
#include "locate/mesh_anchors.h"

// How far a patch may lie from the true surface, and its outline from the true one.
typedef struct {
    float face, outline;
} Sag;

typedef struct {
    Vec3 point, normal;
    float area; // that it stands for
    Sag sag;
    int patch;
} Sample;

typedef ARRAY(Sample) Samples;

typedef struct {
    Solid *solid;
    Sag *sags; // by patch
    double most_sag;
    bool *flat; // by patch: a face, rather than a facet of a curved one
    Anchors anchors;
    // A part's are in a random order, and half of the first ones go by area. The others stand for none: they go by
    // patch, so that small features count. The reference's start with one of no area for each anchor.
    Samples samples;
    Tree tree;           // over the reference's samples
    Tree arc_tree;       // over the centres of the reference's arcs
    Vec3 centre;         // of a part's surface
    const Anchor *round; // an arc about whose axis any spin leaves the part as it is, or NULL
    double tolerance;    // between flat faces that are the same
} Skin;

enum { AREA_SAMPLES = 256 };

Skin skin_of_part(const Mesh *mesh);
Skin skin_of_reference(const Mesh *mesh);
void skin_free(Skin *skin);

static inline Sample sample_moved(const Sample *sample, const Rigid *motion) {
    Sample moved = *sample;
    moved.point = rigid_apply(*motion, sample->point);
    moved.normal = mat_apply(motion->rotation, sample->normal);
    return moved;
}

// As a face that touches it would have it.
static inline Sample sample_reversed(Sample sample) {
    sample.normal = vec_scale(sample.normal, -1);
    return sample;
}

// -1 for a face that was added to close a hole.
static inline int skin_patch(const Skin *skin, int face) {
    return face < skin->solid->shells.given_faces ? skin->solid->patches.of_face[face] : -1;
}

static inline Sag skin_sag(const Skin *skin, int face) {
    return skin_patch(skin, face) < 0 ? (Sag){0} : skin->sags[skin_patch(skin, face)];
}

// The places, in rising order, of those of the reference's `arcs` whose centres are within reach. The caller frees
// them.
IntArray skin_arcs_near(const Skin *reference, AnchorRange arcs, Vec3 point, double reach, long *work);
// Where the sample, in the skin's frame, lies on a face that looks the same way, within the tolerance and both sags.
Nearest skin_match(const Skin *skin, const Sample *sample, double tolerance);
// Whether all of one part's samples, once moved, lie on another's surface.
bool skin_lands_on(const Skin *from, const Skin *to, Rigid motion, double tolerance, long *work);
// Whether a sample lies in the material, or that near to any face.
bool skin_holds(const Skin *skin, const Sample *sample, double tolerance);
