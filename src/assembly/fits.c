#include "assembly/fits.h"

static const double END_TO_END = 0.02; // mm between two holes that still meet

// Everything here is in b's frame.
typedef struct {
    Part *parts[2];
    Rigid a_to_b;
    FitReach reach;
    double furthest; // between the boxes of two features that fit
    double least_cosine;
    Fits *fits;
} Fitting;

// One of a's features, moved.
typedef struct {
    const Feature *feature;
    Vec3 point, direction;
    Box box;
} Moved;

static double shared_area(const Fitting *fitting, const Moved *a, const Feature *b, Vec3 *middle) {
    Rigid to_flat = rigid_taking(rotation_frame(b->direction, vec_axis(0)), b->point, vec(0, 0, 0));
    // What lies further from the other face cannot be over it, even at the most tilt.
    double reach = fitting->furthest + 4 * fitting->reach.tilt * lesser(box_radius(a->box), box_radius(b->box));
    Points rooms[2] = {0};
    double area = outlines_shared_area(
        outline_near(&a->feature->outline, box_moved(b->box, rigid_inverse(fitting->a_to_b)), reach, &rooms[0]),
        rigid_compose(to_flat, fitting->a_to_b), outline_near(&b->outline, a->box, reach, &rooms[1]), to_flat, middle);
    free(rooms[0].items);
    free(rooms[1].items);
    *middle = rigid_apply(rigid_inverse(to_flat), *middle);
    return area;
}

static void try_planes(const Fitting *fitting, const Moved *a, const Feature *b) {
    Fit fit = {MATE_COINCIDENT, {a->feature, b}};
    Box near = {vec_max(a->box.low, b->box.low), vec_min(a->box.high, b->box.high)};
    Vec3 guess = box_centre(near);
    double rough = vec_dot(vec_sub(a->point, guess), a->direction) + vec_dot(vec_sub(b->point, guess), b->direction);
    fit.tilt = vec_angle(a->direction, vec_scale(b->direction, -1));
    if (fabs(rough) > fitting->reach.plane + 2 * fit.tilt * box_radius(near)) {
        return;
    }
    if (fitting->reach.aside > 0) {
        Vec3 size = vec_max(box_size(box_grown(near, fitting->reach.aside / 2)), vec(0, 0, 0));
        size.at[vec_largest_axis(vec_abs(b->direction))] = 1;
        double deterrent = 1 + squared(box_distance(a->box, b->box) / 2);
        fit.shared = lesser(size.x * size.y * size.z, lesser(a->feature->area, b->area)) / deterrent;
        fit.point = vec_step(guess, b->direction, vec_dot(vec_sub(b->point, guess), b->direction));
    } else {
        fit.shared = shared_area(fitting, a, b, &fit.point);
    }
    fit.offset = vec_dot(vec_sub(fit.point, a->point), a->direction);
    // One square millimetre, unless the parts are so small that this is much of their surface.
    double enough = lesser(1, 0.01 * lesser(part_solid(fitting->parts[0])->area, part_solid(fitting->parts[1])->area));
    if (fit.shared >= (fitting->reach.aside > 0 ? enough / 4 : enough) && fabs(fit.offset) <= fitting->reach.plane) {
        PUSH(*fitting->fits, fit);
    }
}

// A shaft inside a hole, or two holes that meet end to end.
static void try_cylinders(const Fitting *fitting, const Moved *a, const Feature *b) {
    const Feature *own = a->feature;
    if ((!own->hole && !b->hole) ||
        fabs(own->radius - b->radius) > greater(FIT_RADII, fitting->reach.radii * b->radius) + 1e-4) {
        return;
    }
    Fit fit = {MATE_CONCENTRIC, {own, b}};
    double along = vec_dot(vec_sub(a->point, b->point), b->direction);
    double low = greater(along - own->length / 2, -b->length / 2);
    double high = lesser(along + own->length / 2, b->length / 2);
    fit.shared = high - low;
    fit.point = vec_step(b->point, b->direction, (low + high) / 2);
    fit.offset = vec_length(vec_across(vec_sub(fit.point, a->point), a->direction));
    fit.tilt = asin(lesser(1, vec_length(vec_cross(a->direction, b->direction))));
    double slack = fitting->reach.plane - FIT_EXACT.plane;
    bool meet = own->hole && b->hole ? fit.shared >= -END_TO_END - slack : fit.shared > 0.01 - slack;
    if (meet && fit.offset <= fitting->reach.axis) {
        fit.apart = own->hole && b->hole ? -fit.shared : fit.shared > 0.01 ? 0 : greater(-fit.shared, 2 * END_TO_END);
        fit.shared = own->hole && b->hole ? 0 : greater(fit.shared, 0);
        PUSH(*fitting->fits, fit);
    }
}

