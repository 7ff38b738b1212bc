#include "assembly/describe.h"

#include "assembly/complexity.h"
#include "assembly/report.h"

static const char *const SYMMETRY_NAMES[] = {"none", "n-fold", "axial", "spherical"};

// A unit vector to more digits than a length, since its error grows along a long part.
static json_t *json_direction(Vec3 d) { return json_fine_vector(vec_rounded(d, 1e6)); }

static json_t *describe_feature(const Feature *feature) {
    static const char *const kinds[] = {"plane", "cylinder", "cone", "sphere"};
    json_t *json = json_pack("{s:s, s:s, s:o}", "id", feature->id, "kind", kinds[feature->kind], "point",
                             json_vector(feature->point));
    if (feature->kind != FEATURE_SPHERE) {
        json_put(json, "direction", json_direction(feature->direction));
    }
    if (feature->kind == FEATURE_PLANE) {
        json_put(json, "area", json_rounded(feature->area));
        return json;
    }
    json_put(json, "radius", json_rounded(feature->radius));
    json_put(json, "hole", json_boolean(feature->hole));
    if (feature->kind != FEATURE_SPHERE) {
        json_put(json, "length", json_rounded(feature->length));
        if (feature->sweep < 359 * DEGREE) {
            json_put(json, "sweep_deg", json_exact(rint(feature->sweep / DEGREE)));
        }
    }
    if (feature->kind == FEATURE_CONE) {
        json_put(json, "angle_deg", json_exact(rint(200 * feature->half_angle / DEGREE) / 100));
    } else if (feature->hole && feature_is_round(feature)) {
        json_put(json, "through", json_boolean(feature->open[0] && feature->open[1]));
    }
    return json;
}

static json_t *describe_patterns(const Features *features) {
    enum { IDS_SHOWN = 24 };
    json_t *patterns = json_array();
    for (int first = 0; first < features->count; first++) {
        const Feature *feature = &features->items[first];
        json_t *ids = json_array();
        int count = 0;
        for (int i = first; feature_is_round(feature) && feature->pattern == first && i < features->count; i++) {
            if (features->items[i].pattern == first && count++ < IDS_SHOWN) {
                json_push(ids, json_string(features->items[i].id));
            }
        }
        double middle = vec_dot(feature->point, feature->direction);
        if (count > 1) {
            json_push(patterns, json_pack("{s:i, s:b, s:o, s:o, s:[o, o], s:O}", "count", count, "hole", feature->hole,
                                          "diameter", json_rounded(2 * feature->radius), "direction",
                                          json_direction(feature->direction), "extent",
                                          json_without_noise(middle - feature->length / 2),
                                          json_without_noise(middle + feature->length / 2), "features", ids));
        }
        json_decref(ids);
    }
    return patterns;
}

static json_t *describe_symmetry(const Symmetry *symmetry) {
    json_t *json = json_pack("{s:s}", "kind", SYMMETRY_NAMES[symmetry->kind]);
    if (symmetry->kind == SYMMETRY_N_FOLD) {
        json_put(json, "order", json_integer(symmetry->order));
        json_put(json, "rotations", json_integer(symmetry->rotations.count));
    } else if (symmetry->kind == SYMMETRY_AXIAL) {
        json_put(json, "reversible", json_boolean(symmetry->rotations.count > 1));
    }
    if (symmetry->kind == SYMMETRY_N_FOLD || symmetry->kind == SYMMETRY_AXIAL) {
        json_put(json, "axis", json_direction(symmetry->axis));
    }
    return json;
}

json_t *describe_part(const LibraryEntry *entry) {
    const Mesh *mesh = part_mesh(entry->part);
    const Solid *solid = part_solid(entry->part);
    const Obb *obb = part_obb(entry->part);
    const Features *features = part_features(entry->part);
    Bulk bulk = part_bulk(entry->part);
    json_t *list = json_array();
    for (int i = 0; i < features->count; i++) {
        json_push(list, describe_feature(&features->items[i]));
    }
    json_t *json = json_pack("{s:s, s:i, s:o}", "library_id", entry->id, "triangles", mesh->faces.count, "area",
                             json_rounded(mesh_area(mesh)));
    bulk_report_volume(bulk, json);
    json_object_update_new(json, json_pack("{s:b, s:o, s:o, s:{s:o, s:o, s:[o, o, o]}, s:o, s:o, s:o, s:o}", "closed",
                                           solid->shells.closed, "bounds", json_box(part_box(entry->part)), "centroid",
                                           json_vector(part_symmetry(entry->part)->centre), "obb", "size",
                                           json_vector(obb->size), "center", json_vector(obb->centre), "axes",
                                           json_direction(obb->axes.row[0]), json_direction(obb->axes.row[1]),
                                           json_direction(obb->axes.row[2]), "complexity",
                                           complexity_report(entry->part, bulk, NULL), "symmetry",
                                           describe_symmetry(part_symmetry(entry->part)), "patterns",
                                           describe_patterns(features), "features", list));
    return json;
}

