// The assembly document, from JSON. Every fault is reported at once, by its place and with the likely mend.
#pragma once
#include "assembly/assembly.h"

// Adds the entries, not yet loaded, with their files taken relative to `folder`. `units` is for those that state none.
MUST_USE bool document_read_library(json_t *entries, const char *folder, const char *units, Library *library,
                                    Error *err);
// The document's keys other than library, nodes and edges, checked. NULL on a fault.
json_t *document_read_others(json_t *document, Error *err);
// Fills an empty assembly. `edges` may be NULL.
MUST_USE bool document_read_content(json_t *nodes, json_t *edges, Assembly *assembly, Error *err);
