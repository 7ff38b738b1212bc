#include "convert/step_copies.h"

#include "convert/step_frames.h"

#include <ctype.h>

#define LENGTH_NOISE 1e-6 // mm
#define SHARE_NOISE 1e-8

enum { ORIGIN = 1, Z_AXIS = 2, X_AXIS = 4 };

typedef struct {
    const StepText *text;
    double unit;
    StepNumbers numbers;
    Text form;
    StepCopy reached;
} Walk;

// Writers choose freely what does not change the shape: where a circle starts, or which point of a plane they give.
static unsigned what_counts(const StepText *text, int entity) {
    static const struct {
        const char *type;
        unsigned counts;
    } types[] = {{"PLANE", Z_AXIS},
                 {"CYLINDRICAL_SURFACE", Z_AXIS},
                 {"CIRCLE", ORIGIN | Z_AXIS},
                 {"CONICAL_SURFACE", ORIGIN | Z_AXIS},
                 {"TOROIDAL_SURFACE", ORIGIN | Z_AXIS},
                 {"SPHERICAL_SURFACE", ORIGIN}};
    for (int i = 0; i < COUNT_OF(types); i++) {
        if (step_is(text, entity, types[i].type)) {
            return types[i].counts;
        }
    }
    return ORIGIN | Z_AXIS | X_AXIS;
}

static void take_reference(Walk *walk, int entity, int target) {
    const StepText *text = walk->text;
    bool is_point = step_is(text, target, "CARTESIAN_POINT");
    Vec3 triple =
        is_point || step_is(text, target, "DIRECTION") ? step_triple(step_field(text, target, 1)) : vec(NAN, 0, 0);
    if (step_is(text, target, "AXIS2_PLACEMENT_3D")) {
        Rigid frame = step_placement(text, target, walk->unit);
        unsigned counts = what_counts(text, entity);
        if (counts & ORIGIN) {
            PUSH(walk->numbers.points, frame.translation);
        }
        if (counts & Z_AXIS) {
            PUSH(walk->numbers.directions, mat_column(frame.rotation, 2));
        }
        if (counts & X_AXIS) {
            PUSH(walk->numbers.directions, mat_column(frame.rotation, 0));
        }
    } else if (isnan(triple.x + triple.y + triple.z)) {
        text_append(&walk->form, &(int){step_copy_add(text, &walk->reached, target)}, sizeof(int));
    } else if (is_point) {
        PUSH(walk->numbers.points, vec_scale(triple, walk->unit));
    } else {
        PUSH(walk->numbers.directions, vec_unit(triple));
    }
}

// An edge's straight line follows from its ends.
static bool is_straight_edge_of(const StepText *text, int entity, int target) {
    return step_is(text, entity, "EDGE_CURVE") && step_is(text, target, "LINE");
}

static void take_entity(Walk *walk, int entity) {
    const char *start = walk->text->entities.items[entity].text;
    for (const char *at = start; *at;) {
        char *end = NULL;
        if (*at == '\'') {
            end = strchr(at + 1, '\'') + 1;
        } else if (*at == '#') {
            int target = step_entity(walk->text, at);
            if (!is_straight_edge_of(walk->text, entity, target)) {
                take_reference(walk, entity, target);
            }
            end = (char *)at + 1 + strspn(at + 1, "0123456789");
        } else if (at > start && (at[-1] == '(' || at[-1] == ',') && (isdigit((unsigned char)*at) || *at == '-')) {
            PUSH(walk->numbers.others, strtod(at, &end));
        }
        if (!end || end == at) {
            text_append(&walk->form, at++, 1);
        } else {
            at = end;
        }
    }
}

StepNumbers step_numbers(const StepText *text, const StepBody *body) {
    Walk walk = {text, step_unit(text, body->context), .reached = {.first = 1}};
    step_copy_add(text, &walk.reached, body->item);
    step_copy_add(text, &walk.reached, body->context);
    for (int i = 0; i < walk.reached.entities.count; i++) {
        take_entity(&walk, walk.reached.entities.items[i]);
    }
    step_copy_end(text, &walk.reached);
    walk.numbers.form = hash_bytes(walk.form.bytes, walk.form.size);
    const Points *points = &walk.numbers.points;
    for (int i = 1; i < points->count; i++) {
        walk.numbers.spread += vec_distance(points->items[i], points->items[0]) / points->count;
    }
    free(walk.reached.entities.items);
    free(walk.form.bytes);
    return walk.numbers;
}

void step_numbers_free(StepNumbers *numbers) {
    free(numbers->points.items);
    free(numbers->directions.items);
    free(numbers->others.items);
}

bool step_is_moved_copy(const StepNumbers *from, const StepNumbers *to, Rigid *motion) {
    bool same = from->form == to->form && fabs(from->spread - to->spread) <= LENGTH_NOISE && from->points.count &&
                from->points.count == to->points.count && from->directions.count == to->directions.count &&
                from->others.count == to->others.count;
    for (int i = 0; same && i < from->others.count; i++) {
        same = fabs(from->others.items[i] - to->others.items[i]) <= SHARE_NOISE * (1 + fabs(to->others.items[i]));
    }
    if (!same) {
        return false;
    }
    const Vec3 *points[2] = {from->points.items, to->points.items};
    Mat3 correlation = {0};
    for (int i = 0; i < from->points.count; i++) {
        mat_add_outer(&correlation, vec_sub(points[0][i], points[0][0]), vec_sub(points[1][i], points[1][0]), 1);
    }
    for (int i = 0; i < from->directions.count; i++) {
        mat_add_outer(&correlation, from->directions.items[i], to->directions.items[i], 1);
    }
    *motion = rigid_taking(rotation_fit(correlation), points[0][0], points[1][0]);
    for (int i = 0; same && i < from->points.count; i++) {
        same = vec_distance(rigid_apply(*motion, points[0][i]), points[1][i]) <= LENGTH_NOISE;
    }
    for (int i = 0; same && i < from->directions.count; i++) {
        same = vec_distance(mat_apply(motion->rotation, from->directions.items[i]), to->directions.items[i]) <=
               SHARE_NOISE;
    }
    return same;
}
