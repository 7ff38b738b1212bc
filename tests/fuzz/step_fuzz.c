// All that we do with a STEP file ourselves. Open CASCADE and the forked workers have stand-ins.
#include "convert/occt.h"
#include "convert/step.h"
#include "convert/workers.h"
#include "tests/fuzz/fuzz.h"

void occt_prepare(void) {}

OcctResult occt_mesh(const OcctRequest *request) {
    require(strlen(request->text) == request->size);
    request->triangle(request->context, (double[]){0, 0, 0, 4, 0, 0, 0, 5, 0});
    return (OcctResult){.faces = 1};
}

// NOLINTNEXTLINE(readability-non-const-parameter)
bool workers_run(int count, SceneWork work, void *context, CadScene *results, int *failed, Error *err) {
    for (int i = 0; i < count; i++) {
        work(context, i, &results[i]);
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Text content = fuzz_text(data, size);
    fuzz_scene("a.step", step_read, &content);
    free(content.bytes);
    return 0;
}
