/* Leak suspects, each above the inner end of its stack. */
#include <math.h>
#include <stdio.h>

#include "analysis/leaks.h"
#include "answer/stacks.h"
#include "present/describe.h"
#include "tui/app.h"
#include "tui/cells.h"

#define GROWTH_WIDTH 10
#define RATE_WIDTH 12

#define FRAMES_SHOWN 6

struct leak_line {
    const struct suspect *suspect;
    const struct stack_entry *entry; /* NULL on the suspect's own line */
};

struct leak_list {
    struct leaks leaks;
    ARRAY(struct leak_line) lines;
};

static struct leak_line line_at(const struct view *view, size_t index)
{
    const struct leak_list *list = view->data;
    return list->lines.items[index];
}

static void release(struct view *view)
{
    struct leak_list *list = view->data;
    leaks_free(&list->leaks);
    array_free(&list->lines);
}

static bool add_lines(struct leak_list *list, const struct suspect *suspect)
{
    bool ok = array_push(&list->lines, (struct leak_line){suspect, NULL});
    for (size_t i = 0, shown = 0; ok && i < suspect->depth && shown < FRAMES_SHOWN; i++) {
        const struct stack_entry *entry = &suspect->stack[i];
        if (entry->position || entry->function) {
            ok = array_push(&list->lines, (struct leak_line){suspect, entry});
            shown++;
        }
    }
    return ok;
}

static bool load(struct view *view, struct error *err)
{
    struct leak_list *list = view->data;
    struct query query = view_query(view);
    query.metric = NULL;
    query.spark = SPARK_WIDTH;
    state_use_zoom(&view->app->state, &query);
    struct leaks leaks;
    if (!query_leaks(view->app->session->engine, &query, &leaks, err))
        return false;
    release(view);
    list->leaks = leaks;
    for (size_t i = 0; i < leaks.count; i++)
        if (!add_lines(list, &leaks.suspects[i]))
            return error_memory(err);
    view->count = list->lines.count;
    view->why_empty = leaks.undecided ? describe_undecided(leaks.undecided)
                                      : "No suspects: nothing keeps growing";
    return true;
}

static struct subject subject(struct view *view, size_t index)
{
    struct leak_line line = line_at(view, index);
    return line.entry ? subject_of_entry(view->app->session, line.entry, BY_LINE)
                      : subject_of_group(line.suspect->group, BY_LINE);
}

static bool is_wide(const struct view *view)
{
    return view->body.width >= 72;
}

static void draw_heading(struct view *view, struct pen *pen)
{
    pen_column(pen, GROWTH_WIDTH, BOLD, "Growth");
    if (is_wide(view)) {
        pen_column(pen, RATE_WIDTH, BOLD, "Rate");
        pen_printf(pen, BOLD, " %-*s ", SPARK_WIDTH, "Trend");
    }
    pen_text(pen, BOLD, " Suspect, and its stack");
    if (view->app->state.is_zoomed)
        pen_text(pen, PLAIN, " (in the zoomed stretch)");
}

static void draw_trend(struct pen *pen, const struct suspect *suspect)
{
    char rate[sizeof(struct label) + 2];
    snprintf(rate, sizeof rate, "%s/s",
             units_amount(llround(fmin(suspect->bytes_per_second, 0x1p62)), "bytes").text);
    pen_column(pen, RATE_WIDTH, PLAIN, suspect->bytes_per_second > 0 ? rate : "");
    pen_skip(pen, 1);
    pen_sparkline(pen, SPARK_WIDTH, INK_GREW, suspect->spark, suspect->spark_count);
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    struct leak_line line = line_at(view, index);
    struct pen figures =
        pen_take(pen, GROWTH_WIDTH + 2 + is_wide(view) * (RATE_WIDTH + SPARK_WIDTH + 3));
    if (line.entry) {
        pen_skip(pen, 2);
        pen_glyph(pen, FAINT, GLYPH_UPRIGHT);
        pen_skip(pen, 1);
        cells_entry(pen, view->app->session, line.entry);
        return;
    }
    pen_column(&figures, GROWTH_WIDTH, (struct style){.ink = INK_GREW, .bold = true},
               units_change(line.suspect->growth_bytes, "bytes").text);
    if (is_wide(view))
        draw_trend(&figures, line.suspect);
    cells_subject(pen, subject(view, index));
}

static bool backtrace(struct view *view, size_t index, struct backtrace *out, struct error *err)
{
    const struct suspect *suspect = line_at(view, index).suspect;
    return backtrace_copy(suspect->stack, suspect->depth, out, err);
}

static const struct hint hints[] = {
    {REQUEST_ENTER, "source"},      {REQUEST_EDIT, "edit"},   {REQUEST_BACK, "back"},
    {REQUEST_STACK, "whole stack"}, {REQUEST_FOCUS, "focus"}, {0},
};

const struct view_type leaks_view = {
    .title = "Leaks",
    .request = REQUEST_LEAKS,
    .data_size = sizeof(struct leak_list),
    .hints = hints,
    .load = load,
    .release = release,
    .draw_heading = draw_heading,
    .draw_line = draw_line,
    .handle = view_enter_source,
    .subject = subject,
    .backtrace = backtrace,
};
