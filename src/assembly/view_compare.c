#include "assembly/view_compare.h"

#include "assembly/view_match.h"
#include "assembly/view_stage.h"

enum { LEAST_SHOWING = 24 }; // pixels in all; outlines may swallow so few, and leave no colour

DrawItem *comparison_shifted_items(const ViewComparison *comparison) {
    int count = comparison->assembly->components.count;
    DrawItem *items = memory_copy(comparison->items, (size_t)count, sizeof(DrawItem));
    for (int c = 0; c < count; c++) {
        items[c].layer = comparison->matches[c].colour < 0 ? LAYER_NONE : LAYER_SOLID;
        items[c].pose.translation = vec_add(items[c].pose.translation, comparison->matches[c].fit.shift);
    }
    return items;
}

static bool stays_as_it_is(const ViewMatch *match) { return match->colour >= 0 && vec_length2(match->fit.shift) == 0; }

static bool measure_shifted(ViewComparison *comparison, Job *job, Error *err) {
    int count = comparison->assembly->components.count;
    bool changed = false;
    for (int c = 0; c < count; c++) {
        changed = changed || !stays_as_it_is(&comparison->matches[c]);
    }
    DrawItem *items = comparison_shifted_items(comparison);
    Overlaps shifted = {0};
    bool ok = !changed || overlaps_draw(&shifted, comparison->references, items, count, job, err);
    for (int c = 0; c < count; c++) {
        ViewMatch *match = &comparison->matches[c];
        match->iou_shifted = overlaps_iou(changed ? &shifted : &comparison->as_is, c, match->colour);
    }
    overlaps_free(&shifted);
    free(items);
    return ok;
}

typedef struct {
    ViewComparison *comparison;
    IntArray loose;  // components
    DrawItem *items; // shifted
    Depths depths;
    Front *fronts; // by component, then by view
    atomic_bool moved;
} Refinement;

static bool is_loose(const References *references, const ViewMatch *match) {
    const double settled = 0.93;
    bool fits = match->iou_shifted > settled && match->fit.agreement.misfit < 6 * match->fit.noise;
    return match->colour >= 0 && !(fits && match->fit.slack < 2 * references->mm_per_pixel);
}

static Front *fronts_of(const Refinement *refinement, int component) {
    return &refinement->fronts[(size_t)component * (size_t)refinement->comparison->references->views.count];
}

static void refine_one(void *context, int index) {
    Refinement *refinement = context;
    const ViewComparison *comparison = refinement->comparison;
    int component = refinement->loose.items[index];
    ViewMatch *match = &comparison->matches[component];
    Silhouette silhouette = silhouette_of(comparison->references, &refinement->items[component]);
    Body body = body_create(&silhouette);
    body.depths = &refinement->depths;
    body.fronts = fronts_of(refinement, component);
    Vec3 made = match->fit.shift;
    match->fit =
        body_fit(&body, &comparison->references->colours.items[match->colour], vec_sub(comparison->expected, made));
    match->fit.shift = vec_add(match->fit.shift, made);
    if (!vec_equal(match->fit.shift, made)) {
        refinement->moved = true;
    }
    body_free(&body);
    silhouette_free(&silhouette);
}

static bool refine_loose(Refinement *refinement, Job *job, Error *err) {
    const double trusted = 0.6;
    const ViewComparison *comparison = refinement->comparison;
    int count = comparison->assembly->components.count;
    int views = comparison->references->views.count;
    refinement->items = comparison_shifted_items(comparison);
    refinement->depths = depths_create(comparison->references);
    refinement->fronts = NEW(Front, count * views);
    bool ok = true;
    for (int c = 0; ok && c < count; c++) {
        const ViewMatch *match = &comparison->matches[c];
        ok = match->colour < 0 ||
             (job_continues(job, err) &&
              depths_add(&refinement->depths, &refinement->items[c], match->iou_shifted > trusted ? match->colour : -1,
                         fronts_of(refinement, c), err));
    }
    ok = ok && job_for(job, "refining shifts", refinement->loose.count, refine_one, refinement, err);
    for (int i = 0; i < count * views; i++) {
        free(refinement->fronts[i].points.items);
    }
    free(refinement->fronts);
    depths_free(&refinement->depths);
    free(refinement->items);
    return ok;
}

// Outlines alone leave a half-hidden component loose, so it is fitted again behind those that now fit well.
static bool refine(ViewComparison *comparison, Job *job, Error *err) {
    Refinement refinement = {comparison};
    for (int c = 0; c < comparison->assembly->components.count; c++) {
        if (is_loose(comparison->references, &comparison->matches[c])) {
            PUSH(refinement.loose, c);
        }
    }
    bool ok = !refinement.loose.count || refine_loose(&refinement, job, err);
    free(refinement.loose.items);
    return ok && (!refinement.moved || measure_shifted(comparison, job, err));
}

// Any component holds a small enough colour somewhere. A match stands if the two overlap, or if the colour pins the
// component down though most of it is hidden, perhaps by what is not placed yet.
static void drop_doubtful(ViewComparison *comparison) {
    const References *references = comparison->references;
    for (int c = 0; c < comparison->assembly->components.count; c++) {
        ViewMatch *match = &comparison->matches[c];
        double quality = agreement_quality(match->fit.agreement);
        bool near = vec_distance(match->fit.shift, comparison->expected) < 0.15 * references->everything.size;
        bool pinned = match->fit.slack < 2 * references->mm_per_pixel;
        bool stands = match->iou > 0.2 || match->iou_shifted > 0.5 ||
                      (near && quality > 0.85 && (pinned || match->iou_shifted > 0.2));
        if (match->colour >= 0 && !stands) {
            comparison->owners[match->colour] = -1;
            *match = (ViewMatch){-1, {comparison->expected}, .shows = match->shows};
        }
    }
}

bool comparison_make(const Assembly *assembly, const References *references, Job *job, ViewComparison *comparison,
                     Error *err) {
    int count = assembly->components.count;
    if (!assembly_prepare(assembly, NEED_SIDES, job, err)) {
        return false;
    }
    *comparison = (ViewComparison){assembly, references, NEW(DrawItem, count), NEW(ViewMatch, count),
                                   NEW_UNSET(int, references->colours.count)};
    for (int k = 0; k < references->colours.count; k++) {
        comparison->owners[k] = -1;
    }
    for (int c = 0; c < count; c++) {
        comparison->items[c] = part_item(component_part(assembly, c), component_pose(assembly, c), COLOUR_PLAIN);
    }
    if (!overlaps_draw(&comparison->as_is, references, comparison->items, count, job, err) ||
        !comparison_match_colours(comparison, job, err) || !measure_shifted(comparison, job, err) ||
        !refine(comparison, job, err)) {
        comparison_free(comparison);
        return false;
    }
    for (int c = 0; c < count; c++) {
        comparison->matches[c].iou = overlaps_iou(&comparison->as_is, c, comparison->matches[c].colour);
        comparison->matches[c].shows = comparison->as_is.shown[c] > LEAST_SHOWING;
    }
    drop_doubtful(comparison);
    return true;
}

void comparison_free(ViewComparison *comparison) {
    overlaps_free(&comparison->as_is);
    free(comparison->items);
    free(comparison->matches);
    free(comparison->owners);
}
