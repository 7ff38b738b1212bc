#include "assembly/open.h"
#include "locate/views.h"
#include "tests/support/pictures.h"
#include "tests/support/test.h"

static const char *const IDS[] = {"base", "pin-1", "pin-2", "ring", "arms"};

static json_t *library(void) {
    json_t *document = new_document();
    add_part(document, "base", box_mesh(vec(-30, -20, -4), vec(30, 20, 0)));
    add_part(document, "pin", rod_mesh(2.5, 0, 8, 24));
    add_part(document, "long-pin", rod_mesh(2.5, 0, 11, 24));
    add_part(document, "ring", tube_mesh(4, 7, 0, 3, 32));
    add_part(document, "arms", tripod_mesh());
    return document;
}

// A pixel is about 0.2 mm.
static json_t *scene(Rigid frame) {
    json_t *document = library();
    add_node(document, "base", "base", frame);
    add_node(document, "pin-1", "pin", rigid_compose(frame, shift(-22, -12, 0)));
    add_node(document, "pin-2", "pin", rigid_compose(frame, shift(-22, 2, 0)));
    add_node(document, "ring", "ring", rigid_compose(frame, shift(18, 10, 0)));
    add_node(document, "arms", "arms", rigid_compose(rigid_compose(frame, shift(0, -8, 12)), turn(25, -20, 70)));
    return document;
}

static json_t *locate(const json_t *document, const char *options) {
    return call("locate_parts", "{'assembly': '%s', 'reference': 'views'%s}", open_document(document), options);
}

static void assert_rebuilds(const json_t *result, const json_t *truth, double within) {
    json_t *score =
        call("score", "{'assembly': '%s', 'truth': '%s'}", string_at(result, "assembly"), open_document(truth));
    assert_json(score, "{'aligned': {'inventory_exact': true, 'rot_acc': 1}}");
    assert_near(number_at(score, "aligned.pos_err"), 0, within);
    assert_near(number_at(score, "paper.scd"), 0, 1); // so it is in the views' frame, too
    assert_json(result, "{'unexplained': [], 'budget_exhausted': false}");
}

TEST(every_part_is_found_at_any_angle_and_seated) {
    json_t *truth = scene(turn(33, 12, -57));
    photograph(truth, "", NULL);
    json_t *result = locate(library(), "");
    assert_rebuilds(result, truth, 0.1);
    assert_true(number_at(result, "placements.0.confidence") > 0.6); // a pin could be a long one, sunk in the base
    assert_true(number_at(result, "placements.2.confidence") > 0.9);
    json_t *edges = at(call("mate_graph", "{'assembly': '%s'}", string_at(result, "assembly")), "edges");
    assert_int_equal(json_count(edges), 3);
}

TEST(perspective_pictures_in_another_style_serve_too) {
    json_t *truth = scene(rigid_identity());
    photograph(truth, ", 'perspective': true", as_another_renderer);
    assert_rebuilds(locate(library(), ""), truth, 0.3);
}

// Paler where it is darker, as under a sheen.
static Colour as_glossy(const Picture *picture, int x, int y) {
    Colour pixel = as_another_renderer(picture, x, y);
    return pixel == as_another_renderer(picture, 0, 0) ? pixel
                                                       : colour_mix(pixel, 0x909090, 255 - colour_brightness(pixel));
}

TEST(a_sheen_does_not_split_a_component) {
    json_t *truth = scene(rigid_identity());
    photograph(truth, "", as_glossy);
    assert_rebuilds(locate(library(), ""), truth, 0.3);
}

TEST(a_colour_that_no_part_fits_is_unexplained) {
    json_t *truth = scene(rigid_identity());
    add_part(truth, "ball", ball_mesh(11, 24));
    add_node(truth, "ball", "ball", shift(0, 0, -15));
    photograph(truth, "", NULL);
    json_t *result = locate(library(), "");
    assert_json(result, "{'components': 5, 'colors': 6}");
    assert_int_equal(count_at(result, "unexplained"), 1);
    assert_vec_near(vec_at(result, "unexplained.0.center"), vec(0, 0, -15), 3);
}

