#include "eval/results.h"

#include "base/parallel.h"
#include "eval/transcript.h"

#include <ctype.h>

enum { BATCH = 32 }; // episodes that are parsed side by side

// A task's or an episode's folder, and which of the run's folders holds it.
typedef struct {
    char *name;
    int shard;
} Entry;

typedef ARRAY(Entry) Entries;

typedef struct {
    const Strings *folders;
    const char *setting;
    ResultVisitor visit; // NULL to look only for episodes that are there twice
    void *context;
    int tasks;
    int waiting;
    struct {
        Result result;
        Error fault;
    } batch[BATCH];
} Walk;

json_t *results_settings(const char *folder, Error *err) {
    char *path = path_join(folder, RUN_FILE);
    json_t *settings = NULL;
    if (!file_exists(path)) {
        error_set(err,
                  "'%s' is not a run, since it has no " RUN_FILE "; make one with `omnijig run` or `omnijig grade`",
                  folder);
    } else if ((settings = json_read_file(path, err)) &&
               (!json_string_at(settings, "agent") || !json_string_at(settings, "setting"))) {
        error_set(err, "'%s' names no agent and setting", path);
        json_decref(settings);
        settings = NULL;
    }
    free(path);
    return settings;
}

bool results_settings_agree(const json_t *a, const json_t *b) {
    json_t *as_b = json_deep_copy(a);
    json_object_set(as_b, RUN_VERSION_KEY, json_object_get(b, RUN_VERSION_KEY));
    bool agree = json_equal(as_b, b);
    json_decref(as_b);
    return agree;
}

static bool add_entries(Entries *entries, const char *folder, int shard, Error *err) {
    Strings names = {0};
    bool ok = folder_list(folder, &names, err);
    for (int i = 0; i < names.count; i++) {
        PUSH(*entries, (Entry){names.items[i], shard});
    }
    free(names.items);
    return ok;
}

static void entries_free(Entries *entries) {
    for (int i = 0; i < entries->count; i++) {
        free(entries->items[i].name);
    }
    free(entries->items);
}

// Numbers in names go by value, so that repeat 10 follows repeat 9.
static int compare_entries(const void *a, const void *b) {
    const Entry *first = a;
    const Entry *second = b;
    int order = strverscmp(first->name, second->name);
    return order ? order : first->shard - second->shard;
}

// Just past the string, object or array that starts at `c`.
static const char *skip_value(const char *c, const char *end) {
    int depth = 0;
    do {
        if (*c == '"') {
            for (c++; c < end - 1 && *c != '"'; c += 1 + (*c == '\\')) {
            }
        } else {
            depth += (*c == '{' || *c == '[') - (*c == '}' || *c == ']');
        }
    } while (++c < end && depth > 0);
    return c < end ? c : end;
}

json_t *results_skim(const char *line, const char *end) {
    static const char *const bulky[] = {"\"arguments\":{", "\"result\":{", "\"prediction\":{"};
    Text kept = {0};
    for (const char *c = line; (c = memchr(c, '"', (size_t)(end - c)));) {
        const char *key = c;
        c = skip_value(key, end);
        for (int i = 0; i < COUNT_OF(bulky); i++) {
            if (c + 1 < end && string_starts_with(key, bulky[i])) {
                text_append(&kept, line, (size_t)(c - line));
                text_append(&kept, ":0", 2);
                c = line = skip_value(c + 1, end);
            }
        }
    }
    text_append(&kept, line, (size_t)(end - line));
    json_t *record = json_parse(kept.bytes, kept.size, &(Error){0});
    free(kept.bytes);
    return record;
}

static json_t *record_of_type(const char *line, const char *end, const char *type) {
    json_t *record = results_skim(line, end);
    if (!record_is(record, type)) {
        json_decref(record);
        return NULL;
    }
    return record;
}

bool results_skim_ends(const Text *content, Result *result) {
    const char *start = content->bytes;
    const char *end = start + content->size;
    while (end > start && isspace((unsigned char)end[-1])) {
        end--;
    }
    const char *first_end = memchr(start, '\n', (size_t)(end - start));
    result->header = record_of_type(start, first_end ? first_end : end, "header");
    result->outcome = first_end ? record_of_type(memrchr(start, '\n', (size_t)(end - start)), end, "outcome") : NULL;
    return result->header || !first_end;
}

