// Shards of the two surfaces do not meet corner to corner, so along their rims they are joined by nearness.
#include "shapes/joining.h"

#include "base/groups.h"

enum { NO_GROUP = -2, FIRST_STRIDE = 7 };

static const Shard *rim_shard(const Joining *joining, int item) {
    return &joining->shards->list.items[joining->rim.items[item]];
}

static Box rim_box(const void *context, int item, float *slack) {
    const Joining *joining = context;
    Triangle t = shard_triangle(joining->shards, rim_shard(joining, item));
    Box box = triangle_box(&t);
    *slack = 0;
    return (Box){vec_sub(box.low, joining->origin), vec_sub(box.high, joining->origin)};
}

static void label(Joining *joining) {
    for (int i = 0; i < joining->rim.count; i++) {
        joining->rim_groups[i] = groups_find(joining->groups, rim_shard(joining, i)->face.vertex[0]);
    }
    free(joining->labels.storage);
    joining->labels = sweep_labels(&joining->tree, joining->rim_groups);
}

// A search of the rim about a point, which passes over one group.
typedef struct Probe {
    const Joining *joining;
    Vec3 point;
    double reach;
    int passes_over;
    void (*meet)(struct Probe *probe, int group, double distance);
    int found, changes; // of the nearest group
} Probe;

static void probe_leaf(Probe *probe, const TreeLeaf *leaf) {
    const Joining *joining = probe->joining;
    for (int i = 0; i < leaf->count; i++) {
        if (joining->rim_groups[leaf->item[i]] != probe->passes_over) {
            Triangle t = shard_triangle(joining->shards, rim_shard(joining, leaf->item[i]));
            double distance2 = vec_distance2(triangle_nearest(&t, probe->point), probe->point);
            if (distance2 <= squared(probe->reach)) {
                probe->meet(probe, joining->rim_groups[leaf->item[i]], sqrt(distance2));
            }
        }
    }
}

static void probe_below(Probe *probe, int child) {
    const Joining *joining = probe->joining;
    if (joining->labels.of_child[child] == probe->passes_over) {
        return;
    }
    if (child < 0) {
        probe_leaf(probe, &joining->tree.leaves[~child]);
        return;
    }
    const TreeNode *node = &joining->tree.nodes[child];
    float beyond[LANES] = {0};
    for (int k = 0; k < 3; k++) {
        float at = (float)(probe->point.at[k] - joining->origin.at[k]);
        for (int lane = 0; lane < LANES; lane++) {
            float gap = fabsf(node->centre.at[k][lane] - at) - node->half.at[k][lane];
            beyond[lane] = gap > beyond[lane] ? gap : beyond[lane];
        }
    }
    for (int lane = 0; lane < LANES && node->child[lane]; lane++) {
        if (beyond[lane] <= probe->reach) {
            probe_below(probe, node->child[lane]);
        }
    }
}

static void join_group(Probe *probe, int group, double distance) {
    groups_join(probe->joining->groups, group, probe->passes_over);
}

// From every so many corners of the rim that lie on the border.
static void join_rim(Joining *joining, uint32_t *on_border, int stride) {
    for (int i = 0; i < 3 * joining->rim.count; i += stride) {
        const Shard *shard = rim_shard(joining, i / 3);
        int v = shard->face.vertex[i % 3];
        if (on_border[v]) {
            on_border[v] = 0;
            Vec3 point = joining->shards->vertices.items[v];
            probe_below(&(Probe){joining, point, shard->reach, joining->rim_groups[i / 3], join_group}, 0);
        }
    }
    label(joining);
}

static uint32_t scrambled(int vertex) {
    uint64_t bits = (uint64_t)vertex * 0x9e3779b97f4a7c15U;
    return (uint32_t)((bits ^ bits >> 29) * 0xbf58476d1ce4e5b9U >> 32);
}

Joining joining_create(const Shards *shards, bool missing, Vec3 origin) {
    Joining joining = {shards, missing, groups_create(shards->vertices.count), .origin = origin};
    const Shard *list = shards->list.items;
    // Off the border, every edge to a vertex has one that leaves it the other way, and their sum is 0.
    uint32_t *on_border = NEW(uint32_t, shards->vertices.count);
    for (int i = 0; i < shards->list.count; i++) {
        const int *vertex = list[i].face.vertex;
        for (int k = 0; k < 3 && joining_has(&joining, &list[i]); k++) {
            groups_join(joining.groups, vertex[k], vertex[next_corner(k)]);
            on_border[vertex[k]] += scrambled(vertex[next_corner(k)]) - scrambled(vertex[previous_corner(k)]);
        }
    }
    for (int i = 0; i < shards->list.count; i++) {
        const int *vertex = list[i].face.vertex;
        if (joining_has(&joining, &list[i]) &&
            !on_border[vertex[0]] + !on_border[vertex[1]] + !on_border[vertex[2]] <= 1) {
            PUSH(joining.rim, i);
        }
    }
    if (joining.rim.count) {
        joining.tree = tree_build(&joining, joining.rim.count, rim_box);
        joining.rim_groups = NEW_UNSET(int, joining.rim.count);
        label(&joining);
        // A few corners join nearly everything, and then the others have next to nothing to look at.
        join_rim(&joining, on_border, FIRST_STRIDE * FIRST_STRIDE);
        join_rim(&joining, on_border, FIRST_STRIDE);
        join_rim(&joining, on_border, 1);
    }
    free(on_border);
    return joining;
}

void joining_free(Joining *joining) {
    tree_free(&joining->tree);
    free(joining->labels.storage);
    free(joining->rim_groups);
    free(joining->rim.items);
    free(joining->groups);
}

// The first group that is met is passed over from then on, since it mostly is the only one.
static void note_group(Probe *probe, int group, double distance) {
    probe->changes += group != probe->found;
    probe->found = group;
    probe->reach = distance;
    probe->passes_over = probe->changes == 1 ? group : probe->passes_over;
}

int joining_group_near(const Joining *joining, Vec3 point, double reach) {
    Probe probe = {joining, point, reach, NO_GROUP, note_group, -1};
    if (joining->rim.count) {
        probe_below(&probe, 0);
    }
    if (probe.changes > 1) {
        probe.passes_over = NO_GROUP;
        probe_below(&probe, 0);
    }
    return probe.found;
}
