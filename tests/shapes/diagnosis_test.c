#include "shapes/compare.h"
#include "shapes/holes.h"
#include "tests/shapes/parts.h"
#include "tests/support/pictures.h"

static const Reply *reply_for(const Mesh *candidate, const Mesh *reference) {
    return reply_to("compare_shapes", "{'candidate': '%s', 'reference': '%s', 'size': 512}", saved(candidate),
                    saved(reference));
}

static json_t *compared(const Mesh *candidate, const Mesh *reference) {
    const Reply *reply = reply_for(candidate, reference);
    assert_that(reply->result, "%s", reply->refusal);
    return reply->result;
}

static Part *part_of(const Mesh *mesh) {
    Mesh copy = {0};
    mesh_append(&copy, mesh, rigid_identity());
    return part_create(copy, 0);
}

static const char *advice(const json_t *result) { return dumped(at(result, "changes")); }

TEST(missing_and_extra_material_have_their_boxes_and_volumes) {
    const Mesh *candidate = joined(block(24, 20, 10), box_mesh(vec(2, 3, 10), vec(6, 8, 13)));
    json_t *result = compared(candidate, subdivided(block(30, 20, 10)));
    assert_json(result, "{'match': false, 'correction': null, 'total': 2, 'regions': ["
                        "{'kind': 'missing', 'box': [[24, 0, 0], [30, 20, 10]], 'volume': 1200},"
                        "{'kind': 'extra', 'box': [[2, 3, 10], [6, 8, 13]], 'volume': 60}],"
                        "'extents': [{'axis': 'x', 'candidate': [0, 24], 'reference': [0, 30]}, {'axis': 'z'}]}");
    assert_contains(advice(result), "6 mm too short in x");
    assert_contains(advice(result), "Add 1200 mm3 of material to fill x 24 to 30, y 0 to 20, z 0 to 10.");
    assert_contains(advice(result), "Remove 60 mm3");
}

TEST(a_skin_all_round_and_a_hidden_cavity_are_one_region_each) {
    json_t *skin = compared(box_mesh(vec(-1, -1, -1), vec(41, 21, 6)), block(40, 20, 5));
    assert_json(skin, "{'regions': [{'kind': 'extra', 'volume': 2468}]}");
    json_t *cavity = compared(joined(cube_mesh(20), reversed(cube_mesh(2))), cube_mesh(20));
    assert_json(cavity, "{'match': false, 'regions': [{'kind': 'missing', 'volume': 8}], 'extents': []}");
}

TEST(a_thin_layer_counts_from_the_tolerance_on) {
    assert_json(compared(block(40, 20, 5.01), block(40, 20, 5)), "{'match': true, 'regions': []}");
    assert_json(compared(block(40, 20, 5.03), block(40, 20, 5)),
                "{'match': false, 'regions': [{'kind': 'extra', 'volume': 24}]}");
}

TEST(facets_are_no_difference_but_a_diameter_that_they_hide_is) {
    json_t *coarse = compared(tube_mesh(4, 10, 0, 8, 14), tube_mesh(4, 10, 0, 8, 96));
    assert_json(coarse, "{'match': true, 'regions': [], 'holes': [], 'extents': [], 'surface': {'icp': 1}}");
    assert_contains(advice(coarse), "facets");
    json_t *wider = compared(tube_mesh(4, 10.05, 0, 8, 14), tube_mesh(4, 10, 0, 8, 96));
    assert_json(wider, "{'match': false}");
    assert_contains(advice(wider), "(diameter 20.1 mm, along z) should have diameter 20 mm");
}

