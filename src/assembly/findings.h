// Conflicts for a reader: repeats of one overlap are folded into one finding, with its likely cause.
#pragma once
#include "assembly/conflicts.h"

// `order` lists conflicts, worst first, by their places among the pairs. `intended` goes by those places too.
json_t *findings_report(const Assembly *assembly, const Conflicts *conflicts, const bool *intended, const Ranked *order,
                        int count, PairCache *cache);
