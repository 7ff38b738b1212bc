// Finds the part and the pose that explain each colour. docs/locating.md has the method.
#pragma once
#include "locate/view_clash.h"
#include "locate/view_evidence.h"

// Where to look for a colour's part.
typedef struct {
    const Rotations *frames; // the quarter turns of these; NULL for any turn at all
    const ViewModel *only;   // NULL for every part
    bool hidden;             // most of the part may be hidden, which takes far longer
    double limit;            // of the rough cost
} Proposing;

// Rough poses, the likeliest first.
Picks view_propose(const Evidence *evidence, const Proposing *proposing, int most);

// Assemblies repeat themselves. These are the picks that touch a host, carried over by that host's symmetry and to its
// other instances, where no such pick is yet. Each one's cost is minus the share of the host's other guests that the
// same motion takes onto picks.
Picks view_echoes(const ViewScene *scene);

// These better a pick, and leave it with its full cost.
// From a rough pose. With `groping`, it first feels its way by the cost alone.
void view_refine(const Evidence *evidence, Pick *pick, bool groping);
// Tries it at every angle about its axes, and end for end.
void view_spin(const Evidence *evidence, Pick *pick);
// Makes its axes exactly those of the frames that they nearly are, unless that fits worse.
void view_square(const Evidence *evidence, const Rotations *frames, Pick *pick);

// Adds to `choices` a few poses of `model` that fit about as well as `best`, with their costs from the views alone.
void view_add_alikes(const Evidence *evidence, const Pick *best, const ViewModel *model, Picks *choices);

// Where the views cannot tell look-alike parts or poses apart, picks those that sit best together, and sets each pick's
// `lead`. `only` is by colour, as in Proposing.
MUST_USE bool view_choose(ViewScene *scene, const Evidence *by_colour, const bool *open, const ViewModel *const *only,
                          Error *err);

// Fills in the picks of the colours that are `open`, until the scene's budget is spent. A colour that has a pick keeps
// its part and starts from its pose.
MUST_USE bool view_search(ViewScene *scene, Evidence *by_colour, const bool *open, Error *err);
