// The vector code behind the queries of tree.h, surface.h and cloud.h, in the versions that are picked at run time.
#pragma once
#include "geometry/cloud.h"
#include "geometry/surface.h"

// The address of a name's version for this machine; see SIMD_NAME.
#ifdef __x86_64__
extern bool simd_uses_avx2;
#define SIMD_CHOSEN(name) (simd_uses_avx2 ? &name##_avx2 : &name##_portable)
#else
#define SIMD_CHOSEN(name) (&name##_portable)
#endif

typedef struct {
    __typeof__(tree_visit_near) *visit_near;
    __typeof__(surface_nearest) *nearest;
    __typeof__(surface_nearest_facing) *nearest_facing;
    __typeof__(surface_winding) *winding;
    __typeof__(surface_sag_near) *sag_near;
    __typeof__(surface_cast) *cast;
    __typeof__(cloud_lower_distances) *lower_distances;
} PointKernels;

extern const PointKernels point_kernels_portable, point_kernels_avx2;
bool walk_pairs_portable(PairWalk *walk);
bool walk_pairs_avx2(PairWalk *walk);
