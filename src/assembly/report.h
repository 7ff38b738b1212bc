// Geometry to and from JSON.
#pragma once
#include "base/json.h"
#include "geometry/rigid.h"

// Rounded for a report. Coordinates below the report's 0.0001 mm that are mere noise beside the others read 0.
json_t *json_vector(Vec3 v);
// As rx, ry and rz in degrees, rounded for a report.
json_t *json_rotation(Mat3 rotation);
// Rounded for a report, and to 0.0001 at the finest, so that what is only noise reads 0.
json_t *json_without_noise(double value);
// The same to 0.000001, for gaps and residuals.
json_t *json_small(double value);
// [min, max], or null if it is empty.
json_t *json_box(Box box);
// To 1e-9, for what must be exact.
json_t *json_fine(double value);
json_t *json_fine_vector(Vec3 v);
// A document's pose. Sets `pose` to what reading it back gives.
json_t *json_pose(Rigid *pose);

// False unless it is three numbers, within the limit on coordinates.
MUST_USE bool json_read_vector(json_t *json, Vec3 *v);
