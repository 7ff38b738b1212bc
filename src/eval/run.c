#include "eval/run.h"

#include "assembly/store.h"
#include "base/job.h"
#include "base/version.h"
#include "eval/episode.h"
#include "eval/run_folder.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

// After this many episodes in a row that came to nothing, the rest would too.
enum { MOST_FAILURES_IN_A_ROW = 10, REPORT_NS = 500000000 };

typedef struct {
    const RunDef *def;
    const EpisodeKind *kind;
    char *root;    // holds the tasks
    Strings names; // of all tasks, in the order of play
    int first;     // this shard's first task
    json_t *settings, *prompts, *hidden;
    Model *model;
    bool *finished; // by episode of this shard, as found at the start

    pthread_mutex_t lock; // guards the rest
    pthread_cond_t worker_left;
    int next, workers, failures_in_a_row;
    bool stopped;
    RunProgress progress;
    Error *err;
} Run;

static const EpisodeKind *kind_of_task(const EpisodeKind *const *kinds, const char *root, const char *name) {
    for (; *kinds; kinds++) {
        char *marker = string_printf("%s/%s/%s", root, name, (*kinds)->marker);
        bool found = file_exists(marker);
        free(marker);
        if (found) {
            break;
        }
    }
    return *kinds;
}

const EpisodeKind *run_kind_of(const EpisodeKind *const *kinds, const char *folder) {
    const EpisodeKind *kind = kind_of_task(kinds, folder, ".");
    Strings names = {0};
    bool listed = !kind && folder_list(folder, &names, &(Error){0});
    for (int i = 0; listed && i < names.count && !kind; i++) {
        kind = kind_of_task(kinds, folder, names.items[i]);
    }
    strings_free(&names);
    return kind;
}

static int compare_hashed(const void *a, const void *b) {
    const char *first = *(char *const *)a;
    const char *second = *(char *const *)b;
    int order = COMPARE(hash_string(first), hash_string(second));
    return order ? order : strcmp(first, second);
}

// In an order that has nothing to do with their kind or size, so that any stretch of it is a fair sample: shards take
// equally long, the estimate holds, and so do the means of a run that was stopped.
static bool list_tasks(Run *run, Error *err) {
    const RunDef *def = run->def;
    run->root = path_absolute(def->tasks);
    if ((run->kind = kind_of_task(def->kinds, run->root, "."))) {
        char *task = run->root;
        PUSH(run->names, string_copy(path_name(task)));
        run->root = path_folder(task);
        free(task);
        return true;
    }
    Strings names = {0};
    bool ok = folder_list(def->tasks, &names, err);
    for (int i = 0; ok && i < names.count; i++) {
        const EpisodeKind *kind = kind_of_task(def->kinds, run->root, names.items[i]);
        if (kind) {
            ok = !run->kind || kind == run->kind ||
                 error_set(err, "'%s' holds both %s and %s tasks; run them apart", def->tasks, run->kind->name,
                           kind->name);
            run->kind = kind;
            PUSH(run->names, names.items[i]);
            names.items[i] = NULL;
        }
    }
    strings_free(&names);
    SORT(run->names.items, run->names.count, compare_hashed);
    return ok && (run->kind || error_set(err, "'%s' holds no task; make some with `omnijig tasks build`", def->tasks));
}

// All that decides the results, and nothing that may differ between shards or from one day to the next.
static json_t *settings_of(const Run *run) {
    const RunDef *def = run->def;
    uint64_t names = 0;
    for (int i = 0; i < run->names.count; i++) {
        names ^= hash_string(run->names.items[i]);
    }
    return json_pack("{s:i, s:s, s:s, s:s, s:b, s:s, s:s, s:i, s:o, s:i, s:i, s:o, s:i, s:i, s:O*}", "format",
                     RUN_FORMAT, RUN_VERSION_KEY, OMNIJIG_VERSION, "kind", run->kind->name, "agent", def->agent,
                     "given_truth", false, "setting", def->setting, "round_rule", round_rule_name(ROUND_BY_TURN),
                     "tasks", run->names.count, "tasks_hash", json_hash(names), "repeats", def->repeats, "seed",
                     def->seed, "time_limit", json_exact(def->limits.seconds), "token_limit", def->limits.tokens,
                     "output_tokens", def->model.output_tokens, "request", def->model.request);
}

static void hide(Run *run, const char *path) { json_push(run->hidden, json_string_nocheck(path)); }

