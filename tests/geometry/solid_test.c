// Meshes with the flaws that exporters leave still give the solid that was meant.
#include "tests/support/test.h"

static void assert_measures(const Mesh *mesh, double volume, double area) {
    Random random = {1};
    for (int i = 0; i < 4; i++) {
        const Solid *solid = solid_of(i ? moved(mesh, random_motion(&random, 50)) : mesh);
        assert_near(solid->volume, volume, 1e-3 * volume);
        assert_near(solid->area, area, 1e-3 * area);
    }
}

static Mesh *block(double x, double y, double z) { return box_mesh(vec(x, y, z), vec(x + 10, y + 10, z + 10)); }

// With vertices of its own, as in a file that gives each body apart.
static Mesh *beside(const Mesh *a, const Mesh *b) {
    Mesh *both = moved(a, rigid_identity());
    mesh_append(both, b, rigid_identity());
    return both;
}

TEST(a_sound_mesh_has_its_volume_area_and_centroid) {
    assert_measures(tripod_mesh(), 16 * (30 + 20 + 12 - 8), 6 * 16 + 16 * (26 + 16 + 8));
    const Solid *solid = solid_of(block(5, 0, -30));
    assert_true(solid->shells.closed && solid_has_volume(solid));
    assert_vec_near(rigid_apply(solid->to_part, solid->centroid), vec(10, 5, -25), 1e-9);
}

TEST(faces_that_are_reversed_in_whole_or_in_part_are_turned) {
    assert_measures(reversed(cube_mesh(10)), 1000, 600);
    Random random = {2};
    for (int round = 0; round < 10; round++) {
        Mesh *mesh = subdivided(cube_mesh(10));
        for (int f = 0; f < mesh->faces.count; f++) {
            mesh->faces.items[f] =
                random_below(&random, 2) ? face_reversed(mesh->faces.items[f]) : mesh->faces.items[f];
        }
        assert_measures(mesh, 1000, 600);
    }
}

TEST(faces_given_twice_or_from_both_sides_count_once) {
    assert_measures(joined(cube_mesh(10), cube_mesh(10)), 1000, 600);
    assert_measures(joined(cube_mesh(10), reversed(cube_mesh(10))), 1000, 600);
    assert_measures(joined(cube_mesh(10), without_faces(cube_mesh(10), 0, 9)), 1000, 600);
}

TEST(holes_are_capped_but_reported) {
    const Mesh *lidless = without_faces(cube_mesh(10), 2, 2);
    assert_measures(lidless, 1000, 600);
    assert_false(solid_of(lidless)->shells.closed || solid_has_volume(solid_of(lidless)));
    assert_measures(reversed(lidless), 1000, 600);
    assert_measures(without_faces(cube_mesh(10), 1, 2), 1000, 600);
}

TEST(cracks_and_t_junctions_leave_the_volume) {
    const Mesh *cube = subdivided(cube_mesh(10));
    Random random = {3};
    const double widths[] = {1e-6, 1e-4, 1e-3};
    for (int i = 0; i < COUNT_OF(widths); i++) {
        Mesh *cracked = keep_mesh((Mesh){0});
        for (int side = 0; side < 6; side++) {
            mesh_append(cracked, without_faces(without_faces(cube, 8 * side + 8, 40 - 8 * side), 0, 8 * side),
                        rigid_shift(random_point(&random, widths[i])));
        }
        assert_measures(cracked, 1000, 600);
    }
    assert_measures(joined(without_faces(cube_mesh(10), 0, 2), without_faces(cube, 8, 40)), 1000, 600);
}

TEST(a_sheet_encloses_nothing) {
    assert_near(solid_of(sheet_mesh(10))->volume, 0, 0);
    assert_near(solid_of(without_faces(cube_mesh(10), 2, 8))->volume, 0, 0); // folded
}

TEST(a_cavity_stays_empty_and_a_body_in_it_counts) {
    const Mesh *hollow = joined(cube_mesh(20), reversed(cube_mesh(10)));
    assert_measures(hollow, 7000, 3000);
    assert_measures(reversed(hollow), 7000, 3000);
    assert_measures(joined(hollow, cube_mesh(4)), 7064, 3096);
}

TEST(separate_bodies_add_up_even_if_one_is_inside_out) {
    assert_measures(joined(block(0, 0, 0), block(30, 0, 0)), 2000, 1200);
    assert_measures(joined(block(0, 0, 0), reversed(block(30, 0, 0))), 2000, 1200);
}

TEST(bodies_that_overlap_are_their_union) {
    assert_measures(joined(block(0, 0, 0), block(5, 5, 5)), 1875, 1050);
    assert_measures(joined(block(0, 0, 0), block(6, 0, 0)), 1600, 840);
    assert_measures(joined(cube_mesh(10), cube_mesh(4)), 1000, 600);
    assert_measures(beside(cube_mesh(10), cube_mesh(10)), 1000, 600);
}

TEST(bodies_that_touch_lose_the_faces_between_them) {
    assert_measures(joined(block(0, 0, 0), block(10, 0, 0)), 2000, 1000);
    assert_measures(beside(block(0, 0, 0), block(10, 0, 0)), 2000, 1000);
    assert_measures(joined(block(0, 0, 0), block(10, 5, 5)), 2000, 1150);
    assert_measures(joined(block(0, 0, 0), block(10, 10, 0)), 2000, 1200);
    assert_measures(joined(block(0, 0, 0), block(10, 10, 10)), 2000, 1200);
}

