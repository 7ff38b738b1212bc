#include "convert/step.h"

#include "base/json.h"
#include "convert/step_bodies.h"
#include "convert/step_frames.h"

enum { MOST_NESTING = 100, MOST_USES = 1000000, LISTED_BYTES = 300 };

typedef struct {
    char *path;
    bool is_read;
    StepText text;
    StepProducts found;
    int *part_of;  // by product: its part in the scene, plus one
    json_t *names; // how many of its products have each
} StepFile;

typedef struct {
    Conversion *conversion;
    ARRAY(StepFile *) files;
    ARRAY(StepPart) parts;
    json_t *with_strays, *empty; // the names of products, as keys
    int uses;
    bool endless;
} Walk;

static bool add_file(Walk *walk, const char *path, const Text *content, Error *err) {
    StepFile *file = NEW(StepFile, 1);
    PUSH(walk->files, file);
    file->path = string_copy(path);
    file->is_read = content && step_parse(content, &file->text, err) && step_products(&file->text, &file->found, err);
    file->part_of = NEW(int, file->found.products.count);
    file->names = json_object();
    for (int p = 0; p < file->found.products.count; p++) {
        json_tally(file->names, file->found.products.items[p].name);
    }
    if (file->found.loose_solids) {
        scene_note(&walk->conversion->scene, "%d solids in %.100s belong to no product, and were left out",
                   file->found.loose_solids, path_name(path));
    }
    return file->is_read;
}

static void file_destroy(StepFile *file) {
    step_products_free(&file->found);
    step_text_free(&file->text);
    json_decref(file->names);
    free(file->part_of);
    free(file->path);
    free(file);
}

// A file that cannot be read is one fault, however often it is used, and the walk goes on to find the others.
static StepFile *file_for(Walk *walk, const StepFile *referrer, const StepProduct *product, Error *err) {
    char *folder = path_folder(referrer->path);
    char *path = conversion_locate(walk->conversion, folder, product->file);
    int known = 0;
    while (known < walk->files.count && !string_equal(walk->files.items[known]->path, path)) {
        known++;
    }
    if (known == walk->files.count) {
        Text content = {0};
        Error fault = {0};
        bool is_there = conversion_read(walk->conversion, path, &content, &fault);
        if (!add_file(walk, path, is_there ? &content : NULL, &fault)) {
            error_add(err, "the part \"%.100s\" is kept in '%.200s': %s", product->name, product->file, fault.message);
        }
        free(content.bytes);
    }
    free(path);
    free(folder);
    return walk->files.items[known]->is_read ? walk->files.items[known] : NULL;
}

static int add_part(Walk *walk, const StepFile *file, const char *name, const StepBody *bodies, int count) {
    CadScene *scene = &walk->conversion->scene;
    PUSH(walk->parts, (StepPart){&file->text, file == walk->files.items[0] ? NULL : file->path, bodies, count});
    if (step_stated_unit(&file->text, bodies[0].context) == 0) {
        scene_note(scene, "%.100s states no unit of length, so millimetres were assumed", path_name(file->path));
    }
    return scene_add_part(scene, name, (Mesh){0});
}

static char *body_name(const StepFile *file, const StepBody *body) {
    char *name = step_string(step_at(step_fields(&file->text, body->item, "REPRESENTATION_ITEM"), 0));
    *name = (char)(string_equal(name, "NONE") ? '\0' : *name);
    return name;
}

// Some systems name every product alike, or after its kind of shape; its body or what holds it then says more.
static bool says_nothing(const char *name) {
    return string_index((const char *const[]){"", "SOLID", "COMPOUND", "SHELL", NULL}, name) >= 0;
}

static void place_bodies(Walk *walk, StepFile *file, int place, const char *name, const char *use, Rigid pose) {
    CadScene *scene = &walk->conversion->scene;
    const StepProduct *product = &file->found.products.items[place];
    if (!file->part_of[place]) {
        char *own = body_name(file, &product->bodies.items[0]);
        bool by_body = *own && product->bodies.count == 1 && json_place_of(file->names, product->name) > 2;
        file->part_of[place] =
            1 + add_part(walk, file, by_body ? own : name, product->bodies.items, product->bodies.count);
        free(own);
    }
    scene_add_instance(scene, use, file->part_of[place] - 1, pose);
}

static void place_split(Walk *walk, const StepFile *file, const StepProduct *product, const char *name) {
    for (int i = 0; i < product->bodies.count; i++) {
        char *own = body_name(file, &product->bodies.items[i]);
        scene_add_instance(&walk->conversion->scene, "",
                           add_part(walk, file, *own ? own : name, &product->bodies.items[i], 1), rigid_identity());
        free(own);
    }
}

