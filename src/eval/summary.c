#include "eval/summary.h"

#include "base/version.h"
#include "eval/measures.h"

#include <math.h>
#include <unistd.h>

// The means over some of a run's episodes.
typedef struct {
    int episodes, tasks, last_task;
    Estimate estimates[MOST_MEASURES];
} Means;

typedef struct {
    const json_t *settings;
    const Measure *measures;
    bool given_truth, has_tokens;
    int tasks, episodes, unfinished;
    json_t *ended; // a count for each cause
    double tokens[2];
    Estimate parse_rate;
    Means all, parsed;
} Summing;

static void means_count(Means *means, int task) {
    means->tasks += !means->episodes++ || task != means->last_task;
    means->last_task = task;
}

static void means_add(Means *means, const Measure *measures, const Result *result) {
    means_count(means, result->task_number);
    for (int m = 0; measures[m].key; m++) {
        estimate_add(&means->estimates[m], result->task_number, measure_in_outcome(&measures[m], result->outcome));
    }
}

static json_t *means_json(const Means *means, const Measure *measures) {
    json_t *json = json_pack("{s:i, s:i}", "tasks", means->tasks, "episodes", means->episodes);
    json_object_update_new(json, measures_json(measures, means->estimates));
    return json;
}

static bool add_result(void *context, const Result *result, Error *err) {
    Summing *summing = context;
    const char *rule = json_string_at(result->header, "round_rule");
    const char *run_rule = json_string_at(summing->settings, "round_rule");
    if (rule && run_rule && !string_equal(rule, run_rule)) {
        return error_set(err, "'%s' counts rounds by %.20s and its run by %.20s, and the two cannot be pooled",
                         result->folder, rule, run_rule);
    }
    summing->given_truth |= json_is_true(json_object_get(json_object_get(result->header, "agent"), "given_truth"));
    summing->tasks = result->task_number + 1;
    summing->episodes++;
    const json_t *outcome = result->outcome;
    const char *ended = json_string_at(outcome, "ended");
    if (!outcome) {
        summing->unfinished++;
    } else if (!ended) {
        return error_set(err, "the outcome in '%s' does not say how the episode ended", result->folder);
    } else {
        json_tally(summing->ended, ended);
    }
    summing->has_tokens |= json_is_object(json_object_get(outcome, "tokens"));
    summing->tokens[0] += json_number_or(json_object_get(outcome, "tokens"), "input", 0);
    summing->tokens[1] += json_number_or(json_object_get(outcome, "tokens"), "output", 0);
    if (result_counts(result)) {
        estimate_add_tries(&summing->parse_rate, result->task_number, json_number_or(outcome, "valid_predictions", 0),
                           json_number_or(outcome, "predictions", 0));
        means_add(&summing->all, summing->measures, result);
        if (outcome_is_parsed(outcome)) {
            means_add(&summing->parsed, summing->measures, result);
        }
    }
    return true;
}

static json_t *summing_json(const Summing *summing) {
    const json_t *settings = summing->settings;
    int missing =
        (int)(json_number_or(settings, "tasks", 0) * json_number_or(settings, "repeats", 0)) - summing->episodes;
    return json_pack(
        "{s:i, s:s, s:O, s:b, s:O*, s:O, s:O?, s:O?, s:i, s:i, s:i, s:i, s:i, s:i, s:O, s:{s:o, s:o}, s:o, s:o, s:o}",
        "format", SUMMARY_FORMAT, "omnijig", OMNIJIG_VERSION, "agent", json_object_get(settings, "agent"),
        "given_truth", summing->given_truth, "interactive", json_object_get(settings, "interactive"), "setting",
        json_object_get(settings, "setting"), "round_rule", json_object_get(settings, "round_rule"), "repeats",
        json_object_get(settings, "repeats"), "tasks", summing->tasks, "episodes", summing->episodes, "missing",
        missing > 0 ? missing : 0, "unfinished", summing->unfinished, "model_failures",
        (int)json_number_or(summing->ended, "model_failure", 0), "provider_failures",
        (int)json_number_or(summing->ended, "provider_failure", 0), "ended", summing->ended, "tokens", "input",
        json_exact(summing->has_tokens ? summing->tokens[0] : NAN), "output",
        json_exact(summing->has_tokens ? summing->tokens[1] : NAN), "parse_rate",
        estimate_json(&summing->parse_rate, SCALE_SHARE), "all", means_json(&summing->all, summing->measures), "parsed",
        means_json(&summing->parsed, summing->measures));
}

static json_t *shared_settings(const Strings *folders, Error *err) {
    json_t *settings = results_settings(folders->items[0], err);
    for (int i = 1; settings && i < folders->count; i++) {
        json_t *other = results_settings(folders->items[i], err);
        if (!other || (!results_settings_agree(settings, other) &&
                       !error_set(err, "'%s' and '%s' have different settings, so they are not shards of one run",
                                  folders->items[0], folders->items[i]))) {
            json_decref(settings);
            settings = NULL;
        }
        json_decref(other);
    }
    return settings;
}

json_t *summary_of(const Strings *folders, Error *err) {
    json_t *settings = shared_settings(folders, err);
    if (!settings) {
        return NULL;
    }
    const char *setting = json_string_at(settings, "setting");
    Summing *summing = NEW(Summing, 1);
    summing->settings = settings;
    summing->measures = measures_of(setting);
    summing->given_truth = json_is_true(json_object_get(settings, "given_truth"));
    summing->ended = json_object();
    summing->parse_rate.pooled = true;
    json_t *summary = results_visit(folders, setting, add_result, summing, err) ? summing_json(summing) : NULL;
    json_decref(summing->ended);
    free(summing);
    json_decref(settings);
    return summary;
}

json_t *summary_write(const char *run, Error *err) {
    // Shards take turns, or one that read the folder early could write last.
    int lock = folder_lock(run, err);
    if (lock < 0) {
        return NULL;
    }
    json_t *summary = summary_of(&(Strings){(char **)&run, 1}, err);
    char *path = path_join(run, "summary.json");
    if (summary && !json_write_file(path, summary, err)) {
        json_decref(summary);
        summary = NULL;
    }
    free(path);
    close(lock);
    return summary;
}
