#include "tests/support/test.h"

#define LINK(name, geometry) "<link name='" name "'><visual><geometry>" geometry "</geometry></visual></link>\n"
#define JOINT(type, parent, child, more)                                                                               \
    "<joint name='" child "-joint' type='" type "'><parent link='" parent "'/><child link='" child "'/>" more          \
    "</joint>\n"
#define CUBE "<box size='0.01 0.01 0.01'/>"

static const char *robot_at(const char *path, const char *body) {
    write_text(path, format("<?xml version='1.0'?>\n<robot name='r'>\n%s</robot>\n", body));
    return path;
}

static json_t *opened(const char *body) { return call("open_assembly", "{'path': '%s'}", robot_at("r.urdf", body)); }
static const char *refused(const char *body) {
    return refusal("open_assembly", "{'path': '%s'}", robot_at("r.urdf", body));
}

static const char *mesh_link(const char *file, const char *more) {
    return format(LINK("a", "<mesh filename='%s' %s/>"), file, more);
}

static double volume_of(const char *part) {
    return number_at(call("describe_part", "{'assembly': 'r.urdf', 'library_id': '%s'}", part), "volume");
}

TEST(primitives_have_their_sizes_in_mm) {
    opened("<link name='a'><visual><geometry><box size='0.01 0.02 0.03'/></geometry></visual>"
           "<visual><geometry><cylinder radius='0.01' length='0.05'/></geometry></visual>"
           "<visual><geometry><sphere radius='0.01'/></geometry></visual>"
           "<visual><geometry><capsule radius='0.01' length='0.05'/></geometry></visual>"
           "<collision><geometry><mesh filename='never-read.stl'/></geometry></collision></link>");
    assert_near(volume_of("box-10x20x30"), 6000, 1e-6);
    assert_near(volume_of("cylinder-20x50"), 5000 * M_PI, 60);
    assert_near(volume_of("sphere-20"), 4000 * M_PI / 3, 30);
    assert_near(volume_of("capsule-20x50"), 5000 * M_PI + 4000 * M_PI / 3, 90);
}

TEST(a_mesh_is_scaled_before_it_is_placed_and_may_be_mirrored) {
    write_mesh("p.stl", box_mesh(vec(1, 2, 3), vec(2, 4, 6)));
    const json_t *result = opened("<link name='a'><visual><origin xyz='0 0 0.1' rpy='0 0 1.5707963267949'/><geometry>"
                                  "<mesh filename='p.stl' scale='0.001 -0.002 0.003'/></geometry></visual></link>");
    assert_vec_near(vec_at(result, "bounds.0"), vec(4, 1, 109), 1e-4);
    assert_vec_near(vec_at(result, "bounds.1"), vec(8, 2, 118), 1e-4);
}

TEST(meshes_may_be_obj_dae_or_glb) {
    write_mesh("p.obj", cube_mesh(0.02));
    shell(0, "assimp export p.obj p.dae && assimp export p.obj p.glb -fglb2");
    for (const char *const *file = (const char *const[]){"p.obj", "p.dae", "p.glb", NULL}; *file; file++) {
        assert_vec_near(vec_at(opened(mesh_link(*file, "")), "bounds.1"), vec(10, 10, 10), 1e-4);
    }
}

TEST(meshes_are_found_by_the_paths_that_people_write) {
    write_mesh("ws/src/arm-main/meshes/my part.STL", cube_mesh(0.02));
    write_mesh("ws/src/other/meshes/my part.STL", cube_mesh(0.04));
    const char *const files[] = {"package://arm/meshes/my part.STL",
                                 "package://meshes/my part.stl",
                                 "../meshes/my part.STL",
                                 "meshes\\my part.STL",
                                 "file://$(find arm)/meshes/my part.STL",
                                 "file:///home/someone/arm/meshes/my%20part.STL",
                                 "C:\\Users\\someone\\arm\\meshes\\my part.STL",
                                 format("file://%s", scratch_path("ws/src/other/meshes/my part.STL")),
                                 "package://other/meshes/my part.STL"};
    for (int i = 0; i < COUNT_OF(files); i++) {
        const char *path = robot_at("ws/src/arm-main/urdf/r.urdf", mesh_link(files[i], ""));
        assert_near(number_at(call("open_assembly", "{'path': '%s'}", path), "bounds.1.0"), i < 7 ? 10 : 20, 1e-4);
    }
}

