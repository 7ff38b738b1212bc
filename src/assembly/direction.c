#include "assembly/direction.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool parse_numbers(const char *text, Vec3 *direction) {
    for (int k = 0; k < 3; k++) {
        char *end = NULL;
        text += strspn(text, " ,[(");
        direction->at[k] = strtod(text, &end);
        if (end == text) {
            return false;
        }
        text = end;
    }
    return !text[strspn(text, " ])")];
}

static bool parse_axes(const char *text, Vec3 *direction) {
    *direction = vec(0, 0, 0);
    for (text += strspn(text, " "); *text; text += 1 + strspn(text + 1, " ")) {
        double sign = *text == '-' ? -1 : 1;
        text += *text == '-' || *text == '+';
        int axis = tolower((unsigned char)*text) - 'x';
        if (axis < 0 || axis > 2 || direction->at[axis] != 0) {
            return false;
        }
        direction->at[axis] = sign;
    }
    return true;
}

bool direction_parse(const char *text, Vec3 *direction) {
    return (parse_numbers(text, direction) || parse_axes(text, direction)) && isnormal(vec_length(*direction));
}
