// Four tangents at a time. Sums still run over them in order, so the width of the vectors changes no bit.
#include "locate/view_hull.h"
#include "geometry/least_squares.h"
#include "geometry/simd.h"

enum { STEPS = 12 };

typedef float Float4 __attribute__((vector_size(16)));
typedef int Int4 __attribute__((vector_size(16)));
typedef int64_t Mask4 __attribute__((vector_size(32)));

SIMD_INLINE Double4 splat4(double v) { return (Double4){v, v, v, v}; }
SIMD_INLINE Double4 abs4(Double4 a) { return (Double4)((Mask4)a & INT64_MAX); }

SIMD_INLINE Double4 select4(Mask4 mask, Double4 a, Double4 b) {
#ifdef __AVX2__
    return _mm256_blendv_pd(b, a, (Double4)mask);
#else
    return (Double4)((mask & (Mask4)a) | (~mask & (Mask4)b));
#endif
}

SIMD_INLINE Double4 widened(Float4 a) {
#ifdef __AVX2__
    return _mm256_cvtps_pd(a);
#else
    return __builtin_convertvector(a, Double4);
#endif
}

SIMD_INLINE Double4 vec4_dot(Vec4 a, Vec4 b) { return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2]; }
SIMD_INLINE Vec4 vec4_splat(Vec3 p) { return (Vec4){{splat4(p.x), splat4(p.y), splat4(p.z)}}; }

SIMD_INLINE Vec4 vec4_turned(const Mat3 *turn, Vec4 v) {
    return (Vec4){{vec4_dot(vec4_splat(turn->row[0]), v), vec4_dot(vec4_splat(turn->row[1]), v),
                   vec4_dot(vec4_splat(turn->row[2]), v)}};
}

SIMD_INLINE int packs_of(const Evidence *evidence) { return (evidence->tangent_count + 3) / 4; }

// For each direction, the first node of the cell of the model's `extremes` that it passes through.
SIMD_INLINE Int4 cells_toward(Vec4 way) {
    Double4 x = abs4(way.at[0]);
    Double4 y = abs4(way.at[1]);
    Double4 z = abs4(way.at[2]);
    Mask4 along_x = (x >= y) & (x >= z);
    Mask4 along_y = y >= z;
    Double4 from_axis[3];
    for (int k = 0; k < 3; k++) {
        from_axis[k] = select4(along_x, way.at[k], select4(along_y, way.at[(k + 1) % 3], way.at[(k + 2) % 3]));
    }
    Double4 scale = HULL_CELLS / 2.0 * (1 - 1e-9) / from_axis[0];
    Double4 side =
        select4(along_x, splat4(0), select4(along_y, splat4(2), splat4(4))) + select4(scale < 0, splat4(1), splat4(0));
    Int4 i = __builtin_convertvector(from_axis[1] * scale + HULL_CELLS / 2.0, Int4);
    Int4 j = __builtin_convertvector(from_axis[2] * scale + HULL_CELLS / 2.0, Int4);
    return (__builtin_convertvector(side, Int4) * HULL_NODES + i) * HULL_NODES + j;
}

SIMD_INLINE Vec4 points_at(const ViewModel *model, const int cells[4], int offset) {
    Float4 p[4];
    for (int lane = 0; lane < 4; lane++) {
        memcpy(&p[lane], model->extremes[cells[lane] + offset], sizeof(Float4));
    }
    Float4 xy[2] = {__builtin_shufflevector(p[0], p[1], 0, 4, 1, 5), __builtin_shufflevector(p[2], p[3], 0, 4, 1, 5)};
    Float4 z[2] = {__builtin_shufflevector(p[0], p[1], 2, 6, 3, 7), __builtin_shufflevector(p[2], p[3], 2, 6, 3, 7)};
    return (Vec4){{widened(__builtin_shufflevector(xy[0], xy[1], 0, 1, 4, 5)),
                   widened(__builtin_shufflevector(xy[0], xy[1], 2, 3, 6, 7)),
                   widened(__builtin_shufflevector(z[0], z[1], 0, 1, 4, 5))}};
}

