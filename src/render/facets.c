#include "render/facets.h"

#define SNAP (1.0 / 128) // GL rounds corners to a finer grid than this, in pixels

Facet facet_of(const Camera *camera, const Triangle *flat, int item, int face) {
    Vec3 span = triangle_span(flat);
    double across = -1 / span.z;
    Vec2 slope = {span.x * across, span.y * across};
    double nearness = flat->corner[0].z - slope.x * flat->corner[0].x - slope.y * flat->corner[0].y;
    double upright = 1;
    if (camera->distance > 0) { // undoes the perspective
        upright += (nearness + (slope.x * camera->width + slope.y * camera->height) / 2) * camera->mm_per_pixel /
                   camera->distance;
    }
    Vec3 normal = vec_unit(vec(-slope.x, slope.y, upright));
    return (Facet){{(float)normal.x, (float)normal.y, (float)normal.z},
                   {(float)slope.x, (float)slope.y},
                   (float)nearness,
                   item,
                   face};
}

// Walks the lines of pixel middles from `first` up to `end` along one axis, and looks for a middle within the triangle.
static bool sliver_covers_a_pixel(const Triangle *t, int axis, int first, int end) {
    const Vec3 *low = &t->corner[0];
    const Vec3 *middle = &t->corner[1];
    const Vec3 *high = &t->corner[2];
    if (low->at[axis] > middle->at[axis]) {
        SWAP(low, middle);
    }
    if (middle->at[axis] > high->at[axis]) {
        SWAP(middle, high);
    }
    if (low->at[axis] > middle->at[axis]) {
        SWAP(low, middle);
    }
    const int other = !axis;
    const double least_rise = 1e-9;
    double long_slope = (high->at[other] - low->at[other]) / greater(high->at[axis] - low->at[axis], least_rise);
    double low_slope = (middle->at[other] - low->at[other]) / greater(middle->at[axis] - low->at[axis], least_rise);
    double high_slope = (high->at[other] - middle->at[other]) / greater(high->at[axis] - middle->at[axis], least_rise);
    for (int line = first; line < end; line++) {
        double along = line + 0.5;
        double short_slope = along < middle->at[axis] ? low_slope : high_slope;
        double a = low->at[other] + long_slope * (along - low->at[axis]);
        double b = middle->at[other] + short_slope * (along - middle->at[axis]);
        double margin = SNAP * (1 + greater(fabs(long_slope), fabs(short_slope)));
        if (pixel_from(lesser(a, b) - margin, 0, 1 << 20) < pixel_from(greater(a, b) + margin, 0, 1 << 20)) {
            return true;
        }
    }
    return false;
}

// Most faces of a fine mesh fall between the pixels' middles, and GL takes far longer to find that out.
static inline bool may_cover_a_pixel(const Triangle *t, const Camera *camera, double twice_area) {
    const double sliver_area = 2; // a larger one nearly always covers some
    Box box = triangle_box(t);
    int left = pixel_from(box.low.x - SNAP, 0, camera->width);
    int right = pixel_from(box.high.x + SNAP, 0, camera->width);
    int top = pixel_from(box.low.y - SNAP, 0, camera->height);
    int bottom = pixel_from(box.high.y + SNAP, 0, camera->height);
    if (left == right || top == bottom) {
        return false;
    }
    return twice_area > 2 * sliver_area || (right - left < bottom - top ? sliver_covers_a_pixel(t, 0, left, right)
                                                                        : sliver_covers_a_pixel(t, 1, top, bottom));
}

// Positive for a face whose front shows, since y runs down.
static inline double twice_area_of(const Vec3 *a, const Vec3 *b, const Vec3 *c) {
    return -turn_of((Vec2){a->x, a->y}, (Vec2){b->x, b->y}, (Vec2){c->x, c->y});
}

static bool share_a_plane(const Facet *a, const Facet *b, Vec3 on_b) {
    const float apart = 1e-3F;
    return fabsf(a->normal[0] - b->normal[0]) + fabsf(a->normal[1] - b->normal[1]) +
                   fabsf(a->normal[2] - b->normal[2]) <
               apart &&
           fabs(facet_nearness(a, (float)on_b.x, (float)on_b.y) - on_b.z) < 10 * apart;
}

// A flat face's triangles mostly follow each other. Giving them one facet makes the runs of equal pixels longer.
static void add_triangle(Facets *facets, const Scene *scene, const Triangle *flat, int item, int face) {
    const Camera *camera = &scene->camera;
    const double least_area = 1e-9;
    double twice_area = fabs(twice_area_of(&flat->corner[0], &flat->corner[1], &flat->corner[2]));
    if (twice_area > least_area && may_cover_a_pixel(flat, camera, twice_area)) {
        Facet facet = facet_of(camera, flat, item, face);
        if (!facets->facets.count || scene->items[item].face_colours ||
            !share_a_plane(&facets->facets.items[facets->facets.count - 1], &facet, flat->corner[0])) {
            PUSH(facets->facets, facet);
        }
        RESERVE(facets->corners, facets->corners.count + 3);
        for (int k = 0; k < 3; k++) {
            Vec3 p = flat->corner[k];
            facets->corners.items[facets->corners.count++] =
                (Corner){{(float)p.x, (float)p.y, (float)p.z}, (uint32_t)facets->facets.count - 1};
        }
    }
}

