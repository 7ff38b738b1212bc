// Shifts the turned parts together, in passes that each start from the fits that the last one left. Of a large
// assembly, a wave of parts goes at a time, and those that demand nothing of each other are solved apart.
#include "assembly/snap_shift.h"
#include "assembly/snap_stages.h"
#include "base/groups.h"

enum {
    MOST_AT_ONCE = 256, // the filter's cost grows with the cube of its bodies
    SHIFT_PASSES = 3,
};

// Bodies are numbered by their places in the order.
typedef struct {
    Snapper *snapper;
    int *body;             // by component; -1 for one that stays
    int *wave;             // by body
    Buckets bodies, pairs; // by wave. Earlier waves stay, and later ones have no say yet
    int present, pass;
    Fits *fits;                // for each pair of the present wave
    Buckets crews, crew_pairs; // the wave's bodies and pairs, by their places in it, under each crew's first body
    int *place, *crew_place;   // by body: its place in its wave, and in its crew
} Shifting;

static IndexPair pair_at(const Shifting *shifting, int index) {
    return shifting->snapper->pairs.items[buckets_at(&shifting->pairs, shifting->present)[index]];
}

// Its entry in a table by body, or -1 if the component does not move in this wave.
static int if_moving(const Shifting *shifting, const int *table, int component) {
    int body = shifting->body[component];
    return body >= 0 && shifting->wave[body] == shifting->present ? table[body] : -1;
}

static void plan_waves(Shifting *shifting) {
    const Snapper *snapper = shifting->snapper;
    int count = snapper->order.count;
    int *groups = groups_create(count);
    for (const IndexPair *pair = snapper->pairs.items; pair < snapper->pairs.items + snapper->pairs.count; pair++) {
        if (shifting->body[pair->a] >= 0 && shifting->body[pair->b] >= 0) {
            groups_join(groups, shifting->body[pair->a], shifting->body[pair->b]);
        }
    }
    int *sizes = NEW(int, count);
    int *wave_sizes = NEW(int, count);
    for (int body = 0; body < count; body++) {
        shifting->wave[body] = sizes[groups_find(groups, body)]++ / MOST_AT_ONCE;
        shifting->place[body] = wave_sizes[shifting->wave[body]]++;
    }
    int *keys = NEW(int, snapper->pairs.count);
    for (int i = 0; i < snapper->pairs.count; i++) {
        int a = shifting->body[snapper->pairs.items[i].a];
        int b = shifting->body[snapper->pairs.items[i].b];
        keys[i] = a < 0 && b < 0 ? -1 : shifting->wave[a > b ? a : b];
    }
    shifting->bodies = buckets_create(shifting->wave, count, count + 1);
    shifting->pairs = buckets_create(keys, snapper->pairs.count, count + 1);
    free(keys);
    free(wave_sizes);
    free(sizes);
    free(groups);
}

// Real shared areas are only known after the first pass.
static void fit_pair(void *context, int index) {
    const Shifting *shifting = context;
    const SnapScene *scene = &shifting->snapper->scene;
    IndexPair pair = pair_at(shifting, index);
    FitReach reach = {scene->reach, scene->reach, 2 * FIT_EXACT.tilt, shifting->pass ? 0 : scene->reach / 2, 0.3};
    fits_of_parts(snap_placed(scene, pair.a), snap_placed(scene, pair.b), reach, &shifting->fits[index]);
}

// A crew is the bodies that fits link, or the whole of a small assembly.
static void form_crews(Shifting *shifting, int body_count, int pair_count) {
    int *crew = shifting->snapper->order.count > MOST_AT_ONCE ? groups_create(body_count) : NEW(int, body_count);
    int *keys = NEW(int, pair_count);
    for (int i = 0; i < pair_count; i++) {
        int a = if_moving(shifting, shifting->place, pair_at(shifting, i).a);
        int b = if_moving(shifting, shifting->place, pair_at(shifting, i).b);
        keys[i] = !shifting->fits[i].count ? -1 : a > b ? a : b;
        if (keys[i] >= 0 && a >= 0 && b >= 0) {
            groups_join(crew, a, b);
        }
    }
    int *sizes = NEW(int, body_count);
    for (int i = 0; i < body_count; i++) {
        crew[i] = groups_find(crew, i);
        shifting->crew_place[buckets_at(&shifting->bodies, shifting->present)[i]] = sizes[crew[i]]++;
    }
    for (int i = 0; i < pair_count; i++) {
        keys[i] = keys[i] < 0 ? -1 : crew[keys[i]];
    }
    shifting->crews = buckets_create(crew, body_count, body_count);
    shifting->crew_pairs = buckets_create(keys, pair_count, body_count);
    free(sizes);
    free(keys);
    free(crew);
}

