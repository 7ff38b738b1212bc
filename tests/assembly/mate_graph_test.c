#include "geometry/modeller.h"
#include "tests/support/mates.h"
#include "tests/support/test.h"

// A pin of 5 mm in the 5.2 mm bore of a sleeve, both standing on a plate.
static json_t *pin_in_sleeve(Rigid pin) {
    json_t *document = new_document();
    add_part(document, "plate", box_mesh(vec(-20, -20, -4), vec(20, 20, 0)));
    add_part(document, "sleeve", tube_mesh(2.6, 6, 0, 10, 32));
    add_part(document, "pin", rod_mesh(2.5, 0, 16, 24));
    add_node(document, "plate", "plate", rigid_identity());
    add_node(document, "sleeve", "sleeve", rigid_identity());
    add_node(document, "pin", "pin", pin);
    return document;
}

static json_t *graph_of(const json_t *document) {
    return call("mate_graph", "{'assembly': '%s', 'limit': 0}", open_document(document));
}

TEST(finds_typed_mates_with_their_features_and_evidence) {
    const char *handle = open_document(pin_in_sleeve(rigid_identity()));
    json_t *graph = call("mate_graph", "{'assembly': '%s'}", handle);
    assert_int_equal(count_at(graph, "edges"), 3);
    json_t *edge = row_with(at(graph, "edges"), "mate_type", "MateConcentric");
    assert_json(
        edge,
        "{'source_component': 'sleeve', 'target_component': 'pin', 'evidence': '5 shaft in a 5.2 hole for 10 mm'}");
    assert_string_equal(string_at(edge, "source_entity"), feature_near(handle, "sleeve", "hole", vec(0, 0, 5)));
    assert_contains(string_at(graph, "edges.1.evidence"), "faces share 19.4");
    // The two can slide on the plate together, and each can spin.
    assert_json(graph, "{'free_dof': 4, 'groups': [{'count': 3}], 'hints': []}");
}

TEST(a_near_miss_is_a_hint) {
    json_t *graph = graph_of(pin_in_sleeve(shift(0.8, 0, 0.3)));
    assert_int_equal(count_at(graph, "edges"), 1);
    assert_contains(string_at(row_with(at(graph, "hints"), "mate_type", "MateConcentric"), "miss"), "0.8 mm off this");
    assert_string_equal(string_at(row_with(at(graph, "hints"), "mate_type", "MateCoincident"), "miss"),
                        "0.3 mm short of this face");
    assert_json(graph, "{'touching': [['sleeve', 'pin']], 'groups': [{'count': 2}, {'components': ['pin']}]}");
}

TEST(declared_mates_are_held_violated_or_not_checkable) {
    json_t *document = pin_in_sleeve(shift(0, 0, 2));
    add_edge(document, "pin", "sleeve", "swMateCONCENTRIC");
    add_edge(document, "pin", "plate", "coincident");
    add_edge(document, "pin", "sleeve", "MateGearDim");
    json_put(add_edge(document, "sleeve", "plate", "MateParallel"), "source_entity", json_string("gone"));
    json_t *graph = graph_of(document);
    assert_json(at(graph, "counts"), "{'held': 1, 'violated': 1, 'not_checkable': 2}");
    assert_json(at(graph, "declared.0"), "{'edge': 1, 'status': 'violated', 'off_mm': 2, 'off_deg': 0}");
    assert_contains(string_at(graph, "declared.2.reason"), "source_entity");
}

TEST(writing_adds_only_what_is_not_declared) {
    json_t *document = pin_in_sleeve(rigid_identity());
    add_edge(document, "pin", "sleeve", "concentric");
    const char *handle = open_document(document);
    assert_json(call("mate_graph", "{'assembly': '%s', 'write': true}", handle), "{'written': 2}");
    assert_json(call("mate_graph", "{'assembly': '%s', 'write': true}", handle),
                "{'written': 0, 'counts': {'held': 3}}");
}

TEST(the_mates_of_every_example_hold) {
    static const char *const names[] = {"bracket", "pillow-block", "gearbox"};
    for (int i = 0; i < COUNT_OF(names); i++) {
        json_t *graph = call("mate_graph", "{'assembly': 'example:%s'}", names[i]);
        assert_near(number_at(graph, "counts.violated"), 0, 0);
        assert_near(number_at(graph, "counts.held"), number_at(graph, "counts.found"), 0);
        assert_int_equal(count_at(graph, "groups"), 1);
    }
}

