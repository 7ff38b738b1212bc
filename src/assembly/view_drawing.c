// A three-view drawing. Overall sizes have dimension lines; steps and holes have ordinates from the box's lowest
// corner.
#include "assembly/report.h"
#include "assembly/view_stage.h"
#include "render/aids.h"
#include "render/lettering.h"
#include "render/shade.h"
#include "render/wire.h"

#include <stdio.h>

enum { COLOUR_DIMENSION = 0x1848b0, MOST_CALLOUTS = 12, FRONT = 0, TOP = 1, RIGHT = 2, TICK = 11 };

// Each view's axes of the assembly: to the right, upward, and along the line of sight.
static const struct {
    const char *name;
    int axes[3];
    Vec3 from;
} PROJECTIONS[] = {
    {"front", {0, 2, 1}, {{0, -1, 0}}},
    {"top", {0, 1, 2}, {{0, 0, 1}}},
    {"right", {1, 2, 0}, {{1, 0, 0}}},
};

// Equal round features that are seen end on in one view.
typedef struct {
    int axis;
    char *caption;
    int count;
    Vec3 anchor; // on the first
} Callout;

typedef struct {
    Picture picture;
    Notes notes;
    int letters;
    Box box;
    Camera cameras[3];         // each spans the whole picture
    ARRAY(double) stations[3]; // along each axis, the most telling first
    ARRAY(Callout) callouts;
} Drawing;

typedef struct {
    char text[24];
} Number;

static Number number_of(const Drawing *drawing, double mm) {
    double step = pow(10, floor(log10(box_radius(drawing->box))) - 3);
    Number number;
    snprintf(number.text, sizeof number.text, "%.6g", rint(mm / step) * step + 0.0);
    return number;
}

static char *caption_of(const Drawing *drawing, const Feature *feature) {
    Number length = number_of(drawing, feature->length);
    if (feature->kind == FEATURE_CONE) {
        double widest = 2 * feature->radius + feature->length * tan(feature->half_angle);
        return string_printf("%s Ø%s × %.3g°, %s long", feature->hole ? "countersink" : "cone",
                             number_of(drawing, widest).text, 2 * feature->half_angle / DEGREE, length.text);
    }
    if (!feature_is_round(feature)) {
        return string_printf("R%s", number_of(drawing, feature->radius).text);
    }
    Number diameter = number_of(drawing, 2 * feature->radius);
    return !feature->hole                         ? string_printf("Ø%s outside, %s long", diameter.text, length.text)
           : feature->open[0] && feature->open[1] ? string_printf("Ø%s through", diameter.text)
                                                  : string_printf("Ø%s, %s deep", diameter.text, length.text);
}

static const Camera *camera_along(const Drawing *drawing, int axis) {
    return &drawing->cameras[axis == 1 ? FRONT : axis == 2 ? TOP : RIGHT];
}

static void mark_centre(Drawing *drawing, int axis, Vec3 centre, double radius) {
    Vec3 at = camera_project(camera_along(drawing, axis), centre);
    at = vec(floor(at.x) + 0.5, floor(at.y) + 0.5, 0);
    double reach = radius / drawing->cameras[0].mm_per_pixel + 5;
    picture_line(&drawing->picture, (Vec2){at.x - reach, at.y}, (Vec2){at.x + reach, at.y}, 0.5, COLOUR_DIMENSION);
    picture_line(&drawing->picture, (Vec2){at.x, at.y - reach}, (Vec2){at.x, at.y + reach}, 0.5, COLOUR_DIMENSION);
}

static void add_callout(Drawing *drawing, const Feature *feature, int axis, Vec3 anchor) {
    char *caption = caption_of(drawing, feature);
    for (int i = 0; i < drawing->callouts.count; i++) {
        Callout *callout = &drawing->callouts.items[i];
        if (callout->axis == axis && string_equal(callout->caption, caption)) {
            callout->count++;
            free(caption);
            return;
        }
    }
    PUSH(drawing->callouts, (Callout){axis, caption, 1, anchor});
}

static void note_features(Drawing *drawing, Part *part, Rigid pose) {
    const Features *features = part_features(part);
    for (int f = 0; f < features->count; f++) {
        const Feature *feature = &features->items[f];
        Vec3 along = vec_abs(mat_apply(pose.rotation, feature->direction));
        Vec3 point = rigid_apply(pose, feature->point);
        int axis = vec_largest_axis(along);
        if (along.at[axis] < 1 - 1e-6) {
            continue;
        }
        for (int k = 0; k < 3; k++) {
            if (k == axis ? feature->kind == FEATURE_PLANE : feature_is_round(feature)) {
                PUSH(drawing->stations[k], point.at[k]);
            }
        }
        if (feature_is_round(feature)) {
            mark_centre(drawing, axis, point, feature->radius);
        }
        if (feature->kind == FEATURE_CYLINDER || feature->kind == FEATURE_CONE) {
            DrawItem item = solid_item(part, pose, COLOUR_PAPER);
            Triangle face = mesh_triangle(item.mesh, feature->faces.items[feature->faces.count / 2]);
            add_callout(drawing, feature, axis, rigid_apply(item.pose, triangle_centre(&face)));
        }
    }
}

