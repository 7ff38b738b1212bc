#include "assembly/solver.h"

#include "assembly/linkage.h"
#include "base/groups.h"

bool system_holds(const System *system) {
    return constraints_hold(system->constraints->items, system->constraints->count, system->poses, 1);
}

// Over some of the system's components, numbered afresh, with poses of its own.
static Descent descent_over(const System *system, const int *components, int count) {
    int *bodies = NEW(int, count);
    int *place = NEW(int, count);
    Box *boxes = NEW_UNSET(Box, count);
    Descent descent = {
        .bodies = bodies, .place = place, .boxes = boxes, .poses = NEW_UNSET(Rigid, count), .job = system->job};
    for (int i = 0; i < count; i++) {
        boxes[i] = part_box(component_part(system->assembly, components[i]));
        descent.poses[i] = system->poses[components[i]];
        if (!system->fixed[components[i]]) {
            bodies[descent.body_count++] = i;
            place[i] = descent.body_count;
        }
    }
    return descent;
}

static void descent_over_free(Descent *descent) {
    free((int *)descent->bodies);
    free((int *)descent->place);
    free((Box *)descent->boxes);
    free(descent->poses);
}

// The constraints by piece. A large system is split, so that one slow or failing mechanism does not hold up the rest.
// Only components that may move join a piece, so each bolt in a fixed plate has its own.
static Buckets pieces_of(const System *system) {
    int count = system->assembly->components.count;
    const Constraints *constraints = system->constraints;
    int *groups = groups_create(count);
    int *keys = NEW(int, constraints->count);
    for (int i = 0; count > MANY_BODIES && i < constraints->count; i++) {
        const int *bodies = constraints->items[i].bodies;
        keys[i] = bodies[0];
        for (int k = 1; k < constraints->items[i].body_count; k++) {
            keys[i] = system->fixed[keys[i]] ? bodies[k] : keys[i];
            groups_join(groups, keys[i], system->fixed[bodies[k]] ? keys[i] : bodies[k]);
        }
    }
    for (int i = 0; i < constraints->count; i++) {
        keys[i] = groups_find(groups, keys[i]);
    }
    Buckets pieces = buckets_create(keys, constraints->count, count);
    free(keys);
    free(groups);
    return pieces;
}

// Numbers the constraints' bodies from 0, in their order. Returns the component that each one is.
static IntArray renumber(Constraint *constraints, int count) {
    IntArray components = {NEW_UNSET(int, 3 * count)};
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < constraints[i].body_count; k++) {
            components.items[components.count++] = constraints[i].bodies[k];
        }
    }
    SORT(components.items, components.count, ints_compare);
    int distinct = 0;
    for (int i = 0; i < components.count; i++) {
        components.items[distinct] = components.items[i];
        distinct += !distinct || components.items[distinct - 1] != components.items[i];
    }
    components.count = distinct;
    for (int i = 0; i < count; i++) {
        for (int *body = constraints[i].bodies; body < constraints[i].bodies + constraints[i].body_count; body++) {
            *body = (int)((int *)bsearch(body, components.items, (size_t)distinct, sizeof(int), ints_compare) -
                          components.items);
        }
    }
    return components;
}

typedef struct {
    const System *system;
    Buckets pieces;
    ARRAY(Ranked) work; // pieces, the largest first
    bool *holds;        // by piece
    bool carry;
    int restarts; // 0 at the first attempt
} Solving;

static void solve_piece(void *context, int index) {
    const Solving *solving = context;
    const System *system = solving->system;
    int piece = solving->work.items[index].index;
    int count = buckets_size(&solving->pieces, piece);
    Constraint *constraints = NEW_UNSET(Constraint, count);
    for (int i = 0; i < count; i++) {
        constraints[i] = system->constraints->items[buckets_at(&solving->pieces, piece)[i]];
    }
    IntArray components = renumber(constraints, count);
    Descent descent = descent_over(system, components.items, components.count);
    descent.constraints = constraints;
    descent.constraint_count = count;
    if (solving->restarts) {
        linkage_restart(&descent, components.count, solving->restarts);
    } else {
        linkage_solve(&descent, components.count, solving->carry);
    }
    solving->holds[piece] = constraints_hold(constraints, count, descent.poses, 1);
    for (int i = 0; i < descent.body_count; i++) {
        system->poses[components.items[descent.bodies[i]]] = descent.poses[descent.bodies[i]];
    }
    descent_over_free(&descent);
    free(components.items);
    free(constraints);
}

// Lists the pieces that are not known to hold, and returns how many constraints they have.
static int list_work(Solving *solving) {
    int constraints = 0;
    solving->work.count = 0;
    for (int piece = 0; piece < solving->system->assembly->components.count; piece++) {
        int size = buckets_size(&solving->pieces, piece);
        if (size && !solving->holds[piece]) {
            PUSH(solving->work, (Ranked){-size, piece});
            constraints += size;
        }
    }
    ranked_sort(solving->work.items, solving->work.count);
    return constraints;
}

// Mates are only said to contradict after some fresh starts, fewer where much fails.
void system_solve(const System *system, bool carry) {
    Solving solving = {system, pieces_of(system), .holds = NEW(bool, system->assembly->components.count),
                       .carry = carry};
    list_work(&solving);
    parallel_for(solving.work.count, solve_piece, &solving);
    int failing = list_work(&solving);
    if (failing && !carry) {
        solving.restarts = (int)clamped(12000.0 / failing, 2, 60);
        parallel_for(solving.work.count, solve_piece, &solving);
    }
    free(solving.work.items);
    free(solving.holds);
    buckets_free(&solving.pieces);
}

void system_fix_groups(const Assembly *assembly, const Constraints *constraints, bool *fixed) {
    int count = assembly->components.count;
    int *groups = groups_create(count);
    for (const Constraint *constraint = constraints->items; constraint < constraints->items + constraints->count;
         constraint++) {
        for (int k = 1; k < constraint->body_count; k++) {
            groups_join(groups, constraint->bodies[0], constraint->bodies[k]);
        }
    }
    Ranked *largest = NEW(Ranked, count);
    for (int c = 0; c < count; c++) {
        double size = fixed[c] ? INFINITY : part_solid(component_part(assembly, c))->area;
        Ranked *best = &largest[groups_find(groups, c)];
        *best = size > best->key ? (Ranked){size, c} : *best;
    }
    for (int c = 0; c < count; c++) {
        fixed[largest[groups_find(groups, c)].index] = true;
    }
    free(largest);
    free(groups);
}

int system_freedom(const System *system, int *of_component) {
    int *all = groups_create(system->assembly->components.count);
    Descent descent = descent_over(system, all, system->assembly->components.count);
    descent.constraints = system->constraints->items;
    descent.constraint_count = system->constraints->count;
    int freedom = descent_freedom(&descent, of_component);
    descent_over_free(&descent);
    free(all);
    return freedom;
}
