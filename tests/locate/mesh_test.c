#include "geometry/modeller.h"
#include "tests/support/tasks.h"
#include "tests/support/test.h"

static const Rigid *frame(void) {
    static Rigid motion;
    motion = rigid_compose(shift(120, -40, 75), turn(31, -52, 113));
    return &motion;
}

// Welded, shuffled and moved to `frame`. With `cut`, each triangle is cut in two, which leaves T-junctions.
static void write_reference(const Mesh *mesh, bool cut) {
    int *order = keep(NEW(int, mesh->faces.count), free);
    random_order(&(Random){1}, order, mesh->faces.count);
    MeshBuilder builder = {0};
    for (int f = 0; f < mesh->faces.count; f++) {
        Triangle t = mesh_triangle(mesh, order[f]);
        t = triangle_moved(&t, frame());
        if (cut) {
            Vec3 middle = vec_mix(t.corner[0], t.corner[1], 0.5);
            mesh_builder_triangle(&builder, &(Triangle){{t.corner[0], middle, t.corner[2]}});
            t.corner[0] = middle;
        }
        mesh_builder_triangle(&builder, &t);
    }
    write_mesh("reference.stl", keep_mesh(mesh_builder_finish(&builder)));
}

static json_t *locate(const char *assembly, const char *more) {
    return call("locate_parts", "{'assembly': '%s', 'reference': 'reference.stl', %s}", assembly, more);
}

static json_t *locate_all(const char *assembly) { return locate(assembly, "'effort': 1"); }

// The placement of the part that takes its point `own` to `wanted`, which is before `frame`.
static json_t *placement_at(const json_t *result, const char *part, Vec3 own, Vec3 wanted, double within) {
    for (int i = 0; i < count_at(result, "placements"); i++) {
        json_t *row = json_at(at(result, "placements"), i);
        Rigid pose = {rotation_from_degrees(vec_at(row, "rotation_deg")), vec_at(row, "position")};
        if (string_equal(string_at(row, "library_id"), part) &&
            vec_distance(rigid_apply(pose, own), rigid_apply(*frame(), wanted)) <= within) {
            return row;
        }
    }
    fail_at(__FILE__, __LINE__, "no %s at (%g, %g, %g) in %s", part, wanted.x, wanted.y, wanted.z, dumped(result));
}

static void assert_posed(const json_t *result, const char *part, Rigid pose, double within) {
    for (int k = 0; k < 3; k++) {
        Vec3 own = vec_scale(vec_axis(k), 10);
        placement_at(result, part, own, rigid_apply(pose, own), within);
    }
}

static Mesh *merged_example(const char *example) {
    Store store = store_create(".", keep_json(json_array()));
    Error err = {0};
    Assembly *assembly = assembly_open(&store, &(Source){.name = example}, NULL, &err);
    assert_ok(assembly, err);
    Mesh merged = {0};
    for (int c = 0; c < assembly->components.count; c++) {
        mesh_append(&merged, part_mesh(component_part(assembly, c)), component_pose(assembly, c));
    }
    assembly_release(assembly);
    store_free(&store);
    return keep_mesh(merged);
}

static const char *emptied(const char *assembly) {
    return string_at(call("set_assembly", "{'assembly': '%s', 'nodes': [], 'edges': []}", assembly), "assembly");
}

static Mesh *extruded(const Vec2 *corners, int count, double low, double high) {
    Sketch sketch = {0};
    for (int i = 0; i < count; i++) {
        sketch_point(&sketch, corners[i].x, corners[i].y);
    }
    sketch_close(&sketch);
    Model model = {0};
    model_extrude(&model, &sketch, low, high, rigid_identity());
    return keep_mesh(model_finish(&model));
}

static Mesh *revolved(const Ring *profile, int count) { return keep_mesh(model_revolve(profile, count)); }

// It has no flat face and no symmetry.
static Mesh *pebble(int sides) {
    Mesh *mesh = ball_mesh(1, sides);
    for (Vec3 *p = mesh->vertices.items; p < mesh->vertices.items + mesh->vertices.count; p++) {
        *p = vec(12 * p->x + 3 * p->y * p->y, 8 * p->y + 2 * p->z * p->z + 2 * p->x * p->y, 5 * p->z + 2 * p->x * p->x);
    }
    return mesh;
}

