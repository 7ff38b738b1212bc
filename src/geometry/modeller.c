#include "geometry/modeller.h"

#include "geometry/triangulate.h"

// Rounded, so that points which should be one are.
static int add_vertex(MeshBuilder *builder, Vec3 p) { return mesh_builder_vertex(builder, vec_rounded(p, 1e7)); }

static void add_quad(Mesh *mesh, const int v[4]) {
    mesh_add_face(mesh, (Face){{v[0], v[1], v[2]}});
    mesh_add_face(mesh, (Face){{v[0], v[2], v[3]}});
}

static void add_wall(Model *model, Wall wall) {
    for (int w = 0; w < model->walls.count; w++) {
        int shared = 0;
        for (int i = 0; i < 16; i++) {
            shared += model->walls.items[w].vertex[i / 4] == wall.vertex[i % 4];
        }
        if (shared == 4) {
            model->walls.items[w] = model->walls.items[--model->walls.count];
            return;
        }
    }
    PUSH(model->walls, wall);
}

void model_extrude(Model *model, Sketch *sketch, double low, double high, Rigid place) {
    int count = sketch->points.count;
    int *bottom = NEW(int, count);
    int *top = NEW(int, count);
    for (int i = 0; i < count; i++) {
        Vec2 p = sketch->points.items[i];
        bottom[i] = add_vertex(&model->builder, rigid_apply(place, vec(p.x, p.y, low)));
        top[i] = add_vertex(&model->builder, rigid_apply(place, vec(p.x, p.y, high)));
    }
    Faces cap = triangulate(sketch->points.items, sketch->sizes.items, sketch->sizes.count);
    for (int f = 0; f < cap.count; f++) {
        const int *v = cap.items[f].vertex;
        mesh_add_face(&model->builder.mesh, (Face){{top[v[0]], top[v[1]], top[v[2]]}});
        mesh_add_face(&model->builder.mesh, (Face){{bottom[v[0]], bottom[v[2]], bottom[v[1]]}});
    }
    for (int loop = 0, first = 0; loop < sketch->sizes.count; first += sketch->sizes.items[loop++]) {
        for (int i = 0; i < sketch->sizes.items[loop]; i++) {
            int next = first + (i + 1) % sketch->sizes.items[loop];
            add_wall(model, (Wall){{bottom[first + i], bottom[next], top[next], top[first + i]}});
        }
    }
    free(cap.items);
    free(top);
    free(bottom);
    sketch_free(sketch);
}

Mesh model_finish(Model *model) {
    for (int w = 0; w < model->walls.count; w++) {
        add_quad(&model->builder.mesh, model->walls.items[w].vertex);
    }
    free(model->walls.items);
    return mesh_builder_finish(&model->builder);
}

// One loop of a sketch, which runs anticlockwise.
typedef struct {
    Vec2 *points;
    int size;
    double low, high;
} Layer;

static bool encloses(const Layer *outer, const Layer *inner) {
    Vec2 p = inner->points[0];
    bool inside = false;
    for (int i = 0; outer != inner && i < outer->size; i++) {
        Vec2 a = outer->points[i];
        Vec2 b = outer->points[(i + 1) % outer->size];
        inside ^= (a.y > p.y) != (b.y > p.y) && (turn_of(a, b, p) > 0) == (b.y > a.y);
    }
    return inside;
}

static bool ends_at(const Layer *layer, double z) { return layer->low == z || layer->high == z; }

// Whether there is material just inside the loop, just below z.
static bool is_filled_below(const Layer *layers, int count, const Layer *loop, double z) {
    bool filled = false;
    for (const Layer *other = layers; other < layers + count; other++) {
        filled ^= other->low < z && z <= other->high && (other == loop || encloses(other, loop));
    }
    return filled;
}

static int depth_at(const Layer *layers, int count, const Layer *loop, double z) {
    int depth = 0;
    for (const Layer *other = layers; other < layers + count; other++) {
        depth += ends_at(other, z) && encloses(other, loop);
    }
    return depth;
}

