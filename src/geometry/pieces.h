// A mesh file cut into pieces, which are read side by side and then welded in order. The cuts depend on the file alone.
#pragma once
#include "base/text.h"
#include "geometry/mesh.h"

typedef struct {
    const char *at, *end; // reading moves `at`, and leaves it at a fault
    MeshBuilder builder;
    IntArray polygons; // for a format whose faces may use other pieces' vertices
    int triangles;     // that those make
    Error *fault;      // NULL if there is none
} Piece;

typedef ARRAY(Piece) Pieces;

// Of whole records.
Pieces pieces_of_records(const char *start, size_t count, size_t record_bytes);
// Each after the first starts at a line that `may_start` accepts. A byte-order mark is left out.
Pieces pieces_of_text(const Text *content, bool (*may_start)(const char *line));

typedef bool (*PieceReader)(const Text *content, Piece *piece, Error *err);

// Returns the first piece that has a fault, with `err` set, or NULL.
const Piece *pieces_read(Pieces *pieces, const Text *content, PieceReader read, Error *err);
// Adds the pieces' vertices and faces to an empty builder. Returns the builder's vertex for each of theirs, in order.
IntArray pieces_weld(const Pieces *pieces, int more_faces, MeshBuilder *builder);
void pieces_free(Pieces *pieces);
