#include "tests/fuzz/fuzz.h"

#include "convert/settle.h"
#include "geometry/mesh_file.h"
#include "geometry/solid.h"

#include <fcntl.h>
#include <unistd.h>

enum { REPAIR_ONE_IN = 32 }; // whatever is read must also survive repair, which takes far longer

Text fuzz_text(const uint8_t *data, size_t size) {
    Text text = {0};
    text_append(&text, data, size);
    return text;
}

static char *folder;

static void remove_folder(void) { folder_remove(folder); }

const char *fuzz_folder(void) {
    static const char tetra[] = "v 0 0 0\nv 4 0 0\nv 0 5 0\nv 0 0 6\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n";
    if (!folder) {
        folder = folder_create_temporary("fuzz", &(Error){0});
        require(folder && atexit(remove_folder) == 0);
        fuzz_file("tetra.obj", tetra, strlen(tetra));
    }
    return folder;
}

json_t *fuzz_roots(void) {
    static json_t *roots;
    return roots = roots ? roots : json_pack("[s]", fuzz_folder());
}

const char *fuzz_file(const char *name, const void *data, size_t size) {
    static char *path;
    char *next = path_join(fuzz_folder(), name);
    free(path);
    path = next;
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600); // in place, which is quicker than file_write
    require(pwrite(file, data, size, 0) == (ssize_t)size && ftruncate(file, (off_t)size) == 0 && close(file) == 0);
    return path;
}

static void check_indices(const Mesh *mesh) {
    for (int i = 0; i < 3 * mesh->faces.count; i++) {
        int vertex = mesh->faces.items[i / 3].vertex[i % 3];
        require(vertex >= 0 && vertex < mesh->vertices.count);
    }
}

void fuzz_mesh(const char *name, const uint8_t *data, size_t size) {
    Text content = fuzz_text(data, size);
    Mesh mesh = {0};
    Error err = {0};
    if (mesh_parse(name, &content, &mesh, &err)) {
        require(mesh.faces.count > 0);
        check_indices(&mesh);
        for (int v = 0; v < mesh.vertices.count; v++) {
            require(vec_length(mesh.vertices.items[v]) <= 2 * MAX_COORDINATE);
        }
        if (hash_bytes(data, size) % REPAIR_ONE_IN == 0) {
            solid_destroy(solid_create(&mesh));
        }
        mesh_free(&mesh);
    } else {
        require(err.message[0]);
    }
    free(content.bytes);
}

void fuzz_scene(const char *name, ReadScene read, const Text *content) {
    static int channel;
    channel = channel ? channel : open("/dev/null", O_WRONLY | O_CLOEXEC);
    char *path = path_join(fuzz_folder(), name);
    Conversion conversion = {path, .channel = channel};
    Error err = {0};
    if (read(&conversion, content, &err) && scene_settle(&conversion.scene, &err)) {
        for (int i = 0; i < conversion.scene.parts.count; i++) {
            check_indices(&conversion.scene.parts.items[i].mesh);
        }
    } else {
        require(err.message[0]);
    }
    cad_scene_free(&conversion.scene);
    free(path);
}
