#include "assembly/edit.h"

#include "assembly/direction.h"
#include "assembly/reference.h"

static int read_part(const Assembly *draft, const Edit *edit, Error *err) {
    if (!edit->library_id) {
        error_add(err, "library_id: required, to say which part");
        return -1;
    }
    return library_require(draft->library, edit->library_id, "library_id", err);
}

static bool add(Assembly *draft, const Edit *edit, Error *err) {
    int entry = read_part(draft, edit, err);
    if (edit->component && (!*edit->component || assembly_find(draft, edit->component) >= 0)) {
        return error_add(err, "component: \"%.128s\" is empty or taken; choose a new id, or leave it out to get one",
                         edit->component);
    }
    Rigid pose = rigid_identity();
    if (entry < 0 || !edit_placement(draft, edit, entry, &pose, err)) {
        return false;
    }
    assembly_add(draft, edit->component, entry, pose);
    return true;
}

static bool put(Assembly *draft, const Edit *edit, const IntArray *group, Error *err) {
    int first = group->items[0];
    Rigid before = component_pose(draft, first);
    Rigid after = before;
    if (!edit_placement(draft, edit, component_at(draft, first)->entry, &after, err)) {
        return false;
    }
    for (int i = 0; i < group->count; i++) { // the others are carried along
        assembly_set_pose(draft, group->items[i],
                          rigid_compose(after, rigid_relative(component_pose(draft, group->items[i]), before)));
    }
    return true;
}

// A turn about an axis, then a shift.
typedef struct {
    Vec3 axis, about, shift;
    double turn;
} Step;

static Rigid step_motion(const Step *step, int times) {
    return rigid_taking(rotation_about(step->axis, times * step->turn), step->about,
                        vec_step(step->about, step->shift, times));
}

static bool read_step(const Assembly *draft, const Edit *edit, const IntArray *group, Step *step, Error *err) {
    *step =
        (Step){.axis = vec_axis(2), .about = edit->about, .shift = vec_is_given(edit->by) ? edit->by : vec(0, 0, 0)};
    Reference feature = {0};
    if (edit->axis && strchr(edit->axis, ':')) {
        if (!reference_parse(draft, edit->axis, "axis", &feature, err) || !feature.feature) {
            return err->faults ? false : error_add(err, "axis: name a feature too, as COMPONENT:FEATURE");
        }
        step->axis = feature.direction;
        step->about = vec_is_given(edit->about) ? edit->about : feature.point;
    } else if (edit->axis && !direction_parse(edit->axis, &step->axis)) {
        return error_add(err, "axis: expected a direction such as \"+z\", or COMPONENT:FEATURE; got \"%.80s\"",
                         edit->axis);
    }
    step->axis = vec_unit(step->axis);
    bool slides = !isnan(edit->distance);
    bool whole_circle = edit->op == EDIT_PATTERN && edit->axis && !slides && !vec_is_given(edit->by);
    step->turn = (isnan(edit->turn_deg) ? whole_circle ? 360.0 / edit->count : 0 : edit->turn_deg) * DEGREE;
    step->shift = vec_step(step->shift, step->axis, slides ? edit->distance : 0);
    if (!edit->axis && (slides || !isnan(edit->turn_deg))) {
        return error_add(err, "axis: required with turn_deg or distance; such as \"+z\", or COMPONENT:FEATURE");
    }
    if (!vec_is_given(edit->by) && !slides && !whole_circle && isnan(edit->turn_deg)) {
        return error_add(err, "by: give this, or an axis with turn_deg or distance");
    }
    if (!vec_is_given(step->about) && edit->op == EDIT_PATTERN && step->turn != 0) {
        return error_add(err, "about: a circular pattern needs a point on its axis, or a feature as the axis");
    }
    if (!vec_is_given(step->about)) {
        Box box = box_empty();
        for (int i = 0; i < group->count; i++) {
            box = box_union(box, component_box(draft, group->items[i]));
        }
        step->about = box_centre(box);
    }
    return true;
}

static bool move(Assembly *draft, const Edit *edit, const IntArray *group, Error *err) {
    Step step;
    if (!read_step(draft, edit, group, &step, err)) {
        return false;
    }
    for (int i = 0; i < group->count; i++) {
        assembly_set_pose(draft, group->items[i],
                          rigid_compose(step_motion(&step, 1), component_pose(draft, group->items[i])));
    }
    return true;
}

// The caller frees them.
static IntArray mates_within(const Assembly *draft, const IntArray *group) {
    bool *is_member = NEW(bool, draft->components.count);
    for (int i = 0; i < group->count; i++) {
        is_member[group->items[i]] = true;
    }
    IntArray mates = {0};
    for (int m = 0; m < draft->mates.count; m++) {
        if (is_member[draft->mates.items[m].ends[0]] && is_member[draft->mates.items[m].ends[1]]) {
            PUSH(mates, m);
        }
    }
    free(is_member);
    return mates;
}

// The mates within the group are copied with it.
static bool pattern(Assembly *draft, const Edit *edit, const IntArray *group, Error *err) {
    if (edit->count < 2) {
        return error_add(err, "count: required; it includes the original, so give 2 or more");
    }
    if (draft->components.count + (long)group->count * (edit->count - 1) > MAX_COMPONENTS) {
        return error_add(err, "count: this would pass the limit of %d components", MAX_COMPONENTS);
    }
    Step step;
    if (!read_step(draft, edit, group, &step, err)) {
        return false;
    }
    IntArray mates = mates_within(draft, group);
    if (draft->mates.count + (long)mates.count * (edit->count - 1) > MAX_MATES) {
        free(mates.items);
        return error_add(err, "count: this would pass the limit of %d mates", MAX_MATES);
    }
    int *copy_of = NEW(int, draft->components.count);
    for (int times = 1; times < edit->count; times++) {
        for (int i = 0; i < group->count; i++) {
            const Component *original = component_at(draft, group->items[i]);
            copy_of[group->items[i]] =
                assembly_add(draft, NULL, original->entry, rigid_compose(step_motion(&step, times), original->pose));
        }
        for (int m = 0; m < mates.count; m++) {
            Mate mate = draft->mates.items[mates.items[m]];
            int ends[2] = {copy_of[mate.ends[0]], copy_of[mate.ends[1]]};
            json_object_update_missing(
                assembly_add_mate(draft, ends, json_string_at(mate.json, "mate_type"), NULL, NULL), mate.json);
        }
    }
    free(copy_of);
    free(mates.items);
    return true;
}

