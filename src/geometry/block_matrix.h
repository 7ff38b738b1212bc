// Sparse symmetric systems with six unknowns for each body, solved by Cholesky's method.
#pragma once
#include "geometry/elimination.h"

enum { TWIST = 6, MOST_ROWS = 12 };

typedef struct {
    double at[TWIST][TWIST];
} Block;

typedef struct {
    Block diagonal;
    double right[TWIST];
} BodyRow;

typedef struct {
    Elimination plan;
    BodyRow *rows; // by body
    Block *blocks; // by link of the plan; their rows are those of the body that goes first
    int *link_to;  // by body: room for solving
    int count;
} BlockMatrix;

// All zero, with room for equations that have these ties.
BlockMatrix block_matrix_create(int bodies, const Tie *ties, int tie_count);
void block_matrix_clear(BlockMatrix *matrix);
void block_matrix_free(BlockMatrix *matrix);

// Adds the normal equations of some residuals. `gradients` has, for each body of the tie, a row for each residual.
void block_matrix_add(BlockMatrix *matrix, const Tie *tie, const double (*gradients)[MOST_ROWS][TWIST],
                      const double *residuals, int count);

// Uses the matrix up, and leaves in each row's `right` the step that lessens the residuals. The damping, which must be
// above 0, makes that the least such step.
void block_matrix_solve(BlockMatrix *matrix, double damping);
// The number of directions that nothing holds. Uses the matrix up.
int block_matrix_freedom(BlockMatrix *matrix);
// The same for one body, with all others held. Leaves the matrix as it is.
int block_matrix_own_freedom(const BlockMatrix *matrix, int body);
