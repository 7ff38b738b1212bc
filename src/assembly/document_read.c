#include "assembly/document_read.h"

#include "assembly/converter.h"
#include "assembly/mate_frame.h"
#include "geometry/file_format.h"
#include "geometry/mesh_file.h"

#include <stdio.h>

enum { MAX_PART_ID_BYTES = 1000 }; // each component that is added takes a copy

// An object in one of the document's lists. Its name is only spelled out when there is a fault to report.
typedef struct {
    const char *list;
    int index;
    const char *inner; // such as ".pose.position"
    json_t *object;
    Error *err;
    char name[96];
} Place;

static const char *name_of(Place *place, const char *key) {
    snprintf(place->name, sizeof place->name, "%s[%d]%s%s%s", place->list, place->index, place->inner, *key ? "." : "",
             key);
    return place->name;
}

static void report_wrong(Place *place, const char *key, const char *wanted) {
    json_t *value = *key ? json_object_get(place->object, key) : place->object;
    if (value) {
        char *given = json_line(value);
        error_add(place->err, "%s: expected %s, got %.80s", name_of(place, key), wanted, given);
        free(given);
        return;
    }
    const char *near_miss = NULL;
    for (void *member = json_object_iter(place->object); member;
         member = json_object_iter_next(place->object, member)) {
        const char *other = json_object_iter_key(member);
        Suggestion suggestion = {.typed = other};
        suggestion_offer(&suggestion, key);
        near_miss = suggestion.hint[0] && suggestion.distance <= (int)strlen(key) / 4 ? other : near_miss;
    }
    if (near_miss) {
        error_add(place->err, "%s: missing; rename \"%.80s\" to \"%s\"", name_of(place, key), near_miss, key);
    } else {
        error_add(place->err, "%s: missing; give %s", name_of(place, key), wanted);
    }
}

static bool enter_item(Place *place, json_t *list, const char *wanted) {
    place->object = json_at(list, place->index);
    place->inner = "";
    if (!json_is_object(place->object)) {
        report_wrong(place, "", wanted);
    }
    return json_is_object(place->object);
}

static bool is_list(const json_t *list, const char *name, Error *err) {
    return json_is_array(list) || error_add(err, "%s: expected an array, got %s", name, json_kind(list));
}

static const char *read_name(Place *place, const char *key) {
    const char *name = json_string_at(place->object, key);
    if (!name || !*name) {
        report_wrong(place, key, "a string that is not empty");
        return NULL;
    }
    return name;
}

static const char *read_new_id(Place *place, const char *key, const json_t *index) {
    const char *id = read_name(place, key);
    if (id && json_place_of(index, id) >= 0) {
        error_add(place->err, "%s: \"%.128s\" is used twice; give each its own id", name_of(place, key), id);
        return NULL;
    }
    return id;
}

static int read_reference(Place *place, const char *key, json_t *index, const char *kind) {
    const char *id = read_name(place, key);
    int found = id ? json_place_of(index, id) : -1;
    return found >= 0 || !id ? found : json_require_place(index, id, kind, name_of(place, key), place->err);
}

static bool has_optional(Place *place, const char *key) {
    json_t *value = json_object_get(place->object, key);
    return value && !json_is_null(value);
}

static char *resolve_file(const char *folder, const char *file) {
    if (string_starts_with(file, "example:")) {
        return string_copy(file);
    }
    char *forward = string_replace(string_copy(file), '\\', '/'); // documents written on Windows
    char *path = path_join(folder, forward);
    free(forward);
    return path;
}

static void check_number(Place *place, const char *key, double least, double most, const char *wanted) {
    double value = json_number_value(json_object_get(place->object, key));
    if (has_optional(place, key) && !(value >= least && value <= most)) {
        report_wrong(place, key, wanted);
    }
}

static void check_reading(Place *place, const FileFormat *format) {
    if (has_optional(place, "units") && format->states_unit) {
        error_add(place->err, "%s: a %s file states its own unit; leave this out", name_of(place, "units"),
                  format->ending);
    }
    if (has_optional(place, "part") && format->is_assembly) {
        read_name(place, "part");
    }
    check_number(place, "mesh_tolerance", LEAST_MESH_TOLERANCE, MOST_MESH_TOLERANCE, "a number of mm from 0.001 to 10");
    check_number(place, "mesh_angle", LEAST_MESH_ANGLE, MOST_MESH_ANGLE, "a number of degrees from 1 to 60");
}

