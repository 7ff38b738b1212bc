#include "assembly/view_fit.h"

#include "geometry/least_squares.h"

#define NOISE 0.1 // in pixels of misfit for each run of a colour

enum { MEMO_SIDE = 32, WAYS = 26, MOST_STEPS = 200, FARTHEST = 1 << 20 };

Body body_create(const Silhouette *silhouette) {
    Body body = {silhouette};
    for (int v = 0; v < silhouette->references->views.count; v++) {
        body.counts[v] = row_counts_of(&silhouette->by_view[v]);
    }
    return body;
}

void body_free(Body *body) {
    for (int v = 0; v < body->silhouette->references->views.count; v++) {
        free(body->counts[v].before);
    }
}

// One view's counts at a shift of whole pixels.
typedef struct {
    int dx, dy;
    int shared, spilt;
    bool made;
} Memo;

typedef struct {
    const References *references;
    const Body *body;
    const ReferenceColour *colour;
    Memo *memos; // by view and by the shift's low bits; NULL to keep none
    Vec3 expected;
    double noise; // what the misfit gains and loses as outlines pass over the pixels' middles
} Search;

static Memo counts_at(const Search *search, int v, int dx, int dy) {
    Memo unkept = {0};
    Memo *memo = search->memos
                     ? &search->memos[(v * MEMO_SIDE + (dy & (MEMO_SIDE - 1))) * MEMO_SIDE + (dx & (MEMO_SIDE - 1))]
                     : &unkept;
    if (!memo->made || memo->dx != dx || memo->dy != dy) {
        const PixelSet *own = &search->body->silhouette->by_view[v];
        *memo = (Memo){dx, dy, pixel_set_overlap(&search->colour->by_view[v], -dx, -dy, &search->body->counts[v]),
                       pixel_set_overlap(own, dx, dy, &search->references->views.items[v].background), true};
    }
    return *memo;
}

// The weight of a whole shift that lies this far from the one wanted. A straight blend gives the counts themselves, but
// is least at a whole shift; a spline's least lies between them, where the body does.
static double blend(double apart, bool smooth) {
    apart = fabs(apart);
    return !smooth ? greater(1 - apart, 0) : apart < 0.5 ? 0.75 - squared(apart) : squared(1.5 - apart) / 2;
}

// A body's picture is taken to move without changing, which in perspective holds only nearly.
static inline Vec3 moved_in(const Search *search, int view, Vec3 shift) {
    const Camera *camera = &search->references->views.items[view].camera;
    Vec3 centre = box_centre(search->body->silhouette->box);
    return camera->distance > 0
               ? vec_sub(camera_project(camera, vec_add(centre, shift)), camera_project(camera, centre))
               : vec_scale(vec(vec_dot(camera->axes.row[0], shift), -vec_dot(camera->axes.row[1], shift),
                               vec_dot(camera->axes.row[2], shift)),
                           1 / camera->mm_per_pixel);
}

static double covered_at(const Search *search, Vec3 shift) {
    const double trust = 0.75; // the other components are not quite in place either
    const Body *body = search->body;
    double covered = 0;
    for (int v = 0; body->depths && v < search->references->views.count; v++) {
        covered +=
            depths_covered(body->depths, v, &body->fronts[v], (int)(search->colour - search->references->colours.items),
                           moved_in(search, v, shift));
    }
    return trust * covered;
}

static Agreement blended_agreement(const Search *search, Vec3 shift, bool smooth) {
    Agreement agreement = {.misfit = search->colour->pixels, .body = search->body->silhouette->pixels};
    for (int v = 0; v < search->references->views.count; v++) {
        Vec3 moved = moved_in(search, v, shift);
        Vec2 by = {clamped(moved.x, -FARTHEST, FARTHEST), clamped(moved.y, -FARTHEST, FARTHEST)};
        int left = (int)lrint(by.x) - 1;
        int top = (int)lrint(by.y) - 1;
        const double across[3] = {blend(left - by.x, smooth), blend(left + 1 - by.x, smooth),
                                  blend(left + 2 - by.x, smooth)};
        for (int dy = top; dy < top + 3; dy++) {
            for (int dx = left; dx < left + 3; dx++) {
                double weight = across[dx - left] * blend(dy - by.y, smooth);
                Memo counts = weight > 0 ? counts_at(search, v, dx, dy) : (Memo){0};
                agreement.shared += weight * counts.shared;
                agreement.misfit += weight * (counts.spilt - counts.shared);
            }
        }
    }
    return agreement;
}

static Agreement agreement_at(const Search *search, Vec3 shift) { return blended_agreement(search, shift, false); }

Agreement body_agreement(const Body *body, const ReferenceColour *colour, Vec3 shift) {
    return agreement_at(&(Search){body->silhouette->references, body, colour}, shift);
}

