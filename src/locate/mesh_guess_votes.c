#include "geometry/icp.h"
#include "locate/mesh_guess.h"

enum { LENGTH_STEPS = 24, ANGLE_STEPS = 12, KEYS = LENGTH_STEPS * ANGLE_STEPS * ANGLE_STEPS * ANGLE_STEPS };
enum { PAIRS = AREA_SAMPLES * AREA_SAMPLES };
enum { SPIN_STEPS = 30, MOST_PARTS = 12, VOTERS = 3, PEAKS = 3, FIT_ROUNDS = 24 };

static const double LEAST_PAIRED_SHARE = 0.3;

// Every ordered pair of a part's samples, by what a motion leaves unchanged.
typedef struct {
    const Sample *samples[AREA_SAMPLES];
    int count;
    double diameter;
    Buckets by_key;
    float *spins; // by pair: where the second lies about the first one's normal
} PairTable;

static Mat3 axes_at(const Sample *sample) { return rotation_frame(sample->normal, vec_perpendicular(sample->normal)); }

// Right angles and straight ones fall in the middle of a step.
static int angle_step(double cosine) {
    static const double limits[] = {0.985, 0.924, 0.793, 0.609, 0.383, 0.13, -0.13, -0.383, -0.609, -0.793, -0.95};
    int step = 0;
    for (int i = 0; i < COUNT_OF(limits); i++) {
        step += cosine < limits[i];
    }
    return step;
}

// -1 for a pair that is too long, or that lies in one plane and so says nothing.
static int pair_key(const Sample *a, const Sample *b, Mat3 axes, double diameter, float *spin) {
    Vec3 apart = vec_sub(b->point, a->point);
    double length = vec_length(apart);
    if (length >= diameter || length == 0 || a->patch == b->patch) {
        return -1;
    }
    *spin = atan2f((float)vec_dot(axes.row[1], apart), (float)vec_dot(axes.row[0], apart));
    int key = (int)(LENGTH_STEPS * length / diameter);
    key = key * ANGLE_STEPS + angle_step(vec_dot(a->normal, apart) / length);
    key = key * ANGLE_STEPS + angle_step(vec_dot(b->normal, apart) / length);
    return key * ANGLE_STEPS + angle_step(vec_dot(a->normal, b->normal));
}

static void table_fill(PairTable *table, const Skin *part) {
    for (int i = 0; i < part->samples.count && table->count < AREA_SAMPLES; i++) {
        if (part->samples.items[i].area > 0) {
            table->samples[table->count++] = &part->samples.items[i];
        }
    }
    int count = table->count;
    int *keys = NEW_UNSET(int, PAIRS);
    memset(keys, -1, sizeof(int) * PAIRS);
    table->spins = NEW(float, PAIRS);
    for (int a = 0; a < count; a++) {
        Mat3 axes = axes_at(table->samples[a]);
        for (int b = 0, pair = a * AREA_SAMPLES; b < count; b++, pair++) {
            keys[pair] = pair_key(table->samples[a], table->samples[b], axes, table->diameter, &table->spins[pair]);
        }
    }
    table->by_key = buckets_create(keys, PAIRS, KEYS);
    free(keys);
}

// Draws the spot onto the part, from the points within the part's reach of the voter. What is left of the spot may be
// other parts.
static void fit_and_offer(Trial *trial, const Spot *spot, const Sample *voter, Pose pose) {
    const Solid *solid = trial->skins->parts[pose.part].solid;
    Vec3 points[SPOT_SAMPLES];
    Vec3 normals[SPOT_SAMPLES];
    double tolerance = skins_tolerance(trial->skins, pose.part);
    Icp icp = {points,        0, normals, NULL, &solid->surface, 0.25 * solid->radius, tolerance + voter->sag.face, 0,
               tolerance / 20};
    for (int i = 0; i < SPOT_SAMPLES; i++) {
        if (vec_distance(spot->samples[i].point, pose.motion.translation) < 1.2 * solid->radius) {
            points[icp.count] = spot->samples[i].point;
            normals[icp.count++] = spot->samples[i].normal;
        }
    }
    IcpFit fit = {rigid_inverse(pose.motion)};
    for (int stage = 0; stage < 2; stage++) { // most starts are wrong, which a few rounds show
        icp.rounds = stage ? FIT_ROUNDS : FIT_ROUNDS / 6;
        fit = icp_fit(&icp, fit.motion);
        trial->work += (long)icp.count * icp.rounds;
        if (fit.paired < greater(6, LEAST_PAIRED_SHARE * icp.count) || fit.rms > 0.04 * solid->radius) {
            return;
        }
        icp.reach = greater(icp.least_reach, 4 * fit.rms);
    }
    trial_offer(trial, (Pose){pose.part, rigid_inverse(fit.motion)}, tolerance + 2 * fit.rms);
}

