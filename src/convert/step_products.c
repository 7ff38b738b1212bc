#include "convert/step_products.h"

#include "base/buckets.h"
#include "convert/step_frames.h"

enum { MOST_NESTING = 32, MOST_ITEMS = 20000000 };

#define TRANSFORMED "REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION"

// The entities that tie others together. The schema's references run from these, so they are indexed backward.
static const char *const LINKS[] = {"PRODUCT_DEFINITION_SHAPE",
                                    "SHAPE_DEFINITION_REPRESENTATION",
                                    "SHAPE_REPRESENTATION_RELATIONSHIP",
                                    "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION",
                                    "NEXT_ASSEMBLY_USAGE_OCCURRENCE",
                                    "SHAPE_ASPECT",
                                    "PROPERTY_DEFINITION",
                                    "PROPERTY_DEFINITION_REPRESENTATION",
                                    "APPLIED_DOCUMENT_REFERENCE",
                                    "APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT",
                                    NULL};

typedef struct {
    const StepText *text;
    StepProducts *found;
    IntArray sources, targets; // of each reference from a link
    Buckets by_target;
    int *product_of; // plus one, for definitions and their own representations
    int *reached_by; // the latest product, plus one, to have the item as a body
    int *placed_in;  // by product: the latest product, plus one, that places it through a usage
    int *mapped_in;  // and through a mapped item
    int *contexts;   // of representations, plus one, once asked for
    long items_seen;
} Graph;

static void index_references(Graph *graph, int link, const char *list) {
    STEP_EACH(value, list) {
        if (step_entity(graph->text, value)) {
            PUSH(graph->sources, link);
            PUSH(graph->targets, step_entity(graph->text, value));
        }
    }
}

static bool is_any(const StepText *text, int entity, const char *const *types) {
    while (*types && !step_is(text, entity, *types)) {
        types++;
    }
    return *types;
}

static const char *usage_fields(const StepText *text, int usage) {
    return step_fields(text, usage, "PRODUCT_DEFINITION_RELATIONSHIP");
}

static void index_links(Graph *graph) {
    for (int e = 1; e < graph->text->entities.count; e++) {
        if (is_any(graph->text, e, LINKS)) {
            const char *fields = usage_fields(graph->text, e);
            fields = fields ? fields : step_fields(graph->text, e, "REPRESENTATION_RELATIONSHIP");
            index_references(graph, e, fields);
            index_references(graph, e, step_last(fields));
        }
    }
    graph->by_target = buckets_create(graph->targets.items, graph->targets.count, graph->text->entities.count);
}

// The next link of that type that refers to `target`, from `*cursor` on; 0 after the last.
static int next_link(const Graph *graph, int target, const char *type, int *cursor) {
    while (*cursor < buckets_size(&graph->by_target, target)) {
        int link = graph->sources.items[buckets_at(&graph->by_target, target)[(*cursor)++]];
        if (step_is(graph->text, link, type)) {
            return link;
        }
    }
    return 0;
}

