/* Text, bars and sparklines, fitted to a line of the screen. */
#include "tui/pen.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "base/text.h"

static const struct {
    uint32_t unicode;
    char ascii;
} glyphs[] = {
    [GLYPH_ELLIPSIS] = {U'…', '~'},     [GLYPH_POINTER] = {U'▸', '>'},
    [GLYPH_SEPARATOR] = {U'·', '|'},    [GLYPH_CALLED_BY] = {U'←', '<'},
    [GLYPH_CALLS] = {U'→', '>'},        [GLYPH_SORTED] = {U'▾', '*'},
    [GLYPH_BAR] = {U'━', '='},          [GLYPH_HALF_BAR] = {U'╸', '-'},
    [GLYPH_UPRIGHT] = {U'│', '|'},      [GLYPH_DOTTED] = {U'┊', ':'},
    [GLYPH_Y_TICK] = {U'┤', '+'},       [GLYPH_CORNER] = {U'└', '+'},
    [GLYPH_LEVEL] = {U'─', '-'},        [GLYPH_X_TICK] = {U'┬', '+'},
    [GLYPH_CURSOR] = {U'▲', '^'},       [GLYPH_MARK] = {U'△', 'm'},
    [GLYPH_EVENT_TICK] = {U'┴', '!'},   [GLYPH_EDGE] = {U'▏', '|'},
    [GLYPH_SPAN] = {U'▆', '='},         [GLYPH_EVENT] = {U'▿', '!'},
    [GLYPH_PEAK] = {U'▼', 'v'},         [GLYPH_OVERLAY] = {U'╌', '-'},
    [GLYPH_CUT_START] = {U'◀', '<'},    [GLYPH_CUT_END] = {U'▶', '>'},
    [GLYPH_DASHED_BAR] = {U'╍', '.'},   [GLYPH_MATCH] = {U'●', '*'},
    [GLYPH_HIDDEN_MATCH] = {U'○', 'o'},
};

struct pen pen_at(struct screen *screen, struct area area, int line)
{
    bool inside = line >= 0 && line < area.height;
    return (struct pen){screen, area.x, area.y + line, area.x + (inside ? area.width : 0),
                        INK_DEFAULT};
}

int pen_room(const struct pen *pen)
{
    return pen->end > pen->x ? pen->end - pen->x : 0;
}

static int within_room(const struct pen *pen, int width)
{
    return width < 0 ? 0 : width < pen_room(pen) ? width : pen_room(pen);
}

void pen_skip(struct pen *pen, int width)
{
    pen->x += within_room(pen, width);
}

struct pen pen_take(struct pen *pen, int width)
{
    struct pen part = *pen;
    pen_skip(pen, width);
    part.end = pen->x;
    return part;
}

struct pen pen_take_end(struct pen *pen, int width)
{
    struct pen part = *pen;
    pen->end -= within_room(pen, width);
    part.x = pen->end;
    return part;
}

void pen_character(struct pen *pen, struct style style, uint32_t code)
{
    int width = screen_character_width(pen->screen, code);
    if (style.paper == INK_DEFAULT)
        style.paper = pen->paper;
    if (pen_room(pen) && width <= pen_room(pen))
        screen_put(pen->screen, pen->x, pen->y, style, code);
    pen_skip(pen, width);
}

void pen_paper(struct pen *pen, enum ink paper)
{
    pen->paper = paper;
    for (struct pen rest = *pen; pen_room(&rest);)
        pen_character(&rest, PLAIN, ' ');
}

void pen_glyph(struct pen *pen, struct style style, enum glyph glyph)
{
    bool unicode = screen_has_unicode(pen->screen);
    pen_character(pen, style, unicode ? glyphs[glyph].unicode : (uint32_t)glyphs[glyph].ascii);
}

void pen_separator(struct pen *pen, enum glyph glyph)
{
    pen_skip(pen, 1);
    pen_glyph(pen, FAINT, glyph);
    pen_skip(pen, 1);
}

/* Decodes a character of printable text, and steps over it. */
static uint32_t next_character(const char **text)
{
    uint32_t code = '?';
    size_t size = text_decode(*text, &code);
    *text += size ? size : 1;
    return code;
}

static int printable_width(const struct pen *pen, const char *text)
{
    int width = 0;
    while (*text)
        width += screen_character_width(pen->screen, next_character(&text));
    return width;
}

int pen_measure(const struct pen *pen, const char *text)
{
    struct buffer printable = {0};
    text_append_printable(&printable, text);
    int width = printable_width(pen, buffer_text(&printable));
    buffer_free(&printable);
    return width;
}

/* Writes the characters that lie wholly between two of the text's columns. */
static void write_between(struct pen *pen, struct style style, const char *text, int from, int to)
{
    for (int column = 0; *text;) {
        uint32_t code = next_character(&text);
        int width = screen_character_width(pen->screen, code);
        if (column + width > to)
            break;
        if (column >= from)
            pen_character(pen, style, code);
        column += width;
    }
}

