// A diagnosis in words. Motions are written as OpenSCAD would take them.
#include "assembly/report.h"
#include "shapes/diagnosis.h"

#include <stdio.h>

enum { MOST_HOLES = 4, MOST_LUMPS = 5 };

typedef struct {
    char text[200];
} Phrase;

static PRINTF_LIKE(1) Phrase phrase(const char *format, ...) {
    Phrase made;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text, sizeof made.text, format, arguments);
    va_end(arguments);
    return made;
}

static double neat(double value) { return rounded_to(value, 1e3); }

static Phrase triple(Vec3 v) { return phrase("[%.9g, %.9g, %.9g]", neat(v.x), neat(v.y), neat(v.z)); }

static Phrase range(Box box, int axis) {
    return phrase("%c %.9g to %.9g", 'x' + axis, neat(box.low.at[axis]), neat(box.high.at[axis]));
}

static Phrase place(Box box) {
    return phrase("%s, %s, %s", range(box, 0).text, range(box, 1).text, range(box, 2).text);
}

static Phrase amount(double volume) { return volume < 1000 ? phrase("%.4g mm3", volume) : phrase("%.0f mm3", volume); }

static Phrase axis_name(Vec3 direction) {
    int axis = vec_largest_axis(vec_abs(direction));
    return fabs(direction.at[axis]) > 0.99999 ? phrase("%c", 'x' + axis) : triple(direction);
}

static bool turns(Rigid motion) { return rotation_distance(motion.rotation, mat_identity()) > 5e-4 * DEGREE; }
static bool shifts(Rigid motion) { return vec_length(motion.translation) > 1e-3; }

// Each call ends in a space.
static Phrase calls_for(Rigid motion) {
    json_decref(json_pose(&motion));
    return phrase("%s%s", shifts(motion) ? phrase("translate(%s) ", triple(motion.translation).text).text : "",
                  turns(motion) ? phrase("rotate(%s) ", triple(rotation_to_degrees(motion.rotation)).text).text : "");
}

static void say_correction(const Diagnosis *diagnosis, json_t *advice) {
    const Correction *correction = &diagnosis->correction;
    double scale = correction->scale;
    Text faults = {0};
    Text calls = {0};
    text_printf(&calls, "%s", calls_for(correction->motion).text);
    if (scale != 1) {
        text_printf(&faults, "scaled: %.5g times too %s", greater(scale, 1 / scale), scale > 1 ? "small" : "large");
        text_printf(&faults, "%s", scale_cause(scale) ? phrase(" (%s)", scale_cause(scale)).text : "");
    }
    if (correction->mirror >= 0) {
        text_list(&faults, "mirrored");
        text_printf(&calls, "mirror(%s) ", triple(vec_axis(correction->mirror)).text);
    }
    if (scale != 1) {
        bool divides = scale < 1 && scale_cause(scale);
        text_printf(&calls, "scale(%s%.7g) ", divides ? "1 / " : "", divides ? 1 / scale : scale);
    }
    if (turns(correction->motion) || !faults.size || (shifts(correction->motion) && correction->mirror < 0)) {
        text_list(&faults, !turns(correction->motion)   ? "moved"
                           : shifts(correction->motion) ? "moved and turned"
                                                        : "turned");
    }
    json_push(advice, json_printf("The shape is %s but %s. Put %sbefore all of it.%s",
                                  diagnosis->is_corrected ? "right" : "partly right", faults.bytes, calls.bytes,
                                  diagnosis->is_corrected ? "" : " What follows holds after that."));
    free(faults.bytes);
    free(calls.bytes);
}

// Such as "-x": the side of the whole toward which a portion lies furthest, leaving out one axis. Empty if it is
// central.
static Phrase side_of(Box portion, Box whole, int other_than) {
    Vec3 off = vec_sub(box_centre(portion), box_centre(whole));
    for (int k = 0; k < 3; k++) {
        off.at[k] = k == other_than ? 0 : off.at[k] / box_size(whole).at[k];
    }
    int axis = vec_largest_axis(vec_abs(off));
    return fabs(off.at[axis]) < 0.15 ? phrase("%s", "") : phrase("%c%c", off.at[axis] < 0 ? '-' : '+', 'x' + axis);
}