// The views sit as in third-angle projection: the top above the front, and the right beside it.
static Rect lay_out(Drawing *drawing) {
    int size = drawing->picture.width;
    double margin = lesser(6.5 * drawing->letters, size / 8.0); // for the dimensions beside each view
    Vec3 extent = box_size(drawing->box);
    double least = 0.2 * greater(extent.x, greater(extent.y, extent.z)); // keeps room for the corner view
    Vec2 span = {extent.x + greater(extent.y, least), extent.z + greater(extent.y, least)};
    double mm_per_pixel = rounded_up(greater(span.x, span.y) / (size - 3.5 * margin));
    Vec2 spare = {(size - 3.5 * margin - span.x / mm_per_pixel) / 3, (size - 3.5 * margin - span.y / mm_per_pixel) / 3};
    Vec2 front = {rint(margin + spare.x), rint(size - margin - spare.y)}; // its lower left corner
    Vec2 others = {rint(front.x + extent.x / mm_per_pixel + 1.75 * margin + spare.x),
                   rint(front.y - extent.z / mm_per_pixel - 1.75 * margin - spare.y)};
    for (int view = 0; view < 3; view++) {
        Vec2 corner = {view == RIGHT ? others.x : front.x, view == TOP ? others.y : front.y};
        Mat3 axes = camera_axes(PROJECTIONS[view].from);
        Vec3 to_centre = vec_scale(vec(size / 2.0 - corner.x, corner.y - size / 2.0, 0), mm_per_pixel);
        drawing->cameras[view] = (Camera){
            vec_add(drawing->box.low, mat_apply(mat_transpose(axes), to_centre)), axes, mm_per_pixel, 0, size, size};
    }
    int left = (int)(others.x - margin);
    int side = most_of(least_of(size - left, (int)(others.y + margin)), 1);
    return rect_moved((Rect){0, 0, side, side}, (left + size - side) / 2, (int)(others.y + margin - side) / 2);
}

static Rect rect_of_view(const Drawing *drawing, int view) {
    Vec3 low = camera_project(&drawing->cameras[view], drawing->box.low);
    Vec3 high = camera_project(&drawing->cameras[view], drawing->box.high);
    return (Rect){(int)rint(low.x), (int)rint(high.y), (int)rint(high.x), (int)rint(low.y)};
}

// False, with nothing written, if the place is taken.
static bool write_at(Drawing *drawing, Vec2 middle, const char *text, Colour colour) {
    int half = lettering_width(text, drawing->letters) / 2 + 2;
    Rect box = rect_moved((Rect){-half, -drawing->letters / 2 + 1, half, drawing->letters / 2 - 1}, (int)middle.x,
                          (int)middle.y);
    if (!notes_leave_free(&drawing->notes, box)) {
        return false;
    }
    PUSH(drawing->notes.taken, box);
    picture_fill(&drawing->picture, box, COLOUR_PAPER);
    lettering_centre(&drawing->picture, middle, text, drawing->letters, colour);
    return true;
}

// Above the view, or to its right.
static void dimension_overall(Drawing *drawing, int view, bool upright) {
    Rect r = rect_of_view(drawing, view);
    double gap = 1.2 * drawing->letters + 0.5;
    Vec2 out = {upright ? rint(gap) + 0.5 : 0.5, upright ? -0.5 : -rint(gap) - 0.5};
    Vec2 corners[2] = {{upright ? r.right : r.left, upright ? r.bottom : r.top}, {r.right, r.top}};
    Vec2 ends[2];
    for (int k = 0; k < 2; k++) {
        ends[k] = (Vec2){corners[k].x + out.x, corners[k].y + out.y};
        picture_line(&drawing->picture, (Vec2){ends[k].x - upright * (gap - 4), ends[k].y + !upright * (gap - 4)},
                     (Vec2){ends[k].x + upright * 4, ends[k].y - !upright * 4}, 1, COLOUR_DIMENSION);
    }
    picture_arrow(&drawing->picture, ends[0], ends[1], 1, COLOUR_DIMENSION);
    picture_arrow(&drawing->picture, ends[1], ends[0], 1, COLOUR_DIMENSION);
    Number number = number_of(drawing, box_size(drawing->box).at[PROJECTIONS[view].axes[upright]]);
    double aside = 4 + (upright ? lettering_width(number.text, drawing->letters) : drawing->letters) / 2.0;
    write_at(drawing,
             (Vec2){(ends[0].x + ends[1].x) / 2 + upright * aside, (ends[0].y + ends[1].y) / 2 - !upright * aside},
             number.text, COLOUR_DIMENSION);
}