static bool open_model(Run *run, Error *err) {
    const RunDef *def = run->def;
    run->hidden = def->model.hidden ? json_deep_copy(def->model.hidden) : json_array();
    hide(run, def->tasks);
    hide(run, def->out);
    for (int i = 0; i < run->names.count; i++) { // a subset of tasks is often a folder of links
        char *task = path_resolve(run->root, run->names.items[i]);
        if (!path_is_within(run->root, task)) {
            hide(run, task);
        }
        free(task);
    }
    ModelDef model = def->model;
    model.name = def->agent;
    model.hidden = run->hidden;
    run->prompts = prompts_load(run->kind->prompts, def->prompts, err);
    json_object_set(run->settings, "prompts", run->prompts);
    return run->prompts && (run->model = model_open(&model, err));
}

// An episode is numbered within the shard, repeat by repeat.
typedef struct {
    const char *name;
    char *task, *folder;
    int repeat;
} Place;

static Place place_of(const Run *run, int episode) {
    int tasks = run->progress.total / run->def->repeats;
    Place place = {.name = run->names.items[run->first + episode % tasks], .repeat = episode / tasks + 1};
    place.task = path_join(run->root, place.name);
    place.folder = string_printf("%s/%s/%s/%d", run->def->out, place.name, run->def->setting, place.repeat);
    return place;
}

static json_t *fingerprint_of(const Run *run, const json_t *facts) {
    char *line = json_line(facts);
    json_t *hash = json_hash(hash_string(line) ^ (run->model ? model_fingerprint(run->model) : 0));
    free(line);
    return hash;
}

static void look_for_earlier(void *context, int episode) {
    Run *run = context;
    Place place = place_of(run, episode);
    Error fault = {0};
    json_t *before = NULL;
    run->finished[episode] = episode_folder_is_finished(place.folder, &before, &fault);
    json_t *facts = run->finished[episode] ? run->kind->fingerprint(run->def, place.task, &fault) : NULL;
    json_t *now = facts ? fingerprint_of(run, facts) : NULL;
    if (now && !json_equal(before, now)) {
        error_set(&fault, "it or the agent's files have changed since '%s' was played; choose another --out",
                  place.folder);
    }
    pthread_mutex_lock(&run->lock);
    run->progress.kept += run->finished[episode];
    if (fault.faults) {
        error_add(run->err, "task '%s': %s", place.name, fault.message);
    }
    pthread_mutex_unlock(&run->lock);
    json_decref(now);
    json_decref(facts);
    json_decref(before);
    free(place.task);
    free(place.folder);
}

static json_t *play(const Run *run, const Place *place, Error *err) {
    json_t *facts = run->kind->fingerprint(run->def, place->task, err);
    if (!facts || !episode_folder_clear(place->folder, err)) {
        json_decref(facts);
        return NULL;
    }
    char *log = path_join(place->folder, "agent.log");
    Attempt attempt = {run->def,
                       place->task,
                       place->folder,
                       place->repeat,
                       json_pack("{s:s, s:b, s:o}", "name", run->def->agent, "given_truth",
                                 json_is_true(json_object_get(run->settings, "given_truth")), "fingerprint",
                                 fingerprint_of(run, facts)),
                       facts,
                       run->prompts,
                       run->model ? conversation_create(run->model, log) : NULL};
    json_t *outcome = run->kind->play(&attempt, err);
    if (attempt.conversation) {
        conversation_destroy(attempt.conversation);
    }
    json_decref(attempt.agent);
    json_decref(facts);
    free(log);
    return outcome;
}

// Under the lock. `outcome` is NULL after a fault.
static void count(Run *run, const Place *place, const json_t *outcome, const Error *fault) {
    RunProgress *progress = &run->progress;
    const char *ended = json_string_at(outcome, "ended");
    const char *failure = json_string_at(outcome, "failure");
    const json_t *tokens = json_object_get(outcome, "tokens");
    bool lost = string_equal(ended, "provider_failure");
    progress->played++;
    progress->errors += !outcome;
    progress->provider_failures += lost;
    progress->model_failures += string_equal(ended, "model_failure");
    progress->tokens.input += json_integer_value(json_object_get(tokens, "input"));
    progress->tokens.output += json_integer_value(json_object_get(tokens, "output"));
    if (failure) {
        snprintf(progress->last_failure, sizeof progress->last_failure, "task '%s': %s", place->name, failure);
    }
    if (!outcome) {
        error_add(run->err, "task '%s': %s", place->name, fault->message);
    }
    run->failures_in_a_row = lost || !outcome ? run->failures_in_a_row + 1 : 0;
    if (!run->stopped && (json_object_get(outcome, "hopeless") || run->failures_in_a_row == MOST_FAILURES_IN_A_ROW)) {
        run->stopped = true;
        error_add(run->err, "the run was stopped, since no episode is getting through; the same command resumes it%s%s",
                  lost ? ". The provider's answer: " : "", lost ? failure : "");
    }
}