static void vote(Trial *trial, const PairTable *table, const Spot *spot, const Sample *voter, int part) {
    float votes[AREA_SAMPLES][SPIN_STEPS] = {0};
    Mat3 axes = axes_at(voter);
    for (int i = 0; i < SPOT_SAMPLES; i++) {
        float spin;
        int key = pair_key(voter, &spot->samples[i], axes, table->diameter, &spin);
        int size = key < 0 ? 0 : buckets_size(&table->by_key, key);
        float weight = 1 / sqrtf((float)size + 1); // a rare pair says more
        for (int k = 0; k < size; k++) {
            int pair = buckets_at(&table->by_key, key)[k];
            int step = (int)((spin - table->spins[pair] + 2 * M_PI) * (SPIN_STEPS / (2 * M_PI)) + 0.5);
            votes[pair / AREA_SAMPLES][step % SPIN_STEPS] += weight;
        }
        trial->work += 1 + size / 64;
    }
    for (int peak = 0; peak < PEAKS; peak++) {
        int sample = 0;
        int step = 0;
        for (int cell = 1; cell < table->count * SPIN_STEPS; cell++) {
            if (votes[cell / SPIN_STEPS][cell % SPIN_STEPS] > votes[sample][step]) {
                sample = cell / SPIN_STEPS;
                step = cell % SPIN_STEPS;
            }
        }
        if (votes[sample][step] < 1) {
            return;
        }
        votes[sample][step] = 0;
        Mat3 spun =
            mat_multiply(rotation_about(vec_axis(2), 2 * M_PI * step / SPIN_STEPS), axes_at(table->samples[sample]));
        Rigid motion =
            rigid_taking(mat_multiply(mat_transpose(axes), spun), table->samples[sample]->point, voter->point);
        fit_and_offer(trial, spot, voter, (Pose){part, motion});
    }
}

static void try_part(Trial *trial, const Spot *spot, int part) {
    const Skin *skin = &trial->skins->parts[part];
    PairTable table = {.diameter = 2 * skin->solid->radius};
    table_fill(&table, skin);
    trial->work += PAIRS / 8;
    for (int voter = 0; voter < VOTERS && !trial->settled; voter++) {
        vote(trial, &table, spot, &spot->samples[voter], part);
        trial_decide(trial);
    }
    buckets_free(&table.by_key);
    free(table.spins);
}

// Parts of about the spot's area come first, and before them those that anchors could not have found.
void guess_from_spot(Trial *trial, const Spot *spot) {
    const Skins *skins = trial->skins;
    ARRAY(Ranked) parts = {0};
    for (int part = 0; part < skins->part_count; part++) {
        const Skin *skin = &skins->parts[part];
        if (skin->samples.count && spot->area >= LEAST_SPOT_SHARE * skin->solid->area) {
            double ratio = log(spot->area / skin->solid->area);
            PUSH(parts, (Ranked){greater(2 * ratio, -ratio) + (skin->anchors.count > 0), part});
        }
    }
    ranked_sort(parts.items, parts.count);
    for (int i = 0; i < parts.count && i < MOST_PARTS && !trial->settled; i++) {
        try_part(trial, spot, parts.items[i].index);
    }
    free(parts.items);
}
