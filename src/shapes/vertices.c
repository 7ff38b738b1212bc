// The paper's measures on the meshes' distinct vertices.
#include "shapes/similarity.h"

enum { RUNS = 16, ICP_ROUNDS = 30, MOST_ICP_POINTS = 8192 };

typedef struct {
    Points points; // about the centre of the reference's box
    Tree tree;
} Vertices;

typedef struct {
    const Pairing *placed;
    Vertices of[2];
    Rigid motion; // that ICP found
    double furthest[2 * RUNS];
    int paired[RUNS];
} Clouds;

static Box point_box(const void *points, int item, float *slack) {
    *slack = 0;
    return (Box){((const Vec3 *)points)[item], ((const Vec3 *)points)[item]};
}

// Where a part has several bodies, they may repeat a vertex or bury one.
static Points exposed_vertices(const Shape *shape) {
    const Points *given = &part_mesh(shape->part)->vertices;
    const Solid *solid = shape->solid;
    if (solid->shells.shell_count == 1) {
        return (Points){memory_copy(given->items, (size_t)given->count, sizeof(Vec3)), given->count, given->count};
    }
    bool united = shape_is_united(shape) && shape->surface == &solid->surface;
    Rigid to_solid = rigid_inverse(solid->to_part);
    MeshBuilder distinct = {0};
    for (int v = 0; v < given->count; v++) {
        if (!united || !v ||
            surface_nearest(shape->surface, rigid_apply(to_solid, given->items[v]), 8 * solid->grain).face >= 0) {
            mesh_builder_vertex(&distinct, given->items[v]);
        }
    }
    free(distinct.slots);
    return distinct.mesh.vertices;
}

static void gather(void *context, int side) {
    Clouds *clouds = context;
    Vertices *vertices = &clouds->of[side];
    vertices->points = exposed_vertices(clouds->placed->of[side]);
    Vec3 centre = box_centre(part_box(clouds->placed->of[REFERENCE]->part));
    for (int v = 0; v < vertices->points.count; v++) {
        vertices->points.items[v] = vec_sub(vertices->points.items[v], centre);
    }
    vertices->tree = tree_build(vertices->points.items, vertices->points.count, point_box);
}

typedef struct {
    const Vec3 *points;
    Vec3 from;
    double distance;
    int nearest; // -1 if none is within the first `distance`
} Lookup;

static void offer(void *context, int item) {
    Lookup *lookup = context;
    double distance2 = vec_distance2(lookup->points[item], lookup->from);
    if (distance2 < squared(lookup->distance)) {
        lookup->distance = sqrt(distance2);
        lookup->nearest = item;
    }
}

static Lookup nearest_vertex(const Vertices *vertices, Vec3 from, double limit) {
    Lookup lookup = {vertices->points.items, from, limit, -1};
    tree_visit_near(&vertices->tree, (Box){from, from}, &lookup.distance, offer, &lookup);
    return lookup;
}

// In the order of the leaves, the last vertex's nearest mostly shows that this one is not the furthest.
static void find_furthest(void *context, int index) {
    Clouds *clouds = context;
    const Vertices *own = &clouds->of[index / RUNS];
    const Vertices *other = &clouds->of[index < RUNS];
    double most = 0;
    for (int v = index % RUNS; v < own->points.count; v += RUNS + own->points.count / 64) { // a first guess
        most = greater(most, nearest_vertex(other, own->points.items[v], INFINITY).distance);
    }
    Vec3 hint = other->points.items[0];
    long leaves = own->tree.leaf_count;
    for (long n = leaves * (index % RUNS) / RUNS; n < leaves * (index % RUNS + 1) / RUNS; n++) {
        for (int i = 0; i < own->tree.leaves[n].count; i++) {
            Vec3 p = own->points.items[own->tree.leaves[n].item[i]];
            if (vec_distance2(p, hint) > most * most) {
                Lookup found = nearest_vertex(other, p, vec_distance(p, hint));
                hint = found.nearest < 0 ? hint : other->points.items[found.nearest];
                most = greater(most, found.distance);
            }
        }
    }
    clouds->furthest[index] = most;
}

