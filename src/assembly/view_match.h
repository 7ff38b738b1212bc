// Gives each component the colour of the reference views that it fits best, and no colour to two.
#pragma once
#include "assembly/view_compare.h"

// Fills in the comparison's `expected`, its `owners`, and each match's `colour` and `fit`.
MUST_USE bool comparison_match_colours(ViewComparison *comparison, Job *job, Error *err);
