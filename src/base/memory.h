// Allocation that never returns NULL, and growable arrays. Readers bound sizes before they allocate, so running out of
// memory is the machine's fault and ends the process with a message.
#pragma once
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#define NEVER_NULL __attribute__((returns_nonnull))

NEVER_NULL void *memory_checked(void *block);
NEVER_NULL void *memory_zeroed(size_t count, size_t size);
NEVER_NULL void *memory_resize(void *block, size_t count, size_t size);
NEVER_NULL void *memory_copy(const void *block, size_t count, size_t size);
// Aligned for vector loads; not cleared.
NEVER_NULL void *memory_aligned(size_t count, size_t size);

// For the start of a program.
void memory_tune(void);
// Says that this thread is about to use this much fresh memory, so that the system may map it in a few large pages.
void memory_expect(size_t size);

#define NEW(Type, count) ((Type *)memory_zeroed((size_t)(count), sizeof(Type)))
#define NEW_UNSET(Type, count) ((Type *)memory_resize(NULL, (size_t)(count), sizeof(Type)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof(__typeof__(*(array)))))

// Start from {0}; free `items` when done.
#define ARRAY(Type)                                                                                                    \
    struct {                                                                                                           \
        __typeof__(Type) *items;                                                                                       \
        int count, capacity;                                                                                           \
    }

#define RESERVE(array, least)                                                                                          \
    do {                                                                                                               \
        if ((least) > (array).capacity || !(array).items) {                                                            \
            (array).capacity = (least) + (array).count + 8;                                                            \
            (array).items =                                                                                            \
                memory_resize((array).items, (size_t)(array).capacity, sizeof(__typeof__(*(array).items)));            \
        }                                                                                                              \
    } while (0)

#define PUSH(array, ...)                                                                                               \
    do {                                                                                                               \
        __typeof__(*(array).items) pushed = __VA_ARGS__;                                                               \
        RESERVE(array, (array).count + 1);                                                                             \
        (array).items[(array).count++] = pushed;                                                                       \
    } while (0)

#define SORT(items, count, compare)                                                                                    \
    do {                                                                                                               \
        if ((count) > 1) {                                                                                             \
            qsort(items, (size_t)(count), sizeof(__typeof__(*(items))), compare);                                      \
        }                                                                                                              \
    } while (0)

// How many of the sorted items come before the key.
static inline int count_before(const void *items, int count, const void *key,
                               bool (*comes_before)(const void *items, int index, const void *key)) {
    int low = 0;
    for (int high = count; low < high;) {
        int middle = low + (high - low) / 2;
        if (comes_before(items, middle, key)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

#define SWAP(a, b)                                                                                                     \
    do {                                                                                                               \
        __typeof__(a) swapped = (a);                                                                                   \
        (a) = (b);                                                                                                     \
        (b) = swapped;                                                                                                 \
    } while (0)

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

typedef ARRAY(int) IntArray;

static inline int ints_compare(const void *a, const void *b) { return COMPARE(*(const int *)a, *(const int *)b); }

// An index with a sort key, for orders that must not depend on the sorting algorithm.
typedef struct {
    double key;
    int index;
} Ranked;

// By rising key, then by index.
void ranked_sort(Ranked *items, int count);
