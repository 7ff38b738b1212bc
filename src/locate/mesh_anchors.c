#include "locate/mesh_anchors.h"

#include "geometry/adjacency.h"

enum { LEAST_CHORDS = 3 };

typedef struct {
    Vec3 from, to;
    double bend;
    int beyond; // the next patch
} Segment;

typedef struct {
    const Solid *solid;
    bool imprints;
    int patch;
    Vec3 normal;
    int *leaving; // by vertex: an unused edge of this patch's outline, plus one
    IntArray border;
    ARRAY(Segment) loop, merged;
    Anchors anchors;
} Tracer;

static Vec3 segment_vector(const Segment *segment) { return vec_sub(segment->to, segment->from); }

static Segment segment_of(const Tracer *tracer, int edge) {
    const Solid *solid = tracer->solid;
    const Mesh *mesh = &solid->shells.mesh;
    int across = solid->shells.across[edge];
    Segment segment = {mesh->vertices.items[edge_from(mesh, edge)], mesh->vertices.items[edge_to(mesh, edge)], M_PI};
    if (across >= 0) {
        segment.beyond = solid->patches.of_face[across / 3];
        Vec3 next = solid->patches.items[segment.beyond].normal;
        segment.bend = atan2(vec_dot(vec_cross(tracer->normal, next), vec_unit(segment_vector(&segment))),
                             vec_dot(tracer->normal, next));
    }
    return segment;
}

static bool runs_on(const Tracer *tracer, const Segment *a, const Segment *b) {
    return vec_equal(a->to, b->from) && fabs(a->bend - b->bend) < MOST_BEND &&
           vec_distance(segment_nearest(a->from, b->to, a->to), a->to) <= 2 * tracer->solid->grain;
}

// Joins the edges that lie in one line, and starts a closed loop at its longest, where no arc is cut in two.
static void straighten(Tracer *tracer) {
    tracer->merged.count = 0;
    for (const Segment *next = tracer->loop.items; next < tracer->loop.items + tracer->loop.count; next++) {
        if (tracer->merged.count && runs_on(tracer, &tracer->merged.items[tracer->merged.count - 1], next)) {
            tracer->merged.items[tracer->merged.count - 1].to = next->to;
        } else {
            PUSH(tracer->merged, *next);
        }
    }
    Segment *merged = tracer->merged.items;
    int count = tracer->merged.count;
    if (count > 2 && runs_on(tracer, &merged[count - 1], &merged[0])) {
        merged[0].from = merged[--count].from;
    }
    int longest = 0;
    for (int i = 1; i < count && vec_equal(merged[count - 1].to, merged[0].from); i++) {
        longest = vec_length2(segment_vector(&merged[i])) > vec_length2(segment_vector(&merged[longest])) ? i : longest;
    }
    tracer->loop.count = count;
    for (int i = 0; i < count; i++) {
        tracer->loop.items[i] = merged[(longest + i) % count];
    }
}

static void add_anchor(Tracer *tracer, Anchor anchor, Vec3 toward_x, const Segment *segment) {
    anchor.axes = rotation_frame(tracer->normal, toward_x);
    anchor.bend = segment->bend;
    anchor.patch = tracer->patch;
    anchor.lever = lesser(anchor.lever, sqrt(tracer->solid->patches.items[tracer->patch].area));
    PUSH(tracer->anchors, anchor);
    if (tracer->imprints && anchor.bend < -MOST_BEND) {
        anchor.axes = rotation_frame(vec_scale(tracer->normal, -1), toward_x);
        anchor.bend += M_PI;
        anchor.sweep = -anchor.sweep;
        anchor.kind = !anchor_is_arc(&anchor) ? anchor.kind : anchor.sweep > 0 ? ANCHOR_RIM : ANCHOR_HOLE;
        anchor.patch = segment->beyond;
        PUSH(tracer->anchors, anchor);
    }
}

static void add_edge(Tracer *tracer, const Segment *segment) {
    double length = vec_length(segment_vector(segment));
    if (length < 100 * tracer->solid->grain) {
        return;
    }
    double inset = lesser(0.5, 0.5 / length); // far enough not to lie on whatever meets the end
    for (int end = 0; end < 2; end++) {
        Anchor anchor = {.origin = end ? segment->to : segment->from,
                         .size = length,
                         .lever = length,
                         .spot = vec_mix(segment->from, segment->to, end ? 1 - inset : inset),
                         .kind = end ? ANCHOR_EDGE_END : ANCHOR_EDGE_START};
        add_anchor(tracer, anchor, segment_vector(segment), segment);
    }
}

// Through three of the corners of so many chords, spread evenly.
static Vec3 centre_of(const Segment *chords, int count) {
    Vec3 origin = chords[0].from;
    Vec3 a = vec_sub(chords[(count - 1) / 3].to, origin);
    Vec3 b = vec_sub(chords[2 * count / 3].to, origin);
    Vec3 span = vec_cross(a, b);
    Vec3 lever = vec_cross(vec_sub(vec_scale(b, vec_length2(a)), vec_scale(a, vec_length2(b))), span);
    return vec_step(origin, lever, 0.5 / vec_length2(span));
}

static double turn_between(const Tracer *tracer, Vec3 a, Vec3 b) {
    return atan2(vec_dot(vec_cross(a, b), tracer->normal), vec_dot(a, b));
}

