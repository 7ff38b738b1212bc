// Other turns and other parts for one component. Each is shifted to its best fit, and then judged by the pixels that
// contradict it.
#include "assembly/describe.h"
#include "assembly/direction.h"
#include "assembly/reference.h"
#include "assembly/report.h"
#include "assembly/view_compare.h"
#include "assembly/view_stage.h"
#include "assembly/view_wrong_pixels.h"

enum { LEAST_EVIDENCE = 100 }; // pixels of the colour, in all the views

typedef struct {
    int entry;
    DrawItem item;
    ViewFit fit;
    bool judged; // false for one whose outline alone rules it out
    int wrong_pixels;
} Variant;

typedef struct {
    ViewComparison *comparison;
    int component, colour;
    ARRAY(Variant) variants; // the first is the component as it is
    Raster *others;          // by view: the other components, shifted
} Trial;

// `pivot` of the part goes to `place`. Nothing is added that the part's symmetry makes the same as an earlier one.
static void add_variant(Trial *trial, int entry, Mat3 rotation, Vec3 pivot, Vec3 place) {
    Part *part = library_part(trial->comparison->assembly->library, entry);
    for (int i = 0; i < trial->variants.count; i++) {
        Mat3 earlier = trial->variants.items[i].item.pose.rotation;
        if (trial->variants.items[i].entry == entry &&
            rotation_distance(symmetry_nearest(part_symmetry(part), rotation, earlier), earlier) < 0.5 * DEGREE) {
            return;
        }
    }
    PUSH(trial->variants, (Variant){entry, part_item(part, rigid_taking(rotation, pivot, place), COLOUR_PLAIN)});
}

// Square to the flat faces of both parts, whatever frames they were saved in.
static void add_quarter_turns(Trial *trial, int entry) {
    Placed own = component_placed(trial->comparison->assembly, trial->component);
    Part *part = library_part(trial->comparison->assembly->library, entry);
    Mat3 frame = mat_multiply(own.pose.rotation, part_solid(own.part)->to_part.rotation);
    for (int i = 0; i < QUARTER_TURNS; i++) {
        Mat3 turn = rotation_quarter_turn(i);
        add_variant(trial, entry,
                    mat_multiply(frame, mat_multiply(turn, mat_transpose(part_solid(part)->to_part.rotation))),
                    part_obb(part)->centre, rigid_apply(own.pose, part_obb(own.part)->centre));
    }
}

static bool add_spins(Trial *trial, const VariantOptions *options, Error *err) {
    const Assembly *assembly = trial->comparison->assembly;
    Placed own = component_placed(assembly, trial->component);
    Vec3 pivot = part_obb(own.part)->centre;
    Vec3 axis;
    if (!direction_parse(options->axis, &axis)) {
        const Feature *feature =
            feature_require(component_entry(assembly, trial->component), options->axis, "axis", err);
        if (!feature) {
            return false;
        }
        axis = feature->direction;
        pivot = feature->point;
    }
    axis = vec_unit(axis);
    for (int flip = 0; flip < 2; flip++) {
        Mat3 flipped = rotation_about(vec_perpendicular(axis), flip * M_PI);
        for (int step = 0; step * options->step_deg < 360; step++) {
            Mat3 turn = mat_multiply(rotation_about(axis, step * options->step_deg * DEGREE), flipped);
            add_variant(trial, component_at(assembly, trial->component)->entry, mat_multiply(own.pose.rotation, turn),
                        pivot, rigid_apply(own.pose, pivot));
        }
    }
    return true;
}