// The best of the cell's four corners is right to within about 0.3% of the part's size.
static void find_extremes(const Evidence *evidence, const Pick *pick, Extremes *extremes) {
    const Mat3 turn = pick->pose.rotation;
    if (extremes->model == pick->model && rigid_equal((Rigid){extremes->rotation}, (Rigid){turn})) {
        return;
    }
    extremes->model = pick->model;
    extremes->rotation = turn;
    const Mat3 back = mat_transpose(turn);
    const int packs = packs_of(evidence);
    int cells[MOST_TANGENTS / 4][4];
    for (int i = 0; i < packs; i++) { // a loop of its own, so that no lookup waits for a division
        extremes->points[i] = vec4_turned(&back, evidence->tangents[i].normal);
        Int4 found = cells_toward(extremes->points[i]);
        memcpy(cells[i], &found, sizeof found);
    }
    for (int i = 0; i < packs; i++) {
        const Vec4 way = extremes->points[i];
        Vec4 best = points_at(pick->model, cells[i], 0);
        Double4 most = vec4_dot(best, way);
        for (int corner = 1; corner < 4; corner++) {
            Vec4 p = points_at(pick->model, cells[i], corner / 2 * HULL_NODES + corner % 2);
            Double4 height = vec4_dot(p, way);
            Mask4 farther = height > most;
            most = select4(farther, height, most);
            for (int k = 0; k < 3; k++) {
                best.at[k] = select4(farther, p.at[k], best.at[k]);
            }
        }
        extremes->points[i] = vec4_turned(&turn, best);
    }
}

// How far the part reaches past each tangent.
SIMD_INLINE Double4 beyond(const Tangents *tangents, Vec4 extreme, Vec3 shift) {
    Vec4 point = {{extreme.at[0] + shift.x, extreme.at[1] + shift.y, extreme.at[2] + shift.z}};
    return vec4_dot(tangents->normal, point) - tangents->height;
}

// From four columns to four rows.
SIMD_INLINE void transpose(Double4 a, Double4 b, Double4 c, Double4 d, Double4 rows[4]) {
    Double4 even[2] = {__builtin_shufflevector(a, b, 0, 4, 2, 6), __builtin_shufflevector(c, d, 0, 4, 2, 6)};
    Double4 odd[2] = {__builtin_shufflevector(a, b, 1, 5, 3, 7), __builtin_shufflevector(c, d, 1, 5, 3, 7)};
    rows[0] = __builtin_shufflevector(even[0], even[1], 0, 1, 4, 5);
    rows[1] = __builtin_shufflevector(odd[0], odd[1], 0, 1, 4, 5);
    rows[2] = __builtin_shufflevector(even[0], even[1], 2, 3, 6, 7);
    rows[3] = __builtin_shufflevector(odd[0], odd[1], 2, 3, 6, 7);
}

// Each tangent has a row for the shift, which ends with its right side, and one for the turn.
SIMD_INLINE LeastSquares sum_rows(const Double4 *shifts, const Double4 *turns, int count, bool turning) {
    Double4 sums[3][3] = {0}; // shift by shift, turn by shift, and turn by turn
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < 3; k++) {
            sums[0][k] += ((const double *)&shifts[i])[k] * shifts[i];
            if (turning) {
                sums[1][k] += ((const double *)&turns[i])[k] * shifts[i];
                sums[2][k] += ((const double *)&turns[i])[k] * turns[i];
            }
        }
    }
    LeastSquares problem = {.size = turning ? 6 : 3};
    for (int k = 0; k < 3; k++) {
        for (int j = 0; j < 3; j++) {
            problem.matrix[k][j] = sums[0][k][j];
            problem.matrix[3 + k][j] = sums[1][k][j];
            problem.matrix[3 + k][3 + j] = sums[2][k][j];
        }
        problem.right[k] = sums[0][k][3];
        problem.right[3 + k] = sums[1][k][3];
    }
    return problem;
}

