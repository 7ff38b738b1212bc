// Progress and cancellation of one long call. Every function takes NULL for "nobody is watching".
#pragma once
#include "base/error.h"
#include "base/parallel.h"

#include <stdatomic.h>

typedef struct {
    atomic_bool cancelled;
    atomic_long done, planned; // steps; both only grow
    // Called after each step, from any thread; may be NULL.
    void (*report)(void *context, long done, long planned, const char *stage);
    void *context;
} Job;

static inline bool job_is_cancelled(const Job *job) { return job && job->cancelled; }
// False, with `err` set, once the job is cancelled.
MUST_USE bool job_continues(const Job *job, Error *err);
// A parallel for that reports each index as a step of `stage`. On cancellation it skips the rest and returns false.
MUST_USE bool job_for(Job *job, const char *stage, int count, ParallelWork work, void *context, Error *err);
// The same in order on this thread, for steps that build on each other.
MUST_USE bool job_in_order(Job *job, const char *stage, int count, ParallelWork work, void *context, Error *err);

// Milliseconds on a clock that never steps back.
double clock_ms(void);
