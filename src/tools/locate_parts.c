#include "eval/task.h"
#include "locate/mesh.h"
#include "locate/views.h"
#include "shapes/union.h"
#include "tools/tools.h"

typedef struct {
    Source source;
    const char *reference, *reference_units;
    json_t *components;
    double effort;
} Args;

// Any file that opens will do: what it places is merged.
static bool from_mesh(Call *call, const Source *source, const LocateRequest *request, Located *located, Error *err) {
    Assembly *opened = workspace_open(call->workspace, source, call->job, err);
    if (!opened) {
        return error_prefix(err, "reference");
    }
    bool alone = opened->components.count == 1 && rigid_equal(component_pose(opened, 0), rigid_identity());
    Mesh merged = alone ? (Mesh){0} : assembly_merged(opened);
    const Mesh *mesh = alone ? part_mesh(component_part(opened, 0)) : &merged;
    bool ok = (mesh->faces.count || error_set(err, "reference: it holds no triangles; give a mesh file")) &&
              locate_in_mesh(request, mesh, located, err);
    assembly_release(opened);
    mesh_free(&merged);
    return ok;
}

static bool from_views(Call *call, const char *folder, const LocateRequest *request, Located *located, Error *err) {
    References references;
    if (!references_read(&call->workspace->store, folder, &references, err)) {
        return error_prefix(err, "reference");
    }
    bool ok = locate_in_views(request, &references, located, err);
    references_free(&references);
    return ok;
}

static bool locate(Call *call, const Args *args, const LocateRequest *request, Located *located, Error *err) {
    if (call->episode) {
        return call->episode->setting->sees & SEES_MESH
                   ? from_mesh(call, &(Source){.name = TASK_MESH}, request, located, err)
                   : from_views(call, task_views_folder(true), request, located, err);
    }
    char *path = store_find(&call->workspace->store, args->reference, &(Error){0});
    bool is_folder = path && file_is_folder(path);
    free(path);
    Source mesh = {.name = args->reference, .units = args->reference_units};
    return is_folder ? from_views(call, args->reference, request, located, err)
                     : from_mesh(call, &mesh, request, located, err);
}

static bool run(Call *call, const void *given, Reply *reply, Error *err) {
    const Args *args = given;
    Assembly *assembly = call_assembly(call, &args->source, err);
    IntArray components = {0};
    Located located = {0};
    if (assembly && assembly_require_all(assembly, args->components, "components", &components, err)) {
        LocateRequest request = {assembly, components.count ? &components : NULL, args->effort, call->job};
        if (locate(call, args, &request, &located, err)) {
            reply->result = located_apply(&located, &request, assembly, &call->changed);
            call_keep_if_unchanged(call);
            page_cut(reply->result, LISTS("placements", "unexplained", "removed", "not_found"));
        }
    }
    located_free(&located);
    free(components.items);
    return reply->result != NULL;
}

static const Param params[] = {
    SOURCE_PARAMS(Args),
    {PARAM(Args, reference, PARAM_STRING), .required = true, .doc = "Merged mesh, or folder of views."},
    {PARAM(Args, reference_units, PARAM_STRING), .exposure = PARAM_SHELL_ONLY,
     .doc = "Of a mesh that states none. Default mm."},
    {PARAM(Args, components, PARAM_STRINGS), .doc = "Refines only these."},
    {PARAM(Args, effort, PARAM_NUMBER), .low = 0.001, .high = 100, .fallback = 1, .exposure = PARAM_SHELL_ONLY,
     .doc = "The budget of work, as a multiple of the default."},
    {0},
};

const Tool locate_parts_tool = {
    .name = "locate_parts",
    .title = "Locate parts in the reference",
    .doc = "Finds every instance of the library's parts in the reference and places them, replacing what is placed. "
           "Gives confidences and what is unexplained.",
    .effect = TOOL_CHANGES,
    .params = params,
    .args_size = sizeof(Args),
    .run = run,
};