static void say_layout(const Diagnosis *diagnosis, json_t *advice) {
    const Layout *layout = &diagnosis->layout;
    const Differences *found = &diagnosis->differences;
    bool base = layout->axis == 2 && layout->sense < 0;
    Phrase name = layout->axis == 2 ? phrase(base ? "base" : "top")
                                    : phrase("%c%c end", layout->sense < 0 ? '-' : '+', 'x' + layout->axis);
    double share = layout->right_volume / found->fit.pairing.of[REFERENCE]->solid->volume;
    Phrase span = range(layout->right, layout->axis);
    json_push(advice, share > 0.995 ? json_printf("Everything from %s is right.", span.text)
                                    : json_printf("The %s is right: keep everything from %s (%.0f%% of the volume).",
                                                  name.text, span.text, 100 * share));
    if (!layout->is_misplaced) {
        return;
    }
    Vec3 size = box_size(layout->rest[REFERENCE]);
    const char *rest = !base ? "rest" : size.z > 1.5 * lesser(size.x, size.y) ? "upright" : "part above it";
    Phrase is = side_of(layout->rest[CANDIDATE], found->boxes[REFERENCE], layout->axis);
    Phrase belongs = side_of(layout->rest[REFERENCE], found->boxes[REFERENCE], layout->axis);
    bool wrong_side = is.text[0] && belongs.text[0] && !string_equal(is.text, belongs.text);
    json_push(advice,
              json_printf("The %s has the right shape but is %s.", rest,
                          wrong_side ? phrase("on the wrong side: it is on the %s side and belongs on the %s side",
                                              is.text, belongs.text)
                                           .text
                          : turns(layout->motion) ? "turned the wrong way"
                                                  : "in the wrong place"));
    json_push(advice,
              json_printf("It fills %s and should fill %s. Put %sbefore it alone.", place(layout->rest[CANDIDATE]).text,
                          place(layout->rest[REFERENCE]).text, calls_for(layout->motion).text));
}

static void say_extent(const Differences *found, int axis, json_t *advice) {
    Box own = found->boxes[CANDIDATE];
    Box other = found->boxes[REFERENCE];
    double longer = box_size(own).at[axis] - box_size(other).at[axis];
    Phrase fault = fabs(longer) <= found->fit.pairing.tolerance
                       ? phrase("the right size in %c but %.9g mm out of place", 'x' + axis,
                                neat(fabs(own.low.at[axis] - other.low.at[axis])))
                       : phrase("%.9g mm too %s in %c", neat(fabs(longer)), longer > 0 ? "long" : "short", 'x' + axis);
    json_push(advice, json_printf("The part is %s: it spans %s and should span %s.", fault.text, range(own, axis).text,
                                  range(other, axis).text + 2));
}

static Phrase hole_size(const Hole *hole) {
    return hole->form == HOLE_OTHER ? phrase("size %.9g x %.9g mm", neat(hole->size.x), neat(hole->size.y))
                                    : phrase("diameter %.9g mm", neat(hole->size.x));
}

static Phrase hole_depth(const Hole *hole) {
    return hole->through ? phrase("through") : phrase("%.9g mm deep", neat(hole->length));
}

static Phrase hole_name(const Hole *hole) {
    bool shaft = hole->form == HOLE_SHAFT;
    return phrase("%s centered at %s (%s%s%s, along %s)", shaft ? "shaft" : "hole", triple(hole->centre).text,
                  hole->form == HOLE_REGULAR ? phrase("%d-sided, ", hole->sides).text : "", hole_size(hole).text,
                  shaft ? "" : phrase(", %s", hole_depth(hole).text).text, axis_name(hole->direction).text);
}

static void want(Text *wanted, Phrase more) { text_printf(wanted, "%s%s", wanted->size ? " and " : "", more.text); }