static Vec3 way_home(const SnapScene *scene, int component) {
    return vec_sub(snap_centre(scene, component, component_pose(scene->assembly, component)),
                   snap_centre(scene, component, scene->poses[component]));
}

static void shift_crew(void *context, int crew) {
    const Shifting *shifting = context;
    SnapScene *scene = &shifting->snapper->scene;
    int count = buckets_size(&shifting->crews, crew);
    if (!count) {
        return;
    }
    Demands demands = {0};
    for (const int *i = buckets_at(&shifting->crew_pairs, crew); i < buckets_at(&shifting->crew_pairs, crew + 1); i++) {
        IndexPair pair = pair_at(shifting, *i);
        int bodies[2] = {if_moving(shifting, shifting->crew_place, pair.a),
                         if_moving(shifting, shifting->crew_place, pair.b)};
        demands_add(&demands, bodies, snap_placed(scene, pair.a), snap_placed(scene, pair.b), &shifting->fits[*i],
                    shifting->pass > 0);
    }
    int *components = NEW(int, count);
    Vec3 *home = NEW(Vec3, count);
    for (int i = 0; i < count; i++) {
        int body = buckets_at(&shifting->bodies, shifting->present)[buckets_at(&shifting->crews, crew)[i]];
        components[i] = shifting->snapper->order.items[body];
        home[i] = way_home(scene, components[i]);
    }
    Vec3 *shifts = memory_copy(home, (size_t)count, sizeof(Vec3));
    demands_meet(&demands, shifts, count, scene->spread, 0);
    if (shifting->pass == SHIFT_PASSES - 1) {
        demands_anneal(&demands, home, shifts, count, scene->spread);
    }
    for (int i = 0; i < count; i++) {
        scene->poses[components[i]].translation = vec_add(scene->poses[components[i]].translation, shifts[i]);
    }
    free(shifts);
    free(home);
    free(components);
    free(demands.items);
}

static bool shift_wave(Shifting *shifting) {
    const Snapper *snapper = shifting->snapper;
    int body_count = buckets_size(&shifting->bodies, shifting->present);
    int pair_count = buckets_size(&shifting->pairs, shifting->present);
    shifting->fits = NEW(Fits, pair_count);
    bool ok = job_for(snapper->job, "lining up", pair_count, fit_pair, shifting, snapper->err);
    form_crews(shifting, body_count, pair_count);
    ok = ok && job_for(snapper->job, "shifting", body_count, shift_crew, shifting, snapper->err);
    for (int i = 0; i < pair_count; i++) {
        free(shifting->fits[i].items);
    }
    free(shifting->fits);
    buckets_free(&shifting->crews);
    buckets_free(&shifting->crew_pairs);
    return ok;
}

// How far the parts had to go tells how far off they were, which the reach only bounds. A few parts tell little.
static void learn_spread(Snapper *snapper, const int *bodies, int count) {
    SnapScene *scene = &snapper->scene;
    Ranked *distances = NEW(Ranked, count);
    for (int i = 0; i < count; i++) {
        distances[i] = (Ranked){vec_length(way_home(scene, snapper->order.items[bodies[i]])), i};
    }
    ranked_sort(distances, count);
    scene->spread = clamped((count * 0.6 * distances[count / 2].key + scene->reach) / (count + 2), scene->reach / 10,
                            scene->reach / 2);
    free(distances);
}

bool snap_shift_all(Snapper *snapper) {
    int count = snapper->order.count;
    Shifting shifting = {snapper, NEW(int, snapper->count), NEW(int, count), .place = NEW(int, count),
                         .crew_place = NEW(int, count)};
    memset(shifting.body, -1, (size_t)snapper->count * sizeof(int));
    for (int body = 0; body < count; body++) {
        shifting.body[snapper->order.items[body]] = body;
    }
    plan_waves(&shifting);
    bool ok = true;
    for (; buckets_size(&shifting.bodies, shifting.present); shifting.present++) {
        for (shifting.pass = 0; ok && shifting.pass < SHIFT_PASSES; shifting.pass++) {
            ok = shift_wave(&shifting);
            if (shifting.present == 0) {
                learn_spread(snapper, buckets_at(&shifting.bodies, 0), buckets_size(&shifting.bodies, 0));
            }
        }
    }
    buckets_free(&shifting.bodies);
    buckets_free(&shifting.pairs);
    free(shifting.body);
    free(shifting.wave);
    free(shifting.place);
    free(shifting.crew_place);
    return ok;
}
