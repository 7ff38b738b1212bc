#include "assembly/view_overlaps.h"

static int *shared_by(const Overlaps *overlaps, int item) {
    return overlaps->shared + (size_t)item * (size_t)overlaps->references->colours.count;
}

static void count_row(const Overlaps *overlaps, int v, int y) {
    const Raster *raster = &overlaps->rasters[v];
    const uint32_t *ids = raster_row(raster, y);
    const int16_t *shows = reference_row(&overlaps->references->views.items[v], y) + raster->area.left;
    const int width = rect_width(raster->area);
    for (int x = 0; x < width;) {
        int item = raster->facets.items[ids[x]].item;
        int end = x + pixels_run(ids + x, width - x);
        while (item >= 0 && x < end) {
            int start = x;
            while (++x < end && shows[x] == shows[start]) {
            }
            overlaps->shown[item] += shows[start] == SHOWS_UNKNOWN ? 0 : x - start;
            shared_by(overlaps, item)[most_of(shows[start], 0)] += shows[start] < 0 ? 0 : x - start;
        }
        x = end;
    }
}

bool overlaps_draw(Overlaps *overlaps, const References *references, const DrawItem *items, int count, Job *job,
                   Error *err) {
    overlaps_free(overlaps);
    *overlaps = (Overlaps){references, .shown = NEW(int, count), NEW(int, count * references->colours.count)};
    for (int v = 0; v < references->views.count; v++) {
        Raster *raster = &overlaps->rasters[v];
        if (!job_continues(job, err) ||
            !raster_draw(&(Scene){items, count, references->views.items[v].camera}, LAYER_SOLID, raster, err)) {
            return false;
        }
        raster_drop_corners(raster);
        for (int y = raster->area.top; y < raster->area.bottom; y++) {
            count_row(overlaps, v, y);
        }
    }
    return true;
}

void overlaps_free(Overlaps *overlaps) {
    for (int v = 0; v < MOST_REFERENCE_VIEWS; v++) {
        raster_free(&overlaps->rasters[v]);
    }
    free(overlaps->shown);
    free(overlaps->shared);
}

double overlaps_iou(const Overlaps *overlaps, int item, int colour) {
    return colour < 0 ? 0
                      : union_share(shared_by(overlaps, item)[colour], overlaps->shown[item],
                                    &overlaps->references->colours.items[colour]);
}
