#include "locate/locate.h"

#include "assembly/report.h"

void located_free(Located *located) {
    free(located->placements.items);
    json_decref(located->facts);
    *located = (Located){0};
}

static json_t *describe(const Assembly *assembly, int component, const FoundPart *placement) {
    Rigid pose = component_pose(assembly, component);
    return json_pack("{s:s, s:s, s:o, s:o*, s:o, s:o}", "component", component_id(assembly, component), "library_id",
                     component_entry(assembly, component)->id, "confidence",
                     json_rounded(round(100 * placement->confidence) / 100), "guess",
                     placement->guess ? json_true() : NULL, "position", json_vector(pose.translation), "rotation_deg",
                     json_rotation(pose.rotation));
}

// Places them, the least sure first in the list that it returns.
static json_t *place_all(const Located *located, Assembly *draft) {
    int count = located->placements.count;
    Ranked *order = NEW(Ranked, count);
    int *placed = NEW(int, count);
    for (int p = 0; p < count; p++) {
        const FoundPart *placement = &located->placements.items[p];
        placed[p] = placement->component;
        if (placed[p] < 0) {
            placed[p] = assembly_add(draft, NULL, placement->entry, placement->pose);
        } else {
            if (component_at(draft, placed[p])->entry != placement->entry) {
                assembly_set_part(draft, placed[p], placement->entry);
            }
            if (!rigid_equal(component_pose(draft, placed[p]), placement->pose)) {
                assembly_set_pose(draft, placed[p], placement->pose);
            }
        }
        order[p] = (Ranked){placement->confidence, p};
    }
    ranked_sort(order, count);
    json_t *rows = json_array();
    for (int i = 0; i < count; i++) {
        json_push(rows, describe(draft, placed[order[i].index], &located->placements.items[order[i].index]));
    }
    free(placed);
    free(order);
    return rows;
}

// Of the components that were looked for.
static IntArray find_missing(const Located *located, const LocateRequest *request) {
    int count = request->assembly->components.count;
    bool *found = NEW(bool, count);
    for (int p = 0; p < located->placements.count; p++) {
        if (located->placements.items[p].component >= 0) {
            found[located->placements.items[p].component] = true;
        }
    }
    IntArray missing = {0};
    for (int i = 0; i < (request->components ? request->components->count : count); i++) {
        int component = request->components ? request->components->items[i] : i;
        if (!found[component]) {
            PUSH(missing, component);
        }
    }
    free(found);
    return missing;
}

json_t *located_apply(const Located *located, const LocateRequest *request, Assembly *assembly, Assembly **changed) {
    Assembly *draft = *changed = assembly_copy(assembly);
    json_t *rows = place_all(located, draft);
    IntArray missing = find_missing(located, request);
    json_t *ids = json_array();
    for (int i = 0; i < missing.count; i++) {
        json_push(ids, json_string(component_id(assembly, missing.items[i])));
    }
    bool removes = !request->components && !located->exhausted;
    if (removes && missing.count) {
        assembly_remove(draft, &missing);
    }
    free(missing.items);
    json_t *result =
        json_pack("{s:i, s:b}", "components", draft->components.count, "budget_exhausted", located->exhausted);
    json_object_update(result, located->facts);
    json_put(result, "placements", rows);
    json_put(result, removes ? "removed" : "not_found", ids);
    return result;
}
