#include "geometry/triangulate.h"

#include "geometry/flat_index.h"

// One corner of the ring that is left to clip. A bridge to a hole visits its two ends twice.
typedef struct {
    Vec2 at;
    int point, previous, next;
    int again;   // another corner of the same point, or 0
    bool joined; // to the outline
} Corner;

// The loops, while they are joined into one ring.
typedef struct {
    Corner *ring; // first the given points, then two corners for each bridge
    int points, count;
    FlatIndex edges; // as they were given, by the point that they start from
} Loops;

static bool same_place(Vec2 a, Vec2 b) { return a.x == b.x && a.y == b.y; }

// Whether the way from a corner to `target` starts into the polygon's material.
static bool opens_toward(const Corner *ring, int corner, Vec2 target) {
    Vec2 before = ring[ring[corner].previous].at;
    Vec2 at = ring[corner].at;
    Vec2 after = ring[ring[corner].next].at;
    bool left_of_first = turn_of(before, at, target) > 0;
    bool left_of_second = turn_of(at, after, target) > 0;
    return turn_of(before, at, after) > 0 ? left_of_first && left_of_second : left_of_first || left_of_second;
}

static bool cross(Vec2 a, Vec2 b, Vec2 c, Vec2 d) {
    return (turn_of(a, b, c) > 0) != (turn_of(a, b, d) > 0) && (turn_of(c, d, a) > 0) != (turn_of(c, d, b) > 0) &&
           !same_place(a, c) && !same_place(a, d) && !same_place(b, c) && !same_place(b, d);
}

typedef struct {
    const Loops *loops;
    Vec2 ends[2];
} Line;

static bool misses_edge(void *context, int edge) {
    const Line *line = context;
    const Vec2 *ends = line->loops->edges.items[edge].ends;
    return !cross(line->ends[0], line->ends[1], ends[0], ends[1]);
}

static bool is_free(const Loops *loops, Vec2 a, Vec2 b) {
    Line line = {loops, {a, b}};
    bool clear = flat_index_visit(&loops->edges, line.ends, 2, &(double){0}, misses_edge, &line);
    for (int i = loops->points; clear && i < loops->count; i++) { // each bridge, both ways
        clear = !cross(a, b, loops->ring[i].at, loops->ring[loops->points + ((i - loops->points) ^ 1)].at);
    }
    return clear;
}

static bool comes_first(const Corner *ring, int corner, int other) {
    int at = 0;
    while (at != corner && at != other) {
        at = ring[at].next;
    }
    return at == corner;
}

// The search for the shortest free line from a hole's corner to the ring.
typedef struct {
    const Loops *loops;
    int from, to;
    double length;
} Span;

static bool offer_point(void *context, int point) {
    Span *span = context;
    const Corner *ring = span->loops->ring;
    Vec2 from = ring[span->from].at;
    Vec2 to = ring[point].at;
    double length = ring[point].joined ? hypot(to.x - from.x, to.y - from.y) : NAN;
    int corner = point;
    do {
        if (length <= span->length && opens_toward(ring, corner, from) && opens_toward(ring, span->from, to) &&
            is_free(span->loops, from, to) && (length < span->length || comes_first(ring, corner, span->to))) {
            span->length = length;
            span->to = corner;
        }
        corner = ring[corner].again;
    } while (corner);
    return true;
}

// Joins the hole that has the corner `from` to the outline. Adds two corners.
static void bridge(Loops *loops, int from) {
    Corner *ring = loops->ring;
    Span span = {loops, from, .length = INFINITY};
    flat_index_visit(&loops->edges, &ring[from].at, 1, &span.length, offer_point, &span);
    for (int corner = from; !ring[corner].joined; corner = ring[corner].next) {
        ring[corner].joined = true;
    }
    int to = span.to;
    int from_again = loops->count++;
    int to_again = loops->count++;
    ring[from_again] = (Corner){ring[from].at, ring[from].point, ring[from].previous, to_again};
    ring[to_again] = (Corner){ring[to].at, ring[to].point, from_again, ring[to].next, ring[to].again};
    ring[from].again = from_again;
    ring[to].again = to_again;
    ring[ring[from].previous].next = from_again;
    ring[ring[to].next].previous = to_again;
    ring[to].next = from;
    ring[from].previous = to;
}

