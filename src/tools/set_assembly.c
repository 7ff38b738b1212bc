#include "assembly/document.h"
#include "assembly/document_read.h"
#include "tools/tools.h"

typedef struct {
    Source source;
    json_t *nodes, *edges;
} Args;

static bool run(Call *call, const void *given, Reply *reply, Error *err) {
    const Args *args = given;
    Assembly *before = call_assembly(call, &args->source, err);
    if (!before) {
        return false;
    }
    Assembly *after = call->changed = assembly_create(before->library, before->others);
    if (!document_read_content(args->nodes, args->edges, after, err)) {
        return false;
    }
    assembly_succeed(after, before, !args->edges);
    assembly_mark_by_hand(after, HAND_DOCUMENT);
    reply->result = json_pack("{s:i, s:i}", "components", after->components.count, "edges", after->mates.count);
    document_add_notes(after, reply->result);
    return true;
}

#define NUMBERS(x, y, z)                                                                                               \
    "{\"type\":\"object\",\"properties\":{\"" x "\":{\"type\":\"number\"},\"" y "\":{\"type\":\"number\"},\"" z        \
    "\":{\"type\":\"number\"}}}"
#define STRING(name) "\"" name "\":{\"type\":\"string\"},"

// clang-format off
static const char NODE[] =
    "{\"type\":\"object\",\"required\":[\"component_id\",\"library_id\",\"pose\"],\"properties\":{"
    STRING("component_id") STRING("library_id")
    "\"pose\":{\"type\":\"object\",\"required\":[\"position\",\"orientation\"],\"properties\":{"
    "\"position\":" NUMBERS("x", "y", "z") ",\"orientation\":" NUMBERS("rx", "ry", "rz") "}}}}";

static const char EDGE[] =
    "{\"type\":\"object\",\"required\":[\"source_component\",\"target_component\",\"mate_type\"],\"properties\":{"
    STRING("source_component") STRING("target_component") STRING("mate_type") STRING("source_entity") STRING("target_entity")
    "\"value\":{\"type\":\"number\"},\"flip\":{\"type\":\"boolean\"}}}";
// clang-format on

static const Param params[] = {
    SOURCE_PARAMS(Args),
    {PARAM(Args, nodes, PARAM_OBJECTS), .required = true, .item_schema = NODE,
     .doc = "All components. world = Rz(rz) Ry(ry) Rx(rx) local + position, in degrees."},
    {PARAM(Args, edges, PARAM_OBJECTS), .item_schema = EDGE,
     .doc = "All mates (MateCoincident, MateConcentric, ...). Left out, the old ones stay where both ends do."},
    {0},
};

const Tool set_assembly_tool = {
    .name = "set_assembly",
    .title = "Replace the components",
    .doc = "Replaces all components and mates. The library stays.",
    .effect = TOOL_CHANGES,
    .params = params,
    .args_size = sizeof(Args),
    .run = run,
};
