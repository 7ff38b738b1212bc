#include "render/lettering.h"

#include "base/embed.h"
#include "base/memory.h"
#include "base/text.h"

#include <pthread.h>

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_truetype.h>

// The font is part of the program, so that pictures do not depend on the fonts of the machine that runs it.
EMBED(FONT_BYTES, FONT_FILE);

enum { CACHED_LETTERS = 256 };

typedef struct {
    unsigned char *coverage;
    int left, top, width, height; // from the pen, at the top of the line
    int advance;
    bool made;
} Glyph;

static Glyph make_glyph(int letter, int size) {
    stbtt_fontinfo font;
    stbtt_InitFont(&font, (const unsigned char *)FONT_BYTES, 0);
    float scale = stbtt_ScaleForPixelHeight(&font, (float)size);
    Glyph glyph = {.made = true};
    int ascent = 0;
    stbtt_GetFontVMetrics(&font, &ascent, NULL, NULL);
    stbtt_GetCodepointHMetrics(&font, letter, &glyph.advance, NULL);
    glyph.advance = (int)((float)glyph.advance * scale + 0.6F);
    glyph.coverage =
        stbtt_GetCodepointBitmap(&font, scale, scale, letter, &glyph.width, &glyph.height, &glyph.left, &glyph.top);
    glyph.top += (int)((float)ascent * scale + 0.5F);
    return glyph;
}

static Glyph cached_glyph(int letter, int size) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static Glyph cache[LARGEST_LETTERS + 1][CACHED_LETTERS];
    pthread_mutex_lock(&lock);
    Glyph *glyph = &cache[least_of(size, LARGEST_LETTERS)][letter];
    if (!glyph->made) {
        *glyph = make_glyph(letter, least_of(size, LARGEST_LETTERS));
    }
    pthread_mutex_unlock(&lock);
    return *glyph;
}

static bool continues_letter(char byte) { return (byte & 0xc0) == 0x80; }

static int next_letter(const char **text) {
    int letter = (unsigned char)*(*text)++;
    int following = letter >= 0xf0 ? 3 : letter >= 0xe0 ? 2 : letter >= 0xc0;
    letter &= following ? 0x3f >> following : 0xff;
    for (; following && continues_letter(**text); following--) {
        letter = letter << 6 | (*(*text)++ & 0x3f);
    }
    return letter;
}

// Returns the width. With no picture it only measures.
static int write_line(Picture *picture, int x, int y, const char *text, int size, Colour colour) {
    int pen = 0;
    while (*text) {
        int letter = next_letter(&text);
        Glyph glyph = letter < CACHED_LETTERS ? cached_glyph(letter, size) : make_glyph(letter, size);
        for (int row = 0; picture && row < glyph.height; row++) {
            for (int column = 0; column < glyph.width; column++) {
                int share = least_of((glyph.coverage[row * glyph.width + column] * 5 / 4 + 16) / 32 * 32, 256);
                picture_tint(picture, x + pen + glyph.left + column, y + glyph.top + row, colour, share);
            }
        }
        pen += glyph.advance;
        if (letter >= CACHED_LETTERS) {
            stbtt_FreeBitmap(glyph.coverage, NULL);
        }
    }
    return pen;
}

int lettering_width(const char *text, int size) { return write_line(NULL, 0, 0, text, size, 0); }

void lettering_draw(Picture *picture, int x, int y, const char *text, int size, Colour colour) {
    write_line(picture, x, y, text, size, colour);
}

void lettering_centre(Picture *picture, Vec2 middle, const char *text, int size, Colour colour) {
    write_line(picture, (int)(middle.x - lettering_width(text, size) / 2.0), (int)(middle.y - size / 2.0), text, size,
               colour);
}

char *lettering_fit(const char *text, int size, int width) {
    int length = (int)strlen(text);
    char *fitted = string_copy(text);
    for (int kept = least_of(length - 1, width / 3); kept >= 0 && lettering_width(fitted, size) > width; kept--) {
        int head = kept / 2;
        int tail = length - (kept - head);
        while (head && continues_letter(text[head])) {
            head--;
        }
        while (continues_letter(text[tail])) {
            tail++;
        }
        free(fitted);
        fitted = string_printf("%.*s…%s", head, text, text + tail);
    }
    return fitted;
}
