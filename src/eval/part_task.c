#include "eval/part_task.h"

#include "assembly/report.h"
#include "assembly/view.h"
#include "eval/task.h"
#include "geometry/mesh_file.h"
#include "protocol/tool.h"
#include "render/png.h"
#include "shapes/structure_tree.h"

enum { PICTURE_SIZE = 1024 };

const char *const FORM_NAMES[] = {"drawing", "isometric", "tree", "code", NULL};

char *part_task_picture(const char *public_folder, Form form) {
    return string_printf("%s/views/%s.png", public_folder, FORM_NAMES[form]);
}

static bool write_picture(const Assembly *alone, Form form, const char *public_folder, Error *err) {
    View view = {.scale = 1,
                 .size = PICTURE_SIZE,
                 .snug = true,
                 .colouring = COLOUR_ALL_ALIKE,
                 .aids = form == FORM_DRAWING ? AIDS_NONE : AIDS_AXES};
    Figure figure;
    if (!(form == FORM_DRAWING ? view_drawing(alone, &view, &figure, err)
                               : view_assembly(alone, &view, CORNERS, 1, &figure, err))) {
        return false;
    }
    Text png = picture_png(&figure.picture, RESULT_IMAGE_BYTES);
    char *path = part_task_picture(public_folder, form);
    bool ok = file_write(path, png.bytes, png.size, err);
    free(path);
    free(png.bytes);
    figure_free(&figure);
    return ok;
}

// The task's own tree and code may be NULL.
typedef struct {
    Part *part;
    Text mesh; // as OBJ
    char *tree, *code;
} Content;

static bool write_public(const Content *content, uint64_t fingerprint, const char *folder, Error *err) {
    Library *library = library_create();
    library_add(library, json_pack("{s:s}", "library_id", "part"), NULL, 1)->part = part_retain(content->part);
    Assembly *alone = assembly_of_part(library, 0);
    Text derived = content->tree ? (Text){0} : structure_tree(content->part);
    json_t *task = json_pack("{s:i, s:o, s:o, s:o, s:b, s:o*}", "format", TASK_FORMAT, "fingerprint",
                             json_hash(fingerprint), "lowest_corner", json_vector(part_box(content->part).low), "tree",
                             json_text(content->tree ? content->tree : derived.bytes), "tree_derived", !content->tree,
                             "code", content->code ? json_text(content->code) : NULL);
    char *views = path_join(folder, "views");
    char *path = path_join(folder, TASK_FILE);
    bool ok = folder_create(views, err) && write_picture(alone, FORM_DRAWING, folder, err) &&
              write_picture(alone, FORM_ISOMETRIC, folder, err) && json_write_file(path, task, err);
    free(path);
    free(views);
    json_decref(task);
    free(derived.bytes);
    assembly_release(alone);
    library_release(library);
    return ok;
}

static bool write_task(void *context, const TaskDraft *draft, Error *err) {
    const Content *content = context;
    const Solid *solid = part_solid(content->part);
    if (!solid_has_volume(solid) || solid->volume <= 0) {
        return error_set(err, "its surface is not closed, so it has no volume to measure against");
    }
    char *path = path_join(draft->folder, PART_REFERENCE);
    char *public_folder = path_join(draft->folder, "public");
    bool ok = file_write(path, content->mesh.bytes, content->mesh.size, err) &&
              write_public(content, draft->fingerprint, public_folder, err);
    free(public_folder);
    free(path);
    return ok;
}

// The drawing's ordinates run from the lowest corner, so that becomes the origin, unless the task's own words have
// fixed the frame.
static bool publish(Content content, Rigid pose, const char *folder, Error *err) {
    if (!content.tree && !content.code) {
        pose.translation = vec_sub(pose.translation, mesh_box(part_mesh(content.part), pose).low);
    }
    Mesh mesh = {0};
    mesh_append(&mesh, part_mesh(content.part), pose);
    content.mesh = obj_format(&mesh);
    const char *texts[] = {content.mesh.bytes, content.tree ? content.tree : "", content.code ? content.code : ""};
    uint64_t hashes[COUNT_OF(texts)];
    for (int i = 0; i < COUNT_OF(texts); i++) {
        hashes[i] = hash_string(texts[i]);
    }
    content.part = part_of_mesh(mesh);
    bool ok = task_publish(folder, "public/" TASK_FILE, hash_bytes(hashes, sizeof hashes), write_task, &content, err);
    part_release(content.part);
    free(content.mesh.bytes);
    return ok;
}

// NULL if there is no such file, or on a fault.
static char *read_beside(const char *path, const char *ending, Error *err) {
    const char *dot = strrchr(path_name(path), '.');
    char *beside = string_printf("%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, ending);
    Text file = {0};
    char *text = file_exists(beside) && file_read(beside, &file, err) ? plain_text(&file, err) : NULL;
    if (file.bytes && !text) {
        error_prefix(err, "'%s'", beside);
    }
    free(file.bytes);
    free(beside);
    return text;
}

typedef struct {
    int component; // the first of its part
    char *folder, *fault;
} Numbered;

typedef struct {
    const Assembly *source;
    ARRAY(Numbered) tasks;
} Numbering;

static void publish_numbered(void *context, int index) {
    const Numbering *numbering = context;
    Numbered *task = &numbering->tasks.items[index];
    Error fault = {0};
    if (!publish((Content){component_part(numbering->source, task->component)}, rigid_identity(), task->folder,
                 &fault)) {
        task->fault = string_copy(fault.message);
    }
}

int part_tasks_build(const Assembly *source, const char *path, const char *folder, Error *err) {
    if (source->components.count == 1) {
        Content content = {component_part(source, 0), .tree = read_beside(path, PART_TREE_ENDING, err)};
        content.code = err->faults ? NULL : read_beside(path, PART_DRAFT_ENDING, err);
        bool ok = !err->faults && publish(content, component_pose(source, 0), folder, err);
        free(content.tree);
        free(content.code);
        return ok;
    }
    Numbering numbering = {source};
    bool *seen = NEW(bool, source->library->entries.count);
    for (int c = 0; c < source->components.count; c++) {
        if (!seen[component_at(source, c)->entry]) {
            seen[component_at(source, c)->entry] = true;
            PUSH(numbering.tasks, (Numbered){c, string_printf("%s-%03d", folder, numbering.tasks.count + 1)});
        }
    }
    int count = numbering.tasks.count;
    parallel_for(count, publish_numbered, &numbering);
    for (int i = 0; i < count; i++) {
        Numbered task = numbering.tasks.items[i];
        if (task.fault) {
            error_add(err, "part \"%.128s\": %s", component_entry(source, task.component)->id, task.fault);
        }
        free(task.fault);
        free(task.folder);
    }
    free(numbering.tasks.items);
    free(seen);
    return count ? count : error_add(err, "it places no part");
}
