#include "tests/support/pictures.h"
#include "tests/support/test.h"

#include <malloc.h>

static Colour legend_colour(const Drawn *drawn, const char *component) {
    return colour_named(string_at(row_with(at(drawn->result, "legend"), "component", component), "color"));
}

static bool shows(const Drawn *drawn, Vec3 point, const char *component) {
    return is_shade_of(pixel_of(drawn, point), legend_colour(drawn, component));
}

// Three balls that no turn maps to each other.
static const char *balls(double size, Vec3 far) {
    json_t *document = new_document();
    add_part(document, "ball", ball_mesh(size, 16));
    add_node(document, "a", "ball", rigid_shift(vec_step(far, vec(9, 0, 0), size)));
    add_node(document, "b", "ball", rigid_shift(vec_step(far, vec(0, 6, 0), size)));
    add_node(document, "c", "ball", rigid_shift(vec_step(far, vec(-3, -4, 5), size)));
    return open_document(document);
}

// A pin that is wholly inside a closed box, 1 mm from its walls.
static const char *boxed_pin(void) {
    json_t *document = new_document();
    add_part(document, "shell", joined(cube_mesh(20), reversed(cube_mesh(12))));
    add_part(document, "rod", rod_mesh(3, -5, 5, 32));
    add_node(document, "box", "shell", rigid_identity());
    add_node(document, "pin", "rod", rigid_identity());
    return open_document(document);
}

TEST(the_stated_camera_takes_known_points_to_their_pixels) {
    const char *handle = balls(1, vec(0, 0, 0));
    const char *const cameras[] = {"'scale': 1",
                                   "'from': 'top'",
                                   "'from': '-x+y-z', 'scale': 0.7",
                                   "'from': '1,2,0.5'",
                                   "'rotation_deg': [30, 50, 70]",
                                   "'perspective': true, 'from': 'front'",
                                   "'center': [1, 1, 1], 'width': 30, 'perspective': true"};
    for (int i = 0; i < COUNT_OF(cameras); i++) {
        Drawn drawn = draw("{'assembly': '%s', 'size': 300, 'aids': 'none', %s}", handle, cameras[i]);
        assert_that(shows(&drawn, vec(9, 0, 0), "a") && shows(&drawn, vec(0, 6, 0), "b") &&
                        shows(&drawn, vec(-3, -4, 5), "c"),
                    "%s", cameras[i]);
    }
}

TEST(named_views_look_along_the_axes_with_z_up) {
    const char *handle = balls(1, vec(0, 0, 0));
    assert_json(call("render", "{'assembly': '%s', 'size': 32, 'from': 'front'}", handle),
                "{'camera': {'right': [1, 0, 0], 'up': [0, 0, 1], 'toward': [0, -1, 0]}}");
    assert_json(call("render", "{'assembly': '%s', 'size': 32, 'from': 'Top'}", handle),
                "{'camera': {'right': [1, 0, 0], 'up': [0, 1, 0], 'toward': [0, 0, 1]}}");
    assert_json(call("render", "{'assembly': '%s', 'size': 32, 'from': 'right'}", handle),
                "{'camera': {'right': [0, 1, 0]}}");
    // Turning the model's +x to +y, before a camera in front, shows what the left view does.
    assert_json(call("render", "{'assembly': '%s', 'size': 32, 'from': 'front', 'rotation_deg': [0, 0, 90]}", handle),
                "{'camera': {'toward': [-1, 0, 0]}}");
}

TEST(framing_holds_from_a_micrometre_to_a_kilometre_and_far_from_the_origin) {
    const double sizes[] = {7e-5, 1, 7e4};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        Vec3 far = vec(1e3 * sizes[i], -2e4 * sizes[i], 0);
        Drawn drawn = draw("{'assembly': '%s', 'size': 400, 'aids': 'axes'}", balls(sizes[i], far));
        assert_true(shows(&drawn, vec_step(far, vec(9, 0, 0), sizes[i]), "a"));
        const double diameter = 2 * (vec_length(vec(6, 5, 2.5)) + 1); // about the box's centre
        assert_near(number_at(drawn.result, "width") / sizes[i] / diameter, 1.04, 0.01);
        Rect box = rect_at(row_with(at(drawn.result, "legend"), "component", "b"), "box");
        assert_near(rect_width(box) * number_at(drawn.result, "mm_per_pixel") / sizes[i], 2, 0.12);
    }
}

