// It is the flux out through the pieces of each surface that lie inside the other solid.
#include "shapes/shared_volume.h"

#include "geometry/cut.h"
#include "geometry/overlap.h"
#include "geometry/sweep.h"
#include "shapes/sides.h"

// The field `weights` * (p - `origin`), in the reference's frame. Its divergence is 1.
typedef struct {
    Vec3 origin, weights;
} Field;

typedef struct {
    Pairing pairing;
    Field field;
    double *fluxes; // by run
} Sharing;

typedef struct {
    const Sharing *sharing;
    int side;
    const Surface *own, *other;
    Cutter cutter; // in the other's frame
    KnownSides known;
    double flux;
} Run;

// A united surface has hairline gaps, which count by the field's strength there. So it runs mostly the short way.
static Field field_about(Box box) {
    Vec3 weights;
    for (int k = 0; k < 3; k++) {
        weights.at[k] = 1 / squared(box_size(box).at[k] + 1e-3 * box_radius(box));
    }
    return (Field){box_centre(box), vec_scale(weights, 1 / (weights.x + weights.y + weights.z))};
}

static void add_flux(Run *run, const Triangle *piece) {
    const Field *field = &run->sharing->field;
    Triangle t = run->side == CANDIDATE ? *piece : triangle_moved(piece, &run->sharing->pairing.across[CANDIDATE]);
    Vec3 place = vec_sub(triangle_centre(&t), field->origin);
    Vec3 span = triangle_span(&t);
    for (int k = 0; k < 3; k++) {
        run->flux += field->weights.at[k] * place.at[k] * span.at[k] / 2;
    }
}

static void judge_piece(void *context, const Polygon *piece) {
    Run *run = context;
    bool inside = shape_holds(run->sharing->pairing.of[!run->side], polygon_centre(piece));
    for (int k = 2; inside && k < piece->count; k++) {
        add_flux(run, &(Triangle){{piece->corner[0], piece->corner[k - 1], piece->corner[k]}});
    }
}

static void share_face(void *context, int face, const IntArray *near) {
    Run *run = context;
    Triangle own = mesh_triangle(run->own->mesh, face);
    own = triangle_moved(&own, &run->sharing->pairing.across[run->side]);
    if (near->count && !cutter_start(&run->cutter, &own)) {
        return;
    }
    for (int i = 0; i < near->count; i++) {
        Triangle t = mesh_triangle(run->other->mesh, near->items[i]);
        cutter_add_section(&run->cutter, &t, cutter_heights(&run->cutter, &t), 0);
    }
    if (run->cutter.segments.count) {
        cutter_finish(&run->cutter);
    } else if (shape_holds_face(run->sharing->pairing.of[!run->side], run->own->mesh->faces.items[face],
                                triangle_centre(&own), &run->known)) {
        add_flux(run, &own);
    }
}

static void share_run(void *context, int index) {
    const Sharing *sharing = context;
    const Pairing *pairing = &sharing->pairing;
    SideRun at = pairing_run_at(pairing, index);
    const Solid *own = pairing->of[at.side]->solid;
    const Solid *other = pairing->of[!at.side]->solid;
    Run run = {sharing, at.side, &own->surface, &other->surface,
               .cutter = {.noise = 1e-11 * (own->radius + other->radius), .take = judge_piece, .context = &run}};
    sweep_run((PairWalk){run.own, run.other, pairing->across[at.side]}, at.run, share_face, &run);
    free(run.cutter.segments.items);
    sharing->fluxes[index] = run.flux;
}

double pairing_shared_volume(const Pairing *pairing) {
    const Solid *own = pairing->of[CANDIDATE]->solid;
    const Solid *other = pairing->of[REFERENCE]->solid;
    Rigid motion = solids_in_general_position(own, other, pairing_part_motion(pairing));
    Box box = own->radius < other->radius / 2 ? box_moved(own->surface.tree.box, motion) : other->surface.tree.box;
    int count = pairing_run_count(pairing);
    Sharing sharing = {pairing_moved(pairing, motion), field_about(box), NEW(double, count)};
    pairing_for(pairing, "measuring the overlap", count, share_run, &sharing);
    double volume = 0;
    for (int i = 0; i < count; i++) {
        volume += sharing.fluxes[i];
    }
    free(sharing.fluxes);
    return greater(volume, 0);
}
