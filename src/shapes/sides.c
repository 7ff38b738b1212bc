#include "shapes/sides.h"

static const double BESIDE_A_WALL = 1; // mm

// A united surface has hairline gaps at its seams, and a ray from beside a wall runs straight into them. But it has no
// buried faces, so unless it has sheets, the face under a point tells the side.
static bool faces_tell(const Shape *shape) {
    return shape_is_united(shape) && shape->solid->shells.first_cap == shape->solid->shells.given_faces;
}

bool shape_holds_near(const Shape *shape, Vec3 point, Nearest nearest) {
    const Surface *surface = &shape->solid->surface;
    if (nearest.face >= 0 && faces_tell(shape)) {
        Triangle t = mesh_triangle(surface->mesh, nearest.face);
        Vec3 span = triangle_span(&t);
        double height = vec_dot(vec_sub(point, nearest.point), span);
        if (squared(height) > (1 - 1e-6) * squared(nearest.distance) * vec_length2(span)) {
            return height < 0;
        }
    }
    return surface_winding(surface, point) > 0;
}

bool shape_holds(const Shape *shape, Vec3 point) {
    Nearest nearest = faces_tell(shape) ? surface_nearest(&shape->solid->surface, point, BESIDE_A_WALL) : (Nearest){-1};
    return shape_holds_near(shape, point, nearest);
}

// A slot holds a vertex plus one, negated if it is outside.
bool shape_holds_face(const Shape *shape, Face face, Vec3 centre, KnownSides *known) {
    int *slots[3];
    int side = 0;
    for (int k = 0; k < 3; k++) {
        slots[k] = &known->slots[face.vertex[k] % COUNT_OF(known->slots)];
        side = abs(*slots[k]) == face.vertex[k] + 1 ? COMPARE(*slots[k], 0) : side;
    }
    side = side ? side : shape_holds(shape, centre) ? 1 : -1;
    for (int k = 0; k < 3; k++) {
        *slots[k] = side * (face.vertex[k] + 1);
    }
    return side > 0;
}
