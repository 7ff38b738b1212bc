// Guesses start from what is still unexplained, so the search ends as soon as nothing is. Batches have fixed sizes and
// are taken in order, so the number of threads changes nothing.
#include "locate/mesh.h"

#include "locate/mesh_rest.h"
#include "locate/mesh_support.h"

enum {
    BATCH = 8,
    LARGE_LIBRARY = 100,     // parts
    TRIMMED_IN_STRETCH = 12, // attempts in one round
    WHOLE_LOOKS = 2,         // more anchors to try for a part that is in doubt,
    TRIMMED_LOOKS = 5,       // and for one in serious doubt
    LEAST_SPOT_SAMPLES = 8,
    IDLE_ROUNDS = 3, // that gain nothing, before the search ends
};

static const double LEAST_WORK = 4e7;            // of the default budget, in queries of a surface
static const double WORK_PER_SAMPLE = 40;        // of the reference; a plain one needs about 10
static const double LEAST_STRETCH_SHARE = 0.005; // of the area of a part that is looked for there

typedef struct {
    const LocateRequest *request;
    const Mesh *mesh;
    Error *err;
    Skins skins;
    Choice choice; // its `work` counts everything
    long budget;
    bool cancelled;
    Random random;
    Ranked *seed_order; // of the reference's anchors
    int *tried;         // by anchor: the first Method that has not started from it
} Search;

static void prepare_skin(void *context, int index) {
    Search *search = context;
    const Library *library = search->request->assembly->library;
    if (!index) {
        search->skins.reference = skin_of_reference(search->mesh);
        return;
    }
    const Part *part = library_part(library, index - 1);
    for (int earlier = 0; earlier < index - 1; earlier++) {
        if (part_identity(library_part(library, earlier)) == part_identity(part)) {
            return;
        }
    }
    search->skins.parts[index - 1] = skin_of_part(part_mesh(part));
}

// Long anchors first, loosely, so that one batch seldom has two of one part.
static void order_seeds(Search *search) {
    const Skin *reference = &search->skins.reference;
    int count = reference->anchors.count;
    search->seed_order = NEW(Ranked, count);
    search->tried = NEW(int, count);
    for (int i = 0; i < count; i++) {
        double luck = squared(random_between(&search->random, 0.2, 1));
        search->seed_order[i] = (Ranked){-luck * anchor_length(&reference->anchors.items[i]), i};
    }
    ranked_sort(search->seed_order, count);
}

static bool may_go_on(const Search *search, long work_limit) {
    return search->choice.work < work_limit && !search->cancelled;
}

typedef enum { FROM_WHOLE_ANCHOR, FROM_TRIMMED_ANCHOR, FROM_FACE, FROM_SPINS, FROM_SPOT } Method;

typedef struct {
    Method method;
    int index;        // of the anchor, or of the option to spin
    double most_area; // of a part at the anchor
    Spot spot;
} Attempt;

typedef struct {
    const Choice *choice;
    const int *unexplained; // see Trial
    const FaceIndex *faces; // for FROM_FACE
    Attempt attempts[BATCH];
    Trial trials[BATCH];
    int count;
} Batch;

static void run_attempt(void *context, int index) {
    Batch *batch = context;
    const Attempt *attempt = &batch->attempts[index];
    Trial *trial = &batch->trials[index];
    if (attempt->method == FROM_SPOT) {
        guess_from_spot(trial, &attempt->spot);
    } else if (attempt->method == FROM_SPINS) {
        Poses neighbours = choice_neighbours(batch->choice, attempt->index);
        guess_from_spins(trial, batch->choice->options.items[attempt->index].candidate.pose, &neighbours);
        free(neighbours.items);
    } else if (attempt->method == FROM_FACE) {
        guess_from_face(trial, batch->faces, &trial->skins->reference.anchors.items[attempt->index]);
    } else {
        guess_from_anchor(trial, &trial->skins->reference.anchors.items[attempt->index],
                          attempt->method == FROM_TRIMMED_ANCHOR, attempt->most_area);
    }
}

static void run_batch(Search *search, Batch *batch) {
    for (int i = 0; i < batch->count; i++) {
        batch->trials[i] = (Trial){&search->skins, batch->unexplained};
    }
    search->cancelled = !job_for(search->request->job, "trying poses", batch->count, run_attempt, batch, search->err);
    for (Trial *trial = batch->trials; trial < batch->trials + batch->count; trial++) {
        search->choice.work += trial->work;
        for (int i = 0; i < trial->found.count; i++) {
            choice_offer(&search->choice, trial->found.items[i]);
        }
        free(trial->found.items);
    }
    batch->count = 0;
}

