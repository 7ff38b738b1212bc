#include "tests/support/test.h"

static const char *const ENDINGS[] = {"json", "stl", "obj", "glb", "urdf", "csv"};

static json_t *exported(const char *assembly, const char *path) {
    return call("export", "{'assembly': '%s', 'path': '%s'}", assembly, path);
}

static void assert_same_bounds(const char *a, const char *b) {
    const json_t *first = call("open_assembly", "{'path': '%s'}", a);
    const json_t *second = call("open_assembly", "{'path': '%s'}", b);
    assert_vec_near(vec_at(first, "bounds.0"), vec_at(second, "bounds.0"), 1e-3);
    assert_vec_near(vec_at(first, "bounds.1"), vec_at(second, "bounds.1"), 1e-3);
}

// A cube for each name, which is both the part's and the component's.
static const char *document_naming(const char *const *names, int count) {
    json_t *document = new_document();
    write_mesh("cube.stl", cube_mesh(2));
    for (int i = 0; i < count; i++) {
        json_push(at(document, "library"), json_pack("{s:s, s:s}", "library_id", names[i], "file", "cube.stl"));
        add_node(document, names[i], names[i], shift(3 * i, 0, 0));
    }
    return open_document(document);
}

TEST(each_format_opens_again_where_it_was) {
    json_t *document = new_document();
    add_part(document, "tripod", tripod_mesh());
    add_node(document, "a", "tripod", random_motion(&(Random){1}, 100));
    add_node(document, "b", "tripod", random_motion(&(Random){2}, 100));
    write_json("a.json", document);
    for (int i = 0; i < COUNT_OF(ENDINGS) - 1; i++) {
        assert_same_bounds("a.json", string_at(exported("a.json", format("copy.%s", ENDINGS[i])), "path"));
    }
    assert_json(call("open_assembly", "{'path': 'copy.glb'}"), "{'components': 2, 'parts': 1}");
}

TEST(a_document_takes_its_parts_along_and_its_mates_still_hold) {
    shell(0, "mkdir out");
    exported("example:pillow-block", "out/block.json");
    shell(0, "mv out moved");
    assert_lacks(read_text("moved/block.json"), "example:");
    const json_t *counts = at(call("mate_graph", "{'assembly': 'example:pillow-block'}"), "counts");
    assert_true(json_equal(counts, at(call("mate_graph", "{'assembly': 'moved/block.json'}"), "counts")));
}

TEST(a_document_of_an_imported_file_needs_that_file_no_more) {
    exported("example:bracket", "bracket.glb");
    exported("bracket.glb", "bracket.json");
    shell(0, "rm bracket.glb");
    assert_same_bounds("example:bracket", "bracket.json");
}

TEST(saving_a_document_over_itself_keeps_its_units_and_unknown_keys) {
    write_mesh("a.parts/pin.stl", cube_mesh(1));
    json_t *document = parse("{'library': [{'library_id': 'pin', 'file': 'a.parts/pin.stl', 'units': 'in', 'sku': 7}],"
                             " 'nodes': [], 'mine': 1}");
    add_node(document, "pin-1", "pin", rigid_identity());
    write_json("a.json", document);
    const char *handle = open_path("a.json");
    call("export", "{'assembly': '%s', 'path': 'a.json', 'overwrite': true}", handle);
    assert_true(json_equal(at(read_json("a.json"), "library"), at(document, "library")));
    assert_json(read_json("a.json"), "{'mine': 1}");
    assert_near(number_at(call("describe_part", "{'assembly': '%s', 'library_id': 'pin'}", handle), "area"), 3870.96,
                0.01);
}

TEST(no_file_is_replaced_without_overwrite_and_a_refusal_leaves_nothing) {
    for (int i = 0; i < COUNT_OF(ENDINGS); i++) {
        write_text(format("mine.%s", ENDINGS[i]), "mine");
        assert_contains(refusal("export", "{'assembly': 'example:bracket', 'path': 'mine.%s'}", ENDINGS[i]),
                        "overwrite");
    }
    write_text("new.parts/nut.obj", "mine");
    assert_contains(refusal("export", "{'assembly': 'example:bracket', 'path': 'new.json'}"), "nut.obj' exists");
    assert_string_equal(shell(0, "find . -type f ! -name '.std*' | xargs cat").out, "mineminemineminemineminemine");
    call("export", "{'assembly': 'example:bracket', 'path': 'new.json', 'overwrite': true}");
    assert_same_bounds("example:bracket", "new.json");
}

TEST(a_full_disk_leaves_the_old_files_as_they_were) {
    exported("example:bracket", "a.json");
    const char *before = shell(0, "find . | sort; cat a.json a.parts/* | cksum").out;
    for (int i = 0; i < 2; i++) { // its first parts are under the limit, and its last is over
        json_t *document = new_document();
        add_part(document, "base", cube_mesh(1));
        add_part(document, "ball", ball_mesh(1, 64));
        write_json("other.json", document);
        assert_contains(
            shell(2, "ulimit -f 16; omnijig export other.json --path %s.json --overwrite", i ? "a" : "b").err,
            "cannot write");
    }
    assert_string_equal(shell(0, "rm -r other.json parts; find . | sort; cat a.json a.parts/* | cksum").out, before);
}

