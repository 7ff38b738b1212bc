#include "geometry/block_matrix.h"

#include <math.h>
#include <stdbool.h>

static const double OPEN_PIVOT = 1e-7; // gradients are near 1, so this is a lever of 0.0003 of a part's size

BlockMatrix block_matrix_create(int bodies, const Tie *ties, int tie_count) {
    Elimination plan = elimination_plan(bodies, ties, tie_count);
    return (BlockMatrix){plan, NEW(BodyRow, bodies), NEW(Block, plan.links.count), NEW(int, bodies), bodies};
}

void block_matrix_clear(BlockMatrix *matrix) {
    memset(matrix->rows, 0, (size_t)matrix->count * sizeof(BodyRow));
    memset(matrix->blocks, 0, (size_t)matrix->plan.links.count * sizeof(Block));
}

void block_matrix_free(BlockMatrix *matrix) {
    elimination_free(&matrix->plan);
    free(matrix->rows);
    free(matrix->blocks);
    free(matrix->link_to);
}

// Blocks below the diagonal are not kept.
static Block *block_at(BlockMatrix *matrix, int row, int column) {
    const Elimination *plan = &matrix->plan;
    if (row == column) {
        return &matrix->rows[row].diagonal;
    }
    int link = plan->start[plan->rank[row]];
    while (plan->links.items[link] != column) {
        link++;
    }
    return &matrix->blocks[link];
}

// Adds or subtracts the transpose of `a` times `b`. Most of a large system's time is spent here.
static inline void add_products(Block *block, int sign, const double (*a)[TWIST], const double (*b)[TWIST], int rows) {
    typedef double Two __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double)), may_alias));
    for (int i = 0; i < TWIST; i += 3) { // as many sums as the registers hold
        Two sums[3][TWIST / 2];
        memcpy(sums, block->at[i], sizeof sums);
        for (int k = 0; k < rows; k++) {
            for (int n = 0; n < 9; n++) {
                Two product = a[k][i + n / 3] * ((const Two *)b[k])[n % 3];
                sums[n / 3][n % 3] += sign > 0 ? product : -product;
            }
        }
        memcpy(block->at[i], sums, sizeof sums);
    }
}

void block_matrix_add(BlockMatrix *matrix, const Tie *tie, const double (*gradients)[MOST_ROWS][TWIST],
                      const double *residuals, int count) {
    for (int a = 0; a < tie->count; a++) {
        for (int b = 0; b < tie->count; b++) {
            if (matrix->plan.rank[tie->bodies[a]] <= matrix->plan.rank[tie->bodies[b]]) {
                add_products(block_at(matrix, tie->bodies[a], tie->bodies[b]), 1, gradients[a], gradients[b], count);
            }
        }
        for (int r = 0; r < count; r++) {
            for (int i = 0; i < TWIST; i++) {
                matrix->rows[tie->bodies[a]].right[i] -= gradients[a][r][i] * residuals[r];
            }
        }
    }
}

// Turns the body's rows into those of Cholesky's upper factor. Returns how many directions are open.
static int factor_diagonal(BodyRow *row, double damping) {
    double(*d)[TWIST] = row->diagonal.at;
    int freedom = 0;
    for (int i = 0; i < TWIST; i++) {
        double pivot = fmax(d[i][i], 0) + damping;
        bool open = damping == 0 && pivot < OPEN_PIVOT;
        double scale = open ? 0 : 1 / sqrt(pivot);
        freedom += open;
        for (int j = i + 1; j < TWIST; j++) {
            d[i][j] *= scale;
        }
        d[i][i] = scale; // kept as its inverse
        row->right[i] *= scale;
        for (int below = i + 1; below < TWIST; below++) {
            for (int j = below; j < TWIST; j++) {
                d[below][j] -= d[i][below] * d[i][j];
            }
            row->right[below] -= d[i][below] * row->right[i];
        }
    }
    return freedom;
}

static void factor_link(Block *restrict block, const Block *diagonal) {
    for (int i = 0; i < TWIST; i++) {
        for (int above = 0; above < i; above++) {
            for (int j = 0; j < TWIST; j++) {
                block->at[i][j] -= diagonal->at[above][i] * block->at[above][j];
            }
        }
        for (int j = 0; j < TWIST; j++) {
            block->at[i][j] *= diagonal->at[i][i];
        }
    }
}

