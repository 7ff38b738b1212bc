// A prediction beside its truth: which components may stand for which, and which do.
#pragma once
#include "assembly/assembly.h"
#include "base/buckets.h"

#define NEAR_MM 10.0 // the paper's thresholds
#define NEAR_ANGLE (10 * DEGREE)

enum { PREDICTED, TRUE_SIDE };

// A component, as a placed copy of the one part that stands for its shape.
typedef struct {
    int shape;
    Part *part;
    Rigid pose;
    Vec3 position; // its origin, or in an aligned matching its centroid
    int partner;   // on the other side, or -1
} Instance;

typedef struct {
    bool aligned; // twin parts are one shape, and symmetric poses one pose
    const Assembly *assemblies[2];
    Instance *instances[2];
    int counts[2];
    int shape_count;
    Buckets by_shape[2];
    Rigid motion;   // that the prediction was given
    bool cut_short; // some components were matched greedily
    const Job *job;
} Matching;

// Nothing is matched yet.
MUST_USE bool matching_create(const Assembly *prediction, const Assembly *truth, bool aligned, Job *job,
                              Matching *matching, Error *err);
void matching_free(Matching *matching);

// Moves the whole prediction from where it was given.
void matching_move(Matching *matching, Rigid motion);
// Within each shape, by the least total distance, with 0.001 mm for each radian to settle ties.
void matching_assign(Matching *matching);

// The predicted pose, or in an aligned matching the one that looks the same and is nearest to the true one.
Rigid matching_equivalent_pose(const Matching *matching, const Instance *predicted, const Instance *truth);
double matching_turn(const Matching *matching, const Instance *predicted, const Instance *truth);
