#include "geometry/solid.h"

#include "base/groups.h"
#include "geometry/core.h"
#include "geometry/sag.h"
#include "geometry/unite.h"

#include <float.h>

// Binary STL rounds to floats; text formats usually keep six or seven digits, but far from the origin must keep more.
static double grain_of(const Mesh *mesh, Box box) {
    double reach = vec_length(vec_max(vec_abs(box.low), vec_abs(box.high)));
    for (int v = 0; v < mesh->vertices.count; v++) {
        Vec3 p = mesh->vertices.items[v];
        if (!vec_equal(p, vec((float)p.x, (float)p.y, (float)p.z))) {
            return lesser(1e-6 * reach, 1e-4 * box_radius(box));
        }
    }
    return lesser(2 * FLT_EPSILON * reach, 1e-3 * box_radius(box));
}

static double area_square_to(const Patches *patches, Mat3 frame) {
    double area = 0;
    for (int p = 0; p < patches->count; p++) {
        Vec3 along = vec_abs(mat_apply(frame, patches->items[p].normal));
        area += along.at[vec_largest_axis(along)] > 1 - 1e-9 ? patches->items[p].area : 0;
    }
    return area;
}

static Vec3 largest_normal_across(const Patches *patches, Vec3 axis) {
    Patch best = {vec(0, 0, 0), 0};
    for (int p = 0; p < patches->count; p++) {
        if (patches->items[p].area > best.area && fabs(vec_dot(patches->items[p].normal, axis)) < 1e-3) {
            best = patches->items[p];
        }
    }
    return best.normal;
}

static void square_up(Solid *solid) {
    Patches *patches = &solid->patches;
    Vec3 z = largest_normal_across(patches, vec(0, 0, 0));
    Mat3 frame = rotation_frame(z, largest_normal_across(patches, z));
    if (vec_length(z) < 0.5 || area_square_to(patches, frame) <= 1.5 * area_square_to(patches, mat_identity())) {
        return;
    }
    Points *vertices = &solid->shells.mesh.vertices;
    for (int v = 0; v < vertices->count; v++) {
        vertices->items[v] = mat_apply(frame, vertices->items[v]);
    }
    for (int p = 0; p < patches->count; p++) {
        patches->items[p].normal = mat_apply(frame, patches->items[p].normal);
    }
    solid->to_part.rotation = mat_transpose(frame);
}

static void weigh(Solid *solid) {
    const Mesh *mesh = solid->surface.mesh;
    Vec3 moment = vec(0, 0, 0);
    solid->area = solid->volume = 0;
    for (int f = 0; f < mesh->faces.count; f++) {
        Triangle t = mesh_triangle(mesh, f);
        Vec3 span = triangle_span(&t);
        double volume = vec_dot(t.corner[0], span) / 6;
        solid->area += vec_length(span) / 2;
        solid->volume += volume;
        moment = vec_step(moment, triangle_centre(&t), 0.75 * volume);
    }
    double thickness = 2 * solid->volume / solid->area;
    bool sheet = thickness < solid->grain;
    solid->volume = sheet ? 0 : solid->volume;
    solid->centroid = sheet ? mesh_surface_centre(mesh, NULL) : vec_scale(moment, 1 / solid->volume);
    solid->tolerance = lesser(DEFAULT_TOLERANCE, sheet ? solid->radius / 100 : thickness / 4);
}

static void find_seeds(Solid *solid) {
    const Mesh *mesh = solid->surface.mesh;
    int *piece = groups_create(mesh->vertices.count);
    bool *used = NEW(bool, mesh->vertices.count);
    for (int f = 0; f < mesh->faces.count; f++) {
        const int *vertex = mesh->faces.items[f].vertex;
        groups_join(piece, vertex[0], vertex[1]);
        groups_join(piece, vertex[0], vertex[2]);
        used[vertex[0]] = used[vertex[1]] = used[vertex[2]] = true;
    }
    for (int v = 0; v < mesh->vertices.count; v++) {
        if (used[v] && piece[v] == v) {
            PUSH(solid->seeds, v);
        }
    }
    free(used);
    free(piece);
}

Solid *solid_create_bare(const Mesh *mesh, __typeof__(shells_create) *join) {
    Solid *solid = NEW(Solid, 1);
    Box box = mesh_box(mesh, rigid_identity());
    solid->to_part = rigid_shift(box_centre(box));
    solid->radius = box_radius(box);
    solid->grain = lesser(grain_of(mesh, box), mesh->most_grain > 0 ? mesh->most_grain : INFINITY);
    Mesh centred = {0};
    mesh_append(&centred, mesh, rigid_inverse(solid->to_part));
    solid->shells = join(centred, solid->grain);
    solid->patches = patches_create(&solid->shells, solid->grain);
    square_up(solid);
    solid->sag = sag_of_faces(&solid->shells, &solid->patches);
    solid->surface = surface_create(&solid->shells.mesh, solid->sag, NULL);
    weigh(solid);
    return solid;
}

Solid *solid_create(const Mesh *mesh) {
    Solid *solid = solid_create_bare(mesh, shells_create);
    float *skin_sag = NULL;
    bool united = shells_unite(&solid->shells, &solid->surface, solid->grain, &solid->own_mesh, &skin_sag);
    if (united) {
        surface_free(&solid->surface);
        free(solid->sag);
        solid->sag = skin_sag;
        solid->surface = surface_create(&solid->own_mesh, solid->sag, NULL);
        weigh(solid);
    }
    find_seeds(solid);
    solid->core = united ? NULL : core_reserve();
    return solid;
}

void solid_destroy(Solid *solid) {
    if (solid) {
        core_destroy(solid->core);
        surface_free(&solid->surface);
        mesh_free(&solid->own_mesh);
        patches_free(&solid->patches);
        shells_free(&solid->shells);
        free(solid->seeds.items);
        free(solid->sag);
        free(solid);
    }
}
