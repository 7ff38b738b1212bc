#include "assembly/solve.h"

#include "assembly/changes.h"
#include "assembly/conflicts.h"
#include "assembly/declared.h"
#include "assembly/mate_rules.h"
#include "assembly/report.h"

enum { SWEEP_STEPS = 72, SWEEP_HALVINGS = 6, DRIVE_STEPS = 24 };

typedef struct {
    Assembly *assembly;
    System system;
    Constraint *joint; // the one that is driven, or NULL
    MateType type;
    double value; // the joint's present one, in degrees or mm
} Mechanism;

static bool turns(const Mechanism *mechanism) { return mechanism->type == MATE_HINGE; }

static void set_value(Mechanism *mechanism, double value) {
    mechanism->value = value;
    mechanism->joint->keeps |= turns(mechanism) ? KEEP_SPIN : KEEP_HEIGHT;
    if (turns(mechanism)) {
        mechanism->joint->spin = value * DEGREE;
    } else {
        mechanism->joint->height = (Span){value, value};
    }
}

// In small steps, so that a linkage stays on its branch. False where it jams.
static bool drive_to(Mechanism *mechanism, double value, double most_step) {
    double start = mechanism->value;
    int steps = (int)clamped(ceil(fabs(value - start) / most_step), 1, 4 * DRIVE_STEPS);
    bool holds = true;
    for (int step = 1; holds && step <= steps; step++) {
        set_value(mechanism, start + (value - start) * step / steps);
        system_solve(&mechanism->system, true);
        holds = system_holds(&mechanism->system);
    }
    return holds;
}

static double drive_step(const Mechanism *mechanism) {
    return turns(mechanism) ? 360.0 / DRIVE_STEPS : mechanism->joint->lever / 4;
}

// A component that has moved by no more than rounding keeps its pose as written.
static Assembly *posed(const Mechanism *mechanism) {
    Assembly *copy = assembly_copy(mechanism->assembly);
    for (int c = 0; c < copy->components.count; c++) {
        Rigid before = component_pose(copy, c);
        Rigid after = mechanism->system.poses[c];
        if (vec_distance(before.translation, after.translation) > 1e-6 ||
            rotation_distance(before.rotation, after.rotation) > 1e-8) {
            assembly_set_pose(copy, c, after);
        }
    }
    return copy;
}

typedef struct {
    Mechanism *mechanism;
    PairCache *cache;
    Job *job;
    Rigid *start, *last_clear; // poses
    Error *err;
} Sweep;

