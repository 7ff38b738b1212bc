// Pairs are taken in order of merit. Only a fit tells a pair's merit, and fitting is slow; so each starts with a bound
// on it, and is fitted only if it is still free when that bound comes up.
#include "assembly/view_match.h"

enum { BY_OVERLAP = 3, BY_NEARNESS = 3, CANDIDATES = BY_OVERLAP + BY_NEARNESS, ROUNDS = 2 };

static const double CONVINCING = 0.9; // a first candidate of this merit is the component's only one

typedef struct {
    int colour;
    double merit;   // 0 for an unused place; a bound, until it is fitted
    double overlap; // as a share of their union, before it is fitted
    bool wanted, fitted;
    ViewFit fit;
} Candidate;

typedef struct {
    ViewComparison *comparison;
    Silhouette *silhouettes; // by component
    Candidate (*candidates)[CANDIDATES];
    IntArray fitting; // the components that have a candidate which is wanted
} Matching;

static void outline_component(void *context, int component) {
    const Matching *matching = context;
    const ViewComparison *comparison = matching->comparison;
    matching->silhouettes[component] = silhouette_of(comparison->references, &comparison->items[component]);
}

// Equal components can be told apart only by where they are, so a wrong frame must be found first.
static Vec3 shift_of_whole(const Matching *matching) {
    const References *references = matching->comparison->references;
    const ReferenceColour *everything = &references->everything;
    Silhouette silhouette =
        silhouette_union(references, matching->silhouettes, matching->comparison->assembly->components.count);
    Body whole = body_create(&silhouette);
    ViewFit fit = body_fit(&whole, everything, vec(0, 0, 0));
    bool clear = union_share(fit.agreement.shared, fit.agreement.body, everything) > 0.6 &&
                 fit.agreement.misfit < 0.6 * body_agreement(&whole, everything, vec(0, 0, 0)).misfit;
    body_free(&whole);
    silhouette_free(&silhouette);
    return clear ? fit.shift : vec(0, 0, 0);
}

// From 0 to 1. A colour that the body does not hold counts for little, and one that fills little of it for less.
static double likeness(Agreement agreement) {
    return squared(squared(agreement_quality(agreement))) * sqrt(agreement.shared / greater(agreement.body, 1));
}

// If the body covered so many of the colour's pixels, and none of the background.
static Agreement agreement_sharing(const Silhouette *silhouette, const ReferenceColour *colour, int shared) {
    return (Agreement){shared, colour->pixels - shared, silhouette->pixels};
}

// It says nothing once the whole is shifted.
static double iou_as_is(const ViewComparison *comparison, int component, int colour) {
    return vec_length(comparison->expected) < comparison->references->mm_per_pixel
               ? overlaps_iou(&comparison->as_is, component, colour)
               : 0;
}

static double merit_of(const Matching *matching, int component, const Candidate *candidate, double of_fit) {
    return of_fit + 0.2 * candidate->overlap +
           squared(iou_as_is(matching->comparison, component, candidate->colour)) / 2;
}

static Candidate candidate_of(const Matching *matching, const Body *body, int component, int k) {
    const Silhouette *silhouette = body->silhouette;
    const ReferenceColour *colour = &silhouette->references->colours.items[k];
    int most_shared = 0;
    for (int v = 0; v < silhouette->references->views.count; v++) {
        most_shared += least_of(silhouette->by_view[v].pixels, colour->by_view[v].pixels);
    }
    Agreement unmoved = body_agreement(body, colour, matching->comparison->expected);
    Candidate candidate = {k, .overlap = union_share(unmoved.shared, unmoved.body, colour)};
    const double rounding = 1 + 1e-9;
    candidate.merit = merit_of(matching, component, &candidate,
                               rounding * likeness(agreement_sharing(silhouette, colour, most_shared)));
    return candidate;
}

static int pixels_shared(const Body *body, const ReferenceColour *colour, Vec3 shift) {
    const References *references = body->silhouette->references;
    int shared = 0;
    for (int v = 0; v < references->views.count; v++) {
        const Camera *camera = &references->views.items[v].camera;
        Vec3 by = vec_scale(mat_apply(camera->axes, shift), 1 / camera->mm_per_pixel);
        shared += pixel_set_overlap(&colour->by_view[v], (int)-rint(by.x), (int)rint(by.y), &body->counts[v]);
    }
    return shared;
}

// The free colours that it overlaps most, and the nearest of about its size.
static void find_candidates(void *context, int component) {
    const Matching *matching = context;
    const ViewComparison *comparison = matching->comparison;
    const References *references = comparison->references;
    Candidate *candidates = memset(matching->candidates[component], 0, sizeof(Candidate[CANDIDATES]));
    if (comparison->matches[component].colour >= 0) {
        return;
    }
    const Silhouette *silhouette = &matching->silhouettes[component];
    Body body = body_create(silhouette);
    int count = 0;
    Ranked *by_overlap = NEW_UNSET(Ranked, references->colours.count);
    Ranked *by_nearness = NEW_UNSET(Ranked, references->colours.count);
    for (int k = 0; k < references->colours.count; k++) {
        if (comparison->owners[k] >= 0) {
            continue;
        }
        const ReferenceColour *colour = &references->colours.items[k];
        double apart = vec_distance(colour->centre, vec_add(box_centre(silhouette->box), comparison->expected));
        double larger = log(colour->size / greater(silhouette->size, references->mm_per_pixel));
        double reach = silhouette->size + 0.05 * references->everything.size;
        by_nearness[count] = (Ranked){log(1 + apart / reach) + (larger > 0 ? 4 * larger : -0.5 * larger), k};
        Agreement agreement = agreement_sharing(silhouette, colour, pixels_shared(&body, colour, comparison->expected));
        by_overlap[count++] =
            (Ranked){-likeness(agreement) - 0.2 * union_share(agreement.shared, agreement.body, colour) -
                         iou_as_is(comparison, component, k),
                     k};
    }
    ranked_sort(by_overlap, count);
    ranked_sort(by_nearness, count);
    for (int i = 0; i < CANDIDATES; i++) {
        int rank = i < BY_OVERLAP ? i : i - BY_OVERLAP;
        int k = rank >= count ? -1 : i < BY_OVERLAP ? by_overlap[rank].index : by_nearness[rank].index;
        for (int j = 0; j < i; j++) {
            k = candidates[j].merit > 0 && candidates[j].colour == k ? -1 : k;
        }
        candidates[i] = k >= 0 ? candidate_of(matching, &body, component, k) : (Candidate){0};
    }
    free(by_nearness);
    free(by_overlap);
    body_free(&body);
}

