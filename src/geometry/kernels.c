#include "geometry/kernels.h"

#ifdef __x86_64__
bool simd_uses_avx2;

// OMNIJIG_PORTABLE forces the portable code, so that it can be tested on any machine.
__attribute__((constructor)) static void choose_kernels(void) {
    __builtin_cpu_init();
    simd_uses_avx2 = __builtin_cpu_supports("avx2") && !getenv("OMNIJIG_PORTABLE");
}
#endif

void tree_visit_near(const Tree *tree, Box box, const double *reach, void (*visit)(void *context, int item),
                     void *context) {
    SIMD_CHOSEN(point_kernels)->visit_near(tree, box, reach, visit, context);
}

Nearest surface_nearest(const Surface *surface, Vec3 p, double limit) {
    return SIMD_CHOSEN(point_kernels)->nearest(surface, p, limit);
}

Nearest surface_nearest_facing(const Surface *surface, Vec3 p, Vec3 facing, double limit) {
    return SIMD_CHOSEN(point_kernels)->nearest_facing(surface, p, facing, limit);
}

int surface_winding(const Surface *surface, Vec3 p) { return SIMD_CHOSEN(point_kernels)->winding(surface, p); }

double surface_sag_near(const Surface *surface, Vec3 p, double margin) {
    return SIMD_CHOSEN(point_kernels)->sag_near(surface, p, margin);
}

Hit surface_cast(const Surface *surface, Vec3 origin, Vec3 direction, double limit) {
    return SIMD_CHOSEN(point_kernels)->cast(surface, origin, direction, limit);
}

void cloud_lower_distances(CloudDistances *distances, const Cloud *cloud, Rigid motion) {
    SIMD_CHOSEN(point_kernels)->lower_distances(distances, cloud, motion);
}

bool surface_walk_pairs(PairWalk *walk) { return SIMD_CHOSEN(walk_pairs)(walk); }
