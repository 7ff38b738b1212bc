// What the ways of locating parts share: the request, the placements that they find, and how those change an assembly.
#pragma once
#include "assembly/assembly.h"

typedef struct {
    const Assembly *assembly;   // its library is searched
    const IntArray *components; // refine just these, from their poses; NULL to find everything
    double effort;              // the budget of work, as a multiple of the default
    Job *job;
} LocateRequest;

typedef struct {
    int entry; // in the library
    Rigid pose;
    double confidence; // from 0 to 1
    bool guess;        // proposed from the parts around it; nothing of it shows in the reference
    int component;     // the one that it moves; -1 for a new one
} FoundPart;

// Start from {0}.
typedef struct {
    ARRAY(FoundPart) placements;
    json_t *facts;  // an object that joins the result; its list `unexplained` comes largest first
    bool exhausted; // the budget ran out, and these are the best so far
} Located;

void located_free(Located *located);

// Gives each placement the nearest component of its shape that is still free, or else -1.
MUST_USE bool located_match(Located *located, const Assembly *assembly, Job *job, Error *err);

// Returns the tool's result, and in `changed` the assembly with the placements. Those that have a component move it, so
// that it keeps its id and mates. If a search for everything came to its end, the other components are removed.
json_t *located_apply(const Located *located, const LocateRequest *request, Assembly *assembly, Assembly **changed);
