// Lays a part's visible edges on those of the views: each point of one looks across its edge for the nearest in the
// picture, as in Harris and Stennett's RAPiD tracker.
#include "geometry/least_squares.h"
#include "locate/view_evidence.h"

enum { POINTS_PER_VIEW = 72 };

// A point of an edge that the part itself does not hide.
typedef struct {
    Vec3 point;  // in the part's frame
    Vec2 across; // a unit vector in the picture; out of the part, for an outline
    int view;
    bool outline;
} Visible;

typedef ARRAY(Visible) Visibles;

static bool is_near_colour(const Evidence *evidence, int v, Vec3 at, int reach) {
    const ReferenceView *view = &evidence->scene->references->views.items[v];
    Rect rect = rect_grown(evidence->by_view[v].rect, reach);
    if (!(at.x >= rect.left && at.x < rect.right && at.y >= rect.top && at.y < rect.bottom)) {
        return false;
    }
    bool near = false;
    for (int i = 0; i < 9 && !near; i++) {
        int cell = (i + 4) % 9;
        near = reference_shows(view, (int)at.x + (cell % 3 - 1) * reach, (int)at.y + (cell / 3 - 1) * reach) ==
               evidence->colour;
    }
    return near;
}

static float dot_of(const float a[3], const float b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static void find_visible(const Evidence *evidence, const Pick *pick, int v, int reach, Visibles *found) {
    const ViewModel *model = pick->model;
    const Camera *camera = &evidence->scene->references->views.items[v].camera;
    const double pixel = camera->mm_per_pixel;
    Rigid to_camera = camera_relative(camera, pick->pose);
    Vec3 eye = rigid_apply(rigid_inverse(to_camera), vec(0, 0, camera->distance));
    Vec3 toward = to_camera.rotation.row[2];
    int end = found->count + POINTS_PER_VIEW;
    int casts = 0;
    const EdgePoint *edge = model->edges.items;
    for (; edge < model->edges.items + model->edges.count && found->count < end && casts < 5 * POINTS_PER_VIEW;
         edge++) {
        toward = camera->distance > 0 ? vec_unit(vec_sub(eye, vec_of_floats(edge->point))) : toward;
        const float way[3] = {(float)toward.x, (float)toward.y, (float)toward.z};
        bool faces[2] = {dot_of(edge->normals[0], way) > 0, dot_of(edge->normals[1], way) > 0};
        if (faces[0] + faces[1] != 1 && !(faces[0] && edge->sharp)) {
            continue;
        }
        Vec3 point = vec_of_floats(edge->point);
        Vec3 at = camera_flatten(camera, rigid_apply(to_camera, point));
        if (!is_near_colour(evidence, v, at, reach)) {
            continue;
        }
        Vec3 outward = vec_unit(vec_add(vec_of_floats(edge->normals[0]), vec_of_floats(edge->normals[1])));
        Vec3 across = vec_cross(vec_of_floats(edge->tangent), toward);
        casts++;
        if (vec_length(across) > 0.2 && isinf(surface_cast(&model->solid->surface, vec_step(point, outward, pixel / 8),
                                                           vec_scale(toward, -1), -pixel / 2)
                                                  .along)) {
            across = mat_apply(to_camera.rotation, vec_scale(across, vec_dot(across, outward) < 0 ? -1 : 1));
            across = vec_unit(vec(across.x, -across.y, 0));
            PUSH(*found, (Visible){point, {across.x, across.y}, v, faces[0] != faces[1]});
        }
    }
    view_scene_spend(evidence->scene, casts + (edge - model->edges.items) / 16);
}

static Visibles visible_edges(const Evidence *evidence, const Pick *pick, int reach) {
    Visibles found = {0};
    for (int v = 0; v < evidence->scene->references->views.count; v++) {
        if (!rect_is_empty(evidence->by_view[v].rect)) {
            find_visible(evidence, pick, v, reach, &found);
        }
    }
    return found;
}

// From 0 to 1: that the border between a pixel and the next along the axis is this edge. `near` is the edge's nearness.
static double belief(const Evidence *evidence, const Visible *edge, int x, int y, int axis, double near) {
    const ViewScene *scene = evidence->scene;
    const ReferenceView *view = &scene->references->views.items[edge->view];
    bool first = reference_shows(view, x, y) == evidence->colour;
    bool second = reference_shows(view, x + !axis, y + axis) == evidence->colour;
    if (first == second) {
        return first && view_scene_creases(scene, edge->view, x, y, axis);
    }
    if (edge->outline && first != ((axis ? edge->across.y : edge->across.x) > 0)) {
        return 0;
    }
    double other = view_scene_nearness(scene, edge->view, x + (first && !axis), y + (first && axis));
    const double barely = 0.02; // it is likely the edge of what is in front, though a steep face can seem so
    return other == INFINITY ? 0.4 : other > near + 3 ? barely : edge->outline ? 1 : other > near - 3 ? 0.5 : 0;
}

typedef struct {
    double offset; // in pixels, along the edge's `across`
    double belief; // 0 if none was found
} Match;

static Match find_match(const Evidence *evidence, const Visible *edge, Vec3 at, int reach) {
    int axis = fabs(edge->across.y) > fabs(edge->across.x);
    double steep = axis ? edge->across.y : edge->across.x;
    double line = floor(clamped(at.at[!axis], -1, 1e6));
    // Where the edge crosses the middle of that row or column.
    double place = at.at[axis] - (line + 0.5 - at.at[!axis]) * (axis ? edge->across.x : edge->across.y) / steep;
    int nearest = (int)lrint(clamped(place, -1, 1e6));
    for (int i = 0; i <= 2 * reach; i++) {
        int border = nearest + (i + 1) / 2 * ((i % 2 == 1) == (place > nearest) ? 1 : -1);
        double believed =
            belief(evidence, edge, axis ? (int)line : border - 1, axis ? border - 1 : (int)line, axis, at.z);
        if (believed > 0) {
            return (Match){(border - place) * steep, believed};
        }
    }
    return (Match){0};
}

// Returns about how far it moved, in pixels.
static double step(const Evidence *evidence, Pick *pick, const Visibles *edges, int reach, bool turning) {
    LeastSquares problem = {.size = turning ? 6 : 3};
    double lever = greater(evidence->width / 2, 2 * evidence->scene->pixel);
    for (const Visible *edge = edges->items; edge < edges->items + edges->count; edge++) {
        const Camera *camera = &evidence->scene->references->views.items[edge->view].camera;
        Vec3 point = rigid_apply(pick->pose, edge->point);
        Match match = find_match(evidence, edge, camera_project(camera, point), reach);
        if (match.belief > 0) {
            double weight = match.belief / (1 + squared(match.offset / (0.6 * reach)));
            Vec3 shift = vec_step(vec_scale(camera->axes.row[0], weight * edge->across.x), camera->axes.row[1],
                                  -weight * edge->across.y);
            Vec3 turn = vec_scale(vec_cross(vec_sub(point, evidence->centre), shift), 1 / lever);
            least_squares_add(&problem, (double[]){shift.x, shift.y, shift.z, turn.x, turn.y, turn.z},
                              weight * match.offset * camera->mm_per_pixel);
        }
    }
    view_scene_spend(evidence->scene, edges->count / 2);
    double twist[MOST_UNKNOWNS] = {0};
    least_squares_solve(problem, 2e-3, twist);
    pick->pose = rigid_compose(rigid_from_twist(twist, evidence->centre, lever), pick->pose);
    return (vec_length(vec(twist[0], twist[1], twist[2])) + vec_length(vec(twist[3], twist[4], twist[5]))) /
           evidence->scene->pixel;
}

void evidence_fit_edges(const Evidence *evidence, Pick *pick, int reach, bool turning) {
    const int most_steps = 4;
    Visibles edges = {0};
    double moved = INFINITY; // since the visible edges were found
    for (; reach; reach = reach > 2 ? (reach + 1) / 2 : reach - 1) {
        if (moved > 1.5) {
            free(edges.items);
            edges = visible_edges(evidence, pick, most_of(reach, 2));
            moved = 0;
        }
        double last = INFINITY;
        for (int i = 0; i < most_steps && last > 0.06 * reach; i++) {
            moved += last = step(evidence, pick, &edges, reach, turning);
        }
    }
    free(edges.items);
}

double evidence_missing_edges(const Evidence *evidence, const Pick *pick) {
    const int few = 8; // keeps a handful of edges from saying much
    Visibles edges = visible_edges(evidence, pick, 0);
    const double rounding = 0.07; // the mean square of the offsets that whole pixels cause
    double missing = 0;
    for (const Visible *edge = edges.items; edge < edges.items + edges.count; edge++) {
        Vec3 at = camera_project(&evidence->scene->references->views.items[edge->view].camera,
                                 rigid_apply(pick->pose, edge->point));
        Match match = find_match(evidence, edge, at, 1);
        missing += match.belief == 0 ? 1 : match.belief * (lesser(squared(match.offset), 0.5) - rounding) * 2;
    }
    free(edges.items);
    return greater(missing / (edges.count + few) + rounding / 2, 0);
}
