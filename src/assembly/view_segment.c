// Splits reference views by colour. Light changes a colour's brightness but not its chroma, the colour over its
// brightest channel; so colours are clusters of chroma, found over all the views together.
#include "assembly/view_reference.h"
#include "base/groups.h"

#define SAME_CHROMA 0.022   // what rounding to bytes can do, but for the darkest shades
#define RELATED_CHROMA 0.05 // what ambient light may do, from one face to the next
#define PALED_CHROMA 0.4    // and what a sheen may do
#define SAME_HUE (6 * DEGREE)

enum {
    DARKEST_COLOUR = 48, // anything darker is a line
    SAME_BYTE = 6,
    LEAST_SEED_PIXELS = 3,
    LEAST_JOIN_PIXELS = 24,
    CACHE_SLOTS = 4096,
};

typedef struct {
    Vec3 chroma;
    int brightest;
    int pixels;
} Cluster;

typedef struct {
    References *references;
    Colour backgrounds[MOST_REFERENCE_VIEWS];
    ARRAY(Cluster) clusters;
    int *final; // by cluster: its colour, once clusters are joined
} Segmenter;

static Vec3 chroma_of(Colour colour) {
    return vec_scale(vec(colour_channel(colour, 0), colour_channel(colour, 1), colour_channel(colour, 2)),
                     1.0 / most_of(colour_brightness(colour), 1));
}

static inline bool colours_agree(Colour a, Colour b) {
    return a == b || (abs(colour_channel(a, 0) - colour_channel(b, 0)) <= SAME_BYTE &&
                      abs(colour_channel(a, 1) - colour_channel(b, 1)) <= SAME_BYTE &&
                      abs(colour_channel(a, 2) - colour_channel(b, 2)) <= SAME_BYTE);
}

// Sorts the colours, merges equal ones, and leaves them commonest first, each as its index with its negated count.
static int tally(Ranked *colours, int count) {
    for (int i = 0; i < count; i++) {
        colours[i] = (Ranked){colours[i].index, (int)colours[i].key};
    }
    ranked_sort(colours, count);
    int distinct = 0;
    for (int i = 0; i < count; i++) {
        Ranked next = colours[i];
        if (!distinct || colours[distinct - 1].index != (int)next.key) {
            colours[distinct++] = (Ranked){0, (int)next.key};
        }
        colours[distinct - 1].key -= next.index;
    }
    ranked_sort(colours, distinct);
    return distinct;
}

// The commonest colour along the border.
static Colour background_of(const Picture *picture) {
    ARRAY(Ranked) border = {0};
    for (int y = 0; y < picture->height; y++) {
        int step = y == 0 || y == picture->height - 1 ? 1 : most_of(picture->width - 1, 1);
        for (int x = 0; x < picture->width; x += step) {
            PUSH(border, (Ranked){1, (int)picture_row(picture, y)[x]});
        }
    }
    Colour background = tally(border.items, border.count) ? (Colour)border.items[0].index : COLOUR_PAPER;
    free(border.items);
    return background;
}

static int nearest_cluster(const Segmenter *segmenter, Colour colour) {
    Vec3 chroma = chroma_of(colour);
    int nearest = SHOWS_UNKNOWN;
    double least = squared(greater(SAME_CHROMA, 2.5 / colour_brightness(colour)));
    for (int k = 0; k < segmenter->clusters.count; k++) {
        double distance2 = vec_distance2(chroma, segmenter->clusters.items[k].chroma);
        nearest = distance2 < least ? k : nearest;
        least = lesser(least, distance2);
    }
    return nearest;
}