static void fit_wanted(void *context, int index) {
    const Matching *matching = context;
    const ViewComparison *comparison = matching->comparison;
    const References *references = comparison->references;
    int component = matching->fitting.items[index];
    Candidate *candidates = matching->candidates[component];
    Body body = body_create(&matching->silhouettes[component]);
    candidates[0].wanted = candidates[0].wanted || candidates[0].merit >= CONVINCING;
    for (Candidate *candidate = candidates; candidate < candidates + CANDIDATES; candidate++) {
        if (candidate > candidates && candidates[0].merit >= CONVINCING) {
            candidate->merit = 0;
        } else if (candidate->wanted && !candidate->fitted) {
            candidate->fit = body_fit(&body, &references->colours.items[candidate->colour], comparison->expected);
            double near = 0.1 * references->everything.size;
            double nearness = 1 / (1 + vec_distance(candidate->fit.shift, comparison->expected) / near);
            candidate->merit = merit_of(matching, component, candidate, likeness(candidate->fit.agreement) * nearness);
            candidate->fitted = true;
        }
    }
    body_free(&body);
}

// Takes the best pairs, up to the first that is not fitted. From there on it lists those to fit, but only among the
// first `depth` of each component and of each colour, since the rest will hardly be needed. Returns how many it took.
static int take_best(Matching *matching, int depth) {
    ViewComparison *comparison = matching->comparison;
    int count = comparison->assembly->components.count;
    ARRAY(Ranked) order = {0};
    for (int i = 0; i < count * CANDIDATES; i++) {
        double merit = matching->candidates[i / CANDIDATES][i % CANDIDATES].merit;
        if (merit > 0) {
            PUSH(order, (Ranked){-merit, i});
        }
    }
    ranked_sort(order.items, order.count);
    int *ahead_in_component = NEW(int, count);
    int *ahead_in_colour = NEW(int, comparison->references->colours.count);
    bool *listed = NEW(bool, count);
    int taken = 0;
    matching->fitting.count = 0;
    for (int i = 0; i < order.count; i++) {
        int component = order.items[i].index / CANDIDATES;
        Candidate *candidate = &matching->candidates[component][order.items[i].index % CANDIDATES];
        if (comparison->matches[component].colour >= 0 || comparison->owners[candidate->colour] >= 0) {
            continue;
        }
        if (candidate->fitted && !matching->fitting.count) {
            comparison->matches[component] = (ViewMatch){candidate->colour, candidate->fit};
            comparison->owners[candidate->colour] = component;
            taken++;
        } else if (ahead_in_component[component] < depth && ahead_in_colour[candidate->colour] < depth) {
            // One that is fitted will be taken before those behind it, unless a rival gets there first.
            ahead_in_component[component] += candidate->fitted ? (depth + 1) / 2 : 1;
            ahead_in_colour[candidate->colour] += candidate->fitted ? (depth + 1) / 2 : 1;
            candidate->wanted = true;
            if (!candidate->fitted && !listed[component]) {
                listed[component] = true;
                PUSH(matching->fitting, component);
            }
        }
    }
    free(listed);
    free(ahead_in_colour);
    free(ahead_in_component);
    free(order.items);
    return taken;
}

bool comparison_match_colours(ViewComparison *comparison, Job *job, Error *err) {
    int count = comparison->assembly->components.count;
    Matching matching = {comparison, NEW(Silhouette, count),
                         memory_zeroed((size_t)count, sizeof(Candidate[CANDIDATES]))};
    bool ok = job_for(job, "outlining components", count, outline_component, &matching, err);
    comparison->expected = ok ? shift_of_whole(&matching) : vec(0, 0, 0);
    for (int c = 0; c < count; c++) {
        comparison->matches[c] = (ViewMatch){-1, {comparison->expected}};
    }
    // The second round is for those whose every candidate went to another.
    int left = least_of(count, comparison->references->colours.count);
    for (int round = 0; ok && left && round < ROUNDS; round++) {
        ok = job_for(job, "listing colors", count, find_candidates, &matching, err);
        for (int depth = 1; ok && (depth == 1 || matching.fitting.count);
             depth = least_of(depth + (depth + 1) / 2, 4 * CANDIDATES * count)) {
            left -= take_best(&matching, depth);
            ok = job_for(job, "fitting components", matching.fitting.count, fit_wanted, &matching, err);
        }
    }
    for (int c = 0; c < count; c++) {
        silhouette_free(&matching.silhouettes[c]);
    }
    free(matching.fitting.items);
    free(matching.candidates);
    free(matching.silhouettes);
    return ok;
}