bool document_read_library(json_t *entries, const char *folder, const char *units, Library *library, Error *err) {
    int faults_before = err->faults;
    Place place = {.list = "library", .err = err};
    for (int count = is_list(entries, "library", err) ? json_count(entries) : 0; place.index < count; place.index++) {
        if (!enter_item(&place, entries, "{\"library_id\", \"file\"}")) {
            continue;
        }
        const char *id = read_new_id(&place, "library_id", library->index);
        if (id && strlen(id) > MAX_PART_ID_BYTES) {
            error_add(err, "%s: it is longer than the limit of %d bytes", name_of(&place, "library_id"),
                      MAX_PART_ID_BYTES);
        }
        const char *file = read_name(&place, "file");
        json_t *entry = json_copy(place.object);
        const FileFormat *format = file ? file_format(file) : NULL;
        int faults_so_far = err->faults;
        if (format_is_converted(format)) {
            check_reading(&place, format);
        }
        file = err->faults == faults_so_far ? file : NULL;
        if (units && !has_optional(&place, "units") && !(format && format->states_unit)) {
            json_put(entry, "units", json_string(units));
        }
        const char *unit = json_string_at(entry, "units");
        double scale = unit ? unit_scale(unit) : !has_optional(&place, "units");
        if (scale == 0) {
            report_wrong(&place, "units", "one of " UNIT_NAMES);
        }
        if (id) {
            library_add(library, json_incref(entry), file && scale > 0 ? resolve_file(folder, file) : NULL, scale);
        }
        json_decref(entry);
    }
    return err->faults == faults_before;
}

static void check_intended(json_t *intended, Error *err) {
    Place place = {.list = "intended_overlaps", .err = err};
    for (int count = is_list(intended, place.list, err) ? json_count(intended) : 0; place.index < count;
         place.index++) {
        if (enter_item(&place, intended, "{\"a\", \"b\"}")) {
            read_name(&place, "a");
            read_name(&place, "b");
            if (has_optional(&place, "max_depth") &&
                !(json_number_value(json_object_get(place.object, "max_depth")) > 0)) {
                report_wrong(&place, "max_depth", "a positive number of mm");
            }
        }
    }
}

json_t *document_read_others(json_t *document, Error *err) {
    int faults_before = err->faults;
    json_t *others = json_copy(document);
    json_object_del(others, "library");
    json_object_del(others, "nodes");
    json_object_del(others, "edges");
    if (json_object_get(others, "intended_overlaps")) {
        check_intended(json_object_get(others, "intended_overlaps"), err);
    }
    // A list under a misspelled name would otherwise be kept as an unknown key, and lost in silence.
    static const char *const lists[] = {"library", "nodes", "edges", "intended_overlaps"};
    for (void *member = json_object_iter(others); member; member = json_object_iter_next(others, member)) {
        for (int i = 0; i < COUNT_OF(lists); i++) {
            Suggestion suggestion = {.typed = json_object_iter_key(member)};
            suggestion_offer(&suggestion, lists[i]);
            if (suggestion.hint[0] && suggestion.distance <= 1 && !json_object_get(document, lists[i]) &&
                json_is_object(json_at(json_object_iter_value(member), 0))) {
                error_add(err, "%s: no such list%s", suggestion.typed, suggestion.hint);
            }
        }
    }
    if (err->faults > faults_before) {
        json_decref(others);
        return NULL;
    }
    return others;
}

