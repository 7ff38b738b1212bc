// A .scad file as the scene that a converter would give, so that it is cached and watched like any CAD file.
#include "assembly/openscad.h"

#include "geometry/cad_scene.h"

#include <time.h>

static int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

// Takes over the mesh.
static CadScene scene_of(ScadResult *result) {
    CadScene scene = {0};
    PUSH(scene.parts, (CadPart){string_copy("part"), result->mesh, .to_first = rigid_identity()});
    PUSH(scene.instances, (CadInstance){string_copy("part"), 0, rigid_identity()});
    result->mesh = (Mesh){0};
    for (int i = 0; i < result->messages.count; i++) {
        if (!string_starts_with(result->messages.items[i], "ECHO")) {
            PUSH(scene.notes, string_copy(result->messages.items[i]));
        }
    }
    return scene;
}

bool openscad_pack_scene(const Strings *roots, const char *path, double scale, const Job *job, Text *packed,
                         Error *err) {
    int64_t start = now_ns();
    Text code = {0};
    ScadResult result = {0};
    bool ok = file_read(path, &code, err) &&
              openscad_compile(&(ScadSource){&code, path, roots, .scale = scale}, job, &result, err);
    if (ok) {
        CadScene scene = scene_of(&result);
        PUSH(scene.inputs, (CadInput){string_copy(path), cad_input_hash(roots, path, NULL)});
        for (int i = 0; i < result.files.count; i++) {
            PUSH(scene.inputs,
                 (CadInput){string_copy(result.files.items[i]), cad_input_hash(roots, result.files.items[i], NULL)});
        }
        for (int i = 0; ok && i < scene.inputs.count; i++) {
            int64_t changed = file_stamp(scene.inputs.items[i].path).changed_ns;
            ok = changed <= start || changed > now_ns() || // the future is another machine's clock
                 error_set(err, "'%s' changed while it was compiled; try again", scene.inputs.items[i].path);
        }
        cad_scene_pack(&scene, packed);
        cad_scene_free(&scene);
    }
    scad_result_free(&result);
    free(code.bytes);
    return ok;
}
