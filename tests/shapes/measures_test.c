#include "tests/shapes/parts.h"

TEST(two_blocks_have_the_measures_that_arithmetic_gives) {
    json_t *result = scores(block(30, 20, 12), block(30, 20, 10));
    assert_json(
        result,
        "{'paper': {'volume': 0.8, 'pca': 1, 'icp': 0.5, 'hausdorff': 2}, 'surface': {'pca': 1, 'hausdorff': 2},"
        " 'complexity': {'candidate': {'faces': 12, 'euler': 2}}, 'reference': {'volume': 6000, 'area': 2200}}");
    assert_near(number_at(result, "paper.surface"), 1 - 200.0 / 2200, 1e-5);
    assert_near(number_at(result, "paper.dimension"), 1 - 0.2 / 3, 1e-5);
    assert_near(number_at(result, "paper.final"), 0.25 * 0.8 + 0.25 * 10 / 11 + 0.2 * 2.8 / 3 + 0.15 + 0.075, 1e-5);
    assert_near(number_at(result, "surface.iou"), 10.0 / 12, 1e-5);
    assert_near(number_at(result, "surface.icp"), 1600.0 / 2400, 0.005);
    assert_near(number_at(result, "complexity.reference.composite"), 14 + 2200.0 / 6000, 1e-4);
    // The taller one's top and rim; and the shorter one's top, which is 2 mm down but for a frame along the walls.
    double chamfer = ((600 * 2 + 200 * 1) / 2400.0 + (26 * 16 * 2 + 2 * (26 + 16) * 2 + 4 * 8.0 / 3) / 2200) / 2;
    assert_near(number_at(result, "surface.chamfer"), chamfer, 0.003 * chamfer);
}

TEST(the_surface_measures_do_not_depend_on_the_meshing_but_the_papers_do) {
    const Mesh *other = moved(block(25, 22, 9), rigid_compose(shift(1, 0, 0), turn(0, 0, 10)));
    json_t *plain = scores(tripod_mesh(), other);
    json_t *fine = scores(subdivided(subdivided(tripod_mesh())), subdivided(other));
    const char *keys[] = {"final", "pca", "icp", "chamfer", "hausdorff", "iou"};
    for (int i = 0; i < COUNT_OF(keys); i++) {
        assert_near(number_at(at(fine, "surface"), keys[i]), number_at(at(plain, "surface"), keys[i]), 2e-3);
    }
    json_t *same = scores(subdivided(tripod_mesh()), tripod_mesh());
    assert_json(same, "{'surface': {'final': 1, 'iou': 1, 'hausdorff': 0}}");
    assert_true(number_at(same, "paper.final") < 0.95);
}

TEST(axes_that_the_shape_leaves_open_do_not_count) {
    assert_json(scores(moved(cube_mesh(10), turn(10, 20, 30)), subdivided(cube_mesh(10))), "{'surface': {'pca': 1}}");
    const Mesh *rod = rod_mesh(5, -15, 15, 48);
    assert_near(number_at(scores(moved(rod_mesh(5, -15, 15, 31), turn(0, 0, 17)), rod), "surface.pca"), 1, 1e-4);
    assert_near(number_at(scores(moved(rod, turn(60, 0, 0)), rod), "surface.pca"), 1 - sqrt(2.0 / 3), 1e-4);
    const Mesh *disc = rod_mesh(15, -1, 1, 48);
    assert_near(number_at(scores(moved(rod, turn(90, 0, 0)), disc), "surface.pca"), 1, 1e-4);
    assert_near(number_at(scores(rod, disc), "surface.pca"), 1 - sqrt(4.0 / 3), 1e-4);
}

TEST(the_furthest_point_is_found_where_no_vertex_or_sample_lies) {
    // The middle of the face over the missing hole is further from its wall than the wall is from the faces.
    assert_near(number_at(scores(block(60, 40, 6), PLATE({17.3, 23.9, 9, 4})), "surface.hausdorff"), 4.5, 1e-3);
    const Mesh *needle = joined(block(100, 100, 10), box_mesh(vec(31, 47, 10), vec(31.01, 47.01, 10.7)));
    assert_near(number_at(scores(needle, block(100, 100, 10)), "surface.hausdorff"), 0.7, 1e-3);
}

