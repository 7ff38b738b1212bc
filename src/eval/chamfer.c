#include "eval/chamfer.h"

#include "assembly/neighbours.h"

// No tree is built over a union: each part's samples have one in the part's frame, and points are moved into it.

typedef struct {
    const Matching *matching;
    Rigid *poses[2];
    Neighbours neighbours[2];
    double *to_partner[2], *to_union[2]; // each component's mean distance
} Measurement;

typedef struct {
    const Measurement *measurement;
    int side, component;
    CloudDistances distances;
} Probe;

static void lower_toward(Probe *probe, int other) {
    const Measurement *m = probe->measurement;
    cloud_lower_distances(&probe->distances, part_samples(m->matching->instances[!probe->side][other].part),
                          rigid_relative(m->poses[probe->side][probe->component], m->poses[!probe->side][other]));
}

static void visit_other(void *context, int other) {
    Probe *probe = context;
    const Measurement *m = probe->measurement;
    if (other != m->matching->instances[probe->side][probe->component].partner &&
        box_distance(m->neighbours[probe->side].boxes[probe->component], m->neighbours[!probe->side].boxes[other]) <
            probe->distances.furthest) {
        lower_toward(probe, other);
    }
}

static void measure_component(void *context, int index) {
    const Measurement *m = context;
    int side = index >= m->matching->counts[0];
    int component = side ? index - m->matching->counts[0] : index;
    const Instance *instance = &m->matching->instances[side][component];
    Probe probe = {m, side, component, cloud_distances_create(part_samples(instance->part))};
    if (instance->partner >= 0) {
        lower_toward(&probe, instance->partner);
        m->to_partner[side][component] = cloud_mean_distance(&probe.distances);
    }
    neighbours_visit(&m->neighbours[!side], m->neighbours[side].boxes[component], &probe.distances.furthest,
                     visit_other, &probe);
    m->to_union[side][component] = m->matching->counts[!side] ? cloud_mean_distance(&probe.distances) : NAN;
    cloud_distances_free(&probe.distances);
}

typedef struct {
    const Measurement *measurement;
    int side;
    Box *boxes;
} Placing;

static void place_samples(void *context, int component) {
    const Placing *placing = context;
    const Matching *matching = placing->measurement->matching;
    const Instance *own = &matching->instances[placing->side][component];
    bool matched = placing->side == PREDICTED && own->partner >= 0;
    Rigid pose =
        matched ? matching_equivalent_pose(matching, own, &matching->instances[TRUE_SIDE][own->partner]) : own->pose;
    placing->measurement->poses[placing->side][component] = pose;
    placing->boxes[component] = box_of_points(part_samples(own->part)->points, PART_SAMPLES, pose);
}

bool chamfer_measure(const Matching *matching, Job *job, Chamfer *chamfer, Error *err) {
    Measurement m = {.matching = matching};
    const int *counts = matching->counts;
    for (int side = 0; side < 2; side++) {
        m.poses[side] = NEW(Rigid, counts[side]);
        m.to_partner[side] = NEW(double, counts[side]);
        m.to_union[side] = NEW(double, counts[side]);
        Placing placing = {&m, side, NEW(Box, counts[side])};
        parallel_for(counts[side], place_samples, &placing);
        m.neighbours[side] = neighbours_of_boxes(placing.boxes, counts[side]);
    }
    bool ok = job_for(job, "measuring distances", counts[0] + counts[1], measure_component, &m, err);
    if (ok) {
        *chamfer = (Chamfer){NEW(double, counts[TRUE_SIDE]), counts[0] && counts[1] ? 0 : NAN};
        for (int c = 0; c < counts[TRUE_SIDE]; c++) {
            int partner = matching->instances[TRUE_SIDE][c].partner;
            chamfer->of_component[c] =
                partner < 0 ? NAN : (m.to_partner[TRUE_SIDE][c] + m.to_partner[PREDICTED][partner]) / 2;
        }
    }
    for (int side = 0; side < 2; side++) {
        for (int c = 0; ok && c < counts[side]; c++) {
            chamfer->of_union += m.to_union[side][c] / (2.0 * counts[side]);
        }
        free(m.poses[side]);
        free(m.to_partner[side]);
        free(m.to_union[side]);
        neighbours_free(&m.neighbours[side]);
    }
    return ok;
}
