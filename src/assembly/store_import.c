// The store's parts that come through omnijig-convert.
#include "assembly/store.h"
#include "geometry/file_format.h"

enum { MOST_NOTES = 8 };

bool entry_is_converted(const LibraryEntry *entry) {
    return entry->path && entry->path[0] == '/' && format_is_converted(file_format(entry->path));
}

static ConvertDef entry_conversion(const LibraryEntry *entry) {
    return (ConvertDef){entry->path,
                        entry->scale,
                        {json_number_value(json_object_get(entry->json, "mesh_tolerance")),
                         json_number_value(json_object_get(entry->json, "mesh_angle"))}};
}

static char *key_of(ConvertDef def) {
    return string_printf("%a %a %a %s", def.scale, def.meshing.tolerance, def.meshing.angle, def.path);
}

// One file, as one or more entries want it.
typedef struct {
    ConvertDef def;
    int place; // of the first of those
    Import *import;
    bool is_new;
    char *fault;
} Want;

typedef struct {
    const Store *store;
    Job *job;
    ARRAY(Want) wants;
    IntArray unmet;
} Wants;

static Import *latest_import(const Store *store, ConvertDef def) {
    for (int i = store->imports.count - 1; i >= 0; i--) {
        if (import_is_of(store->imports.items[i], def)) {
            return store->imports.items[i];
        }
    }
    return NULL;
}

static Import *kept_import(const Store *store, ConvertDef def) {
    Import *import = latest_import(store, def);
    return import && import_is_current(import) ? import : NULL;
}

const Import *store_import_of(const Store *store, const LibraryEntry *entry) {
    return entry_is_converted(entry) ? latest_import(store, entry_conversion(entry)) : NULL;
}

static Import *new_import(const Store *store, ConvertDef def, Job *job, Error *err) {
    char *path = store_find(store, def.path, err);
    Import *import = path ? import_create(&store->roots, def, job, err) : NULL;
    if (path && !import && job_continues(job, err)) {
        error_prefix(err, "'%s'", path);
    }
    free(path);
    return import;
}

static void keep(Store *store, Import *import) {
    PUSH(store->imports, import);
    const CadScene *scene = import_scene(import);
    for (const CadInput *input = scene->inputs.items; input < scene->inputs.items + scene->inputs.count; input++) {
        if (input->hash > INPUT_UNREADABLE) {
            json_put(store->inputs, input->path, json_hash(input->hash));
        }
    }
}

Import *store_import(Store *store, ConvertDef def, Job *job, Error *err) {
    Import *import = kept_import(store, def);
    if (!import && (import = new_import(store, def, job, err))) {
        keep(store, import);
    }
    return import;
}

static void meet_want(void *context, int index) {
    const Wants *wants = context;
    Want *want = &wants->wants.items[wants->unmet.items[index]];
    Error err = {0};
    want->import = new_import(wants->store, want->def, wants->job, &err);
    want->is_new = want->import != NULL;
    want->fault = want->import ? NULL : string_copy(err.message);
}

// Gives each entry's place among the wants, or -1.
static int *plan_wants(const Library *library, Wants *wants) {
    int *want_of = NEW(int, library->entries.count);
    json_t *planned = json_object();
    for (int place = 0; place < library->entries.count; place++) {
        want_of[place] = -1;
        if (entry_is_converted(&library->entries.items[place])) {
            ConvertDef def = entry_conversion(&library->entries.items[place]);
            char *key = key_of(def);
            if (!json_object_get(planned, key)) {
                json_object_set_new_nocheck(planned, key, json_integer(wants->wants.count));
                PUSH(wants->wants, (Want){def, place, kept_import(wants->store, def)});
                if (!wants->wants.items[wants->wants.count - 1].import) {
                    PUSH(wants->unmet, wants->wants.count - 1);
                }
            }
            want_of[place] = json_place_of(planned, key);
            free(key);
        }
    }
    json_decref(planned);
    return want_of;
}

static void gather_notes(Library *library, const Wants *wants) {
    json_array_clear(library->notes);
    int count = 0;
    for (const Want *want = wants->wants.items; want < wants->wants.items + wants->wants.count; want++) {
        const Strings *notes = want->import ? &import_scene(want->import)->notes : &(Strings){0};
        for (int i = 0; i < notes->count; i++) {
            if (++count <= MOST_NOTES) {
                json_push(library->notes, json_printf("%.100s: %.500s", path_name(want->def.path), notes->items[i]));
            }
        }
    }
    if (count > MOST_NOTES) {
        json_push(library->notes, json_printf("and %d more such notes", count - MOST_NOTES));
    }
}

bool store_load_converted(Store *store, Library *library, Job *job, Error *err) {
    Wants wants = {store, job};
    int *want_of = plan_wants(library, &wants);
    bool finished = job_for(job, "converting", wants.unmet.count, meet_want, &wants, err);
    for (int place = 0; place < library->entries.count; place++) {
        const LibraryEntry *entry = &library->entries.items[place];
        const Want *want = want_of[place] >= 0 ? &wants.wants.items[want_of[place]] : &(Want){0};
        if (want->is_new && want->place == place) {
            keep(store, want->import);
        }
        if (want->fault && want->place == place && finished) {
            store_blame_file(library, place, want->fault, err);
        }
        if (want->import) {
            Error fault;
            fault.faults = fault.omitted = 0;
            Part *part = import_part(want->import, json_string_at(entry->json, "part"), &fault);
            if (part) {
                library_set_part(library, place, part, import_scene(want->import)->inputs.items[0].hash);
            } else {
                error_add(err, "library[%d].part: %s", place, fault.message);
            }
        }
    }
    gather_notes(library, &wants);
    for (int i = 0; i < wants.wants.count; i++) {
        free(wants.wants.items[i].fault);
    }
    free(wants.wants.items);
    free(wants.unmet.items);
    free(want_of);
    return finished;
}

void store_trim_imports(Store *store) {
    int kept = 0;
    for (int i = 0; i < store->imports.count; i++) {
        if (import_is_used(store->imports.items[i])) {
            store->imports.items[kept++] = store->imports.items[i];
        } else {
            import_destroy(store->imports.items[i]);
        }
    }
    store->imports.count = kept;
}
