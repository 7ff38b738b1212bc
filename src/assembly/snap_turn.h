// The orientations in which a roughly placed part lines up with its neighbours.
#pragma once
#include "assembly/fits.h"

enum { MOST_TURNS = 6 };

typedef struct {
    Mat3 rotations[MOST_TURNS]; // the likeliest first
    int count;
} Turns;

// How far to look for the features of a part that is off by `reach` mm, and by as many degrees twice over.
FitReach rough_reach(Part *part, double reach);

Turns snap_turns(Placed own, const Placed *neighbours, int count, double reach);
// Whether going to `rotation` only spins the part, and pulls it off two axes that it nearly shares with its neighbours,
// as straightening a bent link of a chain would.
bool snap_spin_tears(Placed own, const Placed *neighbours, int count, double reach, Mat3 rotation);
