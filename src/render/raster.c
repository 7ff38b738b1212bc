#include "render/raster.h"

#include "base/parallel.h"
#include "render/canvas.h"

typedef struct {
    const Scene *scene;
    Raster *raster;
    ARRAY(Ranked) order;
} Flattening;

static void flatten_item(void *context, int index) {
    const Flattening *flattening = context;
    int item = flattening->order.items[index].index;
    flattening->raster->by_item[item] = facets_of(flattening->scene, item);
}

// Nearer items come first, so that the depth test spares GL the pixels of those behind.
static Corners gather(Raster *raster, Ranked *order, int count, const Camera *camera, Box *box) {
    int facet_count = 1;
    int corner_count = 0;
    for (int i = 0; i < count; i++) {
        const Facets *own = &raster->by_item[order[i].index];
        order[i].key = -own->box.high.z;
        facet_count += own->facets.count;
        corner_count += own->corners.count;
        raster->area = rect_union(raster->area, facets_rect(own, camera));
        *box = own->facets.count ? box_union(*box, own->box) : *box;
    }
    ranked_sort(order, count);
    Corners corners = {0};
    RESERVE(corners, corner_count);
    RESERVE(raster->facets, facet_count);
    raster->facets.items[raster->facets.count++] = (Facet){.item = -1};
    for (int i = 0; i < count; i++) {
        const Facets *own = &raster->by_item[order[i].index];
        for (int k = 0; k < own->corners.count; k++) {
            corners.items[corners.count] = own->corners.items[k];
            corners.items[corners.count++].facet += (uint32_t)raster->facets.count;
        }
        for (int f = 0; f < own->facets.count; f++) {
            raster->facets.items[raster->facets.count++] = own->facets.items[f];
        }
    }
    return corners;
}

bool raster_draw(const Scene *scene, Layer layer, Raster *raster, Error *err) {
    *raster = (Raster){.by_item = NEW(Facets, scene->count), .item_count = scene->count};
    Flattening flattening = {scene, raster};
    for (int item = 0; item < scene->count; item++) {
        if (scene->items[item].layer == layer) { // the largest must not come last
            PUSH(flattening.order, (Ranked){-scene->items[item].mesh->faces.count, item});
        }
    }
    ranked_sort(flattening.order.items, flattening.order.count);
    parallel_for(flattening.order.count, flatten_item, &flattening);
    Box box = box_empty();
    Corners corners = gather(raster, flattening.order.items, flattening.order.count, &scene->camera, &box);
    bool ok = true;
    if (!rect_is_empty(raster->area)) {
        raster->area =
            rect_common(rect_grown(raster->area, 1), (Rect){0, 0, scene->camera.width, scene->camera.height});
        raster->ids = NEW_UNSET(uint32_t, rect_width(raster->area) * rect_height(raster->area));
        ok = canvas_draw(corners.items, corners.count, box, raster->area, raster->ids, err);
        if (ok && scene_is_cut(scene)) {
            raster_add_caps(raster, scene, layer);
        }
    }
    free(corners.items);
    free(flattening.order.items);
    if (!ok) {
        raster_free(raster);
    }
    return ok;
}

void raster_drop_corners(Raster *raster) {
    for (int item = 0; item < raster->item_count; item++) {
        facets_free(&raster->by_item[item]);
    }
    free(raster->by_item);
    raster->by_item = NULL;
    raster->item_count = 0;
}

void raster_free(Raster *raster) {
    raster_drop_corners(raster);
    free(raster->ids);
    free(raster->facets.items);
    *raster = (Raster){0};
}
