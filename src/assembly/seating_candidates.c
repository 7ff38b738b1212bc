// Poses that put an axis on an axis against a stop, a pattern on a pattern, or a face on a face.
#include "assembly/seating.h"

enum { MOST_ROUND = 10, MOST_TARGETS = 48, MOST_FACES = 6, MOST_STOPS = 10, MOST_SPINS = 4 };

// A face across an axis: where it is along the axis, which way it looks, and about which radii it covers.
typedef struct {
    double height, facing, inner, outer, area;
} Stop;

typedef ARRAY(Stop) Stops;

typedef struct {
    const Assembly *assembly;
    const Seating *seating;
    const IntArray *near;
    Part *part;
    Placed base;
    Placements found;
} Finder;

// Sets the radii about a point in the face's plane, in the solid's frame.
static void measure_stop(const Solid *solid, const Feature *face, Vec3 pierced, double within, Stop *stop) {
    double outer2 = 0;
    for (int i = 0; i < face->faces.count; i++) {
        Triangle t = mesh_triangle(&solid->shells.mesh, face->faces.items[i]);
        if (box_holds(box_grown(triangle_box(&t), within), pierced)) {
            stop->inner = lesser(stop->inner, vec_distance(triangle_nearest(&t, pierced), pierced));
        }
        outer2 = greater(
            outer2, greater(vec_length2(vec_sub(t.corner[0], pierced)), vec_length2(vec_sub(t.corner[1], pierced))));
    }
    stop->outer = sqrt(outer2);
}

static void add_stops(Placed placed, Vec3 point, Vec3 axis, double within, Stops *stops) {
    Box box = part_box(placed.part);
    if (vec_length(vec_across(vec_sub(rigid_apply(placed.pose, box_centre(box)), point), axis)) >
        box_radius(box) + within) {
        return;
    }
    const Solid *solid = part_solid(placed.part);
    const Features *features = part_features(placed.part);
    Rigid to_solid = rigid_inverse(rigid_compose(placed.pose, solid->to_part));
    for (const Feature *face = features->items; face < features->items + features->count; face++) {
        double facing = vec_dot(mat_apply(placed.pose.rotation, face->direction), axis);
        if (face->kind != FEATURE_PLANE || fabs(facing) < 0.99999) {
            continue;
        }
        Stop stop = {vec_dot(vec_sub(rigid_apply(placed.pose, face->point), point), axis), copysign(1, facing),
                     INFINITY, 0, face->area};
        measure_stop(solid, face, rigid_apply(to_solid, vec_step(point, axis, stop.height)), within, &stop);
        if (stop.inner < within) {
            PUSH(*stops, stop);
        }
    }
}

typedef struct {
    double height, merit;
} Rest;

// Where along the target's axis the own feature's middle can rest, with the two cylinders still engaged or end to end.
static int find_rests(const Stops *own, const Stops *others, const Feature *a, const Feature *b, double sense,
                      Rest *rests) {
    ARRAY(Rest) all = {0};
    double engaged_within = (a->length + b->length) / 2;
    for (const Stop *p = own->items; p < own->items + own->count; p++) {
        for (const Stop *q = others->items; q < others->items + others->count; q++) {
            Rest rest = {q->height - sense * p->height};
            double ring = squared(lesser(p->outer, q->outer)) - squared(greater(p->inner, q->inner));
            double engaged = lesser(engaged_within - fabs(rest.height), lesser(a->length, b->length));
            if (sense * p->facing * q->facing < 0 && ring > 0.1 &&
                (a->hole && b->hole ? fabs(engaged) < 0.02 : engaged > 0.1)) {
                rest.merit = 0.5 * log1p(lesser(M_PI * ring, lesser(p->area, q->area))) +
                             2 * engaged / lesser(a->length, b->length);
                PUSH(all, rest);
            }
        }
    }
    if (!a->hole || !b->hole) {
        PUSH(all, (Rest){0, 0}); // with no stop, in the middle
    }
    int count = 0;
    for (; count < MOST_STOPS; count++) {
        rests[count].merit = -1;
        for (const Rest *rest = all.items; rest < all.items + all.count; rest++) {
            bool known = false;
            for (int i = 0; i < count; i++) {
                known = known || fabs(rests[i].height - rest->height) < 0.02;
            }
            rests[count] = !known && rest->merit > rests[count].merit ? *rest : rests[count];
        }
        if (rests[count].merit < 0) {
            break;
        }
    }
    free(all.items);
    return count;
}

static bool may_pair(const Feature *a, const Feature *b) {
    return feature_is_round(a) && feature_is_round(b) && (a->hole || b->hole) &&
           fabs(a->radius - b->radius) <= greater(FIT_RADII, 0.15 * b->radius) + 1e-4;
}

// One of the part's own axes that is not along `axis`, in the part's frame.
static Vec3 own_axis_across(Part *part, Vec3 axis) {
    Mat3 frame = part_solid(part)->to_part.rotation;
    return mat_column(frame, fabs(vec_dot(mat_column(frame, 0), axis)) > 0.7);
}

typedef struct {
    Mat3 rotation;
    double merit;
} Spin;

