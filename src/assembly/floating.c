#include "assembly/floating.h"

#include "base/groups.h"

enum { NAMES_SHOWN = 24 };

typedef struct {
    int group, from, nearest;
    double gap;
} Island;

typedef struct {
    const Assembly *assembly;
    const Neighbours *neighbours;
    PairCache *cache;
    int *group; // by component
    Buckets members;
    ARRAY(Island) islands;
} Survey;

typedef struct {
    const Survey *survey;
    Island *island;
    int member;
} Sounding;

static void try_neighbour(void *context, int other) {
    Sounding *sounding = context;
    const Survey *survey = sounding->survey;
    Island *island = sounding->island;
    if (survey->group[other] != island->group) {
        double gap = pair_gap(survey->cache, component_placed(survey->assembly, sounding->member),
                              component_placed(survey->assembly, other), island->gap)
                         .distance;
        if (gap < island->gap) {
            *island = (Island){island->group, sounding->member, other, gap};
        }
    }
}

static void sound_from(const Survey *survey, Island *island, int member, void (*visit)(void *context, int other)) {
    neighbours_visit(survey->neighbours, survey->neighbours->boxes[member], &island->gap, visit,
                     &(Sounding){survey, island, member});
}

static void try_box(void *context, int other) {
    Sounding *sounding = context;
    const Survey *survey = sounding->survey;
    Island *island = sounding->island;
    double gap = box_distance(survey->neighbours->boxes[sounding->member], survey->neighbours->boxes[other]);
    if (survey->group[other] != island->group && gap < island->gap) {
        *island = (Island){island->group, sounding->member, other, gap};
    }
}

// The pair whose boxes are nearest bounds the gap, so that few others need their meshes measured.
static void find_nearest(void *context, int index) {
    const Survey *survey = context;
    Island *island = &survey->islands.items[index];
    const int *members = buckets_at(&survey->members, island->group);
    int count = buckets_size(&survey->members, island->group);
    for (int i = 0; i < count; i++) {
        sound_from(survey, island, members[i], try_box);
    }
    double bound = pair_gap(survey->cache, component_placed(survey->assembly, island->from),
                            component_placed(survey->assembly, island->nearest), INFINITY)
                       .distance;
    island->gap = bound * (1 + 1e-9) + 1e-6; // of equal gaps, the first member's still wins
    for (int i = 0; i < count; i++) {
        sound_from(survey, island, members[i], try_neighbour);
    }
}

// The group with the most components, or among equals the most surface.
static int main_group(const Survey *survey) {
    int best = 0;
    double best_area = 0;
    for (int group = 0; group < survey->assembly->components.count; group++) {
        int size = buckets_size(&survey->members, group);
        double area = 0;
        for (int i = 0; i < size; i++) {
            area += part_solid(component_part(survey->assembly, buckets_at(&survey->members, group)[i]))->area;
        }
        int best_size = buckets_size(&survey->members, best);
        if (size > best_size || (size == best_size && area > best_area * (1 + 1e-9))) {
            best = group;
            best_area = area;
        }
    }
    return best;
}

static json_t *describe(const Survey *survey, const Island *island) {
    int size = buckets_size(&survey->members, island->group);
    json_t *names = json_array();
    for (int i = 0; i < size && i < NAMES_SHOWN; i++) {
        json_push(names, json_string(component_id(survey->assembly, buckets_at(&survey->members, island->group)[i])));
    }
    return json_pack("{s:o, s:i, s:s, s:s, s:o}", "components", names, "count", size, "from",
                     component_id(survey->assembly, island->from), "nearest",
                     component_id(survey->assembly, island->nearest), "gap", json_rounded(island->gap));
}

static int furthest_first(const void *left, const void *right) {
    const Island *a = left;
    const Island *b = right;
    return a->gap != b->gap ? COMPARE(b->gap, a->gap) : COMPARE(a->group, b->group);
}

json_t *floating_report(const Assembly *assembly, const Conflicts *conflicts, PairCache *cache, Job *job, Error *err) {
    int count = assembly->components.count;
    Survey survey = {
        .assembly = assembly, .neighbours = &conflicts->neighbours, .cache = cache, .group = groups_create(count)};
    for (int i = 0; i < conflicts->count; i++) {
        if (conflicts->pairs[i].overlap.status != PAIR_CLEAR) {
            groups_join(survey.group, conflicts->pairs[i].a, conflicts->pairs[i].b);
        }
    }
    for (int c = 0; c < count; c++) {
        survey.group[c] = groups_find(survey.group, c);
    }
    survey.members = buckets_create(survey.group, count, count);
    for (int group = 0, largest = main_group(&survey); group < count; group++) {
        if (survey.group[group] == group && group != largest) {
            PUSH(survey.islands, (Island){.group = group, .gap = INFINITY});
        }
    }
    json_t *report =
        job_for(job, "measuring gaps", survey.islands.count, find_nearest, &survey, err) ? json_array() : NULL;
    SORT(survey.islands.items, survey.islands.count, furthest_first);
    for (int i = 0; report && i < survey.islands.count; i++) {
        json_push(report, describe(&survey, &survey.islands.items[i]));
    }
    free(survey.islands.items);
    buckets_free(&survey.members);
    free(survey.group);
    return report;
}