static bool list_variants(Trial *trial, const VariantOptions *options, Job *job, Error *err) {
    const Assembly *assembly = trial->comparison->assembly;
    Library *library = assembly->library;
    int own = component_at(assembly, trial->component)->entry;
    PUSH(trial->variants, (Variant){own, trial->comparison->items[trial->component]});
    if (options->axis && !add_spins(trial, options, err)) {
        return false;
    }
    if (!options->axis) {
        add_quarter_turns(trial, own);
    }
    if (options->entries) {
        for (int i = 0; i < options->entries->count; i++) {
            add_quarter_turns(trial, options->entries->items[i]);
        }
        return true;
    }
    const Twin *twins = library_prepare(library, NEED_OBB, job, err) ? library_twins(library, job, err) : NULL;
    for (int entry = 0, added = 0; twins && entry < library->entries.count && added < MOST_OTHER_PARTS; entry++) {
        if (twins[entry].first == entry && twins[own].first != entry &&
            parts_look_alike(library_part(library, own), library_part(library, entry))) {
            add_quarter_turns(trial, entry);
            added++;
        }
    }
    return twins != NULL;
}

static void fit_variant(void *context, int index) {
    const Trial *trial = context;
    Variant *variant = &trial->variants.items[index];
    const References *references = trial->comparison->references;
    Silhouette silhouette = silhouette_of(references, &variant->item);
    Body body = body_create(&silhouette);
    variant->fit = body_fit(&body, &references->colours.items[trial->colour],
                            trial->comparison->matches[trial->component].fit.shift);
    variant->item.pose.translation = vec_add(variant->item.pose.translation, variant->fit.shift);
    body_free(&body);
    silhouette_free(&silhouette);
}

static bool judge_all(Trial *trial, Job *job, Error *err) {
    const References *references = trial->comparison->references;
    DrawItem *items = comparison_shifted_items(trial->comparison);
    items[trial->component].layer = LAYER_NONE;
    bool ok = true;
    for (int v = 0; ok && v < references->views.count; v++) {
        Scene scene = {items, trial->comparison->assembly->components.count, references->views.items[v].camera};
        ok = raster_draw(&scene, LAYER_SOLID, &trial->others[v], err);
    }
    free(items);
    double least = INFINITY;
    for (int i = 0; i < trial->variants.count; i++) {
        least = lesser(least, trial->variants.items[i].fit.agreement.misfit);
    }
    double hopeless = 3 * least + 0.1 * references->colours.items[trial->colour].pixels;
    for (int i = 0; ok && i < trial->variants.count; i++) {
        if (i == 0 || trial->variants.items[i].fit.agreement.misfit <= hopeless) {
            Variant *variant = &trial->variants.items[i];
            variant->judged = true;
            ok = job_continues(job, err) && count_wrong_pixels(trial->comparison, trial->colour, &variant->item,
                                                               trial->others, &variant->wrong_pixels, err);
        }
    }
    return ok;
}

static json_t *variant_row(const Trial *trial, int index, bool tied) {
    const Variant *variant = &trial->variants.items[index];
    const Assembly *assembly = trial->comparison->assembly;
    Rigid pose = variant->item.pose;
    json_t *place = json_measured_vector(trial->comparison->references, pose.translation);
    for (int k = 0; k < 3; k++) {
        pose.translation.at[k] = json_number_value(json_at(place, k));
    }
    json_decref(place);
    double turn = rotation_distance(pose.rotation, component_pose(assembly, trial->component).rotation);
    bool same_part = variant->entry == trial->variants.items[0].entry;
    return json_pack("{s:s, s:o*, s:i, s:o*, s:o}", "library_id", assembly->library->entries.items[variant->entry].id,
                     "turn_deg", same_part ? json_exact(rint(turn / DEGREE)) : NULL, "wrong_pixels",
                     variant->wrong_pixels, "tied", tied ? json_true() : NULL, "pose", json_pose(&pose));
}

