#include "tests/support/opened.h"
#include "tests/support/step_files.h"
#include "tests/support/test.h"

static void save_part(const char *path, const char *name) {
    StepSample *file = sample_begin(false);
    sample_part(file, name);
    sample_save(file, path);
}

static const char *wedge_item(StepSample *file, Rigid place, double leg_x, double leg_y, double radius) {
    return format(",#%d", sample_wedge(file, place, leg_x, leg_y, radius));
}

TEST(nested_and_repeated_products_are_placed_in_either_unit) {
    for (int inches = 0; inches < 2; inches++) {
        StepSample *file = sample_begin(inches);
        SampleProduct top = sample_product(file, "top", "");
        SampleProduct pair = sample_product(file, "pair", "");
        SampleProduct wedge = sample_part(file, "wedge");
        sample_use(file, pair, wedge, "left", shift(0, 0, 0));
        sample_use(file, pair, wedge, "=>[0:1:1:2]", shift(100, 0, 0));
        sample_use(file, top, pair, "", shift(0, 0, 50));
        sample_use(file, top, pair, "", turn(0, 0, 90));
        sample_save(file, "a.STP");
        json_t *result = opened("a.STP");
        assert_json(result, "{'components': 4, 'parts': 1}");
        assert_null(at(result, "notes"));
        assert_bounds(result, vec(-20, 0, 0), vec(130, 130, 60));
        assert_vec_near(placed_point("a.STP", "left-1", vec(30, 0, 0)), vec(30, 0, 50), 1e-6);
        assert_vec_near(placed_point("a.STP", "wedge-2", vec(30, 0, 0)), vec(0, 130, 0), 1e-6);
        assert_json(part_in("a.STP", "wedge"), "{'closed': true}");
        assert_near(number_at(part_in("a.STP", "wedge"), "volume"), wedge_volume(30, 20, 1.5), 1);
    }
}

TEST(a_small_hole_is_a_cylinder_by_default_and_the_quality_can_be_set) {
    StepSample *file = sample_begin(false);
    sample_product(file, "slab", wedge_item(file, rigid_identity(), 3000, 2000, 0.1));
    sample_save(file, "a.step");
    json_t *part = part_in("a.step", "slab");
    assert_near(number_at(row_with(at(part, "features"), "kind", "cylinder"), "radius"), 0.1, 1e-4);
    shell(0, "omnijig open_assembly a.step --mesh-angle 5 --out fine.json");
    assert_true(number_at(part_in("fine.json", "slab"), "triangles") > 2 * number_at(part, "triangles"));
    assert_contains(refusal("open_assembly", "{'path': 'a.step', 'mesh_tolerance': 0}"), "mesh_tolerance");
}

TEST(names_in_any_script_stay_text) {
    static const char *const names[][2] = {{"\\X2\\8F74627F\\X0\\", "轴承"},
                                           {"\\X2\\D83DDD29\\X0\\ \\X4\\0001F529\\X0\\", "🔩 🔩"},
                                           {"Geh\\X\\E4use \\S\\V", "Gehäuse Ö"},
                                           {"\\PE\\\\S\\2\\S\\P\\S\\[", "Вал"},
                                           {"вал", "вал"},
                                           {"St\xfctze", "Stütze"},
                                           {"O''Ring; #5 /* \\\\", "O'Ring; #5 /* \\"},
                                           {"O'Ring", "O'Ring"},
                                           {"long\r\n name:1", "long name-1"}};
    StepSample *file = sample_begin(false);
    for (int i = 0; i < COUNT_OF(names); i++) {
        sample_product(file, names[i][0], wedge_item(file, rigid_identity(), 30 + i, 20, 1));
    }
    sample_save(file, "Ü ber.step");
    call("export", "{'assembly': 'Ü ber.step', 'path': 'again.step'}");
    for (int i = 0; i < COUNT_OF(names); i++) {
        assert_string_equal(string_at(document_at("Ü ber.step"), format("library.%d.library_id", i)), names[i][1]);
        assert_string_equal(string_at(document_at("again.step"), format("library.%d.library_id", i)), names[i][1]);
    }
    shell(1, "LC_ALL=C grep -q '[^ -~]' again.step");
}

