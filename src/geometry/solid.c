#include "geometry/solid.h"

#include "base/groups.h"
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

typedef struct {
    Vec3 outward, curved_outward; // sums over the faces here, and over the curved ones
    double sag, share;            // how much of the step for curvature the faces allow
} Inset;

static void build_core(Solid *solid) {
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
    mesh_append(&solid->own_mesh, mesh, rigid_identity());
    for (int v = 0; v < mesh->vertices.count; v++) {
        Vec3 step = vec_step(vec_scale(insets[v].curved_outward, insets[v].share), vec_unit(insets[v].outward),
                             solid->tolerance - spare);
        solid->own_mesh.vertices.items[v] = vec_step(mesh->vertices.items[v], step, -0.5);
    }
    free(insets);
    solid->core = surface_create(&solid->own_mesh, NULL, &solid->surface);
}

Solid *solid_create_bare(const Mesh *mesh, __typeof__(shells_create) *join) {
    Solid *solid = NEW(Solid, 1);
    Box box = mesh_box(mesh, rigid_identity());
    solid->to_part = rigid_shift(box_centre(box));
    solid->radius = box_radius(box);
    solid->grain = grain_of(mesh, box);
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
    if (!united) {
        build_core(solid);
    }
    return solid;
}

void solid_destroy(Solid *solid) {
    if (solid) {
        surface_free(&solid->core);
        surface_free(&solid->surface);
        mesh_free(&solid->own_mesh);
        patches_free(&solid->patches);
        shells_free(&solid->shells);
        free(solid->seeds.items);
        free(solid->sag);
        free(solid);
    }
}
