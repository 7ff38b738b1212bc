// The walk down two trees at once, one of them under a rigid motion. Side 0 is a, and side 1 is b.
#include "geometry/kernels.h"
#include "geometry/simd.h"

#include <float.h>

typedef struct {
    Vec8 row[3], abs_row[3];
    Vec8 translation;
} Motion8;

typedef struct {
    TreeBranch side[2];
    float gap; // less the slack, where that counts
} BranchPair;

typedef struct {
    Motion8 into[2]; // into each side's frame from the other's
    PairWalk *walk;
    const Surface *surface[2];
    float noise, sag_weight;
} Walker;

SIMD_INLINE Motion8 motion8(Rigid motion) {
    Motion8 m = {.translation = vec8_splat(motion.translation)};
    for (int k = 0; k < 3; k++) {
        m.row[k] = vec8_splat(motion.rotation.row[k]);
        m.abs_row[k] = vec8_abs(m.row[k]);
    }
    return m;
}

SIMD_INLINE Vec8 turned(const Vec8 row[3], Vec8 v) {
    return (Vec8){{vec8_dot(row[0], v), vec8_dot(row[1], v), vec8_dot(row[2], v)}};
}

SIMD_INLINE Vec8 moved(const Motion8 *m, Vec8 p) {
    Vec8 q = turned(m->row, p);
    return (Vec8){{q.at[0] + m->translation.at[0], q.at[1] + m->translation.at[1], q.at[2] + m->translation.at[2]}};
}

// The squared gap between boxes, seen along the axes of the second.
SIMD_INLINE Float8 box_gap2(const Motion8 *m, Vec8 centre, Vec8 half, Vec8 own_centre, Vec8 own_half) {
    Vec8 apart = vec8_abs(vec8_sub(moved(m, centre), own_centre));
    return gap2_of(vec8_sub(vec8_sub(apart, own_half), turned(m->abs_row, half)));
}

SIMD_INLINE float reach_of(const Walker *walker) { return (float)lesser(walker->walk->reach, 1e17) + walker->noise; }

SIMD_INLINE Float8 min8_of_three(Float8 a, Float8 b, Float8 c) { return min8(min8(a, b), c); }
SIMD_INLINE Float8 max8_of_three(Float8 a, Float8 b, Float8 c) { return max8(max8(a, b), c); }

typedef struct {
    Vec8 low, high;
} Box8;

SIMD_INLINE Box8 packet_box(const Packet *t) {
    Box8 box;
    for (int k = 0; k < 3; k++) {
        box.low.at[k] = min8_of_three(t->corner[0].at[k], t->corner[1].at[k], t->corner[2].at[k]);
        box.high.at[k] = max8_of_three(t->corner[0].at[k], t->corner[1].at[k], t->corner[2].at[k]);
    }
    return box;
}

SIMD_INLINE Float8 box8_gap2(const Box8 *a, const Box8 *b) {
    Vec8 apart;
    for (int k = 0; k < 3; k++) {
        apart.at[k] = max8(a->low.at[k] - b->high.at[k], b->low.at[k] - a->high.at[k]);
    }
    return gap2_of(apart);
}

// How far `other` lies wholly above or below the plane of `t`.
SIMD_INLINE Float8 plane_gap(const Packet *t, const Packet *other) {
    Float8 h0 = vec8_dot(other->corner[0], t->normal);
    Float8 h1 = vec8_dot(other->corner[1], t->normal);
    Float8 h2 = vec8_dot(other->corner[2], t->normal);
    Float8 level = vec8_dot(t->corner[0], t->normal);
    return max8(max8(min8_of_three(h0, h1, h2) - level, level - max8_of_three(h0, h1, h2)), splat(0));
}

