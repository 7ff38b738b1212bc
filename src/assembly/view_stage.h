// An assembly laid out for drawing, which serves every viewpoint of one call.
#pragma once
#include "assembly/view.h"
#include "render/scene.h"

typedef struct {
    const NearPair *pair;
    Mesh region; // in the frame of b's part
} Clash;

typedef struct {
    const Assembly *assembly;
    const View *view;
    ARRAY(DrawItem) items; // the components in their order, then the clashes
    Vec3 *offsets;         // by component: how far the explosion moved it
    ARRAY(Clash) clashes;  // the deepest first
    Vec3 centre;           // of the frame
    double radius;         // about the centre, of what is framed
    double reach;          // and of all that is drawn
} Stage;

// Borrows both. It fills the assembly's caches, so it is not for two threads at once.
Stage stage_create(const Assembly *assembly, const View *view);
void stage_free(Stage *stage);

// Borrows the stage's items.
Scene stage_scene(const Stage *stage, Vec3 from, int size);

// A component as it is ordinarily drawn.
DrawItem part_item(Part *part, Rigid pose, Colour colour);
// The same from its repaired surface, which is closed and wound outward.
DrawItem solid_item(Part *part, Rigid pose, Colour colour);