// The turns that put `own_axis` along `axis` and line up further holes; or else those that are square to the base.
static int find_spins(const Finder *finder, const Feature *a, const Feature *b, Vec3 axis, Spin *spins) {
    const Features *own = part_features(finder->part);
    const Features *others = part_features(finder->base.part);
    int count = 0;
    for (const Feature *p = own->items; a->kind != FEATURE_PLANE && p < own->items + own->count; p++) {
        Vec3 arm = vec_across(vec_sub(p->point, a->point), a->direction);
        bool usable = feature_is_round(p) && fabs(vec_dot(p->direction, a->direction)) > 0.99999 && vec_length(arm) > 1;
        for (const Feature *q = others->items; usable && q < others->items + others->count; q++) {
            Vec3 other_arm = vec_across(vec_sub(q->point, b->point), b->direction);
            if (!may_pair(p, q) || fabs(vec_dot(q->direction, b->direction)) < 0.99999 ||
                fabs(vec_length(arm) - vec_length(other_arm)) > FIT_EXACT.axis) {
                continue;
            }
            Mat3 rotation =
                mat_multiply(mat_transpose(rotation_frame(axis, mat_apply(finder->base.pose.rotation, other_arm))),
                             rotation_frame(a->direction, arm));
            int at = 0;
            while (at < count && rotation_distance(spins[at].rotation, rotation) > FIT_EXACT.tilt) {
                at++;
            }
            if (at < 4 * MOST_SPINS) {
                spins[at] = (Spin){rotation, 2 + (at < count ? spins[at].merit : 0)};
                count += at == count;
            }
        }
    }
    Vec3 square = mat_apply(finder->base.pose.rotation, own_axis_across(finder->base.part, b->direction));
    Mat3 first = mat_multiply(mat_transpose(rotation_frame(axis, square)),
                              rotation_frame(a->direction, own_axis_across(finder->part, a->direction)));
    int quarters = count ? 0 : part_symmetry(finder->part)->kind >= SYMMETRY_AXIAL ? 1 : MOST_SPINS;
    for (; count < quarters; count++) {
        spins[count] = (Spin){mat_multiply(rotation_about(axis, count * M_PI / 2), first), -0.01 * count};
    }
    return count;
}

static void add_on_axis(Finder *finder, const Feature *a, const Stops *own_stops, const Feature *b) {
    Vec3 point = rigid_apply(finder->base.pose, b->point);
    Vec3 axis = mat_apply(finder->base.pose.rotation, b->direction);
    Stops stops = {0}; // a nut stops on the washer that is on its bolt, so the neighbours' faces count too
    for (int i = 0; i < finder->near->count; i++) {
        add_stops(component_placed(finder->assembly, finder->near->items[i]), point, axis, 3 * b->radius + 1, &stops);
    }
    double merit = fit_weight(&(Fit){MATE_CONCENTRIC, {a, b}});
    for (int sense = 1; sense >= -1; sense -= 2) {
        Rest rests[MOST_STOPS];
        Spin spins[4 * MOST_SPINS];
        int rest_count = find_rests(own_stops, &stops, a, b, sense, rests);
        int spin_count = rest_count ? find_spins(finder, a, b, vec_scale(axis, sense), spins) : 0;
        for (int i = 0; i < rest_count * spin_count; i++) {
            Rigid pose = rigid_taking(spins[i % spin_count].rotation, a->point,
                                      vec_step(point, axis, rests[i / spin_count].height));
            PUSH(finder->found,
                 (Placement){pose, a, b, merit + rests[i / spin_count].merit + spins[i % spin_count].merit});
        }
    }
    free(stops.items);
}

static void add_on_face(Finder *finder, const Feature *a, const Feature *b) {
    Spin spins[4 * MOST_SPINS];
    int count = find_spins(finder, a, b, mat_apply(finder->base.pose.rotation, vec_scale(b->direction, -1)), spins);
    for (int i = 0; i < count; i++) {
        PUSH(finder->found,
             (Placement){rigid_taking(spins[i].rotation, a->point, rigid_apply(finder->base.pose, b->point)), a, b,
                         0.5 * log1p(lesser(a->area, b->area)) + spins[i].merit});
    }
}

// A face as the target stands also for the holes and shafts that end on it.
static bool is_wanted(const Feature *feature, const Feature *target) {
    if (!target || feature == target) {
        return true;
    }
    double height = vec_dot(vec_sub(feature->point, target->point), target->direction);
    return target->kind == FEATURE_PLANE && feature_is_round(feature) &&
           fabs(vec_dot(feature->direction, target->direction)) > 0.99999 &&
           fabs(fabs(height) - feature->length / 2) < 1 && box_distance(feature->box, target->box) < 1;
}

// Sizes need not agree where the caller named both: a motor's shaft goes through a far wider hole.
static bool is_named_pair(const Seating *seating, const Feature *target) {
    const Feature *own = seating->own;
    return own && target == seating->target && feature_is_round(target) &&
           (own->radius > target->radius ? own->hole : target->hole);
}

Placements seating_candidates(const Assembly *assembly, const Seating *seating, const IntArray *near) {
    Finder finder = {assembly, seating, near, library_part(assembly->library, seating->entry),
                     component_placed(assembly, seating->onto)};
    const Features *own = part_features(finder.part);
    const Features *others = part_features(finder.base.part);
    int rounds = 0;
    int faces = 0;
    for (const Feature *a = own->items; a < own->items + own->count; a++) {
        bool usable = !seating->own || a == seating->own;
        bool round = usable && feature_is_round(a) && rounds++ < MOST_ROUND;
        bool face = usable && a->kind == FEATURE_PLANE && faces++ < MOST_FACES;
        Stops stops = {0};
        if (round) {
            add_stops((Placed){finder.part, rigid_identity()}, a->point, a->direction, 3 * a->radius + 1, &stops);
        }
        int targets = 0;
        for (const Feature *b = others->items; (round || face) && b < others->items + others->count; b++) {
            if (round && (may_pair(a, b) || is_named_pair(seating, b)) && is_wanted(b, seating->target) &&
                targets++ < MOST_TARGETS) {
                add_on_axis(&finder, a, &stops, b);
            } else if (face && b->kind == FEATURE_PLANE && is_wanted(b, seating->target) && targets++ < MOST_FACES) {
                add_on_face(&finder, a, b);
            }
        }
        free(stops.items);
    }
    return finder.found;
}
