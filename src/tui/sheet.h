/* The data and the callbacks of a view that is labels and text, such as the help. */
#ifndef TUI_SHEET_H
#define TUI_SHEET_H

#include "base/buffer.h"
#include "tui/view.h"

struct sheet {
    struct buffer texts;  /* for each line, its label and its text, each ending in a NUL */
    ARRAY(size_t) starts; /* of the lines */
};

void sheet_add_title(struct view *view, const char *title);

/* Text that is too long for the screen goes on over further lines. */
void sheet_add(struct view *view, const char *label, const char *format, ...) PRINTF_LIKE(3, 4);

/* Ends a load, which started with sheet_release(). */
bool sheet_finish(struct view *view, struct error *err);

void sheet_release(struct view *view);
void sheet_draw_line(struct view *view, struct pen *pen, size_t index);
void sheet_describe(struct view *view, size_t index, struct buffer *out);

#endif
