// On which side of a solid's surface the points and faces of another lie.
#pragma once
#include "shapes/shape.h"

// `nearest` is on the solid's surface, and may have no face.
bool shape_holds_near(const Shape *shape, Vec3 point, Nearest nearest);
bool shape_holds(const Shape *shape, Vec3 point);

// The sides of some recent vertices. Start from {0}.
typedef struct {
    int slots[509];
} KnownSides;

// For a face of the other shape that does not meet this one's surface. `centre` is the face's, in this one's frame.
bool shape_holds_face(const Shape *shape, Face face, Vec3 centre, KnownSides *known);
