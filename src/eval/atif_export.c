#include "assembly/store.h"
#include "base/version.h"
#include "eval/atif.h"
#include "eval/transcript.h"
#include "models/model.h"

typedef struct {
    char *transcript, *out, *folder; // resolved; the last is that of `out`
    json_t *steps;
    json_t *turn; // the step of the last model call, while tool calls follow it
    bool by_turn;
    int calls;
    json_int_t tokens[2];
} Exporter;

// Takes the member out of the record, if it is of that type. The caller owns it.
static json_t *take(json_t *record, const char *key, json_type type) {
    json_t *value = json_object_get(record, key);
    if (!value || json_typeof(value) != type) {
        return NULL;
    }
    json_incref(value);
    json_object_del(record, key);
    return value;
}

// Takes over the message, which may be NULL. `rest` is what is left of the step's record, or NULL.
static json_t *add_step(Exporter *exporter, const char *source, json_t *message, json_t *rest) {
    json_t *step =
        json_pack("{s:i, s:s, s:o, s:o*}", "step_id", json_count(exporter->steps) + 1, "source", source, "message",
                  message ? message : json_string(""), "extra", rest ? json_pack("{s:O}", ATIF_OWN, rest) : NULL);
    json_push(exporter->steps, step);
    return step;
}

static void export_model_call(Exporter *exporter, json_t *record) {
    json_t *prompt = take(record, "prompt", JSON_STRING);
    if (prompt) {
        add_step(exporter, "user", prompt, NULL);
    }
    json_t *step = exporter->turn = add_step(exporter, "agent", take(record, "text", JSON_STRING), record);
    const json_t *tokens = json_object_get(record, "tokens");
    json_int_t used[2] = {json_integer_value(json_object_get(tokens, "input")),
                          json_integer_value(json_object_get(tokens, "output"))};
    bool scripted = !used[0] && !used[1] && json_number_value(json_object_get(record, "runtime_ms")) == 0;
    json_put(step, "llm_call_count", json_integer(!scripted));
    if (used[0] >= 0 && used[1] >= 0 && used[0] <= INT32_MAX && used[1] <= INT32_MAX && !scripted) {
        json_put(step, "metrics", json_pack("{s:I, s:I}", "prompt_tokens", used[0], "completion_tokens", used[1]));
        exporter->tokens[0] += used[0];
        exporter->tokens[1] += used[1];
    }
}

// One whose file is gone keeps only its hash, in the call's `extra`.
static bool export_picture(const Exporter *exporter, json_t *image, json_t *parts, Error *err) {
    Text png = {0};
    if (!transcript_read_picture(exporter->transcript, image, &png)) {
        return true;
    }
    json_put(image, "file", json_printf("images/%s.png", json_string_at(image, "hash")));
    json_push(parts, json_pack("{s:s, s:{s:s, s:O}}", "type", "image", "source", "media_type", "image/png", "path",
                               json_object_get(image, "file")));
    char *path = path_join(exporter->folder, json_string_at(image, "file"));
    bool ok = file_save(path, png.bytes, png.size, err);
    free(path);
    free(png.bytes);
    return ok;
}

static json_t *answer_text(json_t *record) {
    json_t *result = take(record, "result", JSON_OBJECT);
    char *line = result ? json_line(result) : NULL;
    const char *otherwise = json_string_at(record, json_object_get(record, "error") ? "error" : "observation");
    json_t *text = json_text(line ? line : otherwise ? otherwise : "");
    free(line);
    json_decref(result);
    return text;
}

static bool export_tool_call(Exporter *exporter, json_t *record, Error *err) {
    json_t *step = exporter->turn ? exporter->turn : add_step(exporter, "agent", NULL, NULL);
    if (!exporter->turn && exporter->by_turn) { // the harness's own call; a server cannot know who made one
        json_put(step, "llm_call_count", json_integer(0));
    }
    if (!json_object_get(step, "tool_calls")) {
        json_object_update_new(step, json_pack("{s:[], s:{s:[]}}", "tool_calls", "observation", "results"));
    }
    json_t *id = json_printf("call-%d", ++exporter->calls);
    json_t *tool = take(record, "tool", JSON_STRING);
    json_t *arguments = take(record, "arguments", JSON_OBJECT);
    json_push(json_object_get(step, "tool_calls"),
              json_pack("{s:O, s:o, s:o, s:{s:O}}", "tool_call_id", id, "function_name", tool ? tool : json_string(""),
                        "arguments", arguments ? arguments : json_object(), "extra", ATIF_OWN, record));
    json_t *text = answer_text(record);
    json_t *parts = json_pack("[{s:s, s:o}]", "type", "text", "text", text);
    const json_t *images = json_object_get(record, "images");
    bool ok = true;
    for (int i = 0; ok && i < json_count(images); i++) {
        ok = export_picture(exporter, json_at(images, i), parts, err);
    }
    json_push(json_object_get(json_object_get(step, "observation"), "results"),
              json_pack("{s:o, s:O}", "source_call_id", id, "content", json_count(parts) > 1 ? parts : text));
    json_decref(parts);
    return ok;
}

