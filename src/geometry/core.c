#include "geometry/core.h"

#include <pthread.h>
#include <stdatomic.h>

struct Core {
    pthread_mutex_t lock; // held while it is made
    atomic_bool made;
    Mesh mesh;
    Surface surface;
};

typedef struct {
    Vec3 outward, curved_outward; // sums over the faces here, and over the curved ones
    double sag, share;            // how much of the step for curvature the faces allow
} Inset;

static void build_core(const Solid *solid, Core *core) {
    const Mesh *mesh = &solid->shells.mesh;
    const Patches *patches = &solid->patches;
    int corner_count = 3 * solid->shells.given_faces;
    Inset *insets = NEW(Inset, mesh->vertices.count);
    for (int f = 0; f < solid->shells.given_faces; f++) {
        Triangle t = mesh_triangle(mesh, f);
        Vec3 normal = patches->items[patches->of_face[f]].normal;
        Vec3 along[3];
        for (int k = 0; k < 3; k++) {
            along[k] = vec_unit(vec_sub(t.corner[next_corner(k)], t.corner[k]));
        }
        for (int k = 0; k < 3; k++) {
            Inset *inset = &insets[mesh->faces.items[f].vertex[k]];
            double angle = vec_length(vec_add(along[k], along[previous_corner(k)])); // near enough to the corner's
            inset->outward = vec_step(inset->outward, normal, angle);
            inset->curved_outward = vec_step(inset->curved_outward, normal, angle * solid->sag[f]);
            inset->sag = greater(inset->sag, solid->sag[f]);
        }
    }
    for (int v = 0; v < mesh->vertices.count; v++) {
        insets[v].curved_outward = vec_scale(vec_unit(insets[v].curved_outward), insets[v].sag);
        insets[v].share = 1;
    }
    // A step may slide a face in its plane, but must not sink it by more than its own sag, or a flat face would be
    // excused.
    const double spare = 0.1 * solid->tolerance;
    for (int c = 0; c < corner_count; c++) {
        Inset *inset = &insets[mesh->faces.items[c / 3].vertex[c % 3]];
        double sunk = fabs(vec_dot(inset->curved_outward, patches->items[patches->of_face[c / 3]].normal));
        if (sunk * inset->share > solid->sag[c / 3] + spare) {
            inset->share = (solid->sag[c / 3] + spare) / sunk;
        }
    }
    mesh_append(&core->mesh, mesh, rigid_identity());
    for (int v = 0; v < mesh->vertices.count; v++) {
        Vec3 step = vec_step(vec_scale(insets[v].curved_outward, insets[v].share), vec_unit(insets[v].outward),
                             solid->tolerance - spare);
        core->mesh.vertices.items[v] = vec_step(mesh->vertices.items[v], step, -0.5);
    }
    free(insets);
    core->surface = surface_create(&core->mesh, NULL, &solid->surface);
}

const Surface *solid_core(const Solid *solid) {
    Core *core = solid->core;
    if (core && !core->made) {
        pthread_mutex_lock(&core->lock);
        if (!core->made) {
            build_core(solid, core);
            core->made = true;
        }
        pthread_mutex_unlock(&core->lock);
    }
    return core ? &core->surface : NULL;
}

Core *core_reserve(void) {
    Core *core = NEW(Core, 1);
    *core = (Core){.lock = PTHREAD_MUTEX_INITIALIZER};
    return core;
}

void core_destroy(Core *core) {
    if (core) {
        surface_free(&core->surface);
        mesh_free(&core->mesh);
        free(core);
    }
}
