// A hinge or a slider that is moved by its value, with the joints that mimic it.
#pragma once
#include "assembly/declared.h"

typedef struct {
    int mate;
    Constraint *constraint;
    double multiplier, offset; // its value, from the driven joint's
} DrivenJoint;

typedef struct {
    Assembly *assembly;
    System system;
    ARRAY(DrivenJoint) joints; // the driven one first; empty if there is none
    double value;              // its present one, in degrees or mm
} Drive;

// The mate must be a hinge or a slider that has a constraint. The caller frees `joints.items`.
void drive_choose(Drive *drive, const Declared *declared, int mate);
bool drive_turns(const Drive *drive);

// Solves, and then goes to `value` unless that is NaN. False if the mates do not hold.
bool drive_solve(Drive *drive, double value);
// Changes the constraints, and no pose.
void drive_set(Drive *drive, double value);
// In small steps, so that a linkage stays on its branch. False where it jams.
bool drive_to(Drive *drive, double value);

// A copy of the assembly at the present poses.
Assembly *drive_posed(const Drive *drive);
// Writes into such a copy's mates the values that the joints have when the driven one has `value`.
void drive_store(const Drive *drive, double value, Assembly *posed);