static json_t *report(Trial *trial) {
    enum { LOSERS_SHOWN = 3 };
    const References *references = trial->comparison->references;
    const ReferenceColour *colour = &references->colours.items[trial->colour];
    ARRAY(Ranked) order = {0};
    PUSH(order, (Ranked){trial->variants.items[0].wrong_pixels, 0});
    for (int i = 1; i < trial->variants.count; i++) {
        if (trial->variants.items[i].judged) {
            PUSH(order, (Ranked){trial->variants.items[i].wrong_pixels, i});
        }
    }
    ranked_sort(order.items, order.count);
    double doubt = 1.3 * order.items[0].key + 2 * references->views.count; // what pixels and others' errors can do
    int tied = 0;
    for (; tied < order.count && order.items[tied].key <= doubt; tied++) {
        if (order.items[tied].index == 0) { // no change is suggested that the views do not ask for
            SWAP(order.items[0], order.items[tied]);
        }
    }
    json_t *rows = json_array();
    for (int i = 0; i < order.count; i++) {
        if (i < tied + LOSERS_SHOWN || order.items[i].index == 0) {
            json_push(rows, variant_row(trial, order.items[i].index, tied > 1 && i < tied));
        }
    }
    bool changed = order.items[0].index != 0;
    trial->comparison->items[trial->component] = trial->variants.items[order.items[0].index].item;
    trial->comparison->matches[trial->component].colour = trial->colour;
    free(order.items);
    const char *lead = changed ? "The first fits better than the present one" : "The present part and turn fit best";
    return json_pack("{s:s, s:s, s:i, s:i, s:b, s:b, s:o, s:o}", "component",
                     component_id(trial->comparison->assembly, trial->component), "color",
                     colour_name(colour->colour).text, "color_pixels", colour->pixels, "tried", trial->variants.count,
                     "change", changed, "distinguishable", tied == 1, "verdict",
                     tied == 1
                         ? json_printf("%s. The picture shows the first.", lead)
                         : json_printf("%s, but the views cannot tell the %d tied variants apart; decide by mates "
                                       "and conflicts. The picture shows the first.",
                                       lead, tied),
                     "variants", rows);
}

// A badly turned component may fit no colour, and yet have its own beside it.
static int free_colour_beside(const ViewComparison *comparison, int component) {
    Box box = component_box(comparison->assembly, component);
    int nearest = -1;
    double least = 1.5 * box_radius(box);
    for (int k = 0; k < comparison->references->colours.count; k++) {
        double apart = vec_distance(comparison->references->colours.items[k].centre, box_centre(box));
        if (comparison->owners[k] < 0 && apart < least) {
            nearest = k;
            least = apart;
        }
    }
    return nearest;
}

json_t *comparison_try_variants(ViewComparison *comparison, const VariantOptions *options, Job *job, Error *err) {
    ViewMatch *match = &comparison->matches[options->component];
    Trial trial = {comparison, options->component,
                   match->colour >= 0 ? match->colour : free_colour_beside(comparison, options->component)};
    if (trial.colour < 0 || comparison->references->colours.items[trial.colour].pixels < LEAST_EVIDENCE) {
        return json_pack("{s:s, s:n, s:b, s:b, s:s, s:[]}", "component",
                         component_id(comparison->assembly, trial.component), "color", "change", false,
                         "distinguishable", false, "verdict",
                         trial.colour < 0 ? "No free color lies near it, so the views cannot tell its variants apart."
                                          : "Too little of it shows, so the views cannot tell its variants apart.",
                         "variants");
    }
    int views = comparison->references->views.count;
    trial.others = NEW(Raster, views);
    bool ok = list_variants(&trial, options, job, err) &&
              job_for(job, "fitting variants", trial.variants.count, fit_variant, &trial, err) &&
              judge_all(&trial, job, err);
    json_t *result = ok ? report(&trial) : NULL;
    for (int v = 0; v < views; v++) {
        raster_free(&trial.others[v]);
    }
    free(trial.others);
    free(trial.variants.items);
    if (ok && !overlaps_draw(&comparison->as_is, comparison->references, comparison->items,
                             comparison->assembly->components.count, job, err)) {
        json_decref(result);
        return NULL;
    }
    return result;
}
