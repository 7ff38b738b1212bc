// Whatever lies beyond a side of the box about all differences is right. Both shapes are cut there, and what is left of
// one is registered on what is left of the other.
#include "shapes/layout.h"

#include "geometry/polygon.h"
#include "shapes/fit.h"

enum { DEAR_FACES = 100000 };

static const double LEAST_SHARE = 0.05; // of the volume, for a portion to be worth a word

typedef struct {
    Box box;
    double volume, area; // the area is without the cut face
    int faces;
} Portion;

// What lies below the plane; with `builder`, its faces too.
static Portion clip(const Pairing *pairing, int side, Plane plane, MeshBuilder *builder) {
    const Mesh *mesh = pairing->of[side]->solid->surface.mesh;
    Rigid motion = pairing_to_report(pairing, side);
    // On the plane, so that the cut face adds no volume.
    Vec3 origin = vec_step(motion.translation, plane.normal, -plane_height(plane, motion.translation));
    Portion portion = {box_empty()};
    for (int f = 0; f < mesh->faces.count; f++) {
        Triangle whole = mesh_triangle(mesh, f);
        whole = triangle_moved(&whole, &motion);
        if (lesser(lesser(plane_height(plane, whole.corner[0]), plane_height(plane, whole.corner[1])),
                   plane_height(plane, whole.corner[2])) > 0) {
            continue;
        }
        Polygon polygon;
        polygon_set(&polygon, whole.corner, 3);
        polygon_clip(&polygon, plane);
        for (int k = 2; k < polygon.count; k++) {
            Triangle t = {{polygon.corner[0], polygon.corner[k - 1], polygon.corner[k]}};
            portion.box = box_union(portion.box, triangle_box(&t));
            portion.volume += vec_dot(vec_sub(t.corner[0], origin), triangle_span(&t)) / 6;
            portion.area += triangle_area(&t);
            portion.faces++;
            if (builder) {
                mesh_builder_triangle(builder, &t);
            }
        }
    }
    return portion;
}

// The cut is a little into the rest, so that it takes none of the right portion's faces along.
static void try_rest(const Pairing *pairing, Box wrong, Layout *layout) {
    double cut = (layout->sense < 0 ? wrong.low : wrong.high).at[layout->axis];
    Vec3 normal = vec_scale(vec_axis(layout->axis), layout->sense);
    Plane plane = {normal, layout->sense * cut - 2 * pairing->tolerance};
    Portion rest[2] = {clip(pairing, 0, plane, NULL), clip(pairing, 1, plane, NULL)};
    // A rest that differs in a small spot alone is hardly misplaced, and a large one is dear to try.
    bool long_shot = rest[1].faces > DEAR_FACES && box_radius(wrong) < box_radius(rest[1].box) / 2;
    if (long_shot || !(fabs(rest[0].area - rest[1].area) < 0.02 * rest[1].area)) {
        return;
    }
    Shape *shapes[2];
    for (int side = 0; side < 2; side++) {
        MeshBuilder builder = {0};
        clip(pairing, side, plane, &builder);
        shapes[side] = shape_of_mesh(mesh_builder_finish(&builder));
        layout->rest[side] = rest[side].box;
        (layout->sense < 0 ? &layout->rest[side].low : &layout->rest[side].high)->at[layout->axis] = cut;
    }
    Pairing rests = pairing_as_placed(shapes[0], shapes[1], pairing->job);
    Fit placed = fit_measure(&rests);
    Fit registered = fit_registered(&placed);
    double left = registered.hausdorff.furthest.distance;
    layout->is_misplaced = left <= pairing_margin(pairing) && left < placed.hausdorff.furthest.distance / 3;
    layout->motion = pairing_part_motion(&registered.pairing);
    shape_destroy(shapes[0]);
    shape_destroy(shapes[1]);
}

Layout layout_find(const Pairing *pairing, const Lumps *lumps) {
    Box wrong = box_empty();
    double volumes[2] = {0}; // extra, and missing; a hole is better told as one
    for (int i = 0; i < lumps->count; i++) {
        wrong = box_union(wrong, lumps->items[i].box);
        volumes[lumps->items[i].missing] += lumps->items[i].in_hole ? 0 : lumps->items[i].volume;
    }
    double whole = pairing->of[REFERENCE]->solid->volume;
    bool balanced = fabs(volumes[0] - volumes[1]) < 0.05 * volumes[1];
    bool large = volumes[0] + volumes[1] >= LEAST_SHARE * whole;
    if (!balanced && !large) {
        return (Layout){0};
    }
    Layout ends[6];
    Ranked order[6];
    for (int i = 0; i < 6; i++) {
        int axis = i / 2;
        int sense = i % 2 ? 1 : -1;
        double cut = (sense < 0 ? wrong.low : wrong.high).at[axis];
        Plane plane = {vec_scale(vec_axis(axis), -sense), -sense * cut};
        Portion right = clip(pairing, REFERENCE, plane, NULL);
        ends[i] = (Layout){right.volume >= 2 * LEAST_SHARE * whole, false, axis, sense, right.box, right.volume};
        order[i] = (Ranked){-rint(1e3 * right.volume / whole + 0.3), i};
    }
    ranked_sort(order, 6);
    for (int i = 0; balanced && i < 6 && ends[order[i].index].has_right; i++) {
        Layout layout = ends[order[i].index];
        try_rest(pairing, wrong, &layout);
        if (layout.is_misplaced) {
            return layout;
        }
    }
    return large && ends[order[0].index].right_volume >= whole / 2 ? ends[order[0].index] : (Layout){0};
}
