// Damped Gauss-Newton steps toward poses that satisfy constraints, each the least motion that helps.
#pragma once
#include "assembly/constraint.h"
#include "geometry/block_matrix.h"

enum { MANY_BODIES = 256 };

// Some constraints, and the bodies that may move.
typedef struct {
    const Constraint *constraints;
    const int *bodies;
    int constraint_count, body_count;
    const int *place; // by body: its place among those that may move plus one, or 0
    const Box *boxes; // by body, in its own frame
    Rigid *poses;     // by body
    const Job *job;   // a cancelled one ends the descent where it is
} Descent;

// A twist is a shift of the box's centre and a turn times its radius, so "least motion" is in mm for both.
Rigid pose_twisted(Rigid pose, Box box, const double twist[TWIST]);

// The sum of the squared residuals.
double descent_cost(const Descent *descent);
// Returns the cost that is left.
double descent_run(const Descent *descent);
// The degrees of freedom that are left. `of_body` may be NULL; it gets each one's own, with all others held.
int descent_freedom(const Descent *descent, int *of_body);
