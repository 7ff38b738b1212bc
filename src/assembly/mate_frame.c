#include "assembly/mate_frame.h"

#include "assembly/report.h"

const char *const FRAME_KEYS[2] = {"source_frame", "target_frame"};

bool mate_frame(const json_t *edge, int end, Rigid *frame) {
    const json_t *json = json_object_get(edge, FRAME_KEYS[end]);
    json_t *x_axis = json_object_get(json, "x_axis");
    Vec3 z;
    Vec3 x = vec_axis(0);
    if (!json_read_vector(json_object_get(json, "point"), &frame->translation) ||
        !json_read_vector(json_object_get(json, "z_axis"), &z) || vec_length(z) < 1e-9 ||
        (x_axis && !json_read_vector(x_axis, &x))) {
        return false;
    }
    frame->rotation = mat_transpose(rotation_frame(vec_unit(z), x));
    return true;
}

void mate_set_frame(json_t *edge, int end, Rigid frame) {
    json_put(edge, FRAME_KEYS[end],
             json_pack("{s:o, s:o, s:o}", "point", json_fine_vector(frame.translation), "z_axis",
                       json_fine_vector(mat_column(frame.rotation, 2)), "x_axis",
                       json_fine_vector(mat_column(frame.rotation, 0))));
}

void mate_move_frame(json_t *edge, int end, Rigid motion) {
    Rigid frame;
    if (mate_frame(edge, end, &frame)) {
        mate_set_frame(edge, end, rigid_compose(motion, frame));
    }
}
