#include "base/json.h"

#include "base/files.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

// A value of 3 bytes may take 230 in memory. The depth is far below jansson's own limit, so that a log which holds
// what was parsed, a few levels down, can be read back.
enum { MAX_VALUES = 10000000, MAX_DEPTH = 256 };

// The bytes of the UTF-8 character that starts here, or 0 if none does.
static size_t character_size(const char *at) {
    unsigned char first = (unsigned char)*at;
    size_t size = strnlen(at, 1U + (first >= 0xc0) + (first >= 0xe0) + (first >= 0xf0));
    json_t *character = json_stringn(at, size);
    json_decref(character);
    return character ? size : 0;
}

json_t *json_text(const char *string) {
    json_t *text = json_string(string);
    if (!text) {
        char *mended = string_copy(string);
        for (char *c = mended; *c;) {
            size_t size = *c & 0x80 ? character_size(c) : 1;
            *c = (char)(size ? *c : '?');
            c += size;
        }
        text = json_string(mended);
        free(mended);
    }
    return text;
}

json_t *json_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = string_vprintf(format, arguments);
    va_end(arguments);
    json_t *text = json_text(string);
    free(string);
    return text;
}

json_t *json_exact(double value) {
    if (!isfinite(value)) {
        return json_null();
    }
    return value == rint(value) && fabs(value) < 1e15 ? json_integer((json_int_t)value) : json_real(value);
}

json_t *json_rounded(double value) {
    const double finest = 1e9; // smaller values are rounding noise
    double scale = 1e4;
    while (fabs(value) * scale < 1e4 && scale < finest) {
        scale *= 10;
    }
    return json_exact(rint(value * scale) / scale);
}

json_t *json_milliseconds(double ms) { return json_exact(rint(1e3 * ms) / 1e3); }

json_t *json_hash(uint64_t hash) { return json_printf("%016" PRIx64, hash); }

json_t *json_hash_of(const Text *content) { return json_hash(hash_bytes(content->bytes, content->size)); }

const char *json_string_at(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

double json_number_or(const json_t *object, const char *key, double absent) {
    const json_t *member = json_object_get(object, key);
    return json_is_number(member) ? json_number_value(member) : absent;
}

void json_tally(json_t *counts, const char *key) {
    json_object_set_new_nocheck(counts, key, json_integer(json_integer_value(json_object_get(counts, key)) + 1));
}

Strings json_strings(const json_t *array) {
    Strings strings = {0};
    for (int i = 0; i < json_count(array); i++) {
        PUSH(strings, string_copy(json_string_value(json_at(array, i))));
    }
    return strings;
}

void json_put(json_t *object, const char *key, json_t *value) { json_object_set_new(object, key, value); }

void json_put_filled(json_t *object, const char *key, json_t *array) {
    if (json_count(array)) {
        json_object_set(object, key, array);
    }
    json_decref(array);
}

void json_push(json_t *array, json_t *value) { json_array_append_new(array, value); }

int json_count(const json_t *array) { return (int)json_array_size(array); }

json_t *json_at(const json_t *array, int index) { return json_array_get(array, (size_t)index); }

const char *json_kind(const json_t *value) {
    static const char *const kinds[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string", [JSON_INTEGER] = "a number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "true",      [JSON_FALSE] = "false",     [JSON_NULL] = "null"};
    return value ? kinds[json_typeof(value)] : "nothing";
}

int json_place_of(const json_t *index, const char *name) {
    const json_t *place = json_object_get(index, name);
    return place ? (int)json_integer_value(place) : -1;
}

int json_require_place(json_t *index, const char *name, const char *kind, const char *place, Error *err) {
    int found = json_place_of(index, name);
    if (found >= 0) {
        return found;
    }
    Suggestion suggestion = {.typed = name};
    Text some = {0};
    // Once the message is full, the search for a mend would only cost time.
    for (void *member = json_object_iter(index); member && !err->omitted;
         member = json_object_iter_next(index, member)) {
        suggestion_offer(&suggestion, json_object_iter_key(member));
        if (some.size < 120) {
            text_list(&some, json_object_iter_key(member));
        }
    }
    if (suggestion.hint[0] || !some.size) {
        error_add(err, "%s: no %s \"%.128s\"%s", place, kind, name, some.size ? suggestion.hint : "; there are none");
    } else {
        error_add(err, "%s: no %s \"%.128s\"; there are %.200s%s", place, kind, name, some.bytes,
                  some.size < 120 ? "" : ", ...");
    }
    free(some.bytes);
    return -1;
}

static size_t quoted_size(const char *string) {
    size_t size = 2;
    for (const unsigned char *c = (const unsigned char *)string; *c; c++) {
        size += *c == '"' || *c == '\\' || *c == '\n' ? 2 : *c < ' ' ? 6 : 1;
    }
    return size;
}

static size_t whole_digits(double value) {
    size_t digits = 1 + (value < 0);
    for (uint64_t whole = (uint64_t)fabs(value); whole >= 10; whole /= 10) {
        digits++;
    }
    return digits;
}

// jansson prints every real with one precision, and at its default of 17 digits 0.1 becomes 0.10000000000000001.
static void measure_real(JsonSize *size, double real) {
    size->reals++;
    double scale = 10;
    for (size_t decimals = 1; fabs(real) < 1e6 && decimals <= 9; decimals++) {
        if (rint(real * scale) / scale == real) {
            size->bytes += whole_digits(real) + 1 + decimals;
            return;
        }
        scale *= 10;
    }
    char digits[32];
    size->bytes += (size_t)snprintf(digits, sizeof digits, "%.15g", real) + 2;
    size->long_reals = size->long_reals || strtod(digits, NULL) != real;
}

void json_measure(JsonSize *size, json_t *value) {
    if (json_is_real(value)) {
        measure_real(size, json_real_value(value));
    } else if (json_is_integer(value)) {
        size->bytes += whole_digits(json_number_value(value));
    } else if (json_is_string(value)) {
        size->bytes += quoted_size(json_string_value(value));
    } else if (value) {
        size->bytes += json_is_object(value) || json_is_array(value) ? 2 : 5;
    }
    size->bytes++;
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member)) {
        size->bytes += quoted_size(json_object_iter_key(member)) + 1;
        json_measure(size, json_object_iter_value(member));
    }
    for (int i = 0; i < json_count(value); i++) {
        json_measure(size, json_at(value, i));
    }
}

