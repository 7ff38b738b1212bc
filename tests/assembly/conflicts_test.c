#include "tests/support/test.h"

// Cubes of 10 mm, named c0, c1 and so on.
static json_t *cubes(const Vec3 *centres, int count) {
    json_t *document = new_document();
    add_part(document, "cube", cube_mesh(10));
    for (int i = 0; i < count; i++) {
        add_node(document, format("c%d", i), "cube", rigid_shift(centres[i]));
    }
    return document;
}

// Four screws of 4 mm, each in a boss with a hole of 3.2 mm.
static json_t *tapped_holes(void) {
    json_t *document = new_document();
    add_part(document, "boss", tube_mesh(1.6, 10, 0, 8, 64));
    add_part(document, "screw", rod_mesh(2, 2, 12, 64));
    for (int i = 0; i < 4; i++) {
        add_node(document, format("boss-%d", i), "boss", shift(20 * i, 0, 0));
        add_node(document, format("screw-%d", i), "screw", rigid_compose(shift(20 * i, 0, 0), turn(0, 0, 13 * i)));
    }
    return document;
}

static json_t *check(const json_t *document, const char *more) {
    return call("check_conflicts", "{'assembly': '%s'%s}", open_document(document), more);
}

TEST(an_empty_or_single_assembly_is_free_of_findings) {
    for (int count = 0; count < 2; count++) {
        assert_json(check(cubes((Vec3[]){vec(0, 0, 0)}, count), ""),
                    "{'conflict_free': true, 'pairs': [], 'floating': []}");
    }
}

TEST(a_folder_of_parts_is_not_passed_as_if_it_had_been_checked) {
    write_mesh("parts/cube.stl", cube_mesh(10));
    assert_contains(string_at(call("check_conflicts", "{'assembly': 'parts'}"), "summary"), "nothing to check");
}

TEST(each_stage_is_reported_and_only_the_mesh_decides) {
    json_t *document = cubes((Vec3[]){vec(0, 0, 0), vec(-10, 0, 0), vec(-18, 0, 0), vec(0, 0, 0)}, 4);
    set_node_pose(document, "c3", rigid_compose(shift(11, 11, 0), turn(0, 0, 45)));
    add_part(document, "ring", tube_mesh(8, 9, -1, 1, 32));
    add_node(document, "c4", "cube", shift(0, 0, 50));
    add_node(document, "ring", "ring", shift(0, 0, 50));
    json_t *report = check(document, ", 'include': 'boxes'");
    assert_json(report,
                "{'conflict_free': false, 'counts': {'aabb': 4, 'obb': 3, 'contact': 1, 'conflict': 1}, 'pairs': ["
                "{'a': 'c1', 'b': 'c2', 'status': 'conflict', 'depth': 2, 'volume': 200},"
                "{'a': 'c0', 'b': 'c1', 'status': 'contact', 'aabb': true, 'obb': true},"
                "{'a': 'c4', 'b': 'ring', 'status': 'clear', 'aabb': true, 'obb': true},"
                "{'a': 'c0', 'b': 'c3', 'status': 'clear', 'aabb': true, 'obb': false}]}");
    assert_true(box_holds((Box){vec(-15, -5, -5), vec(-13, 5, 5)}, vec_at(report, "pairs.0.point")));
    assert_int_equal(count_at(check(document, ", 'include': 'contacts'"), "pairs"), 2);
    assert_int_equal(count_at(check(document, ""), "pairs"), 1);
}

TEST(the_tolerance_widens_contacts_on_both_sides) {
    json_t *document = cubes((Vec3[]){vec(0, 0, 0), vec(9.7, 0, 0), vec(-10.3, 0, 0)}, 3);
    assert_json(check(document, ""), "{'counts': {'contact': 0, 'conflict': 1}}");
    assert_json(check(document, ", 'tolerance': 0.4"), "{'counts': {'contact': 2, 'conflict': 0}, 'floating': []}");
}

