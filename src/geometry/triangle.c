#include "geometry/triangle.h"

bool triangles_cross(const Triangle *a, const Triangle *b, Vec3 segment[2]) {
    Vec3 span = triangle_span(b);
    Vec3 ends[2];
    return triangle_slice(a, triangle_heights(a, b->corner[0], span), ends) && segment_clip(b, span, ends, segment) &&
           !span_is_noise(b, vec_length2(span));
}

static void keep_closer(Vec3 on_a, Vec3 on_b, double *least2, Vec3 points[2]) {
    double distance2 = vec_distance2(on_a, on_b);
    if (distance2 < *least2) {
        *least2 = distance2;
        points[0] = on_a;
        points[1] = on_b;
    }
}

double triangles_distance(const Triangle *a, const Triangle *b, Vec3 points[2]) {
    bool b_is_line = span_is_noise(b, vec_length2(triangle_span(b))); // it can pierce, but not be pierced
    if (triangles_cross(b_is_line ? b : a, b_is_line ? a : b, points)) {
        points[1] = points[0];
        return 0;
    }
    double least2 = INFINITY;
    for (int i = 0; i < 3; i++) {
        keep_closer(a->corner[i], triangle_nearest(b, a->corner[i]), &least2, points);
        keep_closer(triangle_nearest(a, b->corner[i]), b->corner[i], &least2, points);
        // The corners cover every case but two edges that are closest between their ends.
        Vec3 u = vec_sub(a->corner[next_corner(i)], a->corner[i]);
        for (int j = 0; j < 3; j++) {
            Vec3 v = vec_sub(b->corner[next_corner(j)], b->corner[j]);
            Vec3 across = vec_cross(u, v);
            Vec3 lever = vec_cross(across, vec_sub(b->corner[j], a->corner[i]));
            double whole = vec_length2(across);
            double along_u = vec_dot(lever, v);
            double along_v = vec_dot(lever, u);
            if (along_u > 0 && along_u < whole && along_v > 0 && along_v < whole) {
                keep_closer(vec_step(a->corner[i], u, along_u / whole), vec_step(b->corner[j], v, along_v / whole),
                            &least2, points);
            }
        }
    }
    return sqrt(least2);
}
