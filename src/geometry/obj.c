#include "base/digits.h"
#include "geometry/mesh_file.h"
#include "geometry/mesh_limits.h"
#include "geometry/pieces.h"
#include "geometry/scanner.h"

// A piece keeps its `v` lines unwelded. Each `f` line goes into its polygons as the line's offset in the piece, the
// number of corners, and the corners. A corner counts from 0 in the file; a relative one counts in the piece, less
// RELATIVE. Faces are made last, since one may come before the vertices that it uses.
enum { POLYGON_HEAD = 2, RELATIVE = 1 << 30, MOST_VERTICES = 1 << 29 };

static bool read_face(Piece *piece, const char *start, Error *err) {
    IntArray *polygons = &piece->polygons;
    const char *at = piece->at;
    int head = polygons->count;
    PUSH(*polygons, (int)(at - start));
    PUSH(*polygons, 0);
    for (scanner_skip_space(&at); in_word(*at) && *at != '#'; scanner_skip_space(&at)) {
        const char *word = at;
        bool relative = *at == '-';
        long number = 0;
        for (at += relative || *at == '+'; is_digit(*at) && number < MOST_VERTICES; at++) {
            number = 10 * number + *at - '0';
        }
        if (!number || number >= MOST_VERTICES || (in_word(*at) && *at != '/' && *at != '#')) {
            piece->at = word;
            Word shown = scanner_word(&word);
            return error_set(err, "\"%.*s\" is not a vertex number; they count from 1", WORD_SHOWN(shown));
        }
        if (!corners_fit(polygons->count - head - POLYGON_HEAD + 1, err)) {
            return false;
        }
        PUSH(*polygons, (int)(relative ? piece->builder.mesh.vertices.count - number - RELATIVE : number - 1));
        while (in_word(*at) && *at != '#') {
            at++;
        }
    }
    int count = polygons->items[head + 1] = polygons->count - head - POLYGON_HEAD;
    piece->triangles += count - 2;
    piece->at = at;
    return count >= 3 || error_set(err, "a face needs 3 vertices, and this has %d", count);
}

// Three positive numbers, a space before each, as nearly every exporter writes a face.
static inline bool read_usual_face(Piece *piece, const char *start) {
    const char *at = piece->at + 1;
    int polygon[POLYGON_HEAD + 3] = {(int)(at - start), 3};
    for (int k = 0; k < 3; k++) {
        const char *word = at + 1;
        unsigned number = 0;
        if (*at != ' ') {
            return false;
        }
        for (at++; is_digit(*at); at++) {
            number = 10 * number + (unsigned)(*at - '0');
        }
        if (!number || at - word > 8) {
            return false;
        }
        polygon[POLYGON_HEAD + k] = (int)number - 1;
        for (bool more = *at == '/'; more && (is_digit(*at) || *at == '/');) {
            at++;
        }
    }
    if (!ends_line(*at)) {
        return false;
    }
    RESERVE(piece->polygons, piece->polygons.count + COUNT_OF(polygon));
    memcpy(piece->polygons.items + piece->polygons.count, polygon, sizeof polygon);
    piece->polygons.count += COUNT_OF(polygon);
    piece->triangles++;
    piece->at = at;
    return true;
}

static bool read_line(Piece *piece, const char *start, Error *err) {
    Word word = scanner_word(&piece->at);
    if (word_is(word, "v")) {
        Points *points = &piece->builder.mesh.vertices;
        RESERVE(*points, points->count + 1);
        return scanner_point(&piece->at, &points->items[points->count++], err);
    }
    if (word_is(word, "f")) {
        return read_face(piece, start, err);
    }
    return !word_is(word, "surf") ||
           error_set(err, "free-form surfaces are not read; export the part as a polygon mesh");
}

