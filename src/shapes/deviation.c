// Colours go by the pixel, not by the face, since one large triangle can run from a right place to a wrong one.
#include "shapes/deviation.h"

#include "assembly/view_stage.h"
#include "geometry/furthest.h"
#include "render/aids.h"
#include "render/lettering.h"
#include "render/shade.h"
#include "render/sheet.h"

enum { BANDS = 4, LABELLED = 6, ROWS_AT_ONCE = 16, COLOUR_RIGHT = 0xe6e6e0 };

// From the most missing to the most extra.
static const Colour COLOURS[2 * BANDS + 1] = {0x1838c8, 0x2f6ee8, 0x58a4f8, 0x9cd8ff, COLOUR_RIGHT,
                                              0xffd878, 0xffa040, 0xf86028, 0xd81018};

typedef struct {
    const Differences *differences;
    int side;
    Camera camera;
    Raster raster;
    Picture picture;
    signed char *bands; // by pixel
} Panel;

static double band_width(const Differences *differences) {
    return greater(differences->fit.hausdorff.furthest.distance, differences->fit.pairing.tolerance) / BANDS;
}

static Vec3 point_at(const Panel *panel, int x, int y) {
    Ray ray = camera_ray(&panel->camera, (Vec2){x + 0.5, y + 0.5});
    return vec_step(ray.origin, ray.direction, -raster_nearness(&panel->raster, x, y) * panel->camera.mm_per_pixel);
}

// The last point that was looked up, which speaks for those near it.
typedef struct {
    Vec3 point;
    double holds; // how far about it the band stays the same
    int band, face;
} Recent;

static int band_at(const Panel *panel, Vec3 p, Rigid to_own, Recent *recent) {
    const Pairing *pairing = &panel->differences->fit.pairing;
    const Shape *other = pairing->of[!panel->side];
    Vec3 own = rigid_apply(to_own, p);
    Vec3 across = rigid_apply(pairing->across[panel->side], own);
    if (vec_distance(across, recent->point) < recent->holds) {
        return recent->band;
    }
    // Depths in a picture are floats, and err by a share of a pixel.
    double tolerance = pairing->tolerance + 0.02 * panel->camera.mm_per_pixel;
    double at_most = recent->face < 0 ? INFINITY : distance_to_face(other->surface, recent->face, across);
    if (at_most <= tolerance) {
        return 0;
    }
    Nearest nearest = surface_nearest_within(other->surface, across, at_most);
    *recent = (Recent){across, .face = nearest.face};
    if (!pairing_excuses(pairing, panel->side, own, nearest.distance, tolerance)) {
        double width = band_width(panel->differences);
        double band = clamped(ceil(nearest.distance / width - 1e-3), 1, BANDS);
        bool inside = other->has_inside && surface_winding(&other->solid->surface, across) > 0;
        recent->band = (int)(inside == (panel->side == CANDIDATE) ? -band : band);
        recent->holds = lesser(band < BANDS ? band * width - nearest.distance : INFINITY,
                               nearest.distance - greater((band - 1) * width, tolerance + pairing_most_sag(pairing)));
    }
    return recent->band;
}

static void paint_rows(void *context, int index) {
    Panel *panel = context;
    Rigid to_own = rigid_inverse(pairing_to_report(&panel->differences->fit.pairing, panel->side));
    Rect area = rect_common(panel->raster.area,
                            (Rect){0, index * ROWS_AT_ONCE, panel->picture.width, (index + 1) * ROWS_AT_ONCE});
    Recent recent = {.face = -1};
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++) {
            if (raster_at(&panel->raster, x, y)->item >= 0) {
                int band = panel->differences->match ? 0 : band_at(panel, point_at(panel, x, y), to_own, &recent);
                Colour *pixel = &picture_row(&panel->picture, y)[x];
                int light = colour_brightness(*pixel);
                // Faces are shaded half as deeply as usual, so that they keep the key's colours. Lines stay dark.
                *pixel = colour_mix(0, COLOURS[BANDS + band], light < 128 ? light : 128 + light / 2);
                panel->bands[y * panel->picture.width + x] = (signed char)band;
            }
        }
    }
}

