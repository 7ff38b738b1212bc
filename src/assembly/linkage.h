// Bodies whose poses depend on each other, and the search for poses where descent alone does not arrive.
#pragma once
#include "assembly/descent.h"

// From any poses: seats one body after another on those before it, then relaxes all, which closes the loops. With
// `carry`, a body starts by following the one that it is seated on. `count` is of all bodies, the fixed ones too.
void linkage_solve(const Descent *whole, int count, bool carry);
// A part that only an axis held may have been seated back to front, which no descent undoes. So this starts afresh.
void linkage_restart(const Descent *whole, int count, int tries);
