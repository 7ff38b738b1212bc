#include "assembly/kinematic_tree.h"

#include "assembly/mate_frame.h"
#include "base/buckets.h"
#include "base/groups.h"

// A hinge or a slider with a known axis.
typedef struct {
    Vec3 slide; // zero for a hinge
    Rigid turn; // by one radian
} Joint;

typedef struct {
    const Assembly *assembly;
    KinematicTree *tree;
    Rigid *poses;
    ARRAY(Joint) joints;
    int *ranks; // by mate
} Planner;

static const Constraint *constraint_of(const Planner *planner, int mate) {
    const Declared *declared = &planner->tree->declared;
    return declared->constraint[mate] < 0 ? NULL : &declared->constraints.items[declared->constraint[mate]];
}

static bool is_joint(const Planner *planner, int mate) {
    MateType type = planner->assembly->mates.items[mate].type;
    return (type == MATE_HINGE || type == MATE_SLIDER) && constraint_of(planner, mate);
}

// With the source as the child.
static Link link_on(const Planner *planner, int joint) {
    const Mate *mate = &planner->assembly->mates.items[joint];
    const Constraint *constraint = constraint_of(planner, joint);
    Rigid target = planner->poses[mate->ends[1]];
    Link link = {mate->ends[1], joint, rigid_apply(target, constraint->marks[1].point),
                 mat_apply(target.rotation, constraint->marks[1].z), constraint_height(constraint, planner->poses)};
    if (mate->type == MATE_HINGE) { // of the angles that are whole turns apart, the one that the mate means
        double middle = (json_number_or(mate->json, "min", 0) + json_number_or(mate->json, "max", 0)) / 2;
        double near = json_number_or(mate->json, "value", middle);
        link.now = near + remainder(constraint_spin(constraint, planner->poses) / DEGREE - near, 360);
    }
    link.now = rounded_to(link.now, 1e6); // the rest is rounding
    return link;
}

static Joint joint_of(const Planner *planner, int mate) {
    Link link = link_on(planner, mate);
    return planner->assembly->mates.items[mate].type == MATE_HINGE
               ? (Joint){.turn = rigid_taking(rotation_about(link.axis, 1), link.point, link.point)}
               : (Joint){link.axis, rigid_identity()};
}

// Whether the mate stands as well as before once any one of the joints moves one of its ends.
static bool survives(const Planner *planner, int mate, const Joint *joints, int count) {
    if (!constraint_of(planner, mate)) {
        return false;
    }
    Constraint constraint = *constraint_of(planner, mate);
    if (is_joint(planner, mate)) { // its value and limits are no part of its freedom
        constraint.keeps &=
            ~(unsigned)(planner->assembly->mates.items[mate].type == MATE_HINGE ? KEEP_SPIN : KEEP_HEIGHT);
    }
    Mark marks[3];
    constraint_place(&constraint, planner->poses, marks);
    Residuals before = constraint_residuals(&constraint, marks);
    Mark still = marks[0];
    for (int j = 0; j < count; j++) {
        marks[0] = mark_placed(&still, &joints[j].turn);
        marks[0].point = vec_step(marks[0].point, joints[j].slide, constraint.lever + 1);
        Residuals after = constraint_residuals(&constraint, marks);
        if (after.mm <= 3 * before.mm + HELD_MM && after.angle <= 3 * before.angle + HELD_ANGLE) {
            return true;
        }
    }
    return false;
}

// Mates of a lower rank go into the tree first. One that lets a joint move, as a shaft's second bearing does, is likely
// to lie between two links and not inside one.
typedef enum { RANK_LOCK, RANK_JOINT, RANK_FIRM, RANK_UNREAD, RANK_YIELDING, RANK_COUNT } Rank;

static int rank_of(const Planner *planner, int mate) {
    MateType type = planner->assembly->mates.items[mate].type;
    if (mate_type_is_coupling(type)) {
        return -1;
    }
    if (is_joint(planner, mate) || !constraint_of(planner, mate)) {
        return is_joint(planner, mate) ? RANK_JOINT : RANK_UNREAD;
    }
    if (type == MATE_LOCK || type == MATE_LOCK_TO_SKETCH || type == MATE_COORDINATE || type == MATE_MAGNETIC) {
        return RANK_LOCK;
    }
    return survives(planner, mate, planner->joints.items, planner->joints.count) ? RANK_YIELDING : RANK_FIRM;
}

static void rank_mate(void *context, int mate) {
    const Planner *planner = context;
    planner->ranks[mate] = rank_of(planner, mate);
}

// Kruskal's method. The members are ends of the chosen mates, as 2 * mate + end, by component.
static Buckets choose_mates(const Planner *planner, int *groups) {
    int count = planner->assembly->mates.count;
    int(*ends)[2] = memory_zeroed((size_t)count, sizeof *ends);
    for (int m = 0; m < count; m++) {
        ends[m][0] = ends[m][1] = -1;
    }
    Buckets ranked = buckets_create(planner->ranks, count, RANK_COUNT);
    for (int i = 0; i < ranked.start[RANK_COUNT]; i++) {
        int m = ranked.members[i];
        const int *joined = planner->assembly->mates.items[m].ends;
        if (groups_find(groups, joined[0]) != groups_find(groups, joined[1])) {
            groups_join(groups, joined[0], joined[1]);
            memcpy(ends[m], joined, sizeof *ends);
        }
    }
    Buckets chosen = buckets_create((int *)ends, 2 * count, planner->assembly->components.count);
    buckets_free(&ranked);
    free(ends);
    return chosen;
}

