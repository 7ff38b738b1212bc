// Poses of an assembly's components that satisfy constraints.
#pragma once
#include "assembly/constraint.h"

typedef ARRAY(Constraint) Constraints;

typedef struct {
    const Assembly *assembly;
    const Constraints *constraints;
    const bool *fixed; // by component
    Rigid *poses;      // by component
    const Job *job;    // a cancelled one leaves the poses unsolved
} System;

// Marks, in each connected group that has no fixed component, its largest.
void system_fix_groups(const Assembly *assembly, const Constraints *constraints, bool *fixed);

// From any poses. With `carry`, which is for a small change to one constraint, components follow those they sit on.
void system_solve(const System *system, bool carry);
bool system_holds(const System *system);

// The degrees of freedom that are left. `of_component` may be NULL; it gets each one's own, with all others held.
int system_freedom(const System *system, int *of_component);