TEST(each_hole_that_differs_is_told_and_the_right_ones_are_not) {
    const Mesh *reference =
        PLATE({8, 8, 6, 32}, {8, 30, 6, 32}, {50, 8, 5, 32}, {50, 30, 8, 4}, {30, 30, 7, 32}, {22, 20, 3, 32});
    const Mesh *candidate =
        PLATE({8, 8, 6, 20}, {10, 30, 6, 32}, {50, 8, 4, 32}, {30, 10, 3, 4}, {30, 30, 7, 6}, {22, 20, 3, 32});
    json_t *result = compared(candidate, reference);
    assert_json(
        result,
        "{'right': null, 'holes': ["
        "{'kind': 'missing', 'reference': {'center': [50, 30, 3], 'size': [8, 8], 'sides': 4, 'through': true}},"
        "{'in': ['form'], 'candidate': {'diameter': 7, 'sides': 6}},"
        "{'in': ['place'], 'candidate': {'center': [10, 30, 3]}, 'reference': {'center': [8, 30, 3]}},"
        "{'in': ['size'], 'candidate': {'diameter': 4}, 'reference': {'diameter': 5}},"
        "{'kind': 'extra', 'candidate': {'center': [30, 10, 3]}}]}");
    assert_contains(advice(result), "Add a hole centered at [50, 30, 3] (size 8 x 8 mm, through, along z).");
    assert_contains(advice(result), "should be round (raise $fn)");
    assert_lacks(advice(result), "of material");
}

// The smallest comes last, after the 2,000 that are paired with any other.
TEST(among_thousands_of_wrong_holes_two_that_touch_are_still_paired) {
    enum { COLUMNS = 56, COUNT = 36 * COLUMNS };
    static Drilling many[COUNT + 1];
    for (int i = 0; i < COUNT; i++) {
        int row = i / COLUMNS;
        many[i] = (Drilling){2 + i % COLUMNS, 2 + row, i ? 0.6 : 0.3, 4};
    }
    Part *parts[2] = {part_of(drilled_plate(many)), part_of(PLATE({2, 2, 0.5, 4}))};
    Shape *shapes[2];
    assert_true(shapes_create(parts, shapes, &(Error){0}));
    for (int crowded = 0; crowded < 2; crowded++) {
        Pairing pairing = pairing_as_placed(shapes[crowded], shapes[!crowded], NULL);
        HoleChanges changes = holes_compare(&pairing);
        assert_int_equal(changes.count, COUNT);
        const HoleChange *pair = &changes.items[crowded == CANDIDATE ? 0 : COUNT - 1];
        assert_int_equal(pair->differs, DIFFERS_IN_SIZE);
        assert_near(pair->of[crowded].size.x, 0.3, 1e-6);
        free(changes.items);
    }
    for (int side = 0; side < 2; side++) {
        shape_destroy(shapes[side]);
        part_release(parts[side]);
    }
}

static Mesh *bored(double depth) {
    Ring profile[] = {{0, 0}, {10, 0}, {10, 12}, {3, 12}, {3, 12 - depth}, {0, 12 - depth}};
    return keep_mesh(model_revolve(profile, COUNT_OF(profile)));
}

TEST(a_blind_hole_has_a_depth) {
    assert_contains(advice(compared(bored(5), bored(8))), "5 mm deep, along z) should go 8 mm deep");
}

TEST(a_right_shape_that_is_moved_mirrored_or_scaled_gets_the_call_that_mends_it) {
    const Mesh *part = tripod_mesh();
    json_t *result = compared(moved(part, rigid_compose(shift(5, 0, 0), turn(0, 0, 90))), part);
    assert_json(result, "{'match': false, 'correction': {'exact': true, 'scale': 1, 'mirror': null, 'rotation_deg': "
                        "[0, 0, -90], 'translation': [0, 5, 0]}}");
    assert_string_equal(
        string_at(result, "changes.0"),
        "The shape is right but moved and turned. Put translate([0, 5, 0]) rotate([0, 0, -90]) before all of it.");
    assert_int_equal(count_at(result, "changes"), 1);
    assert_contains(advice(compared(scaled(part, vec(1, -1, 1)), part)),
                    "right but mirrored. Put mirror([0, 1, 0]) before");
    const double scales[] = {25.4, 1 / 25.4, 10, 1000, 1.25, 1.01};
    for (int i = 0; i < COUNT_OF(scales); i++) {
        result = compared(scaled(part, vec_scale(vec(1, 1, i == 2 ? -1 : 1), 1 / scales[i])), part);
        assert_json(result, i == 2 ? "{'correction': {'exact': true, 'mirror': 'z'}}"
                                   : "{'correction': {'exact': true, 'mirror': null}}");
        assert_near(number_at(result, "correction.scale"), scales[i], 1e-8);
        assert_true((strstr(advice(result), "inches") != NULL) == (i < 2));
    }
}

