#include "assembly/assembly.h"

#include "assembly/report.h"

const char *const END_KEYS[2] = {"source_component", "target_component"};
const char *const ENTITY_KEYS[2] = {"source_entity", "target_entity"};

Assembly *assembly_create(Library *library, json_t *others) {
    Assembly *assembly = NEW(Assembly, 1);
    *assembly = (Assembly){.references = 1,
                           .library = library_retain(library),
                           .others = others ? json_incref(others) : json_object(),
                           .index = json_object()};
    return assembly;
}

Assembly *assembly_of_part(Library *library, int entry) {
    Assembly *alone = assembly_create(library, NULL);
    assembly_add(alone, library->entries.items[entry].id, entry, rigid_identity());
    return alone;
}

void assembly_give_tints(const Assembly *assembly) {
    int count = assembly->components.count;
    bool *taken = NEW(bool, count + 1);
    for (int c = 0; c < count; c++) {
        taken[component_at(assembly, c)->tint <= count ? component_at(assembly, c)->tint : 0] = true;
    }
    for (int c = 0, next = 1; c < count; c++) {
        for (; !component_at(assembly, c)->tint; next++) {
            component_at(assembly, c)->tint = taken[next] ? 0 : next;
        }
    }
    free(taken);
}

Assembly *assembly_copy(Assembly *assembly) {
    assembly_give_tints(assembly);
    Assembly *copy = assembly_create(assembly->library, assembly->others);
    for (int c = 0; c < assembly->components.count; c++) {
        json_incref(component_at(assembly, c)->json);
        assembly_adopt(copy, *component_at(assembly, c));
    }
    for (int m = 0; m < assembly->mates.count; m++) {
        json_incref(assembly->mates.items[m].json);
        PUSH(copy->mates, assembly->mates.items[m]);
    }
    copy->previous = assembly_retain(assembly);
    return copy;
}

Assembly *assembly_retain(Assembly *assembly) {
    assembly->references++;
    return assembly;
}

void assembly_release(Assembly *assembly) {
    while (assembly && --assembly->references == 0) {
        for (int c = 0; c < assembly->components.count; c++) {
            json_decref(component_at(assembly, c)->json);
        }
        for (int m = 0; m < assembly->mates.count; m++) {
            json_decref(assembly->mates.items[m].json);
        }
        free(assembly->components.items);
        free(assembly->mates.items);
        json_decref(assembly->index);
        json_decref(assembly->others);
        library_release(assembly->library);
        Assembly *previous = assembly->previous;
        free(assembly);
        assembly = previous;
    }
}

int assembly_find(const Assembly *assembly, const char *id) { return json_place_of(assembly->index, id); }

int assembly_require(const Assembly *assembly, const char *id, const char *place, Error *err) {
    return json_require_place(assembly->index, id, "component", place, err);
}

bool assembly_require_all(const Assembly *assembly, const json_t *ids, const char *place, IntArray *components,
                          Error *err) {
    bool *named = NEW(bool, assembly->components.count);
    bool ok = true;
    for (int i = 0; i < json_count(ids); i++) {
        int component = assembly_require(assembly, json_string_value(json_at(ids, i)), place, err);
        ok = ok && component >= 0;
        if (component >= 0 && !named[component]) {
            named[component] = true;
            PUSH(*components, component);
        }
    }
    free(named);
    return ok;
}

Box component_box(const Assembly *assembly, int component) {
    Component *placed = component_at(assembly, component);
    const Part *part = component_part(assembly, component);
    if (placed->box_part != part_identity(part)) {
        placed->box = mesh_box(part_mesh(part), placed->pose);
        placed->box_part = part_identity(part);
    }
    return placed->box;
}

Box assembly_box(const Assembly *assembly) {
    Box box = box_empty();
    for (int c = 0; c < assembly->components.count; c++) {
        box = box_union(box, component_box(assembly, c));
    }
    return box;
}

bool assembly_prepare(const Assembly *assembly, unsigned needs, Job *job, Error *err) {
    Part **parts = NEW(Part *, assembly->components.count);
    for (int c = 0; c < assembly->components.count; c++) {
        parts[c] = component_part(assembly, c);
    }
    bool ok = parts_prepare(parts, assembly->components.count, needs, job, err);
    free(parts);
    return ok;
}

void assembly_adopt(Assembly *assembly, Component component) {
    json_put(assembly->index, component.id, json_integer(assembly->components.count));
    PUSH(assembly->components, component);
}

static char *free_id(const Assembly *assembly, const char *stem) {
    // Doubling, then halving, finds the end of a long run of numbers without trying each.
    int taken = 0;
    for (int step = 1, growing = true; step > 0; step = growing ? 2 * step : step / 2) {
        char *id = string_printf("%s-%d", stem, taken + step);
        bool exists = assembly_find(assembly, id) >= 0;
        free(id);
        taken += exists ? step : 0;
        growing = growing && exists;
    }
    return string_printf("%s-%d", stem, taken + 1);
}

int assembly_add(Assembly *assembly, const char *id, int entry, Rigid pose) {
    const char *part = assembly->library->entries.items[entry].id;
    char *name = id ? string_copy(id) : free_id(assembly, part);
    json_t *json = json_pack("{s:s, s:s}", "component_id", name, "library_id", part);
    free(name);
    assembly_adopt(assembly, (Component){.id = json_string_at(json, "component_id"), .json = json, .entry = entry});
    assembly_set_pose(assembly, assembly->components.count - 1, pose);
    return assembly->components.count - 1;
}

// Earlier versions share the node, so it is replaced. Its members are shared still, which keeps the id in place.
static void replace_member(Component *component, const char *key, json_t *value) {
    json_t *copy = json_copy(component->json);
    json_put(copy, key, value);
    json_decref(component->json);
    component->json = copy;
    component->box_part = 0;
}

