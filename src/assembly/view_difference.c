// The picture of a comparison.
#include "assembly/view_compare.h"
#include "base/parallel.h"
#include "render/aids.h"
#include "render/lettering.h"
#include "render/shade.h"

enum { CELL = 448, KEY_HEIGHT = 24, LETTERS = 16, ROWS = 2 };

typedef enum { AGREES, MISSING, EXTRA, SWAPPED, VERDICTS } Verdict;

static const struct {
    Colour colour;
    const char *meaning;
} KEY[VERDICTS] = {
    {0xdcdcdc, "agrees"},
    {0x2060f0, "only in the reference"},
    {0xf02020, "only in the prediction"},
    {0xffb000, "another component"},
};

typedef struct {
    Rect subject; // what there is to see
    int differing;
} Look;

static Verdict verdict_at(const ViewComparison *comparison, int shows, int component) {
    return shows == SHOWS_UNKNOWN || (shows < 0 && component < 0) ? AGREES
           : component < 0                                        ? MISSING
           : shows < 0                                            ? EXTRA
           : comparison->matches[component].colour == shows       ? AGREES
                                                                  : SWAPPED;
}

typedef struct {
    const ViewComparison *comparison;
    int focus;
    Look looks[MOST_REFERENCE_VIEWS];
} Survey;

static void survey_view(void *context, int v) {
    Survey *survey = context;
    const ViewComparison *comparison = survey->comparison;
    const ReferenceView *view = &comparison->references->views.items[v];
    const Raster *raster = &comparison->as_is.rasters[v];
    const int focus = survey->focus;
    int colour = focus >= 0 ? comparison->matches[focus].colour : -1;
    Rect area = rect_union(raster->area, comparison->references->everything.by_view[v].rect);
    Look look = {0};
    int pixels = 0;
    for (int y = area.top; y < area.bottom; y++) {
        Rect span = {area.right, y, area.left, y + 1};
        for (int x = area.left; x < area.right; x++) {
            int shows = reference_row(view, y)[x];
            int component = raster_at(raster, x, y)->item;
            if (focus >= 0 ? component == focus || (shows >= 0 && shows == colour) : shows >= 0 || component >= 0) {
                span.left = least_of(span.left, x);
                span.right = x + 1;
                look.differing += verdict_at(comparison, shows, component) != AGREES;
                pixels++;
            }
        }
        look.subject = rect_union(look.subject, span);
    }
    look.differing += focus >= 0 ? pixels / 8 : 0; // where little differs, the view that shows most of it
    survey->looks[v] = look;
}

// The prediction's outlines stay, faintly, so that a difference can be placed.
static Picture difference_of(const ViewComparison *comparison, const ReferenceView *view, const Raster *raster,
                             const Picture *predicted) {
    Picture picture = picture_blank(view->picture.width, view->picture.height);
    for (int y = 0; y < picture.height; y++) {
        for (int x = 0; x < picture.width; x++) {
            int component = raster_at(raster, x, y)->item;
            Verdict verdict = verdict_at(comparison, reference_shows(view, x, y), component);
            picture_row(&picture, y)[x] = verdict != AGREES                            ? KEY[verdict].colour
                                          : picture_row(predicted, y)[x] == COLOUR_INK ? COLOUR_FAINT
                                          : component >= 0                             ? KEY[AGREES].colour
                                                                                       : COLOUR_PAPER;
        }
    }
    return picture;
}

static void draw_row(const ViewComparison *comparison, const DrawItem *items, int v, const Look *look, double room,
                     int row, Picture *sheet) {
    const ReferenceView *view = &comparison->references->views.items[v];
    const Raster *raster = &comparison->as_is.rasters[v];
    Rect subject = rect_is_empty(look->subject) ? picture_rect(&view->picture) : look->subject;
    int side = most_of((int)(room * most_of(rect_width(subject), rect_height(subject))), CELL / 8);
    Rect crop = rect_moved((Rect){0, 0, side, side}, (subject.left + subject.right - side) / 2,
                           (subject.top + subject.bottom - side) / 2 - side / 40);
    Picture predicted = raster_shade(raster, &(Scene){items, comparison->assembly->components.count, view->camera});
    Picture difference = difference_of(comparison, view, raster, &predicted);
    const Picture *sources[] = {&view->picture, &predicted, &difference};
    Camera camera = view->camera;
    camera.mm_per_pixel *= (double)side / CELL;
    for (int column = 0; column < COUNT_OF(sources); column++) {
        Picture cell = picture_blank(CELL, CELL);
        picture_paste(&cell, picture_rect(&cell), sources[column], crop);
        Notes notes = {0};
        char *title = string_printf("reference, view %d: %s", v + 1, view->name);
        aid_title(&cell, column == 0 ? title : column == 1 ? "prediction" : "difference", &notes);
        if (column == 2) {
            aid_triad(&cell, &camera, &notes);
            aid_scale_bar(&cell, &camera, &notes);
        }
        picture_frame(&cell, (Rect){-1, -1, CELL, CELL}, COLOUR_FAINT);
        picture_paste(sheet, rect_moved(picture_rect(&cell), column * CELL, row * CELL), &cell, picture_rect(&cell));
        free(title);
        notes_free(&notes);
        free(cell.pixels);
    }
    free(predicted.pixels);
    free(difference.pixels);
}

static void draw_key(Picture *sheet) {
    int top = sheet->height - KEY_HEIGHT + 4;
    for (int verdict = 0, x = 8; verdict < VERDICTS; verdict++) {
        picture_fill(sheet, (Rect){x, top, x + LETTERS, top + LETTERS}, KEY[verdict].colour);
        lettering_draw(sheet, x + LETTERS + 5, top, KEY[verdict].meaning, LETTERS, COLOUR_INK);
        x += 3 * LETTERS + lettering_width(KEY[verdict].meaning, LETTERS);
    }
}

Picture comparison_picture(const ViewComparison *comparison, int view, int focus, json_t *result) {
    const References *references = comparison->references;
    int count = comparison->assembly->components.count;
    DrawItem *items = memory_copy(comparison->items, (size_t)count, sizeof(DrawItem));
    for (int c = 0; c < count; c++) { // in the reference's colours, and grey where it has none
        int colour = comparison->matches[c].colour;
        items[c].colour = colour >= 0 ? references->colours.items[colour].colour : 0xb4b4b4;
    }
    Survey survey = {comparison, focus};
    parallel_for(references->views.count, survey_view, &survey);
    Ranked order[MOST_REFERENCE_VIEWS];
    int looked = 0;
    for (int v = 0; v < references->views.count; v++) {
        if (view < 0 || v == view) {
            order[looked++] = (Ranked){-survey.looks[v].differing, v};
        }
    }
    ranked_sort(order, looked);
    Picture picture = picture_blank(3 * CELL, least_of(looked, ROWS) * CELL + KEY_HEIGHT);
    json_t *pictured = json_array();
    for (int row = 0; row < least_of(looked, ROWS); row++) {
        int v = order[row].index;
        draw_row(comparison, items, v, &survey.looks[v], focus >= 0 ? 1.6 : 1.12, row, &picture);
        json_push(pictured, json_integer(v + 1));
    }
    draw_key(&picture);
    json_put(result, "pictured_views", pictured);
    free(items);
    return picture;
}
