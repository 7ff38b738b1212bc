// Rough poses for a colour, from the hulls of many parts at many turns.
#include "base/random.h"
#include "locate/view_hull.h"
#include "locate/view_search.h"

enum { ROUGH_PROBES = 48, SECOND_PROBES = 192, FREE_TURNS = 192, BATCH = 32 };

typedef struct {
    const Evidence *evidence;
    const Proposing *proposing;
    int most;
    Picks *by_model;
    int first; // of the present batch
} Proposer;

static void judge(const Proposer *proposer, Pick pick, double misfit, Picks *found) {
    for (int i = most_of(found->count - 8, 0); i < found->count; i++) {
        if (vec_distance(found->items[i].pose.translation, pick.pose.translation) < proposer->evidence->scene->pixel &&
            picks_agree(&found->items[i], &pick, proposer->evidence->scene->pixel)) {
            return;
        }
    }
    const double per_misfit = 0.08;
    pick.cost = isinf(misfit) ? INFINITY
                              : per_misfit * misfit +
                                    evidence_cost(proposer->evidence, &pick, ROUGH_PROBES, proposer->proposing->limit);
    if (pick.cost < proposer->proposing->limit) {
        PUSH(*found, pick);
    }
}

// A part that is longer than what shows of it may show either end, or its middle.
static void try_turn(const Proposer *proposer, const ViewModel *model, Mat3 turn, Picks *found) {
    const Evidence *evidence = proposer->evidence;
    bool turning = !proposer->proposing->frames;
    Pick middle = {model, rigid_taking(turn, box_centre(model->box), evidence->centre)};
    Extremes extremes;
    extremes.model = NULL;
    double misfit = hull_fit(evidence, &middle, &extremes, evidence->width / 3, turning);
    judge(proposer, middle, misfit, found);
    if (isinf(misfit) || misfit < 0.1) {
        return;
    }
    Vec3 slack = hull_slack(evidence, &middle, &extremes);
    int longest = vec_largest_axis(slack);
    for (int cell = 0; cell < 27; cell++) {
        const int way[3] = {cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1};
        bool wanted = cell != 13;
        Vec3 shift;
        for (int k = 0; k < 3; k++) {
            bool loose = slack.at[k] > 3 * evidence->scene->pixel + 0.1 * evidence->width;
            wanted = wanted && (!way[k] || (loose && (k == longest || (proposer->proposing->hidden && !turning))));
            shift.at[k] = way[k] * lesser(slack.at[k], box_size(model->box).at[k]) / 2;
        }
        if (wanted) {
            Pick end = {model,
                        rigid_taking(middle.pose.rotation, vec_add(box_centre(model->box), shift), evidence->centre)};
            judge(proposer, end, hull_fit(evidence, &end, &extremes, evidence->width / 8, turning), found);
        }
    }
}

static Mat3 random_turn(Random *random) {
    Vec3 ways[2];
    for (int i = 0; i < 2; i++) {
        double z = random_between(random, -1, 1);
        double angle = random_between(random, 0, 2 * M_PI);
        ways[i] = vec(sqrt(1 - z * z) * cos(angle), sqrt(1 - z * z) * sin(angle), z);
    }
    return rotation_frame(ways[0], ways[1]);
}

static void propose_model(void *context, int in_batch) {
    const Proposer *proposer = context;
    const int index = proposer->first + in_batch;
    const Proposing *proposing = proposer->proposing;
    const Evidence *evidence = proposer->evidence;
    const ViewModel *model = proposing->only ? proposing->only : &evidence->scene->models[index];
    Picks *found = &proposer->by_model[index];
    double size = 2 * box_radius(model->box);
    if (size < 0.8 * evidence->width - 2 * evidence->scene->pixel ||
        (!proposing->frames && !proposing->hidden && size > 3 * evidence->width)) {
        return;
    }
    for (int i = 0; proposing->frames && i < proposing->frames->count * model->turns.count; i++) {
        try_turn(
            proposer, model,
            mat_multiply(proposing->frames->items[i / model->turns.count], model->turns.items[i % model->turns.count]),
            found);
    }
    Random random = {(uint64_t)(2 * index + proposing->hidden)};
    for (int i = 0; !proposing->frames && i < FREE_TURNS * (model->turns.count + 2) / (QUARTER_TURNS + 2); i++) {
        try_turn(proposer, model, random_turn(&random), found);
    }
    picks_keep_best(found, 2 * proposer->most, 2 * evidence->scene->pixel);
}

typedef struct {
    const Evidence *evidence;
    Pick *picks;
} Judging;

static void judge_again(void *context, int index) {
    const Judging *judging = context;
    Pick *pick = &judging->picks[index];
    pick->cost = 0.2 * pick->cost + 0.8 * evidence_cost(judging->evidence, pick, SECOND_PROBES, INFINITY);
}

Picks view_propose(const Evidence *evidence, const Proposing *proposing, int most) {
    int count = proposing->only ? 1 : evidence->scene->model_count;
    Proposer proposer = {evidence, proposing, most, NEW(Picks, count)};
    for (; proposer.first < count && view_scene_goes_on(evidence->scene); proposer.first += BATCH) {
        parallel_for(least_of(BATCH, count - proposer.first), propose_model, &proposer);
    }
    Picks all = {0};
    for (int m = 0; m < count; m++) {
        for (int i = 0; i < proposer.by_model[m].count; i++) {
            PUSH(all, proposer.by_model[m].items[i]);
        }
        free(proposer.by_model[m].items);
    }
    free(proposer.by_model);
    picks_keep_best(&all, 6 * most, 0);
    parallel_for(all.count, judge_again, &(Judging){evidence, all.items});
    picks_keep_best(&all, most, 0);
    return all;
}
