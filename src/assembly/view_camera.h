// Cameras and viewpoints, to and from words and JSON.
#pragma once
#include "base/json.h"
#include "render/camera.h"
#include "render/rect.h"

typedef struct {
    const char *name; // borrowed
    Vec3 from;        // toward the camera; z is up
} Viewpoint;

// The first is the default, and the one at i is opposite the one at CORNER_COUNT - 1 - i.
enum { CORNER_COUNT = 8 };
extern const Viewpoint CORNERS[CORNER_COUNT];

// A direction, or a name such as "front". A fault is added to `err` under the name `place`.
MUST_USE bool viewpoint_parse(const char *text, const char *place, Viewpoint *viewpoint, Error *err);

// Rounds up to three significant digits, so that a camera reads plainly and is still stated exactly.
double rounded_up(double value);

json_t *camera_json(const Camera *camera);
MUST_USE bool camera_from_json(const json_t *json, Camera *camera, Error *err);
// [left, top, right, bottom]
json_t *json_rect(Rect rect);
