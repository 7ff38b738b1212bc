#include "locate/mesh_fit.h"

#include "geometry/icp.h"

#include <limits.h>

enum { GLANCE_SAMPLES = 32, POLISH_SAMPLES = 192, MOST_EXAMINED = 48, MOST_FOUND = 8 };

static const double MOST_STRAY_SHARE = 0.03; // sags are only estimates
static const double TWIN_AREA_SHARE = 2e-4;
static const double WHOLE_SHARE = 0.97;
static const double LEAST_PROMISE = 0.15; // of the best that has held

typedef struct {
    bool only_whole; // it gives up at the first sample that does not show
    int count, matched, strays;
    double fresh;         // the matches, with those on surface that is explained already counting for less
    double residual;      // the sum of `residual_of`
    double furthest;      // of the matches
    int flat;             // matches of flat faces,
    double flat_distance; // and the sum of their distances
} Tally;

void candidate_free(Candidate *candidate) {
    free(candidate->hidden.items);
    free(candidate->claims.items);
}

// From 0 to 1. It does not allow for sag, so that coarse parts gain nothing by being coarse.
static double residual_of(double distance, double tolerance) { return distance / (distance + 2 * tolerance); }

// Tries the part's first samples, and gives up once too many stray. The tally starts from zero. `hidden` may be NULL.
static bool tally_samples(Trial *trial, Pose pose, double play, int count, Tally *tally, IntArray *hidden) {
    const Skin *reference = &trial->skins->reference;
    const Samples *samples = &trial->skins->parts[pose.part].samples;
    double tolerance = skins_tolerance(trial->skins, pose.part);
    for (; tally->count < count && tally->count < samples->count; tally->count++) {
        Sample sample = sample_moved(&samples->items[tally->count], &pose.motion);
        Nearest nearest = skin_match(reference, &sample, tolerance + play);
        trial->work += nearest.face < 0 && !tally->only_whole ? 3 : 1;
        if (nearest.face >= 0) {
            int patch = skin_patch(reference, nearest.face);
            tally->matched++;
            tally->fresh += !trial->unexplained || (patch >= 0 && trial->unexplained[patch] > 0) ? 1 : 0.25;
            tally->residual += residual_of(nearest.distance, tolerance);
            tally->furthest = greater(tally->furthest, nearest.distance);
            if (sample.sag.face == 0 && skin_sag(reference, nearest.face).face == 0) {
                tally->flat++;
                tally->flat_distance += fabs(vec_dot(vec_sub(nearest.point, sample.point), sample.normal));
            }
        } else if (tally->only_whole) {
            return false;
        } else if (!skin_holds(reference, &sample, tolerance + play)) {
            if (++tally->strays > 1 + MOST_STRAY_SHARE * lesser(samples->count, 2 * tally->count)) {
                return false;
            }
        } else if (hidden && sample.area > 0) {
            PUSH(*hidden, tally->count);
        }
    }
    return tally->count > 0;
}

static bool is_exact(const Tally *tally, double tolerance) {
    return tally->matched == tally->count && tally->furthest < tolerance / 4;
}

// Fills in the guess unless the glance gives up. Returns whether it shows an exact fit.
static bool glance(Trial *trial, Guess *guess, bool only_whole) {
    const double tolerance = skins_tolerance(trial->skins, guess->pose.part);
    Tally tally = {only_whole};
    if (!tally_samples(trial, guess->pose, guess->play, GLANCE_SAMPLES, &tally, NULL)) {
        return false;
    }
    double share = greater(0.25, tally.matched + 0.5 - 2 * tally.strays - 0.2 * tally.residual) / tally.count;
    guess->promise = trial->skins->parts[guess->pose.part].solid->area * share * (tally.fresh + 0.5) / tally.count;
    guess->whole = tally.matched == tally.count;
    if (tally.flat_distance > tally.flat * tolerance / 10) { // the reference is noisy
        guess->play = greater(guess->play, 2 * tolerance);
    }
    return is_exact(&tally, tolerance);
}

bool trial_offer(Trial *trial, Pose pose, double play) {
    PUSH(trial->guesses, (Guess){pose, play});
    return glance(trial, &trial->guesses.items[trial->guesses.count - 1], true);
}

