// Every branch of each tree is either shown to hold no further point than one that is known, or searched. Branches are
// searched apart, each from the same known point, so that the result does not depend on the threads.
#include "geometry/furthest.h"
#include "shapes/cover.h"
#include "shapes/distance.h"

static const double PRECISION = 1e-4;
enum { MOST_SPLITS = 96, QUERIES_PER_FACE = 64, QUERIES_AT_LEAST = 50000 };

typedef struct {
    const Pairing *pairing;
    TreeBranch branch;
    Hausdorff found;
    long queries_left;
    int side;
    int hint;     // the face of the other surface that settled the last place; -1 for none
    Footing last; // that was visited
} Search;

static const Surface *other_of(const Search *search) { return search->pairing->of[!search->side]->surface; }

static double enough(const Search *search) {
    return search->found.furthest.distance * (1 + PRECISION) + search->pairing->floor;
}

static Nearest nearest_to(Search *search, Vec3 p) {
    const Surface *other = other_of(search);
    search->queries_left--;
    return surface_nearest_within(other, p, search->hint < 0 ? INFINITY : distance_to_face(other, search->hint, p));
}

static Footing visit(Search *search, Vec3 p) {
    Nearest nearest = nearest_to(search, p);
    if (nearest.distance > search->found.furthest.distance) {
        Vec3 own = rigid_apply(search->pairing->across[!search->side], p);
        search->found.furthest = (Furthest){nearest.distance, search->side, own};
    }
    return search->last = (Footing){p, nearest};
}

static bool hint_settles(const Search *search, const Polygon *polygon) {
    return search->hint >= 0 &&
           furthest_corner(polygon, other_of(search), search->hint, enough(search)).key <= enough(search);
}

// Where two fine meshes run along each other, this spares cutting each face along the other's edges.
static bool neighbours_settle(Search *search, const Polygon *polygon) {
    const Shells *shells = &search->pairing->of[!search->side]->solid->shells;
    const Mesh *mesh = other_of(search)->mesh;
    if (search->hint < 0 || search->hint >= shells->given_faces || mesh->faces.items != shells->mesh.faces.items) {
        return false;
    }
    int face = polygon_cover(polygon, mesh, shells->across, search->hint, enough(search), search->pairing->floor / 4);
    search->hint = face < 0 ? search->hint : face;
    return face >= 0;
}

static void search_polygon(Search *search, const Polygon *polygon, int splits) {
    if (hint_settles(search, polygon) || (!splits && neighbours_settle(search, polygon))) {
        return;
    }
    Footing centre = visit(search, polygon_centre(polygon));
    search->hint = centre.nearest.face;
    if (neighbours_settle(search, polygon)) {
        return;
    }
    Ranked worst = furthest_corner(polygon, other_of(search), search->hint, INFINITY);
    if (worst.key <= enough(search)) {
        return;
    }
    Footing corner = visit(search, polygon->corner[worst.index]);
    if (worst.key <= enough(search)) {
        return;
    }
    if (splits == MOST_SPLITS || search->queries_left < 0) {
        search->found.unsettled = greater(search->found.unsettled, worst.key);
        return;
    }
    Polygon halves[2];
    Triangle under = mesh_triangle(other_of(search)->mesh, centre.nearest.face);
    if (polygon->count < POLYGON_CORNERS - 1 && centre.nearest.distance < worst.key / 4 &&
        vec_length(polygon_span(polygon)) > MOST_COVERING_FACES * triangle_area(&under)) {
        // Over a fine mesh, cuts along its edges would peel off one face at a time.
        polygon_split(polygon, plane_through(centre.point, vec_sub(corner.point, centre.point)), &halves[0],
                      &halves[1]);
    } else {
        furthest_split(polygon, other_of(search), centre, corner, enough(search), halves);
    }
    for (int half = 0; half < 2; half++) {
        search->hint = (half ? corner : centre).nearest.face;
        if (halves[half].count >= 3) {
            search_polygon(search, &halves[half], splits + 1);
        }
    }
}

