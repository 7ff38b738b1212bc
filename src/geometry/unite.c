// Each face is judged a little above and below itself, so that bodies that only touch bury each other too.
#include "geometry/unite.h"

#include "base/groups.h"
#include "base/parallel.h"
#include "geometry/cut.h"
#include "geometry/offcuts.h"
#include "geometry/sweep.h"

typedef enum { UNDISTURBED, EXPOSED, HIDDEN } FaceState; // a hidden face is buried, or was cut into pieces

typedef struct {
    const Shells *shells;
    const Surface *surface;
    double lift;
    const int *labels;
    unsigned char *states; // by face
} Bodies;

// The work on one run of faces.
typedef struct {
    const Bodies *bodies;
    int face;
    bool may_have_twin; // an earlier shell has a face near it that looks the same way
    Cutter cutter;
    MeshBuilder pieces; // the exposed ones; see offcuts.h
    IntArray sources;   // the face that each is from
    double buried_area;
} Run;

typedef struct {
    const Run *run;
    Vec3 point;
    bool found;
} TwinSearch;

static bool could_be_twin(const Run *run, int other, const Triangle *t) {
    const int *shell = run->bodies->shells->shell;
    return shell[other] < shell[run->face] && vec_dot(triangle_normal(t), run->cutter.normal) > 0.99;
}

static void look_for_twin(void *context, int other) {
    TwinSearch *search = context;
    const Bodies *bodies = search->run->bodies;
    Triangle t = mesh_triangle(&bodies->shells->mesh, other);
    search->found = search->found || (could_be_twin(search->run, other, &t) &&
                                      vec_distance(triangle_nearest(&t, search->point), search->point) <= bodies->lift);
}

// Where two bodies are flush, the first one's face stands for both.
static bool has_twin(const Run *run, Vec3 point) {
    TwinSearch search = {run, point};
    tree_visit_near(&run->bodies->surface->tree, (Box){point, point}, &run->bodies->lift, look_for_twin, &search);
    return search.found;
}

static bool is_exposed(const Run *run, Vec3 point) {
    const Bodies *bodies = run->bodies;
    if (surface_winding(bodies->surface, vec_step(point, run->cutter.normal, bodies->lift)) > 0) {
        return false;
    }
    bool is_cap = run->face >= bodies->shells->first_cap;
    bool twinned = run->may_have_twin && has_twin(run, point);
    if (!is_cap && !twinned) {
        return true;
    }
    int behind = surface_winding(bodies->surface, vec_step(point, run->cutter.normal, -bodies->lift));
    return !(twinned && behind > 1) && (behind > 0 || !is_cap);
}

static bool judge_piece(void *context, const Polygon *piece) {
    Run *run = context;
    bool exposed = is_exposed(run, polygon_centre(piece));
    run->buried_area += exposed ? 0 : vec_length(polygon_span(piece)) / 2;
    return exposed;
}

static void keep_piece(void *context, const Polygon *piece) {
    Run *run = context;
    int vertices[POLYGON_CORNERS];
    offcut_number(piece, run->bodies->shells->mesh.faces.items[run->face], &run->cutter.face, &run->pieces, vertices);
    for (int k = 2; k < piece->count; k++) {
        mesh_add_face(&run->pieces.mesh, (Face){{vertices[0], vertices[k - 1], vertices[k]}});
    }
    while (run->sources.count < run->pieces.mesh.faces.count) {
        PUSH(run->sources, run->face);
    }
}

// A face that no other shell comes near is left for later.
static void cut_face(void *context, int face, const IntArray *near) {
    Run *run = context;
    const Bodies *bodies = run->bodies;
    const Shells *shells = bodies->shells;
    bool has_area = false;
    run->face = face;
    run->may_have_twin = false;
    for (int i = 0; i < near->count; i++) {
        if (shells->shell[near->items[i]] == shells->shell[face]) {
            continue;
        }
        if (bodies->states[face] == UNDISTURBED) {
            Triangle own = mesh_triangle(&shells->mesh, face);
            has_area = cutter_start(&run->cutter, &own);
            bodies->states[face] = HIDDEN;
        }
        Triangle t = mesh_triangle(&shells->mesh, near->items[i]);
        run->may_have_twin = run->may_have_twin || could_be_twin(run, near->items[i], &t);
        Vec3 heights = cutter_heights(&run->cutter, &t);
        for (int side = -1; has_area && side <= 1; side += 2) {
            cutter_add_section(&run->cutter, &t, heights, side * bodies->lift);
        }
    }
    if (has_area) {
        cutter_finish(&run->cutter);
    }
}

static void cut_run(void *context, int index) {
    Run run = ((Run *)context)[index]; // a copy, since neighbours in the list share cache lines
    const Bodies *bodies = run.bodies;
    run.cutter = (Cutter){.noise = bodies->lift / 1000, .take = keep_piece, .context = &run, .keeps = judge_piece};
    sweep_run((PairWalk){bodies->surface, bodies->surface, rigid_identity(), bodies->lift, .labels = bodies->labels},
              index, cut_face, &run);
    free(run.cutter.segments.items);
    free(run.pieces.slots);
    ((Run *)context)[index] = run;
}

