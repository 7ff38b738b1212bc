#include "geometry/modeller.h"
#include "tests/support/mates.h"
#include "tests/support/test.h"

static const char *const EXAMPLES[] = {"example:bracket", "example:pillow-block", "example:gearbox"};

static void knock(json_t *document, const char *id, Random *random, double mm, double degrees) {
    Rigid pose = node_pose(document, id);
    Mat3 tilt = rotation_about(vec_unit(random_point(random, 1)), degrees * DEGREE);
    set_node_pose(
        document, id,
        (Rigid){mat_multiply(tilt, pose.rotation), vec_step(pose.translation, vec_unit(random_point(random, 1)), mm)});
}

// Snaps the document's poses with no mates, and returns the share of the document's own mates that hold afterwards.
static double share_restored(const char *example, const json_t *document, const char *more) {
    const char *handle = string_at(
        call("set_assembly", "{'assembly': '%s', 'nodes': %s, 'edges': []}", example, dumped(at(document, "nodes"))),
        "assembly");
    json_t *result = call("snap", "{'assembly': '%s', %s}", handle, more);
    assert_true(count_at(result, "mates") > 0);
    call("set_assembly", "{'assembly': '%s', 'nodes': %s, 'edges': %s}", handle,
         dumped(at(document_at(handle), "nodes")), dumped(at(document, "edges")));
    json_t *counts = at(call("mate_graph", "{'assembly': '%s'}", handle), "counts");
    return number_at(counts, "held") / (number_at(counts, "held") + number_at(counts, "violated"));
}

TEST(an_assembly_that_is_right_stays_as_it_is) {
    for (int i = 0; i < COUNT_OF(EXAMPLES); i++) {
        assert_json(call("snap", "{'assembly': '%s'}", EXAMPLES[i]), "{'changed': [], 'mates': [], 'unseated': []}");
    }
}

TEST(one_part_that_is_well_off_finds_its_seat) {
    static const char *const knocked[] = {"angle-1", "arm-1", "bolt-3", "washer-1", "nut-4"};
    Random random = {1};
    for (int i = 0; i < COUNT_OF(knocked); i++) {
        json_t *document = copy_of(document_at(EXAMPLES[0]));
        knock(document, knocked[i], &random, 3, 6);
        assert_near(share_restored(EXAMPLES[0], document, format("'components': ['%s']", knocked[i])), 1, 0);
    }
}

TEST(parts_that_are_all_off_find_their_seats_together) {
    Random random = {2};
    for (int i = 0; i < COUNT_OF(EXAMPLES); i++) {
        json_t *document = copy_of(document_at(EXAMPLES[i]));
        for (int c = 1; c < count_at(document, "nodes"); c++) {
            knock(document, string_at(document, format("nodes.%d.component_id", c)), &random, 1, 1.5);
        }
        double share = share_restored(EXAMPLES[i], document,
                                      format("'fixed': ['%s']", string_at(document, "nodes.0.component_id")));
        assert_that(share > 0.95, "%s: %g", EXAMPLES[i], share);
    }
}

TEST(a_sunk_bolt_backs_out_without_being_named) {
    const char *handle = edited(EXAMPLES[0], "{'op': 'move', 'component': 'bolt-1', 'by': [0, 0, -2]}");
    assert_json(at(call("snap", "{'assembly': '%s'}", handle), "changed"),
                "[{'component': 'bolt-1', 'position': [26, -14, 11]}]");
}

TEST(a_seat_that_would_make_a_deep_overlap_is_not_taken) {
    json_t *document = new_document();
    add_part(document, "sleeve", tube_mesh(2.5, 9, 0, 10, 32));
    add_part(document, "pin", rod_mesh(2.5, 0, 14, 32));
    add_part(document, "ball", ball_mesh(3, 24));
    add_node(document, "sleeve", "sleeve", rigid_identity());
    add_node(document, "ball", "ball", shift(-3, 0, 20));
    add_node(document, "pin", "pin", rigid_compose(shift(3, 0, 10.5), turn(1, 1, 0)));
    const char *handle = open_document(document);
    assert_json(call("check_conflicts", "{'assembly': '%s'}", handle), "{'conflict_free': true}");
    call("snap", "{'assembly': '%s', 'components': ['pin']}", handle);
    json_t *pairs = at(call("check_conflicts", "{'assembly': '%s'}", handle), "pairs");
    assert_true(json_count(pairs) == 0 || number_at(pairs, "0.depth") < 1);
}