static bool may_fit(const Feature *feature) { return feature->kind == FEATURE_PLANE || feature_is_round(feature); }

static void list_near(const Fitting *fitting, Box box, IntArray *near) {
    const Features *features = part_features(fitting->parts[1]);
    features_near(features, box, fitting->furthest, near);
    int kept = 0;
    for (int i = 0; i < near->count; i++) {
        const Feature *feature = &features->items[near->items[i]];
        if (may_fit(feature) && box_distance(feature->box, box) <= fitting->furthest) {
            near->items[kept++] = near->items[i];
        }
    }
    near->count = kept;
}

static void try_feature(const Fitting *fitting, const Feature *own, Box box, const IntArray *others) {
    Moved moved = {own, rigid_apply(fitting->a_to_b, own->point), mat_apply(fitting->a_to_b.rotation, own->direction),
                   box};
    const Features *features = part_features(fitting->parts[1]);
    bool plane = own->kind == FEATURE_PLANE;
    for (int i = 0; i < others->count; i++) {
        const Feature *other = &features->items[others->items[i]];
        double facing = vec_dot(moved.direction, other->direction);
        if (other->kind == own->kind && (plane ? -facing : fabs(facing)) >= fitting->least_cosine &&
            box_distance(box, other->box) <= fitting->furthest) {
            (plane ? try_planes : try_cylinders)(fitting, &moved, other);
        }
    }
}

void fits_of_parts(Placed a, Placed b, FitReach reach, Fits *fits) {
    enum { MANY = 256 }; // of b's features near a: then each of a's looks for its own
    Fitting fitting = {{a.part, b.part},
                       rigid_relative(a.pose, b.pose),
                       reach,
                       greater(reach.plane, reach.axis) + FIT_RADII + reach.aside / 2,
                       cos(reach.tilt),
                       fits};
    const Features *of_a = part_features(a.part);
    IntArray near_a = {0};
    IntArray near_b = {0};
    list_near(&fitting, box_moved(part_box(a.part), fitting.a_to_b), &near_b);
    if (near_b.count) {
        features_near(of_a, box_moved(part_box(b.part), rigid_inverse(fitting.a_to_b)), fitting.furthest, &near_a);
    }
    bool many = near_b.count > MANY;
    for (int i = 0; i < near_a.count; i++) {
        const Feature *own = &of_a->items[near_a.items[i]];
        Box box = box_moved(own->box, fitting.a_to_b);
        if (may_fit(own) && box_distance(box, part_box(b.part)) <= fitting.furthest) {
            if (many) {
                list_near(&fitting, box, &near_b);
            }
            try_feature(&fitting, own, box, &near_b);
        }
    }
    free(near_a.items);
    free(near_b.items);
}

bool fit_is_exact(const Fit *fit) {
    return fit->tilt <= FIT_EXACT.tilt && fit->apart <= END_TO_END &&
           fabs(fit->offset) <= (fit->type == MATE_COINCIDENT ? FIT_EXACT.plane : FIT_EXACT.axis) &&
           fabs(fit->features[0]->radius - fit->features[1]->radius) <= FIT_RADII + 1e-4;
}

double fit_weight(const Fit *fit) {
    if (fit->type == MATE_COINCIDENT) {
        return 0.5 + 0.5 * log1p(fit->shared);
    }
    double play = fabs(fit->features[0]->radius - fit->features[1]->radius);
    double weight = (fit->features[0]->hole && fit->features[1]->hole ? 2.5 : 4) + (play < 0.01) +
                    0.3 * log1p(fit->features[0]->radius);
    return play > FIT_RADII + 1e-4 ? weight / 3 : weight;
}

const Fit *fits_best(const Fits *fits, MateType type) {
    const Fit *best = NULL;
    for (int i = 0; i < fits->count; i++) {
        if (fits->items[i].type == type && (!best || fits->items[i].shared > best->shared * 1.001)) {
            best = &fits->items[i];
        }
    }
    return best;
}
