#include "geometry/features.h"

#include "base/files.h"
#include "geometry/adjacency.h"
#include "geometry/regions.h"

#include <stdio.h>

// A full turn less the gaps that no face covers.
static double sweep_of(const Solid *solid, const Feature *feature) {
    Mat3 frame = rotation_frame(feature->direction, vec(0, 0, 0));
    Ranked *starts = NEW(Ranked, feature->faces.count);
    double *widths = NEW(double, feature->faces.count);
    for (int i = 0; i < feature->faces.count; i++) {
        Triangle t = mesh_triangle(&solid->shells.mesh, feature->faces.items[i]);
        Vec3 middle = mat_apply(frame, vec_sub(triangle_centre(&t), feature->point));
        double low = 0;
        double high = 0;
        for (int k = 0; k < 3; k++) {
            Vec3 p = mat_apply(frame, vec_sub(t.corner[k], feature->point));
            double angle = atan2(middle.x * p.y - middle.y * p.x, middle.x * p.x + middle.y * p.y);
            bool on_axis = p.x * p.x + p.y * p.y < squared(8 * solid->grain);
            low = lesser(low, on_axis ? 0 : angle);
            high = greater(high, on_axis ? 0 : angle);
        }
        starts[i] = (Ranked){fmod(atan2(middle.y, middle.x) + low + 4 * M_PI, 2 * M_PI), i};
        widths[i] = high - low;
    }
    ranked_sort(starts, feature->faces.count);
    double covered_to = -INFINITY;
    double gaps = 0;
    for (int lap = 0; lap < 2; lap++) { // the first lap only finds how far the last faces reach round
        for (int i = 0; i < feature->faces.count; i++) {
            double start = starts[i].key + lap * 2 * M_PI;
            gaps += lap && start > covered_to + 1e-4 ? start - covered_to : 0;
            covered_to = greater(covered_to, start + widths[starts[i].index]);
        }
    }
    free(widths);
    free(starts);
    return 2 * M_PI - gaps;
}

// Looks along the axis beyond the end, as far as a drill's point reaches.
static bool end_is_open(const Solid *solid, const Feature *feature, double sense) {
    static const double depths[] = {0.02, 0.1, 0.35, 0.7, 1.1}; // in radii
    Vec3 aside = vec_step(feature->point, vec_perpendicular(feature->direction), 0.0137 * feature->radius);
    for (int i = 0; i < COUNT_OF(depths); i++) {
        double along = sense * (feature->length / 2 + depths[i] * feature->radius);
        if (surface_winding(&solid->surface, vec_step(aside, feature->direction, along)) > 0) {
            return false;
        }
    }
    return true;
}

// Behind the middle of the largest face, to a tenth or so.
static double thickness_behind(const Solid *solid, const Feature *plane) {
    Triangle largest = {0};
    for (int i = 0; i < plane->faces.count; i++) {
        Triangle t = mesh_triangle(&solid->shells.mesh, plane->faces.items[i]);
        largest = triangle_area(&t) > triangle_area(&largest) ? t : largest;
    }
    double inside = 0;
    double outside = INFINITY;
    double depth = solid->radius / 128;
    while (outside - inside > inside / 8 && depth > solid->grain && depth < 4 * solid->radius) {
        bool in_material =
            surface_winding(&solid->surface, vec_step(triangle_centre(&largest), plane->direction, -depth)) > 0;
        *(in_material ? &inside : &outside) = depth;
        depth = outside < INFINITY ? (inside + outside) / 2 : 2 * depth;
    }
    return inside;
}

