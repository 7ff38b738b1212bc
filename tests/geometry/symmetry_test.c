#include "geometry/symmetry.h"
#include "tests/support/test.h"

// The axis, where `order` is not 0 or the part is axial, is z as the part was drawn.
static void assert_symmetry(const Mesh *mesh, SymmetryKind kind, int order, int rotations) {
    Random random = {1};
    for (int i = 0; i < 6; i++) {
        Rigid pose = i ? random_motion(&random, 200) : rigid_identity();
        Symmetry symmetry = symmetry_of(solid_of(moved(i % 2 ? subdivided(mesh) : mesh, pose)));
        keep(symmetry.rotations.items, free);
        assert_int_equal(symmetry.kind, kind);
        assert_int_equal(symmetry.rotations.count, rotations);
        if (kind == SYMMETRY_N_FOLD) {
            assert_int_equal(symmetry.order, order);
        }
        if (kind == SYMMETRY_AXIAL || (kind == SYMMETRY_N_FOLD && order > 4)) {
            assert_near(fabs(vec_dot(symmetry.axis, mat_column(pose.rotation, 2))), 1, 1e-6);
        }
    }
}

static const Mesh *pin(int sides) { return joined(rod_mesh(3, -20, 1, sides), rod_mesh(6, 0, 4, sides)); }

static const Mesh *pinwheel(int blades) {
    const Mesh *mesh = rod_mesh(5, 0, 10, 12 * blades);
    for (int i = 0; i < blades; i++) {
        mesh = joined(mesh, moved(box_mesh(vec(2, 1, 1), vec(20, 3, 4)), turn(0, 0, 360.0 * i / blades)));
    }
    return mesh;
}

TEST(an_irregular_part_has_none) { assert_symmetry(tripod_mesh(), SYMMETRY_NONE, 0, 1); }

TEST(a_block_has_three_half_turns) { assert_symmetry(box_mesh(vec(0, 0, 0), vec(10, 20, 35)), SYMMETRY_N_FOLD, 2, 4); }

TEST(a_cube_has_all_24_turns) { assert_symmetry(cube_mesh(10), SYMMETRY_N_FOLD, 4, 24); }

TEST(a_hexagonal_bar_is_six_fold_from_either_end) { assert_symmetry(rod_mesh(8, 0, 5, 6), SYMMETRY_N_FOLD, 6, 12); }

TEST(a_pinwheel_has_a_turn_for_each_blade) {
    assert_symmetry(pinwheel(3), SYMMETRY_N_FOLD, 3, 3);
    assert_symmetry(pinwheel(7), SYMMETRY_N_FOLD, 7, 7);
}

TEST(turned_parts_are_axial_however_coarse_and_a_washer_can_be_flipped) {
    assert_symmetry(pin(48), SYMMETRY_AXIAL, 0, 1);
    assert_symmetry(pin(13), SYMMETRY_AXIAL, 0, 1);
    assert_symmetry(tube_mesh(3, 8, 0, 1, 32), SYMMETRY_AXIAL, 0, 2);
}

TEST(a_rod_whose_moments_are_all_equal_is_still_axial) {
    assert_symmetry(rod_mesh(10, 0, 10 * sqrt(3), 48), SYMMETRY_AXIAL, 0, 2);
}

TEST(a_ball_is_spherical) { assert_symmetry(ball_mesh(6, 24), SYMMETRY_SPHERICAL, 0, 1); }

TEST(a_small_key_breaks_a_shafts_symmetry) {
    assert_symmetry(joined(rod_mesh(5, 0, 60, 48), box_mesh(vec(4, -1, 3), vec(6, 1, 9))), SYMMETRY_NONE, 0, 1);
}

TEST(the_nearest_equivalent_orientation_undoes_only_what_cannot_be_seen) {
    Symmetry axial = symmetry_of(solid_of(pin(32)));
    Symmetry hexagonal = symmetry_of(solid_of(rod_mesh(8, 0, 5, 6)));
    const struct {
        const Symmetry *symmetry;
        Rigid pose;
        double degrees_left;
    } cases[] = {{&axial, turn(0, 0, 77), 0},
                 {&axial, turn(180, 0, 0), 180},
                 {&axial, turn(25, 0, 140), 25},
                 {&hexagonal, turn(0, 0, 70), 10},
                 {&hexagonal, turn(180, 0, 120), 0}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Mat3 nearest = symmetry_nearest(cases[i].symmetry, cases[i].pose.rotation, mat_identity());
        assert_near(rotation_distance(nearest, mat_identity()) / DEGREE, cases[i].degrees_left, 0.01);
    }
    symmetry_free(&axial);
    symmetry_free(&hexagonal);
}

static void assert_congruent(const Mesh *a, const Mesh *drawn_b, double within) {
    Random random = {2};
    for (int i = 0; i < 4; i++) {
        const Solid *b = solid_of(moved(drawn_b, random_motion(&random, 300)));
        const Solid *own = solid_of(a);
        Rigid motion;
        assert_true(solids_congruent(own, b, &motion));
        const Mesh *laid = moved(own->surface.mesh, solid_motion(own, b, motion));
        for (int f = 0; f < laid->faces.count; f++) {
            assert_near(surface_nearest(&b->surface, mesh_triangle(laid, f).corner[0], INFINITY).distance, 0, within);
        }
    }
}

static bool are_congruent(const Mesh *a, const Mesh *b) {
    return solids_congruent(solid_of(a), solid_of(b), &(Rigid){0});
}

TEST(a_moved_and_remeshed_copy_is_laid_on_the_original) {
    assert_congruent(tripod_mesh(), subdivided(tripod_mesh()), 1e-3);
    assert_congruent(cube_mesh(10), subdivided(cube_mesh(10)), 1e-3);
    assert_congruent(pinwheel(5), pinwheel(5), 1e-2);
    assert_congruent(pin(24), pin(60), 0.1);
    assert_congruent(ball_mesh(5, 20), ball_mesh(5, 36), 0.2);
}

TEST(mirror_images_and_near_sizes_are_different_shapes) {
    assert_false(are_congruent(tripod_mesh(), scaled(tripod_mesh(), vec(-1, 1, 1))));
    assert_false(are_congruent(pinwheel(4), scaled(pinwheel(4), vec(1, -1, 1))));
    assert_false(are_congruent(rod_mesh(2, 0, 20, 32), rod_mesh(2, 0, 21, 32)));
    assert_false(are_congruent(tube_mesh(2.15, 20, 0, 5, 48), tube_mesh(2.65, 20, 0, 5, 48)));
    assert_false(are_congruent(rod_mesh(5, 0, 20, 6), rod_mesh(4.55, 0, 20, 48)));
}

TEST(a_pin_that_has_too_few_faces_to_be_probed_still_makes_another_shape) {
    const Mesh *ball = ball_mesh(10, 240);
    Mesh *pinned = moved(ball, rigid_identity());
    Vec3 *tip = &pinned->vertices.items[pinned->vertices.count / 2];
    *tip = vec_scale(*tip, 1.5);
    assert_false(are_congruent(ball, pinned));
}
