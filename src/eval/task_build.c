// Turns an assembly into a task whose public files reveal no name, no pose and no grouping.
#include "assembly/document.h"
#include "assembly/joints.h"
#include "assembly/mate_frame.h"
#include "assembly/mate_rules.h"
#include "assembly/reference.h"
#include "eval/task.h"
#include "eval/task_disguise.h"
#include "eval/task_views.h"
#include "geometry/mesh_file.h"
#include "shapes/union.h"

typedef struct {
    Assembly *source;
    const char *folder;
    char *public_folder;
    Random random;
    int *public_entry; // by source entry
    Rigid *to_public;  // by source entry: from its frame to that of its public part
    int *new_place;    // by source component: its place in the truth
    Store store;
    Assembly *truth;
} Builder;

static int *shuffled(Builder *builder, int count) {
    int *order = NEW(int, count);
    random_order(&builder->random, order, count);
    return order;
}

// Takes over the JSON.
static bool write_public_json(const Builder *builder, const char *name, json_t *json, Error *err) {
    char *path = path_join(builder->public_folder, name);
    bool ok = json_write_file(path, json, err);
    json_decref(json);
    free(path);
    return ok;
}

// Frees the mesh.
static bool write_mesh(Builder *builder, const char *name, Mesh mesh, Error *err) {
    mesh = task_shuffle_mesh(mesh, &builder->random);
    Text text = obj_format(&mesh);
    mesh_free(&mesh);
    char *path = path_join(builder->public_folder, name);
    bool ok = file_save(path, text.bytes, text.size, err);
    free(path);
    free(text.bytes);
    return ok;
}

static bool write_library(Builder *builder, const Twin *twins, Error *err) {
    const Library *library = builder->source->library;
    int count = library->entries.count;
    int *order = shuffled(builder, count);
    json_t *entries = json_array();
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        if (twins[order[i]].first == order[i]) {
            Part *part = library_part(library, order[i]);
            builder->public_entry[order[i]] = json_count(entries);
            builder->to_public[order[i]] = task_disguise(part, &builder->random);
            json_t *entry = json_pack("{s:o, s:o}", "library_id", json_printf("lib%05d", json_count(entries) + 1),
                                      "file", json_printf("parts/lib%05d.mesh.obj", json_count(entries) + 1));
            json_push(entries, entry);
            Mesh mesh = {0};
            mesh_append(&mesh, part_mesh(part), builder->to_public[order[i]]);
            ok = write_mesh(builder, json_string_at(entry, "file"), mesh, err);
        }
    }
    for (int i = 0; i < count; i++) {
        builder->public_entry[i] = builder->public_entry[twins[i].first];
        builder->to_public[i] = twins[i].first == i
                                    ? builder->to_public[i]
                                    : rigid_compose(builder->to_public[twins[i].first], twins[i].to_first);
    }
    free(order);
    json_t *task = json_pack("{s:i, s:o, s:[]}", "format", TASK_FORMAT, "library", entries, "nodes");
    if (!ok) {
        json_decref(task);
    }
    return ok && write_public_json(builder, TASK_FILE, task, err);
}

// The feature of the truth that stands for one of a source component's. Both may be NULL.
static const Feature *public_feature(const Builder *builder, int component, const Feature *feature) {
    int entry = component_at(builder->source, component)->entry;
    Part *part = library_part(builder->truth->library, builder->public_entry[entry]);
    return feature ? features_counterpart(part_features(part), feature, builder->to_public[entry]) : NULL;
}

static const char *public_entity(const Builder *builder, const Mate *mate, int end) {
    const char *entity = mate_entity(mate, end);
    const Features *features = part_features(component_part(builder->source, mate->ends[end]));
    const Feature *feature = public_feature(builder, mate->ends[end], entity ? features_named(features, entity) : NULL);
    return feature ? feature->id : NULL;
}

static bool is_violated(const Assembly *assembly, const Rigid *poses, int mate) {
    Constraint constraint;
    if (mate_constraint(assembly, poses, mate, &constraint, &(bool){false})) {
        return false;
    }
    Residuals residuals = constraint_residuals_among(&constraint, poses);
    return !residuals_hold(&residuals);
}

