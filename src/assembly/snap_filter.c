// The shifts are a Gaussian, which each accepted demand conditions, as in a Kalman filter. That tells at once whether
// another demand is still open, how far-fetched it is, and which others it would settle. The demand that brings the
// most weight to hold, for the least stretch, is accepted next.
#include "assembly/snap_shift.h"
#include "base/random.h"
#include "base/tournament.h"

static const double SETTLED = 1e-6; // a variance below this, of a first 1, is none

enum { RANK_ALL_EVERY = 80, RANKED_PER_TASK = 256 };

typedef struct {
    const Demand *demands;
    int body_count;
    Vec3 *shifts;     // its entry -1 is 0
    Vec3 *covariance; // 3 * body_count rows of body_count vectors
    Vec3 *column;     // the covariance with one demand's value; likewise
    IntArray open;
    double *variance, *miss, *merit; // by demand; a miss is what is still to go
    Vec2 *draws;                     // by demand: its values in two samples of the Gaussian
    Tournament leader;               // of the open demands' merits
    double spread;
} Filter;

// The rows of the covariance whose sum is that with one demand's value.
typedef struct {
    const Vec3 *rows[6];
    double factors[6];
    int count;
} Blend;

static Blend blend_of(const Filter *filter, const Demand *demand) {
    Blend blend = {.count = 0};
    for (int i = 0; i < 6; i++) {
        double factor = (i < 3 ? 1 : -1) * demand->normal.at[i % 3];
        if (demand->bodies[i / 3] >= 0 && fabs(factor) > 1e-9) {
            blend.rows[blend.count] =
                filter->covariance + (size_t)(3 * demand->bodies[i / 3] + i % 3) * filter->body_count;
            blend.factors[blend.count++] = factor;
        }
    }
    return blend;
}

static inline Vec3 blend_at(const Blend *blend, int body) {
    Vec3 sum = vec(0, 0, 0);
    for (int i = 0; body >= 0 && i < blend->count; i++) {
        sum = vec_step(sum, blend->rows[i][body], blend->factors[i]);
    }
    return sum;
}

// A demand that this one would settle is a multiple of it in every sample, to within a few times the root of SETTLED.
// That rules out nearly all others without a look at the covariance.
static double merit_of_one(const Filter *filter, int index) {
    double variance = filter->variance[index];
    double miss = filter->miss[index];
    if (variance < SETTLED) {
        return fabs(miss) < AGREE_MM ? filter->demands[index].weight : -INFINITY;
    }
    double stretch = squared(miss / filter->spread) / (variance + 0.02);
    if (stretch > 16) {
        return -INFINITY;
    }
    Blend blend = blend_of(filter, &filter->demands[index]);
    Vec2 own = filter->draws[index];
    double leeway = 7 * sqrt(SETTLED * (squared(own.x) + squared(own.y)));
    double merit = -stretch / 2;
    for (const int *other = filter->open.items; other < filter->open.items + filter->open.count; other++) {
        if (fabs(own.x * filter->draws[*other].y - own.y * filter->draws[*other].x) > leeway) {
            continue;
        }
        const Demand *demand = &filter->demands[*other];
        double shared =
            vec_dot(demand->normal, vec_sub(blend_at(&blend, demand->bodies[0]), blend_at(&blend, demand->bodies[1])));
        if (filter->variance[*other] >= SETTLED && (filter->variance[*other] - SETTLED) * variance < shared * shared) {
            // Half of an axis counts only if its other half is not far off.
            bool whole = demand->twin < 0 || fabs(filter->miss[demand->twin]) < AGREE_MM || *other == index;
            merit += (whole ? 1 : 0.5) * demand_worth(demand, filter->miss[*other] - shared / variance * miss);
        }
    }
    return merit;
}

static double merit_of(const Filter *filter, int index) {
    int twin = filter->demands[index].twin;
    return demand_leader(filter->demands, index) != index
               ? -INFINITY
               : merit_of_one(filter, index) + (twin >= 0 ? merit_of_one(filter, twin) : 0);
}

