#include "assembly/mate_rules.h"

#include "assembly/fits.h"
#include "assembly/mate_frame.h"
#include "assembly/reference.h"

typedef enum { SHAPE_POINT, SHAPE_AXIS, SHAPE_PLANE } Shape;

typedef struct {
    const Assembly *assembly;
    const Rigid *poses;
    const Mate *mate;           // NULL for a bare fit
    const Feature *features[2]; // in the order of the constraint's bodies
    Constraint *out;
} Rule;

static Span exactly(double value) { return (Span){value, value}; }

static Shape shape_at(const Rule *rule, int end) {
    FeatureKind kind = rule->features[end]->kind;
    return kind == FEATURE_PLANE ? SHAPE_PLANE : kind == FEATURE_SPHERE ? SHAPE_POINT : SHAPE_AXIS;
}

static Mark mark_of(const Feature *feature) {
    return feature ? (Mark){feature->point, feature->direction,
                            vec_unit(vec_across(vec_axis(fabs(feature->direction.x) > 0.9), feature->direction))}
                   : (Mark){vec(0, 0, 0), vec_axis(2), vec_axis(0)};
}

static Mark mark_at(Rigid frame) {
    return (Mark){frame.translation, mat_column(frame.rotation, 2), mat_column(frame.rotation, 0)};
}

static double number_at(const Rule *rule, const char *key, double absent) {
    return rule->mate ? json_number_or(rule->mate->json, key, absent) : absent;
}

static bool is_flipped(const Rule *rule) {
    return rule->mate && json_is_true(json_object_get(rule->mate->json, "flip"));
}

// A `value`, or else the range from `min` to `max`. NaN if there is neither.
static Span span_of(const Rule *rule, double unit) {
    double value = number_at(rule, "value", NAN);
    Span range = {number_at(rule, "min", -INFINITY), number_at(rule, "max", INFINITY)};
    bool limited = isfinite(range.low) || isfinite(range.high);
    return isnan(value) && limited ? (Span){range.low * unit, range.high * unit} : exactly(value * unit);
}

// Most rules read more simply with the point before the axis, and the axis before the plane.
static void put_simpler_first(Rule *rule) {
    if (shape_at(rule, 0) > shape_at(rule, 1)) {
        SWAP(rule->features[0], rule->features[1]);
        SWAP(rule->out->bodies[0], rule->out->bodies[1]);
        SWAP(rule->out->marks[0], rule->out->marks[1]);
    }
}

// The first lies at a distance from the second, and runs along it.
static void keep_apart(Rule *rule, Span distance) {
    put_simpler_first(rule);
    Constraint *out = rule->out;
    Shape first = shape_at(rule, 0);
    Shape second = shape_at(rule, 1);
    out->keeps = second == SHAPE_PLANE ? KEEP_HEIGHT : second == SHAPE_AXIS ? KEEP_RADIUS : KEEP_DISTANCE;
    out->height = out->radius = out->distance = distance;
    out->keeps |= first == SHAPE_POINT ? 0 : first == second ? KEEP_PARALLEL : KEEP_ANGLE;
    out->angle = exactly(M_PI / 2);
    out->sense = first == SHAPE_PLANE ? is_flipped(rule) ? 1 : -1 : is_flipped(rule) ? -1 : 0;
}

static Vec3 apex_of(const Feature *cone) {
    return vec_step(cone->point, cone->direction, -cone->radius / tan(cone->half_angle));
}

static const char *coincident(Rule *rule) {
    keep_apart(rule, exactly(0));
    if (rule->features[0]->kind == FEATURE_CONE && rule->features[1]->kind == FEATURE_CONE) { // a countersunk head
        rule->out->marks[0].point = apex_of(rule->features[0]);
        rule->out->marks[1].point = apex_of(rule->features[1]);
        rule->out->keeps |= KEEP_HEIGHT;
        rule->out->sense = 1;
    }
    return NULL;
}

static const char *concentric(Rule *rule) {
    keep_apart(rule, exactly(0));
    return shape_at(rule, 1) == SHAPE_PLANE ? "a plane has no axis; name cylinders, cones or spheres" : NULL;
}

static const char *at_distance(Rule *rule) {
    Span span = span_of(rule, 1);
    keep_apart(rule, span);
    return isnan(span.low) ? "it has no value, and no min or max" : NULL;
}