TEST(a_part_out_of_reach_is_named_and_left) {
    const char *handle =
        edited(EXAMPLES[0], "{'op': 'move', 'component': 'nut-1', 'by': [0, 0, -80], 'axis': '1,2,3', 'turn_deg': 7}");
    assert_json(call("snap", "{'assembly': '%s'}", handle), "{'changed': [], 'unseated': ['nut-1']}");
}

// The pin and the collar share an axis exactly, though it is the wrong one.
TEST(parts_placed_square_by_hand_are_seated_though_they_fit_each_other) {
    json_t *document = new_document();
    add_part(document, "sleeve", tube_mesh(2.5, 20, 0, 10, 32));
    add_part(document, "pin", rod_mesh(2.5, 0, 30, 32));
    add_part(document, "collar", tube_mesh(2.5, 6, 0, 4, 32));
    const char *handle = edited(open_document(document), "{'op': 'add', 'library_id': 'sleeve'}");
    edited(handle, "{'op': 'add', 'library_id': 'pin', 'at': [1, 0, 0.5]}");
    edited(handle, "{'op': 'add', 'library_id': 'collar', 'at': [1, 0, 11]}");
    json_t *result = call("snap", "{'assembly': '%s'}", handle);
    assert_json(at(result, "changed"), "[{'component': 'pin-1'}, {'component': 'collar-1', 'position': [0, 0, 10]}]");
    assert_json(call("check_conflicts", "{'assembly': '%s'}", handle), "{'conflict_free': true, 'floating': []}");
}

TEST(a_gap_that_a_file_has_stays_but_one_left_by_hand_closes) {
    json_t *document = new_document();
    add_part(document, "slab", box_mesh(vec(-20, -10, 0), vec(20, 10, 2)));
    add_part(document, "brick", box_mesh(vec(0, 0, 0), vec(8, 6, 3)));
    add_node(document, "slab", "slab", rigid_identity());
    add_node(document, "seated", "brick", shift(-15, 0, 2));
    add_node(document, "apart", "brick", shift(8, 0, 3));
    const char *handle = open_document(document);
    assert_json(call("snap", "{'assembly': '%s'}", handle), "{'changed': []}");
    edited(handle, "{'op': 'move', 'component': 'apart', 'by': [1, 0, 0]}");
    assert_json(at(call("snap", "{'assembly': '%s'}", handle), "changed"),
                "[{'component': 'apart', 'position': [9, 0, 2]}]");
}

TEST(a_bolt_placed_beside_its_hole_goes_in_though_its_head_is_seated) {
    const char *handle = edited(EXAMPLES[0], "{'op': 'move', 'component': 'bolt-1', 'by': [1, 0, 0]}");
    edited(handle, "{'op': 'move', 'component': 'washer-1', 'by': [-1, 0, 0]}");
    edited(handle, "{'op': 'move', 'component': 'nut-1', 'by': [0, 1, 0]}");
    assert_json(at(call("snap", "{'assembly': '%s'}", handle), "changed"),
                "[{'position': [26, -14, 11]}, {'position': [26, -14, 0]}, {'position': [26, -14, -1.5]}]");
}