// A mate with frames came from a robot's joint, whose target is the parent.
static int climb_to_base(const Planner *planner, const Buckets *chosen, int component) {
    for (int i = 0; i < buckets_size(chosen, component); i++) {
        int end = buckets_at(chosen, component)[i];
        const Mate *mate = &planner->assembly->mates.items[end / 2];
        if (end % 2 == 0 && json_object_get(mate->json, FRAME_KEYS[0])) {
            component = mate->ends[1];
            i = -1;
        }
    }
    return component;
}

static void add_link(KinematicTree *tree, int component, Link link) {
    link.depth = link.parent < 0 ? 0 : tree->links[link.parent].depth + (link.mate >= 0);
    link.carrier = link.parent < 0 || link.mate >= 0 ? component : tree->links[link.parent].carrier;
    tree->links[component] = link;
    PUSH(tree->order, component);
}

static void add_group(const Planner *planner, const Buckets *chosen, int first) {
    KinematicTree *tree = planner->tree;
    int at = tree->order.count;
    add_link(tree, first, (Link){.parent = at ? tree->order.items[0] : -1, .mate = -1});
    for (; at < tree->order.count; at++) {
        int parent = tree->order.items[at];
        for (int i = 0; i < buckets_size(chosen, parent); i++) {
            int end = buckets_at(chosen, parent)[i];
            int child = planner->assembly->mates.items[end / 2].ends[!(end % 2)];
            if (child != tree->links[parent].parent) {
                Link link = is_joint(planner, end / 2) ? link_on(planner, end / 2) : (Link){.mate = -1};
                link.parent = parent;
                link.axis = vec_scale(link.axis, end % 2 ? 1 : -1);
                add_link(tree, child, link);
            }
        }
    }
}

static void add_groups(const Planner *planner, const Buckets *chosen, int *groups, int root) {
    int count = planner->assembly->components.count;
    Ranked *by_size = NEW(Ranked, count);
    for (int c = 0; c < count; c++) {
        by_size[c] = (Ranked){c == root ? -INFINITY : -part_solid(component_part(planner->assembly, c))->area, c};
    }
    ranked_sort(by_size, count);
    bool *added = NEW(bool, count);
    for (int i = 0; i < count; i++) {
        int c = by_size[i].index;
        if (!added[groups_find(groups, c)]) {
            added[groups_find(groups, c)] = true;
            planner->tree->unmated += i > 0;
            add_group(planner, chosen, c == root ? c : climb_to_base(planner, chosen, c));
        }
    }
    free(added);
    free(by_size);
}

static bool closes_loop(const Planner *planner, int m) {
    const Link *links = planner->tree->links;
    const Mate *mate = &planner->assembly->mates.items[m];
    int a = links[mate->ends[0]].carrier;
    int b = links[mate->ends[1]].carrier;
    if (a == b) {
        return is_joint(planner, m);
    }
    if (!constraint_of(planner, m) &&
        (links[mate->ends[0]].parent == mate->ends[1] || links[mate->ends[1]].parent == mate->ends[0])) {
        return false; // all that it says is that the two are joined, and they are
    }
    for (; a != b; a = links[links[a].parent].carrier) {
        if (links[a].depth < links[b].depth) {
            SWAP(a, b);
        }
        if (links[a].mate != m && !survives(planner, m, (Joint[]){joint_of(planner, links[a].mate)}, 1)) {
            return true;
        }
    }
    return false;
}

bool kinematic_tree_create(const Assembly *assembly, int root, Job *job, KinematicTree *tree, Error *err) {
    Planner planner = {assembly, tree, assembly_poses(assembly), .ranks = NEW(int, assembly->mates.count)};
    *tree = (KinematicTree){0};
    bool ok = declared_read(assembly, planner.poses, job, &tree->declared, err);
    for (int m = 0; ok && m < assembly->mates.count; m++) {
        if (is_joint(&planner, m)) {
            PUSH(planner.joints, joint_of(&planner, m));
        }
    }
    if (ok && !job_for(job, "ranking mates", assembly->mates.count, rank_mate, &planner, err)) {
        declared_free(&tree->declared);
        ok = false;
    }
    if (ok) {
        tree->links = NEW(Link, assembly->components.count);
        int *groups = groups_create(assembly->components.count);
        Buckets chosen = choose_mates(&planner, groups);
        add_groups(&planner, &chosen, groups, root);
        for (int m = 0; m < assembly->mates.count; m++) {
            if (!mate_type_is_coupling(assembly->mates.items[m].type) && closes_loop(&planner, m)) {
                PUSH(tree->loops, m);
            }
        }
        buckets_free(&chosen);
        free(groups);
    }
    free(planner.ranks);
    free(planner.joints.items);
    free(planner.poses);
    return ok;
}

void kinematic_tree_free(KinematicTree *tree) {
    declared_free(&tree->declared);
    free(tree->loops.items);
    free(tree->order.items);
    free(tree->links);
}