// An axis's angle to a plane is measured from the plane itself, not from its normal.
static const char *keep_angle(Rule *rule, Span angle) {
    put_simpler_first(rule);
    if (shape_at(rule, 0) != shape_at(rule, 1)) {
        angle = (Span){M_PI / 2 - angle.high, M_PI / 2 - angle.low};
    }
    if (is_flipped(rule)) {
        angle = (Span){M_PI - angle.high, M_PI - angle.low};
    }
    bool parallel = angle.low == angle.high && fabs(sin(angle.low)) < 1e-9;
    rule->out->keeps = parallel ? KEEP_PARALLEL : KEEP_ANGLE;
    rule->out->sense = rule->mate->type == MATE_ANGLE ? rint(cos(angle.low)) : 0;
    rule->out->angle = angle.low == angle.high ? exactly(fabs(remainder(angle.low, 2 * M_PI))) : angle;
    return shape_at(rule, 0) == SHAPE_POINT ? "a sphere has no direction"
           : isnan(angle.low)               ? "it has no value, and no min or max"
                                            : NULL;
}

static const char *parallel(Rule *rule) { return keep_angle(rule, exactly(0)); }
static const char *perpendicular(Rule *rule) { return keep_angle(rule, exactly(M_PI / 2)); }
static const char *at_angle(Rule *rule) { return keep_angle(rule, span_of(rule, DEGREE)); }

static const char *tangent(Rule *rule) {
    const Feature *a = rule->features[0];
    const Feature *b = rule->features[1];
    double apart = a->hole || b->hole ? fabs(a->radius - b->radius) : a->radius + b->radius;
    // A ball in a groove of its size lies on the axis. A circle of a rounding error about it has no useful slope.
    keep_apart(rule, exactly(apart < ROUNDING_SHARE * HELD_MM ? 0 : apart));
    if (rule->features[0]->kind == FEATURE_CONE && shape_at(rule, 1) == SHAPE_PLANE) { // it lies on its side
        rule->out->marks[0].point = apex_of(rule->features[0]);
        rule->out->height = exactly(0);
        rule->out->angle = exactly(M_PI / 2 - rule->features[0]->half_angle);
        return NULL;
    }
    return a->kind == FEATURE_CONE || b->kind == FEATURE_CONE ? "a cone can be tangent only to a plane" : NULL;
}

static const char *on_path(Rule *rule) {
    keep_apart(rule, exactly(0));
    rule->out->keeps &= ~(unsigned)(KEEP_PARALLEL | KEEP_ANGLE);
    return NULL;
}

// Moves a plane's mark midway to the face opposite it: across the gap for a slot, or through the material for a tab.
static bool move_to_middle(Rule *rule, int end, bool across_gap) {
    const Feature *face = rule->features[end];
    const Features *features = part_features(component_part(rule->assembly, rule->out->bodies[end]));
    double least = INFINITY;
    for (const Feature *other = features->items; other < features->items + features->count; other++) {
        double width = (across_gap ? 1 : -1) * vec_dot(vec_sub(other->point, face->point), face->direction);
        if (other->kind == FEATURE_PLANE && vec_dot(other->direction, face->direction) < -0.9999 && width > 0 &&
            box_distance(other->box, face->box) <= 1.01 * width) {
            least = lesser(least, width);
        }
    }
    if (least < INFINITY) {
        rule->out->marks[end].point = vec_step(face->point, face->direction, (across_gap ? 0.5 : -0.5) * least);
    }
    return least < INFINITY;
}

// The source is the tab or the pin, and the target a wall of the slot.
static const char *centred(Rule *rule) {
    keep_apart(rule, exactly(0));
    if (shape_at(rule, 1) != SHAPE_PLANE || !(move_to_middle(rule, 1, true) || move_to_middle(rule, 1, false))) {
        return "it needs a wall of the slot, with another wall opposite";
    }
    bool has_middle =
        shape_at(rule, 0) != SHAPE_PLANE || move_to_middle(rule, 0, false) || move_to_middle(rule, 0, true);
    return has_middle ? NULL : "the tab's face has no face opposite";
}

static const char *symmetric(Rule *rule) {
    const char *name = json_string_at(rule->mate->json, "plane");
    Error err = {0};
    Reference mirror;
    if (!name || !reference_parse(rule->assembly, name, "plane", &mirror, &err) || !mirror.feature ||
        mirror.feature->kind != FEATURE_PLANE) {
        return "it needs the key `plane`: the mirror, as COMPONENT:FEATURE";
    }
    keep_apart(rule, exactly(0));
    rule->out->keeps |= KEEP_MIRRORED;
    rule->out->sense = -rule->out->sense;
    rule->out->bodies[rule->out->body_count] = mirror.component;
    rule->out->marks[rule->out->body_count++] = mark_of(mirror.feature);
    return shape_at(rule, 0) == shape_at(rule, 1) ? NULL : "its two features must be of one kind";
}