TEST(a_document_that_is_right_with_its_gaps_stays_but_a_rough_one_is_seated) {
    json_t *document = new_document();
    add_part(document, "slab", box_mesh(vec(-20, -10, 0), vec(20, 10, 2)));
    add_part(document, "brick", box_mesh(vec(0, 0, 0), vec(8, 6, 3)));
    const char *handle = open_document(document);
    add_node(document, "slab", "slab", rigid_identity());
    add_node(document, "left", "brick", shift(-15, 0, 2.2));
    add_node(document, "right", "brick", shift(8, 0, 2.2));
    add_node(document, "on-left", "brick", shift(-15, 0, 5.2));
    add_node(document, "on-right", "brick", shift(8, 0, 5.2));
    call("set_assembly", "{'assembly': '%s', 'nodes': %s}", handle, dumped(at(document, "nodes")));
    assert_json(call("snap", "{'assembly': '%s'}", handle), "{'changed': []}");
    set_node_pose(document, "right", shift(8, 0, 1.5));
    call("set_assembly", "{'assembly': '%s', 'nodes': %s}", handle, dumped(at(document, "nodes")));
    call("snap", "{'assembly': '%s'}", handle);
    assert_near(node_pose(document_at(handle), "left").translation.z, 2, 1e-6);
    assert_near(node_pose(document_at(handle), "right").translation.z, 2, 1e-6);
}

TEST(hundreds_of_parts_that_are_far_off_find_their_seats) {
    enum { STACKS = 150 }; // more parts than are shifted as one
    Random random = {4};
    json_t *document = new_document();
    add_part(document, "floor", box_mesh(vec(-20, -20, -4), vec(20 * STACKS, 20, 0)));
    add_part(document, "sleeve", tube_mesh(3, 8, 0, 10, 16));
    add_part(document, "pin", rod_mesh(3, 0, 20, 16));
    add_node(document, "floor", "floor", rigid_identity());
    for (int i = 0; i < 2 * STACKS; i++) {
        const char *id = format("c%d", i);
        add_node(document, id, i < STACKS ? "sleeve" : "pin", shift(20 * (i % STACKS), 0, 0));
        knock(document, id, &random, 2.5, 0);
    }
    const char *handle = open_document(document);
    call("snap", "{'assembly': '%s'}", handle);
    json_t *after = document_at(handle);
    for (int i = 0; i < STACKS; i++) {
        Vec3 sleeve = node_pose(after, format("c%d", i)).translation;
        assert_near(sleeve.z, 0, 0.01); // as near as faces must be to mate
        assert_vec_near(node_pose(after, format("c%d", STACKS + i)).translation, sleeve, 0.01);
    }
}

TEST(a_slightly_bent_chain_is_pinned_and_not_straightened) {
    static const double degrees[] = {25, 31, 7, -4, 20, 50};
    Sketch sketch = {0};
    sketch_rectangle(&sketch, (Vec2){-5, -5}, (Vec2){45, 5});
    sketch_circle(&sketch, (Vec2){0, 0}, 2.5);
    sketch_circle(&sketch, (Vec2){40, 0}, 2.5);
    Model link = {0};
    model_extrude(&link, &sketch, 0, 3, rigid_identity());
    json_t *document = new_document();
    add_part(document, "link", keep_mesh(model_finish(&link)));
    add_part(document, "pin", rod_mesh(2.5, 0, 6, CIRCLE_SIDES));
    Random random = {5};
    Vec3 joint = vec(0, 0, 0);
    for (int i = 0; i < COUNT_OF(degrees); i++) {
        Mat3 turn = rotation_about(vec_axis(2), degrees[i] * DEGREE);
        add_node(document, format("link-%d", i), "link", (Rigid){turn, vec(joint.x, joint.y, 3 * (i % 2))});
        add_node(document, format("pin-%d", i), "pin", rigid_shift(joint));
        knock(document, format("link-%d", i), &random, 0.3, 0);
        joint = vec_add(joint, mat_apply(turn, vec(40, 0, 0)));
    }
    const char *handle = open_document(document);
    call("snap", "{'assembly': '%s'}", handle);
    assert_json(call("check_conflicts", "{'assembly': '%s'}", handle), "{'conflict_free': true}");
    json_t *after = document_at(handle);
    for (int i = 0; i < COUNT_OF(degrees); i++) {
        const char *id = format("link-%d", i);
        assert_near(rotation_distance(node_pose(after, id).rotation, node_pose(document, id).rotation), 0, DEGREE);
    }
}
