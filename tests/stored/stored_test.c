// The folder 0.1.0 was written by that release, and is never made again: what users stored then must work today.
// A release that changes a format adds a folder of its own.
#include "tests/support/test.h"

static const struct {
    const char *folder, *flags, *episode;
} RUNS[] = {
    {"runs/script", "--tasks tasks --setting full --agent script:script.json --repeats 2", "scissors/full/2"},
    {"runs/model", "--tasks tasks --setting ref-obj --agent 'cmd:cat replies.jsonl'", "scissors/ref-obj/1"},
    {"runs/part", "--tasks part-tasks --setting part-code --agent script:part-script.jsonl", "bracket/part-code/1"},
};

static void copy_stored(void) { shell(0, "cp -R '%s/.' .", source_path("tests/stored/0.1.0")); }

// Without what differs from one release or one playing to the next.
static json_t *lasting_summary(const char *path) {
    json_t *summary = read_json(path);
    json_object_del(summary, "omnijig");
    json_object_del(at(summary, "all"), "effort");
    json_object_del(at(summary, "parsed"), "effort");
    return summary;
}

TEST(a_document_opens_whole_and_its_mates_still_name_features) {
    copy_stored();
    assert_json(document_at("scissors.json"), dumped(read_json("scissors.json")));
    assert_json(call("mate_graph", "{'assembly': 'scissors.json'}"), "{'counts': {'held': 5, 'not_checkable': 0}}");
}

TEST(building_the_tasks_again_keeps_them) {
    copy_stored();
    assert_contains(shell(0, "omnijig tasks build scissors.json --seed stored --out tasks").out, "kept from before");
}

TEST(logs_trajectories_and_runs_replay) {
    copy_stored();
    assert_contains(shell(0, "omnijig replay logs/server.jsonl").out, "12 calls, all the same");
    assert_contains(shell(0, "omnijig replay logs/episode.jsonl").out, "3 calls, all the same");
    assert_contains(shell(0, "omnijig replay trajectory/episode.json").out, "5 calls, all the same");
    for (int i = 0; i < COUNT_OF(RUNS); i++) {
        shell(0, "omnijig replay %s", RUNS[i].folder);
    }
}

TEST(a_served_episode_resumes_and_is_graded) {
    copy_stored();
    session_begin((SessionDef){.task = "tasks/scissors", .setting = "full", .log = "logs/episode.jsonl"});
    assert_int_equal(count_at(call("get_assembly", "{}"), "nodes"), 3);
    call("submit", "{}");
    session_end();
    shell(0, "omnijig grade logs/episode.jsonl --tasks tasks --out graded");
    assert_json(
        read_json("graded/summary.json"),
        "{'ended': {'submitted': 1}, 'all': {'paper': {'pa': {'mean': 1}}, 'effort': {'rounds': {'mean': 2}}}}");
}

TEST(runs_are_reported_with_their_episodes) {
    copy_stored();
    for (int i = 0; i < COUNT_OF(RUNS); i++) {
        shell(0, "omnijig report %s --out summary.json", RUNS[i].folder);
        assert_json(lasting_summary("summary.json"),
                    dumped(lasting_summary(format("%s/summary.json", RUNS[i].folder))));
        const char *page = shell(0, "omnijig report %s --format html", RUNS[i].folder).out;
        assert_contains(page, "data:image/png");
        assert_lacks(page, "not shown");
    }
}

TEST(runs_resume_under_another_version_and_come_to_the_same_summary) {
    copy_stored();
    for (int i = 0; i < COUNT_OF(RUNS); i++) {
        const char *run = RUNS[i].folder;
        json_t *stored = lasting_summary(format("%s/summary.json", run));
        shell(0, "sed -i 's/\"0.1.0\"/\"0.0.1\"/' %s/run.json && omnijig run %s --out %s", run, RUNS[i].flags, run);
        assert_false(file_exists(format("%s/%s/unfinished-1.jsonl", run, RUNS[i].episode)));
        shell(0, "sed -i '$d' %s/%s/transcript.jsonl && omnijig run %s --out %s", run, RUNS[i].episode, RUNS[i].flags,
              run);
        assert_true(file_exists(format("%s/%s/unfinished-1.jsonl", run, RUNS[i].episode)));
        assert_json(lasting_summary(format("%s/summary.json", run)), dumped(stored));
    }
}

TEST(shards_that_two_versions_played_are_one_run) {
    copy_stored();
    shell(0, "mkdir -p runs/later/scissors/full && mv runs/script/scissors/full/2 runs/later/scissors/full && "
             "sed 's/\"0.1.0\"/\"9.0.0\"/' runs/script/run.json >runs/later/run.json && "
             "omnijig report runs/script runs/later --out summary.json");
    assert_json(read_json("summary.json"), "{'episodes': 2, 'missing': 0}");
}