TEST(clearance_lists_the_pairs_under_it_with_their_gaps) {
    json_t *document = cubes((Vec3[]){vec(0, 0, 0), vec(11.5, 0, 0), vec(-10.3, 10.4, 0), vec(0, 0, 12.5)}, 4);
    assert_json(check(document, ", 'clearance': 2"), "{'conflict_free': true, 'counts': {'too_close': 2}, 'pairs': "
                                                     "[{'b': 'c2', 'gap': 0.5}, {'b': 'c1', 'gap': 1.5}]}");
}

TEST(floating_groups_name_their_nearest_neighbour) {
    json_t *document =
        cubes((Vec3[]){vec(0, 0, 0), vec(10, 0, 0), vec(20, 0, 0), vec(22, 23, 0), vec(22, 13, 0), vec(0, 0, -500)}, 6);
    assert_json(check(document, ""),
                "{'conflict_free': true, 'floating': [{'components': ['c5'], 'nearest': 'c0', 'gap': 490},"
                "{'components': ['c3', 'c4'], 'from': 'c4', 'nearest': 'c2', 'gap': 3}]}");
}

TEST(repeats_of_one_overlap_are_one_finding) {
    json_t *report = check(tapped_holes(), "");
    assert_json(report, "{'counts': {'conflict': 4}, 'findings': [{'parts': ['screw', 'boss'], 'count': 4}]}");
    assert_near(number_at(report, "findings.0.depth"), 0.4, 0.01);
    assert_contains(string_at(report, "summary"), "4 times");
}

TEST(intended_overlaps_excuse_only_what_they_name) {
    const char *const cases[][2] = {
        {"[{'a': 'boss', 'b': 'screw'}]", "{'conflict_free': true, 'counts': {'conflict': 4, 'intended': 4}}"},
        {"[{'a': 'screw-*', 'b': '*', 'max_depth': 0.5}]", "{'conflict_free': true}"},
        {"[{'a': 'screw', 'b': 'boss', 'max_depth': 0.2}]", "{'conflict_free': false}"},
        {"[{'a': 'screw-0', 'b': 'boss-0'}]", "{'conflict_free': false, 'pairs': [{}, {}, {}, {'intended': true}]}"},
    };
    json_t *document = tapped_holes();
    for (int i = 0; i < COUNT_OF(cases); i++) {
        json_object_set(document, "intended_overlaps", parse("%s", cases[i][0]));
        assert_json(check(document, ""), cases[i][1]);
    }
    json_object_set(document, "intended_overlaps",
                    parse("[{'a': 'screw', 'b': 'boss'}, {'a': 'b*', 'b': 'screw-1'}, {'a': 'scerw', 'b': 'boss'}]"));
    assert_json(check(document, ""), "{'notes': ['intended_overlaps[2] (scerw, boss) covers no conflict']}");
}

static json_t *heap(uint64_t seed, int count, double reach) {
    json_t *document = new_document();
    add_part(document, "0", tripod_mesh());
    add_part(document, "1", tube_mesh(4, 9, 0, 12, 20));
    add_part(document, "2", cube_mesh(10));
    Random random = {seed};
    for (int i = 0; i < count; i++) {
        add_node(document, format("c%d", i), format("%d", i % 3), random_motion(&random, reach));
    }
    return document;
}

TEST(a_reported_fix_clears_its_pair) {
    json_t *document = heap(1, 9, 12);
    const char *handle = open_document(document);
    json_t *pairs = at(check(document, ", 'suggest_fixes': true, 'limit': 0"), "pairs");
    assert_true(json_count(pairs) > 5);
    for (int i = 0; i < json_count(pairs); i++) {
        json_t *pair = json_at(pairs, i);
        call("edit_assembly", "{'assembly': '%s', 'edits': [{'op': 'move', 'component': '%s', 'by': %s}]}", handle,
             string_at(pair, "fix.component"), dumped(at(pair, "fix.translate")));
        json_t *after = call("measure", "{'assembly': '%s', 'a': '%s', 'b': '%s'}", handle, string_at(pair, "a"),
                             string_at(pair, "b"));
        assert_string_not_equal(string_at(after, "status"), "conflict");
        call("edit_assembly", "{'assembly': '%s', 'edits': [{'op': 'undo'}]}", handle);
    }
}