TEST(a_lone_product_is_split_into_its_solids_but_one_in_an_assembly_is_not) {
    StepSample *file = sample_begin(false);
    const char *first = wedge_item(file, rigid_identity(), 30, 20, 1);
    SampleProduct both =
        sample_product(file, "both", format("%s%s", first, wedge_item(file, shift(50, 0, 0), 40, 20, 1)));
    sample_save(file, "lone.step");
    assert_json(opened("lone.step"), "{'components': 2, 'parts': 2}");
    sample_use(file, sample_product(file, "top", ""), both, "", rigid_identity());
    sample_save(file, "within.step");
    assert_json(opened("within.step"), "{'components': 1, 'parts': 1}");
    assert_bounds(opened("within.step"), vec(0, 0, 0), vec(90, 20, 10));
}

TEST(copies_stored_in_place_are_one_part_but_a_mirror_image_or_a_wider_hole_is_not) {
    StepSample *file = sample_begin(false);
    Rigid first = rigid_compose(shift(500, 40, 7), turn(10, 20, 30));
    Rigid second = rigid_compose(shift(-300, 0, 90), turn(100, -50, 3));
    sample_product(file, "a", wedge_item(file, first, 30, 20, 1.5));
    sample_product(file, "b", wedge_item(file, second, 30, 20, 1.5));
    sample_product(file, "mirrored", wedge_item(file, first, 20, 30, 1.5));
    sample_product(file, "wider", wedge_item(file, second, 30, 20, 1.51));
    sample_save(file, "a.step");
    assert_json(opened("a.step"), "{'components': 4, 'parts': 3}");
    assert_json(at(document_at("a.step"), "nodes.1"), "{'component_id': 'b-1', 'library_id': 'a'}");
    Vec3 corner = vec(30, 0, 10);
    assert_vec_near(placed_point("a.step", "b-1", rigid_apply(first, corner)), rigid_apply(second, corner), 1e-6);

    write_json("b.json", parse("{'library': [{'library_id': 'x', 'file': 'a.step', 'part': 'b'}], 'nodes': []}"));
    Box box = box_empty();
    for (int k = 0; k < 6; k++) {
        box = box_with(box, rigid_apply(second, vec(k % 3 == 1 ? 30 : 0, k % 3 == 2 ? 20 : 0, k < 3 ? 0 : 10)));
    }
    assert_bounds(part_in("b.json", "x"), box.low, box.high);
}

TEST(a_copy_that_lists_its_faces_in_another_order_is_the_same_part) {
    StepSample *file = sample_begin(false);
    Rigid place = rigid_compose(shift(-300, 0, 90), turn(100, -50, 3));
    sample_product(file, "a", wedge_item(file, rigid_identity(), 30, 20, 1.5));
    sample_product(file, "b", wedge_item(file, place, 30, 20, 1.5));
    sample_save(file, "a.step");
    shell(
        0,
        "tac a.step | sed -E '0,/CLOSED_SHELL/s/(CLOSED_SHELL[^#]*)(#[0-9]+),(.*)[)][)]/\\1\\3,\\2))/' | tac >b.step");
    shell(1, "cmp a.step b.step");
    assert_json(opened("b.step"), "{'components': 2, 'parts': 1}");
    assert_vec_near(placed_point("b.step", "b-1", vec(30, 0, 10)), rigid_apply(place, vec(30, 0, 10)), 1e-5);
}

