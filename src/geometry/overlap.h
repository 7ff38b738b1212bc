// Whether two solids conflict, touch or are clear. Motions and results are in the parts' frames; docs/metrics.md has
// the definitions.
#pragma once
#include "geometry/solid.h"

typedef enum { PAIR_CLEAR, PAIR_CONTACT, PAIR_CONFLICT } PairStatus;

static inline const char *pair_status_name(PairStatus status) {
    return status == PAIR_CONFLICT ? "conflict" : status == PAIR_CONTACT ? "contact" : "clear";
}

// All but the status is set only for a conflict that was measured.
typedef struct {
    PairStatus status;
    double depth, volume;
    Vec3 point;  // the deepest, in b's frame
    Vec3 escape; // the way for a to move that lessens the overlap fastest, in b's frame; zero if there is none
} Overlap;

// The motion between the solids' frames, shifted so slightly that no two faces lie in one plane.
Rigid solids_in_general_position(const Solid *a, const Solid *b, Rigid a_to_b);
// `requested` is negative for the default.
double overlap_tolerance(const Solid *a, const Solid *b, double requested);
Overlap overlap_of(const Solid *a, const Solid *b, Rigid a_to_b, double tolerance);
// Whether they are in contact or in conflict.
bool solids_meet(const Solid *a, const Solid *b, Rigid a_to_b, double tolerance);
// The verdict alone, which is quicker.
bool overlap_is_conflict(const Solid *a, const Solid *b, Rigid a_to_b, double tolerance);
// A short translation of a, in b's frame, after which the pair is no conflict. False if none is found nearby.
bool overlap_fix(const Solid *a, const Solid *b, Rigid a_to_b, double tolerance, const Overlap *overlap, Vec3 *shift);
// The surface of the space that both fill, in b's frame, as loose triangles.
Mesh overlap_region(const Solid *a, const Solid *b, Rigid a_to_b);
// The least distance, with its points in b's frame; 0 when one solid is inside the other.
Gap solids_gap(const Solid *a, const Solid *b, Rigid a_to_b, double limit);
