#include "locate/views.h"

#include "assembly/view_compare.h"
#include "locate/view_hidden.h"
#include "locate/view_search.h"
#include "locate/view_seat.h"

#define DEFAULT_BUDGET 1.5e8 // in the scene's units of work
#define COST_UNEXPLAINED 0.3

typedef struct {
    const LocateRequest *request;
    ViewScene scene;
    Evidence *evidence; // by colour
    bool *open;         // by colour: it is to be searched for
    int *owners;        // by colour: the component that it was matched to, or -1
} Locator;

static void gather(void *context, int colour) {
    Locator *locator = context;
    locator->evidence[colour] = evidence_gather(&locator->scene, colour);
}

static int colour_of(const Locator *locator, int component) {
    int colour = locator->scene.references->colours.count - 1;
    while (colour >= 0 && locator->owners[colour] != component) {
        colour--;
    }
    return colour;
}

static Pick pick_of_component(const Locator *locator, int component) {
    const Component *own = component_at(locator->request->assembly, component);
    return pick_of_part(&locator->scene, own->entry, own->pose);
}

// `compare_views` only shifts, so it finds no colour for a component that is turned far. That one takes the nearest.
static int nearest_free_colour(const Locator *locator, const Pick *pick) {
    int nearest = -1;
    double least = 2 * pick->model->solid->radius;
    for (int k = 0; k < locator->scene.references->colours.count; k++) {
        double apart = vec_distance(locator->evidence[k].centre, pick->pose.translation);
        bool may_hold = locator->evidence[k].width < 2.2 * pick->model->solid->radius;
        if (locator->owners[k] < 0 && may_hold && apart < least) {
            least = apart;
            nearest = k;
        }
    }
    return nearest;
}

static bool start_from_components(Locator *locator, Error *err) {
    const LocateRequest *request = locator->request;
    ViewScene *scene = &locator->scene;
    ViewComparison comparison;
    if (!comparison_make(request->assembly, scene->references, request->job, &comparison, err)) {
        return false;
    }
    for (int k = 0; k < scene->references->colours.count; k++) {
        locator->owners[k] = comparison.owners[k];
        if (locator->owners[k] >= 0) {
            view_scene_set(scene, k, pick_of_component(locator, locator->owners[k]));
        }
    }
    for (const int *c = request->components->items; c < request->components->items + request->components->count; c++) {
        Pick pick = pick_of_component(locator, *c);
        pick.pose.translation = vec_add(pick.pose.translation, comparison.matches[*c].fit.shift);
        int colour = comparison.matches[*c].colour;
        colour = colour < 0 && comparison.matches[*c].shows ? nearest_free_colour(locator, &pick) : colour;
        if (colour >= 0) {
            locator->owners[colour] = *c;
            locator->open[colour] = true;
            view_scene_set(scene, colour, pick);
        }
    }
    comparison_free(&comparison);
    return true;
}

static void drop_failures(Locator *locator) {
    ViewScene *scene = &locator->scene;
    for (int k = 0; k < scene->picks.count; k++) {
        const Pick *pick = &scene->picks.items[k];
        for (int other = 0; other < k; other++) {
            scene->merged[k] = scene->merged[k] || picks_agree(pick, &scene->picks.items[other], 3 * scene->pixel);
        }
        // Some part can be laid on any speck, so the less shows, the better it must fit.
        double most_cost = COST_UNEXPLAINED / (1 + 400.0 / most_of(scene->references->colours.items[k].pixels, 1));
        if (locator->open[k] && (scene->merged[k] || pick->cost > most_cost)) {
            view_scene_set(scene, k, NO_PICK);
        }
    }
}

// It falls as the views contradict the pick, as another fits about as well, and as less shows of it.
static double confidence_of(const ViewScene *scene, int colour) {
    const double telling_lead = 0.008;
    const double telling_pixels = 60;
    const Pick *pick = &scene->picks.items[colour];
    double pixels = scene->references->colours.items[colour].pixels;
    double fit = 1 / (1 + squared(squared(pick->cost / 0.09)));
    return fit * (0.5 + 0.5 * clamped(pick->lead / telling_lead, 0, 1)) * pixels / (pixels + telling_pixels);
}

static void report_all(const Locator *locator, Located *located) {
    const double guess_confidence = 0.4;
    const ViewScene *scene = &locator->scene;
    for (int k = 0; k < scene->picks.count; k++) {
        const Pick *pick = &scene->picks.items[k];
        bool guess = k >= scene->references->colours.count;
        if (pick->model) {
            PUSH(located->placements, (FoundPart){pick->model->entry, pick_part_pose(pick),
                                                  guess ? guess_confidence : confidence_of(scene, k), guess});
        }
    }
}

// A component that no colour was found for stays where it is. The others turn no more than they must.
static void report_named(const Locator *locator, Located *located) {
    const IntArray *named = locator->request->components;
    for (const int *c = named->items; c < named->items + named->count; c++) {
        int colour = colour_of(locator, *c);
        Pick pick = pick_of_component(locator, *c);
        bool found = colour >= 0 && locator->scene.picks.items[colour].model;
        if (found) {
            pick.pose = symmetry_nearest_pose(&pick.model->symmetry, locator->scene.picks.items[colour].pose,
                                              pick.pose.rotation);
        }
        PUSH(located->placements, (FoundPart){pick.model->entry, pick_part_pose(&pick),
                                              found ? confidence_of(&locator->scene, colour) : 0, false, *c});
    }
}

static json_t *facts_of(const ViewScene *scene) {
    const References *references = scene->references;
    json_t *unexplained = json_array();
    for (int k = 0; k < references->colours.count; k++) {
        if (!scene->picks.items[k].model && !scene->merged[k]) {
            json_push(unexplained, json_reference_colour(references, k));
        }
    }
    return json_pack("{s:i, s:o, s:o}", "colors", references->colours.count, "mm_per_pixel",
                     json_rounded(references->mm_per_pixel), "unexplained", unexplained);
}

static bool locate(Locator *locator, Located *located, Error *err) {
    const LocateRequest *request = locator->request;
    ViewScene *scene = &locator->scene;
    Library *library = request->assembly->library;
    int colours = scene->references->colours.count;
    for (int k = 0; k < colours; k++) {
        locator->owners[k] = -1;
        locator->open[k] = !request->components;
    }
    scene->budget = (long)(request->effort * DEFAULT_BUDGET);
    if (!job_for(request->job, "outlining colors", colours, gather, locator, err) ||
        (request->components && !start_from_components(locator, err)) ||
        !view_search(scene, locator->evidence, locator->open, err)) {
        return false;
    }
    drop_failures(locator);
    if (!view_seat(scene, library, locator->evidence, locator->open, err) ||
        (!request->components && !view_guess_hidden(scene, library, err))) {
        return false;
    }
    (request->components ? report_named : report_all)(locator, located);
    located->facts = facts_of(scene);
    view_scene_allow(scene, 1);
    located->exhausted = scene->exhausted;
    return true;
}

bool locate_in_views(const LocateRequest *request, const References *references, Located *located, Error *err) {
    int colours = references->colours.count;
    Locator locator = {request, .evidence = NEW(Evidence, colours), NEW(bool, colours), NEW(int, colours)};
    bool ok = view_scene_init(&locator.scene, references, request->assembly->library, request->job, err) &&
              locate(&locator, located, err);
    for (int k = 0; k < colours; k++) {
        evidence_free(&locator.evidence[k]);
    }
    view_scene_free(&locator.scene);
    free(locator.evidence);
    free(locator.open);
    free(locator.owners);
    return ok && (request->components || located_match(located, request->assembly, request->job, err));
}
