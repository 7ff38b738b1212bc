// An item's triangles as they lie in the picture, without those that cannot show.
#pragma once
#include "render/rect.h"
#include "render/scene.h"

enum { FACE_CAP = -1, FACE_SHARED_CAP = -2 }; // a section's cut face, and where two items' cut faces overlap

typedef struct {
    float normal[3];          // in the camera's frame, toward the viewer
    float slope[2], nearness; // of its plane: the nearness at the picture's corner, and its rise along x and y
    int item;
    int face; // the first of those that lie in this plane, unless the item has face colours
} Facet;

typedef struct {
    float at[3];    // as `camera_flatten` gives it
    uint32_t facet; // its place among the facets, which the canvas draws as its colour
} Corner;

typedef ARRAY(Corner) Corners;

typedef struct {
    ARRAY(Facet) facets;
    Corners corners; // three for each triangle
    Box box;         // around the corners
    bool in_frame;   // its outline reaches into the picture, even if it is too small to cover a pixel
} Facets;

Facets facets_of(const Scene *scene, int item);
void facets_free(Facets *facets);
// The pixels that they may cover.
Rect facets_rect(const Facets *facets, const Camera *camera);

// The plane of a flattened triangle, which must have an area.
Facet facet_of(const Camera *camera, const Triangle *flat, int item, int face);

static inline float facet_nearness(const Facet *facet, float x, float y) {
    return facet->nearness + facet->slope[0] * x + facet->slope[1] * y;
}

// Whether two facets of one item that meet in the picture at (x, y) form a crease there, or lie at different depths.
static inline bool facets_break(const Facet *a, const Facet *b, float x, float y) {
    const float cosine_of_crease = 0.8F;
    if (a->normal[0] * b->normal[0] + a->normal[1] * b->normal[1] + a->normal[2] * b->normal[2] < cosine_of_crease) {
        return true;
    }
    float steepness = fabsf(a->slope[0] - b->slope[0]) + fabsf(a->slope[1] - b->slope[1]);
    return fabsf(facet_nearness(a, x, y) - facet_nearness(b, x, y)) > 1 + 0.75F * steepness;
}
