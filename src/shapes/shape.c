#include "shapes/shape.h"

#include "geometry/sweep.h"

const char *const SIDE_NAMES[2] = {"candidate", "reference"};

static void choose_surface(Shape *shape) {
    const Solid *solid = shape->solid;
    bool united = shape_is_united(shape);
    shape->surface = &solid->surface;
    if (isnan(shape->bulk.volume) && !solid->shells.closed && !(united && shape->has_inside)) {
        shape->given = solid->shells.mesh;
        shape->given.faces.count = solid->shells.given_faces;
        shape->uncapped = surface_create(&shape->given, united ? NULL : solid->sag, NULL);
        shape->surface = &shape->uncapped;
    }
}

static Shape *shape_of_retained(Part *part) {
    Shape *shape = NEW(Shape, 1);
    const Solid *solid = part_solid(part);
    *shape = (Shape){part, solid, part_bulk(part), solid_has_volume(solid) && solid->volume > 0};
    choose_surface(shape);
    Mat3 covariance;
    Moments *moments = &shape->of_surface;
    moments->centre = mesh_surface_centre(shape->surface->mesh, &covariance);
    moments->spread = mat_eigen(covariance, &moments->axes);
    Mat3 in_part =
        mat_multiply(moments->axes, mat_transpose(solid->to_part.rotation)); // so that the signs are the shape's
    moments->axes = mat_multiply(rotation_frame(vec_positive(in_part.row[2]), vec_positive(in_part.row[0])),
                                 solid->to_part.rotation);
    Rigid frame = rigid_taking(solid->to_part.rotation, moments->centre, vec(0, 0, 0));
    shape->lattice = lattice_sample(shape->surface->mesh, shape->bulk.area, frame);
    return shape;
}

typedef struct {
    Part *const *parts;
    Shape **shapes;
} Creation;

static void create_one(void *context, int side) {
    Creation *creation = context;
    creation->shapes[side] = shape_of_retained(creation->parts[side]);
}

bool shapes_create(Part *const parts[2], Shape *shapes[2], Error *err) {
    for (int side = 0; side < 2; side++) {
        if (!(mesh_area(part_mesh(parts[side])) > 1e-12 * squared(box_radius(part_box(parts[side]))))) {
            return error_set(err, "%s: its triangles have no area", SIDE_NAMES[side]);
        }
    }
    part_retain(parts[0]);
    part_retain(parts[1]);
    parallel_for(2, create_one, &(Creation){parts, shapes});
    return true;
}

Shape *shape_of_mesh(Mesh mesh) { return shape_of_retained(part_create(mesh, 0)); }

void shape_destroy(Shape *shape) {
    if (shape) {
        lattice_free(&shape->lattice);
        surface_free(&shape->uncapped);
        part_release(shape->part);
        free(shape);
    }
}

Pairing pairing_as_placed(const Shape *candidate, const Shape *reference, Job *job) {
    const Solid *own = candidate->solid;
    const Solid *other = reference->solid;
    double rounding = own->grain + other->grain;
    Pairing pairing = {{candidate, reference},
                       .tolerance = greater(other->tolerance * NEAR_ENOUGH / DEFAULT_TOLERANCE, 4 * rounding),
                       .floor = 5e-6 * (own->radius + other->radius),
                       .job = job};
    return pairing_moved(&pairing, solid_motion(own, other, rigid_identity()));
}

Pairing pairing_moved(const Pairing *pairing, Rigid motion) {
    Pairing moved = *pairing;
    moved.across[CANDIDATE] = motion;
    moved.across[REFERENCE] = rigid_inverse(motion);
    return moved;
}

Rigid pairing_to_report(const Pairing *pairing, int side) {
    Rigid to_part = pairing->of[REFERENCE]->solid->to_part;
    return side == REFERENCE ? to_part : rigid_compose(to_part, pairing->across[CANDIDATE]);
}

Rigid pairing_part_motion(const Pairing *pairing) {
    return rigid_compose(pairing_to_report(pairing, CANDIDATE), rigid_inverse(pairing->of[CANDIDATE]->solid->to_part));
}

void pairing_for(const Pairing *pairing, const char *stage, int count, ParallelWork work, void *context) {
    Error cancelled = {0}; // whoever owns the job asks it again
    (void)!job_for(pairing->job, stage, count, work, context, &cancelled);
}

int pairing_run_count(const Pairing *pairing) {
    return sweep_run_count(&pairing->of[0]->solid->surface) + sweep_run_count(&pairing->of[1]->solid->surface);
}

SideRun pairing_run_at(const Pairing *pairing, int index) {
    int first = sweep_run_count(&pairing->of[0]->solid->surface);
    return index < first ? (SideRun){0, index} : (SideRun){1, index - first};
}

bool pairing_excuses(const Pairing *pairing, int side, Vec3 point, double distance, double tolerance) {
    if (distance <= tolerance || distance > tolerance + pairing_most_sag(pairing)) {
        return distance <= tolerance;
    }
    tolerance += surface_sag_near(&pairing->of[side]->solid->surface, point, tolerance);
    Vec3 across = rigid_apply(pairing->across[side], point);
    return distance <= tolerance ||
           distance <= tolerance + surface_sag_near(&pairing->of[!side]->solid->surface, across, tolerance);
}

// The largest sags of both shapes about a point of one side, added. `share` of each one's radius widens the margin.
static double sags_about(const Pairing *pairing, int side, Vec3 point, double margin, double share) {
    double sum = 0;
    for (int k = 0; k < 2; k++) {
        const Solid *solid = pairing->of[k]->solid;
        Vec3 p = k == side ? point : rigid_apply(pairing->across[side], point);
        sum += surface_sag_near(&solid->surface, p, margin + share * solid->radius);
    }
    return sum;
}

bool pairing_may_excuse(const Pairing *pairing, int side, Vec3 point, double distance) {
    if (distance <= pairing->tolerance || distance > pairing_most_excused(pairing)) {
        return distance <= pairing->tolerance;
    }
    double sag_needed = (distance - pairing->tolerance) / UNEVENNESS;
    double here = sags_about(pairing, side, point, distance + pairing->tolerance, 0);
    return here >= sag_needed || (here > 0 && sags_about(pairing, side, point, distance, 0.1) >= sag_needed);
}
