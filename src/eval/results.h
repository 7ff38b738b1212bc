// Reads a run's episodes a few at a time, from one folder or from the several folders of its shards.
#pragma once
#include "base/files.h"
#include "base/json.h"

#define RUN_FILE "run.json"
#define RUN_VERSION_KEY "omnijig"
#define PREDICTION_FILE "prediction.json"
#define TRANSCRIPT_FILE "transcript.jsonl"

typedef struct {
    const char *task;
    int task_number; // counts the run's tasks from 0, in the order of their names
    int repeat;
    char *folder;    // holds the transcript
    json_t *header;  // NULL if not even that was written
    json_t *outcome; // NULL if the episode is unfinished
} Result;

typedef bool (*ResultVisitor)(void *context, const Result *result, Error *err);

// The content of the folder's run.json.
json_t *results_settings(const char *folder, Error *err);
// Whether both are those of one run. The version that began it does not count, so that a run outlives an upgrade.
bool results_settings_agree(const json_t *a, const json_t *b);
// Whether some episode is in more than one of the folders, so that they cannot be shards of one run.
bool results_overlap(const Strings *folders, const char *setting);

// In the order of tasks and then repeats, however they are spread over the folders. Stops when `visit` gives false.
MUST_USE bool results_visit(const Strings *folders, const char *setting, ResultVisitor visit, void *context,
                            Error *err);

// A record without its arguments, result and predictions, which are nearly all of a run's bytes. NULL if it is not
// JSON.
json_t *results_skim(const char *line, const char *end);
// These skim `header` and `outcome`, which the caller frees. False if it is no transcript.
bool results_skim_ends(const Text *content, Result *result);
bool results_read_ends(const char *transcript, Result *result, Error *err);
// Of a header's `inputs`, which tell a task from its namesakes. 0 for none.
uint64_t results_inputs_hash(const json_t *inputs);

// Whether the episode counts for or against the model: it is finished, and not by the provider's failure.
bool result_counts(const Result *result);
// Whether the model gave a valid prediction at least once.
bool outcome_is_parsed(const json_t *outcome);
