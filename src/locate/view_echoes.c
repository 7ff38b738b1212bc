// Poses that the symmetry and the repeats of placed parts suggest.
#include "locate/view_search.h"

enum { MOST_ECHOES = 4096, MOST_SYMMETRY = 64, TOUCH_SPOTS = 64 };

static bool touches(const ViewScene *scene, const Pick *pick, const Pick *host) {
    const double reach = 3 * scene->pixel + 0.5;
    if (box_distance(pick_box(pick), pick_box(host)) > reach) {
        return false;
    }
    Rigid to_host = rigid_relative(pick->pose, host->pose);
    view_scene_spend(scene, TOUCH_SPOTS);
    for (int i = 0; i < TOUCH_SPOTS; i++) {
        if (surface_nearest(&host->model->solid->surface, rigid_apply(to_host, pick->model->spots[i]), reach).face >=
            0) {
            return true;
        }
    }
    return false;
}

// A screw is the same screw however it is spun, so only the middles are compared.
static Pick *find_alike(const Picks *picks, const Pick *pick, double reach) {
    Vec3 middle = box_centre(pick->model->box);
    for (Pick *other = picks->items; other < picks->items + picks->count; other++) {
        if (other->model == pick->model &&
            vec_distance2(rigid_apply(other->pose, middle), rigid_apply(pick->pose, middle)) < squared(reach)) {
            return other;
        }
    }
    return NULL;
}

static void add_echoes(const ViewScene *scene, const Picks *guests, Rigid motion, Picks *echoes) {
    const double reach = 2 * scene->pixel;
    int confirmed = 0;
    for (const Pick *guest = guests->items; guest < guests->items + guests->count; guest++) {
        Pick echo = {guest->model, rigid_compose(motion, guest->pose)};
        const Pick *known = find_alike(&scene->picks, &echo, reach);
        confirmed += known && !rigid_equal(known->pose, guest->pose);
    }
    for (const Pick *guest = guests->items; guest < guests->items + guests->count; guest++) {
        Pick echo = {guest->model, rigid_compose(motion, guest->pose), -(double)confirmed / guests->count};
        if (!find_alike(&scene->picks, &echo, reach)) {
            Pick *known = find_alike(echoes, &echo, reach);
            if (!known) {
                PUSH(*echoes, echo);
            } else if (echo.cost < known->cost) {
                *known = echo;
            }
        }
    }
    view_scene_spend(scene, guests->count * (1L + (scene->picks.count + echoes->count) / 32));
}

static void echo_host(const ViewScene *scene, const Pick *host, Picks *echoes) {
    const Pick *end = scene->picks.items + scene->picks.count;
    const Symmetry *symmetry = &host->model->symmetry;
    Picks guests = {0};
    for (const Pick *pick = scene->picks.items; pick < end; pick++) {
        if (pick_is_trusted(pick) && pick->model->solid->radius < host->model->solid->radius &&
            touches(scene, pick, host)) {
            PUSH(guests, *pick);
        }
    }
    for (const Pick *twin = scene->picks.items; twin < end; twin++) {
        int turns = twin->model == host->model && pick_is_trusted(twin) ? symmetry->rotations.count : 0;
        for (int i = 0; i < least_of(turns, MOST_SYMMETRY) && echoes->count < MOST_ECHOES; i++) {
            Rigid turn = rigid_taking(symmetry->rotations.items[i], symmetry->centre, symmetry->centre);
            add_echoes(scene, &guests, rigid_compose(rigid_compose(twin->pose, turn), rigid_inverse(host->pose)),
                       echoes);
        }
    }
    free(guests.items);
}

Picks view_echoes(const ViewScene *scene) {
    Picks echoes = {0};
    for (int k = 0; k < scene->picks.count && view_scene_goes_on(scene); k++) {
        if (pick_is_trusted(&scene->picks.items[k]) && scene->picks.items[k].model->symmetry.kind < SYMMETRY_AXIAL) {
            echo_host(scene, &scene->picks.items[k], &echoes);
        }
    }
    picks_keep_best(&echoes, echoes.count, 0);
    return echoes;
}