#define EACH_LINK(link, graph, target, type)                                                                           \
    for (int(link), link##_cursor = 0; ((link) = next_link(graph, target, type, &link##_cursor));)

// Appends the shape representations of a definition or of an aspect.
static void find_shapes(const Graph *graph, int owner, const char *through, IntArray *representations) {
    EACH_LINK(property, graph, owner, through) {
        EACH_LINK(link, graph, property, "SHAPE_DEFINITION_REPRESENTATION") {
            if (step_follow(graph->text, link, 1)) {
                PUSH(*representations, step_follow(graph->text, link, 1));
            }
        }
    }
}

static BodyKind kind_of(const StepText *text, int item) {
    static const char *const types[BODY_NONE][6] = {
        [BODY_SOLID] = {"MANIFOLD_SOLID_BREP", "BREP_WITH_VOIDS", "FACETED_BREP"},
        [BODY_MESH_SOLID] = {"TESSELLATED_SOLID"},
        [BODY_SHELL] = {"SHELL_BASED_SURFACE_MODEL", "FACE_BASED_SURFACE_MODEL", "ADVANCED_FACE", "FACE_SURFACE"},
        [BODY_MESH_SHELL] = {"TESSELLATED_SHELL", "TRIANGULATED_FACE", "COMPLEX_TRIANGULATED_FACE",
                             "TRIANGULATED_SURFACE_SET", "COMPLEX_TRIANGULATED_SURFACE_SET"}};
    BodyKind kind = 0;
    while (kind < BODY_NONE && !is_any(text, item, types[kind])) {
        kind++;
    }
    return kind;
}

// It follows the list of items, which may hold a placement for each of thousands of uses.
static int context_of(const Graph *graph, int representation) {
    if (!graph->contexts[representation]) {
        graph->contexts[representation] = 1 + step_context(graph->text, representation);
    }
    return graph->contexts[representation] - 1;
}

static Rigid placement_in(const Graph *graph, int representation, int placement) {
    return step_placement(graph->text, placement, step_unit(graph->text, context_of(graph, representation)));
}

// From the frame of the one representation, in which `from` lies, to that of the other.
static Rigid motion_between(const Graph *graph, int from, int inner, int to, int outer) {
    return rigid_compose(placement_in(graph, outer, to), rigid_inverse(placement_in(graph, inner, from)));
}

static bool report_missing(const StepText *text, int entity, Error *err) {
    return error_set(err, "line %d: #%ld refers to something that is not there; the file is damaged",
                     text->entities.items[entity].line, text->entities.items[entity].number);
}

static bool add_items(Graph *graph, int place, int representation, Rigid placement, int depth, Error *err);

static bool add_mapped(Graph *graph, int place, int item, int outer, Rigid placement, int depth, Error *err) {
    const StepText *text = graph->text;
    int map = step_follow(text, item, 1);
    int inner = step_follow(text, map, 1);
    if (!inner) {
        return report_missing(text, item, err);
    }
    placement = rigid_compose(
        placement, motion_between(graph, step_follow(text, map, 0), inner, step_follow(text, item, 2), outer));
    int other = graph->product_of[inner] - 1;
    if (other < 0 || other == place) {
        return add_items(graph, place, inner, placement, depth + 1, err);
    }
    if (graph->placed_in[other] != place + 1) {
        graph->mapped_in[other] = place + 1;
        PUSH(graph->found->products.items[place].uses, (StepUse){string_copy(""), other, placement});
    }
    return true;
}

static bool add_items(Graph *graph, int place, int representation, Rigid placement, int depth, Error *err) {
    const StepText *text = graph->text;
    STEP_EACH(value, step_items(text, representation)) {
        int item = step_entity(text, value);
        BodyKind kind = kind_of(text, item);
        if (depth > MOST_NESTING || ++graph->items_seen > MOST_ITEMS) {
            return error_set(err, "line %d: shapes are nested without end", text->entities.items[representation].line);
        }
        if (!item && *value == '#') {
            return report_missing(text, representation, err);
        }
        if (step_is(text, item, "MAPPED_ITEM") &&
            !add_mapped(graph, place, item, representation, placement, depth, err)) {
            return false;
        }
        if (kind != BODY_NONE && (depth > 0 || graph->reached_by[item] != place + 1)) {
            graph->reached_by[item] = place + 1;
            PUSH(graph->found->products.items[place].bodies,
                 (StepBody){kind, item, context_of(graph, representation), placement});
        }
    }
    return true;
}

static bool has_item(const StepText *text, int representation, int item) {
    STEP_EACH(value, step_items(text, representation)) {
        if (step_entity(text, value) == item) {
            return true;
        }
    }
    return false;
}

static int related_end(const StepText *text, int relationship, int end) {
    return step_entity(text, step_at(step_fields(text, relationship, "REPRESENTATION_RELATIONSHIP"), 2 + end));
}

// From the frame of the representation at that end to the other's. Some writers give the two placements crosswise.
static Rigid related_motion(const Graph *graph, int relationship, int end) {
    const StepText *text = graph->text;
    if (!step_is(text, relationship, TRANSFORMED)) {
        return rigid_identity();
    }
    int inner = related_end(text, relationship, end);
    int outer = related_end(text, relationship, !end);
    int transformation = step_entity(text, step_last(step_fields(text, relationship, TRANSFORMED)));
    if (!step_is(text, transformation, "ITEM_DEFINED_TRANSFORMATION")) {
        Rigid motion = placement_in(graph, outer, transformation);
        return end ? rigid_inverse(motion) : motion;
    }
    int from = step_follow(text, transformation, 2 + end);
    int to = step_follow(text, transformation, 3 - end);
    if (!has_item(text, inner, from) && has_item(text, inner, to) && has_item(text, outer, from)) {
        SWAP(from, to);
    }
    return motion_between(graph, from, inner, to, outer);
}

// Most systems keep the bodies in further representations, which are tied to the product's own.
static bool add_shape(Graph *graph, int place, int representation, Error *err) {
    bool ok = add_items(graph, place, representation, rigid_identity(), 0, err);
    EACH_LINK(link, graph, representation, "SHAPE_REPRESENTATION_RELATIONSHIP") {
        int end = related_end(graph->text, link, 0) == representation;
        int other = related_end(graph->text, link, end);
        bool places_a_product = next_link(graph, link, "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION", &(int){0}) ||
                                (graph->product_of[other] && step_is(graph->text, link, TRANSFORMED));
        if (ok && !places_a_product) {
            ok = other ? add_items(graph, place, other, related_motion(graph, link, end), 0, err)
                       : report_missing(graph->text, link, err);
        }
    }
    return ok;
}

static bool is_blank(const char *name) { return !name[strspn(name, " ")]; }

// Many systems fill a usage's name with a counter or a stock phrase, and one with stray bytes.
static char *usage_name(const char *fields, const char *product) {
    char *id = step_string(step_at(fields, 0));
    char *name = step_string(step_at(fields, 1));
    bool is_stock = string_starts_with(name, "=>") || string_starts_with(name, "NAUO") ||
                    strcasestr(name, "next assembly") || strcasestr(name, "open cascade step");
    bool is_own = string_equal(name, id) || !id[strspn(id, "0123456789")] || strcasestr(name, product);
    if (is_stock || !is_own || string_equal(name, product)) {
        *name = '\0';
    }
    free(id);
    return name;
}

// The first pass takes the usages that have a placement. The second takes the others, where no mapped item did.
static bool add_uses(Graph *graph, int place, bool placed, Error *err) {
    const StepText *text = graph->text;
    StepProduct *products = graph->found->products.items;
    EACH_LINK(usage, graph, products[place].definition, "NEXT_ASSEMBLY_USAGE_OCCURRENCE") {
        const char *fields = usage_fields(text, usage);
        int parent = graph->product_of[step_entity(text, step_at(fields, 3))] - 1;
        int child = graph->product_of[step_entity(text, step_at(fields, 4))] - 1;
        int relationship = 0;
        EACH_LINK(shape, graph, usage, "PRODUCT_DEFINITION_SHAPE") {
            EACH_LINK(link, graph, shape, "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION") {
                if (!(relationship = step_follow(text, link, 0))) {
                    return report_missing(text, link, err);
                }
            }
        }
        if (parent < 0 || child < 0) {
            return report_missing(text, usage, err);
        }
        if (parent != place || placed != (relationship != 0) || (!placed && graph->mapped_in[child] == place + 1)) {
            continue;
        }
        bool reversed = graph->product_of[related_end(text, relationship, 0)] == place + 1 ||
                        graph->product_of[related_end(text, relationship, 1)] == child + 1;
        graph->placed_in[child] = place + 1;
        PUSH(products[place].uses,
             (StepUse){usage_name(fields, products[child].name), child, related_motion(graph, relationship, reversed)});
    }
    return true;
}

// A document's name is given outright, or else is its id.
static char *file_of_document(const Graph *graph, int document) {
    char *file = NULL;
    EACH_LINK(link, graph, document, "APPLIED_EXTERNAL_IDENTIFICATION_ASSIGNMENT") {
        char *name = step_string(step_field(graph->text, link, 0));
        char *source = step_string(step_field(graph->text, step_follow(graph->text, link, 2), 0));
        free(file);
        file = is_blank(source) || strpbrk(name, "/\\") || !strpbrk(source, "/\\")
                   ? string_copy(is_blank(name) ? source : name)
               : string_ends_with(source, name) ? string_copy(source)
                                                : path_join(source, name);
        free(name);
        free(source);
    }
    for (int field = 0; field < 2 && (!file || !strchr(file, '.')); field++) {
        free(file);
        file = step_string(step_field(graph->text, document, field));
    }
    return file;
}

// A drawing may be attached in the same way, so a STEP file is preferred.
static void offer_document(const Graph *graph, StepProduct *product, int document) {
    bool is_document = step_is(graph->text, document, "DOCUMENT_FILE") || step_is(graph->text, document, "DOCUMENT");
    char *file = is_document ? file_of_document(graph, document) : NULL;
    if (file && strchr(file, '.') &&
        (!product->file || string_ends_with(file, ".stp") || string_ends_with(file, ".step"))) {
        SWAP(file, product->file);
    }
    free(file);
}

static void find_file(const Graph *graph, StepProduct *product, const IntArray *representations) {
    const StepText *text = graph->text;
    STEP_EACH(document, step_field(text, product->definition, 4)) {
        offer_document(graph, product, step_entity(text, document));
    }
    EACH_LINK(link, graph, product->definition, "APPLIED_DOCUMENT_REFERENCE") {
        offer_document(graph, product, step_follow(text, link, 0));
    }
    for (int i = 0; i < representations->count; i++) {
        EACH_LINK(link, graph, representations->items[i], "PROPERTY_DEFINITION_REPRESENTATION") {
            offer_document(graph, product, step_follow(text, step_follow(text, link, 0), 2));
        }
    }
}

static void keep_best_bodies(StepProduct *product) {
    BodyKind best = BODY_NONE;
    for (int i = 0; i < product->bodies.count; i++) {
        best = product->bodies.items[i].kind < best ? product->bodies.items[i].kind : best;
    }
    int kept = 0;
    for (int i = 0; i < product->bodies.count; i++) {
        StepBody body = product->bodies.items[i];
        product->has_stray_faces |= body.kind == BODY_SHELL && best != BODY_SHELL;
        if (body.kind == best) {
            product->bodies.items[kept++] = body;
        }
    }
    product->bodies.count = kept;
}

static bool fill_product(Graph *graph, int place, Error *err) {
    StepProduct *product = &graph->found->products.items[place];
    IntArray representations = {0};
    find_shapes(graph, product->definition, "PRODUCT_DEFINITION_SHAPE", &representations);
    bool ok = add_uses(graph, place, true, err);
    for (int i = 0; ok && i < representations.count; i++) {
        ok = add_shape(graph, place, representations.items[i], err);
    }
    ok = ok && add_uses(graph, place, false, err);
    if (ok && !product->bodies.count && !product->uses.count) {
        find_file(graph, product, &representations);
        representations.count = 0;
        EACH_LINK(shape, graph, product->definition, "PRODUCT_DEFINITION_SHAPE") { // AP203 as it was before 1998
            EACH_LINK(aspect, graph, shape, "SHAPE_ASPECT") {
                find_shapes(graph, aspect, "PROPERTY_DEFINITION", &representations);
            }
        }
        for (int i = 0; ok && i < representations.count; i++) {
            ok = add_items(graph, place, representations.items[i], rigid_identity(), 0, err);
        }
    }
    keep_best_bodies(product);
    free(representations.items);
    return ok;
}

static void add_product(Graph *graph, int definition) {
    int product = step_follow(graph->text, step_follow(graph->text, definition, 2), 2);
    char *name = step_string(step_field(graph->text, product, 1));
    if (is_blank(name)) {
        free(name);
        name = step_string(step_field(graph->text, product, 0));
    }
    *name = (char)(string_starts_with(name, "Open CASCADE STEP") ? '\0' : *name);
    PUSH(graph->found->products, (StepProduct){name, definition});
    IntArray own = {0};
    PUSH(own, definition);
    find_shapes(graph, definition, "PRODUCT_DEFINITION_SHAPE", &own);
    for (int i = 0; i < own.count; i++) {
        graph->product_of[own.items[i]] = graph->found->products.count;
    }
    free(own.items);
}

// A file with geometry and no products is taken as one product.
static bool add_bare_shapes(Graph *graph, Error *err) {
    PUSH(graph->found->products, (StepProduct){string_copy("")});
    bool ok = true;
    for (int e = 1; ok && e < graph->text->entities.count; e++) {
        const char *entity = graph->text->entities.items[e].text;
        const char *ending = strstr(entity, "SHAPE_REPRESENTATION(");
        if (ending && step_context(graph->text, e)) {
            ok = add_items(graph, graph->found->products.count - 1, e, rigid_identity(), 0, err);
        }
    }
    keep_best_bodies(&graph->found->products.items[graph->found->products.count - 1]);
    return ok;
}

bool step_products(const StepText *text, StepProducts *found, Error *err) {
    int count = text->entities.count;
    Graph graph = {text, found, .product_of = NEW(int, count), .reached_by = NEW(int, count),
                   .contexts = NEW(int, count)};
    index_links(&graph);
    for (int e = 1; e < count; e++) {
        if (step_is(text, e, "PRODUCT_DEFINITION") ||
            step_is(text, e, "PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS")) {
            add_product(&graph, e);
        }
    }
    graph.placed_in = NEW(int, found->products.count);
    graph.mapped_in = NEW(int, found->products.count);
    bool ok = true;
    for (int p = 0; ok && p < found->products.count; p++) {
        ok = fill_product(&graph, p, err);
        for (int u = 0; u < found->products.items[p].uses.count; u++) {
            found->products.items[found->products.items[p].uses.items[u].product].is_used = true;
        }
    }
    ok = ok && (found->products.count || add_bare_shapes(&graph, err));
    for (int e = 1; e < count; e++) {
        found->loose_solids += !graph.reached_by[e] && kind_of(text, e) == BODY_SOLID;
    }
    buckets_free(&graph.by_target);
    free(graph.sources.items);
    free(graph.targets.items);
    free(graph.product_of);
    free(graph.reached_by);
    free(graph.contexts);
    free(graph.placed_in);
    free(graph.mapped_in);
    return ok;
}

void step_products_free(StepProducts *found) {
    for (int p = 0; p < found->products.count; p++) {
        StepProduct *product = &found->products.items[p];
        for (int u = 0; u < product->uses.count; u++) {
            free(product->uses.items[u].name);
        }
        free(product->uses.items);
        free(product->bodies.items);
        free(product->file);
        free(product->name);
    }
    free(found->products.items);
}
