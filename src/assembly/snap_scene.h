// What the stages of snap share: the poses so far, and who is near whom.
#pragma once
#include "assembly/fits.h"
#include "assembly/neighbours.h"

typedef struct {
    const Assembly *assembly; // has the rough poses
    PairCache *cache;
    double reach;
    double spread; // how far off the parts seem to be, along each axis
    Rigid *poses;
    bool *loose;    // by component: it may move
    IntArray *near; // by component
} SnapScene;

// An overlap up to this deep is a press fit, or a thread up to M12.
#define SHALLOW_MM 0.95

static inline Placed snap_placed(const SnapScene *scene, int component) {
    return (Placed){component_part(scene->assembly, component), scene->poses[component]};
}

static inline Vec3 snap_centre(const SnapScene *scene, int component, Rigid pose) {
    const Solid *solid = part_solid(component_part(scene->assembly, component));
    return rigid_apply(pose, rigid_apply(solid->to_part, solid->centroid));
}

// The rough pose, turned about the part's centre.
static inline Rigid snap_turned(const SnapScene *scene, int component, Mat3 rotation) {
    return rigid_taking(rotation, snap_centre(scene, component, rigid_identity()),
                        snap_centre(scene, component, component_pose(scene->assembly, component)));
}

// How well a component sits among its neighbours.
typedef struct {
    double merit;
    int faces, axes; // the neighbours with which it shares a face, and an axis
    double cost;     // with its motion and its overlaps, less its merit; infinite for a new deep overlap
    double depth;    // of its deepest overlap, new or not
    int touches;     // the neighbours that it is not clear of
} Seat;

// The first gives no cost; the second is at the present pose.
Seat snap_seat_at(const SnapScene *scene, int component, Rigid pose);
Seat snap_seat_with_overlaps(const SnapScene *scene, int component);
// Whether it would overlap a neighbour deeply, where at the rough poses the two did not.
bool snap_makes_overlap(const SnapScene *scene, int component, Rigid pose, int other);

// One for each of `near[component]`. The caller frees them.
Placed *snap_neighbours(const SnapScene *scene, int component);
// The best seat near the rough pose with all others held still, if one costs less than `to_beat`.
bool snap_find_seat(const SnapScene *scene, int component, double to_beat, Rigid *pose, Seat *seat);
