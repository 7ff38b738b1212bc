#include "assembly/findings.h"

typedef struct {
    const NearPair *worst;
    int ends[2]; // of the worst, the smaller part first
    bool intended;
    int count;
    double volume;
    Cause cause;
} Finding;

// By size, not by id, since many files store each copy of a screw as a part of its own.
static bool is_same_part(const Assembly *assembly, int a, int b) {
    const Solid *first = part_solid(component_part(assembly, a));
    const Solid *second = part_solid(component_part(assembly, b));
    return fabs(first->area - second->area) <= 0.002 * first->area &&
           fabs(first->volume - second->volume) <= 0.002 * first->volume;
}

static bool repeats(const Assembly *assembly, const Finding *known, const Finding *found) {
    return known->intended == found->intended && found->worst->overlap.depth >= 0.9 * known->worst->overlap.depth &&
           is_same_part(assembly, known->ends[0], found->ends[0]) &&
           is_same_part(assembly, known->ends[1], found->ends[1]);
}

static json_t *describe(const Assembly *assembly, const Finding *finding) {
    json_t *json =
        json_pack("{s:[s, s], s:i, s:o, s:o, s:[s, s]}", "parts", component_entry(assembly, finding->ends[0])->id,
                  component_entry(assembly, finding->ends[1])->id, "count", finding->count, "depth",
                  json_rounded(finding->worst->overlap.depth), "volume", json_rounded(finding->volume), "worst",
                  component_id(assembly, finding->ends[0]), component_id(assembly, finding->ends[1]));
    char *what = cause_text(finding->cause, finding->worst->overlap.depth);
    if (what) {
        json_put(json, "what", json_string(what));
    }
    free(what);
    if (finding->intended) {
        json_put(json, "intended", json_true());
    }
    return json;
}

typedef struct {
    const Assembly *assembly;
    PairCache *cache;
    double tolerance;
    Finding *findings;
} Inquiry;

static void find_cause(void *context, int index) {
    const Inquiry *inquiry = context;
    Finding *finding = &inquiry->findings[index];
    finding->cause = pair_cause(inquiry->cache, component_placed(inquiry->assembly, finding->ends[0]),
                                component_placed(inquiry->assembly, finding->ends[1]), inquiry->tolerance);
}

json_t *findings_report(const Assembly *assembly, const Conflicts *conflicts, const bool *intended, const Ranked *order,
                        int count, PairCache *cache) {
    enum { LOOK_BACK = 256 }; // a repeat is about as deep, so it is near in the order
    ARRAY(Finding) findings = {0};
    for (int i = 0; i < count; i++) {
        const NearPair *pair = &conflicts->pairs[order[i].index];
        bool a_first =
            part_solid(component_part(assembly, pair->a))->area <= part_solid(component_part(assembly, pair->b))->area;
        Finding found = {pair, {a_first ? pair->a : pair->b, a_first ? pair->b : pair->a}, intended[order[i].index]};
        int at = findings.count > LOOK_BACK ? findings.count - LOOK_BACK : 0;
        while (at < findings.count && !repeats(assembly, &findings.items[at], &found)) {
            at++;
        }
        if (at == findings.count) {
            PUSH(findings, found);
        }
        findings.items[at].count++;
        findings.items[at].volume += pair->overlap.volume;
    }
    parallel_for(findings.count, find_cause, &(Inquiry){assembly, cache, conflicts->options.tolerance, findings.items});
    json_t *report = json_array();
    for (int i = 0; i < findings.count; i++) {
        json_push(report, describe(assembly, &findings.items[i]));
    }
    free(findings.items);
    return report;
}
