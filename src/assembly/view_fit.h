// The shift that lays a body on a colour of the reference views. Wherever the colour shows the body must be, and
// wherever the background shows it must not; any other colour may be hiding it. So a fit needs no other component to be
// placed, let alone placed well. Any thread may ask.
#pragma once
#include "assembly/view_depths.h"
#include "assembly/view_silhouette.h"

// A silhouette that is ready to be fitted, which takes memory in proportion to its area.
typedef struct {
    const Silhouette *silhouette;
    RowCounts counts[MOST_REFERENCE_VIEWS];

    // If these are set, the body also keeps from standing in front of other colours.
    const Depths *depths;
    const Front *fronts;
} Body;

// Borrows it.
Body body_create(const Silhouette *silhouette);
void body_free(Body *body);

// In pixels, summed over the views.
typedef struct {
    double shared; // the colour within the body
    double misfit; // the colour outside it, and the body on the background
    double body;
} Agreement;

Agreement body_agreement(const Body *body, const ReferenceColour *colour, Vec3 shift);

typedef struct {
    Vec3 shift;
    Agreement agreement;
    double slack; // how far it could be moved, along its freest axis, and fit as well; in mm
    double noise; // the misfit that pixels alone may cause
} ViewFit;

// Searches from `expected`, which it keeps if nothing is clearly better, and from where the colour's middles suggest.
ViewFit body_fit(const Body *body, const ReferenceColour *colour, Vec3 expected);

// From 0 to 1: how free of contradiction it is.
static inline double agreement_quality(Agreement a) { return a.shared / greater(a.shared + a.misfit, 1); }
