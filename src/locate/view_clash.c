#include "locate/view_clash.h"

double pick_spill(const ViewScene *scene, const Pick *pick, int colour, int spots, double limit) {
    const int views = scene->references->views.count;
    double spilt = 0;
    int v = 0;
    for (; v < views && spilt <= limit * spots * views; v++) {
        const ReferenceView *view = &scene->references->views.items[v];
        Rigid to_camera = camera_relative(&view->camera, pick->pose);
        for (int i = 0; i < spots; i++) {
            Vec3 p = camera_flatten(&view->camera, rigid_apply(to_camera, pick->model->spots[i]));
            int x = (int)clamped(p.x + 1, 0, 1e6) - 1;
            int y = (int)clamped(p.y + 1, 0, 1e6) - 1;
            int shows = reference_shows(view, x, y);
            if (shows == SHOWS_BACKGROUND) {
                spilt += 1;
            } else if (shows != colour) {
                spilt += clamped((p.z - view_scene_nearness(scene, v, x, y) - 1) / 4, 0, 1);
            }
        }
    }
    view_scene_spend(scene, spots * v / 4);
    return spilt / (spots * views);
}

// Depth counts, since a screw in its tap hole overlaps by design.
double pick_intrusion_into(const ViewScene *scene, const Pick *pick, const Pick *other, int spots) {
    const Solid *solids[2] = {pick->model->solid, other->model->solid};
    double deep = scene->pixel + lesser(solids[0]->volume / solids[0]->area, solids[1]->volume / solids[1]->area);
    Rigid to_other = rigid_relative(pick->pose, other->pose);
    if (box_distance(box_moved(pick->model->box, to_other), other->model->box) > 0) {
        return 0;
    }
    double intrusion = 0;
    for (int i = 0; i < spots; i++) {
        Vec3 p = rigid_apply(to_other, pick->model->cores[i]);
        if (surface_winding(&solids[1]->surface, p)) {
            intrusion += surface_nearest(&solids[1]->surface, p, deep).distance / deep;
        }
    }
    view_scene_spend(scene, spots / 2);
    return intrusion / spots;
}

double pick_intrusion(const ViewScene *scene, const Pick *pick, int self, int spots) {
    double intrusion = 0;
    for (const Pick *other = scene->picks.items; other < scene->picks.items + scene->picks.count; other++) {
        if (other - scene->picks.items != self && pick_is_trusted(other) &&
            vec_distance2(pick->pose.translation, other->pose.translation) <
                squared(pick->model->solid->radius + other->model->solid->radius)) {
            intrusion += pick_intrusion_into(scene, pick, other, spots);
        }
    }
    return lesser(intrusion, 1);
}
