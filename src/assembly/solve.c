#include "assembly/solve.h"

#include "assembly/changes.h"
#include "assembly/report.h"
#include "assembly/sweep.h"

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

static json_t *report(const Drive *drive, const Declared *declared, bool holds) {
    json_t *counts = json_object();
    json_t *rows = declared_report(drive->assembly, declared, drive->system.poses, counts);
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
        Residuals residuals = constraint_residuals_among(&declared->constraints.items[i], drive->system.poses);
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
    Drive drive = {assembly, {assembly, &declared.constraints, fixed, poses, job}};
    json_t *result = NULL;
    if (check_joint(assembly, &declared, options, err)) {
        if (options->joint >= 0) {
            drive_choose(&drive, &declared, options->joint);
        }
        bool holds = drive_solve(&drive, options->value);
        result = job_continues(job, err) ? report(&drive, &declared, holds) : NULL;
        *solved = result && holds ? drive_posed(&drive) : NULL;
    }
    if (result && *solved) {
        json_put(result, "free_dof", json_integer(system_freedom(&drive.system, NULL)));
        if (!isnan(options->value)) {
            drive_store(&drive, options->value, *solved);
        }
        if (options->sweep) {
            json_put(result, "sweeps", sweep_joint(&drive, options->sweep_to, cache, job, err));
        }
        changes_report(assembly, *solved, result);
        if (err->faults) {
            json_decref(result);
            assembly_release(*solved);
            result = NULL;
            *solved = NULL;
        }
    }
    free(drive.joints.items);
    free(fixed);
    declared_free(&declared);
    free(poses);
    return result;
}