// It passes behind whatever is written.
static void draw_leader(Drawing *drawing, Rect leader) {
    for (int y = leader.top; y < leader.bottom; y++) {
        for (int x = leader.left; x < leader.right; x++) {
            picture_tint(&drawing->picture, x, y, COLOUR_DIMENSION,
                         notes_leave_free(&drawing->notes, (Rect){x, y, x + 1, y + 1}) ? 256 : 0);
        }
    }
}

// Below the view, or to its left, in the nearest tier that has room.
static bool add_ordinate(Drawing *drawing, Rect view, bool upright, double pixels, const char *text) {
    int half = (upright ? lettering_width(text, drawing->letters) + 4 : drawing->letters) / 2;
    int at = (int)floor(upright ? view.bottom - pixels : view.left + pixels);
    for (int tier = 0; tier < (upright ? 2 : 3); tier++) {
        int reach = TICK + (int)(tier * (upright ? 3 : 1.3) * drawing->letters);
        Vec2 middle =
            upright ? (Vec2){view.left - reach - half, at + 0.5} : (Vec2){at + 0.5, view.bottom + reach + half};
        if (write_at(drawing, middle, text, COLOUR_DIMENSION)) {
            draw_leader(drawing, upright ? (Rect){view.left - reach, at, view.left - 3, at + 1}
                                         : (Rect){at, view.bottom + 3, at + 1, view.bottom + reach});
            return true;
        }
    }
    return false;
}

// One that finds no room, or could not be told from another, is left out.
static void add_ordinates(Drawing *drawing, int view, bool upright) {
    int axis = PROJECTIONS[view].axes[upright];
    ARRAY(double) written = {0};
    for (int i = 0; i < drawing->stations[axis].count; i++) {
        double mm = drawing->stations[axis].items[i] - drawing->box.low.at[axis];
        double pixels = mm / drawing->cameras[view].mm_per_pixel;
        bool wanted = mm > -1e-9 && drawing->stations[axis].items[i] <
                                        drawing->box.high.at[axis] + drawing->cameras[view].mm_per_pixel;
        for (int j = 0; j < written.count; j++) {
            wanted = wanted && fabs(written.items[j] - pixels) >= 3;
        }
        if (wanted &&
            add_ordinate(drawing, rect_of_view(drawing, view), upright, pixels, number_of(drawing, mm).text)) {
            PUSH(written, pixels);
        }
    }
    free(written.items);
}

static json_t *write_callouts(Drawing *drawing) {
    json_t *list = json_array();
    for (int i = 0; i < drawing->callouts.count; i++) {
        const Callout *callout = &drawing->callouts.items[i];
        char *text = callout->count > 1 ? string_printf("%d× %s", callout->count, callout->caption)
                                        : string_copy(callout->caption);
        json_push(list, json_printf("%s, along %c", text, 'x' + callout->axis));
        if (i < MOST_CALLOUTS) {
            Vec3 at = camera_project(camera_along(drawing, callout->axis), callout->anchor);
            PUSH(drawing->notes.labels, (Label){string_copy(text), {at.x, at.y}, COLOUR_DIMENSION});
        }
        free(text);
        free(callout->caption);
    }
    for (int view = 0; view < 3; view++) {
        PUSH(drawing->notes.taken, rect_grown(rect_of_view(drawing, view), 3 * drawing->letters / 2));
    }
    notes_draw_labels(&drawing->picture, &drawing->notes, drawing->letters);
    return list;
}

static json_t *annotate(Drawing *drawing) {
    json_t *views = json_array();
    for (int view = 0; view < 3; view++) {
        Rect r = rect_of_view(drawing, view);
        dimension_overall(drawing, view, view == RIGHT);
        if (view == TOP) {
            dimension_overall(drawing, view, true);
        }
        const int *axes = PROJECTIONS[view].axes;
        char *title = string_printf("%s (%c right, %c up)", PROJECTIONS[view].name, 'x' + axes[0], 'x' + axes[1]);
        write_at(drawing, (Vec2){(r.left + r.right) / 2.0, r.top - (view == RIGHT ? 1.2 : 3.3) * drawing->letters},
                 title, COLOUR_INK);
        free(title);
        add_ordinates(drawing, view, false);
        add_ordinates(drawing, view, true);
        json_push(views, json_pack("{s:s, s:o, s:o}", "from", PROJECTIONS[view].name, "box", json_rect(r), "camera",
                                   camera_json(&drawing->cameras[view])));
    }
    return views;
}

