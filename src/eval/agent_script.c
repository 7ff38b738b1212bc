#include "eval/agent.h"

// A prediction stands for the call that sets it.
static json_t *read_call(json_t *item, int turn, Error *err) {
    json_t *arguments = json_object_get(item, "arguments");
    if (json_object_get(item, "nodes")) {
        json_t *edges = json_object_get(item, "edges");
        return json_pack("{s:s, s:{s:O, s:o}}", "tool", "set_assembly", "arguments", "nodes",
                         json_object_get(item, "nodes"), "edges", edges ? json_incref(edges) : json_array());
    }
    if (!json_string_at(item, "tool") || (arguments && !json_is_object(arguments))) {
        error_add(err,
                  "turn %d: expected a call {\"tool\": NAME, \"arguments\": {...}} or a prediction {\"nodes\": [...]}, "
                  "or an array of those",
                  turn);
        return NULL;
    }
    return json_pack("{s:O, s:o}", "tool", json_object_get(item, "tool"), "arguments",
                     arguments ? json_incref(arguments) : json_object());
}

// One JSON array of turns, one turn alone, or JSON Lines with a turn on each.
static json_t *parse_script(const char *path, const Text *content, Error *err) {
    if (!string_ends_with(path, ".jsonl")) {
        json_t *script = json_parse(content->bytes, content->size, err);
        return !script || json_is_array(script) ? script : json_pack("[o]", script);
    }
    json_t *script = json_array();
    char *rest = content->bytes;
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        Error fault = {0};
        if (line[strspn(line, " \t\r")] && json_array_append_new(script, json_parse(line, strlen(line), &fault)) != 0) {
            bool placed = string_starts_with(fault.message, "line 1");
            error_add(err, placed ? "line %d%s" : "line %d: %s", number,
                      fault.message + (placed ? strlen("line 1") : 0));
        }
    }
    if (!json_count(script) && !err->faults) {
        error_set(err, "it is empty; write a turn on each line");
    }
    return script;
}

static json_t *read_script(const char *path, Error *err) {
    Text content = {0};
    if (!file_read(path, &content, err)) {
        return NULL;
    }
    json_t *script = parse_script(path, &content, err);
    json_t *turns = json_array();
    for (int t = 0; t < json_count(script); t++) {
        json_t *turn = json_at(script, t);
        json_t *calls = json_array();
        for (int i = 0; i < (json_is_array(turn) ? json_count(turn) : 1); i++) {
            json_push(calls, read_call(json_is_array(turn) ? json_at(turn, i) : turn, t + 1, err));
        }
        json_push(turns, calls);
    }
    json_decref(script);
    free(content.bytes);
    if (err->faults) {
        error_prefix(err, "'%s'", path);
        json_decref(turns);
        return NULL;
    }
    return turns;
}

json_t *script_turns(const char *agent, const char *task, Error *err) {
    const char *script = agent + strlen(SCRIPT_PREFIX);
    char *path = file_is_folder(script) ? string_printf("%s/%s.json", script, path_name(task)) : string_copy(script);
    json_t *turns = read_script(path, err);
    free(path);
    return turns;
}

bool agent_script(Play *play, const Attempt *attempt, Error *err) {
    json_t *turns = script_turns(attempt->def->agent, attempt->task, err);
    bool ok = turns != NULL;
    for (int t = 0; ok && t < json_count(turns) && play_continues(play); t++) {
        json_t *results = play_turn(play, json_at(turns, t), err);
        ok = results != NULL;
        json_decref(results);
    }
    json_decref(turns);
    return ok;
}
