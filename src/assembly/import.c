#include "assembly/import.h"

#include "assembly/document_read.h"
#include "assembly/mate_frame.h"
#include "assembly/report.h"

struct Import {
    ConvertDef def; // its path is that of the scene's first input
    CadScene scene;
    FileStamps stamps;
    json_t *index; // a part's name to its place
    Part **parts;  // for each of the scene's, then the whole; a twin and the whole are made when first asked for
};

Import *import_create(const Strings *roots, ConvertDef def, Job *job, Error *err) {
    Import *import = NEW(Import, 1);
    CadScene *scene = &import->scene;
    bool ok = converter_read(roots, def, job, scene, &import->stamps, err);
    import->def = def;
    import->def.path = ok ? scene->inputs.items[0].path : NULL;
    import->index = json_object();
    import->parts = NEW(Part *, scene->parts.count + 1);
    for (int i = 0; ok && i < scene->parts.count; i++) {
        CadPart *part = &scene->parts.items[i];
        ok = (json_object_set_new(import->index, part->name, json_integer(i)) == 0 &&
              (part->first != i || part->mesh.faces.count)) ||
             error_set(err, "the converter gave a damaged result");
        if (ok && part->first == i) {
            import->parts[i] = part_of_mesh(part->mesh);
            part->mesh = (Mesh){0};
        }
    }
    if (!ok) {
        import_destroy(import);
        return NULL;
    }
    return import;
}

void import_destroy(Import *import) {
    for (int i = 0; i <= import->scene.parts.count; i++) {
        part_release(import->parts[i]);
    }
    free(import->parts);
    json_decref(import->index);
    free(import->stamps.items);
    cad_scene_free(&import->scene);
    free(import);
}

const CadScene *import_scene(const Import *import) { return &import->scene; }

bool import_is_of(const Import *import, ConvertDef def) {
    return import->def.scale == def.scale && import->def.meshing.tolerance == def.meshing.tolerance &&
           import->def.meshing.angle == def.meshing.angle && string_equal(import->def.path, def.path);
}

bool import_is_current(const Import *import) {
    bool current = true;
    for (int i = 0; current && i < import->stamps.count; i++) {
        current = file_stamp_equal(import->stamps.items[i], file_stamp(import->scene.inputs.items[i].path));
    }
    return current;
}

bool import_is_used(const Import *import) {
    for (int i = 0; i <= import->scene.parts.count; i++) {
        if (import->parts[i] && part_is_shared(import->parts[i])) {
            return true;
        }
    }
    return false;
}

const CadPart *import_named(const Import *import, const char *name) {
    int place = name ? json_place_of(import->index, name) : -1;
    return place < 0 ? NULL : &import->scene.parts.items[place];
}

Part *import_part(Import *import, const char *name, Error *err) {
    const CadScene *scene = &import->scene;
    int place = name ? json_require_place(import->index, name, "part", "in the file", err) : scene->parts.count;
    if (place < 0 || import->parts[place]) {
        return place < 0 ? NULL : import->parts[place];
    }
    Mesh mesh = {0};
    if (name) {
        const CadPart *twin = &scene->parts.items[place];
        mesh_append(&mesh, part_mesh(import->parts[twin->first]), rigid_inverse(twin->to_first));
    }
    for (int i = 0; !name && i < scene->instances.count; i++) {
        mesh_append(&mesh, part_mesh(import->parts[scene->instances.items[i].part]), scene->instances.items[i].pose);
    }
    return import->parts[place] = part_of_mesh(mesh);
}

// The path is absolute, so that the document opens wherever a client saves it.
json_t *import_entries(const Import *import) {
    json_t *entries = json_array();
    for (int i = 0; i < import->scene.parts.count; i++) {
        const CadPart *part = &import->scene.parts.items[i];
        if (part->first == i) {
            json_push(entries, json_pack("{s:s, s:o, s:s}", "library_id", part->name, "file",
                                         json_text(import->def.path), "part", part->name));
        }
    }
    return entries;
}

static json_t *edge_of(const CadMate *mate, const Assembly *assembly) {
    json_t *edge = json_pack("{s:s, s:s}", END_KEYS[0], component_id(assembly, mate->ends[0]), END_KEYS[1],
                             component_id(assembly, mate->ends[1]));
    json_object_update_missing_new(edge, json_loads(mate->edge, 0, NULL));
    for (int end = 0; mate->has_frames && end < 2; end++) {
        mate_set_frame(edge, end, rigid_relative(mate->frames[end], component_pose(assembly, mate->ends[end])));
    }
    return edge;
}

bool import_place(const Import *import, Assembly *assembly, Error *err) {
    const CadScene *scene = &import->scene;
    if (scene->instances.count > MAX_COMPONENTS) {
        return error_set(err, "its %d components are over the limit of %d", scene->instances.count, MAX_COMPONENTS);
    }
    for (int i = 0; i < scene->instances.count; i++) {
        const CadInstance *instance = &scene->instances.items[i];
        int entry = library_find(assembly->library, scene->parts.items[instance->part].name);
        json_t *id = json_text(instance->name);
        bool is_new = assembly_find(assembly, json_string_value(id)) < 0;
        assembly_add(assembly, is_new ? json_string_value(id) : NULL, entry, instance->pose);
        json_decref(id);
    }
    json_t *nodes = json_array();
    json_t *edges = json_array();
    for (int m = 0; m < scene->mates.count; m++) {
        json_push(edges, edge_of(&scene->mates.items[m], assembly));
    }
    bool ok = document_read_content(nodes, edges, assembly, err);
    json_decref(nodes);
    json_decref(edges);
    return ok;
}