TEST(a_slight_scale_is_found_in_a_part_so_thin_that_no_pose_makes_it_overlap) {
    const Vec3 bends[] = {vec(0, 0, 0),   vec(100, 0, 0), vec(100, 70, 0), vec(100, 70, 30),
                          vec(0, 70, 30), vec(0, 25, 30), vec(0, 25, 55),  vec(40, 25, 55)};
    const Mesh *wire = &(Mesh){0};
    for (int i = 1; i < COUNT_OF(bends); i++) {
        Box length = box_grown(box_of_points(&bends[i - 1], 2, rigid_identity()), 0.15);
        wire = joined(wire, box_mesh(length.low, length.high));
    }
    for (int hand = -1; hand <= 1; hand += 2) {
        json_t *result = compared(moved(scaled(wire, vec_scale(vec(hand, 1, 1), 1 / 1.025)), turn(0, 0, 40)), wire);
        assert_json(result, "{'correction': {'exact': true, 'scale': 1.025}}");
    }
}

TEST(a_slight_scale_is_found_in_a_long_part_whose_facets_differ) {
    json_t *result =
        compared(scaled(tube_mesh(8, 10, 0, 120, 16), vec(1.01, 1.01, 1.01)), tube_mesh(8, 10, 0, 120, 64));
    assert_near(number_at(result, "correction.scale"), 1 / 1.01, 2e-3);
}

TEST(other_faults_are_told_as_they_are_after_the_correction) {
    const Mesh *inches =
        scaled(moved(PLATE({8, 8, 5, 32}, {40, 25, 9, 4}), shift(-30, -20, 0)), vec(1 / 25.4, 1 / 25.4, 1 / 25.4));
    json_t *result = compared(inches, PLATE({8, 8, 6, 32}, {40, 25, 9, 4}));
    assert_json(
        result,
        "{'correction': {'exact': false, 'scale': 25.4, 'rotation_deg': [0, 0, 0]}, 'holes': [{'in': ['size']}]}");
    assert_vec_near(vec_at(result, "correction.translation"), vec(30, 20, 0), 0.01);
}

TEST(a_right_base_and_an_upright_on_the_wrong_side_are_told_apart) {
    const Mesh *base = joined(block(50, 36, 5), box_mesh(vec(30, 35, 0), vec(50, 60, 5)));
    const Mesh *reference = joined(base, box_mesh(vec(0, 0, 4), vec(32, 4, 30)));
    json_t *result = compared(joined(base, box_mesh(vec(0, 0, 4), vec(4, 32, 30))), reference);
    assert_contains(string_at(result, "changes.0"), "The base is right: keep everything from z 0 to 5");
    assert_contains(
        string_at(result, "changes.1"),
        "The upright has the right shape but is on the wrong side: it is on the -x side and belongs on the -y side");
    assert_json(result, "{'correction': null, 'right': {'misplaced_rest': {'reference': [[0, 0, 5], [32, 4, 30]]}}}");
}

TEST(an_upright_at_the_far_end_is_not_mended_by_turning_the_holes_of_the_base_away) {
    const Mesh *base = PLATE({20, 12, 5, 24});
    json_t *result = compared(joined(base, box_mesh(vec(55, 0, 6), vec(60, 40, 40))),
                              joined(base, box_mesh(vec(0, 0, 6), vec(5, 40, 40))));
    assert_json(
        result,
        "{'correction': null, 'right': {'misplaced_rest': {'rotation_deg': [0, 0, 0], 'translation': [-55, 0, 0]}}}");
    assert_contains(advice(result), "it is on the +x side and belongs on the -x side");
}

