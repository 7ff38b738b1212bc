#include "assembly/view_reference.h"

#include "assembly/view_camera.h"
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
    if (!ok) {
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
