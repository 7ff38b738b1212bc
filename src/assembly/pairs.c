#include "assembly/pairs.h"

#include <pthread.h>

enum { KEPT_AT_LEAST = 8192 };

typedef enum { ASK_OVERLAP, ASK_GAP, ASK_FIX, ASK_CAUSE, ASK_STATUS } Question;

typedef struct {
    uint64_t parts[2];
    Vec3 x_axis, z_axis, translation; // of the first part in the second one's frame, rounded
    double tolerance;
    uint64_t question;
} Key;

typedef struct {
    Key key;
    union {
        Overlap overlap;
        Cause cause;
        struct {
            Gap gap;
            double limit;
        };
        struct {
            Vec3 shift;
            bool fixable;
        };
    };
} Entry;

struct PairCache {
    pthread_mutex_t lock;
    ARRAY(Entry) entries;
    int *slots; // an open hash table of places plus one
    int slot_count;
};

static int *slot_of(const PairCache *cache, const Key *key) {
    for (uint64_t at = hash_bytes(key, sizeof *key);; at++) {
        int *slot = &cache->slots[at & ((uint64_t)cache->slot_count - 1)];
        // A key has no padding, no NaN and no -0.
        // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c)
        if (!*slot || memcmp(&cache->entries.items[*slot - 1].key, key, sizeof *key) == 0) {
            return slot;
        }
    }
}

static void rebuild_slots(PairCache *cache, int entries) {
    for (cache->slot_count = 1024; cache->slot_count < 4 * entries;) {
        cache->slot_count *= 2;
    }
    free(cache->slots);
    cache->slots = NEW(int, cache->slot_count);
    for (int i = 0; i < cache->entries.count; i++) {
        *slot_of(cache, &cache->entries.items[i].key) = i + 1;
    }
}

PairCache *pair_cache_create(void) {
    PairCache *cache = NEW(PairCache, 1);
    pthread_mutex_init(&cache->lock, NULL);
    rebuild_slots(cache, 0);
    return cache;
}

void pair_cache_destroy(PairCache *cache) {
    free(cache->entries.items);
    free(cache->slots);
    free(cache);
}

void pair_cache_expect(PairCache *cache, int pairs) {
    if (cache->entries.count > KEPT_AT_LEAST + 8L * pairs) {
        cache->entries.count = 0;
        rebuild_slots(cache, pairs);
    }
}

static bool recall(PairCache *cache, Entry *entry) {
    pthread_mutex_lock(&cache->lock);
    int slot = *slot_of(cache, &entry->key);
    if (slot) {
        *entry = cache->entries.items[slot - 1];
    }
    pthread_mutex_unlock(&cache->lock);
    return slot != 0;
}

static void keep(PairCache *cache, const Entry *entry) {
    pthread_mutex_lock(&cache->lock);
    if (2 * cache->entries.count >= cache->slot_count) {
        rebuild_slots(cache, cache->entries.count);
    }
    int *slot = slot_of(cache, &entry->key);
    if (*slot) {
        cache->entries.items[*slot - 1] = *entry;
    } else {
        PUSH(cache->entries, *entry);
        *slot = cache->entries.count;
    }
    pthread_mutex_unlock(&cache->lock);
}

// Coarse enough to hide the rounding of poses, and far too fine to change an answer.
static Vec3 snapped(Vec3 v, double steps) {
    const double shifter = 0x1.8p52; // adding it rounds to a whole number, and turns -0 into 0
    for (int k = 0; k < 3; k++) {
        v.at[k] = (v.at[k] * steps + shifter - shifter) / steps;
    }
    return v;
}

static Key key_for(Placed first, Placed second, double tolerance, Question question) {
    Rigid relative = rigid_relative(first.pose, second.pose);
    return (Key){{part_identity(first.part), part_identity(second.part)},
                 snapped(mat_column(relative.rotation, 0), 0x1p32),
                 snapped(mat_column(relative.rotation, 2), 0x1p32),
                 snapped(relative.translation, 0x1p24),
                 tolerance + 0.0,
                 question};
}

// A pair in its standard order.
typedef struct {
    Placed first, second;
    bool swapped;
    Entry entry;
} Query;

static Query query_for(Placed a, Placed b, double tolerance, Question question) {
    Query query = {a, b, part_identity(a.part) > part_identity(b.part)};
    if (part_identity(a.part) == part_identity(b.part)) {
        Key forward = key_for(a, b, 0, ASK_OVERLAP);
        Key backward = key_for(b, a, 0, ASK_OVERLAP);
        query.swapped = hash_bytes(&forward, sizeof forward) > hash_bytes(&backward, sizeof backward);
    }
    if (query.swapped) {
        SWAP(query.first, query.second);
    }
    query.entry.key = key_for(query.first, query.second, tolerance, question);
    return query;
}