// The shift that takes the body's middles to the colour's: right for what nothing hides, and a start for the rest.
static Vec3 shift_of_middles(const Search *search) {
    const Silhouette *silhouette = search->body->silhouette;
    LeastSquares problem = {.size = 3};
    for (int v = 0; v < search->references->views.count; v++) {
        const Camera *camera = &search->references->views.items[v].camera;
        const PixelSet *seen = &search->colour->by_view[v];
        const PixelSet *own = &silhouette->by_view[v];
        double weight = lesser(seen->pixels, own->pixels) / greater(greater(seen->pixels, own->pixels), 1);
        double apart[2] = {seen->middle.x - own->middle.x, own->middle.y - seen->middle.y};
        for (int k = 0; k < 2; k++) {
            least_squares_add(&problem, vec_scale(camera->axes.row[k], weight).at,
                              weight * apart[k] * camera->mm_per_pixel);
        }
    }
    if (problem.matrix[0][0] + problem.matrix[1][1] == 0) { // it lies far out of sight
        return vec_sub(search->colour->centre, box_centre(silhouette->box));
    }
    double x[MOST_UNKNOWNS];
    least_squares_solve(problem, 1e-4, x);
    return vec(x[0], x[1], x[2]);
}

// A shaft whose ends are hidden fits anywhere along its axis, and noise alone must not carry it off. So a shift has a
// price, which grows ever more slowly, since it must not outweigh real evidence.
static double cost_at(const Search *search, Vec3 shift) {
    double pixels = vec_distance(shift, search->expected) / search->references->mm_per_pixel;
    return blended_agreement(search, shift, true).misfit + covered_at(search, shift) +
           search->noise * log(1 + pixels / 2);
}

// Of a cube's 26 neighbours; the second half are opposite to the first.
static Vec3 way_of(int index) {
    int cell = index + (index >= WAYS / 2);
    const int way[3] = {cell % 3 - 1, cell / 3 % 3 - 1, cell / 9 - 1};
    return vec_unit(vec(way[0], way[1], way[2]));
}

// A pattern search, from steps of a few pixels down to an eighth of one.
static double descend(const Search *search, Vec3 *shift) {
    const double pixel = search->references->mm_per_pixel;
    double least = cost_at(search, *shift);
    double step = clamped(search->body->silhouette->size / 8, pixel, 8 * pixel);
    for (int steps = 0; step > pixel / 10 && steps < MOST_STEPS; steps++) {
        Vec3 from = *shift;
        for (int i = 0; i < WAYS; i++) {
            Vec3 next = vec_step(from, way_of(i), step);
            double cost = cost_at(search, next);
            if (cost < least - 0.01) {
                least = cost;
                *shift = next;
            }
        }
        step /= vec_equal(from, *shift) ? 2 : 1;
    }
    return least;
}

static double misfit_at(const Search *search, Vec3 shift) {
    return agreement_at(search, shift).misfit + covered_at(search, shift);
}

// How far the misfit stays under the limit.
static double reach_along(const Search *search, Vec3 shift, Vec3 way, double limit) {
    double reach = 0;
    double step = search->references->mm_per_pixel / 4;
    for (int steps = 0; steps < 24 && misfit_at(search, vec_step(shift, way, reach + step)) <= limit; steps++) {
        reach += step;
        step *= 1.25;
    }
    return reach;
}

ViewFit body_fit(const Body *body, const ReferenceColour *colour, Vec3 expected) {
    const References *references = body->silhouette->references;
    Search search = {references, body, colour, NEW(Memo, references->views.count * MEMO_SIDE * MEMO_SIDE), expected, 1};
    for (int v = 0; v < references->views.count; v++) {
        search.noise += NOISE * colour->by_view[v].runs.count;
    }
    ViewFit fit = {expected, .noise = search.noise};
    double least = INFINITY;
    const Vec3 starts[] = {expected, shift_of_middles(&search), vec(0, 0, 0)};
    for (int i = 0; i < COUNT_OF(starts) - !body->depths && misfit_at(&search, fit.shift) > search.noise / (i ? 1 : 4);
         i++) {
        Vec3 shift = starts[i];
        double cost =
            i && vec_distance(shift, fit.shift) < references->mm_per_pixel / 2 ? INFINITY : descend(&search, &shift);
        fit.shift = cost < least ? shift : fit.shift;
        least = lesser(least, cost);
    }
    fit.agreement = agreement_at(&search, fit.shift);
    double limit = misfit_at(&search, fit.shift) + search.noise;
    for (int i = 0; i < WAYS / 2; i++) {
        double ahead = reach_along(&search, fit.shift, way_of(i), limit);
        fit.slack = greater(fit.slack, (ahead + reach_along(&search, fit.shift, way_of(WAYS - 1 - i), limit)) / 2);
    }
    free(search.memos);
    return fit;
}