// Undisturbed faces that are joined share one verdict, taken on the largest of them. Returns the buried area.
static double judge_undisturbed(const Bodies *bodies) {
    const Shells *shells = bodies->shells;
    unsigned char *states = bodies->states;
    int count = shells->mesh.faces.count;
    int *region = groups_create(count);
    for (int edge = 0; edge < 3 * shells->given_faces; edge++) {
        int other = shells->across[edge];
        if (other > edge && states[edge / 3] == UNDISTURBED && states[other / 3] == UNDISTURBED) {
            groups_join(region, edge / 3, other / 3);
        }
    }
    typedef struct {
        Ranked largest;
        double area;
        bool exposed;
    } Region;
    ARRAY(Region) regions = {0};
    RESERVE(regions, 1);
    for (int f = 0; f < count; f++) { // a face's parent comes before it, and so has its region's number by now
        if (states[f] == UNDISTURBED) {
            if (region[f] == f) {
                PUSH(regions, (Region){0});
            }
            region[f] = region[f] == f ? regions.count - 1 : region[region[f]];
            Triangle t = mesh_triangle(&shells->mesh, f);
            double area = triangle_area(&t);
            Region *own = &regions.items[region[f]];
            *own = (Region){area >= own->largest.key ? (Ranked){area, f} : own->largest, own->area + area};
        }
    }
    double buried_area = 0;
    for (Region *own = regions.items; own < regions.items + regions.count; own++) {
        Triangle t = mesh_triangle(&shells->mesh, own->largest.index);
        Run run = {bodies, own->largest.index, .cutter = {triangle_normal(&t)}};
        own->exposed = is_exposed(&run, triangle_centre(&t));
        buried_area += own->exposed ? 0 : own->area;
    }
    for (int f = 0; f < count; f++) {
        states[f] = states[f] == UNDISTURBED && regions.items[region[f]].exposed ? EXPOSED : HIDDEN;
    }
    free(regions.items);
    free(region);
    return buried_area;
}

// False if nothing is left.
static bool gather_skin(const Bodies *bodies, const Run *runs, int run_count, Mesh *gathered, float **sag) {
    const Mesh *mesh = &bodies->shells->mesh;
    int most_faces = mesh->faces.count;
    int most_vertices = mesh->vertices.count;
    for (const Run *run = runs; run < runs + run_count; run++) {
        most_faces += run->sources.count;
        most_vertices += run->pieces.mesh.vertices.count;
    }
    Mesh skin = {0};
    RESERVE(skin.faces, most_faces);
    RESERVE(skin.vertices, most_vertices);
    *sag = NEW_UNSET(float, most_faces);
    mesh_append(&skin, &(Mesh){mesh->vertices}, rigid_identity());
    for (int f = 0; f < mesh->faces.count; f++) {
        if (bodies->states[f] == EXPOSED) {
            (*sag)[skin.faces.count] = (float)surface_sag(bodies->surface, f);
            PUSH(skin.faces, mesh->faces.items[f]);
        }
    }
    for (const Run *run = runs; run < runs + run_count; run++) {
        for (int f = 0; f < run->sources.count; f++) {
            (*sag)[skin.faces.count] = (float)surface_sag(bodies->surface, run->sources.items[f]);
            PUSH(skin.faces, offcut_placed(run->pieces.mesh.faces.items[f], 0, skin.vertices.count));
        }
        mesh_append(&skin, &(Mesh){run->pieces.mesh.vertices}, rigid_identity());
    }
    *gathered = mesh_builder_finish(&(MeshBuilder){skin});
    if (!skin.faces.count) {
        mesh_free(gathered);
        free(*sag);
    }
    return skin.faces.count > 0;
}

bool shells_unite(const Shells *shells, const Surface *surface, double grain, Mesh *skin, float **sag) {
    if (shells->shell_count == 1) {
        return false;
    }
    GroupLabels labels = sweep_labels(&surface->tree, shells->shell);
    Bodies bodies = {shells, surface, 2 * grain, labels.of_child, NEW(unsigned char, shells->mesh.faces.count)};
    int run_count = sweep_run_count(surface);
    Run *runs = NEW(Run, run_count);
    for (int i = 0; i < run_count; i++) {
        runs[i].bodies = &bodies;
    }
    parallel_for(run_count, cut_run, runs);
    double buried_area = judge_undisturbed(&bodies);
    for (int i = 0; i < run_count; i++) {
        buried_area += runs[i].buried_area;
    }
    bool several = labels.of_child[0] < 0;
    bool buried = several && buried_area > 1e-4 * mesh_area(&shells->mesh) && // less is only the dust along seams
                  gather_skin(&bodies, runs, run_count, skin, sag);
    for (int i = 0; i < run_count; i++) {
        mesh_free(&runs[i].pieces.mesh);
        free(runs[i].sources.items);
    }
    free(runs);
    free(bodies.states);
    free(labels.storage);
    return buried;
}
