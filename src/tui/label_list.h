/* The data and the callbacks of a view that is labels and text, such as the help. */
#ifndef TUI_LABEL_LIST_H
#define TUI_LABEL_LIST_H

#include "base/buffer.h"
#include "tui/view.h"

struct label_list {
    struct buffer texts;  /* for each line, its label and its text, each ending in a NUL */
    ARRAY(size_t) starts; /* of the lines */
};

void label_list_add_title(struct view *view, const char *title);

/* Text that is too long for the screen goes on over further lines. */
void label_list_add(struct view *view, const char *label, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Ends a load, which started with label_list_release(). */
bool label_list_finish(struct view *view, struct error *err);

void label_list_release(struct view *view);
void label_list_draw_line(struct view *view, struct pen *pen, size_t index);
void label_list_describe(struct view *view, size_t index, struct buffer *out);

#endif
