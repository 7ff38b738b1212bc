#include "convert/urdf_parse.h"

#include "base/buckets.h"
#include "base/json.h"

#include <expat.h>
#include <limits.h>

// What an element is. One that is IGNORED is skipped with all that it holds.
typedef enum { DOCUMENT, ROBOT, LINK, SHAPE, GEOMETRY, JOINT, IGNORED } Context;

enum { DEEPEST = 6 };

typedef struct {
    XML_Parser xml;
    Urdf *urdf;
    Context contexts[DEEPEST];
    int depth;
    const char *element;
    const char **attributes;
    bool failed;
    Error *err;
} Parser;

static int line_of(const Parser *parser) { return (int)XML_GetCurrentLineNumber(parser->xml); }

PRINTF_LIKE(2) static void fail(Parser *parser, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = string_vprintf(format, arguments);
    va_end(arguments);
    if (!parser->failed) {
        error_set(parser->err, "line %d: %s", line_of(parser), message);
        XML_StopParser(parser->xml, XML_FALSE);
    }
    parser->failed = true;
    free(message);
}

static void refuse_xacro(Parser *parser, const char *found) {
    fail(parser, "\"%.60s\" is xacro, which is not URDF yet; run `xacro FILE > robot.urdf`, and open that", found);
}

// NULL if it is absent.
static const char *attribute(Parser *parser, const char *key, bool required) {
    for (const char **pair = parser->attributes; *pair; pair += 2) {
        if (string_equal(pair[0], key)) {
            return pair[1];
        }
    }
    if (required) {
        fail(parser, "<%.40s> needs the attribute %s", parser->element, key);
    }
    return NULL;
}

static char *read_name(Parser *parser, const char *key) {
    const char *name = attribute(parser, key, true);
    return string_copy(name ? name : "");
}

// Exporters that follow their system's language write decimal commas. Only limits may be infinite.
static void read_numbers(Parser *parser, const char *key, bool required, double *numbers, int count) {
    const char *given = attribute(parser, key, required);
    if (!given || (!*given && !required)) {
        return;
    }
    char *text = string_copy(given);
    for (char *comma = strchr(text, ','); comma; comma = strchr(comma, ',')) {
        *comma = comma[1] >= '0' && comma[1] <= '9' ? '.' : ' ';
    }
    char *at = text;
    bool ok = true;
    for (int k = 0; ok && k < count; k++) {
        const char *start = at;
        numbers[k] = strtod(start, &at);
        ok = at > start && strchr(" \t\r\n", *at) &&
             (string_equal(parser->element, "limit") ? !isnan(numbers[k]) : fabs(numbers[k]) <= 1e9);
    }
    if (strstr(given, "${") || strstr(given, "$(")) {
        refuse_xacro(parser, given);
    } else if (!ok || at[strspn(at, " \t\r\n")]) {
        fail(parser, "<%.40s %s>: expected %s, got \"%.80s\"", parser->element, key,
             count == 1 ? "a number" : "three numbers", given);
    }
    free(text);
}

static Rigid read_origin(Parser *parser) {
    Vec3 position = vec(0, 0, 0);
    Vec3 angles = vec(0, 0, 0);
    read_numbers(parser, "xyz", false, position.at, 3);
    read_numbers(parser, "rpy", false, angles.at, 3);
    if (attribute(parser, "quat_xyzw", false)) {
        fail(parser, "quat_xyzw is not read; give the turn as rpy");
    }
    return parser->failed ? rigid_identity() : (Rigid){rotation_from_degrees(vec_scale(angles, 1 / DEGREE)), position};
}

static void read_geometry(Parser *parser, UrdfShape *shape) {
    static const char *const kinds[] = {"mesh", "box", "cylinder", "sphere", "capsule", NULL};
    int kind = string_index(kinds, parser->element);
    if (kind < 0 || shape->kind != URDF_NO_SHAPE) {
        fail(parser, "<geometry> takes one mesh, box, cylinder, sphere or capsule, and not this <%.40s>",
             parser->element);
        return;
    }
    shape->kind = (UrdfShapeKind)kind;
    shape->line = line_of(parser);
    if (kind == URDF_MESH) {
        shape->file = read_name(parser, "filename");
        shape->size = vec(1, 1, 1);
        read_numbers(parser, "scale", false, shape->size.at, 3);
        if (strstr(shape->file, "${")) {
            refuse_xacro(parser, shape->file);
        }
        return;
    }
    read_numbers(parser, kind == URDF_BOX ? "size" : "radius", true, shape->size.at, kind == URDF_BOX ? 3 : 1);
    if (kind == URDF_CYLINDER || kind == URDF_CAPSULE) {
        read_numbers(parser, "length", true, &shape->size.y, 1);
    }
    if (shape->size.x < 0 || shape->size.y < 0 || shape->size.z < 0) {
        fail(parser, "<%s> has a negative size", parser->element);
    }
}

