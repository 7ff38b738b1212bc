#include "report/beside.h"

#include "assembly/document_read.h"
#include "assembly/view.h"
#include "eval/measures.h"
#include "eval/play.h"
#include "eval/score.h"
#include "eval/task.h"

#include "report/table.h"

enum { PICTURE_SIZE = 440, MOST_LISTED_ERRORS = 12 };

// Of the frame over the truth's own size, which leaves room for parts that are a little astray.
#define FRAME_MARGIN 1.05

// Parts have one colour each, so that the same part looks the same on both sides. `frame` may be NULL.
static json_t *picture_of(const Assembly *assembly, const Box *frame, Album *album, Error *err) {
    Vec3 centre = frame ? box_centre(*frame) : vec(0, 0, 0);
    View view = {.scale = 1,
                 .size = PICTURE_SIZE,
                 .centre = frame ? &centre : NULL,
                 .width = frame ? 2 * FRAME_MARGIN * box_radius(*frame) : 0,
                 .colouring = COLOUR_BY_PART,
                 .aids = AIDS_AXES};
    Figure figure;
    if (!view_assembly(assembly, &view, CORNERS, 1, &figure, err)) {
        return NULL;
    }
    json_t *id = album_add(album, &figure.picture);
    figure_free(&figure);
    return id;
}

static bool fits_in(const Assembly *assembly, Box frame) {
    bool fits = true;
    for (int c = 0; c < assembly->components.count; c++) {
        fits = fits && vec_distance(box_centre(component_box(assembly, c)), box_centre(frame)) <
                           FRAME_MARGIN * box_radius(frame);
    }
    return fits;
}

static json_t *errors_of(const json_t *components) {
    Table table = table_create("errors", "");
    int wrong = 0;
    for (int i = 0; i < json_count(components); i++) {
        const json_t *row = json_at(components, i);
        const char *truth = json_string_at(row, "truth");
        if (string_equal(json_string_at(row, "status"), "placed") || ++wrong > MOST_LISTED_ERRORS) {
            continue;
        }
        const char *match = json_string_at(row, truth ? "aligned_match" : "match");
        table_add_row(&table);
        table_put(&table, (Column){"component", "Component", COLUMN_NAME}, cell_text("%s", match ? match : truth));
        table_put(&table, (Column){"part", "Part", COLUMN_TEXT}, cell_text("%s", json_string_at(row, "library_id")));
        table_put(&table, (Column){"status", "Is", COLUMN_TEXT}, cell_text("%s", json_string_at(row, "status")));
        table_put(&table, (Column){"shift", "mm", .digits = 1}, cell_number(measure_value(row, "aligned_pos_err")));
        table_put(&table, (Column){"turn", "°", .digits = 1}, cell_number(measure_value(row, "aligned_rot_err")));
    }
    table_note(&table,
               !wrong                       ? "Aligned, every component is within 10 mm and 10°."
               : wrong > MOST_LISTED_ERRORS ? "Aligned, %d are wrong; these are the %d worst."
                                            : "Aligned errors.",
               wrong, MOST_LISTED_ERRORS);
    json_t *json = table_json(&table);
    table_free(&table);
    return json;
}

static bool add_state(Play *play, const json_t *document, json_t *state, Album *album, Error *err) {
    Assembly *prediction = assembly_create(play->truth->library, NULL);
    Box frame = assembly_box(play->truth);
    json_t *score =
        document_read_content(json_object_get(document, "nodes"), json_object_get(document, "edges"), prediction, err)
            ? score_assembly(prediction, play->truth, play->judge.pairs, NULL, err)
            : NULL;
    bool fits = fits_in(prediction, frame);
    json_t *picture = score ? picture_of(prediction, fits ? &frame : NULL, album, err) : NULL;
    if (picture) {
        json_put(state, "picture", picture);
        json_put(state, "caption", json_string(fits ? "" : "outside the truth's frame, so drawn at its own scale"));
        json_put(state, "errors", errors_of(json_object_get(score, "components")));
    }
    json_decref(score);
    assembly_release(prediction);
    return picture != NULL;
}

// A task may have been made again since, under the same name.
static bool is_unchanged(const char *public_folder, const json_t *header, Error *err) {
    const json_t *logged = json_object_get(header, "inputs");
    json_t *hashes = logged ? task_hashes(public_folder, err) : NULL;
    bool same =
        !logged ||
        (hashes && (json_equal(hashes, logged) || error_set(err, "the task's files have changed since the episode")));
    json_decref(hashes);
    return same;
}

bool beside_true_part(const char *task, const json_t *records, Album *album, json_t *story, Error *err) {
    const json_t *steps = json_object_get(story, "steps");
    const json_t *states = json_object_get(story, "states");
    for (int i = 0; i < json_count(states) * json_count(steps); i++) {
        json_t *state = json_at(states, i / json_count(steps));
        const json_t *step = json_at(steps, i % json_count(steps));
        if (string_equal(json_string_at(step, "title"), "compare_shapes") &&
            json_equal(json_object_get(step, "round"), json_object_get(state, "round"))) {
            json_object_set(state, "picture", json_at(json_object_get(step, "pictures"), 0));
        }
    }
    json_t *truth = album_add_file(album, task, "public/views/isometric.png");
    json_put(story, "truth", truth);
    return truth || error_set(err, "the task has no public/views/isometric.png");
}

bool beside_true_assembly(const char *task, const json_t *records, Album *album, json_t *story, Error *err) {
    char *public_folder = path_join(task, "public");
    Play play;
    bool opened = is_unchanged(public_folder, json_at(records, 0), err) && play_create(task, &play, err);
    free(public_folder);
    if (!opened) {
        return false;
    }
    Box frame = assembly_box(play.truth);
    json_t *truth = picture_of(play.truth, &frame, album, err);
    json_put(story, "truth", truth);
    const json_t *rounds = json_object_get(json_at(records, json_count(records) - 1), "by_round");
    const json_t *states = json_object_get(story, "states");
    for (int i = 0; truth && i < json_count(states); i++) {
        Error fault = {0};
        if (!add_state(&play, json_object_get(json_at(rounds, i), "prediction"), json_at(states, i), album, &fault)) {
            json_put(json_at(states, i), "caption", json_printf("not drawn: %.200s", fault.message));
        }
    }
    play_free(&play);
    return truth != NULL;
}
