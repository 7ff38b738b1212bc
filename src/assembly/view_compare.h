// An assembly against reference views: which colour is which component, and how each should move.
#pragma once
#include "assembly/view.h"
#include "assembly/view_fit.h"
#include "assembly/view_overlaps.h"

typedef struct {
    int colour; // -1 if none is matched
    ViewFit fit;
    double iou, iou_shifted; // of what shows of it, over all the views: as it is, and with every shift made
    bool shows;              // as it is
} ViewMatch;

typedef struct {
    const Assembly *assembly;
    const References *references;
    DrawItem *items;    // by component, as it is
    ViewMatch *matches; // by component
    int *owners;        // by colour: a component, or -1
    Vec3 expected;      // the shift of the whole
    Overlaps as_is;     // of `items`
} ViewComparison;

// Borrows both.
MUST_USE bool comparison_make(const Assembly *assembly, const References *references, Job *job,
                              ViewComparison *comparison, Error *err);
void comparison_free(ViewComparison *comparison);
// The items with their shifts made, and those that match no colour left undrawn. The caller frees them.
DrawItem *comparison_shifted_items(const ViewComparison *comparison);

// The lists are `components`, `unexplained` and `hidden`.
json_t *comparison_report(const ViewComparison *comparison);
// To a hundredth of a pixel or so, since the views give no more.
json_t *json_measured_vector(const References *references, Vec3 mm);
// Its name, and where and how large it shows.
json_t *json_reference_colour(const References *references, int index);

// Rows of reference, prediction and difference, for one view, or for the two that differ most if `view` is -1. With a
// `focus` that is not -1, it closes in on that component.
Picture comparison_picture(const ViewComparison *comparison, int view, int focus, json_t *result);

enum { MOST_OTHER_PARTS = 12 };

typedef struct {
    int component;
    const IntArray *entries; // other parts to try; NULL for the look-alikes
    const char *axis;        // x, y or z of its own, or a feature; NULL for the 24 quarter turns
    double step_deg;         // about the axis
} VariantOptions;

// Tries other turns and parts for one component, and leaves the best in the comparison's items. The list is `variants`.
json_t *comparison_try_variants(ViewComparison *comparison, const VariantOptions *options, Job *job, Error *err);
