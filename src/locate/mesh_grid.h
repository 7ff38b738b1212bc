// Finds, in a changing set of boxes, those that may meet another box.
#pragma once
#include "base/memory.h"
#include "geometry/vec.h"

typedef struct {
    Vec3 origin;
    double pitch;
    int sides[3];
    IntArray *cells;
} BoxGrid;

// Boxes may reach beyond `space`.
BoxGrid box_grid_create(Box space, int most_cells);
void box_grid_free(BoxGrid *grid);

void box_grid_add(BoxGrid *grid, int item, Box box);
// With the box that it was added with.
void box_grid_remove(BoxGrid *grid, int item, Box box);
// The items in the cells that the box covers, in no order, and once for each such cell. The caller frees them.
IntArray box_grid_find(const BoxGrid *grid, Box box);
