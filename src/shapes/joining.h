// Groups the deep shards of one kind of material into connected pieces.
#pragma once
#include "geometry/sweep.h"
#include "shapes/shards.h"

typedef struct {
    const Shards *shards;
    bool missing;
    int *groups;  // of vertices; see base/groups.h
    IntArray rim; // the deep shards along a border of theirs

    Vec3 origin;     // of the tree's frame
    Tree tree;       // over the rim
    int *rim_groups; // as they were when the tree was last labelled
    GroupLabels labels;
} Joining;

// `origin` lies near the shards.
Joining joining_create(const Shards *shards, bool missing, Vec3 origin);
void joining_free(Joining *joining);

static inline bool joining_has(const Joining *joining, const Shard *shard) {
    return shard->deep && shard->missing == joining->missing;
}

// The group whose rim is nearest to the point, or -1 if none is within reach.
int joining_group_near(const Joining *joining, Vec3 point, double reach);
