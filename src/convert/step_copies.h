// Finds STEP bodies that are copies of each other entity for entity, only moved, so that just one need be meshed.
#pragma once
#include "convert/step_products.h"
#include "geometry/mesh.h"

// A body, apart into the numbers that fix its shape and the rest.
typedef struct {
    uint64_t form; // the hash of the rest, without names
    Points points, directions;
    double spread; // the points' mean distance from the first, which no motion changes
    ARRAY(double) others;
} StepNumbers;

StepNumbers step_numbers(const StepText *text, const StepBody *body);
void step_numbers_free(StepNumbers *numbers);
bool step_is_moved_copy(const StepNumbers *from, const StepNumbers *to, Rigid *motion);
