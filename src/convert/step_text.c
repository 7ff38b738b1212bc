#include "convert/step_text.h"

#include <ctype.h>
#include <math.h>

// Stands for an apostrophe within a string, so that the next real one always ends it.
#define APOSTROPHE '\1'

enum { LINE_WIDTH = 160 };

typedef struct {
    const char *at, *end;
    char *out;
    int line;
} Lexer;

// Some exporters leave an apostrophe single, so only one that a separator follows ends the string.
static bool ends_string(const char *quote) {
    char next = quote[1 + strspn(quote + 1, " \t\r\n")];
    return next == ',' || next == ')' || next == '/' || next == ';';
}

static void take_string(Lexer *lexer) {
    for (; lexer->at < lexer->end; lexer->at++) {
        char c = *lexer->at;
        lexer->line += c == '\n';
        if (c == '\'' && lexer->at[1] != '\'' && ends_string(lexer->at)) {
            *lexer->out++ = *lexer->at++;
            return;
        }
        if (c == '\'') {
            lexer->at += lexer->at[1] == '\'';
            *lexer->out++ = APOSTROPHE;
        } else if ((unsigned char)c >= ' ') {
            *lexer->out++ = c;
        }
    }
}

// The next statement, without its ";". NULL at the end of the file.
static const char *take_statement(Lexer *lexer, int *line, bool *balanced) {
    const char *start = lexer->out;
    int depth = 0;
    while (lexer->at < lexer->end) {
        char c = *lexer->at++;
        if ((unsigned char)c <= ' ') {
            lexer->line += c == '\n';
        } else if (c == '/' && *lexer->at == '*') {
            for (lexer->at++; lexer->at < lexer->end && !(lexer->at[0] == '*' && lexer->at[1] == '/'); lexer->at++) {
                lexer->line += *lexer->at == '\n';
            }
            lexer->at += lexer->at < lexer->end ? 2 : 0;
        } else if (c == ';') {
            *lexer->out++ = '\0';
            *balanced = depth == 0;
            return start;
        } else {
            *line = lexer->out == start ? lexer->line : *line;
            *lexer->out++ = (char)(c >= 'a' && c <= 'z' ? c - 'a' + 'A' : c);
            depth += (c == '(') - (c == ')');
            if (c == '\'') {
                take_string(lexer);
            }
        }
    }
    return NULL;
}

static int *slot_of(const StepText *text, long number) {
    for (unsigned at = (unsigned)((uint64_t)number * 0x9e3779b97f4a7c15U >> 32);; at++) {
        int *slot = &text->slots[at & text->slot_mask];
        if (!*slot || text->entities.items[*slot].number == number) {
            return slot;
        }
    }
}

static bool index_entities(StepText *text, Error *err) {
    for (text->slot_mask = 63; text->slot_mask / 2 < (unsigned)text->entities.count;) {
        text->slot_mask = 2 * text->slot_mask + 1;
    }
    text->slots = NEW(int, (size_t)text->slot_mask + 1);
    text->marks = NEW(int, text->entities.count);
    for (int e = 1; e < text->entities.count; e++) {
        const StepEntity *entity = &text->entities.items[e];
        int *slot = slot_of(text, entity->number);
        if (*slot && !string_equal(text->entities.items[*slot].text, entity->text)) {
            return error_set(err, "line %d: #%ld is defined twice", entity->line, entity->number);
        }
        *slot = *slot ? *slot : e;
    }
    return true;
}

bool step_parse(const Text *content, StepText *text, Error *err) {
    *text = (StepText){.storage = NEW_UNSET(char, content->size + 1)};
    PUSH(text->entities, (StepEntity){""});
    Lexer lexer = {content->bytes + byte_order_mark_size(content->bytes, content->size), content->bytes + content->size,
                   text->storage, 1};
    int line = 1;
    bool balanced = true;
    const char *statement = take_statement(&lexer, &line, &balanced);
    if (!statement || !string_starts_with(statement, "ISO-10303-21")) {
        return error_set(err, "it is not a STEP file, which starts with ISO-10303-21");
    }
    bool closed = false;
    while ((statement = take_statement(&lexer, &line, &balanced)) && !string_equal(statement, "END-ISO-10303-21")) {
        closed = string_equal(statement, "ENDSEC") && text->entities.count > 1;
        char *rest = NULL;
        long number = *statement == '#' ? strtol(statement + 1, &rest, 10) : 0;
        if (rest && *rest == '=' && balanced && strchr(rest, '(')) {
            PUSH(text->entities, (StepEntity){rest + 1, number, line});
        } else if (rest || (text->entities.count > 1 && !closed && !string_starts_with(statement, "DATA"))) {
            return error_set(err, "line %d: expected #NUMBER = TYPE(...); the file is damaged", line);
        }
    }
    if (!statement && !closed) {
        return error_set(err, "line %d: the file ends before its data do; it was cut short", lexer.line);
    }
    return index_entities(text, err);
}

