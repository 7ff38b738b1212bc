// The assignment of least total cost, by shortest augmenting paths (Jonker and Volgenant).
#pragma once
#include "base/job.h"
#include "geometry/vec.h"

// Rows and columns are points. Pairing two costs their distance, and a little more that is never negative.
typedef struct {
    const Vec3 *rows, *columns;
    int row_count, column_count; // no more rows than columns
    double (*extra)(const void *context, int row, int column);
    const void *context;
} AssignmentCosts;

// Returns each row's column; the caller frees that. The work can grow with the cube of the size, so once it amounts to
// `most_work` costs or the job is cancelled, the other rows take the cheapest free columns, and `*exact` is false.
int *assignment_solve(const AssignmentCosts *costs, double most_work, const Job *job, bool *exact);
