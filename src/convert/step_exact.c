#include "convert/step_bodies.h"
#include "convert/step_frames.h"
#include "geometry/step_format.h"

static const char *representation_type(const StepText *text, const StepBody *body) {
    return body->kind == BODY_SHELL                    ? "MANIFOLD_SURFACE_SHAPE_REPRESENTATION"
           : step_is(text, body->item, "FACETED_BREP") ? "FACETED_BREP_SHAPE_REPRESENTATION"
                                                       : "ADVANCED_BREP_SHAPE_REPRESENTATION";
}

static bool go_together(const StepText *text, const StepBody *a, const StepBody *b) {
    return a->context == b->context && rigid_equal(a->placement, b->placement) &&
           string_equal(representation_type(text, a), representation_type(text, b));
}

static bool can_be_copied(const StepBody *body) {
    return (body->kind == BODY_SOLID || body->kind == BODY_SHELL) &&
           isfinite(vec_length(body->placement.translation)) &&
           fabs(mat_determinant(body->placement.rotation) - 1) < 1e-9;
}

// The bodies stay as they were written, in their own units.
char *step_exact_text(const StepPart *part) {
    const StepText *text = part->text;
    for (int i = 0; i < part->count; i++) {
        if (!can_be_copied(&part->bodies[i])) {
            return NULL;
        }
    }
    StepWriter writer = {.count = STEP_PART_SHAPE};
    step_put_placement(&writer, STEP_PART_ORIGIN, rigid_identity());
    StepCopy copy = {.first = writer.count + 1};
    int *numbers = NEW(int, 2 * part->count);
    for (int i = 0; i < 2 * part->count; i++) {
        numbers[i] = step_copy_add(text, &copy, i % 2 ? part->bodies[i / 2].context : part->bodies[i / 2].item);
    }
    bool ok = step_copy_write(text, &copy, &writer.text, &(Error){0});
    writer.count += copy.entities.count;
    IntArray own = {0};
    PUSH(own, STEP_PART_ORIGIN);
    const char *own_type = "SHAPE_REPRESENTATION";
    for (int start = 0, end = 0; start < part->count; start = end) {
        const StepBody *body = &part->bodies[start];
        IntArray items = {0};
        PUSH(items, STEP_PART_ORIGIN);
        for (; end < part->count && go_together(text, body, &part->bodies[end]); end++) {
            PUSH(items, numbers[(size_t)2 * end]);
        }
        bool in_place = rigid_equal(body->placement, rigid_identity());
        if (in_place && end - start == part->count) {
            SWAP(own, items);
            own_type = representation_type(text, body);
        } else {
            int shape = step_put_shape(&writer, 0, representation_type(text, body), &items, numbers[2 * start + 1]);
            if (in_place) {
                step_put(&writer, "SHAPE_REPRESENTATION_RELATIONSHIP('','',#%d,#%d)", STEP_PART_SHAPE, shape);
            } else {
                Rigid target = body->placement;
                target.translation = vec_scale(target.translation, 1 / step_unit(text, part->bodies[0].context));
                int map = step_put(&writer, "REPRESENTATION_MAP(#%d,#%d)", STEP_PART_ORIGIN, shape);
                PUSH(own, step_put(&writer, "MAPPED_ITEM('',#%d,#%d)", map, step_put_placement(&writer, 0, target)));
            }
        }
        free(items.items);
    }
    step_put_shape(&writer, STEP_PART_SHAPE, own_type, &own, numbers[1]);
    free(own.items);
    free(numbers);
    free(copy.entities.items);
    if (!ok) {
        free(writer.text.bytes);
    }
    return ok ? writer.text.bytes : NULL;
}
