#include "geometry/obb.h"

#include "geometry/flat_hull.h"

#include <libqhull_r/qhull_ra.h>

// The hull of every vertex would cost more than a whole conflict report. So the search runs on the vertices that are
// outermost in a few directions, and any vertex that then sticks out of the best box joins them.

enum { HULL_FACES_TRIED = 10, REFINEMENTS = 6 };

static const double WORTH_TURNING =
    0.998; // a box must be this much smaller to displace one that is squarer to the part

typedef struct {
    const Points *vertices;
    bool *taken;
    Points points;
    double grain;
} Outline;

// Adds the outermost vertices along each row, and returns their extents.
static Box take_extremes(Outline *outline, Mat3 rows) {
    Box box = box_empty();
    int extremes[6] = {0};
    for (int v = 0; v < outline->vertices->count; v++) {
        Vec3 p = mat_apply(rows, outline->vertices->items[v]);
        if (!box_holds(box, p)) {
            for (int k = 0; k < 3; k++) {
                extremes[k] = p.at[k] < box.low.at[k] ? v : extremes[k];
                extremes[k + 3] = p.at[k] > box.high.at[k] ? v : extremes[k + 3];
            }
            box = box_with(box, p);
        }
    }
    for (int i = 0; i < 6; i++) {
        if (!outline->taken[extremes[i]]) {
            outline->taken[extremes[i]] = true;
            PUSH(outline->points, outline->vertices->items[extremes[i]]);
        }
    }
    return box;
}

// The volume, but padded so that flat boxes still compare by area.
static double bulk(Vec3 size, double grain) {
    return (size.x + 8 * grain) * (size.y + 8 * grain) * (size.z + 8 * grain);
}

// Tries each box that is square to `normal` and flush with an edge of the outline seen along it.
static void try_normal(const Outline *outline, Vec3 normal, double *least, Mat3 *best) {
    Mat3 frame = rotation_frame(normal, vec_axis(0));
    int count = outline->points.count;
    Vec2 *flat = NEW_UNSET(Vec2, 3 * count);
    Vec2 *hull = flat + count;
    Box extent = box_empty();
    for (int i = 0; i < count; i++) {
        Vec3 p = mat_apply(frame, outline->points.items[i]);
        flat[i] = (Vec2){p.x, p.y};
        extent = box_with(extent, p);
    }
    int size = flat_hull(flat, count, hull);
    for (int i = 1; i < size; i++) {
        Vec3 along = vec_unit(vec(hull[i].x - hull[i - 1].x, hull[i].y - hull[i - 1].y, 0));
        Box box = box_empty();
        for (int j = 1; j < size; j++) {
            box = box_with(
                box, vec(hull[j].x * along.x + hull[j].y * along.y, hull[j].y * along.x - hull[j].x * along.y, 0));
        }
        double tried = bulk(vec(box_size(box).x, box_size(box).y, box_size(extent).z), outline->grain);
        if (tried < *least && vec_length2(along) > 0) {
            *least = tried;
            *best = rotation_frame(normal, mat_apply(mat_transpose(frame), along));
        }
    }
    free(flat);
}

// The hull's faces, each with the area of all that are parallel to it.
static int hull_faces(const Points *points, Patch **faces) {
    ARRAY(Patch) found = {0};
    qhT *qh = NEW(qhT, 1);
    qh_zero(qh, stderr);
    char options[] = "qhull QJ Pp"; // joggling lets it take flat and regular shapes
    if (points->count > 3 &&
        qh_new_qhull(qh, 3, points->count, points->items[0].at, False, options, NULL, stderr) == 0) {
        for (facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
            Patch face = {vec(facet->normal[0], facet->normal[1], facet->normal[2]), qh_facetarea(qh, facet)};
            int at = 0;
            while (at < found.count && fabs(vec_dot(found.items[at].normal, face.normal)) < 1 - 1e-8) {
                at++;
            }
            if (at == found.count) {
                PUSH(found, face);
            } else {
                found.items[at].area += face.area;
            }
        }
    }
    qh_freeqhull(qh, False);
    qh_memfreeshort(qh, &(int){0}, &(int){0});
    free(qh);
    *faces = found.items;
    return found.count;
}

