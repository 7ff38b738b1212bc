#include "locate/mesh_skin.h"

#include "base/random.h"
#include "geometry/adjacency.h"
#include "locate/mesh_soup.h"

enum { MOST_DETAIL_SAMPLES = 640, REFERENCE_AREA_SAMPLES = 30000, SAMPLES_ON_FLAT = 3, MOST_FACET_NEIGHBOURS = 8 };

static const double COARSEST_TOLERANCE = 0.02; // mm
static const double USUAL_SAG_LIMIT = 0.6;     // mm
static const double MOST_TILT = 42 * DEGREE;   // between two meshes' facets at one point of a surface

// Spreads samples evenly over the faces of a patch.
static void sample_patch(const Skin *skin, int patch, int count, double area, Random *random, Samples *samples) {
    const Solid *solid = skin->solid;
    const Patches *patches = &solid->patches;
    const int *faces = buckets_at(&patches->faces, patch);
    double due = random_between(random, 0, 1);
    for (int i = 0; i < buckets_size(&patches->faces, patch) && count; i++) {
        Triangle t = mesh_triangle(&solid->shells.mesh, faces[i]);
        due += count * triangle_area(&t) / patches->items[patch].area;
        for (int taken = 0; taken < (int)due; taken++) {
            Vec3 on_edge = vec_mix(t.corner[1], t.corner[2], random_between(random, 0, 1));
            Vec3 point = vec_mix(t.corner[0], on_edge, sqrt(random_between(random, 0, 1)));
            PUSH(*samples, (Sample){point, patches->items[patch].normal, (float)area, skin->sags[patch], patch});
        }
        due -= floor(due);
    }
}

// A sliver's normal is noise, so it gets none.
static int detail_samples(const Skin *skin, int patch) {
    return skin->flat[patch] ? SAMPLES_ON_FLAT
                             : skin->solid->patches.items[patch].area > squared(20 * skin->solid->grain);
}

// In a random order.
static Samples sample_part(const Skin *skin, bool by_area, Random *random) {
    const Patches *patches = &skin->solid->patches;
    double total = 0;
    for (int p = 0; p < patches->count; p++) {
        total += by_area ? patches->items[p].area : detail_samples(skin, p);
    }
    double wanted = by_area ? AREA_SAMPLES : clamped(total, AREA_SAMPLES / 2.0, MOST_DETAIL_SAMPLES);
    Samples samples = {0};
    double due = 0.5;
    for (int p = 0; p < patches->count && total > 0; p++) {
        due += wanted * (by_area ? patches->items[p].area : detail_samples(skin, p)) / total;
        sample_patch(skin, p, (int)due, by_area ? total / wanted : 0, random, &samples);
        due -= floor(due);
    }
    for (int i = 0; i < samples.count; i++) {
        int other = random_below(random, i + 1);
        SWAP(samples.items[i], samples.items[other]);
    }
    return samples;
}

// A facet has three or four neighbours, however it is cut into triangles.
static void find_flats(Skin *skin) {
    const Solid *solid = skin->solid;
    const Patches *patches = &solid->patches;
    skin->flat = NEW(bool, patches->count);
    int *met_by = NEW(int, patches->count); // the last patch that counted it, plus one
    for (int p = 0; p < patches->count; p++) {
        const int *faces = buckets_at(&patches->faces, p);
        int neighbours = 0;
        double border = 0;
        for (int i = 0; i < 3 * buckets_size(&patches->faces, p); i++) {
            int edge = 3 * faces[i / 3] + i % 3;
            int other = solid->shells.across[edge] < 0 ? p : patches->of_face[solid->shells.across[edge] / 3];
            if (other != p) {
                neighbours += met_by[other] != p + 1;
                met_by[other] = p + 1;
                border += vec_length(edge_vector(&solid->shells.mesh, edge));
            }
        }
        skin->flat[p] = patches->items[p].area > skin->tolerance * border &&
                        vec_length2(patches->items[p].normal) > 0 &&
                        (solid->sag[faces[0]] == 0 || neighbours > MOST_FACET_NEIGHBOURS);
    }
    free(met_by);
}