static Rigid motion_of(const Key *key) {
    return (Rigid){mat_transpose(rotation_frame(vec_unit(key->z_axis), key->x_axis)), key->translation};
}

// For the pair of any query, in its order.
static Overlap overlap_in_order(PairCache *cache, Query query) {
    Entry *entry = &query.entry;
    entry->key.question = ASK_OVERLAP;
    if (!recall(cache, entry)) {
        const Solid *first = part_solid(query.first.part);
        const Solid *second = part_solid(query.second.part);
        entry->overlap =
            overlap_of(first, second, motion_of(&entry->key), overlap_tolerance(first, second, entry->key.tolerance));
        keep(cache, entry);
    }
    return entry->overlap;
}

Overlap pair_overlap(PairCache *cache, Placed a, Placed b, double tolerance) {
    Query query = query_for(a, b, tolerance, ASK_OVERLAP);
    Overlap overlap = overlap_in_order(cache, query);
    overlap.point = rigid_apply(query.second.pose, overlap.point);
    overlap.escape = vec_scale(mat_apply(query.second.pose.rotation, overlap.escape), query.swapped ? -1 : 1);
    return overlap;
}

PairStatus pair_status(PairCache *cache, Placed a, Placed b) {
    Query query = query_for(a, b, -1, ASK_OVERLAP);
    Entry *entry = &query.entry;
    if (recall(cache, entry)) {
        return entry->overlap.status;
    }
    entry->key.question = ASK_STATUS;
    if (!recall(cache, entry)) {
        const Solid *first = part_solid(query.first.part);
        const Solid *second = part_solid(query.second.part);
        Rigid motion = motion_of(&entry->key);
        double tolerance = overlap_tolerance(first, second, -1);
        entry->overlap = (Overlap){!solids_meet(first, second, motion, tolerance)          ? PAIR_CLEAR
                                   : overlap_is_conflict(first, second, motion, tolerance) ? PAIR_CONFLICT
                                                                                           : PAIR_CONTACT};
        // Only a conflict has more to it than its status.
        entry->key.question = entry->overlap.status == PAIR_CONFLICT ? ASK_STATUS : ASK_OVERLAP;
        keep(cache, entry);
    }
    return entry->overlap.status;
}

Gap pair_gap(PairCache *cache, Placed a, Placed b, double limit) {
    Query query = query_for(a, b, 0, ASK_GAP);
    Entry *entry = &query.entry;
    if (!recall(cache, entry) || (entry->gap.distance == INFINITY && entry->limit < limit)) {
        entry->gap =
            solids_gap(part_solid(query.first.part), part_solid(query.second.part), motion_of(&entry->key), limit);
        entry->limit = limit;
        keep(cache, entry);
    }
    return (Gap){entry->gap.distance <= limit ? entry->gap.distance : INFINITY,
                 {rigid_apply(query.second.pose, entry->gap.points[query.swapped]),
                  rigid_apply(query.second.pose, entry->gap.points[!query.swapped])}};
}

Cause pair_cause(PairCache *cache, Placed a, Placed b, double tolerance) {
    Query query = query_for(a, b, tolerance, ASK_CAUSE);
    if (!recall(cache, &query.entry)) {
        Overlap overlap = overlap_in_order(cache, query);
        query.entry.cause = overlap_cause(part_solid(query.first.part), part_solid(query.second.part),
                                          motion_of(&query.entry.key), &overlap);
        keep(cache, &query.entry);
    }
    return query.entry.cause;
}

bool pair_fix(PairCache *cache, Placed a, Placed b, double tolerance, Vec3 *shift) {
    Query query = query_for(a, b, tolerance, ASK_FIX);
    Entry *entry = &query.entry;
    if (!recall(cache, entry)) {
        Overlap overlap = overlap_in_order(cache, query);
        const Solid *first = part_solid(query.first.part);
        const Solid *second = part_solid(query.second.part);
        entry->fixable = overlap_fix(first, second, motion_of(&entry->key), overlap_tolerance(first, second, tolerance),
                                     &overlap, &entry->shift);
        keep(cache, entry);
    }
    *shift = vec_scale(mat_apply(query.second.pose.rotation, entry->shift), query.swapped ? -1 : 1);
    return entry->fixable;
}