TEST(nothing_is_written_outside_the_roots) {
    shell(0, "mkdir root outside && cd root && ln -s ../outside door && ln -s ../outside a.parts && "
             "ln -s ../outside/gone.stl dangling.stl");
    session_begin((SessionDef){.base = scratch_path("root")});
    const char *const paths[] = {"../outside/a.stl", "door/a.glb", "a.json"};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        assert_contains(refusal("export", "{'assembly': 'example:bracket', 'path': '%s', 'overwrite': true}", paths[i]),
                        "outside the folders");
    }
    refusal("export", "{'assembly': 'example:bracket', 'path': 'dangling.stl'}");
    call("export", "{'assembly': 'example:bracket', 'path': 'dangling.stl', 'overwrite': true}");
    assert_string_equal(shell(0, "ls -A outside").out, "");
}

TEST(a_wrong_request_says_what_would_do) {
    assert_contains(refusal("export", "{'assembly': 'example:bracket', 'path': 'a.dwg'}"), ".glb");
    write_mesh("parts/p.stl", cube_mesh(5));
    assert_contains(refusal("export", "{'assembly': 'parts', 'path': 'a.stl'}"), "nothing is placed");
    assert_json(exported("parts", "a.JSON"), "{'files': 2}");
}

static const char *const ODD_NAMES[] = {"=cmd|'/c calc'!A1",
                                        "../../up",
                                        "<a b=\"c\">&amp;",
                                        "two\nlines\\",
                                        "Pin",
                                        "pin",
                                        "nul",
                                        ".",
                                        "-rf",
                                        "a\001",
                                        "a\002",
                                        "齿轮 ü",
                                        "$(touch x)"};

TEST(odd_names_stay_text_in_every_format) {
    const char *handle = document_naming(ODD_NAMES, COUNT_OF(ODD_NAMES));
    shell(0, "mkdir out");
    for (int i = 0; i < COUNT_OF(ENDINGS); i++) {
        exported(handle, format("out/a.%s", ENDINGS[i]));
    }
    assert_string_equal(shell(0, "LC_ALL=C ls -A out/a.meshes | tr '\\n' ' '").out,
                        "Pin.stl _._.._up.stl _.stl __touch_x_.stl _a_b__c___amp_.stl _cmd___c_calc__A1.stl _nul.stl "
                        "_rf.stl a_-2.stl a_.stl pin-2.stl two_lines_.stl 齿轮_ü.stl ");
    assert_true(json_equal(at(document_at("out/a.json"), "nodes"), at(document_at(handle), "nodes")));
    assert_string_equal(shell(0, "grep -c '^o ' out/a.obj; grep -vc '^[ovf] ' out/a.obj").out, "13\n1\n");
    assert_same_bounds("out/a.json", "out/a.obj");
    const char *tree = shell(0, "check_urdf out/a.urdf").out;
    assert_contains(tree, "has 12 child(ren)");
    assert_contains(tree, ODD_NAMES[2]);
    const json_t *rows = json_loads(shell(0, "python3 -c 'import csv, json; print(json.dumps([row[\"part\"] for row in "
                                             "csv.DictReader(open(\"out/a.csv\", encoding=\"utf-8-sig\"))]))'")
                                        .out,
                                    0, NULL);
    for (int i = 0; i < COUNT_OF(ODD_NAMES); i++) {
        assert_string_equal(json_string_value(json_at(rows, i)),
                            format("%s%s", strchr("=-", *ODD_NAMES[i]) ? "'" : "", ODD_NAMES[i]));
    }
    json_decref((json_t *)rows);
}

TEST(the_bill_counts_and_measures_the_parts_that_are_placed) {
    json_t *document = new_document();
    add_part(document, "spare", cube_mesh(1));
    add_part(document, "bar", box_mesh(vec(0, 0, 0), vec(2, 30, 4)));
    add_node(document, "left", "bar", rigid_identity());
    add_node(document, "right", "bar", turn(10, 20, 30));
    exported(open_document(document), "bill.csv");
    assert_string_equal(read_text("bill.csv"),
                        "item,part,quantity,length_mm,width_mm,height_mm,volume_mm3,area_mm2,components\r\n"
                        "1,\"bar\",2,30,4,2,240,376,\"left, right\"\r\n");
}

TEST(assimp_reads_the_meshes_in_their_units_and_glb_with_y_up) {
    json_t *document = new_document();
    add_part(document, "bar", box_mesh(vec(0, 0, 0), vec(10, 20, 40)));
    add_node(document, "a", "bar", rigid_identity());
    add_node(document, "b", "bar", shift(100, 0, 0));
    const char *handle = open_document(document);
    const char *const cases[][2] = {{"a.stl", "(110.000000 20.000000 40.000000)"},
                                    {"a.obj", "(110.000000 20.000000 40.000000)"},
                                    {"a.glb", "(0.110000 0.040000 0.000000)"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        exported(handle, cases[i][0]);
        assert_contains(shell(0, "assimp info %s | grep 'Maximum point'", cases[i][0]).out, cases[i][1]);
    }
}

TEST(a_replay_writes_nothing) {
    session_begin((SessionDef){.log = "logs/log.jsonl"});
    exported("example:bracket", "a.urdf");
    refusal("export", "{'assembly': 'example:bracket', 'path': 'a.urdf'}");
    session_end();
    assert_contains(shell(0, "rm -r a.urdf a.meshes && omnijig replay logs/log.jsonl").out, "2 calls, all the same");
    assert_string_equal(shell(0, "ls").out, "logs\n");
}
