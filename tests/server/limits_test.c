// Past each limit in docs/limits.md the refusal names it, within a cap on memory and processor time.
#include "tests/support/mates.h"
#include "tests/support/test.h"

// A sanitizer reserves terabytes at its start.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CAPS "ulimit -t 60; "
#else
#define CAPS "ulimit -t 10; ulimit -d 400000; export OMNIJIG_THREADS=2; "
#endif

#define PING "echo '{\"jsonrpc\":\"2.0\",\"id\":7,\"method\":\"ping\"}'"
#define TETRA "v 0 0 0\nv 4 0 0\nv 0 5 0\nv 0 0 6\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"

static const char *repeated(const char *piece, int times) {
    size_t size = strlen(piece);
    char *text = NEW(char, size *(size_t)times + 1);
    for (size_t at = 0; at < size * (size_t)times; at++) {
        text[at] = piece[at % size];
    }
    return keep(text, free);
}

static const char *refusal_of_file(const char *name, const char *content) {
    if (content) {
        write_text(name, content);
    }
    return shell(2, CAPS "omnijig get_assembly %s", name).err;
}

TEST(a_message_that_is_too_long_or_too_full_is_refused_and_the_next_is_answered) {
    write_text("full", format("[%s0]\n", repeated("{},", 6000000)));
    const char *out = shell(0, CAPS "{ head -c 135000000 /dev/zero; echo; cat full; " PING "; } | omnijig serve").out;
    assert_contains(out, "128 MiB");
    assert_contains(out, "limit of 10000000 values");
    assert_contains(out, "\"id\":7,\"result\"");
    assert_contains(refusal_of_file("full.json", read_text("full")), "limit of 10000000 values");
}

// Each answer repeats its id, and so fills the pipe.
TEST(calls_stay_in_the_pipe_while_their_answers_are_not_read) {
    write_text("call",
               format("{\"jsonrpc\":\"2.0\",\"method\":\"tools/call\",\"id\":\"%s\"}\n", repeated("a", 1 << 20)));
    assert_string_equal(shell(0, "{ for i in $(seq 40); do cat call; done; touch sent; } | omnijig serve | "
                                 "{ sleep 2; ls; wc -l; }")
                            .out,
                        "call\n40\n");
}

TEST(nesting_counts_brackets_outside_strings) {
    const char *document = "{\"library\": [], \"nodes\": [], \"a\": \"\\\"%s\", \"b\": %s%s}";
    write_text("a.json", format(document, repeated("[", 999), repeated("[", 255), repeated("]", 255)));
    call("get_assembly", "{'assembly': 'a.json'}");
    assert_contains(refusal_of_file("a.json", format(document, "", repeated("[", 256), repeated("]", 256))),
                    "limit of 256 levels");
}

TEST(no_nesting_in_a_call_or_a_file_makes_the_log_unreadable) {
    session_begin((SessionDef){.log = scratch_path("log.jsonl")});
    for (int depth = 255; depth <= 2047; depth += 2047 - 255) {
        const char *nested = format("%s%s", repeated("[", depth), repeated("]", depth));
        write_text("a.json", format("{\"library\": [], \"nodes\": [], \"b\": %s}", nested));
        reply_to("get_assembly", "{'assembly': 'a.json', 'limit': 0}");
        refusal("set_assembly", "{'assembly': 'a.json', 'nodes': '%s'}", nested);
    }
    call("open_assembly", "{'path': 'example:bracket'}");
    Error err = {0};
    json_t *records = transcript_read("log.jsonl", &err);
    assert_ok(json_count(records) == 6, err);
    json_decref(records);
}

TEST(a_document_has_limits_on_components_mates_and_ids) {
    assert_contains(refusal_of_file("a.json", format("{\"library\": [], \"nodes\": [%s0]}", repeated("0,", 200000))),
                    "200001 components are over the limit");
    assert_contains(refusal_of_file("a.json", format("{\"library\": [], \"nodes\": [], \"edges\": [%s0]}",
                                                     repeated("0,", 1000000))),
                    "1000001 mates are over the limit");
    assert_contains(refusal_of_file("a.json", format("{\"library\": [{\"library_id\": \"%s\"}]}", repeated("a", 1001))),
                    "library[0].library_id: it is longer than the limit");
}

