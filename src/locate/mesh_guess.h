// The sources of guesses at poses. Each decides the trial.
#pragma once
#include "locate/mesh_fit.h"

// Lays the parts' anchors on one of the reference's: those of its size or, with `trimmed`, the others that a union
// could have made it from. Parts of more than `most_area` are left out.
void guess_from_anchor(Trial *trial, const Anchor *seed, bool trimmed, double most_area);

typedef struct {
    double area; // of the face that it outlines
    int part;
    const Anchor *anchor;
} FaceAnchor;

// Every part's anchors, by rising area.
typedef ARRAY(FaceAnchor) FaceIndex;

// The caller frees its items.
FaceIndex face_index_create(const Skins *skins);
// Looks only for a part that shows whole, among those that have a face like the seed's. Unlike `guess_from_anchor`, it
// hardly slows as the library grows.
void guess_from_face(Trial *trial, const FaceIndex *index, const Anchor *seed);

// Turns a placed part about its main axes, to where its other faces meet the reference or its neighbours.
void guess_from_spins(Trial *trial, Pose pose, const Poses *neighbours);

enum { SPOT_SAMPLES = 96 };
#define LEAST_SPOT_SHARE 0.02 // of the area of a part that is looked for there

// Samples from one connected stretch of the reference.
typedef struct {
    Sample samples[SPOT_SAMPLES]; // by area, in a random order
    double area;
} Spot;

// For surfaces that have no anchors: votes by pairs of points and their normals (Drost et al., 2010), then ICP.
void guess_from_spot(Trial *trial, const Spot *spot);
