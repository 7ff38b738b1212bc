#include "locate/mesh_grid.h"

static int cell_count(const BoxGrid *grid) { return grid->sides[0] * grid->sides[1] * grid->sides[2]; }

BoxGrid box_grid_create(Box space, int most_cells) {
    Vec3 size = vec_max(box_size(space), vec(1e-6, 1e-6, 1e-6)); // a flat one would count as no cells
    BoxGrid grid = {space.low, size.at[vec_largest_axis(size)] / most_cells};
    while (ceil(size.x / grid.pitch) * ceil(size.y / grid.pitch) * ceil(size.z / grid.pitch) > most_cells) {
        grid.pitch *= 1.1;
    }
    for (int k = 0; k < 3; k++) {
        grid.sides[k] = (int)ceil(size.at[k] / grid.pitch);
    }
    grid.cells = NEW(IntArray, cell_count(&grid));
    return grid;
}

void box_grid_free(BoxGrid *grid) {
    for (int cell = 0; cell < cell_count(grid); cell++) {
        free(grid->cells[cell].items);
    }
    free(grid->cells);
}

// The cells that a box covers.
typedef struct {
    int first[3], sides[3];
    int count;
} Block;

static Block block_of(const BoxGrid *grid, Box box) {
    Block block = {.count = 1};
    for (int k = 0; k < 3; k++) {
        block.first[k] = (int)clamped((box.low.at[k] - grid->origin.at[k]) / grid->pitch, 0, grid->sides[k] - 1);
        int last = (int)clamped((box.high.at[k] - grid->origin.at[k]) / grid->pitch, 0, grid->sides[k] - 1);
        block.sides[k] = last + 1 - block.first[k];
        block.count *= block.sides[k];
    }
    return block;
}

static IntArray *cell_in(const BoxGrid *grid, const Block *block, int index) {
    int cell = 0;
    for (int k = 0; k < 3; index /= block->sides[k++]) {
        cell = cell * grid->sides[k] + block->first[k] + index % block->sides[k];
    }
    return &grid->cells[cell];
}

void box_grid_add(BoxGrid *grid, int item, Box box) {
    Block block = block_of(grid, box);
    for (int i = 0; i < block.count; i++) {
        IntArray *cell = cell_in(grid, &block, i);
        PUSH(*cell, item);
    }
}

void box_grid_remove(BoxGrid *grid, int item, Box box) {
    Block block = block_of(grid, box);
    for (int i = 0; i < block.count; i++) {
        IntArray *cell = cell_in(grid, &block, i);
        int at = --cell->count;
        while (cell->items[at] != item) {
            at--;
        }
        cell->items[at] = cell->items[cell->count];
    }
}

IntArray box_grid_find(const BoxGrid *grid, Box box) {
    Block block = block_of(grid, box);
    IntArray found = {0};
    for (int i = 0; i < block.count; i++) {
        const IntArray *cell = cell_in(grid, &block, i);
        for (int k = 0; k < cell->count; k++) {
            PUSH(found, cell->items[k]);
        }
    }
    return found;
}