TEST(every_missing_mesh_is_named_and_none_is_read_outside_the_roots) {
    const char *message =
        refused(LINK("a", "<mesh filename='package://p/one.stl'/>") LINK("b", "<mesh filename='two.dae'/>"));
    assert_contains(message, "line 3: the mesh \"package://p/one.stl\"");
    assert_contains(message, "line 4: the mesh \"two.dae\"");
    write_mesh("secret/p.stl", cube_mesh(1));
    shell(0, "mkdir root && ln -s ../secret/p.stl root/link.stl");
    session_begin((SessionDef){.base = scratch_path("root")});
    const char *const files[] = {"../secret/p.stl", "link.stl", scratch_path("secret/p.stl"), "package://secret/p.stl"};
    for (int i = 0; i < COUNT_OF(files); i++) {
        robot_at("root/r.urdf", mesh_link(files[i], ""));
        assert_contains(refusal("open_assembly", "{'path': 'r.urdf'}"), i < 3 ? "outside the folders" : "roots");
    }
}

// The world and the elbow have no geometry.
#define ARM                                                                                                            \
    "<link name='world'/><link name='elbow'/>" LINK("hand", CUBE) LINK("base", CUBE) LINK("arm", CUBE)                 \
        JOINT("prismatic", "elbow", "hand",                                                                            \
              "<axis xyz='0 0 -2'/><limit lower='0' upper='0.04' effort='3' velocity='1'/>"                            \
              "<mimic joint='arm-joint' multiplier='0.02'/>") JOINT("fixed", "world", "base", "<origin xyz='0 0 1'/>") \
            JOINT("revolute", "base", "arm",                                                                           \
                  "<origin xyz='0.1 0 0' rpy='1.5707963267949 0 0'/><axis xyz='0 1 0'/>"                               \
                  "<limit lower='-1' upper='2' effort='1' velocity='1'/>")                                             \
                JOINT("fixed", "arm", "elbow", "<origin xyz='0.2 0 0'/>")

#define MIMICKED_MM (20 * M_PI / 2) // how far the hand slides as the arm turns a quarter

static Vec3 hand_after(const char *handle, int joint, double value) {
    assert_json(
        call("solve_mates", "{'assembly': '%s', 'joint': %d, 'value': %g, 'fixed': ['base']}", handle, joint, value),
        "{'solved': true}");
    return node_pose(document_at(handle), "hand").translation;
}

TEST(joints_are_mates_that_hold_and_can_be_driven_within_their_limits) {
    const char *handle = string_at(opened(ARM), "assembly");
    assert_json(call("mate_graph", "{'assembly': '%s'}", handle),
                "{'counts': {'held': 2, 'violated': 0, 'not_checkable': 0}}");
    assert_json(document_at(handle), "{'edges': [{'mate_type': 'MateHinge', 'name': 'arm-joint', 'min': -57.29578},"
                                     " {'mate_type': 'MateSlider', 'target_component': 'arm', 'max': 40}]}");
    assert_vec_near(hand_after(handle, 1, 30), vec(300, 30, 1000), 1e-3);
    assert_vec_near(hand_after(handle, 0, 90), vec(100 - MIMICKED_MM, 200, 1000), 1e-3);
    assert_contains(refusal("solve_mates", "{'assembly': '%s', 'joint': 0, 'value': 120}", handle), "min and max");
}

TEST(a_robot_keeps_its_base_and_joints_through_an_export) {
    opened(ARM);
    assert_json(call("export", "{'assembly': 'r.urdf', 'path': 'copy.urdf'}"), "{'base': 'base'}");
    assert_contains(read_text("copy.urdf"), "<mimic joint=\"arm-joint\" multiplier=\"0.02\" offset=\"0\"/>");
    assert_contains(read_text("copy.urdf"), "lower=\"0\" upper=\"0.04\" effort=\"3\"");
    assert_vec_near(hand_after(open_path("copy.urdf"), 0, 90), vec(100 - MIMICKED_MM, 200, 1000), 1e-3);
}

