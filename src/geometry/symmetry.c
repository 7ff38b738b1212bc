#include "geometry/symmetry.h"

#include "base/random.h"
#include "geometry/icp.h"
#include "geometry/likeness.h"

// A rotation fits if points of one surface land on the other, within the sag of both. Candidates come from the
// principal axes; where those leave a spin open, it is scanned with the few points that are most sensitive to it.

enum { MOST_PROBES = 1024, POLISH_PROBES = 192, WITNESSES = 12, SCAN_STEPS = 720, MOST_AXES = 26 };

typedef struct {
    Vec3 point; // from the centroid
    double sag;
} Probe;

typedef struct {
    const Solid *solid;
    Vec3 axis, across; // the most distinct principal axis, and another
    bool axis_is_distinct, across_is_distinct;
    ARRAY(Probe) probes; // shuffled, so that a misfit shows early
    double tolerance;
} Shape;

static void find_axes(Shape *shape) {
    Mat3 covariance;
    Mat3 axes;
    mesh_surface_centre(shape->solid->surface.mesh, &covariance);
    Vec3 spread = mat_eigen(covariance, &axes);
    double low_gap = 1 - spread.x / greater(spread.y, 1e-300);
    double high_gap = 1 - spread.y / spread.z;
    shape->axis = axes.row[low_gap > high_gap ? 0 : 2];
    shape->across = axes.row[1];
    shape->axis_is_distinct = greater(low_gap, high_gap) > 0.03;
    shape->across_is_distinct = lesser(low_gap, high_gap) > 0.05;
}

// Probes go by faces, not by area, since small features have many faces. A mesh of few faces gets several on each.
static Shape shape_of(const Solid *solid) {
    Shape shape = {.solid = solid, .tolerance = lesser(0.04, 0.004 * solid->radius) + 4 * solid->grain};
    find_axes(&shape);
    int faces = solid->surface.mesh->faces.count;
    int count = (int)clamped(faces, POLISH_PROBES, MOST_PROBES);
    int order[MOST_PROBES];
    Random random = {1};
    random_order(&random, order, count);
    for (int i = 0; i < count; i++) {
        int face = (int)((long)order[i] * faces / count);
        Triangle t = mesh_triangle(solid->surface.mesh, face);
        Vec3 p = vec_mix(t.corner[0], vec_mix(t.corner[1], t.corner[2], random_between(&random, 0, 1)),
                         sqrt(random_between(&random, 0, 1)));
        PUSH(shape.probes, (Probe){vec_sub(p, solid->centroid), surface_sag(&solid->surface, face)});
    }
    return shape;
}

static Rigid onto_centroid(Mat3 rotation, const Shape *to) { return (Rigid){rotation, to->solid->centroid}; }

// `motion` takes a probe into the frame of the other solid. The slivers of a small fillet sag as much as the large
// facets beside them do, which their own size does not show, and a few are folded in further still.
static bool lands_on(const Shape *from, const Shape *to, Rigid motion, double tolerance) {
    const Surface *surface = &to->solid->surface;
    int excused = 0;
    for (int i = 0; i < from->probes.count; i++) {
        Vec3 p = rigid_apply(motion, from->probes.items[i].point);
        double reach = tolerance + from->probes.items[i].sag;
        Nearest nearest = surface_nearest(surface, p, reach + 2 * surface->tree.slack);
        if (nearest.face < 0) {
            return false;
        }
        double excess = nearest.distance - reach;
        double sag = excess > surface_sag(surface, nearest.face)
                         ? surface_sag_near(surface, p, reach + 0.03 * to->solid->radius)
                         : INFINITY;
        if (excess > sag && (excess > 2 * sag || ++excused > from->probes.count / 40)) {
            return false;
        }
    }
    return true;
}