static void condition(Filter *filter, int index) {
    double variance = filter->variance[index];
    if (variance < SETTLED) {
        return;
    }
    double gain = filter->miss[index] / variance;
    Vec2 pull = {filter->draws[index].x / variance, filter->draws[index].y / variance};
    Blend blend = blend_of(filter, &filter->demands[index]);
    int count = filter->body_count;
    int first = count; // the column is 0 outside these bodies
    int end = 0;
    for (int body = 0; body < count; body++) {
        filter->column[body] = blend_at(&blend, body);
        if (vec_length2(filter->column[body]) > 0) {
            first = end ? first : body;
            end = body + 1;
        }
    }
    for (int body = first; body < end; body++) {
        filter->shifts[body] = vec_step(filter->shifts[body], filter->column[body], gain);
        for (int k = 0; k < 3; k++) {
            double factor = -filter->column[body].at[k] / variance;
            Vec3 *row = filter->covariance + (size_t)(3 * body + k) * count;
            for (int other = first; fabs(factor) > 1e-12 && other < end; other++) {
                row[other] = vec_step(row[other], filter->column[other], factor);
            }
        }
    }
    for (int i = 0; i < filter->open.count; i++) {
        int other = filter->open.items[i];
        double shared = demand_along(&filter->demands[other], filter->column);
        filter->variance[other] -= shared * shared / variance;
        filter->miss[other] -= shared * gain;
        filter->draws[other].x -= shared * pull.x;
        filter->draws[other].y -= shared * pull.y;
    }
}

// Two axes are done with once both of their equations are settled, or one is settled wrongly.
static void drop_settled(Filter *filter) {
    int kept = 0;
    for (int i = 0; i < filter->open.count; i++) {
        int pair[2] = {filter->open.items[i], filter->demands[filter->open.items[i]].twin};
        pair[1] = pair[1] < 0 ? pair[0] : pair[1];
        bool settled[2] = {filter->variance[pair[0]] < SETTLED, filter->variance[pair[1]] < SETTLED};
        bool failed = (settled[0] && fabs(filter->miss[pair[0]]) >= AGREE_MM) ||
                      (settled[1] && fabs(filter->miss[pair[1]]) >= AGREE_MM);
        if (!failed && !(settled[0] && settled[1])) {
            filter->open.items[kept++] = pair[0];
        } else {
            tournament_set(&filter->leader, pair[0], -INFINITY);
        }
    }
    filter->open.count = kept;
}

static void rank_some(void *context, int task) {
    const Filter *filter = context;
    for (int i = task * RANKED_PER_TASK; i < (task + 1) * RANKED_PER_TASK && i < filter->open.count; i++) {
        filter->merit[filter->open.items[i]] = merit_of(filter, filter->open.items[i]);
    }
}

// Merits are worked out again only for the demand that leads, and now and then for all. -1 if none has any.
static int best_open(Filter *filter, bool rank_all) {
    if (rank_all) {
        parallel_for((filter->open.count + RANKED_PER_TASK - 1) / RANKED_PER_TASK, rank_some, filter);
        for (int i = 0; i < filter->open.count; i++) {
            tournament_set(&filter->leader, filter->open.items[i], filter->merit[filter->open.items[i]]);
        }
    }
    for (;;) {
        int best = tournament_winner(&filter->leader);
        if (best < 0 || filter->merit[best] <= 0) {
            return -1;
        }
        if (rank_all) {
            return best;
        }
        double claimed = filter->merit[best];
        filter->merit[best] = merit_of(filter, best);
        tournament_set(&filter->leader, best, filter->merit[best]);
        if (filter->merit[best] >= claimed) {
            return best;
        }
    }
}

static void accept(Filter *filter, int index) {
    condition(filter, index);
    if (filter->demands[index].twin >= 0) {
        condition(filter, filter->demands[index].twin);
    }
    drop_settled(filter);
}