// Only what says how the two are mated: any other key may hold a name.
static void copy_mate(const Builder *builder, int index, const Rigid *source_poses, const Rigid *poses) {
    static const char *const amounts[] = {"flip", "angle", "offset", "value", "min", "max"};
    const Mate *mate = &builder->source->mates.items[index];
    Assembly *truth = builder->truth;
    json_t *edge = assembly_add_mate(
        truth, (int[]){builder->new_place[mate->ends[0]], builder->new_place[mate->ends[1]]},
        mate->type == MATE_UNKNOWN ? json_string_at(mate->json, "mate_type") : mate_type_name(mate->type),
        public_entity(builder, mate, 0), public_entity(builder, mate, 1));
    for (int i = 0; i < COUNT_OF(amounts); i++) {
        json_object_set(edge, amounts[i], json_object_get(mate->json, amounts[i]));
    }
    for (int end = 0; end < 2; end++) {
        json_object_set(edge, FRAME_KEYS[end], json_object_get(mate->json, FRAME_KEYS[end]));
        if (!json_object_get(edge, FRAME_KEYS[end]) && !mate_entity(mate, end) &&
            (mate->type == MATE_COORDINATE || mate->type == MATE_MAGNETIC)) {
            json_put(edge, FRAME_KEYS[end],
                     json_pack("{s:[iii], s:[iii]}", "point", 0, 0, 0, "z_axis", 0, 0, 1)); // the part's own
        }
        mate_move_frame(edge, end, builder->to_public[component_at(builder->source, mate->ends[end])->entry]);
    }
    Reference mirror;
    const char *plane = json_string_at(mate->json, "plane");
    if (plane && reference_parse(builder->source, plane, "plane", &mirror, &(Error){0})) {
        json_put(edge, "plane",
                 json_reference(truth, builder->new_place[mirror.component],
                                public_feature(builder, mirror.component, mirror.feature)));
    }
    // An axis's sense and its zero angle follow from the part's frame, so amounts that are measured from them can
    // lapse.
    for (int i = 0; i < COUNT_OF(amounts) && is_violated(truth, poses, truth->mates.count - 1) &&
                    !is_violated(builder->source, source_poses, index);
         i++) {
        json_object_del(edge, amounts[i]);
    }
}

static bool fill_truth(Builder *builder, Error *err) {
    const Assembly *source = builder->source;
    Assembly *truth = builder->truth;
    Rigid centring = rigid_shift(vec_scale(box_centre(assembly_box(source)), -1));
    int *order = shuffled(builder, source->components.count);
    for (int i = 0; i < source->components.count; i++) {
        const Component *component = component_at(source, order[i]);
        char *id = string_printf("c%03d", i + 1);
        Rigid pose = rigid_compose(rigid_compose(centring, component->pose),
                                   rigid_inverse(builder->to_public[component->entry]));
        builder->new_place[order[i]] = assembly_add(truth, id, builder->public_entry[component->entry], pose);
        json_put(component_at(truth, i)->json, "source_id", json_string(component->id));
        free(id);
    }
    free(order);
    if (!assembly_prepare(truth, NEED_FEATURES, NULL, err)) { // on all cores, which the mates one by one would not use
        return false;
    }
    order = shuffled(builder, source->mates.count);
    Rigid *source_poses = assembly_poses(source);
    Rigid *poses = assembly_poses(truth);
    for (int i = 0; i < source->mates.count; i++) {
        copy_mate(builder, order[i], source_poses, poses);
    }
    free(poses);
    free(source_poses);
    free(order);
    Joints joints = {0};
    bool inferred = !source->mates.count;
    if (inferred && !joints_find(truth, FIT_EXACT, NULL, &joints, err)) {
        return false;
    }
    joints_write(&joints, truth);
    joints_free(&joints);
    json_object_del(truth->others, "format");
    json_put(truth->others, "edges_inferred",
             json_boolean(inferred || json_is_true(json_object_get(source->others, "edges_inferred"))));
    return true;
}

