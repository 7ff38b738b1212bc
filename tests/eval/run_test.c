#include "tests/support/tasks.h"
#include "tests/support/test.h"

// Returns the outcome of the task `t`.
static json_t *run(const char *setting, const char *agent) {
    shell(0, "omnijig run --tasks tasks --setting %s --agent %s --out run", setting, agent);
    json_t *records = read_records(format("run/t/%s/1/transcript.jsonl", setting));
    return json_at(records, json_count(records) - 1);
}

TEST(the_oracle_scores_perfectly_and_is_labelled) {
    build_task("t");
    assert_json(run("full", "builtin:oracle"), "{'ended': 'submitted', 'components': 3, 'score': {'paper': {'pos_acc': "
                                               "1, 'pair_f1': 1}, 'aligned': {'scd': 0}}}");
    assert_json(read_json("run/summary.json"), "{'given_truth': true}");
    assert_json(call("score", "{'assembly': 'run/t/full/1/prediction.json', 'truth': 'tasks/t/truth.json'}"),
                "{'paper': {'pa': 1}}");
}

TEST(metrics_that_the_mate_graph_gives_away_are_null) {
    build_task("t");
    assert_json(run("mg-color", "builtin:oracle"),
                "{'score': {'paper': {'pos_acc': 1, 'part_id': null, 'pair_f1': null}}}");
}

TEST(a_turn_is_a_round_and_the_last_valid_prediction_is_scored) {
    json_t *truth = build_task("t");
    write_json("script.json",
               parse("[[{'nodes': %s}, {'nodes': %s}, {'tool': 'check_conflicts'}], %s, {'nodes': [{}]}]", two_nodes(1),
                     two_nodes(2), dumped(truth)));
    assert_json(
        run("full", "script:script.json"),
        "{'ended': 'agent_stopped', 'rounds': 3, 'predictions': 3, 'valid_predictions': 2, 'faults': [{'round': 3}],"
        " 'score': {'paper': {'pos_acc': 1}}, 'by_round': [{'round': 1}, {'round': 2, 'paper': {'pos_acc': 1}}]}");
    assert_json(read_records("run/t/full/1/transcript.jsonl"),
                "[{'round_rule': 'turn'}, {'type': 'model_call'}, {'round': 1}, {'round': 1}, {'round': 1},"
                " {'type': 'model_call'}, {'round': 2}, {'type': 'model_call'}, {'round': 3}, {'type': 'outcome'}]");
    assert_contains(shell(0, "omnijig replay run").out, "5 calls, all the same");
}

TEST(turns_after_the_tenth_are_not_played) {
    build_task("t");
    const char *script = "";
    for (int round = 1; round <= 12; round++) {
        script = format("%s{\"nodes\": %s}\r\n\n", script, two_nodes(round));
    }
    write_text("script.jsonl", script);
    assert_json(run("2dvis", "script:script.jsonl"), "{'ended': 'round_limit', 'rounds': 10}");
    assert_near(number_at(read_json("run/t/2dvis/1/prediction.json"), "nodes.1.pose.position.x"), 10, 0);
}

TEST(a_second_run_keeps_finished_episodes_and_replays_unfinished_ones) {
    write_json("scripts/a.json", build_task("a"));
    build_task("t");
    write_text("scripts/t.json", "[]");
    assert_json(run("full", "script:scripts"), "{'rounds': 0, 'score': {'paper': {'pos_acc': 0}}}");
    const char *finished = read_text("run/a/full/1/transcript.jsonl");
    shell(0, "sed -i '$d' run/t/full/1/transcript.jsonl");
    assert_json(run("full", "script:scripts"), "{'ended': 'agent_stopped'}");
    assert_string_equal(read_text("run/a/full/1/transcript.jsonl"), finished);
    assert_true(file_exists("run/t/full/1/unfinished-1.jsonl"));
    write_text("scripts/a.json", "[]");
    assert_contains(shell(2, "omnijig run --tasks tasks --setting full --agent script:scripts --out run").err,
                    "another --out");
    assert_contains(shell(2, "omnijig run --tasks tasks --setting 2dvis --agent script:scripts --out run").err,
                    "another --out");
}

TEST(a_bad_run_says_what_to_mend_and_writes_nothing) {
    build_task("t");
    write_text("bad.jsonl", "{\"tool\": \"submit\"}\n{oops\n");
    write_text("empty.jsonl", "\r\n");
    write_text("odd.json", "[{\"name\": \"submit\"}]");
    const char *const cases[][2] = {
        {"--tasks tasks --setting fullest --agent builtin:oracle", "expected one of same-color"},
        {"--tasks tasks --setting full --agent nobody", "script:FILE"},
        {"--tasks tasks --setting full --agent script:none.json", "no such script"},
        {"--tasks tasks --setting full --agent script:bad.jsonl", "line 2"},
        {"--tasks tasks --setting full --agent script:empty.jsonl", "it is empty"},
        {"--tasks tasks --setting full --agent script:odd.json", "turn 1: expected a call"},
        {"--tasks parts --setting full --agent builtin:oracle", "holds no document"},
        {"--tasks example:gearbox --setting ful --agent builtin:oracle", "expected one of"},
        {"--tasks tasks --setting full --agent builtin:oracle --shard 0/4", "from 1 to N"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(shell(2, "omnijig run %s --out run", cases[i][0]).err, cases[i][1]);
        assert_false(file_exists("run"));
    }
}
