#include "assembly/drive.h"

enum { DRIVE_STEPS = 24 };

static const Mate *mate_of(const Drive *drive, int joint) {
    return &drive->assembly->mates.items[drive->joints.items[joint].mate];
}
static bool turns(const Drive *drive, int joint) { return mate_of(drive, joint)->type == MATE_HINGE; }
bool drive_turns(const Drive *drive) { return turns(drive, 0); }
static unsigned keep_of(const Drive *drive, int joint) { return turns(drive, joint) ? KEEP_SPIN : KEEP_HEIGHT; }

static double value_of(const DrivenJoint *joint, double driven) { return joint->multiplier * driven + joint->offset; }

void drive_choose(Drive *drive, const Declared *declared, int mate) {
    PUSH(drive->joints, (DrivenJoint){mate, &declared->constraints.items[declared->constraint[mate]], 1, 0});
    IntArray mimics = {0};
    for (int m = 0; m < declared->count; m++) {
        const Mate *other = &drive->assembly->mates.items[m];
        if (m != mate && (other->type == MATE_HINGE || other->type == MATE_SLIDER) && declared->constraint[m] >= 0 &&
            json_object_get(other->json, "mimic")) {
            PUSH(mimics, m);
        }
    }
    for (int joint = 0; joint < drive->joints.count; joint++) { // those that follow may lead others
        DrivenJoint leader = drive->joints.items[joint];
        const char *name = json_string_at(mate_of(drive, joint)->json, "name");
        for (int i = mimics.count - 1; i >= 0; i--) {
            int m = mimics.items[i];
            const json_t *mimic = json_object_get(drive->assembly->mates.items[m].json, "mimic");
            if (string_equal(json_string_at(mimic, "joint"), name)) {
                double multiplier = json_number_or(mimic, "multiplier", 1);
                PUSH(drive->joints, (DrivenJoint){m, &declared->constraints.items[declared->constraint[m]],
                                                  multiplier * leader.multiplier,
                                                  multiplier * leader.offset + json_number_or(mimic, "offset", 0)});
                mimics.items[i] = mimics.items[--mimics.count];
            }
        }
    }
    free(mimics.items);
}

void drive_set(Drive *drive, double value) {
    drive->value = value;
    for (int i = 0; i < drive->joints.count; i++) {
        Constraint *constraint = drive->joints.items[i].constraint;
        double own = value_of(&drive->joints.items[i], value);
        constraint->keeps |= keep_of(drive, i);
        if (turns(drive, i)) {
            constraint->spin = own * DEGREE;
        } else {
            constraint->height = (Span){own, own};
        }
    }
}

bool drive_to(Drive *drive, double value) {
    double start = drive->value;
    double most_step = drive_turns(drive) ? 360.0 / DRIVE_STEPS : drive->joints.items[0].constraint->lever / 4;
    int steps = (int)clamped(ceil(fabs(value - start) / most_step), 1, 4 * DRIVE_STEPS);
    bool holds = true;
    for (int step = 1; holds && step <= steps; step++) {
        drive_set(drive, start + (value - start) * step / steps);
        system_solve(&drive->system, true);
        holds = system_holds(&drive->system);
    }
    return holds;
}

// A joint that is to be driven starts free, and so from where the parts are, whatever value it had.
bool drive_solve(Drive *drive, double value) {
    for (int i = 0; !isnan(value) && i < drive->joints.count; i++) {
        drive->joints.items[i].constraint->keeps &= ~keep_of(drive, i);
    }
    system_solve(&drive->system, false);
    bool holds = system_holds(&drive->system);
    if (!holds || !drive->joints.count) {
        return holds;
    }
    const Constraint *joint = drive->joints.items[0].constraint;
    double near = json_number_or(mate_of(drive, 0)->json, "value", 0);
    drive->value = drive_turns(drive)
                       ? near + remainder(constraint_spin(joint, drive->system.poses) / DEGREE - near, 360)
                       : constraint_height(joint, drive->system.poses);
    return isnan(value) || drive_to(drive, value);
}

// A component that has moved by no more than rounding keeps its pose as written.
Assembly *drive_posed(const Drive *drive) {
    Assembly *copy = assembly_copy(drive->assembly);
    for (int c = 0; c < copy->components.count; c++) {
        Rigid before = component_pose(copy, c);
        Rigid after = drive->system.poses[c];
        if (vec_distance(before.translation, after.translation) > 1e-6 ||
            rotation_distance(before.rotation, after.rotation) > 1e-8) {
            assembly_set_pose(copy, c, after);
        }
    }
    return copy;
}

void drive_store(const Drive *drive, double value, Assembly *posed) {
    for (const DrivenJoint *joint = drive->joints.items; joint < drive->joints.items + drive->joints.count; joint++) {
        json_put(mate_own_json(&posed->mates.items[joint->mate]), "value", json_exact(value_of(joint, value)));
    }
}
