#include "assembly/view_compare.h"
#include "eval/task.h"
#include "render/canvas.h"
#include "tools/picture_reply.h"
#include "tools/tools.h"

typedef struct {
    Source source;
    const char *reference, *component, *axis;
    json_t *parts;
    double step_deg;
    int view;
    Destination destination;
    Page page;
} Args;

static bool read_options(const Args *args, const Assembly *assembly, IntArray *entries, VariantOptions *options,
                         Error *err) {
    *options = (VariantOptions){-1, args->parts ? entries : NULL, args->axis, args->step_deg};
    if (!args->component) {
        return !(args->parts || args->axis) || error_set(err, "component: required with parts or axis");
    }
    options->component = assembly_require(assembly, args->component, "component", err);
    for (int i = 0; i < json_count(args->parts); i++) {
        PUSH(*entries, library_require(assembly->library, json_string_value(json_at(args->parts, i)), "parts", err));
    }
    if (entries->count > MOST_OTHER_PARTS) {
        error_add(err, "parts: at most %d at a time", MOST_OTHER_PARTS);
    }
    return !err->faults;
}

static bool send_picture(Call *call, const Args *args, const ViewComparison *comparison, int focus, Reply *reply,
                         Error *err) {
    Picture picture = comparison_picture(comparison, args->view - 1, focus, reply->result);
    bool sent = picture_send_fitted(call, &picture, args->destination, reply->result, reply, err);
    free(picture.pixels);
    return sent;
}

static bool compare(Call *call, const Args *args, const References *references, const VariantOptions *options,
                    Reply *reply, Error *err) {
    if (args->view > references->views.count) {
        return error_set(err, "view: the reference has %d", references->views.count);
    }
    ViewComparison comparison;
    if (!comparison_make(call->assembly, references, call->job, &comparison, err)) {
        return false;
    }
    bool variants = options->component >= 0;
    reply->result =
        variants ? comparison_try_variants(&comparison, options, call->job, err) : comparison_report(&comparison);
    bool ok = reply->result && send_picture(call, args, &comparison, options->component, reply, err);
    if (ok) {
        page_apply(reply->result, variants ? LISTS("variants") : LISTS("components", "unexplained", "hidden"),
                   args->page);
    }
    comparison_free(&comparison);
    return ok;
}

static bool run(Call *call, const void *given, Reply *reply, Error *err) {
    const Args *args = given;
    canvas_warm_up(); // while the parts and the views are read
    const Assembly *assembly = call_assembly(call, &args->source, err);
    const char *folder = call->episode ? task_views_folder(true) : args->reference;
    IntArray entries = {0};
    VariantOptions options;
    References references;
    bool ok = assembly && read_options(args, assembly, &entries, &options, err) &&
              (references_read(&call->workspace->store, folder, &references, err) || error_prefix(err, "reference"));
    if (ok) {
        ok = compare(call, args, &references, &options, reply, err);
        references_free(&references);
    }
    free(entries.items);
    canvas_await_warm_up();
    return ok;
}

static const Param params[] = {
    SOURCE_PARAMS(Args),
    {PARAM(Args, reference, PARAM_STRING), .required = true, .doc = "Folder of views and their cameras.json."},
    {PARAM(Args, view, PARAM_INTEGER), .low = 1, .high = 1e9, .doc = "To picture. Default: the worst two."},
    {PARAM(Args, component, PARAM_STRING), .doc = "Ranks its turns, flips and look-alike parts instead."},
    {PARAM(Args, parts, PARAM_STRINGS), .doc = "To try for it."},
    {PARAM(Args, axis, PARAM_STRING), .doc = "Spins it about its own x, y, z or a feature."},
    {PARAM(Args, step_deg, PARAM_NUMBER), .low = 2, .high = 360, .fallback = 15},
    DESTINATION_PARAMS(Args, PARAM_SHELL_ONLY),
    PAGE_PARAMS(Args),
    {0},
};

const Tool compare_views_tool = {
    .name = "compare_views",
    .title = "Compare with reference views",
    .doc = "Matches components to the reference views' colors, worst first; move each by common_shift+shift. Locates "
           "unexplained colors and pictures the difference.",
    .effect = TOOL_SAVES,
    .params = params,
    .args_size = sizeof(Args),
    .run = run,
};
