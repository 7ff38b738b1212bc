// The assembly from one viewpoint or several, with its aids and its legend.
#include "assembly/report.h"
#include "assembly/view_stage.h"
#include "render/aids.h"
#include "render/lettering.h"
#include "render/shade.h"
#include "render/sheet.h"

enum {
    AUTO_LABELS = 24, // more than this hide the model, so they must be asked for
    MOST_LABELS = 48,
    LABELLED_CLASHES = 8,
};

// Where an item shows best, in the figure's pixels.
typedef struct {
    Sighting seen;
    int view;
} Showing;

typedef struct {
    Stage stage;
    Showing *showings; // by item
    int view_count;
} Shoot;

void figure_free(Figure *figure) {
    free(figure->picture.pixels);
    json_decref(figure->facts);
}

static Vec2 anchor_of(const Sighting *seen) { return (Vec2){seen->x + 0.5, seen->y + 0.5}; }

// Where some are in focus, those alone are labelled unless all were asked for. Ghosts are only context.
static void label_components(const Stage *stage, const Sighting *sightings, int most, Notes *notes) {
    const View *view = stage->view;
    int count = stage->assembly->components.count;
    bool all = view->aids == AIDS_LABELS;
    ARRAY(Ranked) shown = {0};
    int focused = 0;
    for (int c = 0; c < count; c++) {
        bool focus = has_role(view, c, ROLE_FOCUS);
        if (sightings[c].pixels && (all || focus || stage->items.items[c].layer == LAYER_SOLID)) {
            PUSH(shown, (Ranked){-sightings[c].pixels - focus * 1e9, c});
            focused += focus;
        }
    }
    ranked_sort(shown.items, shown.count);
    int labelled = all ? MOST_LABELS : view->conflicts ? 0 : shown.count <= most ? most : least_of(focused, most);
    for (int i = 0; i < least_of(shown.count, labelled); i++) {
        int c = shown.items[i].index;
        PUSH(notes->labels, (Label){string_copy(component_id(stage->assembly, c)), anchor_of(&sightings[c]),
                                    stage->items.items[c].colour});
    }
    free(shown.items);
}

// A mark may be a few pixels, or lie behind another, so its deepest point gets a ring.
static void label_clashes(const Stage *stage, const Scene *scene, Picture *picture, Notes *notes) {
    for (int i = 0; i < stage->clashes.count && notes->labels.count < LABELLED_CLASHES; i++) {
        const NearPair *pair = stage->clashes.items[i].pair;
        Rigid moved = scene->items[stage->assembly->components.count + i].pose;
        Vec3 offset = vec_sub(moved.translation, component_pose(stage->assembly, pair->b).translation);
        Vec3 at = camera_project(&scene->camera, vec_add(pair->overlap.point, offset));
        if (at.x >= 0 && at.x < picture->width && at.y >= 0 && at.y < picture->height) {
            picture_ring(picture, (Vec2){at.x, at.y}, 9, 11, COLOUR_CONFLICT);
            PUSH(
                notes->labels,
                (Label){string_printf("#%d: %.3g mm deep", i + 1, pair->overlap.depth), {at.x, at.y}, COLOUR_CONFLICT});
        }
    }
}

static void add_aids(const Shoot *shoot, const Scene *scene, const char *name, const Sighting *sightings,
                     Picture *picture) {
    const View *view = shoot->stage.view;
    Notes notes = {0};
    aid_triad(picture, &scene->camera, &notes);
    aid_scale_bar(picture, &scene->camera, &notes);
    if (shoot->view_count > 1) {
        aid_title(picture, name, &notes);
    }
    if (view->aids >= AIDS_AUTO) {
        label_clashes(&shoot->stage, scene, picture, &notes);
        label_components(&shoot->stage, sightings, least_of(AUTO_LABELS, picture->width * picture->width / 24000),
                         &notes);
    }
    notes_draw_labels(picture, &notes, lettering_size(picture->width));
    notes_free(&notes);
}

static json_t *camera_facts(const Scene *scene) {
    json_t *facts = json_pack("{s:o}", "camera", camera_json(&scene->camera));
    if (scene_is_cut(scene)) {
        json_put(facts, "section",
                 json_pack("{s:o, s:o}", "cut_away", json_vector(scene->section.normal), "beyond",
                           json_rounded(scene->section.offset)));
    }
    return facts;
}

static void keep_best(Shoot *shoot, const Sighting *sightings, int view, Rect at) {
    for (int i = 0; i < shoot->stage.items.count; i++) {
        Showing *best = &shoot->showings[i];
        if (sightings[i].pixels > best->seen.pixels) {
            *best = (Showing){sightings[i], view};
            best->seen.box = rect_moved(best->seen.box, at.left, at.top);
        }
        best->seen.in_frame = best->seen.in_frame || sightings[i].in_frame;
    }
}

