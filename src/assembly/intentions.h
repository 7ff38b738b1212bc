// The conflicts that a document lists as `intended_overlaps`.
#pragma once
#include "assembly/conflicts.h"

// For each pair, whether it is such a conflict; the caller frees it. Each entry that covers nothing, which is often a
// misspelled name, gets a line in the array `notes`.
bool *conflicts_intended(const Assembly *assembly, const Conflicts *conflicts, json_t *notes);