// The marks share an axis. Faces meet; two holes meet end to end; a shaft sits in the middle of its hole.
static void join_marks(Rule *rule) {
    Constraint *out = rule->out;
    const Feature *a = rule->features[0];
    const Feature *b = rule->features[1];
    bool faces = a && b && a->kind == FEATURE_PLANE && b->kind == FEATURE_PLANE;
    out->keeps = KEEP_PARALLEL | KEEP_RADIUS | KEEP_HEIGHT;
    Vec3 own = mat_apply(rule->poses[out->bodies[0]].rotation, out->marks[0].z);
    bool opposed_now = vec_dot(own, mat_apply(rule->poses[out->bodies[1]].rotation, out->marks[1].z)) < -1e-6;
    out->sense = faces || !a || !b ? (faces != is_flipped(rule) ? -1 : 1) : opposed_now || is_flipped(rule) ? -1 : 1;
    double ends =
        a && b && a->hole && b->hole ? copysign((a->length + b->length) / 2, constraint_height(out, rule->poses)) : 0;
    out->height = exactly(number_at(rule, "offset", ends));
}

static const char *frames_meet(Rule *rule) {
    join_marks(rule);
    rule->out->keeps |= KEEP_SPIN;
    rule->out->spin = number_at(rule, "value", 0) * DEGREE;
    return NULL;
}

static const char *profiles_meet(Rule *rule) {
    join_marks(rule);
    rule->out->height = exactly(number_at(rule, "value", rule->out->height.low));
    return NULL;
}

// A face mate between the same two components then says where along the axis they sit.
static bool has_face_mate(const Rule *rule) {
    const Mate *own = rule->mate;
    for (const Mate *mate = rule->assembly->mates.items;
         mate < rule->assembly->mates.items + rule->assembly->mates.count; mate++) {
        if (mate_joins(mate, own->ends[0], own->ends[1]) &&
            (mate->type == MATE_COINCIDENT || mate->type == MATE_DISTANCE || mate->type == MATE_WIDTH)) {
            return true;
        }
    }
    return false;
}

static const char *hinge(Rule *rule) {
    join_marks(rule);
    if (has_face_mate(rule) && isnan(number_at(rule, "offset", NAN))) {
        rule->out->keeps &= ~(unsigned)KEEP_HEIGHT;
        rule->out->sense = is_flipped(rule) ? -1 : 0;
    }
    Span angle = span_of(rule, DEGREE);
    double middle = isfinite(angle.low + angle.high) ? (angle.low + angle.high) / 2 : 0;
    double present = middle + remainder(constraint_spin(rule->out, rule->poses) - middle, 2 * M_PI);
    rule->out->spin = clamped(present, angle.low, angle.high);
    rule->out->keeps |= angle.low == angle.high || present < angle.low || present > angle.high ? KEEP_SPIN : 0;
    return NULL;
}

static const char *slider(Rule *rule) {
    join_marks(rule);
    rule->out->height = span_of(rule, 1);
    rule->out->keeps = KEEP_PARALLEL | KEEP_RADIUS | KEEP_SPIN | (isnan(rule->out->height.low) ? 0 : KEEP_HEIGHT);
    rule->out->spin = number_at(rule, "angle", constraint_spin(rule->out, rule->poses) / DEGREE) * DEGREE;
    return NULL;
}

static const char *coupling(Rule *rule) { return "it couples two motions, which one pose cannot show"; }

static const char *(*const RULES[MATE_UNKNOWN])(Rule *rule) = {
    [MATE_COINCIDENT] = coincident,
    [MATE_CONCENTRIC] = concentric,
    [MATE_PERPENDICULAR] = perpendicular,
    [MATE_PARALLEL] = parallel,
    [MATE_TANGENT] = tangent,
    [MATE_DISTANCE] = at_distance,
    [MATE_ANGLE] = at_angle,
    [MATE_SYMMETRIC] = symmetric,
    [MATE_CAM_FOLLOWER] = tangent,
    [MATE_GEAR] = coupling,
    [MATE_WIDTH] = centred,
    [MATE_LOCK_TO_SKETCH] = frames_meet,
    [MATE_RACK_PINION] = coupling,
    [MATE_PATH] = on_path,
    [MATE_LOCK] = frames_meet,
    [MATE_SCREW] = concentric,
    [MATE_LINEAR_COUPLER] = coupling,
    [MATE_UNIVERSAL_JOINT] = coupling,
    [MATE_COORDINATE] = frames_meet,
    [MATE_SLOT] = centred,
    [MATE_HINGE] = hinge,
    [MATE_SLIDER] = slider,
    [MATE_PROFILE_CENTER] = profiles_meet,
    [MATE_MAGNETIC] = frames_meet,
};

