#include "geometry/modeller.h"
#include "tests/support/mates.h"
#include "tests/support/test.h"

// 40 x 40 x 10 with a 6 mm hole at (10, 0) and a slot from x = -14 to -6.
static Mesh *base_mesh(void) {
    Model model = {0};
    Sketch sketch = {0};
    sketch_rectangle(&sketch, (Vec2){-20, -20}, (Vec2){20, 20});
    sketch_circle(&sketch, (Vec2){10, 0}, 3);
    sketch_rectangle(&sketch, (Vec2){-14, -12}, (Vec2){-6, 12});
    model_extrude(&model, &sketch, 0, 10, rigid_identity());
    return keep_mesh(model_finish(&model));
}

typedef struct {
    const char *part, *kind;
    Vec3 near;
} Spot;

// clang-format off
#define BLOCK_FOOT {"block", "plane", {{0, 0, -2}}}
#define BLOCK_SIDE {"block", "plane", {{2, 0, 0}}}
#define PIN_SHANK {"pin", "shaft", {{0, 0, 0}}}
#define BALL {"ball", "sphere", {{0, 0, 0}}}
#define BASE_TOP {"base", "plane", {{0, 0, 10}}}
#define BASE_HOLE {"base", "hole", {{10, 0, 5}}}
#define SLOT_WALL {"base", "plane", {{-6, 0, 5}}}
// clang-format on

// What a type of mate must make of the moved part's origin and z axis (NaN for free), and the freedom that it leaves.
typedef struct {
    const char *type;
    Spot own, base;
    const char *more;
    Vec3 origin;
    double upright; // the size of the z axis's z
    int freedom;
} Case;

static const Case CASES[] = {
    {"MateCoincident", BLOCK_FOOT, BASE_TOP, "{}", {{NAN, NAN, 12}}, 1, 3},
    {"MateCoincident", BLOCK_FOOT, BASE_TOP, "{'flip': true}", {{NAN, NAN, 8}}, 1, 3},
    {"MateCoincident", BALL, BASE_TOP, "{}", {{NAN, NAN, 10}}, NAN, 5},
    {"MateConcentric", PIN_SHANK, BASE_HOLE, "{}", {{10, 0, NAN}}, 1, 2},
    {"MateParallel", BLOCK_FOOT, BASE_TOP, "{}", {{NAN, NAN, NAN}}, 1, 4},
    {"MateParallel", PIN_SHANK, BASE_TOP, "{}", {{NAN, NAN, NAN}}, 0, 5},
    {"MatePerpendicular", BLOCK_FOOT, BASE_TOP, "{}", {{NAN, NAN, NAN}}, 0, 5},
    {"MateTangent", PIN_SHANK, BASE_TOP, "{}", {{NAN, NAN, 13}}, 0, 4},
    {"MateCamTangent", BALL, BASE_TOP, "{}", {{NAN, NAN, 14}}, NAN, 5},
    {"MateDistanceDim", BLOCK_FOOT, BASE_TOP, "{'value': 7}", {{NAN, NAN, 19}}, 1, 3},
    {"MateLimitDistanceDim", BLOCK_FOOT, BASE_TOP, "{'min': 1, 'max': 3}", {{NAN, NAN, NAN}}, 1, -1},
    {"MatePlanarAngleDim", BLOCK_FOOT, BASE_TOP, "{'value': 120}", {{NAN, NAN, NAN}}, 0.5, 5},
    {"MateWidth", BLOCK_SIDE, SLOT_WALL, "{}", {{-10, NAN, NAN}}, NAN, 3},
    {"MateSlot", PIN_SHANK, SLOT_WALL, "{}", {{-10, NAN, NAN}}, NAN, 4},
    {"MatePath", BALL, BASE_HOLE, "{}", {{10, 0, NAN}}, NAN, 4},
    {"MateScrew", PIN_SHANK, BASE_HOLE, "{}", {{10, 0, NAN}}, 1, 2},
    {"MateHinge", PIN_SHANK, BASE_HOLE, "{}", {{10, 0, 5}}, 1, 1},
    {"REVOLUTE", PIN_SHANK, BASE_HOLE, "{'offset': 3, 'value': 20}", {{10, 0, 8}}, 1, 0},
    {"MateSlider", PIN_SHANK, BASE_HOLE, "{}", {{10, 0, NAN}}, 1, 1},
    {"MateLock", PIN_SHANK, BASE_HOLE, "{}", {{10, 0, 5}}, 1, 0},
    {"moLockToSketchMate", PIN_SHANK, BASE_HOLE, "{}", {{10, 0, 5}}, 1, 0},
    {"MateCoordinate", PIN_SHANK, BASE_HOLE, "{}", {{10, 0, 5}}, 1, 0},
    {"MateMagnetic", BLOCK_FOOT, BASE_TOP, "{}", {{NAN, 0, 12}}, 1, 0},
    {"MateProfileCenter", BLOCK_FOOT, BASE_TOP, "{'value': 1}", {{NAN, 0, 13}}, 1, 1},
};

