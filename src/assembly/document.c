#include "assembly/document.h"

json_t *document_nodes(const Assembly *assembly) {
    json_t *nodes = json_array();
    for (int c = 0; c < assembly->components.count; c++) {
        json_array_append(nodes, component_at(assembly, c)->json);
    }
    return nodes;
}

json_t *document_edges(const Assembly *assembly) {
    json_t *edges = json_array();
    for (int m = 0; m < assembly->mates.count; m++) {
        json_array_append(edges, assembly->mates.items[m].json);
    }
    return edges;
}

static json_t *document_library(const Assembly *assembly, const char *folder) {
    json_t *entries = json_array();
    for (int i = 0; i < assembly->library->entries.count; i++) {
        const LibraryEntry *entry = &assembly->library->entries.items[i];
        json_t *json = json_copy(entry->json);
        if (folder && entry->path[0] == '/') {
            char *path = path_absolute(entry->path);
            char *file = path_relative(folder, path);
            json_put(json, "file", json_text(file));
            free(file);
            free(path);
        }
        json_push(entries, json);
    }
    return entries;
}

json_t *document_content(const Assembly *assembly) {
    return json_pack("{s:o, s:o}", "nodes", document_nodes(assembly), "edges", document_edges(assembly));
}

json_t *document_of(const Assembly *assembly, const char *folder) {
    json_t *document = json_copy(assembly->others);
    json_put(document, "library", document_library(assembly, folder));
    json_put(document, "nodes", document_nodes(assembly));
    json_put(document, "edges", document_edges(assembly));
    return document;
}

bool document_save(const Assembly *assembly, const char *path, Error *err) {
    char *resolved = path_absolute(path);
    char *folder = path_folder(resolved);
    json_t *document = document_of(assembly, folder);
    bool ok = folder_create(folder, err) && json_write_file(resolved, document, err);
    json_decref(document);
    free(folder);
    free(resolved);
    return ok;
}

void document_add_notes(const Assembly *assembly, json_t *result) {
    json_t *notes = json_array();
    for (int m = 0; m < assembly->mates.count && json_count(notes) < 5; m++) {
        if (assembly->mates.items[m].type == MATE_UNKNOWN) {
            Suggestion suggestion = {.typed = json_string_at(assembly->mates.items[m].json, "mate_type")};
            for (MateType type = 0; type < MATE_UNKNOWN; type++) {
                suggestion_offer(&suggestion, mate_type_name(type));
            }
            json_push(notes, json_printf("edges[%d].mate_type: \"%.80s\" is unknown, and kept as written%s", m,
                                         suggestion.typed, suggestion.hint));
        }
    }
    json_put_filled(result, "notes", notes);
}
