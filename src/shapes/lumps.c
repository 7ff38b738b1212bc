#include "shapes/lumps.h"

#include "base/groups.h"
#include "shapes/joining.h"

// Sums over a lump's shards, about the centre of the deep ones' box.
typedef struct {
    Box deep, box;
    bool sure;
    Mat3 flux;    // of area, normal and place
    Mat3 normals; // of area and the normal twice
    Vec3 moment;
} Sums;

static void weigh(Sums *sums, const Triangle *t) {
    Vec3 place = vec_sub(triangle_centre(t), box_centre(sums->deep));
    Vec3 span = triangle_span(t);
    mat_add_outer(&sums->flux, span, place, 0.5);
    mat_add_outer(&sums->normals, span, vec_unit(span), 1);
    sums->moment = vec_step(sums->moment, place, vec_dot(place, span) / 8);
}

// On a closed surface the flux along any direction is the volume. A thin layer may lack its narrow sides, so the
// directions count as its faces look.
static Lump lump_of_sums(const Sums *sums, bool missing) {
    double flux = 0;
    double area = 0;
    for (int k = 0; k < 3; k++) {
        flux += vec_dot(sums->flux.row[k], sums->normals.row[k]);
        area += sums->normals.row[k].at[k];
    }
    double volume = area > 0 ? flux / area : 0;
    return (Lump){missing, sums->box, volume,
                  vec_step(box_centre(sums->deep), sums->moment, volume != 0 ? 1 / volume : 0)};
}

static void add_shallow(Sums *sums, const Triangle *t, double reach) {
    weigh(sums, t);
    for (int k = 0; k < 3; k++) {
        Vec3 corner = t->corner[k];
        sums->box = box_holds(box_grown(sums->deep, reach), corner) ? box_with(sums->box, corner) : sums->box;
    }
}

// Deep shards form the lumps; the others only complete the surface of one.
static Lumps measure(const Pairing *pairing, const Joining *joining) {
    const Shards *shards = joining->shards;
    const Shard *end = shards->list.items + shards->list.count;
    int *lump_of = NEW(int, shards->vertices.count); // by group, plus one
    ARRAY(Sums) all = {0};
    RESERVE(all, 1);
    for (const Shard *shard = shards->list.items; shard < end; shard++) {
        if (joining_has(joining, shard)) {
            int *lump = &lump_of[groups_find(joining->groups, shard->face.vertex[0])];
            if (!*lump) {
                PUSH(all, (Sums){box_empty()});
                *lump = all.count;
            }
            Sums *sums = &all.items[*lump - 1];
            Triangle t = shard_triangle(shards, shard);
            sums->box = sums->deep = box_union(sums->deep, triangle_box(&t));
        }
    }
    for (const Shard *shard = shards->list.items; shard < end; shard++) {
        if (shard->missing != joining->missing) {
            continue;
        }
        Triangle t = shard_triangle(shards, shard);
        int group = shard->deep ? groups_find(joining->groups, shard->face.vertex[0])
                                : joining_group_near(joining, triangle_centre(&t), shard->reach);
        if (group < 0) {
            continue;
        }
        Sums *sums = &all.items[lump_of[group] - 1];
        if (shard->deep) {
            weigh(sums, &t);
            sums->sure = sums->sure || shard_is_sure(pairing, shards, shard);
        } else {
            add_shallow(sums, &t, shard->reach);
        }
    }
    Lumps lumps = {0};
    for (int i = 0; i < all.count; i++) {
        if (all.items[i].sure) {
            PUSH(lumps, lump_of_sums(&all.items[i], joining->missing));
        }
    }
    free(all.items);
    free(lump_of);
    return lumps;
}

// A surface that faces inward is the inside of a hollow lump: the least of those around it.
static void hollow_out(Lumps *lumps) {
    for (Lump *hollow = lumps->items; hollow < lumps->items + lumps->count; hollow++) {
        Lump *around = NULL;
        for (Lump *lump = lumps->items; hollow->volume < 0 && lump < lumps->items + lumps->count; lump++) {
            if (lump->volume > -hollow->volume && box_holds(lump->box, hollow->box.low) &&
                box_holds(lump->box, hollow->box.high) &&
                (!around || box_radius(lump->box) < box_radius(around->box))) {
                around = lump;
            }
        }
        if (around) {
            around->volume += hollow->volume;
            around->centroid = vec_mix(around->centroid, hollow->centroid, hollow->volume / around->volume);
            hollow->volume = 0;
        }
    }
}

typedef struct {
    const Pairing *pairing;
    Shards shards;
    Lumps kinds[2]; // extra, and missing
} Finding;

static void find_kind(void *context, int missing) {
    Finding *finding = context;
    Vec3 origin = finding->pairing->of[REFERENCE]->solid->to_part.translation;
    Joining joining = joining_create(&finding->shards, missing, origin);
    finding->kinds[missing] = measure(finding->pairing, &joining);
    hollow_out(&finding->kinds[missing]);
    joining_free(&joining);
}

// By falling volume. Equal ones come in the order of their places, not of their faces.
static int compare_lumps(const void *left, const void *right) {
    const Lump *a = left;
    const Lump *b = right;
    int order = COMPARE(rint(1e3 * log(b->volume) + 0.3), rint(1e3 * log(a->volume) + 0.3));
    order = order ? order : COMPARE(b->missing, a->missing);
    return order ? order : order_of_places(a->centroid, b->centroid);
}

Lumps lumps_find(const Pairing *pairing) {
    Finding finding = {pairing, shards_find(pairing)};
    pairing_for(pairing, "finding differences", 2, find_kind, &finding);
    Lumps all = {0};
    for (const Lumps *kind = finding.kinds; kind < finding.kinds + 2; kind++) {
        for (int i = 0; i < kind->count; i++) {
            if (kind->items[i].volume > pow(pairing->tolerance, 3)) {
                PUSH(all, kind->items[i]);
            }
        }
        free(kind->items);
    }
    shards_free(&finding.shards);
    SORT(all.items, all.count, compare_lumps);
    return all;
}
