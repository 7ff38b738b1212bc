#include "render/picture.h"

#include "base/memory.h"
#include "geometry/triangle.h"

Picture picture_blank(int width, int height) {
    Picture picture = {width, height, NEW_UNSET(Colour, width * height)};
    picture_fill(&picture, picture_rect(&picture), COLOUR_PAPER);
    return picture;
}

void picture_fill(Picture *picture, Rect rect, Colour colour) {
    rect = rect_common(rect, picture_rect(picture));
    for (int x = rect.left; x < rect.right; x++) {
        picture_row(picture, rect.top)[x] = colour;
    }
    for (int y = rect.top + 1; y < rect.bottom; y++) {
        memcpy(picture_row(picture, y) + rect.left, picture_row(picture, rect.top) + rect.left,
               (size_t)rect_width(rect) * sizeof(Colour));
    }
}

void picture_frame(Picture *picture, Rect r, Colour colour) {
    picture_fill(picture, (Rect){r.left, r.top, r.right, r.top + 1}, colour);
    picture_fill(picture, (Rect){r.left, r.bottom - 1, r.right, r.bottom}, colour);
    picture_fill(picture, (Rect){r.left, r.top, r.left + 1, r.bottom}, colour);
    picture_fill(picture, (Rect){r.right - 1, r.top, r.right, r.bottom}, colour);
}

// For a pixel whose middle lies this far inside a shape. Few levels keep the PNG small.
static void cover(Picture *picture, int x, int y, double inside, Colour colour) {
    picture_tint(picture, x, y, colour, 64 * (int)(4 * clamped(inside + 0.5, 0, 1) + 0.5));
}

void picture_line(Picture *picture, Vec2 from, Vec2 to, double width, Colour colour) {
    Vec3 a = vec(from.x, from.y, 0);
    Vec3 b = vec(to.x, to.y, 0);
    int along = fabs(b.y - a.y) > fabs(b.x - a.x);
    const int limits[2] = {picture->width, picture->height};
    double reach = width + 1;
    int end = pixel_from(greater(a.at[along], b.at[along]) + reach, 0, limits[along]);
    for (int i = pixel_from(lesser(a.at[along], b.at[along]) - reach, 0, limits[along]); i < end; i++) {
        double run = b.at[along] - a.at[along];
        double middle = vec_mix(a, b, run != 0 ? clamped((i + 0.5 - a.at[along]) / run, 0, 1) : 0).at[!along];
        int last = pixel_from(middle + reach, 0, limits[!along]);
        for (int j = pixel_from(middle - reach, 0, limits[!along]); j < last; j++) {
            int x = along ? j : i;
            int y = along ? i : j;
            Vec3 p = vec(x + 0.5, y + 0.5, 0);
            cover(picture, x, y, width / 2 - vec_distance(p, segment_nearest(a, b, p)), colour);
        }
    }
}

void picture_arrow(Picture *picture, Vec2 from, Vec2 to, double width, Colour colour) {
    Vec3 shaft = vec(from.x - to.x, from.y - to.y, 0);
    Vec3 back = vec_scale(vec_unit(shaft), lesser(6 + width, vec_length(shaft) / 4));
    picture_line(picture, from, to, width, colour);
    for (int side = -1; side <= 1; side += 2) {
        Vec2 barb = {to.x + back.x - 0.35 * side * back.y, to.y + back.y + 0.35 * side * back.x};
        picture_line(picture, barb, to, width, colour);
    }
}

void picture_ring(Picture *picture, Vec2 centre, double inner, double outer, Colour colour) {
    int bottom = pixel_from(centre.y + outer + 1, 0, picture->height);
    int right = pixel_from(centre.x + outer + 1, 0, picture->width);
    for (int y = pixel_from(centre.y - outer - 1, 0, picture->height); y < bottom; y++) {
        for (int x = pixel_from(centre.x - outer - 1, 0, picture->width); x < right; x++) {
            double radius = sqrt(squared(x + 0.5 - centre.x) + squared(y + 0.5 - centre.y));
            cover(picture, x, y, inner > 0 ? lesser(outer - radius, radius - inner) : outer - radius, colour);
        }
    }
}

// The mean of the source pixels that fall on one target pixel.
static Colour mean_of(const Picture *source, Rect block) {
    block = rect_common(block, picture_rect(source));
    Colour mean = COLOUR_PAPER;
    for (int y = block.top, count = 0; y < block.bottom; y++) {
        for (int x = block.left; x < block.right; x++) {
            mean = count++ ? colour_mix(mean, picture_row(source, y)[x], 256 / count) : picture_row(source, y)[x];
        }
    }
    return mean;
}

void picture_paste(Picture *picture, Rect to, const Picture *source, Rect from) {
    Rect kept = rect_common(to, picture_rect(picture));
    int *lefts = NEW_UNSET(int, rect_width(kept) + 1);
    for (int x = kept.left; x <= kept.right && !rect_is_empty(kept); x++) {
        lefts[x - kept.left] = from.left + (x - to.left) * rect_width(from) / rect_width(to);
    }
    for (int y = kept.top; y < kept.bottom; y++) {
        int top = from.top + (y - to.top) * rect_height(from) / rect_height(to);
        int bottom = most_of(top + 1, from.top + (y + 1 - to.top) * rect_height(from) / rect_height(to));
        for (int x = kept.left; x < kept.right; x++) {
            int left = lefts[x - kept.left];
            int right = lefts[x + 1 - kept.left];
            bool single = right <= left + 1 && bottom == top + 1 && rect_holds(picture_rect(source), left, top);
            picture_row(picture, y)[x] = single ? picture_row(source, top)[left]
                                                : mean_of(source, (Rect){left, top, most_of(left + 1, right), bottom});
        }
    }
    free(lefts);
}
