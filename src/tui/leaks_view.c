/* The leak verdict: its words, then each suspect above its folded stack. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "present/folding.h"
#include "present/leak_words.h"
#include "tui/app.h"
#include "tui/cells.h"

#define GROWTH_WIDTH 10
#define RATE_WIDTH 12
#define LEAST_NAME_WIDTH 48 /* beside the rate and the trend */
#define DETAIL_INDENT (GROWTH_WIDTH + 3)

enum line_kind {
    LINE_TEXT,
    LINE_SUSPECT,
    LINE_SHAPE,
    LINE_KEEPER,
    LINE_STACK,
};

struct leak_line {
    enum line_kind kind;
    const struct suspect *suspect; /* NULL for text */
    struct stack_row row;
    const char *text; /* kept in `texts` */
    struct style style;
};

struct leak_list {
    struct leaks leaks;
    ARRAY(struct leak_line) lines;
    struct names texts;
    int width; /* that the text was wrapped to */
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
    names_free(&list->texts);
    *list = (struct leak_list){0};
}

/* Adds as many lines as the text needs. */
static bool add_text(struct leak_list *list, const char *text, struct style style,
                     struct error *err)
{
    do {
        size_t size = text_line_size(text, list->width);
        const char *kept = names_text(&list->texts, names_add(&list->texts, text, size, err));
        if (!kept)
            return false;
        if (!array_push(&list->lines, (struct leak_line){.text = kept, .style = style}))
            return error_memory(err);
        text += size + strspn(text + size, " ");
    } while (*text);
    return true;
}

/* Adds as many lines below a suspect as the words need. */
static bool add_detail(struct leak_list *list, struct leak_line line, struct sentence words)
{
    struct error ignored;
    for (const char *text = words.text; *text;) {
        size_t size = text_line_size(text, list->width - DETAIL_INDENT);
        line.text = names_text(&list->texts, names_add(&list->texts, text, size, &ignored));
        if (!line.text || !array_push(&list->lines, line))
            return false;
        text += size + strspn(text + size, " ");
    }
    return true;
}

static bool add_suspect(struct leak_list *list, const struct suspect *suspect, bool whole)
{
    if (!array_push(&list->lines, (struct leak_line){.kind = LINE_SUSPECT, .suspect = suspect}))
        return false;
    struct leak_line shape = {.kind = LINE_SHAPE, .suspect = suspect};
    if (!add_detail(list, shape, describe_suspect(suspect)))
        return false;
    struct leak_line keeper = {.kind = LINE_KEEPER, .suspect = suspect};
    if (!add_detail(list, keeper, describe_keepers(suspect)))
        return false;
    if (suspect->metric->role == ROLE_HELD_BYTES) /* its stack is the path that was just given */
        return true;
    struct leak_line line = {.kind = LINE_STACK, .suspect = suspect};
    while (folding_next(suspect, whole, &line.row)) {
        const struct stack_entry *entry = &suspect->stack[line.row.first].entry;
        bool says_nothing = line.row.count == 1 && !entry->position && !entry->function;
        if ((whole || !says_nothing) && !array_push(&list->lines, line))
            return false;
    }
    return true;
}

static bool add_notes(struct view *view, const struct leak_words *words, struct error *err)
{
    struct leak_list *list = view->data;
    if (!add_text(list, "", PLAIN, err))
        return false;
    if (list->leaks.count < list->leaks.available) {
        struct sentence cut = {""};
        sentence_append(&cut, "These are the worst %zu of %zu.", list->leaks.count,
                        list->leaks.available);
        if (!add_text(list, cut.text, PLAIN, err))
            return false;
    }
    for (size_t i = 0; i < words->note_count; i++)
        if (!add_text(list, words->notes[i].text, PLAIN, err))
            return false;
    struct query query = view_query(view);
    struct buffer rule = {0};
    project_describe(&view->app->session->project, &query, &rule);
    bool ok = rule.failed ? error_memory(err) : add_text(list, rule.data, FAINT, err);
    buffer_free(&rule);
    return ok;
}

