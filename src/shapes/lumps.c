#include "shapes/lumps.h"

#include "base/groups.h"
#include "shapes/shards.h"

// The work on one kind of material. Deep shards form the lumps; the others only complete the surface of one.
typedef struct {
    const Pairing *pairing;
    const Shards *shards;
    bool missing;
    int *groups;  // of vertices
    IntArray rim; // the deep shards along a border of theirs
    Vec3 origin;  // of the tree's frame
    Tree tree;    // over the rim
    Lumps lumps;
} Joining;

static bool is_deep(const Joining *joining, const Shard *shard) {
    return shard->deep && shard->missing == joining->missing;
}

static Box rim_box(const void *context, int item, float *slack) {
    const Joining *joining = context;
    Triangle t = shard_triangle(joining->shards, &joining->shards->list.items[joining->rim.items[item]]);
    *slack = 0;
    Box box = triangle_box(&t);
    return (Box){vec_sub(box.low, joining->origin), vec_sub(box.high, joining->origin)};
}

typedef struct {
    Joining *joining;
    Vec3 point;
    double reach;
    int vertex; // to join to all that is in reach; or -1, to be set to one of the nearest face
    bool joins;
} Probe;

static void touch(void *context, int item) {
    Probe *probe = context;
    Joining *joining = probe->joining;
    const Shard *shard = &joining->shards->list.items[joining->rim.items[item]];
    int vertex = shard->face.vertex[0];
    if (probe->joins && groups_find(joining->groups, vertex) == groups_find(joining->groups, probe->vertex)) {
        return;
    }
    Triangle t = shard_triangle(joining->shards, shard);
    double distance = vec_distance(triangle_nearest(&t, probe->point), probe->point);
    if (distance <= probe->reach && probe->joins) {
        groups_join(joining->groups, vertex, probe->vertex);
    } else if (distance <= probe->reach) {
        probe->reach = distance;
        probe->vertex = vertex;
    }
}

static int probe_rim(Probe probe) {
    Vec3 p = vec_sub(probe.point, probe.joining->origin);
    if (probe.joining->rim.count) {
        tree_visit_near(&probe.joining->tree, (Box){p, p}, &probe.reach, touch, &probe);
    }
    return probe.vertex;
}

static uint32_t scrambled(int vertex) {
    return (uint32_t)((uint64_t)vertex * 0x9e3779b97f4a7c15U * (uint64_t)(vertex | 1) >> 29);
}

// Shards of the two surfaces do not meet corner to corner, so along their rims they are joined by nearness.
static void join(Joining *joining) {
    const Shards *shards = joining->shards;
    const Shard *list = shards->list.items;
    joining->groups = groups_create(shards->vertices.count);
    // Off a border, every edge to a vertex has one that leaves it the other way.
    uint32_t *unpaired = NEW(uint32_t, shards->vertices.count);
    for (int i = 0; i < shards->list.count; i++) {
        const int *vertex = list[i].face.vertex;
        for (int k = 0; k < 3 && is_deep(joining, &list[i]); k++) {
            groups_join(joining->groups, vertex[k], vertex[next_corner(k)]);
            unpaired[vertex[k]] += scrambled(vertex[next_corner(k)]) - scrambled(vertex[previous_corner(k)]);
        }
    }
    for (int i = 0; i < shards->list.count; i++) {
        const int *vertex = list[i].face.vertex;
        if (is_deep(joining, &list[i]) && !unpaired[vertex[0]] + !unpaired[vertex[1]] + !unpaired[vertex[2]] <= 1) {
            PUSH(joining->rim, i);
        }
    }
    if (joining->rim.count) {
        joining->origin = joining->pairing->of[REFERENCE]->solid->to_part.translation;
        joining->tree = tree_build(joining, joining->rim.count, rim_box);
    }
    for (int i = 0; i < 3 * joining->rim.count; i++) {
        const Shard *shard = &list[joining->rim.items[i / 3]];
        int v = shard->face.vertex[i % 3];
        if (unpaired[v]) {
            unpaired[v] = 0;
            probe_rim((Probe){joining, shards->vertices.items[v], shard->reach, v, true});
        }
    }
    free(unpaired);
}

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

static void measure(Joining *joining) {
    const Shards *shards = joining->shards;
    const Shard *end = shards->list.items + shards->list.count;
    int *lump_of = NEW(int, shards->vertices.count); // by group, plus one
    ARRAY(Sums) all = {0};
    RESERVE(all, 1);
    for (const Shard *shard = shards->list.items; shard < end; shard++) {
        if (is_deep(joining, shard)) {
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
        int vertex =
            shard->deep ? shard->face.vertex[0] : probe_rim((Probe){joining, triangle_centre(&t), shard->reach, -1});
        Sums *sums = vertex < 0 ? NULL : &all.items[lump_of[groups_find(joining->groups, vertex)] - 1];
        if (shard->deep) {
            weigh(sums, &t);
            sums->sure = sums->sure || shard_is_sure(joining->pairing, shards, shard);
        } else if (sums) {
            add_shallow(sums, &t, shard->reach);
        }
    }
    for (int i = 0; i < all.count; i++) {
        if (all.items[i].sure) {
            PUSH(joining->lumps, lump_of_sums(&all.items[i], joining->missing));
        }
    }
    free(all.items);
    free(lump_of);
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

static void find_kind(void *context, int index) {
    Joining *joining = (Joining *)context + index;
    join(joining);
    measure(joining);
    hollow_out(&joining->lumps);
    tree_free(&joining->tree);
    free(joining->rim.items);
    free(joining->groups);
}

// By falling volume. Equal ones come in the order of their places, not of their faces.
static int compare_lumps(const void *left, const void *right) {
    const Lump *a = left;
    const Lump *b = right;
    const Vec3 skew = vec(0.5377, 0.7133, 0.4491);
    int order = COMPARE(rint(1e3 * log(b->volume) + 0.3), rint(1e3 * log(a->volume) + 0.3));
    order = order ? order : COMPARE(b->missing, a->missing);
    return order ? order : COMPARE(vec_dot(a->centroid, skew), vec_dot(b->centroid, skew));
}

Lumps lumps_find(const Pairing *pairing) {
    Shards shards = shards_find(pairing);
    Joining kinds[2] = {{pairing, &shards, true}, {pairing, &shards, false}};
    pairing_for(pairing, "finding differences", 2, find_kind, kinds);
    Lumps all = {0};
    for (int kind = 0; kind < 2; kind++) {
        for (int i = 0; i < kinds[kind].lumps.count; i++) {
            if (kinds[kind].lumps.items[i].volume > pow(pairing->tolerance, 3)) {
                PUSH(all, kinds[kind].lumps.items[i]);
            }
        }
        free(kinds[kind].lumps.items);
    }
    shards_free(&shards);
    SORT(all.items, all.count, compare_lumps);
    return all;
}
