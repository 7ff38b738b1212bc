// Hands placements to the components that are already there.
#include "base/buckets.h"
#include "locate/locate.h"

static const double LEAST_MOVE = 0.005; // mm; a component that is nearer than this to its place stays as it is

// The placement as one of the component's own part, which is its part or a twin, turned as little as its symmetry
// allows.
static void hand_over(FoundPart *placement, const Assembly *assembly, const Twin *twins) {
    const Component *old = component_at(assembly, placement->component);
    Part *part = component_part(assembly, placement->component);
    Rigid pose = placement->pose;
    if (old->entry != placement->entry) {
        pose = rigid_compose(pose, rigid_relative(twins[old->entry].to_first, twins[placement->entry].to_first));
    }
    const Symmetry *symmetry = part_symmetry(part);
    pose = symmetry_nearest_pose(symmetry, pose, old->pose.rotation);
    double moved = vec_distance(rigid_apply(pose, symmetry->centre), rigid_apply(old->pose, symmetry->centre)) +
                   rotation_distance(pose.rotation, old->pose.rotation) * box_radius(part_box(part));
    placement->pose = moved < LEAST_MOVE ? old->pose : pose;
    placement->entry = old->entry;
}

static Vec3 centre_of(const Library *library, int entry, Rigid pose) {
    const Solid *solid = part_solid(library_part(library, entry));
    return rigid_apply(rigid_compose(pose, solid->to_part), solid->centroid);
}

// The placements, or the components.
typedef struct {
    Vec3 *centres;
    int *shapes; // the first twin of each one's part
    bool *taken;
    Buckets by_shape;
} Side;

// Of the components if `located` is NULL.
static Side side_of(const Located *located, const Assembly *assembly, const Twin *twins) {
    int count = located ? located->placements.count : assembly->components.count;
    Vec3 *centres = NEW(Vec3, count);
    int *shapes = NEW(int, count);
    for (int i = 0; i < count; i++) {
        int entry = located ? located->placements.items[i].entry : component_at(assembly, i)->entry;
        Rigid pose = located ? located->placements.items[i].pose : component_pose(assembly, i);
        centres[i] = centre_of(assembly->library, entry, pose);
        shapes[i] = twins[entry].first;
    }
    return (Side){centres, shapes, NEW(bool, count), buckets_create(shapes, count, assembly->library->entries.count)};
}

static void side_free(Side *side) {
    free(side->centres);
    free(side->shapes);
    free(side->taken);
    buckets_free(&side->by_shape);
}

// Of those of its shape on the other side; -1 if all are taken.
static int nearest_free(const Side *own, int index, const Side *other) {
    const int *members = buckets_at(&other->by_shape, own->shapes[index]);
    int nearest = -1;
    double least = INFINITY;
    for (int i = 0; i < buckets_size(&other->by_shape, own->shapes[index]); i++) {
        double apart =
            other->taken[members[i]] ? INFINITY : vec_distance(own->centres[index], other->centres[members[i]]);
        if (apart < least) {
            least = apart;
            nearest = members[i];
        }
    }
    return nearest;
}

// The nearest pairs go first. Following nearest neighbours until two are each other's finds those without listing all.
static void pair_up(Side sides[2], Located *located) {
    IntArray chain = {0}; // from a placement to a component, to a placement and so on
    for (int start = 0; start < located->placements.count; start++) {
        chain.count = 0;
        PUSH(chain, start);
        while (chain.count && !sides[0].taken[start]) {
            int side = (chain.count - 1) % 2;
            int last = chain.items[chain.count - 1];
            int next = nearest_free(&sides[side], last, &sides[!side]);
            if (next < 0) {
                break;
            }
            if (chain.count > 1 && next == chain.items[chain.count - 2]) {
                sides[side].taken[last] = sides[!side].taken[next] = true;
                located->placements.items[side ? next : last].component = side ? last : next;
                chain.count -= 2;
            } else {
                PUSH(chain, next);
            }
        }
    }
    free(chain.items);
}

bool located_match(Located *located, const Assembly *assembly, Job *job, Error *err) {
    FoundPart *placements = located->placements.items;
    const int count = located->placements.count;
    for (int p = 0; p < count; p++) {
        placements[p].component = -1;
    }
    if (!count || !assembly->components.count) {
        return true;
    }
    const Twin *twins = library_twins(assembly->library, job, err);
    if (!twins || !assembly_prepare(assembly, NEED_SYMMETRY, job, err)) {
        return false;
    }
    Side sides[2] = {side_of(located, assembly, twins), side_of(NULL, assembly, twins)};
    pair_up(sides, located);
    for (int p = 0; p < count; p++) {
        if (placements[p].component >= 0) {
            hand_over(&placements[p], assembly, twins);
        }
    }
    side_free(&sides[0]);
    side_free(&sides[1]);
    return true;
}
