#include "geometry/step_format.h"

#include "base/digits.h"

#include <stdio.h>

enum { LIST_LINE = 16 };
// The release that last changed what is written. A replay compares an export's hash, which must outlive an upgrade.
#define WRITER "omnijig 0.1.0"

void step_begin_file(Text *text, const char *name) {
    text_printf(text,
                "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION(('An assembly'),'2;1');\n"
                "FILE_NAME('%s','1970-01-01T00:00:00',(''),(''),'" WRITER "','omnijig','');\n"
                "FILE_SCHEMA(('AUTOMOTIVE_DESIGN { 1 0 10303 214 1 1 1 1 }'));\nENDSEC;\nDATA;\n",
                name);
}

// "#12", between two short strings.
static void append_number(Text *text, const char *before, unsigned long number, const char *after) {
    char word[2 * DIGITS_BYTES];
    char *end = stpcpy(digits_of_count(stpcpy(stpcpy(word, before), "#"), number), after);
    text_append(text, word, (size_t)(end - word));
}

static int begin_entity(StepWriter *writer, int number) {
    number = number ? number : ++writer->count;
    append_number(&writer->text, "", (unsigned long)number, "=");
    return number;
}

int step_put(StepWriter *writer, const char *format, ...) {
    Text *text = &writer->text;
    int number = begin_entity(writer, 0);
    va_list arguments;
    va_start(arguments, format);
    for (const char *mark; (mark = strchr(format, '%')); format = mark + 2) {
        char digits[DIGITS_BYTES];
        const char *word = mark[1] == 's' ? va_arg(arguments, const char *) : digits;
        const char *end = mark[1] == 's' ? strchr(word, '\0') : digits_of_count(digits, va_arg(arguments, int));
        text_append(text, format, (size_t)(mark - format));
        text_append(text, word, (size_t)(end - word));
    }
    va_end(arguments);
    text_append(text, format, strlen(format));
    text_append(text, ";\n", 2);
    return number;
}

// A real must have a point, and its exponent a capital.
static const char *spell_real(double value, char spelled[DIGITS_BYTES + 2]) {
    *digits_of_real(spelled, fabs(value) < 1e-12 ? 0 : value, 13) = '\0';
    char *fraction = spelled + strcspn(spelled, ".e");
    if (*fraction != '.') {
        memmove(fraction + 1, fraction, strlen(fraction) + 1);
        *fraction = '.';
    }
    return string_replace(spelled, 'e', 'E');
}

int step_put_triple(StepWriter *writer, const char *type, Vec3 triple) {
    char reals[3][DIGITS_BYTES + 2];
    return step_put(writer, "%s('',(%s,%s,%s))", type, spell_real(triple.x, reals[0]), spell_real(triple.y, reals[1]),
                    spell_real(triple.z, reals[2]));
}

int step_put_listing(StepWriter *writer, const char *type, const IntArray *items) {
    char *list = step_list(items);
    int number = step_put(writer, "%s('',%s)", type, list);
    free(list);
    return number;
}

int step_put_placement(StepWriter *writer, int number, Rigid placement) {
    int origin = step_put_triple(writer, "CARTESIAN_POINT", placement.translation);
    int z = step_put_triple(writer, "DIRECTION", mat_column(placement.rotation, 2));
    int x = step_put_triple(writer, "DIRECTION", mat_column(placement.rotation, 0));
    number = begin_entity(writer, number);
    text_printf(&writer->text, "AXIS2_PLACEMENT_3D('',#%d,#%d,#%d);\n", origin, z, x);
    return number;
}

int step_put_shape(StepWriter *writer, int number, const char *type, const IntArray *items, int context) {
    char *list = step_list(items);
    number = begin_entity(writer, number);
    text_printf(&writer->text, "%s('',%s,#%d);\n", type, list, context);
    free(list);
    return number;
}

int step_put_context(StepWriter *writer) {
    int length = step_put(writer, "(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT(.MILLI.,.METRE.))");
    int angle = step_put(writer, "(NAMED_UNIT(*)PLANE_ANGLE_UNIT()SI_UNIT($,.RADIAN.))");
    int solid_angle = step_put(writer, "(NAMED_UNIT(*)SI_UNIT($,.STERADIAN.)SOLID_ANGLE_UNIT())");
    int doubt = step_put(
        writer, "UNCERTAINTY_MEASURE_WITH_UNIT(LENGTH_MEASURE(1.E-05),#%d,'distance_accuracy_value','')", length);
    return step_put(writer,
                    "(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNCERTAINTY_ASSIGNED_CONTEXT((#%d))"
                    "GLOBAL_UNIT_ASSIGNED_CONTEXT((#%d,#%d,#%d))REPRESENTATION_CONTEXT('','3D'))",
                    doubt, length, angle, solid_angle);
}

int step_put_part(StepWriter *writer, const char *part) {
    int offset = writer->count;
    for (const char *mark; (mark = strchr(part, '#'));) {
        text_append(&writer->text, part, (size_t)(mark - part));
        char *rest = NULL;
        append_number(&writer->text, "", strtoul(mark + 1, &rest, 10) + (unsigned long)offset, "");
        writer->count += *rest == '=';
        part = rest;
    }
    text_append(&writer->text, part, strlen(part));
    return offset;
}

char *step_list(const IntArray *numbers) {
    Text list = {0};
    text_append(&list, "(", 1);
    for (int i = 0; i < numbers->count; i++) {
        append_number(&list, !i ? "" : i % LIST_LINE ? "," : ",\n", (unsigned long)numbers->items[i], "");
    }
    text_append(&list, ")", 1);
    return list.bytes;
}

char *step_escape(const char *utf8) {
    Text text = {0};
    text_append(&text, "", 0);
    for (const unsigned char *at = (const unsigned char *)utf8; *at;) {
        unsigned c = *at++;
        int following = (c >= 0xc0) + (c >= 0xe0) + (c >= 0xf0);
        for (c &= following ? 0x3fU >> following : 0xff; following-- > 0 && (*at & 0xc0) == 0x80;) {
            c = c << 6 | (*at++ & 0x3fU);
        }
        if (c == '\'' || c == '\\') {
            text_printf(&text, "%c%c", c, c);
        } else {
            text_printf(&text, c >= ' ' && c <= '~' ? "%c" : c <= 0xffff ? "\\X2\\%04X\\X0\\" : "\\X4\\%08X\\X0\\", c);
        }
    }
    return text.bytes;
}
