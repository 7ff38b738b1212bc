#include "assembly/view_reference.h"

#include "assembly/view_camera.h"
#include "geometry/least_squares.h"
#include "render/png.h"

enum { MOST_MEGAPIXELS = 32 }; // in all the views; each takes some 12 bytes

static bool read_in(Store *store, const char *folder, const char *name, Text *content, Error *err) {
    char *joined = path_join(folder, name);
    char *path = store_find(store, joined, err);
    bool ok = path && store_read(store, path, content, err);
    free(path);
    free(joined);
    return ok;
}

static bool read_view(Store *store, const char *folder, const json_t *json, ReferenceView *view, Error *err) {
    const char *file = json_string_at(json, "file");
    if (!file) {
        return error_set(err, "file: expected the name of a PNG picture");
    }
    view->name = string_copy(json_string_at(json, "from") ? json_string_at(json, "from") : path_name(file));
    Text png = {0};
    bool ok = (camera_from_json(json_object_get(json, "camera"), &view->camera, err) || error_prefix(err, "camera")) &&
              read_in(store, folder, file, &png, err) &&
              (picture_from_png(&png, &view->picture, err) || error_prefix(err, "'%.200s'", file));
    free(png.bytes);
    if (ok && (view->picture.width != view->camera.width || view->picture.height != view->camera.height)) {
        return error_set(err, "'%.200s' is %d by %d pixels, but its camera's size is %d by %d", file,
                         view->picture.width, view->picture.height, view->camera.width, view->camera.height);
    }
    return ok;
}

// Its centre is the point nearest to the rays through its middles. Views that show more of it are trusted more.
static void measure_colour(const References *references, ReferenceColour *colour) {
    LeastSquares problem = {.size = 3};
    Mat3 held = {0};
    Vec3 origin = references->views.items[0].camera.centre;
    for (int v = 0; v < references->views.count; v++) {
        PixelSet *seen = &colour->by_view[v];
        const Camera *camera = &references->views.items[v].camera;
        if (!seen->pixels) {
            continue;
        }
        pixel_set_finish(seen);
        colour->pixels += seen->pixels;
        colour->most_pixels = most_of(colour->most_pixels, seen->pixels);
        colour->size = greater(colour->size, sqrt(seen->pixels) * camera->mm_per_pixel);
        Ray ray = camera_ray(camera, seen->middle);
        Mat3 frame = rotation_frame(ray.direction, vec_axis(0));
        for (int k = 0; k < 2; k++) {
            Vec3 row = vec_scale(frame.row[k], sqrt(seen->pixels));
            least_squares_add(&problem, row.at, vec_dot(row, vec_sub(ray.origin, origin)));
            mat_add_outer(&held, row, row, 1);
        }
    }
    double x[MOST_UNKNOWNS] = {0};
    if (colour->pixels) {
        Mat3 directions;
        Vec3 firmness = mat_eigen(held, &directions);
        colour->located = firmness.x > 1e-3 * firmness.z;
        least_squares_solve(problem, 1e-7, x);
    }
    colour->centre = vec_add(origin, vec(x[0], x[1], x[2]));
}

static void measure_all(References *references) {
    for (int k = 0; k < references->colours.count; k++) {
        measure_colour(references, &references->colours.items[k]);
    }
    measure_colour(references, &references->everything);
    for (int v = 0; v < references->views.count; v++) {
        references->mm_per_pixel += references->views.items[v].camera.mm_per_pixel / references->views.count;
    }
}

bool references_read(Store *store, const char *folder, References *references, Error *err) {
    *references = (References){0};
    Text content = {0};
    json_t *cameras =
        read_in(store, folder, REFERENCE_CAMERAS, &content, err) ? json_parse(content.bytes, content.size, err) : NULL;
    const json_t *views = json_object_get(cameras, "views");
    bool ok = cameras && (json_count(views) >= 1 && json_count(views) <= MOST_REFERENCE_VIEWS);
    if (cameras && !ok) {
        error_set(err, "views: expected an array of 1 to %d objects, each with a file and a camera",
                  MOST_REFERENCE_VIEWS);
    }
    for (int i = 0, pixels = 0; ok && i < json_count(views); i++) {
        PUSH(references->views, (ReferenceView){0});
        ok = read_view(store, folder, json_at(views, i), &references->views.items[i], err) ||
             error_prefix(err, "views[%d]", i);
        pixels += references->views.items[i].picture.width * references->views.items[i].picture.height;
        ok = ok && (pixels <= MOST_MEGAPIXELS << 20 ||
                    error_set(err, "the views hold over %d megapixels; use fewer or smaller ones", MOST_MEGAPIXELS));
    }
    if (!ok && content.bytes) {
        error_prefix(err, REFERENCE_CAMERAS);
    }
    free(content.bytes);
    json_decref(cameras);
    ok = ok && references_segment(references, err);
    if (ok) {
        measure_all(references);
    } else {
        references_free(references);
    }
    return ok;
}

void references_free(References *references) {
    for (int k = 0; k < references->colours.count; k++) {
        pixel_sets_free(references->colours.items[k].by_view, references->views.count);
    }
    pixel_sets_free(references->everything.by_view, references->views.count);
    for (int v = 0; v < references->views.count; v++) {
        ReferenceView *view = &references->views.items[v];
        free(view->name);
        free(view->picture.pixels);
        free(view->shows);
        free(view->background.before);
    }
    free(references->colours.items);
    free(references->views.items);
}