static bool draw_corner_view(Drawing *drawing, const Scene *scene, Rect corner, Error *err) {
    PUSH(drawing->notes.taken, rect_grown(corner, -rect_width(corner) / 8));
    Picture shaded;
    if (!scene_draw(scene, &shaded, NULL, err)) {
        return false;
    }
    Notes own = {0};
    aid_triad(&shaded, &scene->camera, &own);
    notes_free(&own);
    picture_paste(&drawing->picture, corner, &shaded, picture_rect(&shaded));
    free(shaded.pixels);
    return true;
}

static bool draw_views(Drawing *drawing, const Stage *stage, bool with_corner_view, Error *err) {
    Rect corner = lay_out(drawing);
    Scene scene = stage_scene(stage, CORNERS[0].from, rect_width(corner));
    if (with_corner_view && !draw_corner_view(drawing, &scene, corner, err)) {
        return false;
    }
    // The repaired surfaces, without the faces that the repair added.
    Mesh *meshes = NEW(Mesh, scene.count);
    DrawItem *items = NEW(DrawItem, scene.count);
    for (int c = 0; c < scene.count; c++) {
        Part *part = component_part(stage->assembly, c);
        items[c] = solid_item(part, component_pose(stage->assembly, c), COLOUR_PAPER);
        meshes[c] = *items[c].mesh;
        meshes[c].faces.count = part_solid(part)->shells.given_faces;
        items[c].mesh = &meshes[c];
        items[c].layer = scene.items[c].layer == LAYER_NONE ? LAYER_NONE : LAYER_SOLID;
    }
    bool ok = true;
    for (int view = 0; ok && view < 3; view++) {
        ok = wire_draw(&(Scene){items, scene.count, drawing->cameras[view]}, &drawing->picture, err);
    }
    free(items);
    free(meshes);
    return ok;
}

bool view_drawing(const Assembly *assembly, const View *given, Figure *figure, Error *err) {
    View view = {.scale = 1, .size = given->size, .colouring = given->colouring, .roles = given->roles};
    Drawing drawing = {.letters = lettering_size(view.size), .box = box_empty()};
    IntArray shown = {0};
    for (int c = 0; c < assembly->components.count; c++) {
        if (!has_role(&view, c, ROLE_HIDDEN)) {
            drawing.box = box_union(drawing.box, component_box(assembly, c));
            PUSH(shown, c);
        }
    }
    bool single = shown.count == 1; // an assembly's features are too many to dimension
    bool ok =
        (shown.count || error_set(err, "sheet: there is nothing to draw; place a component, or give library_id")) &&
        assembly_prepare(assembly, NEED_SOLID, NULL, err);
    if (ok) {
        view.colouring = single ? COLOUR_ALL_ALIKE : view.colouring;
        drawing.picture = picture_blank(view.size, view.size);
        Stage stage = stage_create(assembly, &view);
        ok = draw_views(&drawing, &stage, given->aids != AIDS_NONE, err);
        stage_free(&stage);
    }
    for (int k = 0; ok && single && k < 3; k++) {
        PUSH(drawing.stations[k], drawing.box.low.at[k]);
    }
    if (ok && single) {
        note_features(&drawing, component_part(assembly, shown.items[0]), component_pose(assembly, shown.items[0]));
    }
    if (ok) {
        write_at(&drawing, (Vec2){view.size / 2.0, view.size - 0.7 * drawing.letters},
                 single ? "In mm. Ordinates run from the lowest corner." : "In mm.", COLOUR_INK);
        json_t *views = annotate(&drawing);
        json_t *callouts = write_callouts(&drawing);
        *figure =
            (Figure){drawing.picture, json_pack("{s:o, s:f, s:o, s:o, s:o}", "views", views, "mm_per_pixel",
                                                drawing.cameras[0].mm_per_pixel, "bounds", json_box(drawing.box),
                                                "size", json_vector(box_size(drawing.box)), "callouts", callouts)};
    } else {
        free(drawing.picture.pixels);
    }
    for (int k = 0; k < 3; k++) {
        free(drawing.stations[k].items);
    }
    free(drawing.callouts.items);
    notes_free(&drawing.notes);
    free(shown.items);
    return ok;
}
