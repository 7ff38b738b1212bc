#include "eval/task_views.h"

#include "assembly/view_stage.h"
#include "eval/task.h"
#include "render/png.h"
#include "render/shade.h"

enum { VIEW_SIZE = 768 };

// The pictures in colour, or those in grey.
typedef struct {
    char *folder;
    View view;
    Assembly *shown;
    Stage stage;
} Album;

// Colours follow an order of their own, or they would tell which of the mate graph's components is which.
static void album_open(Album *album, const Assembly *truth, const char *folder, bool coloured, Random *random) {
    *album = (Album){path_join(folder, task_views_folder(coloured)),
                     {.scale = 1, .size = VIEW_SIZE, .colouring = coloured ? COLOUR_BY_COMPONENT : COLOUR_ALL_ALIKE},
                     assembly_create(truth->library, NULL)};
    int *order = NEW(int, truth->components.count);
    random_order(random, order, truth->components.count);
    for (int c = 0; c < truth->components.count; c++) {
        const Component *component = component_at(truth, order[c]);
        assembly_add(album->shown, component->id, component->entry, component->pose);
    }
    free(order);
    album->stage = stage_create(album->shown, &album->view);
}

static void album_close(Album *album) {
    stage_free(&album->stage);
    assembly_release(album->shown);
    free(album->folder);
}

// Items are drawn nearest first, so their order in the scene counts only where two are equally near, and overlap.
static bool depends_on_order(const Raster *raster, const Camera *camera) {
    int count = raster->item_count;
    Ranked *order = NEW_UNSET(Ranked, count);
    for (int i = 0; i < count; i++) {
        order[i] = (Ranked){raster->by_item[i].box.high.z, i};
    }
    ranked_sort(order, count);
    bool depends = false;
    for (int i = 0; i < count && !depends; i++) {
        Rect own = facets_rect(&raster->by_item[order[i].index], camera);
        for (int j = i + 1; j < count && order[j].key == order[i].key && !rect_is_empty(own) && !depends; j++) {
            depends = !rect_is_empty(rect_common(own, facets_rect(&raster->by_item[order[j].index], camera)));
        }
    }
    free(order);
    return depends;
}

static bool write_picture(const Raster *raster, const Scene *scene, const char *folder, const char *name, Error *err) {
    Picture picture = raster_shade(raster, scene);
    Text png = picture_png(&picture, 0);
    char *path = path_join(folder, name);
    bool ok = file_save(path, png.bytes, png.size, err);
    free(path);
    free(png.bytes);
    free(picture.pixels);
    return ok;
}

// One raster serves both albums, if it can.
static bool write_corner(const Album albums[2], int corner, json_t *views, Error *err) {
    Scene coloured = stage_scene(&albums[0].stage, CORNERS[corner].from, VIEW_SIZE);
    Scene grey = stage_scene(&albums[1].stage, CORNERS[corner].from, VIEW_SIZE);
    char *name = string_printf("view-%d.png", corner + 1);
    json_push(views, json_pack("{s:s, s:s, s:o}", "file", name, "from", CORNERS[corner].name, "camera",
                               camera_json(&coloured.camera)));
    Raster raster;
    bool ok = raster_draw(&coloured, LAYER_SOLID, &raster, err) &&
              write_picture(&raster, &coloured, albums[0].folder, name, err);
    if (ok && depends_on_order(&raster, &coloured.camera)) {
        raster_free(&raster);
        ok = raster_draw(&grey, LAYER_SOLID, &raster, err);
    }
    ok = ok && write_picture(&raster, &grey, albums[1].folder, name, err);
    raster_free(&raster);
    free(name);
    return ok;
}

bool task_views_write(const Assembly *truth, const char *folder, Random *random, Error *err) {
    Album albums[2];
    album_open(&albums[0], truth, folder, true, random);
    album_open(&albums[1], truth, folder, false, random);
    json_t *cameras = json_pack("{s:[]}", "views");
    bool ok = true;
    for (int corner = 0; ok && corner < TASK_VIEWS; corner++) {
        ok = write_corner(albums, corner, json_object_get(cameras, "views"), err);
    }
    for (int i = 0; i < 2; i++) {
        char *path = path_join(albums[i].folder, TASK_CAMERAS);
        ok = ok && json_write_file(path, cameras, err);
        free(path);
        album_close(&albums[i]);
    }
    json_decref(cameras);
    return ok;
}
