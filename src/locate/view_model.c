#include "locate/view_model.h"

#include "base/random.h"
#include "geometry/adjacency.h"

#define CREASE_COSINE 0.8 // sharper bends show as edges

enum { MOST_SHARP_POINTS = 2500, MOST_EDGE_POINTS = 9000 };

static void store(float to[3], Vec3 from) {
    for (int k = 0; k < 3; k++) {
        to[k] = (float)from.at[k];
    }
}

typedef struct {
    const Points *vertices;
    Buckets cells; // of a grid over the part
    Box *boxes;    // by cell
    int cell_count;
} VertexGrid;

static VertexGrid vertex_grid(const Points *vertices, Box box) {
    int side = (int)clamped(sqrt(sqrt(vertices->count)) / 2, 1, 32);
    VertexGrid grid = {vertices, .cell_count = side * side * side};
    grid.boxes = NEW_UNSET(Box, grid.cell_count);
    for (int cell = 0; cell < grid.cell_count; cell++) {
        grid.boxes[cell] = box_empty();
    }
    int *cells = NEW(int, vertices->count);
    for (int v = 0; v < vertices->count; v++) {
        for (int k = 0; k < 3; k++) {
            double share = (vertices->items[v].at[k] - box.low.at[k]) / greater(box_size(box).at[k], 1e-30);
            cells[v] = cells[v] * side + (int)lesser(share * side, side - 1);
        }
        grid.boxes[cells[v]] = box_with(grid.boxes[cells[v]], vertices->items[v]);
    }
    grid.cells = buckets_create(cells, vertices->count, grid.cell_count);
    free(cells);
    return grid;
}

// The first of the vertices that lie farthest. A good guess at it spares most of the cells.
static int farthest_vertex(const VertexGrid *grid, Vec3 direction, int guess) {
    int farthest = guess;
    double most = vec_dot(grid->vertices->items[guess], direction);
    for (int cell = 0; cell < grid->cell_count; cell++) {
        Vec3 corner;
        for (int k = 0; k < 3; k++) {
            corner.at[k] = (direction.at[k] > 0 ? &grid->boxes[cell].high : &grid->boxes[cell].low)->at[k];
        }
        for (int i = 0, count = vec_dot(corner, direction) >= most ? buckets_size(&grid->cells, cell) : 0; i < count;
             i++) {
            int vertex = buckets_at(&grid->cells, cell)[i];
            double height = vec_dot(grid->vertices->items[vertex], direction);
            if (height > most || (height == most && vertex < farthest)) {
                most = height;
                farthest = vertex;
            }
        }
    }
    return farthest;
}

static void find_extremes(ViewModel *model) {
    VertexGrid grid = vertex_grid(&model->solid->shells.mesh.vertices, model->box);
    for (int node = 0, farthest = 0; node < COUNT_OF(model->extremes); node++) {
        int side = node / (HULL_NODES * HULL_NODES);
        int row = node / HULL_NODES % HULL_NODES;
        Vec3 direction = vec_axis(side / 2);
        direction.at[next_corner(side / 2)] = 2.0 * row / HULL_CELLS - 1;
        direction.at[previous_corner(side / 2)] = 2.0 * (node % HULL_NODES) / HULL_CELLS - 1;
        farthest = farthest_vertex(&grid, vec_scale(direction, side % 2 ? -1 : 1), farthest);
        store(model->extremes[node], grid.vertices->items[farthest]);
    }
    buckets_free(&grid.cells);
    free(grid.boxes);
}

// False for an edge within a flat face, and for the second of the two names that an edge has.
static bool describe_edge(const Solid *solid, int edge, EdgePoint *point) {
    int across = solid->shells.across[edge];
    const Patches *patches = &solid->patches;
    if (across >= 0 && (across < edge || patches->of_face[across / 3] == patches->of_face[edge / 3])) {
        return false;
    }
    Vec3 own = patches->items[patches->of_face[edge / 3]].normal;
    Vec3 tangent = vec_unit(edge_vector(&solid->shells.mesh, edge));
    Vec3 other = across >= 0 ? patches->items[patches->of_face[across / 3]].normal : vec_cross(tangent, own);
    store(point->normals[0], own);
    store(point->normals[1], other);
    store(point->tangent, tangent);
    point->sharp = vec_dot(own, other) < CREASE_COSINE;
    return across != EDGE_BRANCHED && (point->sharp || vec_dot(vec_cross(own, other), tangent) > 0);
}

