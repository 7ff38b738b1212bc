// Strings: building, copying, and suggesting the name that was meant.
#pragma once
#include "base/error.h"
#include "base/memory.h"

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

// Start from {0}; free `bytes` when done. Ends in a NUL once anything was appended.
typedef struct {
    char *bytes;
    size_t size, capacity;
} Text;

void text_append(Text *text, const void *bytes, size_t size);
PRINTF_LIKE(2) void text_printf(Text *text, const char *format, ...);
// Appends `item`, after ", " unless it is the first.
void text_list(Text *text, const char *item);

typedef ARRAY(char *) Strings;

void strings_free(Strings *strings);

// The caller frees these.
char *string_copy(const char *string);
PRINTF_LIKE(1) char *string_printf(const char *format, ...);
char *string_vprintf(const char *format, va_list arguments);
char *base64_encode(const void *bytes, size_t size);

// In place; they return the string.
char *string_replace(char *string, char from, char to);
char *string_lower(char *string);

// The bytes of as many whole UTF-8 characters as fit in `most`, from the start.
size_t string_fit(const char *string, size_t most);
// In characters, not bytes.
int string_width(const char *string);

bool string_equal(const char *a, const char *b); // NULL equals nothing
bool string_starts_with(const char *string, const char *start);
bool string_ends_with(const char *string, const char *end); // in any letter case
// The length of the UTF-8 byte-order mark that the bytes start with, or 0.
size_t byte_order_mark_size(const char *bytes, size_t size);
// Without a byte-order mark, and with LF at the end of each line. NULL if it is no plain text; else the caller frees
// it.
char *plain_text(const Text *content, Error *err);
// The place of `string` in a NULL-terminated list, or -1.
int string_index(const char *const *list, const char *string);

uint64_t hash_bytes(const void *bytes, size_t size);
uint64_t hash_string(const char *string);

// Start from {.typed = name}, offer every valid name, then put `hint` after the error.
typedef struct {
    const char *typed;
    int distance;
    char hint[160]; // `; did you mean "bolt-m4"?`, or empty when nothing is close
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