/* If the text is too long, `tail` of the columns go to its end. */
static void write_cut(struct pen *pen, struct style style, const char *text, int tail)
{
    struct buffer printable = {0};
    text_append_printable(&printable, text);
    text = buffer_text(&printable);
    int width = printable_width(pen, text), room = pen_room(pen);
    if (width <= room) {
        write_between(pen, style, text, 0, width);
    } else {
        write_between(pen, style, text, 0, room - tail - 1);
        pen_glyph(pen, style, GLYPH_ELLIPSIS);
        write_between(pen, style, text, width - tail, width);
    }
    buffer_free(&printable);
}

void pen_text(struct pen *pen, struct style style, const char *text)
{
    write_cut(pen, style, text, 0);
}

void pen_text_from(struct pen *pen, struct style style, const char *text, int column)
{
    struct buffer printable = {0};
    text_append_printable(&printable, text);
    const char *rest = buffer_text(&printable);
    bool hides_text = false;
    int skipped = 0;
    while (*rest && column > 0 && skipped <= column) {
        uint32_t code = next_character(&rest);
        hides_text = hides_text || code != ' ';
        skipped += screen_character_width(pen->screen, code);
    }
    struct pen margin = pen_take(pen, skipped > column ? skipped - column : column > 0);
    if (hides_text)
        pen_glyph(&margin, FAINT, GLYPH_ELLIPSIS);
    pen_text(pen, style, rest);
    buffer_free(&printable);
}

void pen_name(struct pen *pen, struct style style, const char *text)
{
    write_cut(pen, style, text, pen_room(pen) * 3 / 5);
}

void pen_tail(struct pen *pen, struct style style, const char *text)
{
    write_cut(pen, style, text, pen_room(pen) > 0 ? pen_room(pen) - 1 : 0);
}

void pen_printf(struct pen *pen, struct style style, const char *format, ...)
{
    char text[2048]; /* wider than a screen */
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    pen_text(pen, style, text);
}

void pen_column(struct pen *pen, int width, struct style style, const char *text)
{
    struct pen column = pen_take(pen, width);
    pen_skip(&column, pen_room(&column) - pen_measure(pen, text));
    pen_text(&column, style, text);
    pen_skip(pen, 1);
}

void pen_bar(struct pen *pen, int width, enum ink ink, double share)
{
    struct pen bar = pen_take(pen, width);
    pen_skip(pen, 1);
    int halves = share > 0 ? (int)lround(fmin(share, 1) * width * 2) : 0;
    for (; halves > 0; halves -= 2)
        pen_glyph(&bar, INKED(ink), halves > 1 ? GLYPH_BAR : GLYPH_HALF_BAR);
}

void pen_sparkline(struct pen *pen, int width, enum ink ink, const int64_t *values, size_t count)
{
    struct pen column = pen_take(pen, width);
    int64_t shown[SPARK_WIDTH] = {0};
    size_t points = (size_t)fmin((double)count, fmin(width, SPARK_WIDTH));
    for (size_t i = 0; points && i < count;
         i++) /* the highest of each run, so that no spike is lost */
        if (values[i] > shown[i * points / count])
            shown[i * points / count] = values[i];
    struct buffer line = {0};
    text_append_sparkline(&line, shown, points, screen_has_unicode(pen->screen));
    for (const char *text = buffer_text(&line); *text;) {
        uint32_t code = next_character(&text);
        /* Lowered, so that the sparklines of neighbouring rows do not merge. */
        if (code >= LOWEST_BLOCK)
            code = LOWEST_BLOCK + ((code - LOWEST_BLOCK) * 5 + 3) / 7;
        pen_character(&column, INKED(ink), code);
    }
    pen_skip(pen, 1);
    buffer_free(&line);
}

size_t pen_line_end(const char *text, int width)
{
    size_t end = strcspn(text, " ");
    while (text[end]) {
        size_t next = end + 1 + strcspn(text + end + 1, " ");
        if ((ptrdiff_t)next > width)
            break;
        end = next;
    }
    return end;
}

int pen_paragraph_height(const char *text, int width)
{
    int height = 0;
    for (; *text; height++) {
        size_t end = pen_line_end(text, width - 2);
        text += end + (text[end] == ' ');
    }
    return height;
}

void pen_paragraph(struct screen *screen, struct area area, struct style style, const char *text)
{
    for (int line = 0; line < area.height && *text; line++) {
        struct pen pen = pen_at(screen, area, line);
        size_t end = line + 1 < area.height ? pen_line_end(text, area.width - 2) : strlen(text);
        pen_printf(&pen, style, " %.*s", (int)end, text);
        text += end + (text[end] == ' ');
    }
}