static Constraint blank_constraint(const Assembly *assembly, const int bodies[2], const Feature *const features[2]) {
    return (Constraint){.bodies = {bodies[0], bodies[1]},
                        .body_count = 2,
                        .marks = {mark_of(features[0]), mark_of(features[1])},
                        .lever = lesser(box_radius(part_box(component_part(assembly, bodies[0]))),
                                        box_radius(part_box(component_part(assembly, bodies[1]))))};
}

Constraint fit_constraint(const Assembly *assembly, const int bodies[2], MateType type,
                          const Feature *const features[2]) {
    Constraint constraint = blank_constraint(assembly, bodies, features);
    RULES[type](&(Rule){.assembly = assembly, .features = {features[0], features[1]}, .out = &constraint});
    return constraint;
}

// A mate that names no features means those of its kind that come closest to fitting.
static bool guess_features(const Assembly *assembly, const Mate *mate, const Feature *features[2]) {
    const FitReach reaches[] = {FIT_EXACT, {5, 5, 10 * DEGREE}};
    MateType type = mate->type == MATE_HINGE || mate->type == MATE_SLIDER || mate->type == MATE_SCREW ? MATE_CONCENTRIC
                                                                                                      : mate->type;
    Fits fits = {0};
    double least = INFINITY;
    for (int i = 0; i < COUNT_OF(reaches) && least == INFINITY && type <= MATE_CONCENTRIC; i++) {
        fits.count = 0;
        fits_between(assembly, mate->ends[0], mate->ends[1], reaches[i], &fits);
        for (const Fit *fit = fits.items; fit < fits.items + fits.count; fit++) {
            double doubt = (fabs(fit->offset) + greater(fit->apart, 0) + 1) / (1 + log1p(fit->shared));
            if (fit->type == type && doubt < least &&
                (!mate_entity(mate, 0) || string_equal(mate_entity(mate, 0), fit->features[0]->id)) &&
                (!mate_entity(mate, 1) || string_equal(mate_entity(mate, 1), fit->features[1]->id))) {
                least = doubt;
                features[0] = fit->features[0];
                features[1] = fit->features[1];
            }
        }
    }
    free(fits.items);
    return least < INFINITY;
}

const char *mate_constraint(const Assembly *assembly, const Rigid *poses, int index, Constraint *constraint,
                            bool *assumed) {
    const Mate *mate = &assembly->mates.items[index];
    *assumed = false;
    if (mate->type == MATE_UNKNOWN || RULES[mate->type] == coupling) {
        return mate->type == MATE_UNKNOWN ? "its type is unknown" : coupling(NULL);
    }
    Rule rule = {assembly, poses, mate, .out = constraint};
    Rigid frames[2];
    if ((RULES[mate->type] == frames_meet || mate->type == MATE_HINGE || mate->type == MATE_SLIDER) &&
        mate_frame(mate->json, 0, &frames[0]) && mate_frame(mate->json, 1, &frames[1])) {
        *constraint = blank_constraint(assembly, mate->ends, rule.features);
        constraint->marks[0] = mark_at(frames[0]);
        constraint->marks[1] = mark_at(frames[1]);
        return RULES[mate->type](&rule);
    }
    for (int end = 0; end < 2; end++) {
        const char *entity = mate_entity(mate, end);
        rule.features[end] =
            entity ? features_named(part_features(component_part(assembly, mate->ends[end])), entity) : NULL;
        if (entity && !rule.features[end]) {
            return end ? "its target_entity is no feature of that part"
                       : "its source_entity is no feature of that part";
        }
    }
    bool named = rule.features[0] && rule.features[1];
    if (!named && RULES[mate->type] != frames_meet && !guess_features(assembly, mate, rule.features)) {
        return mate->type <= MATE_CONCENTRIC ? "it names no features, and none of its kind are near a fit"
                                             : "it names no features";
    }
    *constraint = blank_constraint(assembly, mate->ends, rule.features);
    if (!named && (mate->type == MATE_LOCK || mate->type == MATE_LOCK_TO_SKETCH)) { // it keeps the two as they are
        constraint->marks[0] = mark_of(NULL);
        constraint->marks[1] = mark_at(rigid_relative(poses[mate->ends[0]], poses[mate->ends[1]]));
        constraint->keeps = KEEP_PARALLEL | KEEP_DISTANCE | KEEP_SPIN;
        constraint->sense = 1;
        *assumed = true;
        return NULL;
    }
    return RULES[mate->type](&rule);
}