static void read_joint_member(Parser *parser, UrdfJoint *joint) {
    const char *element = parser->element;
    if (string_equal(element, "parent") || string_equal(element, "child")) {
        char **name = &joint->link_names[string_equal(element, "child")];
        free(*name);
        *name = read_name(parser, "link");
    } else if (string_equal(element, "origin")) {
        joint->origin = read_origin(parser);
    } else if (string_equal(element, "axis")) {
        read_numbers(parser, "xyz", false, joint->axis.at, 3);
        joint->axis = vec_unit(joint->axis);
        if (vec_length(joint->axis) < 0.5 && joint->kind >= URDF_REVOLUTE && joint->kind <= URDF_PRISMATIC) {
            fail(parser, "the joint \"%.100s\" moves, so its axis cannot be 0 0 0", joint->name);
        }
    } else if (string_equal(element, "limit")) {
        read_numbers(parser, "lower", false, &joint->lower, 1);
        read_numbers(parser, "upper", false, &joint->upper, 1);
        read_numbers(parser, "effort", false, &joint->effort, 1);
        read_numbers(parser, "velocity", false, &joint->velocity, 1);
    } else if (string_equal(element, "mimic")) {
        free(joint->mimics);
        joint->mimics = read_name(parser, "joint");
        read_numbers(parser, "multiplier", false, &joint->multiplier, 1);
        read_numbers(parser, "offset", false, &joint->offset, 1);
    }
}

static Context enter_robot_member(Parser *parser) {
    static const char *const kinds[] = {"fixed", "revolute", "continuous", "prismatic", "planar", "floating", NULL};
    if (string_equal(parser->element, "link")) {
        PUSH(parser->urdf->links, (UrdfLink){.name = read_name(parser, "name"), .joint = -1, .pose = rigid_identity()});
        return LINK;
    }
    if (!string_equal(parser->element, "joint")) {
        return IGNORED;
    }
    const char *type = attribute(parser, "type", true);
    int kind = string_index(kinds, type);
    if (type && kind < 0) {
        fail(parser, "a joint is fixed, revolute, continuous, prismatic, planar or floating, and not \"%.40s\"", type);
    }
    PUSH(parser->urdf->joints, (UrdfJoint){.name = read_name(parser, "name"),
                                           .kind = kind < 0 ? URDF_FIXED : (UrdfJointKind)kind,
                                           .origin = rigid_identity(),
                                           .axis = vec_axis(0),
                                           .effort = NAN,
                                           .velocity = NAN,
                                           .multiplier = 1,
                                           .line = line_of(parser)});
    return JOINT;
}

static Context enter_link_member(Parser *parser, Context outer, UrdfLink *link) {
    const char *element = parser->element;
    if (outer == LINK) {
        bool collision = string_equal(element, "collision");
        if (!collision && !string_equal(element, "visual")) {
            return IGNORED;
        }
        PUSH(link->shapes, (UrdfShape){URDF_NO_SHAPE, collision, rigid_identity(), .line = line_of(parser)});
        return SHAPE;
    }
    UrdfShape *shape = &link->shapes.items[link->shapes.count - 1];
    if (outer == GEOMETRY && !(shape->collision && strchr(element, ':'))) { // simulators have shapes of their own
        read_geometry(parser, shape);
    } else if (string_equal(element, "origin")) {
        shape->origin = read_origin(parser);
    }
    return outer == SHAPE && string_equal(element, "geometry") ? GEOMETRY : IGNORED;
}

static Context enter(Parser *parser, Context outer) {
    Urdf *urdf = parser->urdf;
    if (string_starts_with(parser->element, "xacro:")) {
        refuse_xacro(parser, parser->element);
    } else if (outer == DOCUMENT && !string_equal(parser->element, "robot")) {
        fail(parser, "URDF starts with <robot>, and this with <%.40s>", parser->element);
    } else if (outer == DOCUMENT) {
        return ROBOT;
    } else if (outer == ROBOT) {
        return enter_robot_member(parser);
    } else if (outer == JOINT) {
        read_joint_member(parser, &urdf->joints.items[urdf->joints.count - 1]);
    } else if (outer != IGNORED) {
        return enter_link_member(parser, outer, &urdf->links.items[urdf->links.count - 1]);
    }
    return IGNORED;
}

static void start_element(void *context, const char *element, const char **attributes) {
    Parser *parser = context;
    parser->element = element;
    parser->attributes = attributes;
    Context inner = enter(parser, parser->depth < DEEPEST ? parser->contexts[parser->depth] : IGNORED);
    if (++parser->depth < DEEPEST) {
        parser->contexts[parser->depth] = inner;
    }
}

static void end_element(void *context, const char *element) { ((Parser *)context)->depth--; }

static int refuse_entity(XML_Parser xml, const char *context, const char *base, const char *file, const char *id) {
    fail(XML_GetUserData(xml), "an entity would include \"%.200s\"; put its text in the file itself", file);
    return XML_STATUS_ERROR;
}

static void blank_out(char *text, size_t size, const char *opening, const char *closing) {
    char *end = text + size;
    for (char *at = text; (at = memmem(at, (size_t)(end - at), opening, strlen(opening)));) {
        char *inner = at + strlen(opening);
        char *close = memmem(inner, (size_t)(end - inner), closing, strlen(closing));
        if (!close) {
            return;
        }
        for (; at < close + strlen(closing); at++) {
            *at = (char)(*at == '\n' || *at == '\r' ? *at : ' ');
        }
    }
}

