#include "tests/support/pictures.h"
#include "tests/support/test.h"

static json_t *compare(const json_t *document, const char *options) {
    return call("compare_views", "{'assembly': '%s', 'reference': 'views'%s}", open_document(document), options);
}

static const char *const IDS[] = {"base", "pin-1", "pin-2", "ring", "arms"};

// Pins that are half sunk, a ring and a shape with no symmetry, on a base. A pixel is about 0.2 mm.
static json_t *scene(void) {
    json_t *document = new_document();
    add_part(document, "base", box_mesh(vec(-30, -20, -4), vec(30, 20, 0)));
    add_part(document, "pin", rod_mesh(2.5, -3, 8, 24));
    add_part(document, "long-pin", rod_mesh(2.5, -3, 11, 24));
    add_part(document, "ring", tube_mesh(4, 7, 0, 3, 32));
    add_part(document, "arms", tripod_mesh());
    add_node(document, "base", "base", rigid_identity());
    add_node(document, "pin-1", "pin", shift(-22, -12, 0));
    add_node(document, "pin-2", "pin", shift(-22, 2, 0));
    add_node(document, "ring", "ring", shift(18, 10, 0));
    add_node(document, "arms", "arms", shift(-2, -10, 1));
    return document;
}

static void nudge(json_t *document, const char *id, Vec3 by) {
    set_node_pose(document, id, rigid_compose(rigid_shift(by), node_pose(document, id)));
}

static void drop(json_t *document, const char *id) {
    json_t *nodes = at(document, "nodes");
    for (int i = json_count(nodes) - 1; i >= 0; i--) {
        if (string_equal(json_string_at(json_at(nodes, i), "component_id"), id)) {
            json_array_remove(nodes, (size_t)i);
        }
    }
}

static json_t *row_of(const json_t *result, const char *id) {
    return row_with(at(result, "components"), "component", id);
}

static Vec3 whole_shift(const json_t *result, const char *id) {
    return vec_add(vec_at(result, "common_shift"), vec_at(row_of(result, id), "shift"));
}

static void assert_undoes_random_shifts(double within) {
    json_t *guess = scene();
    Random random = {11};
    Vec3 errors[COUNT_OF(IDS)];
    for (int c = 0; c < COUNT_OF(IDS); c++) {
        nudge(guess, IDS[c], errors[c] = vec_scale(vec_unit(random_point(&random, 1)), 2.5));
    }
    json_t *result = compare(guess, "");
    assert_json(result, "{'colors': 5, 'matched': 5, 'unexplained': []}");
    for (int c = 0; c < COUNT_OF(IDS); c++) {
        assert_vec_near(whole_shift(result, IDS[c]), vec_scale(errors[c], -1), within);
        assert_null(at(row_of(result, IDS[c]), "note"));
        assert_true(c == 0 || number_at(result, format("components.%d.iou", c - 1)) <=
                                  number_at(result, format("components.%d.iou", c)));
    }
}

TEST(a_right_prediction_matches_every_colour_and_is_left_alone) {
    photograph(scene(), "", NULL);
    json_t *result = compare(scene(), "");
    json_t *legend = at(call("render", "{'assembly': '%s', 'size': 200}", open_document(scene())), "legend");
    for (int c = 0; c < COUNT_OF(IDS); c++) {
        assert_json(row_of(result, IDS[c]), "{'iou': 1, 'shift': [0, 0, 0]}");
        assert_true(is_shade_of(colour_named(string_at(row_of(result, IDS[c]), "color")),
                                colour_named(string_at(row_with(legend, "component", IDS[c]), "color"))));
    }
}

TEST(shifts_undo_errors_in_every_component_at_once) {
    photograph(scene(), "", NULL);
    assert_undoes_random_shifts(0.2);
}

TEST(perspective_references_serve_too) {
    photograph(scene(), ", 'perspective': true", NULL);
    assert_undoes_random_shifts(0.5);
}

TEST(pictures_in_another_style_serve_too) {
    photograph(scene(), "", as_another_renderer);
    assert_undoes_random_shifts(0.3);
}

