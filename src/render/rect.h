// Rectangles of whole pixels, and runs of equal pixels.
#pragma once
#include "geometry/vec.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

// `right` and `bottom` lie just outside. {0} is empty.
typedef struct {
    int left, top, right, bottom;
} Rect;

static inline int rect_width(Rect r) { return r.right - r.left; }
static inline int rect_height(Rect r) { return r.bottom - r.top; }
static inline bool rect_is_empty(Rect r) { return r.right <= r.left || r.bottom <= r.top; }
static inline bool rect_holds(Rect r, int x, int y) { return x >= r.left && x < r.right && y >= r.top && y < r.bottom; }
static inline Rect rect_grown(Rect r, int by) { return (Rect){r.left - by, r.top - by, r.right + by, r.bottom + by}; }
static inline Rect rect_moved(Rect r, int x, int y) { return (Rect){r.left + x, r.top + y, r.right + x, r.bottom + y}; }

static inline Rect rect_common(Rect a, Rect b) {
    Rect r = {most_of(a.left, b.left), most_of(a.top, b.top), least_of(a.right, b.right), least_of(a.bottom, b.bottom)};
    return rect_is_empty(r) ? (Rect){0} : r;
}

static inline Rect rect_union(Rect a, Rect b) {
    Rect r = {least_of(a.left, b.left), least_of(a.top, b.top), most_of(a.right, b.right), most_of(a.bottom, b.bottom)};
    return rect_is_empty(a) ? b : rect_is_empty(b) ? a : r;
}

// The first pixel whose middle lies at or beyond `at`, kept from `low` to `high`.
static inline int pixel_from(double at, int low, int high) { return high - (int)(high - clamped(at - 0.5, low, high)); }

// How many of the first `count` pixels agree before any differs.
static inline int pixels_alike(const uint32_t *a, const uint32_t *b, int count) {
    int at = 0;
#ifdef __SSE2__
    for (; at + 8 <= count; at += 8) {
        const __m128i *left = (const __m128i *)(a + at);
        const __m128i *right = (const __m128i *)(b + at);
        __m128i same = _mm_packs_epi32(_mm_cmpeq_epi32(_mm_loadu_si128(left), _mm_loadu_si128(right)),
                                       _mm_cmpeq_epi32(_mm_loadu_si128(left + 1), _mm_loadu_si128(right + 1)));
        unsigned differing = (unsigned)_mm_movemask_epi8(same) ^ 0xffff;
        if (differing) {
            return at + __builtin_ctz(differing) / 2;
        }
    }
#endif
    while (at < count && a[at] == b[at]) {
        at++;
    }
    return at;
}

// How many pixels equal the first, which is among them.
static inline int pixels_run(const uint32_t *pixels, int count) {
    return 1 + pixels_alike(pixels, pixels + 1, count - 1);
}