static Feature describe(const Solid *solid, const Region *region, const int *faces, int count) {
    const Quadric *quadric = &region->quadric;
    Feature feature = {.kind = quadric->kind, .point = quadric->point, .radius = quadric->radius, .hole = region->hole};
    feature.faces = (IntArray){memory_copy(faces, (size_t)count, sizeof(int)), count, count};
    feature.direction = vec_scale(quadric->axis, quadric->slope < 0 ? -1 : 1);
    if (feature.kind == FEATURE_CYLINDER) {
        Mat3 turn = solid->to_part.rotation;
        feature.direction = mat_apply(mat_transpose(turn), vec_positive(mat_apply(turn, quadric->axis)));
    }
    feature.box = box_empty();
    Vec3 moment = vec(0, 0, 0);
    double low = INFINITY;
    double high = -INFINITY;
    for (int i = 0; i < count; i++) {
        Triangle t = mesh_triangle(&solid->shells.mesh, faces[i]);
        feature.area += triangle_area(&t);
        moment = vec_step(moment, triangle_centre(&t), triangle_area(&t));
        for (int k = 0; k < 3; k++) {
            low = lesser(low, vec_dot(vec_sub(t.corner[k], feature.point), feature.direction));
            high = greater(high, vec_dot(vec_sub(t.corner[k], feature.point), feature.direction));
            feature.box = box_with(feature.box, rigid_apply(solid->to_part, t.corner[k]));
        }
    }
    if (feature.kind == FEATURE_PLANE) {
        feature.point = vec_scale(moment, 1 / feature.area);
        feature.length = thickness_behind(solid, &feature);
    } else if (feature.kind != FEATURE_SPHERE) {
        feature.point = vec_step(feature.point, feature.direction, (low + high) / 2);
        feature.radius += fabs(quadric->slope) * (low + high) / 2;
        feature.half_angle = atan(fabs(quadric->slope));
        feature.length = high - low;
        feature.sweep = sweep_of(solid, &feature);
        for (int end = 0; end < 2 && feature.hole; end++) {
            feature.open[end] = end_is_open(solid, &feature, end ? 1 : -1);
        }
    }
    feature.point = rigid_apply(solid->to_part, feature.point);
    feature.direction =
        feature.kind == FEATURE_SPHERE ? vec_axis(2) : mat_apply(solid->to_part.rotation, feature.direction);
    return feature;
}

// The grid is offset, since round dimensions would otherwise fall on its lines.
static int64_t cell(double value, double size) { return (int64_t)floor(value / size + 0.3819); }

// Hashes the unbounded surface, which unlike the face's outline does not depend on the mesh.
static void name_by_surface(Feature *feature) {
    bool plane = feature->kind == FEATURE_PLANE;
    Vec3 anchor = plane                               ? vec(vec_dot(feature->point, feature->direction), 0, 0)
                  : feature->kind == FEATURE_CYLINDER ? vec_across(feature->point, feature->direction)
                                                      : feature->point;
    int64_t cells[7] = {cell(feature->radius, 0.05)};
    for (int k = 0; k < 3; k++) {
        cells[1 + k] = cell(anchor.at[k], 0.25);
        cells[4 + k] = cell(feature->direction.at[k], 0.05);
    }
    uint64_t hash = hash_bytes(cells, sizeof cells);
    feature->id[0] = "pscb"[feature->kind];
    if (feature->kind == FEATURE_CYLINDER && feature->hole) {
        feature->id[0] = 'h';
    }
    for (int k = 1; k < 4; k++, hash /= 32) {
        feature->id[k] = "23456789abcdefghijkmnpqrstuvwxyz"[hash % 32];
    }
}

static int compare_names(const void *left, const void *right) {
    const Feature *a = left;
    const Feature *b = right;
    const Vec3 skew = vec(0.5377, 0.7133, 0.4491);
    int order = strcmp(a->id, b->id);
    order = order ? order : COMPARE(vec_dot(a->point, skew), vec_dot(b->point, skew));
    return order ? order : COMPARE(a->faces.items[0], b->faces.items[0]);
}

// Separate faces of one surface are told apart by a number.
static void name_all(Features *features) {
    for (int i = 0; i < features->count; i++) {
        name_by_surface(&features->items[i]);
    }
    SORT(features->items, features->count, compare_names);
    for (int i = 1, repeats = 1; i < features->count; i++) {
        repeats = strncmp(features->items[i].id, features->items[i - 1].id, 4) == 0 ? repeats + 1 : 1;
        if (repeats > 1) {
            snprintf(features->items[i].id + 4, sizeof features->items[i].id - 4, "%u", (unsigned)repeats % 10000000);
        }
    }
}

