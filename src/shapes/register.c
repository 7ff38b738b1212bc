// Global registration. Many starts are ranked on a few points, and ever fewer are refined by ICP on ever more. Where
// several lay the surfaces on each other, as for a part that is symmetric but for one small hole, samples cannot tell
// them apart; there the furthest point under one motion is the witness against the others.
#include "geometry/icp.h"
#include "shapes/fit.h"
#include "shapes/starts.h"

enum { STAND_IN_FROM = 8192, MOST_WITNESSES = 6, BOX_CORNERS = 8, TURNS_AT_CORNERS = 3 };

typedef struct {
    Rigid motion;
    double misfit; // the Chamfer distance over the last level
    double key;    // to sort by
    int order;
} Trial;

typedef ARRAY(Trial) Trials;

typedef struct {
    Level level;
    int rounds;   // of ICP
    bool sheds;   // then again, with the points that do not fit left out
    bool exactly; // on the real surfaces, not on their stand-ins
    int most;     // trials that go in
} Heat;

typedef struct {
    const Pairing *placed;
    int mover;   // the side with the less surface, which is the likelier to lie wholly on the other
    double same; // a misfit that may be rounding alone
    Mesh scales[2];
    Surface stand_ins[2];
    const Surface *rough[2];
    Trials trials;
    Heat heat;
} Contest;

// A large mesh is slow to query from afar, so the first heats run on a small triangle at each of some of its points.
static void make_stand_in(void *context, int side) {
    Contest *contest = context;
    const Shape *shape = contest->placed->of[side];
    contest->rough[side] = shape->surface;
    if (shape->surface->mesh->faces.count < STAND_IN_FROM) {
        return;
    }
    Mesh *mesh = &contest->scales[side];
    int count = shape->lattice.counts[LEVEL_2K];
    double reach = sqrt(shape->bulk.area / count);
    for (int i = 0; i < count; i++) {
        Mat3 frame = rotation_frame(shape->lattice.normals[i], vec(0, 0, 0));
        Vec3 back = vec_step(shape->lattice.points[i], frame.row[0], -reach / 2);
        PUSH(mesh->vertices, vec_step(shape->lattice.points[i], frame.row[0], reach));
        PUSH(mesh->vertices, vec_step(back, frame.row[1], 0.87 * reach));
        PUSH(mesh->vertices, vec_step(back, frame.row[1], -0.87 * reach));
        PUSH(mesh->faces, (Face){{3 * i, 3 * i + 1, 3 * i + 2}});
    }
    contest->stand_ins[side] = surface_create(mesh, NULL, NULL);
    contest->rough[side] = &contest->stand_ins[side];
}

static double misfit_of(const Contest *contest, Rigid motion, Heat heat) {
    Pairing pairing = pairing_moved(contest->placed, motion);
    return distance_sampled(&pairing, heat.level, heat.exactly ? NULL : contest->rough).chamfer;
}

static Rigid refined(const Contest *contest, Rigid motion, Heat heat, bool sheds) {
    const Pairing *placed = contest->placed;
    int mover = contest->mover;
    const Lattice *lattice = &placed->of[mover]->lattice;
    Icp icp = {.points = lattice->points,
               .count = lattice->counts[heat.level],
               .normals = sheds ? lattice->normals : NULL,
               .surface = heat.exactly ? placed->of[!mover]->surface : contest->rough[!mover],
               .reach = INFINITY,
               .least_reach = sheds ? pairing_margin(placed) : 0,
               .rounds = heat.rounds,
               .settled = heat.exactly ? placed->floor / 100 : placed->of[mover]->solid->radius / 500};
    return mover == CANDIDATE ? icp_fit(&icp, motion).motion
                              : rigid_inverse(icp_fit(&icp, rigid_inverse(motion)).motion);
}

// How far it turns the candidate from where it was placed, from 0 to 1.
static double turn_share(const Contest *contest, Rigid motion) {
    return rotation_distance(motion.rotation, contest->placed->across[CANDIDATE].rotation) / M_PI;
}

// Sampling errs by a few percent, which must not decide between the poses of a symmetric part.
static void set_misfit(const Contest *contest, Trial *trial, double misfit) {
    trial->misfit = misfit;
    trial->key = misfit + (0.05 * misfit + contest->same) * sqrt(turn_share(contest, trial->motion));
}