static void sample_edges(ViewModel *model, double pixel, Random *random) {
    const Shells *shells = &model->solid->shells;
    double lengths[2] = {0, 0};
    EdgePoint point;
    for (int edge = 0; edge < 3 * shells->given_faces; edge++) {
        if (describe_edge(model->solid, edge, &point)) {
            lengths[point.sharp] += vec_length(edge_vector(&shells->mesh, edge));
        }
    }
    double spacing = greater(greater(pixel, lengths[1] / MOST_SHARP_POINTS), lengths[0] / MOST_EDGE_POINTS);
    for (int edge = 0; edge < 3 * shells->given_faces; edge++) {
        if (describe_edge(model->solid, edge, &point)) {
            Vec3 along = edge_vector(&shells->mesh, edge);
            int count = (int)(vec_length(along) / spacing + random_between(random, 0, 1));
            for (int i = 0; i < count; i++) {
                store(point.point, vec_step(shells->mesh.vertices.items[edge_from(&shells->mesh, edge)], along,
                                            (i + random_between(random, 0, 1)) / count));
                PUSH(model->edges, point);
                int other = random_below(random, model->edges.count);
                SWAP(model->edges.items[model->edges.count - 1], model->edges.items[other]);
            }
        }
    }
}

static void choose_spots(ViewModel *model, double pixel, Random *random) {
    const Solid *solid = model->solid;
    double under = solid_has_volume(solid) ? lesser(0.8 * pixel, solid->volume / solid->area) : 0;
    Cloud cloud = cloud_sample(solid->surface.mesh, MODEL_SPOTS, random_bits(random));
    int order[MODEL_SPOTS];
    random_order(random, order, MODEL_SPOTS);
    for (int i = 0, edge = 0; i < MODEL_SPOTS; i++, edge += i % 2) {
        while (edge < model->edges.count && !model->edges.items[edge].sharp) {
            edge++;
        }
        Vec3 p = cloud.points[order[i]];
        Triangle t = mesh_triangle(solid->surface.mesh, surface_nearest(&solid->surface, p, INFINITY).face);
        Vec3 normal = triangle_normal(&t);
        if (i % 2 && edge < model->edges.count) {
            const EdgePoint *point = &model->edges.items[edge];
            Vec3 outward = vec_add(vec_of_floats(point->normals[0]), vec_of_floats(point->normals[1]));
            model->spots[i] = vec_step(vec_of_floats(point->point), outward, -under);
        } else {
            model->spots[i] = vec_step(p, normal, -under);
        }
        model->cores[i] = vec_step(p, normal, -random_between(random, 0, 2) * solid->volume / solid->area);
        model->cores[i] = surface_winding(&solid->surface, model->cores[i]) ? model->cores[i] : model->spots[i];
    }
    cloud_free(&cloud);
}

static Symmetry symmetry_in_solid(Part *part) {
    const Symmetry *own = part_symmetry(part);
    Rigid to_solid = rigid_inverse(part_solid(part)->to_part);
    Symmetry symmetry = {own->kind, own->order, rigid_apply(to_solid, own->centre),
                         mat_apply(to_solid.rotation, own->axis)};
    for (int i = 0; i < own->rotations.count; i++) {
        PUSH(symmetry.rotations,
             mat_multiply(mat_multiply(to_solid.rotation, own->rotations.items[i]), mat_transpose(to_solid.rotation)));
    }
    return symmetry;
}

static void list_turns(ViewModel *model) {
    for (int i = 0; i < QUARTER_TURNS; i++) {
        Mat3 turn = rotation_quarter_turn(i);
        bool known = false;
        for (const Mat3 *other = model->turns.items; !known && other < model->turns.items + model->turns.count;
             other++) {
            known = rotation_distance(symmetry_nearest(&model->symmetry, turn, *other), *other) < DEGREE;
        }
        if (!known) {
            PUSH(model->turns, turn);
        }
    }
}

void view_model_init(ViewModel *model, Part *part, int entry, double pixel) {
    Random random = {1};
    *model = (ViewModel){entry, part, part_solid(part), .symmetry = symmetry_in_solid(part)};
    model->box = mesh_box(&model->solid->shells.mesh, rigid_identity());
    find_extremes(model);
    sample_edges(model, pixel, &random);
    choose_spots(model, pixel, &random);
    list_turns(model);
}

void view_model_free(ViewModel *model) {
    symmetry_free(&model->symmetry);
    free(model->turns.items);
    free(model->edges.items);
}

bool view_model_axis(const ViewModel *model, Ray *axis) {
    const Symmetry *symmetry = &model->symmetry;
    if (symmetry->kind >= SYMMETRY_AXIAL || symmetry->order > 2) {
        *axis = (Ray){symmetry->centre, symmetry->axis};
        return symmetry->kind == SYMMETRY_N_FOLD;
    }
    const Features *features = part_features(model->part);
    const Feature *largest = NULL;
    for (const Feature *f = features->items; f < features->items + features->count; f++) {
        largest = feature_is_round(f) && (!largest || f->area > largest->area) ? f : largest;
    }
    if (largest) {
        Rigid to_solid = rigid_inverse(model->solid->to_part);
        *axis = (Ray){rigid_apply(to_solid, largest->point), mat_apply(to_solid.rotation, largest->direction)};
    }
    return largest != NULL;
}
