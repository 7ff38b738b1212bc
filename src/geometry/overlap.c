#include "geometry/overlap.h"

#include "geometry/core.h"
#include "geometry/depth.h"

double overlap_tolerance(const Solid *a, const Solid *b, double requested) {
    double tolerance = requested < 0 ? lesser(a->tolerance, b->tolerance) : requested;
    return greater(tolerance, 2 * (a->grain + b->grain)); // rounding errors are never a conflict
}

// Mated faces lie exactly in one plane, where no crossing is well defined. A shift far below any tolerance, in a
// direction that no real face contains, puts every face clearly on one side.
Rigid solids_in_general_position(const Solid *a, const Solid *b, Rigid a_to_b) {
    Rigid motion = solid_motion(a, b, a_to_b);
    motion.translation = vec_step(motion.translation, vec(0.53771, 0.71339, 0.44917), 1e-9 * (a->radius + b->radius));
    return motion;
}

// A seed of `inner` that is inside `outer`, moved into its frame.
static bool find_enclosed(const Solid *solid, const Surface *inner, const Surface *outer, Rigid motion, Vec3 *seed) {
    for (int i = 0; i < solid->seeds.count; i++) {
        *seed = rigid_apply(motion, inner->mesh->vertices.items[solid->seeds.items[i]]);
        if (surface_winding(outer, *seed) != 0) {
            return true;
        }
    }
    return false;
}

// For surfaces that do not cross. The point is in b's frame.
static bool one_encloses(const Solid *a, const Solid *b, bool cores, Rigid motion, Vec3 *point) {
    const Surface *of_a = cores ? solid_core(a) : &a->surface;
    const Surface *of_b = cores ? solid_core(b) : &b->surface;
    if (find_enclosed(b, of_b, of_a, rigid_inverse(motion), point)) {
        *point = rigid_apply(motion, *point);
        return true;
    }
    return find_enclosed(a, of_a, of_b, motion, point);
}

static bool may_share_half(const Solid *a, const Solid *b, Rigid motion) {
    return lesser(a->volume, b->volume) > greater(a->volume, b->volume) / 2 &&
           vec_distance(rigid_apply(motion, a->centroid), b->centroid) < lesser(a->radius, b->radius);
}

// A wall no thicker than the margin has no core to speak of, yet two such walls can fill the same space.
static bool is_thin(const Solid *solid, double tolerance) {
    return solid->volume < 2 * (tolerance + solid->surface.tree.slack) * solid->area;
}

// The cheap proof that there is no conflict, which settles nearly every contact.
static bool cores_are_apart(const Solid *a, const Solid *b, Rigid motion, double tolerance) {
    if (!a->core || !b->core || a->tolerance + b->tolerance > 2 * tolerance) {
        return false;
    }
    bool thin = is_thin(a, tolerance) || is_thin(b, tolerance);
    Vec3 point;
    return !(thin && may_share_half(a, b, motion)) && !surfaces_cross(solid_core(a), solid_core(b), motion) &&
           !one_encloses(a, b, true, motion, &point);
}

static Overlap examine(const Solid *a, const Solid *b, Rigid motion, double tolerance, bool measure) {
    Overlap overlap = {.status = PAIR_CONTACT};
    if (cores_are_apart(a, b, motion, tolerance)) {
        return overlap;
    }
    Common common = common_find(a, b, motion);
    bool share_half = lesser(a->volume, b->volume) > 0 && common.volume > greater(a->volume, b->volume) / 2;
    Depth depth = {.excessive = share_half};
    if (measure || !share_half) {
        depth = depth_find(&common, tolerance, share_half ? DEPTH_ALWAYS : measure ? DEPTH_IF_EXCESSIVE : DEPTH_DECIDE);
    }
    if (depth.excessive) {
        bool one_sided = vec_length(common.outward) > 1e-3 * common.area;
        overlap = (Overlap){PAIR_CONFLICT, depth.depth, common.volume, rigid_apply(b->to_part, depth.point),
                            mat_apply(b->to_part.rotation, vec_scale(vec_unit(common.outward), one_sided ? -1 : 0))};
    }
    common_free(&common);
    return overlap;
}

bool solids_meet(const Solid *a, const Solid *b, Rigid a_to_b, double tolerance) {
    Rigid motion = solids_in_general_position(a, b, a_to_b);
    Vec3 point;
    return surfaces_touch(&a->surface, &b->surface, motion, tolerance) || one_encloses(a, b, false, motion, &point);
}

Overlap overlap_of(const Solid *a, const Solid *b, Rigid a_to_b, double tolerance) {
    return solids_meet(a, b, a_to_b, tolerance)
               ? examine(a, b, solids_in_general_position(a, b, a_to_b), tolerance, true)
               : (Overlap){.status = PAIR_CLEAR};
}

Mesh overlap_region(const Solid *a, const Solid *b, Rigid a_to_b) {
    Common common = common_find(a, b, solids_in_general_position(a, b, a_to_b));
    Mesh region = {0};
    for (int s = 0; s < 2; s++) {
        const Side *side = &common.sides[s];
        Mesh pieces = {.vertices = side->corners};
        for (int p = 0; p < side->pieces.count; p++) {
            const Piece *piece = &side->pieces.items[p];
            for (int k = 2; k < piece->count; k++) {
                mesh_add_face(&pieces, (Face){{piece->first, piece->first + k - 1, piece->first + k}});
            }
        }
        mesh_append(&region, &pieces, s ? rigid_compose(b->to_part, side->to_own) : b->to_part);
        free(pieces.faces.items);
    }
    common_free(&common);
    return region;
}

bool overlap_is_conflict(const Solid *a, const Solid *b, Rigid a_to_b, double tolerance) {
    return examine(a, b, solids_in_general_position(a, b, a_to_b), tolerance, false).status == PAIR_CONFLICT;
}

Gap solids_gap(const Solid *a, const Solid *b, Rigid a_to_b, double limit) {
    Rigid motion = solid_motion(a, b, a_to_b);
    Gap gap = surface_gap(&a->surface, &b->surface, motion, limit);
    Vec3 point;
    if (gap.distance > a->grain + b->grain && one_encloses(a, b, false, motion, &point)) {
        gap = (Gap){0, {point, point}};
    }
    for (int k = 0; k < 2; k++) {
        gap.points[k] = rigid_apply(b->to_part, gap.points[k]);
    }
    return gap;
}
