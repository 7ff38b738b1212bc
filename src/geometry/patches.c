#include "geometry/patches.h"

#include "base/parallel.h"
#include "geometry/adjacency.h"

static bool lies_in_plane(const Mesh *mesh, int face, Vec3 origin, Vec3 normal, double grain) {
    Triangle t = mesh_triangle(mesh, face);
    for (int k = 0; k < 3; k++) {
        if (fabs(vec_dot(vec_sub(t.corner[k], origin), normal)) > grain) {
            return false;
        }
    }
    return true;
}

typedef struct {
    const Shells *shells;
    double grain;
    Patch *faces;
    bool *sliver; // too narrow for its normal to be trusted
    int *queue;
    Patches patches;
} Grower;

static void measure_faces(void *context, int first, int end) {
    Grower *grower = context;
    for (int f = first; f < end; f++) {
        Triangle t = mesh_triangle(&grower->shells->mesh, f);
        Vec3 span = triangle_span(&t);
        double length = vec_length(span);
        grower->faces[f] = (Patch){vec_scale(span, length > 0 ? 1 / length : 0), length / 2};
        double side2 = greater(vec_distance2(t.corner[0], t.corner[1]), vec_distance2(t.corner[0], t.corner[2]));
        grower->sliver[f] = length * length < side2 * squared(grower->grain / LEAST_BEND);
        grower->patches.of_face[f] = -1;
    }
}

// Each face is compared with the seed, not with its neighbour, so that a gentle curve never adds up to one patch.
static void grow_patch(Grower *grower, int seed) {
    const Shells *shells = grower->shells;
    const Patch *faces = grower->faces;
    int *of_face = grower->patches.of_face;
    int *queue = grower->queue;
    int number = grower->patches.count++;
    Vec3 origin = shells->mesh.vertices.items[shells->mesh.faces.items[seed].vertex[0]];
    Vec3 normal = faces[seed].normal;
    Patch patch = {vec(0, 0, 0), 0};
    int size = 0;
    of_face[queue[size++] = seed] = number;
    for (int at = 0; at < size; at++) {
        int face = queue[at];
        patch = (Patch){vec_step(patch.normal, faces[face].normal, faces[face].area), patch.area + faces[face].area};
        for (int edge = 3 * face; edge < 3 * face + 3; edge++) {
            int other = shells->across[edge] / 3;
            if (shells->across[edge] < 0 || of_face[other] >= 0) {
                continue;
            }
            double cosine = vec_dot(faces[other].normal, normal);
            bool folds_back = cosine < 0 && !grower->sliver[other] && !grower->sliver[seed];
            if (cosine > cos(LEAST_BEND) ||
                (!folds_back && lies_in_plane(&shells->mesh, other, origin, normal, grower->grain))) {
                of_face[queue[size++] = other] = number;
            }
        }
    }
    grower->patches.items[number] = (Patch){vec_unit(patch.normal), patch.area};
}

Patches patches_create(const Shells *shells, double grain) {
    int count = shells->given_faces;
    Grower grower = {shells,
                     grain,
                     NEW_UNSET(Patch, count),
                     NEW_UNSET(bool, count),
                     NEW_UNSET(int, count),
                     {.items = NEW_UNSET(Patch, count), .of_face = NEW_UNSET(int, count)}};
    parallel_ranges(count, measure_faces, &grower);
    for (int pass = 0; pass < 2; pass++) {
        for (int f = 0; f < count; f++) {
            if (grower.patches.of_face[f] < 0 && (pass || !grower.sliver[f])) {
                grow_patch(&grower, f);
            }
        }
    }
    Patches patches = grower.patches;
    patches.items = memory_resize(patches.items, (size_t)patches.count, sizeof(Patch));
    patches.faces = buckets_create(patches.of_face, count, patches.count);
    free(grower.queue);
    free(grower.sliver);
    free(grower.faces);
    return patches;
}

void patches_free(Patches *patches) {
    free(patches->items);
    free(patches->of_face);
    buckets_free(&patches->faces);
}

int patch_smoothly_across(const Shells *shells, const Patches *patches, int edge) {
    if (shells->across[edge] < 0) {
        return -1;
    }
    int own = patches->of_face[edge / 3];
    int other = patches->of_face[shells->across[edge] / 3];
    return other != own && vec_dot(patches->items[own].normal, patches->items[other].normal) >= cos(MOST_BEND) ? other
                                                                                                               : -1;
}