static bool read_piece(const Text *content, Piece *piece, Error *err) {
    const char *start = piece->at;
    if (!scanner_check(&piece->at, piece->end, err)) {
        return false;
    }
    RESERVE(piece->builder.mesh.vertices, (int)((piece->end - start) / 24));
    RESERVE(piece->polygons, (int)((piece->end - start) / 4));
    for (; piece->at < piece->end; scanner_next_line(&piece->at)) {
        if ((!(*piece->at == 'f' && read_usual_face(piece, start)) && !read_line(piece, start, err)) ||
            !triangles_fit(piece->triangles, err)) {
            return false;
        }
    }
    piece->at = start;
    return true;
}

static bool make_faces(const Text *content, const Piece *piece, int vertices_before, const IntArray *welded, Mesh *mesh,
                       Error *err) {
    const int *end = piece->polygons.items + piece->polygons.count;
    for (int *polygon = piece->polygons.items; polygon < end; polygon += POLYGON_HEAD + polygon[1]) {
        int *corners = polygon + POLYGON_HEAD;
        for (int k = 0; k < polygon[1]; k++) {
            int vertex = corners[k] < 0 ? corners[k] + RELATIVE + vertices_before : corners[k];
            if (vertex < 0 || vertex >= welded->count) {
                error_set(err,
                          vertex < 0 ? "a negative vertex number reaches before the first vertex"
                                     : "no vertex %d; the file has %d",
                          vertex + 1, welded->count);
                return scanner_blame_line(content, piece->at + polygon[0], err);
            }
            corners[k] = welded->items[vertex];
        }
        if (polygon[1] == 3) {
            mesh_add_face(mesh, (Face){{corners[0], corners[1], corners[2]}});
        } else {
            mesh_add_polygon(mesh, corners, polygon[1]);
        }
    }
    return true;
}

static bool any_line(const char *line) { return true; }

bool obj_parse(const Text *content, MeshBuilder *builder, Error *err) {
    Pieces pieces = pieces_of_text(content, any_line);
    const Piece *faulty = pieces_read(&pieces, content, read_piece, err);
    bool ok = !faulty || scanner_blame_line(content, faulty->at, err);
    int faces = 0;
    for (int i = 0; i < pieces.count; i++) {
        faces += pieces.items[i].triangles;
    }
    ok = ok && triangles_fit(faces, err);
    IntArray welded = ok ? pieces_weld(&pieces, faces, builder) : (IntArray){0};
    for (int i = 0, vertices = 0; ok && i < pieces.count; i++) {
        ok = make_faces(content, &pieces.items[i], vertices, &welded, &builder->mesh, err);
        vertices += pieces.items[i].builder.mesh.vertices.count;
    }
    free(welded.items);
    pieces_free(&pieces);
    return ok;
}

static void append_vertex(Text *file, Vec3 p) {
    char line[4 * DIGITS_BYTES] = "v";
    char *end = line + 1;
    for (int k = 0; k < 3; k++) {
        *end++ = ' ';
        end = digits_of_real(end, p.at[k] + 0.0, 10); // turns -0 into 0
    }
    *end++ = '\n';
    text_append(file, line, (size_t)(end - line));
}

static void append_face(Text *file, Face face, unsigned long first) {
    char line[4 * DIGITS_BYTES] = "f";
    char *end = line + 1;
    for (int k = 0; k < 3; k++) {
        *end++ = ' ';
        end = digits_of_count(end, first + (unsigned long)face.vertex[k]);
    }
    *end++ = '\n';
    text_append(file, line, (size_t)(end - line));
}

void obj_append(Text *file, const Mesh *mesh, Rigid pose, int vertices_before) {
    for (int v = 0; v < mesh->vertices.count; v++) {
        append_vertex(file, rigid_apply(pose, mesh->vertices.items[v]));
    }
    for (int f = 0; f < mesh->faces.count; f++) {
        append_face(file, mesh->faces.items[f], vertices_before + 1UL);
    }
}

Text obj_format(const Mesh *mesh) {
    Text file = {0};
    obj_append(&file, mesh, rigid_identity(), 0);
    return file;
}
