#include "assembly/conflict_report.h"

#include "assembly/findings.h"
#include "assembly/floating.h"
#include "assembly/intentions.h"
#include "assembly/report.h"

typedef struct {
    int aabb, obb, contact, conflict, intended, too_close;
} Counts;

static json_t *flags_of(const Assembly *assembly, const NearPair *pair) {
    return json_pack("{s:s, s:s, s:b, s:b, s:s}", "a", component_id(assembly, pair->a), "b",
                     component_id(assembly, pair->b), "aabb", pair->aabb, "obb", pair->obb, "status",
                     pair_status_name(pair->overlap.status));
}

static json_t *details_of(const Assembly *assembly, const Conflicts *conflicts, const NearPair *pair, bool intended) {
    json_t *json = flags_of(assembly, pair);
    if (pair->gap < INFINITY) {
        json_put(json, "gap", json_small(pair->gap));
    }
    if (pair->overlap.status != PAIR_CONFLICT) {
        return json;
    }
    json_put(json, "depth", json_rounded(pair->overlap.depth));
    json_put(json, "volume", json_rounded(pair->overlap.volume));
    json_put(json, "point", json_vector(pair->overlap.point));
    if (conflicts->options.fixes) {
        json_put(json, "fix",
                 pair->fixed < 0 ? json_null()
                                 : json_pack("{s:s, s:o}", "component", component_id(assembly, pair->fixed),
                                             "translate", json_vector(pair->fix)));
    }
    if (intended) {
        json_put(json, "intended", json_true());
    }
    return json;
}

// All but the intended.
static Counts count_pairs(const Conflicts *conflicts) {
    Counts counts = {0};
    for (const NearPair *pair = conflicts->pairs; pair < conflicts->pairs + conflicts->count; pair++) {
        counts.aabb += pair->aabb;
        counts.obb += pair->obb;
        counts.contact += pair->overlap.status == PAIR_CONTACT;
        counts.conflict += pair->overlap.status == PAIR_CONFLICT;
        counts.too_close += pair->overlap.status == PAIR_CLEAR && pair->gap < INFINITY;
    }
    return counts;
}

static json_t *counts_json(Counts counts) {
    return json_pack("{s:i, s:i, s:i, s:i}", "aabb", counts.aabb, "obb", counts.obb, "contact", counts.contact,
                     "conflict", counts.conflict);
}

json_t *conflict_flags(const Assembly *assembly, const Conflicts *conflicts) {
    json_t *pairs = json_array();
    for (int stages = 3; stages > 0; stages--) { // not by depth, which the order would give away
        for (const NearPair *pair = conflicts->pairs; pair < conflicts->pairs + conflicts->count; pair++) {
            if (pair->aabb + pair->obb + (pair->overlap.status == PAIR_CONFLICT) == stages) {
                json_push(pairs, flags_of(assembly, pair));
            }
        }
    }
    Counts counts = count_pairs(conflicts);
    return json_pack("{s:b, s:o, s:o}", "conflict_free", counts.conflict == 0, "counts", counts_json(counts), "pairs",
                     pairs);
}

// Conflicts by falling depth, the intended ones last; then pairs that are too close, contacts and boxes. NaN if
// unlisted.
static double rank_of(const NearPair *pair, bool intended, PairListing listing) {
    if (pair->overlap.status == PAIR_CONFLICT) {
        double depth = (float)pair->overlap.depth; // so that rounding noise does not order equal ones
        return intended + 1 / (2 + depth);
    }
    if (pair->overlap.status == PAIR_CONTACT) {
        return listing >= LIST_CONTACTS || pair->gap < INFINITY ? 3 : NAN;
    }
    return pair->gap < INFINITY                  ? 2 + pair->gap / (1 + pair->gap)
           : listing == LIST_BOXES && pair->aabb ? 5.0 - pair->obb
                                                 : NAN;
}

static const char *plural(int count) { return count == 1 ? "" : "s"; }

static json_t *summary_of(Counts counts, const json_t *findings, int floating) {
    Text text = {0};
    int faults = counts.conflict - counts.intended;
    text_printf(&text, faults ? "%d conflict%s" : "no conflicts", faults, plural(faults));
    for (int i = 0; i < json_count(findings) && !json_object_get(json_at(findings, i), "intended"); i++) {
        const json_t *finding = json_at(findings, i);
        const json_t *parts = json_object_get(finding, "parts");
        int count = (int)json_integer_value(json_object_get(finding, "count"));
        if (i == 3) {
            text_printf(&text, "; and more");
            break;
        }
        text_printf(&text, "%s %.60s in %.60s, %.3g mm deep", i ? ";" : ":", json_string_value(json_at(parts, 0)),
                    json_string_value(json_at(parts, 1)), json_number_value(json_object_get(finding, "depth")));
        if (json_string_at(finding, "what")) {
            text_printf(&text, ", %s", json_string_at(finding, "what"));
        }
        if (count > 1) {
            text_printf(&text, ", %d times", count);
        }
    }
    if (counts.intended) {
        text_printf(&text, ". %d intended overlap%s", counts.intended, plural(counts.intended));
    }
    if (counts.too_close) {
        text_printf(&text, ". %d pair%s too close", counts.too_close, plural(counts.too_close));
    }
    if (floating) {
        text_printf(&text, ". %d floating group%s", floating, plural(floating));
    }
    json_t *summary = json_text(text.bytes);
    free(text.bytes);
    return summary;
}

json_t *conflict_report(const Assembly *assembly, const Conflicts *conflicts, PairListing listing, PairCache *cache,
                        Job *job, Error *err) {
    json_t *floating = floating_report(assembly, conflicts, cache, job, err);
    if (!floating) {
        return NULL;
    }
    json_t *notes = json_array();
    bool *intended = conflicts_intended(assembly, conflicts, notes);
    Counts counts = count_pairs(conflicts);
    ARRAY(Ranked) order = {0};
    for (int i = 0; i < conflicts->count; i++) {
        counts.intended += intended[i];
        double rank = rank_of(&conflicts->pairs[i], intended[i], listing);
        if (!isnan(rank)) {
            PUSH(order, (Ranked){rank, i});
        }
    }
    ranked_sort(order.items, order.count);
    json_t *pairs = json_array();
    for (int i = 0; i < order.count; i++) {
        int place = order.items[i].index;
        json_push(pairs, details_of(assembly, conflicts, &conflicts->pairs[place], intended[place]));
    }
    json_t *totals = counts_json(counts);
    if (counts.intended) {
        json_put(totals, "intended", json_integer(counts.intended));
    }
    if (conflicts->options.clearance > 0) {
        json_put(totals, "too_close", json_integer(counts.too_close));
    }
    json_t *findings = findings_report(assembly, conflicts, intended, order.items, counts.conflict, cache);
    json_t *report =
        json_pack("{s:b, s:o, s:o, s:o, s:o, s:o}", "conflict_free", counts.conflict == counts.intended, "summary",
                  assembly->components.count ? summary_of(counts, findings, json_count(floating))
                                             : json_string("no component is placed, so there was nothing to check"),
                  "counts", totals, "findings", findings, "floating", floating, "pairs", pairs);
    json_put_filled(report, "notes", notes);
    free(order.items);
    free(intended);
    return report;
}