// False if no box around the outline is smaller than `least`.
static bool find_smaller(const Outline *outline, double least, Mat3 *best) {
    double start = least;
    for (int k = 0; k < 3; k++) {
        try_normal(outline, vec_axis(k), &least, best);
    }
    Patch *faces = NULL;
    int count = hull_faces(&outline->points, &faces);
    for (int tried = 0; tried < HULL_FACES_TRIED && tried < count; tried++) {
        for (int i = tried + 1; i < count; i++) {
            if (faces[i].area > faces[tried].area) {
                SWAP(faces[i], faces[tried]);
            }
        }
        try_normal(outline, faces[tried].normal, &least, best);
    }
    free(faces);
    return least < start;
}

Obb obb_of(const Solid *solid) {
    const Points *vertices = &solid->shells.mesh.vertices;
    Outline outline = {.vertices = vertices, .taken = NEW(bool, vertices->count), .grain = solid->grain};
    Mat3 axes = mat_identity();
    Box box = take_extremes(&outline, axes);
    // Directions spread over a hemisphere, and stretched to suit a long or flat part.
    Vec3 size = box_size(box_grown(box, solid->radius / 50));
    for (int i = 0; i < 8; i++) {
        Mat3 rows;
        for (int k = 0; k < 3; k++) {
            double z = (3 * i + k + 0.5) / 24;
            double turn = 2.399963 * (3 * i + k);
            rows.row[k] = vec(sqrt(1 - z * z) * cos(turn) / size.x, sqrt(1 - z * z) * sin(turn) / size.y, z / size.z);
        }
        take_extremes(&outline, rows);
    }
    Mat3 turned;
    for (int round = 0, known = 0; round < REFINEMENTS && known < outline.points.count; round++) {
        known = outline.points.count;
        double to_beat = WORTH_TURNING * bulk(box_size(box), solid->grain);
        if (find_smaller(&outline, to_beat, &turned)) {
            Box tried = take_extremes(&outline, turned);
            if (bulk(box_size(tried), solid->grain) < to_beat) {
                box = tried;
                axes = turned;
            }
        }
    }
    free(outline.taken);
    free(outline.points.items);

    Obb obb = {.centre = rigid_apply(solid->to_part, mat_apply(mat_transpose(axes), box_centre(box)))};
    Ranked sides[3] = {{box_size(box).x, 0}, {box_size(box).y, 1}, {box_size(box).z, 2}};
    ranked_sort(sides, 3);
    for (int k = 0; k < 3; k++) {
        obb.size.at[k] = sides[k].key;
        obb.axes.row[k] = vec_positive(mat_apply(solid->to_part.rotation, axes.row[sides[k].index]));
    }
    return obb;
}

bool obbs_meet(const Obb *a, const Obb *b, Rigid a_to_b, double margin) {
    Mat3 a_axes = mat_multiply(a->axes, mat_transpose(a_to_b.rotation));
    Vec3 apart = vec_sub(rigid_apply(a_to_b, a->centre), b->centre);
    for (int i = 0; i < 15; i++) {
        Vec3 axis = i < 9    ? vec_cross(a_axes.row[i / 3], b->axes.row[i % 3])
                    : i < 12 ? a_axes.row[i - 9]
                             : b->axes.row[i - 12];
        double reach =
            vec_dot(vec_abs(mat_apply(a_axes, axis)), a->size) + vec_dot(vec_abs(mat_apply(b->axes, axis)), b->size);
        double length = vec_length(axis);
        if (length > 1e-6 && fabs(vec_dot(apart, axis)) > reach / 2 + margin * length) {
            return false;
        }
    }
    return true;
}