size_t json_measured(JsonSize size) { return size.bytes + (size.long_reals ? 16 * size.reals : 0); }

static char *dump(const json_t *value, size_t flags) {
    JsonSize size = {0};
    json_measure(&size, (json_t *)value);
    return memory_checked(json_dumps(value, flags | JSON_ENCODE_ANY | JSON_REAL_PRECISION(size.long_reals ? 17 : 15)));
}

char *json_line(const json_t *value) { return dump(value, JSON_COMPACT); }

char *json_indented(const json_t *value) { return dump(value, JSON_INDENT(1)); }

static bool is_within_limits(const char *c, const char *end, Error *err) {
    long values = 1;
    for (long depth = 0; c < end; c++) {
        if (*c == '"') {
            for (c++; c < end - 1 && *c != '"'; c += 1 + (*c == '\\')) {
            }
        } else if (*c == '[' || *c == '{') {
            values++;
            if (++depth > MAX_DEPTH) {
                return error_set(err, "the JSON is nested deeper than the limit of %d levels", MAX_DEPTH);
            }
        } else {
            values += *c == ',';
            depth -= *c == ']' || *c == '}';
        }
    }
    return values <= MAX_VALUES || error_set(err, "the JSON holds more than the limit of %d values", MAX_VALUES);
}

json_t *json_parse(const char *bytes, size_t size, Error *err) {
    if (!is_within_limits(bytes, bytes + size, err)) {
        return NULL;
    }
    size_t mark = byte_order_mark_size(bytes, size);
    json_error_t fault;
    json_t *value = json_loadb(bytes + mark, size - mark, JSON_DECODE_ANY | JSON_REJECT_DUPLICATES, &fault);
    if (!value) {
        bool encoding = json_error_code(&fault) == json_error_invalid_utf8;
        error_set(err, "line %d, column %d: not valid JSON: %s%s", fault.line, fault.column, fault.text,
                  encoding ? "; save it as UTF-8" : "");
    }
    return value;
}

json_t *json_read_file(const char *path, Error *err) {
    Text content = {0};
    if (!file_read(path, &content, err)) {
        return NULL;
    }
    json_t *value = json_parse(content.bytes, content.size, err);
    if (!value) {
        error_prefix(err, "'%s'", path);
    }
    free(content.bytes);
    return value;
}

bool json_write_file(const char *path, const json_t *value, Error *err) {
    char *indented = json_indented(value);
    char *content = string_printf("%s\n", indented);
    bool ok = file_write(path, content, strlen(content), err);
    free(content);
    free(indented);
    return ok;
}
