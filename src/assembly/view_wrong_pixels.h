// The pixels that contradict an item as the owner of a colour: along its outline, and also along its creases, since a
// pocket or a blind hole changes no outline.
#pragma once
#include "assembly/view_compare.h"

// Adds them to `count`. `others` has a raster of the other components for each view.
MUST_USE bool count_wrong_pixels(const ViewComparison *comparison, int colour, const DrawItem *item,
                                 const Raster *others, int *count, Error *err);