TEST(a_shift_of_everything_is_given_apart_and_does_not_confuse_equal_parts) {
    photograph(scene(), "", NULL);
    json_t *guess = scene();
    for (int c = 0; c < COUNT_OF(IDS); c++) {
        nudge(guess, IDS[c], vec(3, 14, -5)); // one pin lands nearly on the other's place
    }
    nudge(guess, "ring", vec(2, 0, 0));
    json_t *result = compare(guess, "");
    assert_vec_near(vec_at(result, "common_shift"), vec(-3, -14, 5), 0.15);
    assert_vec_near(vec_at(row_of(result, "pin-1"), "shift"), vec(0, 0, 0), 0.2);
    assert_vec_near(vec_at(row_of(result, "ring"), "shift"), vec(-2, 0, 0), 0.2);
}

TEST(what_is_missing_is_located_and_does_not_disturb_the_rest) {
    photograph(scene(), "", NULL);
    json_t *guess = scene();
    drop(guess, "ring");
    drop(guess, "base");
    nudge(guess, "pin-2", vec(1, 1, 1.5));
    json_t *result = compare(guess, "");
    assert_int_equal(count_at(result, "unexplained"), 2);
    assert_vec_near(vec_at(result, "unexplained.0.center"), vec(0, 0, -2), 1.5);
    assert_vec_near(vec_at(result, "unexplained.1.center"), vec(18, 10, 1.5), 1.5);
    assert_vec_near(whole_shift(result, "pin-2"), vec(-1, -1, -1.5), 0.25);
    json_array_clear(at(guess, "nodes"));
    assert_int_equal(count_at(compare(guess, ""), "unexplained"), 5);
}

TEST(extra_buried_and_far_flung_components_are_told_apart) {
    photograph(scene(), "", NULL);
    json_t *guess = scene();
    add_node(guess, "extra", "pin", shift(25, -15, 3));
    add_part(guess, "grain", cube_mesh(2));
    add_node(guess, "buried", "grain", shift(0, 0, -2));
    nudge(guess, "ring", vec(-30, 0, 20));
    json_t *result = compare(guess, "");
    assert_json(row_of(result, "extra"), "{'color': null}");
    assert_json(result, "{'hidden': ['buried'], 'common_shift': [0, 0, 0]}");
    assert_vec_near(whole_shift(result, "ring"), vec(30, 0, -20), 0.25);
}

TEST(thousands_of_buried_components_take_no_colour_from_those_that_show) {
    photograph(scene(), "", NULL);
    json_t *guess = scene();
    add_part(guess, "grain", cube_mesh(0.4));
    for (int i = 0; i < 2500; i++) {
        int row = i / 50;
        add_node(guess, format("grain-%d", i), "grain", shift(i % 50 - 25, 0.7 * row - 18, -2));
    }
    nudge(guess, "ring", vec(2, 0, 0));
    json_t *result = compare(guess, "");
    assert_json(result, "{'colors': 5, 'matched': 5, 'unexplained': []}");
    assert_int_equal(count_at(result, "components"), 5);
    assert_vec_near(whole_shift(result, "ring"), vec(-2, 0, 0), 0.2);
}

TEST(the_picture_marks_what_is_missing_and_what_is_extra) {
    photograph(scene(), "", NULL);
    const Rect difference = {2 * 448, 30, 3 * 448, 380};
    for (int raised = 0; raised < 2; raised++) {
        json_t *guess = scene();
        nudge(guess, "base", vec(0, 0, 2 * raised));
        Drawn drawn = drawn_in(
            reply_to("compare_views", "{'assembly': '%s', 'reference': 'views', 'view': 3}", open_document(guess)));
        assert_json(drawn.result, "{'pictured_views': [3]}");
        assert_in_range(count_shades(&drawn.picture, difference, 0x2060f0), 1000 * raised, 20000 * raised);
        assert_in_range(count_shades(&drawn.picture, difference, 0xf02020), 1000 * raised, 20000 * raised);
    }
}

static Rigid variant_pose(const json_t *result) {
    json_t *document =
        keep_json(json_pack("{s:[{s:s, s:O}]}", "nodes", "component_id", "it", "pose", at(result, "variants.0.pose")));
    return node_pose(document, "it");
}

static void assert_variant_is(const json_t *result, Rigid truth) {
    assert_json(result, "{'change': true, 'distinguishable': true}");
    assert_near(rotation_distance(variant_pose(result).rotation, truth.rotation), 0, 1e-6);
    assert_vec_near(variant_pose(result).translation, truth.translation, 0.25);
}

