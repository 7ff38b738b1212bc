// Anchors: the straight edges and the arcs in the outlines of flat faces. They do not depend on how a surface was
// meshed, and one of a part's, laid on one of the reference's, gives a pose.
#pragma once
#include "geometry/solid.h"

#define LEAST_SURE_SWEEP (80 * DEGREE) // a shorter arc may be a stretch of any curve

typedef enum { ANCHOR_EDGE_START, ANCHOR_EDGE_END, ANCHOR_RIM, ANCHOR_HOLE } AnchorKind;

typedef struct {
    // Rows: x along an edge, or toward an arc's start; z is the face's normal. The face lies left of its outline.
    Mat3 axes;
    Vec3 origin; // an edge's end, or an arc's centre
    double size; // length or radius
    double bend; // into the next face; positive where convex
    double sweep;
    int chords;
    double lever; // the length over which its directions were measured
    Vec3 spot;    // a point of the surface here,
    int patch;    // and what that lies on
    AnchorKind kind;
} Anchor;

// By kind, then by rising size.
typedef ARRAY(Anchor) Anchors;

// Where a union has removed a face, its outline stays as a concave edge on the face that it touched. `imprints` adds
// the anchors that such a face would have had.
Anchors anchors_find(const Solid *solid, const bool *flat_patches, bool imprints);

typedef struct {
    const Anchor *first, *end;
} AnchorRange;

AnchorRange anchors_sized(const Anchors *anchors, AnchorKind kind, double low, double high);

static inline bool anchor_is_arc(const Anchor *anchor) { return anchor->kind >= ANCHOR_RIM; }

// By how much the size of another may differ, and yet be the same.
static inline double anchor_margin(const Anchor *anchor, double tolerance) {
    return tolerance / 2 + (anchor_is_arc(anchor) ? 0.002 * anchor->size : 0);
}

// Those of the anchor's kind and size.
static inline AnchorRange anchors_like(const Anchors *anchors, const Anchor *anchor, double tolerance) {
    double margin = anchor_margin(anchor, tolerance);
    return anchors_sized(anchors, anchor->kind, anchor->size - margin, anchor->size + margin);
}

static inline AnchorRange anchors_arcs(const Anchors *anchors) {
    return (AnchorRange){anchors_sized(anchors, ANCHOR_RIM, 0, 0).first, anchors->items + anchors->count};
}

static inline double anchor_length(const Anchor *anchor) {
    return anchor->size * (anchor_is_arc(anchor) ? fabs(anchor->sweep) : 1);
}

// A point in the anchor's own frame.
static inline Vec3 anchor_sees(const Anchor *anchor, Vec3 p) {
    return mat_apply(anchor->axes, vec_sub(p, anchor->origin));
}
