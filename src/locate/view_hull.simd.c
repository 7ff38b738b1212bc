// Fits a part's convex hull to a colour's tangents. It needs no drawing, so thousands of turns can be tried.
#include "geometry/least_squares.h"
#include "locate/view_evidence.h"

enum { MOST_TANGENTS = 24 * MOST_REFERENCE_VIEWS, STEPS = 12 };

// From the part's origin, in the scene's frame.
static void find_extremes(const Evidence *evidence, const Pick *pick, Vec3 *extremes) {
    Mat3 back = mat_transpose(pick->pose.rotation);
    for (int i = 0; i < evidence->tangents.count; i++) {
        extremes[i] = mat_apply(pick->pose.rotation,
                                view_model_extreme(pick->model, mat_apply(back, evidence->tangents.items[i].normal)));
    }
}

static double beyond(const Tangent *tangent, const Pick *pick, Vec3 extreme) {
    return vec_dot(tangent->normal, vec_add(extreme, pick->pose.translation)) - tangent->height;
}

// Reweighted least squares, in which falling short of a tangent always counts and passing far beyond it hardly does.
static double step(const Evidence *evidence, Pick *pick, const Vec3 *extremes, double scale, bool turning) {
    const double short_weight = 2;
    double lever = pick->model->solid->radius;
    LeastSquares shifting = {.size = 3};
    LeastSquares both = {.size = 6};
    for (int i = 0; i < evidence->tangents.count; i++) {
        const Tangent *tangent = &evidence->tangents.items[i];
        double over = beyond(tangent, pick, extremes[i]);
        double weight = over < -scale / 4 ? short_weight : tangent->trust / (1 + squared(over / scale));
        Vec3 shift = vec_scale(tangent->normal, weight);
        if (turning) {
            Vec3 turn = vec_scale(vec_cross(extremes[i], shift), 1 / lever);
            least_squares_add(&both, (double[]){shift.x, shift.y, shift.z, turn.x, turn.y, turn.z}, -over * weight);
        } else {
            least_squares_add(&shifting, shift.at, -over * weight);
        }
    }
    double twist[MOST_UNKNOWNS] = {0};
    least_squares_solve(turning ? both : shifting, 2e-3, twist);
    if (turning) {
        pick->pose = rigid_compose(rigid_from_twist(twist, pick->pose.translation, lever), pick->pose);
    } else {
        pick->pose.translation = vec_add(pick->pose.translation, vec(twist[0], twist[1], twist[2]));
    }
    return vec_length(vec(twist[0], twist[1], twist[2])) + vec_length(vec(twist[3], twist[4], twist[5]));
}

double evidence_fit_hull(const Evidence *evidence, Pick *pick, double reach, bool turning) {
    const double finest = evidence->scene->pixel + 0.01 * evidence->width;
    Vec3 extremes[MOST_TANGENTS];
    double scale = greater(reach, finest);
    for (int i = 0; i < (turning ? 2 * STEPS : STEPS); i++) {
        if (!i || turning) {
            find_extremes(evidence, pick, extremes);
        }
        view_scene_spend(evidence->scene, evidence->tangents.count / (turning || !i ? 3 : 12));
        if (step(evidence, pick, extremes, scale, turning) < finest / 8 && scale == finest) {
            break;
        }
        scale = greater(scale * (turning ? 0.7 : 0.5), finest);
    }
    double misfit = 0;
    double trust = 1e-9;
    int far_short = 0;
    for (int i = 0; i < evidence->tangents.count; i++) {
        const Tangent *tangent = &evidence->tangents.items[i];
        double over = beyond(tangent, pick, extremes[i]) / (2 * finest);
        misfit += (over < 0 ? 3 : tangent->trust) * squared(over) / (1 + squared(over));
        trust += tangent->trust;
        far_short += over * 2 * finest < -2 * finest - 0.04 * evidence->width;
    }
    return 8 * far_short > evidence->tangents.count ? INFINITY : misfit / trust;
}

Vec3 evidence_slack(const Evidence *evidence, const Pick *pick) {
    Vec3 extremes[MOST_TANGENTS];
    find_extremes(evidence, pick, extremes);
    Mat3 back = mat_transpose(pick->pose.rotation);
    Box room = {vec(0, 0, 0), vec(0, 0, 0)};
    for (int i = 0; i < evidence->tangents.count; i++) {
        const Tangent *tangent = &evidence->tangents.items[i];
        Vec3 normal = mat_apply(back, tangent->normal);
        int axis = vec_largest_axis(vec_abs(normal));
        double *end = normal.at[axis] > 0 ? &room.high.at[axis] : &room.low.at[axis];
        *end = greater(*end, beyond(tangent, pick, extremes[i]));
    }
    return vec_add(room.low, room.high);
}
