// Finds features by name and by place, in time that hardly grows with a plate's thousands of holes.
#include "geometry/features.h"

#include "base/text.h"

enum { FEW_FEATURES = 32 }; // are looked through sooner than a tree is walked

// Holds the feature's point, and the box around its box however the part is turned.
static Box surroundings(const void *items, int item, float *slack) {
    const Feature *feature = &((const Feature *)items)[item];
    Vec3 centre = box_centre(feature->box);
    *slack = 0;
    return box_with(box_grown((Box){centre, centre}, 1.74 * box_radius(feature->box)), feature->point);
}

static int by_id(const void *a, const void *b) {
    const Feature *first = *(const Feature *const *)a;
    const Feature *second = *(const Feature *const *)b;
    int order = strcmp(first->id, second->id);
    return order ? order : COMPARE(first, second);
}

void features_index(Features *features) {
    features->by_id = NEW(const Feature *, features->count);
    for (int i = 0; i < features->count; i++) {
        features->by_id[i] = &features->items[i];
    }
    SORT(features->by_id, features->count, by_id);
    if (features->count > FEW_FEATURES) {
        features->tree = tree_build(features->items, features->count, surroundings);
    }
}

static bool has_earlier_id(const void *items, int index, const void *id) {
    return strcmp(((const Feature *const *)items)[index]->id, id) < 0;
}

const Feature *features_named(const Features *features, const char *id) {
    int at = id ? count_before(features->by_id, features->count, id, has_earlier_id) : 0;
    return at < features->count && string_equal(features->by_id[at]->id, id) ? features->by_id[at] : NULL;
}

void features_near(const Features *features, Box box, double reach, IntArray *near) {
    if (features->count > FEW_FEATURES) {
        tree_list_near(&features->tree, box, reach, near);
        return;
    }
    RESERVE(*near, features->count);
    for (near->count = 0; near->count < features->count; near->count++) {
        near->items[near->count] = near->count;
    }
}

const Feature *features_counterpart(const Features *features, const Feature *feature, Rigid motion) {
    Vec3 point = rigid_apply(motion, feature->point);
    Vec3 direction = mat_apply(motion.rotation, feature->direction);
    const Feature *best = NULL;
    double least = 0.05 + 0.02 * sqrt(feature->area);
    IntArray near = {0};
    features_near(features, (Box){point, point}, least, &near);
    for (int i = 0; i < near.count; i++) {
        const Feature *other = &features->items[near.items[i]];
        double facing = vec_dot(other->direction, direction);
        bool parallel =
            feature->kind == FEATURE_SPHERE || (feature->kind == FEATURE_CYLINDER ? fabs(facing) : facing) > 0.999;
        double apart = vec_distance(other->point, point) + fabs(other->radius - feature->radius) +
                       fabs(sqrt(other->area) - sqrt(feature->area)) / 4;
        if (other->kind == feature->kind && other->hole == feature->hole && parallel && apart < least) {
            least = apart;
            best = other;
        }
    }
    free(near.items);
    return best;
}
