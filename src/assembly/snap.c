#include "assembly/snap.h"

#include "assembly/changes.h"
#include "assembly/joints.h"
#include "assembly/snap_stages.h"
#include "assembly/snap_turn.h"

static bool find_neighbours(Snapper *snapper) {
    const Assembly *assembly = snapper->scene.assembly;
    double *margins = NEW(double, snapper->count);
    for (int c = 0; c < snapper->count; c++) {
        margins[c] = snapper->may_move[c]
                         ? rough_reach(component_part(assembly, c), snapper->scene.reach).plane - snapper->scene.reach
                         : 0;
    }
    Neighbours neighbours = neighbours_create(assembly);
    IndexPairs pairs = neighbours_pairs(&neighbours, snapper->scene.reach, margins);
    bool ok = pairs_are_all(&pairs, snapper->err);
    for (const IndexPair *pair = pairs.items; ok && pair < pairs.items + pairs.count; pair++) {
        Placed a = component_placed(assembly, pair->a);
        Placed b = component_placed(assembly, pair->b);
        if ((snapper->may_move[pair->a] || snapper->may_move[pair->b]) &&
            obbs_meet(part_obb(a.part), part_obb(b.part), rigid_relative(a.pose, b.pose),
                      snapper->scene.reach + greater(margins[pair->a], margins[pair->b]))) {
            PUSH(snapper->pairs, *pair);
            PUSH(snapper->scene.near[pair->a], pair->b);
            PUSH(snapper->scene.near[pair->b], pair->a);
        }
    }
    snapper->pairs_of = buckets_create((const int *)snapper->pairs.items, 2 * snapper->pairs.count, snapper->count);
    free(pairs.items);
    neighbours_free(&neighbours);
    free(margins);
    return ok;
}

void snap_list_work(Snapper *snapper, const bool *chosen) {
    snapper->work.count = 0;
    for (int c = 0; c < snapper->count; c++) {
        if (chosen[c]) {
            PUSH(snapper->work, c);
        }
    }
}

static json_t *finish(Snapper *snapper, Assembly *assembly, Assembly **snapped) {
    Assembly *after = *snapped = assembly_copy(assembly);
    bool *moved = NEW(bool, snapper->count);
    bool any = false;
    for (int c = 0; c < snapper->count; c++) {
        Rigid from = component_pose(assembly, c);
        Rigid to = snapper->scene.poses[c];
        moved[c] = vec_distance(snap_centre(&snapper->scene, c, from), snap_centre(&snapper->scene, c, to)) > 1e-3 ||
                   rotation_distance(from.rotation, to.rotation) > 1e-5;
        any = any || moved[c];
        if (moved[c]) {
            assembly_set_pose(after, c, to);
        }
    }
    Joints joints = {0};
    json_t *result = NULL;
    if (!any || joints_find(after, FIT_EXACT, snapper->job, &joints, snapper->err)) {
        json_t *unseated = json_array();
        bool *mated = NEW(bool, snapper->count);
        for (Joint *joint = joints.items; joint < joints.items + joints.count; joint++) {
            mated[joint->a] = mated[joint->b] = true;
            joint->fits.count = moved[joint->a] || moved[joint->b] ? joint->fits.count : 0;
        }
        for (int c = 0; c < snapper->count; c++) {
            bool adrift = snapper->scene.loose[c] || (snapper->may_move[c] && !snapper->seats[c].touches);
            if (adrift && !mated[c] && snapper->seats[c].merit == 0) {
                json_push(unseated, json_string(component_id(after, c)));
            }
        }
        joints_write(&joints, after);
        json_t *mates = json_array();
        for (int m = assembly->mates.count; m < after->mates.count; m++) {
            json_array_append(mates, after->mates.items[m].json);
        }
        result = json_pack("{s:o, s:o}", "unseated", unseated, "mates", mates);
        changes_report(assembly, after, result);
        free(mated);
    }
    joints_free(&joints);
    free(moved);
    return result;
}

json_t *snap_assembly(Assembly *assembly, const SnapOptions *options, PairCache *cache, Job *job, Assembly **snapped,
                      Error *err) {
    if (!assembly_prepare(assembly, NEED_FEATURES | NEED_OBB, job, err)) {
        return NULL;
    }
    int count = assembly->components.count;
    bool *may_move = NEW(bool, count);
    for (int i = 0; i < (options->components ? options->components->count : count); i++) {
        may_move[options->components ? options->components->items[i] : i] = true;
    }
    for (int i = 0; i < options->fixed->count; i++) {
        may_move[options->fixed->items[i]] = false;
    }
    Snapper snapper = {{assembly, cache, options->reach, options->reach / 2, assembly_poses(assembly), NEW(bool, count),
                        NEW(IntArray, count)},
                       count,
                       job,
                       err,
                       .seats = NEW(Seat, count),
                       .may_move = may_move};
    bool found = find_neighbours(&snapper);
    pair_cache_expect(cache, snapper.pairs.count);
    if (options->components) {
        memcpy(snapper.scene.loose, may_move, (size_t)count * sizeof(bool));
    }
    json_t *result = NULL;
    if (found && (options->components || snap_choose_loose(&snapper)) && snap_turn_all(&snapper) &&
        snap_shift_all(&snapper) && snap_reseat(&snapper) && snap_withdraw(&snapper)) {
        result = finish(&snapper, assembly, snapped);
    }
    for (int c = 0; c < count; c++) {
        free(snapper.scene.near[c].items);
    }
    free(snapper.pairs.items);
    buckets_free(&snapper.pairs_of);
    free(snapper.order.items);
    free(snapper.work.items);
    free(snapper.seats);
    free(snapper.scene.near);
    free(snapper.scene.loose);
    free(snapper.scene.poses);
    free(may_move);
    return result;
}
