#include "assembly/joints.h"

typedef struct {
    const Assembly *assembly;
    FitReach reach;
    Joint *joints;
} JointSearch;

static void fit_pair(void *context, int index) {
    JointSearch *search = context;
    Joint *joint = &search->joints[index];
    fits_between(search->assembly, joint->a, joint->b, search->reach, &joint->fits);
}

bool joints_find(const Assembly *assembly, FitReach reach, Job *job, Joints *joints, Error *err) {
    if (!assembly_prepare(assembly, NEED_FEATURES, job, err)) {
        return false;
    }
    Neighbours neighbours = neighbours_create(assembly);
    IndexPairs near = neighbours_pairs(&neighbours, greater(reach.plane, reach.axis) + DEFAULT_TOLERANCE, NULL);
    neighbours_free(&neighbours);
    if (!pairs_are_all(&near, err)) {
        free(near.items);
        return false;
    }
    *joints = (Joints){NEW(Joint, near.count), 0, near.count};
    for (int i = 0; i < near.count; i++) {
        joints->items[i] = (Joint){near.items[i].a, near.items[i].b};
    }
    bool ok =
        job_for(job, "fitting features", near.count, fit_pair, &(JointSearch){assembly, reach, joints->items}, err);
    for (int i = 0; i < near.count; i++) {
        if (joints->items[i].fits.count) {
            joints->items[joints->count++] = joints->items[i];
        }
    }
    free(near.items);
    if (!ok) {
        joints_free(joints);
    }
    return ok;
}

void joints_free(Joints *joints) {
    for (int i = 0; i < joints->count; i++) {
        free(joints->items[i].fits.items);
    }
    free(joints->items);
    *joints = (Joints){0};
}

// Mixes the two, since one plate may be an end of every mate.
static int pair_key(int a, int b, int keys) { return (int)(((long)a + b + 1000003L * abs(a - b)) % keys); }

int joints_write(const Joints *joints, Assembly *assembly) {
    int count_before = assembly->mates.count;
    int *keys = NEW(int, count_before);
    for (int m = 0; m < count_before; m++) {
        const int *ends = assembly->mates.items[m].ends;
        keys[m] = pair_key(ends[0], ends[1], count_before + 1);
    }
    Buckets declared = buckets_create(keys, count_before, count_before + 1);
    for (int i = 0; i < 2 * joints->count; i++) {
        const Joint *joint = &joints->items[i / 2];
        const Fit *fit = fits_best(&joint->fits, i % 2 ? MATE_COINCIDENT : MATE_CONCENTRIC);
        int key = pair_key(joint->a, joint->b, count_before + 1);
        for (int k = 0; fit && k < buckets_size(&declared, key); k++) {
            const Mate *mate = &assembly->mates.items[buckets_at(&declared, key)[k]];
            fit = mate->type == fit->type && mate_joins(mate, joint->a, joint->b) ? NULL : fit;
        }
        if (fit) {
            assembly_add_mate(assembly, (int[]){joint->a, joint->b}, mate_type_name(fit->type), fit->features[0]->id,
                              fit->features[1]->id);
        }
    }
    buckets_free(&declared);
    free(keys);
    return assembly->mates.count - count_before;
}
