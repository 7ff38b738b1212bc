// The pictures of a task: from each corner, one with a colour for each component and one in grey.
#pragma once
#include "assembly/assembly.h"
#include "base/random.h"

// Writes them, with their cameras, into the task's public folder.
MUST_USE bool task_views_write(const Assembly *truth, const char *folder, Random *random, Error *err);