TEST(a_frame_is_held_still_while_the_assembly_changes) {
    const char *handle = balls(1, vec(0, 0, 0));
    for (int perspective = 0; perspective < 2; perspective++) {
        const char *lens = perspective ? "true" : "false";
        json_t *first = call("render", "{'assembly': '%s', 'size': 333, 'scale': 1, 'perspective': %s}", handle, lens);
        json_t *document = copy_of(document_at(handle));
        set_node_pose(document, "a", shift(7, 1, 1));
        json_t *held =
            call("render", "{'assembly': '%s', 'size': 333, 'perspective': %s, 'center': %s, 'width': %s}",
                 open_document(document), lens, dumped(at(first, "camera.center")), dumped(at(first, "width")));
        assert_string_equal(dumped(at(held, "camera")), dumped(at(first, "camera")));
    }
}

TEST(focus_fills_the_frame_and_the_legend_says_who_is_outside) {
    Drawn drawn = draw("{'assembly': '%s', 'size': 200, 'focus': ['b']}", balls(1, vec(0, 0, 0)));
    assert_vec_near(vec_at(drawn.result, "camera.center"), vec(0, 6, 0), 1e-6);
    assert_in_range(rect_width(rect_at(drawn.result, "legend.0.box")), 130, 160);
    assert_json(drawn.result, "{'hidden': [], 'outside': ['a', 'c']}");
}

TEST(the_legend_gives_boxes_shares_and_what_is_hidden) {
    json_t *document = new_document();
    add_part(document, "plate", box_mesh(vec(0, 0, 0), vec(20, 20, 1)));
    add_node(document, "over", "plate", shift(0, 0, 4));
    add_node(document, "quarter", "plate", shift(5, 0, 2));
    add_node(document, "under", "plate", shift(0, 0, 0));
    Drawn drawn = draw("{'assembly': '%s', 'from': 'top', 'size': 400, 'width': 40, 'center': [0, 10, 0], 'aids': "
                       "'none', 'scale': 0.5}",
                       open_document(document));
    assert_json(drawn.result,
                "{'legend': [{'component': 'over', 'box': [200, 150, 300, 250], 'visible': 1}, {'component': "
                "'quarter', 'box': [300, 150, 325, 250], 'visible': 0.25}], 'hidden': ['under']}");
    assert_int_equal(picture_row(&drawn.picture, 200)[299], COLOUR_INK);
}

TEST(colours_stay_with_their_components_through_edits_and_reordering) {
    const char *handle = balls(1, vec(0, 0, 0));
    Drawn before = draw("{'assembly': '%s', 'size': 100}", handle);
    json_t *nodes = at(document_at(handle), "nodes");
    call("set_assembly", "{'assembly': '%s', 'nodes': [%s, %s]}", handle, dumped(json_at(nodes, 2)),
         dumped(json_at(nodes, 1)));
    Drawn after = draw("{'assembly': '%s', 'size': 100}", handle);
    assert_int_equal(legend_colour(&after, "b"), legend_colour(&before, "b"));
    assert_int_equal(legend_colour(&after, "c"), legend_colour(&before, "c"));
    assert_int_not_equal(legend_colour(&after, "b"), legend_colour(&after, "c"));
    Drawn by_part = draw("{'assembly': '%s', 'size': 100, 'color': 'part'}", handle);
    assert_int_equal(legend_colour(&by_part, "b"), legend_colour(&by_part, "c"));
    Drawn alike = draw("{'assembly': '%s', 'size': 100, 'color': 'one'}", handle);
    assert_int_equal(legend_colour(&alike, "b"), COLOUR_PLAIN);
}

static bool is_cap_of(Colour pixel, Colour colour) {
    return pixel == colour_mix(colour, COLOUR_PAPER, 50) || pixel == colour_mix(colour, 0, 110);
}

TEST(a_section_exposes_the_inside_and_fills_only_material) {
    const char *handle = boxed_pin();
    assert_json(call("render", "{'assembly': '%s', 'size': 100}", handle), "{'hidden': ['pin']}");
    const char *const cuts[] = {"'section': 'y'", "'section': 'y=0', 'from': '0.2,-1,0.1'",
                                "'section': 'y', 'from': 'back', 'perspective': true"};
    for (int i = 0; i < COUNT_OF(cuts); i++) {
        Drawn drawn = draw("{'assembly': '%s', 'size': 300, 'aids': 'none', %s}", handle, cuts[i]);
        assert_json(drawn.result, "{'hidden': []}");
        assert_true(is_cap_of(pixel_of(&drawn, vec(1, 0, 1)), legend_colour(&drawn, "pin")));
        assert_true(is_cap_of(pixel_of(&drawn, vec(8, 0, 2)), legend_colour(&drawn, "box")));
        assert_true(shows(&drawn, vec(4.4, 0, 0), "box")); // through the gap, to the far wall
    }
}