static json_t *parts_document(void) {
    json_t *document = new_document();
    add_part(document, "base", base_mesh());
    add_part(document, "block", cube_mesh(4));
    add_part(document, "pin", rod_mesh(3, -8, 8, 24));
    add_part(document, "ball", ball_mesh(4, 24));
    add_node(document, "base", "base", rigid_identity());
    return document;
}

static json_t *add_mate(json_t *document, const char *type, const char *source, Spot own, const char *target,
                        Spot other) {
    const char *parts = open_document(document);
    json_t *edge = add_edge(document, source, target, type);
    json_put(edge, "source_entity", json_string(feature_near(parts, own.part, own.kind, own.near)));
    json_put(edge, "target_entity", json_string(feature_near(parts, other.part, other.kind, other.near)));
    return edge;
}

static json_t *solve(const char *handle, const char *more) {
    return call("solve_mates", "{'assembly': '%s'%s}", handle, more);
}

TEST(every_type_that_fixes_a_pose_is_checked_and_solved_from_afar) {
    Random random = {7};
    json_t *parts = parts_document();
    for (const Case *c = CASES; c < CASES + COUNT_OF(CASES); c++) {
        json_t *document = copy_of(parts);
        add_node(document, "moved", c->own.part, rigid_compose(shift(0, 0, 90), random_motion(&random, 30)));
        json_object_update(add_mate(document, c->type, "moved", c->own, "base", c->base), parse("%s", c->more));
        const char *handle = open_document(document);
        assert_that(number_at(call("mate_graph", "{'assembly': '%s'}", handle), "counts.violated") == 1,
                    "%s held before", c->type);
        json_t *result = solve(handle, "");
        assert_that(json_is_true(at(result, "solved")), "%s: %s", c->type, dumped(result));
        assert_that(c->freedom < 0 || number_at(result, "free_dof") == c->freedom, "%s: %s", c->type, dumped(result));
        Rigid pose = node_pose(document_at(handle), "moved");
        for (int k = 0; k < 3; k++) {
            assert_that(!(fabs(pose.translation.at[k] - c->origin.at[k]) > 1e-4), "%s: %s", c->type, dumped(result));
        }
        assert_that(!(fabs(fabs(pose.rotation.row[2].z) - c->upright) > 1e-5), "%s: %s", c->type, dumped(result));
        assert_that(number_at(call("mate_graph", "{'assembly': '%s'}", handle), "counts.held") == 1, "%s does not hold",
                    c->type);
    }
}

TEST(a_symmetric_mate_mirrors_one_feature_in_a_third_plane) {
    json_t *document = parts_document();
    add_node(document, "left", "ball", shift(-30, 3, 7));
    add_node(document, "right", "ball", shift(5, 20, 30));
    const char *wall = feature_near(open_document(document), "base", "plane", vec(-6, 0, 5));
    json_put(add_mate(document, "MateSymmetric", "right", (Spot)BALL, "left", (Spot)BALL), "plane",
             json_printf("base:%s", wall));
    const char *handle = open_document(document);
    solve(handle, ", 'fixed': ['base', 'left']");
    assert_vec_near(node_pose(document_at(handle), "right").translation, vec(18, 3, 7), 1e-4);
}

