#include "assembly/report.h"

#include "geometry/mesh_file.h"

json_t *json_vector(Vec3 v) {
    double noise = lesser(5e-5, 1e-5 * vec_length(v));
    json_t *array = json_array();
    for (int k = 0; k < 3; k++) {
        json_push(array, json_rounded(fabs(v.at[k]) < noise ? 0 : v.at[k]));
    }
    return array;
}

json_t *json_rotation(Mat3 rotation) {
    Vec3 r = rotation_to_degrees(rotation);
    if (90 - fabs(r.y) < 5e-5) { // ry reads 90, where noise alone shares one turn out between rx and rz
        r = vec(remainder(r.x - copysign(1, r.y) * r.z, 360), r.y, 0);
    }
    return json_vector(r);
}

json_t *json_without_noise(double value) { return json_rounded(rounded_to(value, 1e4)); }

json_t *json_small(double value) { return json_rounded(rounded_to(value, 1e6)); }

json_t *json_box(Box box) {
    return box_is_empty(box) ? json_null() : json_pack("[o, o]", json_vector(box.low), json_vector(box.high));
}

static double fine(double value) { return fabs(value) < 1e6 ? rounded_to(value, 1e9) : value; }

json_t *json_fine(double value) { return json_exact(fine(value)); }

json_t *json_fine_vector(Vec3 v) { return json_pack("[o, o, o]", json_fine(v.x), json_fine(v.y), json_fine(v.z)); }

json_t *json_pose(Rigid *pose) {
    Vec3 p = pose->translation;
    Vec3 r = rotation_to_degrees(pose->rotation);
    for (int k = 0; k < 3; k++) {
        p.at[k] = fine(p.at[k]);
        r.at[k] = fine(r.at[k]) == -180 ? 180 : fine(r.at[k]);
    }
    *pose = (Rigid){rotation_from_degrees(r), p};
    return json_pack("{s:{s:o, s:o, s:o}, s:{s:o, s:o, s:o}}", "position", "x", json_exact(p.x), "y", json_exact(p.y),
                     "z", json_exact(p.z), "orientation", "rx", json_exact(r.x), "ry", json_exact(r.y), "rz",
                     json_exact(r.z));
}

bool json_read_vector(json_t *json, Vec3 *v) {
    return json_unpack(json, "[FFF!]", &v->x, &v->y, &v->z) == 0 && vec_length(*v) <= MAX_COORDINATE;
}
