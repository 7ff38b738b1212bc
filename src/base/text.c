#include "base/text.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <strings.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

void text_append(Text *text, const void *bytes, size_t size) {
    if (text->size + size >= text->capacity) {
        text->capacity = 2 * text->size + size + 64;
        text->bytes = memory_resize(text->bytes, text->capacity, 1);
    }
    memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
    text->bytes[text->size] = '\0';
}

char *string_vprintf(const char *format, va_list arguments) {
    char *string = NULL;
    return memory_checked(vasprintf(&string, format, arguments) < 0 ? NULL : string);
}

void text_printf(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = string_vprintf(format, arguments);
    va_end(arguments);
    text_append(text, string, strlen(string));
    free(string);
}

void text_list(Text *text, const char *item) { text_printf(text, "%s%s", text->size ? ", " : "", item); }

void strings_free(Strings *strings) {
    for (int i = 0; i < strings->count; i++) {
        free(strings->items[i]);
    }
    free(strings->items);
    *strings = (Strings){0};
}

char *string_copy(const char *string) { return memory_checked(strdup(string)); }

char *string_printf(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = string_vprintf(format, arguments);
    va_end(arguments);
    return string;
}

char *base64_encode(const void *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const uint8_t *in = bytes;
    char *encoded = NEW(char, (size + 2) / 3 * 4 + 1);
    char *out = encoded;
    for (size_t at = 0; at < size; at += 3) {
        size_t left = size - at;
        int group = in[at] << 16 | (left > 1 ? in[at + 1] << 8 : 0) | (left > 2 ? in[at + 2] : 0);
        for (size_t k = 0; k < 4; k++) {
            *out++ = (char)(k <= left ? digits[group >> (18 - 6 * k) & 63] : '=');
        }
    }
    return encoded;
}

char *string_replace(char *string, char from, char to) {
    for (char *at = string; (at = strchr(at, from)); at++) {
        *at = to;
    }
    return string;
}

char *string_lower(char *string) {
    for (char *at = string; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    return string;
}

static bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

size_t string_fit(const char *string, size_t most) {
    size_t size = strnlen(string, most);
    while (size && continues_character(string[size])) {
        size--;
    }
    return size;
}

int string_width(const char *string) {
    int width = 0;
    for (; *string; string++) {
        width += !continues_character(*string);
    }
    return width;
}

bool string_equal(const char *a, const char *b) { return a && b && strcmp(a, b) == 0; }

bool string_starts_with(const char *string, const char *start) { return strncmp(string, start, strlen(start)) == 0; }

bool string_ends_with(const char *string, const char *end) {
    size_t length = strlen(string);
    return length >= strlen(end) && strcasecmp(string + length - strlen(end), end) == 0;
}

size_t byte_order_mark_size(const char *bytes, size_t size) {
    return size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

char *plain_text(const Text *content, Error *err) {
    if (strlen(content->bytes) < content->size) {
        error_set(err, "it holds NUL bytes, so it is not plain text; save it as UTF-8");
        return NULL;
    }
    char *plain = NEW(char, content->size + 1);
    char *to = plain;
    for (const char *from = content->bytes + byte_order_mark_size(content->bytes, content->size); *from; from++) {
        *to++ = (char)(*from == '\r' ? '\n' : *from);
        from += from[0] == '\r' && from[1] == '\n';
    }
    return plain;
}

int string_index(const char *const *list, const char *string) {
    for (int i = 0; list[i]; i++) {
        if (string_equal(list[i], string)) {
            return i;
        }
    }
    return -1;
}

uint64_t hash_bytes(const void *bytes, size_t size) { return XXH3_64bits(bytes, size); }

uint64_t hash_string(const char *string) { return hash_bytes(string, strlen(string)); }

enum { COMPARED_BYTES = 64 };

// Levenshtein's distance, ignoring letter case.
static int edit_distance(const char *a, const char *b) {
    int b_length = (int)strnlen(b, COMPARED_BYTES);
    int row[COMPARED_BYTES + 1] = {0};
    for (int j = 0; j <= b_length; j++) {
        row[j] = j;
    }
    for (int i = 0; a[i] && i < COMPARED_BYTES; i++) {
        int diagonal = row[0]++;
        for (int j = 0; j < b_length; j++) {
            int replaced = diagonal + (tolower((unsigned char)a[i]) != tolower((unsigned char)b[j]));
            int skipped = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
            diagonal = row[j + 1];
            row[j + 1] = replaced < skipped ? replaced : skipped;
        }
    }
    return row[b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    int length = (int)strnlen(suggestion->typed, COMPARED_BYTES);
    int distance = edit_distance(suggestion->typed, candidate);
    bool close = distance <= 1 + length / 3 || (length >= 3 && strcasestr(candidate, suggestion->typed));
    if (close && (!suggestion->hint[0] || distance < suggestion->distance)) {
        suggestion->distance = distance;
        snprintf(suggestion->hint, sizeof suggestion->hint, "; did you mean \"%.128s\"?", candidate);
    }
}