TEST(mapped_items_place_products_and_bodies) {
    StepSample *file = sample_begin(true);
    SampleProduct wedge = sample_part(file, "wedge");
    int body = sample_put(file, "SHAPE_REPRESENTATION('',(#%d),#%d)", sample_wedge(file, shift(0, 0, 0), 40, 20, 1),
                          file->context);
    int mapped[2];
    for (int k = 0; k < 2; k++) {
        int map = sample_put(file, "REPRESENTATION_MAP(#%d,#%d)", file->origin, k ? body : wedge.shape);
        mapped[k] = sample_put(file, "MAPPED_ITEM('',#%d,#%d)", map, sample_frame(file, shift(k ? 100 : -100, 0, 0)));
    }
    SampleProduct top = sample_product(file, "top", format(",#%d,#%d", mapped[0], mapped[1]));
    sample_put(file, "NEXT_ASSEMBLY_USAGE_OCCURRENCE('','','',#%d,#%d,$)", top.definition, wedge.definition);
    sample_save(file, "a.step");
    assert_json(opened("a.step"), "{'components': 2}");
    assert_bounds(opened("a.step"), vec(-100, 0, 0), vec(140, 20, 10));
    assert_json(call("export", "{'assembly': 'a.step', 'path': 'b.step'}"), "{'exact_parts': 2}");
    assert_bounds(opened("b.step"), vec(-100, 0, 0), vec(140, 20, 10));
}

TEST(tessellated_solids_are_read) {
    StepSample *file = sample_begin(true);
    int points = sample_put(file, "COORDINATES_LIST('',4,((0.,0.,0.),(1.,0.,0.),(0.,1.,0.),(0.,0.,1.)))");
    int plain = sample_put(file, "TRIANGULATED_FACE('',#%d,3,(),$,(4,3,1),((1,2,3)))", points);
    int runs = sample_put(file, "COMPLEX_TRIANGULATED_FACE('',#%d,4,(),$,(),((1,3,2,4)),((1,2,4)))", points);
    sample_product(file, "corner", format(",#%d", sample_put(file, "TESSELLATED_SOLID('',(#%d,#%d),$)", plain, runs)));
    sample_save(file, "a.step");
    assert_json(part_in("a.step", "corner"), "{'closed': true, 'triangles': 4}");
    assert_near(number_at(part_in("a.step", "corner"), "volume"), pow(25.4, 3) / 6, 0.1);
}

TEST(what_is_left_out_is_noted_by_whichever_tool_opens_the_file) {
    StepSample *file = sample_begin(false);
    int faces = sample_wedge(file, shift(500, 0, 0), 30, 20, 1) - 1;
    int stray = sample_put(file, "SHELL_BASED_SURFACE_MODEL('',(#%d))", faces);
    SampleProduct top = sample_product(file, "top", "");
    sample_use(file, top,
               sample_product(file, "mixed", format(",#%d%s", stray, wedge_item(file, shift(0, 0, 0), 30, 20, 1))), "",
               shift(0, 0, 0));
    sample_use(file, top, sample_product(file, "skin", format(",#%d", stray)), "", shift(-500, 0, 20));
    sample_use(file, top, sample_product(file, "grease", ""), "", shift(0, 0, 0));
    sample_save(file, "a.step");
    assert_bounds(opened("a.step"), vec(0, 0, 0), vec(30, 20, 30));
    const char *notes = dumped(at(call("check_conflicts", "{'assembly': 'a.step'}"), "notes"));
    assert_contains(notes, "mixed");
    assert_contains(notes, "grease");
    assert_contains(notes, "no product");
    assert_null(at(call("check_conflicts", "{'assembly': '%s'}", open_path("a.step")), "notes"));
}

TEST(parts_in_other_files_are_found_as_windows_would_and_every_missing_one_is_named) {
    StepSample *file = sample_begin(true);
    SampleProduct top = sample_product(file, "top", "");
    sample_use(file, top, sample_external(file, "one", "Parts\\\\One.STEP"), "", shift(100, 0, 0));
    sample_use(file, top, sample_external(file, "two", "C:\\\\Users\\\\me\\\\two.stp"), "", shift(0, 0, 0));
    sample_save(file, "top.step");
    const char *message = refusal("open_assembly", "{'path': 'top.step'}");
    assert_contains(message, "One.STEP");
    assert_contains(message, "two.stp");
    save_part("parts/one.step", "one");
    save_part("two.stp", "two");
    assert_json(opened("top.step"), "{'components': 2, 'parts': 1}");
    assert_bounds(opened("top.step"), vec(0, 0, 0), vec(130, 20, 10));
}

