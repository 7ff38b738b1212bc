// How much the views contradict a part at a pose.
#include "geometry/least_squares.h"
#include "locate/view_clash.h"
#include "locate/view_evidence.h"

// What one probe costs, where a miss costs 1.
#define BURIED 0.3     // another part hides it there, though that one may be at fault
#define UNPROVEN 0.08  // it goes on behind something that is not placed
#define COVERED 0.01   // it goes on behind something that is
#define MISSHADED 0.25 // its face looks another way than the pixel's brightness says

#define TONE_NOISE 0.04 // about what the facets of a round face differ by

// What one probe makes of a pick.
typedef struct {
    float cost;
    float normal[3]; // of the face that it meets, in the frame of the lights
    float tone;      // 0 if it says nothing about that face
} Verdict;

static Verdict ask(const Evidence *evidence, const Pick *pick, Mat3 back, const Probe *probe, bool lights_stay) {
    const ViewScene *scene = evidence->scene;
    Vec3 direction = mat_apply(back, probe->ray.direction);
    Hit hit = surface_cast(&pick->model->solid->surface,
                           mat_apply(back, vec_sub(probe->ray.origin, pick->pose.translation)), direction, INFINITY);
    double behind = (hit.along - probe->free) / (2 * scene->pixel);
    if (isinf(hit.along) || !probe->own) {
        return (Verdict){(float)(isinf(hit.along)           ? probe->own
                                 : probe->free == -INFINITY ? UNPROVEN
                                                            : clamped(-behind, COVERED, 1))};
    }
    Vec3 normal = vec_of_floats(hit.normal);
    normal = mat_apply(pick->pose.rotation, vec_scale(normal, vec_dot(normal, direction) > 0 ? -1 : 1));
    normal = lights_stay ? normal : mat_apply(scene->references->views.items[probe->view].camera.axes, normal);
    return (Verdict){(float)(BURIED * clamped(behind - 0.25, 0, 1)),
                     {(float)normal.x, (float)normal.y, (float)normal.z},
                     (float)probe->tone};
}

// The lights are not known, so the single one that fits best, with some ambient light, stands for them.
static void fit_light(const Verdict *verdicts, int count, double light[4]) {
    LeastSquares problem = {.size = 4};
    for (const Verdict *v = verdicts; v < verdicts + count; v++) {
        if (v->tone > 0) {
            least_squares_add(&problem, (double[]){v->normal[0], v->normal[1], v->normal[2], 1}, v->tone);
        }
    }
    double fitted[MOST_UNKNOWNS];
    least_squares_solve(problem, 1e-4, fitted);
    memcpy(light, fitted, 4 * sizeof(double));
}

static double misshading(const Verdict *verdict, const double light[4]) {
    double lit = vec_dot(vec(light[0], light[1], light[2]), vec_of_floats(verdict->normal)) + light[3];
    return verdict->tone > 0 ? clamped(fabs(lit - verdict->tone) / TONE_NOISE - 1, 0, 1) : 0;
}

double evidence_cost(const Evidence *evidence, const Pick *pick, int probes, double limit) {
    const ViewScene *scene = evidence->scene;
    // The more of a part must be hidden, the more it says if any of that is not.
    double gain =
        clamped(sqrt(pick->model->solid->area) / 2 / scene->references->colours.items[evidence->colour].size, 1, 3);
    int spots = least_of(most_of(probes / 4, 16), MODEL_SPOTS);
    double spill = gain * pick_spill(scene, pick, evidence->colour, spots, limit / gain);
    int count = least_of(probes, evidence->probes.count);
    Mat3 back = mat_transpose(pick->pose.rotation);
    Verdict verdicts[PROBES];
    double sum = 0;
    double room = lesser(limit - spill, 1);
    int asked = 0;
    // It gives up where the rest could hardly make good what the first have cost.
    for (; asked < count && room >= 0 && sum <= room * count && sum <= 1.5 * room * asked + 4; asked++) {
        verdicts[asked] = ask(evidence, pick, back, &evidence->probes.items[asked], scene->lights_stay);
        sum += verdicts[asked].cost;
    }
    view_scene_spend(scene, asked);
    if (asked == count && scene->shading > 0) {
        double light[4];
        if (!evidence->light) {
            fit_light(verdicts, count, light);
        }
        for (int i = 0; i < count; i++) {
            sum += MISSHADED * scene->shading * misshading(&verdicts[i], evidence->light ? evidence->light : light);
        }
    }
    return spill + sum / most_of(asked, 1);
}

double evidence_seen_cost(const Evidence *evidence, const Pick *pick, double limit) {
    const double per_edge = 0.03;
    double cost = evidence_cost(evidence, pick, PROBES, limit);
    return cost > limit ? cost : cost + per_edge * evidence_missing_edges(evidence, pick);
}

double evidence_full_cost(const Evidence *evidence, const Pick *pick, double limit) {
    const double per_intrusion = 0.06;
    double cost = evidence_seen_cost(evidence, pick, limit);
    return cost > limit
               ? cost
               : cost + per_intrusion * pick_intrusion(evidence->scene, pick, evidence->colour, MODEL_SPOTS / 2);
}

static void ask_all(const Evidence *evidence, const Pick *pick, bool lights_stay, Verdict *verdicts, double light[4]) {
    Mat3 back = mat_transpose(pick->pose.rotation);
    for (int i = 0; i < evidence->probes.count; i++) {
        verdicts[i] = ask(evidence, pick, back, &evidence->probes.items[i], lights_stay);
    }
    view_scene_spend(evidence->scene, evidence->probes.count);
    fit_light(verdicts, evidence->probes.count, light);
}

Evidence evidence_against(const Evidence *evidence, const Pick *pick, double light[4]) {
    const int most[2] = {16, 48}; // of those for it, and those against it
    Verdict verdicts[PROBES];
    ask_all(evidence, pick, evidence->scene->lights_stay, verdicts, light);
    Evidence few = *evidence;
    few.light = light;
    memset(&few.probes, 0, sizeof few.probes);
    int taken[2] = {0, 0};
    for (int i = 0; i < evidence->probes.count; i++) {
        bool against = verdicts[i].cost + MISSHADED * evidence->scene->shading * misshading(&verdicts[i], light) > 0.15;
        if (taken[against]++ < most[against]) {
            PUSH(few.probes, evidence->probes.items[i]);
        }
    }
    few.probes.count = taken[true] < 4 ? 0 : few.probes.count;
    return few;
}

bool evidence_holds(const Evidence *evidence, const Pick *other) {
    Verdict verdicts[PROBES];
    double light[4];
    ask_all(evidence, other, evidence->scene->lights_stay, verdicts, light);
    double against = 0;
    for (int i = 0; i < evidence->probes.count; i++) {
        const Probe *probe = &evidence->probes.items[i];
        against += probe->own ? (verdicts[i].cost >= BURIED / 2) + misshading(&verdicts[i], light) - 0.25 : 0;
    }
    return against < 0;
}

double evidence_misshaded(const Evidence *evidence, const Pick *pick, bool lights_stay) {
    Verdict verdicts[PROBES];
    double light[4];
    ask_all(evidence, pick, lights_stay, verdicts, light);
    double sum = 0;
    int count = 0;
    for (int i = 0; i < evidence->probes.count; i++) {
        sum += misshading(&verdicts[i], light);
        count += verdicts[i].tone > 0;
    }
    return sum / most_of(count, 1);
}
