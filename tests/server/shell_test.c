#include "server/command.h"
#include "tests/support/test.h"
#include "tools/tools.h"

static void write_cubes(const char *path, double apart) {
    json_t *document = new_document();
    add_part(document, "cube", cube_mesh(10));
    add_node(document, "a", "cube", rigid_identity());
    add_node(document, "b\033[31m", "cube", shift(apart, 0, 0));
    write_json(path, document);
}

static void assert_help_names(const char *command, const Param *params) {
    assert_contains(shell(0, "omnijig").out, command);
    const char *help = shell(0, "omnijig %s --help", command).out;
    assert_string_equal(shell(0, "omnijig help %s", command).out, help);
    for (; params->name; params++) {
        char *flag = format("--%s", params->name);
        for (char *line = strchr(flag, '_'); line; line = strchr(line, '_')) {
            *line = '-';
        }
        assert_contains(help, flag);
    }
}

TEST(help_names_every_command_tool_and_flag) {
    for (const Command *const *command = COMMANDS; *command; command++) {
        assert_help_names((*command)->name, (*command)->params);
    }
    for (const Tool *const *tool = TOOLS; *tool; tool++) {
        assert_help_names((*tool)->name, (*tool)->params);
    }
    assert_contains(shell(0, "omnijig --version").out, "omnijig ");
}

TEST(the_exit_status_tells_a_fault_from_an_error) {
    write_cubes("clear.json", 11);
    write_cubes("clash.json", 9);
    assert_string_equal(shell(0, "omnijig check_conflicts clear.json").err, "");
    assert_json(parse("%s", shell(1, "omnijig check_conflicts clash.json").out), "{'pairs': [{'depth': 1}]}");
    shell(1, "omnijig check_conflicts clear.json --clearance 2");
    assert_string_equal(shell(2, "omnijig check_conflicts missing.json").out, "");
    assert_contains(shell(2, "omnijig check_conflicts clear.json >/dev/full").err, "cannot write");
}

TEST(flags_have_several_spellings) {
    write_cubes("a.json", 9);
    const char *wanted = shell(1, "omnijig check_conflicts --assembly a.json --suggest_fixes true --json").out;
    assert_contains(wanted, "translate");
    assert_string_equal(shell(1, "omnijig check-conflicts --suggest-fixes a.json").out, wanted);
    assert_string_equal(shell(1, "omnijig check_conflicts --suggest-fixes=true --assembly=a.json").out, wanted);
}

TEST(a_wrong_command_line_says_how_to_mend_it) {
    const char *const cases[][2] = {
        {"check_conflict", "did you mean \"check_conflicts\""},
        {"tasks", "tasks build"},
        {"check_conflicts", "assembly: required"},
        {"check_conflicts example:bracket --tolerence 1", "did you mean \"tolerance\""},
        {"check_conflicts example:bracket --tolerance", "needs a value"},
        {"check_conflicts example:bracket --tolerance -1", "from 0"},
        {"check_conflicts example:bracket --tolerance 0,5", "expected a number"},
        {"check_conflicts example:bracket --limit 1 --limit 2", "given twice"},
        {"check_conflicts example:bracket example:gearbox", "belongs to no flag"},
        {"check_conflicts example:bracket --out x.json", "redirect"},
        {"edit_assembly example:bracket --edits @none.json", "none.json"},
        {"edit_assembly example:bracket --edits '[{op: 1}]'", "JSON"},
        {"open_assembly example:bracket --out part.stl", "writes a .json file"},
        {"render example:bracket --size 32 --out a.jpg", "writes a .png file"},
        {"open_assembly '~/a.json'", "not a plain path"},
        {"open_assembly file:///a.json", "not a plain path"},
        {"check_conflicts ''", "not a plain path"},
        {"submit", "episode"},
        {"serve --task x", "go together"},
        {"serve --task x --setting full", "--log"},
        {"serve --task x --setting full --log y", "not a task"},
        {"serve --root missing", "not a folder"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(shell(2, "omnijig %s", cases[i][0]).err, cases[i][1]);
    }
}

TEST(a_changed_document_is_saved_with_paths_that_work_from_its_new_folder) {
    write_cubes("a.json", 9);
    write_json("edits.json", parse("[{'op': 'move', 'component': 'a', 'by': [-1, 0, 0]}]"));
    const char *before = read_text("a.json");
    assert_contains(shell(0, "omnijig edit_assembly a.json --edits @edits.json").err, "not saved");
    assert_string_equal(read_text("a.json"), before);
    shell(0, "mkdir sub; omnijig edit_assembly a.json --edits @edits.json --out sub/b.json");
    assert_json(read_json("sub/b.json"), "{'library': [{'file': '../parts/cube.obj'}]}");
    shell(0, "omnijig check_conflicts sub/b.json");
    shell(1, "omnijig set_assembly sub/b.json --nodes @a.json --out c.json && omnijig check_conflicts c.json");
}

TEST(a_file_that_lacks_the_list_asked_for_is_refused) {
    write_cubes("a.json", 9);
    write_text("other.json", "{\"mates\": []}");
    assert_contains(shell(2, "omnijig set_assembly a.json --nodes @a.json --edges @other.json").err, "--edges");
}

TEST(a_picture_goes_to_out) {
    shell(0, "omnijig render example:bracket --size 64 --rotation-deg -30,0,45 --out a.png");
    assert_memory_equal(read_text("a.png"), "\x89PNG", 4);
}

TEST(a_table_passes_no_control_characters_to_the_terminal) {
    write_cubes("a.json", 9);
    const char *table = shell(1, "omnijig check_conflicts a.json --table").out;
    assert_contains(table, "conflict_free: no");
    assert_contains(table, "[31m");
    assert_lacks(table, "\033");
}

TEST(the_demo_starts_wrong_ends_right_and_replays) {
    assert_contains(shell(0, "omnijig demo --out demo").out, "Round 1");
    assert_contains(read_text("demo/run/pillow-block/full/1/transcript.jsonl"), "\"conflict_free\":false");
    assert_json(
        call("score", "{'assembly': 'demo/run/pillow-block/full/1/prediction.json', 'truth': 'demo/task/truth.json'}"),
        "{'aligned': {'pos_acc': 1, 'rot_acc': 1, 'inventory_exact': true, 'conflict_free': true}}");
    shell(0, "omnijig replay demo/run");
    assert_contains(read_text("demo/report.html"), "demo (given the truth)");
}

TEST(help_on_a_first_word_lists_its_commands) {
    const char *help = shell(0, "omnijig tasks --help").out;
    assert_contains(help, "tasks build");
    assert_contains(help, "tasks generate");
    assert_null(strstr(help, "atif"));
    assert_contains(shell(2, "omnijig task --help").err, "no command");
}

TEST(out_makes_missing_folders) {
    shell(0, "omnijig open_assembly example:bracket --out new/er/a.json && omnijig get_assembly new/er/a.json");
    shell(0, "omnijig render example:bracket --size 64 --out other/a.png && test -s other/a.png");
}
