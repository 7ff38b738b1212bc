// A set of pixels of one picture, in runs along its rows.
#pragma once
#include "base/memory.h"
#include "geometry/vec.h"
#include "render/rect.h"

#include <stdint.h>

typedef struct {
    int y, left, right;
} Run;

typedef ARRAY(Run) Runs;

// Start from {0}, add the runs in reading order, and finish it.
typedef struct {
    Runs runs;
    Rect rect;
    int pixels;
    Vec2 middle;
} PixelSet;

void pixel_set_add(PixelSet *set, Run run);
void pixel_set_finish(PixelSet *set);
// Frees the array too, which may be NULL.
void pixel_sets_free(PixelSet *sets, int count);

// Counts a set's pixels along any run in constant time.
typedef struct {
    Rect rect;
    uint16_t *before; // for each row, how many lie left of each of its columns and of its end; the owner frees them
} RowCounts;

RowCounts row_counts_of(const PixelSet *set);
// How many pixels of the set, once moved, are among those counted.
int pixel_set_overlap(const PixelSet *set, int dx, int dy, const RowCounts *counts);