// ROS reads what XML forbids: "--" or stray bytes in a comment, and a declaration that is late or untrue. So comments
// are blanked out, and so is the declaration of a text that is UTF-8 anyway. Any other encoding is Expat's to find.
static bool read_xml(const char *bytes, size_t size, Urdf *urdf, Error *err) {
    char *text = memory_copy(bytes, size, 1);
    blank_out(text, size, "<!--", "-->");
    json_t *as_utf8 = json_stringn(text, size);
    if (as_utf8) {
        blank_out(text, size, "<?xml", "?>");
    }
    Parser parser = {memory_checked(XML_ParserCreate(NULL)), urdf, .err = err};
    XML_SetUserData(parser.xml, &parser);
    XML_SetElementHandler(parser.xml, start_element, end_element);
    XML_SetExternalEntityRefHandler(parser.xml, refuse_entity);
    if (XML_Parse(parser.xml, text, (int)size, XML_TRUE) != XML_STATUS_OK) {
        fail(&parser, "not valid XML: %s%s", XML_ErrorString(XML_GetErrorCode(parser.xml)),
             as_utf8 ? "" : "; the file is not UTF-8, so save it as that");
    }
    XML_ParserFree(parser.xml);
    json_decref(as_utf8);
    free(text);
    return !parser.failed;
}

static int find_link(json_t *index, const UrdfJoint *joint, int end, Error *err) {
    char *place = string_printf("line %d: the %s of \"%.100s\"", joint->line, end ? "child" : "parent", joint->name);
    int link = -1;
    if (joint->link_names[end]) {
        link = json_require_place(index, joint->link_names[end], "link", place, err);
    } else {
        error_add(err, "%s is missing", place);
    }
    free(place);
    return link;
}

static bool connect_joints(Urdf *urdf, Error *err) {
    json_t *index = json_object();
    bool ok = true;
    for (int i = 0; ok && i < urdf->links.count; i++) {
        const char *name = urdf->links.items[i].name;
        ok = !json_object_get(index, name) || error_set(err, "two links are named \"%.100s\"", name);
        json_put(index, name, json_integer(i));
    }
    for (int j = 0; ok && j < urdf->joints.count; j++) {
        UrdfJoint *joint = &urdf->joints.items[j];
        joint->parent = find_link(index, joint, 0, err);
        int child = find_link(index, joint, 1, err);
        ok = joint->parent >= 0 && child >= 0 &&
             (urdf->links.items[child].joint < 0 ||
              error_set(err, "line %d: the link \"%.100s\" is the child of two joints, but URDF is a tree", joint->line,
                        joint->link_names[1]));
        if (ok) {
            urdf->links.items[child].joint = j;
        }
    }
    json_decref(index);
    return ok;
}

static bool place_links(Urdf *urdf, Error *err) {
    int count = urdf->links.count;
    int *parents = NEW(int, count);
    for (int i = 0; i < count; i++) {
        int joint = urdf->links.items[i].joint;
        parents[i] = joint < 0 ? -1 : urdf->joints.items[joint].parent;
        if (joint < 0) {
            PUSH(urdf->order, i);
        }
    }
    Buckets children = buckets_create(parents, count, count);
    for (int at = 0; at < urdf->order.count; at++) {
        int parent = urdf->order.items[at];
        parents[parent] = -1; // it is placed
        for (int i = 0; i < buckets_size(&children, parent); i++) {
            UrdfLink *child = &urdf->links.items[buckets_at(&children, parent)[i]];
            child->pose = rigid_compose(urdf->links.items[parent].pose, urdf->joints.items[child->joint].origin);
            PUSH(urdf->order, buckets_at(&children, parent)[i]);
        }
    }
    bool ok = true;
    for (int i = 0; ok && i < count; i++) {
        ok = parents[i] < 0 || error_set(err, "the joints above the link \"%.100s\" form a loop, but URDF is a tree",
                                         urdf->links.items[i].name);
    }
    buckets_free(&children);
    free(parents);
    return ok;
}

bool urdf_parse(const char *bytes, size_t size, Urdf *urdf, Error *err) {
    return (size <= INT_MAX / 2 || error_set(err, "it is too large for URDF")) && read_xml(bytes, size, urdf, err) &&
           connect_joints(urdf, err) && place_links(urdf, err);
}

void urdf_free(Urdf *urdf) {
    for (int i = 0; i < urdf->links.count; i++) {
        UrdfLink *link = &urdf->links.items[i];
        for (int s = 0; s < link->shapes.count; s++) {
            free(link->shapes.items[s].file);
        }
        free(link->shapes.items);
        free(link->name);
    }
    for (int j = 0; j < urdf->joints.count; j++) {
        UrdfJoint *joint = &urdf->joints.items[j];
        free(joint->name);
        free(joint->link_names[0]);
        free(joint->link_names[1]);
        free(joint->mimics);
    }
    free(urdf->links.items);
    free(urdf->joints.items);
    free(urdf->order.items);
}