static double turn_at(const Corner *ring, int corner) {
    return turn_of(ring[ring[corner].previous].at, ring[corner].at, ring[ring[corner].next].at);
}

// The corners that were not convex at the start. Only those can reach into an ear.
typedef struct {
    const Corner *ring;
    IntArray corners;
    FlatIndex index;
    double noise;
    Vec2 ear[3]; // that is being tried
} Dents;

static bool stays_out(void *context, int dent) {
    const Dents *dents = context;
    const Corner *corner = &dents->ring[dents->corners.items[dent]];
    Vec2 p = corner->at;
    Vec2 a = dents->ear[0];
    Vec2 b = dents->ear[1];
    Vec2 c = dents->ear[2];
    return !(corner->point >= 0 && turn_of(a, b, p) >= -dents->noise && turn_of(b, c, p) >= -dents->noise &&
             turn_of(c, a, p) >= -dents->noise && !same_place(p, a) && !same_place(p, b) && !same_place(p, c));
}

static bool is_ear(Dents *dents, int corner) {
    const Corner *ring = dents->ring;
    memcpy(dents->ear, (Vec2[]){ring[ring[corner].previous].at, ring[corner].at, ring[ring[corner].next].at},
           sizeof dents->ear);
    return !(turn_at(ring, corner) <= dents->noise) &&
           flat_index_visit(&dents->index, dents->ear, 3, &(double){0}, stays_out, dents);
}

static Faces clip_ears(Corner *ring, int count) {
    double extent = 0;
    for (int i = 0; i < count; i++) {
        extent = greater(extent, greater(fabs(ring[i].at.x - ring[0].at.x), fabs(ring[i].at.y - ring[0].at.y)));
    }
    Dents dents = {ring, .noise = 1e-14 * extent * extent};
    for (int i = 0; i < count; i++) {
        if (turn_at(ring, i) <= dents.noise) {
            PUSH(dents.corners, i);
            PUSH(dents.index, (FlatItem){{ring[i].at, ring[i].at}});
        }
    }
    flat_index_finish(&dents.index);
    Faces faces = {0};
    bool crossed = false; // a polygon that crosses itself runs out of ears; the rest is then clipped as it comes
    for (int corner = 0, misses = 0; count >= 3;) {
        Corner here = ring[corner];
        corner = here.next;
        crossed = crossed || misses > count;
        if (count > 3 && !crossed && !is_ear(&dents, ring[here.next].previous)) {
            misses++;
            continue;
        }
        PUSH(faces, (Face){{ring[here.previous].point, here.point, ring[here.next].point}});
        ring[ring[here.next].previous].point = -1;
        ring[here.previous].next = here.next;
        ring[here.next].previous = here.previous;
        corner = ring[here.next].next; // skipping one avoids fans of slivers
        misses = 0;
        count--;
    }
    flat_index_free(&dents.index);
    free(dents.corners.items);
    return faces;
}

Faces triangulate(const Vec2 *points, const int *sizes, int loop_count) {
    int count = 0;
    for (int loop = 0; loop < loop_count; loop++) {
        count += sizes[loop];
    }
    Corner *ring = NEW(Corner, count + 2 * loop_count);
    Loops loops = {ring, count, count};
    Ranked *holes = NEW(Ranked, loop_count);
    for (int loop = 0, first = 0; loop < loop_count; first += sizes[loop++]) {
        int size = sizes[loop];
        holes[loop] = (Ranked){INFINITY, first};
        for (int k = 0; k < size; k++) {
            int next = first + (k + 1) % size;
            ring[first + k] =
                (Corner){points[first + k], first + k, first + (k + size - 1) % size, next, .joined = !loop};
            if (loop_count > 1) {
                PUSH(loops.edges, (FlatItem){{points[first + k], points[next]}});
            }
            if (-points[first + k].x < holes[loop].key) {
                holes[loop] = (Ranked){-points[first + k].x, first + k};
            }
        }
    }
    // From right to left, each hole's rightmost corner sees something that is already joined to the outline.
    ranked_sort(holes + 1, loop_count - 1);
    flat_index_finish(&loops.edges);
    for (int loop = 1; loop < loop_count; loop++) {
        bridge(&loops, holes[loop].index);
    }
    flat_index_free(&loops.edges);
    Faces faces = clip_ears(ring, loops.count);
    free(holes);
    free(ring);
    return faces;
}
