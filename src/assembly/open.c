#include "assembly/open.h"

#include "assembly/document_read.h"
#include "assembly/examples.h"
#include "geometry/file_format.h"

// lib00003.mesh.obj is the part lib00003.
static json_t *entry_for_file(const char *name, bool with_ending) {
    char *id = string_copy(name);
    size_t ending = strlen(file_format(name)->ending);
    if (!with_ending && strlen(id) > ending) {
        id[strlen(id) - ending] = '\0';
        id[strlen(id) - (string_ends_with(id, ".mesh") && strlen(id) > strlen(".mesh") ? strlen(".mesh") : 0)] = '\0';
    }
    json_t *entry = json_pack("{s:o, s:o}", "library_id", json_text(id), "file", json_text(name));
    free(id);
    return entry;
}

// An agent may have no other way to find its files.
static void refuse_folder(const char *folder, const Strings *names, Error *err) {
    Text inside = {0};
    for (int i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        char *path = path_join(folder, name);
        bool is_folder = file_is_folder(path);
        if (name[0] != '.' && (is_folder || file_format(name) || string_ends_with(name, ".json"))) {
            text_printf(&inside, "%s%s%s", inside.size ? ", " : "; open one of its ", name, is_folder ? "/" : "");
        }
        free(path);
    }
    enum { BYTES_SHOWN = 1500 };
    error_set(err, "the folder '%.400s' holds no meshes or CAD parts%.*s%s", folder, BYTES_SHOWN,
              inside.size ? inside.bytes : "", inside.size > BYTES_SHOWN ? "..." : "");
    free(inside.bytes);
}

static json_t *folder_entries(const char *folder, Error *err) {
    Strings names = {0};
    if (!folder_list(folder, &names, err)) {
        return NULL;
    }
    json_t *entries = json_array();
    json_t *taken = json_object();
    // Plain meshes first, so that pin.stl keeps its id beside pin.step. OpenSCAD files only where there is nothing
    // else, since beside other parts they are mostly those parts' sources and libraries.
    for (int i = 0; i < 3 * names.count && (i != 2 * names.count || !json_count(entries)); i++) {
        const char *name = names.items[i % names.count];
        const FileFormat *format = file_format(name);
        if (format && format->reader != READER_URDF &&
            i / names.count == (format->reader == READER_MESH       ? 0
                                : format->reader == READER_OPENSCAD ? 2
                                                                    : 1)) {
            json_t *entry = entry_for_file(name, false);
            if (json_object_get(taken, json_string_at(entry, "library_id"))) { // both pin.obj and pin.stl
                json_decref(entry);
                entry = entry_for_file(name, true);
            }
            json_put(taken, json_string_at(entry, "library_id"), json_true());
            json_push(entries, entry);
        }
    }
    if (!json_count(entries)) {
        refuse_folder(folder, &names, err);
        json_decref(entries);
        entries = NULL;
    }
    json_decref(taken);
    strings_free(&names);
    return entries;
}

// The entries keep it, so that a saved document opens with the same meshes.
static void give_meshing(Library *library, Meshing meshing) {
    const char *keys[] = {"mesh_tolerance", "mesh_angle"};
    const double values[] = {meshing.tolerance, meshing.angle};
    for (int i = 0; i < library->entries.count; i++) {
        const LibraryEntry *entry = &library->entries.items[i];
        for (int k = 0; k < 2 && entry_is_converted(entry) && file_format(entry->path)->reader == READER_STEP; k++) {
            if (values[k] > 0 && !json_is_number(json_object_get(entry->json, keys[k]))) {
                json_put(entry->json, keys[k], json_exact(values[k]));
            }
        }
    }
}

// Reads on after a fault, so that one report holds them all. An `unlisted` document was made up for files of parts.
static Assembly *from_document(Store *store, json_t *document, bool unlisted, const char *folder, const Source *source,
                               Job *job, Error *err) {
    json_t *entries = json_object_get(document, "library");
    Library *library = entries || !source->fallback ? library_create() : library_retain(source->fallback);
    json_t *others = document_read_others(document, err);
    bool ok = others != NULL;
    if (entries) {
        ok = document_read_library(entries, folder, source->units, library, err) && ok;
        give_meshing(library, source->meshing);
        library->unlisted = unlisted;
    } else if (!source->fallback) {
        ok = error_add(
            err, "library: missing; list the parts in the document, or give the argument `library`, a folder of them");
    }
    ok = store_load(store, library, job, err) && ok;
    Assembly *assembly = assembly_create(library, others);
    if (json_is_array(entries) || (!entries && source->fallback)) {
        ok = document_read_content(json_object_get(document, "nodes"), json_object_get(document, "edges"), assembly,
                                   err) &&
             ok;
    }
    json_decref(others);
    library_release(library);
    if (!ok) {
        assembly_release(assembly);
        return NULL;
    }
    return assembly;
}