// The square of how far `other` lies wholly beyond one of the edges of `t`, within the plane of `t`.
SIMD_INLINE Float8 edge_gap2(const Packet *t, const Packet *other) {
    Float8 most = splat(0);
    for (int k = 0; k < 3; k++) {
        Vec8 outward = vec8_cross(vec8_sub(t->corner[next_corner(k)], t->corner[k]), t->normal);
        Float8 beyond = min8_of_three(vec8_dot(other->corner[0], outward), vec8_dot(other->corner[1], outward),
                                      vec8_dot(other->corner[2], outward));
        Float8 own = max8(vec8_dot(t->corner[k], outward), vec8_dot(t->corner[previous_corner(k)], outward));
        beyond = max8(beyond - own, splat(0));
        most = max8(most, beyond * beyond / (vec8_dot(outward, outward) + FLT_MIN));
    }
    return most;
}

// The lanes of `many` that no cheap test separates from `one` by more than the reach.
SIMD_INLINE unsigned near_lanes(const Packet *one, const Packet *many, Float8 reach2, unsigned near) {
    Float8 over_one = plane_gap(one, many);
    Float8 over_many = plane_gap(many, one);
    near &= bits8(max8(over_one * over_one, over_many * over_many) <= reach2);
    near &= near ? bits8(over_one * over_one + edge_gap2(one, many) <= reach2) : 0;
    return near & (near ? bits8(over_many * over_many + edge_gap2(many, one) <= reach2) : 0);
}

SIMD_INLINE bool visit_leaves(const Walker *walker, TreeBranch branch_a, TreeBranch branch_b) {
    PairWalk *walk = walker->walk;
    int leaf_a = ~branch_a.node->child[branch_a.lane];
    int leaf_b = ~branch_b.node->child[branch_b.lane];
    const Packet *source = &walk->a->packets[leaf_a];
    const Packet *b = &walk->b->packets[leaf_b];
    const Motion8 *m = &walker->into[1];
    Packet a = {{moved(m, source->corner[0]), moved(m, source->corner[1]), moved(m, source->corner[2])},
                turned(m->row, source->normal),
                source->sag * walker->sag_weight};
    Box8 a_boxes = packet_box(&a);
    Vec8 centre = vec8_lane(&branch_b.node->centre, branch_b.lane);
    Vec8 half = vec8_lane(&branch_b.node->half, branch_b.lane);
    Box8 b_leaf = {vec8_sub(centre, half), vec8_sub(centre, vec8_scale(half, splat(-1)))};
    Float8 reach = a.sag + (reach_of(walker) + branch_b.node->slack[branch_b.lane] * walker->sag_weight);
    Float8 over = abs8(vec8_dot(vec8_sub(centre, a.corner[0]), a.normal)) - vec8_dot(half, vec8_abs(a.normal));
    unsigned a_lanes = bits8((box8_gap2(&a_boxes, &b_leaf) <= reach * reach) & (over <= reach));
    const TreeLeaf *a_faces = &walk->a->tree.leaves[leaf_a];
    const TreeLeaf *b_faces = &walk->b->tree.leaves[leaf_b];
    a_lanes &= (1U << a_faces->count) - 1;
    if (!a_lanes) {
        return true;
    }
    Box8 b_boxes = packet_box(b);
    while (a_lanes) {
        int lane = pop_lane(&a_lanes);
        reach = b->sag * walker->sag_weight + (reach_of(walker) + a.sag[lane]);
        Box8 one_box = {vec8_lane(&a_boxes.low, lane), vec8_lane(&a_boxes.high, lane)};
        unsigned near = bits8(box8_gap2(&one_box, &b_boxes) <= reach * reach) & ((1U << b_faces->count) - 1);
        if (!near) {
            continue;
        }
        Packet one = {{vec8_lane(&a.corner[0], lane), vec8_lane(&a.corner[1], lane), vec8_lane(&a.corner[2], lane)},
                      vec8_lane(&a.normal, lane),
                      splat(0)};
        near = near_lanes(&one, b, reach * reach, near);
        if (!near) {
            continue;
        }
        int faces[2] = {a_faces->item[lane]};
        Triangle triangles[2] = {mesh_triangle(walk->a->mesh, faces[0])};
        triangles[0] = triangle_moved(&triangles[0], &walk->a_to_b);
        while (near) {
            faces[1] = b_faces->item[pop_lane(&near)];
            triangles[1] = mesh_triangle(walk->b->mesh, faces[1]);
            if (!walk->visit(walk, faces, triangles)) {
                return false;
            }
        }
    }
    return true;
}

