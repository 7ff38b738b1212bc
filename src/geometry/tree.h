// The one bounding-volume hierarchy: eight children to a node and up to eight items to a leaf, over any boxes.
// It holds floats, rounded outward, so keep the items near their frame's origin. Immutable once built.
#pragma once
#include "base/memory.h"
#include "geometry/vec.h"

enum {
    LANES = 8,
    TREE_STACK = 512, // the builder bounds the depth so that a traversal never holds more
};

typedef float Float8 __attribute__((vector_size(32), aligned(32)));

typedef struct {
    Float8 at[3];
} Vec8;

// An unused lane has a hugely negative half size, so that nothing is near it.
typedef struct {
    Vec8 centre, half;
    Float8 slack;     // the most that any item below has
    int child[LANES]; // a later node, or ~leaf
} TreeNode;

// Unused lanes repeat the first item.
typedef struct {
    int item[LANES];
    int count;
} TreeLeaf;

typedef struct {
    TreeNode *nodes; // the root is first
    TreeLeaf *leaves;
    int node_count, leaf_count;
    Box box;
    float slack; // the most that any item has
} Tree;

// One lane of a node.
typedef struct {
    const TreeNode *node;
    int lane;
} TreeBranch;

// An item's box, and in `slack` how much further its neighbourhood reaches. Any thread may call it.
typedef Box (*ItemBox)(const void *items, int item, float *slack);

// Needs at least one item.
Tree tree_build(const void *items, int count, ItemBox box_of);
// The same hierarchy around items that have moved a little.
Tree tree_refitted(const Tree *tree, const void *items, ItemBox box_of);
void tree_free(Tree *tree);

// Offers the items of each leaf whose box is within `*reach` of `box`, nearer leaves first. `visit` may lower `*reach`.
void tree_visit_near(const Tree *tree, Box box, const double *reach, void (*visit)(void *context, int item),
                     void *context);
// Sets `near` to those items, in order.
void tree_list_near(const Tree *tree, Box box, double reach, IntArray *near);