typedef struct {
    const char *product; // the name of the nearest product that has one
    const char *use;
    Rigid pose;
    int depth;
} Site;

static void walk_file(Walk *walk, StepFile *file, Site site, Error *err);

static void walk_product(Walk *walk, StepFile *file, int place, Site site, Error *err) {
    const StepProduct *product = &file->found.products.items[place];
    CadScene *scene = &walk->conversion->scene;
    walk->endless = walk->endless || ++site.depth > MOST_NESTING || ++walk->uses > MOST_USES;
    if (walk->endless) {
        return;
    }
    site.product = says_nothing(product->name) ? site.product : product->name;
    if (product->has_stray_faces) {
        json_object_set_new_nocheck(walk->with_strays, site.product, json_true());
    }
    if (product->bodies.count > 1 && product->bodies.items[0].kind <= BODY_MESH_SOLID && site.depth == 1 &&
        file->found.products.count == 1) {
        place_split(walk, file, product, site.product);
    } else if (product->bodies.count) {
        place_bodies(walk, file, place, site.product, site.use, site.pose);
    } else if (product->file && !strcasestr(product->file, ".stp") && !strcasestr(product->file, ".step")) {
        scene_note(scene, "\"%.100s\" was left out: it is kept in '%.200s', which is not STEP", site.product,
                   product->file);
    } else if (product->file) {
        StepFile *other = file_for(walk, file, product, err);
        if (other) {
            walk_file(walk, other, site, err);
        }
    } else if (!product->uses.count && (product->is_used || file->found.products.count == 1)) {
        json_object_set_new_nocheck(walk->empty, site.product, json_true());
    }
    for (const StepUse *use = product->uses.items; use < product->uses.items + product->uses.count; use++) {
        bool is_wrapper = product->uses.count == 1 && !product->bodies.count && says_nothing(use->name);
        walk_product(walk, file, use->product,
                     (Site){site.product, is_wrapper ? site.use : use->name, rigid_compose(site.pose, use->placement),
                            site.depth},
                     err);
    }
}

// A product that is used, but by none that is not, is part of a loop.
static void mark_reached(const StepFile *file, int place, bool *reached, int depth) {
    const StepProduct *product = &file->found.products.items[place];
    bool is_new = !reached[place] && depth <= MOST_NESTING;
    reached[place] = true;
    for (int u = 0; is_new && u < product->uses.count; u++) {
        mark_reached(file, product->uses.items[u].product, reached, depth + 1);
    }
}

static void walk_file(Walk *walk, StepFile *file, Site site, Error *err) {
    bool *reached = NEW(bool, file->found.products.count);
    for (int p = 0; p < file->found.products.count; p++) {
        if (!file->found.products.items[p].is_used) {
            walk_product(walk, file, p, site, err);
            mark_reached(file, p, reached, 0);
        }
    }
    walk->endless = walk->endless || memchr(reached, false, (size_t)file->found.products.count);
    free(reached);
}

// One note for all, so that they do not crowd out others.
static void note_all(CadScene *scene, const char *what, json_t *names) {
    Text list = {0};
    int unlisted = 0;
    for (void *name = json_object_iter(names); name; name = json_object_iter_next(names, name)) {
        if (list.size < LISTED_BYTES) {
            text_printf(&list, "%s\"%.100s\"", list.size ? ", " : "", json_object_iter_key(name));
        } else {
            unlisted++;
        }
    }
    if (list.size) {
        scene_note(scene, unlisted ? "%s: %s and %d more" : "%s: %s", what, list.bytes, unlisted);
    }
    free(list.bytes);
    json_decref(names);
}

bool step_read(Conversion *conversion, const Text *content, Error *err) {
    Walk walk = {conversion, .with_strays = json_object(), .empty = json_object()};
    char *stem = path_stem(conversion->path);
    if (add_file(&walk, conversion->path, content, err)) {
        walk_file(&walk, walk.files.items[0], (Site){stem, "", rigid_identity()}, err);
    }
    if (walk.endless) {
        error_set(err, "its assemblies contain themselves, or come to over %d components", MOST_USES);
    }
    note_all(&conversion->scene, "products with no solids or faces were left out", walk.empty);
    note_all(&conversion->scene, "stray faces were left out beside the solids of", walk.with_strays);
    bool ok = !err->faults && step_fill_parts(conversion, walk.parts.items, err);
    for (int i = 0; i < walk.files.count; i++) {
        file_destroy(walk.files.items[i]);
    }
    free(walk.files.items);
    free(walk.parts.items);
    free(stem);
    return ok;
}
