// What every user of jansson here needs: safe strings, rounded and exact numbers, and files.
#pragma once
#include "base/text.h"

#include <jansson.h>

// A string with any bytes that are not UTF-8 replaced, where json_string would give NULL.
json_t *json_text(const char *string);
PRINTF_LIKE(1) json_t *json_printf(const char *format, ...);
// Exact; an integer if it is whole, and null if it is not finite.
json_t *json_exact(double value);
// For reports: five significant digits or 0.0001, whichever is finer.
json_t *json_rounded(double value);

// To the microsecond.
json_t *json_milliseconds(double ms);
// As 16 hexadecimal digits.
json_t *json_hash(uint64_t hash);
json_t *json_hash_of(const Text *content);

// The member's string, or NULL.
const char *json_string_at(const json_t *object, const char *key);
// The member's number, or else `absent`.
double json_number_or(const json_t *object, const char *key, double absent);
// Adds one to a member that is a count, which starts from 0.
void json_tally(json_t *counts, const char *key);
// Copies of an array's strings.
Strings json_strings(const json_t *array);
// Sets a member, taking over the reference to `value`.
void json_put(json_t *object, const char *key, json_t *value);
// The same for an array, which is dropped if it is empty.
void json_put_filled(json_t *object, const char *key, json_t *array);
// Appends an item, taking over the reference to it.
void json_push(json_t *array, json_t *value);
int json_count(const json_t *array);
json_t *json_at(const json_t *array, int index);
// "a string", "an array" and so on, for messages.
const char *json_kind(const json_t *value);

// An object whose values are integers serves as an index of names. These give -1 for a name that it lacks; the second
// also adds `place: no kind "name"` to `err`, with the likely mend.
int json_place_of(const json_t *index, const char *name);
int json_require_place(json_t *index, const char *name, const char *kind, const char *place, Error *err);

// Text that reads back as the same value, with as few digits as that allows. The caller frees it.
char *json_line(const json_t *value);
char *json_indented(const json_t *value);

// Adds up, without printing them, at least the bytes that values would take in one line. Start from {0}.
typedef struct {
    size_t bytes, reals;
    bool long_reals; // one of them needs 17 digits, so all get them
} JsonSize;

void json_measure(JsonSize *size, json_t *value);
size_t json_measured(JsonSize size);

// A fault names its line; a key given twice is one, since a value would be lost. A byte-order mark is skipped.
json_t *json_parse(const char *bytes, size_t size, Error *err);
json_t *json_read_file(const char *path, Error *err);
MUST_USE bool json_write_file(const char *path, const json_t *value, Error *err);