TEST(variants_find_a_flip_and_a_spin_and_change_nothing) {
    photograph(scene(), "", NULL);
    Rigid truth = node_pose(scene(), "arms");
    json_t *guess = scene();
    set_node_pose(guess, "arms", rigid_compose(truth, rigid_compose(shift(4, 6, 6), turn(180, 0, 90))));
    const char *handle = open_document(guess);
    const char *before = dumped(document_at(handle));
    assert_variant_is(call("compare_views", "{'assembly': '%s', 'reference': 'views', 'component': 'arms'}", handle),
                      truth);
    assert_string_equal(dumped(document_at(handle)), before);
    set_node_pose(guess, "arms", rigid_compose(truth, turn(0, 0, 30)));
    assert_non_null(at(row_of(compare(guess, ""), "arms"), "note"));
    assert_variant_is(compare(guess, ", 'component': 'arms', 'axis': 'z', 'step_deg': 30"), truth);
    assert_json(compare(scene(), ", 'component': 'arms'"), "{'change': false, 'distinguishable': true, 'tried': 24}");
}

TEST(variants_find_a_look_alike_part_unless_the_difference_is_buried) {
    json_t *truth = scene();
    set_node_pose(truth, "pin-2", shift(-22, 2, 3));
    photograph(truth, "", NULL);
    json_t *guess = copy_of(truth);
    json_put(row_with(at(guess, "nodes"), "component_id", "pin-2"), "library_id", json_string("long-pin"));
    add_part(guess, "short-pin", rod_mesh(2.5, -2, 8, 24));
    json_t *result = compare(guess, ", 'component': 'pin-2', 'parts': ['pin']");
    assert_json(result, "{'change': false, 'distinguishable': false}"); // the long one may be sunk deeper
    set_node_pose(truth, "pin-2", shift(-22, 2, 8));
    photograph(truth, "", NULL);
    set_node_pose(guess, "pin-2", shift(-22, 2, 8));
    result = compare(guess, ", 'component': 'pin-2'");
    assert_json(result, "{'change': true, 'distinguishable': true}");
    assert_string_equal(string_at(result, "variants.0.library_id"), "pin");
    assert_contains(string_at(compare(guess, ", 'component': 'pin-1'"), "verdict"), "cannot tell");
}

TEST(variants_see_a_pocket_that_changes_no_outline) {
    json_t *document = new_document();
    add_part(document, "cup", joined(tube_mesh(6, 10, -5, 5, 32), rod_mesh(7, -5, 0, 32)));
    add_node(document, "cup", "cup", rigid_identity());
    photograph(document, "", NULL);
    set_node_pose(document, "cup", turn(180, 0, 0));
    assert_json(compare(document, ""), "{'mean_iou': 1}");
    json_t *result = compare(document, ", 'component': 'cup'");
    assert_json(result, "{'change': true, 'distinguishable': true}");
    assert_near(variant_pose(result).rotation.row[2].z, 1, 1e-6);
}

static const char *refused_with(const json_t *cameras, const char *options) {
    write_json("views/cameras.json", cameras);
    return refusal("compare_views", "{'assembly': 'example:bracket', 'reference': 'views'%s}", options);
}

TEST(a_faulty_reference_is_named_by_its_place) {
    assert_contains(refusal("compare_views", "{'assembly': 'example:bracket', 'reference': '.'}"), "cameras.json");
    photograph(scene(), "", NULL);
    const json_t *good = read_json("views/cameras.json");
    assert_contains(refused_with(good, ", 'view': 9"), "view: the reference has 8");
    assert_contains(refused_with(good, ", 'axis': 'z'"), "component: required");
    assert_contains(refused_with(parse("{'views': []}"), ""), "views: expected");
    write_bytes("views/cut.png", read_bytes("views/0.png")->bytes, 500);
    const char *const faults[][4] = {
        {"views.2.camera", "size", "100", "views[2]: '2.png' is 384 by 384"},
        {"views.1.camera", "up", "[0, 0, 0]", "right-handed"},
        {"views.1.camera", "mm_per_pixel", "0", "mm_per_pixel: expected"},
        {"views.0.camera", "center", "[1, 2]", "center: expected three"},
        {"views.0", "file", "'cameras.json'", "not a PNG"},
        {"views.0", "file", "'cut.png'", "damaged"},
        {"views.0", "file", "'../../0.png'", "outside"},
    };
    for (int i = 0; i < COUNT_OF(faults); i++) {
        json_t *cameras = copy_of(good);
        json_object_set(at(cameras, faults[i][0]), faults[i][1], parse("%s", faults[i][2]));
        assert_contains(refused_with(cameras, ""), faults[i][3]);
    }
}
