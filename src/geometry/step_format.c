#include "geometry/step_format.h"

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

static int begin_entity(StepWriter *writer, int number) {
    number = number ? number : ++writer->count;
    text_printf(&writer->text, "#%d=", number);
    return number;
}

int step_put(StepWriter *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *entity = string_vprintf(format, arguments);
    va_end(arguments);
    text_printf(&writer->text, "#%d=%s;\n", ++writer->count, entity);
    free(entity);
    return writer->count;
}

enum { REAL_BYTES = 32 };

// A real must have a point, and its exponent a capital.
static const char *spell_real(double value, char spelled[REAL_BYTES]) {
    char digits[REAL_BYTES - 1];
    snprintf(digits, sizeof digits, "%.13G", fabs(value) < 1e-12 ? 0 : value);
    int whole = (int)strcspn(digits, ".E");
    snprintf(spelled, REAL_BYTES, "%.*s%s%s", whole, digits, digits[whole] == '.' ? "" : ".", digits + whole);
    return spelled;
}

int step_put_triple(StepWriter *writer, const char *type, Vec3 triple) {
    char reals[3][REAL_BYTES];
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
        text_printf(&writer->text, "#%lu", strtoul(mark + 1, &rest, 10) + (unsigned long)offset);
        writer->count += *rest == '=';
        part = rest;
    }
    text_append(&writer->text, part, strlen(part));
    return offset;
}

char *step_list(const IntArray *numbers) {
    Text list = {0};
    text_printf(&list, "(");
    for (int i = 0; i < numbers->count; i++) {
        text_printf(&list, "%s#%d", !i ? "" : i % LIST_LINE ? "," : ",\n", numbers->items[i]);
    }
    text_printf(&list, ")");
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