TEST(an_example_is_rebuilt_from_a_soup_in_a_frame_of_its_own) {
    static const char *const examples[] = {"example:bracket", "example:pillow-block", "example:gearbox"};
    for (int i = 0; i < COUNT_OF(examples); i++) {
        write_reference(merged_example(examples[i]), true);
        json_t *result = locate_all(emptied(examples[i]));
        assert_json(result, "{'budget_exhausted': false, 'unexplained_area': 0, 'unexplained': []}");
        assert_int_equal(number_at(result, "components"), count_at(document_at(examples[i]), "nodes"));
        assert_near(number_at(result, "placements.0.confidence"), 1, 0);
        json_t *score = call("score", "{'assembly': '%s', 'truth': '%s'}", string_at(result, "assembly"), examples[i]);
        assert_near(number_at(score, "aligned.pos_err"), 0, 0.01);
    }
}

TEST(a_part_is_told_from_its_mirror_image_and_from_one_that_is_slightly_larger) {
    write_mesh("parts/a-mirrored.obj", scaled(tripod_mesh(), vec(-1, 1, 1)));
    write_mesh("parts/b-longer.obj", scaled(tripod_mesh(), vec(1.01, 1, 1)));
    write_mesh("parts/tripod.obj", tripod_mesh());
    write_reference(joined(tripod_mesh(), moved(tripod_mesh(), shift(0, 0, 100))), true);
    json_t *result = locate_all("parts");
    assert_json(result, "{'components': 2, 'unexplained_area': 0}");
    assert_posed(result, "tripod", rigid_identity(), 0.001);
    assert_posed(result, "tripod", shift(0, 0, 100), 0.001);
}

TEST(the_reference_may_be_coarser_or_finer_than_the_parts) {
    for (int coarse = 0; coarse < 2; coarse++) {
        int sides[2] = {coarse ? 48 : 12, coarse ? 12 : 48};
        write_mesh("parts/thinner.obj", tube_mesh(3, 7.8, -5, 5, sides[0]));
        write_mesh("parts/tube.obj", tube_mesh(3, 8, -5, 5, sides[0]));
        write_mesh("parts/rod.obj", rod_mesh(3, -20, 20, sides[0]));
        write_reference(joined(moved(tube_mesh(3, 8, -5, 5, sides[1]), shift(0, 0, 9)), rod_mesh(3, -20, 20, sides[1])),
                        false);
        json_t *result = locate_all("parts");
        assert_json(result, "{'components': 2, 'unexplained': []}");
        placement_at(result, "tube", vec(0, 0, 0), vec(0, 0, 9), 0.01);
        placement_at(result, "rod", vec(0, 0, 0), vec(0, 0, 0), 0.01);
    }
}

TEST(parts_with_no_flat_face_are_found) {
    Rigid pose = rigid_compose(shift(30, 0, 0), turn(70, 20, -40));
    write_mesh("parts/pebble.obj", pebble(40));
    write_mesh("parts/ball.obj", ball_mesh(6, 30));
    write_reference(joined(moved(pebble(52), pose), ball_mesh(6, 22)), false);
    json_t *result = locate_all("parts");
    assert_json(result, "{'components': 2}");
    assert_posed(result, "pebble", pose, 0.05);
    placement_at(result, "ball", vec(0, 0, 0), vec(0, 0, 0), 0.05);
}

TEST(a_union_whose_faces_are_flush_is_taken_apart) {
    write_mesh("parts/beam.obj", box_mesh(vec(-30, -5, -4), vec(30, 5, 4)));
    write_mesh("parts/post.obj", box_mesh(vec(-6, -17, -4), vec(6, 17, 4)));
    write_mesh("parts/unused.obj", cube_mesh(8));
    const Vec2 tee[] = {{-30, -5}, {30, -5}, {30, 5}, {16, 5}, {16, 39}, {4, 39}, {4, 5}, {-30, 5}};
    write_reference(extruded(tee, COUNT_OF(tee), -4, 4), false);
    json_t *result = locate_all("parts");
    assert_json(result, "{'components': 2, 'unexplained_area': 0}");
    placement_at(result, "beam", vec(0, 0, 0), vec(0, 0, 0), 0.001);
    placement_at(result, "post", vec(0, 0, 0), vec(10, 22, 0), 0.001);
}

