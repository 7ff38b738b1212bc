#include "locate/mesh_rest.h"

#include "assembly/report.h"
#include "base/groups.h"

static const double LEAST_LISTED_WIDTH = 25; // tolerances

static int *group_patches(const Choice *choice) {
    const Solid *solid = choice->skins->reference.solid;
    const int *patch_of = solid->patches.of_face;
    int *groups = groups_create(solid->patches.count);
    for (int edge = 0; edge < 3 * solid->shells.given_faces; edge++) {
        int across = solid->shells.across[edge];
        if (across >= 0 && choice->unexplained[patch_of[edge / 3]] > 0 &&
            choice->unexplained[patch_of[across / 3]] > 0) {
            groups_join(groups, patch_of[edge / 3], patch_of[across / 3]);
        }
    }
    return groups;
}

static int compare_stretches(const void *left, const void *right) {
    const Stretch *a = left;
    const Stretch *b = right;
    return a->area != b->area ? COMPARE(b->area, a->area) : COMPARE(a->samples.items[0], b->samples.items[0]);
}

Rest rest_find(const Choice *choice) {
    const Samples *samples = &choice->skins->reference.samples;
    int patch_count = choice->skins->reference.solid->patches.count;
    int *groups = group_patches(choice);
    Rest rest = {.of_patch = NEW_UNSET(int, patch_count)};
    RESERVE(rest.stretches, 1);
    memset(rest.of_patch, -1, sizeof(int) * (size_t)patch_count);
    for (int i = 0; i < samples->count; i++) {
        if (!choice->claimants[i] && samples->items[i].area > 0) {
            int *own = &rest.of_patch[groups_find(groups, samples->items[i].patch)];
            if (*own < 0) {
                *own = rest.stretches.count;
                PUSH(rest.stretches, (Stretch){0});
            }
            PUSH(rest.stretches.items[*own].samples, i);
            rest.stretches.items[*own].area += samples->items[i].area;
        }
    }
    SORT(rest.stretches.items, rest.stretches.count, compare_stretches);
    for (int s = 0; s < rest.stretches.count; s++) {
        const IntArray *members = &rest.stretches.items[s].samples;
        for (int i = 0; i < members->count; i++) {
            rest.of_patch[samples->items[members->items[i]].patch] = s;
        }
    }
    free(groups);
    return rest;
}

void rest_free(Rest *rest) {
    for (int i = 0; i < rest->stretches.count; i++) {
        free(rest->stretches.items[i].samples.items);
    }
    free(rest->stretches.items);
    free(rest->of_patch);
}

void stretch_draw(const Stretch *stretch, const Skin *reference, double share, Random *random, Spot *spot) {
    const Sample *samples = reference->samples.items;
    int count = stretch->samples.count;
    Vec3 centre = samples[stretch->samples.items[random_below(random, count)]].point;
    Ranked *nearest = NEW(Ranked, count);
    for (int i = 0; i < count; i++) {
        nearest[i] =
            (Ranked){vec_distance2(samples[stretch->samples.items[i]].point, centre), stretch->samples.items[i]};
    }
    ranked_sort(nearest, count);
    int order[SPOT_SAMPLES];
    random_order(random, order, SPOT_SAMPLES);
    spot->area = share * stretch->area;
    double passed = 0;
    for (int drawn = 0, at = 0; drawn < SPOT_SAMPLES; drawn++) {
        double wanted = share * stretch->area * (drawn + 0.5) / SPOT_SAMPLES;
        for (; at + 1 < count && passed + samples[nearest[at].index].area < wanted; at++) {
            passed += samples[nearest[at].index].area;
        }
        spot->samples[order[drawn]] = samples[nearest[at].index];
    }
    free(nearest);
}

static json_t *describe_stretch(const Skin *reference, const Stretch *stretch) {
    Box box = box_empty();
    Vec3 centre = vec(0, 0, 0);
    for (int i = 0; i < stretch->samples.count; i++) {
        const Sample *sample = &reference->samples.items[stretch->samples.items[i]];
        Vec3 point = rigid_apply(reference->solid->to_part, sample->point);
        box = box_with(box, point);
        centre = vec_step(centre, point, sample->area / stretch->area);
    }
    return json_pack("{s:o, s:o, s:o}", "area", json_rounded(stretch->area), "center", json_vector(centre), "bounds",
                     json_box(box));
}

json_t *rest_describe(const Choice *choice) {
    const Skin *reference = &choice->skins->reference;
    Rest rest = rest_find(choice);
    json_t *rows = json_array();
    double area = 0;
    for (int i = 0; i < rest.stretches.count; i++) {
        area += rest.stretches.items[i].area;
        if (rest.stretches.items[i].area >= squared(LEAST_LISTED_WIDTH * reference->tolerance)) {
            json_push(rows, describe_stretch(reference, &rest.stretches.items[i]));
        }
    }
    rest_free(&rest);
    return json_pack("{s:o, s:o, s:o}", "unexplained_area", json_rounded(area), "unexplained_share",
                     json_rounded(area > 0 ? area / reference->solid->area : 0), "unexplained", rows);
}
