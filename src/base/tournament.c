#include "base/tournament.h"

#include "base/memory.h"

#include <math.h>

Tournament tournament_create(int count) {
    int size = 1;
    while (size < count) {
        size *= 2;
    }
    Tournament tournament = {NEW_UNSET(double, size), NEW(int, 2 * size), size};
    for (int i = 0; i < size; i++) {
        tournament.keys[i] = -INFINITY;
        tournament.winners[size + i] = i;
    }
    for (int node = size - 1; node > 0; node--) {
        tournament.winners[node] = tournament.winners[2L * node];
    }
    return tournament;
}

void tournament_free(Tournament *tournament) {
    free(tournament->keys);
    free(tournament->winners);
}

void tournament_set(Tournament *tournament, int index, double key) {
    tournament->keys[index] = key;
    for (int node = (tournament->size + index) / 2; node > 0; node /= 2) {
        const int *rivals = &tournament->winners[2L * node];
        tournament->winners[node] = rivals[tournament->keys[rivals[1]] > tournament->keys[rivals[0]]];
    }
}

int tournament_winner(const Tournament *tournament) {
    return tournament->keys[tournament->winners[1]] > -INFINITY ? tournament->winners[1] : -1;
}