TEST(an_open_candidate_is_no_match) {
    json_t *result = compared(without_faces(cube_mesh(10), 2, 2), cube_mesh(10));
    assert_json(result, "{'match': false, 'regions': []}");
    assert_contains(advice(result), "not a closed solid");
    assert_contains(advice(result), "5 mm from the other");
}

// Among the panels, which leaves out the key.
static int pixels_toward(const Reply *reply, int channel) {
    Picture picture = drawn_in(reply).picture;
    int count = 0;
    for (int i = 0; i < picture.width * picture.width; i++) {
        count += colour_channel(picture.pixels[i], channel) > colour_channel(picture.pixels[i], 2 - channel) + 60;
    }
    return count;
}

TEST(the_picture_shows_extra_material_red_and_missing_material_blue) {
    enum { RED = 0, BLUE = 2, AXES = 400 }; // the triads have this many pixels of each, at most
    const Reply *longer = reply_for(block(40, 20, 10), block(30, 20, 10));
    const Reply *shorter = reply_for(block(30, 20, 10), block(40, 20, 10));
    assert_true(pixels_toward(longer, RED) > 5000 && pixels_toward(shorter, BLUE) > 5000);
    assert_true(pixels_toward(longer, BLUE) < AXES && pixels_toward(shorter, RED) < AXES);
}

TEST(many_differences_are_paged_and_the_advice_stays_short) {
    Drilling holes[97] = {0};
    for (int i = 0; i < 96; i++) {
        int row = i / 12;
        holes[i] = (Drilling){3 + 4.8 * (i % 12), 3 + 4.7 * row, 2, 4};
    }
    json_t *result = compared(block(60, 40, 6), drilled_plate(holes));
    assert_json(result, "{'total': 96, 'holes_total': 96}");
    assert_true(strlen(dumped(result)) < 8000 && count_at(result, "changes") < 8);
}

TEST(odd_shapes_are_compared_or_refused) {
    const Mesh *odd[] = {without_faces(sheet_mesh(10), 0, 1), block(1000, 0.001, 0.001),
                         moved(cube_mesh(0.01), shift(900, 0, 0)), joined(cube_mesh(10), sheet_mesh(30))};
    for (int i = 0; i < COUNT_OF(odd); i++) {
        assert_json(compared(odd[i], odd[i]), "{'match': true, 'surface': {'hausdorff': 0}}");
        assert_json(compared(odd[i], odd[(i + 1) % COUNT_OF(odd)]), "{'match': false}");
    }
    write_text("line.obj", "v 0 0 0\nv 1 1 1\nv 2 2 2\nf 1 2 3\n");
    assert_contains(refusal("compare_shapes", "{'candidate': 'line.obj', 'reference': '%s'}", saved(cube_mesh(1))),
                    "area");
}

typedef struct {
    Job job;
    long last_step;
} Impatient;

static void cancel_in_time(void *context, long done, long planned, const char *stage) {
    Impatient *impatient = context;
    if (done >= impatient->last_step) {
        impatient->job.cancelled = true;
    }
}

TEST(it_can_be_cancelled_at_any_stage) {
    Part *candidate = part_of(scaled(tripod_mesh(), vec(-0.1, 0.1, 0.102)));
    Part *reference = part_of(tripod_mesh());
    json_t *result = NULL;
    int cancelled = 0;
    for (long step = 1; !result; step += 1 + step / 2, cancelled++) {
        Impatient impatient = {{.report = cancel_in_time, .context = &impatient}, step};
        Error err = {0};
        result = keep_json(shapes_compare(candidate, reference, &(CompareOptions){0}, NULL, &impatient.job, &err));
        assert_string_equal(err.message, result ? "" : "cancelled");
    }
    assert_true(cancelled > 10);
    assert_json(result, "{'correction': {'scale': 10, 'mirror': 'x'}}");
    part_release(candidate);
    part_release(reference);
}