TEST(what_is_left_out_is_said) {
    const char *notes = dumped(
        at(opened(LINK("a", CUBE) "<link name='ghost'><collision><geometry>" CUBE "</geometry></collision></link>" LINK(
               "b", CUBE) JOINT("continuous", "a", "ghost", "") JOINT("continuous", "ghost", "b", "")),
           "notes"));
    assert_contains(notes, "only collision geometry");
    assert_contains(notes, "ghost-joint");
    assert_json(opened("<link name='a'><collision><geometry>" CUBE "</geometry></collision></link>"),
                "{'components': 1}");
}

TEST(a_file_as_people_save_it_reads_as_a_clean_one) {
    const char *const starts[] = {"\xef\xbb\xbf<?xml version='1.0'?>\r\n",
                                  "\n <!-- ---- \xe9 --><?xml version='1.0' encoding='GB2312'?>"};
    for (int i = 0; i < COUNT_OF(starts); i++) {
        write_text(
            "R.URDF",
            format(
                "%s<robot name='r' xmlns:xacro='x'>" LINK(
                    "a", "<box size=' 0,02\r\n2e-2, .02 '/>") "<transmission><joint name='j'/></transmission></robot>",
                starts[i]));
        assert_vec_near(vec_at(call("open_assembly", "{'path': 'R.URDF'}"), "bounds.1"), vec(10, 10, 10), 1e-9);
    }
}

TEST(names_keep_their_letters_in_any_encoding_or_the_file_is_refused) {
    const char *save = "echo \"<?xml version='1.0' encoding='%s'?><robot name='r'>" LINK(
        "Z\xc3\xa4hne", CUBE) "</robot>\" | iconv -f UTF-8 -t %s >r.urdf";
    const char *const readable[][2] = {{"UTF-16", "UTF-16"}, {"ISO-8859-1", "ISO-8859-1"}, {"UTF-16", "UTF-8"}};
    for (int i = 0; i < COUNT_OF(readable); i++) {
        shell(0, save, readable[i][0], readable[i][1]);
        assert_string_equal(string_at(document_at("r.urdf"), "nodes.0.component_id"), "Z\xc3\xa4hne");
    }
    const char *const declared[] = {"UTF-8", "CP850"};
    for (int i = 0; i < COUNT_OF(declared); i++) {
        shell(0, save, declared[i], "CP850");
        assert_contains(refusal("open_assembly", "{'path': 'r.urdf'}"), "not UTF-8");
    }
}

TEST(a_fault_names_its_cause) {
    const char *const cases[][2] = {
        {"<xacro:include filename='a'/>", "run `xacro"},
        {LINK("a", "<sphere radius='${r}'/>"), "run `xacro"},
        {"<link name='a'>\n", "line 4: not valid XML"},
        {LINK("a", "<box size='1 1'/>"), "line 3: <box size>: expected three numbers"},
        {LINK("a", "<sphere radius='nan'/>"), "expected a number"},
        {LINK("a", "<cone/>"), "<cone>"},
        {LINK("a", CUBE) LINK("a", CUBE), "two links"},
        {LINK("base", CUBE) LINK("b", CUBE) JOINT("fixed", "bsae", "b", ""), "did you mean \"base\""},
        {LINK("a", CUBE) LINK("b", CUBE) JOINT("fixed", "a", "b", "") JOINT("fixed", "b", "a", ""), "loop"},
        {LINK("a", CUBE) LINK("b", CUBE) JOINT("revolute", "a", "b", "<axis xyz='0 0 0'/>"), "axis"},
        {"<link name='a'/>", "no solids"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(refused(cases[i][0]), cases[i][1]);
    }
    assert_contains(refusal("open_assembly", "{'path': '%s'}", robot_at("r.urdf.xacro", cases[0][0])), "run `xacro");
}
