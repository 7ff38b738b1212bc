#include "geometry/likeness.h"

Likeness likeness_of(const Solid *solid) {
    const Mesh *mesh = solid->surface.mesh;
    Mat3 covariance;
    Mat3 axes;
    mesh_surface_centre(mesh, &covariance);
    double reach2 = 0;
    for (int v = 0; v < mesh->vertices.count; v++) {
        reach2 = greater(reach2, vec_distance2(mesh->vertices.items[v], solid->centroid));
    }
    Vec3 spread = mat_eigen(covariance, &axes);
    for (int k = 0; k < 3; k++) {
        spread.at[k] = sqrt(greater(spread.at[k], 0));
    }
    return (Likeness){spread, sqrt(reach2), 0.005 * solid->radius + 2 * solid->surface.tree.slack + 4 * solid->grain};
}
