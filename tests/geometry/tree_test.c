#include "geometry/cloud.h"
#include "tests/support/test.h"

enum { SOME_BOXES = 2000, MOST_BOXES = 30000 }; // the most are divided on several threads

static Box box_at(const void *boxes, int item, float *slack) {
    *slack = 0;
    return ((const Box *)boxes)[item];
}

static void mark(void *visits, int item) { ((int *)visits)[item]++; }

// Returns how many were offered.
static int assert_finds_all_near(const Box *boxes, int count, Random *random) {
    Tree tree = tree_build(boxes, count, box_at);
    int offered = 0;
    for (int round = 0; round < 20; round++) {
        int visits[MOST_BOXES] = {0};
        Box probe = box_grown(boxes[random_below(random, count)], 1);
        tree_visit_near(&tree, probe, &(double){3}, mark, visits);
        for (int i = 0; i < count; i++) {
            assert_in_range(visits[i], box_distance(probe, boxes[i]) <= 3, 1);
            offered += visits[i];
        }
    }
    tree_free(&tree);
    return offered / 20;
}

TEST(every_near_box_is_offered_once_and_few_far_ones) {
    static Box boxes[MOST_BOXES];
    const int counts[] = {1, 7, 8, 9, 64, 65, SOME_BOXES, MOST_BOXES};
    Random random = {1};
    for (int i = 0; i < MOST_BOXES; i++) {
        Vec3 low = random_point(&random, 100);
        boxes[i] = (Box){low, vec_add(low, vec_abs(random_point(&random, 6)))};
    }
    for (int i = 0; i < COUNT_OF(counts); i++) {
        assert_in_range(assert_finds_all_near(boxes, counts[i], &random), 1, 100 + counts[i] / 200);
    }
}

TEST(equal_boxes_and_boxes_of_wildly_different_sizes_make_a_sound_tree) {
    static Box boxes[SOME_BOXES];
    Random random = {2};
    assert_int_equal(assert_finds_all_near(boxes, SOME_BOXES, &random), SOME_BOXES);
    for (int i = 0; i < SOME_BOXES; i++) {
        boxes[i].low.x = boxes[i].high.x = pow(1.02, i) * 1e-8;
    }
    assert_finds_all_near(boxes, SOME_BOXES, &random);
}

TEST(a_cloud_finds_the_nearest_of_its_samples) {
    Random random = {3};
    Cloud cloud = cloud_sample(moved(tripod_mesh(), shift(500, 0, 0)), 300, 7);
    Rigid motion = rigid_compose(shift(500, 0, 0), random_motion(&random, 5));
    Cloud from = cloud_sample(ball_mesh(30, 16), 50, 8);
    Rigid motions[] = {motion, rigid_compose(shift(3, -2, 1), motion), shift(-4000, 0, 0)};
    CloudDistances distances = cloud_distances_create(&from);
    for (int used = 1; used <= COUNT_OF(motions); used++) {
        cloud_lower_distances(&distances, &cloud, motions[used - 1]);
        double sum = 0;
        double furthest = 0;
        for (int i = 0; i < from.count; i++) {
            double least = INFINITY;
            for (int k = 0; k < used * cloud.count; k++) {
                least =
                    lesser(least, vec_distance(cloud.points[k / used], rigid_apply(motions[k % used], from.points[i])));
            }
            sum += least;
            furthest = greater(furthest, least);
        }
        assert_near(cloud_mean_distance(&distances), sum / from.count, 1e-5);
        assert_near(distances.furthest, furthest, 1e-4);
    }
    cloud_distances_free(&distances);
    cloud_free(&from);
    cloud_free(&cloud);
}
