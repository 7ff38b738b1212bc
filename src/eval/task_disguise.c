#include "eval/task_disguise.h"

#include "base/parallel.h"

static const double SAME_WAY = 0.01 * DEGREE;
static const double LEAST_SIDE_SHARE = 0.05; // of the area round the main axis, below which a flat may be a mere facet

// The best direction so far.
typedef struct {
    Vec3 direction;
    double merit;
} Choice;

static bool is_square(Vec3 unit) { return vec_abs(unit).at[vec_largest_axis(vec_abs(unit))] >= cos(SAME_WAY); }
static bool are_parallel(Vec3 a, Vec3 b) { return fabs(vec_dot(a, b)) >= cos(SAME_WAY); }

// Among equals, such as the holes of a bolt circle, one that is square already wins, which keeps the numbers round.
static void offer(Choice *choice, Vec3 direction, double merit) {
    merit *= is_square(direction) ? 1.001 : 1;
    if (merit > choice->merit) {
        *choice = (Choice){direction, merit};
    }
}

// The direction that the most area has as its normal or axis, among those at right angles to `across`, which may be 0.
static Choice main_direction(const Features *features, Vec3 across) {
    enum { MOST_TRIED = 256 };
    Choice choice = {0};
    for (int i = 0; i < features->count && i < MOST_TRIED; i++) {
        const Feature *feature = &features->items[i];
        if (feature->kind == FEATURE_SPHERE || fabs(vec_dot(feature->direction, across)) > SAME_WAY) {
            continue;
        }
        double area = 0;
        for (const Feature *other = features->items; other < features->items + features->count; other++) {
            area +=
                other->kind != FEATURE_SPHERE && are_parallel(other->direction, feature->direction) ? other->area : 0;
        }
        offer(&choice, feature->direction, area);
    }
    return choice;
}

// Which way to call x, about the axis z: a flat side, else the way from one bore to another, else the furthest corner.
static Vec3 side_direction(Part *part, Vec3 z) {
    const Features *features = part_features(part);
    double around = part_solid(part)->area;
    const Feature *centre = NULL;
    for (const Feature *feature = features->items; feature < features->items + features->count; feature++) {
        if (are_parallel(feature->direction, z)) {
            around -= feature->kind == FEATURE_PLANE ? feature->area : 0;
            centre = feature_is_round(feature) && (!centre || feature->area > centre->area) ? feature : centre;
        }
    }
    Choice side = main_direction(features, z);
    if (side.merit > 0 && side.merit >= LEAST_SIDE_SHARE * around) {
        return side.direction;
    }
    Choice choice = {0};
    for (const Feature *bore = features->items; centre && bore < features->items + features->count; bore++) {
        Vec3 way = vec_across(vec_sub(bore->point, centre->point), z);
        if (feature_is_round(bore) && are_parallel(bore->direction, z) && vec_length(way) > 0.01 * centre->radius) {
            offer(&choice, vec_unit(way), bore->area * vec_length(way));
        }
    }
    const Points *vertices = &part_mesh(part)->vertices;
    Vec3 middle = centre ? centre->point : part_obb(part)->centre;
    for (int v = 0, wanted = choice.merit > 0 ? 0 : vertices->count; v < wanted; v++) {
        Vec3 way = vec_across(vec_sub(vertices->items[v], middle), z);
        offer(&choice, vec_unit(way), vec_length(way));
    }
    return choice.direction;
}

static Mat3 own_frame(Part *part) {
    Choice up = main_direction(part_features(part), vec(0, 0, 0));
    Mat3 frame = part_obb(part)->axes;
    frame = up.merit > 0 ? rotation_frame(up.direction, side_direction(part, up.direction))
                         : rotation_frame(frame.row[2], frame.row[0]);
    return is_square(frame.row[0]) && is_square(frame.row[2]) ? mat_identity() : frame;
}

