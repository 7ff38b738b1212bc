#include "render/sheet.h"

#include <stdlib.h>

Sheet sheet_create(int count, int width) {
    int columns = count <= 3 ? most_of(count, 1) : (int)ceil(sqrt(count));
    int cell = width / columns;
    return (Sheet){picture_blank(columns * cell, most_of((count + columns - 1) / columns, 1) * cell), columns, cell};
}

Rect sheet_put(Sheet *sheet, int index, Picture picture) {
    int row = index / sheet->columns;
    Rect at = rect_moved(picture_rect(&picture), index % sheet->columns * sheet->cell, row * sheet->cell);
    picture_paste(&sheet->picture, at, &picture, picture_rect(&picture));
    picture_frame(&sheet->picture, (Rect){at.left - 1, at.top - 1, at.right, at.bottom}, COLOUR_FAINT);
    free(picture.pixels);
    return at;
}
