#include "locate/mesh_grid.h"
#include "tests/support/test.h"

enum { BOXES = 200 };

static Box random_box(Random *random) {
    Vec3 centre = random_point(random, 60);
    Vec3 half = vec_abs(random_point(random, 12));
    return (Box){vec_sub(centre, half), vec_add(centre, half)};
}

TEST(it_finds_every_box_that_meets_and_none_that_was_removed) {
    const Box spaces[] = {{vec(-50, -50, -50), vec(50, 50, 50)}, {vec(-50, -50, 0), vec(50, 50, 0)}};
    for (int s = 0; s < COUNT_OF(spaces); s++) {
        Random random = {3};
        BoxGrid grid = box_grid_create(spaces[s], 300);
        Box boxes[BOXES];
        for (int i = 0; i < BOXES; i++) {
            box_grid_add(&grid, i, boxes[i] = random_box(&random));
        }
        for (int i = 0; i < BOXES; i += 3) {
            box_grid_remove(&grid, i, boxes[i]);
        }
        int offered = 0;
        for (int query = 0; query < BOXES; query++) {
            Box box = random_box(&random);
            IntArray found = box_grid_find(&grid, box);
            bool is_found[BOXES] = {0};
            for (int i = 0; i < found.count; i++) {
                is_found[found.items[i]] = true;
            }
            for (int i = 0; i < BOXES; i++) {
                assert_true(i % 3 ? is_found[i] || box_distance(box, boxes[i]) > 0 : !is_found[i]);
                offered += is_found[i];
            }
            free(found.items);
        }
        assert_true(offered < BOXES * BOXES / 4);
        box_grid_free(&grid);
    }
}
