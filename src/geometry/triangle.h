// Exact queries on single triangles. All of them accept triangles of no area.
#pragma once
#include "geometry/rigid.h"

typedef struct {
    Vec3 corner[3];
} Triangle;

static inline int next_corner(int corner) { return corner == 2 ? 0 : corner + 1; }
static inline int previous_corner(int corner) { return corner == 0 ? 2 : corner - 1; }

// Along the normal, and twice the area long.
static inline Vec3 triangle_span(const Triangle *t) {
    return vec_cross(vec_sub(t->corner[1], t->corner[0]), vec_sub(t->corner[2], t->corner[0]));
}

static inline Vec3 triangle_normal(const Triangle *t) { return vec_unit(triangle_span(t)); }
static inline double triangle_area(const Triangle *t) { return vec_length(triangle_span(t)) / 2; }

static inline Vec3 triangle_centre(const Triangle *t) {
    return vec_scale(vec_add(vec_add(t->corner[0], t->corner[1]), t->corner[2]), 1.0 / 3);
}

static inline Box triangle_box(const Triangle *t) {
    return box_with(box_with((Box){t->corner[0], t->corner[0]}, t->corner[1]), t->corner[2]);
}

static inline Triangle triangle_moved(const Triangle *t, const Rigid *motion) {
    return (Triangle){
        {rigid_apply(*motion, t->corner[0]), rigid_apply(*motion, t->corner[1]), rigid_apply(*motion, t->corner[2])}};
}

static inline Vec3 segment_nearest(Vec3 from, Vec3 to, Vec3 p) {
    Vec3 edge = vec_sub(to, from);
    double along = vec_dot(vec_sub(p, from), edge);
    double length2 = vec_length2(edge);
    return along <= 0 ? from : along >= length2 ? to : vec_step(from, edge, along / length2);
}

// The span of three points in a row is rounding noise, and points anywhere.
static inline bool span_is_noise(const Triangle *t, double span2) {
    return span2 <= 1e-18 * vec_distance2(t->corner[1], t->corner[0]) * vec_distance2(t->corner[2], t->corner[0]);
}

// The nearest point is on an edge that the point lies beyond, or else straight under it.
static inline __attribute__((always_inline)) Vec3 triangle_nearest(const Triangle *t, Vec3 p) {
    Vec3 span = triangle_span(t);
    Vec3 lever = vec_cross(span, vec_sub(p, t->corner[0]));
    double span2 = vec_length2(span);
    // The point's barycentric coordinates times span2, each under the edge that is opposite its corner.
    double within[3] = {-vec_dot(lever, vec_sub(t->corner[1], t->corner[0])), 0,
                        vec_dot(lever, vec_sub(t->corner[2], t->corner[0]))};
    within[1] = span2 - within[0] - within[2];
    bool line = span_is_noise(t, span2);
    if (!line & (within[0] > 0) & (within[1] > 0) & (within[2] > 0)) {
        return vec_step(p, span, vec_dot(vec_sub(t->corner[0], p), span) / span2);
    }
    Vec3 best = t->corner[0];
    double least = INFINITY;
    for (int k = 0; k < 3; k++) {
        if (line | (within[k] <= 0)) {
            Vec3 on_edge = segment_nearest(t->corner[k], t->corner[next_corner(k)], p);
            double distance2 = vec_distance2(on_edge, p);
            if (distance2 < least) {
                least = distance2;
                best = on_edge;
            }
        }
    }
    return best;
}

// Of its corners over a plane, in lengths of `normal`.
static inline Vec3 triangle_heights(const Triangle *t, Vec3 origin, Vec3 normal) {
    return vec(vec_dot(vec_sub(t->corner[0], origin), normal), vec_dot(vec_sub(t->corner[1], origin), normal),
               vec_dot(vec_sub(t->corner[2], origin), normal));
}

// Where its edges pass through a plane, given its corners' heights over that.
static inline bool triangle_slice(const Triangle *t, Vec3 heights, Vec3 ends[2]) {
    const double *height = heights.at;
    int found = 0;
    for (int k = 0; k < 3; k++) {
        int next = next_corner(k);
        if ((height[k] > 0) != (height[next] > 0)) {
            ends[found++] = vec_mix(t->corner[k], t->corner[next], height[k] / (height[k] - height[next]));
        }
    }
    return found == 2;
}

// The part of a segment that lies over or under a triangle. `normal` is the triangle's, of any length.
static inline bool segment_clip(const Triangle *t, Vec3 normal, const Vec3 ends[2], Vec3 clipped[2]) {
    double enter = 0;
    double leave = 1;
    for (int k = 0; k < 3; k++) {
        Vec3 inward = vec_cross(normal, vec_sub(t->corner[next_corner(k)], t->corner[k]));
        double first = vec_dot(vec_sub(ends[0], t->corner[k]), inward);
        double last = vec_dot(vec_sub(ends[1], t->corner[k]), inward);
        if (first < 0 && last < 0) {
            return false;
        }
        if (first < 0) {
            enter = greater(enter, first / (first - last));
        } else if (last < 0) {
            leave = lesser(leave, first / (first - last));
        }
    }
    clipped[0] = vec_mix(ends[0], ends[1], enter);
    clipped[1] = vec_mix(ends[0], ends[1], leave);
    return enter <= leave;
}

// The segment along which two triangles pass through each other. Coplanar triangles do not cross.
bool triangles_cross(const Triangle *a, const Triangle *b, Vec3 segment[2]);

// The least distance, with a point of each triangle that has it.
double triangles_distance(const Triangle *a, const Triangle *b, Vec3 points[2]);