TEST(one_dented_vertex_of_a_fine_mesh_is_found) {
    const Mesh *fine = subdivided(subdivided(subdivided(subdivided(cube_mesh(20)))));
    Mesh *dented = subdivided(fine);
    for (int v = 0; v < dented->vertices.count; v++) {
        dented->vertices.items[v].z -= vec_equal(dented->vertices.items[v], vec(3.125, -1.875, 10)) ? 0.01 : 0;
    }
    json_t *result = scores(dented, moved(fine, turn(0, 0, 90)));
    assert_near(number_at(result, "surface.hausdorff"), 0.01, 2e-4);
    assert_null(at(result, "surface.hausdorff_at_most"));
}

static Rigid registration_in(const json_t *result) {
    return (Rigid){rotation_from_degrees(vec_at(result, "surface.registered.rotation_deg")),
                   vec_at(result, "surface.registered.translation")};
}

TEST(registration_undoes_any_motion_even_of_a_nearly_symmetric_part) {
    const Mesh *parts[] = {tripod_mesh(), PLATE({11, 7, 0.6, 4})};
    Random random = {4};
    for (int i = 0; i < 8; i++) {
        Rigid motion = random_motion(&random, 200);
        json_t *result = scores(moved(subdivided(parts[i % 2]), motion), parts[i % 2]);
        assert_near(number_at(result, "surface.registered.hausdorff"), 0, 1e-3);
        assert_near(number_at(result, "surface.registered.iou"), 1, 1e-4);
        assert_vec_near(rigid_apply(registration_in(result), rigid_apply(motion, vec(5, 6, 7))), vec(5, 6, 7), 2e-3);
    }
}

TEST(symmetric_parts_register_with_the_least_turn) {
    Random random = {5};
    const Mesh *parts[] = {cube_mesh(10), rod_mesh(5, -9, 9, 40), ball_mesh(8, 16)};
    for (int i = 0; i < COUNT_OF(parts); i++) {
        json_t *result = scores(moved(subdivided(parts[i]), random_motion(&random, 50)), parts[i]);
        assert_near(number_at(result, "surface.registered.hausdorff"), 0, 1e-3);
        assert_json(scores(moved(parts[i], shift(3, -4, 50)), parts[i]),
                    "{'surface': {'registered': {'rotation_deg': [0, 0, 0], 'translation': [-3, 4, -50]}}}");
    }
}

TEST(a_part_with_a_piece_too_many_registers_on_the_rest_and_a_mirror_image_does_not) {
    const Mesh *with_stub = joined(tripod_mesh(), box_mesh(vec(20, -5, 0), vec(24, 1, 2)));
    Random random = {6};
    Rigid motion = random_motion(&random, 100);
    json_t *result = scores(moved(with_stub, motion), tripod_mesh());
    assert_vec_near(rigid_apply(registration_in(result), rigid_apply(motion, vec(30, 0, 0))), vec(30, 0, 0), 0.05);
    assert_true(number_at(scores(scaled(tripod_mesh(), vec(-1, 1, 1)), tripod_mesh()), "surface.registered.hausdorff") >
                1);
}

TEST(an_open_mesh_has_no_volume_and_says_why) {
    const Mesh *fine = subdivided(subdivided(subdivided(cube_mesh(10))));
    json_t *result = scores(without_faces(fine, 40, 1), cube_mesh(10));
    assert_json(
        result,
        "{'candidate': {'volume': null}, 'reference': {'volume': 1000}, 'paper': {'volume': null, 'final': null},"
        " 'surface': {'iou': null, 'dimension': 1}, 'complexity': {'candidate': {'composite': null}}}");
    assert_contains(string_at(result, "candidate.volume_note"), "open: 3 edges");
    assert_near(number_at(scores(without_faces(cube_mesh(10), 2, 2), cube_mesh(10)), "surface.hausdorff"), 5, 1e-3);
    assert_json(scores(sheet_mesh(10), subdivided(sheet_mesh(10))),
                "{'candidate': {'area': 100}, 'surface': {'dimension': 1, 'icp': 1}}");
    json_t *document = new_document();
    add_part(document, "cup", without_faces(fine, 40, 1));
    json_t *described = call("describe_part", "{'assembly': '%s', 'library_id': 'cup'}", open_document(document));
    assert_json(described, "{'volume': null, 'complexity': {'faces': 767, 'area_per_volume': null}}");
    assert_contains(string_at(described, "volume_note"), "open");
}

