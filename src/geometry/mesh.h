// Indexed triangle meshes, in millimetres, and the builder that welds them.
#pragma once
#include "base/memory.h"
#include "geometry/triangle.h"

#include <stdint.h>

typedef struct {
    int vertex[3];
} Face;

typedef ARRAY(Vec3) Points;
typedef ARRAY(Face) Faces;

// Start from {0}.
typedef struct {
    Points vertices;
    Faces faces;
    double most_grain; // if set, no coordinate was rounded by more, however large it is
} Mesh;

static inline Triangle mesh_triangle(const Mesh *mesh, int face) {
    const int *vertex = mesh->faces.items[face].vertex;
    const Vec3 *points = mesh->vertices.items;
    return (Triangle){{points[vertex[0]], points[vertex[1]], points[vertex[2]]}};
}

static inline Box mesh_box(const Mesh *mesh, Rigid pose) {
    return box_of_points(mesh->vertices.items, mesh->vertices.count, pose);
}

static inline Face face_reversed(Face face) { return (Face){{face.vertex[0], face.vertex[2], face.vertex[1]}}; }

void mesh_free(Mesh *mesh);
// A face that repeats a vertex is dropped.
static inline void mesh_add_face(Mesh *mesh, Face face) {
    const int *v = face.vertex;
    if (v[0] != v[1] && v[1] != v[2] && v[2] != v[0]) {
        PUSH(mesh->faces, face);
    }
}

// A nearly flat polygon, convex or not.
void mesh_add_polygon(Mesh *mesh, const int *vertices, int count);
// Adds a moved copy of `source`, with vertices of its own.
void mesh_append(Mesh *mesh, const Mesh *source, Rigid motion);
// The same for a placement that may mirror: the copy is still wound outward.
void mesh_append_shaped(Mesh *mesh, const Mesh *source, Rigid placement);
void mesh_scale(Mesh *mesh, double factor);
double mesh_area(const Mesh *mesh);
// Signed; true only of a closed mesh that is wound alike.
double mesh_volume(const Mesh *mesh);
// The centre of the surface, and optionally the surface's covariance about it.
Vec3 mesh_surface_centre(const Mesh *mesh, Mat3 *covariance);

// Merges equal points. Start from {0}.
typedef struct {
    Mesh mesh;
    uint32_t *slots; // an open hash table of vertex indices plus one
    uint32_t slot_count;
} MeshBuilder;

// Only saves the time of growing.
void mesh_builder_reserve(MeshBuilder *builder, int vertices, int faces);
int mesh_builder_vertex(MeshBuilder *builder, Vec3 point);
// The same for many points, and faster.
void mesh_builder_vertices(MeshBuilder *builder, const Vec3 *points, int count, int *vertices);
void mesh_builder_triangle(MeshBuilder *builder, const Triangle *triangle);
// Hands over the mesh, without the vertices that no face uses.
Mesh mesh_builder_finish(MeshBuilder *builder);
