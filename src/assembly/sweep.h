// How far a joint can go before something runs into something.
#pragma once
#include "assembly/drive.h"
#include "assembly/pairs.h"

// From the present value to `goal`, or if that is NaN to each end of the range. Returns a row for each sweep, or
// NULL on an error. Leaves the poses as they were.
json_t *sweep_joint(Drive *drive, double goal, PairCache *cache, Job *job, Error *err);
