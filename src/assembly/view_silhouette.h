// What a thing covers in each reference view, with nothing in front of it. Any thread may ask.
#pragma once
#include "assembly/view_reference.h"
#include "render/scene.h"

typedef struct {
    const References *references;
    PixelSet *by_view; // they may reach beyond the picture
    Box box;
    int pixels;  // in all the views
    double size; // as a colour's is measured
} Silhouette;

Silhouette silhouette_of(const References *references, const DrawItem *item);
// Of all of them as one.
Silhouette silhouette_union(const References *references, const Silhouette *silhouettes, int count);
void silhouette_free(Silhouette *silhouette);
