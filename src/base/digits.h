// Numbers as printf spells them, several times as fast: the text of a large mesh is little else.
#pragma once

enum { DIGITS_BYTES = 32 };

// Each needs room for DIGITS_BYTES, and returns the end of what it wrote, where there is no NUL.
char *digits_of_count(char *to, unsigned long count);
// As "%.*g", to at most 15 significant digits.
char *digits_of_real(char *to, double value, int significant);
