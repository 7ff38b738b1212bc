#include "eval/assignment.h"

#include "assembly/neighbours.h"

typedef struct {
    double price, distance;
    int owner, reached_from; // rows; -1 for none
    bool settled;
} Column;

typedef struct {
    const AssignmentCosts *costs;
    Column *columns;
    Neighbours places; // of the columns
    double *row_price;
    int *column_of;
    double work;
} Solver;

// INFINITY where the distance alone is over `enough`.
static inline double cost_of(const AssignmentCosts *costs, int row, int column, double enough) {
    double distance2 = vec_length2(vec_sub(costs->rows[row], costs->columns[column]));
    return distance2 > enough * fabs(enough) * (1 + 1e-12)
               ? INFINITY
               : sqrt(distance2) + costs->extra(costs->context, row, column);
}

// Whether a column goes before an earlier one at the same distance.
static bool wins_tie(const Column *later, const Column *earlier) { return later->owner < 0 && earlier->owner >= 0; }

// Dijkstra's search from a free row to a free column, over the costs less the prices.
static int shortest_path(Solver *solver, int row) {
    Column *columns = solver->columns;
    int count = solver->costs->column_count;
    for (int c = 0; c < count; c++) {
        columns[c].distance = INFINITY;
        columns[c].settled = false;
    }
    double to_free = INFINITY; // the search ends there, so no longer way needs its exact cost
    for (double reached = 0;;) {
        int nearest = -1;
        solver->work += count;
        for (int c = 0; c < count; c++) {
            Column *column = &columns[c];
            if (column->settled) {
                continue;
            }
            double base = reached - solver->row_price[row] - column->price;
            double distance = base + cost_of(solver->costs, row, c, lesser(column->distance, to_free) - base);
            if (distance < column->distance) {
                column->distance = distance;
                column->reached_from = row;
                to_free = column->owner < 0 && distance < to_free ? distance : to_free;
            }
            if (nearest < 0 || column->distance < columns[nearest].distance ||
                (column->distance == columns[nearest].distance && wins_tie(column, &columns[nearest]))) {
                nearest = c;
            }
        }
        columns[nearest].settled = true;
        reached = columns[nearest].distance;
        row = columns[nearest].owner;
        if (row < 0) {
            return nearest;
        }
    }
}

static void augment(Solver *solver, int start) {
    int end = shortest_path(solver, start);
    double length = solver->columns[end].distance;
    solver->row_price[start] += length;
    for (Column *column = solver->columns; column < solver->columns + solver->costs->column_count; column++) {
        if (column->settled && column->owner >= 0) {
            solver->row_price[column->owner] += length - column->distance;
            column->price -= length - column->distance;
        }
    }
    for (int row = -1; row != start;) {
        row = solver->columns[end].owner = solver->columns[end].reached_from;
        SWAP(solver->column_of[row], end);
    }
}

typedef struct {
    const Solver *solver;
    int row;
    bool only_free;
    Ranked best;
} Choice;

static void consider(void *context, int index) {
    Choice *choice = context;
    const Column *columns = choice->solver->columns;
    if (choice->only_free && columns[index].owner >= 0) {
        return;
    }
    Ranked own = {cost_of(choice->solver->costs, choice->row, index, choice->best.key) - columns[index].price, index};
    Ranked best = choice->best;
    if (own.key < best.key ||
        (own.key == best.key && (index < best.index ? !wins_tie(&columns[best.index], &columns[index])
                                                    : wins_tie(&columns[index], &columns[best.index])))) {
        choice->best = own;
    }
}

// By cost less price. No price is above 0, and a free column's is 0.
static Ranked cheapest(const Solver *solver, int row, bool only_free) {
    Choice choice = {solver, row, only_free, {INFINITY, -1}};
    Vec3 point = solver->costs->rows[row];
    neighbours_visit(&solver->places, (Box){point, point}, &choice.best.key, consider, &choice);
    return choice.best;
}

// The rows that fit best choose first, and those that lose their choice choose last, so that a stray one displaces
// none.
static void assign_greedily(Solver *solver, int first, int count) {
    Ranked *order = NEW(Ranked, count);
    for (int i = 0; i < count; i++) {
        Ranked choice = cheapest(solver, first + i, true);
        order[i] = (Ranked){choice.key, first + i};
        solver->column_of[first + i] = choice.index;
    }
    ranked_sort(order, count);
    int losers = 0;
    for (int i = 0; i < count; i++) {
        Column *column = &solver->columns[solver->column_of[order[i].index]];
        if (column->owner < 0) {
            column->owner = order[i].index;
        } else {
            order[losers++] = order[i];
        }
    }
    for (int i = 0; i < losers; i++) {
        int row = order[i].index;
        solver->column_of[row] = cheapest(solver, row, true).index;
        solver->columns[solver->column_of[row]].owner = row;
    }
    free(order);
}

int *assignment_solve(const AssignmentCosts *costs, double most_work, const Job *job, bool *exact) {
    int rows = costs->row_count;
    Solver solver = {costs, NEW(Column, costs->column_count), neighbours_of_points(costs->columns, costs->column_count),
                     NEW(double, rows), NEW(int, rows)};
    for (int c = 0; c < costs->column_count; c++) {
        solver.columns[c].owner = -1;
    }
    int row = 0;
    for (; row < rows && solver.work < most_work && !job_is_cancelled(job); row++) {
        Ranked choice = cheapest(&solver, row, false);
        if (solver.columns[choice.index].owner >= 0) {
            augment(&solver, row);
        } else { // the path's first step would be its last
            solver.columns[choice.index].owner = row;
            solver.column_of[row] = choice.index;
            solver.row_price[row] = choice.key;
            solver.work += costs->column_count;
        }
    }
    *exact = row == rows;
    assign_greedily(&solver, row, rows - row);
    neighbours_free(&solver.places);
    free(solver.columns);
    free(solver.row_price);
    return solver.column_of;
}
