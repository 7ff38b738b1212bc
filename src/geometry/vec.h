// Vectors and axis-aligned boxes, in millimetres.
#pragma once
#include <math.h>
#include <stdbool.h>

#define DEGREE (M_PI / 180)
#define METRE 1000.0

typedef union {
    struct {
        double x, y, z;
    };
    double at[3];
} Vec3;

typedef struct {
    double x, y;
} Vec2;

typedef struct {
    Vec3 low, high;
} Box;

// Unlike fmin and fmax, these compile to one instruction.
static inline double lesser(double a, double b) { return a < b ? a : b; }
static inline double greater(double a, double b) { return a > b ? a : b; }
static inline int least_of(int a, int b) { return a < b ? a : b; }
static inline int most_of(int a, int b) { return a > b ? a : b; }
static inline double clamped(double value, double low, double high) { return lesser(greater(value, low), high); }
static inline double squared(double value) { return value * value; }
// To the nearest of `steps` steps in each unit. Never -0, which would print with its sign.
static inline double rounded_to(double value, double steps) { return rint(value * steps) / steps + 0.0; }

static inline Vec3 vec(double x, double y, double z) { return (Vec3){{x, y, z}}; }
static inline Vec3 vec_axis(int axis) { return vec(axis == 0, axis == 1, axis == 2); }
static inline Vec3 vec_add(Vec3 a, Vec3 b) { return vec(a.x + b.x, a.y + b.y, a.z + b.z); }
static inline Vec3 vec_sub(Vec3 a, Vec3 b) { return vec(a.x - b.x, a.y - b.y, a.z - b.z); }
static inline Vec3 vec_scale(Vec3 a, double s) { return vec(a.x * s, a.y * s, a.z * s); }
// `from` plus `times` times `direction`.
static inline Vec3 vec_step(Vec3 from, Vec3 direction, double times) {
    return vec_add(from, vec_scale(direction, times));
}
static inline Vec3 vec_mix(Vec3 a, Vec3 b, double share) { return vec_step(a, vec_sub(b, a), share); }
static inline Vec3 vec_min(Vec3 a, Vec3 b) { return vec(lesser(a.x, b.x), lesser(a.y, b.y), lesser(a.z, b.z)); }
static inline Vec3 vec_max(Vec3 a, Vec3 b) { return vec(greater(a.x, b.x), greater(a.y, b.y), greater(a.z, b.z)); }
static inline Vec3 vec_abs(Vec3 a) { return vec(fabs(a.x), fabs(a.y), fabs(a.z)); }
static inline double vec_dot(Vec3 a, Vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline double vec_length2(Vec3 a) { return vec_dot(a, a); }
static inline double vec_length(Vec3 a) { return sqrt(vec_dot(a, a)); }
static inline double vec_distance2(Vec3 a, Vec3 b) { return vec_length2(vec_sub(a, b)); }
static inline double vec_distance(Vec3 a, Vec3 b) { return vec_length(vec_sub(a, b)); }
static inline bool vec_equal(Vec3 a, Vec3 b) { return a.x == b.x && a.y == b.y && a.z == b.z; }

static inline Vec3 vec_cross(Vec3 a, Vec3 b) {
    return vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline Vec3 vec_rounded(Vec3 a, double steps) {
    return vec(rounded_to(a.x, steps), rounded_to(a.y, steps), rounded_to(a.z, steps));
}

// Zero stays zero.
static inline Vec3 vec_unit(Vec3 a) {
    double length = vec_length(a);
    return length > 0 ? vec_scale(a, 1 / length) : a;
}

// What is left of `a` without its component along the unit vector `axis`.
static inline Vec3 vec_across(Vec3 a, Vec3 axis) { return vec_step(a, axis, -vec_dot(a, axis)); }

// Radians, from 0 to pi; accurate near both ends.
static inline double vec_angle(Vec3 a, Vec3 b) { return atan2(vec_length(vec_cross(a, b)), vec_dot(a, b)); }

static inline int vec_largest_axis(Vec3 a) { return a.x >= a.y && a.x >= a.z ? 0 : a.y >= a.z ? 1 : 2; }

static inline Vec3 vec_perpendicular(Vec3 axis) {
    return vec_unit(vec_across(vec_axis(vec_largest_axis(vec_scale(vec_abs(axis), -1))), axis));
}

// Of an axis's two senses, the one whose largest coordinate is positive. The weights settle ties despite noise.
static inline Vec3 vec_positive(Vec3 a) {
    int axis = vec_largest_axis(vec(fabs(a.x), 0.99 * fabs(a.y), 0.98 * fabs(a.z)));
    return a.at[axis] < 0 ? vec_scale(a, -1) : a;
}

// Twice the signed area of the triangle; positive when it runs anticlockwise.
static inline double turn_of(Vec2 a, Vec2 b, Vec2 c) { return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x); }

static inline Box box_empty(void) {
    return (Box){vec(INFINITY, INFINITY, INFINITY), vec(-INFINITY, -INFINITY, -INFINITY)};
}
static inline bool box_is_empty(Box box) { return !(box.low.x <= box.high.x); }
static inline Box box_with(Box box, Vec3 p) { return (Box){vec_min(box.low, p), vec_max(box.high, p)}; }
static inline Box box_union(Box a, Box b) { return (Box){vec_min(a.low, b.low), vec_max(a.high, b.high)}; }
static inline Vec3 box_centre(Box box) { return vec_scale(vec_add(box.low, box.high), 0.5); }
static inline Vec3 box_size(Box box) { return vec_sub(box.high, box.low); }
static inline double box_radius(Box box) { return vec_length(box_size(box)) / 2; }

static inline Box box_grown(Box box, double margin) {
    Vec3 all = vec(margin, margin, margin);
    return (Box){vec_sub(box.low, all), vec_add(box.high, all)};
}

// 0 when they overlap or touch.
static inline double box_distance(Box a, Box b) {
    return vec_length(vec_max(vec_max(vec_sub(a.low, b.high), vec_sub(b.low, a.high)), vec(0, 0, 0)));
}

static inline bool box_holds(Box box, Vec3 p) {
    return p.x >= box.low.x && p.x <= box.high.x && p.y >= box.low.y && p.y <= box.high.y && p.z >= box.low.z &&
           p.z <= box.high.z;
}
