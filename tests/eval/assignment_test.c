#include "eval/assignment.h"
#include "tests/support/test.h"

enum { COLUMNS = 6 };

static double extra_at(const void *extras, int row, int column) {
    return ((const double *)extras)[row * COLUMNS + column];
}

static double cost_at(const AssignmentCosts *costs, int row, int column) {
    return vec_distance(costs->rows[row], costs->columns[column]) + extra_at(costs->context, row, column);
}

static double least_total(const AssignmentCosts *costs, int rows, unsigned taken) {
    double least = rows ? INFINITY : 0;
    for (int column = 0; rows && column < COLUMNS; column++) {
        if (!(taken >> column & 1)) {
            least =
                lesser(least, cost_at(costs, rows - 1, column) + least_total(costs, rows - 1, taken | 1U << column));
        }
    }
    return least;
}

TEST(the_assignment_is_the_cheapest_of_all) {
    Random random = {1};
    for (int round = 0; round < 300; round++) {
        double extras[COLUMNS * COLUMNS];
        Vec3 points[2 * COLUMNS];
        for (int i = 0; i < COUNT_OF(extras); i++) { // some rounds have many ties
            extras[i] = round % 5 ? random_between(&random, 0, round % 7) : random_below(&random, 3);
            points[i % COUNT_OF(points)] =
                vec(random_below(&random, 3), round % 5 ? random_between(&random, 0, 9) : 0, 0);
        }
        int rows = 1 + round % COLUMNS;
        const AssignmentCosts *costs = &(AssignmentCosts){points, points + COLUMNS, rows, COLUMNS, extra_at, extras};
        bool exact;
        int *columns = keep(assignment_solve(costs, INFINITY, NULL, &exact), free);
        assert_true(exact);
        double total = 0;
        unsigned taken = 0;
        for (int row = 0; row < rows; row++) {
            total += cost_at(costs, row, columns[row]);
            taken |= 1U << columns[row];
        }
        assert_int_equal(__builtin_popcount(taken), rows);
        assert_near(total, least_total(costs, rows, 0), 1e-9);
    }
}

TEST(past_its_bound_on_work_a_stray_row_displaces_none_that_fits) {
    const Vec3 rows[COLUMNS] = {{{0}}, {{2.4}}, {{2.3}}, {{2.1}}, {{3.1}}, {{4.1}}};
    const Vec3 places[COLUMNS] = {{{0}}, {{1}}, {{2}}, {{3}}, {{4}}, {{5}}};
    const double none[COLUMNS * COLUMNS] = {0};
    const int expected[COLUMNS] = {0, 5, 1, 2, 3, 4};
    bool exact;
    int *columns = keep(
        assignment_solve(&(AssignmentCosts){rows, places, COLUMNS, COLUMNS, extra_at, none}, 1, NULL, &exact), free);
    assert_false(exact);
    assert_memory_equal(columns, expected, sizeof expected);
}