static json_t *legend_row(const Shoot *shoot, int c) {
    const Stage *stage = &shoot->stage;
    const Showing *best = &shoot->showings[c];
    json_t *row = json_pack("{s:s, s:s, s:o, s:o}", "component", component_id(stage->assembly, c), "color",
                            colour_name(stage->items.items[c].colour).text, "box", json_rect(best->seen.box), "visible",
                            json_exact(greater(rint(100 * best->seen.share), 1) / 100));
    if (shoot->view_count > 1) {
        json_put(row, "view", json_integer(best->view + 1));
    }
    if (stage->items.items[c].layer == LAYER_GHOST) {
        json_put(row, "ghost", json_true());
    }
    if (stage->view->explode > 0) {
        json_put(row, "moved", json_vector(stage->offsets[c]));
    }
    return row;
}

// Those in focus come first, then the largest, so that a page that is cut short keeps what matters.
static void add_legend(const Shoot *shoot, json_t *facts) {
    const Stage *stage = &shoot->stage;
    int count = stage->assembly->components.count;
    Ranked *order = NEW_UNSET(Ranked, count);
    for (int c = 0; c < count; c++) {
        bool focus = has_role(stage->view, c, ROLE_FOCUS);
        order[c] = (Ranked){-shoot->showings[c].seen.pixels - focus * 1e9, c};
    }
    ranked_sort(order, count);
    json_t *legend = json_array();
    json_t *hidden = json_array();
    json_t *outside = json_array();
    for (int i = 0; i < count; i++) {
        int c = order[i].index;
        const Sighting *seen = &shoot->showings[c].seen;
        if (seen->pixels) {
            json_push(legend, legend_row(shoot, c));
        } else if (stage->items.items[c].layer != LAYER_NONE) {
            json_push(seen->in_frame ? hidden : outside, json_string(component_id(stage->assembly, c)));
        }
    }
    json_put(facts, "legend", legend);
    json_put(facts, "hidden", hidden);
    json_put_filled(facts, "outside", outside);
    free(order);
}

static json_t *clash_list(const Shoot *shoot) {
    const Stage *stage = &shoot->stage;
    json_t *list = json_array();
    for (int i = 0; i < stage->clashes.count; i++) {
        const NearPair *pair = stage->clashes.items[i].pair;
        const Sighting *seen = &shoot->showings[stage->assembly->components.count + i].seen;
        json_push(list,
                  json_pack("{s:i, s:s, s:s, s:o, s:o*}", "mark", i + 1, "a", component_id(stage->assembly, pair->a),
                            "b", component_id(stage->assembly, pair->b), "depth", json_rounded(pair->overlap.depth),
                            "box", seen->pixels ? json_rect(seen->box) : NULL));
    }
    return list;
}

// Returns the camera's facts, or NULL. Without a sheet, the picture is the figure's.
static json_t *shoot_one(Shoot *shoot, Viewpoint viewpoint, int index, Sheet *sheet, Figure *figure, Error *err) {
    const View *view = shoot->stage.view;
    Scene scene = stage_scene(&shoot->stage, viewpoint.from, sheet ? sheet->cell : view->size);
    Sighting *sightings = NEW(Sighting, scene.count);
    Picture picture;
    json_t *facts = NULL;
    if (scene_draw(&scene, &picture, sightings, err)) {
        if (view->aids != AIDS_NONE) {
            char *title = string_printf("%d: from %s", index + 1, viewpoint.name);
            add_aids(shoot, &scene, title, sightings, &picture);
            free(title);
        }
        Rect at = sheet ? sheet_put(sheet, index, picture) : picture_rect(&picture);
        figure->picture = sheet ? sheet->picture : picture;
        keep_best(shoot, sightings, index, at);
        facts = sheet ? json_pack("{s:s, s:o}", "from", viewpoint.name, "box", json_rect(at)) : json_object();
        json_object_update_new(facts, camera_facts(&scene));
    }
    free(sightings);
    return facts;
}

bool view_assembly(const Assembly *assembly, const View *view, const Viewpoint *viewpoints, int count, Figure *figure,
                   Error *err) {
    Shoot shoot = {stage_create(assembly, view), .view_count = count};
    shoot.showings = NEW(Showing, shoot.stage.items.count);
    Sheet sheet = count > 1 ? sheet_create(count, view->size) : (Sheet){0};
    *figure = (Figure){sheet.picture, json_object()};
    json_t *views = json_array();
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        json_t *facts = shoot_one(&shoot, viewpoints[i], i, count > 1 ? &sheet : NULL, figure, err);
        ok = facts && json_array_append_new(views, facts) == 0;
    }
    if (ok) {
        Camera camera = stage_scene(&shoot.stage, viewpoints[0].from, count > 1 ? sheet.cell : view->size).camera;
        json_object_update_new(figure->facts,
                               count > 1 ? json_pack("{s:O}", "views", views) : json_incref(json_at(views, 0)));
        json_put(figure->facts, "mm_per_pixel", json_exact(camera.mm_per_pixel));
        json_put(figure->facts, "width", json_fine(camera.mm_per_pixel * camera.width));
        if (view->conflicts) {
            json_put(figure->facts, "conflicts", clash_list(&shoot));
        }
        add_legend(&shoot, figure->facts);
    } else {
        figure_free(figure);
        *figure = (Figure){0};
    }
    json_decref(views);
    free(shoot.showings);
    stage_free(&shoot.stage);
    return ok;
}