// Point-to-plane ICP, for the error that faceting puts into the centroid and the axes.
static Rigid polished(const Shape *from, const Shape *to, Rigid motion) {
    Vec3 points[POLISH_PROBES];
    double weights[POLISH_PROBES];
    for (int i = 0; i < POLISH_PROBES; i++) {
        points[i] = from->probes.items[i].point;
        weights[i] = squared(from->tolerance / (from->tolerance + from->probes.items[i].sag));
    }
    Icp icp = {points,     POLISH_PROBES, .weights = weights, .surface = &to->solid->surface, .reach = INFINITY,
               .rounds = 3};
    return icp_fit(&icp, motion).motion;
}

static bool fits(const Shape *from, const Shape *to, Mat3 *rotation) {
    Rigid motion = onto_centroid(*rotation, to);
    if (!lands_on(from, to, motion, from->tolerance)) {
        if (!lands_on(from, to, motion, from->tolerance + 0.005 * from->solid->radius)) {
            return false;
        }
        motion = polished(from, to, motion);
        if (rotation_distance(motion.rotation, *rotation) > 2 * DEGREE ||
            !lands_on(from, to, motion, from->tolerance)) {
            return false;
        }
    }
    *rotation = motion.rotation;
    Rigid back = rigid_compose(rigid_shift(from->solid->centroid), rigid_inverse(motion));
    return from == to || lands_on(to, from, rigid_compose(back, rigid_shift(to->solid->centroid)), from->tolerance);
}

// Turns that are no fraction of a circle with a small denominator.
static const double ODD_TURNS[] = {1.0, 2.399963, 0.2718};

static bool is_round_about(const Shape *shape, Vec3 axis) {
    for (int i = 0; i < COUNT_OF(ODD_TURNS); i++) {
        Mat3 turn = rotation_about(axis, ODD_TURNS[i]);
        if (!lands_on(shape, shape, onto_centroid(turn, shape), shape->tolerance)) {
            return false;
        }
    }
    return true;
}

typedef struct {
    const Shape *from, *to;
    Vec3 axis;
    bool round; // about the axis, so that any spin will do
    Vec3 witnesses[WITNESSES];
    double slack; // the misfit that the witnesses can show half a step from a fit
    bool first_only;
    Rotations found;
} Matcher;

static void choose_witnesses(Matcher *matcher) {
    const Shape *shape = matcher->from;
    Ranked *misfits = NEW(Ranked, shape->probes.count);
    for (int turn = 0; turn < COUNT_OF(ODD_TURNS); turn++) {
        Rigid motion = onto_centroid(rotation_about(matcher->axis, ODD_TURNS[turn]), shape);
        for (int i = 0; i < shape->probes.count; i++) {
            Vec3 p = rigid_apply(motion, shape->probes.items[i].point);
            double off = surface_nearest(&shape->solid->surface, p, INFINITY).distance;
            misfits[i] = (Ranked){misfits[i].key - off + shape->probes.items[i].sag, i};
        }
    }
    ranked_sort(misfits, shape->probes.count);
    for (int i = 0; i < WITNESSES; i++) { // the second half comes from further down, for other features
        Probe probe = shape->probes.items[misfits[i < WITNESSES / 2 ? i : i * i].index];
        matcher->witnesses[i] = probe.point;
        matcher->slack +=
            2 * (shape->tolerance + probe.sag) + vec_length(vec_across(probe.point, matcher->axis)) * M_PI / SCAN_STEPS;
    }
    free(misfits);
}

static Mat3 spun(const Matcher *matcher, Mat3 tilt, double spin) {
    return mat_multiply(tilt, rotation_about(matcher->axis, spin));
}

static double misfit_at(const Matcher *matcher, Mat3 tilt, double spin) {
    Rigid motion = onto_centroid(spun(matcher, tilt, spin), matcher->to);
    double sum = 0;
    for (int i = 0; i < WITNESSES && sum < matcher->slack; i++) {
        sum += surface_nearest(&matcher->to->solid->surface, rigid_apply(motion, matcher->witnesses[i]), matcher->slack)
                   .distance;
    }
    return lesser(sum, matcher->slack);
}

