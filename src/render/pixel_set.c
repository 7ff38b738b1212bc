#include "render/pixel_set.h"

void pixel_set_add(PixelSet *set, Run run) {
    Run *last = set->runs.count ? &set->runs.items[set->runs.count - 1] : NULL;
    if (last && last->y == run.y && last->right == run.left) {
        last->right = run.right;
    } else {
        PUSH(set->runs, run);
    }
    int length = run.right - run.left;
    set->rect = rect_union(set->rect, (Rect){run.left, run.y, run.right, run.y + 1});
    set->pixels += length;
    set->middle.x += length * (run.left + run.right) / 2.0; // a sum, until it is finished
    set->middle.y += length * (run.y + 0.5);
}

void pixel_set_finish(PixelSet *set) {
    int pixels = most_of(set->pixels, 1);
    set->middle = (Vec2){set->middle.x / pixels, set->middle.y / pixels};
}

void pixel_sets_free(PixelSet *sets, int count) {
    for (int i = 0; sets && i < count; i++) {
        free(sets[i].runs.items);
    }
    free(sets);
}

static inline uint16_t *counts_in_row(const RowCounts *counts, int y) {
    return counts->before + (size_t)(y - counts->rect.top) * (size_t)(rect_width(counts->rect) + 1);
}

RowCounts row_counts_of(const PixelSet *set) {
    const Rect rect = set->rect;
    const int width = rect_width(rect);
    RowCounts counts = {rect, NEW_UNSET(uint16_t, (width + 1) * rect_height(rect))};
    const Run *run = set->runs.items;
    for (int y = rect.top; y < rect.bottom; y++) {
        uint16_t *before = counts_in_row(&counts, y);
        uint16_t sum = 0;
        int x = 0;
        for (; run < set->runs.items + set->runs.count && run->y == y; run++) {
            for (; x < run->left - rect.left; x++) {
                before[x] = sum;
            }
            for (; x < run->right - rect.left; x++) {
                before[x] = sum++;
            }
        }
        for (; x <= width; x++) {
            before[x] = sum;
        }
    }
    return counts;
}

static bool is_above(const void *runs, int index, const void *y) {
    return ((const Run *)runs)[index].y < *(const int *)y;
}

int pixel_set_overlap(const PixelSet *set, int dx, int dy, const RowCounts *counts) {
    const Rect rect = rect_moved(counts->rect, -dx, -dy);
    if (rect_is_empty(rect_common(rect, set->rect))) {
        return 0;
    }
    const int width = rect_width(rect);
    const Run *end = set->runs.items + set->runs.count;
    const Run *run =
        set->runs.items +
        (set->rect.top < rect.top ? count_before(set->runs.items, set->runs.count, &rect.top, is_above) : 0);
    int overlap = 0;
    for (; run < end && run->y < rect.bottom; run++) {
        const uint16_t *before = counts_in_row(counts, run->y + dy);
        overlap += before[least_of(most_of(run->right - rect.left, 0), width)] -
                   before[least_of(most_of(run->left - rect.left, 0), width)];
    }
    return overlap;
}
