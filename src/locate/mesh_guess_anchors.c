#include "locate/mesh_guess.h"

enum { MOST_PARTNERS = 6, MOST_SPINS = 96, MOST_TRIMMED = 160 };

static const double BEND_TOLERANCE = 22 * DEGREE; // a curved neighbour's first facet leans by half a step
static const double FACE_AREA_TOLERANCE = 0.02;   // as a share; the meshing of its arcs changes it

typedef struct {
    Trial *trial;
    const Anchor *seed, *own;
    int part;
    double play;
    double spins[MOST_SPINS];
    int spin_count;
    bool done; // the part is round, and one spin fits exactly
} Pairing;

static void offer_spin(Pairing *pairing, double spin) {
    if (pairing->spin_count == MOST_SPINS || pairing->done) {
        return;
    }
    for (int i = 0; i < pairing->spin_count; i++) {
        double apart = fabs(spin - pairing->spins[i]);
        if (fabs(apart - 2 * M_PI * (int)(apart / (2 * M_PI) + 0.5)) < 1e-3) {
            return;
        }
    }
    pairing->spins[pairing->spin_count++] = spin;
    Mat3 spun = mat_multiply(rotation_about(vec_axis(2), spin), pairing->own->axes);
    Mat3 rotation = mat_multiply(mat_transpose(pairing->seed->axes), spun);
    Pose pose = {pairing->part, rigid_taking(rotation, pairing->own->origin, pairing->seed->origin)};
    pairing->done =
        trial_offer(pairing->trial, pose, pairing->play) && pairing->trial->skins->parts[pairing->part].round;
}

// The spins that take `partner`, another arc of the part, onto an arc of the reference.
static void offer_spins_onto(Pairing *pairing, const Anchor *partner, Vec3 place) {
    const Skins *skins = pairing->trial->skins;
    double tolerance = skins_tolerance(skins, pairing->part);
    double margin = tolerance + pairing->play;
    IntArray near = skin_arcs_near(&skins->reference, anchors_like(&skins->reference.anchors, partner, tolerance),
                                   pairing->seed->origin, vec_length(place) + 2 * margin, &pairing->trial->work);
    for (int i = 0; i < near.count; i++) {
        Vec3 found = anchor_sees(pairing->seed, skins->reference.anchors.items[near.items[i]].origin);
        if (fabs(found.z - place.z) < margin && fabs(hypot(found.x, found.y) - hypot(place.x, place.y)) < margin) {
            offer_spin(pairing, atan2(found.y, found.x) - atan2(place.y, place.x));
        }
    }
    free(near.items);
}

// An arc leaves the spin about its axis open. Other arcs may settle it, or its own ends. If both were meshed alike, the
// spins that match their corners are tried too, since one of them is exact.
static void offer_spins(Pairing *pairing) {
    const Anchors *anchors = &pairing->trial->skins->parts[pairing->part].anchors;
    const Anchor *seed = pairing->seed;
    const Anchor *own = pairing->own;
    AnchorRange arcs = anchors_arcs(anchors);
    int arc_count = (int)(arcs.end - arcs.first);
    for (int i = 0, partners = 0; i < arc_count && partners < MOST_PARTNERS; i++) {
        const Anchor *partner = &arcs.first[i * 7919L % arc_count]; // a prime, so that they differ in size
        Vec3 place = anchor_sees(own, partner->origin);
        if (hypot(place.x, place.y) > 0.1 * own->size && fabs(partner->sweep) > LEAST_SURE_SWEEP) {
            offer_spins_onto(pairing, partner, place);
            partners++;
        }
    }
    offer_spin(pairing, 0);
    offer_spin(pairing, seed->sweep - own->sweep);
    if (own->chords == seed->chords && fabs(own->sweep) > 359 * DEGREE && fabs(seed->sweep) > 359 * DEGREE) {
        for (int corner = 1; corner < own->chords; corner++) {
            offer_spin(pairing, 2 * M_PI * corner / own->chords);
        }
    }
}