TEST(the_components_of_an_assembly_count_as_their_union) {
    json_t *document = new_document();
    add_part(document, "cube", block(10, 10, 10));
    add_node(document, "a", "cube", shift(0, 0, 0));
    add_node(document, "b", "cube", shift(6, 0, 0));
    add_node(document, "c", "cube", shift(16, 0, 0));
    json_t *result = call("compare_shapes", "{'candidate': '%s', 'reference': '%s', 'scores_only': true}",
                          open_document(document), saved(block(26, 10, 10)));
    assert_near(number_at(result, "candidate.volume"), 2600, 0.01);
    assert_near(number_at(result, "surface.final"), 1, 1e-4);
    assert_near(number_at(result, "surface.hausdorff"), 0, 1e-3);
    assert_contains(refusal("compare_shapes", "{'candidate': '%s', 'reference': 'parts'}", saved(cube_mesh(1))),
                    "reference: nothing is placed");
}

TEST(a_wide_assembly_keeps_its_narrow_gaps_and_its_small_differences) {
    const char *handles[2];
    for (int i = 0; i < 2; i++) {
        json_t *document = new_document();
        add_part(document, "cube", subdivided(subdivided(block(10, 10, 10))));
        add_node(document, "a", "cube", shift(0, 0, 0));
        add_node(document, "b", "cube", shift(6, 0, 0));
        add_node(document, "c", "cube", shift(20000, 0, 0));
        add_node(document, "d", "cube", shift(20010.02, i, 0));
        handles[i] = open_document(document);
    }
    json_t *result =
        call("compare_shapes", "{'candidate': '%s', 'reference': '%s', 'scores_only': true}", handles[1], handles[0]);
    assert_near(number_at(result, "reference.area"), 840 + 1200, 0.1);
    assert_near(number_at(result, "reference.volume"), 3600, 0.1);
    assert_near(number_at(result, "surface.iou"), 3500.0 / 3700, 1e-4);
}

TEST(a_speck_in_the_middle_of_a_fine_ball_has_its_distances) {
    const Mesh *ball = ball_mesh(50, 96);
    assert_true(ball->faces.count > 8192);
    json_t *result = scores(ball_mesh(1, 24), ball);
    assert_near(number_at(result, "surface.chamfer"), 49, 0.05);
    assert_near(number_at(result, "surface.hausdorff"), 49, 0.05);
}

TEST(vertex_axes_of_equal_variance_are_chosen_to_agree) {
    const Mesh *tube = tube_mesh(3, 9, 0, 12, 40);
    assert_near(number_at(scores(moved(tube, turn(0, 0, 27)), tube), "paper.pca"), 1, 1e-4);
    assert_true(number_at(scores(moved(tube, turn(20, 0, 0)), tube), "paper.pca") < 0.8);
}

TEST(weights_can_be_set) {
    const char *pair = format("'candidate': '%s', 'reference': '%s', 'scores_only': true", saved(block(30, 20, 12)),
                              saved(block(30, 20, 10)));
    assert_json(
        call("compare_shapes", "{%s, 'weights': '3,0,0,1,0', 'complexity_weights': [2, 0, -1]}", pair),
        "{'paper': {'final': 0.85}, 'surface': {'final': 0.85}, 'complexity': {'candidate': {'composite': 22}}}");
    assert_contains(refusal("compare_shapes", "{%s, 'weights': [1, 1, 1]}", pair), "5 numbers");
    assert_contains(refusal("compare_shapes", "{%s, 'weights': [1, -1, 1, 1, 1]}", pair), "negative");
}

TEST(threads_and_vector_code_change_no_byte) {
    const char *line =
        format("omnijig compare_shapes %s --reference %s --out deviation.png && cksum deviation.png",
               saved(moved(tube_mesh(3, 9, 0, 12, 90), turn(5, 0, 0))), saved(subdivided(tripod_mesh())));
    assert_string_equal(shell(0, "export OMNIJIG_THREADS=1 OMNIJIG_PORTABLE=1; %s", line).out,
                        shell(0, "export OMNIJIG_THREADS=3; %s", line).out);
}
