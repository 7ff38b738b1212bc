// Turns the loose parts one after another, outward from those that stay.
#include "assembly/snap_stages.h"
#include "assembly/snap_turn.h"
#include "base/tournament.h"

typedef struct {
    const Snapper *snapper;
    double *affinity; // by pair: how much the two seem to belong together
    bool *turned;
    double *pull; // by component: the affinity to those that are turned right
    Tournament next;
} Growth;

static void weigh_pair(void *context, int index) {
    Growth *growth = context;
    const Snapper *snapper = growth->snapper;
    const SnapScene *scene = &snapper->scene;
    IndexPair pair = snapper->pairs.items[index];
    if (!scene->loose[pair.a] && !scene->loose[pair.b]) {
        return;
    }
    Placed a = snap_placed(scene, pair.a);
    Placed b = snap_placed(scene, pair.b);
    FitReach reach =
        rough_reach(part_solid(a.part)->radius > part_solid(b.part)->radius ? a.part : b.part, scene->reach);
    Fits fits = {0};
    fits_of_parts(a, b, reach, &fits);
    for (const Fit *fit = fits.items; fit < fits.items + fits.count; fit++) {
        growth->affinity[index] +=
            squared(fit_weight(fit)) / (1 + squared(4 * (fabs(fit->offset) + greater(fit->apart, 0)) / reach.plane));
    }
    free(fits.items);
}

// Next is the one that is drawn most to those before it; where none is, the largest starts a group as it stands.
static void update_claim(Growth *growth, int c) {
    tournament_set(&growth->next, c,
                   growth->turned[c]     ? -INFINITY
                   : growth->pull[c] > 0 ? growth->pull[c]
                                         : -1 / part_solid(component_part(growth->snapper->scene.assembly, c))->area);
}

static void spread_from(Growth *growth, int component) {
    growth->turned[component] = true;
    update_claim(growth, component);
    for (int i = 0; i < buckets_size(&growth->snapper->pairs_of, component); i++) {
        int pair = buckets_at(&growth->snapper->pairs_of, component)[i] / 2;
        int other = growth->snapper->pairs.items[pair].a + growth->snapper->pairs.items[pair].b - component;
        growth->pull[other] += growth->affinity[pair];
        update_claim(growth, other);
    }
}

// The neighbours that are not yet turned have no vote, but they can tell against a turn.
static bool turn_tears(const SnapScene *scene, int component, Mat3 rotation) {
    if (rotation_distance(rotation, scene->poses[component].rotation) < 1e-6) {
        return false;
    }
    Placed *neighbours = snap_neighbours(scene, component);
    bool tears = snap_spin_tears(snap_placed(scene, component), neighbours, scene->near[component].count, scene->reach,
                                 rotation);
    free(neighbours);
    return tears;
}

bool snap_turn_all(Snapper *snapper) {
    SnapScene *scene = &snapper->scene;
    Growth growth = {snapper, NEW(double, snapper->pairs.count), NEW(bool, snapper->count), NEW(double, snapper->count),
                     tournament_create(snapper->count)};
    bool ok = job_for(snapper->job, "finding near fits", snapper->pairs.count, weigh_pair, &growth, snapper->err);
    for (int c = 0; c < snapper->count; c++) {
        update_claim(&growth, c);
        if (!scene->loose[c]) {
            spread_from(&growth, c);
        }
    }
    ARRAY(Placed) bases = {0};
    for (int c; ok && (c = tournament_winner(&growth.next)) >= 0; ok = job_continues(snapper->job, snapper->err)) {
        bases.count = 0;
        for (int i = 0; i < buckets_size(&snapper->pairs_of, c); i++) {
            int pair = buckets_at(&snapper->pairs_of, c)[i] / 2;
            int other = snapper->pairs.items[pair].a + snapper->pairs.items[pair].b - c;
            if (growth.turned[other] && growth.affinity[pair] > 0.02 * growth.pull[c]) {
                PUSH(bases, snap_placed(scene, other));
            }
        }
        Turns turns = snap_turns(snap_placed(scene, c), bases.items, bases.count, scene->reach);
        if (turns.count && !turn_tears(scene, c, turns.rotations[0])) {
            scene->poses[c] = snap_turned(scene, c, turns.rotations[0]);
        }
        if (growth.pull[c] > 0) {
            PUSH(snapper->order, c);
        }
        spread_from(&growth, c);
    }
    free(bases.items);
    tournament_free(&growth.next);
    free(growth.pull);
    free(growth.turned);
    free(growth.affinity);
    return ok;
}
