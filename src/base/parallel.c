#include "base/parallel.h"

#include "base/environment.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MAX_THREADS = 64 };

typedef struct Loop {
    ParallelWork work;
    void *context;
    int count;
    atomic_int next;
    const struct Loop *outer; // the loop whose step started this one
    // Guarded by the pool's lock:
    struct Loop *later;
    int helpers;
} Loop;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t changed; // a loop was posted, or lost its last helper
    Loop *loops;            // oldest first, so that outer steps are handed out before inner ones
    bool absent;            // one core, or a forked process, which inherits no threads
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};

static _Thread_local const Loop *running;

static void drain(Loop *loop) {
    const Loop *before = running;
    running = loop;
    for (int index = loop->next++; index < loop->count; index = loop->next++) {
        loop->work(loop->context, index);
    }
    running = before;
}

static bool is_within(const Loop *loop, const Loop *outer) {
    while (loop && loop != outer) {
        loop = loop->outer;
    }
    return loop == outer;
}

// Holding the lock: works on one loop inside `outer`, or on any if that is NULL, or else sleeps until a change.
static void help_or_wait(const Loop *outer) {
    Loop *loop = pool.loops;
    while (loop && (loop->next >= loop->count || !is_within(loop, outer))) {
        loop = loop->later;
    }
    if (!loop) {
        pthread_cond_wait(&pool.changed, &pool.lock);
        return;
    }
    loop->helpers++;
    pthread_mutex_unlock(&pool.lock);
    drain(loop);
    pthread_mutex_lock(&pool.lock);
    if (--loop->helpers == 0) {
        pthread_cond_broadcast(&pool.changed);
    }
}

static void *help(void *unused) {
    pthread_mutex_lock(&pool.lock);
    for (;;) {
        help_or_wait(NULL);
    }
    return NULL;
}

int parallel_threads(void) {
    cpu_set_t cores;
    const char *setting = environment_text("OMNIJIG_THREADS");
    long threads = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
    threads = setting ? strtol(setting, NULL, 10) : threads;
    return threads < 1 ? 1 : threads > MAX_THREADS ? MAX_THREADS : (int)threads;
}

static void forget_pool(void) { pool.absent = true; }

static void start_pool(void) {
    int threads = parallel_threads();
    pool.absent = threads == 1;
    pthread_atfork(NULL, NULL, forget_pool);
    for (; threads > 1; threads--) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, help, NULL) == 0) {
            pthread_detach(thread);
        }
    }
}

static Loop **link_to(const Loop *loop) {
    Loop **link = &pool.loops;
    while (*link != loop) {
        link = &(*link)->later;
    }
    return link;
}

void parallel_for(int count, ParallelWork work, void *context) {
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    if (count > 1) {
        pthread_once(&started, start_pool);
    }
    Loop loop = {.work = work, .context = context, .count = count, .outer = running};
    if (count < 2 || pool.absent) {
        drain(&loop);
        return;
    }
    pthread_mutex_lock(&pool.lock);
    *link_to(NULL) = &loop;
    pthread_mutex_unlock(&pool.lock);
    pthread_cond_broadcast(&pool.changed);
    drain(&loop);
    pthread_mutex_lock(&pool.lock);
    *link_to(&loop) = loop.later;
    while (loop.helpers) {
        help_or_wait(&loop); // any other loop's step might want a lock that this caller holds
    }
    pthread_mutex_unlock(&pool.lock);
}

typedef struct {
    RangeWork work;
    void *context;
    int length, count;
} Ranges;

static void work_range(void *context, int index) {
    const Ranges *ranges = context;
    int first = index * ranges->length;
    ranges->work(ranges->context, first,
                 ranges->count - first < ranges->length ? ranges->count : first + ranges->length);
}

void parallel_ranges_of(int length, int count, RangeWork work, void *context) {
    parallel_for((count + length - 1) / length, work_range, &(Ranges){work, context, length, count});
}
