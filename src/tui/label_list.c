/* Lines of labels and text. A title is a line that has only a label. */
#include "tui/label_list.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "tui/app.h"

#define LEAST_LABEL_WIDTH 17
#define WIDE_LABEL_WIDTH 23 /* enough for the name of any metric of ours */

static int label_width(const struct view *view, const char *label)
{
    struct area screen = screen_area(view->app->screen);
    struct pen pen = pen_at(view->app->screen, screen, 0);
    bool is_wide = view->type == &info_view && screen.width >= 80;
    return (int)fmax(pen_measure(&pen, label), is_wide ? WIDE_LABEL_WIDTH : LEAST_LABEL_WIDTH);
}

static void add_line(struct label_list *list, const char *label, const char *text, size_t size)
{
    if (!array_push(&list->starts, list->texts.size))
        list->texts.failed = true;
    buffer_append(&list->texts, label, strlen(label) + 1);
    buffer_append(&list->texts, text, size);
    buffer_putc(&list->texts, '\0');
}

void label_list_add_title(struct view *view, const char *title)
{
    struct label_list *list = view->data;
    if (list->starts.count)
        add_line(list, "", "", 0);
    add_line(list, title, "", 0);
}

void label_list_add(struct view *view, const char *label, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    for (const char *rest = text; *rest; label = "") {
        int room = screen_area(view->app->screen).width - label_width(view, label) - 4;
        size_t end = pen_line_end(rest, room);
        add_line(view->data, label, rest, end);
        rest += end + (rest[end] == ' ');
    }
}

bool label_list_finish(struct view *view, struct error *err)
{
    const struct label_list *list = view->data;
    view->count = list->starts.count;
    if (list->texts.failed)
        return error_memory(err);
    return true;
}

void label_list_release(struct view *view)
{
    struct label_list *list = view->data;
    buffer_free(&list->texts);
    array_free(&list->starts);
}

void label_list_draw_line(struct view *view, struct pen *pen, size_t index)
{
    const struct label_list *list = view->data;
    const char *label = list->texts.data + list->starts.items[index];
    const char *text = label + strlen(label) + 1;
    if (!*text) {
        pen_text(pen, BOLD, label);
        return;
    }
    pen_column(pen, label_width(view, label), INKED(INK_ACCENT), label);
    pen_skip(pen, 1);
    pen_text(pen, PLAIN, text);
}

void label_list_describe(struct view *view, size_t index, struct buffer *out)
{
    const struct label_list *list = view->data;
    const char *label = list->texts.data + list->starts.items[index];
    buffer_printf(out, "%s %s", label, label + strlen(label) + 1);
}
