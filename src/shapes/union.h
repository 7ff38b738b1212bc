// All that an assembly has placed, as one part.
#pragma once
#include "assembly/assembly.h"

// Every component's mesh in its place, unwelded.
Mesh assembly_merged(const Assembly *assembly);
// Its solid is the union of the components. NULL if nothing is placed, or too much. The caller releases it.
Part *assembly_as_part(const Assembly *assembly, Error *err);
