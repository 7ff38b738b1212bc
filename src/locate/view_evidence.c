#include "locate/view_evidence.h"

#include "base/random.h"

typedef struct {
    Vec3 normal;
    double height, trust;
} Tangent;

typedef ARRAY(Tangent) TangentList;

typedef struct {
    int view, x, y;
} Pixel;

typedef ARRAY(Pixel) Pixels;

static void add_tangent(TangentList *list, Tangent tangent, double pixel) {
    for (Tangent *other = list->items; other < list->items + list->count; other++) {
        if (vec_dot(other->normal, tangent.normal) > 1 - 1e-7) { // as from the opposite view
            bool same = fabs(other->height - tangent.height) < pixel;
            double trust = same ? greater(other->trust, tangent.trust)
                                : (tangent.height > other->height ? &tangent : other)->trust;
            double height = same ? (other->height + tangent.height) / 2 : greater(other->height, tangent.height);
            *other = (Tangent){other->normal, height, trust};
            return;
        }
    }
    PUSH(*list, tangent);
}

static Tangents *packed_tangents(const TangentList *list) {
    int packs = (list->count + 3) / 4;
    Tangents *packed = memory_aligned((size_t)packs + 1, sizeof(Tangents));
    for (int i = 0; i < 4 * packs; i++) {
        const Tangent *tangent = &list->items[least_of(i, list->count - 1)];
        for (int k = 0; k < 3; k++) {
            packed[i / 4].normal.at[k][i % 4] = tangent->normal.at[k];
        }
        packed[i / 4].height[i % 4] = tangent->height;
        packed[i / 4].trust[i % 4] = tangent->trust;
    }
    return packed;
}

// A stray pixel of the colour, as where two others blend, must not stretch it.
static bool is_stray(const ReferenceView *view, int colour, const Run *run) {
    return run->right - run->left < 3 && reference_shows(view, run->left, run->y - 1) != colour &&
           reference_shows(view, run->left, run->y + 1) != colour;
}

static void find_tangents(Evidence *evidence, int v, TangentList *list) {
    const ReferenceView *view = &evidence->scene->references->views.items[v];
    const Runs *runs = &evidence->by_view[v].runs;
    const Camera *camera = &view->camera;
    double toward = vec_dot(camera->axes.row[2], vec_sub(evidence->centre, camera->centre));
    double pixel = camera->mm_per_pixel * (camera->distance > 0 ? greater(1 - toward / camera->distance, 0.01) : 1);
    Vec2 ways[TANGENTS_IN_VIEW];
    Vec2 ends[TANGENTS_IN_VIEW];
    double most[TANGENTS_IN_VIEW];
    for (int i = 0; i < TANGENTS_IN_VIEW; i++) {
        ways[i] = (Vec2){cos(2 * M_PI * i / TANGENTS_IN_VIEW), sin(2 * M_PI * i / TANGENTS_IN_VIEW)};
        most[i] = -INFINITY;
    }
    for (const Run *run = runs->items; run < runs->items + runs->count; run++) {
        for (int i = is_stray(view, evidence->colour, run) ? TANGENTS_IN_VIEW : 0; i < TANGENTS_IN_VIEW; i++) {
            Vec2 end = {ways[i].x > 0 ? run->right - 0.5 : run->left + 0.5, run->y + 0.5};
            if (end.x * ways[i].x + end.y * ways[i].y > most[i]) {
                most[i] = end.x * ways[i].x + end.y * ways[i].y;
                ends[i] = end;
            }
        }
    }
    for (int i = 0; i < TANGENTS_IN_VIEW && isfinite(most[0]); i++) {
        const double beyond_middle = 0.3; // how far an outline lies, on average, beyond its outermost pixel's middle
        Vec2 end = {ends[i].x + beyond_middle * ways[i].x, ends[i].y + beyond_middle * ways[i].y};
        Ray ray = camera_ray(&view->camera, end);
        Vec3 beside = camera_ray(&view->camera, (Vec2){end.x - ways[i].y, end.y + ways[i].x}).origin;
        Vec3 normal = vec_unit(vec_cross(vec_sub(beside, ray.origin), ray.direction));
        bool clear = reference_shows(view, (int)floor(end.x + 2 * ways[i].x), (int)floor(end.y + 2 * ways[i].y)) ==
                     SHOWS_BACKGROUND;
        add_tangent(list, (Tangent){normal, vec_dot(normal, ray.origin), clear ? 1 : 0.5}, evidence->scene->pixel);
        evidence->width =
            greater(evidence->width, (most[i] + most[(i + TANGENTS_IN_VIEW / 2) % TANGENTS_IN_VIEW]) * pixel);
    }
}

// The ends of its runs, the pixels above and below them, and its creases. A long run is looked at only here and there.
static void find_edge_pixels(const Evidence *evidence, int v, Pixels *edges) {
    const ReferenceView *view = &evidence->scene->references->views.items[v];
    const Runs *runs = &evidence->by_view[v].runs;
    for (const Run *run = runs->items; run < runs->items + runs->count; run++) {
        for (int x = run->left; x < run->right; x++) {
            if (x == run->left || x + 1 == run->right || reference_shows(view, x, run->y - 1) != evidence->colour ||
                reference_shows(view, x, run->y + 1) != evidence->colour ||
                view_scene_creases(evidence->scene, v, x, run->y, 0) ||
                view_scene_creases(evidence->scene, v, x, run->y, 1)) {
                PUSH(*edges, (Pixel){v, x, run->y});
            }
        }
    }
}