static int eliminate(BlockMatrix *matrix, int rank, double damping) {
    const Elimination *plan = &matrix->plan;
    const int *linked = plan->links.items;
    BodyRow *row = &matrix->rows[plan->order[rank]];
    int freedom = factor_diagonal(row, damping);
    for (int a = plan->start[rank]; a < plan->start[rank + 1]; a++) {
        factor_link(&matrix->blocks[a], &row->diagonal);
    }
    for (int a = plan->start[rank]; a < plan->start[rank + 1]; a++) {
        BodyRow *other = &matrix->rows[linked[a]];
        int later = plan->rank[linked[a]];
        for (int link = plan->start[later]; link < plan->start[later + 1]; link++) {
            matrix->link_to[linked[link]] = link;
        }
        for (int b = plan->start[rank]; b < plan->start[rank + 1]; b++) {
            if (plan->rank[linked[b]] >= later) {
                add_products(a == b ? &other->diagonal : &matrix->blocks[matrix->link_to[linked[b]]], -1,
                             matrix->blocks[a].at, matrix->blocks[b].at, TWIST);
            }
        }
        for (int k = 0; k < TWIST; k++) {
            for (int i = 0; i < TWIST; i++) {
                other->right[i] -= matrix->blocks[a].at[k][i] * row->right[k];
            }
        }
    }
    return freedom;
}

static void substitute(BlockMatrix *matrix, int rank) {
    const Elimination *plan = &matrix->plan;
    BodyRow *row = &matrix->rows[plan->order[rank]];
    for (int i = TWIST - 1; i >= 0; i--) {
        double rest = row->right[i];
        for (int j = 0; j < TWIST; j++) {
            rest -= j > i ? row->diagonal.at[i][j] * row->right[j] : 0;
            for (int link = plan->start[rank]; link < plan->start[rank + 1]; link++) {
                rest -= matrix->blocks[link].at[i][j] * matrix->rows[plan->links.items[link]].right[j];
            }
        }
        row->right[i] = rest * row->diagonal.at[i][i];
    }
}

void block_matrix_solve(BlockMatrix *matrix, double damping) {
    for (int rank = 0; rank < matrix->count; rank++) {
        eliminate(matrix, rank, damping);
    }
    for (int rank = matrix->count - 1; rank >= 0; rank--) {
        substitute(matrix, rank);
    }
}

static void swap_rows(Block *block, int a, int b) {
    for (int j = 0; j < TWIST; j++) {
        SWAP(block->at[a][j], block->at[b][j]);
    }
}

static void swap_unknowns(Block *diagonal, int a, int b) {
    swap_rows(diagonal, a, b);
    for (int i = 0; i < TWIST; i++) {
        SWAP(diagonal->at[i][a], diagonal->at[i][b]);
    }
}

// Orders a body's unknowns by falling pivots. A slight pivot taken early would blow rounding up into false freedom.
static void put_firmest_first(Block *diagonal, Block *links, int link_count) {
    Block left = *diagonal;
    for (int i = 0; i < TWIST; i++) {
        int firmest = i;
        for (int j = i + 1; j < TWIST; j++) {
            firmest = left.at[j][j] > left.at[firmest][firmest] ? j : firmest;
        }
        swap_unknowns(&left, i, firmest);
        swap_unknowns(diagonal, i, firmest);
        for (int link = 0; link < link_count; link++) {
            swap_rows(&links[link], i, firmest);
        }
        for (int j = i + 1; j < TWIST && left.at[i][i] >= OPEN_PIVOT; j++) {
            double factor = left.at[i][j] / left.at[i][i];
            for (int k = i + 1; k < TWIST; k++) {
                left.at[j][k] -= factor * left.at[i][k];
            }
        }
    }
}

int block_matrix_freedom(BlockMatrix *matrix) {
    const Elimination *plan = &matrix->plan;
    int freedom = 0;
    for (int rank = 0; rank < matrix->count; rank++) {
        put_firmest_first(&matrix->rows[plan->order[rank]].diagonal, matrix->blocks + plan->start[rank],
                          plan->start[rank + 1] - plan->start[rank]);
        freedom += eliminate(matrix, rank, 0);
    }
    return freedom;
}

int block_matrix_own_freedom(const BlockMatrix *matrix, int body) {
    BodyRow alone = matrix->rows[body];
    put_firmest_first(&alone.diagonal, NULL, 0);
    return factor_diagonal(&alone, 0);
}