SIMD_INLINE float size_of(TreeBranch branch) {
    const Float8 *half = branch.node->half.at;
    return half[0][branch.lane] + half[1][branch.lane] + half[2][branch.lane];
}

// Opens one side of the pair, and pushes its children that are near the other side, the nearest last.
SIMD_INLINE int push_children(const Walker *walker, BranchPair pair, int side, BranchPair *stack) {
    TreeBranch other = pair.side[!side];
    const TreeNode *node = &walker->surface[side]->tree.nodes[pair.side[side].node->child[pair.side[side].lane]];
    Vec8 centre = vec8_lane(&other.node->centre, other.lane);
    Vec8 half = vec8_lane(&other.node->half, other.lane);
    Float8 gap2 = max8(box_gap2(&walker->into[side], centre, half, node->centre, node->half),
                       box_gap2(&walker->into[!side], node->centre, node->half, centre, half));
    Float8 gap = sqrt8(gap2) - (node->slack + other.node->slack[other.lane]) * walker->sag_weight;
    unsigned near = bits8(gap <= reach_of(walker));
    bool ordered = walker->walk->reach > 0;
    int count = 0;
    while (near) {
        int lane = pop_lane(&near);
        int at = count++;
        for (; ordered && at > 0 && stack[at - 1].gap < gap[lane]; at--) {
            stack[at] = stack[at - 1];
        }
        stack[at].side[side] = (TreeBranch){node, lane};
        stack[at].side[!side] = other;
        stack[at].gap = gap[lane];
    }
    return count;
}

// A node whose first lane is the whole tree.
SIMD_INLINE TreeNode above_root(const Tree *tree) {
    return (TreeNode){
        vec8_splat(box_centre(tree->box)), vec8_splat(vec_scale(box_size(tree->box), 0.5)), splat(tree->slack), {0}};
}

bool SIMD_NAME(walk_pairs)(PairWalk *walk) {
    float shift_noise = 8 * FLT_EPSILON * (float)vec_length(walk->a_to_b.translation);
    Walker walker = {{motion8(rigid_inverse(walk->a_to_b)), motion8(walk->a_to_b)},
                     walk,
                     {walk->a, walk->b},
                     walk->a->noise + walk->b->noise + shift_noise,
                     walk->with_sag ? 1 : 0};
    TreeNode tops[2] = {above_root(&walk->a->tree), above_root(&walk->b->tree)};
    BranchPair stack[2 * TREE_STACK];
    stack[0] = (BranchPair){{walk->from.node ? walk->from : (TreeBranch){&tops[0], 0}, {&tops[1], 0}}, 0};
    for (int count = 1; count;) {
        BranchPair pair = stack[--count];
        int child_a = pair.side[0].node->child[pair.side[0].lane];
        int child_b = pair.side[1].node->child[pair.side[1].lane];
        if (pair.gap > reach_of(&walker) ||
            (walk->labels && walk->labels[child_a] >= 0 && walk->labels[child_a] == walk->labels[child_b])) {
            continue;
        }
        bool a_is_leaf = child_a < 0;
        bool b_is_leaf = child_b < 0;
        if (!a_is_leaf && (b_is_leaf || size_of(pair.side[0]) > size_of(pair.side[1]))) {
            count += push_children(&walker, pair, 0, stack + count);
        } else if (!b_is_leaf) {
            count += push_children(&walker, pair, 1, stack + count);
        } else if (!visit_leaves(&walker, pair.side[0], pair.side[1])) {
            return false;
        }
    }
    return true;
}