// Only a pixel that is like those to its right and below it may start a cluster, which leaves out blends along edges.
static bool find_clusters(Segmenter *segmenter, Error *err) {
    ARRAY(Ranked) seeds = {0};
    for (int v = 0; v < segmenter->references->views.count; v++) {
        const Picture *picture = &segmenter->references->views.items[v].picture;
        Colour background = segmenter->backgrounds[v] = background_of(picture);
        for (int y = 0; y + 1 < picture->height; y++) {
            const Colour *row = picture_row(picture, y);
            for (int start = 0, end = 0; start + 1 < picture->width; start = end) {
                end = start + pixels_run(row + start, picture->width - 1 - start);
                bool wanted = colour_brightness(row[start]) >= DARKEST_COLOUR && !colours_agree(row[start], background);
                int inner = 0;
                for (int x = start; wanted && x < end; x++) {
                    inner += colours_agree(row[x], row[x + 1]) && colours_agree(row[x], row[x + picture->width]);
                }
                if (inner) {
                    PUSH(seeds, (Ranked){inner, (int)row[start]});
                }
            }
        }
    }
    int count = tally(seeds.items, seeds.count);
    for (int i = 0; i < count && segmenter->clusters.count <= MOST_REFERENCE_COLOURS; i++) {
        Colour colour = (Colour)seeds.items[i].index;
        int k = nearest_cluster(segmenter, colour);
        if (k < 0 && -seeds.items[i].key >= LEAST_SEED_PIXELS) {
            k = segmenter->clusters.count;
            PUSH(segmenter->clusters, (Cluster){chroma_of(colour)});
        }
        if (k >= 0) {
            Cluster *cluster = &segmenter->clusters.items[k];
            cluster->brightest = most_of(cluster->brightest, colour_brightness(colour));
            cluster->pixels -= (int)seeds.items[i].key;
        }
    }
    free(seeds.items);
    return segmenter->clusters.count <= MOST_REFERENCE_COLOURS ||
           error_set(err, "the views hold over %d colors; they must show each component in one plain color",
                     MOST_REFERENCE_COLOURS);
}

static bool lies_between(Colour colour, Colour a, Colour b) {
    bool between = !colours_agree(colour, a) && !colours_agree(colour, b);
    for (int k = 0; between && k < 3; k++) {
        int own = colour_channel(colour, k);
        between = own >= least_of(colour_channel(a, k), colour_channel(b, k)) - SAME_BYTE &&
                  own <= most_of(colour_channel(a, k), colour_channel(b, k)) + SAME_BYTE;
    }
    return between;
}

// Where an edge is smoothed, the blend of two colours can pass for a third.
static void clear_blends(ReferenceView *view) {
    const Colour *pixels = view->picture.pixels;
    int16_t *shows = view->shows;
    int width = view->picture.width;
    for (int i = width; i < width * (view->picture.height - 1); i++) {
        for (int k = 0; shows[i] >= 0 && k < 2; k++) {
            int step = k ? width : 1;
            if (shows[i - step] != shows[i] && shows[i + step] != shows[i] &&
                lies_between(pixels[i], pixels[i - step], pixels[i + step])) {
                shows[i] = SHOWS_UNKNOWN;
            }
        }
    }
}

static void classify_view(void *context, int v) {
    const Segmenter *segmenter = context;
    ReferenceView *view = &segmenter->references->views.items[v];
    struct {
        Colour colour_plus_one;
        int shows;
    } cache[CACHE_SLOTS] = {0};
    int count = view->picture.width * view->picture.height;
    view->shows = NEW_UNSET(int16_t, count);
    for (int start = 0, end = 0; start < count; start = end) {
        Colour colour = view->picture.pixels[start];
        end = start + pixels_run(view->picture.pixels + start, count - start);
        __typeof__(cache[0]) *slot = &cache[colour * 2654435761U >> 20];
        if (slot->colour_plus_one != colour + 1) {
            slot->colour_plus_one = colour + 1;
            slot->shows = colours_agree(colour, segmenter->backgrounds[v]) ? SHOWS_BACKGROUND
                          : colour_brightness(colour) < DARKEST_COLOUR     ? SHOWS_UNKNOWN
                                                                           : nearest_cluster(segmenter, colour);
        }
        for (int i = start; i < end; i++) {
            view->shows[i] = (int16_t)slot->shows;
        }
    }
    clear_blends(view);
}

// A sheen adds white, which leaves a colour's hue and pales it the more as the face is darker or brighter.
bool colours_related(Colour a, Colour b) {
    Vec3 tints[2] = {vec_sub(vec(1, 1, 1), chroma_of(a)), vec_sub(vec(1, 1, 1), chroma_of(b))};
    bool same_hue = vec_angle(tints[0], tints[1]) < SAME_HUE;
    double dimming =
        1 - lesser(colour_brightness(a), colour_brightness(b)) / most_of(colour_brightness(a), colour_brightness(b));
    return vec_distance(tints[0], tints[1]) < RELATED_CHROMA + (same_hue ? lesser(1.6 * dimming, PALED_CHROMA) : 0);
}

static Colour cluster_colour(const Cluster *cluster) {
    Colour colour = 0;
    for (int k = 0; k < 3; k++) {
        colour = colour << 8 | (Colour)(cluster->chroma.at[k] * cluster->brightest + 0.5);
    }
    return colour;
}

