#include "eval/score.h"

#include "assembly/conflicts.h"
#include "assembly/report.h"
#include "eval/align.h"
#include "eval/chamfer.h"
#include "eval/graph_metrics.h"

typedef struct {
    Matching matching;
    Chamfer chamfer;
} Scoring;

// Of one true component; NaN if it is unmatched.
typedef struct {
    double shift, turn, chamfer;
} Errors;

// Below a nanometre there is only rounding.
static json_t *json_length(double mm) { return json_rounded(mm < 1e-6 ? 0 : mm); }

static Errors errors_of(const Scoring *scoring, int component) {
    const Instance *truth = &scoring->matching.instances[TRUE_SIDE][component];
    if (truth->partner < 0) {
        return (Errors){NAN, NAN, NAN};
    }
    const Instance *predicted = &scoring->matching.instances[PREDICTED][truth->partner];
    return (Errors){vec_distance(predicted->position, truth->position),
                    matching_turn(&scoring->matching, predicted, truth), scoring->chamfer.of_component[component]};
}

static json_t *metrics_of(const Scoring *scoring, bool conflict_free) {
    const Matching *matching = &scoring->matching;
    double count = matching->counts[TRUE_SIDE];
    double larger = greater(count, matching->counts[PREDICTED]);
    double matched = 0;
    Errors sums = {0};
    Errors within = {0};
    bool reuse = false;
    for (int c = 0; c < matching->counts[TRUE_SIDE]; c++) {
        Errors e = errors_of(scoring, c);
        reuse = reuse || buckets_size(&matching->by_shape[TRUE_SIDE], matching->instances[TRUE_SIDE][c].shape) > 1;
        if (!isnan(e.shift)) {
            matched++;
            sums = (Errors){sums.shift + e.shift, 0, sums.chamfer + e.chamfer};
            within = (Errors){within.shift + (e.shift < NEAR_MM), within.turn + (e.turn < NEAR_ANGLE),
                              within.chamfer + (e.chamfer < NEAR_MM)};
        }
    }
    json_t *metrics =
        json_pack("{s:o, s:b, s:b, s:o, s:o, s:o, s:o, s:o, s:o}", "part_id", json_rounded(matched / larger),
                  "inventory_exact", matched == larger, "has_reuse", reuse, "pos_err",
                  json_length(sums.shift / matched), "pos_acc", json_rounded(within.shift / count), "rot_acc",
                  json_rounded(within.turn / count), "cd", json_length(sums.chamfer / matched), "pa",
                  json_rounded(within.chamfer / count), "scd", json_length(scoring->chamfer.of_union));
    graph_metrics_add(matching, metrics);
    json_put(metrics, "conflict_free", json_boolean(conflict_free));
    return metrics;
}

typedef struct {
    const Matching *matching;
    PairCache *cache;
    atomic_bool conflict, undesigned;
} Verdict;

// Whether the truth has this overlap too, and at least about as deep.
static bool is_by_design(const Matching *matching, IndexPair pair, double depth, PairCache *cache) {
    int a = matching->instances[PREDICTED][pair.a].partner;
    int b = matching->instances[PREDICTED][pair.b].partner;
    if (a < 0 || b < 0) {
        return false;
    }
    Placed first = component_placed(matching->assemblies[TRUE_SIDE], a);
    Placed second = component_placed(matching->assemblies[TRUE_SIDE], b);
    Overlap designed = pair_overlap(cache, first, second, -1);
    double tolerance = overlap_tolerance(part_solid(first.part), part_solid(second.part), -1);
    return designed.status == PAIR_CONFLICT && depth <= 1.02 * designed.depth + tolerance; // depths are good to 1%
}

// One conflict that is not by design settles both scores.
static bool judge_conflict(void *context, IndexPair pair, const Overlap *overlap) {
    Verdict *verdict = context;
    verdict->conflict = true;
    if (!is_by_design(verdict->matching, pair, overlap->depth, verdict->cache)) {
        verdict->undesigned = true;
    }
    return verdict->undesigned;
}

