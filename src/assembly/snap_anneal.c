// The filter never takes a choice back, and in a stack of thin plates one wrong face puts all the rest out. Annealing
// mends that: it slides a body to meet an unmet demand, with some of the bodies that are held to it.
#include "assembly/snap_shift.h"
#include "base/random.h"

enum { MOVES_PER_DEMAND = 24, SMALL_GROUP = 8 };

typedef struct {
    const Demand *demands;
    int demand_count, body_count;
    Buckets ends;     // by body: twice a demand's place, plus the end
    double *misses;   // by demand, at the present shifts
    Vec3 *shifts;     // its entry -1 is 0
    const Vec3 *home; // where each body is thought to belong
    double spread;
    Random random;
    IntArray group;
    int *mark, move; // a body is in the group if its mark is the move's number
} Annealer;

static double miss_of(const Annealer *annealer, const Demand *demand) {
    return annealer->misses[demand - annealer->demands];
}

static void update_miss(Annealer *annealer, int index) {
    const Demand *demand = &annealer->demands[index];
    annealer->misses[index] = demand->amount - demand_along(demand, annealer->shifts);
}

// What the demand gains when one of its ends takes the step. The first equation of two axes speaks for both.
static inline double change_of(const Annealer *annealer, int end, Vec3 step) {
    const Demand *demand = &annealer->demands[end / 2];
    const double *miss = &annealer->misses[end / 2];
    double sign = end % 2 ? -1 : 1;
    double along = sign * vec_dot(demand->normal, step);
    if (demand->twin < 0) {
        return fabs(along) < 1e-3 ? 0 : demand_worth(demand, miss[0] - along) - demand_worth(demand, miss[0]);
    }
    bool met = fabs(miss[0]) < AGREE_MM && fabs(miss[1]) < AGREE_MM;
    bool will_be =
        fabs(miss[0] - along) < AGREE_MM && fabs(miss[1] - sign * vec_dot(demand[1].normal, step)) < AGREE_MM;
    return 2 * demand->weight * (will_be - met);
}

static bool in_group(const Annealer *annealer, int body) { return body >= 0 && annealer->mark[body] == annealer->move; }

// Takes along the bodies whose demands the step would break, each with a chance that grows with the loss. False if they
// are more than `most`.
static bool gather(Annealer *annealer, int seed, int stays, Vec3 step, double grip, int most) {
    annealer->mark[seed] = ++annealer->move;
    annealer->group.count = 0;
    PUSH(annealer->group, seed);
    for (int at = 0; at < annealer->group.count; at++) {
        if (annealer->group.count > most) {
            return false;
        }
        int body = annealer->group.items[at];
        for (const int *end = buckets_at(&annealer->ends, body); end < buckets_at(&annealer->ends, body + 1); end++) {
            const Demand *demand = &annealer->demands[*end / 2];
            int other = demand->bodies[!(*end % 2)];
            if (other < 0 || other == stays || in_group(annealer, other)) {
                continue;
            }
            double loss = -change_of(annealer, *end, step);
            if (loss > 0 && random_between(&annealer->random, 0, 1 + grip * loss) > 1) {
                annealer->mark[other] = annealer->move;
                PUSH(annealer->group, other);
            }
        }
    }
    return true;
}

static double gain_of(const Annealer *annealer, Vec3 step) {
    double gain = 0;
    for (const int *body = annealer->group.items; body < annealer->group.items + annealer->group.count; body++) {
        Vec3 away = vec_sub(annealer->shifts[*body], annealer->home[*body]);
        gain += (vec_length2(away) - vec_length2(vec_add(away, step))) / (2 * squared(annealer->spread));
        for (const int *end = buckets_at(&annealer->ends, *body); end < buckets_at(&annealer->ends, *body + 1); end++) {
            const Demand *demand = &annealer->demands[*end / 2];
            gain += in_group(annealer, demand->bodies[!(*end % 2)]) ? 0 : change_of(annealer, *end, step);
        }
    }
    return gain;
}

