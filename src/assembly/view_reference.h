// Reference views: pictures with known cameras and a colour for each component, split into those colours. Only the
// pixels and the cameras are read, so they may come from any renderer. Immutable once read, so threads may share them.
#pragma once
#include "assembly/store.h"
#include "render/camera.h"
#include "render/picture.h"
#include "render/pixel_set.h"

#define REFERENCE_CAMERAS "cameras.json"

enum { MOST_REFERENCE_VIEWS = 32, MOST_REFERENCE_COLOURS = 1024 };
enum { SHOWS_BACKGROUND = -1, SHOWS_UNKNOWN = -2 }; // the second is a line, or a blend of two colours

typedef struct {
    char *name;
    Camera camera;
    Picture picture;
    int16_t *shows; // by pixel: a colour's index, or a constant above
    RowCounts background;
} ReferenceView;

typedef struct {
    Colour colour; // at its brightest
    PixelSet *by_view;
    int pixels, most_pixels; // in all the views, and in its best one
    bool located;            // it shows from directions enough to have a centre
    Vec3 centre;             // of what shows; else somewhere on the ray through that
    double size;             // the side of a square as large as it looks in its best view, in mm
} ReferenceColour;

typedef struct {
    ARRAY(ReferenceView) views;
    ARRAY(ReferenceColour) colours; // the largest first
    ReferenceColour everything;     // all that is not background
    double mm_per_pixel;            // the mean
} References;

MUST_USE bool references_read(Store *store, const char *folder, References *references, Error *err);
void references_free(References *references);
// From the views' pictures, finds the colours and their pixels, which it leaves unfinished.
MUST_USE bool references_segment(References *references, Error *err);

// Whether two colours, each at its brightest, could be one under different light.
bool colours_related(Colour a, Colour b);

static inline const int16_t *reference_row(const ReferenceView *view, int y) {
    return view->shows + (size_t)y * (size_t)view->picture.width;
}

static inline int reference_shows(const ReferenceView *view, int x, int y) {
    return rect_holds(picture_rect(&view->picture), x, y) ? reference_row(view, y)[x] : SHOWS_UNKNOWN;
}

// Intersection over union, for something of so many pixels.
static inline double union_share(double shared, double pixels, const ReferenceColour *colour) {
    return shared / greater(pixels + colour->pixels - shared, 1);
}
