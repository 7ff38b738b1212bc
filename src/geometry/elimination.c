#include "geometry/elimination.h"

#include "base/tournament.h"

#include <math.h>
#include <stdbool.h>

// Each pass goes from the last body to the first, and takes those that have few enough links. When none has, more are
// allowed.

typedef struct {
    int body;
    int back; // the place of the opposite link in that body's list
} Link;

typedef ARRAY(Link) Links;

typedef struct {
    Links *links; // by body
    int *seen;    // by body: the last `look` that met it
    int count, look;
    Tournament queue; // from the last body to the first
    int most_links, pass, present;
} Graph;

static const double LATER = 1e12; // than any pass

static void link_up(Graph *graph, int a, int b) {
    PUSH(graph->links[a], (Link){b, graph->links[b].count});
    PUSH(graph->links[b], (Link){a, graph->links[a].count - 1});
}

// Scans the shorter list, since a plate may hold thousands of bolts.
static bool are_linked(const Graph *graph, int a, int b) {
    if (graph->links[a].count > graph->links[b].count) {
        SWAP(a, b);
    }
    for (int i = 0; i < graph->links[a].count; i++) {
        if (graph->links[a].items[i].body == b) {
            return true;
        }
    }
    return false;
}

// Links each of the bodies to all the others.
static void link_all(Graph *graph, const int *bodies, int count) {
    for (int i = 0; i + 1 < count; i++) {
        const Links *own = &graph->links[bodies[i]];
        bool marked = own->count <= count * count; // else that would take longer than asking about each
        graph->look++;
        for (int k = 0; marked && k < own->count; k++) {
            graph->seen[own->items[k].body] = graph->look;
        }
        for (const int *other = bodies + i + 1; other < bodies + count; other++) {
            if (*other != bodies[i] && graph->seen[*other] != graph->look &&
                (marked || !are_linked(graph, bodies[i], *other))) {
                link_up(graph, bodies[i], *other);
                graph->seen[*other] = graph->look;
            }
        }
    }
}

static void unlink_at(Graph *graph, int body, int place) {
    Links *links = &graph->links[body];
    Link last = links->items[place] = links->items[--links->count];
    graph->links[last.body].items[last.back].back = place;
}

static void enqueue(Graph *graph, int body) {
    int links = graph->links[body].count;
    tournament_set(&graph->queue, graph->count - 1 - body,
                   links <= graph->most_links ? -(graph->pass + (body > graph->present)) : -LATER - links);
}

static int take_next(Graph *graph) {
    int next = tournament_winner(&graph->queue);
    if (graph->queue.keys[next] <= -LATER) {
        graph->most_links = graph->links[graph->count - 1 - next].count;
        IntArray allowed = {0};
        for (int i = next; i >= 0 && graph->links[graph->count - 1 - i].count == graph->most_links;
             i = tournament_winner(&graph->queue)) {
            PUSH(allowed, i);
            tournament_set(&graph->queue, i, -INFINITY);
        }
        for (int i = 0; i < allowed.count; i++) {
            tournament_set(&graph->queue, allowed.items[i], -(graph->pass + 1));
        }
        free(allowed.items);
    }
    graph->pass = (int)-graph->queue.keys[next];
    tournament_set(&graph->queue, next, -INFINITY);
    return graph->present = graph->count - 1 - next;
}

Elimination elimination_plan(int body_count, const Tie *ties, int tie_count) {
    Graph graph = {NEW(Links, body_count), NEW(int, body_count), body_count, .queue = tournament_create(body_count),
                   .present = body_count};
    for (int i = 0; i < tie_count; i++) {
        link_all(&graph, ties[i].bodies, ties[i].count);
    }
    for (int body = 0; body < body_count; body++) {
        enqueue(&graph, body);
    }
    Elimination plan = {NEW(int, body_count), NEW(int, body_count), NEW(int, body_count + 1)};
    RESERVE(plan.links, body_count);
    for (int rank = 0; rank < body_count; rank++) {
        int body = plan.order[rank] = take_next(&graph);
        plan.rank[body] = rank;
        const Links *links = &graph.links[body];
        for (int i = 0; i < links->count; i++) {
            PUSH(plan.links, links->items[i].body);
            unlink_at(&graph, links->items[i].body, links->items[i].back);
        }
        plan.start[rank + 1] = plan.links.count;
        link_all(&graph, plan.links.items + plan.start[rank], links->count);
        for (int i = 0; i < links->count; i++) {
            enqueue(&graph, links->items[i].body);
        }
        free(links->items);
    }
    tournament_free(&graph.queue);
    free(graph.seen);
    free(graph.links);
    return plan;
}

void elimination_free(Elimination *plan) {
    free(plan->order);
    free(plan->rank);
    free(plan->start);
    free(plan->links.items);
}