// Back faces are drawn too, since a cut lays them open.
static void add_clipped(Facets *facets, const Scene *scene, int item, const Plane *planes, int plane_count) {
    const Camera *camera = &scene->camera;
    const Mesh *mesh = scene->items[item].mesh;
    Rigid to_camera = camera_relative(camera, scene->items[item].pose);
    for (int f = 0; f < mesh->faces.count; f++) {
        Triangle t = mesh_triangle(mesh, f);
        t = triangle_moved(&t, &to_camera);
        Polygon polygon;
        polygon_set(&polygon, t.corner, 3);
        bool left = true;
        for (int p = 0; left && p < plane_count; p++) {
            left = polygon_clip(&polygon, planes[p]);
        }
        for (int k = 0; left && k < polygon.count; k++) {
            polygon.corner[k] = camera_flatten(camera, polygon.corner[k]);
            facets->box = box_with(facets->box, polygon.corner[k]);
            if (k >= 2) {
                Triangle piece = {{polygon.corner[0], polygon.corner[k - 1], polygon.corner[k]}};
                add_triangle(facets, scene, &piece, item, f);
            }
        }
    }
}

// Which gap between the lines of pixel middles a vertex is in, along each axis; -1 if it is about on a line.
typedef struct {
    int16_t x, y;
} Gaps;

static inline int16_t gap_at(double at, int size) {
    int gap = pixel_from(at - SNAP, 0, size);
    return (int16_t)(gap == pixel_from(at + SNAP, 0, size) ? gap : -1);
}

static inline bool in_one_gap(int a, int b, int c) { return !((a ^ b) | (a ^ c) | (a < 0)); }

// Lists the faces that may cover a pixel. Gaps are small enough to stay in the cache, in whatever order the faces come.
static int list_coarse(const Mesh *mesh, const Camera *camera, const Vec3 *flat, int *faces) {
    Gaps *gaps = NEW_UNSET(Gaps, mesh->vertices.count);
    for (int v = 0; v < mesh->vertices.count; v++) {
        gaps[v] = (Gaps){gap_at(flat[v].x, camera->width), gap_at(flat[v].y, camera->height)};
    }
    int count = 0;
    for (int f = 0; f < mesh->faces.count; f++) {
        const int *v = mesh->faces.items[f].vertex;
        faces[count] = f;
        count += !(in_one_gap(gaps[v[0]].x, gaps[v[1]].x, gaps[v[2]].x) +
                   in_one_gap(gaps[v[0]].y, gaps[v[1]].y, gaps[v[2]].y));
    }
    free(gaps);
    return count;
}

static void add_whole(Facets *facets, const Scene *scene, int item, const Vec3 *flat) {
    const Mesh *mesh = scene->items[item].mesh;
    const signed char *sides = scene->items[item].sides;
    // Listed first, without a branch that the processor would guess wrongly half of the time.
    int *facing = NEW_UNSET(int, mesh->faces.count + 1);
    Vec3 pixels = box_size(facets->box);
    bool fine = mesh->faces.count > pixels.x * pixels.y;
    int listed = fine ? list_coarse(mesh, &scene->camera, flat, facing) : mesh->faces.count;
    int count = 0;
    for (int i = 0; i < listed; i++) {
        int f = fine ? facing[i] : i;
        const int *v = mesh->faces.items[f].vertex;
        facing[count] = f;
        count += !sides || sides[f] * twice_area_of(&flat[v[0]], &flat[v[1]], &flat[v[2]]) >= 0;
    }
    const int ahead = 12; // a large mesh whose faces come in no order would wait on memory at each
    for (int i = 0; i < count; i++) {
        if (i + 2 * ahead < count) {
            __builtin_prefetch(&mesh->faces.items[facing[i + 2 * ahead]]);
            for (int k = 0; k < 3; k++) {
                __builtin_prefetch(&flat[mesh->faces.items[facing[i + ahead]].vertex[k]]);
            }
        }
        const int *v = mesh->faces.items[facing[i]].vertex;
        add_triangle(facets, scene, &(Triangle){{flat[v[0]], flat[v[1]], flat[v[2]]}}, item, facing[i]);
    }
    free(facing);
}

Facets facets_of(const Scene *scene, int item) {
    const Camera camera = scene->camera;
    const Points *vertices = &scene->items[item].mesh->vertices;
    Rigid to_camera = camera_relative(&camera, scene->items[item].pose);
    Vec3 *flat = NEW_UNSET(Vec3, vertices->count);
    Box box = box_empty();
    for (int v = 0; v < vertices->count; v++) {
        flat[v] = camera_flatten(&camera, rigid_apply(to_camera, vertices->items[v]));
        box = box_with(box, flat[v]);
    }
    Plane planes[2];
    int plane_count = 0;
    Vec3 nearest = vec(0, 0, 0.99 * camera.distance);
    if (camera.distance > 0 && box.high.z > camera_flatten(&camera, nearest).z) {
        planes[plane_count++] = plane_through(nearest, vec_axis(2));
    }
    if (scene_is_cut(scene)) {
        planes[plane_count++] = scene_section(scene);
    }
    Facets facets = {.box = plane_count ? box_empty() : box};
    if (plane_count) {
        add_clipped(&facets, scene, item, planes, plane_count);
    }
    facets.in_frame = facets.box.high.x >= 0 && facets.box.low.x <= camera.width && facets.box.high.y >= 0 &&
                      facets.box.low.y <= camera.height;
    if (!plane_count && facets.in_frame) {
        add_whole(&facets, scene, item, flat);
    }
    free(flat);
    return facets;
}

void facets_free(Facets *facets) {
    free(facets->facets.items);
    free(facets->corners.items);
}

Rect facets_rect(const Facets *facets, const Camera *camera) {
    Box box = box_grown(facets->box, SNAP);
    return facets->corners.count
               ? (Rect){pixel_from(box.low.x, 0, camera->width), pixel_from(box.low.y, 0, camera->height),
                        pixel_from(box.high.x, 0, camera->width), pixel_from(box.high.y, 0, camera->height)}
               : (Rect){0};
}
