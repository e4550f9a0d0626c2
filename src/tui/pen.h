/* Writing on one line of the screen, from left to right and never past an edge. Any bytes may be
 * given as text: what is not printable is escaped, and what does not fit is cut. */
#ifndef TUI_PEN_H
#define TUI_PEN_H

#include <stddef.h>

#include "tui/screen.h"

#define PLAIN ((struct style){0})
#define BOLD ((struct style){.bold = true})
#define INKED(colour) ((struct style){.ink = (colour)})
#define FAINT INKED(INK_FAINT)

#define SPARK_WIDTH 16      /* at most */
#define LOWEST_BLOCK 0x2581 /* one eighth high; the seven after it are ever higher */

/* Symbols that have an ASCII form. */
enum glyph {
    GLYPH_ELLIPSIS,
    GLYPH_POINTER,
    GLYPH_SEPARATOR,
    GLYPH_CALLED_BY,
    GLYPH_CALLS,
    GLYPH_SORTED,
    GLYPH_BAR,
    GLYPH_HALF_BAR,
    GLYPH_SPAN,
    GLYPH_EDGE,
    GLYPH_UPRIGHT,
    GLYPH_DOTTED,
    GLYPH_Y_TICK,
    GLYPH_CORNER,
    GLYPH_LEVEL,
    GLYPH_X_TICK,
    GLYPH_CURSOR,
    GLYPH_MARK,
    GLYPH_EVENT,
    GLYPH_EVENT_TICK,
    GLYPH_PEAK,
    GLYPH_OVERLAY,
    GLYPH_CUT_START,
    GLYPH_CUT_END,
    GLYPH_DASHED_BAR,
    GLYPH_MATCH,
    GLYPH_HIDDEN_MATCH,
};

struct pen {
    struct screen *screen;
    int x, y;
    int end;        /* the first column that is out of reach */
    enum ink paper; /* for the styles that name none */
};

/* A pen at the start of one of an area's lines. Outside the area it has no room. */
struct pen pen_at(struct screen *screen, struct area area, int line);

int pen_room(const struct pen *pen);

/* The columns that a text would take. */
int pen_measure(const struct pen *pen, const char *text);

/* Colours the rest of the line, for what is written next. */
void pen_paper(struct pen *pen, enum ink paper);

/* A pen for the next `width` columns, which this one skips. */
struct pen pen_take(struct pen *pen, int width);

/* A pen for the last `width` columns, which this one gives up. */
struct pen pen_take_end(struct pen *pen, int width);

void pen_skip(struct pen *pen, int width);
void pen_character(struct pen *pen, struct style style, uint32_t code);
void pen_glyph(struct pen *pen, struct style style, enum glyph glyph);

/* A glyph with a space on either side. */
void pen_separator(struct pen *pen, enum glyph glyph);

/* These cut the end off what is too long. */
void pen_text(struct pen *pen, struct style style, const char *text);
void pen_printf(struct pen *pen, struct style style, const char *format, ...) PRINTF_LIKE(3, 4);

/* Leaves out the text's first columns, and shows an ellipsis if there was something in them. */
void pen_text_from(struct pen *pen, struct style style, const char *text, int column);

/* This cuts the middle out, since a name ends in what tells it from others. */
void pen_name(struct pen *pen, struct style style, const char *text);

/* This cuts the start off, for a path or a function with its modules. */
void pen_tail(struct pen *pen, struct style style, const char *text);

/* Text at the right of a column, and the space after the column. */
void pen_column(struct pen *pen, int width, struct style style, const char *text);

/* A bar that fills a share of `width` columns, from 0 to 1, and the space after them. */
void pen_bar(struct pen *pen, int width, enum ink ink, double share);

/* A column for each value, or for as many as fit in `width`, and the space after that. */
void pen_sparkline(struct pen *pen, int width, enum ink ink, const int64_t *values, size_t count);

/* Where to end a line of prose: at the last space within `width` bytes, or else at the first. */
size_t pen_line_end(const char *text, int width);

/* The lines that pen_paragraph() needs in an area of this width. */
int pen_paragraph_height(const char *text, int width);

/* Prose over an area's lines, with a margin. The last line takes all that is left, and is cut. */
void pen_paragraph(struct screen *screen, struct area area, struct style style, const char *text);

#endif
