#include "base/job.h"

#include <time.h>

typedef struct {
    Job *job;
    const char *stage;
    ParallelWork work;
    void *context;
} Stage;

bool job_continues(const Job *job, Error *err) { return !job_is_cancelled(job) || error_set(err, "cancelled"); }

static void run_step(void *context, int index) {
    Stage *stage = context;
    Job *job = stage->job;
    if (job->cancelled) {
        return;
    }
    stage->work(stage->context, index);
    if (job->report) {
        job->report(job->context, ++job->done, job->planned, stage->stage);
    }
}

bool job_for(Job *job, const char *stage, int count, ParallelWork work, void *context, Error *err) {
    if (!job) {
        parallel_for(count, work, context);
        return true;
    }
    job->planned += count;
    parallel_for(count, run_step, &(Stage){job, stage, work, context});
    return job_continues(job, err);
}

bool job_in_order(Job *job, const char *stage, int count, ParallelWork work, void *context, Error *err) {
    Job unwatched = {0};
    job = job ? job : &unwatched;
    job->planned += count;
    for (int index = 0; index < count; index++) {
        run_step(&(Stage){job, stage, work, context}, index);
    }
    return job_continues(job, err);
}

double clock_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}
