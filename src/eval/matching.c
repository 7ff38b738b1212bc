#include "eval/matching.h"

#include "eval/assignment.h"

static bool is_same_shape(Part *part, Part *other, Rigid *motion) {
    return part_identity(part) == part_identity(other) || solids_congruent(part_solid(part), part_solid(other), motion);
}

// The true part that a predicted one is: its namesake if the shape agrees, else one from the same file, else any of its
// shape. `first` is -1 for none.
static Twin identify(const LibraryEntry *entry, const Library *truth) {
    Twin twin = {library_find(truth, entry->id), rigid_identity()};
    if (twin.first >= 0 && is_same_shape(entry->part, library_part(truth, twin.first), &twin.to_first)) {
        return twin;
    }
    for (twin.first = 0; twin.first < truth->entries.count; twin.first++) {
        if (part_identity(entry->part) == part_identity(library_part(truth, twin.first))) {
            return twin;
        }
    }
    for (twin.first = 0; twin.first < truth->entries.count; twin.first++) {
        if (is_same_shape(entry->part, library_part(truth, twin.first), &twin.to_first)) {
            return twin;
        }
    }
    return (Twin){-1, rigid_identity()};
}

// Shapes are numbered by the truth's library, and after it by the predicted parts that the truth lacks.
static Twin shape_of(const Matching *matching, int side, int entry, const Twin *twins) {
    const Library *truth = matching->assemblies[TRUE_SIDE]->library;
    const Library *own = matching->assemblies[side]->library;
    Twin shape = own == truth ? (Twin){entry, rigid_identity()} : identify(&own->entries.items[entry], truth);
    if (shape.first < 0) {
        return (Twin){truth->entries.count + entry, rigid_identity()};
    }
    return twins ? (Twin){twins[shape.first].first, rigid_compose(twins[shape.first].to_first, shape.to_first)} : shape;
}

static void fill_side(Matching *matching, int side, const Twin *twins) {
    const Assembly *assembly = matching->assemblies[side];
    const Library *truth = matching->assemblies[TRUE_SIDE]->library;
    int count = matching->counts[side] = assembly->components.count;
    Twin *shapes = NEW(Twin, assembly->library->entries.count);
    bool *known = NEW(bool, assembly->library->entries.count);
    int *keys = NEW(int, count);
    matching->instances[side] = NEW(Instance, count);
    for (int c = 0; c < count; c++) {
        int entry = component_at(assembly, c)->entry;
        if (!known[entry]) {
            known[entry] = true;
            shapes[entry] = shape_of(matching, side, entry, twins);
        }
        Instance *instance = &matching->instances[side][c];
        keys[c] = shapes[entry].first;
        *instance = (Instance){.shape = keys[c], .partner = -1};
        instance->part = keys[c] < truth->entries.count ? library_part(truth, keys[c]) : component_part(assembly, c);
        instance->pose = rigid_compose(component_pose(assembly, c), rigid_inverse(shapes[entry].to_first));
    }
    matching->by_shape[side] = buckets_create(keys, count, matching->shape_count);
    free(keys);
    free(known);
    free(shapes);
}

bool matching_create(const Assembly *prediction, const Assembly *truth, bool aligned, Job *job, Matching *matching,
                     Error *err) {
    const Twin *twins = aligned ? library_twins(truth->library, job, err) : NULL;
    if (aligned && !twins) {
        return false;
    }
    *matching = (Matching){.aligned = aligned,
                           .job = job,
                           .assemblies = {prediction, truth},
                           .motion = rigid_identity(),
                           .shape_count = truth->library->entries.count + prediction->library->entries.count};
    bool ok = true;
    for (int side = 0; side < 2; side++) {
        fill_side(matching, side, twins);
        Part **parts = NEW(Part *, matching->counts[side]);
        for (int c = 0; c < matching->counts[side]; c++) {
            parts[c] = matching->instances[side][c].part;
        }
        ok = ok && parts_prepare(parts, matching->counts[side], NEED_SAMPLES | (aligned ? NEED_SYMMETRY : 0), job, err);
        free(parts);
        for (int c = 0; ok && c < matching->counts[side]; c++) {
            Instance *instance = &matching->instances[side][c];
            instance->position =
                rigid_apply(instance->pose, aligned ? part_symmetry(instance->part)->centre : vec(0, 0, 0));
        }
    }
    if (!ok) {
        matching_free(matching);
    }
    return ok;
}

