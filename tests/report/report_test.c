#include "tests/support/records.h"
#include "tests/support/test.h"

// For a CSV with no comma inside the cells up to this one. Rows count from 1.
static const char *csv_cell(const char *csv, int row, const char *heading) {
    const char *headings = format(",%.*s,", (int)strcspn(csv, "\n"), csv);
    const char *place = strstr(headings, format(",%s,", heading));
    assert_that(place, "no column %s in %s", heading, csv);
    for (int r = 0; r < row; r++) {
        csv += strcspn(csv, "\n") + 1;
        assert_that(*csv, "no row %d", row);
    }
    for (; headings < place; headings++) {
        csv += *headings == ',' ? strcspn(csv, ",") + 1 : 0;
    }
    return format("%.*s", (int)strcspn(csv, ",\n"), csv);
}

#define assert_cell(csv, row, heading, wanted) assert_string_equal(csv_cell(csv, row, heading), wanted)

static const char *report(const char *words) { return shell(0, "omnijig report %s", words).out; }

// Tasks differ widely, and `gain` is added to each.
static void write_graded_run(const char *run, const char *settings, int tasks, double gain) {
    write_run(run, settings);
    for (int t = 0; t < tasks; t++) {
        write_scored(run, format("t%d", t), 1, 0.1 * t + gain);
    }
}

TEST(the_columns_are_the_papers_with_the_aligned_ones_beside_them) {
    write_graded_run("agentic", "{}", 3, 0);
    write_graded_run("once", "{'setting': 'color-view'}", 3, 0);
    const char *start =
        "{Tasks} & {ID-NR (\\%) ↑} & {ID-R (\\%) ↑} & {Pos@10mm (\\%) ↑} & {Rot@10° (\\%) ↑} & {CD (mm) ↓} & "
        "{PA (\\%) ↑} & {PairF1 (\\%) ↑} & {TypeAcc (\\%) ↑} & {GSim (\\%) ↑} & {C-Free (\\%) ↑} & "
        "{SCD (mm) ↓} & {PosErr (mm) ↓} & ";
    assert_contains(report("agentic --format latex"), format("%s{Step ↓} & {RT (s) ↓} & {PR (\\%%) ↑} \\\\", start));
    assert_contains(report("once --format latex"), format("%s{RT (s) ↓} & {PR (\\%%) ↑} \\\\", start));
    assert_contains(report("agentic --format markdown"), "| CD (mm) ↓ paper | CD (mm) ↓ aligned |");
    assert_contains(report("agentic"), "CD (mm) ↓       9.0 [6.5, 11.5]");
    report("agentic --out T.CSV");
    assert_cell(read_text("T.CSV"), 1, "aligned_pos_acc_pct", "10");
    assert_cell(read_text("T.CSV"), 1, "paper_cd_mm_high", "11.4842");
    assert_cell(read_text("T.CSV"), 1, "paper_gsim_pct", "");
    assert_cell(read_text("T.CSV"), 1, "runtime_s", "3");
}

TEST(failures_give_rows_over_all_and_over_parsed_tasks) {
    write_run("run", "{'tasks': 5}");
    write_scored("run", "a", 1, 1);
    write_episode("run", "b", 1, NULL, parse("{'ended': 'model_failure', 'valid_predictions': 0}"));
    write_episode("run", "c", 1, NULL, parse("{'ended': 'provider_failure', 'valid_predictions': 0}"));
    const char *csv = report("run --format csv");
    assert_cell(csv, 1, "paper_pos_acc_pct", "50");
    assert_cell(csv, 2, "over", "\"parsed\"");
    assert_cell(csv, 2, "paper_pos_acc_pct", "100");
    assert_contains(report("run"), "1 of 3 episodes are left out");
    assert_contains(report("run"), "it lacks 2 of its episodes");
    assert_cell(report("run --format csv --table effort"), 1, "provider_failures", "1");
    assert_cell(report("run --format csv --table episodes"), 3, "paper_pos_acc_pct", "");
}

