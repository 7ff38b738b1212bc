// What is done to a glTF file before Assimp gets it. A file that was made ready is ready already.
#include "convert/gltf.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Text content = fuzz_text(data, size);
    Text once = {0};
    Text twice = {0};
    Error err = {0};
    if (gltf_prepare(&content, &once, &err)) {
        require(gltf_prepare(&once, &twice, &err));
        require(once.size == twice.size && memcmp(once.bytes, twice.bytes, once.size) == 0);
    } else {
        require(err.message[0]);
    }
    free(twice.bytes);
    free(once.bytes);
    free(content.bytes);
    return 0;
}