void step_text_free(StepText *text) {
    free(text->storage);
    free(text->entities.items);
    free(text->slots);
    free(text->marks);
}

// Past the value, to its "," or the ")" of its list.
static const char *value_end(const char *at) {
    for (int depth = 0; *at && (depth || (*at != ',' && *at != ')')); at++) {
        if (*at == '\'') {
            at = strchr(at + 1, '\'');
        }
        depth += (*at == '(') - (*at == ')');
    }
    return at;
}

static const char *list_end(const char *list) {
    do {
        list = value_end(list + 1);
    } while (*list == ',');
    return list + (*list == ')');
}

static const char *record_of(const char *record, const char *type) {
    size_t length = strlen(type);
    return strncmp(record, type, length) == 0 && record[length] == '(' ? record + length : NULL;
}

static const char *after_name(const char *record) {
    const char *list = record + strcspn(record, "(')");
    return *list == '(' ? list : NULL;
}

const char *step_fields(const StepText *text, int entity, const char *type) {
    const char *record = text->entities.items[entity].text;
    if (*record != '(') {
        return after_name(record);
    }
    for (record++; type && after_name(record); record = list_end(after_name(record))) {
        if (record_of(record, type)) {
            return record_of(record, type);
        }
    }
    return NULL;
}

bool step_is(const StepText *text, int entity, const char *type) {
    const char *record = text->entities.items[entity].text;
    return *record == '(' ? step_fields(text, entity, type) != NULL : *record == *type && record_of(record, type);
}

const char *step_first(const char *list) { return list && *list == '(' && list[1] != ')' ? list + 1 : NULL; }

const char *step_next(const char *value) {
    const char *end = value ? value_end(value) : "";
    return *end == ',' ? end + 1 : NULL;
}

const char *step_at(const char *list, int index) {
    const char *value = step_first(list);
    for (; value && index > 0; index--) {
        value = step_next(value);
    }
    return value;
}

const char *step_last(const char *list) {
    const char *last = NULL;
    STEP_EACH(value, list) { last = value; }
    return last;
}

int step_entity(const StepText *text, const char *value) {
    return value && *value == '#' ? *slot_of(text, strtol(value + 1, NULL, 10)) : 0;
}

static const char *without_type(const char *value) {
    return value && isalpha((unsigned char)*value) ? step_first(after_name(value)) : value;
}

double step_number(const char *value) {
    value = without_type(value);
    char *end = NULL;
    double number = value ? strtod(value, &end) : NAN;
    return end == value ? NAN : number;
}

static void append_utf8(Text *text, unsigned long c) {
    if (c == 0 || c > 0x10ffff || (c >= 0xd800 && c < 0xe000)) {
        c = '?';
    }
    int following = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);
    text_printf(text, "%c", (int)((following ? 0xff80U >> following : 0) | c >> 6 * following));
    while (following--) {
        text_printf(text, "%c", (int)(0x80 | (c >> 6 * following & 0x3f)));
    }
}

static bool take_hex(const char **at, int digits, unsigned long *value) {
    char hex[9] = {0};
    if (strspn(*at, "0123456789ABCDEFabcdef") < (size_t)digits) {
        return false;
    }
    *value = strtoul(memcpy(hex, *at, (size_t)digits), NULL, 16);
    *at += digits;
    return true;
}

// After \X2\ or \X4\, up to \X0\.
static const char *take_wide(Text *text, const char *at, int digits) {
    for (unsigned long c, low; take_hex(&at, digits, &c);) {
        bool is_pair = c >= 0xd800 && c < 0xdc00 && take_hex(&at, digits, &low);
        append_utf8(text, is_pair ? 0x10000 + ((c & 0x3ff) << 10 | (low & 0x3ff)) : c);
    }
    return string_starts_with(at, "\\X0\\") ? at + 4 : at;
}

