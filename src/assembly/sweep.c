#include "assembly/sweep.h"

#include "assembly/conflicts.h"
#include "assembly/report.h"

enum { SWEEP_STEPS = 72, SWEEP_HALVINGS = 6 };

typedef struct {
    Drive *drive;
    PairCache *cache;
    Job *job;
    Rigid *start, *last_clear; // poses
    Error *err;
} Sweep;

// False once it is cancelled, or a step could not be checked.
static bool goes_on(const Sweep *sweep) { return !sweep->err->faults && job_continues(sweep->job, sweep->err); }

// The deepest conflict that the start of the sweep does not have, as JSON; NULL if there is none.
static json_t *new_conflict(const Sweep *sweep) {
    Assembly *now = drive_posed(sweep->drive);
    Conflicts conflicts;
    json_t *found = NULL;
    if (conflicts_find(now, sweep->cache, CONFLICT_DEFAULTS, sweep->job, &conflicts, sweep->err)) {
        double deepest = 0;
        for (const NearPair *pair = conflicts.pairs; pair < conflicts.pairs + conflicts.count; pair++) {
            if (pair->overlap.status != PAIR_CONFLICT || pair->overlap.depth <= deepest) {
                continue;
            }
            Overlap before = pair_overlap(sweep->cache, (Placed){component_part(now, pair->a), sweep->start[pair->a]},
                                          (Placed){component_part(now, pair->b), sweep->start[pair->b]}, -1);
            if (before.status != PAIR_CONFLICT || pair->overlap.depth > 1.1 * before.depth + DEFAULT_TOLERANCE) {
                deepest = pair->overlap.depth;
                json_decref(found);
                found = json_pack("{s:o, s:s, s:s, s:o, s:o}", "at", json_rounded(sweep->drive->value), "a",
                                  component_id(now, pair->a), "b", component_id(now, pair->b), "depth",
                                  json_rounded(deepest), "point", json_vector(pair->overlap.point));
            }
        }
        conflicts_free(&conflicts);
    }
    assembly_release(now);
    return found;
}

// Goes on from `clear` to `value`. Returns what stops it there, having gone back; else NULL.
static json_t *try_value(Sweep *sweep, double *clear, double value) {
    Drive *drive = sweep->drive;
    size_t bytes = (size_t)drive->assembly->components.count * sizeof(Rigid);
    json_t *stop =
        drive_to(drive, value) ? new_conflict(sweep) : json_pack("{s:o, s:b}", "at", json_rounded(value), "jams", true);
    memcpy(stop ? drive->system.poses : sweep->last_clear, stop ? sweep->last_clear : drive->system.poses, bytes);
    *clear = stop ? *clear : value;
    drive_set(drive, *clear);
    return stop;
}

static json_t *sweep_toward(Sweep *sweep, double from, double to) {
    Drive *drive = sweep->drive;
    size_t bytes = (size_t)drive->assembly->components.count * sizeof(Rigid);
    memcpy(sweep->last_clear, sweep->start, bytes);
    double clear = from;
    json_t *stop = NULL;
    for (int step = 1; !stop && step <= SWEEP_STEPS && goes_on(sweep); step++) {
        stop = try_value(sweep, &clear, from + (to - from) * step / SWEEP_STEPS);
    }
    for (int halving = 1; stop && halving <= SWEEP_HALVINGS && goes_on(sweep); halving++) {
        json_t *earlier = try_value(sweep, &clear, clear + ldexp((to - from) / SWEEP_STEPS, -halving));
        if (earlier) {
            json_decref(stop);
            stop = earlier;
        }
    }
    memcpy(drive->system.poses, sweep->start, bytes);
    drive_set(drive, from);
    return json_pack("{s:o, s:o, s:o, s:o}", "from", json_rounded(from), "to", json_rounded(to), "clear_to",
                     json_rounded(clear), "first_conflict", stop ? stop : json_null());
}

json_t *sweep_joint(Drive *drive, double goal, PairCache *cache, Job *job, Error *err) {
    const json_t *edge = drive->assembly->mates.items[drive->joints.items[0].mate].json;
    size_t count = (size_t)drive->assembly->components.count;
    Sweep sweep = {drive, cache, job, memory_copy(drive->system.poses, count, sizeof(Rigid)), NEW(Rigid, count), err};
    double from = drive->value;
    json_t *sweeps = json_array();
    for (int end = 0; end < (isnan(goal) ? 2 : 1); end++) {
        double unlimited = drive_turns(drive) ? from + (end ? -360 : 360) : from;
        double to = isnan(goal) ? json_number_or(edge, end ? "min" : "max", unlimited) : goal;
        if (to != from) {
            json_push(sweeps, sweep_toward(&sweep, from, to));
        }
    }
    free(sweep.start);
    free(sweep.last_clear);
    if (!goes_on(&sweep)) {
        json_decref(sweeps);
        return NULL;
    }
    return sweeps;
}