bool poses_coincide(const Skins *skins, Pose a, Pose b, long *work) {
    const Skin *from = &skins->parts[a.part];
    const Skin *to = &skins->parts[b.part];
    Rigid motion = rigid_relative(a.motion, b.motion);
    double tolerance = skins_tolerance(skins, a.part);
    if (vec_distance(rigid_apply(motion, from->centre), to->centre) > tolerance + 0.02 * from->solid->radius) {
        return false;
    }
    if (from == to && from->round) {
        Vec3 ends[2] = {from->round->origin,
                        vec_step(from->round->origin, from->round->axes.row[2], from->solid->radius)};
        if (vec_distance(rigid_apply(motion, ends[0]), ends[0]) + vec_distance(rigid_apply(motion, ends[1]), ends[1]) <
            tolerance) {
            return true;
        }
    }
    return skin_lands_on(from, to, motion, tolerance, work);
}

// Fits the samples that show. Flat faces count most, since curved ones lie where the meshing put them.
static Rigid polished(Trial *trial, Pose pose, double play) {
    const Skin *reference = &trial->skins->reference;
    const Samples *samples = &trial->skins->parts[pose.part].samples;
    double tolerance = skins_tolerance(trial->skins, pose.part);
    Vec3 points[POLISH_SAMPLES];
    Vec3 normals[POLISH_SAMPLES];
    double weights[POLISH_SAMPLES];
    Icp icp = {points, 0, normals, weights, &reference->solid->surface, .rounds = 4, .settled = tolerance / 50};
    for (int i = 0; i < samples->count && icp.count < POLISH_SAMPLES; i++) {
        Sample sample = sample_moved(&samples->items[i], &pose.motion);
        Nearest nearest = skin_match(reference, &sample, tolerance + play);
        if (nearest.face >= 0) {
            points[icp.count] = samples->items[i].point;
            normals[icp.count] = samples->items[i].normal;
            double doubt = sample.sag.face + skin_sag(reference, nearest.face).face + nearest.distance / 4;
            weights[icp.count++] = 1 / squared(tolerance / 10 + doubt);
            icp.reach = greater(icp.reach, nearest.distance + tolerance);
        }
    }
    trial->work += (long)(icp.rounds + 2) * POLISH_SAMPLES;
    return icp.count ? icp_fit(&icp, pose.motion).motion : pose.motion;
}

typedef struct {
    Trial *trial;
    Candidate *candidate;
    Rigid to_part;
    Box part_box;
    double tolerance;
} Claimer;

static void claim_sample(void *context, int index) {
    Claimer *claimer = context;
    Candidate *candidate = claimer->candidate;
    const Skins *skins = claimer->trial->skins;
    Sample sample = sample_moved(&skins->reference.samples.items[index], &claimer->to_part);
    if (!box_holds(claimer->part_box, sample.point)) {
        return;
    }
    const Skin *part = &skins->parts[candidate->pose.part];
    Nearest nearest = skin_match(part, &sample, claimer->tolerance);
    claimer->trial->work++;
    if (nearest.face >= 0) {
        PUSH(candidate->claims, index);
        candidate->claimed_area += sample.area;
        candidate->residual_area += sample.area * residual_of(nearest.distance, claimer->tolerance);
    }
}

static bool any_is_centred_at(AnchorRange arcs, Vec3 centre, double tolerance) {
    const Anchor *arc = arcs.first;
    while (arc < arcs.end && vec_distance(arc->origin, centre) > tolerance) {
        arc++;
    }
    return arc < arcs.end;
}

// Facets hide a small difference of radius, but their corners lie on the true circles.
static void compare_arcs(const Claimer *claimer) {
    Candidate *candidate = claimer->candidate;
    const Skin *reference = &claimer->trial->skins->reference;
    const Skin *part = &claimer->trial->skins->parts[candidate->pose.part];
    double margin = claimer->tolerance + part->most_sag + reference->most_sag;
    double lengths[2] = {0}; // wrong, and right
    for (int i = 0; i < candidate->claims.count; i++) {
        const Anchor *arc = candidate->claims.items[i] < reference->anchors.count
                                ? &reference->anchors.items[candidate->claims.items[i]]
                                : NULL;
        if (arc && fabs(arc->sweep) > LEAST_SURE_SWEEP) {
            Vec3 centre = rigid_apply(claimer->to_part, arc->origin);
            AnchorRange near = anchors_sized(&part->anchors, arc->kind, arc->size - margin, arc->size + margin);
            bool right = any_is_centred_at(anchors_like(&part->anchors, arc, claimer->tolerance), centre, margin);
            lengths[right] += right || any_is_centred_at(near, centre, claimer->tolerance) ? anchor_length(arc) : 0;
        }
    }
    candidate->wrong_arc_share = lengths[0] > 0 ? lengths[0] / (lengths[0] + lengths[1]) : 0;
}