// A mate on a feature that the new part lacks stays, but without its entities.
static bool swap(Assembly *draft, const Edit *edit, const IntArray *group, Error *err) {
    int entry = read_part(draft, edit, err);
    for (int i = 0; entry >= 0 && i < group->count; i++) {
        assembly_set_part(draft, group->items[i], entry);
    }
    for (int i = 0; entry >= 0 && i < 2 * draft->mates.count; i++) {
        Mate *mate = &draft->mates.items[i / 2];
        const char *entity = mate_entity(mate, i % 2);
        if (entity && component_at(draft, mate->ends[i % 2])->entry == entry &&
            !features_named(part_features(library_part(draft->library, entry)), entity)) {
            json_t *edge = mate_own_json(mate);
            json_object_del(edge, ENTITY_KEYS[0]);
            json_object_del(edge, ENTITY_KEYS[1]);
        }
    }
    return entry >= 0;
}

static bool add_mate(Assembly *draft, const Edit *edit, Error *err) {
    if (!edit->component || !edit->to || !edit->mate_type || !*edit->mate_type) {
        return error_add(err, "%s: required; a mate needs component, to and mate_type",
                         !edit->component ? "component"
                         : !edit->to      ? "to"
                                          : "mate_type");
    }
    Reference ends[2];
    if (!reference_parse(draft, edit->component, "component", &ends[0], err) ||
        !reference_parse(draft, edit->to, "to", &ends[1], err)) {
        return false;
    }
    if (ends[0].component == ends[1].component) {
        return error_add(err, "to: the same as component; a mate joins two components");
    }
    json_t *edge =
        assembly_add_mate(draft, (int[]){ends[0].component, ends[1].component}, edit->mate_type,
                          ends[0].feature ? ends[0].feature->id : NULL, ends[1].feature ? ends[1].feature->id : NULL);
    if (!isnan(edit->value)) {
        json_put(edge, "value", json_exact(edit->value));
    }
    if (edit->flip) {
        json_put(edge, "flip", json_true());
    }
    return true;
}

static bool is_at(const Mate *mate, int end, const Reference *reference) {
    return mate->ends[end] == reference->component &&
           (!reference->feature || string_equal(mate_entity(mate, end), reference->feature->id));
}

static bool is_of_type(const Mate *mate, const char *type) {
    return mate->type == MATE_UNKNOWN ? string_equal(json_string_at(mate->json, "mate_type"), type)
                                      : mate->type == mate_type_parse(type);
}

static bool unmate(Assembly *draft, const Edit *edit, Error *err) {
    Reference own;
    Reference other;
    if (!edit->component) {
        return error_add(err, "component: required, to say whose mates to remove");
    }
    if (!reference_parse(draft, edit->component, "component", &own, err) ||
        (edit->to && !reference_parse(draft, edit->to, "to", &other, err))) {
        return false;
    }
    int count_before = draft->mates.count;
    for (int m = count_before - 1; m >= 0; m--) {
        const Mate *mate = &draft->mates.items[m];
        int end = mate->ends[1] == own.component;
        if (is_at(mate, end, &own) && (!edit->to || is_at(mate, !end, &other)) &&
            (!edit->mate_type || is_of_type(mate, edit->mate_type))) {
            assembly_remove_mate(draft, m);
        }
    }
    return draft->mates.count < count_before ||
           error_add(err, "component: \"%.128s\" has no such mate; get_assembly lists the edges", edit->component);
}

static bool read_group(const Assembly *draft, const Edit *edit, IntArray *group, Error *err) {
    if ((edit->component != NULL) == (json_count(edit->components) > 0)) {
        return error_add(err, "component: give either this or components");
    }
    json_t *ids = edit->component ? json_pack("[s]", edit->component) : json_incref(edit->components);
    bool ok = assembly_require_all(draft, ids, edit->component ? "component" : "components", group, err);
    json_decref(ids);
    return ok;
}

static bool apply_to_group(Assembly *draft, const Edit *edit, Error *err) {
    IntArray group = {0};
    bool ok = read_group(draft, edit, &group, err) && group.count > 0;
    if (ok && edit->op == EDIT_REMOVE) {
        assembly_remove(draft, &group);
    } else if (ok) {
        ok = (edit->op == EDIT_PLACE  ? put
              : edit->op == EDIT_MOVE ? move
              : edit->op == EDIT_SWAP ? swap
                                      : pattern)(draft, edit, &group, err);
    }
    free(group.items);
    return ok;
}

bool edit_apply(Assembly *draft, const Edit *edit, const char *place, Error *err) {
    Error fault = {0};
    bool ok = (edit->op == EDIT_ADD      ? add
               : edit->op == EDIT_MATE   ? add_mate
               : edit->op == EDIT_UNMATE ? unmate
                                         : apply_to_group)(draft, edit, &fault);
    for (char *rest = fault.message, *line; !ok && (line = strsep(&rest, "\n"));) {
        error_add(err, "%s%s", place, line);
    }
    return ok;
}