bool results_read_ends(const char *path, Result *result, Error *err) {
    Text content = {0};
    bool ok = file_read(path, &content, err) &&
              (results_skim_ends(&content, result) || error_set(err, "'%s' is not an omnijig transcript", path));
    free(content.bytes);
    return ok;
}

static void read_waiting(void *context, int index) {
    Walk *walk = context;
    char *path = path_join(walk->batch[index].result.folder, TRANSCRIPT_FILE);
    results_read_ends(path, &walk->batch[index].result, &walk->batch[index].fault);
    free(path);
}

// Visits the episodes that are waiting, or only frees them if `ok` is false.
static bool flush(Walk *walk, bool ok, Error *err) {
    parallel_for(ok ? walk->waiting : 0, read_waiting, walk);
    for (int i = 0; i < walk->waiting; i++) {
        Result *result = &walk->batch[i].result;
        const Error *fault = &walk->batch[i].fault;
        ok = ok && (fault->faults ? error_set(err, "%s", fault->message) : walk->visit(walk->context, result, err));
        json_decref(result->header);
        json_decref(result->outcome);
        free(result->folder);
    }
    walk->waiting = 0;
    return ok;
}

static bool add_waiting(Walk *walk, const char *task, int repeat, const char *folder, Error *err) {
    walk->batch[walk->waiting++].result = (Result){task, walk->tasks, repeat, string_copy(folder)};
    return walk->waiting < BATCH || flush(walk, true, err);
}

// `places` are the one task's folders in each shard that has it.
static bool visit_task(Walk *walk, const Entry *places, int count, Error *err) {
    char *const *folders = walk->folders->items;
    Entries repeats = {0};
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        char *folder = string_printf("%s/%s/%s", folders[places[i].shard], places->name, walk->setting);
        ok = !file_is_folder(folder) || add_entries(&repeats, folder, places[i].shard, err);
        free(folder);
    }
    SORT(repeats.items, repeats.count, compare_entries);
    const Entry *last = NULL;
    for (int i = 0; ok && i < repeats.count; i++) {
        const Entry *repeat = &repeats.items[i];
        char *folder = string_printf("%s/%s/%s/%s", folders[repeat->shard], places->name, walk->setting, repeat->name);
        char *path = path_join(folder, TRANSCRIPT_FILE);
        char *rest;
        int number = (int)strtol(repeat->name, &rest, 10);
        if (!*rest && file_exists(path)) {
            ok = last && string_equal(last->name, repeat->name)
                     ? error_set(err, "'%s' and '%s' both hold repeat %d of the task '%s'", folders[last->shard],
                                 folders[repeat->shard], number, places->name)
                     : !walk->visit || add_waiting(walk, places->name, number, folder, err);
            last = repeat;
        }
        free(path);
        free(folder);
    }
    walk->tasks += last != NULL;
    entries_free(&repeats);
    return ok;
}

bool results_visit(const Strings *folders, const char *setting, ResultVisitor visit, void *context, Error *err) {
    Walk *walk = NEW(Walk, 1);
    *walk = (Walk){folders, setting, visit, context};
    Entries tasks = {0};
    bool ok = true;
    for (int shard = 0; ok && shard < folders->count; shard++) {
        ok = add_entries(&tasks, folders->items[shard], shard, err);
    }
    SORT(tasks.items, tasks.count, compare_entries);
    for (int first = 0, next = 0; ok && first < tasks.count; first = next) {
        while (next < tasks.count && string_equal(tasks.items[next].name, tasks.items[first].name)) {
            next++;
        }
        ok = visit_task(walk, tasks.items + first, next - first, err);
    }
    ok = flush(walk, ok, err);
    free(walk);
    entries_free(&tasks);
    return ok;
}

bool results_overlap(const Strings *folders, const char *setting) {
    return !results_visit(folders, setting, NULL, NULL, &(Error){0});
}

uint64_t results_inputs_hash(const json_t *inputs) {
    char *line = json_dumps(inputs, JSON_SORT_KEYS);
    uint64_t hash = line ? hash_string(line) : 0;
    free(line);
    return hash;
}

bool result_counts(const Result *result) {
    return result->outcome && !string_equal(json_string_at(result->outcome, "ended"), "provider_failure");
}

bool outcome_is_parsed(const json_t *outcome) {
    const json_t *valid = json_object_get(outcome, "valid_predictions");
    return valid ? json_number_value(valid) > 0
                 : json_is_object(json_object_get(json_object_get(outcome, "score"), "paper"));
}