void matching_free(Matching *matching) {
    for (int side = 0; side < 2; side++) {
        free(matching->instances[side]);
        buckets_free(&matching->by_shape[side]);
    }
}

void matching_move(Matching *matching, Rigid motion) {
    Rigid step = rigid_compose(motion, rigid_inverse(matching->motion));
    for (int c = 0; c < matching->counts[PREDICTED]; c++) {
        Instance *instance = &matching->instances[PREDICTED][c];
        instance->pose = rigid_compose(step, instance->pose);
        instance->position = rigid_apply(step, instance->position);
    }
    matching->motion = motion;
}

Rigid matching_equivalent_pose(const Matching *matching, const Instance *predicted, const Instance *truth) {
    if (!matching->aligned) {
        return predicted->pose;
    }
    const Symmetry *symmetry = part_symmetry(predicted->part);
    return rigid_taking(symmetry_nearest(symmetry, predicted->pose.rotation, truth->pose.rotation), symmetry->centre,
                        predicted->position);
}

double matching_turn(const Matching *matching, const Instance *predicted, const Instance *truth) {
    return rotation_distance(matching_equivalent_pose(matching, predicted, truth).rotation, truth->pose.rotation);
}

// The side with fewer copies of the shape gives the rows.
typedef struct {
    const Matching *matching;
    int row_side;
    const int *members[2];
} Group;

static double turning_cost(const void *context, int row, int column) {
    const Group *group = context;
    const Instance *predicted =
        &group->matching->instances[PREDICTED][group->members[PREDICTED][group->row_side == PREDICTED ? row : column]];
    const Instance *truth =
        &group->matching->instances[TRUE_SIDE][group->members[TRUE_SIDE][group->row_side == PREDICTED ? column : row]];
    return 1e-3 * matching_turn(group->matching, predicted, truth);
}

static Vec3 *positions_of(const Group *group, int side, int count) {
    Vec3 *positions = NEW_UNSET(Vec3, count);
    for (int i = 0; i < count; i++) {
        positions[i] = group->matching->instances[side][group->members[side][i]].position;
    }
    return positions;
}

typedef struct {
    Matching *matching;
    atomic_bool cut_short;
} Assigning;

static void assign_shape(void *context, int shape) {
    const double most_work = 1e9; // in all. It is some seconds, and enough for any 1,000 components
    Assigning *assigning = context;
    Matching *matching = assigning->matching;
    int sizes[2] = {buckets_size(&matching->by_shape[0], shape), buckets_size(&matching->by_shape[1], shape)};
    int side = sizes[PREDICTED] <= sizes[TRUE_SIDE] ? PREDICTED : TRUE_SIDE;
    Group group = {
        matching, side, {buckets_at(&matching->by_shape[0], shape), buckets_at(&matching->by_shape[1], shape)}};
    double share = sizes[side] / greater(lesser(matching->counts[0], matching->counts[1]), 1);
    double if_all_are_near = (double)sizes[0] * sizes[1];
    Vec3 *rows = positions_of(&group, side, sizes[side]);
    Vec3 *columns = positions_of(&group, !side, sizes[!side]);
    bool exact;
    int *column_of =
        assignment_solve(&(AssignmentCosts){rows, columns, sizes[side], sizes[!side], turning_cost, &group},
                         if_all_are_near + share * most_work, matching->job, &exact);
    if (!exact) {
        assigning->cut_short = true;
    }
    for (int row = 0; row < sizes[side]; row++) {
        int own = group.members[side][row];
        int other = group.members[!side][column_of[row]];
        matching->instances[side][own].partner = other;
        matching->instances[!side][other].partner = own;
    }
    free(column_of);
    free(columns);
    free(rows);
}

void matching_assign(Matching *matching) {
    for (int side = 0; side < 2; side++) {
        for (int c = 0; c < matching->counts[side]; c++) {
            matching->instances[side][c].partner = -1;
        }
    }
    Assigning assigning = {matching};
    parallel_for(matching->shape_count, assign_shape, &assigning);
    matching->cut_short = assigning.cut_short;
}
