#include "assembly/view_silhouette.h"

#include "base/parallel.h"
#include "render/mask.h"

#include <limits.h>

// Frees the mask, which lies `margin` pixels right of the picture and below it.
static PixelSet pixel_set_of(Mask mask, int margin) {
    PixelSet set = {0};
    const int width = rect_width(mask.rect);
    for (int y = mask.rect.top; y < mask.rect.bottom; y++) {
        const uint8_t *row = mask_row(&mask, y);
        for (const uint8_t *start, *end = row; (start = memchr(end, 1, (size_t)(row + width - end)));) {
            end = memchr(start, 0, (size_t)(row + width - start));
            end = end ? end : row + width;
            int left = mask.rect.left - margin;
            pixel_set_add(&set, (Run){y - margin, left + (int)(start - row), left + (int)(end - row)});
        }
    }
    pixel_set_finish(&set);
    free(mask.covered);
    return set;
}

typedef struct {
    Silhouette *silhouette;
    const DrawItem *item;      // or
    const Silhouette *members; // of a union
    int member_count;
} Outlining;

// Drawn in a frame twice as wide, since a shift may bring in what lies beyond the picture.
static void outline_item(void *context, int v) {
    const Outlining *outlining = context;
    Camera camera = outlining->silhouette->references->views.items[v].camera;
    int margin = most_of(camera.width, camera.height) / 2;
    camera.width += 2 * margin;
    camera.height += 2 * margin;
    Facets facets = facets_of(&(Scene){outlining->item, 1, camera}, 0);
    outlining->silhouette->by_view[v] = pixel_set_of(mask_of(&facets, &camera, INT_MAX), margin);
    facets_free(&facets);
}

static void outline_union(void *context, int v) {
    const Outlining *outlining = context;
    Mask mask = {.step = 1};
    for (int i = 0; i < outlining->member_count; i++) {
        mask.rect = rect_union(mask.rect, outlining->members[i].by_view[v].rect);
    }
    mask.covered = NEW(uint8_t, rect_width(mask.rect) * rect_height(mask.rect));
    for (int i = 0; i < outlining->member_count; i++) {
        const Runs *runs = &outlining->members[i].by_view[v].runs;
        for (const Run *run = runs->items; run < runs->items + runs->count; run++) {
            memset(mask_row(&mask, run->y) + (run->left - mask.rect.left), 1, (size_t)(run->right - run->left));
        }
    }
    outlining->silhouette->by_view[v] = pixel_set_of(mask, 0);
}

static Silhouette outline_all(const References *references, Box box, ParallelWork outline, Outlining outlining) {
    Silhouette silhouette = {references, NEW(PixelSet, references->views.count), box};
    outlining.silhouette = &silhouette;
    parallel_for(references->views.count, outline, &outlining);
    for (int v = 0; v < references->views.count; v++) {
        double pixel = references->views.items[v].camera.mm_per_pixel;
        silhouette.pixels += silhouette.by_view[v].pixels;
        silhouette.size = greater(silhouette.size, sqrt(silhouette.by_view[v].pixels) * pixel);
    }
    return silhouette;
}

Silhouette silhouette_of(const References *references, const DrawItem *item) {
    return outline_all(references, mesh_box(item->mesh, item->pose), outline_item, (Outlining){.item = item});
}

Silhouette silhouette_union(const References *references, const Silhouette *silhouettes, int count) {
    Box box = count ? box_empty() : (Box){0};
    for (int i = 0; i < count; i++) {
        box = box_union(box, silhouettes[i].box);
    }
    return outline_all(references, box, outline_union, (Outlining){.members = silhouettes, .member_count = count});
}

void silhouette_free(Silhouette *silhouette) {
    if (silhouette->by_view) {
        pixel_sets_free(silhouette->by_view, silhouette->references->views.count);
    }
}
