#include "eval/graph_metrics.h"

// Each measure compares the two sides' edges as multisets of keys.
typedef enum { BY_PAIR, BY_TYPE, BY_ARROW, BY_PAIR_WITH_ENTITIES, BY_ENTITIES, KEY_KINDS } KeyKind;

typedef struct {
    int ends[2];
    const char *names[2]; // may be NULL, in all keys of a kind alike
} EdgeKey;

typedef ARRAY(EdgeKey) EdgeKeys;

static int compare_keys(const void *left, const void *right) {
    const EdgeKey *a = left;
    const EdgeKey *b = right;
    int order = a->ends[0] != b->ends[0] ? COMPARE(a->ends[0], b->ends[0]) : COMPARE(a->ends[1], b->ends[1]);
    for (int i = 0; i < 2 && !order && a->names[i]; i++) {
        order = strcmp(a->names[i], b->names[i]);
    }
    return order;
}

// An unmatched predicted component gets a number that no true one has.
static int true_number(const Matching *matching, int side, int component) {
    int partner = matching->instances[side][component].partner;
    return side == TRUE_SIDE ? component : partner >= 0 ? partner : -1 - component;
}

// A predicted feature goes by the name of the true one that it stands for, which differs on a twin or a spun part.
static const char *true_entity(const Matching *matching, int side, const Mate *mate, int end) {
    const char *entity = mate_entity(mate, end);
    int component = mate->ends[end];
    const Instance *own = &matching->instances[side][component];
    if (side == TRUE_SIDE || own->partner < 0) {
        return entity;
    }
    const Assembly *prediction = matching->assemblies[PREDICTED];
    const Assembly *truth = matching->assemblies[TRUE_SIDE];
    const Instance *partner = &matching->instances[TRUE_SIDE][own->partner];
    const Feature *feature = features_named(part_features(component_part(prediction, component)), entity);
    Rigid to_shape = rigid_relative(rigid_compose(matching->motion, component_pose(prediction, component)),
                                    matching_equivalent_pose(matching, own, partner));
    Rigid to_true_part = rigid_compose(rigid_relative(partner->pose, component_pose(truth, own->partner)), to_shape);
    const Feature *same =
        feature ? features_counterpart(part_features(component_part(truth, own->partner)), feature, to_true_part)
                : NULL;
    return same ? same->id : entity;
}

static void add_keys(const Matching *matching, int side, const Mate *mate, EdgeKeys keys[KEY_KINDS]) {
    int ends[2] = {true_number(matching, side, mate->ends[0]), true_number(matching, side, mate->ends[1])};
    int low = ends[1] < ends[0];
    const char *type =
        mate->type == MATE_UNKNOWN ? json_string_at(mate->json, "mate_type") : mate_type_name(mate->type);
    PUSH(keys[BY_PAIR], (EdgeKey){{ends[low], ends[!low]}});
    PUSH(keys[BY_TYPE], (EdgeKey){{ends[low], ends[!low]}, {type}});
    PUSH(keys[BY_ARROW], (EdgeKey){{ends[0], ends[1]}});
    if (mate_entity(mate, 0) && mate_entity(mate, 1)) {
        PUSH(keys[BY_PAIR_WITH_ENTITIES], (EdgeKey){{ends[low], ends[!low]}});
        PUSH(keys[BY_ENTITIES],
             (EdgeKey){{ends[low], ends[!low]},
                       {true_entity(matching, side, mate, low), true_entity(matching, side, mate, !low)}});
    }
}

static void drop_repeats(EdgeKeys *sorted) {
    int kept = 0;
    for (int i = 0; i < sorted->count; i++) {
        if (!kept || compare_keys(&sorted->items[kept - 1], &sorted->items[i])) {
            sorted->items[kept++] = sorted->items[i];
        }
    }
    sorted->count = kept;
}

typedef struct {
    const Matching *matching;
    EdgeKeys keys[2][KEY_KINDS]; // sorted
} Graphs;

static void list_side(void *context, int side) {
    Graphs *graphs = context;
    const Assembly *assembly = graphs->matching->assemblies[side];
    EdgeKeys *keys = graphs->keys[side];
    for (int m = 0; m < assembly->mates.count; m++) {
        add_keys(graphs->matching, side, &assembly->mates.items[m], keys);
    }
    for (int kind = 0; kind < KEY_KINDS; kind++) {
        SORT(keys[kind].items, keys[kind].count, compare_keys);
    }
    drop_repeats(&keys[BY_ARROW]);
}

static double agreed(const Graphs *graphs, KeyKind kind) {
    const EdgeKeys *a = &graphs->keys[0][kind];
    const EdgeKeys *b = &graphs->keys[1][kind];
    int count = 0;
    for (int i = 0, j = 0; i < a->count && j < b->count;) {
        int order = compare_keys(&a->items[i], &b->items[j]);
        count += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    return count;
}

void graph_metrics_add(const Matching *matching, json_t *metrics) {
    Graphs graphs = {matching};
    parallel_for(2, list_side, &graphs);
    double edges = matching->assemblies[0]->mates.count + matching->assemblies[1]->mates.count;
    double pairs = agreed(&graphs, BY_PAIR);
    double arrows = agreed(&graphs, BY_ARROW);
    double all_arrows = graphs.keys[0][BY_ARROW].count + graphs.keys[1][BY_ARROW].count - arrows;
    bool directed = !json_is_true(json_object_get(matching->assemblies[TRUE_SIDE]->others, "edges_inferred"));
    json_put(metrics, "pair_f1", json_rounded(2 * pairs / edges)); // 0 / 0 gives null
    json_put(metrics, "type_acc", json_rounded(agreed(&graphs, BY_TYPE) / pairs));
    json_put(metrics, "gsim", json_rounded(directed ? arrows / all_arrows : NAN));
    json_put(metrics, "entity_acc",
             json_rounded(agreed(&graphs, BY_ENTITIES) / agreed(&graphs, BY_PAIR_WITH_ENTITIES)));
    for (int i = 0; i < 2 * KEY_KINDS; i++) {
        free(graphs.keys[i / KEY_KINDS][i % KEY_KINDS].items);
    }
}