// Point to point, until the pairs and their distance stay the same. A large cloud is moved by a share of its points.
static Rigid icp_from_identity(const Clouds *clouds) {
    const Points *own = &clouds->of[CANDIDATE].points;
    Rigid motion = rigid_identity();
    Vec2 last = {0, 0};
    for (int round = 0; round < ICP_ROUNDS; round++) {
        Vec3 sums[2] = {0};
        Mat3 correlation = {0};
        Vec2 now = {0, 0}; // the pairs, and their distances
        for (int v = 0; v < own->count; v += 1 + own->count / MOST_ICP_POINTS) {
            Lookup found = nearest_vertex(&clouds->of[REFERENCE], rigid_apply(motion, own->items[v]), NEAR_ENOUGH);
            if (found.nearest >= 0) {
                sums[0] = vec_add(sums[0], found.from);
                sums[1] = vec_add(sums[1], found.points[found.nearest]);
                mat_add_outer(&correlation, found.from, found.points[found.nearest], 1);
                now = (Vec2){now.x + 1, now.y + found.distance};
            }
        }
        if (now.y == 0 || (now.x == last.x && fabs(now.y - last.y) < 1e-6 * now.x)) {
            break;
        }
        last = now;
        mat_add_outer(&correlation, sums[0], sums[1], -1 / now.x);
        for (int k = 0; k < 3; k++) { // pairs in a line leave a spin open, which must then be none
            correlation.row[k].at[k] += 1e-9 * now.x * squared(clouds->placed->of[REFERENCE]->solid->radius);
        }
        Rigid step =
            rigid_taking(rotation_fit(correlation), vec_scale(sums[0], 1 / now.x), vec_scale(sums[1], 1 / now.x));
        motion = rigid_compose(step, motion);
    }
    return motion;
}

static void count_paired(void *context, int run) {
    Clouds *clouds = context;
    const Points *own = &clouds->of[CANDIDATE].points;
    int paired = 0;
    for (long v = (long)own->count * run / RUNS; v < (long)own->count * (run + 1) / RUNS; v++) {
        paired +=
            nearest_vertex(&clouds->of[REFERENCE], rigid_apply(clouds->motion, own->items[v]), NEAR_ENOUGH).nearest >=
            0;
    }
    clouds->paired[run] = paired;
}

// Each axis is signed so that its largest entry is positive.
static Moments moments_of(const Points *points) {
    Vec3 mean = vec(0, 0, 0);
    for (int v = 0; v < points->count; v++) {
        mean = vec_add(mean, points->items[v]);
    }
    mean = vec_scale(mean, 1.0 / points->count);
    Mat3 covariance = {0};
    for (int v = 0; v < points->count; v++) {
        mat_add_outer(&covariance, vec_sub(points->items[v], mean), vec_sub(points->items[v], mean), 1);
    }
    Mat3 axes;
    Vec3 spread = mat_eigen(covariance, &axes);
    for (int k = 0; k < 3; k++) {
        Vec3 size = vec_abs(axes.row[k]);
        int largest = vec_largest_axis(vec(size.x + 2e-9, size.y + 1e-9, size.z)); // the first, of equal ones
        axes.row[k] = vec_scale(axes.row[k], axes.row[k].at[largest] < 0 ? -1 : 1);
    }
    return (Moments){mean, spread, axes};
}

// Whether this variance equals the next but for rounding.
static bool is_tied(Vec3 spread, int k) { return spread.at[k + 1] - spread.at[k] <= 1e-5 * spread.z; }

// Where both clouds leave the same axes open, rounding alone would choose them. So they are chosen to agree.
static Mat3 axes_toward(Moments own, Moments other) {
    bool low = is_tied(own.spread, 0) && is_tied(other.spread, 0);
    bool high = is_tied(own.spread, 1) && is_tied(other.spread, 1);
    int lone = low ? 2 : 0;
    if (low == high || fabs(vec_dot(own.axes.row[lone], other.axes.row[1])) > 0.99) {
        return low && high ? other.axes : own.axes;
    }
    Vec3 *row = own.axes.row;
    row[1] = vec_unit(vec_across(other.axes.row[1], row[lone]));
    Vec3 third = vec_cross(row[lone], row[1]);
    row[2 - lone] = vec_scale(third, vec_dot(third, other.axes.row[2 - lone]) < 0 ? -1 : 1);
    return own.axes;
}

Similarity similarity_of_vertices(const Pairing *placed, double *hausdorff) {
    Similarity similarity = similarity_of_sizes(placed);
    Clouds clouds = {placed};
    parallel_for(2, gather, &clouds);
    Moments reference = moments_of(&clouds.of[REFERENCE].points);
    Mat3 own = axes_toward(moments_of(&clouds.of[CANDIDATE].points), reference);
    Mat3 other = reference.axes;
    similarity.of[TERM_PCA] =
        1 - sqrt((vec_distance2(own.row[0], other.row[0]) + vec_distance2(own.row[1], other.row[1]) +
                  vec_distance2(own.row[2], other.row[2])) /
                 3);
    clouds.motion = icp_from_identity(&clouds);
    pairing_for(placed, "pairing vertices", RUNS, count_paired, &clouds);
    pairing_for(placed, "pairing vertices", 2 * RUNS, find_furthest, &clouds);
    int paired = 0;
    *hausdorff = 0;
    for (int run = 0; run < RUNS; run++) {
        paired += clouds.paired[run];
        *hausdorff = greater(*hausdorff, greater(clouds.furthest[run], clouds.furthest[RUNS + run]));
    }
    similarity.of[TERM_ICP] = (double)paired / clouds.of[CANDIDATE].points.count;
    for (int side = 0; side < 2; side++) {
        free(clouds.of[side].points.items);
        tree_free(&clouds.of[side].tree);
    }
    return similarity;
}