static bool is_inner(const ReferenceView *view, int x, int y) {
    int shows = reference_shows(view, x, y);
    return reference_shows(view, x - 1, y) == shows && reference_shows(view, x + 1, y) == shows &&
           reference_shows(view, x, y - 1) == shows && reference_shows(view, x, y + 1) == shows;
}

static double tone_at(const Evidence *evidence, Pixel p) {
    const ViewScene *scene = evidence->scene;
    int tone = view_scene_tone(scene, p.view, p.x, p.y);
    for (int i = 0; i < 4; i++) {
        int near = view_scene_tone(scene, p.view, p.x + (i == 0) - (i == 1), p.y + (i == 2) - (i == 3));
        tone = near && 8 * abs(near - tone) > tone ? 0 : tone;
    }
    return tone / greater(colour_brightness(scene->references->colours.items[evidence->colour].colour), 1);
}

// Most probes lie within a few pixels of an edge, where a small error shows; some lie farther, to lead a search there.
static void choose_probes(Evidence *evidence, const Pixels *edges) {
    const int reaches[] = {2, 5, 3, 16, 2, 3, 9, 48};
    const int tries = 6;
    Random random = {(uint64_t)evidence->colour};
    for (int i = 0; edges->count && i < least_of(PROBES, most_of(2 * edges->count, PROBES / 8)); i++) {
        bool own = i % 3 != 2;
        int reach = (int)lesser(reaches[i % COUNT_OF(reaches)], 2 + evidence->width / evidence->scene->pixel / 4);
        for (int tried = 0; tried < 4 * tries; tried++) {
            Pixel p = edges->items[random_below(&random, edges->count)];
            const ReferenceView *view = &evidence->scene->references->views.items[p.view];
            int within = own && tried >= 3 * tries ? 0 : reach;
            p.x += random_below(&random, 2 * within + 1) - within;
            p.y += random_below(&random, 2 * within + 1) - within;
            int shows = reference_shows(view, p.x, p.y);
            bool inner = is_inner(view, p.x, p.y);
            if (shows != SHOWS_UNKNOWN && (shows == evidence->colour) == own && (inner || tried >= 2 * tries)) {
                PUSH(evidence->probes,
                     (Probe){camera_ray(&view->camera, (Vec2){p.x + 0.5, p.y + 0.5}),
                             .tone = own && inner ? tone_at(evidence, p) : 0, .view = p.view, .own = own});
                break;
            }
        }
    }
}

Evidence evidence_gather(const ViewScene *scene, int colour) {
    const ReferenceColour *shown = &scene->references->colours.items[colour];
    Evidence evidence = {scene, colour, shown->centre, .by_view = shown->by_view};
    TangentList tangents = {0};
    Pixels edges = {0};
    for (int v = 0; v < scene->references->views.count; v++) {
        find_tangents(&evidence, v, &tangents);
        find_edge_pixels(&evidence, v, &edges);
    }
    evidence.tangents = packed_tangents(&tangents);
    evidence.tangent_count = tangents.count;
    free(tangents.items);
    choose_probes(&evidence, &edges);
    free(edges.items);
    Mat3 ways = {0};
    for (const Probe *probe = evidence.probes.items; probe < evidence.probes.items + evidence.probes.count; probe++) {
        mat_add_outer(&ways, probe->ray.direction, probe->ray.direction, 1);
    }
    Vec3 spread = mat_eigen(ways, &ways);
    evidence.blind = spread.y < 0.05 * spread.z ? ways.row[2] : vec(0, 0, 0);
    return evidence;
}

// A colour that shows from one direction lies about as deep as the deeper of the things around it.
static void guess_depth(Evidence *evidence) {
    Ranked *depths = NEW(Ranked, evidence->probes.count);
    int count = 0;
    for (const Probe *probe = evidence->probes.items; probe < evidence->probes.items + evidence->probes.count;
         probe++) {
        if (!probe->own && isfinite(probe->free) && probe->view == evidence->probes.items[0].view) {
            depths[count++].key =
                probe->free + vec_dot(vec_sub(probe->ray.origin, evidence->centre), probe->ray.direction);
        }
    }
    ranked_sort(depths, count);
    if (count) {
        evidence->centre =
            vec_step(evidence->centre, evidence->probes.items[0].ray.direction, depths[3 * count / 4].key);
    }
    free(depths);
}

void evidence_refresh(Evidence *evidence) {
    const ViewScene *scene = evidence->scene;
    for (Probe *probe = evidence->probes.items; probe < evidence->probes.items + evidence->probes.count; probe++) {
        const ReferenceView *view = &scene->references->views.items[probe->view];
        Vec3 at = camera_project(&view->camera, probe->ray.origin);
        int shows = reference_shows(view, (int)at.x, (int)at.y);
        probe->free = INFINITY;
        for (int k = 0; probe->own && k < scene->references->colours.count; k++) {
            if (k != evidence->colour && pick_is_trusted(&scene->picks.items[k])) {
                probe->free = lesser(probe->free, pick_cast(&scene->picks.items[k], probe->ray));
            }
        }
        if (!probe->own && shows >= 0) {
            const Pick *shown = &scene->picks.items[shows];
            probe->free = pick_is_trusted(shown) ? pick_cast(shown, probe->ray) : INFINITY;
            probe->free = isinf(probe->free) ? -INFINITY : probe->free;
        }
    }
    if (vec_length2(evidence->blind) > 0) {
        guess_depth(evidence);
    }
    view_scene_spend(scene, 2L * evidence->probes.count);
}

void evidence_free(Evidence *evidence) {
    free(evidence->tried.items);
    free(evidence->tangents);
    free(evidence->probes.items);
}