// Reweighted least squares, in which falling short of a tangent always counts and passing far beyond it hardly does.
SIMD_INLINE double step(const Evidence *evidence, Pick *pick, const Extremes *extremes, double scale, bool turning) {
    const double short_weight = 2;
    const double lever = pick->model->solid->radius;
    const Vec3 origin = pick->pose.translation;
    Double4 shifts[MOST_TANGENTS];
    Double4 turns[MOST_TANGENTS];
    for (int i = 0, packs = packs_of(evidence); i < packs; i++) {
        const Tangents *tangents = &evidence->tangents[i];
        const Double4 *p = extremes->points[i].at;
        Double4 over = beyond(tangents, extremes->points[i], origin);
        Double4 scales = over / scale;
        Double4 weight = select4(over < -scale / 4, splat4(short_weight), tangents->trust / (1 + scales * scales));
        Double4 x = tangents->normal.at[0] * weight;
        Double4 y = tangents->normal.at[1] * weight;
        Double4 z = tangents->normal.at[2] * weight;
        transpose(x, y, z, -over * weight, &shifts[4L * i]);
        if (turning) {
            transpose((p[1] * z - p[2] * y) * (1 / lever), (p[2] * x - p[0] * z) * (1 / lever),
                      (p[0] * y - p[1] * x) * (1 / lever), splat4(0), &turns[4L * i]);
        }
    }
    double twist[MOST_UNKNOWNS] = {0};
    least_squares_solve(sum_rows(shifts, turns, evidence->tangent_count, turning), 2e-3, twist);
    if (turning) {
        pick->pose = rigid_compose(rigid_from_twist(twist, origin, lever), pick->pose);
    } else {
        pick->pose.translation = vec_add(origin, vec(twist[0], twist[1], twist[2]));
    }
    return vec_length(vec(twist[0], twist[1], twist[2])) + vec_length(vec(twist[3], twist[4], twist[5]));
}

static double misfit_of(const Evidence *evidence, const Pick *pick, const Extremes *extremes, double finest) {
    double misfit = 0;
    double trust = 1e-9;
    int far_short = 0;
    for (int i = 0; i < packs_of(evidence); i++) {
        const Tangents *tangents = &evidence->tangents[i];
        Double4 over = beyond(tangents, extremes->points[i], pick->pose.translation) / (2 * finest);
        Double4 cost = select4(over < 0, splat4(3), tangents->trust) * (over * over) / (1 + over * over);
        Mask4 is_far_short = over * 2 * finest < -2 * finest - 0.04 * evidence->width;
        for (int lane = 0; lane < 4 && 4 * i + lane < evidence->tangent_count; lane++) {
            misfit += cost[lane];
            trust += tangents->trust[lane];
            far_short += is_far_short[lane] != 0;
        }
    }
    return 8 * far_short > evidence->tangent_count ? INFINITY : misfit / trust;
}

static double fit(const Evidence *evidence, Pick *pick, Extremes *extremes, double reach, bool turning) {
    const double finest = evidence->scene->pixel + 0.01 * evidence->width;
    double scale = greater(reach, finest);
    long work = 0;
    for (int i = 0; i < (turning ? 2 * STEPS : STEPS); i++) {
        if (!i || turning) {
            find_extremes(evidence, pick, extremes);
        }
        work += evidence->tangent_count / (turning || !i ? 3 : 12);
        double moved = turning ? step(evidence, pick, extremes, scale, true) // each is compiled for its own case
                               : step(evidence, pick, extremes, scale, false);
        if (moved < finest / 8 && scale == finest) {
            break;
        }
        scale = greater(scale * (turning ? 0.7 : 0.5), finest);
    }
    view_scene_spend(evidence->scene, work);
    return misfit_of(evidence, pick, extremes, finest);
}

static Vec3 slack(const Evidence *evidence, const Pick *pick, Extremes *extremes) {
    find_extremes(evidence, pick, extremes);
    const Mat3 back = mat_transpose(pick->pose.rotation);
    Box room = {vec(0, 0, 0), vec(0, 0, 0)};
    for (int i = 0; i < packs_of(evidence); i++) { // the lanes past the last repeat it
        Vec4 normals = vec4_turned(&back, evidence->tangents[i].normal);
        Double4 over = beyond(&evidence->tangents[i], extremes->points[i], pick->pose.translation);
        for (int lane = 0; lane < 4; lane++) {
            Vec3 normal = vec(normals.at[0][lane], normals.at[1][lane], normals.at[2][lane]);
            int axis = vec_largest_axis(vec_abs(normal));
            double *end = normal.at[axis] > 0 ? &room.high.at[axis] : &room.low.at[axis];
            *end = greater(*end, over[lane]);
        }
    }
    return vec_add(room.low, room.high);
}

const HullKernels SIMD_NAME(hull_kernels) = {fit, slack};