TEST(a_conflict_says_what_it_is) {
    json_t *document = new_document();
    add_part(document, "boss", tube_mesh(1.65, 5, 0, 6, 32));
    add_part(document, "screw", rod_mesh(2, -2, 9, 32));
    for (int i = 0; i < 3; i++) {
        add_node(document, format("boss-%d", i), "boss", shift(20 * i, 0, 0));
        add_node(document, format("screw-%d", i), "screw", shift(20 * i, 0, 0));
    }
    add_part(document, "block", cube_mesh(10));
    add_node(document, "under", "block", shift(0, 40, 0));
    add_node(document, "over", "block", shift(2, 41, 9));
    json_t *report = call("check_conflicts", "{'assembly': '%s'}", open_document(document));
    assert_contains(string_at(report, "summary"), "4.0 shaft in a 3.3 hole, likely a thread, 3 times");
    assert_string_equal(string_at(report, "findings.0.what"), "a face sunk 1 mm into another");
}

TEST(the_brief_tells_look_alikes_apart_and_a_part_lists_its_patterns) {
    json_t *document = new_document();
    add_part(document, "narrow", tube_mesh(2, 8, 0, 10, 32));
    add_part(document, "wide", tube_mesh(2.5, 8, 0, 10, 32));
    add_part(document, "again", moved(tube_mesh(2, 8, 0, 10, 48), turn(90, 0, 0)));
    json_t *parts = at(call("describe_part", "{'assembly': '%s'}", open_document(document)), "parts");
    assert_json(
        parts,
        "[{'holes': '1x4', 'looks_like': ['wide: has holes 1x5']}, {'holes': '1x5'}, {'same_shape_as': 'narrow'}]");
    json_t *plate = call("describe_part", "{'assembly': 'example:gearbox', 'library_id': 'plate'}");
    assert_json(at(plate, "patterns"),
                "[{'count': 2, 'diameter': 12, 'extent': [0, 5]}, {'count': 4, 'diameter': 5.4}]");
}

TEST(edits_and_measures_take_features) {
    const char *handle = open_document(pin_in_sleeve(rigid_compose(shift(30, 5, 9), turn(50, 20, 0))));
    const char *bore = feature_near(handle, "sleeve", "hole", vec(0, 0, 5));
    const char *shank = feature_near(handle, "pin", "shaft", vec(0, 0, 8));
    edited(handle, "{'op': 'place', 'component': 'pin', 'anchor': '%s', 'onto': 'sleeve:%s'}", shank, bore);
    edited(handle, "{'op': 'move', 'component': 'pin', 'axis': 'sleeve:%s', 'distance': 4, 'turn_deg': 30}", bore);
    assert_vec_near(node_pose(document_at(handle), "pin").translation, vec(0, 0, 1), 1e-5);
    assert_json(call("measure", "{'assembly': '%s', 'a': 'pin:%s', 'b': 'sleeve:%s'}", handle, shank, bore),
                "{'angle': 0, 'offset': 0}");
}

TEST(on_a_plate_of_many_holes_each_part_finds_its_own) {
    enum { SIDE = 17 };
    Sketch sketch = {0};
    sketch_rectangle(&sketch, (Vec2){-10, -10}, (Vec2){10 * SIDE, 10 * SIDE});
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            sketch_circle(&sketch, (Vec2){10 * x, 10 * y}, 2);
        }
    }
    Model model = {0};
    model_extrude(&model, &sketch, 0, 3, rigid_identity());
    json_t *document = new_document();
    add_part(document, "plate", keep_mesh(model_finish(&model)));
    add_part(document, "block", cube_mesh(6));
    add_part(document, "pin", rod_mesh(2, 0, 3, 24));
    Rigid pose = rigid_compose(shift(7, 8, 9), turn(20, 30, 40));
    add_node(document, "block", "block", rigid_compose(pose, shift(50, 70, 6)));
    add_node(document, "plate", "plate", pose);
    add_node(document, "pin", "pin", rigid_compose(pose, shift(120, 30, 0)));
    add_node(document, "under", "plate", rigid_compose(pose, shift(0, 0, -3)));
    const char *handle = open_document(document);
    json_t *edges = at(call("mate_graph", "{'assembly': '%s'}", handle), "edges");
    assert_contains(string_at(edges, "0.evidence"), "faces share 23.4"); // 36 less one hole
    assert_string_equal(string_at(edges, "1.source_entity"), feature_near(handle, "plate", "hole", vec(120, 30, 0)));
    assert_contains(string_at(edges, "3.evidence"), "289 such pairs");
}
