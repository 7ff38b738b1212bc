#include "assembly/conflicts.h"

typedef struct {
    const Assembly *assembly;
    PairCache *cache;
    ConflictOptions options;
    Conflicts *conflicts;
    Ranked *order;
} Check;

static void check_pair(void *context, int index) {
    Check *check = context;
    NearPair *pair = &check->conflicts->pairs[check->order[index].index];
    Placed a = component_placed(check->assembly, pair->a);
    Placed b = component_placed(check->assembly, pair->b);
    const Solid *a_solid = part_solid(a.part);
    const Solid *b_solid = part_solid(b.part);
    double tolerance = overlap_tolerance(a_solid, b_solid, check->options.tolerance);
    const Box *boxes = check->conflicts->neighbours.boxes;
    if (check->options.touch_only) {
        pair->overlap.status =
            solids_meet(a_solid, b_solid, rigid_relative(a.pose, b.pose), tolerance) ? PAIR_CONTACT : PAIR_CLEAR;
        return;
    }
    pair->overlap = pair_overlap(check->cache, a, b, check->options.tolerance);
    bool meet = pair->overlap.status != PAIR_CLEAR;
    pair->aabb = meet || box_distance(boxes[pair->a], boxes[pair->b]) <= tolerance;
    pair->obb = meet || (pair->aabb && check->options.boxes &&
                         obbs_meet(part_obb(a.part), part_obb(b.part), rigid_relative(a.pose, b.pose), tolerance));
    if (pair->overlap.status != PAIR_CONFLICT && check->options.clearance > 0) {
        // A gap of just the clearance is enough, whichever way the mesh was rounded.
        pair->gap = pair_gap(check->cache, a, b, greater(0, check->options.clearance - a_solid->grain - b_solid->grain))
                        .distance;
    }
    if (pair->overlap.status == PAIR_CONFLICT && check->options.fixes &&
        pair_fix(check->cache, a, b, check->options.tolerance, &pair->fix)) {
        bool move_a = a_solid->area < b_solid->area; // the smaller is the likelier to be out of place
        pair->fixed = move_a ? pair->a : pair->b;
        pair->fix = vec_scale(pair->fix, move_a ? 1 : -1);
    }
}

static IndexPairs near_pairs(const Assembly *assembly, const Neighbours *neighbours, ConflictOptions options) {
    double *margins = NEW_UNSET(double, assembly->components.count);
    for (int c = 0; c < assembly->components.count; c++) {
        const Solid *solid = part_solid(component_part(assembly, c));
        margins[c] = solid->surface.tree.slack + 2 * solid->grain;
    }
    double tolerance = options.tolerance < 0 ? DEFAULT_TOLERANCE : options.tolerance;
    IndexPairs pairs = neighbours_pairs(neighbours, greater(tolerance, options.clearance), margins);
    free(margins);
    return pairs;
}

// By rising work, or with a `sign` of -1 by falling.
static Ranked *order_by_work(const Assembly *assembly, const IndexPairs *pairs, double sign) {
    Ranked *order = NEW_UNSET(Ranked, pairs->count);
    for (int i = 0; i < pairs->count; i++) {
        order[i] = (Ranked){sign * part_mesh(component_part(assembly, pairs->items[i].a))->faces.count *
                                part_mesh(component_part(assembly, pairs->items[i].b))->faces.count,
                            i};
    }
    ranked_sort(order, pairs->count);
    return order;
}

bool conflicts_find(const Assembly *assembly, PairCache *cache, ConflictOptions options, Job *job, Conflicts *conflicts,
                    Error *err) {
    if (!assembly_prepare(assembly, NEED_SOLID, job, err)) {
        return false;
    }
    *conflicts = (Conflicts){.options = options, .neighbours = neighbours_create(assembly)};
    IndexPairs near = near_pairs(assembly, &conflicts->neighbours, options);
    if (!pairs_are_all(&near, err)) {
        free(near.items);
        conflicts_free(conflicts);
        return false;
    }
    conflicts->pairs = NEW_UNSET(NearPair, near.count);
    conflicts->count = near.count;
    for (int i = 0; i < near.count; i++) {
        conflicts->pairs[i] = (NearPair){.a = near.items[i].a, .b = near.items[i].b, .gap = INFINITY, .fixed = -1};
    }
    Check check = {assembly, cache, options, conflicts,
                   order_by_work(assembly, &near, -1)}; // the slowest must not come last
    pair_cache_expect(cache, near.count + assembly->components.count);
    bool ok = job_for(job, "checking pairs", near.count, check_pair, &check, err);
    free(check.order);
    free(near.items);
    if (!ok) {
        conflicts_free(conflicts);
    }
    return ok;
}

void conflicts_free(Conflicts *conflicts) {
    neighbours_free(&conflicts->neighbours);
    free(conflicts->pairs);
}

typedef struct {
    const Assembly *assembly;
    PairCache *cache;
    ConflictSuffices suffices;
    void *context;
    IndexPairs near;
    Ranked *order;
    atomic_bool sufficed;
} Seeking;

static void seek_in_pair(void *context, int index) {
    Seeking *seeking = context;
    if (seeking->sufficed) {
        return;
    }
    IndexPair pair = seeking->near.items[seeking->order[index].index];
    Overlap overlap = pair_overlap(seeking->cache, component_placed(seeking->assembly, pair.a),
                                   component_placed(seeking->assembly, pair.b), -1);
    if (overlap.status == PAIR_CONFLICT && seeking->suffices(seeking->context, pair, &overlap)) {
        seeking->sufficed = true;
    }
}

bool conflicts_seek(const Assembly *assembly, PairCache *cache, ConflictSuffices suffices, void *context, Job *job,
                    Error *err) {
    if (!assembly_prepare(assembly, NEED_SOLID, job, err)) {
        return false;
    }
    Neighbours neighbours = neighbours_create(assembly);
    Seeking seeking = {assembly, cache, suffices, context, near_pairs(assembly, &neighbours, CONFLICT_DEFAULTS)};
    seeking.order = order_by_work(assembly, &seeking.near, 1); // a quick pair may spare the slow ones
    pair_cache_expect(cache, seeking.near.count + assembly->components.count);
    bool ok = job_for(job, "checking pairs", seeking.near.count, seek_in_pair, &seeking, err) &&
              (seeking.sufficed || pairs_are_all(&seeking.near, err));
    free(seeking.order);
    free(seeking.near.items);
    neighbours_free(&neighbours);
    return ok;
}
