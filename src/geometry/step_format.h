// Writes the entities of a STEP file (ISO 10303-21, AP214).
#pragma once
#include "base/text.h"
#include "geometry/mesh.h"

// Start from {0}.
typedef struct {
    Text text;
    int count; // the highest number so far
} StepWriter;

// A part is entities that are numbered from 1 without a gap, with no "#" in a string. These two come first.
enum { STEP_PART_ORIGIN = 1, STEP_PART_SHAPE = 2 };

// With no date, so that the same assembly gives the same bytes. `name` is already a STEP string's content.
void step_begin_file(Text *text, const char *name);
#define STEP_FILE_END "ENDSEC;\nEND-ISO-10303-21;\n"

// These return the entity's number. Given a `number` of 0, it is a new one.
PRINTF_LIKE(2) int step_put(StepWriter *writer, const char *format, ...); // only %s, and %d of 0 or more
int step_put_triple(StepWriter *writer, const char *type, Vec3 triple);
// An entity whose only attribute, beside its name, is a list.
int step_put_listing(StepWriter *writer, const char *type, const IntArray *items);
int step_put_placement(StepWriter *writer, int number, Rigid placement);
int step_put_shape(StepWriter *writer, int number, const char *type, const IntArray *items, int context);
// Millimetres and radians.
int step_put_context(StepWriter *writer);
// Adds a part's entities, and returns what was added to their numbers.
int step_put_part(StepWriter *writer, const char *part);

// "(#1,#2)" and the content of a string. The caller frees them.
char *step_list(const IntArray *numbers);
char *step_escape(const char *utf8);