static void try_rotation(Matcher *matcher, Mat3 rotation) {
    for (int i = 0; i < matcher->found.count; i++) {
        if (matcher->first_only || rotation_distance(matcher->found.items[i], rotation) < 1.4 * DEGREE) {
            return;
        }
    }
    if (fits(matcher->from, matcher->to, &rotation)) {
        PUSH(matcher->found, rotation);
    }
}

static void scan_spins(Matcher *matcher, Mat3 tilt) {
    const double step = 2 * M_PI / SCAN_STEPS;
    double misfit[SCAN_STEPS];
    for (int i = 0; i < SCAN_STEPS; i++) {
        misfit[i] = misfit_at(matcher, tilt, i * step);
    }
    for (int i = 0; i < SCAN_STEPS; i++) {
        if (misfit[i] >= misfit[(i + SCAN_STEPS - 1) % SCAN_STEPS] || misfit[i] > misfit[(i + 1) % SCAN_STEPS]) {
            continue;
        }
        double best = i * step;
        double least = misfit[i];
        for (int halving = 1; halving <= 10; halving++) {
            double centre = best;
            for (int side = -1; side <= 1; side += 2) {
                double spin = centre + ldexp(side * step, -halving);
                double tried = misfit_at(matcher, tilt, spin);
                best = tried < least ? spin : best;
                least = lesser(least, tried);
            }
        }
        try_rotation(matcher, spun(matcher, tilt, best));
    }
}

static void try_axis(Matcher *matcher, Vec3 target) {
    if (matcher->round) {
        try_rotation(matcher, rotation_between(matcher->axis, target));
    } else if (matcher->from->across_is_distinct) {
        Mat3 own = rotation_frame(matcher->axis, matcher->from->across);
        for (int side = -1; side <= 1; side += 2) {
            try_rotation(
                matcher,
                mat_multiply(mat_transpose(rotation_frame(target, vec_scale(matcher->to->across, side))), own));
        }
    } else if (!matcher->first_only || !matcher->found.count) {
        scan_spins(matcher, rotation_between(matcher->axis, target));
    }
}

static Patch largest_patch(const Patches *patches) {
    Patch best = patches->items[0];
    for (int p = 1; p < patches->count; p++) {
        best = patches->items[p].area > best.area ? patches->items[p] : best;
    }
    return best;
}

// Where the moments single out no axis, as on a cube, the largest flat face does.
static void match(Matcher *matcher) {
    const Shape *from = matcher->from;
    Patch flat = largest_patch(&from->solid->patches);
    matcher->round = is_round_about(from, from->axis);
    bool by_moments = from->axis_is_distinct || matcher->round || flat.area < 0.01 * from->solid->area;
    matcher->axis = by_moments ? from->axis : flat.normal;
    matcher->round = matcher->round || (!by_moments && is_round_about(from, flat.normal));
    if (!matcher->round && !from->across_is_distinct) {
        choose_witnesses(matcher);
    }
    if (by_moments) {
        try_axis(matcher, matcher->to->axis);
        try_axis(matcher, vec_scale(matcher->to->axis, -1));
        return;
    }
    const Patches *patches = &matcher->to->solid->patches;
    for (int p = 0, tried = 0; p < patches->count && tried < MOST_AXES; p++) {
        if (fabs(patches->items[p].area - flat.area) < 0.05 * flat.area) {
            try_axis(matcher, patches->items[p].normal);
            tried++;
        }
    }
}

