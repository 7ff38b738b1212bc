// How well a chosen option is borne out: by what shows of it, and by the neighbours that hide the rest.
#pragma once
#include "locate/mesh_choice.h"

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