TEST(parts_move_as_little_as_they_must) {
    json_t *document = parts_document();
    add_node(document, "block", "block", rigid_compose(shift(3, 4, 15), turn(0, 0, 25)));
    add_node(document, "idle", "ball", shift(50, 0, 0));
    add_mate(document, "coincident", "block", (Spot)BLOCK_FOOT, "base", (Spot)BASE_TOP);
    const char *handle = open_document(document);
    assert_json(at(solve(handle, ""), "changed"),
                "[{'component': 'block', 'position': [3, 4, 12], 'rotation_deg': [0, 0, 25]}]");
    assert_json(solve(handle, ""), "{'solved': true, 'changed': []}");
}

TEST(mates_that_contradict_are_named_and_nothing_moves) {
    json_t *document = parts_document();
    add_node(document, "block", "block", shift(0, 0, 30));
    add_node(document, "pin", "pin", shift(12, 0, 0));
    add_mate(document, "concentric", "pin", (Spot)PIN_SHANK, "base", (Spot)BASE_HOLE);
    add_mate(document, "coincident", "block", (Spot)BLOCK_FOOT, "base", (Spot)BASE_TOP);
    json_put(add_mate(document, "distance", "block", (Spot)BLOCK_FOOT, "base", (Spot)BASE_TOP), "value",
             json_integer(2));
    add_edge(document, "pin", "block", "MateRackPinionDim");
    const char *handle = open_document(document);
    json_t *result = solve(handle, "");
    assert_json(result, "{'solved': false, 'skipped': [{'edge': 3}]}");
    assert_int_equal(count_at(result, "contradictions"), 2);
    assert_near(number_at(result, "contradictions.0.edge") + number_at(result, "contradictions.1.edge"), 3, 0);
    assert_true(json_equal(at(document_at(handle), "nodes"), at(document, "nodes")));
}

TEST(each_example_comes_together_from_a_heap_by_its_mates_alone) {
    static const char *const names[] = {"example:bracket", "example:pillow-block", "example:gearbox"};
    Random random = {5};
    for (int i = 0; i < COUNT_OF(names); i++) {
        json_t *heap = copy_of(document_at(names[i]));
        for (int c = 0; c < count_at(heap, "nodes"); c++) {
            set_node_pose(heap, string_at(heap, format("nodes.%d.component_id", c)), random_motion(&random, 50));
        }
        const char *handle = open_document(heap);
        assert_json(solve(handle, ""), "{'solved': true}");
        assert_json(at(call("score", "{'assembly': '%s', 'truth': '%s'}", handle, names[i]), "aligned"),
                    "{'pos_acc': 1}");
    }
}

// A bar 3 mm thick, with holes at x = 0 and at x = length.
static void add_link(json_t *document, const char *id, double length, Rigid pose) {
    Model model = {0};
    Sketch sketch = {0};
    sketch_rectangle(&sketch, (Vec2){-4, -4}, (Vec2){length + 4, 4});
    sketch_circle(&sketch, (Vec2){0, 0}, 2);
    sketch_circle(&sketch, (Vec2){length, 0}, 2);
    model_extrude(&model, &sketch, 0, 3, rigid_identity());
    add_part(document, id, keep_mesh(model_finish(&model)));
    add_node(document, id, id, pose);
}

static json_t *add_hinge(json_t *document, const char *source, double source_x, const char *target, double target_x) {
    return add_mate(document, "MateHinge", source, (Spot){source, "hole", vec(source_x, 0, 0)}, target,
                    (Spot){target, "hole", vec(target_x, 0, 0)});
}

