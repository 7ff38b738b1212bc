#include "base/job.h"
#include "base/memory.h"
#include "tests/support/test.h"

#include <pthread.h>
#include <sched.h>

enum { SIDE = 60 };

static void count(void *counts, int index) { ((atomic_int *)counts)[index]++; }

static void count_row(void *counts, int row) { parallel_for(SIDE, count, (atomic_int *)counts + (long)row * SIDE); }

TEST(nested_loops_visit_each_index_once) {
    static atomic_int counts[SIDE * SIDE];
    for (int round = 0; round < 50; round++) {
        parallel_for(SIDE, count_row, counts);
    }
    for (int i = 0; i < SIDE * SIDE; i++) {
        assert_int_equal(counts[i], 50);
    }
}

static void cancel(void *job, int index) { ((Job *)job)->cancelled = true; }

TEST(a_cancelled_job_skips_its_remaining_steps) {
    Job job = {0};
    Error err = {0};
    assert_false(job_for(&job, "counting", 100000, cancel, &job, &err));
    assert_contains(err.message, "cancelled");
    assert_true(job.done < 1000);
}

static void count_range(void *counts, int first, int end) {
    for (int i = first; i < end; i++) {
        count(counts, i);
    }
}

TEST(ranges_cover_a_loop_once_and_no_further) {
    static const int lengths[] = {0, 1, PARALLEL_RANGE, PARALLEL_RANGE + 1, 3 * PARALLEL_RANGE - 1};
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        atomic_int *counts = NEW(atomic_int, 3 * PARALLEL_RANGE);
        parallel_ranges(lengths[i], count_range, counts);
        for (int at = 0; at < 3 * PARALLEL_RANGE; at++) {
            assert_int_equal(counts[at], at < lengths[i]);
        }
        free(counts);
    }
}

// Neither step ends before the other has begun, so they must be on two threads.
static void meet(void *arrived, int index) {
    ++*(atomic_int *)arrived;
    while (*(atomic_int *)arrived < 2) {
        sched_yield();
    }
}

typedef struct {
    atomic_int outer, inner;
    int nesting;
} Meeting;

static void meet_again_inside(void *context, int index) {
    Meeting *meeting = context;
    meet(&meeting->outer, index);
    if (index == meeting->nesting) {
        parallel_for(2, meet, &meeting->inner);
    }
}

TEST(an_idle_thread_joins_an_inner_loop_whether_or_not_it_owns_the_outer_one) {
    if (parallel_threads() < 2) {
        skip();
    }
    for (int round = 0; round < 20; round++) {
        Meeting meeting = {.nesting = round % 2};
        parallel_for(2, meet_again_inside, &meeting);
        assert_int_equal(meeting.inner, 2);
    }
}

static void count_row_under_lock(void *counts, int row) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    count_row(counts, row);
    pthread_mutex_unlock(&lock);
}

TEST(steps_may_hold_a_lock_around_an_inner_loop) {
    static atomic_int counts[SIDE * SIDE];
    parallel_for(SIDE, count_row_under_lock, counts);
    for (int i = 0; i < SIDE * SIDE; i++) {
        assert_int_equal(counts[i], 1);
    }
}
