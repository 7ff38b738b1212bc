// What the views say about one colour, and the ways to hold a part against that. Any thread may ask.
#pragma once
#include "locate/view_scene.h"

enum { PROBES = 4096, TANGENTS_IN_VIEW = 24, MOST_TANGENTS = TANGENTS_IN_VIEW * MOST_REFERENCE_VIEWS };

typedef double Double4 __attribute__((vector_size(32), aligned(32)));

typedef struct {
    Double4 at[3];
} Vec4;

// Four planes through an eye. The colour reaches each, so its part does too.
typedef struct {
    Vec4 normal;
    Double4 height;
    Double4 trust; // that the part ends there, rather than going on behind something
} Tangents;

// The ray through one pixel in or near the colour.
typedef struct {
    Ray ray;
    // How far the ray is free: of the colour's pixels up to another part, and of the others up to what they show, which
    // is -INFINITY if that is not placed.
    double free;
    double tone; // its brightness as a share of the colour's, or 0 near an edge
    int view;
    bool own;
} Probe;

typedef struct {
    const ViewScene *scene;
    int colour;
    Vec3 centre;
    Vec3 blind;   // the way along which it is seen, if it shows from one direction only; else zero
    double width; // the greatest that shows, in mm
    const PixelSet *by_view;
    Tangents *tangents; // the lanes past the last repeat it
    int tangent_count;
    ARRAY(Probe) probes; // the first few of them are as fair a sample as all are
    Picks tried;         // those that were refined for it
    const double *light; // for probes too few to tell it; else NULL
} Evidence;

Evidence evidence_gather(const ViewScene *scene, int colour);
// Takes in where the other parts now are.
void evidence_refresh(Evidence *evidence);
void evidence_free(Evidence *evidence);

// Lays the part's outlines and creases on those that show, from up to `reach` pixels away.
void evidence_fit_edges(const Evidence *evidence, Pick *pick, int reach, bool turning);
// About the share of the part's edges that should show and do not. One that shows slightly aside counts in part.
double evidence_missing_edges(const Evidence *evidence, const Pick *pick);

// From so many probes. Once it is sure to be over `limit`, it returns some cost that is.
double evidence_cost(const Evidence *evidence, const Pick *pick, int probes, double limit);
// From all probes, and the edges.
double evidence_seen_cost(const Evidence *evidence, const Pick *pick, double limit);
// The same, and how far it lies within other parts.
double evidence_full_cost(const Evidence *evidence, const Pick *pick, double limit);

// A few probes, most of which contradict the pick: a quick test of what might mend it. Free only its `probes`. It
// borrows `light`.
Evidence evidence_against(const Evidence *evidence, const Pick *pick, double light[4]);
// Whether the colour lies on a face or two of another colour's pick.
bool evidence_holds(const Evidence *evidence, const Pick *other);
// For a pick that is in place: the share of brightnesses that the best light, of either kind, does not explain.
double evidence_misshaded(const Evidence *evidence, const Pick *pick, bool lights_stay);
