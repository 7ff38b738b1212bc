// A part, prepared for comparing with another. Everything in it is in its solid's frame. Immutable once built.
#pragma once
#include "assembly/complexity.h"
#include "shapes/lattice.h"

#define NEAR_ENOUGH 0.02 // mm; the paper's limit for ICP

enum { CANDIDATE, REFERENCE };
extern const char *const SIDE_NAMES[2];

// An order that does not depend on the meshing. No row of real features is square to its direction.
static inline int order_of_places(Vec3 a, Vec3 b) {
    const Vec3 skew = vec(0.5377, 0.7133, 0.4491);
    return COMPARE(vec_dot(a, skew), vec_dot(b, skew));
}

typedef struct {
    Vec3 centre;
    Vec3 spread; // the principal variances, rising
    Mat3 axes;   // theirs, as rows
} Moments;

typedef struct {
    Part *part;
    const Solid *solid;
    Bulk bulk;
    bool has_inside;        // the solid's winding numbers mean something, though it may have pinholes
    const Surface *surface; // without the caps that the solid put over holes
    Moments of_surface;
    Lattice lattice;

    Mesh given; // the storage behind the surface of an open mesh
    Surface uncapped;
} Shape;

// Both at once. Each takes a reference of its own to its part.
MUST_USE bool shapes_create(Part *const parts[2], Shape *shapes[2], Error *err);
// Takes over the mesh, which must have a face.
Shape *shape_of_mesh(Mesh mesh);
void shape_destroy(Shape *shape);

static inline bool shape_is_united(const Shape *shape) { return shape->solid->surface.mesh == &shape->solid->own_mesh; }

// The candidate and the reference, with one laid on the other somehow.
typedef struct {
    const Shape *of[2];
    Rigid across[2];  // from each one's frame to the other's
    double tolerance; // what lies nearer than this to a flat face lies on it
    double floor;     // distances are found to within this
    Job *job;         // once it is cancelled, results are incomplete
} Pairing;

// Where their files put them.
Pairing pairing_as_placed(const Shape *candidate, const Shape *reference, Job *job);
// With another motion from the candidate's frame to the reference's.
Pairing pairing_moved(const Pairing *pairing, Rigid motion);
// The motion as it is between the parts' frames.
Rigid pairing_part_motion(const Pairing *pairing);
// From one side's frame to that of the reference's part, in which everything is reported.
Rigid pairing_to_report(const Pairing *pairing, int side);
// A parallel for that reports progress.
void pairing_for(const Pairing *pairing, const char *stage, int count, ParallelWork work, void *context);

// A sweep of each solid's surface over the other's has this many runs in all.
int pairing_run_count(const Pairing *pairing);

typedef struct {
    int side, run;
} SideRun;

SideRun pairing_run_at(const Pairing *pairing, int index);

// The most that facets can sag from the curved faces that they stand for, both shapes' added.
static inline double pairing_most_sag(const Pairing *pairing) {
    return (double)pairing->of[0]->solid->surface.tree.slack + pairing->of[1]->solid->surface.tree.slack;
}

// What the tolerance and the coarsest facets explain.
static inline double pairing_margin(const Pairing *pairing) { return pairing->tolerance + pairing_most_sag(pairing); }

#define UNEVENNESS 1.5

static inline double pairing_most_excused(const Pairing *pairing) {
    return pairing->tolerance + UNEVENNESS * pairing_most_sag(pairing);
}

// Whether a point of one side, this far from the other, is within `tolerance` plus the sag of the facets there.
bool pairing_excuses(const Pairing *pairing, int side, Vec3 point, double distance, double tolerance);
// The same, more leniently: an uneven mesh sags more in places than its facets there show, but hardly more than the
// coarsest ones around them. Where both shapes are flat it is as strict.
bool pairing_may_excuse(const Pairing *pairing, int side, Vec3 point, double distance);
