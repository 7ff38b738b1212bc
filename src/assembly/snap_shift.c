#include "assembly/snap_shift.h"

static const double BARRIER = 0.7; // of what the same faces would be worth if they met

static void add_demand(Demands *demands, int first, Demand demand, const Demand *twin) {
    for (Demand *known = demands->items + first; known < demands->items + demands->count; known++) {
        const Demand *known_twin = known->twin > known - demands->items ? &demands->items[known->twin] : NULL;
        if ((twin ? known_twin && fabs(known_twin->amount - twin->amount) < AGREE_MM &&
                        vec_dot(known_twin->normal, twin->normal) > 0.99999
                  : known->twin < 0) &&
            vec_dot(known->normal, demand.normal) > 0.99999 && fabs(known->amount - demand.amount) < AGREE_MM) {
            known->weight = hypot(known->weight, demand.weight); // each repeat adds less
            known->barrier = greater(known->barrier, demand.barrier);
            known->passage = greater(known->passage, demand.passage);
            if (twin) {
                known[1].weight = known->weight;
            }
            return;
        }
    }
    demand.twin = twin ? demands->count + 1 : -1;
    PUSH(*demands, demand);
    if (twin) {
        PUSH(*demands, *twin);
        demands->items[demands->count - 1].twin = demands->count - 2;
    }
}

void demands_add(Demands *demands, const int bodies[2], Placed a, Placed b, const Fits *fits, bool solid) {
    int first = demands->count;
    for (const Fit *fit = fits->items; fit < fits->items + fits->count; fit++) {
        Vec3 direction = mat_apply(b.pose.rotation, fit->features[1]->direction);
        Demand demand = {{bodies[0], bodies[1]}, direction, -fit->offset, fit_weight(fit)};
        if (fit->type == MATE_COINCIDENT) {
            demand.barrier = solid ? BARRIER * demand.weight : 0;
            demand.passage = 0.9 * (fit->features[0]->length + fit->features[1]->length);
            add_demand(demands, first, demand, NULL);
            continue;
        }
        Vec3 own_axis = mat_apply(a.pose.rotation, fit->features[0]->direction);
        Vec3 way = vec_across(vec_sub(rigid_apply(b.pose, fit->point), rigid_apply(a.pose, fit->features[0]->point)),
                              own_axis);
        Mat3 frame = rotation_frame(vec_positive(direction), vec_axis(fabs(direction.x) > 0.8));
        demand.weight /= 2 + greater(fit->apart, 0) / 2;
        Demand twin = demand;
        demand.amount = vec_dot(demand.normal = frame.row[0], way);
        twin.amount = vec_dot(twin.normal = frame.row[1], way);
        add_demand(demands, first, demand, &twin);
    }
}