TEST(a_four_bar_loop_closes_and_follows_its_crank) {
    json_t *document = new_document();
    add_link(document, "ground", 60, rigid_identity());
    add_link(document, "crank", 20, rigid_compose(shift(1, 1, 4), turn(2, 0, 80)));
    add_link(document, "coupler", 60, rigid_compose(shift(4, 22, 7), turn(0, 2, -3)));
    add_link(document, "rocker", 20, rigid_compose(shift(62, -1, 3.5), turn(0, 0, 95)));
    add_hinge(document, "crank", 0, "ground", 0);
    add_hinge(document, "coupler", 0, "crank", 20);
    add_hinge(document, "coupler", 60, "rocker", 20);
    add_hinge(document, "rocker", 0, "ground", 60);
    const char *handle = open_document(document);
    assert_json(solve(handle, ", 'fixed': ['ground']"), "{'solved': true, 'free_dof': 1}");
    assert_json(solve(handle, ", 'fixed': ['ground'], 'joint': 0, 'value': 30"), "{'solved': true, 'free_dof': 0}");
    Rigid coupler = node_pose(document_at(handle), "coupler"); // a parallelogram's coupler stays level
    assert_vec_near(coupler.translation, vec(20 * cos(30 * DEGREE), 10, 6), 1e-4);
    assert_near(rotation_distance(coupler.rotation, mat_identity()), 0, 1e-6);
}

TEST(a_hinge_carries_what_is_attached_and_its_sweep_finds_the_first_conflict) {
    json_t *document = new_document();
    add_link(document, "ground", 60, rigid_identity());
    add_link(document, "arm", 30, shift(0, 0, 3));
    add_part(document, "block", cube_mesh(4));
    add_node(document, "load", "block", shift(20, 0, 8));
    add_node(document, "post", "block", shift(-6, 20, 4));
    json_object_update(add_hinge(document, "arm", 0, "ground", 0), parse("{'min': -45, 'max': 170}"));
    add_mate(document, "coincident", "load", (Spot)BLOCK_FOOT, "arm", (Spot){"arm", "plane", vec(15, 0, 3)});
    const char *handle = open_document(document);
    json_t *sweeps = at(solve(handle, ", 'joint': 0, 'sweep': true"), "sweeps");
    assert_json(
        sweeps,
        "[{'to': 170, 'first_conflict': {'a': 'arm', 'b': 'post'}}, {'clear_to': -45, 'first_conflict': null}]");
    assert_near(number_at(sweeps, "0.clear_to"), 90.15, 0.2); // there the arm's side reaches x = -4
    assert_vec_near(node_pose(document_at(handle), "load").translation, vec(20, 0, 8), 1e-6);
    solve(handle, ", 'joint': 0, 'value': 90");
    assert_vec_near(node_pose(document_at(handle), "load").translation, vec(0, 20, 8), 1e-4);
    assert_contains(refusal("solve_mates", "{'assembly': '%s', 'joint': 0, 'value': 200}", handle),
                    "outside the min and max");
    assert_contains(refusal("solve_mates", "{'assembly': '%s', 'joint': 1, 'value': 2}", handle), "those that are: 0");
}

TEST(a_slider_travels_without_turning) {
    json_t *document = parts_document();
    add_node(document, "pin", "pin", rigid_compose(shift(10, 0, 5), turn(0, 0, 40)));
    add_mate(document, "slider", "pin", (Spot)PIN_SHANK, "base", (Spot)BASE_HOLE);
    assert_json(at(solve(open_document(document), ", 'joint': 0, 'value': 12"), "changed"),
                "[{'position': [10, 0, 17], 'rotation_deg': [0, 0, 40]}]");
}

TEST(a_ball_in_a_bore_of_its_size_slides_along_the_axis) {
    json_t *document = parts_document();
    add_part(document, "pea", ball_mesh(3.0001, 24));
    add_node(document, "pea", "pea", shift(10.3, 0.2, 5));
    add_mate(document, "tangent", "pea", (Spot){"pea", "sphere"}, "base", (Spot)BASE_HOLE);
    assert_json(solve(open_document(document), ""), "{'free_dof': 4, 'changed': [{'position': [10, 0, 5]}]}");
}

