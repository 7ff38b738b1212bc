#include "convert/twins.h"

#include "base/parallel.h"
#include "geometry/surface.h"

// Merging must lose nothing, so likeness is not enough: one rigid motion must take every landmark of a part onto one of
// the other, within the rounding of the file. Three far-apart landmarks fix a motion, which leaves few to try.

enum { MOST_TRIES = 2000, PROBES = 256 };

typedef struct {
    const CadPart *part;
    const Points *marks;
    Vec3 centre;
    Ranked *by_radius; // the marks, by their distance from the centre
    Ranked *by_height; // and along SLANT, for looking one up
    double area, tolerance;
} Outline;

static const Vec3 SLANT = {{0.48, 0.64, 0.6}};

static Outline outline_of(const CadPart *part) {
    Outline outline = {part, part->landmarks.count ? &part->landmarks : &part->mesh.vertices};
    const Points *marks = outline.marks;
    double reach = 0;
    for (int i = 0; i < marks->count; i++) {
        outline.centre = vec_step(outline.centre, marks->items[i], 1.0 / marks->count);
        reach = greater(reach, vec_length(marks->items[i]));
    }
    outline.by_radius = NEW(Ranked, marks->count);
    outline.by_height = NEW(Ranked, marks->count);
    for (int i = 0; i < marks->count; i++) {
        outline.by_radius[i] = (Ranked){vec_distance(marks->items[i], outline.centre), i};
        outline.by_height[i] = (Ranked){vec_dot(marks->items[i], SLANT), i};
    }
    ranked_sort(outline.by_radius, marks->count);
    ranked_sort(outline.by_height, marks->count);
    double radius = outline.by_radius[marks->count - 1].key;
    outline.area = mesh_area(&part->mesh);
    // A B-rep is good to about a micron. A mesh's coordinates were floats, or had six digits.
    outline.tolerance = lesser(part->landmarks.count ? 1e-3 : 5e-6 * reach, 1e-3 * radius);
    return outline;
}

static bool has_lower_key(const void *items, int index, const void *key) {
    return ((const Ranked *)items)[index].key < *(const double *)key;
}

static int first_at_least(const Ranked *sorted, int count, double key) {
    return count_before(sorted, count, &key, has_lower_key);
}

// The nearest within `reach`, or -1.
static int mark_near(const Outline *outline, Vec3 p, double reach) {
    int count = outline->marks->count;
    double height = vec_dot(p, SLANT);
    int nearest = -1;
    for (int i = first_at_least(outline->by_height, count, height - reach);
         i < count && outline->by_height[i].key <= height + reach; i++) {
        double distance = vec_distance(p, outline->marks->items[outline->by_height[i].index]);
        if (distance <= reach) {
            reach = distance;
            nearest = outline->by_height[i].index;
        }
    }
    return nearest;
}

// If every mark lands on one, the rotation is fitted to them all.
static bool marks_land(const Outline *from, const Outline *to, double reach, Mat3 *rotation) {
    Rigid motion = rigid_taking(*rotation, from->centre, to->centre);
    Mat3 correlation = mat_transpose(*rotation); // marks on one line leave the spin as it is
    for (int k = 0; k < 3; k++) {
        correlation.row[k] = vec_scale(correlation.row[k], squared(reach));
    }
    for (int i = from->marks->count - 1; i >= 0; i--) {
        Vec3 mark = from->marks->items[from->by_radius[i].index];
        int match = mark_near(to, rigid_apply(motion, mark), reach);
        if (match < 0) {
            return false;
        }
        mat_add_outer(&correlation, vec_sub(mark, from->centre), vec_sub(to->marks->items[match], to->centre), 1);
    }
    *rotation = rotation_fit(correlation);
    return true;
}

// The same vertices can be joined into different surfaces.
static bool faces_land(const Mesh *from, const Mesh *to, Rigid motion, double reach) {
    Surface surface = surface_create(to, NULL, NULL);
    int count = from->faces.count < PROBES ? from->faces.count : PROBES;
    bool lands = true;
    for (int i = 0; lands && i < count; i++) {
        Triangle t = mesh_triangle(from, (int)((long)i * from->faces.count / count));
        lands = surface_nearest(&surface, rigid_apply(motion, triangle_centre(&t)), reach).face >= 0;
    }
    surface_free(&surface);
    return lands;
}

static bool fits(const Outline *from, const Outline *to, Mat3 rotation, Rigid *motion) {
    double tolerance = from->tolerance + to->tolerance;
    Mat3 fitted = rotation;
    if (!marks_land(from, to, 8 * tolerance, &fitted) || !marks_land(from, to, tolerance, &fitted)) {
        return false;
    }
    bool unturned = rotation_distance(fitted, mat_identity()) < 1e-7;
    *motion = rigid_taking(unturned ? mat_identity() : fitted, from->centre, to->centre);
    return from->part->landmarks.count || faces_land(&from->part->mesh, &to->part->mesh, *motion, 4 * tolerance);
}