static void find_claims(Trial *trial, Candidate *candidate) {
    const Skins *skins = trial->skins;
    const Skin *part = &skins->parts[candidate->pose.part];
    Claimer claimer = {trial, candidate, rigid_inverse(candidate->pose.motion),
                       .tolerance = skins_tolerance(skins, candidate->pose.part)};
    claimer.part_box =
        box_grown(part->solid->surface.tree.box, claimer.tolerance + part->most_sag + skins->reference.most_sag);
    candidate->box = box_moved(claimer.part_box, candidate->pose.motion);
    tree_visit_near(&skins->reference.tree, candidate->box, &(double){0}, claim_sample, &claimer);
    compare_arcs(&claimer);
}

// `exact` says that nothing could fit better.
static bool examine(Trial *trial, const Guess *guess, Candidate *candidate, bool *exact) {
    double tolerance = skins_tolerance(trial->skins, guess->pose.part);
    *candidate = (Candidate){guess->pose};
    if (guess->play > tolerance / 2) {
        candidate->pose.motion = polished(trial, guess->pose, guess->play);
    }
    Tally tally = {0};
    if (!tally_samples(trial, candidate->pose, 0, INT_MAX, &tally, &candidate->hidden) || !tally.matched) {
        candidate_free(candidate);
        return false;
    }
    candidate->stray_share = (double)tally.strays / tally.count;
    candidate->whole = tally.matched >= WHOLE_SHARE * tally.count;
    *exact = is_exact(&tally, tolerance);
    find_claims(trial, candidate);
    return true;
}

static bool repeats(Trial *trial, const Guess *guess, const IntArray *examined) {
    for (int i = 0; i < examined->count; i++) {
        const Guess *earlier = &trial->guesses.items[examined->items[i]];
        double ratio =
            trial->skins->parts[earlier->pose.part].solid->area / trial->skins->parts[guess->pose.part].solid->area;
        if (fabs(ratio - 1) < TWIN_AREA_SHARE &&
            poses_coincide(trial->skins, guess->pose, earlier->pose, &trial->work)) {
            return true;
        }
    }
    return false;
}

typedef struct {
    IntArray examined; // guesses
    double best_promise;
    bool ended;
} Decision;

static bool may_examine(const Trial *trial, const Decision *decision) {
    return !decision->ended && decision->examined.count < MOST_EXAMINED && trial->found.count < MOST_FOUND;
}

// Those that show whole, or the others; the most promising first.
static void examine_best(Trial *trial, bool whole, Decision *decision) {
    ARRAY(Ranked) order = {0};
    for (int i = 0; i < trial->guesses.count; i++) {
        const Guess *guess = &trial->guesses.items[i];
        if (guess->whole == whole && guess->promise > 0) {
            PUSH(order, (Ranked){whole ? -guess->promise : 1 / guess->promise, i});
        }
    }
    ranked_sort(order.items, order.count);
    for (int i = 0; i < order.count && may_examine(trial, decision) && (whole || !trial->settled); i++) {
        const Guess *guess = &trial->guesses.items[order.items[i].index];
        Candidate candidate;
        decision->ended = guess->promise < LEAST_PROMISE * decision->best_promise;
        if (!decision->ended && !repeats(trial, guess, &decision->examined)) {
            PUSH(decision->examined, order.items[i].index);
            if (examine(trial, guess, &candidate, &decision->ended)) {
                PUSH(trial->found, candidate);
                decision->best_promise = greater(decision->best_promise, guess->promise);
                trial->settled = trial->settled || (candidate.whole && !candidate.hidden.count);
            }
        }
    }
    free(order.items);
}

// Most guesses are wrong. Refuting one that may be partly hidden takes many queries, so that waits until it is needed.
void trial_decide(Trial *trial) {
    Decision decision = {0};
    examine_best(trial, true, &decision);
    if (may_examine(trial, &decision) && !trial->settled && !trial->only_whole) {
        for (Guess *guess = trial->guesses.items; guess < trial->guesses.items + trial->guesses.count; guess++) {
            if (!guess->whole) {
                glance(trial, guess, false);
            }
        }
        examine_best(trial, false, &decision);
    }
    free(decision.examined.items);
    free(trial->guesses.items);
    trial->guesses = (__typeof__(trial->guesses)){0};
}