static json_t *read_document(Store *store, const char *path, Error *err) {
    Text content = {0};
    if (!store_read(store, path, &content, err)) {
        return NULL;
    }
    json_t *document = NULL;
    if (!string_ends_with(path, ".json") && !memchr(content.bytes, '{', strnlen(content.bytes, 16))) {
        error_set(err,
                  "not a kind of file that can be opened; give a .json document, a folder of parts, or an " FORMAT_NAMES
                  " file");
    } else if ((document = json_parse(content.bytes, content.size, err)) && !json_is_object(document)) {
        error_set(err, "expected an object with library, nodes and edges, got %s", json_kind(document));
        json_decref(document);
        document = NULL;
    }
    free(content.bytes);
    if (!document) {
        error_prefix(err, "'%s'", path);
    }
    return document;
}

static Assembly *from_cad_file(Store *store, const Source *source, Job *job, Error *err) {
    char *given = path_join(store->base, source->name);
    char *given_folder = path_folder(given);
    char *folder = path_resolve("/", given_folder);
    char *path = path_join(folder, path_name(given));
    ConvertDef def = {path, 1};
    if (file_format(path)->reader == READER_STEP) {
        def.meshing = (Meshing){greater(source->meshing.tolerance, 0), greater(source->meshing.angle, 0)};
    }
    const Import *import = store_import(store, def, job, err);
    Assembly *assembly = NULL;
    if (import) {
        json_t *document = json_pack("{s:o, s:[]}", "library", import_entries(import), "nodes");
        assembly = from_document(store, document, true, folder, source, job, err);
        json_decref(document);
    }
    if (assembly && !import_place(import, assembly, err)) {
        error_prefix(err, "'%s'", path);
        assembly_release(assembly);
        assembly = NULL;
    }
    free(path);
    free(folder);
    free(given_folder);
    free(given);
    return assembly;
}

static Assembly *from_path(Store *store, const char *path, const Source *source, Job *job, Error *err) {
    bool is_folder = file_is_folder(path);
    bool is_mesh = !is_folder && file_format(source->name);
    if (is_mesh && file_format(source->name)->is_assembly) {
        return from_cad_file(store, source, job, err);
    }
    char *given = path_join(store->base, source->name); // a link's own name and folder count, not its target's
    char *folder = is_folder ? string_copy(path) : path_folder(is_mesh ? given : path);
    json_t *document = NULL;
    if (is_folder || is_mesh) {
        json_t *entries =
            is_folder ? folder_entries(path, err) : json_pack("[o]", entry_for_file(path_name(given), false));
        document = entries ? json_pack("{s:o, s:[]}", "library", entries, "nodes") : NULL;
    } else {
        document = read_document(store, path, err);
    }
    Assembly *assembly =
        document ? from_document(store, document, is_folder || is_mesh, folder, source, job, err) : NULL;
    if (assembly) {
        assembly->lists_parts = !is_folder && json_object_get(document, "library");
    }
    if (assembly && is_mesh) {
        assembly_add(assembly, NULL, 0, rigid_identity());
    } else if (!assembly && document && !is_mesh && !is_folder) {
        error_prefix(err, "'%s'", path);
    }
    json_decref(document);
    free(folder);
    free(given);
    return assembly;
}

double source_scale(const Source *source, Error *err) {
    double scale = source->units ? unit_scale(source->units) : 1;
    if (scale == 0) {
        error_set(err, "units: expected one of " UNIT_NAMES ", got \"%.40s\"", source->units);
    }
    return scale;
}

Assembly *assembly_open(Store *store, const Source *source, Job *job, Error *err) {
    if (source_scale(source, err) == 0) {
        return NULL;
    }
    if (string_starts_with(source->name, "example:")) {
        return example_open(source->name, err);
    }
    Source with_parts = *source;
    Assembly *parts = NULL;
    if (source->library) {
        parts = assembly_open(
            store, &(Source){.name = source->library, .units = source->units, .meshing = source->meshing}, job, err);
        if (!parts) {
            error_prefix(err, "library");
            return NULL;
        }
        with_parts.fallback = parts->library;
    }
    char *name = store_shadow(store, source->name);
    with_parts.name = name;
    char *path = store_find(store, name, err);
    Assembly *assembly = path ? from_path(store, path, &with_parts, job, err) : NULL;
    free(path);
    free(name);
    assembly_release(parts);
    return assembly;
}