Rigid task_disguise(Part *part, Random *random) {
    int up = random_below(random, 6);
    int quarters = random_below(random, 4);
    Mat3 turn = mat_multiply(rotation_from_degrees(vec(0, 0, 90 * quarters)),
                             rotation_from_degrees(up < 4 ? vec(90 * up, 0, 0) : vec(0, up == 4 ? 90 : -90, 0)));
    Rigid motion = {mat_multiply(turn, own_frame(part)), vec(0, 0, 0)};
    motion.translation = vec_scale(box_centre(mesh_box(part_mesh(part), motion)), -1);
    return motion;
}

// Returns each vertex's place among the distinct ones, to which it reduces the mesh's. Leaves the faces as they are.
static int *weld_rounded(Mesh *mesh) {
    double per_mm = pow(10, 7 - floor(log10(greater(box_radius(mesh_box(mesh, rigid_identity())), 1e-9))));
    for (Vec3 *p = mesh->vertices.items; p < mesh->vertices.items + mesh->vertices.count; p++) {
        *p = vec_rounded(*p, per_mm);
    }
    int *places = NEW_UNSET(int, mesh->vertices.count);
    MeshBuilder welder = {0};
    mesh_builder_reserve(&welder, mesh->vertices.count, 0);
    mesh_builder_vertices(&welder, mesh->vertices.items, mesh->vertices.count, places);
    SWAP(mesh->vertices, welder.mesh.vertices);
    mesh_free(&welder.mesh);
    free(welder.slots);
    return places;
}

typedef struct {
    const Mesh *mesh;
    const int *places;
    int *order;  // of the faces
    Face *faces; // each starts as the numbers of its corners, in their new order
} Shuffle;

// Each fetch misses the cache, so nothing here branches on one.
static void fetch_faces(void *context, int first, int end) {
    const Shuffle *shuffle = context;
    for (int f = first; f < end; f++) {
        const int *own = shuffle->mesh->faces.items[shuffle->order[f]].vertex;
        int *vertex = shuffle->faces[f].vertex;
        shuffle->faces[f] = (Face){{own[vertex[0]], own[vertex[1]], own[vertex[2]]}};
    }
    for (int f = first; f < end; f++) {
        int *vertex = shuffle->faces[f].vertex;
        shuffle->faces[f] =
            (Face){{shuffle->places[vertex[0]], shuffle->places[vertex[1]], shuffle->places[vertex[2]]}};
    }
}

Mesh task_shuffle_mesh(Mesh mesh, Random *random) {
    const int ahead = 16;
    int *places = weld_rounded(&mesh);
    int count = mesh.faces.count;
    Face *faces = NEW_UNSET(Face, count);
    Shuffle shuffle = {&mesh, places, NEW(int, count), faces};
    random_order(random, shuffle.order, count);
    for (int f = 0; f < count; f++) {
        int first = random_below(random, 3);
        faces[f] = (Face){{first, next_corner(first), previous_corner(first)}};
    }
    parallel_ranges(count, fetch_faces, &shuffle);
    free(shuffle.order);
    memset(places, -1, sizeof(int) * (size_t)mesh.vertices.count);
    MeshBuilder shuffled = {0};
    IntArray firsts = {0}; // the vertices, as they are first used
    shuffled.mesh.faces = (Faces){mesh.faces.items, 0, mesh.faces.capacity};
    for (int f = 0; f < count; f++) {
        for (int k = 0; k < 3; k++) {
            __builtin_prefetch(&places[faces[f + ahead < count ? f + ahead : f].vertex[k]]);
            int *place = &places[faces[f].vertex[k]];
            if (*place < 0) {
                *place = firsts.count;
                PUSH(firsts, faces[f].vertex[k]);
            }
            faces[f].vertex[k] = *place;
        }
        mesh_add_face(&shuffled.mesh, faces[f]);
    }
    free(faces);
    free(places);
    RESERVE(shuffled.mesh.vertices, firsts.count);
    for (int v = 0; v < firsts.count; v++) {
        PUSH(shuffled.mesh.vertices, mesh.vertices.items[firsts.items[v]]);
    }
    free(firsts.items);
    free(mesh.vertices.items);
    return mesh_builder_finish(&shuffled);
}
