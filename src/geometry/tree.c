#include "geometry/tree.h"

#include "base/parallel.h"

#include <float.h>
#ifdef __SSE__
#include <xmmintrin.h>
#endif

enum {
    BINS = 8,
    BALANCED_FROM_DEPTH = 12, // deeper ranges are halved by count, which bounds the depth on any input
};

typedef float Float4 __attribute__((vector_size(16)));
typedef int Int4 __attribute__((vector_size(16)));

// The fourth lane of `low` is unused; that of `high` is the slack.
typedef struct {
    Float4 low, high;
} Bounds;

typedef struct {
    int first, count;
} Range;

// The ranges of one node's children.
typedef struct {
    Range ranges[LANES];
    int count;
} Division;

typedef struct {
    const void *items;
    ItemBox box_of;
    Bounds *bounds; // by item; NULL when a tree is only fitted again
    int *order;
    ARRAY(Range) pending; // the range of each node
    ARRAY(TreeLeaf) leaves;
    IntArray children; // LANES for each node
} Builder;

static const Bounds NO_BOUNDS = {{FLT_MAX, FLT_MAX, FLT_MAX, 0}, {-FLT_MAX, -FLT_MAX, -FLT_MAX, 0}};

static inline Bounds joined(Bounds a, Bounds b) {
#ifdef __SSE__
    return (Bounds){_mm_min_ps(a.low, b.low), _mm_max_ps(a.high, b.high)};
#else
    Int4 lower = a.low < b.low;
    Int4 higher = a.high > b.high;
    return (Bounds){(Float4)((lower & (Int4)a.low) | (~lower & (Int4)b.low)),
                    (Float4)((higher & (Int4)a.high) | (~higher & (Int4)b.high))};
#endif
}

