#include "geometry/sweep.h"

enum { MOST_RUNS = 256, MIXED = -1 };

int sweep_run_count(const Surface *surface) { return (int)lesser((surface->tree.node_count + 1) >> 1, MOST_RUNS); }

typedef struct {
    const TreeLeaf *leaf;
    IntArray near[LANES];
} Gathering;

static bool note_pair(PairWalk *walk, const int faces[2], const Triangle triangles[2]) {
    Gathering *gathering = walk->context;
    int lane = 0;
    while (gathering->leaf->item[lane] != faces[0]) {
        lane++;
    }
    PUSH(gathering->near[lane], faces[1]);
    return true;
}

void sweep_run(PairWalk walk, int run, SweepVisit visit, void *context) {
    const Tree *tree = &walk.a->tree;
    Gathering gathering = {0};
    walk.visit = note_pair;
    walk.context = &gathering;
    long nodes = tree->node_count;
    int runs = sweep_run_count(walk.a);
    for (long at = LANES * (nodes * run / runs); at < LANES * (nodes * (run + 1) / runs); at++) {
        walk.from = (TreeBranch){&tree->nodes[at / LANES], (int)(at % LANES)};
        int child = walk.from.node->child[walk.from.lane];
        if (child < 0) {
            gathering.leaf = &tree->leaves[~child];
            surface_walk_pairs(&walk);
            for (int lane = 0; lane < gathering.leaf->count; lane++) {
                visit(context, gathering.leaf->item[lane], &gathering.near[lane]);
                gathering.near[lane].count = 0;
            }
        }
    }
    for (int lane = 0; lane < LANES; lane++) {
        free(gathering.near[lane].items);
    }
}

GroupLabels sweep_labels(const Tree *tree, const int *group) {
    int *storage = NEW(int, tree->leaf_count + tree->node_count);
    int *label = storage + tree->leaf_count;
    for (int leaf = 0; leaf < tree->leaf_count; leaf++) {
        const int *item = tree->leaves[leaf].item;
        label[~leaf] = group[item[0]];
        for (int lane = 1; lane < LANES; lane++) {
            label[~leaf] = group[item[lane]] == label[~leaf] ? label[~leaf] : MIXED;
        }
    }
    for (int node = tree->node_count - 1; node >= 0; node--) {
        const int *child = tree->nodes[node].child;
        label[node] = label[child[0]];
        for (int lane = 1; lane < LANES && child[lane]; lane++) {
            label[node] = label[child[lane]] == label[node] ? label[node] : MIXED;
        }
    }
    return (GroupLabels){storage, label};
}
