// The stages of snap, in their order.
#pragma once
#include "assembly/snap_scene.h"

typedef struct {
    SnapScene scene;
    int count; // of components
    Job *job;
    Error *err;
    IndexPairs pairs;     // that are near, and of which one may move
    Buckets pairs_of;     // by component: twice a pair's place, plus the end
    const bool *may_move; // by component
    bool mostly_rough;    // most components share no face or axis with any other
    IntArray order;       // the loose components, as they were turned
    Seat *seats;          // by component, as last weighed
    IntArray work;        // what the present parallel step is over
} Snapper;

// Sets the work to the chosen components.
void snap_list_work(Snapper *snapper, const bool *chosen);

// Where the caller named none.
MUST_USE bool snap_choose_loose(Snapper *snapper);
// All at once: first the rotations, then the positions.
MUST_USE bool snap_turn_all(Snapper *snapper);
MUST_USE bool snap_shift_all(Snapper *snapper);
// One at a time: those that are still poorly seated, then those in a new deep overlap.
MUST_USE bool snap_reseat(Snapper *snapper);
MUST_USE bool snap_withdraw(Snapper *snapper);