// A copy mostly keeps the order of its faces and of their corners.
static bool namesake_settles(const Search *search, int face, const Triangle *t) {
    const Mesh *mesh = other_of(search)->mesh;
    if (face >= mesh->faces.count) {
        return false;
    }
    Triangle other = mesh_triangle(mesh, face);
    double most2 = 0;
    for (int k = 0; k < 3; k++) {
        most2 = greater(most2, vec_distance2(t->corner[k], other.corner[k]));
    }
    return most2 <= squared(enough(search));
}

static void search_face(Search *search, int face) {
    Triangle t = mesh_triangle(search->pairing->of[search->side]->surface->mesh, face);
    t = triangle_moved(&t, &search->pairing->across[search->side]);
    search->queries_left += QUERIES_PER_FACE;
    if (namesake_settles(search, face, &t)) {
        return;
    }
    Polygon polygon;
    polygon_set(&polygon, t.corner, 3);
    search_polygon(search, &polygon, 0);
}

// No point of a box is further than its centre is, plus its radius.
static bool box_is_settled(Search *search, const TreeNode *node, int lane) {
    const Float8 *centre = node->centre.at;
    const Float8 *half = node->half.at;
    double spare = enough(search) - vec_length(vec(half[0][lane], half[1][lane], half[2][lane]));
    if (spare <= 0) {
        return false;
    }
    Vec3 p = rigid_apply(search->pairing->across[search->side], vec(centre[0][lane], centre[1][lane], centre[2][lane]));
    if (search->hint >= 0 && distance_to_face(other_of(search), search->hint, p) <= spare) {
        return true;
    }
    if (search->last.nearest.distance - vec_distance(search->last.point, p) > spare) {
        return false;
    }
    int face = surface_nearest(other_of(search), p, spare).face;
    search->hint = face < 0 ? search->hint : face;
    return face >= 0;
}

static void search_lane(Search *search, const TreeNode *node, int lane) {
    const Tree *tree = &search->pairing->of[search->side]->surface->tree;
    int child = node->child[lane];
    if (!child || box_is_settled(search, node, lane)) {
        return;
    }
    for (int i = 0; child < 0 && i < tree->leaves[~child].count; i++) {
        search_face(search, tree->leaves[~child].item[i]);
    }
    for (int below = 0; child > 0 && below < LANES; below++) {
        search_lane(search, &tree->nodes[child], below);
    }
}

static void search_branch(void *context, int index) {
    Search *search = (Search *)context + index;
    search_lane(search, search->branch.node, search->branch.lane);
}

// Searching the known point's own face first mostly finds the answer, which spares the others much.
static Furthest climbed(const Pairing *pairing, Furthest known) {
    Search search = {pairing, .side = known.side, .found = {known}, .hint = -1};
    search_face(&search, surface_nearest(pairing->of[known.side]->surface, known.point, INFINITY).face);
    return search.found.furthest;
}

Hausdorff distance_hausdorff(const Pairing *pairing, Furthest known) {
    Hausdorff all = {climbed(pairing, known)};
    Search searches[2 * LANES * LANES];
    int count = 0;
    for (int i = 0; i < 2 * LANES; i++) {
        const TreeNode *nodes = pairing->of[i / LANES]->surface->tree.nodes;
        long queries = QUERIES_AT_LEAST + (long)QUERIES_PER_FACE * pairing->of[i < LANES]->surface->mesh->faces.count;
        int child = nodes[0].child[i % LANES];
        if (child < 0) {
            searches[count++] = (Search){pairing, {nodes, i % LANES}, all, queries, i / LANES, -1};
        }
        for (int lane = 0; child > 0 && lane < LANES && nodes[child].child[lane]; lane++) {
            searches[count++] = (Search){pairing, {&nodes[child], lane}, all, queries / LANES, i / LANES, -1};
        }
    }
    pairing_for(pairing, "bounding distances", count, search_branch, searches);
    for (int i = 0; i < count; i++) {
        all.unsettled = greater(all.unsettled, searches[i].found.unsettled);
        if (searches[i].found.furthest.distance > all.furthest.distance) {
            all.furthest = searches[i].found.furthest;
        }
    }
    all.unsettled = all.unsettled > all.furthest.distance * (1 + PRECISION) + pairing->floor ? all.unsettled : 0;
    return all;
}
