/* Lines of labels and text. A title is a line that has only a label. */
#include "tui/sheet.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "tui/app.h"

#define LABEL_WIDTH 17

static void add_line(struct sheet *sheet, const char *label, const char *text, size_t size)
{
    if (!array_push(&sheet->starts, sheet->texts.size))
        sheet->texts.failed = true;
    buffer_append(&sheet->texts, label, strlen(label) + 1);
    buffer_append(&sheet->texts, text, size);
    buffer_putc(&sheet->texts, '\0');
}

void sheet_add_title(struct view *view, const char *title)
{
    struct sheet *sheet = view->data;
    if (sheet->starts.count)
        add_line(sheet, "", "", 0);
    add_line(sheet, title, "", 0);
}

void sheet_add(struct view *view, const char *label, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    int width = screen_area(view->app->screen).width - LABEL_WIDTH - 4;
    for (const char *rest = text; *rest; label = "") {
        size_t end = pen_line_end(rest, width);
        add_line(view->data, label, rest, end);
        rest += end + (rest[end] == ' ');
    }
}

bool sheet_finish(struct view *view, struct error *err)
{
    const struct sheet *sheet = view->data;
    view->count = sheet->starts.count;
    return !sheet->texts.failed || error_memory(err);
}

void sheet_release(struct view *view)
{
    struct sheet *sheet = view->data;
    buffer_free(&sheet->texts);
    array_free(&sheet->starts);
}

void sheet_draw_line(struct view *view, struct pen *pen, size_t index)
{
    const struct sheet *sheet = view->data;
    const char *label = sheet->texts.data + sheet->starts.items[index];
    const char *text = label + strlen(label) + 1;
    if (!*text) {
        pen_text(pen, BOLD, label);
        return;
    }
    pen_column(pen, LABEL_WIDTH, INKED(INK_ACCENT), label);
    pen_skip(pen, 1);
    pen_text(pen, PLAIN, text);
}

void sheet_describe(struct view *view, size_t index, struct buffer *out)
{
    const struct sheet *sheet = view->data;
    const char *label = sheet->texts.data + sheet->starts.items[index];
    buffer_printf(out, "%s %s", label, label + strlen(label) + 1);
}