// The paper's mate graph has components and types, but no features and no values, which would give poses away.
static json_t *mate_graph_of(const Assembly *truth) {
    json_t *components = json_array();
    json_t *edges = json_array();
    for (int c = 0; c < truth->components.count; c++) {
        json_push(components, json_pack("{s:s, s:s}", "component_id", component_id(truth, c), "library_id",
                                        component_entry(truth, c)->id));
    }
    for (const Mate *mate = truth->mates.items; mate < truth->mates.items + truth->mates.count; mate++) {
        json_push(edges,
                  json_pack("{s:s, s:s, s:O}", END_KEYS[0], component_id(truth, mate->ends[0]), END_KEYS[1],
                            component_id(truth, mate->ends[1]), "mate_type", json_object_get(mate->json, "mate_type")));
    }
    return json_pack("{s:o, s:o, s:O}", "components", components, "edges", edges, "edges_inferred",
                     json_object_get(truth->others, "edges_inferred"));
}

static bool write_truth(Builder *builder, Error *err) {
    const Assembly *truth = builder->truth;
    json_t *document = document_of(truth, builder->folder);
    char *path = path_join(builder->folder, TASK_TRUTH);
    bool ok = write_mesh(builder, TASK_MESH, assembly_merged(truth), err) &&
              write_public_json(builder, TASK_MATE_GRAPH, mate_graph_of(truth), err) &&
              json_write_file(path, document, err);
    free(path);
    json_decref(document);
    return ok;
}

// Of all that decides the task. Without the truth, nobody can work it out, nor with it the shuffles.
static uint64_t fingerprint_of(const Assembly *source, uint64_t seed) {
    json_t *content = json_pack("[o, o, o]", json_hash(seed), document_nodes(source), document_edges(source));
    for (int i = 0; i < source->library->entries.count; i++) {
        json_push(content, json_hash(part_identity(library_part(source->library, i))));
    }
    char *text = json_line(content);
    uint64_t hash = hash_string(text);
    free(text);
    json_decref(content);
    return hash;
}

static bool write_all(Builder *builder, const TaskDraft *draft, Error *err) {
    Library *library = builder->source->library;
    const Twin *twins = library_twins(library, NULL, err);
    // The truth is made from the parts as they read back, so that it holds for just what an agent gets.
    if (!twins || !library_prepare(library, NEED_FEATURES | NEED_OBB, NULL, err) ||
        !write_library(builder, twins, err) ||
        !(builder->truth = assembly_open(&builder->store, &(Source){.name = "public/" TASK_FILE}, NULL, err)) ||
        !fill_truth(builder, err) || !task_views_write(builder->truth, builder->public_folder, &builder->random, err)) {
        return false;
    }
    json_put(builder->truth->others, "assembly_id", json_text(draft->name));
    json_put(builder->truth->others, "fingerprint", json_hash(draft->fingerprint));
    return write_truth(builder, err);
}

static bool write_task(void *context, const TaskDraft *draft, Error *err) {
    Assembly *source = context;
    int entries = source->library->entries.count;
    Builder builder = {.source = source,
                       .folder = draft->folder,
                       .public_folder = path_join(draft->folder, "public"),
                       .random = {draft->fingerprint},
                       .public_entry = NEW(int, entries),
                       .to_public = NEW(Rigid, entries),
                       .new_place = NEW(int, source->components.count),
                       .store = store_within(draft->folder, ".")};
    bool ok = write_all(&builder, draft, err);
    assembly_release(builder.truth);
    store_free(&builder.store);
    free(builder.public_folder);
    free(builder.new_place);
    free(builder.to_public);
    free(builder.public_entry);
    return ok;
}

bool task_build(Assembly *source, const char *folder, uint64_t seed, Error *err) {
    return source->components.count
               ? task_publish(folder, TASK_TRUTH, fingerprint_of(source, seed), write_task, source, err)
               : error_set(err, "it has no components, so there is nothing to assemble");
}