// ICP minimises squares, so its step is kept only where it lessens the mean too.
static void run_trial(void *context, int index) {
    const Contest *contest = context;
    Heat heat = contest->heat;
    Trial *trial = &contest->trials.items[index];
    double misfit = misfit_of(contest, trial->motion, heat);
    for (int pass = 0; heat.rounds && pass <= heat.sheds && misfit > contest->placed->floor / 100; pass++) {
        Rigid motion = refined(contest, trial->motion, heat, pass);
        double after = misfit_of(contest, motion, heat);
        trial->motion = after < misfit ? motion : trial->motion;
        misfit = lesser(misfit, after);
    }
    set_misfit(contest, trial, misfit);
}

static int compare_trials(const void *left, const void *right) {
    const Trial *a = left;
    const Trial *b = right;
    return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->order, b->order);
}

static void sort_trials(Trials *trials) {
    for (int i = 0; i < trials->count; i++) {
        trials->items[i].order = i;
    }
    SORT(trials->items, trials->count, compare_trials);
}

// No point of the candidate lies further apart under the two.
static double motions_apart(const Contest *contest, Rigid a, Rigid b) {
    return vec_distance(a.translation, b.translation) +
           rotation_distance(a.rotation, b.rotation) * contest->placed->of[CANDIDATE]->solid->radius;
}

// Keeps the first `most` that differ.
static void thin_out(Contest *contest, int most) {
    Trials *trials = &contest->trials;
    double apart = 0.02 * contest->placed->of[CANDIDATE]->solid->radius;
    int kept = 0;
    for (int i = 0; i < trials->count && kept < most; i++) {
        int like = 0;
        while (like < kept && motions_apart(contest, trials->items[like].motion, trials->items[i].motion) > apart) {
            like++;
        }
        trials->items[kept] = trials->items[i];
        kept += like == kept;
    }
    trials->count = kept;
}

static void run_heat(Contest *contest, Heat heat) {
    if (heat.most) {
        thin_out(contest, heat.most);
    }
    contest->heat = heat;
    pairing_for(contest->placed, "registering", contest->trials.count, run_trial, contest);
    sort_trials(&contest->trials);
}

static void keep_within(Trials *trials, double misfit) {
    int kept = 1;
    for (int i = 1; i < trials->count; i++) {
        trials->items[kept] = trials->items[i];
        kept += trials->items[i].misfit <= misfit;
    }
    trials->count = kept;
}

static void enter(Contest *contest, Rigid motion) { PUSH(contest->trials, (Trial){motion}); }

static void enter_centred(Contest *contest, const Rotations *turns, int first) {
    const Shape *const *of = contest->placed->of;
    for (int i = first; i < turns->count; i++) {
        enter(contest, rigid_taking(turns->items[i], of[0]->of_surface.centre, of[1]->of_surface.centre));
    }
}

// Parts that differ in size still tend to share a corner.
static void enter_at_corners(Contest *contest, Mat3 rotation) {
    const Lattice *lattice = &contest->placed->of[CANDIDATE]->lattice;
    Box own = box_of_points(lattice->points, lattice->counts[LEVEL_512], (Rigid){rotation});
    Box other = contest->placed->of[REFERENCE]->surface->tree.box;
    for (int corner = 0; corner < BOX_CORNERS; corner++) {
        Vec3 shift;
        for (int k = 0; k < 3; k++) {
            shift.at[k] = corner >> k & 1 ? other.high.at[k] - own.high.at[k] : other.low.at[k] - own.low.at[k];
        }
        enter(contest, (Rigid){rotation, shift});
    }
}

static bool could_be_congruent(const Pairing *pairing, double share) {
    const Shape *const *of = pairing->of;
    return fabs(of[0]->bulk.area - of[1]->bulk.area) <= share * of[1]->bulk.area &&
           vec_distance(of[0]->of_surface.spread, of[1]->of_surface.spread) <= 2 * share * of[1]->of_surface.spread.z;
}

// Leaves the trials that lay the surfaces on each other at once, if there are any.
static bool find_congruent(Contest *contest, const Rotations *likely, bool proper) {
    const Pairing *placed = contest->placed;
    if (!could_be_congruent(placed, 0.04)) {
        return false;
    }
    enter(contest, placed->across[CANDIDATE]);
    enter_centred(contest, likely, 0);
    run_heat(contest, (Heat){LEVEL_32, .exactly = true});
    const Solid *own = placed->of[CANDIDATE]->solid;
    const Solid *other = placed->of[REFERENCE]->solid;
    Rigid motion;
    if (proper && contest->trials.items[0].misfit > contest->same && solids_congruent(own, other, &motion)) {
        enter(contest, solid_motion(own, other, motion));
    }
    double close = pairing_margin(placed);
    keep_within(&contest->trials, close);
    run_heat(contest, (Heat){LEVEL_128, .exactly = true, .most = 48});
    keep_within(&contest->trials, close);
    return contest->trials.items[0].misfit <= close / 2;
}