// Chromas that fade into each other, or are alike and often meet with no line between them, are one component under a
// highlight or a light that is not plain white.
static int *join_clusters(const Segmenter *segmenter) {
    int count = segmenter->clusters.count;
    int *groups = groups_create(count);
    int *meetings = NEW(int, count *count);
    for (int v = 0; v < segmenter->references->views.count; v++) {
        const ReferenceView *view = &segmenter->references->views.items[v];
        int width = view->picture.width;
        const Colour *pixels = view->picture.pixels;
        for (int i = 0; i < width * (view->picture.height - 1) - 1; i++) {
            for (int a = view->shows[i], k = 0; a >= 0 && k < 2; k++) {
                int step = k ? width : 1;
                if (view->shows[i + step] == a) {
                    continue;
                }
                bool blend = view->shows[i + step] == SHOWS_UNKNOWN && i + 2 * step < width * view->picture.height &&
                             lies_between(pixels[i + step], pixels[i], pixels[i + 2 * step]);
                int next = i + (1 + blend) * step;
                int b = view->shows[next];
                bool related = b >= 0 && a != b &&
                               (colours_agree(pixels[i], pixels[next]) ||
                                colours_related(cluster_colour(&segmenter->clusters.items[a]),
                                                cluster_colour(&segmenter->clusters.items[b])));
                if (related && ++meetings[least_of(a, b) * count + most_of(a, b)] == LEAST_JOIN_PIXELS) {
                    groups_join(groups, a, b);
                }
            }
        }
    }
    free(meetings);
    return groups;
}

static void make_colours(Segmenter *segmenter) {
    References *references = segmenter->references;
    int count = segmenter->clusters.count;
    int *groups = join_clusters(segmenter);
    Ranked *order = NEW(Ranked, count);
    for (int k = 0; k < count; k++) {
        order[k].index = k;
        order[groups_find(groups, k)].key -= segmenter->clusters.items[k].pixels;
    }
    ranked_sort(order, count);
    segmenter->final = NEW(int, count);
    for (int i = 0; i < count && order[i].key < 0; i++) {
        Colour colour = cluster_colour(&segmenter->clusters.items[order[i].index]);
        segmenter->final[order[i].index] = references->colours.count;
        PUSH(references->colours, (ReferenceColour){colour, NEW(PixelSet, references->views.count)});
    }
    for (int k = 0; k < count; k++) {
        segmenter->final[k] = segmenter->final[groups_find(groups, k)];
    }
    references->everything.by_view = NEW(PixelSet, references->views.count);
    free(order);
    free(groups);
}

// A line takes what lies to its left or above it. Our own lines are drawn on that side, so for them it is exact; for
// others it errs by half a pixel, in a way that opposite views cancel.
static void gather_view(void *context, int v) {
    const Segmenter *segmenter = context;
    References *references = segmenter->references;
    ReferenceView *view = &references->views.items[v];
    int width = view->picture.width;
    int16_t *shows = view->shows;
    for (int i = width * view->picture.height - 1; i >= 0; i--) {
        int own = shows[i] == SHOWS_UNKNOWN && i % width ? shows[i - 1] : shows[i];
        own = own == SHOWS_UNKNOWN && i >= width ? shows[i - width] : own;
        shows[i] = (int16_t)(own >= 0 ? segmenter->final[own] : own);
    }
    PixelSet background = {0};
    for (int y = 0; y < view->picture.height; y++, shows += width) {
        for (int start = 0, end = 0; start < width; start = end) {
            while (++end < width && shows[end] == shows[start]) {
            }
            if (shows[start] >= 0) {
                pixel_set_add(&references->colours.items[shows[start]].by_view[v], (Run){y, start, end});
                pixel_set_add(&references->everything.by_view[v], (Run){y, start, end});
            } else if (shows[start] == SHOWS_BACKGROUND) {
                pixel_set_add(&background, (Run){y, start, end});
            }
        }
    }
    view->background = row_counts_of(&background);
    free(background.runs.items);
}

bool references_segment(References *references, Error *err) {
    Segmenter segmenter = {references};
    bool ok = find_clusters(&segmenter, err) &&
              (segmenter.clusters.count || error_set(err, "the views show nothing but their background"));
    if (ok) {
        parallel_for(references->views.count, classify_view, &segmenter);
        make_colours(&segmenter);
        parallel_for(references->views.count, gather_view, &segmenter);
    }
    free(segmenter.final);
    free(segmenter.clusters.items);
    return ok;
}