TEST(shards_are_merged_and_runs_that_share_episodes_are_not) {
    write_graded_run("whole", "{}", 4, 0);
    shell(0, "cp -r whole one && mkdir two && cp one/run.json two && mv one/t1 one/t2 two");
    assert_string_equal(report("two one --format markdown"), report("whole --format markdown"));
    assert_string_equal(report("two one --format json"), report("whole --format json"));
    assert_cell(report("whole one --format csv"), 2, "model", "\"model in one\"");
}

TEST(pairing_finds_a_small_gain_that_the_two_intervals_hide) {
    write_graded_run("a", "{}", 9, 0);
    write_graded_run("b", "{'agent': 'other'}", 8, 0.05);
    const char *scores = report("a b --format csv");
    assert_true(strtod(csv_cell(scores, 2, "paper_pos_acc_pct_low"), NULL) < 40);
    const char *paired = report("a b --format csv --table comparison");
    assert_cell(paired, 1, "tasks", "8");
    assert_cell(paired, 1, "difference", "5");
    assert_cell(paired, 1, "b_better", "8");
    assert_cell(paired, 1, "favours", "\"B\"");
    assert_contains(csv_cell(paired, 3, "difference"), "-0.5");
    assert_cell(paired, 3, "favours", "\"B\"");
    assert_cell(paired, 5, "favours", "\"\"");
    assert_contains(paired, "Step");
}

TEST(namesakes_and_rounds_of_another_rule_are_not_compared) {
    write_graded_run("a", "{}", 3, 0);
    write_graded_run("b", "{'round_rule': 'change'}", 3, 0);
    shell(0, "for run in a b; do sed -i \"1s/{/{\\\"inputs\\\":{\\\"x\\\":\\\"$run\\\"},/\" $run/t0/full/1/*; done");
    const char *paired = report("a b --table comparison");
    assert_lacks(paired, "Step");
    assert_contains(paired, "B is model, full (rounds by change)");
    assert_contains(paired, "not their files: 1 of the tasks");
    assert_cell(report("a b --format csv --table comparison"), 1, "tasks", "2");
}

TEST(an_episode_keeps_its_score_after_its_last_change) {
    write_run("run", "{}");
    write_episode("run", "a", 1, NULL,
                  parse("{'rounds': 1, 'components': 3, 'score': {'aligned': {'pos_acc': 0.5}},"
                        " 'by_round': [{'round': 1, 'aligned': {'pos_acc': 0.5}}]}"));
    write_episode("run", "b", 1, NULL,
                  parse("{'rounds': 3, 'components': 25, 'score': {'aligned': {'pos_acc': 0.25}}, 'by_round':"
                        " [{'round': 2, 'aligned': {'pos_acc': 1}}, {'round': 3, 'aligned': {'pos_acc': 0.25}}]}"));
    const char *rounds = report("run --format csv --table rounds");
    assert_cell(rounds, 1, "aligned_pos_acc_pct", "25");
    assert_cell(rounds, 2, "aligned_pos_acc_pct", "75");
    assert_cell(rounds, 3, "aligned_pos_acc_pct", "37.5");
    assert_cell(rounds, 3, "playing", "1");
    const char *sizes = report("run --format csv --table components");
    assert_cell(sizes, 2, "components", "\"20–29\"");
    assert_cell(sizes, 2, "aligned_pos_acc_pct", "25");
}

TEST(time_is_split_between_the_model_and_each_tool) {
    write_run("run", "{}");
    write_episode("run", "a", 1,
                  parse("[{'type': 'model_call', 'runtime_ms': 2400},"
                        " {'type': 'tool_call', 'tool': 'render', 'runtime_ms': 200, 'error': 'no'},"
                        " {'type': 'tool_call', 'tool': 'render', 'runtime_ms': 400}]"),
                  parse("{}"));
    const char *time = report("run --format csv --table time");
    assert_cell(time, 1, "share_pct", "80");
    assert_cell(time, 2, "each_ms", "300");
    assert_cell(time, 2, "errors", "1");
}

