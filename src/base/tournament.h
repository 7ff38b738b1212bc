// The greatest of some keys that keep changing. A change takes logarithmic time.
#pragma once

typedef struct {
    double *keys;
    int *winners; // a binary tree whose root is entry 1, and whose leaves start at `size`
    int size;
} Tournament;

// All keys start at -INFINITY, which stands for no entry.
Tournament tournament_create(int count);
void tournament_free(Tournament *tournament);
void tournament_set(Tournament *tournament, int index, double key);
// The least index that has the greatest key, or -1 if there is no entry.
int tournament_winner(const Tournament *tournament);
