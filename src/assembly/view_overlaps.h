// Components drawn through the reference's cameras, each hiding those behind it, and the colours that they fall on.
#pragma once
#include "assembly/view_reference.h"
#include "base/job.h"
#include "render/raster.h"

// Start from {0}. In pixels, over all the views.
typedef struct {
    const References *references;
    Raster rasters[MOST_REFERENCE_VIEWS];
    int *shown;  // by item
    int *shared; // by item, then by colour
} Overlaps;

// Replaces what it held. Free it even if this fails.
MUST_USE bool overlaps_draw(Overlaps *overlaps, const References *references, const DrawItem *items, int count,
                            Job *job, Error *err);
void overlaps_free(Overlaps *overlaps);

// Intersection over union; 0 for the colour -1.
double overlaps_iou(const Overlaps *overlaps, int item, int colour);
