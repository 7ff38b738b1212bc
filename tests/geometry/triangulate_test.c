#include "geometry/triangulate.h"
#include "tests/support/test.h"

// Triangles that all run anticlockwise and add up to the polygon's area cover it once.
static void assert_covers(const Vec2 *points, const int *sizes, int loops) {
    double wanted = 0;
    for (int loop = 0, first = 0; loop < loops; first += sizes[loop++]) {
        for (int k = 0; k < sizes[loop]; k++) {
            wanted += turn_of((Vec2){0, 0}, points[first + k], points[first + (k + 1) % sizes[loop]]) / 2;
        }
    }
    Faces faces = triangulate(points, sizes, loops);
    keep(faces.items, free);
    double area = 0;
    for (int f = 0; f < faces.count; f++) {
        const int *vertex = faces.items[f].vertex;
        area += fabs(turn_of(points[vertex[0]], points[vertex[1]], points[vertex[2]])) / 2;
    }
    assert_near(area, wanted, 1e-9 * wanted);
}

static void make_star(Random *random, Vec2 centre, double radius, int sense, Vec2 *points, int count) {
    for (int k = 0; k < count; k++) {
        double reach = radius * random_between(random, 0.4, 1);
        double angle = sense * 2 * M_PI * k / count;
        points[k] = (Vec2){centre.x + reach * cos(angle), centre.y + reach * sin(angle)};
    }
}

TEST(a_comb_with_points_along_its_sides_is_covered) {
    const Vec2 comb[] = {{0, 0}, {2, 0}, {5, 0}, {5, 4}, {4, 4}, {4, 1}, {3, 1}, {3, 4},
                         {2, 4}, {2, 1}, {1, 1}, {1, 4}, {0, 4}, {0, 2}, {0, 1}};
    assert_covers(comb, (int[]){COUNT_OF(comb)}, 1);
}

TEST(a_grid_of_square_holes_in_line_with_each_other_is_covered) {
    Vec2 points[40] = {{0, 0}, {7, 0}, {7, 7}, {0, 7}};
    int sizes[10] = {4};
    for (int hole = 0; hole < 9; hole++) {
        int x = 1 + 2 * (hole % 3);
        int y = 1 + 2 * (hole / 3);
        memcpy(&points[4 + 4 * hole], (Vec2[]){{x, y}, {x, y + 1}, {x + 1, y + 1}, {x + 1, y}}, 4 * sizeof(Vec2));
        sizes[hole + 1] = 4;
    }
    assert_covers(points, sizes, 10);
}

TEST(a_sheet_with_enough_holes_to_be_indexed_is_covered_at_any_scale) {
    enum { SIDE = 24, HOLES = SIDE * SIDE, CORNERS = 7 };
    Random random = {1};
    for (int power = -40; power <= 40; power += 40) {
        double unit = pow(10, power);
        Vec2 *points = keep(NEW(Vec2, 4 + HOLES * CORNERS), free);
        memcpy(points, (Vec2[]){{0, 0}, {SIDE * unit, 0}, {SIDE * unit, SIDE * unit}, {0, SIDE * unit}},
               4 * sizeof(Vec2));
        int sizes[1 + HOLES] = {4};
        for (int hole = 0; hole < HOLES; hole++) {
            int row = hole / SIDE;
            sizes[1 + hole] = CORNERS;
            make_star(&random, (Vec2){(hole % SIDE + 0.5) * unit, (row + 0.5) * unit}, 0.45 * unit, -1,
                      &points[4 + CORNERS * hole], CORNERS);
        }
        assert_covers(points, sizes, 1 + HOLES);
    }
}

TEST(random_stars_with_holes_are_covered) {
    Random random = {1};
    for (int round = 0; round < 300; round++) {
        Vec2 points[30 + 4 * 7];
        make_star(&random, (Vec2){0, 0}, 100, 1, points, 30);
        for (int hole = 0; hole < 4; hole++) {
            make_star(&random, (Vec2){hole & 1 ? 14 : -14, hole & 2 ? 14 : -14}, 12, -1, &points[30 + 7 * hole], 7);
        }
        assert_covers(points, (int[]){30, 7, 7, 7, 7}, 1 + round % 5);
    }
}
