#include "locate/view_hull.h"

#include "geometry/kernels.h"

double hull_fit(const Evidence *evidence, Pick *pick, Extremes *extremes, double reach, bool turning) {
    return SIMD_CHOSEN(hull_kernels)->fit(evidence, pick, extremes, reach, turning);
}

Vec3 hull_slack(const Evidence *evidence, const Pick *pick, Extremes *extremes) {
    return SIMD_CHOSEN(hull_kernels)->slack(evidence, pick, extremes);
}
