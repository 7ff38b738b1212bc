#include "base/memory.h"

#include <malloc.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

enum { MAPPED_BYTES = 32 << 20 };

void memory_tune(void) {
    // Fresh pages cost more than the work done in them, so freed memory is kept for the next call.
    mallopt(M_MMAP_THRESHOLD, MAPPED_BYTES);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
    mallopt(M_TOP_PAD, 4 << 20);
    mallopt(M_MXFAST, 0); // merging a parsed message's small blocks later costs more than doing so at once
}

void *memory_checked(void *block) {
    if (!block) {
        fputs("omnijig: out of memory\n", stderr);
        _Exit(2);
    }
    return block;
}

// A block this large is mapped afresh, and faulting it in a small page at a time would cost more than filling it.
static void *in_large_pages(char *block, size_t size) {
    const size_t page = 4096;
    if (size >= MAPPED_BYTES) {
        madvise(block - (uintptr_t)block % page, malloc_usable_size(block) + (uintptr_t)block % page, MADV_HUGEPAGE);
    }
    return block;
}

void *memory_zeroed(size_t count, size_t size) {
    return in_large_pages(memory_checked(calloc(count ? count : 1, size)), count * size);
}

void *memory_resize(void *block, size_t count, size_t size) {
    return in_large_pages(memory_checked(reallocarray(block, count ? count : 1, size)), count * size);
}

void *memory_copy(const void *block, size_t count, size_t size) {
    void *copy = memory_resize(NULL, count, size);
    if (count) {
        memcpy(copy, block, count * size);
    }
    return copy;
}

void *memory_aligned(size_t count, size_t size) {
    const size_t line = 64;
    return in_large_pages(memory_checked(aligned_alloc(line, (count * size / line + 1) * line)), count * size);
}

// The advice stays with the heap once the block is freed.
void memory_expect(size_t size) {
    const size_t page = 4096;
    char *block = malloc(size + page);
    if (block) {
        madvise(block + (page - (uintptr_t)block % page), size, MADV_HUGEPAGE);
    }
    free(block);
}

static int compare_ranked(const void *left, const void *right) {
    const Ranked *a = left;
    const Ranked *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->index, b->index);
}

void ranked_sort(Ranked *items, int count) { SORT(items, count, compare_ranked); }