// The flat face at z of which the loop is the outline, if it is one's.
static void add_ledge(MeshBuilder *builder, const Layer *layers, int count, const Layer *loop, double z) {
    int depth = depth_at(layers, count, loop, z);
    if (depth % 2) {
        return;
    }
    Sketch face = {0};
    RESERVE(face.points, loop->size);
    for (int i = -1; i < count; i++) {
        const Layer *edge = i < 0 ? loop : &layers[i];
        if (i < 0 || (ends_at(edge, z) && encloses(loop, edge) && depth_at(layers, count, edge, z) == depth + 1)) {
            for (int k = 0; k < edge->size; k++) {
                PUSH(face.points, edge->points[k]);
            }
            sketch_close(&face);
        }
    }
    bool upward = is_filled_below(layers, count, loop, z);
    Faces cap = triangulate(face.points.items, face.sizes.items, face.sizes.count);
    for (Face *triangle = cap.items; triangle < cap.items + cap.count; triangle++) {
        for (int k = 0; k < 3; k++) {
            Vec2 p = face.points.items[triangle->vertex[k]];
            triangle->vertex[k] = add_vertex(builder, vec(p.x, p.y, z));
        }
        mesh_add_face(&builder->mesh, upward ? *triangle : face_reversed(*triangle));
    }
    free(cap.items);
    sketch_free(&face);
}

Mesh model_layers(Sketch *sketch) {
    int count = sketch->sizes.count;
    Layer *layers = NEW(Layer, count);
    for (int i = 0, first = 0; i < count; first += sketch->sizes.items[i++]) {
        layers[i] = (Layer){sketch->points.items + first, sketch->sizes.items[i], sketch->heights.items[i].x,
                            sketch->heights.items[i].y};
        for (int k = 0; i && k < layers[i].size / 2; k++) { // all but the first were closed as holes
            SWAP(layers[i].points[k], layers[i].points[layers[i].size - 1 - k]);
        }
    }
    MeshBuilder builder = {0};
    for (const Layer *loop = layers; loop < layers + count; loop++) {
        add_ledge(&builder, layers, count, loop, loop->low);
        add_ledge(&builder, layers, count, loop, loop->high);
        bool outward = is_filled_below(layers, count, loop, loop->high);
        for (int i = 0; i < loop->size; i++) {
            int quad[4];
            for (int k = 0; k < 4; k++) {
                Vec2 p = loop->points[(i + (k == 1 || k == 2)) % loop->size];
                quad[k] = add_vertex(&builder, vec(p.x, p.y, (k < 2) == outward ? loop->low : loop->high));
            }
            add_quad(&builder.mesh, quad);
        }
    }
    free(layers);
    sketch_free(sketch);
    return mesh_builder_finish(&builder);
}

static int ring_vertex(MeshBuilder *builder, Ring ring, int side) {
    side %= CIRCLE_SIDES;
    double angle = 2 * M_PI * side / CIRCLE_SIDES;
    double from_flat = 2 * M_PI * (side % (CIRCLE_SIDES / 6)) / CIRCLE_SIDES - M_PI / 6;
    double radius = ring.hexagon ? ring.radius / cos(from_flat) : ring.radius;
    return add_vertex(builder, vec(radius * cos(angle), radius * sin(angle), ring.z));
}

Mesh model_revolve(const Ring *profile, int count) {
    MeshBuilder builder = {0};
    for (int i = 0; i < count; i++) {
        Ring from = profile[i];
        Ring to = profile[(i + 1) % count];
        for (int side = 0; side < CIRCLE_SIDES; side++) {
            int quad[4];
            for (int k = 0; k < 4; k++) {
                quad[k] = ring_vertex(&builder, k < 2 ? from : to, side + (k == 1 || k == 2));
            }
            add_quad(&builder.mesh, quad);
        }
    }
    Mesh mesh = mesh_builder_finish(&builder);
    bool inside_out = mesh_volume(&mesh) < 0;
    for (int f = 0; inside_out && f < mesh.faces.count; f++) {
        mesh.faces.items[f] = face_reversed(mesh.faces.items[f]);
    }
    return mesh;
}