static bool add_lines(struct view *view, struct error *err)
{
    struct leak_list *list = view->data;
    const struct leaks *leaks = &list->leaks;
    struct leak_words words;
    describe_leaks(view->app->session->profile, leaks, &words);
    struct style style = BOLD;
    if (leaks->verdict != VERDICT_CLEAN)
        style.ink = leaks->verdict == VERDICT_LEAK ? INK_GREW : INK_WARNING;
    if (!add_text(list, words.headline.text, style, err))
        return false;
    if (words.process.text[0] && !add_text(list, words.process.text, PLAIN, err))
        return false;
    if (words.summary.text[0] && !add_text(list, words.summary.text, PLAIN, err))
        return false;
    if (leaks->count > 0 && view->selected < list->lines.count)
        view->selected = list->lines.count;
    for (size_t i = 0; i < leaks->count; i++)
        if (!add_suspect(list, &leaks->suspects[i], view->whole_stacks))
            return error_memory(err);
    return add_notes(view, &words, err);
}

static bool load(struct view *view, struct error *err)
{
    struct leak_list *list = view->data;
    struct query query = view_query(view);
    state_use_zoom(&view->app->state, &query);
    struct leaks leaks;
    if (!query_leaks(view->app->session->engine, &query, &leaks, err))
        return false;
    release(view);
    list->leaks = leaks;
    list->width = screen_area(view->app->screen).width - 4;
    bool ok = add_lines(view, err);
    view->count = list->lines.count;
    const struct state *state = &view->app->state;
    const char *unit = view->app->session->profile->time_unit;
    if (state->is_zoomed)
        sentence_append(&view->note, "This judges only the zoomed stretch, from %s to %s.",
                        units_time(state->zoom_start, unit).text,
                        units_time(state->zoom_end, unit).text);
    return ok;
}

static struct subject subject(struct view *view, size_t index)
{
    struct leak_line line = line_at(view, index);
    if (line.kind == LINE_TEXT)
        return (struct subject){0};
    if (line.kind == LINE_STACK)
        return subject_of_entry(view->app->session, &line.suspect->stack[line.row.first].entry,
                                BY_LINE);
    const struct keeper *keeper = line.suspect->keeper_count ? line.suspect->keepers : NULL;
    if (line.kind == LINE_KEEPER && keeper && keeper->file)
        return (struct subject){.file = keeper->file, .line = keeper->line};
    bool is_root = line.suspect->metric->role == ROLE_HELD_BYTES;
    return subject_of_group(line.suspect->group, is_root ? BY_FUNCTION : BY_LINE);
}

static bool is_wide(const struct view *view)
{
    return view->body.width >= GROWTH_WIDTH + RATE_WIDTH + LEAST_NAME_WIDTH;
}

static int trend_width(const struct view *view)
{
    return view->body.width >= 100 ? SPARK_WIDTH : SPARK_WIDTH / 2;
}

static void draw_heading(struct view *view, struct pen *pen)
{
    const struct leak_list *list = view->data;
    if (list->leaks.count == 0) {
        pen_text(pen, BOLD, " Verdict");
    } else {
        pen_column(pen, GROWTH_WIDTH, BOLD, "Growth");
        if (is_wide(view)) {
            pen_column(pen, RATE_WIDTH, BOLD, "Rate");
            pen_printf(pen, BOLD, " %-*s ", trend_width(view), "Trend");
        }
        pen_text(pen, BOLD, "Suspect, and its stack");
    }
}

static void draw_trend(struct view *view, struct pen *pen, const struct suspect *suspect)
{
    char rate[sizeof(struct label) + 2];
    snprintf(rate, sizeof rate, "%s/s",
             units_amount(llround(fmin(suspect->bytes_per_second, 0x1p62)), "bytes").text);
    pen_column(pen, RATE_WIDTH, PLAIN, suspect->bytes_per_second > 0 ? rate : "");
    pen_skip(pen, 1);
    pen_sparkline(pen, trend_width(view), INK_GREW, suspect->spark, suspect->spark_count);
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    struct leak_line line = line_at(view, index);
    if (line.kind == LINE_TEXT) {
        pen_skip(pen, 1);
        pen_text(pen, line.style, line.text);
        return;
    }
    if (line.kind == LINE_SUSPECT) {
        pen_column(pen, GROWTH_WIDTH, (struct style){.ink = INK_GREW, .bold = true},
                   units_change(line.suspect->growth_bytes, "bytes").text);
        if (is_wide(view))
            draw_trend(view, pen, line.suspect);
        cells_subject(pen, subject(view, index));
        return;
    }
    pen_skip(pen, DETAIL_INDENT);
    if (line.kind == LINE_SHAPE) {
        pen_text(pen, INKED(INK_GREW), line.text);
        return;
    }
    if (line.kind == LINE_KEEPER) {
        pen_text(pen, INKED(INK_ACCENT), line.text);
        return;
    }
    pen_glyph(pen, FAINT, GLYPH_UPRIGHT);
    pen_skip(pen, 1);
    if (line.row.count > 1)
        pen_printf(pen, FAINT, "(%s)", folding_describe(line.suspect, line.row).text);
    else
        cells_entry(pen, view->app->session, &line.suspect->stack[line.row.first].entry);
}

