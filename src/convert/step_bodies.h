// The geometry of STEP parts: their meshes, made on all cores, and their exact B-reps.
#pragma once
#include "convert/conversion.h"
#include "convert/step_products.h"

// What one of the scene's parts is made of.
typedef struct {
    const StepText *text;
    const char *file; // for errors; NULL for the file that was asked for
    const StepBody *bodies;
    int count;
} StepPart;

// See CadPart. NULL if a body is no B-rep, or is scaled, mirrored or placed by a damaged frame.
char *step_exact_text(const StepPart *part);
// Fills the scene's parts, which `parts` matches in number and order.
MUST_USE bool step_fill_parts(Conversion *conversion, const StepPart *parts, Error *err);
