#include "report/runs.h"

#include "eval/part_task.h"
#include "eval/setting.h"
#include "eval/summary.h"

#include <math.h>

// Adds the folder to the run if it is another of its shards.
static bool joins(Run *run, const char *folder, const json_t *settings) {
    json_t *own = results_settings(run->folders.items[0], &(Error){0});
    bool agree = results_settings_agree(own, settings);
    json_decref(own);
    PUSH(run->folders, string_copy(folder));
    if (agree && !results_overlap(&run->folders, json_string_at(settings, "setting"))) {
        return true;
    }
    free(run->folders.items[--run->folders.count]);
    return false;
}

static bool add_folder(Runs *runs, const char *folder, Error *err) {
    json_t *settings = results_settings(folder, err);
    bool joined = false;
    for (int i = 0; settings && !joined && i < runs->count; i++) {
        joined = joins(&runs->items[i], folder, settings);
    }
    if (settings && !joined) {
        PUSH(*runs, (Run){0});
        PUSH(runs->items[runs->count - 1].folders, string_copy(folder));
    }
    json_decref(settings);
    return settings != NULL;
}

static void describe(Run *run) {
    run->setting = json_string_at(run->summary, "setting");
    run->round_rule = json_string_at(run->summary, "round_rule");
    run->round_rule = run->round_rule ? run->round_rule : "";
    run->of_parts = setting_is_of_parts(run->setting);
    run->measures = measures_of(run->setting);
    const Setting *setting = setting_find(run->setting, &(Error){0});
    run->one_shot = !run->of_parts && setting && setting_rounds(setting) == 1;
    run->given_truth = json_is_true(json_object_get(run->summary, "given_truth"));
    run->agent = string_printf("%s%s%s", json_string_at(run->summary, "agent"),
                               json_is_true(json_object_get(run->summary, "interactive")) ? " with a person" : "",
                               run->given_truth ? " (given the truth)" : "");
    run->protocol =
        string_printf("%s%s", run->setting, string_equal(run->round_rule, "change") ? " (rounds by change)" : "");
}

// Its last name is enough unless the other's is the same.
static char *telling_folder(const Run *run, const Run *twin) {
    char *own = path_absolute(run->folders.items[0]);
    char *other = path_absolute(twin->folders.items[0]);
    char *name = string_copy(string_equal(path_name(own), path_name(other)) ? run->folders.items[0] : path_name(own));
    free(own);
    free(other);
    return name;
}

static void give_name(const Runs *runs, Run *run) {
    char *folder = NULL;
    for (const Run *other = runs->items; other < runs->items + runs->count; other++) {
        if (other != run && string_equal(other->agent, run->agent) && string_equal(other->protocol, run->protocol) &&
            !string_equal(folder, run->folders.items[0])) {
            free(folder);
            folder = telling_folder(run, other);
        }
    }
    run->model = folder ? string_printf("%s in %s", run->agent, folder) : string_copy(run->agent);
    run->name = string_printf("%s, %s", run->model, run->protocol);
    free(folder);
}

bool runs_open(const Strings *folders, Runs *runs, Error *err) {
    for (int i = 0; i < folders->count; i++) {
        if (!add_folder(runs, folders->items[i], err)) {
            return false;
        }
    }
    for (int i = 0; i < runs->count; i++) {
        if (!(runs->items[i].summary = summary_of(&runs->items[i].folders, err))) {
            return false;
        }
        describe(&runs->items[i]);
    }
    for (int i = 0; i < runs->count; i++) {
        give_name(runs, &runs->items[i]);
    }
    return true;
}

bool runs_open_concluded(const char *folder, Runs *runs, Error *err) {
    if (!add_folder(runs, folder, err) || !(runs->items->summary = summary_write(folder, err))) {
        return false;
    }
    describe(runs->items);
    give_name(runs, runs->items);
    return true;
}

static bool add_episode(void *context, const Result *result, Error *err) {
    Run *run = context;
    const json_t *outcome = result->outcome;
    const json_t *complexity = json_object_get(outcome, "complexity");
    const char *ended = json_string_at(outcome, "ended");
    Played played = {.task = string_copy(result->task),
                     .folder = string_copy(result->folder),
                     .ended = string_copy(ended ? ended : "unfinished"),
                     .task_number = result->task_number,
                     .repeat = result->repeat,
                     .counts = result_counts(result),
                     .inputs = results_inputs_hash(json_object_get(result->header, "inputs")),
                     .components = measure_value(outcome, "components"),
                     .complexity = {measure_value(complexity, "faces"), measure_value(complexity, "area_per_volume"),
                                    measure_value(complexity, "euler"), measure_value(complexity, "composite")}};
    for (int m = 0; run->measures[m].key; m++) {
        played.values[m] = played.counts ? measure_in_outcome(&run->measures[m], outcome) : NAN;
    }
    const json_t *rounds = json_object_get(outcome, "by_round");
    played.rounds.count = json_count(rounds);
    played.rounds.items = NEW(Round, played.rounds.count);
    for (int i = 0; i < played.rounds.count; i++) {
        const json_t *entry = json_at(rounds, i);
        Round *round = &played.rounds.items[i];
        *round = (Round){(int)json_integer_value(json_object_get(entry, "round")),
                         string_index(FORM_NAMES, json_string_at(entry, "form")),
                         json_is_object(json_object_get(entry, "paper")),
                         measure_value(json_object_get(entry, "complexity"), "composite"), part_merit(entry)};
        for (int m = 0; run->measures[m].key; m++) {
            round->values[m] = measure_in_score(&run->measures[m], entry);
        }
    }
    PUSH(run->episodes, played);
    return true;
}

bool runs_read_episodes(Runs *runs, Error *err) {
    for (Run *run = runs->items; run < runs->items + runs->count; run++) {
        if (!run->episodes.count && !results_visit(&run->folders, run->setting, add_episode, run, err)) {
            return false;
        }
    }
    return true;
}

void runs_free(Runs *runs) {
    for (int i = 0; i < runs->count; i++) {
        Run *run = &runs->items[i];
        for (int e = 0; e < run->episodes.count; e++) {
            free(run->episodes.items[e].task);
            free(run->episodes.items[e].folder);
            free(run->episodes.items[e].ended);
            free(run->episodes.items[e].rounds.items);
        }
        free(run->episodes.items);
        free(run->agent);
        free(run->model);
        free(run->protocol);
        free(run->name);
        json_decref(run->summary);
        strings_free(&run->folders);
    }
    free(runs->items);
}

int run_headline(const Run *run) {
    return run->of_parts ? measures_find(run->measures, "surface", "final")
                         : measures_find(run->measures, "aligned", "pos_acc");
}

bool round_is_better(const Round *round, const Round *other) {
    return round->scored && (!other->scored || round->merit > other->merit);
}

int run_task_end(const Run *run, int first) {
    int end = first;
    while (end < run->episodes.count &&
           run->episodes.items[end].task_number == run->episodes.items[first].task_number) {
        end++;
    }
    return end;
}

double run_mean(const Run *run, int first, int end, int measure) {
    Estimate estimate = {0};
    for (int e = first; e < end; e++) {
        estimate_add(&estimate, 0, run->episodes.items[e].values[measure]);
    }
    return estimate_interval(estimate, SCALE_ANY).mean;
}
