/* A source file, with the values of its lines beside them. */
#include <math.h>
#include <string.h>

#include "answer/lines.h"
#include "base/text.h"
#include "present/empty_words.h"
#include "session/sources.h"
#include "tui/app.h"
#include "tui/cells.h"

#define TAB_WIDTH 8
#define BAR_WIDTH 6

/* Where an Enter has left from. */
struct viewpoint {
    size_t selected, top;
    int column;
};

struct source_file {
    const char *file;   /* as the profile names it */
    struct buffer text; /* with a NUL at the end of each line */
    ARRAY(size_t) starts;
    struct line_values values;
    int64_t largest; /* total, by size */
    int column;      /* the first of the code that is shown */
    bool seeks_code; /* the next frame scrolls sideways to the selected line's largest value */
    ARRAY(struct viewpoint) trail; /* to which Esc returns */
};

static void release(struct view *view)
{
    struct source_file *source = view->data;
    buffer_free(&source->text);
    array_free(&source->starts);
    array_free(&source->trail);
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
    source->seeks_code = true;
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
    bool has_values = false;
    for (size_t i = 0; i < values.line_count; i++) {
        has_values = has_values || values.lines[i].self || values.lines[i].total;
        if (llabs(values.lines[i].total) > source->largest)
            source->largest = llabs(values.lines[i].total);
    }
    view->count = source->starts.count;
    view->why_empty = (struct sentence){"The file is empty."};
    if (has_values || view->count == 0)
        return true;
    if (!describe_why_empty(view->app->session->engine, &query, &view->note, err))
        return false;
    if (view->note.text[0])
        return true;
    sentence_append(&view->note, "No line of this file has %s here",
                    values.summary.is_difference ? "changed" : "a value");
    sentence_append(&view->note, "%s.",
                    query.user_code || query.hide.count ? ", or the filters hide it" : "");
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

/* At most `size` bytes of a line, with spaces for its tabs. */
static void append_code(const struct source_file *source, size_t index, size_t size,
                        struct buffer *out)
{
    const char *text = source->text.data + source->starts.items[index];
    size_t column = 0;
    for (size_t i = 0; i < size && text[i]; i++) {
        size_t width = text[i] == '\t' ? TAB_WIDTH - column % TAB_WIDTH : 1;
        buffer_append(out, text[i] == '\t' ? "        " : &text[i], width);
        column += width;
    }
}

static void describe(struct view *view, size_t index, struct buffer *out)
{
    append_code(view->data, index, SIZE_MAX, out);
}

/* The code needs the room more than a bar does. */
static int bar_width(const struct view *view)
{
    return view->body.width >= 100 ? BAR_WIDTH : 0;
}

static int number_width(const struct view *view)
{
    return snprintf(NULL, 0, "%zu", view->count);
}

/* What the pointer, the values, the bar and the line's number leave. */
static int code_width(const struct view *view)
{
    const struct source_file *source = view->data;
    int values = 2 * (cells_value_width(&source->values.summary) + 1);
    return view->body.width - 1 - values - (bar_width(view) + 1) - (number_width(view) + 1);
}

/* The columns that a line's first `size` bytes take, or all of it if it is shorter. */
static int columns_of(struct view *view, size_t index, size_t size)
{
    struct buffer text = {0};
    append_code(view->data, index, size, &text);
    struct pen pen = pen_at(view->app->screen, view->body, 0);
    int columns = pen_measure(&pen, buffer_text(&text));
    buffer_free(&text);
    return columns;
}

/* Scrolls no further than it takes to show the selected line's largest expression. */
static void seek_code(struct view *view)
{
    struct source_file *source = view->data;
    const struct line_value *largest = NULL;
    for (size_t i = 0; i < source->values.expression_count; i++) {
        const struct line_value *value = &source->values.expressions[i];
        if ((size_t)value->line != view->selected + 1 || value->first_column == NO_COLUMN)
            continue;
        if (!largest || llabs(value->total) > llabs(largest->total))
            largest = value;
    }
    source->column = 0;
    if (!largest)
        return;
    int start = columns_of(view, view->selected, (size_t)largest->first_column);
    int end = columns_of(view, view->selected, (size_t)largest->end_column);
    if (end < code_width(view))
        return;
    /* An ellipsis may take a column at either side. */
    source->column = (int)fmax(0, fmin(end + 1 - code_width(view), start - 1));
}

/* By half of the room, and no further than the longest line on the screen needs. */
static void scroll_sideways(struct view *view, int direction)
{
    struct source_file *source = view->data;
    int longest = 0;
    for (size_t i = view->top; i < view->count && i < view->top + (size_t)view->body.height; i++)
        longest = (int)fmax(longest, columns_of(view, i, SIZE_MAX));
    int step = (int)fmax(1, code_width(view) >> 1);
    int column = (int)fmin(source->column + direction * step, longest - code_width(view));
    source->column = (int)fmax(0, column);
    source->seeks_code = false;
}

static void draw_heading(struct view *view, struct pen *pen)
{
    struct source_file *source = view->data;
    if (source->seeks_code && view->count)
        seek_code(view);
    source->seeks_code = false;

    const struct summary *summary = &source->values.summary;
    int width = cells_value_width(summary);
    pen_column(pen, width, BOLD, cells_title(summary, "Self").text);
    pen_column(pen, width, BOLD, cells_title(summary, "Total").text);
    pen_skip(pen, bar_width(view) + 1);
    pen_name(pen, BOLD, source->file);
    if (source->column > 0)
        pen_printf(pen, PLAIN, ", from column %d", source->column + 1);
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
    pen_printf(pen, FAINT, "%*zu ", number_width(view), index + 1);
    struct buffer text = {0};
    describe(view, index, &text);
    pen_text_from(pen, value ? BOLD : PLAIN, buffer_text(&text), source->column);
    buffer_free(&text);
}

/* Goes round the lines that have a value. */
static void go_to_next_value(struct view *view)
{
    struct source_file *source = view->data;
    for (size_t i = 1; i < view->count; i++) {
        size_t index = (view->selected + i) % view->count;
        if (!value_of(source, index))
            continue;
        struct viewpoint here = {view->selected, view->top, source->column};
        if (!array_push(&source->trail, here))
            app_say_out_of_memory(view->app);
        view_centre(view, index);
        source->seeks_code = true;
        return;
    }
    app_say(view->app, "No %sline of this file has a value here",
            value_of(source, view->selected) ? "other " : "");
}

static bool go_to_earlier_value(struct view *view)
{
    struct source_file *source = view->data;
    if (source->trail.count == 0)
        return false;
    struct viewpoint earlier = source->trail.items[--source->trail.count];
    view->selected = earlier.selected;
    view->top = earlier.top;
    source->column = earlier.column;
    source->seeks_code = false;
    return true;
}

static bool handle(struct view *view, enum request request)
{
    if (view->count == 0)
        return false;
    if (request == REQUEST_BACK)
        return go_to_earlier_value(view);
    if (request == REQUEST_ENTER)
        go_to_next_value(view);
    else if (request == REQUEST_SCROLL_LEFT || request == REQUEST_SCROLL_RIGHT)
        scroll_sideways(view, request == REQUEST_SCROLL_RIGHT ? 1 : -1);
    else
        return false;
    return true;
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
    {REQUEST_ENTER, "next value"},   {REQUEST_SCROLL_RIGHT, "scroll"},
    {REQUEST_EDIT, "edit"},          {REQUEST_BACK, "back"},
    {REQUEST_NEXT_METRIC, "metric"}, {REQUEST_SEARCH, "search"},
    {REQUEST_CHART, "chart"},        {0},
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