TEST(a_spacer_that_shows_only_its_rim_is_found_between_its_neighbours) {
    write_mesh("parts/disc.obj", revolved((Ring[]){{0, -2}, {15, -2}, {15, 2}, {0, 2}}, 4));
    write_mesh("parts/spacer.obj", revolved((Ring[]){{0, -1.5}, {8, -1.5}, {8, 1.5}, {0, 1.5}}, 4));
    write_reference(revolved((Ring[]){{0, 0}, {15, 0}, {15, 4}, {8, 4}, {8, 7}, {15, 7}, {15, 11}, {0, 11}}, 8), false);
    json_t *result = locate_all("parts");
    assert_json(result, "{'components': 3, 'unexplained_area': 0}");
    json_t *spacer = placement_at(result, "spacer", vec(0, 0, 0), vec(0, 0, 5.5), 0.001);
    json_t *disc = placement_at(result, "disc", vec(0, 0, 0), vec(0, 0, 9), 0.001);
    assert_true(number_at(spacer, "confidence") < number_at(disc, "confidence"));
}

TEST(a_buried_bore_is_turned_to_fit_its_shaft) {
    const Ring shaft[] = {{0, -9}, {3, -9}, {3, 4}, {5, 4, true}, {5, 7, true}, {3, 7}, {3, 20}, {0, 20}};
    const Ring collar[] = {{5, 4, true}, {9, 4}, {9, 7}, {5, 7, true}};
    const Ring all[] = {{0, -9}, {3, -9}, {3, 0},   {15, 0}, {15, 4}, {9, 4},
                        {9, 7},  {15, 7}, {15, 11}, {3, 11}, {3, 20}, {0, 20}};
    write_mesh("parts/shaft.obj", revolved(shaft, COUNT_OF(shaft)));
    write_mesh("parts/collar.obj", revolved(collar, COUNT_OF(collar)));
    write_mesh("parts/disc.obj", revolved((Ring[]){{3, 0}, {15, 0}, {15, 4}, {3, 4}}, 4));
    write_reference(revolved(all, COUNT_OF(all)), false);
    json_t *result = locate_all("parts");
    assert_json(result, "{'components': 4, 'unexplained_area': 0}");
    assert_json(call("check_conflicts", "{'assembly': '%s'}", string_at(result, "assembly")),
                "{'conflict_free': true}");
}

TEST(a_body_that_the_library_lacks_is_reported_and_not_filled_with_small_parts) {
    write_mesh("parts/tripod.obj", tripod_mesh());
    write_mesh("parts/block.obj", box_mesh(vec(0, 0, 0), vec(5, 6, 7)));
    write_reference(joined(tripod_mesh(), box_mesh(vec(100, 0, 0), vec(140, 30, 20))), false);
    json_t *result = locate_all("parts");
    assert_json(result, "{'components': 1}");
    assert_int_equal(count_at(result, "unexplained"), 1);
    assert_near(number_at(result, "unexplained_area"), 5200, 1);
    assert_vec_near(vec_at(result, "unexplained.0.center"), rigid_apply(*frame(), vec(120, 15, 10)), 0.5);
}

TEST(a_reference_that_is_inside_out_or_wound_at_random_gives_the_same) {
    write_mesh("parts/tripod.obj", tripod_mesh());
    Mesh *mixed = subdivided(tripod_mesh());
    for (int f = 0; f < mixed->faces.count; f += 3) {
        mixed->faces.items[f] = face_reversed(mixed->faces.items[f]);
    }
    for (int i = 0; i < 2; i++) {
        write_reference(i ? mixed : reversed(tripod_mesh()), false);
        assert_posed(locate_all("parts"), "tripod", rigid_identity(), 0.001);
    }
}