static void search_widely(Contest *contest, Rotations *turns) {
    const Pairing *placed = contest->placed;
    Trials *trials = &contest->trials;
    pairing_for(placed, "registering", 2, make_stand_in, contest);
    if (!contest->rough[0] || !contest->rough[1]) { // cancelled
        return;
    }
    starts_add_others(placed, turns);
    trials->count = 0;
    enter_centred(contest, turns, 0);
    run_heat(contest, (Heat){LEVEL_32});
    run_heat(contest, (Heat){LEVEL_32, 5, .most = 40});
    thin_out(contest, 16);
    for (int i = 0, count = trials->count; i < TURNS_AT_CORNERS && i < count; i++) {
        enter_at_corners(contest, trials->items[i].motion.rotation);
    }
    enter_at_corners(contest, placed->across[CANDIDATE].rotation);
    enter(contest, placed->across[CANDIDATE]);
    run_heat(contest, (Heat){LEVEL_128, .most = trials->count});
    run_heat(contest, (Heat){LEVEL_128, 6, .sheds = true, .most = 12});
    keep_within(trials, 1.3 * trials->items[0].misfit + placed->tolerance);
    run_heat(contest, (Heat){LEVEL_512, 10, .sheds = true, .exactly = true, .most = 5});
    keep_within(trials, 1.15 * trials->items[0].misfit + placed->tolerance);
    if (trials->count > 1) {
        run_heat(contest, (Heat){LEVEL_2K, .exactly = true, .most = 5});
    }
}

// Prefers where it was placed, and then right angles and round numbers, if they do about as well. Between the far poses
// of a congruent pair, only a witness can decide.
static Rigid tidied(const Contest *contest, Rigid motion, bool congruent) {
    const Pairing *placed = contest->placed;
    const Heat heat = {LEVEL_512, .exactly = true};
    double allowed = 1.05 * misfit_of(contest, motion, heat) + placed->floor / 10;
    Rigid stay = placed->across[CANDIDATE];
    if ((!congruent || motions_apart(contest, motion, stay) < 0.2 * placed->of[CANDIDATE]->solid->radius) &&
        misfit_of(contest, stay, heat) <= allowed) {
        return stay;
    }
    Mat3 own = placed->of[CANDIDATE]->solid->to_part.rotation;
    Mat3 other = placed->of[REFERENCE]->solid->to_part.rotation;
    Mat3 square;
    if (!rotation_squared_up(mat_multiply(other, mat_multiply(motion.rotation, mat_transpose(own))), 6 * DEGREE,
                             &square)) {
        return motion;
    }
    Vec3 centre = placed->of[CANDIDATE]->of_surface.centre;
    Rigid squared_up = rigid_taking(mat_multiply(mat_transpose(other), mat_multiply(square, own)), centre,
                                    rigid_apply(motion, centre));
    Pairing pairing = pairing_moved(placed, squared_up);
    Rigid rounded = {square, vec_rounded(pairing_part_motion(&pairing).translation, 100)};
    rounded = solid_motion(placed->of[CANDIDATE]->solid, placed->of[REFERENCE]->solid, rounded);
    return misfit_of(contest, rounded, heat) <= allowed      ? rounded
           : misfit_of(contest, squared_up, heat) <= allowed ? squared_up
                                                             : motion;
}

// Raises each trial's key to what the witness shows its Hausdorff distance to be at least.
static void hear_witness(Contest *contest, Furthest witness, double allowance) {
    for (Trial *trial = contest->trials.items; trial < contest->trials.items + contest->trials.count; trial++) {
        Pairing pairing = pairing_moved(contest->placed, trial->motion);
        Vec3 p = rigid_apply(pairing.across[witness.side], witness.point);
        double distance = surface_nearest(pairing.of[!witness.side]->surface, p, INFINITY).distance;
        trial->key = greater(trial->key, distance - allowance);
    }
    sort_trials(&contest->trials);
}

