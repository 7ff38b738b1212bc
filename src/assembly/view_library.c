// Sheets of library parts, each in its own frame.
#include "assembly/report.h"
#include "assembly/view_stage.h"
#include "render/aids.h"
#include "render/lettering.h"
#include "render/shade.h"
#include "render/sheet.h"

// Moves the frame so that the part fills the room below a heading of this many pixels.
static void fill_cell(Scene *scene, int heading) {
    Camera *camera = &scene->camera;
    Box box = mesh_box(scene->items[0].mesh, camera_relative(camera, scene->items[0].pose));
    camera->mm_per_pixel = rounded_up(greater(box_size(box).x / (0.7 * camera->width),
                                              box_size(box).y / (0.84 * most_of(camera->height - heading, 1))));
    Vec3 middle = vec_add(box_centre(box),
                          vec(-0.11 * camera->width * camera->mm_per_pixel, 0.4 * heading * camera->mm_per_pixel, 0));
    camera->centre = vec_add(camera->centre, mat_apply(mat_transpose(camera->axes), middle));
}

static bool draw_library_cell(Library *library, int entry, const View *given, Vec3 from, int size, Picture *picture,
                              Error *err) {
    View view = {given->rotation_deg, 1, size, .colouring = given->colouring ? given->colouring : COLOUR_BY_PART};
    Assembly *alone = assembly_of_part(library, entry);
    Stage stage = stage_create(alone, &view);
    Scene scene = stage_scene(&stage, from, size);
    fill_cell(&scene, 2 * most_of(lettering_size(size), 14) + 6);
    bool ok = scene_draw(&scene, picture, NULL, err);
    if (ok) {
        Notes notes = {0};
        Vec3 extent = box_size(part_box(library_part(library, entry)));
        const char *by = size < 190 ? "×" : " × ";
        char *sizes = string_printf("%.4g%s%.4g%s%.4g", extent.x, by, extent.y, by, extent.z);
        aid_title(picture, library->entries.items[entry].id, &notes);
        aid_title(picture, sizes, &notes);
        aid_triad(picture, &scene.camera, &notes);
        free(sizes);
        notes_free(&notes);
    }
    stage_free(&stage);
    assembly_release(alone);
    return ok;
}

bool view_library(Library *library, int first, int count, const View *view, Viewpoint viewpoint, Figure *figure,
                  Error *err) {
    Sheet sheet = sheet_create(count, view->size);
    json_t *rows = json_array();
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        Picture picture;
        if ((ok = draw_library_cell(library, first + i, view, viewpoint.from, sheet.cell, &picture, err))) {
            json_push(rows, json_pack("{s:s, s:o, s:o}", "library_id", library->entries.items[first + i].id, "size",
                                      json_vector(box_size(part_box(library_part(library, first + i)))), "box",
                                      json_rect(sheet_put(&sheet, i, picture))));
        }
    }
    *figure = (Figure){sheet.picture,
                       json_pack("{s:s, s:s, s:o}", "from", viewpoint.name, "note",
                                 "Each part has its own scale; sizes are along its own x, y and z.", "library", rows)};
    if (!ok) {
        figure_free(figure);
    }
    return ok;
}