void assembly_set_pose(Assembly *assembly, int component, Rigid pose) {
    Component *placed = component_at(assembly, component);
    json_t *json = json_pose(&pose);
    json_object_update_missing(json, json_object_get(placed->json, "pose"));
    replace_member(placed, "pose", json);
    placed->pose = pose;
    placed->by_hand = HAND_NONE;
}

void assembly_mark_by_hand(Assembly *assembly, Hand hand) {
    const Assembly *before = assembly->previous;
    for (int c = 0; c < assembly->components.count; c++) {
        int old = assembly_find(before, component_id(assembly, c));
        bool stayed = old >= 0 && rigid_equal(component_pose(before, old), component_pose(assembly, c));
        component_at(assembly, c)->by_hand = stayed ? component_at(before, old)->by_hand : hand;
    }
}

void assembly_set_part(Assembly *assembly, int component, int entry) {
    replace_member(component_at(assembly, component), "library_id",
                   json_string(assembly->library->entries.items[entry].id));
    component_at(assembly, component)->entry = entry;
}

// Clients send the whole document for each small change, and undo keeps every version.
static bool share_if_equal(json_t **json, json_t *earlier) {
    bool equal = json_equal(*json, earlier);
    if (equal) {
        json_incref(earlier);
        json_decref(*json);
        *json = earlier;
    }
    return equal;
}

void assembly_succeed(Assembly *assembly, Assembly *before, bool keep_mates) {
    assembly->previous = assembly_retain(before);
    assembly_give_tints(before);
    for (int c = 0; c < assembly->components.count; c++) {
        Component *component = component_at(assembly, c);
        int old = assembly_find(before, component->id);
        component->tint = old >= 0 ? component_at(before, old)->tint : 0;
        if (old >= 0 && rigid_equal(component_pose(before, old), component->pose)) {
            component->box = component_at(before, old)->box;
            component->box_part = component_at(before, old)->box_part;
            if (share_if_equal(&component->json, component_at(before, old)->json)) {
                component->id = component_id(before, old);
            }
        }
    }
    for (int m = 0; m < assembly->mates.count && m < before->mates.count; m++) {
        share_if_equal(&assembly->mates.items[m].json, before->mates.items[m].json);
    }
    for (int m = 0; keep_mates && m < before->mates.count; m++) {
        Mate mate = before->mates.items[m];
        for (int end = 0; end < 2; end++) {
            mate.ends[end] = assembly_find(assembly, component_id(before, mate.ends[end]));
        }
        if (mate.ends[0] >= 0 && mate.ends[1] >= 0) {
            json_incref(mate.json);
            PUSH(assembly->mates, mate);
        }
    }
}

void assembly_remove(Assembly *assembly, const IntArray *components) {
    int count = assembly->components.count;
    int *new_place = NEW(int, count);
    for (int i = 0; i < components->count; i++) {
        new_place[components->items[i]] = -1;
    }
    json_object_clear(assembly->index);
    assembly->components.count = 0;
    for (int c = 0; c < count; c++) {
        if (new_place[c] < 0) {
            json_decref(component_at(assembly, c)->json);
        } else {
            new_place[c] = assembly->components.count;
            assembly_adopt(assembly, *component_at(assembly, c));
        }
    }
    int kept = 0;
    for (int m = 0; m < assembly->mates.count; m++) {
        Mate mate = assembly->mates.items[m];
        mate = (Mate){mate.json, {new_place[mate.ends[0]], new_place[mate.ends[1]]}, mate.type};
        if (mate.ends[0] < 0 || mate.ends[1] < 0) {
            json_decref(mate.json);
        } else {
            assembly->mates.items[kept++] = mate;
        }
    }
    assembly->mates.count = kept;
    free(new_place);
}

json_t *assembly_add_mate(Assembly *assembly, const int ends[2], const char *type, const char *source_entity,
                          const char *target_entity) {
    json_t *json = json_pack("{s:s, s:s, s:s, s:s*, s:s*}", END_KEYS[0], component_id(assembly, ends[0]), END_KEYS[1],
                             component_id(assembly, ends[1]), "mate_type", type, ENTITY_KEYS[0], source_entity,
                             ENTITY_KEYS[1], target_entity);
    PUSH(assembly->mates, (Mate){json, {ends[0], ends[1]}, mate_type_parse(type)});
    return json;
}

void assembly_remove_mate(Assembly *assembly, int mate) {
    Mate *at = &assembly->mates.items[mate];
    json_decref(at->json);
    memmove(at, at + 1, (size_t)(--assembly->mates.count - mate) * sizeof(Mate));
}

json_t *mate_own_json(Mate *mate) {
    json_t *copy = json_copy(mate->json);
    json_decref(mate->json);
    return mate->json = copy;
}

const char *mate_entity(const Mate *mate, int end) { return json_string_at(mate->json, ENTITY_KEYS[end]); }

Rigid *assembly_poses(const Assembly *assembly) {
    Rigid *poses = NEW_UNSET(Rigid, assembly->components.count);
    for (int c = 0; c < assembly->components.count; c++) {
        poses[c] = component_pose(assembly, c);
    }
    return poses;
}

bool assembly_is_same(const Assembly *copy, const Assembly *original) {
    bool same = copy->components.count == original->components.count && copy->mates.count == original->mates.count;
    for (int c = 0; same && c < copy->components.count; c++) {
        same = component_at(copy, c)->json == component_at(original, c)->json;
    }
    for (int m = 0; same && m < copy->mates.count; m++) {
        same = copy->mates.items[m].json == original->mates.items[m].json;
    }
    return same;
}
