// Chooses, among all the candidates so far, the set that explains the reference best: the most surface, with the fewest
// parts, whose hidden faces touch each other and do not overlap.
#pragma once
#include "locate/mesh_fit.h"
#include "locate/mesh_grid.h"

typedef struct {
    int other;
    double worth;
} Relation;

// Worths are in mm² of explained surface.
typedef struct {
    Candidate candidate;
    bool chosen;
    long chosen_at;            // orders the chosen ones
    bool revisited;            // for the search to set
    double own_area;           // while chosen: what it alone explains
    double company;            // while chosen: the worth of its relations with the others that are
    ARRAY(Relation) relations; // those that have been worked out
} Option;

typedef struct {
    const Scene *scene;
    ARRAY(Option) options;
    BoxGrid all, chosen; // of the options
    long choosings;
    int *claimants;    // by the reference's sample: how many chosen options claim it,
    int *claimant_sum; // and the exclusive or of their places
    int *unexplained;  // by the reference's patch: its samples of some area that none claims
    double worth;
    long work;
} Choice;

Choice choice_create(const Scene *scene);
void choice_free(Choice *choice);

// Takes over the candidate, and chooses it if that is better, in the place of any that it makes worthless.
void choice_offer(Choice *choice, Candidate candidate);
// Tries every option again, and to do without each chosen one, until nothing is gained or `work` reaches the limit.
void choice_improve(Choice *choice, long work_limit);
// Drops the options that rest on too little: much of them is hidden, and not by any other that is chosen.
void choice_drop_unsupported(Choice *choice);

typedef enum {
    DOUBT_NONE, // all of it shows or touches a neighbour
    DOUBT_SLIGHT,
    DOUBT_SERIOUS, // some is deep in a neighbour, or hidden by none
} Doubt;

// These take a chosen option.
Doubt choice_doubt(Choice *choice, int option);
Poses choice_neighbours(const Choice *choice, int option);
// From 0 to 1.
double choice_confidence(Choice *choice, int option);
