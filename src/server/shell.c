// One tool call from the shell.
#include "assembly/document.h"
#include "eval/session.h"
#include "server/command.h"
#include "server/table.h"
#include "tools/tools.h"

#include <unistd.h>

typedef struct {
    bool json, table;
    const char *out;
} Output;

const Param SHELL_PARAMS[] = {
    {PARAM(Output, json, PARAM_BOOL), .doc = "Print JSON, which is the default when the output is not a terminal."},
    {PARAM(Output, table, PARAM_BOOL), .doc = "Print a table, which is the default on a terminal."},
    {PARAM(Output, out, PARAM_STRING), .doc = "The file for the changed document, or for the picture."},
    {0},
};

// Moves the shell's own flags out of the tool's arguments.
static json_t *take_output_flags(json_t *arguments) {
    json_t *flags = json_object();
    for (const Param *param = SHELL_PARAMS; param->name; param++) {
        if (json_object_get(arguments, param->name)) {
            json_object_set(flags, param->name, json_object_get(arguments, param->name));
            json_object_del(arguments, param->name);
        }
    }
    return flags;
}

// A slip such as --out part.stl would otherwise put a document in the place of a mesh.
static bool may_hold(const char *path, const char *ending, Error *err) {
    return !strchr(path_name(path), '.') || string_ends_with(path, ending) ||
           error_set(err, "--out: this call writes a %s file, so '%s' would be misnamed", ending, path);
}

static bool write_out(Session *session, const Output *output, Reply *reply, Error *err) {
    const Handle *handle = workspace_handle(&session->workspace, json_string_at(reply->result, "assembly"));
    if (!output->out) {
        if (reply->pngs.count || session->episode.round) {
            fprintf(stderr, "omnijig: the %s was not saved; give --out FILE\n",
                    handle ? "changed document" : "picture");
        }
        return true;
    }
    if (reply->pngs.count) {
        return may_hold(output->out, ".png", err) &&
               file_save(output->out, reply->pngs.items[0].bytes, reply->pngs.items[0].size, err);
    }
    if (!handle) {
        return error_set(err, "--out: this call gives no document and no picture; redirect its output instead");
    }
    bool ok = may_hold(output->out, ".json", err) && document_save(handle->assembly, output->out, err);
    json_put(reply->result, "assembly", json_text(output->out)); // the handle ends with this process
    return ok;
}

static void print_result(const Output *output, json_t *result, bool folded) {
    if (output->json || (!output->table && !isatty(STDOUT_FILENO))) {
        char *line = json_line(result);
        puts(line);
        free(line);
        return;
    }
    if (folded && json_object_get(result, "findings")) { // the findings stand for the pairs, with repeats folded
        json_object_del(result, "pairs");
    }
    table_print(result);
}

int shell_call(const Tool *tool, char **words, Error *err) {
    json_t *arguments = flags_parse(tool->params, SHELL_PARAMS, tool->params[0].name, words, err);
    if (!arguments) {
        return EXIT_ERROR;
    }
    json_t *flags = take_output_flags(arguments);
    json_t *roots = json_pack("[s]", "/"); // the user's own command may read what the user may
    bool folded = !json_object_get(arguments, "include") && !json_object_get(arguments, "suggest_fixes") &&
                  !json_object_get(arguments, "clearance");
    if (params_named(tool->params, "limit") && !json_object_get(arguments, "limit")) {
        json_put(arguments, "limit", json_integer(0));
    }
    int status = EXIT_ERROR;
    Output output;
    Session session;
    if (params_read(SHELL_PARAMS, flags, "--", &output, err) &&
        session_create(&(SessionDef){.tools = TOOLS, .roots = roots}, &session, err)) {
        Reply reply = session_call(&session, tool->name, arguments, NULL);
        if (!reply.result) {
            snprintf(err->message, sizeof err->message, "%s", reply.refusal);
        } else if (write_out(&session, &output, &reply, err)) {
            print_result(&output, reply.result, folded);
            status = reply.found_fault ? EXIT_FAULT_FOUND : EXIT_SUCCESS;
        }
        reply_free(&reply);
        session_free(&session);
    }
    json_decref(roots);
    json_decref(flags);
    json_decref(arguments);
    return status;
}
