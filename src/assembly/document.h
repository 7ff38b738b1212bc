// An assembly as its document.
#pragma once
#include "assembly/assembly.h"

json_t *document_nodes(const Assembly *assembly);
json_t *document_edges(const Assembly *assembly);
// {nodes, edges}: a prediction.
json_t *document_content(const Assembly *assembly);
// With files relative to `folder`, or as they were given if that is NULL.
json_t *document_of(const Assembly *assembly, const char *folder);
// Writes it, with its parts' files left where they are.
MUST_USE bool document_save(const Assembly *assembly, const char *path, Error *err);

// Adds `notes` to a result, if there is something to say about the assembly: unknown mate types, for one.
void document_add_notes(const Assembly *assembly, json_t *result);
