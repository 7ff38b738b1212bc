#include "assembly/constraint.h"

static double outside(Span span, double value) { return value - clamped(value, span.low, span.high); }

static void add_length(Residuals *residuals, double mm) {
    residuals->at[residuals->count++] = mm;
    residuals->mm = hypot(residuals->mm, mm);
}

static void add_shift(Residuals *residuals, Vec3 shift) {
    for (int k = 0; k < 3; k++) {
        residuals->at[residuals->count++] = shift.at[k];
    }
    residuals->mm = sqrt(squared(residuals->mm) + vec_length2(shift));
}

static void add_angle(Residuals *residuals, double angle, double lever) {
    residuals->at[residuals->count++] = angle * lever;
    residuals->angle = greater(residuals->angle, fabs(angle));
}

static void add_parallel(Residuals *residuals, Vec3 a, Vec3 b, double sense, double lever) {
    Vec3 apart = vec_step(a, b, sense != 0 ? -sense : vec_dot(a, b) < 0 ? 1 : -1);
    for (int k = 0; k < 3; k++) {
        residuals->at[residuals->count++] = apart.at[k] * lever;
    }
    double chord = vec_length(apart);
    residuals->angle = greater(residuals->angle, chord < 0.01 ? chord : 2 * asin(lesser(chord / 2, 1)));
}

static double spin_of(Mark a, Mark b) { return atan2(vec_dot(vec_cross(b.x, a.x), b.z), vec_dot(b.x, a.x)); }

void constraint_place(const Constraint *constraint, const Rigid *poses, Mark marks[3]) {
    for (int i = 0; i < 3; i++) {
        marks[i] =
            i < constraint->body_count ? mark_placed(&constraint->marks[i], &poses[constraint->bodies[i]]) : (Mark){0};
    }
}

Residuals constraint_residuals(const Constraint *constraint, const Mark marks[3]) {
    Mark a = marks[0];
    Mark b = marks[1];
    unsigned keeps = constraint->keeps;
    if (keeps & KEEP_MIRRORED) {
        Mark mirror = marks[2];
        b.point = vec_step(b.point, mirror.z, -2 * vec_dot(vec_sub(b.point, mirror.point), mirror.z));
        b.z = vec_step(b.z, mirror.z, -2 * vec_dot(b.z, mirror.z));
    }
    Vec3 offset = vec_sub(a.point, b.point);
    Residuals residuals;
    residuals.count = 0;
    residuals.mm = residuals.angle = 0;
    if (keeps & KEEP_PARALLEL) {
        add_parallel(&residuals, a.z, b.z, constraint->sense, constraint->lever);
    }
    if (keeps & KEEP_ANGLE) {
        add_angle(&residuals, outside(constraint->angle, vec_angle(a.z, b.z)), constraint->lever);
    }
    if (keeps & KEEP_HEIGHT) {
        add_length(&residuals, outside(constraint->height, vec_dot(offset, b.z)));
    }
    if (keeps & KEEP_RADIUS && constraint->radius.high == 0) { // a length has no slope at 0, but its parts do
        add_shift(&residuals, vec_across(offset, b.z));
    } else if (keeps & KEEP_RADIUS) {
        add_length(&residuals, outside(constraint->radius, vec_length(vec_across(offset, b.z))));
    }
    if (keeps & KEEP_DISTANCE && constraint->distance.high == 0) {
        add_shift(&residuals, offset);
    } else if (keeps & KEEP_DISTANCE) {
        add_length(&residuals, outside(constraint->distance, vec_length(offset)));
    }
    if (keeps & KEEP_SPIN) {
        add_angle(&residuals, remainder(spin_of(a, b) - constraint->spin, 2 * M_PI), constraint->lever);
    }
    return residuals;
}

Residuals constraint_residuals_among(const Constraint *constraint, const Rigid *poses) {
    Mark marks[3];
    constraint_place(constraint, poses, marks);
    return constraint_residuals(constraint, marks);
}

bool constraints_hold(const Constraint *constraints, int count, const Rigid *poses, double share) {
    for (int i = 0; i < count; i++) {
        Residuals residuals = constraint_residuals_among(&constraints[i], poses);
        if (!(residuals.mm <= share * HELD_MM && residuals.angle <= share * HELD_ANGLE)) {
            return false;
        }
    }
    return true;
}

double constraint_spin(const Constraint *constraint, const Rigid *poses) {
    Mark marks[3];
    constraint_place(constraint, poses, marks);
    return spin_of(marks[0], marks[1]);
}

double constraint_height(const Constraint *constraint, const Rigid *poses) {
    Mark marks[3];
    constraint_place(constraint, poses, marks);
    return vec_dot(vec_sub(marks[0].point, marks[1].point), marks[1].z);
}