TEST(a_pattern_cannot_multiply_past_the_limits) {
    write_text("t.obj", TETRA);
    const char *edit = CAPS "omnijig edit_assembly t.obj --out a.json --edits '["
                            "{\"op\": \"pattern\", \"component\": \"t-1\", \"count\": 21, \"by\": [9, 0, 0]}, %s"
                            "{\"op\": \"pattern\", \"components\": [%s], \"count\": 9999, \"by\": [0, 9, 0]}]'";
    const char *all = "\"t-1\"";
    const char *mates = "";
    for (int i = 2; i <= 21; i++) {
        all = format("%s, \"t-%d\"", all, i);
    }
    for (int i = 0; i < 110; i++) {
        mates = format("%s{\"op\": \"mate\", \"component\": \"t-%d\", \"to\": \"t-%d\", \"mate_type\": \"lock\"},",
                       mates, 1 + i % 10, 11 + i / 10 % 10);
    }
    assert_contains(shell(2, edit, "", all).err, "limit of 200000 components");
    assert_contains(shell(2, edit, mates, format("%.*s", (int)(strrchr(all, ',') - all), all)).err,
                    "limit of 1000000 mates");
}

TEST(a_pile_of_components_is_refused_by_every_tool_that_lists_pairs_and_is_still_scored) {
    write_text("t.obj", TETRA);
    const char *face = feature_near("t.obj", "t", "plane", vec(1, 1, 0));
    shell(0,
          "omnijig edit_assembly t.obj --out pile.json --edits "
          "'[{\"op\": \"pattern\", \"component\": \"t-1\", \"count\": 10000, \"by\": [0, 0, 0]}, "
          "{\"op\": \"mate\", \"component\": \"t-2:%s\", \"to\": \"t-1:%s\", \"mate_type\": \"hinge\"}]'",
          face, face);
    const char *tools[] = {"check_conflicts", "mate_graph", "snap --out b.json",
                           "solve_mates --joint 0 --sweep true --out b.json"};
    for (int i = 0; i < COUNT_OF(tools); i++) {
        assert_contains(shell(2, CAPS "omnijig %s --assembly pile.json", tools[i]).err, "over 5000000 pairs");
    }
    assert_contains(shell(0, CAPS "omnijig score pile.json --truth t.obj").out, "\"conflict_free\":false");
}

TEST(a_mesh_has_limits_on_bytes_triangles_and_corners) {
    const char *ply = "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nelement face %d\n"
                      "property list int int vertex_indices\nend_header\n0\n50001%s\n";
    const char *zeros = repeated(" 0", 50001);
    shell(0, "truncate -s 3G a.stl; printf 'OFF\\n0 50000001 0\\n%%50000001s' > a.off");
    assert_contains(refusal_of_file("a.stl", NULL), "limit of 2 GiB");
    assert_contains(refusal_of_file("a.off", NULL), "over 50000000 triangles");
    write_text("face", format("f%s", repeated(" 1", 50000)));
    shell(0, "yes \"$(cat face)\" | head -n 1001 >a.obj");
    assert_contains(shell(2, "omnijig get_assembly a.obj").err, "over 50000000 triangles");
    assert_contains(refusal_of_file("a.ply", format(ply, 50000001, "")), "over 50000000 triangles");
    assert_contains(refusal_of_file("a.ply", format(ply, 1, zeros)), "over 50000 corners");
    assert_contains(refusal_of_file("a.off", format("OFF\n1 1 0\n0 0 0\n50001%s\n", zeros)), "over 50000 corners");
    assert_contains(refusal_of_file("a.obj", format("v 0 0 0\nf%s\n", repeated(" 1", 50001))), "over 50000 corners");
    assert_contains(
        refusal_of_file("a.stl", format("solid\nfacet normal\n%sendfacet\n", repeated("vertex 0 0 0\n", 50001))),
        "over 50000 corners");
}

TEST(a_file_that_lies_about_its_size_allocates_nothing) {
    char stl[134] = {[80] = 0, 0, 0, 2};
    write_bytes("a.stl", stl, sizeof stl);
    assert_contains(refusal_of_file("a.stl", NULL), "declares 33554432 triangles but it holds 1");
    assert_contains(refusal_of_file("a.ply", "ply\nformat binary_little_endian 1.0\nelement vertex 2000000000\n"
                                             "property float x\nend_header\n0000"),
                    "cut short");
    assert_contains(refusal_of_file("a.off", "OFF\n2000000000 40000000 0\n0 0 0\n"), "expected a count");
    assert_contains(refusal_of_file("a.obj", "v 0 0 0\nf 1 2 500000000\n"), "no vertex 2");
}

TEST(a_picture_has_a_largest_size) {
    assert_contains(shell(2, CAPS "omnijig render example:bracket --size 100000 --out a.png").err, "2000");
}

TEST(a_handle_past_the_limit_is_refused_until_one_is_closed) {
    write_text("t.obj", TETRA);
    const char *first = open_path("t.obj");
    for (int i = 1; i < MAX_HANDLES; i++) {
        open_path("t.obj");
    }
    assert_contains(refusal("open_assembly", "{'path': 't.obj'}"), "10000");
    call("close_assembly", "{'assembly': '%s'}", first);
    open_path("t.obj");
}
