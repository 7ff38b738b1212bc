// Which components look unseated.
#include "assembly/joints.h"
#include "assembly/snap_stages.h"
#include "base/groups.h"

static bool is_doubtful(const Snapper *snapper, int component) {
    return snapper->may_move[component] && component_at(snapper->scene.assembly, component)->by_hand;
}

// A bolt's head may lie exactly on its plate while the shank misses the hole.
static bool is_beside_its_hole(const Snapper *snapper, int component) {
    return is_doubtful(snapper, component) && !snapper->seats[component].axes &&
           snap_seat_with_overlaps(&snapper->scene, component).depth > 0;
}

static int largest_component(const Assembly *assembly) {
    int largest = 0;
    for (int c = 1; c < assembly->components.count; c++) {
        if (vec_length(part_obb(component_part(assembly, c))->size) >
            vec_length(part_obb(component_part(assembly, largest))->size)) {
            largest = c;
        }
    }
    return largest;
}

static bool is_from_document(const Snapper *snapper, int component) {
    return is_doubtful(snapper, component) &&
           component_at(snapper->scene.assembly, component)->by_hand == HAND_DOCUMENT;
}

// A whole document may be right as it is, with gaps by design and a few parts that overlap. A rough one has both.
static bool document_is_rough(const Snapper *snapper, const bool *suspect) {
    int balance = 0;
    bool overlaps = false;
    for (int c = 0; c < snapper->count; c++) {
        if (is_from_document(snapper, c)) {
            balance += suspect[c] ? 1 : -1;
            overlaps = overlaps || (suspect[c] && snap_seat_with_overlaps(&snapper->scene, c).depth > 0);
        }
    }
    return balance > 0 && overlaps;
}

// A caller's rough poses are square, and share round numbers: parts then fit each other exactly, all in the wrong
// place. So those that were placed by hand are loose unless a chain of exact fits ties them to the rest.
static bool loosen_untied(Snapper *snapper) {
    const Assembly *assembly = snapper->scene.assembly;
    int doubtful = 0;
    for (int c = 0; c < snapper->count; c++) {
        doubtful += is_doubtful(snapper, c) && !snapper->scene.loose[c];
    }
    Joints joints = {0};
    if (!doubtful || !joints_find(assembly, FIT_EXACT, snapper->job, &joints, snapper->err)) {
        joints_free(&joints);
        return !doubtful;
    }
    int *groups = groups_create(snapper->count);
    for (const Joint *joint = joints.items; joint < joints.items + joints.count; joint++) {
        groups_join(groups, joint->a, joint->b);
    }
    bool *tied = NEW(bool, snapper->count); // by group
    bool any = false;
    for (int c = 0; c < snapper->count; c++) {
        if (!is_doubtful(snapper, c)) {
            any = tied[groups_find(groups, c)] = true;
        }
    }
    int largest = largest_component(assembly);
    if (!any) {
        tied[groups_find(groups, largest)] = true;
    }
    bool *suspect = NEW(bool, snapper->count);
    for (int c = 0; c < snapper->count; c++) {
        suspect[c] = !tied[groups_find(groups, c)] || (c != largest && is_beside_its_hole(snapper, c));
    }
    bool rough = document_is_rough(snapper, suspect);
    for (int c = 0; c < snapper->count; c++) {
        snapper->scene.loose[c] = snapper->scene.loose[c] || (suspect[c] && (rough || !is_from_document(snapper, c)));
    }
    free(suspect);
    free(tied);
    free(groups);
    joints_free(&joints);
    return true;
}

static void weigh_seat(void *context, int index) {
    Snapper *snapper = context;
    int component = snapper->work.items[index];
    snapper->seats[component] = snap_seat_at(&snapper->scene, component, snapper->scene.poses[component]);
}

// A ball in its race or a cam has no face or axis to share, yet touches without running into anything.
static bool rests_cleanly(const SnapScene *scene, int component) {
    int touches = 0;
    for (int i = 0; i < scene->near[component].count; i++) {
        PairStatus status = pair_status(scene->cache, snap_placed(scene, component),
                                        snap_placed(scene, scene->near[component].items[i]));
        if (status == PAIR_CONFLICT) {
            return false;
        }
        touches += status == PAIR_CONTACT;
    }
    return touches > 1; // one touch can be chance
}

// Whether some neighbour's axes are square to the component's, to far better than any guess would be.
static bool is_square(const SnapScene *scene, int component) {
    Mat3 own = mat_multiply(scene->poses[component].rotation,
                            part_solid(component_part(scene->assembly, component))->to_part.rotation);
    for (int i = 0; i < 9 * scene->near[component].count; i++) {
        Placed other = snap_placed(scene, scene->near[component].items[i / 9]);
        Vec3 axis = mat_apply(other.pose.rotation, mat_column(part_solid(other.part)->to_part.rotation, i % 3));
        if (fabs(vec_dot(mat_column(own, i / 3 % 3), axis)) > 1 - 1e-9) {
            return true;
        }
    }
    return false;
}

// A part that is square to a neighbour was placed with care. It is loose only if much of the assembly is.
static void judge_loose(void *context, int index) {
    Snapper *snapper = context;
    int c = snapper->work.items[index];
    snapper->scene.loose[c] = snapper->seats[c].merit == 0 &&
                              (!is_square(&snapper->scene, c) || snapper->mostly_rough) &&
                              !rests_cleanly(&snapper->scene, c);
}

bool snap_choose_loose(Snapper *snapper) {
    snap_list_work(snapper, snapper->may_move);
    bool ok = job_for(snapper->job, "weighing seats", snapper->work.count, weigh_seat, snapper, snapper->err);
    int unseated = 0;
    for (int i = 0; i < snapper->work.count; i++) {
        unseated += snapper->seats[snapper->work.items[i]].merit == 0;
    }
    snapper->mostly_rough = 2 * unseated > snapper->work.count;
    return ok &&
           job_for(snapper->job, "finding loose parts", snapper->work.count, judge_loose, snapper, snapper->err) &&
           loosen_untied(snapper);
}
