// Each face is cut where the other surface passes through it, and where that surface leaves the layer about it in which
// the two count as one. Every piece is then wholly inside the other solid, outside it, or on its surface.
#include "shapes/shards.h"

#include "geometry/cut.h"
#include "geometry/furthest.h"
#include "geometry/offcuts.h"
#include "geometry/sweep.h"
#include "shapes/sides.h"

static const double SAME_WAY = 0.75; // the cosine between two facets of one curved face, at the least

// What one run finds.
typedef struct {
    ARRAY(Shard) list; // see offcuts.h
    MeshBuilder fresh; // in the other's frame
} Found;

typedef struct {
    const Pairing *pairing;
    int side;
    const Surface *own, *other;
    Found found;
    KnownSides known;

    // The face being worked on, in the other's frame.
    int face;
    Cutter cutter;
    double layer;
} Run;

static void keep(Run *run, const int *vertices, int count, bool inside, bool deep, bool touches) {
    for (int k = 2; k < count; k++) {
        Face face = {{vertices[0], vertices[k - !inside], vertices[k - inside]}};
        PUSH(run->found.list,
             (Shard){face, (float)(2.5 * run->layer), run->side, inside == (run->side == CANDIDATE), deep, touches});
    }
}

static bool faces_toward(const Run *run, int other, double sense) {
    Triangle t = mesh_triangle(run->other->mesh, other);
    Vec3 span = triangle_span(&t);
    double along = sense * vec_dot(span, run->cutter.normal);
    return along > 0 && squared(along) > squared(SAME_WAY) * vec_length2(span);
}

static bool is_near(const Run *run, Vec3 p, Nearest nearest) {
    const Pairing *pairing = run->pairing;
    double sags = nearest.face < 0 ? 0 : surface_sag(run->own, run->face) + surface_sag(run->other, nearest.face);
    return nearest.face >= 0 && (nearest.distance <= pairing->tolerance + sags ||
                                 pairing_excuses(pairing, run->side, rigid_apply(pairing->across[!run->side], p),
                                                 nearest.distance, pairing->tolerance));
}

// Whether a face that looks the same way, or with `sense` -1 the other way, lies just over or under the point, and not
// merely beside it. `nearest` is near.
static bool lies_on_face(const Run *run, Vec3 p, Nearest nearest, double sense, double reach) {
    Vec3 normal = run->cutter.normal;
    if (nearest.distance > reach) {
        return false;
    }
    bool is_nearest = faces_toward(run, nearest.face, sense);
    nearest = is_nearest ? nearest : surface_nearest_facing(run->other, p, vec_scale(normal, sense / SAME_WAY), reach);
    return nearest.face >= 0 &&
           fabs(vec_dot(vec_sub(nearest.point, p), normal)) >= SAME_WAY * nearest.distance - run->other->noise &&
           (is_nearest || is_near(run, p, nearest));
}

static void judge(void *context, const Polygon *piece) {
    Run *run = context;
    double reach = pairing_margin(run->pairing);
    Vec3 centre = polygon_centre(piece);
    Nearest nearest = surface_nearest(run->other, centre, reach);
    bool near = is_near(run, centre, nearest);
    if (near && lies_on_face(run, centre, nearest, 1, reach)) {
        return;
    }
    // Two solids that touch face to face are outside each other, and each has material of its own behind its face.
    bool touches = near && lies_on_face(run, centre, nearest, -1, run->pairing->tolerance);
    int vertices[POLYGON_CORNERS];
    offcut_number(piece, run->own->mesh->faces.items[run->face], &run->cutter.face, &run->found.fresh, vertices);
    keep(run, vertices, piece->count, !touches && shape_holds_near(run->pairing->of[!run->side], centre, nearest),
         !near || touches, touches);
}

static bool lies_within(Vec3 heights, double layer) {
    return fabs(heights.x) <= layer && fabs(heights.y) <= layer && fabs(heights.z) <= layer;
}

// As where the two meshes are alike.
static bool has_twin(const Run *run, const IntArray *near) {
    const Vec3 *corner = run->cutter.face.corner;
    for (int i = 0; i < near->count; i++) {
        Triangle t = mesh_triangle(run->other->mesh, near->items[i]);
        Box box = box_grown(triangle_box(&t), run->layer);
        if (box_holds(box, corner[0]) && box_holds(box, corner[1]) && box_holds(box, corner[2]) &&
            faces_toward(run, near->items[i], 1)) {
            Polygon whole;
            polygon_set(&whole, corner, 3);
            if (furthest_corner(&whole, run->other, near->items[i], run->layer).key <= run->layer) {
                return true;
            }
        }
    }
    return false;
}

