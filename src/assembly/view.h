// An assembly, a part or a library as a picture, with the same facts in words. docs/pictures.md shows each kind.
#pragma once
#include "assembly/conflicts.h"
#include "assembly/view_camera.h"
#include "render/picture.h"

typedef enum { COLOUR_BY_COMPONENT, COLOUR_BY_PART, COLOUR_ALL_ALIKE } Colouring;

typedef enum {
    AIDS_NONE,
    AIDS_AXES, // the triad and the scale bar
    AIDS_AUTO, // those, and labels while there are few enough to help
    AIDS_LABELS,
} Aids;

typedef enum { ROLE_HIDDEN = 1, ROLE_GHOST = 2, ROLE_FOCUS = 4 } Role;

// Whichever side is nearer to the camera is cut away.
typedef struct {
    Vec3 normal;   // zero for no section
    Vec3 point;    // NaNs for the centre of the frame
    int component; // that the point moves with in an exploded view; -1 for none
} SectionPlane;

// Set `scale` and `size`; zero suits the rest.
typedef struct {
    Vec3 rotation_deg; // turns the model about the centre, as a pose does
    double scale;      // 1 fits the whole model at any rotation; larger is closer
    int size;
    bool perspective;
    const Vec3 *centre; // of the frame; NULL for that of the model's box
    double width;       // of the frame at scale 1, in mm; 0 to fit
    bool snug;          // fits the model as it is seen, rather than at any rotation
    Colouring colouring;
    Aids aids;
    const unsigned char *roles; // by component; may be NULL
    double explode;             // 1 doubles each component's distance from the centre
    SectionPlane section;
    const Conflicts *conflicts; // to mark; may be NULL
} View;

static inline bool has_role(const View *view, int component, Role role) {
    return view->roles && view->roles[component] & role;
}

typedef struct {
    Picture picture;
    json_t *facts; // an object, with its lists whole
} Figure;

void figure_free(Figure *figure);

// Several viewpoints give a sheet that is `size` wide. The lists are `legend`, `hidden`, `outside` and `conflicts`.
MUST_USE bool view_assembly(const Assembly *assembly, const View *view, const Viewpoint *viewpoints, int count,
                            Figure *figure, Error *err);

enum { LIBRARY_SHEET_PARTS = 25, MOST_LIBRARY_SHEET_PARTS = 64 };

// `count` parts from the entry `first`. The list is `library`, and holds only those.
MUST_USE bool view_library(Library *library, int first, int count, const View *view, Viewpoint viewpoint,
                           Figure *figure, Error *err);
// From the viewpoint and from the opposite side, with its features labelled. The list is `features`.
MUST_USE bool view_part(Library *library, int entry, const View *view, Viewpoint viewpoint, Figure *figure, Error *err);
// Front, top and right in third-angle projection, with hidden lines and dimensions, and a corner view among its aids.
// The list is `callouts`.
MUST_USE bool view_drawing(const Assembly *assembly, const View *view, Figure *figure, Error *err);
