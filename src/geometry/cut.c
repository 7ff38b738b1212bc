#include "geometry/cut.h"

enum {
    MANY_SEGMENTS = 12, // above this a polygon is halved first, since cutting along a ring peels one segment at a time
    MOST_DEPTH = 400,
};

// Copies to the end of the list what lies on one side of the plane, of the segments from `first` to `end`.
static void copy_side(Cutter *cutter, int first, int end, Plane plane, double side) {
    for (int i = first; i < end; i++) {
        Segment s = cutter->segments.items[i];
        double h0 = side * plane_height(plane, s.end[0]);
        double h1 = side * plane_height(plane, s.end[1]);
        if (greater(h0, h1) > cutter->noise) {
            if (lesser(h0, h1) < 0) {
                s.end[h1 < 0] = vec_mix(s.end[0], s.end[1], h0 / (h0 - h1));
            }
            PUSH(cutter->segments, s);
        }
    }
}

// Across the axis along which the segments are most spread, if that leaves clearly fewer of them on each side.
static bool find_halving_plane(const Cutter *cutter, int first, int end, Plane *plane) {
    Box middles = box_empty();
    for (int i = first; i < end; i++) {
        middles = box_with(middles, vec_mix(cutter->segments.items[i].end[0], cutter->segments.items[i].end[1], 0.5));
    }
    Vec3 across = vec_across(vec_axis(vec_largest_axis(box_size(middles))), cutter->normal);
    *plane = plane_through(box_centre(middles), vec_unit(across));
    int below = 0;
    int above = 0;
    for (int i = first; i < end; i++) {
        double h0 = plane_height(*plane, cutter->segments.items[i].end[0]);
        double h1 = plane_height(*plane, cutter->segments.items[i].end[1]);
        below += lesser(h0, h1) < -cutter->noise;
        above += greater(h0, h1) > cutter->noise;
    }
    int count = end - first;
    return below && above && below < count && above < count && 2 * (below + above) < 3 * count;
}

static Plane plane_along(const Cutter *cutter, Segment s) {
    return plane_through(s.end[0], vec_unit(vec_cross(vec_sub(s.end[1], s.end[0]), cutter->normal)));
}

// A plane along an edge leaves the polygon whole, on one side.
static void split_clearly(const Polygon *polygon, Plane plane, double noise, Polygon sides[2]) {
    double least = 0;
    double most = 0;
    for (int k = 0; k < polygon->count; k++) {
        least = lesser(least, plane_height(plane, polygon->corner[k]));
        most = greater(most, plane_height(plane, polygon->corner[k]));
    }
    if (least < -noise && most > noise) {
        polygon_split(polygon, plane, &sides[0], &sides[1]);
    } else {
        sides[0].count = sides[1].count = 0;
        polygon_set(&sides[most > -least], polygon->corner, polygon->count);
    }
}

// Returns whether all of the polygon is kept, which leaves taking it to the caller.
static bool cut_range(Cutter *cutter, const Polygon *polygon, int first, int depth) {
    int end = cutter->segments.count;
    if (first == end || depth > MOST_DEPTH) {
        cutter->segments.count = first;
        return !cutter->keeps || cutter->keeps(cutter->context, polygon);
    }
    Polygon sides[2];
    Plane plane;
    if (polygon->count >= POLYGON_CORNERS - 1) {
        plane = polygon_halve(polygon, cutter->normal, &sides[0], &sides[1]);
    } else {
        if (end - first <= MANY_SEGMENTS || !find_halving_plane(cutter, first, end, &plane)) {
            SWAP(cutter->segments.items[(first + end) / 2], cutter->segments.items[end - 1]);
            plane = plane_along(cutter, cutter->segments.items[--end]);
            cutter->segments.count = end;
        }
        split_clearly(polygon, plane, cutter->noise, sides);
    }
    bool whole = cutter->keeps != NULL;
    const Polygon *waiting = NULL;
    for (int side = 0; side < 2; side++) {
        if (sides[side].count >= 3) {
            copy_side(cutter, first, end, plane, side ? 1 : -1);
            bool kept = cut_range(cutter, &sides[side], end, depth + 1);
            whole = whole && kept;
            waiting = kept ? &sides[side] : waiting;
        }
        if (waiting && !whole) {
            cutter->take(cutter->context, waiting);
            waiting = NULL;
        }
    }
    cutter->segments.count = first;
    return whole;
}

void cutter_cut(Cutter *cutter, const Polygon *polygon) {
    int kept = 0;
    for (int i = 0; i < cutter->segments.count; i++) {
        Segment s = cutter->segments.items[i];
        if (vec_distance2(s.end[0], s.end[1]) > squared(cutter->noise)) {
            cutter->segments.items[kept++] = s;
        }
    }
    cutter->segments.count = kept;
    if (cut_range(cutter, polygon, 0, 0)) {
        cutter->take(cutter->context, polygon);
    }
}

bool cutter_start(Cutter *cutter, const Triangle *face) {
    Vec3 span = triangle_span(face);
    cutter->face = *face;
    cutter->normal = vec_unit(span);
    return !span_is_noise(face, vec_length2(span));
}

Vec3 cutter_heights(const Cutter *cutter, const Triangle *t) {
    return triangle_heights(t, cutter->face.corner[0], cutter->normal);
}

void cutter_add_section(Cutter *cutter, const Triangle *t, Vec3 heights, double level) {
    Vec3 ends[2];
    Segment s;
    if (triangle_slice(t, vec_sub(heights, vec(level, level, level)), ends) &&
        segment_clip(&cutter->face, cutter->normal, ends, s.end)) {
        PUSH(cutter->segments,
             (Segment){{vec_step(s.end[0], cutter->normal, -level), vec_step(s.end[1], cutter->normal, -level)}});
    }
}

void cutter_finish(Cutter *cutter) {
    Polygon whole;
    polygon_set(&whole, cutter->face.corner, 3);
    cutter_cut(cutter, &whole);
}
