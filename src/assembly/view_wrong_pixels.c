#include "assembly/view_wrong_pixels.h"

enum { NEAR = 2 }; // the doubt about where an edge lies, in pixels

// The item in one view.
typedef struct {
    const ViewComparison *comparison;
    int colour;
    const ReferenceView *view;
    const Raster *own, *others;
} Sight;

typedef bool (*PixelTest)(const Sight *sight, int x, int y);

static bool is_covered(const Sight *sight, int x, int y) { return raster_at(sight->own, x, y)->item >= 0; }
static bool has_colour(const Sight *sight, int x, int y) { return reference_shows(sight->view, x, y) == sight->colour; }
static bool lacks_colour(const Sight *sight, int x, int y) { return !has_colour(sight, x, y); }

static bool has_crease(const Sight *sight, int x, int y) {
    const Facet *facet = raster_at(sight->own, x, y);
    const Facet *right = raster_at(sight->own, x + 1, y);
    const Facet *below = raster_at(sight->own, x, y + 1);
    return facet->item >= 0 &&
           (right->item < 0 || below->item < 0 || facets_break(facet, right, (float)x + 1, (float)y + 0.5F) ||
            facets_break(facet, below, (float)x + 0.5F, (float)y + 1));
}

// The least ratio of brightness between a pixel and those to its right and below it.
static double evenness(const Picture *picture, int x, int y) {
    double least = 1;
    for (int k = 0; k < 2 && x >= 0 && y >= 0 && x + 1 < picture->width && y + 1 < picture->height; k++) {
        int own = colour_brightness(picture_row(picture, y)[x]);
        int next = colour_brightness(picture_row(picture, y + k)[x + !k]);
        least = lesser(least, least_of(own, next) / greater(most_of(own, next), 1));
    }
    return least;
}

// A faint step may be a crease, and a strong one must be.
static bool may_be_edge(const Sight *sight, int x, int y) { return evenness(&sight->view->picture, x, y) < 0.95; }

static bool any_within(const Sight *sight, PixelTest test, int x, int y, int reach) {
    for (int dy = -reach; dy <= reach; dy++) {
        for (int dx = -reach; dx <= reach; dx++) {
            if (test(sight, x + dx, y + dy)) {
                return true;
            }
        }
    }
    return false;
}

static bool is_wrong(const Sight *sight, int x, int y) {
    int shows = reference_shows(sight->view, x, y);
    if (shows != sight->colour) { // what is not placed yet may be in front
        bool in_front = raster_nearness(sight->own, x, y) > raster_nearness(sight->others, x, y) + NEAR;
        bool behind = shows == SHOWS_BACKGROUND || (shows >= 0 && sight->comparison->owners[shows] >= 0 && in_front);
        return behind && is_covered(sight, x, y) && !any_within(sight, has_colour, x, y, 1);
    }
    if (!is_covered(sight, x, y)) {
        return !any_within(sight, is_covered, x, y, 1);
    }
    bool unseen = has_crease(sight, x, y) && !any_within(sight, may_be_edge, x, y, NEAR);
    bool undrawn = evenness(&sight->view->picture, x, y) < 0.7 && !any_within(sight, has_crease, x, y, NEAR);
    return (unseen || undrawn) && !any_within(sight, lacks_colour, x, y, NEAR);
}

bool count_wrong_pixels(const ViewComparison *comparison, int colour, const DrawItem *item, const Raster *others,
                        int *count, Error *err) {
    const References *references = comparison->references;
    for (int v = 0; v < references->views.count; v++) {
        Raster own;
        if (!raster_draw(&(Scene){item, 1, references->views.items[v].camera}, LAYER_SOLID, &own, err)) {
            return false;
        }
        Sight sight = {comparison, colour, &references->views.items[v], &own, &others[v]};
        Rect area = rect_union(own.area, references->colours.items[colour].by_view[v].rect);
        for (int y = area.top; y < area.bottom; y++) {
            for (int x = area.left; x < area.right; x++) {
                *count += is_wrong(&sight, x, y);
            }
        }
        raster_free(&own);
    }
    return true;
}
