#include "geometry/outline.h"

#include "base/groups.h"

enum { LONG_OUTLINE = 2048 }; // edges

static int compare_points(const void *a, const void *b) {
    return memcmp(*(const void *const *)a, *(const void *const *)b, sizeof(Vec3));
}

static Box loop_box(const void *items, int loop, float *slack) {
    const FlatOutline *outline = items;
    Box box = box_empty();
    for (const int *edge = buckets_at(&outline->loops, loop); edge < buckets_at(&outline->loops, loop + 1); edge++) {
        box = box_with(box, outline->ends.items[2L * *edge]);
    }
    *slack = 0;
    return box;
}

void outline_index(FlatOutline *outline) {
    int count = outline->ends.count / 2;
    if (count < LONG_OUTLINE) {
        return;
    }
    const Vec3 **ends = NEW(const Vec3 *, 2 * count);
    for (int i = 0; i < 2 * count; i++) {
        ends[i] = &outline->ends.items[i];
    }
    SORT(ends, 2 * count, compare_points);
    int *groups = groups_create(count);
    for (int i = 1; i < 2 * count; i++) {
        if (compare_points(&ends[i - 1], &ends[i]) == 0) {
            groups_join(groups, (int)(ends[i - 1] - outline->ends.items) / 2, (int)(ends[i] - outline->ends.items) / 2);
        }
    }
    int *loop_of = NEW(int, count);
    int loops = 0;
    for (int edge = 0; edge < count; edge++) {
        int first = groups_find(groups, edge);
        loop_of[edge] = first == edge ? loops++ : loop_of[first];
    }
    outline->loops = buckets_create(loop_of, count, loops);
    outline->tree = tree_build(outline, loops, loop_box);
    free(loop_of);
    free(groups);
    free(ends);
}

void outline_free(FlatOutline *outline) {
    free(outline->ends.items);
    buckets_free(&outline->loops);
    tree_free(&outline->tree);
}

const Points *outline_near(const FlatOutline *outline, Box box, double reach, Points *room) {
    if (!outline->loops.start) {
        return &outline->ends;
    }
    IntArray near = {0};
    tree_list_near(&outline->tree, box, reach, &near);
    room->count = 0;
    for (const int *loop = near.items; loop < near.items + near.count; loop++) {
        for (int i = 0; i < 2 * buckets_size(&outline->loops, *loop); i++) {
            PUSH(*room, outline->ends.items[2 * buckets_at(&outline->loops, *loop)[i / 2] + i % 2]);
        }
    }
    free(near.items);
    return room;
}

// A region is the signed sum of the strips below its edges. So what two share is a sum over pairs of edges, of the
// strip below both. That needs no clipping and no special case where edges coincide, as those of mated faces do.

typedef struct {
    double left, right, height, slope; // the height at `left`
    double sign;
} Strip;

typedef ARRAY(Strip) Strips;

static Strips strips_of(const Points *outline, Rigid motion, double left, double right) {
    Strips strips = {0};
    for (int i = 0; i < outline->count; i += 2) {
        Vec3 from = rigid_apply(motion, outline->items[i]);
        Vec3 to = rigid_apply(motion, outline->items[i + 1]);
        double sign = from.x > to.x ? 1 : -1;
        if (sign > 0) {
            SWAP(from, to);
        }
        if (to.x - from.x > 1e-9 && to.x > left && from.x < right) {
            PUSH(strips, (Strip){from.x, to.x, from.y, (to.y - from.y) / (to.x - from.x), sign});
        }
    }
    return strips;
}

static int further_left(const void *a, const void *b) {
    return COMPARE(((const Strip *)a)->left, ((const Strip *)b)->left);
}

// The area under a line, and its two moments, as z, x and y.
static Vec3 under_line(Vec2 p, Vec2 q) {
    return vec_scale(
        vec(p.x * (2 * p.y + q.y) + q.x * (p.y + 2 * q.y), p.y * p.y + p.y * q.y + q.y * q.y, 3 * (p.y + q.y)),
        (q.x - p.x) / 6);
}

// `later` starts within `first`.
static Vec3 under_both(const Strip *first, const Strip *later) {
    double left = later->left;
    double right = lesser(first->right, later->right);
    Vec2 own = {first->height + first->slope * (left - first->left),
                first->height + first->slope * (right - first->left)};
    Vec2 other = {later->height, later->height + later->slope * (right - left)};
    Vec2 start = {left, lesser(own.x, other.x)};
    Vec2 end = {right, lesser(own.y, other.y)};
    if ((own.x < other.x) == (own.y < other.y)) {
        return under_line(start, end);
    }
    double share = (own.x - other.x) / ((own.x - other.x) - (own.y - other.y));
    Vec2 crossing = {left + share * (right - left), own.x + share * (own.y - own.x)};
    return vec_add(under_line(start, crossing), under_line(crossing, end));
}

double outlines_shared_area(const Points *a, Rigid a_motion, const Points *b, Rigid b_motion, Vec3 *middle) {
    Box of_a = box_of_points(a->items, a->count, a_motion);
    Box of_b = box_of_points(b->items, b->count, b_motion);
    *middle = vec(0, 0, 0);
    if (of_a.low.y >= of_b.high.y || of_b.low.y >= of_a.high.y) {
        return 0;
    }
    Strips sides[2] = {strips_of(a, a_motion, of_b.low.x, of_b.high.x),
                       strips_of(b, b_motion, of_a.low.x, of_a.high.x)};
    SORT(sides[0].items, sides[0].count, further_left);
    SORT(sides[1].items, sides[1].count, further_left);
    Vec3 sum = vec(0, 0, 0);
    for (int next[2] = {0, 0}; next[0] < sides[0].count && next[1] < sides[1].count;) {
        int side = sides[1].items[next[1]].left < sides[0].items[next[0]].left;
        const Strip *first = &sides[side].items[next[side]++];
        for (int i = next[!side]; i < sides[!side].count && sides[!side].items[i].left < first->right; i++) {
            sum = vec_step(sum, under_both(first, &sides[!side].items[i]), first->sign * sides[!side].items[i].sign);
        }
    }
    free(sides[0].items);
    free(sides[1].items);
    if (fabs(sum.z) > 1e-9 * squared(box_radius(of_b))) {
        *middle = vec(sum.x / sum.z, sum.y / sum.z, 0);
    }
    return fabs(sum.z);
}
