#include "base/digits.h"
#include "base/random.h"
#include "tests/support/test.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>

static void assert_as_printf(double value) {
    static const int lengths[] = {1, 10, 13, 15};
    for (int i = 0; i < COUNT_OF(lengths); i++) {
        char ours[DIGITS_BYTES + 1];
        char printed[DIGITS_BYTES];
        *digits_of_real(ours, value, lengths[i]) = '\0';
        snprintf(printed, sizeof printed, "%.*g", lengths[i], value);
        assert_string_equal(ours, printed);
    }
}

static void assert_neighbours_as_printf(double value) {
    assert_as_printf(nextafter(value, 0));
    assert_as_printf(value);
    assert_as_printf(nextafter(value, INFINITY));
}

TEST(reals_are_spelled_as_printf_spells_them) {
    Random random = {1};
    for (int i = 0; i < 20000; i++) {
        double value = random_between(&random, -1, 1) * pow(10, random_between(&random, -7, 17));
        assert_as_printf(value);
        assert_as_printf((float)value);
    }
    static const double odd[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 5e-324, -1.7e308};
    for (int i = 0; i < COUNT_OF(odd); i++) {
        assert_as_printf(odd[i]);
    }
}

TEST(ties_and_carries_round_as_printf_rounds_them) {
    for (int i = 1; i < 3000; i++) {
        assert_neighbours_as_printf(10 + i / 512.0);
        assert_neighbours_as_printf((1234567000 + i + 0.5) / 1e7);
    }
    for (int power = -6; power < 17; power++) {
        assert_neighbours_as_printf(pow(10, power));
        assert_neighbours_as_printf(9.9999999995 * pow(10, power));
    }
}

TEST(counts_are_spelled_whole) {
    char text[3 * DIGITS_BYTES];
    *digits_of_count(digits_of_count(digits_of_count(text, 0), 100), UINT_MAX) = '\0';
    assert_string_equal(text, "01004294967295");
}
