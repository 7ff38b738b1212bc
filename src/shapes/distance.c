// The distances that samples give.
#include "shapes/distance.h"

enum { RUNS = 8, FINE_MESH = 8192 }; // the runs are for each side

typedef struct {
    Furthest furthest;
    double sum, weight;
} Tally;

// From the middle of a hollow every face is about as near, so that each query tries them all. A speck that is so far
// from a fine mesh has much the same distance all over, and few points do.
static int point_count(const Pairing *pairing, int side, const Surface *other, Level level) {
    const Shape *own = pairing->of[side];
    double far = 20 * own->solid->radius;
    bool speck = level > LEVEL_128 && other->mesh->faces.count >= FINE_MESH &&
                 far < pairing->of[!side]->solid->radius &&
                 surface_nearest(other, pairing->across[side].translation, far).face < 0;
    return own->lattice.counts[speck ? LEVEL_128 : level];
}

static Tally tally_run(const Pairing *pairing, int side, const Surface *other, int first, int end) {
    const Lattice *lattice = &pairing->of[side]->lattice;
    Tally tally = {{0, side, lattice->points[0]}};
    for (int i = first; i < end; i++) {
        double distance =
            surface_nearest(other, rigid_apply(pairing->across[side], lattice->points[i]), INFINITY).distance;
        tally.sum += lattice->weights[i] * distance;
        tally.weight += lattice->weights[i];
        if (distance > tally.furthest.distance) {
            tally.furthest = (Furthest){distance, side, lattice->points[i]};
        }
    }
    return tally;
}

// Each side has `runs` tallies.
static Sampled summed(const Tally *tallies, int runs) {
    Sampled all = {tallies[0].furthest};
    for (int side = 0; side < 2; side++) {
        Tally whole = {0};
        for (int run = 0; run < runs; run++, tallies++) {
            whole.sum += tallies->sum;
            whole.weight += tallies->weight;
            all.furthest = tallies->furthest.distance > all.furthest.distance ? tallies->furthest : all.furthest;
        }
        all.chamfer += whole.sum / whole.weight / 2;
    }
    return all;
}

Sampled distance_sampled(const Pairing *pairing, Level level, const Surface *const surfaces[2]) {
    Tally tallies[2];
    for (int side = 0; side < 2; side++) {
        const Surface *other = surfaces ? surfaces[!side] : pairing->of[!side]->surface;
        tallies[side] = tally_run(pairing, side, other, 0, point_count(pairing, side, other, level));
    }
    return summed(tallies, 1);
}

typedef struct {
    const Pairing *pairing;
    Tally tallies[2 * RUNS];
} Runs;

static void tally_one(void *context, int index) {
    Runs *runs = context;
    int side = index / RUNS;
    int run = index % RUNS;
    const Surface *other = runs->pairing->of[!side]->surface;
    int count = point_count(runs->pairing, side, other, LEVEL_ALL);
    runs->tallies[index] = tally_run(runs->pairing, side, other, count * run / RUNS, count * (run + 1) / RUNS);
}

Sampled distance_chamfer(const Pairing *pairing) {
    Runs runs = {pairing};
    pairing_for(pairing, "sampling distances", 2 * RUNS, tally_one, &runs);
    return summed(runs.tallies, RUNS);
}
