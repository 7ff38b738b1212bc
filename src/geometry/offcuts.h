// Pieces of a mesh's faces, as triangles that keep the mesh's vertices where they can. So what was joined stays joined,
// and only the new corners need welding.
#pragma once
#include "geometry/mesh.h"
#include "geometry/polygon.h"

// Gives each corner of a piece of a face its vertex: one of `face`, which lie at the corners of `whole`, or else ~ one
// of `fresh`.
static inline void offcut_number(const Polygon *piece, Face face, const Triangle *whole, MeshBuilder *fresh,
                                 int vertices[POLYGON_CORNERS]) {
    for (int k = 0; k < piece->count; k++) {
        int corner = 0;
        while (corner < 3 && !vec_equal(piece->corner[k], whole->corner[corner])) {
            corner++;
        }
        vertices[k] = corner < 3 ? face.vertex[corner] : ~mesh_builder_vertex(fresh, piece->corner[k]);
    }
}

// In a list where the mesh's vertices and the fresh ones start at these places.
static inline Face offcut_placed(Face face, int first_of_mesh, int first_fresh) {
    for (int k = 0; k < 3; k++) {
        face.vertex[k] = face.vertex[k] < 0 ? first_fresh + ~face.vertex[k] : first_of_mesh + face.vertex[k];
    }
    return face;
}
