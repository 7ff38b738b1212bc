// A parallel for over one shared pool of threads, which starts at its first use.
#pragma once

typedef void (*ParallelWork)(void *context, int index);

// One for each core, unless OMNIJIG_THREADS says otherwise.
int parallel_threads(void);

// Calls `work` once for each index below `count`, in any order, and returns when all are done. Loops may nest: a thread
// with nothing left to do joins an inner loop, so one large step among small ones still gets every core.
void parallel_for(int count, ParallelWork work, void *context);

// The same for steps too slight to hand out singly: `work` gets those from `first` up to `end`. The ranges depend on
// the count alone, and a short loop is one range on the calling thread.
enum { PARALLEL_RANGE = 8192 };
typedef void (*RangeWork)(void *context, int first, int end);
void parallel_ranges_of(int length, int count, RangeWork work, void *context);

static inline void parallel_ranges(int count, RangeWork work, void *context) {
    parallel_ranges_of(PARALLEL_RANGE, count, work, context);
}