// The deepest conflict that the start of the sweep does not have, as JSON; NULL if there is none.
static json_t *new_conflict(const Sweep *sweep) {
    Assembly *now = posed(sweep->mechanism);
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
                found = json_pack("{s:o, s:s, s:s, s:o, s:o}", "at", json_rounded(sweep->mechanism->value), "a",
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
    Mechanism *mechanism = sweep->mechanism;
    size_t bytes = (size_t)mechanism->assembly->components.count * sizeof(Rigid);
    json_t *stop = drive_to(mechanism, value, drive_step(mechanism))
                       ? new_conflict(sweep)
                       : json_pack("{s:o, s:b}", "at", json_rounded(value), "jams", true);
    memcpy(stop ? mechanism->system.poses : sweep->last_clear, stop ? sweep->last_clear : mechanism->system.poses,
           bytes);
    *clear = stop ? *clear : value;
    set_value(mechanism, *clear);
    return stop;
}

static json_t *sweep_toward(Sweep *sweep, double from, double to) {
    Mechanism *mechanism = sweep->mechanism;
    size_t bytes = (size_t)mechanism->assembly->components.count * sizeof(Rigid);
    memcpy(sweep->last_clear, sweep->start, bytes);
    double clear = from;
    json_t *stop = NULL;
    for (int step = 1; !stop && step <= SWEEP_STEPS && job_continues(sweep->job, sweep->err); step++) {
        stop = try_value(sweep, &clear, from + (to - from) * step / SWEEP_STEPS);
    }
    for (int halving = 1; stop && halving <= SWEEP_HALVINGS; halving++) {
        json_t *earlier = try_value(sweep, &clear, clear + ldexp((to - from) / SWEEP_STEPS, -halving));
        if (earlier) {
            json_decref(stop);
            stop = earlier;
        }
    }
    memcpy(mechanism->system.poses, sweep->start, bytes);
    set_value(mechanism, from);
    return json_pack("{s:o, s:o, s:o, s:o}", "from", json_rounded(from), "to", json_rounded(to), "clear_to",
                     json_rounded(clear), "first_conflict", stop ? stop : json_null());
}

// From the present value to the one asked for, or else to each end of the range.
static json_t *sweep_joint(Mechanism *mechanism, const SolveOptions *options, PairCache *cache, Job *job, Error *err) {
    const json_t *edge = mechanism->assembly->mates.items[options->joint].json;
    size_t count = (size_t)mechanism->assembly->components.count;
    Sweep sweep = {mechanism,         cache, job, memory_copy(mechanism->system.poses, count, sizeof(Rigid)),
                   NEW(Rigid, count), err};
    double from = mechanism->value;
    json_t *sweeps = json_array();
    for (int end = 0; end < (isnan(options->sweep_to) ? 2 : 1); end++) {
        const json_t *limit = json_object_get(edge, end ? "min" : "max");
        double to = !isnan(options->sweep_to) ? options->sweep_to
                    : json_is_number(limit)   ? json_number_value(limit)
                    : turns(mechanism)        ? from + (end ? -360 : 360)
                                              : from;
        if (to != from) {
            json_push(sweeps, sweep_toward(&sweep, from, to));
        }
    }
    free(sweep.start);
    free(sweep.last_clear);
    return sweeps;
}

static bool check_joint(const Assembly *assembly, const Declared *declared, const SolveOptions *options, Error *err) {
    if (options->joint < 0) {
        return (isnan(options->value) && !options->sweep) ||
               error_set(err,
                         "joint: required with value or a sweep; give the place of a hinge or slider among the edges");
    }
    MateType type = options->joint < assembly->mates.count ? assembly->mates.items[options->joint].type : MATE_UNKNOWN;
    if (type != MATE_HINGE && type != MATE_SLIDER) {
        Text joints = {0};
        for (int m = 0; m < assembly->mates.count && joints.size < 100; m++) {
            if (assembly->mates.items[m].type == MATE_HINGE || assembly->mates.items[m].type == MATE_SLIDER) {
                text_printf(&joints, "%s%d", joints.size ? ", " : "those that are: ", m);
            }
        }
        error_set(err, "joint: edges[%d] is no hinge or slider; %s", options->joint,
                  joints.size ? joints.bytes : "declare one with edit_assembly");
        free(joints.bytes);
        return false;
    }
    if (declared->constraint[options->joint] < 0) {
        return error_set(err, "joint: edges[%d] cannot be driven, since %s", options->joint,
                         declared->reasons[options->joint]);
    }
    const Mate *mate = &assembly->mates.items[options->joint];
    const json_t *low = json_object_get(mate->json, "min");
    const json_t *high = json_object_get(mate->json, "max");
    if ((json_is_number(low) && options->value < json_number_value(low)) ||
        (json_is_number(high) && options->value > json_number_value(high))) {
        return error_set(err, "value: outside the min and max of edges[%d]", options->joint);
    }
    return !options->sweep || mate->type == MATE_HINGE || !isnan(options->sweep_to) || low || high ||
           error_set(err, "sweep_to: required, since edges[%d] has no min or max", options->joint);
}

// The driven joint starts free, and so from where the parts are, whatever value it had.
static bool solve_and_drive(Mechanism *mechanism, const SolveOptions *options) {
    Constraint *joint = mechanism->joint;
    if (joint && !isnan(options->value)) {
        joint->keeps &= ~(unsigned)(turns(mechanism) ? KEEP_SPIN : KEEP_HEIGHT);
    }
    system_solve(&mechanism->system, false);
    if (!system_holds(&mechanism->system) || !joint) {
        return system_holds(&mechanism->system);
    }
    const json_t *written = json_object_get(mechanism->assembly->mates.items[options->joint].json, "value");
    double near = json_is_number(written) ? json_number_value(written) : 0;
    mechanism->value = turns(mechanism)
                           ? near + remainder(constraint_spin(joint, mechanism->system.poses) / DEGREE - near, 360)
                           : constraint_height(joint, mechanism->system.poses);
    return isnan(options->value) || drive_to(mechanism, options->value, drive_step(mechanism));
}

static json_t *report(const Mechanism *mechanism, const Declared *declared, bool holds) {
    json_t *counts = json_object();
    json_t *rows = declared_report(mechanism->assembly, declared, mechanism->system.poses, counts);
    json_t *lists[2] = {json_array(), json_array()};
    for (int i = 0; i < json_count(rows); i++) {
        const char *status = json_string_at(json_at(rows, i), "status");
        int edge = (int)json_integer_value(json_object_get(json_at(rows, i), "edge"));
        if (string_equal(status, "violated") || declared->constraint[edge] < 0) {
            json_array_append(lists[declared->constraint[edge] < 0], json_at(rows, i));
        }
    }
    Residuals worst = {0};
    for (int i = 0; i < declared->constraints.count; i++) {
        Residuals residuals = constraint_residuals_among(&declared->constraints.items[i], mechanism->system.poses);
        worst.mm = greater(worst.mm, residuals.mm);
        worst.angle = greater(worst.angle, residuals.angle);
    }
    json_decref(rows);
    json_decref(counts);
    return json_pack("{s:b, s:{s:o, s:o}, s:o, s:o}", "solved", holds, "residuals", "mm", json_small(worst.mm), "deg",
                     json_small(worst.angle / DEGREE), "contradictions", lists[0], "skipped", lists[1]);
}

json_t *solve_mates(Assembly *assembly, const SolveOptions *options, PairCache *cache, Job *job, Assembly **solved,
                    Error *err) {
    Rigid *poses = assembly_poses(assembly);
    Declared declared;
    if (!declared_read(assembly, poses, job, &declared, err)) {
        free(poses);
        return NULL;
    }
    bool *fixed = NEW(bool, assembly->components.count);
    for (int i = 0; i < options->fixed->count; i++) {
        fixed[options->fixed->items[i]] = true;
    }
    system_fix_groups(assembly, &declared.constraints, fixed);
    Mechanism mechanism = {assembly, {assembly, &declared.constraints, fixed, poses, job}};
    json_t *result = NULL;
    if (check_joint(assembly, &declared, options, err)) {
        if (options->joint >= 0) {
            mechanism.joint = &declared.constraints.items[declared.constraint[options->joint]];
            mechanism.type = assembly->mates.items[options->joint].type;
        }
        bool holds = solve_and_drive(&mechanism, options);
        result = job_continues(job, err) ? report(&mechanism, &declared, holds) : NULL;
        *solved = result && holds ? posed(&mechanism) : NULL;
    }
    if (result && *solved) {
        json_put(result, "free_dof", json_integer(system_freedom(&mechanism.system, NULL)));
        if (!isnan(options->value)) {
            json_put(mate_own_json(&(*solved)->mates.items[options->joint]), "value", json_exact(options->value));
        }
        if (options->sweep) {
            json_put(result, "sweeps", sweep_joint(&mechanism, options, cache, job, err));
        }
        changes_report(assembly, *solved, result);
    }
    free(fixed);
    declared_free(&declared);
    free(poses);
    return result;
}