static void cut_face(void *context, int face, const IntArray *near) {
    Run *run = context;
    Triangle own = mesh_triangle(run->own->mesh, face);
    own = triangle_moved(&own, &run->pairing->across[run->side]);
    double own_layer = run->layer = run->pairing->tolerance + surface_sag(run->own, face);
    run->face = face;
    if (!near->count) {
        Face whole = run->own->mesh->faces.items[face];
        bool inside = shape_holds_face(run->pairing->of[!run->side], whole, triangle_centre(&own), &run->known);
        keep(run, whole.vertex, 3, inside, true, false);
        return;
    }
    if (!cutter_start(&run->cutter, &own) || has_twin(run, near)) {
        return;
    }
    for (int i = 0; i < near->count; i++) {
        run->layer = greater(run->layer, own_layer + surface_sag(run->other, near->items[i]));
    }
    for (int i = 0; i < near->count; i++) {
        Triangle t = mesh_triangle(run->other->mesh, near->items[i]);
        Vec3 heights = cutter_heights(&run->cutter, &t);
        bool along = lies_within(heights, run->layer) && faces_toward(run, near->items[i], 1);
        for (int level = -1; !along && level <= 1; level++) {
            cutter_add_section(&run->cutter, &t, heights, level * run->layer);
        }
    }
    cutter_finish(&run->cutter);
}

typedef struct {
    const Pairing *pairing;
    Found *found; // by run
} Runs;

static void cut_run(void *context, int index) {
    const Runs *runs = context;
    const Pairing *pairing = runs->pairing;
    SideRun at = pairing_run_at(pairing, index);
    Run run = {pairing, at.side, &pairing->of[at.side]->solid->surface, &pairing->of[!at.side]->solid->surface};
    run.cutter = (Cutter){.noise = run.other->noise, .take = judge, .context = &run};
    sweep_run((PairWalk){run.own, run.other, pairing->across[at.side], pairing->tolerance, true}, at.run, cut_face,
              &run);
    free(run.cutter.segments.items);
    free(run.found.fresh.slots);
    runs->found[index] = run.found;
}

Shards shards_find(const Pairing *pairing) {
    int count = pairing_run_count(pairing);
    Found *found = NEW(Found, count);
    pairing_for(pairing, "finding differences", count, cut_run, &(Runs){pairing, found});
    Mesh all = {0};
    int firsts[2];
    for (int side = 0; side < 2; side++) {
        firsts[side] = all.vertices.count;
        mesh_append(&all, &(Mesh){pairing->of[side]->solid->surface.mesh->vertices}, pairing_to_report(pairing, side));
    }
    int total = 0;
    for (int i = 0; i < count; i++) {
        total += found[i].list.count;
    }
    Shards shards = {0};
    RESERVE(shards.list, total);
    for (int i = 0; i < count; i++) {
        int side = pairing_run_at(pairing, i).side;
        for (int k = 0; k < found[i].list.count; k++) {
            Shard shard = found[i].list.items[k];
            shard.face = offcut_placed(shard.face, firsts[side], all.vertices.count);
            PUSH(shards.list, shard);
        }
        mesh_append(&all, &found[i].fresh.mesh, pairing_to_report(pairing, !side));
        mesh_free(&found[i].fresh.mesh);
        free(found[i].list.items);
    }
    free(found);
    free(all.faces.items); // there are none, but room was made
    shards.vertices = all.vertices;
    return shards;
}

void shards_free(Shards *shards) {
    free(shards->vertices.items);
    free(shards->list.items);
}

bool shard_is_sure(const Pairing *pairing, const Shards *shards, const Shard *shard) {
    if (shard->touches) {
        return false;
    }
    Triangle t = shard_triangle(shards, shard);
    Vec3 own = rigid_apply(rigid_inverse(pairing_to_report(pairing, shard->side)), triangle_centre(&t));
    Nearest nearest = surface_nearest(&pairing->of[!shard->side]->solid->surface,
                                      rigid_apply(pairing->across[shard->side], own), pairing_most_excused(pairing));
    return nearest.face < 0 || !pairing_may_excuse(pairing, shard->side, own, nearest.distance);
}
