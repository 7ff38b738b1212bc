#include "locate/mesh_soup.h"

#include "base/buckets.h"
#include "base/groups.h"
#include "geometry/adjacency.h"
#include "geometry/surface.h"

#include <float.h>

static const double MOST_OPEN_SHARE = 0.03; // of the edges

typedef struct {
    float x, y, z;
} Direction;

typedef struct {
    const Mesh *mesh;
    double grain;
    Buckets by_start; // the edges that leave each doubtful vertex
    // For each of those, its direction and that of the edge before it in its face. A fan has hundreds to look through.
    Direction *directions[2];
} Joiner;

static Direction direction_of(Vec3 v) {
    Vec3 unit = vec_unit(v);
    return (Direction){(float)unit.x, (float)unit.y, (float)unit.z};
}

static bool are_opposed(Direction a, Direction b) { return a.x * b.x + a.y * b.y + a.z * b.z < -0.999F; }

static int edge_before(int edge) { return edge - edge % 3 + previous_corner(edge % 3); }

// Whether two edges that have an end in common run along one line, against each other.
static bool runs_against(Vec3 along, Vec3 other, double grain) {
    double longer2 = greater(vec_length2(along), vec_length2(other));
    return vec_dot(along, other) < 0 && vec_length2(vec_cross(along, other)) <= squared(2 * grain) * longer2;
}

// Through the material, from one face to another that has the same edge.
static double inner_angle(const Joiner *joiner, int edge, int other) {
    const Mesh *mesh = joiner->mesh;
    Triangle own = mesh_triangle(mesh, edge / 3);
    Triangle next = mesh_triangle(mesh, other / 3);
    Vec3 along = vec_unit(edge_vector(mesh, edge));
    Vec3 normal = triangle_span(&own);
    Vec3 onward = vec_cross(triangle_span(&next), vec_scale(along, -1));
    double angle = atan2(-vec_dot(onward, normal), vec_dot(onward, vec_cross(normal, along)));
    double height = lesser(vec_length(normal) / vec_length(edge_vector(mesh, edge)),
                           vec_length(onward) / vec_length(edge_vector(mesh, other)));
    return angle < clamped(4 * joiner->grain / height, DEGREE, 60 * DEGREE)
               ? angle + 2 * M_PI
               : angle; // a face that lies on this one is another body's
}

// Of the faces that run against the edge, its own body's is the first that a turn through the material meets.
static int find_partner(const Joiner *joiner, int edge, Direction way) {
    const Mesh *mesh = joiner->mesh;
    Vec3 along = edge_vector(mesh, edge);
    int best = EDGE_OPEN;
    for (int end = 0; end < 2; end++) {
        int vertex = end ? edge_from(mesh, edge) : edge_to(mesh, edge);
        for (int at = joiner->by_start.start[vertex]; at < joiner->by_start.start[vertex + 1]; at++) {
            if (!are_opposed(joiner->directions[end][at], way)) {
                continue;
            }
            int other = end ? edge_before(joiner->by_start.members[at]) : joiner->by_start.members[at];
            if (other != best && other / 3 != edge / 3 &&
                runs_against(along, edge_vector(mesh, other), joiner->grain) &&
                (best < 0 || inner_angle(joiner, edge, other) < inner_angle(joiner, edge, best))) {
                best = other;
            }
        }
    }
    return best;
}

// Touching faces that are cut alike pair up with each other, and leave no edge open or branched to show it.
static bool *find_doubtful_vertices(const Mesh *mesh, const int *across, int face_count) {
    Direction *normals = NEW_UNSET(Direction, face_count);
    for (int f = 0; f < face_count; f++) {
        Triangle t = mesh_triangle(mesh, f);
        normals[f] = direction_of(triangle_span(&t));
    }
    bool *doubtful = NEW(bool, mesh->vertices.count);
    for (int edge = 0; edge < 3 * face_count; edge++) {
        if (across[edge] < 0 || edge_from(mesh, edge) == edge_from(mesh, across[edge]) ||
            are_opposed(normals[edge / 3], normals[across[edge] / 3])) {
            doubtful[edge_from(mesh, edge)] = doubtful[edge_to(mesh, edge)] = true;
        }
    }
    free(normals);
    return doubtful;
}

// Returns the share of edges that stay open.
static double join_edges(Shells *shells, double grain) {
    const Mesh *mesh = &shells->mesh;
    int count = 3 * shells->given_faces;
    int *across = shells->across;
    bool *doubtful = find_doubtful_vertices(mesh, across, shells->given_faces);
    int *starts = NEW_UNSET(int, count);
    for (int edge = 0; edge < count; edge++) {
        starts[edge] = doubtful[edge_from(mesh, edge)] ? edge_from(mesh, edge) : -1;
    }
    Joiner joiner = {mesh, grain, buckets_create(starts, count, mesh->vertices.count)};
    int listed = joiner.by_start.start[mesh->vertices.count];
    for (int end = 0; end < 2; end++) {
        joiner.directions[end] = NEW_UNSET(Direction, listed);
        for (int at = 0; at < listed; at++) {
            int edge = joiner.by_start.members[at];
            joiner.directions[end][at] = direction_of(edge_vector(mesh, end ? edge_before(edge) : edge));
        }
    }
    int open = 0;
    for (int at = 0; at < listed; at++) { // by vertex, which keeps a shuffled mesh in the cache
        int edge = joiner.by_start.members[at];
        if (doubtful[edge_to(mesh, edge)]) {
            across[edge] = find_partner(&joiner, edge, joiner.directions[0][at]);
            open += across[edge] < 0;
        }
    }
    free(joiner.directions[0]);
    free(joiner.directions[1]);
    buckets_free(&joiner.by_start);
    free(starts);
    free(doubtful);
    return (double)open / count;
}