static void export_other(Exporter *exporter, json_t *record) {
    const char *ended = json_string_at(record, "ended");
    if (record_is(record, "header")) {
        transcript_move_header(record, exporter->transcript, exporter->out);
    }
    json_t *message = json_string_at(record, "text") ? json_string(json_string_at(record, "text"))
                      : record_is(record, "header")  ? json_string("The server was started again.")
                      : ended                        ? json_printf("The episode ended: %s.", ended)
                                                     : NULL;
    add_step(exporter, record_is(record, "person") ? "user" : "system", message, record);
    exporter->turn = NULL;
}

static json_t *agent_of(const json_t *header) {
    const char *name = json_string_at(json_object_get(header, "agent"), "name");
    const char *version = json_string_at(header, "omnijig");
    bool is_model = name && model_is_named(name) && !string_starts_with(name, "cmd:");
    return json_pack("{s:s, s:s, s:s*}", "name", name ? name : "mcp-client", "version",
                     version ? version : OMNIJIG_VERSION, "model_name", is_model ? strchr(name, ':') + 1 : NULL);
}

static json_t *trajectory_of(Exporter *exporter, json_t *records, Error *err) {
    char *text = json_line(records);
    json_t *session = json_hash(hash_string(text));
    free(text);
    json_t *header = json_at(records, 0);
    transcript_move_header(header, exporter->transcript, exporter->out);
    exporter->by_turn = string_equal(json_string_at(header, "round_rule"), "turn");
    const char *setting = json_string_at(header, "setting");
    add_step(exporter, "system",
             setting ? json_printf("An episode in the setting %s.", setting)
                     : json_string("A session of omnijig's server."),
             header);
    json_t *outcome = NULL;
    bool ok = true;
    for (int i = 1; ok && i < json_count(records); i++) {
        json_t *record = json_at(records, i);
        outcome = record_is(record, "outcome") ? record : outcome;
        if (record_is(record, "model_call")) {
            export_model_call(exporter, record);
        } else if (record_is(record, "tool_call")) {
            ok = export_tool_call(exporter, record, err);
        } else {
            export_other(exporter, record);
        }
    }
    json_object_set(json_at(exporter->steps, 0), "timestamp", json_object_get(header, "started"));
    json_t *trajectory =
        json_pack("{s:s, s:o, s:o, s:O, s:{s:I, s:I, s:i, s:{s:O*, s:O*, s:O*}}}", "schema_version", "ATIF-v1.7",
                  "session_id", session, "agent", agent_of(header), "steps", exporter->steps, "final_metrics",
                  "total_prompt_tokens", exporter->tokens[0], "total_completion_tokens", exporter->tokens[1],
                  "total_steps", json_count(exporter->steps), "extra", "ended", json_object_get(outcome, "ended"),
                  "rounds", json_object_get(outcome, "rounds"), "score", json_object_get(outcome, "score"));
    if (!ok ||
        !(atif_check(trajectory, err) || error_prefix(err, "'%s' gives no valid trajectory", exporter->transcript))) {
        json_decref(trajectory);
        return NULL;
    }
    return trajectory;
}

bool atif_export(const char *transcript, const char *out, Error *err) {
    json_t *records = transcript_read(transcript, err);
    Exporter exporter = {path_absolute(transcript), path_absolute(out), .steps = json_array()};
    exporter.folder = path_folder(exporter.out);
    json_t *trajectory = records && folder_create(exporter.folder, err) ? trajectory_of(&exporter, records, err) : NULL;
    bool ok = trajectory && json_write_file(exporter.out, trajectory, err);
    json_decref(trajectory);
    json_decref(exporter.steps);
    free(exporter.folder);
    free(exporter.out);
    free(exporter.transcript);
    json_decref(records);
    return ok;
}
