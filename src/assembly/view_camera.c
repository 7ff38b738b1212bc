#include "assembly/view_camera.h"

#include "assembly/direction.h"
#include "assembly/report.h"
#include "base/memory.h"

#include <stdio.h>
#include <strings.h>

const Viewpoint CORNERS[CORNER_COUNT] = {
    {"+x-y+z", {{1, -1, 1}}},  {"-x-y+z", {{-1, -1, 1}}},  {"+x+y+z", {{1, 1, 1}}},  {"-x+y+z", {{-1, 1, 1}}},
    {"+x-y-z", {{1, -1, -1}}}, {"-x-y-z", {{-1, -1, -1}}}, {"+x+y-z", {{1, 1, -1}}}, {"-x+y-z", {{-1, 1, -1}}},
};

bool viewpoint_parse(const char *text, const char *place, Viewpoint *viewpoint, Error *err) {
    static const char *const names[][2] = {{"front", "-y"}, {"back", "+y"},   {"left", "-x"},   {"right", "+x"},
                                           {"top", "+z"},   {"bottom", "-z"}, {"iso", "+x-y+z"}};
    viewpoint->name = text;
    for (int i = 0; i < COUNT_OF(names); i++) {
        text = strcasecmp(text, names[i][0]) == 0 ? names[i][1] : text;
    }
    return direction_parse(text, &viewpoint->from) ||
           error_add(err,
                     "%s: expected front, back, left, right, top, bottom, iso, or a direction such as \"+x-y+z\" or "
                     "\"1,2,0.5\", got \"%.40s\"",
                     place, text);
}

double rounded_up(double value) {
    char digits[32];
    snprintf(digits, sizeof digits, "%.2e", value);
    double nearest = strtod(digits, NULL);
    if (nearest < value * (1 - 1e-12)) {
        snprintf(digits, sizeof digits, "%.2e", nearest + pow(10, floor(log10(nearest * (1 + 1e-12))) - 2));
    }
    return strtod(digits, NULL);
}

static const char *const AXIS_KEYS[] = {"right", "up", "toward"};

json_t *camera_json(const Camera *camera) {
    json_t *json = json_pack("{s:s, s:o}", "projection", camera->distance > 0 ? "perspective" : "orthographic",
                             "center", json_fine_vector(camera->centre));
    for (int k = 0; k < 3; k++) {
        json_put(json, AXIS_KEYS[k], json_fine_vector(camera->axes.row[k]));
    }
    if (camera->distance > 0) {
        json_put(json, "distance", json_exact(camera->distance));
    }
    json_put(json, "size",
             camera->width == camera->height ? json_integer(camera->width)
                                             : json_pack("[i, i]", camera->width, camera->height));
    json_put(json, "mm_per_pixel", json_exact(camera->mm_per_pixel));
    return json;
}

static bool read_vector(const json_t *json, const char *key, Vec3 *vector, Error *err) {
    return json_read_vector(json_object_get(json, key), vector) || error_set(err, "%s: expected three numbers", key);
}

static bool read_length(const json_t *json, const char *key, double *length, Error *err) {
    *length = json_number_value(json_object_get(json, key));
    return (*length >= 1e-12 && *length <= 1e12) || error_set(err, "%s: expected a positive number", key);
}

bool camera_from_json(const json_t *json, Camera *camera, Error *err) {
    *camera = (Camera){0};
    const char *projection = json_string_at(json, "projection");
    bool perspective = string_equal(projection, "perspective");
    if (!perspective && !string_equal(projection, "orthographic")) {
        return error_set(err, "projection: expected \"orthographic\" or \"perspective\"");
    }
    Mat3 axes;
    if (!read_vector(json, "center", &camera->centre, err) || !read_vector(json, AXIS_KEYS[0], &axes.row[0], err) ||
        !read_vector(json, AXIS_KEYS[1], &axes.row[1], err) || !read_vector(json, AXIS_KEYS[2], &axes.row[2], err) ||
        !read_length(json, "mm_per_pixel", &camera->mm_per_pixel, err) ||
        (perspective && !read_length(json, "distance", &camera->distance, err))) {
        return false;
    }
    camera->axes = rotation_frame(vec_unit(axes.row[2]), axes.row[0]);
    if (!(rotation_distance(camera->axes, axes) < 0.01) || vec_length(axes.row[2]) < 0.5) {
        return error_set(err, "right, up and toward must be unit vectors that form a right-handed frame");
    }
    json_t *size = json_object_get(json, "size");
    camera->width = (int)clamped(json_number_value(json_is_array(size) ? json_at(size, 0) : size), 0, 1e6);
    camera->height = (int)clamped(json_number_value(json_is_array(size) ? json_at(size, 1) : size), 0, 1e6);
    return (camera->width && camera->height) || error_set(err, "size: expected pixels, as a number or [width, height]");
}

json_t *json_rect(Rect rect) { return json_pack("[i, i, i, i]", rect.left, rect.top, rect.right, rect.bottom); }
