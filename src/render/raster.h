// Which face each pixel shows. Shading, outlines and all measurements are made afterwards, from this.
#pragma once
#include "base/error.h"
#include "render/facets.h"

typedef struct {
    Rect area;           // everything outside is background; a pixel of it surrounds the rest, where there is room
    uint32_t *ids;       // the area's rows; each indexes `facets`
    ARRAY(Facet) facets; // the first stands for the background, and its item is -1
    Facets *by_item;     // their corners
    int item_count;
} Raster;

// Draws the items of one layer.
MUST_USE bool raster_draw(const Scene *scene, Layer layer, Raster *raster, Error *err);
// Frees most of its memory. It can still be read and shaded, but not sighted.
void raster_drop_corners(Raster *raster);
void raster_free(Raster *raster);

// From the area's left edge.
static inline uint32_t *raster_row(const Raster *raster, int y) {
    return raster->ids + (size_t)(y - raster->area.top) * (size_t)rect_width(raster->area);
}

static inline const Facet *raster_at(const Raster *raster, int x, int y) {
    return &raster->facets.items[rect_holds(raster->area, x, y) ? raster_row(raster, y)[x - raster->area.left] : 0];
}

// At the pixel's middle; the background is infinitely far.
static inline float raster_nearness(const Raster *raster, int x, int y) {
    const Facet *facet = raster_at(raster, x, y);
    return facet->item < 0 ? -INFINITY : facet_nearness(facet, (float)x + 0.5F, (float)y + 0.5F);
}

// What shows of one item, or of one group of facets.
typedef struct {
    int pixels;
    Rect box;
    int x, y;     // one of its pixels, well inside where there is room
    double share; // of an item's outline that nothing hides, judged on a sample of its rows
    bool in_frame;
} Sighting;

// Both fill zeroed sightings. The first skips the items that were not drawn.
void raster_sight_items(const Raster *raster, const Camera *camera, Sighting *by_item);
// `group_of_facet` is negative for facets in no group.
void raster_sight_groups(const Raster *raster, const int *group_of_facet, Sighting *by_group, int group_count);

// Fills the cut faces of a section, if they face the camera.
void raster_add_caps(Raster *raster, const Scene *scene, Layer layer);
