// A pose from where a part's axes point and where one of its points goes.
#include "assembly/direction.h"
#include "assembly/edit.h"
#include "assembly/reference.h"

// A direction in the part's frame, and where it must point.
typedef struct {
    const char *name;
    Vec3 own, target;
} Aim;

static bool read_aims(const Edit *edit, Aim *aims, int *count, Error *err) {
    const char *given[] = {edit->z_axis, edit->x_axis, edit->y_axis};
    static const char *const names[] = {"z_axis", "x_axis", "y_axis"};
    for (int i = 0; i < 3; i++) {
        Vec3 target;
        if (given[i] && !direction_parse(given[i], &target)) {
            return error_add(err, "%s: expected a direction such as \"-x\", \"+x+y\" or \"0,0.6,0.8\", got \"%.40s\"",
                             names[i], given[i]);
        }
        if (given[i]) {
            aims[(*count)++] = (Aim){names[i], vec_axis((i + 2) % 3), vec_unit(target)};
        }
    }
    return true;
}

// One aim takes the shortest turn. A second fixes the spin, and any more must agree.
static bool orient(const Aim *aims, int count, Mat3 *rotation, Error *err) {
    if (count) {
        *rotation = mat_multiply(rotation_between(mat_apply(*rotation, aims[0].own), aims[0].target), *rotation);
    }
    for (int i = 1; i < count; i++) {
        if (vec_length(vec_cross(aims[0].own, aims[i].own)) > 1e-3) {
            *rotation = mat_multiply(mat_transpose(rotation_frame(aims[0].target, aims[i].target)),
                                     rotation_frame(aims[0].own, aims[i].own));
            break;
        }
    }
    for (int i = 1; i < count; i++) {
        Vec3 reached = mat_apply(*rotation, aims[i].own);
        if (vec_angle(reached, aims[i].target) > DEGREE) {
            return error_add(err,
                             "%s: no rotation gives this together with %s; the part's axes stay square and "
                             "right-handed, so give fewer or mend one",
                             aims[i].name, i > 1 ? "the others" : aims[0].name);
        }
    }
    return true;
}

static bool read_anchor(const LibraryEntry *entry, const Edit *edit, Vec3 *point, const Feature **feature, Error *err) {
    const char *anchor = edit->anchor;
    Box box = part_box(entry->part);
    Vec3 side;
    if (anchor && vec_is_given(edit->point)) {
        return error_add(err, "anchor: give this or point, not both");
    }
    if (!anchor || string_equal(anchor, "origin")) {
        *point = vec_is_given(edit->point) ? edit->point : vec(0, 0, 0);
    } else if (string_equal(anchor, "center") || string_equal(anchor, "centre")) {
        *point = box_centre(box);
    } else if (strchr("+-", anchor[0]) && strpbrk(anchor, "xyzXYZ") && direction_parse(anchor, &side)) {
        for (int k = 0; k < 3; k++) {
            point->at[k] = box_centre(box).at[k] + side.at[k] * box_size(box).at[k] / 2;
        }
    } else if ((*feature = features_named(part_features(entry->part), anchor))) {
        *point = (*feature)->point;
    } else {
        return error_add(err,
                         "anchor: expected origin, center, a side of the part's box such as \"-z\", or a feature id "
                         "from describe_part; got \"%.40s\"",
                         anchor);
    }
    return true;
}

// Planes meet face to face. Axes keep the sense that needs the smaller turn.
static Aim aim_onto(const Edit *edit, const Feature *own, const Reference *onto, Mat3 rotation) {
    bool planes = own->kind == FEATURE_PLANE && onto->feature->kind == FEATURE_PLANE;
    bool opposed = planes || vec_dot(mat_apply(rotation, own->direction), onto->direction) < -1e-6;
    return (Aim){"onto", own->direction, vec_scale(onto->direction, opposed != edit->flip ? -1 : 1)};
}

bool edit_placement(const Assembly *assembly, const Edit *edit, int entry, Rigid *pose, Error *err) {
    Vec3 anchor = vec(0, 0, 0);
    const Feature *feature = NULL;
    Aim aims[4];
    int count = 0;
    Reference onto = {0};
    if (!read_anchor(&assembly->library->entries.items[entry], edit, &anchor, &feature, err) ||
        !read_aims(edit, aims + 1, &count, err) ||
        (edit->onto && !reference_parse(assembly, edit->onto, "onto", &onto, err))) {
        return false;
    }
    if (edit->onto && (!onto.feature || vec_is_given(edit->at))) {
        return error_add(err, onto.feature ? "onto: give this or at, not both"
                                           : "onto: name a feature too, as COMPONENT:FEATURE");
    }
    if (count && vec_is_given(edit->rotation_deg)) {
        return error_add(err, "rotation_deg: give this or the axes, not both");
    }
    Mat3 rotation = vec_is_given(edit->rotation_deg) ? rotation_from_degrees(edit->rotation_deg) : pose->rotation;
    if (!orient(aims + 1, count, &rotation, err)) {
        return false;
    }
    if (feature && onto.feature && feature->kind != FEATURE_SPHERE && onto.feature->kind != FEATURE_SPHERE) {
        aims[0] = aim_onto(edit, feature, &onto, rotation);
        if (!orient(aims, count + 1, &rotation, err)) {
            return false;
        }
    } else if (edit->flip) {
        return error_add(err, "flip: this reverses a feature anchor on the feature in onto; to turn the part over "
                              "without those, give z_axis");
    }
    Vec3 target = onto.feature ? onto.point : vec_is_given(edit->at) ? edit->at : rigid_apply(*pose, anchor);
    if (!isnan(edit->distance)) {
        if (!onto.feature) {
            return error_add(err, "distance: in a placement this runs along the feature in onto, so give that too");
        }
        target = vec_step(target, onto.direction, edit->distance);
    }
    *pose = rigid_taking(rotation, anchor, target);
    return true;
}