char *step_string(const char *value) {
    Text text = {0};
    text_append(&text, "", 0);
    value = without_type(value);
    unsigned long page = 0; // where the upper half of ISO 8859 lies in Unicode: Latin, or else Cyrillic or Greek
    for (const char *at = value && *value == '\'' ? value + 1 : "'"; *at != '\'';) {
        unsigned long c = 0;
        if (string_starts_with(at, "\\X2\\") || string_starts_with(at, "\\X4\\")) {
            at = take_wide(&text, at + 4, at[2] == '2' ? 4 : 8);
        } else if (string_starts_with(at, "\\X\\") && take_hex(&(const char *){at + 3}, 2, &c)) {
            append_utf8(&text, c);
            at += 5;
        } else if (string_starts_with(at, "\\S\\") && at[3] != '\'') {
            append_utf8(&text, page + 0x80 + (at[3] == APOSTROPHE ? '\'' : at[3] & 0x7f));
            at += 4;
        } else if (string_starts_with(at, "\\P") && at[2] >= 'A' && at[2] <= 'I' && at[3] == '\\') {
            page = at[2] == 'E' ? 0x360 : at[2] == 'G' ? 0x2d0 : 0;
            at += 4;
        } else {
            text_append(&text, *at == APOSTROPHE ? "'" : at, 1);
            at += string_starts_with(at, "\\\\") ? 2 : 1;
        }
    }
    return text.bytes;
}

int step_copy_add(const StepText *text, StepCopy *copy, int entity) {
    if (!text->marks[entity]) {
        text->marks[entity] = copy->first + copy->entities.count;
        PUSH(copy->entities, entity);
    }
    return text->marks[entity];
}

void step_copy_end(const StepText *text, const StepCopy *copy) {
    for (int i = 0; i < copy->entities.count; i++) {
        text->marks[copy->entities.items[i]] = 0;
    }
}

static void append_reference(Text *out, int number) {
    char digits[16];
    char *start = digits + sizeof digits;
    for (; number; number /= 10) {
        *--start = (char)('0' + number % 10);
    }
    *--start = '#';
    text_append(out, start, (size_t)(digits + sizeof digits - start));
}

// A name that is not plain ASCII would make the copy no valid STEP, and the names of faces and edges matter little.
static const char *copy_string(const char *at, Text *out) {
    const char *end = strchr(at + 1, '\'');
    bool plain = true;
    for (const char *c = at; c < end; c++) {
        plain = plain && *c >= ' ' && *c <= '~' && *c != '\\' && *c != '#';
    }
    text_append(out, plain ? at : "''", plain ? (size_t)(end + 1 - at) : 2);
    return end + 1;
}

static bool copy_entity(const StepText *text, StepCopy *copy, const StepEntity *entity, Text *out, Error *err) {
    size_t line_start = out->size;
    for (const char *at = entity->text; *at;) {
        size_t plain = strcspn(at, "#',");
        text_append(out, at, plain);
        at += plain;
        if (*at == '\'') {
            at = copy_string(at, out);
        } else if (*at == ',') {
            bool breaks = out->size - line_start > LINE_WIDTH;
            text_append(out, ",\n", 1 + breaks);
            line_start = breaks ? out->size : line_start;
            at++;
        } else if (*at == '#') {
            int target = step_entity(text, at);
            size_t length = 1 + strspn(at + 1, "0123456789");
            if (!target) {
                return error_set(err, "line %d: #%ld refers to %.*s, which is not there; the file is damaged",
                                 entity->line, entity->number, (int)(length < 20 ? length : 20), at);
            }
            append_reference(out, step_copy_add(text, copy, target));
            at += length;
        }
    }
    return true;
}

bool step_copy_write(const StepText *text, StepCopy *copy, Text *out, Error *err) {
    bool ok = true;
    for (int i = 0; ok && i < copy->entities.count; i++) {
        append_reference(out, copy->first + i);
        text_append(out, "=", 1);
        ok = copy_entity(text, copy, &text->entities.items[copy->entities.items[i]], out, err);
        text_append(out, ";\n", 2);
    }
    step_copy_end(text, copy);
    return ok;
}