// A facet that is a sliver, or that a union has cut short, sags as much as those beside it do. Wide flat faces that
// meet at shallow angles would pass for very coarse facets, but for the limit.
static void find_sags(Skin *skin) {
    const Solid *solid = skin->solid;
    const int *patch_of = solid->patches.of_face;
    double limit = lesser(solid->radius / 50, greater(USUAL_SAG_LIMIT, solid->radius / 1000));
    skin->sags = NEW(Sag, solid->patches.count);
    for (int edge = 0; edge < 3 * solid->shells.given_faces; edge++) {
        Sag *own = &skin->sags[patch_of[edge / 3]];
        int across = solid->shells.across[edge];
        double sag = solid->sag[edge / 3];
        double beside = across < 0 ? 0 : solid->sag[across / 3];
        bool shares =
            !skin->flat[patch_of[edge / 3]] && patch_smoothly_across(&solid->shells, &solid->patches, edge) >= 0;
        own->face = (float)clamped(greater(sag, shares ? beside : 0), own->face, limit);
        own->outline = (float)clamped(beside, own->outline, limit);
        skin->most_sag = clamped(sag, skin->most_sag, limit);
    }
}

static Skin skin_create(const Mesh *mesh, bool imprints) {
    Solid *solid = solid_create_bare(mesh, soup_shells);
    Skin skin = {solid, .tolerance = lesser(COARSEST_TOLERANCE, solid->tolerance / 2) + 2 * solid->grain};
    find_flats(&skin);
    find_sags(&skin);
    skin.anchors = anchors_find(solid, skin.flat, imprints);
    return skin;
}

static const Anchor *find_round(const Skin *skin) {
    AnchorRange rims = anchors_sized(&skin->anchors, ANCHOR_RIM, 0, INFINITY);
    if (rims.first == rims.end) {
        return NULL;
    }
    const Anchor *widest = rims.end - 1;
    Mat3 odd_turn = rotation_about(widest->axes.row[2], 2.399963); // the golden angle
    Rigid motion = rigid_taking(odd_turn, widest->origin, widest->origin);
    return skin_lands_on(skin, skin, motion, skin->tolerance, &(long){0}) ? widest : NULL;
}

Skin skin_of_part(const Mesh *mesh) {
    Skin skin = skin_create(mesh, false);
    skin.centre = mesh_surface_centre(&skin.solid->shells.mesh, NULL);
    Random random = {1};
    Samples kinds[2] = {sample_part(&skin, true, &random), sample_part(&skin, false, &random)};
    for (int i = 0; skin.samples.count < kinds[0].count + kinds[1].count; i++) {
        if (i / 2 < kinds[i % 2].count) {
            PUSH(skin.samples, kinds[i % 2].items[i / 2]);
        }
    }
    free(kinds[0].items);
    free(kinds[1].items);
    skin.round = find_round(&skin);
    return skin;
}

static Box sample_box(const void *samples, int item, float *slack) {
    Vec3 point = ((const Sample *)samples)[item].point;
    *slack = 0;
    return (Box){point, point};
}

static Box arc_box(const void *arcs, int item, float *slack) {
    Vec3 centre = ((const Anchor *)arcs)[item].origin;
    *slack = 0;
    return (Box){centre, centre};
}

