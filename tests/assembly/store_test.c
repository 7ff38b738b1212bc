#include "tests/support/test.h"

// Only root/ may be read. root-other/ holds a sound part and document.
static void begin_in_root(void) {
    write_mesh("root/in.stl", cube_mesh(2));
    write_mesh("root-other/out.stl", cube_mesh(4));
    write_json("root-other/out.json", new_document());
    session_begin((SessionDef){.base = scratch_path("root")});
}

static void assert_outside(const char *message) { assert_contains(message, "outside the folders"); }

static void write_document_using(const char *path, const char *file) {
    json_t *document = parse("{'library': [{'library_id': 'p', 'file': '%s'}], 'nodes': []}", file);
    add_node(document, "p-1", "p", rigid_identity());
    write_json(path, document);
}

static double volume_in(const char *assembly) {
    return number_at(call("describe_part", "{'assembly': '%s', 'library_id': 'p'}", assembly), "volume");
}

TEST(no_spelling_of_a_path_leaves_the_roots) {
    begin_in_root();
    shell(0, "cd root && ln -s ../root-other/out.stl file.stl && ln -s ../root-other folder");
    const char *const paths[] = {
        "../root-other/out.stl",    scratch_path("root-other/out.stl"), "file.stl",
        "folder/out.stl",           "missing/../folder/out.stl",        "folder/../root-other/out.stl",
        "../root-other/missing.stl"};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        assert_outside(refusal("open_assembly", "{'path': '%s'}", paths[i]));
        assert_outside(refusal("check_conflicts", "{'assembly': '%s'}", paths[i]));
        assert_outside(refusal("score", "{'assembly': 'in.stl', 'truth': '%s'}", paths[i]));
        write_document_using("root/a.json", paths[i]);
        assert_outside(refusal("open_assembly", "{'path': 'a.json'}"));
    }
    assert_outside(refusal("open_assembly", "{'path': 'folder/out.json'}"));
    assert_outside(refusal("open_assembly", "{'path': 'in.stl', 'library': 'folder'}"));
    assert_outside(refusal("open_assembly", "{'path': '.'}")); // the folder holds a link that leads out
}

TEST(links_and_dots_that_stay_inside_are_followed) {
    begin_in_root();
    shell(0, "cd root && mkdir sub && ln -s ../in.stl sub/link.stl && ln -s loop.stl loop.stl");
    assert_json(call("open_assembly", "{'path': '../root/sub/link.stl'}"), "{'components': 1}");
    assert_contains(refusal("open_assembly", "{'path': 'loop.stl'}"), "no such file");
}

TEST(a_second_root_is_readable_and_with_none_only_examples_are) {
    begin_in_root();
    session_begin((SessionDef){.roots = parse("['root', 'root-other']")});
    assert_json(call("open_assembly", "{'path': 'root-other/out.stl'}"), "{'components': 1}");
    session_begin((SessionDef){.roots = parse("[]")});
    assert_contains(refusal("open_assembly", "{'path': 'root/in.stl'}"), "--root");
    assert_non_null(open_path("example:bracket"));
}

TEST(a_part_that_becomes_a_link_leading_out_is_not_read_again) {
    begin_in_root();
    write_document_using("root/a.json", "in.stl");
    const char *handle = open_path("a.json");
    shell(0, "ln -sf ../root-other/out.stl root/in.stl");
    assert_outside(refusal("describe_part", "{'assembly': '%s'}", handle));
    assert_outside(refusal("describe_part", "{'assembly': 'a.json'}"));
}

TEST(a_part_file_that_changes_is_read_again) {
    write_mesh("p.stl", cube_mesh(2));
    write_document_using("a.json", "p.stl");
    const char *handle = open_path("a.json");
    assert_near(volume_in(handle), 8, 0);
    write_mesh("p.stl", cube_mesh(4));
    assert_near(volume_in(handle), 64, 0);
    assert_near(volume_in("a.json"), 64, 0);
}

TEST(a_changed_part_changes_the_conflicts) {
    json_t *document = new_document();
    add_part(document, "p", cube_mesh(2));
    add_node(document, "a", "p", rigid_identity());
    add_node(document, "b", "p", shift(3, 0, 0));
    const char *handle = open_document(document);
    assert_json(call("check_conflicts", "{'assembly': '%s'}", handle), "{'conflict_free': true}");
    write_mesh("parts/p.obj", cube_mesh(4));
    assert_json(call("check_conflicts", "{'assembly': '%s'}", handle), "{'pairs': [{'depth': 1}]}");
}

