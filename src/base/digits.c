#include "base/digits.h"

#include <math.h>
#include <stdio.h>

static const double TENS[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8, 1e9,
                              1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18};

// With a point before the last `decimals` digits.
static char *put_digits(char *to, unsigned long number, int decimals) {
    char backwards[DIGITS_BYTES];
    int length = 0;
    for (; number || length <= decimals; number /= 10) {
        backwards[length++] = (char)('0' + number % 10);
    }
    while (length) {
        if (length == decimals) {
            *to++ = '.';
        }
        *to++ = backwards[--length];
    }
    return to;
}

char *digits_of_count(char *to, unsigned long count) { return put_digits(to, count, 0); }

char *digits_of_real(char *to, double value, int significant) {
    const double least = TENS[significant - 1];
    double size = fabs(value);
    int decimals = significant + 3; // as far as "%g" goes without an exponent
    while (decimals > 0 && size * TENS[decimals] >= 10 * least) {
        decimals--;
    }
    double scaled = size * TENS[decimals];
    double whole = rint(scaled);
    if (value != 0 && !(scaled > least && whole < 10 * least)) {
        return to + snprintf(to, DIGITS_BYTES, "%.*g", significant, value);
    }
    if (fabs(scaled - whole) == 0.5) { // a tie, unless the product was rounded onto it
        double lost = fma(size, TENS[decimals], -scaled);
        whole = lost == 0 ? whole : scaled + copysign(0.5, lost);
    }
    unsigned long number = (unsigned long)whole;
    for (; decimals > 0 && number % 10 == 0; decimals--) {
        number /= 10;
    }
    if (signbit(value)) {
        *to++ = '-';
    }
    return put_digits(to, number, decimals);
}