static void number_shells(Shells *shells) {
    int count = shells->shell_count = shells->given_faces;
    shells->shell = groups_create(count);
    for (int edge = 0; edge < 3 * count; edge++) {
        if (shells->across[edge] >= 0) {
            groups_join(shells->shell, edge / 3, shells->across[edge] / 3);
        }
    }
    for (int f = 0; f < count; f++) {
        shells->shell[f] = groups_find(shells->shell, f);
    }
}

// A shell that faces inward is a cavity only if the space behind its faces is material.
static bool has_shell_inside_out(const Shells *shells, double grain) {
    const Mesh *mesh = &shells->mesh;
    double *volume = NEW(double, shells->shell_count);
    double all = 0;
    for (int f = 0; f < mesh->faces.count; f++) {
        Triangle t = mesh_triangle(mesh, f);
        Vec3 origin = mesh_triangle(mesh, shells->shell[f]).corner[0];
        double share = vec_dot(vec_sub(t.corner[0], origin), triangle_span(&t));
        volume[shells->shell[f]] += share;
        all += share;
    }
    Surface surface = {0};
    bool found = false;
    for (int s = 0; s < shells->shell_count && !found; s++) {
        if (volume[s] < -1e-7 * fabs(all)) {
            surface = surface.mesh ? surface : surface_create(mesh, NULL, NULL);
            Triangle t = mesh_triangle(mesh, s);
            found = surface_winding(&surface, vec_step(triangle_centre(&t), triangle_normal(&t), 4 * grain)) < 0;
        }
    }
    surface_free(&surface);
    free(volume);
    return found;
}

// Along a Z-order curve through the box, which has 2^bits cells to a side.
static int cell_of(Vec3 p, Box box, int bits) {
    double scale = ((1 << bits) - 0.5) / greater(box_size(box).at[vec_largest_axis(box_size(box))], DBL_MIN);
    int cell = 0;
    for (int k = 0; k < 3; k++) {
        int step = (int)((p.at[k] - box.low.at[k]) * scale);
        for (int bit = 0; bit < bits; bit++) {
            cell |= (step >> bit & 1) << (3 * bit + k);
        }
    }
    return cell;
}

// Puts neighbours in space side by side in memory; a shuffled mesh would miss the cache at every step. Frees `mesh`.
static Mesh ordered(Mesh mesh) {
    int count = mesh.faces.count;
    int bits = (int)lesser(7, log2(count + 1) / 3 + 1);
    Box box = mesh_box(&mesh, rigid_identity());
    int *keys = NEW_UNSET(int, mesh.vertices.count);
    for (int v = 0; v < mesh.vertices.count; v++) {
        keys[v] = cell_of(mesh.vertices.items[v], box, bits);
    }
    Buckets vertices = buckets_create(keys, mesh.vertices.count, 1 << 3 * bits);
    Mesh result = {0};
    RESERVE(result.vertices, mesh.vertices.count);
    for (int v = 0; v < mesh.vertices.count; v++) {
        keys[vertices.members[v]] = v;
        PUSH(result.vertices, mesh.vertices.items[vertices.members[v]]);
    }
    int *firsts = NEW_UNSET(int, count);
    for (int f = 0; f < count; f++) {
        int *vertex = mesh.faces.items[f].vertex;
        for (int k = 0; k < 3; k++) {
            vertex[k] = keys[vertex[k]];
        }
        firsts[f] = vertex[0];
    }
    Buckets faces = buckets_create(firsts, count, mesh.vertices.count);
    RESERVE(result.faces, count);
    for (int f = 0; f < count; f++) {
        PUSH(result.faces, mesh.faces.items[faces.members[f]]);
    }
    buckets_free(&faces);
    buckets_free(&vertices);
    free(firsts);
    free(keys);
    mesh_free(&mesh);
    return result;
}

Shells soup_shells(Mesh mesh, double grain) {
    mesh = ordered(mesh);
    int count = mesh.faces.count;
    Shells shells = {.mesh = mesh, .across = mesh_adjacency(&mesh), .given_faces = count, .first_cap = count};
    double open_share = join_edges(&shells, grain);
    number_shells(&shells);
    if (open_share > MOST_OPEN_SHARE || has_shell_inside_out(&shells, grain)) {
        free(shells.across);
        free(shells.shell);
        shells = shells_create(mesh, grain);
        join_edges(&shells, grain);
    }
    return shells;
}