TEST(damage_is_named_by_its_line) {
    save_part("a.step", "wedge");
    static const char *const cases[][2] = {
        {"head -c 3000", "cut short"},   {"sed '/^#30 /d'", "#30, which is not there"},
        {"sed '20s/(//'", "line 20"},    {"sed '20{p;s/(/((/;s/)/))/}'", "defined twice"},
        {"sed 1d", "not a STEP file"},   {"head -c 0", "empty"},
        {"sed /MANIFOLD/d", "not there"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        shell(0, "%s a.step >b.step", cases[i][0]);
        assert_contains(refusal("open_assembly", "{'path': 'b.step'}"), cases[i][1]);
    }
    shell(0, "(printf '\\357\\273\\277'; sed 's/$/\\r/; s/PLANE(/plane /; s/plane /&(/' a.step) >b.step");
    assert_bounds(opened("b.step"), vec(0, 0, 0), vec(30, 20, 10));
}

TEST(a_body_whose_frame_lacks_its_point_is_refused) {
    StepSample *file = sample_begin(false);
    int shape = sample_put(file, "SHAPE_REPRESENTATION('',(#%d),#%d)", sample_wedge(file, rigid_identity(), 30, 20, 1),
                           file->context);
    int map = sample_put(file, "REPRESENTATION_MAP(#%d,#%d)", file->origin, shape);
    int frame = sample_put(file, "AXIS2_PLACEMENT_3D('',#99999,$,$)");
    sample_product(file, "wedge", format(",#%d", sample_put(file, "MAPPED_ITEM('',#%d,#%d)", map, frame)));
    sample_save(file, "a.step");
    assert_contains(refusal("open_assembly", "{'path': 'a.step'}"), "wedge");
}

TEST(an_assembly_that_contains_itself_is_refused) {
    StepSample *file = sample_begin(false);
    SampleProduct loop = sample_part(file, "loop");
    sample_use(file, loop, loop, "", shift(1, 0, 0));
    sample_save(file, "a.step");
    assert_contains(refusal("open_assembly", "{'path': 'a.step'}"), "contain themselves");
    file = sample_begin(false);
    sample_external(file, "again", "./b.step");
    sample_save(file, "b.step");
    assert_contains(refusal("open_assembly", "{'path': 'b.step'}"), "contain themselves");
}

TEST(a_step_file_is_one_part_in_a_folder_or_a_library_and_keeps_its_own_unit) {
    save_part("parts/lib1.stp", "wedge");
    write_mesh("parts/cube.stl", cube_mesh(1));
    const char *folder = string_at(call("open_assembly", "{'path': 'parts', 'units': 'in'}"), "assembly");
    assert_bounds(part_in(folder, "lib1"), vec(0, 0, 0), vec(30, 20, 10));
    assert_near(number_at(part_in(folder, "cube"), "bounds.1.0"), 12.7, 1e-3);
    write_json("a.json",
               parse("{'nodes': [], 'library': [{'library_id': 'a', 'file': 'parts/lib1.stp', 'part': 'wedg'},"
                     "{'library_id': 'b', 'file': 'parts/lib1.stp', 'units': 'm'}]}"));
    const char *message = refusal("open_assembly", "{'path': 'a.json'}");
    assert_contains(message, "library[0].part");
    assert_contains(message, "did you mean \"wedge\"");
    assert_contains(message, "library[1].units");
}

TEST(a_folder_says_which_of_its_parts_is_a_whole_assembly) {
    save_part("single.step", "wedge");
    assert_null(at(opened("."), "notes"));
    StepSample *file = sample_begin(false);
    SampleProduct top = sample_product(file, "top", "");
    SampleProduct wedge = sample_part(file, "wedge");
    sample_use(file, top, wedge, "left", shift(0, 0, 0));
    sample_use(file, top, wedge, "right", shift(100, 0, 0));
    sample_save(file, "pair.step");
    assert_contains(string_at(opened("."), "notes.0"), "2 components; to have them apart, open pair.step");
}
