#include "geometry/surface.h"

#include "base/parallel.h"
#include "geometry/kernels.h"

#include <float.h>

static Box face_box(const void *items, int face, float *slack) {
    const Surface *surface = items;
    Triangle t = mesh_triangle(surface->mesh, face);
    *slack = (float)surface_sag(surface, face);
    return triangle_box(&t);
}

static void fill_packet(Packet *packet, const Surface *surface, const TreeLeaf *leaf) {
    for (int lane = 0; lane < leaf->count; lane++) {
        Triangle t = mesh_triangle(surface->mesh, leaf->item[lane]);
        Vec3 normal = triangle_normal(&t); // in doubles, or a sliver's would be noise
        for (int i = 0; i < 9; i++) {
            packet->corner[i / 3].at[i % 3][lane] = (float)t.corner[i / 3].at[i % 3];
        }
        for (int k = 0; k < 3; k++) {
            packet->normal.at[k][lane] = (float)normal.at[k];
        }
        packet->sag[lane] = (float)surface_sag(surface, leaf->item[lane]);
    }
    for (Float8 *row = (Float8 *)packet; leaf->count < LANES && row < (Float8 *)(packet + 1); row++) {
        for (int lane = leaf->count; lane < LANES; lane++) {
            (*row)[lane] = (*row)[0];
        }
    }
}

static void fill_packets(void *context, int first, int end) {
    Surface *surface = context;
    for (int leaf = first; leaf < end; leaf++) {
        fill_packet(&surface->packets[leaf], surface, &surface->tree.leaves[leaf]);
    }
}

Surface surface_create(const Mesh *mesh, const float *sag, const Surface *like) {
    Surface surface = {.mesh = mesh, .sag = sag};
    surface.tree =
        like ? tree_refitted(&like->tree, &surface, face_box) : tree_build(&surface, mesh->faces.count, face_box);
    surface.packets = memory_aligned((size_t)surface.tree.leaf_count, sizeof(Packet));
    parallel_ranges(surface.tree.leaf_count, fill_packets, &surface);
    Box box = surface.tree.box;
    surface.noise = 8 * FLT_EPSILON * (float)vec_length(vec_max(vec_abs(box.low), vec_abs(box.high)));
    return surface;
}

void surface_free(Surface *surface) {
    tree_free(&surface->tree);
    free(surface->packets);
    *surface = (Surface){0};
}

static bool keep_least_gap(PairWalk *walk, const int faces[2], const Triangle triangles[2]) {
    Gap *least = walk->context;
    Gap gap;
    gap.distance = triangles_distance(&triangles[0], &triangles[1], gap.points);
    if (gap.distance < least->distance && gap.distance <= walk->reach) {
        *least = gap;
        walk->reach = gap.distance;
    }
    return gap.distance > 0;
}

Gap surface_gap(const Surface *a, const Surface *b, Rigid a_to_b, double limit) {
    Gap gap = {.distance = INFINITY};
    surface_walk_pairs(&(PairWalk){a, b, a_to_b, limit, false, keep_least_gap, &gap});
    return gap;
}

static bool stay_apart(PairWalk *walk, const int faces[2], const Triangle triangles[2]) {
    Vec3 segment[2];
    return !triangles_cross(&triangles[0], &triangles[1], segment);
}

bool surfaces_cross(const Surface *a, const Surface *b, Rigid a_to_b) {
    return !surface_walk_pairs(&(PairWalk){a, b, a_to_b, 0, false, stay_apart, NULL});
}

static bool stay_out_of_reach(PairWalk *walk, const int faces[2], const Triangle triangles[2]) {
    Vec3 points[2];
    double reach = walk->reach + surface_sag(walk->a, faces[0]) + surface_sag(walk->b, faces[1]);
    return triangles_distance(&triangles[0], &triangles[1], points) > reach;
}

bool surfaces_touch(const Surface *a, const Surface *b, Rigid a_to_b, double margin) {
    return !surface_walk_pairs(&(PairWalk){a, b, a_to_b, margin, true, stay_out_of_reach, NULL});
}
