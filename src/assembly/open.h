// Opens a document, a folder of parts, a mesh, a CAD file or an example as an assembly.
#pragma once
#include "assembly/assembly.h"
#include "assembly/store.h"

// Names an assembly, and how to read it.
typedef struct {
    const char *name;    // a path or example:NAME; to a workspace, also a handle
    const char *library; // a folder or a document with the parts, for a document that lists none; may be NULL
    const char *units;   // of files that state none; NULL for mm
    Library *fallback;   // the parts, if neither gives them; may be NULL
    Meshing meshing;     // of STEP files whose entries state none
} Source;

// Millimetres in its unit; 0 if that is none.
double source_scale(const Source *source, Error *err);
// The caller releases it.
Assembly *assembly_open(Store *store, const Source *source, Job *job, Error *err);