// Bars that are hinged at the corners of squares, all a little off. Each row and each column can shear.
static void add_lattice(json_t *document, const char *name, int side, double height, Random *random) {
    for (int i = 0; i < 2 * side * side; i++) {
        int x = i / 2 % side;
        int y = i / 2 / side;
        bool upright = i % 2;
        if ((upright ? y : x) + 1 < side) {
            Rigid pose = shift(20 * x + random_between(random, -0.3, 0.3), 20 * y, height + 3 * upright);
            add_node(document, format("%s-%d", name, i), "bar", rigid_compose(pose, turn(0, 0, 90 * upright)));
        }
    }
    for (int corner = 0; corner < side * side; corner++) {
        const int bars[4] = {corner % side + 1 < side ? 2 * corner : -1, corner / side + 1 < side ? 2 * corner + 1 : -1,
                             corner % side ? 2 * corner - 2 : -1, 2 * (corner - side) + 1};
        for (int k = 0, last = -1; k < 4; last = bars[k] < 0 ? last : k, k++) {
            if (bars[k] >= 0 && last >= 0) {
                json_object_update(
                    add_edge(document, format("%s-%d", name, bars[k]), format("%s-%d", name, bars[last]), "MateHinge"),
                    parse("{'source_frame': {'point': [%d, 0, %d], 'z_axis': [0, 0, 1]},"
                          " 'target_frame': {'point': [%d, 0, %d], 'z_axis': [0, 0, 1]}}",
                          k / 2 * 20, k % 2 * -3, last / 2 * 20, last % 2 * -3));
            }
        }
    }
}

TEST(a_large_system_closes_its_loops_and_names_only_the_mechanism_that_fails) {
    Random random = {3};
    json_t *document = new_document();
    add_link(document, "bar", 20, shift(0, 0, -50));
    add_lattice(document, "wide", 13, 0, &random);
    add_lattice(document, "square", 2, 50, &random);
    assert_json(solve(open_document(document), ""), "{'solved': true, 'free_dof': 24}");
    json_put(json_at(at(document, "edges"), count_at(document, "edges") - 1), "offset", json_integer(9));
    json_t *result = solve(open_document(document), "");
    assert_true(count_at(result, "contradictions") > 0);
    for (int i = 0; i < count_at(result, "contradictions"); i++) {
        assert_contains(string_at(result, format("contradictions.%d.a", i)), "square");
    }
}

TEST(joints_that_mimic_the_driven_one_follow_it) {
    json_t *document = new_document();
    add_link(document, "palm", 60, rigid_identity());
    add_link(document, "left", 20, shift(0, 0, 3));
    add_link(document, "right", 20, shift(60, 0, 3));
    add_link(document, "tip", 20, shift(80, 0, 6));
    json_object_update(add_hinge(document, "tip", 0, "right", 20),
                       parse("{'value': 0, 'mimic': {'joint': 'b', 'multiplier': 0.5, 'offset': 5}}"));
    json_object_update(add_hinge(document, "left", 0, "palm", 0), parse("{'name': 'a', 'mimic': {'joint': 'b'}}"));
    json_object_update(add_hinge(document, "right", 0, "palm", 60),
                       parse("{'name': 'b', 'value': 0, 'mimic': {'joint': 'a', 'multiplier': -1}}"));
    const char *handle = open_document(document);
    assert_json(at(solve(handle, ", 'joint': 1, 'value': 40"), "changed"),
                "[{'rotation_deg': [0, 0, 40]}, {'rotation_deg': [0, 0, -40]}, {'rotation_deg': [0, 0, -55]}]");
    assert_json(at(document_at(handle), "edges"), "[{'value': -15}, {'value': 40}, {'value': -40}]");
}

TEST(a_long_chain_stays_straight_while_its_first_joint_is_driven) {
    enum { LINKS = 300 };
    json_t *document = new_document();
    add_link(document, "bar", 20, rigid_identity());
    for (int i = 1; i <= LINKS; i++) {
        add_node(document, format("bar%d", i), "bar", shift(20 * i, 0, 0));
        json_object_update(add_edge(document, format("bar%d", i), i > 1 ? format("bar%d", i - 1) : "bar", "MateHinge"),
                           parse("{'value': 0, 'source_frame': {'point': [0, 0, 0], 'z_axis': [0, 0, 1]},"
                                 " 'target_frame': {'point': [20, 0, 0], 'z_axis': [0, 0, 1]}}"));
    }
    const char *handle = open_document(document);
    assert_json(solve(handle, ", 'joint': 0, 'value': 270"), "{'solved': true}");
    assert_vec_near(node_pose(document_at(handle), format("bar%d", LINKS)).translation, vec(20, 20 - 20 * LINKS, 0),
                    1e-3);
}
