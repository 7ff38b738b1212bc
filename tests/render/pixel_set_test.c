#include "render/pixel_set.h"
#include "tests/support/test.h"

enum { SIDE = 12 };

// Of the pixels that are set, with the first at (left, top).
static PixelSet random_set(Random *random, bool pixels[SIDE][SIDE], int left, int top) {
    PixelSet set = {0};
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            if ((pixels[y][x] = y != 5 && random_below(random, 3))) {
                pixel_set_add(&set, (Run){top + y, left + x, left + x + 1});
            }
        }
    }
    pixel_set_finish(&set);
    keep(set.runs.items, free);
    return set;
}

TEST(the_overlap_at_any_shift_is_that_of_the_pixels) {
    Random random = {5};
    bool moving[SIDE][SIDE];
    bool counted[SIDE][SIDE];
    PixelSet set = random_set(&random, moving, 0, 0);
    PixelSet other = random_set(&random, counted, -3, 2);
    RowCounts counts = row_counts_of(&other);
    keep(counts.before, free);
    for (int dy = -2 * SIDE; dy <= 2 * SIDE; dy++) {
        for (int dx = -2 * SIDE; dx <= 2 * SIDE; dx++) {
            int shared = 0;
            for (int i = 0; i < SIDE * SIDE; i++) {
                int x = i % SIDE + dx + 3;
                int y = i / SIDE + dy - 2;
                shared += moving[i / SIDE][i % SIDE] && rect_holds((Rect){0, 0, SIDE, SIDE}, x, y) && counted[y][x];
            }
            assert_int_equal(pixel_set_overlap(&set, dx, dy, &counts), shared);
        }
    }
}
