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
    const Skins *skins;
    ARRAY(Option) options;
    BoxGrid all, chosen; // of the options
    long choosings;
    int *claimants;     // by the reference's sample: how many chosen options claim it,
    int *claimants_xor; // and the exclusive or of their places
    int *unexplained;   // by the reference's patch: its samples of some area that none claims
    double worth;
    long work;
} Choice;

Choice choice_create(const Skins *skins);
void choice_free(Choice *choice);

// Takes over the candidate, and chooses it if that is better, in the place of any that it makes worthless.
void choice_offer(Choice *choice, Candidate candidate);
// Tries every option again, and to do without each chosen one, until nothing is gained or `work` reaches the limit.
void choice_improve(Choice *choice, long work_limit);
// Chooses it, or drops it.
void choice_toggle(Choice *choice, int option);
// The chosen options whose boxes meet this one's, in the order of their choosing. The caller frees them.
IntArray choice_near(const Choice *choice, int option);
// The worth that would be lost if a chosen option gave way to the best of its rivals.
double choice_margin(Choice *choice, int option);

static inline Option *option_at(const Choice *choice, int option) { return &choice->options.items[option]; }

static inline const Skin *option_skin(const Choice *choice, int option) {
    return &choice->skins->parts[option_at(choice, option)->candidate.pose.part];
}

static inline double option_area(const Choice *choice, int option) { return option_skin(choice, option)->solid->area; }
