// The surfaces of the material that only one of two solids has.
#pragma once
#include "shapes/shape.h"

typedef struct {
    Face face;    // wound outward from that material
    float reach;  // how wide a gap may part it from the next of its lump, where thin films were left out
    bool side;    // whose surface it is of
    bool missing; // only the reference has the material; else only the candidate
    bool deep;    // further from the other surface than the tolerance and the facets explain, or back to back with it
    bool touches; // the latter
} Shard;

// Shards of one surface share their vertices, except along some cuts.
typedef struct {
    Points vertices; // in the frame of the report; some are unused
    ARRAY(Shard) list;
} Shards;

// Both must have an inside. Faces that lie on each other give none.
Shards shards_find(const Pairing *pairing);
void shards_free(Shards *shards);

static inline Triangle shard_triangle(const Shards *shards, const Shard *shard) {
    const Vec3 *points = shards->vertices.items;
    return (Triangle){{points[shard->face.vertex[0]], points[shard->face.vertex[1]], points[shard->face.vertex[2]]}};
}

// Whether a deep shard is too deep even for an uneven mesh. A lump needs one such.
bool shard_is_sure(const Pairing *pairing, const Shards *shards, const Shard *shard);
