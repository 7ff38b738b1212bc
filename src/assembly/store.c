#include "assembly/store.h"

#include "assembly/examples.h"
#include "geometry/file_format.h"
#include "geometry/mesh_file.h"

Store store_create(const char *base, const json_t *roots) {
    Store store = {.base = path_absolute(base), .inputs = json_object(), .index = json_object()};
    for (int i = 0; i < json_count(roots); i++) {
        if (json_is_string(json_at(roots, i))) {
            PUSH(store.roots, path_resolve(store.base, json_string_value(json_at(roots, i))));
        }
    }
    return store;
}

Store store_within(const char *base, const char *root) {
    Store store = store_create(base, NULL);
    PUSH(store.roots, path_resolve(store.base, root));
    return store;
}

void store_free(Store *store) {
    for (int i = 0; i < store->loaded.count; i++) {
        part_release(store->loaded.items[i].part);
        free(store->loaded.items[i].path);
    }
    for (int i = 0; i < store->imports.count; i++) {
        import_destroy(store->imports.items[i]);
    }
    free(store->imports.items);
    free(store->loaded.items);
    json_decref(store->index);
    json_decref(store->inputs);
    strings_free(&store->roots);
    free(store->scratch);
    free(store->base);
}

char *store_resolve(const Store *store, const char *path, Error *err) {
    char *resolved = path_resolve(store->base, path);
    if (path_is_within_any(&store->roots, resolved)) {
        return resolved;
    }
    free(resolved);
    Text roots = {0};
    for (int i = 0; i < store->roots.count; i++) {
        text_list(&roots, store->roots.items[i]);
    }
    error_set(
        err,
        "'%.400s' leads outside the folders that this server may use (%.400s); start it with --root DIR to allow one",
        path, roots.size ? roots.bytes : "none");
    free(roots.bytes);
    return NULL;
}

// A name that JSON cannot hold comes here as json_text left it.
static bool is_garbled_form_of(const char *garbled, const char *name) {
    json_t *text = json_text(name);
    bool is = !string_equal(garbled, name) && string_equal(garbled, json_string_value(text));
    json_decref(text);
    return is;
}

// The combining accents start with this byte.
static bool has_loose_accent(const char *name) { return strchr(name, '\xcc'); }

static void report_missing(const Store *store, const char *resolved, Error *err) {
    char *folder = folder_nearest_existing(resolved);
    size_t known = strlen(folder) + (resolved[strlen(folder)] == '/');
    char *missing = string_printf("%.*s", (int)(known + strcspn(resolved + known, "/")), resolved);
    Suggestion suggestion = {.typed = path_name(missing)};
    Strings names = {0};
    bool garbled = false;
    if (path_is_within_any(&store->roots, folder) && folder_list(folder, &names, err)) {
        for (int i = 0; i < names.count; i++) {
            suggestion_offer(&suggestion, names.items[i]);
            garbled = garbled || is_garbled_form_of(suggestion.typed, names.items[i]);
        }
    }
    if (garbled) {
        error_set(err, "the name of '%.600s' is not UTF-8; rename it", missing);
    } else {
        bool by_accents = suggestion.hint[0] && has_loose_accent(suggestion.typed) != has_loose_accent(suggestion.hint);
        error_set(err, "no such file or folder: '%.600s'%s%s", missing, suggestion.hint,
                  by_accents ? " One has its accents as separate characters, as macOS writes them" : "");
    }
    strings_free(&names);
    free(folder);
    free(missing);
}

char *store_find(const Store *store, const char *path, Error *err) {
    char *shadow = store_shadow(store, path);
    char *resolved = store_resolve(store, shadow, err);
    free(shadow);
    if (!resolved) {
        return NULL;
    }
    // A link that leads nowhere, or round in a loop, stays in the path; it does not exist, and so is never opened.
    if (!*path || (!file_exists(resolved) && (*path == '~' || string_starts_with(path, "file:")))) {
        error_set(err, "'%.400s' is not a plain path; give one that is absolute, or relative to '%.400s'", path,
                  store->base);
    } else if (!file_exists(resolved)) {
        report_missing(store, resolved, err);
    } else {
        return resolved;
    }
    free(resolved);
    return NULL;
}

static void note_input(Store *store, const char *path, uint64_t hash) {
    json_put(store->inputs, path, json_hash(hash));
}

bool store_read(Store *store, const char *path, Text *content, Error *err) {
    bool ok = file_read(path, content, err);
    if (ok) {
        note_input(store, path, hash_bytes(content->bytes, content->size));
    }
    return ok;
}

// One file to read. It starts as a copy of the entry that wants it.
typedef struct {
    LibraryEntry entry;
    int place;   // in the library
    int same_as; // an earlier load of the same file, or -1
    char *fault;
} Load;

typedef struct {
    const Store *store;
    ARRAY(Load) loads;
} Loading;