// Returns the gain, or 0 if the move was turned down.
static double try_move(Annealer *annealer, double heat) {
    static const double grips[] = {0.1, 1, 10, 1000};
    int index = random_below(&annealer->random, annealer->demand_count);
    const Demand *demand = &annealer->demands[demand_leader(annealer->demands, index)];
    int end = demand->bodies[0] < 0 || (demand->bodies[1] >= 0 && random_below(&annealer->random, 2));
    int seed = demand->bodies[end];
    Vec3 step = vec_scale(demand->normal, miss_of(annealer, demand));
    step = vec_scale(demand->twin < 0 ? step : vec_step(step, demand[1].normal, miss_of(annealer, demand + 1)),
                     end ? -1 : 1);
    bool met = vec_length(step) < AGREE_MM;
    if (met) { // instead, let all that is held this way drift home
        step =
            vec_scale(demand->normal, vec_dot(demand->normal, vec_sub(annealer->home[seed], annealer->shifts[seed])));
    }
    // Large groups cost the most and seldom gain, so only one move in eight may take one.
    int most = random_below(&annealer->random, 8) ? SMALL_GROUP : annealer->body_count;
    if (vec_length(step) > 5 * annealer->spread ||
        !gather(annealer, seed, met ? -1 : demand->bodies[!end], step,
                grips[random_below(&annealer->random, COUNT_OF(grips))], most)) {
        return 0;
    }
    if (met) {
        double pull = 0;
        for (const int *body = annealer->group.items; body < annealer->group.items + annealer->group.count; body++) {
            pull += vec_dot(demand->normal, vec_sub(annealer->home[*body], annealer->shifts[*body]));
        }
        step = vec_scale(demand->normal, pull / annealer->group.count);
    }
    double gain = gain_of(annealer, step);
    if (gain <= heat * log(random_between(&annealer->random, 1e-12, 1))) {
        return 0;
    }
    for (const int *body = annealer->group.items; body < annealer->group.items + annealer->group.count; body++) {
        annealer->shifts[*body] = vec_add(annealer->shifts[*body], step);
        for (const int *own = buckets_at(&annealer->ends, *body); own < buckets_at(&annealer->ends, *body + 1); own++) {
            update_miss(annealer, *own / 2);
            update_miss(annealer, *own / 2 + (annealer->demands[*own / 2].twin >= 0));
        }
    }
    return gain;
}

void demands_anneal(const Demands *demands, const Vec3 *home, Vec3 *shifts, int body_count, double spread) {
    int *keys = NEW(int, 2 * demands->count);
    for (int i = 0; i < 2 * demands->count; i++) {
        keys[i] = demand_leader(demands->items, i / 2) == i / 2 ? demands->items[i / 2].bodies[i % 2] : -1;
    }
    size_t bytes = (size_t)body_count * sizeof(Vec3);
    Vec3 *padded = NEW(Vec3, body_count + 1);
    Annealer annealer = {demands->items,
                         demands->count,
                         body_count,
                         buckets_create(keys, 2 * demands->count, body_count),
                         NEW(double, demands->count),
                         memcpy(padded + 1, shifts, bytes),
                         home,
                         spread,
                         .mark = NEW(int, body_count)};
    for (int i = 0; i < demands->count; i++) {
        update_miss(&annealer, i);
    }
    int moves = MOVES_PER_DEMAND * demands->count;
    const double first_heat = 1.5; // about what a small face is worth
    double ahead = 0;              // of the best so far, which is in `shifts`
    for (int move = 0; move < moves; move++) {
        ahead += try_move(&annealer, first_heat * greater(0, 1 - 1.25 * move / moves));
        if (ahead > 1e-9) {
            ahead = 0;
            memcpy(shifts, annealer.shifts, bytes);
        }
    }
    // Annealing takes a near miss for a fit, which a mate does not.
    memcpy(annealer.shifts, shifts, bytes);
    Demands met = {0};
    bool exact = true;
    for (int i = 0; i < demands->count; i += 1 + (demands->items[i].twin >= 0)) {
        int last = i + (demands->items[i].twin >= 0);
        update_miss(&annealer, i);
        update_miss(&annealer, last);
        double miss = greater(fabs(annealer.misses[i]), fabs(annealer.misses[last]));
        for (int k = i; miss < AGREE_MM && k <= last; k++) {
            Demand demand = demands->items[k];
            demand.twin = last > i ? met.count + demand.twin - k : -1;
            PUSH(met, demand);
            exact = exact && miss < FIT_EXACT.plane / 2;
        }
    }
    if (!exact) {
        demands_meet(&met, shifts, body_count, 4 * AGREE_MM, 0);
    }
    free(met.items);
    free(annealer.group.items);
    free(annealer.mark);
    free(annealer.misses);
    buckets_free(&annealer.ends);
    free(padded);
    free(keys);
}