// Returns the attempt, to be filled in.
static Attempt *add_attempt(Search *search, Batch *batch, Method method, int index) {
    Attempt *attempt = &batch->attempts[batch->count++];
    attempt->method = method;
    attempt->index = index;
    attempt->most_area = INFINITY;
    if (method <= FROM_TRIMMED_ANCHOR) {
        search->tried[index] = (int)method + 1;
    }
    return attempt;
}

// Runs the batch if it is full, so that the next attempt starts from what that has left.
static bool has_room(Search *search, Batch *batch, long work_limit) {
    if (batch->count == BATCH) {
        run_batch(search, batch);
    }
    return may_go_on(search, work_limit);
}

// One anchor of each face. Where parts show whole, that leaves little for the methods that go through the whole
// library.
static void try_faces(Search *search, long work_limit) {
    const Skin *reference = &search->skins.reference;
    FaceIndex faces = face_index_create(&search->skins);
    bool *tried = NEW(bool, reference->solid->patches.count);
    Batch batch = {&search->choice, search->choice.unexplained, &faces};
    for (int i = 0; i < reference->anchors.count && has_room(search, &batch, work_limit); i++) {
        int seed = search->seed_order[i].index;
        int patch = reference->anchors.items[seed].patch;
        if (!search->choice.claimants[seed] && !tried[patch]) {
            tried[patch] = true;
            add_attempt(search, &batch, FROM_FACE, seed);
        }
    }
    run_batch(search, &batch);
    free(tried);
    free(faces.items);
}

static void try_whole_anchors(Search *search, long work_limit) {
    Batch batch = {&search->choice, search->choice.unexplained};
    for (int i = 0; i < search->skins.reference.anchors.count && has_room(search, &batch, work_limit); i++) {
        int seed = search->seed_order[i].index;
        if (!search->choice.claimants[seed] && search->tried[seed] <= FROM_WHOLE_ANCHOR) {
            add_attempt(search, &batch, FROM_WHOLE_ANCHOR, seed);
        }
    }
    run_batch(search, &batch);
}

// These cost far more, so each stretch gets few, and only for the parts that it could justify.
static void try_trimmed_anchors(Search *search, long work_limit) {
    const Anchors *anchors = &search->skins.reference.anchors;
    Choice *choice = &search->choice;
    Rest rest = rest_find(choice);
    int *attempts = NEW(int, rest.stretches.count);
    Batch batch = {choice, choice->unexplained};
    for (int i = 0; i < anchors->count && has_room(search, &batch, work_limit); i++) {
        int seed = search->seed_order[i].index;
        int patch = anchors->items[seed].patch;
        if (!choice->claimants[seed] && choice->unexplained[patch] && rest.of_patch[patch] >= 0 &&
            search->tried[seed] <= FROM_TRIMMED_ANCHOR && attempts[rest.of_patch[patch]]++ < TRIMMED_IN_STRETCH) {
            double area = rest.stretches.items[rest.of_patch[patch]].area;
            add_attempt(search, &batch, FROM_TRIMMED_ANCHOR, seed)->most_area = area / LEAST_STRETCH_SHARE;
        }
    }
    run_batch(search, &batch);
    free(attempts);
    rest_free(&rest);
}

// A part that does not sit well may be turned wrongly, or be a look-alike, which its other anchors would show.
static void revisit_doubts(Search *search) {
    Choice *choice = &search->choice;
    int count = choice->options.count;
    int *looks = NEW(int, count); // that are left
    Batch batch = {choice};
    for (int option = 0; option < count && has_room(search, &batch, search->budget); option++) {
        Option *own = &choice->options.items[option];
        Doubt doubt = own->chosen && !own->revisited ? choice_doubt(choice, option) : DOUBT_NONE;
        if (doubt != DOUBT_NONE) {
            own->revisited = true;
            looks[option] = own->candidate.whole ? 0 : WHOLE_LOOKS + (doubt == DOUBT_SERIOUS) * TRIMMED_LOOKS;
            add_attempt(search, &batch, FROM_SPINS, option);
        }
    }
    for (int i = 0; i < search->skins.reference.anchors.count && has_room(search, &batch, search->budget); i++) {
        int seed = search->seed_order[i].index;
        int owner = choice->claimants[seed] == 1 ? choice->claimants_xor[seed] : count;
        if (owner < count && looks[owner] > 0) {
            Method method = looks[owner]-- > WHOLE_LOOKS ? FROM_TRIMMED_ANCHOR : FROM_WHOLE_ANCHOR;
            double area = search->skins.parts[choice->options.items[owner].candidate.pose.part].solid->area;
            if (search->tried[seed] <= (int)method) {
                add_attempt(search, &batch, method, seed)->most_area = 3 * area;
            }
        }
    }
    run_batch(search, &batch);
    free(looks);
}