// At the pixel that shows the lump's colour nearest to its centroid.
static void label_lump(const Panel *panel, int index, Notes *notes) {
    const Lump *lump = &panel->differences->lumps.items[index];
    Box box = box_grown(lump->box, panel->camera.mm_per_pixel / 2);
    Vec3 middle = camera_project(&panel->camera, lump->centroid);
    Rect area = panel->raster.area;
    Vec2 anchor = {0};
    double least = INFINITY;
    for (int y = area.top; y < area.bottom; y++) {
        for (int x = area.left; x < area.right; x++) {
            double off = squared(x - middle.x) + squared(y - middle.y);
            if (panel->bands[y * panel->picture.width + x] * (lump->missing ? -1 : 1) > 0 && off < least &&
                box_holds(box, point_at(panel, x, y))) {
                least = off;
                anchor = (Vec2){x + 0.5, y + 0.5};
            }
        }
    }
    if (least < INFINITY) {
        PUSH(notes->labels, (Label){string_printf("#%d %s", index + 1, lump->missing ? "missing" : "extra"), anchor,
                                    COLOURS[lump->missing ? 0 : 2 * BANDS]});
    }
}

// One scale serves every panel.
static Camera camera_for(const Differences *differences, Vec3 from, int size) {
    const double border = 1.2;
    Camera camera = {.axes = camera_axes(from), .width = size, .height = size};
    Box box = box_union(differences->boxes[0], differences->boxes[1]);
    Vec3 seen = box_size(box_moved(box, (Rigid){camera.axes}));
    camera.centre = box_centre(box);
    camera.mm_per_pixel = border * greater(seen.x, seen.y) / size;
    return camera;
}

static bool draw_panel(Panel *panel, const char *title, Error *err) {
    const Pairing *pairing = &panel->differences->fit.pairing;
    const Shape *shape = pairing->of[panel->side];
    DrawItem item = {shape->surface->mesh, pairing_to_report(pairing, panel->side), COLOUR_PAPER};
    Scene scene = {&item, 1, panel->camera};
    bool ok = raster_draw(&scene, LAYER_SOLID, &panel->raster, err);
    if (ok) {
        panel->picture = raster_shade(&panel->raster, &scene);
        panel->bands = NEW(signed char, panel->picture.width * panel->picture.height);
        pairing_for(pairing, "drawing", (panel->picture.height + ROWS_AT_ONCE - 1) / ROWS_AT_ONCE, paint_rows, panel);
        Notes notes = {0};
        aid_title(&panel->picture, title, &notes);
        aid_triad(&panel->picture, &panel->camera, &notes);
        aid_scale_bar(&panel->picture, &panel->camera, &notes);
        for (int i = 0; i < LABELLED && i < panel->differences->lumps.count; i++) {
            label_lump(panel, i, &notes);
        }
        notes_draw_labels(&panel->picture, &notes, lettering_size(2 * panel->picture.width));
        notes_free(&notes);
        free(panel->bands);
    }
    raster_free(&panel->raster);
    return ok;
}

static void draw_key(Picture *picture, Rect room, double width) {
    int size = lettering_size(picture->width) + 2;
    int step = rect_width(room) / (2 * BANDS + 3);
    int left = (rect_width(room) - step * (2 * BANDS + 1)) / 2;
    int top = room.top + size + 6;
    for (int i = 0; i <= 2 * BANDS; i++, left += step) {
        picture_fill(picture, (Rect){left, top, left + step, top + size}, COLOURS[i]);
        char *text = i == BANDS ? string_copy("right") : string_printf("%.3g", abs(i - BANDS) * width);
        lettering_centre(picture, (Vec2){left + step / 2.0, top + 1.6 * size}, text, size, COLOUR_INK);
        free(text);
        if (abs(i - BANDS) == BANDS - 1) {
            lettering_centre(picture, (Vec2){left + (i < BANDS ? step : 0), top - 0.6 * size},
                             i < BANDS ? "missing, mm at most" : "extra, mm at most", size, COLOUR_INK);
        }
    }
}

bool deviation_draw(const Differences *differences, const char *note, int width, Picture *picture, Error *err) {
    Sheet sheet = sheet_create(4, width);
    bool ok = true;
    for (int i = 0; ok && i < 4; i++) {
        Viewpoint viewpoint = CORNERS[i % 2 ? CORNER_COUNT - 1 : 0];
        Panel panel = {differences, i / 2, camera_for(differences, viewpoint.from, sheet.cell)};
        char *title = string_printf("%s%s from %s", SIDE_NAMES[panel.side], panel.side == CANDIDATE && note ? note : "",
                                    viewpoint.name);
        ok = draw_panel(&panel, title, err);
        if (ok) {
            sheet_put(&sheet, i, panel.picture);
        }
        free(title);
    }
    if (ok) {
        Rect panels = picture_rect(&sheet.picture);
        *picture = picture_blank(panels.right, panels.bottom + 4 * lettering_size(panels.right) + 12);
        picture_paste(picture, panels, &sheet.picture, panels);
        draw_key(picture, (Rect){0, panels.bottom, picture->width, picture->height}, band_width(differences));
    }
    free(sheet.picture.pixels);
    return ok;
}