Skin skin_of_reference(const Mesh *mesh) {
    Skin skin = skin_create(mesh, true);
    const Solid *solid = skin.solid;
    for (const Anchor *anchor = skin.anchors.items; anchor < skin.anchors.items + skin.anchors.count; anchor++) {
        PUSH(skin.samples, (Sample){anchor->spot, solid->patches.items[anchor->patch].normal, 0,
                                    skin.sags[anchor->patch], .patch = anchor->patch});
    }
    Random random = {1};
    for (int p = 0; p < solid->patches.count; p++) {
        double area = solid->patches.items[p].area;
        int count = detail_samples(&skin, p);
        count += count ? (int)(REFERENCE_AREA_SAMPLES * area / solid->area) : 0;
        sample_patch(&skin, p, count, area / greater(count, 1), &random, &skin.samples);
    }
    if (skin.samples.count) {
        skin.tree = tree_build(skin.samples.items, skin.samples.count, sample_box);
    }
    AnchorRange arcs = anchors_arcs(&skin.anchors);
    if (arcs.first < arcs.end) {
        skin.arc_tree = tree_build(arcs.first, (int)(arcs.end - arcs.first), arc_box);
    }
    return skin;
}

void skin_free(Skin *skin) {
    solid_destroy(skin->solid);
    free(skin->sags);
    free(skin->flat);
    free(skin->anchors.items);
    free(skin->samples.items);
    tree_free(&skin->tree);
    tree_free(&skin->arc_tree);
}

typedef struct {
    const Anchors *anchors;
    const Anchor *first_arc;
    AnchorRange wanted;
    Vec3 point;
    double reach;
    IntArray found;
    int visits;
} ArcSearch;

static void visit_arc(void *context, int index) {
    ArcSearch *search = context;
    const Anchor *arc = search->first_arc + index;
    search->visits++;
    if (arc >= search->wanted.first && arc < search->wanted.end &&
        vec_distance2(arc->origin, search->point) <= squared(search->reach)) {
        PUSH(search->found, (int)(arc - search->anchors->items));
    }
}

IntArray skin_arcs_near(const Skin *reference, AnchorRange arcs, Vec3 point, double reach, long *work) {
    const int few = 128; // quicker to go through than the tree, which holds arcs of every size
    ArcSearch search = {&reference->anchors, anchors_arcs(&reference->anchors).first, arcs, point, reach};
    if (arcs.end - arcs.first > few) {
        tree_visit_near(&reference->arc_tree, (Box){point, point}, &reach, visit_arc, &search);
        SORT(search.found.items, search.found.count, ints_compare);
    } else {
        for (const Anchor *arc = arcs.first; arc < arcs.end; arc++) {
            visit_arc(&search, (int)(arc - search.first_arc));
        }
    }
    *work += search.visits / 32;
    return search.found;
}

Nearest skin_match(const Skin *skin, const Sample *sample, double tolerance) {
    Nearest nearest =
        surface_nearest_facing(&skin->solid->surface, sample->point, vec_scale(sample->normal, 1 / cos(MOST_TILT)),
                               tolerance + greater(sample->sag.face, sample->sag.outline) + skin->most_sag);
    if (nearest.face < 0 || nearest.distance <= tolerance) {
        return nearest;
    }
    Sag sag = skin_sag(skin, nearest.face);
    double off_face = fabs(vec_dot(vec_sub(nearest.point, sample->point), sample->normal));
    double reach = tolerance + sag.face + sample->sag.face;
    return off_face <= reach && nearest.distance <= reach + sag.outline + sample->sag.outline ? nearest
                                                                                              : (Nearest){.face = -1};
}

bool skin_lands_on(const Skin *from, const Skin *to, Rigid motion, double tolerance, long *work) {
    for (int i = 0; i < from->samples.count; i++) {
        Sample sample = sample_moved(&from->samples.items[i], &motion);
        ++*work;
        if (skin_match(to, &sample, tolerance).face < 0) {
            return false;
        }
    }
    return true;
}

bool skin_holds(const Skin *skin, const Sample *sample, double tolerance) {
    const Surface *surface = &skin->solid->surface;
    if (surface_winding(surface, sample->point) > 0) {
        return true;
    }
    double reach = tolerance + sample->sag.face;
    Nearest nearest = surface_nearest(surface, sample->point, reach + skin->most_sag);
    return nearest.face >= 0 && nearest.distance <= reach + skin_sag(skin, nearest.face).face;
}
