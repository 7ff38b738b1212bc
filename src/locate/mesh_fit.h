// Judges poses of parts against the reference. Each point of a part that is really there lies on the reference's
// surface, or inside it where a union has removed the face; none lies in free space.
#pragma once
#include "locate/mesh_skin.h"

typedef struct {
    Skin reference;
    Skin *parts; // by library entry; one that repeats an earlier one has no samples
    int part_count;
} Skins;

// Motions are from a part's skin to the reference's.
typedef struct {
    int part;
    Rigid motion;
} Pose;

typedef ARRAY(Pose) Poses;

typedef struct {
    Pose pose;
    Box box;
    IntArray hidden;        // the part's samples that lie inside the reference, of those that go by area
    IntArray claims;        // the reference's samples that lie on it
    double claimed_area;    // of those,
    double residual_area;   // and of them, a share that grows with their distance from it
    double stray_share;     // of its samples, those in free space
    double wrong_arc_share; // of the reference's arcs on it, by length, those for which it has another radius
    bool whole;             // all of it shows
} Candidate;

typedef ARRAY(Candidate) Candidates;

void candidate_free(Candidate *candidate);

typedef struct {
    Pose pose;
    double play;    // how far it may be off, in mm
    double promise; // about the area that it would explain; 0 until a glance has been taken to its end, and if that
                    // refutes it
    bool whole;     // so far
} Guess;

// The guesses at one place in the reference, for one thread. Set `skins`, and zero the rest.
typedef struct {
    const Skins *skins;
    const int *unexplained; // how many samples are, by the reference's patch; NULL to count all alike
    ARRAY(Guess) guesses;
    Candidates found;
    bool only_whole; // the other guesses are not followed up
    bool settled;    // one of them shows whole
    long work;       // in queries of a surface
} Trial;

// Keeps the pose as a guess. Returns whether a glance shows an exact fit.
bool trial_offer(Trial *trial, Pose pose, double play);
// Examines the most promising guesses, adds those that hold to `found`, and frees them all.
void trial_decide(Trial *trial);

static inline double skins_tolerance(const Skins *skins, int part) {
    return skins->parts[part].tolerance + 2 * skins->reference.solid->grain;
}

// Whether the surface of `a` lies on that of `b`, as it does for twins and for the turns of a symmetric part.
bool poses_coincide(const Skins *skins, Pose a, Pose b, long *work);