// Such as "4x6.4, 2x9": how many there are of each diameter, in rising order. The caller frees it.
static char *diameters_of(Part *part, bool holes) {
    enum { DIAMETERS_SHOWN = 8 };
    const Features *features = part_features(part);
    ARRAY(Ranked) found = {0};
    for (int i = 0; i < features->count; i++) {
        if (feature_is_round(&features->items[i]) && features->items[i].hole == holes) {
            PUSH(found, (Ranked){rint(200 * features->items[i].radius + 1e-2) / 100, i});
        }
    }
    ranked_sort(found.items, found.count);
    Text text = {0};
    for (int first = 0, end = 0, shown = 0; first < found.count && shown <= DIAMETERS_SHOWN; first = end, shown++) {
        while (end < found.count && found.items[end].key == found.items[first].key) {
            end++;
        }
        text_printf(&text, shown == DIAMETERS_SHOWN ? "%s..." : "%s%dx%g", shown ? ", " : "", end - first,
                    found.items[first].key);
    }
    free(found.items);
    return text.size ? text.bytes : string_copy("none");
}

bool parts_look_alike(Part *a, Part *b) {
    Vec3 sizes[2] = {part_obb(a)->size, part_obb(b)->size};
    int near = 0;
    for (int k = 0; k < 3; k++) {
        double ratio = lesser(sizes[0].at[k], sizes[1].at[k]) / greater(sizes[0].at[k], sizes[1].at[k]);
        near += ratio < 0.6 ? -3 : ratio >= 0.9;
    }
    double fill[2] = {part_solid(a)->volume * sizes[1].x * sizes[1].y * sizes[1].z,
                      part_solid(b)->volume * sizes[0].x * sizes[0].y * sizes[0].z};
    return near >= 2 && lesser(fill[0], fill[1]) >= 0.75 * greater(fill[0], fill[1]);
}

static json_t *difference(Part *own, const LibraryEntry *entry) {
    Part *other = entry->part;
    Text text = {0};
    Vec3 size = part_obb(other)->size;
    if (vec_distance(size, part_obb(own)->size) > 0.1) {
        text_printf(&text, "; is %.4g x %.4g x %.4g", size.x, size.y, size.z);
    }
    for (int holes = 1; holes >= 0; holes--) {
        char *theirs = diameters_of(other, holes);
        char *ours = diameters_of(own, holes);
        if (!string_equal(theirs, ours)) {
            text_printf(&text, "; has %s %s", holes ? "holes" : "shafts", theirs);
        }
        free(theirs);
        free(ours);
    }
    double change = 100 * (part_solid(other)->volume / part_solid(own)->volume - 1);
    if (!text.size && fabs(change) >= 0.1) {
        text_printf(&text, "; has %.2g%% %s volume", fabs(change), change > 0 ? "more" : "less");
    }
    json_t *json = json_printf("%s: %s", entry->id,
                               text.size ? text.bytes + 2 : "is a mirror image, or has its features elsewhere");
    free(text.bytes);
    return json;
}

static json_t *brief_of(const Library *library, const Twin *twins, int index) {
    enum { LOOK_ALIKES_SHOWN = 3 };
    const LibraryEntry *entry = &library->entries.items[index];
    json_t *json = json_pack("{s:s, s:o}", "library_id", entry->id, "bounds", json_box(part_box(entry->part)));
    if (twins[index].first != index) {
        json_put(json, "same_shape_as", json_string(library->entries.items[twins[index].first].id));
        return json;
    }
    json_put(json, "obb_size", json_vector(part_obb(entry->part)->size));
    const Symmetry *symmetry = part_symmetry(entry->part);
    json_put(json, "symmetry",
             symmetry->kind == SYMMETRY_N_FOLD ? json_printf("%d-fold", symmetry->order)
                                               : json_string(SYMMETRY_NAMES[symmetry->kind]));
    for (int holes = 1; holes >= 0; holes--) {
        char *diameters = diameters_of(entry->part, holes);
        if (!string_equal(diameters, "none")) {
            json_put(json, holes ? "holes" : "shafts", json_string(diameters));
        }
        free(diameters);
    }
    json_t *alike = json_array();
    for (int other = 0; other < library->entries.count && json_count(alike) < LOOK_ALIKES_SHOWN; other++) {
        if (other != index && twins[other].first == other &&
            parts_look_alike(entry->part, library_part(library, other))) {
            json_push(alike, difference(entry->part, &library->entries.items[other]));
        }
    }
    json_put_filled(json, "looks_like", alike);
    return json;
}

json_t *describe_library(Library *library, Job *job, Error *err) {
    const Twin *twins = library_prepare(library, NEED_OBB | NEED_FEATURES | NEED_SYMMETRY, job, err)
                            ? library_twins(library, job, err)
                            : NULL;
    json_t *parts = twins ? json_array() : NULL;
    for (int i = 0; twins && i < library->entries.count; i++) {
        json_push(parts, brief_of(library, twins, i));
    }
    return parts;
}