static void say_hole(const HoleChange *change, json_t *advice) {
    const Hole *own = &change->of[CANDIDATE];
    const Hole *other = &change->of[REFERENCE];
    if (!change->differs) {
        json_push(advice, change->has[REFERENCE] ? json_printf("Add a %s.", hole_name(other).text)
                                                 : json_printf("Remove the %s.", hole_name(own).text));
        return;
    }
    Text wanted = {0};
    if (change->differs & DIFFERS_IN_FORM) {
        want(&wanted, other->sides ? phrase("have %d sides", other->sides)
                                   : phrase("be round%s", own->form == HOLE_REGULAR ? " (raise $fn)" : ""));
    }
    if (change->differs & DIFFERS_IN_SIZE) {
        want(&wanted, phrase("have %s", hole_size(other).text));
    }
    if (change->differs & DIFFERS_IN_LENGTH) {
        want(&wanted, phrase("go %s", hole_depth(other).text));
    }
    if (change->differs & DIFFERS_IN_DIRECTION) {
        bool spun = fabs(vec_dot(own->direction, other->direction)) > 0.9999;
        want(&wanted, phrase(spun ? "have its long way along %s" : "run along %s",
                             axis_name(spun ? other->long_way : other->direction).text));
    }
    if (change->differs & DIFFERS_IN_PLACE) {
        want(&wanted, phrase("be centered at %s", triple(other->centre).text));
    }
    json_push(advice, json_printf("The %s should %s.", hole_name(own).text, wanted.bytes));
    free(wanted.bytes);
}

// Returns how many are left unsaid.
static int say_lumps(const Differences *found, json_t *advice) {
    int count = 0;
    for (const Lump *lump = found->lumps.items; lump < found->lumps.items + found->lumps.count; lump++) {
        if (!lump->in_hole && count++ < MOST_LUMPS) {
            Vec3 size = box_size(lump->box);
            json_push(advice, json_printf("%s %s of material %s %s.", lump->missing ? "Add" : "Remove",
                                          amount(lump->volume).text,
                                          lump->volume < 0.995 * size.x * size.y * size.z ? "within"
                                          : lump->missing                                 ? "to fill"
                                                                                          : "by cutting away",
                                          place(lump->box).text));
        }
    }
    return count > MOST_LUMPS ? count - MOST_LUMPS : 0;
}

static void say_differences(const Differences *found, json_t *advice) {
    for (int k = 0; k < 3; k++) {
        if (found->extent_is_off[k]) {
            say_extent(found, k, advice);
        }
    }
    int holes = found->holes.count;
    for (int i = 0; i < holes && i < MOST_HOLES; i++) {
        say_hole(&found->holes.items[i], advice);
    }
    int more_holes = holes > MOST_HOLES ? holes - MOST_HOLES : 0;
    int more_lumps = say_lumps(found, advice);
    Furthest furthest = found->fit.hausdorff.furthest;
    if (more_holes || more_lumps) {
        json_push(advice, json_printf("There are smaller differences too (%d); `holes` and `regions` list them.",
                                      more_holes + more_lumps));
    } else if (found->lumps.count || holes) {
        json_push(advice, json_string("Everything else is right."));
    } else {
        json_push(
            advice,
            json_printf("The %s's surface at %s is %.4g mm from the other's; that is the furthest.",
                        SIDE_NAMES[furthest.side],
                        triple(rigid_apply(pairing_to_report(&found->fit.pairing, furthest.side), furthest.point)).text,
                        furthest.distance));
    }
}

json_t *diagnosis_advice(const Diagnosis *diagnosis, const Pairing *placed) {
    const Differences *found = &diagnosis->differences;
    json_t *advice = json_array();
    if (isnan(placed->of[REFERENCE]->bulk.volume)) {
        json_push(advice, json_string("The reference is not a closed solid, so volumes cannot be scored."));
    } else if (isnan(placed->of[CANDIDATE]->bulk.volume)) {
        json_push(advice, json_string("The candidate is not a closed solid, so it has no volume. Close its surface."));
    }
    double furthest = found->fit.hausdorff.furthest.distance;
    if (diagnosis->match) {
        json_push(
            advice,
            furthest <= placed->tolerance || !fit_is_close(placed, found->fit.hausdorff)
                ? json_string("The shapes match. Change nothing.")
                : json_printf("The shapes match, but for the facets of curved faces, which are up to %.2g mm apart.",
                              furthest));
    }
    if (diagnosis->correction.is_needed) {
        say_correction(diagnosis, advice);
    }
    // A part that already fills the right box may well have just one feature at the wrong end.
    bool fills_box = !found->extent_is_off[0] && !found->extent_is_off[1] && !found->extent_is_off[2];
    if (found->match || (diagnosis->is_corrected && !fills_box)) {
        return advice;
    }
    if (diagnosis->is_corrected) {
        json_push(advice, json_string("Or leave it where it is, and change these instead:"));
    }
    if (diagnosis->layout.has_right) {
        say_layout(diagnosis, advice);
    }
    if (!diagnosis->layout.is_misplaced) {
        say_differences(found, advice);
    }
    return advice;
}