TEST(a_part_file_that_breaks_is_reported_until_it_is_mended) {
    write_mesh("p.obj", cube_mesh(2));
    write_document_using("a.json", "p.obj");
    const char *handle = open_path("a.json");
    write_text("p.obj", "v 1 2\n");
    assert_contains(refusal("check_conflicts", "{'assembly': '%s'}", handle), "line 1");
    shell(0, "rm p.obj");
    assert_contains(refusal("check_conflicts", "{'assembly': '%s'}", handle), "no such file");
    write_mesh("p.obj", cube_mesh(3));
    assert_near(volume_in(handle), 27, 0);
}

TEST(a_changed_document_is_read_again_by_path_but_a_handle_keeps_its_own) {
    write_mesh("small.stl", cube_mesh(2));
    write_mesh("large.stl", cube_mesh(4));
    write_document_using("a.json", "small.stl");
    const char *handle = open_path("a.json");
    write_document_using("a.json", "large.stl");
    assert_near(volume_in("a.json"), 64, 0);
    assert_near(volume_in(handle), 8, 0);
}

TEST(handles_are_independent_and_end_when_closed) {
    const char *first = open_path("example:bracket");
    const char *second = open_path("example:bracket");
    call("set_assembly", "{'assembly': '%s', 'nodes': []}", first);
    assert_true(count_at(document_at(second), "nodes") > 0);
    call("close_assembly", "{'assembly': '%s'}", first);
    assert_contains(refusal("get_assembly", "{'assembly': '%s'}", first), "open_assembly again");
    assert_contains(refusal("close_assembly", "{'assembly': '%s'}", first), "no open handle");
    assert_true(count_at(document_at(second), "nodes") > 0);
}

TEST(a_name_in_any_script_opens_and_one_in_another_encoding_says_so) {
    write_mesh("Мои 零件 (1)/Z\xc3\xa4hne oben.STL", cube_mesh(2));
    write_document_using("a.json", "Мои 零件 (1)/Z\xc3\xa4hne oben.STL");
    assert_near(volume_in("a.json"), 8, 0);
    assert_contains(refusal("open_assembly", "{'path': 'Мои 零件 (1)/Za\xcc\x88hne oben.STL'}"), "accents as separate");
    write_mesh("old/\xc7\xf3\xe1.stl", cube_mesh(2));
    assert_contains(refusal("open_assembly", "{'path': 'old'}"), "is not UTF-8; rename it");
}

TEST(a_fault_in_a_part_names_a_place_in_the_library_only_if_a_document_lists_it) {
    write_text("parts/p.obj", "v 1 2\n");
    write_text("cad/p.step", "no STEP");
    const char *const sources[] = {"parts/p.obj", "parts", "cad/p.step", "cad"};
    for (int i = 0; i < COUNT_OF(sources); i++) {
        const char *message = refusal("open_assembly", "{'path': '%s'}", sources[i]);
        assert_contains(message, "/p.");
        assert_lacks(message, "library[");
    }
    write_document_using("a.json", "parts/p.obj");
    assert_contains(refusal("open_assembly", "{'path': 'a.json'}"), "library[0].file (part \"p\")");
}

TEST(a_write_makes_missing_folders_but_none_outside_the_roots) {
    begin_in_root();
    call("export", "{'assembly': 'example:bracket', 'path': 'new/er/a.json'}");
    call("open_assembly", "{'path': 'new/er/a.json'}");
    shell(0, "ln -s ../nowhere root/dangling");
    const char *const paths[] = {"../new/a.stl", "gone/../../new/a.stl", "dangling/new/a.stl", "in.stl/a.stl",
                                 format("gone/too/%0300d.stl", 0)};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        refusal("export", "{'assembly': 'example:bracket', 'path': '%s'}", paths[i]);
    }
    assert_string_equal(shell(0, "ls . root").out, ".:\nroot\nroot-other\n\nroot:\ndangling\nin.stl\nnew\n");
    shell(0, "rm -r root");
    assert_contains(refusal("export", "{'assembly': 'example:bracket', 'path': 'a.stl'}"), "no folder");
}

TEST(a_replay_makes_its_folders_only_in_its_scratch) {
    session_begin((SessionDef){.log = scratch_path("log.jsonl")});
    call("export", "{'assembly': 'example:bracket', 'path': 'new/er/a.stl'}");
    call("get_assembly", "{'assembly': 'new/er/a.stl'}");
    session_end();
    shell(0, "rm -r new && omnijig replay log.jsonl && test ! -e new");
}