static Vec3 read_triple(Place *place, json_t *pose, bool angles) {
    static const char *const keys[2][3] = {{"x", "y", "z"}, {"rx", "ry", "rz"}};
    Vec3 triple = vec(0, 0, 0);
    const char *key = angles ? "orientation" : "position";
    place->inner = ".pose";
    place->object = pose;
    if (!json_is_object(json_object_get(pose, key))) {
        report_wrong(place, key,
                     angles ? "{\"rx\": 0, \"ry\": 0, \"rz\": 0}, in degrees"
                            : "{\"x\": 0, \"y\": 0, \"z\": 0}, in mm");
        return triple;
    }
    place->inner = angles ? ".pose.orientation" : ".pose.position";
    place->object = json_object_get(pose, key);
    for (int k = 0; k < 3; k++) {
        json_t *number = json_object_get(place->object, keys[angles][k]);
        if (json_is_number(number) && fabs(json_number_value(number)) <= MAX_COORDINATE) {
            triple.at[k] = json_number_value(number);
        } else {
            report_wrong(place, keys[angles][k],
                         json_is_string(number) ? "a number, without quotes" : "a number within +-1e12");
        }
    }
    return triple;
}

static void read_node(Place *place, Assembly *assembly) {
    Component component = {.id = read_new_id(place, "component_id", assembly->index), .json = place->object};
    component.entry = read_reference(place, "library_id", assembly->library->index, "part");
    json_t *pose = json_object_get(place->object, "pose");
    if (json_is_object(pose)) {
        component.pose.translation = read_triple(place, pose, false);
        component.pose.rotation = rotation_from_degrees(read_triple(place, pose, true));
    } else {
        report_wrong(place, "pose", "{\"position\": {x, y, z}, \"orientation\": {rx, ry, rz}}");
    }
    if (component.id) { // even with a fault, so that its edges are not blamed too
        json_incref(component.json);
        assembly_adopt(assembly, component);
    }
}

static void read_edge(Place *place, Assembly *assembly) {
    Mate mate = {.json = json_incref(place->object)};
    for (int end = 0; end < 2; end++) {
        mate.ends[end] = read_reference(place, END_KEYS[end], assembly->index, "component");
        if (has_optional(place, ENTITY_KEYS[end])) {
            read_name(place, ENTITY_KEYS[end]);
        }
        if ((has_optional(place, FRAME_KEYS[0]) || has_optional(place, FRAME_KEYS[1])) &&
            !mate_frame(mate.json, end, &(Rigid){0})) {
            report_wrong(place, FRAME_KEYS[end], "{\"point\": [0, 0, 0], \"z_axis\": [0, 0, 1]}, in its part's frame");
        }
    }
    if (mate.ends[0] >= 0 && mate.ends[0] == mate.ends[1]) {
        error_add(place->err, "%s: the same as source_component; a mate joins two components",
                  name_of(place, END_KEYS[1]));
    }
    const char *type = read_name(place, "mate_type");
    mate.type = type ? mate_type_parse(type) : MATE_UNKNOWN;
    if (has_optional(place, "value") && !json_is_number(json_object_get(mate.json, "value"))) {
        report_wrong(place, "value", "a number");
    }
    if (has_optional(place, "flip") && !json_is_boolean(json_object_get(mate.json, "flip"))) {
        report_wrong(place, "flip", "true or false");
    }
    PUSH(assembly->mates, mate);
}

bool document_read_content(json_t *nodes, json_t *edges, Assembly *assembly, Error *err) {
    if (json_count(nodes) > MAX_COMPONENTS) {
        return error_add(err, "nodes: %d components are over the limit of %d", json_count(nodes), MAX_COMPONENTS);
    }
    if (json_count(edges) > MAX_MATES) {
        return error_add(err, "edges: %d mates are over the limit of %d", json_count(edges), MAX_MATES);
    }
    int faults_before = err->faults;
    Place place = {.list = "nodes", .err = err};
    for (int count = is_list(nodes, "nodes", err) ? json_count(nodes) : 0; place.index < count; place.index++) {
        if (enter_item(&place, nodes, "{\"component_id\", \"library_id\", \"pose\"}")) {
            read_node(&place, assembly);
        }
    }
    place = (Place){.list = "edges", .err = err};
    for (int count = edges && !json_is_null(edges) && is_list(edges, "edges", err) ? json_count(edges) : 0;
         place.index < count; place.index++) {
        if (enter_item(&place, edges, "{\"source_component\", \"target_component\", \"mate_type\"}")) {
            read_edge(&place, assembly);
        }
    }
    return err->faults == faults_before;
}