static Vec3 arm(const Outline *outline, int mark) { return vec_sub(outline->marks->items[mark], outline->centre); }

static Mat3 turn_between(const Vec3 from[2], const Vec3 to[2]) {
    return mat_multiply(mat_transpose(rotation_frame(vec_unit(to[0]), to[1])),
                        rotation_frame(vec_unit(from[0]), from[1]));
}

static bool find_motion(const Outline *from, const Outline *to, Rigid *motion) {
    int count = from->marks->count;
    int anchors[2] = {from->by_radius[count - 1].index, 0};
    Vec3 arms[2] = {arm(from, anchors[0]), arm(from, 0)};
    for (int i = 1; i < count; i++) {
        if (vec_length2(vec_cross(arms[0], arm(from, i))) > vec_length2(vec_cross(arms[0], arms[1]))) {
            arms[1] = arm(from, anchors[1] = i);
        }
    }
    // A copy mostly lists its points in the same order, and that gives the turn that the designer made.
    if (fits(from, to, turn_between(arms, (Vec3[]){arm(to, anchors[0]), arm(to, anchors[1])}), motion) ||
        fits(from, to, mat_identity(), motion)) {
        return true;
    }
    double slack = 2 * (from->tolerance + to->tolerance);
    double second_radius = vec_length(arms[1]);
    int second = first_at_least(to->by_radius, count, second_radius - slack);
    int tries = 0;
    for (int i = count - 1; i >= 0 && to->by_radius[i].key >= vec_length(arms[0]) - slack && tries < MOST_TRIES; i--) {
        tries++;
        for (int j = second; j < count && to->by_radius[j].key <= second_radius + slack && tries < MOST_TRIES; j++) {
            Vec3 images[2] = {arm(to, to->by_radius[i].index), arm(to, to->by_radius[j].index)};
            if (fabs(vec_distance(images[0], images[1]) - vec_distance(arms[0], arms[1])) <= slack) {
                tries++;
                if (fits(from, to, turn_between(arms, images), motion)) {
                    return true;
                }
            }
        }
    }
    return false;
}

static bool may_be_twins(const Outline *a, const Outline *b) {
    bool may = fabs(a->area - b->area) <= 0.02 * a->area && !a->part->landmarks.count == !b->part->landmarks.count;
    for (int i = a->marks->count - 1; may && i >= 0; i--) {
        may = fabs(a->by_radius[i].key - b->by_radius[i].key) <= 2 * (a->tolerance + b->tolerance);
    }
    return may;
}

// Parts with as many marks as each other, in the scene's order.
typedef struct {
    const Ranked *members;
    int count;
} Family;

typedef struct {
    CadScene *scene;
    ARRAY(Family) families;
} Merging;

static void merge_family(void *context, int index) {
    const Merging *merging = context;
    Family family = merging->families.items[index];
    CadPart *parts = merging->scene->parts.items;
    ARRAY(Outline) firsts = {0};
    for (int m = 0; m < family.count; m++) {
        CadPart *part = &parts[family.members[m].index];
        Outline outline = outline_of(part);
        int twin = 0;
        Rigid motion;
        while (twin < firsts.count &&
               !(may_be_twins(&outline, &firsts.items[twin]) && find_motion(&outline, &firsts.items[twin], &motion))) {
            twin++;
        }
        if (twin == firsts.count) {
            PUSH(firsts, outline);
            continue;
        }
        part->first = (int)(firsts.items[twin].part - parts);
        part->to_first = motion;
        mesh_free(&part->mesh);
        free(part->exact);
        part->exact = NULL;
        free(outline.by_radius);
        free(outline.by_height);
    }
    for (int i = 0; i < firsts.count; i++) {
        free(firsts.items[i].by_radius);
        free(firsts.items[i].by_height);
    }
    free(firsts.items);
}

void scene_find_twins(CadScene *scene) {
    int count = scene->parts.count;
    Ranked *order = NEW(Ranked, count);
    for (int i = 0; i < count; i++) {
        const CadPart *part = &scene->parts.items[i];
        order[i] = (Ranked){part->landmarks.count ? part->landmarks.count : part->mesh.vertices.count, i};
    }
    ranked_sort(order, count);
    Merging merging = {scene};
    for (int start = 0, end = 1; start < count; end++) {
        if (end == count || order[end].key != order[start].key) {
            if (end - start > 1 && order[start].key > 0) {
                PUSH(merging.families, (Family){order + start, end - start});
            }
            start = end;
        }
    }
    parallel_for(merging.families.count, merge_family, &merging);
    for (int i = 0; i < count; i++) {
        free(scene->parts.items[i].landmarks.items);
        scene->parts.items[i].landmarks = (Points){0};
    }
    free(merging.families.items);
    free(order);
}