// `known` is the distance where it was placed; NULL if that is not known.
static Fit settle(Contest *contest, bool congruent, const Hausdorff *known) {
    const Pairing *placed = contest->placed;
    Trials *trials = &contest->trials;
    bool faceted_apart = congruent && trials->items[0].misfit > contest->same;
    for (int i = 0; faceted_apart && i < trials->count; i++) { // how the facets happen to meet is no reason to turn
        trials->items[i].key += pairing_most_sag(placed) * sqrt(turn_share(contest, trials->items[i].motion));
    }
    sort_trials(trials);
    Fit best = {.hausdorff.furthest.distance = INFINITY};
    for (int heard = 0; heard < MOST_WITNESSES && trials->items[0].key < 0.9 * best.hausdorff.furthest.distance;
         heard++) {
        if (congruent) {
            contest->heat = (Heat){LEVEL_512, 10, .sheds = true, .exactly = true};
            run_trial(contest, 0);
        }
        Pairing pairing = pairing_moved(placed, tidied(contest, trials->items[0].motion, congruent));
        Hausdorff hausdorff = known && rigid_equal(pairing.across[CANDIDATE], placed->across[CANDIDATE])
                                  ? *known
                                  : distance_hausdorff(&pairing, distance_sampled(&pairing, LEVEL_512, NULL).furthest);
        if (hausdorff.furthest.distance < 0.9 * best.hausdorff.furthest.distance) {
            best = (Fit){pairing, hausdorff};
        }
        double explained = faceted_apart ? pairing_margin(placed) : 4 * contest->same;
        if (!congruent || hausdorff.furthest.distance <= explained) {
            break;
        }
        trials->items[0].key = INFINITY;
        hear_witness(contest, hausdorff.furthest, faceted_apart ? pairing_most_sag(placed) : 0);
    }
    return best;
}

// Leaves the trials sorted, the best first. Returns whether they lay the surfaces on each other.
static bool contest_run(Contest *contest, const Pairing *placed, bool proper) {
    const Shape *const *of = placed->of;
    *contest = (Contest){placed, of[REFERENCE]->bulk.area < 0.99 * of[CANDIDATE]->bulk.area,
                         placed->floor + of[CANDIDATE]->solid->grain + of[REFERENCE]->solid->grain};
    Rotations turns = starts_likely(placed);
    bool congruent = find_congruent(contest, &turns, proper);
    if (!congruent) {
        enter(contest, placed->across[CANDIDATE]);
        search_widely(contest, &turns);
    }
    free(turns.items);
    return congruent;
}

static void contest_free(Contest *contest) {
    for (int side = 0; side < 2; side++) {
        surface_free(&contest->stand_ins[side]);
        mesh_free(&contest->scales[side]);
    }
    free(contest->trials.items);
}

Fit fit_registered(const Fit *placed) {
    if (placed->hausdorff.furthest.distance <= placed->pairing.floor) {
        return *placed;
    }
    Contest contest;
    bool congruent = contest_run(&contest, &placed->pairing, true);
    Fit best = settle(&contest, congruent, &placed->hausdorff);
    contest_free(&contest);
    if (rigid_equal(best.pairing.across[CANDIDATE], placed->pairing.across[CANDIDATE])) {
        return *placed;
    }
    best = fit_with_volume(&best.pairing, best.hausdorff);
    return best.iou < placed->iou - 1e-5 ? *placed : best;
}

bool fit_mirrored(const Fit *registered, Rigid *motion) {
    const Pairing *proper = &registered->pairing;
    if (!could_be_congruent(proper, 0.1)) {
        return false;
    }
    Rigid flip = {{{vec(-1, 0, 0), vec_axis(1), vec_axis(2)}}};
    Pairing placed =
        pairing_moved(proper, solid_motion(proper->of[CANDIDATE]->solid, proper->of[REFERENCE]->solid, flip));
    Contest contest;
    bool congruent = contest_run(&contest, &placed, false);
    double to_beat = distance_sampled(proper, LEVEL_2K, NULL).chamfer / 2;
    bool better = false;
    if (congruent || contest.trials.items[0].misfit < to_beat) {
        if (congruent) {
            hear_witness(&contest, registered->hausdorff.furthest, pairing_most_sag(proper));
        }
        double furthest = registered->hausdorff.furthest.distance;
        if (!congruent || contest.trials.items[0].key < furthest / 2) {
            Fit best = settle(&contest, congruent, NULL);
            *motion = best.pairing.across[CANDIDATE];
            better = !congruent || best.hausdorff.furthest.distance < furthest / 2;
        }
    }
    contest_free(&contest);
    return better;
}
