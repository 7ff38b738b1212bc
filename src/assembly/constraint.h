// A mate as equations between poses. Checking, solving and counting freedom all use these.
#pragma once
#include "assembly/assembly.h"

// A mate holds within these.
#define HELD_MM 0.05
#define HELD_ANGLE (0.2 * DEGREE)
#define ROUNDING_SHARE 0.05 // of those: what is left below this is the meshes' rounding

// A feature, as a frame in its part's frame.
typedef struct {
    Vec3 point, z, x;
} Mark;

// Each speaks of the first mark as seen from the second.
typedef enum {
    KEEP_PARALLEL = 1,  // their z, in the sense `sense`, or in either if that is 0
    KEEP_ANGLE = 2,     // between their z
    KEEP_HEIGHT = 4,    // of the point along the second's z
    KEEP_RADIUS = 8,    // of the point from the second's axis
    KEEP_DISTANCE = 16, // between the points
    KEEP_SPIN = 32,     // of x about the second's z
    KEEP_MIRRORED = 64, // the first is the second's image in the third's plane
} Keep;

typedef struct {
    double low, high;
} Span;

typedef struct {
    int bodies[3], body_count; // components
    Mark marks[3];
    unsigned keeps;
    double sense;
    Span angle, height, radius, distance; // radians and mm
    double spin;
    double lever; // mm for each radian, so that all residuals are lengths
} Constraint;

enum { MOST_RESIDUALS = 12 };

typedef struct {
    double at[MOST_RESIDUALS];
    int count;
    double mm, angle; // how far it is from holding
} Residuals;

static inline Mark mark_placed(const Mark *mark, const Rigid *pose) {
    return (Mark){rigid_apply(*pose, mark->point), mat_apply(pose->rotation, mark->z),
                  mat_apply(pose->rotation, mark->x)};
}

// Here and below, `poses` has one for each component.
void constraint_place(const Constraint *constraint, const Rigid *poses, Mark marks[3]);
// Of marks that are placed.
Residuals constraint_residuals(const Constraint *constraint, const Mark marks[3]);
Residuals constraint_residuals_among(const Constraint *constraint, const Rigid *poses);

static inline bool residuals_hold(const Residuals *residuals) {
    return residuals->mm <= HELD_MM && residuals->angle <= HELD_ANGLE;
}

// Whether all of them are within that share of the limits.
bool constraints_hold(const Constraint *constraints, int count, const Rigid *poses, double share);

// The present angle about the second mark's z, in radians, and height along it.
double constraint_spin(const Constraint *constraint, const Rigid *poses);
double constraint_height(const Constraint *constraint, const Rigid *poses);
