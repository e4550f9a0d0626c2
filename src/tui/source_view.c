/* A source file, with the values of its lines beside them. */
#include <math.h>
#include <string.h>

#include "answer/lines.h"
#include "base/text.h"
#include "session/sources.h"
#include "tui/app.h"
#include "tui/cells.h"

#define TAB_WIDTH 8
#define BAR_WIDTH 6

struct source_file {
    const char *file;   /* as the profile names it */
    struct buffer text; /* with a NUL at the end of each line */
    ARRAY(size_t) starts;
    struct line_values values;
    int64_t largest; /* total, by size */
};

static void release(struct view *view)
{
    struct source_file *source = view->data;
    buffer_free(&source->text);
    array_free(&source->starts);
    line_values_free(&source->values);
}

static bool split_lines(struct source_file *source, struct error *err)
{
    char *text = source->text.data;
    size_t start = text_starts_with(buffer_text(&source->text), "\xef\xbb\xbf") ? 3 : 0;
    while (start < source->text.size) {
        if (!array_push(&source->starts, start))
            return error_memory(err);
        const char *newline = memchr(text + start, '\n', source->text.size - start);
        size_t end = newline ? (size_t)(newline - text) : source->text.size;
        text[end > start && text[end - 1] == '\r' ? end - 1 : end] = '\0';
        start = end + 1;
    }
    return true;
}

static bool open_source(struct view *view, struct error *err)
{
    struct subject place;
    char *path = selected_line_source(view->app, &place, err);
    if (!path)
        return false;
    free(path);
    view_reset(view);
    struct source_file *source = view->data;
    source->file = place.file;
    view_centre(view, place.line > 0 ? (size_t)place.line - 1 : 0);
    return sources_read(view->app->session, place.file, &source->text, err) &&
           split_lines(source, err);
}

static bool load(struct view *view, struct error *err)
{
    struct source_file *source = view->data;
    struct query query = view_query(view);
    query.file = source->file;
    struct line_values values;
    if (!query_lines(view->app->session->engine, &query, &values, err))
        return false;
    line_values_free(&source->values);
    source->values = values;
    source->largest = 1;
    for (size_t i = 0; i < values.line_count; i++)
        if (llabs(values.lines[i].total) > source->largest)
            source->largest = llabs(values.lines[i].total);
    view->count = source->starts.count;
    view->why_empty = "The file is empty";
    return true;
}

/* NULL for a line that has none. */
static const struct line_value *value_of(const struct source_file *source, size_t index)
{
    for (size_t i = 0; i < source->values.line_count; i++) {
        const struct line_value *value = &source->values.lines[i];
        if ((size_t)value->line == index + 1 && (value->self || value->total))
            return value;
    }
    return NULL;
}

static void describe(struct view *view, size_t index, struct buffer *out)
{
    const struct source_file *source = view->data;
    size_t column = 0;
    for (const char *c = source->text.data + source->starts.items[index]; *c; c++) {
        size_t width = *c == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;
        buffer_append(out, *c == '\t' ? "        " : c, width);
        column += width;
    }
}

/* The code needs the room more than a bar does. */
static int bar_width(const struct view *view)
{
    return view->body.width >= 100 ? BAR_WIDTH : 0;
}

static void draw_heading(struct view *view, struct pen *pen)
{
    const struct source_file *source = view->data;
    int width = cells_value_width(&source->values.summary);
    pen_column(pen, width, BOLD, "Self");
    pen_column(pen, width, BOLD, "Total");
    pen_skip(pen, bar_width(view) + 1);
    pen_name(pen, BOLD, source->file);
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    const struct source_file *source = view->data;
    const struct summary *summary = &source->values.summary;
    const struct line_value *value = value_of(source, index);
    int width = cells_value_width(summary);
    struct pen self = pen_take(pen, width + 1), total = pen_take(pen, width + bar_width(view) + 2);
    if (value && value->self)
        cells_value(&self, width, summary, value->self, false);
    if (value) {
        cells_value(&total, width, summary, value->total, false);
        pen_bar(&total, bar_width(view),
                summary->is_difference ? cells_change_ink(value->total) : INK_WARNING,
                fabs((double)value->total) / (double)source->largest);
    }
    pen_printf(pen, FAINT, "%*zu ", snprintf(NULL, 0, "%zu", view->count), index + 1);
    struct buffer text = {0};
    describe(view, index, &text);
    pen_text(pen, value ? BOLD : PLAIN, buffer_text(&text));
    buffer_free(&text);
}

/* Enter goes round the lines that have a value. */
static bool handle(struct view *view, enum request request)
{
    for (size_t i = 1; request == REQUEST_ENTER && i <= view->count; i++) {
        size_t index = (view->selected + i) % view->count;
        if (value_of(view->data, index)) {
            view_centre(view, index);
            return true;
        }
    }
    return false;
}

static struct subject subject(struct view *view, size_t index)
{
    const struct source_file *source = view->data;
    return (struct subject){.file = source->file, .line = (int32_t)(index + 1)};
}

static bool carry_over(struct view *view)
{
    struct source_file *source = view->data;
    line_values_free(&source->values);
    source->values = (struct line_values){0};
    if (!source->file)
        return false;
    struct error ignored;
    source->file = state_keep(&view->app->state, source->file, &ignored);
    return source->file != NULL;
}

static const struct hint hints[] = {
    {REQUEST_ENTER, "next value"},
    {REQUEST_EDIT, "edit"},
    {REQUEST_BACK, "back"},
    {REQUEST_NEXT_METRIC, "metric"},
    {REQUEST_SEARCH, "search"},
    {REQUEST_CHART, "chart"},
    {0},
};

const struct view_type source_view = {
    .title = "Source",
    .request = REQUEST_SOURCE,
    .flags = VIEW_TIMED,
    .data_size = sizeof(struct source_file),
    .hints = hints,
    .open = open_source,
    .load = load,
    .release = release,
    .carry_over = carry_over,
    .draw_heading = draw_heading,
    .draw_line = draw_line,
    .handle = handle,
    .describe = describe,
    .subject = subject,
};