// Finds the axis with the most turns, counting those that leave each axis in place.
static void find_order(Symmetry *symmetry) {
    const Rotations *all = &symmetry->rotations;
    for (int i = 1; i < all->count; i++) {
        Mat3 even = mat_transpose(all->items[i]); // a rotation plus its inverse has the axis as its leading eigenvector
        for (int k = 0; k < 3; k++) {
            even.row[k] = vec_add(even.row[k], all->items[i].row[k]);
        }
        Mat3 vectors;
        mat_eigen(even, &vectors);
        int order = 0;
        for (int j = 0; j < all->count; j++) {
            order += vec_dot(mat_apply(all->items[j], vectors.row[2]), vectors.row[2]) > cos(DEGREE);
        }
        if (order > symmetry->order) {
            symmetry->order = order;
            symmetry->axis = vectors.row[2];
        }
    }
}

Symmetry symmetry_of(const Solid *solid) {
    Shape shape = shape_of(solid);
    Matcher matcher = {.from = &shape, .to = &shape};
    PUSH(matcher.found, mat_identity());
    Symmetry symmetry = {
        .kind = SYMMETRY_SPHERICAL, .order = 1, .centre = rigid_apply(solid->to_part, solid->centroid)};
    if (shape.axis_is_distinct || !is_round_about(&shape, shape.axis) || !is_round_about(&shape, shape.across)) {
        match(&matcher);
        symmetry.kind = matcher.round ? SYMMETRY_AXIAL : matcher.found.count > 1 ? SYMMETRY_N_FOLD : SYMMETRY_NONE;
        symmetry.axis = mat_apply(solid->to_part.rotation, matcher.axis);
    }
    symmetry.rotations = matcher.found;
    for (int i = 1; i < matcher.found.count; i++) {
        Mat3 *rotation = &symmetry.rotations.items[i];
        *rotation =
            mat_multiply(solid->to_part.rotation, mat_multiply(*rotation, mat_transpose(solid->to_part.rotation)));
    }
    if (symmetry.kind == SYMMETRY_N_FOLD) {
        find_order(&symmetry);
    }
    symmetry.axis = vec_positive(symmetry.axis);
    free(shape.probes.items);
    return symmetry;
}

void symmetry_free(Symmetry *symmetry) { free(symmetry->rotations.items); }

Mat3 symmetry_nearest(const Symmetry *symmetry, Mat3 orientation, Mat3 target) {
    if (symmetry->kind == SYMMETRY_SPHERICAL) {
        return target;
    }
    Mat3 best = orientation;
    double most = -INFINITY;
    for (int i = 0; i < symmetry->rotations.count; i++) {
        Mat3 tried = mat_multiply(orientation, symmetry->rotations.items[i]);
        if (symmetry->kind == SYMMETRY_AXIAL) {
            tried = mat_multiply(rotation_between(mat_apply(target, symmetry->axis), mat_apply(tried, symmetry->axis)),
                                 target);
        }
        double likeness = vec_dot(tried.row[0], target.row[0]) + vec_dot(tried.row[1], target.row[1]) +
                          vec_dot(tried.row[2], target.row[2]);
        if (likeness > most) {
            most = likeness;
            best = tried;
        }
    }
    return best;
}

bool solids_congruent(const Solid *a, const Solid *b, Rigid *a_to_b) {
    if (!sizes_agree(a, b)) {
        return false;
    }
    Likeness both[] = {likeness_of(a), likeness_of(b)};
    if (!likenesses_agree(&both[0], &both[1])) {
        return false;
    }
    Shape from = shape_of(a);
    Shape to = shape_of(b);
    Matcher matcher = {.from = &from, .to = &to, .first_only = true};
    try_rotation(&matcher, mat_multiply(mat_transpose(b->to_part.rotation), a->to_part.rotation));
    if (!matcher.found.count) {
        match(&matcher);
    }
    if (matcher.found.count) {
        Rigid motion = rigid_taking(matcher.found.items[0], a->centroid, b->centroid);
        *a_to_b = rigid_compose(b->to_part, rigid_compose(motion, rigid_inverse(a->to_part)));
    }
    free(matcher.found.items);
    free(from.probes.items);
    free(to.probes.items);
    return matcher.found.count > 0;
}
