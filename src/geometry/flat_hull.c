#include "geometry/flat_hull.h"

#include "base/memory.h"

static int compare_flat(const void *left, const void *right) {
    const Vec2 *a = left;
    const Vec2 *b = right;
    return a->x != b->x ? COMPARE(a->x, b->x) : COMPARE(a->y, b->y);
}

// Andrew's monotone chain.
int flat_hull(Vec2 *points, int count, Vec2 *hull) {
    SORT(points, count, compare_flat);
    int size = 0;
    for (int i = 0, floor = 2; i < 2 * count - 1; i++) {
        Vec2 p = points[i < count ? i : 2 * count - 2 - i];
        floor = i == count ? size + 1 : floor;
        while (size >= floor && turn_of(hull[size - 2], hull[size - 1], p) <= 0) {
            size--;
        }
        hull[size++] = p;
    }
    return size;
}
