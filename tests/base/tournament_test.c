#include "base/tournament.h"
#include "tests/support/test.h"

TEST(the_winner_is_the_first_of_the_greatest) {
    enum { COUNT = 11 };
    Random random = {1};
    Tournament tournament = tournament_create(COUNT);
    assert_int_equal(tournament_winner(&tournament), -1);
    int keys[COUNT] = {0}; // 0 for no entry
    for (int round = 0; round < 500; round++) {
        int changed = random_below(&random, COUNT);
        keys[changed] = random_below(&random, 5);
        tournament_set(&tournament, changed, keys[changed] ? (double)keys[changed] : -INFINITY);
        int first = -1;
        for (int i = 0; i < COUNT; i++) {
            first = keys[i] > (first < 0 ? 0 : keys[first]) ? i : first;
        }
        assert_int_equal(tournament_winner(&tournament), first);
    }
    tournament_free(&tournament);
}