static void add_match(json_t *row, const Scoring *scoring, int component) {
    static const char *const keys[2][4] = {{"match", "pos_err", "rot_err", "cd"},
                                           {"aligned_match", "aligned_pos_err", "aligned_rot_err", "aligned_cd"}};
    const Matching *matching = &scoring->matching;
    const char *const *key = keys[matching->aligned];
    int partner = matching->instances[TRUE_SIDE][component].partner;
    Errors e = errors_of(scoring, component);
    json_put(row, key[0],
             partner < 0 ? json_null() : json_string(component_id(matching->assemblies[PREDICTED], partner)));
    json_put(row, key[1], json_length(e.shift));
    json_put(row, key[2], json_rounded(rint(1e4 * e.turn / DEGREE) / 1e4));
    json_put(row, key[3], json_length(e.chamfer));
}

static json_t *components_of(const Scoring scorings[2]) {
    const Matching *aligned = &scorings[1].matching;
    const Assembly *truth = aligned->assemblies[TRUE_SIDE];
    const Assembly *prediction = aligned->assemblies[PREDICTED];
    int count = truth->components.count;
    ARRAY(Ranked) order = {0};
    for (int c = 0; c < count; c++) {
        Errors e = errors_of(&scorings[1], c);
        PUSH(order,
             (Ranked){isnan(e.shift) ? -INFINITY : -rint(1e4 * greater(e.shift / NEAR_MM, e.turn / NEAR_ANGLE)), c});
    }
    for (int c = 0; c < prediction->components.count; c++) {
        if (aligned->instances[PREDICTED][c].partner < 0) {
            PUSH(order, (Ranked){-INFINITY, count + c});
        }
    }
    ranked_sort(order.items, order.count);
    json_t *rows = json_array();
    for (int i = 0; i < order.count; i++) {
        int c = order.items[i].index;
        if (c >= count) {
            json_push(rows, json_pack("{s:n, s:s, s:s, s:s}", "truth", "library_id",
                                      component_entry(prediction, c - count)->id, "status", "extra", "match",
                                      component_id(prediction, c - count)));
            continue;
        }
        Errors e = errors_of(&scorings[1], c);
        const char *status = isnan(e.shift)         ? "missing"
                             : e.shift >= NEAR_MM   ? "misplaced"
                             : e.turn >= NEAR_ANGLE ? "turned"
                                                    : "placed";
        json_t *row = json_pack("{s:s, s:s, s:s}", "truth", component_id(truth, c), "library_id",
                                component_entry(truth, c)->id, "status", status);
        add_match(row, &scorings[0], c);
        add_match(row, &scorings[1], c);
        json_push(rows, row);
    }
    free(order.items);
    return rows;
}

static bool scoring_create(const Assembly *prediction, const Assembly *truth, bool aligned, Job *job, Scoring *scoring,
                           Error *err) {
    Matching matching;
    if (!matching_create(prediction, truth, aligned, job, &matching, err)) {
        return false;
    }
    (aligned ? matching_align : matching_assign)(&matching);
    scoring->matching = matching;
    return chamfer_measure(&matching, job, &scoring->chamfer, err);
}

json_t *score_assembly(const Assembly *prediction, const Assembly *truth, PairCache *cache, Job *job, Error *err) {
    Scoring scorings[2] = {0};
    Verdict verdict = {&scorings[1].matching, cache};
    json_t *score = NULL;
    if (scoring_create(prediction, truth, false, job, &scorings[0], err) &&
        scoring_create(prediction, truth, true, job, &scorings[1], err) &&
        conflicts_seek(prediction, cache, judge_conflict, &verdict, job, err)) {
        Rigid motion = scorings[1].matching.motion;
        score = json_pack("{s:o, s:o, s:o, s:o}", "paper", metrics_of(&scorings[0], !verdict.conflict), "aligned",
                          metrics_of(&scorings[1], !verdict.undesigned), "alignment", json_pose(&motion), "components",
                          components_of(scorings));
        if (scorings[0].matching.cut_short || scorings[1].matching.cut_short) {
            json_put(score, "matched_greedily", json_true());
        }
    }
    for (int i = 0; i < 2; i++) {
        matching_free(&scorings[i].matching);
        free(scorings[i].chamfer.of_component);
    }
    return score;
}