static inline float half_area(Bounds b) {
    Float4 size = b.high - b.low;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

static inline Bounds item_bounds(const Builder *builder, int item) {
    float slack = 0;
    Box box = builder->box_of(builder->items, item, &slack);
    return (Bounds){{(float)box.low.x, (float)box.low.y, (float)box.low.z, 0},
                    {(float)box.high.x, (float)box.high.y, (float)box.high.z, slack}};
}

static inline float leaves_for(int count) {
    int leaves = (count + LANES - 1) / LANES;
    return (float)leaves;
}

typedef struct {
    Float4 origin, scale; // take a doubled centre to its bin on each axis
    int axis, bin;        // items in lower bins go left; `axis` is -1 if nothing separates them
} Cut;

static inline Int4 bins_of(const Cut *cut, Bounds b) {
    return __builtin_convertvector((b.low + b.high - cut->origin) * cut->scale, Int4);
}

// The cheapest cut by the surface area heuristic, judged on a sample where the range is long.
static Cut choose_cut(const Builder *builder, Range range) {
    const int *order = builder->order + range.first;
    int stride = 1 + range.count / 96;
    Bounds centres = NO_BOUNDS;
    for (int i = 0; i < range.count; i += stride) {
        Float4 centre = builder->bounds[order[i]].low + builder->bounds[order[i]].high;
        centres = joined(centres, (Bounds){centre, centre});
    }
    Cut cut = {.origin = centres.low, .axis = -1};
    Bounds in_bin[3][BINS];
    int counts[3][BINS] = {{0}};
    for (int k = 0; k < 3; k++) {
        float extent = centres.high[k] - centres.low[k];
        cut.scale[k] = extent > 1e-20F ? (BINS - 0.01F) / extent : 0;
        for (int bin = 0; bin < BINS; bin++) {
            in_bin[k][bin] = NO_BOUNDS;
        }
    }
    for (int i = 0; i < range.count; i += stride) {
        Bounds bounds = builder->bounds[order[i]];
        Int4 bin = bins_of(&cut, bounds);
        for (int k = 0; k < 3; k++) {
            in_bin[k][bin[k]] = joined(in_bin[k][bin[k]], bounds);
            counts[k][bin[k]] += stride;
        }
    }
    float least = INFINITY;
    for (int k = 0; k < 3; k++) {
        if (cut.scale[k] == 0) {
            continue;
        }
        float right_cost[BINS];
        Bounds side = NO_BOUNDS;
        for (int bin = BINS - 1, count = 0; bin > 0; bin--) {
            side = joined(side, in_bin[k][bin]);
            count += counts[k][bin];
            right_cost[bin] = half_area(side) * leaves_for(count);
        }
        side = NO_BOUNDS;
        for (int bin = 1, count = 0; bin < BINS; bin++) {
            side = joined(side, in_bin[k][bin - 1]);
            count += counts[k][bin - 1];
            float cost = half_area(side) * leaves_for(count) + right_cost[bin];
            if (cost < least) {
                least = cost;
                cut.axis = k;
                cut.bin = bin;
            }
        }
    }
    return cut;
}

static void split_range(Builder *builder, Range range, bool balanced, Range *left, Range *right) {
    Cut cut = balanced ? (Cut){.axis = -1} : choose_cut(builder, range);
    int *order = builder->order + range.first;
    int count = 0;
    if (cut.axis >= 0) {
        float limit = cut.origin[cut.axis] + (float)cut.bin / cut.scale[cut.axis];
        for (int i = 0; i < range.count; i++) { // a partition without branches
            const Bounds *bounds = &builder->bounds[order[i]];
            SWAP(order[i], order[count]);
            count += bounds->low[cut.axis] + bounds->high[cut.axis] < limit;
        }
    }
    count = count > 0 && count < range.count ? count : range.count / 2;
    *left = (Range){range.first, count};
    *right = (Range){range.first + count, range.count - count};
}

static int add_child(Builder *builder, Range range) {
    if (range.count > LANES) {
        PUSH(builder->pending, range);
        return builder->pending.count - 1;
    }
    TreeLeaf leaf = {.count = range.count};
    for (int lane = 0; lane < LANES; lane++) {
        leaf.item[lane] = builder->order[range.first + (lane < range.count ? lane : 0)];
    }
    PUSH(builder->leaves, leaf);
    return ~(builder->leaves.count - 1);
}

static Division divide(Builder *builder, Range range, bool balanced) {
    Division division = {{range}, 1};
    Range *ranges = division.ranges;
    for (; division.count < LANES; division.count++) {
        int longest = 0;
        for (int i = 1; i < division.count; i++) {
            longest = ranges[i].count > ranges[longest].count ? i : longest;
        }
        if (ranges[longest].count <= LANES) {
            break;
        }
        split_range(builder, ranges[longest], balanced, &ranges[longest], &ranges[division.count]);
    }
    return division;
}

typedef struct {
    Builder *builder;
    Range nodes;
    int shares;
    bool balanced;
    Division *divisions;
} Level;

static void divide_share(void *context, int share) {
    Level *level = context;
    long count = level->nodes.count;
    for (long i = count * share / level->shares; i < count * (share + 1) / level->shares; i++) {
        level->divisions[i] =
            divide(level->builder, level->builder->pending.items[level->nodes.first + i], level->balanced);
    }
}

// The nodes of one depth have separate items, so they are divided side by side, and only then numbered.
static void expand_level(Builder *builder, Range nodes, int depth) {
    int shares = 1 + builder->pending.items[0].count / PARALLEL_RANGE;
    Level level = {builder, nodes, shares < nodes.count ? shares : nodes.count, depth >= BALANCED_FROM_DEPTH,
                   NEW_UNSET(Division, nodes.count)};
    parallel_for(level.shares, divide_share, &level);
    for (const Division *division = level.divisions; division < level.divisions + nodes.count; division++) {
        for (int lane = 0; lane < LANES; lane++) {
            PUSH(builder->children, lane < division->count ? add_child(builder, division->ranges[lane]) : 0);
        }
    }
    free(level.divisions);
}

typedef struct {
    const Builder *builder;
    const TreeLeaf *leaves;
    Bounds *of_leaves;
} Fitting;

static void fit_leaves(void *context, int first, int end) {
    const Fitting *fitting = context;
    const Builder *builder = fitting->builder;
    for (int leaf = first; leaf < end; leaf++) {
        Bounds all = NO_BOUNDS;
        for (int i = 0; i < fitting->leaves[leaf].count; i++) {
            int item = fitting->leaves[leaf].item[i];
            all = joined(all, builder->bounds ? builder->bounds[item] : item_bounds(builder, item));
        }
        fitting->of_leaves[leaf] = all;
    }
}

// Fills in every node's boxes, from the leaves up.
static void fit(Tree *tree, const Builder *builder) {
    Bounds *of_leaves = memory_aligned((size_t)tree->leaf_count, sizeof(Bounds));
    parallel_ranges(tree->leaf_count, fit_leaves, &(Fitting){builder, tree->leaves, of_leaves});
    Bounds *of_nodes = memory_aligned((size_t)tree->node_count, sizeof(Bounds));
    Bounds all = NO_BOUNDS;
    for (int n = tree->node_count - 1; n >= 0; n--) {
        TreeNode *node = &tree->nodes[n];
        all = NO_BOUNDS;
        for (int lane = 0; lane < LANES; lane++) {
            int child = node->child[lane];
            Bounds b = child > 0 ? of_nodes[child] : child < 0 ? of_leaves[~child] : NO_BOUNDS;
            for (int k = 0; k < 3; k++) {
                float rounding = 2 * FLT_EPSILON * (fabsf(b.low[k]) + fabsf(b.high[k]));
                node->centre.at[k][lane] = child ? (b.low[k] + b.high[k]) / 2 : 0;
                node->half.at[k][lane] = child ? (b.high[k] - b.low[k]) / 2 + rounding : -1e18F;
            }
            node->slack[lane] = b.high[3];
            all = joined(all, b);
        }
        of_nodes[n] = all;
    }
    Box box = {vec(all.low[0], all.low[1], all.low[2]), vec(all.high[0], all.high[1], all.high[2])};
    tree->box = box_grown(box, FLT_EPSILON * (vec_length(box.low) + vec_length(box.high)));
    tree->slack = all.high[3];
    free(of_nodes);
    free(of_leaves);
}

static void take_items(void *context, int first, int end) {
    Builder *builder = context;
    for (int i = first; i < end; i++) {
        builder->bounds[i] = item_bounds(builder, i);
        builder->order[i] = i;
    }
}

Tree tree_build(const void *items, int count, ItemBox box_of) {
    Builder builder = {items, box_of, memory_aligned((size_t)count, sizeof(Bounds)), NEW_UNSET(int, count)};
    parallel_ranges(count, take_items, &builder);
    PUSH(builder.pending, (Range){.count = count});
    for (int first = 0, depth = 0; first < builder.pending.count; depth++) {
        Range nodes = {first, builder.pending.count - first};
        expand_level(&builder, nodes, depth);
        first += nodes.count;
    }
    Tree tree = {.nodes = memory_aligned((size_t)builder.pending.count, sizeof(TreeNode)),
                 .leaves = builder.leaves.items,
                 .node_count = builder.pending.count,
                 .leaf_count = builder.leaves.count};
    for (int i = 0; i < builder.children.count; i++) {
        tree.nodes[i / LANES].child[i % LANES] = builder.children.items[i];
    }
    fit(&tree, &builder);
    free(builder.bounds);
    free(builder.order);
    free(builder.pending.items);
    free(builder.children.items);
    return tree;
}

Tree tree_refitted(const Tree *tree, const void *items, ItemBox box_of) {
    Tree copy = *tree;
    copy.nodes = memory_aligned((size_t)tree->node_count, sizeof(TreeNode));
    memcpy(copy.nodes, tree->nodes, (size_t)tree->node_count * sizeof(TreeNode));
    copy.leaves = memory_copy(tree->leaves, (size_t)tree->leaf_count, sizeof(TreeLeaf));
    fit(&copy, &(Builder){items, box_of});
    return copy;
}

void tree_free(Tree *tree) {
    free(tree->nodes);
    free(tree->leaves);
    *tree = (Tree){0};
}

static void list_item(void *list, int item) { PUSH(*(IntArray *)list, item); }

void tree_list_near(const Tree *tree, Box box, double reach, IntArray *near) {
    near->count = 0;
    tree_visit_near(tree, box, &reach, list_item, near);
    SORT(near->items, near->count, ints_compare);
}