TEST(a_section_runs_along_a_component_or_its_feature_and_shows_overlap_in_red) {
    json_t *document = new_document();
    add_part(document, "tube", tube_mesh(3, 8, -5, 5, 32));
    add_part(document, "rod", rod_mesh(5, -9, 9, 32));
    add_node(document, "bush", "tube", rigid_compose(shift(40, 7, 0), turn(0, 90, 0)));
    add_node(document, "shaft", "rod", rigid_compose(shift(40, 7, 0), turn(0, 90, 0)));
    const char *handle = open_document(document);
    json_t *features = at(call("describe_part", "{'assembly': '%s', 'library_id': 'tube'}", handle), "features");
    const char *const names[] = {"shaft", format("bush:%s", string_at(row_with(features, "kind", "cylinder"), "id"))};
    for (int i = 0; i < COUNT_OF(names); i++) {
        Drawn drawn = draw("{'assembly': '%s', 'size': 300, 'aids': 'none', 'section': '%s'}", handle, names[i]);
        assert_json(drawn.result, "{'section': {'cut_away': [0, -1, 0]}}");
        assert_near(number_at(drawn.result, "section.beyond"), -7, 1e-3);
        Colour shared = pixel_of(&drawn, vec(40, 7, 4));
        assert_true(shared == COLOUR_CONFLICT || shared == COLOUR_INK);
        assert_true(is_cap_of(pixel_of(&drawn, vec(40, 7, 1)), legend_colour(&drawn, "shaft")));
    }
}

TEST(hide_isolate_ghost_and_explode_each_reveal_what_is_inside) {
    const char *handle = boxed_pin();
    const char *const ways[] = {"'hide': ['box']", "'hide': ['shell']", "'isolate': ['pin']",
                                "'focus': ['pin'], 'hide': ['*']"};
    for (int i = 0; i < COUNT_OF(ways); i++) {
        Drawn drawn = draw("{'assembly': '%s', 'size': 200, 'aids': 'none', %s}", handle, ways[i]);
        assert_int_equal(count_at(drawn.result, "legend"), 1);
        assert_true(shows(&drawn, vec(0, 0, 5), "pin"));
    }
    Drawn ghosted = draw("{'assembly': '%s', 'size': 200, 'aids': 'none', 'ghost': ['box'], 'from': 'top'}", handle);
    assert_json(row_with(at(ghosted.result, "legend"), "component", "pin"), "{'visible': 1}");
    assert_int_not_equal(pixel_of(&ghosted, vec(8, 0, 0)), COLOUR_PAPER);
    assert_int_not_equal(pixel_of(&ghosted, vec(8, 0, 0)), pixel_of(&ghosted, vec(0, 0, 0)));
    Drawn exploded = draw("{'assembly': '%s', 'size': 200, 'aids': 'none', 'explode': 1}", handle);
    Vec3 moved_by = vec_at(row_with(at(exploded.result, "legend"), "component", "pin"), "moved");
    assert_true(fabs(moved_by.z) > 15 && shows(&exploded, vec_add(moved_by, vec(0, 0, 5)), "pin"));
}

TEST(a_buried_conflict_is_marked_in_red_just_where_it_is) {
    json_t *document = new_document();
    add_part(document, "block", cube_mesh(20));
    add_part(document, "peg", box_mesh(vec(-2, -2, 0), vec(2, 2, 12)));
    add_node(document, "block", "block", shift(0, 0, 0));
    add_node(document, "peg", "peg", shift(5, 0, 4));
    add_node(document, "beside", "block", shift(-20, 0, 0));
    Drawn drawn = draw("{'assembly': '%s', 'from': 'front', 'size': 500, 'width': 50, 'center': [0, 0, 0], "
                       "'conflicts': true, 'aids': 'none'}",
                       open_document(document));
    assert_json(drawn.result, "{'conflicts': [{'a': 'block', 'b': 'peg', 'box': [280, 150, 320, 210]}]}");
    for (int i = 0; i < 500 * 500; i++) {
        Colour pixel = drawn.picture.pixels[i];
        bool red = colour_channel(pixel, 0) > 2 * colour_channel(pixel, 1) + 20;
        assert_true(red == rect_holds((Rect){279, 149, 320, 210}, i % 500, i / 500) || i == 149 * 500 + 279);
    }
}