// Two cups, mouth to mouth, each with a blind hole 5 mm deep.
static json_t *cups(void) {
    json_t *document = new_document();
    add_part(document, "cup", joined(tube_mesh(3, 12, 0, 5, 32), rod_mesh(12.5, 5, 9, 32)));
    add_part(document, "dowel", rod_mesh(3, 0, 10, 32));
    add_part(document, "too-long", rod_mesh(3, 0, 30, 32));
    add_part(document, "too-thin", rod_mesh(1, 0, 10, 32));
    return document;
}

TEST(a_hidden_dowel_is_proposed_and_marked_as_a_guess) {
    json_t *truth = cups();
    add_node(truth, "upper", "cup", rigid_identity());
    add_node(truth, "lower", "cup", turn(180, 0, 0));
    add_node(truth, "dowel", "dowel", shift(0, 0, -5));
    photograph(truth, "", NULL);
    json_t *result = locate(cups(), "");
    assert_rebuilds(result, truth, 0.1);
    assert_json(at(result, "placements.0"), "{'library_id': 'dowel', 'guess': true}");
    assert_true(number_at(result, "placements.0.confidence") < 0.5);
    assert_null(at(result, "placements.1.guess"));
}

TEST(a_look_alike_whose_difference_is_hidden_is_less_sure) {
    json_t *parts = new_document();
    add_part(parts, "sleeve", joined(tube_mesh(3, 12, -20, 0, 32), rod_mesh(12.5, -24, -20, 32)));
    add_part(parts, "short", rod_mesh(3, -12, 5, 32));
    add_part(parts, "long", rod_mesh(3, -20, 5, 32));
    json_t *truth = copy_of(parts);
    add_node(truth, "sleeve", "sleeve", rigid_identity());
    add_node(truth, "long", "long", rigid_identity());
    photograph(truth, "", NULL);
    json_t *result = locate(parts, "");
    assert_json(at(result, "placements.0"), "{'library_id': 'long'}");
    assert_true(number_at(result, "placements.0.confidence") < 0.7);
    assert_true(number_at(result, "placements.1.confidence") > 0.8);
}

TEST(named_components_are_refined_and_the_others_left_alone) {
    json_t *truth = scene(rigid_identity());
    photograph(truth, "", NULL);
    json_t *rough = copy_of(truth);
    set_node_pose(rough, "arms",
                  rigid_compose(rigid_compose(shift(3, -2, 2), node_pose(truth, "arms")), turn(9, 0, 12)));
    set_node_pose(rough, "pin-1", rigid_compose(shift(-20, -14, 2), turn(10, 0, 0)));
    set_node_pose(rough, "ring", shift(16, 10, 1));
    add_node(rough, "astray", "long-pin", shift(500, 0, 0));
    json_t *result = locate(rough, ", 'components': ['arms', 'pin-1', 'astray']");
    json_t *after = document_at(string_at(result, "assembly"));
    for (int c = 0; c < COUNT_OF(IDS); c++) {
        bool named = string_equal(IDS[c], "arms") || string_equal(IDS[c], "pin-1");
        Rigid wanted = node_pose(named ? truth : rough, IDS[c]);
        assert_vec_near(node_pose(after, IDS[c]).translation, wanted.translation, named ? 0.2 : 0);
        assert_near(rotation_distance(node_pose(after, IDS[c]).rotation, wanted.rotation), 0, DEGREE);
    }
    assert_json(result, "{'components': 6}");
    assert_json(at(result, "placements.0"), "{'component': 'astray', 'confidence': 0, 'position': [500, 0, 0]}");
}

