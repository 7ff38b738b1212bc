#include "geometry/sag.h"

#include "base/parallel.h"
#include "geometry/adjacency.h"
#include "geometry/flat_hull.h"

#include <stdatomic.h>

enum { NO_NEIGHBOUR = -1, SEVERAL = -2, FEW_CORNERS = 24 };

typedef struct {
    int neighbour; // the one patch that it runs into smoothly, or a constant above
    int corner_count;
    Vec3 *corners; // the hull of a long border, in the patch's plane; else NULL
    _Atomic float sag;
} Facet;

typedef struct {
    const Shells *shells;
    const Patches *patches;
    int *bordered; // by edge: the patch whose border it is on, or -1
    Buckets borders;
    Facet *facets; // by patch
} Survey;

static void find_borders(void *context, int first, int end) {
    Survey *survey = context;
    const int *of_face = survey->patches->of_face;
    for (int edge = 3 * first; edge < 3 * end; edge++) {
        int across = survey->shells->across[edge];
        survey->bordered[edge] = across < 0 || of_face[across / 3] != of_face[edge / 3] ? of_face[edge / 3] : -1;
    }
}

static Vec3 border_point(const Survey *survey, int patch, int index) {
    const Mesh *mesh = &survey->shells->mesh;
    return mesh->vertices.items[edge_from(mesh, buckets_at(&survey->borders, patch)[index])];
}

// Each edge of a border asks how far the patch reaches, which would be quadratic on a long one.
static void find_corners(Survey *survey, int patch) {
    Mat3 frame = rotation_frame(survey->patches->items[patch].normal, vec(0, 0, 0));
    int count = buckets_size(&survey->borders, patch);
    Vec2 *flat = NEW_UNSET(Vec2, 3 * count);
    for (int i = 0; i < count; i++) {
        Vec3 p = mat_apply(frame, border_point(survey, patch, i));
        flat[i] = (Vec2){p.x, p.y};
    }
    Facet *facet = &survey->facets[patch];
    facet->corner_count = flat_hull(flat, count, flat + count);
    facet->corners = NEW_UNSET(Vec3, facet->corner_count);
    for (int i = 0; i < facet->corner_count; i++) {
        facet->corners[i] = mat_apply(mat_transpose(frame), vec(flat[count + i].x, flat[count + i].y, 0));
    }
    free(flat);
}

static void outline_facets(void *context, int first, int end) {
    Survey *survey = context;
    for (int patch = first; patch < end; patch++) {
        Facet *facet = &survey->facets[patch];
        facet->neighbour = NO_NEIGHBOUR;
        facet->corner_count = buckets_size(&survey->borders, patch);
        for (int i = 0; i < facet->corner_count && facet->neighbour != SEVERAL; i++) {
            int other = patch_smoothly_across(survey->shells, survey->patches, buckets_at(&survey->borders, patch)[i]);
            if (other >= 0) {
                facet->neighbour = facet->neighbour == NO_NEIGHBOUR || facet->neighbour == other ? other : SEVERAL;
            }
        }
        if (facet->neighbour != NO_NEIGHBOUR && facet->corner_count > FEW_CORNERS) {
            find_corners(survey, patch);
        }
    }
}

// How far the patch reaches from the edge's line; any value above `enough` once it is known to be more.
static double patch_height(const Survey *survey, int patch, int edge, double enough) {
    const Mesh *mesh = &survey->shells->mesh;
    const Facet *facet = &survey->facets[patch];
    Vec3 origin = mesh->vertices.items[edge_from(mesh, edge)];
    Vec3 inward = vec_unit(vec_cross(survey->patches->items[patch].normal, edge_vector(mesh, edge)));
    double height = 0;
    for (int i = 0; i < facet->corner_count && height <= enough; i++) {
        Vec3 corner = facet->corners ? facet->corners[i] : border_point(survey, patch, i);
        height = greater(height, fabs(vec_dot(vec_sub(corner, origin), inward)));
    }
    return height;
}

static void raise_sag(Facet *facet, float sag) {
    for (float known = facet->sag; sag > known && !atomic_compare_exchange_weak(&facet->sag, &known, sag);) {
    }
}

// A facet of width h that bends by t from the next sags by (h / 2) tan(t / 4); the rest is a margin for uneven meshes.
static void add_edge_sag(Survey *survey, int edge, int other) {
    const double margin = 1.5;
    const double flat_from = 4; // a patch this many times wider than its neighbour is a flat face beside a fillet
    const Patches *patches = survey->patches;
    int small = patches->of_face[edge / 3];
    int large = other;
    if (buckets_size(&patches->faces, small) > buckets_size(&patches->faces, large)) {
        SWAP(small, large);
    }
    double small_height = patch_height(survey, small, edge, INFINITY);
    double large_height = patch_height(survey, large, edge, flat_from * small_height);
    double width = lesser(small_height, large_height);
    double half_sine = vec_distance(patches->items[small].normal, patches->items[large].normal) / 2;
    float estimate = (float)(margin * width / 2 * half_sine / (1 + sqrt(1 - half_sine * half_sine)));
    if (small_height <= flat_from * width) {
        raise_sag(&survey->facets[small], estimate);
    }
    if (large_height <= flat_from * width) {
        raise_sag(&survey->facets[large], estimate);
    }
}

static void measure_bends(void *context, int first, int end) {
    Survey *survey = context;
    for (int edge = 3 * first; edge < 3 * end; edge++) {
        int own = survey->bordered[edge];
        int other = own < 0 ? -1 : patch_smoothly_across(survey->shells, survey->patches, edge);
        // One bend alone is a shallow edge between two flat faces, not a curve.
        if (other > own && (survey->facets[own].neighbour == SEVERAL || survey->facets[other].neighbour == SEVERAL)) {
            add_edge_sag(survey, edge, other);
        }
    }
}

float *sag_of_faces(const Shells *shells, const Patches *patches) {
    int count = shells->given_faces;
    Survey survey = {shells, patches, NEW_UNSET(int, 3 * count), .facets = NEW(Facet, patches->count)};
    parallel_ranges(count, find_borders, &survey);
    survey.borders = buckets_create(survey.bordered, 3 * count, patches->count);
    parallel_ranges(patches->count, outline_facets, &survey);
    parallel_ranges(count, measure_bends, &survey);
    float *sag = NEW(float, shells->mesh.faces.count);
    for (int f = 0; f < count; f++) {
        sag[f] = survey.facets[patches->of_face[f]].sag;
    }
    for (int patch = 0; patch < patches->count; patch++) {
        free(survey.facets[patch].corners);
    }
    free(survey.facets);
    buckets_free(&survey.borders);
    free(survey.bordered);
    return sag;
}
