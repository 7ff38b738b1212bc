// Views place a part to a fraction of a pixel; the faces that it sits on do the rest.
#pragma once
#include "assembly/assembly.h"
#include "locate/view_evidence.h"

// A component for each pick that has a part, in order. `picks` gets their places.
Assembly *view_assembly_of(const ViewScene *scene, Library *library, IntArray *picks);

// Snaps the picks of the `open` colours, except where the views say otherwise.
MUST_USE bool view_seat(ViewScene *scene, Library *library, Evidence *by_colour, const bool *open, Error *err);
