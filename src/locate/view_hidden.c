#include "locate/view_hidden.h"

#include "assembly/seating.h"
#include "locate/view_search.h"
#include "locate/view_seat.h"

#define CONFIRMED 0.3 // the share of a pattern that must be seen to repeat, for the rest to be guessed

enum { FEW_SPOTS = 16, WORK_PER_SEAT = 100 };

typedef struct {
    Pick pick;
    double merit;
} Guess;

typedef ARRAY(Guess) Guesses;

typedef struct {
    ViewScene *scene;
    Assembly *assembly;
    bool *expected; // by library entry: it is placed nowhere, and likely to be somewhere
    int onto;
    IntArray near;
    Guesses *by_entry;
} Guesser;

static bool may_hide(const ViewScene *scene, const Pick *pick) {
    return pick_spill(scene, pick, SHOWS_UNKNOWN, FEW_SPOTS, 0.02) < 0.02 &&
           pick_intrusion(scene, pick, -1, FEW_SPOTS) < 0.3 &&
           pick_spill(scene, pick, SHOWS_UNKNOWN, MODEL_SPOTS, 0.003) < 0.003 &&
           pick_intrusion(scene, pick, -1, MODEL_SPOTS) < 0.05;
}

// A screw or a pin: slim, with a solid shaft to go in a hole.
static bool is_fastener(const ViewModel *model) {
    const Features *features = part_features(model->part);
    const Obb *obb = part_obb(model->part);
    for (const Feature *f = features->items; f < features->items + features->count; f++) {
        if (feature_is_round(f) && !f->hole && f->length > 1.5 * f->radius && obb->size.y < 5 * f->radius &&
            model->solid->volume > 0.8 * M_PI * squared(f->radius) * f->length) {
            return true;
        }
    }
    return false;
}

static int parts_joined(const Guesser *guesser, const Pick *pick) {
    int joined = 0;
    Fits fits = {0};
    for (int i = 0; i < guesser->near.count; i++) {
        fits.count = 0;
        fits_of_parts((Placed){pick->model->part, pick_part_pose(pick)},
                      component_placed(guesser->assembly, guesser->near.items[i]),
                      (FitReach){FIT_EXACT.plane, guesser->scene->pixel, DEGREE, 0, 0.15}, &fits);
        const Fit *fit = fits_best(&fits, MATE_CONCENTRIC);
        joined += fit && fit->shared > 0;
    }
    free(fits.items);
    return joined;
}

// Any part but one that is expected must be a fastener that joins two others.
static void guess_part(void *context, int entry) {
    const Guesser *guesser = context;
    const ViewScene *scene = guesser->scene;
    bool expected = guesser->expected[entry];
    if (!expected && !is_fastener(&scene->models[entry])) {
        return;
    }
    Seating seating = {entry, -1, guesser->onto};
    Placements seats = seating_candidates(guesser->assembly, &seating, &guesser->near);
    view_scene_spend(scene, (long)WORK_PER_SEAT * (seats.count + 10));
    for (Placement *seat = seats.items; seat < seats.items + seats.count; seat++) {
        Pick pick = pick_of_part(scene, entry, seat->pose);
        bool wanted = feature_is_round(seat->own) && (expected || !seat->own->hole);
        if (wanted && may_hide(scene, &pick)) {
            int joined = parts_joined(guesser, &pick);
            if (joined >= (expected ? 1 : 2)) {
                pick.cost = 0;
                PUSH(guesser->by_entry[entry], (Guess){pick, seat->merit + 2 * joined + 3 * expected -
                                                                 40 * pick_intrusion(scene, &pick, -1, MODEL_SPOTS)});
            }
        }
    }
    free(seats.items);
}

static void guess_onto(void *context, int component) {
    Guesser *guesser = context;
    const Assembly *assembly = guesser->assembly;
    if (view_scene_goes_on(guesser->scene)) {
        guesser->onto = component;
        guesser->near.count = 0;
        for (int c = 0; c < assembly->components.count; c++) {
            if (box_distance(component_box(assembly, c), component_box(assembly, component)) <= FIT_RADII) {
                PUSH(guesser->near, c);
            }
        }
        parallel_for(guesser->scene->model_count, guess_part, guesser);
    }
}

// The best first, each where those before it left room.
static void take_guesses(Guesser *guesser) {
    ViewScene *scene = guesser->scene;
    Guesses all = {0};
    ARRAY(Ranked) order = {0};
    for (int entry = 0; entry < scene->model_count; entry++) {
        for (int i = 0; i < guesser->by_entry[entry].count; i++) {
            PUSH(order, (Ranked){-guesser->by_entry[entry].items[i].merit, all.count});
            PUSH(all, guesser->by_entry[entry].items[i]);
        }
    }
    ranked_sort(order.items, order.count);
    int first = scene->picks.count;
    double *best = NEW(double, scene->model_count);
    for (int i = 0; i < order.count; i++) {
        const Guess *guess = &all.items[order.items[i].index];
        int entry = guess->pick.model->entry;
        bool has_room = !best[entry] || guess->merit > best[entry] - 0.5;
        for (int k = first; has_room && k < scene->picks.count; k++) {
            const Pick *other = &scene->picks.items[k];
            has_room = !obbs_meet(part_obb(guess->pick.model->part), part_obb(other->model->part),
                                  rigid_relative(pick_part_pose(&guess->pick), pick_part_pose(other)), -0.1);
        }
        if (has_room) {
            best[entry] = greater(best[entry], guess->merit);
            PUSH(scene->picks, guess->pick);
        }
    }
    free(best);
    free(order.items);
    free(all.items);
}

// A library that is mostly unused is a catalogue, and says nothing about what the assembly holds.
static bool *find_expected(const ViewScene *scene) {
    bool *used = NEW(bool, scene->model_count);
    int count = 0;
    for (const Pick *pick = scene->picks.items; pick < scene->picks.items + scene->picks.count; pick++) {
        if (pick->model && !used[pick->model->entry]) {
            used[pick->model->entry] = true;
            count++;
        }
    }
    bool *expected = NEW(bool, scene->model_count);
    for (int entry = 0; entry < scene->model_count; entry++) {
        expected[entry] = !used[entry] && 2 * count >= scene->model_count;
    }
    free(used);
    return expected;
}

static void take_echoes(ViewScene *scene) {
    Picks echoes = view_echoes(scene);
    for (Pick *echo = echoes.items; echo < echoes.items + echoes.count; echo++) {
        if (echo->cost <= -CONFIRMED && may_hide(scene, echo)) {
            echo->cost = 0;
            PUSH(scene->picks, *echo);
        }
    }
    free(echoes.items);
}

bool view_guess_hidden(ViewScene *scene, Library *library, Error *err) {
    view_scene_allow(scene, 1);
    take_echoes(scene);
    IntArray picks = {0};
    Guesser guesser = {scene, view_assembly_of(scene, library, &picks), .expected = find_expected(scene),
                       .by_entry = NEW(Guesses, scene->model_count)};
    bool ok = job_in_order(scene->job, "guessing hidden parts", picks.count, guess_onto, &guesser, err);
    take_guesses(&guesser);
    for (int entry = 0; entry < scene->model_count; entry++) {
        free(guesser.by_entry[entry].items);
    }
    free(guesser.by_entry);
    free(guesser.near.items);
    free(guesser.expected);
    assembly_release(guesser.assembly);
    free(picks.items);
    return ok;
}