// How many segments from `first` on are chords of one circle.
static int count_chords(const Tracer *tracer, int first) {
    const Segment *chords = tracer->loop.items + first;
    double sense = 0;
    int count = 1;
    for (; first + count < tracer->loop.count; count++) {
        double turn = turn_between(tracer, segment_vector(&chords[count - 1]), segment_vector(&chords[count]));
        if (fabs(turn) > MOST_BEND || fabs(turn) < LEAST_BEND || turn * sense < 0) {
            break;
        }
        sense = turn;
        if (count > 1) {
            Vec3 centre = centre_of(chords, count);
            double radius = vec_distance(centre, chords[0].from);
            double chord = vec_length(segment_vector(&chords[count]));
            double tolerance = 8 * tracer->solid->grain + 0.005 * lesser(chord, vec_length(segment_vector(chords)));
            if (fabs(vec_distance(centre, chords[count].to) - radius) > tolerance) {
                break;
            }
        }
    }
    return count;
}

static void add_arc(Tracer *tracer, const Segment *chords, int count) {
    Anchor anchor = {.origin = centre_of(chords, count), .chords = count};
    for (int i = 0; i < count; i++) {
        anchor.size += vec_distance(anchor.origin, chords[i].from) / count;
        anchor.sweep +=
            turn_between(tracer, vec_sub(chords[i].from, anchor.origin), vec_sub(chords[i].to, anchor.origin));
    }
    anchor.lever = anchor.size * lesser(1, squared(anchor.sweep) / 8);
    anchor.spot = vec_mix(chords[count / 2].from, chords[count / 2].to, 0.5);
    anchor.kind = anchor.sweep > 0 ? ANCHOR_RIM : ANCHOR_HOLE;
    add_anchor(tracer, anchor, vec_sub(chords[0].from, anchor.origin), &chords[count / 2]);
}

static void read_loop(Tracer *tracer) {
    straighten(tracer);
    for (int at = 0; at < tracer->loop.count;) {
        int chords = count_chords(tracer, at);
        if (chords >= LEAST_CHORDS) {
            add_arc(tracer, &tracer->loop.items[at], chords);
            at += chords;
        } else {
            add_edge(tracer, &tracer->loop.items[at++]);
        }
    }
}

static void trace_patch(Tracer *tracer) {
    const Shells *shells = &tracer->solid->shells;
    const Patches *patches = &tracer->solid->patches;
    tracer->border.count = 0;
    for (int i = 0; i < 3 * buckets_size(&patches->faces, tracer->patch); i++) {
        int edge = 3 * buckets_at(&patches->faces, tracer->patch)[i / 3] + i % 3;
        if (shells->across[edge] < 0 || patches->of_face[shells->across[edge] / 3] != tracer->patch) {
            tracer->leaving[edge_from(&shells->mesh, edge)] = edge + 1;
            PUSH(tracer->border, edge);
        }
    }
    for (int i = 0; i < tracer->border.count; i++) {
        tracer->loop.count = 0;
        for (int *next = &tracer->leaving[edge_from(&shells->mesh, tracer->border.items[i])]; *next;) {
            int edge = *next - 1;
            *next = 0;
            PUSH(tracer->loop, segment_of(tracer, edge));
            next = &tracer->leaving[edge_to(&shells->mesh, edge)];
        }
        if (tracer->loop.count) {
            read_loop(tracer);
        }
    }
}

static Anchors sorted(Anchors anchors) {
    Ranked *order = NEW(Ranked, anchors.count);
    for (int i = 0; i < anchors.count; i++) {
        order[i] = (Ranked){anchors.items[i].size, i};
    }
    ranked_sort(order, anchors.count);
    Anchors result = {0};
    RESERVE(result, anchors.count);
    for (AnchorKind kind = ANCHOR_EDGE_START; kind <= ANCHOR_HOLE; kind++) {
        for (int i = 0; i < anchors.count; i++) {
            if (anchors.items[order[i].index].kind == kind) {
                PUSH(result, anchors.items[order[i].index]);
            }
        }
    }
    free(order);
    free(anchors.items);
    return result;
}

Anchors anchors_find(const Solid *solid, const bool *flat_patches, bool imprints) {
    Tracer tracer = {solid, imprints, .leaving = NEW(int, solid->shells.mesh.vertices.count)};
    for (; tracer.patch < solid->patches.count; tracer.patch++) {
        tracer.normal = solid->patches.items[tracer.patch].normal;
        if (flat_patches[tracer.patch]) {
            trace_patch(&tracer);
        }
    }
    free(tracer.merged.items);
    free(tracer.loop.items);
    free(tracer.border.items);
    free(tracer.leaving);
    return sorted(tracer.anchors);
}

typedef struct {
    AnchorKind kind;
    double size;
} AnchorKey;

static bool sorts_before(const void *anchors, int index, const void *given) {
    const Anchor *anchor = (const Anchor *)anchors + index;
    const AnchorKey *key = given;
    return anchor->kind < key->kind || (anchor->kind == key->kind && anchor->size < key->size);
}

static const Anchor *first_from(const Anchors *anchors, AnchorKind kind, double size) {
    return anchors->items + count_before(anchors->items, anchors->count, &(AnchorKey){kind, size}, sorts_before);
}

AnchorRange anchors_sized(const Anchors *anchors, AnchorKind kind, double low, double high) {
    return (AnchorRange){first_from(anchors, kind, low), first_from(anchors, kind, high)};
}
