#include "locate/mesh_guess.h"

enum { MOST_AXES = 2, WITNESSES = 32, LEAST_WITNESSES = 3, STEPS = 90, PEAKS = 4, SETTLING_ROUNDS = 4 };

static const double LEAST_LEAN = 0.3;     // a coarse cylinder's facets lean less about its axis
static const double CONTACT_WEIGHT = 0.4; // beside the reference's own surface

typedef struct {
    Trial *trial;
    Pose pose;
    const Poses *neighbours;
    Vec3 origin, axis;           // in the reference's frame, like the witnesses
    Sample witnesses[WITNESSES]; // the samples that a spin moves off their surface
    int count;
} Spinner;

static Vec3 velocity_of(const Spinner *spinner, const Sample *sample) {
    return vec_cross(spinner->axis, vec_sub(sample->point, spinner->origin));
}

static Rigid spin_by(const Spinner *spinner, double spin) {
    return rigid_taking(rotation_about(spinner->axis, spin), spinner->origin, spinner->origin);
}

static void choose_witnesses(Spinner *spinner) {
    const Samples *samples = &spinner->trial->skins->parts[spinner->pose.part].samples;
    for (int i = 0; i < samples->count && spinner->count < WITNESSES; i++) {
        Sample sample = sample_moved(&samples->items[i], &spinner->pose.motion);
        Vec3 velocity = velocity_of(spinner, &sample);
        if (fabs(vec_dot(velocity, sample.normal)) > LEAST_LEAN * vec_length(velocity)) {
            spinner->witnesses[spinner->count++] = sample;
        }
    }
}

// The way from the sample to the reference's surface, or else to a face of a neighbour that it could touch. Returns how
// much that counts: 0 if there is neither.
static double find_partner(const Spinner *spinner, const Sample *sample, double tolerance, Vec3 *gap) {
    const Skins *skins = spinner->trial->skins;
    Nearest nearest = skin_match(&skins->reference, sample, tolerance);
    *gap = vec_sub(nearest.point, sample->point);
    spinner->trial->work += 1 + spinner->neighbours->count / 4;
    double weight = nearest.face >= 0;
    for (int i = 0; i < spinner->neighbours->count && weight == 0; i++) {
        const Pose *other = &spinner->neighbours->items[i];
        Rigid back = rigid_inverse(other->motion);
        Sample opposite = sample_reversed(sample_moved(sample, &back));
        nearest = skin_match(&skins->parts[other->part], &opposite, tolerance);
        *gap = mat_apply(other->motion.rotation, vec_sub(nearest.point, opposite.point));
        weight = nearest.face >= 0 ? CONTACT_WEIGHT : 0;
    }
    return weight;
}

// How well the witnesses meet something at a spin that may be off by `doubt`, and in `mend` by how much it is off.
static double score_spin(const Spinner *spinner, double spin, double doubt, double *mend) {
    Rigid motion = spin_by(spinner, spin);
    double tolerance = skins_tolerance(spinner->trial->skins, spinner->pose.part);
    double score = 0;
    double sums[2] = {0};
    for (int i = 0; i < spinner->count; i++) {
        Sample sample = sample_moved(&spinner->witnesses[i], &motion);
        double rate = vec_dot(velocity_of(spinner, &sample), sample.normal);
        double reach = tolerance + 2 * doubt * fabs(rate);
        Vec3 gap;
        double weight = find_partner(spinner, &sample, reach, &gap);
        if (weight > 0) {
            score += weight * reach / (reach + vec_length(gap));
            sums[0] += weight * rate * vec_dot(gap, sample.normal);
            sums[1] += weight * rate * rate;
        }
    }
    *mend = sums[1] > 0 ? sums[0] / sums[1] : 0;
    return score;
}

static void scan(Spinner *spinner) {
    const double step = 2 * M_PI / STEPS;
    double scores[STEPS];
    double mend;
    for (int i = 0; i < STEPS; i++) {
        scores[i] = score_spin(spinner, i * step, step, &mend);
    }
    Ranked peaks[STEPS];
    int count = 0;
    for (int i = 0; i < STEPS; i++) {
        if (scores[i] > scores[(i + STEPS - 1) % STEPS] && scores[i] >= scores[(i + 1) % STEPS]) {
            peaks[count++] = (Ranked){-scores[i], i};
        }
    }
    ranked_sort(peaks, count);
    for (int i = 0; i < count && i < PEAKS; i++) {
        double spin = peaks[i].index * step;
        for (int round = 0; round < SETTLING_ROUNDS; round++) {
            score_spin(spinner, spin, step / (1 + round), &mend);
            spin += clamped(mend, -step, step);
        }
        Pose pose = {spinner->pose.part, rigid_compose(spin_by(spinner, spin), spinner->pose.motion)};
        trial_offer(spinner->trial, pose, 0);
    }
}

static bool is_coaxial(const Anchor *a, const Anchor *b) {
    Vec3 place = anchor_sees(a, b->origin);
    return fabs(vec_dot(a->axes.row[2], b->axes.row[2])) > 0.999 && hypot(place.x, place.y) < 0.02 * a->size;
}

void guess_from_spins(Trial *trial, Pose pose, const Poses *neighbours) {
    const Skin *skin = &trial->skins->parts[pose.part];
    AnchorRange arcs = anchors_arcs(&skin->anchors);
    const Anchor *axes[MOST_AXES] = {0};
    for (int k = 0; k < MOST_AXES && !skin->round; k++) {
        for (const Anchor *arc = arcs.first; arc < arcs.end; arc++) {
            if ((!k || !is_coaxial(axes[0], arc)) && (!axes[k] || anchor_length(arc) > anchor_length(axes[k]))) {
                axes[k] = arc;
            }
        }
        if (!axes[k]) {
            break;
        }
        Spinner spinner = {trial, pose, neighbours, rigid_apply(pose.motion, axes[k]->origin),
                           mat_apply(pose.motion.rotation, axes[k]->axes.row[2])};
        choose_witnesses(&spinner);
        if (spinner.count >= LEAST_WITNESSES) {
            scan(&spinner);
        }
    }
    trial_decide(trial);
}