static bool backtrace(struct view *view, size_t index, struct backtrace *out, struct error *err)
{
    const struct suspect *suspect = line_at(view, index).suspect;
    if (!suspect)
        return error_set(err, "This line has no stack");
    *out = (struct backtrace){array_new(suspect->depth, sizeof *out->entries), suspect->depth};
    if (!out->entries)
        return error_memory(err);
    for (size_t i = 0; i < suspect->depth; i++)
        out->entries[i] = suspect->stack[i].entry;
    return true;
}

static void describe(struct view *view, size_t index, struct buffer *out)
{
    struct leak_line line = line_at(view, index);
    if (line.text) {
        buffer_puts(out, line.text);
        return;
    }
    cells_describe(subject(view, index), out);
    if (line.kind != LINE_STACK)
        return;
    /* A folded line matches by any of its frames. */
    for (size_t i = line.row.first; i < line.row.first + line.row.count; i++) {
        const struct stack_entry *entry = &line.suspect->stack[i].entry;
        buffer_printf(out, " %s %s", entry->group->name, entry->function ? entry->function : "");
    }
}

/* The selection stays with its suspect, and on its frame if that still has a line. */
static void switch_folding(struct view *view)
{
    struct leak_list *list = view->data;
    struct leak_line old = line_at(view, view->selected);
    size_t suspect_index = old.suspect ? (size_t)(old.suspect - list->leaks.suspects) : 0;
    view->whole_stacks = !view->whole_stacks;
    view->version = 0;
    view_refresh(view);
    for (size_t i = 0; old.suspect && i < view->count; i++) {
        struct leak_line line = line_at(view, i);
        if (!line.suspect || (size_t)(line.suspect - list->leaks.suspects) != suspect_index)
            continue;
        bool is_frame = old.kind == LINE_STACK && line.kind == LINE_STACK;
        if (line.kind == LINE_SUSPECT || (is_frame && line.row.first <= old.row.first))
            view->selected = i;
    }
}

static bool handle(struct view *view, enum request request)
{
    if (view->count == 0)
        return false;
    if (request == REQUEST_WHOLE_STACKS) {
        switch_folding(view);
        return true;
    }
    return view_enter_source(view, request);
}

/* A suspect may have next to nothing at the moment that was last shown, or in that metric. */
static void lead_to(struct view *view, const struct view *next)
{
    struct app *app = view->app;
    const struct suspect *suspect = view->count ? line_at(view, view->selected).suspect : NULL;
    if (!suspect || !(next->type->flags & VIEW_TIMED))
        return;
    if (next->type != &holders_view && suspect->metric != app_metric(app))
        app_set_metric(app, (size_t)(suspect->metric - app->session->profile->metrics));
    app->state.is_marked = false;
    app->state.version++;
    time_go_to_tick(app, suspect->largest_tick);
    if (!app->message[0])
        app_say(app, "This is the moment at which the suspect is largest");
}

/* A selected suspect stays selected as the order changes. */
static bool carry_over(struct view *view)
{
    if (view->selected < view->count && line_at(view, view->selected).kind == LINE_SUSPECT)
        view_keep_selection(view);
    view_reset(view);
    return true;
}

static const struct hint hints[] = {
    {REQUEST_ENTER, "source"},        {REQUEST_EDIT, "edit"},   {REQUEST_BACK, "back"},
    {REQUEST_WHOLE_STACKS, "unfold"}, {REQUEST_FOCUS, "focus"}, {0},
};

const struct view_type leaks_view = {
    .title = "Leaks",
    .request = REQUEST_LEAKS,
    .flags = VIEW_ONE_RUN,
    .data_size = sizeof(struct leak_list),
    .hints = hints,
    .load = load,
    .release = release,
    .carry_over = carry_over,
    .draw_heading = draw_heading,
    .draw_line = draw_line,
    .handle = handle,
    .lead_to = lead_to,
    .describe = describe,
    .subject = subject,
    .backtrace = backtrace,
};
