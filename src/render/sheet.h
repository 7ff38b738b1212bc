// Pictures of one size in rows, with lines between them.
#pragma once
#include "render/picture.h"

typedef struct {
    Picture picture;
    int columns, cell;
} Sheet;

// As nearly square as can be, and at most `width` wide.
Sheet sheet_create(int count, int width);
// Takes over the picture, and returns where it went.
Rect sheet_put(Sheet *sheet, int index, Picture picture);