TEST(round_bodies_unite_where_they_are_stacked_or_pressed_in) {
    double unit = 12 * sin(2 * M_PI / 24); // the area of a 24-gon of radius 1
    double rim = 48 * sin(M_PI / 24);
    const Mesh *bodies[][2] = {
        {rod_mesh(5, 0, 4, 24), rod_mesh(5, 4, 10, 24)},      {rod_mesh(5, 0, 6, 24), rod_mesh(5, 4, 10, 24)},
        {rod_mesh(3, 0, 10, 24), tube_mesh(3, 5, 0, 10, 24)}, {rod_mesh(4, 0, 10, 24), tube_mesh(3, 5, 0, 10, 24)},
        {rod_mesh(2, 0, 4, 24), rod_mesh(5, 0, 10, 24)},      {rod_mesh(5, 0, 4, 24), rod_mesh(5, 0, 10, 24)},
    };
    for (int i = 0; i < 2 * COUNT_OF(bodies); i++) {
        assert_measures(joined(bodies[i / 2][i % 2], bodies[i / 2][1 - i % 2]), 250 * unit, 50 * unit + 50 * rim);
    }
}

TEST(a_round_part_whose_faces_were_meshed_apart_is_still_solid) {
    const Mesh *wall = without_faces(without_faces(rod_mesh(5, 0, 10, 36), 108, 36), 0, 36);
    const Mesh *ends = moved(without_faces(rod_mesh(5, 0, 10, 24), 24, 48), turn(0, 0, 30));
    const Solid *solid = solid_of(joined(wall, ends));
    assert_near(solid->volume, 250 * M_PI, 12);
    assert_int_equal(surface_winding(&solid->surface, solid->centroid), 1);
}

TEST(a_thin_part_lowers_the_tolerance) {
    assert_near(solid_of(cube_mesh(10))->tolerance, 0.05, 0);
    assert_near(solid_of(box_mesh(vec(0, 0, 0), vec(100, 100, 0.04)))->tolerance, 0.01, 1e-4);
}

// Blocks on a lattice share faces, edges and corners in every way, and their union can be counted in cells.
TEST(random_lattice_blocks_unite_into_the_cells_that_they_fill) {
    enum { CELLS = 4 };
    Random random = {4};
    for (int round = 0; round < 1000; round++) {
        bool filled[CELLS + 2][CELLS + 2][CELLS + 2] = {0};
        const Mesh *mesh = keep_mesh((Mesh){0});
        const char *boxes = "";
        for (int body = 0; body < 2 + round % 3; body++) {
            Box box;
            for (int k = 0; k < 3; k++) {
                box.low.at[k] = random_below(&random, CELLS);
                box.high.at[k] = box.low.at[k] + 1 + random_below(&random, CELLS - (int)box.low.at[k]);
            }
            for (int cell = 0; cell < CELLS * CELLS * CELLS; cell++) {
                int x = cell % CELLS, y = cell / CELLS % CELLS, z = cell / CELLS / CELLS;
                filled[x + 1][y + 1][z + 1] |= box_holds(box, vec(x + 0.5, y + 0.5, z + 0.5));
            }
            mesh = joined(mesh, box_mesh(box.low, box.high));
            boxes =
                format("%s %g%g%g-%g%g%g", boxes, box.low.x, box.low.y, box.low.z, box.high.x, box.high.y, box.high.z);
        }
        int volume = 0;
        int area = 0;
        for (int cell = 0; cell < (CELLS + 1) * (CELLS + 1) * (CELLS + 1); cell++) {
            int x = cell % (CELLS + 1), y = cell / (CELLS + 1) % (CELLS + 1), z = cell / (CELLS + 1) / (CELLS + 1);
            bool here = filled[x][y][z];
            volume += here;
            area += (here != filled[x + 1][y][z]) + (here != filled[x][y + 1][z]) + (here != filled[x][y][z + 1]);
        }
        const Solid *solid = solid_of(round % 2 ? moved(mesh, random_motion(&random, 5)) : mesh);
        assert_that(fabs(solid->volume - volume) < 1e-2 && fabs(solid->area - area) < 1e-2,
                    "the volume %g and area %g of%s should be %d and %d", solid->volume, solid->area, boxes, volume,
                    area);
    }
}

TEST(a_facet_sags_the_same_however_finely_it_is_cut) {
    const Mesh *rod = rod_mesh(5, 0, 20, 24);
    double chord_sag = 5 * (1 - cos(M_PI / 24));
    double coarse = solid_of(rod)->surface.tree.slack;
    assert_true(coarse > chord_sag && coarse < 2 * chord_sag);
    for (int cuts = 0; cuts < 4; cuts++) {
        rod = subdivided(rod);
    }
    const Solid *fine = solid_of(rod);
    for (int f = 0; f < rod->faces.count; f++) {
        Triangle t = mesh_triangle(rod, f);
        assert_near(fine->sag[f], fabs(triangle_normal(&t).z) > 0.5 ? 0 : coarse, 1e-4);
    }
}