TEST(a_name_stays_text_and_the_truth_is_labelled_in_every_format) {
    write_graded_run("run", "{'agent': '=1|<b>\\\\input{x}%_\\u001b[2J\\n\\u202e[a](http://b)', 'given_truth': true}",
                     2, 0);
    const char *const cases[][2] = {
        {"text", "=1|<b>\\input{x}%_ [2J  [a](http://b) (given the truth)"},
        {"csv", "\"'=1|<b>\\input{x}%_ [2J  [a](http://b) (given the truth)\""},
        {"markdown", "| =1\\|\\<b\\>\\\\input{x}%\\_ \\[2J  \\[a\\](http\\://b) (given the truth) |"},
        {"latex",
         "{=1\\textbar{}\\textless{}b\\textgreater{}\\textbackslash{}input\\{x\\}\\%\\_ [2J  [a](http://b) (given"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        const char *text = report(format("run --format %s", cases[i][0]));
        assert_contains(text, cases[i][1]);
        assert_lacks(text, "\033");
    }
}

TEST(the_page_takes_no_picture_from_outside_the_episode) {
    shell(0, "omnijig render example:bracket --size 32 --path private.png");
    write_run("run", "{}");
    write_episode("run", "a", 1, parse("[{'type': 'tool_call', 'images': [{'file': 'link.png'}]}]"), parse("{}"));
    shell(0, "ln -s \"$PWD/private.png\" run/a/full/1/link.png");
    assert_lacks(report("run --format html"), "id=\"picture-");
    shell(0, "cp --remove-destination private.png run/a/full/1/link.png");
    assert_contains(report("run --format html"), "id=\"picture-");
    assert_contains(report("run --format html --megabytes 0"), "holds 0 of the 1 episodes");
}

// Its last round has the right size and the wrong shape, and so is not the best.
static void write_part(const char *task, double complexity, double tree_score) {
    const char *best = format("{'final': %g, 'iou': 0.9, 'hausdorff': 2}", tree_score);
    write_episode(
        "parts", task, 1, NULL,
        parse("{'rounds': 3, 'complexity': {'composite': %g}, 'score': {'paper': %s, 'surface': %s}, 'by_round':"
              " [{'round': 1, 'form': 'drawing', 'paper': null, 'surface': null},"
              "  {'round': 2, 'form': 'tree', 'paper': %s, 'surface': %s, 'complexity': {'composite': 7}},"
              "  {'round': 3, 'form': 'tree', 'paper': {'final': 1}, 'surface': {'final': 0.95, 'iou': 0.1}}]}",
              complexity, best, best, best, best));
}

TEST(parts_are_reported_by_input_type_and_against_complexity) {
    write_run("parts", "{'setting': 'part', 'interactive': true}");
    write_part("a", 10, 0.9);
    write_part("b", 300, 0.3);
    write_part("c", 20, 0.6);
    const char *forms = report("parts --format csv");
    assert_cell(forms, 1, "model", "\"model with a person\"");
    assert_cell(forms, 1, "input_type", "\"3 Views\"");
    assert_cell(forms, 1, "surface_final", "0");
    assert_cell(forms, 1, "paper_hausdorff_mm", "");
    assert_cell(forms, 2, "paper_final", "0.6");
    assert_cell(report("parts --format csv --table rounds"), 3, "surface_final", "0.6");
    assert_cell(report("parts --format csv --table complexity"), 2, "candidate_complexity", "7");
    assert_contains(report("parts --table complexity"), "is -1.00, over 3 parts");
    assert_contains(report("parts --format latex"), "xticklabels={{3 Views},{Geometric Structure}}");
}

TEST(a_bad_request_says_what_to_mend_and_writes_nothing) {
    write_graded_run("run", "{}", 1, 0);
    const char *const cases[][2] = {
        {"nowhere --out r.html", "is not a run"},         {"run --out r.pdf", "ends in .html"},
        {"run --table score --out r.html", "one of"},     {"run --table comparison --out r.html", "two runs"},
        {"run --task t7 --out r.html", "no task \"t7\""}, {"run --out run/run.json/r.html", "cannot make the folder"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_contains(shell(2, "omnijig report %s", cases[i][0]).err, cases[i][1]);
        assert_false(file_exists("r.html"));
    }
}
