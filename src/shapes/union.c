#include "shapes/union.h"

enum { MOST_FACES = 12000000 }; // two such shapes take gigabytes

static const double POSE_GRAIN = 0.001; // mm; how far the rounding of a pose may move a part

Mesh assembly_merged(const Assembly *assembly) {
    Mesh mesh = {0};
    for (int c = 0; c < assembly->components.count; c++) {
        mesh_append(&mesh, part_mesh(component_part(assembly, c)), component_pose(assembly, c));
    }
    return mesh;
}

Part *assembly_as_part(const Assembly *assembly, Error *err) {
    int count = assembly->components.count;
    if (count == 1 && rigid_equal(component_pose(assembly, 0), rigid_identity())) {
        return part_retain(component_part(assembly, 0));
    }
    long faces = 0;
    double grain = POSE_GRAIN;
    for (int c = 0; c < count; c++) {
        Box box = part_box(component_part(assembly, c));
        grain = greater(grain, 1e-6 * (vec_length(box_centre(box)) + box_radius(box))); // a file keeps six digits
        faces += part_mesh(component_part(assembly, c))->faces.count;
    }
    if (!count || (count > 1 && faces > MOST_FACES)) {
        error_set(err,
                  count ? "its components have %ld triangles in all, and at most %d can be compared as one shape"
                        : "nothing is placed in it, so it has no shape; name a part's file instead",
                  faces, MOST_FACES);
        return NULL;
    }
    Mesh mesh = assembly_merged(assembly);
    mesh.most_grain = grain;
    return part_create(mesh, 0);
}