TEST(a_spent_budget_gives_the_best_so_far_at_any_thread_count) {
    photograph(scene(rigid_identity()), "", NULL);
    write_json("parts.json", library());
    const char *line = "OMNIJIG_THREADS=%d omnijig locate_parts parts.json --reference views --effort 0.001 --json";
    const char *printed = shell(0, line, 1).out;
    assert_string_equal(printed, shell(0, line, 3).out);
    json_t *result = keep_json(json_loads(printed, 0, NULL));
    assert_json(result, "{'budget_exhausted': true}");
    assert_in_range(number_at(result, "components"), 1, 4);
    assert_int_equal(number_at(result, "components") + count_at(result, "unexplained"), 5);
}

TEST(the_portable_code_finds_the_same_poses) {
    photograph(scene(turn(20, 35, 50)), "", NULL);
    write_json("parts.json", library());
    const char *line = "omnijig locate_parts parts.json --reference views --effort 0.02 --json --out";
    shell(0, "%s usual.json", line);
    shell(0, "OMNIJIG_PORTABLE=1 %s portable.json", line);
    assert_string_equal(read_text("usual.json"), read_text("portable.json"));
}

TEST(one_view_and_odd_parts_do_no_harm) {
    photograph(scene(rigid_identity()), "", NULL);
    json_t *cameras = read_json("views/cameras.json");
    write_json("views/cameras.json", keep_json(json_pack("{s:[O]}", "views", at(cameras, "views.0"))));
    json_t *parts = library();
    add_part(parts, "sheet", sheet_mesh(8));
    add_part(parts, "huge", cube_mesh(1e7));
    add_part(parts, "speck", cube_mesh(1e-3));
    json_t *result = locate(parts, ", 'effort': 0.02");
    assert_true(number_at(row_with(at(result, "placements"), "library_id", "base"), "confidence") < 0.7);
}

static void cancel_in_the_search(void *context, long done, long planned, const char *stage) {
    Job *job = context;
    assert_true(done <= planned);
    job->cancelled = job->cancelled || string_equal(stage, "finding parts");
}

TEST(it_reports_progress_and_can_be_cancelled) {
    photograph(scene(rigid_identity()), "", NULL);
    write_json("parts.json", library());
    Error err = {0};
    Store store = store_create(scratch_path("."), parse("['.']"));
    Assembly *assembly = assembly_open(&store, &(Source){.name = "parts.json"}, NULL, &err);
    References references;
    assert_ok(assembly && references_read(&store, "views", &references, &err), err);
    Job job = {.report = cancel_in_the_search, .context = &job};
    Located located = {0};
    assert_false(locate_in_views(&(LocateRequest){assembly, NULL, 1, &job}, &references, &located, &err));
    assert_contains(err.message, "cancelled");
    assert_int_equal(located.placements.count, 0);
    references_free(&references);
    assembly_release(assembly);
    store_free(&store);
}

TEST(a_ball_that_no_view_shows_follows_the_pattern_of_the_others) {
    json_t *parts = new_document();
    add_part(parts, "plate", rod_mesh(24, -3, 0, 6));
    add_part(parts, "ball", ball_mesh(3, 16));
    add_part(parts, "cover", joined(tube_mesh(4.5, 6, 0, 7, 24), rod_mesh(6.2, 7, 8, 24)));
    json_t *truth = copy_of(parts);
    add_node(truth, "plate", "plate", rigid_identity());
    for (int i = 0; i < 6; i++) {
        add_node(truth, format("ball-%d", i), "ball", rigid_compose(turn(0, 0, 60 * i), shift(15, 0, 3)));
    }
    add_node(truth, "cover", "cover", shift(15, 0, 0));
    photograph(truth, "", NULL);
    json_t *result = locate(parts, "");
    assert_rebuilds(result, truth, 0.2);
    assert_json(at(result, "placements.0"), "{'library_id': 'ball', 'guess': true}");
}

TEST(a_folder_without_cameras_is_refused) {
    write_text("views/notes.txt", "");
    assert_contains(refusal("locate_parts", "{'assembly': '%s', 'reference': 'views'}", open_document(library())),
                    "cameras.json");
}
