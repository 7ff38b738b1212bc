#include "geometry/mesh_file.h"
#include "geometry/mesh_limits.h"
#include "geometry/scanner.h"

#include <stdint.h>

typedef struct {
    const char *names[2];
    int size;
    char kind; // signed, unsigned or float
} Type;

static const Type TYPES[] = {{{"char", "int8"}, 1, 's'},     {{"uchar", "uint8"}, 1, 'u'},
                             {{"short", "int16"}, 2, 's'},   {{"ushort", "uint16"}, 2, 'u'},
                             {{"int", "int32"}, 4, 's'},     {{"uint", "uint32"}, 4, 'u'},
                             {{"long", "int64"}, 8, 's'},    {{"ulong", "uint64"}, 8, 'u'},
                             {{"float", "float32"}, 4, 'f'}, {{"double", "float64"}, 8, 'f'}};

typedef enum { ROLE_X, ROLE_Y, ROLE_Z, ROLE_POLYGON, ROLE_STRIPS, ROLE_NONE } Role;

typedef struct {
    const Type *count_type; // of a list; else NULL
    const Type *type;
    Role role;
} Property;

typedef struct {
    Word name;
    double count;
    int first, end; // its properties
} Element;

typedef struct {
    const char *at, *end;
    bool is_text, big_endian;
    ARRAY(Element) elements;
    ARRAY(Property) properties;
    IntArray welded;   // for each of the file's vertices
    IntArray polygons; // each is its number of corners, then those. Faces may come before their vertices
} Ply;

// For a name with an underscore, which `word_is` cannot match.
static bool word_equals(Word word, const char *name) {
    return strlen(name) == (size_t)word.length && strncmp(word.start, name, strlen(name)) == 0;
}

static const Type *type_named(Word word, Error *err) {
    for (int i = 0; i < COUNT_OF(TYPES); i++) {
        if (word_is(word, TYPES[i].names[0]) || word_is(word, TYPES[i].names[1])) {
            return &TYPES[i];
        }
    }
    error_set(err, "\"%.*s\" is no type of PLY", WORD_SHOWN(word));
    return NULL;
}

static bool read_property(Ply *ply, Element *element, Error *err) {
    Property property = {.role = ROLE_NONE};
    Word word = scanner_word(&ply->at);
    if (word_is(word, "list")) {
        if (!(property.count_type = type_named(scanner_word(&ply->at), err))) {
            return false;
        }
        word = scanner_word(&ply->at);
    }
    property.type = type_named(word, err);
    Word name = scanner_word(&ply->at);
    if (property.count_type && (word_equals(name, "vertex_indices") || word_equals(name, "vertex_index"))) {
        property.role = word_is(element->name, "face")        ? ROLE_POLYGON
                        : word_is(element->name, "tristrips") ? ROLE_STRIPS
                                                              : ROLE_NONE;
    } else if (!property.count_type && word_is(element->name, "vertex")) {
        property.role = word_is(name, "x")   ? ROLE_X
                        : word_is(name, "y") ? ROLE_Y
                        : word_is(name, "z") ? ROLE_Z
                                             : ROLE_NONE;
    }
    PUSH(ply->properties, property);
    element->end++;
    return property.type;
}

static bool read_header(Ply *ply, Error *err) {
    if (!word_is(scanner_word(&ply->at), "ply")) {
        return error_set(err, "it is not a PLY file, which starts with ply in ASCII or UTF-8");
    }
    // Binary data may start with a line feed, so the header's last line is taken to end as its first did.
    bool two_byte_ends = string_starts_with(ply->at + strcspn(ply->at, "\r\n"), "\r\n");
    for (scanner_next_line(&ply->at); *ply->at; scanner_next_line(&ply->at)) {
        Word word = scanner_word(&ply->at);
        if (word_equals(word, "end_header")) {
            ply->at += strcspn(ply->at, "\r\n");
            ply->at += two_byte_ends && string_starts_with(ply->at, "\r\n") ? 2 : *ply->at != '\0';
            return true;
        }
        if (word_is(word, "format")) {
            word = scanner_word(&ply->at);
            ply->is_text = word_is(word, "ascii");
            ply->big_endian = word_equals(word, "binary_big_endian");
        } else if (word_is(word, "element")) {
            Element element = {scanner_word(&ply->at), 0, ply->properties.count, ply->properties.count};
            if (!scanner_number(&ply->at, &element.count) || element.count < 0) {
                return error_set(err, "an element needs a name and a count");
            }
            if (word_is(element.name, "face") && !triangles_fit(element.count, err)) {
                return false;
            }
            PUSH(ply->elements, element);
        } else if (word_is(word, "property") && ply->elements.count &&
                   !read_property(ply, &ply->elements.items[ply->elements.count - 1], err)) {
            return false;
        }
    }
    return error_set(err, "its header has no end_header; the file was cut short");
}