// Leaves out the best choice, and every demand that it would make hold.
static bool pass_over_best(Filter *filter) {
    int best = best_open(filter, true);
    if (best < 0) {
        return false;
    }
    const Demand *chosen = &filter->demands[best];
    int kept = 0;
    for (int i = 0; i < filter->open.count; i++) {
        int index = filter->open.items[i];
        const Demand *first = &filter->demands[demand_leader(filter->demands, index)];
        bool same = (first->twin < 0) == (chosen->twin < 0);
        for (int k = 0; same && k <= (first->twin >= 0); k++) {
            same = vec_distance(vec_scale(first[k].normal, first[k].amount),
                                vec_scale(chosen[k].normal, chosen[k].amount)) < AGREE_MM &&
                   fabs(vec_dot(first[k].normal, chosen[k].normal)) > 0.999;
        }
        if (!same) {
            filter->open.items[kept++] = index;
        } else {
            tournament_set(&filter->leader, index, -INFINITY);
        }
    }
    filter->open.count = kept;
    return true;
}

static Filter filter_create(const Demands *demands, const Vec3 *shifts, int body_count, double spread) {
    int count = demands->count;
    Filter filter = {.demands = demands->items,
                     .body_count = body_count,
                     .shifts = NEW(Vec3, body_count + 1) + 1,
                     .covariance = NEW(Vec3, 3 * (size_t)body_count * body_count),
                     .column = NEW(Vec3, body_count + 1) + 1,
                     .open = {NEW(int, count), count, count},
                     .variance = NEW(double, count),
                     .miss = NEW(double, count),
                     .merit = NEW(double, count),
                     .draws = NEW(Vec2, count),
                     .leader = tournament_create(count),
                     .spread = spread};
    memcpy(filter.shifts, shifts, (size_t)body_count * sizeof(Vec3));
    Vec3 *samples[2] = {NEW(Vec3, body_count + 1), NEW(Vec3, body_count + 1)};
    Random random = {0};
    for (int i = 0; i < 3 * body_count; i++) {
        filter.covariance[(size_t)i * body_count + i / 3].at[i % 3] = 1;
        for (int k = 0; k < 2; k++) { // only the variance matters
            samples[k][1 + i / 3].at[i % 3] = random_between(&random, -sqrt(3), sqrt(3));
        }
    }
    for (int i = 0; i < count; i++) {
        const Demand *demand = &demands->items[i];
        filter.open.items[i] = i;
        filter.variance[i] = (demand->bodies[0] >= 0) + (demand->bodies[1] >= 0);
        filter.miss[i] = demand->amount - demand_along(demand, filter.shifts);
        filter.draws[i] = (Vec2){demand_along(demand, samples[0] + 1), demand_along(demand, samples[1] + 1)};
    }
    free(samples[0]);
    free(samples[1]);
    return filter;
}

static void filter_free(Filter *filter) {
    free(filter->shifts - 1);
    free(filter->covariance);
    free(filter->column - 1);
    free(filter->open.items);
    free(filter->variance);
    free(filter->miss);
    free(filter->merit);
    free(filter->draws);
    tournament_free(&filter->leader);
}

bool demands_meet(const Demands *demands, Vec3 *shifts, int body_count, double spread, int skip) {
    Filter filter = filter_create(demands, shifts, body_count, spread);
    bool enough = true;
    for (int i = 0; enough && i < skip; i++) {
        enough = pass_over_best(&filter);
    }
    for (int stale = 0; enough;) { // how many were accepted since all were ranked
        int best = best_open(&filter, stale == 0);
        if (best < 0 && stale == 0) {
            break;
        }
        if (best >= 0) {
            accept(&filter, best);
        }
        stale = best < 0 || body_count == 1 ? 0 : (stale + 1) % RANK_ALL_EVERY;
    }
    memcpy(shifts, filter.shifts, (size_t)body_count * sizeof(Vec3));
    filter_free(&filter);
    return enough;
}