static void *work(void *context) {
    Run *run = context;
    pthread_mutex_lock(&run->lock);
    while (!run->stopped && run->next < run->progress.total) {
        int episode = run->next++;
        if (run->finished[episode]) {
            continue;
        }
        Place place = place_of(run, episode);
        run->progress.running++;
        pthread_mutex_unlock(&run->lock);
        Error fault = {0};
        json_t *outcome = play(run, &place, &fault);
        pthread_mutex_lock(&run->lock);
        run->progress.running--;
        count(run, &place, outcome, &fault);
        json_decref(outcome);
        free(place.task);
        free(place.folder);
    }
    run->workers--;
    pthread_cond_signal(&run->worker_left);
    pthread_mutex_unlock(&run->lock);
    return NULL;
}

static void play_all(Run *run) {
    double start = clock_ms();
    int pending = run->progress.total - run->progress.kept;
    ARRAY(pthread_t) threads = {0};
    pthread_mutex_lock(&run->lock);
    for (pthread_t thread; threads.count < run->def->concurrency && threads.count < pending &&
                           pthread_create(&thread, NULL, work, run) == 0;) {
        PUSH(threads, thread);
    }
    run->workers = threads.count;
    if (pending && !threads.count) {
        error_set(run->err, "cannot start a thread");
    }
    for (bool last = false; !last;) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        long ns = until.tv_nsec + REPORT_NS;
        until = (struct timespec){until.tv_sec + ns / 1000000000, ns % 1000000000};
        while (run->workers && pthread_cond_timedwait(&run->worker_left, &run->lock, &until) == 0) {
        }
        last = !run->workers;
        run->progress.elapsed_ms = clock_ms() - start;
        RunProgress progress = run->progress;
        pthread_mutex_unlock(&run->lock);
        if (run->def->report) {
            run->def->report(&progress, last);
        }
        pthread_mutex_lock(&run->lock);
    }
    pthread_mutex_unlock(&run->lock);
    for (int i = 0; i < threads.count; i++) {
        pthread_join(threads.items[i], NULL);
    }
    free(threads.items);
}

static void play_shard(Run *run, Error *err) {
    const RunDef *def = run->def;
    run->first = (int)((int64_t)run->names.count * (def->shard - 1) / def->shards);
    int tasks = (int)((int64_t)run->names.count * def->shard / def->shards) - run->first;
    int lock = run_folder_open(def->out, run->settings, run->first, tasks, err);
    if (lock < 0) {
        return;
    }
    run->progress.total = tasks * def->repeats;
    run->finished = NEW(bool, run->progress.total);
    parallel_for(run->progress.total, look_for_earlier, run);
    if (!err->faults) {
        run->progress.started = true;
        play_all(run);
    }
    close(lock);
}

static bool prepare(Run *run, Error *err) {
    run->settings = settings_of(run);
    return run->kind->prepare(run->def, run->settings, err) &&
           (!model_is_named(run->def->agent) || open_model(run, err));
}

static void run_free(Run *run) {
    model_close(run->model);
    json_decref(run->hidden);
    json_decref(run->prompts);
    json_decref(run->settings);
    strings_free(&run->names);
    free(run->finished);
    free(run->root);
}

bool run_check(const RunDef *def, const EpisodeKind *kind, Error *err) {
    Run run = {.def = def, .kind = kind};
    bool ok = prepare(&run, err);
    run_free(&run);
    return ok;
}

bool run_tasks(const RunDef *def, RunProgress *progress, Error *err) {
    Run run = {.def = def, .lock = PTHREAD_MUTEX_INITIALIZER, .worker_left = PTHREAD_COND_INITIALIZER, .err = err};
    if (list_tasks(&run, err) && prepare(&run, err)) {
        play_shard(&run, err);
    }
    *progress = run.progress;
    run_free(&run);
    return !err->faults;
}
