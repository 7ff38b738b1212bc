#include "shapes/pair.h"

#include "assembly/openscad.h"
#include "geometry/file_format.h"
#include "shapes/union.h"

// The files that hold its shape. Ends with NULL.
static Strings files_of(const Store *store, const Assembly *assembly, const char *name) {
    Strings files = {0};
    PUSH(files, path_join(store->base, name));
    for (int i = 0; i < assembly->library->entries.count; i++) {
        const char *path = assembly->library->entries.items[i].path;
        if (path && *path == '/') {
            PUSH(files, string_copy(path));
        }
    }
    PUSH(files, NULL);
    return files;
}

// Not through the store's cache, which may hold what the same file made while it could read the reference.
static bool compile(Store *store, const Source *candidate, const char *code, const Strings *hidden, Job *job,
                    ShapePair *pair, Error *err) {
    double scale = source_scale(candidate, err);
    if (scale == 0) {
        return false;
    }
    Text text = {0};
    char *path = code ? NULL : store_find(store, candidate->name, err);
    if (code) {
        text_append(&text, code, strlen(code));
    }
    Strings roots = openscad_roots(&store->roots);
    ScadResult result = {0};
    bool ok = (code || (path && store_read(store, path, &text, err))) &&
              openscad_compile(&(ScadSource){&text, path, &roots, (const char *const *)hidden->items, scale}, job,
                               &result, err);
    if (ok) {
        pair->candidate = part_of_mesh(result.mesh);
        result.mesh = (Mesh){0};
        pair->messages = json_array();
        for (int i = 0; i < result.messages.count; i++) {
            json_push(pair->messages, json_text(result.messages.items[i]));
        }
    }
    scad_result_free(&result);
    strings_free(&roots);
    free(text.bytes);
    free(path);
    return ok;
}

static bool open_candidate(Workspace *workspace, const Source *candidate, const char *code, const Strings *hidden,
                           Job *job, ShapePair *pair, Error *err) {
    const FileFormat *format = code ? NULL : file_format(candidate->name);
    if (code || (format && format->reader == READER_OPENSCAD)) {
        return compile(&workspace->store, candidate, code, hidden, job, pair, err);
    }
    Assembly *assembly = workspace_open(workspace, candidate, job, err);
    pair->candidate = assembly ? assembly_as_part(assembly, err) : NULL;
    assembly_release(assembly);
    return pair->candidate != NULL;
}

bool shape_pair_open(Workspace *workspace, const Source *candidate, const char *code, const Source *reference, Job *job,
                     ShapePair *pair, Error *err) {
    Assembly *assembly = workspace_open(workspace, reference, job, err);
    *pair = (ShapePair){.reference = assembly ? assembly_as_part(assembly, err) : NULL};
    Strings hidden = assembly ? files_of(&workspace->store, assembly, reference->name) : (Strings){0};
    bool ok = (pair->reference || error_prefix(err, "reference")) &&
              (open_candidate(workspace, candidate, code, &hidden, job, pair, err) ||
               error_prefix(err, code ? "candidate_code" : "candidate"));
    strings_free(&hidden);
    assembly_release(assembly);
    return ok;
}

void shape_pair_free(ShapePair *pair) {
    part_release(pair->candidate);
    part_release(pair->reference);
    json_decref(pair->messages);
}