TEST(moving_and_reordering_the_whole_changes_no_answer) {
    json_t *document = heap(2, 15, 20);
    json_t *other = copy_of(document);
    Rigid motion = random_motion(&(Random){3}, 1e6);
    json_array_clear(at(other, "nodes"));
    for (int i = 14; i >= 0; i--) {
        add_node(other, format("c%d", i), format("%d", i % 3),
                 rigid_compose(motion, node_pose(document, format("c%d", i))));
    }
    json_t *before = at(check(document, ", 'limit': 0"), "pairs");
    session_end();
    json_t *after = at(check(other, ", 'limit': 0"), "pairs");
    assert_true(json_count(before) > 5);
    assert_int_equal(json_count(after), json_count(before));
    for (int i = 0; i < json_count(before); i++) {
        double depth = number_at(json_at(before, i), "depth");
        assert_near(number_at(json_at(after, i), "depth"), depth, 0.02 * depth);
    }
}

TEST(what_was_asked_before_changes_no_answer) {
    json_t *document = heap(4, 12, 15);
    const char *handle = open_document(document);
    const char *const move = "{'assembly': '%s', 'edits': [{'op': 'move', 'component': 'c4', 'by': [1, 2, 0]}]}";
    call("check_conflicts", "{'assembly': '%s', 'tolerance': 3, 'clearance': 4, 'suggest_fixes': true}", handle);
    call("check_conflicts", "{'assembly': '%s'}", handle);
    call("edit_assembly", move, handle);
    json_t *warm = call("check_conflicts", "{'assembly': '%s', 'clearance': 2}", handle);
    session_end();
    handle = open_document(document);
    call("edit_assembly", move, handle);
    assert_string_equal(dumped(call("check_conflicts", "{'assembly': '%s', 'clearance': 2}", handle)), dumped(warm));
}

TEST(the_bytes_are_the_same_on_any_threads_and_vector_code) {
    write_json("heap.json", heap(5, 24, 25));
    write_json("other.json", heap(6, 24, 25));
    const char *line = "omnijig check_conflicts heap.json --include boxes --clearance 3 --suggest-fixes;"
                       "omnijig describe_part heap.json; omnijig score heap.json --truth other.json";
    const char *wanted = shell(0, "export OMNIJIG_THREADS=1; %s", line).out;
    assert_contains(wanted, "\"translate\"");
    assert_string_equal(shell(0, "export OMNIJIG_THREADS=2; %s", line).out, wanted);
    assert_string_equal(shell(0, "export OMNIJIG_THREADS=5 OMNIJIG_PORTABLE=1; %s", line).out, wanted);
}

TEST(a_large_lattice_has_just_its_neighbours_in_contact) {
    enum { SIDE = 12 };
    Vec3 centres[SIDE * SIDE * SIDE];
    for (int i = 0; i < COUNT_OF(centres); i++) {
        int row = i / SIDE % SIDE;
        int layer = i / SIDE / SIDE;
        centres[i] = vec(10 * (i % SIDE), 11 * row, 11 * layer);
    }
    json_t *report = check(cubes(centres, COUNT_OF(centres)), ", 'include': 'contacts'");
    assert_int_equal(number_at(report, "counts.contact"), (SIDE - 1) * SIDE * SIDE);
    assert_int_equal(number_at(report, "floating_total"), SIDE * SIDE - 1);
    assert_true(strlen(dumped(report)) <= RESULT_TEXT_BYTES);
}
