// The text of a STEP file (ISO 10303-21), indexed so that it can be walked and pieces of it copied.
//
// An entity is named by its place, from 1; 0 is none. A value is a pointer to where it starts, or NULL for none. Every
// function takes none and gives none, so a chain of them needs one check, at its end.
#pragma once
#include "base/files.h"

typedef struct {
    const char *text; // from after the "=", with no spaces or comments
    long number;
    int line;
} StepEntity;

typedef struct {
    char *storage;
    ARRAY(StepEntity) entities;
    int *slots; // an open hash table, from numbers to places
    unsigned slot_mask;
    int *marks; // for each entity; all zero between calls
} StepText;

// `text` is to be freed after a failure too.
MUST_USE bool step_parse(const Text *content, StepText *text, Error *err);
void step_text_free(StepText *text);

// Whether that is its type, or one of its types if it is complex.
bool step_is(const StepText *text, int entity, const char *type);
// Its attributes, as a list. Of a complex entity, those that `type` declares.
const char *step_fields(const StepText *text, int entity, const char *type);

const char *step_first(const char *list);
const char *step_next(const char *value);
const char *step_at(const char *list, int index);
const char *step_last(const char *list);

#define STEP_EACH(value, list) for (const char *(value) = step_first(list); value; (value) = step_next(value))

int step_entity(const StepText *text, const char *value);
// Also within a type, as in LENGTH_MEASURE(25.4). NAN if it is none.
double step_number(const char *value);
// With its escapes as UTF-8; empty if it is none. The caller frees it.
char *step_string(const char *value);

// An attribute, and the entity that one refers to, of an entity that is not complex.
static inline const char *step_field(const StepText *text, int entity, int index) {
    return step_at(step_fields(text, entity, NULL), index);
}
static inline int step_follow(const StepText *text, int entity, int index) {
    return step_entity(text, step_field(text, entity, index));
}

// Entities on their way into another file, where `entities.items[i]` has the number `first + i`.
typedef struct {
    IntArray entities;
    int first;
} StepCopy;

// Adds the entity if it is new to the copy, and returns its new number.
int step_copy_add(const StepText *text, StepCopy *copy, int entity);
// Lets another copy begin. It frees nothing.
void step_copy_end(const StepText *text, const StepCopy *copy);
// Appends them with all that they refer to, and ends the copy. Fails at a reference to nothing.
MUST_USE bool step_copy_write(const StepText *text, StepCopy *copy, Text *out, Error *err);
