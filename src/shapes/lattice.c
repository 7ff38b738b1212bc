#include "shapes/lattice.h"

#include "base/buckets.h"

enum { POINTS = 8192, FEWEST = 16 };

static const Vec3 SKEW_DEGREES = {{23.71, 34.19, 15.53}}; // no face or edge of a real part runs along the lines
static const Vec3 SKEW_SHIFT = {{0.3819, 0.2749, 0.1371}};

typedef struct {
    Vec3 point;
    double weight;
    int face;
} Piercing;

typedef struct {
    ARRAY(Piercing) hits;
    IntArray levels;
} Piercings;

static Level level_of(long row, long column) {
    return (Level)(LEVEL_ALL - __builtin_ctzl((unsigned long)(row | column) | 1UL << LEVEL_ALL));
}

// Where the triangle's two edges that span `height` on the axis `v` reach it, in rising order of `u`.
static void row_ends(const Triangle *t, int u, int v, double height, Vec3 ends[2]) {
    int found = 0;
    for (int k = 0; k < 3; k++) {
        Vec3 from = t->corner[k];
        Vec3 to = t->corner[next_corner(k)];
        if ((from.at[v] > height) != (to.at[v] > height)) {
            ends[found++] = vec_mix(from, to, (height - from.at[v]) / (to.at[v] - from.at[v]));
        }
    }
    if (ends[0].at[u] > ends[1].at[u]) {
        SWAP(ends[0], ends[1]);
    }
}

// The triangle is in units of the spacing, so the lines pass through whole numbers.
static void pierce(const Triangle *t, int face, Piercings *hits) {
    Vec3 span = vec_abs(triangle_span(t));
    int axis = vec_largest_axis(span);
    int u = next_corner(axis);
    int v = previous_corner(axis);
    Box box = triangle_box(t);
    for (long row = (long)ceil(box.low.at[v]); span.at[axis] > 0 && (double)row < box.high.at[v]; row++) {
        Vec3 ends[2] = {0};
        row_ends(t, u, v, (double)row, ends);
        for (long column = (long)ceil(ends[0].at[u]); (double)column < ends[1].at[u]; column++) {
            Vec3 point = vec_mix(ends[0], ends[1], ((double)column - ends[0].at[u]) / (ends[1].at[u] - ends[0].at[u]));
            PUSH(hits->hits, (Piercing){point, vec_length(span) / span.at[axis], face});
            PUSH(hits->levels, (int)level_of(row, column));
        }
    }
}

static Piercings pierce_all(const Mesh *mesh, double area, Rigid frame) {
    const double mean_weight = 1.2;
    double radius = box_radius(mesh_box(mesh, frame));
    double spacing = greater(sqrt(area / mean_weight / POINTS), radius / 1e4);
    Rigid skewed = rigid_compose((Rigid){rotation_from_degrees(SKEW_DEGREES), vec_scale(SKEW_SHIFT, spacing)}, frame);
    Mesh scaled = {{NEW_UNSET(Vec3, mesh->vertices.count)}, mesh->faces};
    for (int v = 0; v < mesh->vertices.count; v++) {
        scaled.vertices.items[v] = vec_scale(rigid_apply(skewed, mesh->vertices.items[v]), 1 / spacing);
    }
    Piercings hits = {0};
    for (int f = 0; f < mesh->faces.count; f++) {
        Triangle t = mesh_triangle(&scaled, f);
        pierce(&t, f, &hits);
    }
    Rigid back = rigid_inverse(skewed);
    for (int i = 0; i < hits.hits.count; i++) {
        hits.hits.items[i].point = rigid_apply(back, vec_scale(hits.hits.items[i].point, spacing));
    }
    for (int f = 0; hits.hits.count < FEWEST; f = (f + 1) % mesh->faces.count) { // a hair can slip between the lines
        Triangle t = mesh_triangle(mesh, f);
        PUSH(hits.hits, (Piercing){triangle_centre(&t), 1, f});
        PUSH(hits.levels, LEVEL_ALL);
    }
    free(scaled.vertices.items);
    return hits;
}

Lattice lattice_sample(const Mesh *mesh, double area, Rigid frame) {
    Piercings hits = pierce_all(mesh, area, frame);
    int count = hits.hits.count;
    Buckets by_level = buckets_create(hits.levels.items, count, LEVEL_COUNT);
    Lattice lattice = {NEW_UNSET(Vec3, count), NEW_UNSET(Vec3, count), NEW_UNSET(double, count)};
    for (int i = 0; i < count; i++) {
        Piercing hit = hits.hits.items[by_level.members[i]];
        Triangle t = mesh_triangle(mesh, hit.face);
        lattice.points[i] = hit.point;
        lattice.normals[i] = triangle_normal(&t);
        lattice.weights[i] = hit.weight;
    }
    for (int level = LEVEL_ALL, taken = count; level >= 0; level--) {
        lattice.counts[level] = taken = by_level.start[level + 1] < FEWEST ? taken : by_level.start[level + 1];
    }
    buckets_free(&by_level);
    free(hits.hits.items);
    free(hits.levels.items);
    return lattice;
}

void lattice_free(Lattice *lattice) {
    free(lattice->points);
    free(lattice->normals);
    free(lattice->weights);
}
