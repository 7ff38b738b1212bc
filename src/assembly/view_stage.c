#include "assembly/view_stage.h"

enum { MOST_NESTING_CHECKS = 2000 }; // components; the check is quadratic

DrawItem part_item(Part *part, Rigid pose, Colour colour) {
    return (DrawItem){part_mesh(part), pose, colour, LAYER_SOLID, part_sides(part)};
}

DrawItem solid_item(Part *part, Rigid pose, Colour colour) {
    const Solid *solid = part_solid(part);
    return (DrawItem){&solid->shells.mesh, rigid_compose(pose, solid->to_part), colour};
}

static Colour colour_of(const Stage *stage, int c) {
    const Component *component = component_at(stage->assembly, c);
    Colouring colouring = stage->view->colouring;
    Colour colour = colouring == COLOUR_ALL_ALIKE
                        ? COLOUR_PLAIN
                        : palette_colour(colouring == COLOUR_BY_PART ? component->entry : component->tint - 1);
    const Colour pale = 0xe4ecf0; // nothing but a conflict may look red
    return stage->view->conflicts ? colour_mix(colour, pale, 205) : colour;
}

// Of a box's sides, the one least like the other two: the axis of a shaft, a ring or a plate.
static int odd_axis(Vec3 size) {
    return vec_largest_axis(vec(-fabs(size.y - size.z), -fabs(size.x - size.z), -fabs(size.x - size.y)));
}

// Components about one centre would stay nested, so each is also drawn out of the last along its axis.
static void unnest(Stage *stage) {
    const Assembly *assembly = stage->assembly;
    int count = assembly->components.count;
    Ranked *order = NEW_UNSET(Ranked, count);
    for (int c = 0; c < count; c++) {
        order[c] = (Ranked){has_role(stage->view, c, ROLE_HIDDEN) ? 0 : -box_radius(component_box(assembly, c)), c};
    }
    ranked_sort(order, count);
    for (int i = 1; i < count && order[i].key < 0; i++) {
        Box own = component_box(assembly, order[i].index);
        for (int j = i - 1; j >= 0; j--) {
            Box outer = component_box(assembly, order[j].index);
            if (vec_distance(box_centre(own), box_centre(outer)) < 0.1 * box_radius(own)) {
                int axis = odd_axis(box_size(own));
                double clear = 0.75 * (box_size(own).at[axis] + box_size(outer).at[axis]);
                stage->offsets[order[i].index] =
                    vec_step(stage->offsets[order[j].index], vec_axis(axis), stage->view->explode * clear);
                break;
            }
        }
    }
    free(order);
}

static Box box_of_role(const Stage *stage, bool focus_only) {
    Box all = box_empty();
    for (int c = 0; c < stage->assembly->components.count; c++) {
        if (focus_only ? has_role(stage->view, c, ROLE_FOCUS) : !has_role(stage->view, c, ROLE_HIDDEN)) {
            Box box = component_box(stage->assembly, c);
            all = box_union(all, (Box){vec_add(box.low, stage->offsets[c]), vec_add(box.high, stage->offsets[c])});
        }
    }
    return all;
}

static void explode(Stage *stage) {
    Vec3 centre = box_centre(box_of_role(stage, false));
    int count = stage->assembly->components.count;
    for (int c = 0; c < count && isfinite(centre.x); c++) {
        Vec3 outward = vec_sub(box_centre(component_box(stage->assembly, c)), centre);
        stage->offsets[c] = vec_scale(outward, stage->view->explode);
    }
    if (count <= MOST_NESTING_CHECKS) {
        unnest(stage);
    }
}

static double radius_of_role(const Stage *stage, bool focus_only) {
    const Assembly *assembly = stage->assembly;
    double most2 = 0;
    for (int c = 0; c < assembly->components.count; c++) {
        Box box = component_box(assembly, c);
        Vec3 centre = vec_sub(stage->centre, stage->offsets[c]);
        if ((focus_only ? has_role(stage->view, c, ROLE_FOCUS) : !has_role(stage->view, c, ROLE_HIDDEN)) &&
            vec_length2(vec_max(vec_sub(box.high, centre), vec_sub(centre, box.low))) > most2) {
            const Points *vertices = &part_mesh(component_part(assembly, c))->vertices;
            Vec3 local = rigid_relative(rigid_shift(centre), component_pose(assembly, c)).translation;
            for (int v = 0; v < vertices->count; v++) {
                most2 = greater(most2, vec_distance2(vertices->items[v], local));
            }
        }
    }
    return sqrt(most2);
}

static void frame(Stage *stage) {
    const double empty_radius = 50;
    const double context = 1.3; // room about a focus, to show what it meets
    Box focus = box_of_role(stage, true);
    Box box = box_is_empty(focus) ? box_of_role(stage, false) : focus;
    Vec3 centre = stage->view->centre ? *stage->view->centre : box_is_empty(box) ? vec(0, 0, 0) : box_centre(box);
    for (int k = 0; k < 3; k++) { // as the camera will be stated
        stage->centre.at[k] = fabs(centre.at[k]) < 1e6 ? rint(centre.at[k] * 1e9) / 1e9 : centre.at[k];
    }
    stage->reach = box_is_empty(box) ? empty_radius : radius_of_role(stage, false);
    stage->radius = box_is_empty(focus) ? stage->reach : context * radius_of_role(stage, true);
}

static void find_region(void *context, int index) {
    const Stage *stage = context;
    Clash *clash = &stage->clashes.items[index];
    Placed a = component_placed(stage->assembly, clash->pair->a);
    Placed b = component_placed(stage->assembly, clash->pair->b);
    clash->region = overlap_region(part_solid(a.part), part_solid(b.part), rigid_relative(a.pose, b.pose));
}