static bool are_alike(const Feature *a, const Feature *b) {
    return feature_is_round(b) && a->hole == b->hole && fabs(a->radius - b->radius) < 0.005 &&
           fabs(vec_dot(a->direction, b->direction)) > 0.99999 && fabs(a->length - b->length) < 0.02 &&
           fabs(vec_dot(vec_sub(a->point, b->point), a->direction)) < 0.02;
}

static void find_patterns(Features *features) {
    IntArray firsts = {0};
    for (int i = 0; i < features->count; i++) {
        Feature *feature = &features->items[i];
        feature->pattern = i;
        for (int k = 0; feature_is_round(feature) && k < firsts.count && feature->pattern == i; k++) {
            feature->pattern = are_alike(feature, &features->items[firsts.items[k]]) ? firsts.items[k] : i;
        }
        if (feature_is_round(feature) && feature->pattern == i) {
            PUSH(firsts, i);
        }
    }
    free(firsts.items);
}

// First each distinct hole or shaft, however small, and the large flat faces; then repeats and small faces; then the
// rest.
static void order_by_use(Features *features, double part_area) {
    find_patterns(features);
    Ranked *order = NEW(Ranked, features->count);
    for (int i = 0; i < features->count; i++) {
        const Feature *feature = &features->items[i];
        double share = rint(1e4 * feature->area / part_area) / 1e4;
        int tier = 3;
        if (feature_is_round(feature)) {
            tier = feature->pattern == i ? 0 : 2;
        } else if (feature->kind == FEATURE_PLANE || feature->kind == FEATURE_SPHERE) {
            tier = share > 0.02 ? 0 : share > 0.003 ? 1 : feature->kind == FEATURE_PLANE ? 2 : 3;
        }
        order[i] = (Ranked){2 * tier - share, i};
    }
    ranked_sort(order, features->count);
    Feature *ordered = NEW(Feature, features->count);
    for (int i = 0; i < features->count; i++) {
        ordered[i] = features->items[order[i].index];
    }
    free(features->items);
    free(order);
    *features = (Features){ordered, features->count, features->count};
    find_patterns(features);
}

static void trace_outline(const Solid *solid, const int *region_of, Feature *plane) {
    const Shells *shells = &solid->shells;
    for (int i = 0; i < 3 * plane->faces.count; i++) {
        int edge = 3 * plane->faces.items[i / 3] + i % 3;
        if (shells->across[edge] < 0 || region_of[shells->across[edge] / 3] != region_of[edge / 3]) {
            PUSH(plane->outline.ends,
                 rigid_apply(solid->to_part, shells->mesh.vertices.items[edge_from(&shells->mesh, edge)]));
            PUSH(plane->outline.ends,
                 rigid_apply(solid->to_part, shells->mesh.vertices.items[edge_to(&shells->mesh, edge)]));
        }
    }
    outline_index(&plane->outline);
}

Features features_find(const Solid *solid) {
    Regions regions = regions_find(solid);
    Buckets faces = buckets_create(regions.of_face, solid->shells.given_faces, regions.list.count);
    Features features = {0};
    for (int r = 0; r < regions.list.count; r++) {
        if (buckets_size(&faces, r)) {
            PUSH(features, describe(solid, &regions.list.items[r], buckets_at(&faces, r), buckets_size(&faces, r)));
            if (regions.list.items[r].quadric.kind == FEATURE_PLANE) {
                trace_outline(solid, regions.of_face, &features.items[features.count - 1]);
            }
        }
    }
    buckets_free(&faces);
    regions_free(&regions);
    name_all(&features);
    order_by_use(&features, solid->area);
    features_index(&features);
    return features;
}

void features_free(Features *features) {
    for (int i = 0; i < features->count; i++) {
        free(features->items[i].faces.items);
        outline_free(&features->items[i].outline);
    }
    free(features->items);
    free(features->by_id);
    tree_free(&features->tree);
}