// A stretch may be many parts, so later rounds draw from ever smaller portions of it.
static void try_spots(Search *search, int idle_rounds) {
    double least_area = INFINITY;
    for (int part = 0; part < search->skins.part_count; part++) {
        const Skin *skin = &search->skins.parts[part];
        least_area = skin->samples.count ? lesser(least_area, LEAST_SPOT_SHARE * skin->solid->area) : least_area;
    }
    Rest rest = rest_find(&search->choice);
    Batch batch = {&search->choice, search->choice.unexplained};
    for (int i = 0; i < rest.stretches.count && rest.stretches.items[i].area >= least_area; i++) {
        const Stretch *stretch = &rest.stretches.items[i];
        for (int portion = 0; portion <= idle_rounds && stretch->samples.count >= LEAST_SPOT_SAMPLES << 2 * portion &&
                              has_room(search, &batch, search->budget);
             portion++) {
            stretch_draw(stretch, &search->skins.reference, ldexp(1, -2 * portion), &search->random,
                         &add_attempt(search, &batch, FROM_SPOT, i)->spot);
        }
    }
    run_batch(search, &batch);
    rest_free(&rest);
}

static void search_all(Search *search) {
    Choice *choice = &search->choice;
    if (search->skins.part_count > LARGE_LIBRARY) {
        try_faces(search, search->budget / 2);
    }
    for (int idle = 0; idle < IDLE_ROUNDS && may_go_on(search, search->budget);) {
        double before = choice->worth;
        try_whole_anchors(search, (choice->work + search->budget) / 2);
        try_trimmed_anchors(search, (choice->work + search->budget) / 2);
        revisit_doubts(search);
        choice_improve(choice, search->budget);
        try_spots(search, idle);
        idle = choice->worth > before + 1e-6 * fabs(before) ? 0 : idle + 1;
    }
}

static void conclude(Search *search, Located *located) {
    Choice *choice = &search->choice;
    const Skins *skins = &search->skins;
    located->exhausted = choice->work >= search->budget;
    choice_drop_unsupported(choice);
    for (int part = 0; part < skins->part_count; part++) {
        for (int option = 0; option < choice->options.count; option++) {
            Pose pose = choice->options.items[option].candidate.pose;
            if (pose.part == part && choice->options.items[option].chosen) {
                Rigid placed = rigid_compose(rigid_compose(skins->reference.solid->to_part, pose.motion),
                                             rigid_inverse(skins->parts[part].solid->to_part));
                PUSH(located->placements, (FoundPart){part, placed, choice_confidence(choice, option)});
            }
        }
    }
    located->facts = rest_describe(choice);
}

static bool refuse_nothing_found(const Skins *skins, Error *err) {
    double largest = 0;
    for (int part = 0; part < skins->part_count; part++) {
        largest = skins->parts[part].solid ? greater(largest, skins->parts[part].solid->radius) : largest;
    }
    return error_set(err,
                     "reference: none of the library's parts is in it. It is %.4g mm across, and the largest part %.4g "
                     "mm; if its unit is not mm, give reference_units",
                     2 * skins->reference.solid->radius, 2 * largest);
}

// Everything is looked for even so, since a part is told from its look-alikes by its neighbours.
static void keep_named(Located *located, const LocateRequest *request) {
    bool *named = NEW(bool, request->assembly->components.count);
    for (int i = 0; i < request->components->count; i++) {
        named[request->components->items[i]] = true;
    }
    int kept = 0;
    for (int p = 0; p < located->placements.count; p++) {
        int component = located->placements.items[p].component;
        if (component >= 0 && named[component]) {
            located->placements.items[kept++] = located->placements.items[p];
        }
    }
    free(named);
    located->placements.count = kept;
}

bool locate_in_mesh(const LocateRequest *request, const Mesh *reference, Located *located, Error *err) {
    int part_count = request->assembly->library->entries.count;
    Search search = {
        request, reference, err, {.parts = NEW(Skin, part_count), .part_count = part_count}, .random = {1}};
    if (job_for(request->job, "preparing meshes", part_count + 1, prepare_skin, &search, err)) {
        search.choice = choice_create(&search.skins);
        search.budget =
            (long)(request->effort * greater(LEAST_WORK, WORK_PER_SAMPLE * search.skins.reference.samples.count));
        order_seeds(&search);
        search_all(&search);
    }
    bool ok = job_continues(request->job, err);
    if (ok) {
        conclude(&search, located);
        ok = located->placements.count || located->exhausted || refuse_nothing_found(&search.skins, err);
    }
    choice_free(&search.choice);
    for (int part = 0; part < part_count; part++) {
        skin_free(&search.skins.parts[part]);
    }
    skin_free(&search.skins.reference);
    free(search.skins.parts);
    free(search.seed_order);
    free(search.tried);
    ok = ok && located_match(located, request->assembly, request->job, err);
    if (ok && request->components) {
        keep_named(located, request);
    }
    return ok;
}
