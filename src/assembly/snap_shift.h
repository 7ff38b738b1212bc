// The shifts that make the most fits hold at once, for parts that are turned right already.
#pragma once
#include "assembly/fits.h"

// One equation: dot(normal, shift of the first body - shift of the second) = amount.
typedef struct {
    int bodies[2]; // -1 for one that stays
    Vec3 normal;
    double amount;
    double weight;
    double barrier; // what it costs to go past it, for faces that would then pass through each other
    double passage; // how far past they must go to be out of each other again
    int twin;       // the other equation of the same two axes, or -1
} Demand;

typedef ARRAY(Demand) Demands;

#define AGREE_MM 0.025

// Of two axes' equations, the place of the one that speaks for both.
static inline int demand_leader(const Demand *demands, int index) {
    return demands[index].twin == index - 1 && index ? index - 1 : index;
}

// How much of a demand some shifts bring about. Their entry -1 must be 0.
static inline double demand_along(const Demand *demand, const Vec3 *shifts) {
    return vec_dot(demand->normal, vec_sub(shifts[demand->bodies[0]], shifts[demand->bodies[1]]));
}

// `miss` is what is still to go; for faces, a positive one has them in each other.
static inline double demand_worth(const Demand *demand, double miss) {
    return fabs(miss) < AGREE_MM                ? demand->weight
           : miss > 0 && miss < demand->passage ? -demand->barrier * lesser(1, 0.4 + miss)
                                                : 0;
}

// Adds the demands of the fits between two parts. With `solid`, the shared areas are real, and so are barriers.
void demands_add(Demands *demands, const int bodies[2], Placed a, Placed b, const Fits *fits, bool solid);

// `shifts` comes in as where each body is thought to belong, to within about `spread` along each axis, and goes out as
// where it goes. The first `skip` best choices are passed over, which gives other answers; false if there are not so
// many.
bool demands_meet(const Demands *demands, Vec3 *shifts, int body_count, double spread, int skip);
// Improves such `shifts`, given where the bodies were thought to belong.
void demands_anneal(const Demands *demands, const Vec3 *home, Vec3 *shifts, int body_count, double spread);