static double binary_value(const unsigned char *bytes, const Type *type, bool big_endian) {
    uint64_t bits = 0;
    for (int k = 0; k < type->size; k++) {
        bits = bits << 8 | bytes[big_endian ? k : type->size - 1 - k];
    }
    if (type->kind != 'f') {
        bool negative = type->kind == 's' && bytes[big_endian ? 0 : type->size - 1] >= 0x80;
        return (double)bits - (negative ? ldexp(1, 8 * type->size) : 0);
    }
    float single;
    double wide;
    memcpy(&single, &(uint32_t){(uint32_t)bits}, sizeof single);
    memcpy(&wide, &bits, sizeof wide);
    return type->size == 4 ? single : wide;
}

// Text that is no number gives NAN, which matters only where the value is used.
static bool read_value(Ply *ply, const Type *type, double *value, Error *err) {
    while (ply->is_text && *ply->at && (unsigned char)*ply->at <= ' ') {
        ply->at++;
    }
    if (ply->end - ply->at < (ply->is_text ? 1 : type->size) || (ply->is_text && !*ply->at)) {
        return error_set(err, "the file ends before all that its header counts; it was cut short");
    }
    if (!ply->is_text) {
        *value = binary_value((const unsigned char *)ply->at, type, ply->big_endian);
        ply->at += type->size;
    } else if (!scanner_number(&ply->at, value)) {
        *value = NAN;
        ply->at += *ply->at != '\0';
        ply->at += strcspn(ply->at, " \t\r\n");
    }
    return true;
}

static bool read_list(Ply *ply, const Property *property, Error *err) {
    double count = 0;
    if (!read_value(ply, property->count_type, &count, err)) {
        return false;
    }
    if (!(count >= 0 && count <= (double)(ply->end - ply->at))) {
        return error_set(err, "a list has a length that the file cannot hold; it is damaged, or was cut short");
    }
    if (property->role == ROLE_POLYGON) {
        PUSH(ply->polygons, (int)count);
    }
    int strip[2] = {0};
    for (int i = 0, run = 0; i < (int)count; i++) {
        double value = 0;
        int least_triangles = ply->polygons.count / 4;
        if (!read_value(ply, property->type, &value, err) || !triangles_fit(least_triangles, err)) {
            return false;
        }
        int index = value >= -1 && value < INT32_MAX ? (int)value : INT32_MAX;
        if (property->role == ROLE_POLYGON) {
            PUSH(ply->polygons, index);
        } else if (property->role == ROLE_STRIPS) {
            for (int k = 0; index >= 0 && run >= 2 && k < 4; k++) {
                PUSH(ply->polygons, (const int[]){3, strip[0], strip[1], index}[k]);
            }
            strip[run % 2] = index;
            run = index < 0 ? 0 : run + 1;
        }
    }
    return true;
}

static bool read_element(Ply *ply, const Element *element, MeshBuilder *builder, Error *err) {
    bool is_vertex = word_is(element->name, "vertex");
    for (long i = 0; i < (long)element->count && element->end > element->first; i++) {
        double values[ROLE_NONE + 1] = {0};
        for (int p = element->first; p < element->end; p++) {
            const Property *property = &ply->properties.items[p];
            if (!(property->count_type ? read_list(ply, property, err)
                                       : read_value(ply, property->type, &values[property->role], err))) {
                return false;
            }
        }
        if (is_vertex && !(fabs(values[0]) + fabs(values[1]) + fabs(values[2]) <= MAX_COORDINATE)) {
            return error_set(err, "vertex %ld has a coordinate that is no number within +-%g", i, MAX_COORDINATE);
        }
        if (is_vertex) {
            PUSH(ply->welded, mesh_builder_vertex(builder, vec(values[0], values[1], values[2])));
        }
    }
    return true;
}

static bool add_polygons(Ply *ply, Mesh *mesh, Error *err) {
    for (int at = 0; at < ply->polygons.count; at += 1 + ply->polygons.items[at]) {
        int count = ply->polygons.items[at];
        int *corners = &ply->polygons.items[at + 1];
        for (int k = 0; k < count; k++) {
            if (corners[k] < 0 || corners[k] >= ply->welded.count) {
                return error_set(err, "a face uses a vertex that is not among the file's %d", ply->welded.count);
            }
            corners[k] = ply->welded.items[corners[k]];
        }
        if (!mesh_add_within_limits(mesh, corners, count, err)) {
            return false;
        }
    }
    return true;
}

bool ply_parse(const Text *content, MeshBuilder *builder, Error *err) {
    Ply ply = {content->bytes + byte_order_mark_size(content->bytes, content->size), content->bytes + content->size};
    bool ok = read_header(&ply, err) || scanner_blame_line(content, ply.at, err);
    for (int e = 0; ok && e < ply.elements.count; e++) {
        ok = read_element(&ply, &ply.elements.items[e], builder, err) ||
             (ply.is_text && scanner_blame_line(content, ply.at, err));
    }
    ok = ok && add_polygons(&ply, &builder->mesh, err);
    free(ply.elements.items);
    free(ply.properties.items);
    free(ply.welded.items);
    free(ply.polygons.items);
    return ok;
}