TEST(a_reference_in_another_unit_is_refused_until_that_is_given) {
    write_mesh("parts/tripod.obj", tripod_mesh());
    write_mesh("reference.stl", scaled(tripod_mesh(), vec(0.001, 0.001, 0.001)));
    assert_contains(refusal("locate_parts", "{'assembly': 'parts', 'reference': 'reference.stl'}"),
                    "give reference_units");
    assert_json(locate("parts", "'reference_units': 'm'"), "{'components': 1, 'unexplained_area': 0}");
    assert_contains(refusal("locate_parts", "{'assembly': 'parts', 'reference': 'none.stl'}"), "reference: ");
}

static json_t *rough_document(void) {
    json_t *document = new_document();
    add_part(document, "tripod", tripod_mesh());
    add_part(document, "rod", rod_mesh(3, -10, 10, 24));
    add_part(document, "twin", moved(rod_mesh(3, -10, 10, 24), turn(90, 0, 0)));
    add_part(document, "cube", cube_mesh(9));
    add_node(document, "base", "tripod", rigid_compose(*frame(), rigid_compose(shift(3, 1, 2), turn(5, 0, 8))));
    add_node(document, "pin", "twin", rigid_compose(*frame(), rigid_compose(shift(62, 1, 0), turn(95, 0, 0))));
    add_node(document, "extra", "cube", rigid_identity());
    add_edge(document, "base", "pin", "MateConcentric");
    write_reference(joined(tripod_mesh(), moved(rod_mesh(3, -10, 10, 24), shift(60, 0, 0))), false);
    return document;
}

TEST(placed_components_keep_their_ids_parts_and_mates) {
    const char *handle = open_document(rough_document());
    json_t *result = locate_all(handle);
    assert_json(result, "{'components': 2, 'removed': ['extra']}");
    assert_json(placement_at(result, "twin", vec(0, 10, 0), vec(60, 0, 10), 0.001), "{'component': 'pin'}");
    assert_posed(result, "tripod", rigid_identity(), 0.001);
    json_t *document = document_at(handle);
    assert_json(document, "{'edges': [{'source_component': 'base', 'target_component': 'pin'}]}");
    locate_all(handle);
    assert_true(json_equal(document, document_at(handle)));
}

TEST(only_the_named_components_are_refined) {
    json_t *rough = rough_document();
    const char *handle = open_document(rough);
    json_t *result = locate(handle, "'components': ['pin', 'extra']");
    assert_json(result, "{'components': 3, 'not_found': ['extra'], 'placements': [{'component': 'pin'}]}");
    json_t *document = document_at(handle);
    assert_vec_near(node_pose(document, "pin").translation, rigid_apply(*frame(), vec(60, 0, 0)), 0.001);
    assert_vec_near(node_pose(document, "base").translation, node_pose(rough, "base").translation, 1e-6);
}

// Every part has the same two bores. So many arcs of one size are found through the tree.
TEST(a_large_library_of_parts_that_share_a_feature_is_told_apart) {
    enum { PARTS = 104, ROW = 10 };
    json_t *truth = new_document();
    Mesh *all = keep_mesh((Mesh){0});
    Rigid poses[PARTS];
    for (int i = 0; i < PARTS; i++) {
        Mesh *part = joined(tube_mesh(2, 4 + 0.1 * i, 0, 2, 48), moved(tube_mesh(1, 2, 0, 3, 12), shift(20, 0, 0)));
        int row = i / ROW;
        poses[i] = rigid_compose(shift(60 * (i % ROW), 60 * row, 0), turn(0, 0, 37 * i));
        add_part(truth, format("part-%d", i), part);
        mesh_append(all, part, poses[i]);
    }
    write_reference(all, false);
    json_t *result = locate_all(open_document(truth));
    assert_json(result, format("{'components': %d, 'budget_exhausted': false, 'unexplained_area': 0}", PARTS));
    json_t *document = document_at(string_at(result, "assembly"));
    for (int i = 0; i < PARTS; i++) {
        const char *id = string_at(row_with(at(document, "nodes"), "library_id", format("part-%d", i)), "component_id");
        assert_vec_near(rigid_apply(node_pose(document, id), vec(20, 0, 0)),
                        rigid_apply(rigid_compose(*frame(), poses[i]), vec(20, 0, 0)), 0.01);
    }
}