static void add_clashes(Stage *stage, const Conflicts *conflicts) {
    ARRAY(Ranked) order = {0};
    for (int i = 0; i < conflicts->count; i++) {
        const NearPair *pair = &conflicts->pairs[i];
        if (pair->overlap.status == PAIR_CONFLICT &&
            !(has_role(stage->view, pair->a, ROLE_HIDDEN) && has_role(stage->view, pair->b, ROLE_HIDDEN))) {
            PUSH(order, (Ranked){-pair->overlap.depth, i});
        }
    }
    ranked_sort(order.items, order.count);
    for (int i = 0; i < order.count; i++) {
        PUSH(stage->clashes, (Clash){&conflicts->pairs[order.items[i].index]});
    }
    parallel_for(order.count, find_region, stage);
    for (int i = 0; i < order.count; i++) {
        const NearPair *pair = stage->clashes.items[i].pair;
        Rigid pose = component_pose(stage->assembly, pair->b); // an explosion carries the mark with one that shows
        Vec3 offset = stage->offsets[has_role(stage->view, pair->b, ROLE_HIDDEN) ? pair->a : pair->b];
        PUSH(stage->items, (DrawItem){&stage->clashes.items[i].region, rigid_compose(rigid_shift(offset), pose),
                                      COLOUR_CONFLICT, LAYER_MARK});
    }
    free(order.items);
}

Stage stage_create(const Assembly *assembly, const View *view) {
    int count = assembly->components.count;
    Stage stage = {assembly, view, .offsets = NEW(Vec3, count)};
    bool cut = vec_length2(view->section.normal) > 0;
    Error never = {0}; // without a job there is nothing to cancel it
    (void)!assembly_prepare(assembly, cut ? NEED_SOLID : NEED_SIDES, NULL, &never);
    assembly_give_tints(assembly);
    if (view->explode > 0) {
        explode(&stage);
    }
    frame(&stage);
    for (int c = 0; c < count; c++) {
        Rigid pose = rigid_compose(rigid_shift(stage.offsets[c]), component_pose(assembly, c));
        DrawItem item = (cut ? solid_item : part_item)(component_part(assembly, c), pose, colour_of(&stage, c));
        item.layer = has_role(view, c, ROLE_HIDDEN)  ? LAYER_NONE
                     : has_role(view, c, ROLE_GHOST) ? LAYER_GHOST
                                                     : LAYER_SOLID;
        PUSH(stage.items, item);
    }
    if (view->conflicts) {
        add_clashes(&stage, view->conflicts);
    }
    return stage;
}

void stage_free(Stage *stage) {
    for (int i = 0; i < stage->clashes.count; i++) {
        mesh_free(&stage->clashes.items[i].region);
    }
    free(stage->clashes.items);
    free(stage->items.items);
    free(stage->offsets);
}

static Plane section_for(const Stage *stage, const Camera *camera) {
    const SectionPlane *section = &stage->view->section;
    Vec3 normal = vec_unit(section->normal);
    normal = vec_scale(normal, vec_dot(normal, camera->axes.row[2]) < -1e-9 ? -1 : 1);
    Vec3 point = isnan(section->point.x)   ? stage->centre
                 : section->component >= 0 ? vec_add(section->point, stage->offsets[section->component])
                                           : section->point;
    Plane plane = plane_through(point, normal);
    plane.offset -= 1e-6 * stage->reach; // a face that lies in the plane goes wholly, whichever way it was rounded
    return plane;
}

// Half of the least frame that holds what is left of the model.
static double radius_as_seen(const Stage *stage, const Scene *scene) {
    Plane section = scene_section(scene);
    double most = 0;
    for (const DrawItem *item = scene->items; item < scene->items + scene->count; item++) {
        Box box = mesh_box(item->mesh, camera_relative(&scene->camera, item->pose));
        bool gone = plane_height(section, box_centre(box)) > vec_dot(vec_abs(section.normal), box_size(box)) / 2;
        Vec3 reach = vec_max(vec_abs(box.low), vec_abs(box.high));
        most = item->layer == LAYER_NONE || gone || box_is_empty(box) ? most : greater(most, greater(reach.x, reach.y));
    }
    const double room_for_labels = 1.15;
    return most > 0 ? lesser(room_for_labels * most, stage->radius) : stage->radius;
}

Scene stage_scene(const Stage *stage, Vec3 from, int size) {
    const double border = 1.04;
    const double narrowest = 1e-9;
    const double eye_in_radii = 3.5; // a field of view of 32 degrees
    const View *view = stage->view;
    Mat3 axes = mat_multiply(camera_axes(from), rotation_from_degrees(view->rotation_deg));
    Scene scene = {stage->items.items, stage->items.count, {stage->centre, axes, .width = size, .height = size}};
    if (vec_length2(view->section.normal) > 0) {
        scene.section = section_for(stage, &scene.camera);
    }
    double radius = view->perspective ? stage->radius / sqrt(1 - 1 / squared(eye_in_radii))
                    : view->snug      ? radius_as_seen(stage, &scene)
                                      : stage->radius;
    double width = view->width > 0 ? greater(view->width, narrowest) : 2 * border * radius;
    scene.camera.mm_per_pixel = rounded_up(width / (size * view->scale));
    if (view->perspective) { // from the frame's width, so that holding that still holds the eye; but never inside
        radius = greater(scene.camera.mm_per_pixel * size * view->scale / 2, stage->reach / 3);
        scene.camera.distance = rounded_up(eye_in_radii * radius);
    }
    return scene;
}