static void pair_anchors(Trial *trial, const Anchor *seed, int part, const Anchor *own) {
    const Solid *solid = trial->skins->parts[part].solid;
    double grain = solid->grain + trial->skins->reference.solid->grain;
    double play = solid->radius * lesser(0.01, grain / lesser(seed->lever, own->lever));
    Pairing pairing = {trial, seed, own, part, play};
    if (anchor_is_arc(seed)) {
        offer_spins(&pairing);
    } else {
        offer_spin(&pairing, 0);
    }
}

static bool bends_alike(const Anchor *a, const Anchor *b) { return fabs(a->bend - b->bend) < BEND_TOLERANCE; }

// What stands on a face turns its edge concave; what lies beside it shortens or lengthens the edge.
static void pair_trimmed(Trial *trial, const Anchor *seed, int part, AnchorRange like) {
    AnchorRange all =
        anchor_is_arc(seed) ? like : anchors_sized(&trial->skins->parts[part].anchors, seed->kind, 0, INFINITY);
    int paired = 0;
    for (const Anchor *own = all.end; own > all.first && paired < MOST_TRIMMED;) {
        own--;
        bool alike = bends_alike(seed, own);
        if (alike ? own < like.first || own >= like.end : seed->bend < 0 && own->bend > seed->bend) {
            pair_anchors(trial, seed, part, own);
            paired++;
        }
    }
}

void guess_from_anchor(Trial *trial, const Anchor *seed, bool trimmed, double most_area) {
    const Skins *skins = trial->skins;
    for (int part = 0; part < skins->part_count; part++) {
        if (!skins->parts[part].samples.count || skins->parts[part].solid->area > most_area) {
            continue;
        }
        AnchorRange like = anchors_like(&skins->parts[part].anchors, seed, skins_tolerance(skins, part));
        for (const Anchor *own = like.first; own < like.end; own++) {
            if (bends_alike(seed, own)) {
                pair_anchors(trial, seed, part, own);
            }
        }
        if (trimmed) {
            pair_trimmed(trial, seed, part, like);
        }
    }
    trial->work += skins->part_count / 4 + 1;
    trial_decide(trial);
}

static double face_area(const Skin *skin, const Anchor *anchor) {
    return skin->solid->patches.items[anchor->patch].area;
}

static int compare_faces(const void *left, const void *right) {
    const FaceAnchor *a = left;
    const FaceAnchor *b = right;
    return a->area != b->area   ? COMPARE(a->area, b->area)
           : a->part != b->part ? COMPARE(a->part, b->part)
                                : COMPARE(a->anchor, b->anchor);
}

FaceIndex face_index_create(const Skins *skins) {
    FaceIndex index = {0};
    for (int part = 0; part < skins->part_count; part++) {
        const Skin *skin = &skins->parts[part];
        for (int i = 0; i < skin->anchors.count; i++) {
            PUSH(index, (FaceAnchor){face_area(skin, &skin->anchors.items[i]), part, &skin->anchors.items[i]});
        }
    }
    SORT(index.items, index.count, compare_faces);
    return index;
}

static bool is_smaller(const void *faces, int index, const void *area) {
    return ((const FaceAnchor *)faces)[index].area < *(const double *)area;
}

void guess_from_face(Trial *trial, const FaceIndex *index, const Anchor *seed) {
    double area = face_area(&trial->skins->reference, seed);
    int first = count_before(index->items, index->count, &(double){area * (1 - FACE_AREA_TOLERANCE)}, is_smaller);
    int end = count_before(index->items, index->count, &(double){area * (1 + FACE_AREA_TOLERANCE)}, is_smaller);
    for (int i = first; i < end; i++) {
        const FaceAnchor *own = &index->items[i];
        if (own->anchor->kind == seed->kind && bends_alike(seed, own->anchor) &&
            fabs(own->anchor->size - seed->size) < anchor_margin(seed, skins_tolerance(trial->skins, own->part))) {
            pair_anchors(trial, seed, own->part, own->anchor);
        }
    }
    trial->work += (end - first) / 32 + 1;
    trial->only_whole = true;
    trial_decide(trial);
}