static bool read_mesh(const Store *store, LibraryEntry *entry, Mesh *mesh, Error *err) {
    if (entry->path[0] != '/') {
        entry->hash = hash_string(entry->path);
        return example_mesh(entry->path, mesh, err);
    }
    char *path = store_find(store, entry->path, err);
    Text content = {0};
    bool ok = path &&
              (file_format(entry->path) || error_set(err, "'%.400s': a part must be an " FORMAT_NAMES " file", path)) &&
              file_read(path, &content, err) &&
              (mesh_parse(entry->path, &content, mesh, err) || error_prefix(err, "'%s'", path));
    entry->hash = ok ? hash_bytes(content.bytes, content.size) : 0;
    free(content.bytes);
    free(path);
    return ok;
}

static void load_one(void *context, int index) {
    Loading *loading = context;
    Load *load = &loading->loads.items[index];
    LibraryEntry *entry = &load->entry;
    if (load->same_as >= 0) {
        return;
    }
    Error err = {0};
    Mesh mesh = {0};
    if (!read_mesh(loading->store, entry, &mesh, &err)) {
        load->fault = string_copy(err.message);
        return;
    }
    mesh_scale(&mesh, entry->scale);
    entry->part = part_create(mesh, (entry->hash ^ hash_bytes(&entry->scale, sizeof entry->scale)) | 1);
}

static char *key_of(const LibraryEntry *entry) { return string_printf("%a %s", entry->scale, entry->path); }

static void remember(Store *store, LibraryEntry entry) {
    char *key = key_of(&entry);
    json_object_set_new_nocheck(store->index, key, json_integer(store->loaded.count));
    free(key);
    PUSH(store->loaded, entry);
}

static void give_part(Library *library, int place, const LibraryEntry *from) {
    library_set_part(library, place, from->part, from->hash);
    library->entries.items[place].stamp = from->stamp;
}

// The stamp is taken before the file is read, so that a change meanwhile shows next time.
static void plan_load(Store *store, Library *library, int place, json_t *planned, Loading *loading) {
    const LibraryEntry *entry = &library->entries.items[place];
    FileStamp stamp = entry->path[0] == '/' ? file_stamp(entry->path) : (FileStamp){0};
    if (entry->part && file_stamp_equal(entry->stamp, stamp)) {
        return;
    }
    char *key = key_of(entry);
    int known = json_place_of(store->index, key);
    if (known >= 0 && file_stamp_equal(store->loaded.items[known].stamp, stamp)) {
        give_part(library, place, &store->loaded.items[known]);
    } else {
        PUSH(loading->loads,
             (Load){{.path = entry->path, .scale = entry->scale, .stamp = stamp}, place, json_place_of(planned, key)});
        if (!json_object_get(planned, key)) {
            json_object_set_new_nocheck(planned, key, json_integer(loading->loads.count - 1));
        }
    }
    free(key);
}

void store_blame_file(const Library *library, int place, const char *fault, Error *err) {
    if (library->unlisted) {
        error_add(err, "%s", fault);
    } else {
        error_add(err, "library[%d].file (part \"%.128s\"): %s", place, library->entries.items[place].id, fault);
    }
}

bool store_load(Store *store, Library *library, Job *job, Error *err) {
    int faults_before = err->faults;
    Loading loading = {.store = store};
    json_t *planned = json_object();
    for (int place = 0; place < library->entries.count; place++) {
        char *path = library->entries.items[place].path;
        if (store->scratch && path && path[0] == '/') {
            library->entries.items[place].path = store_shadow(store, path);
            free(path);
        }
        if (library->entries.items[place].path && !entry_is_converted(&library->entries.items[place])) {
            plan_load(store, library, place, planned, &loading);
        }
    }
    bool finished = job_for(job, "reading parts", loading.loads.count, load_one, &loading, err);
    for (int i = 0; i < loading.loads.count; i++) {
        Load *load = &loading.loads.items[i];
        const LibraryEntry *read = load->same_as >= 0 ? &loading.loads.items[load->same_as].entry : &load->entry;
        if (read->part) {
            give_part(library, load->place, read);
        }
        if (load->entry.part) {
            load->entry.path = string_copy(load->entry.path);
            remember(store, load->entry);
            if (load->entry.path[0] == '/') {
                note_input(store, load->entry.path, load->entry.hash);
            }
        } else if (load->fault && finished) {
            store_blame_file(library, load->place, load->fault, err);
        }
        free(load->fault);
    }
    json_decref(planned);
    free(loading.loads.items);
    return finished && store_load_converted(store, library, job, err) && err->faults == faults_before;
}

void store_borrow(Store *store, const Store *lender) {
    for (int i = 0; i < lender->loaded.count; i++) {
        LibraryEntry entry = lender->loaded.items[i];
        if (path_is_within_any(&store->roots, entry.path)) {
            entry.path = string_copy(entry.path);
            entry.part = part_retain(entry.part);
            remember(store, entry);
        }
    }
}

void store_trim(Store *store) {
    store_trim_imports(store);
    int count = store->loaded.count;
    int used = 0;
    while (used < count && part_is_shared(store->loaded.items[used].part)) {
        used++;
    }
    if (used == count) {
        return;
    }
    json_object_clear(store->index);
    store->loaded.count = 0;
    for (int i = 0; i < count; i++) {
        LibraryEntry entry = store->loaded.items[i];
        if (part_is_shared(entry.part)) {
            remember(store, entry);
        } else {
            part_release(entry.part);
            free(entry.path);
        }
    }
}