TEST(the_scale_bar_is_as_long_as_it_says_and_aids_can_be_left_out) {
    const char *handle = balls(1, vec(0, 0, 0));
    Drawn drawn = draw("{'assembly': '%s', 'size': 500, 'width': 60}", handle);
    int length = 0;
    for (int x = 250; x < 500; x++) {
        length += picture_row(&drawn.picture, 500 - 7)[x] == COLOUR_INK;
    }
    assert_near(length * number_at(drawn.result, "mm_per_pixel"), 10, 0.12);
    Drawn clean = draw("{'assembly': '%s', 'size': 500, 'width': 60, 'aids': 'none'}", handle);
    for (int i = 0; i < 500 * 500; i++) {
        bool inside = false;
        for (int c = 0; c < 3; c++) {
            inside = inside ||
                     rect_holds(rect_grown(rect_at(clean.result, format("legend.%d.box", c)), 1), i % 500, i / 500);
        }
        assert_true(inside || clean.picture.pixels[i] == COLOUR_PAPER);
        i += 36; // a sample is enough
    }
}

TEST(wrong_arguments_are_named) {
    const char *const cases[][2] = {
        {"'from': 'above'", "from: expected front"},
        {"'views': ['corners', 'top', 'front']", "at most 9"},
        {"'focus': ['gaer']", "focus: no component"},
        {"'section': 'x='", "section: expected an axis"},
        {"'library_id': 'none'", "library_id: no part"},
        {"'sheet': 'library', 'section': 'x'", "section: does not go with"},
        {"'path': 'a.txt'", "ends in .png"},
        {"'sheet': 'drawing', 'hide': ['*']", "nothing to draw"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(refusal("render", "{'assembly': 'example:bracket', 'size': 64, %s}", cases[i][0]), cases[i][1]);
    }
}

TEST(every_kind_survives_the_smallest_size_and_an_empty_assembly) {
    json_t *document = new_document();
    add_part(document, "sheet", sheet_mesh(5));
    const char *const handles[] = {open_document(document), "example:bracket"};
    const char *const kinds[] = {"'aids': 'labels'",   "'views': ['corners']",
                                 "'section': 'z=1e6'", "'explode': 10",
                                 "'conflicts': true",  "'sheet': 'library', 'offset': 99",
                                 "'sheet': 'library'", "'scale': 1000, 'perspective': true"};
    for (int i = 0; i < 2 * COUNT_OF(kinds); i++) {
        assert_in_range(draw("{'assembly': '%s', 'size': 32, %s}", handles[i % 2], kinds[i / 2]).picture.width, 27, 32);
    }
    assert_int_equal(draw("{'assembly': '%s', 'size': 32, 'library_id': 'sheet'}", handles[0]).picture.width, 48);
    assert_int_equal(
        draw("{'assembly': '%s', 'size': 32, 'library_id': 'sheet', 'sheet': 'drawing'}", handles[0]).picture.width,
        32);
}

TEST(a_busy_picture_shrinks_to_what_hosts_accept_and_its_legend_is_paged) {
    json_t *document = new_document();
    add_part(document, "ball", ball_mesh(1, 12));
    Random random = {1};
    for (int i = 0; i < 4900; i++) {
        int row = i / 70;
        add_node(document, format("b%d", i), "ball",
                 rigid_compose(shift(2 * (i % 70), 2 * row, 0), random_motion(&random, 0.3)));
    }
    Drawn drawn = draw("{'assembly': '%s', 'size': 2000, 'from': 'top', 'scale': 1.45}", open_document(document));
    assert_true(drawn.png->size <= RESULT_IMAGE_BYTES && drawn.picture.width < 2000);
    assert_int_equal(number_at(drawn.result, "camera.size"), drawn.picture.width);
    assert_true(strlen(dumped(drawn.result)) <= RESULT_TEXT_BYTES && at(drawn.result, "next_offset"));
}

TEST(path_writes_within_the_roots_and_replaces_only_when_told) {
    const char *start = "{'assembly': 'example:bracket', 'size': 64";
    const Reply *reply = reply_to("render", "%s, 'path': 'a.png'}", start);
    assert_int_equal(reply->pngs.count, 0);
    assert_json(reply->result, "{'path': 'a.png'}");
    assert_memory_equal(read_bytes("a.png")->bytes, "\x89PNG", 4);
    write_text("a.png", "mine");
    assert_contains(refusal("render", "%s, 'path': 'a.png'}", start), "overwrite");
    assert_string_equal(read_text("a.png"), "mine");
    call("render", "%s, 'path': 'a.png', 'overwrite': true}", start);
    assert_memory_equal(read_bytes("a.png")->bytes, "\x89PNG", 4);
    shell(0, "mkdir root other && ln -s ../other root/link && ln -s ../other/b.png root/b.png");
    session_begin((SessionDef){.roots = parse("['root']")});
    assert_contains(refusal("render", "%s, 'path': 'root/../other/a.png'}", start), "outside");
    assert_contains(refusal("render", "%s, 'path': 'root/link/a.png'}", start), "outside");
    reply_to("render", "%s, 'path': 'root/b.png', 'overwrite': true}", start);
    assert_string_equal(shell(0, "ls -A other; ls -A | grep png").out, "a.png\n");
}

TEST(a_replay_writes_nothing) {
    session_begin((SessionDef){.log = "log.jsonl"});
    call("render", "{'assembly': 'example:bracket', 'size': 64, 'path': 'a.png'}");
    refusal("render", "{'assembly': 'example:bracket', 'size': 64, 'path': 'a.png'}");
    call("render", "{'assembly': 'example:bracket', 'size': 64, 'path': 'b.png', 'overwrite': true}");
    session_end();
    shell(0, "rm a.png && echo mine > b.png && omnijig replay log.jsonl");
    assert_false(file_exists("a.png"));
    assert_string_equal(read_text("b.png"), "mine\n");
}

static const char *bytes_with(const char *environment) {
    return shell(0, "%s omnijig render example:gearbox --size 400 --section y --from iso --out a.png && cksum < a.png",
                 environment)
        .out;
}

TEST(the_bytes_are_the_same_at_any_thread_count_and_after_any_other_picture) {
    assert_string_equal(bytes_with("OMNIJIG_THREADS=1 LP_NUM_THREADS=0"),
                        bytes_with("OMNIJIG_THREADS=5 LP_NUM_THREADS=3"));
    draw("{'assembly': 'example:bracket', 'size': 600}");
    const Text *png = draw("{'assembly': 'example:gearbox', 'size': 400, 'section': 'y', 'from': 'iso'}").png;
    assert_int_equal(png->size, read_bytes("a.png")->size);
    assert_memory_equal(png->bytes, read_bytes("a.png")->bytes, png->size);
}

TEST(osmesa_and_egl_draw_the_same) {
    const char *const probe = "omnijig render example:bracket --size 32 > /dev/null 2>&1 && echo yes || true";
    if (!*shell(0, "OMNIJIG_GL=osmesa %s", probe).out || !*shell(0, "OMNIJIG_GL=egl %s", probe).out) {
        skip(); // this system has only one of them
    }
    assert_string_equal(bytes_with("OMNIJIG_GL=osmesa"), bytes_with("OMNIJIG_GL=egl"));
}

static size_t heap_in_use(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }

TEST(a_thousand_renders_leave_memory_flat) {
    const char *const kinds[] = {"'aids': 'labels'", "'section': 'x'", "'focus': ['a'], 'ghost': ['*']",
                                 "'library_id': 'ball'", "'sheet': 'drawing'"};
    Session *session = session_begin((SessionDef){0});
    const char *handle = balls(1, vec(0, 0, 0));
    json_t *arguments[COUNT_OF(kinds)];
    for (int k = 0; k < COUNT_OF(kinds); k++) {
        arguments[k] = parse("{'assembly': '%s', 'size': %d, %s}", handle, 40 + 20 * k, kinds[k]);
    }
    size_t settled = 0;
    for (int i = 0; i < 1100; i++) {
        settled = i == 100 ? heap_in_use() : settled;
        Reply reply = session_call(session, "render", arguments[i % COUNT_OF(kinds)], NULL);
        assert_that(reply.result, "%s", reply.refusal);
        reply_free(&reply);
    }
    assert_that(heap_in_use() < settled + 200000, "grew from %zu to %zu bytes", settled, heap_in_use());
}
