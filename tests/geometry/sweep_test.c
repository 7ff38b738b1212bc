#include "geometry/sweep.h"
#include "tests/support/test.h"

static const double REACH = 0.3;

typedef struct {
    const Mesh *mesh;
    const int *body;
    int faces, near_pairs, pairs_within_a_body;
} Tally;

static void check_face(void *context, int face, const IntArray *near) {
    Tally *tally = context;
    bool *offered = NEW(bool, tally->mesh->faces.count);
    for (int i = 0; i < near->count; i++) {
        offered[near->items[i]] = true;
        tally->pairs_within_a_body += tally->body[near->items[i]] == tally->body[face];
    }
    Triangle own = mesh_triangle(tally->mesh, face);
    for (int other = 0; other < tally->mesh->faces.count; other++) {
        Triangle t = mesh_triangle(tally->mesh, other);
        Vec3 points[2];
        if (tally->body[other] != tally->body[face] && triangles_distance(&own, &t, points) <= REACH) {
            assert_true(offered[other]);
            tally->near_pairs++;
        }
    }
    tally->faces++;
    free(offered);
}

static Tally swept(const Surface *surface, const int *body, const int *labels) {
    Tally tally = {surface->mesh, body};
    for (int run = 0; run < sweep_run_count(surface); run++) {
        sweep_run((PairWalk){surface, surface, rigid_identity(), REACH, .labels = labels}, run, check_face, &tally);
    }
    return tally;
}

TEST(each_face_comes_once_with_all_that_are_near_it_and_labels_spare_its_own_body) {
    const Mesh *ball = ball_mesh(5, 20);
    const Mesh *both = joined(ball, moved(ball, shift(8, 1, 0)));
    int *body = NEW(int, both->faces.count);
    for (int f = 0; f < both->faces.count; f++) {
        body[f] = f >= ball->faces.count;
    }
    Surface surface = surface_create(both, NULL, NULL);
    GroupLabels labels = sweep_labels(&surface.tree, body);
    Tally plain = swept(&surface, body, NULL);
    Tally labelled = swept(&surface, body, labels.of_child);
    assert_int_equal(labelled.faces, both->faces.count);
    assert_true(labelled.near_pairs > 0);
    assert_true(labelled.pairs_within_a_body < plain.pairs_within_a_body / 2);
    free(labels.storage);
    surface_free(&surface);
    free(body);
}
