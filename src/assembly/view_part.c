// One library part in its own frame, with its features labelled.
#include "assembly/report.h"
#include "assembly/view_stage.h"
#include "render/aids.h"
#include "render/lettering.h"
#include "render/shade.h"
#include "render/sheet.h"

enum { LABELS_ON_SIDE = 18, LEAST_FEATURE_PIXELS = 6, WIDEST_SHEET = 2000 };

// One part from two sides.
typedef struct {
    const Features *features;
    int *feature_of_face;
    Scene scenes[2];
    Raster rasters[2];
    Sighting *sightings[2]; // by feature
    int *side;              // by feature: where it is labelled, or -1
} Portrait;

static bool look(Portrait *portrait, int side, Error *err) {
    Raster *raster = &portrait->rasters[side];
    if (!raster_draw(&portrait->scenes[side], LAYER_SOLID, raster, err)) {
        return false;
    }
    int *groups = NEW_UNSET(int, raster->facets.count);
    for (int f = 0; f < raster->facets.count; f++) {
        const Facet *facet = &raster->facets.items[f];
        groups[f] = facet->item < 0 || facet->face < 0 ? -1 : portrait->feature_of_face[facet->face];
    }
    raster_sight_groups(raster, groups, portrait->sightings[side], portrait->features->count);
    free(groups);
    return true;
}

// The features come likeliest to mate first. Each goes on the side that shows it better, or on the emptier one if both
// show it well.
static void choose_labels(Portrait *portrait, Colour *face_colours) {
    int counts[2] = {0};
    for (int f = 0; f < portrait->features->count; f++) {
        int pixels[2] = {portrait->sightings[0][f].pixels, portrait->sightings[1][f].pixels};
        int side = counts[1] < counts[0];
        side = 2 * pixels[side] < pixels[!side] ? !side : side;
        bool labelled = pixels[side] >= LEAST_FEATURE_PIXELS && counts[side] < LABELS_ON_SIDE;
        portrait->side[f] = labelled ? side : -1;
        const IntArray *faces = &portrait->features->items[f].faces;
        for (int i = 0; labelled && i < faces->count; i++) {
            face_colours[faces->items[i]] = colour_mix(palette_colour(counts[0] + counts[1]), COLOUR_PAPER, 64);
        }
        counts[side] += labelled;
    }
}

static char *feature_caption(const Feature *feature) {
    return feature->kind == FEATURE_PLANE ? string_copy(feature->id)
           : feature->kind == FEATURE_CYLINDER && !feature_is_round(feature)
               ? string_printf("%s R%.4g", feature->id, feature->radius)
               : string_printf("%s Ø%.4g", feature->id, 2 * feature->radius);
}

// Poses turn the part about this point.
static void mark_origin(Picture *picture, const Camera *camera, Notes *notes) {
    Vec3 at = camera_project(camera, vec(0, 0, 0));
    if (at.x >= 0 && at.x < picture->width && at.y >= 0 && at.y < picture->height) {
        picture_ring(picture, (Vec2){at.x, at.y}, 5, 7, COLOUR_INK);
        PUSH(notes->labels, (Label){string_copy("origin"), {at.x, at.y}, COLOUR_INK});
    }
}

static Picture paint_side(const Portrait *portrait, int side, const char *title, json_t *rows) {
    const Scene *scene = &portrait->scenes[side];
    Picture picture = raster_shade(&portrait->rasters[side], scene);
    Notes notes = {0};
    aid_title(&picture, title, &notes);
    aid_triad(&picture, &scene->camera, &notes);
    aid_scale_bar(&picture, &scene->camera, &notes);
    for (int f = 0; f < portrait->features->count; f++) {
        const Feature *feature = &portrait->features->items[f];
        const Sighting *seen = &portrait->sightings[side][f];
        if (portrait->side[f] == side) {
            Colour colour = scene->items[0].face_colours[feature->faces.items[0]];
            PUSH(notes.labels, (Label){feature_caption(feature), {seen->x + 0.5, seen->y + 0.5}, colour});
            json_push(rows,
                      json_pack("{s:s, s:s, s:i, s:o}", "id", feature->id, "color", colour_name(colour).text, "view",
                                side + 1, "box", json_rect(rect_moved(seen->box, side * picture.width, 0))));
        }
    }
    mark_origin(&picture, &scene->camera, &notes);
    notes_draw_labels(&picture, &notes, most_of(lettering_size(picture.width), 15));
    notes_free(&notes);
    return picture;
}

static Figure paint_portrait(const Portrait *portrait, const char *id, Sheet sheet) {
    json_t *views = json_array();
    json_t *rows = json_array();
    for (int side = 0; side < 2; side++) {
        char *title = string_printf("%d: %s%s", side + 1, id, side ? ", from the opposite side" : "");
        Rect at = sheet_put(&sheet, side, paint_side(portrait, side, title, rows));
        json_push(views,
                  json_pack("{s:o, s:o}", "box", json_rect(at), "camera", camera_json(&portrait->scenes[side].camera)));
        free(title);
    }
    return (Figure){sheet.picture,
                    json_pack("{s:s, s:o, s:f, s:i, s:o}", "library_id", id, "views", views, "mm_per_pixel",
                              portrait->scenes[0].camera.mm_per_pixel, "unlabelled_features",
                              portrait->features->count - json_count(rows), "features", rows)};
}

bool view_part(Library *library, int entry, const View *view, Viewpoint viewpoint, Figure *figure, Error *err) {
    Part *part = library_part(library, entry);
    Assembly *alone = assembly_of_part(library, entry);
    Stage stage = stage_create(alone, view);
    DrawItem *item = &stage.items.items[0];
    *item = solid_item(part, rigid_identity(), COLOUR_PLAIN); // whose faces the features name
    Colour *face_colours = NEW_UNSET(Colour, item->mesh->faces.count);
    item->face_colours = face_colours;
    Portrait portrait = {part_features(part), NEW_UNSET(int, item->mesh->faces.count)};
    for (int f = 0; f < item->mesh->faces.count; f++) {
        face_colours[f] = COLOUR_PLAIN;
        portrait.feature_of_face[f] = -1;
    }
    for (int f = 0; f < portrait.features->count; f++) {
        const IntArray *faces = &portrait.features->items[f].faces;
        for (int i = 0; i < faces->count; i++) {
            portrait.feature_of_face[faces->items[i]] = f;
        }
    }
    portrait.side = NEW(int, portrait.features->count);
    int width = least_of(view->size * 3 / 2, WIDEST_SHEET);
    bool ok = true;
    for (int side = 0; side < 2; side++) {
        portrait.scenes[side] = stage_scene(&stage, vec_scale(viewpoint.from, side ? -1 : 1), width / 2);
        portrait.sightings[side] = NEW(Sighting, portrait.features->count);
        ok = ok && look(&portrait, side, err);
    }
    if (ok) {
        choose_labels(&portrait, face_colours);
        *figure = paint_portrait(&portrait, library->entries.items[entry].id, sheet_create(2, width));
    }
    for (int side = 0; side < 2; side++) {
        raster_free(&portrait.rasters[side]);
        free(portrait.sightings[side]);
    }
    free(portrait.side);
    free(portrait.feature_of_face);
    free(face_colours);
    stage_free(&stage);
    assembly_release(alone);
    return ok;
}