TEST(the_nearest_pair_of_a_component_and_an_instance_goes_first) {
    json_t *document = new_document();
    add_part(document, "tripod", tripod_mesh());
    static const double starts[] = {45, 90, 195, 400};
    for (int i = 0; i < COUNT_OF(starts); i++) {
        add_node(document, format("at-%g", starts[i]), "tripod", rigid_compose(*frame(), shift(starts[i], 0, 0)));
    }
    write_reference(
        joined(joined(tripod_mesh(), moved(tripod_mesh(), shift(50, 0, 0))), moved(tripod_mesh(), shift(150, 0, 0))),
        false);
    json_t *result = locate_all(open_document(document));
    assert_json(result, "{'removed': ['at-400']}");
    assert_json(placement_at(result, "tripod", vec(0, 0, 0), vec(50, 0, 0), 0.001), "{'component': 'at-45'}");
    assert_json(placement_at(result, "tripod", vec(0, 0, 0), vec(150, 0, 0), 0.001), "{'component': 'at-195'}");
    assert_json(placement_at(result, "tripod", vec(0, 0, 0), vec(0, 0, 0), 0.001), "{'component': 'at-90'}");
}

TEST(a_spent_budget_gives_the_best_so_far_and_removes_nothing) {
    write_reference(merged_example("example:gearbox"), false);
    int all = count_at(document_at("example:gearbox"), "nodes");
    json_t *result = locate(emptied("example:gearbox"), "'effort': 0.001");
    assert_json(result, "{'budget_exhausted': true}");
    assert_in_range(number_at(result, "components"), 1, all - 1);
    assert_true(number_at(result, "unexplained_share") > 0);
    assert_int_equal(number_at(locate("example:gearbox", "'effort': 0.001"), "components"), all);
}

TEST(the_result_is_the_same_on_any_number_of_threads) {
    write_reference(merged_example("example:pillow-block"), true);
    const char *line = "omnijig locate_parts --assembly example:pillow-block --reference reference.stl --json --out";
    shell(0, "OMNIJIG_THREADS=1 %s one.json", line);
    shell(0, "OMNIJIG_THREADS=5 %s five.json", line);
    assert_string_equal(read_text("one.json"), read_text("five.json"));
}

static void cancel_in_the_search(void *job, long done, long planned, const char *stage) {
    if (string_equal(stage, "trying poses")) {
        ((Job *)job)->cancelled = true;
    }
}

TEST(a_cancelled_search_changes_nothing) {
    Session *session = session_begin((SessionDef){0});
    const char *handle = open_document(rough_document());
    json_t *before = document_at(handle);
    Job job = {.report = cancel_in_the_search, .context = &job};
    json_t *arguments = keep_json(json_pack("{s:s, s:s}", "assembly", handle, "reference", "reference.stl"));
    Reply reply = session_call(session, "locate_parts", arguments, &job);
    assert_contains(reply.refusal, "cancelled");
    reply_free(&reply);
    assert_true(json_equal(before, document_at(handle)));
}

TEST(only_the_setting_that_has_the_mesh_reaches_it) {
    json_t *truth = build_task("t");
    session_begin((SessionDef){.task = "tasks/t", .setting = "full-obj"});
    refusal("locate_parts", "{'reference': '../truth.json'}");
    assert_json(call("locate_parts", "{}"),
                format("{'components': %d, 'unexplained_area': 0}", count_at(truth, "nodes")));
    session_begin((SessionDef){.task = "tasks/t", .setting = "full"});
    refusal("locate_parts", "{'reference': 'assembled.obj'}");
    assert_lacks(dumped(call("locate_parts", "{'effort': 0.001}")), "unexplained_area");
    session_begin((SessionDef){.task = "tasks/t", .setting = "ref-obj"});
    refusal("locate_parts", "{}");
}
