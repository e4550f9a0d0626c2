/* The ranked table: the view that is always open. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "answer/top.h"
#include "tui/app.h"
#include "tui/cells.h"

#define SHARE_WIDTH 6
#define MOST_LABEL_WIDTH 56 /* for which other columns give way */

/* A table has two columns of values. The main one is `value`, which adds up to the total. */
enum column {
    COLUMN_MAIN,
    COLUMN_SECOND, /* the total, or in an inverted table the self */
    COLUMN_NAME,
};

struct table {
    struct top top;
    struct row absent; /* the selected row, at a moment when it has nothing: the last line */
    enum column sort;  /* as the user chose it */
    int64_t largest;   /* leading value, by size */
    int value_width;
    unsigned selection_version;

    /* The widest that have been on the screen, so that columns hold still as time moves. */
    int name_width, label_width;

    /* A sparkline covers the whole run, so it outlasts the moment at which it was fetched. */
    struct map spark_of_group; /* to its place in `sparks` */
    ARRAY(int64_t) sparks;
    size_t spark_count;
    unsigned sparks_version; /* of the state, when they were last fetched */
};

/* Which of the optional columns there is room for. */
struct columns {
    int share_width; /* in a difference, that column has the earlier value instead */
    bool second;
    int bar_width, spark_width;
};

static const struct row *row_at(const struct view *view, size_t index)
{
    const struct table *table = view->data;
    return index < table->top.count ? &table->top.rows[index] : &table->absent;
}

static struct subject subject(struct view *view, size_t index)
{
    const struct row *row = row_at(view, index);
    return subject_of_caller(row->group, view->app->state.by, row->call);
}

/* Among callers, the second column would only repeat the first. */
static bool has_second_column(const struct view *view)
{
    return view->inverted || !view->path.count;
}

static enum column sort_column(const struct view *view)
{
    const struct table *table = view->data;
    return table->sort == COLUMN_SECOND && !has_second_column(view) ? COLUMN_MAIN : table->sort;
}

/* Sorted by their totals, rows lead with those. The share, the bar, the trend and Enter follow. */
static bool leads_with_total(const struct view *view)
{
    return !view->inverted && sort_column(view) == COLUMN_SECOND;
}

static int64_t leading_value(const struct view *view, const struct row *row)
{
    return leads_with_total(view) ? row->total : row->value;
}

/* ---- Loading ---- */

static void drop_sparks(struct table *table)
{
    map_free(&table->spark_of_group);
    array_free(&table->sparks);
}

static void release(struct view *view)
{
    struct table *table = view->data;
    top_free(&table->top);
    drop_sparks(table);
}

static bool keep_spark(struct table *table, const struct row *row)
{
    uint64_t key = (uintptr_t)row->group;
    if (!row->spark || map_get(&table->spark_of_group, key) != MAP_NONE)
        return true;
    if (!array_reserve(&table->sparks, table->spark_count) ||
        !map_put(&table->spark_of_group, key, (uint32_t)table->sparks.count))
        return false;
    for (size_t i = 0; i < table->spark_count; i++)
        table->sparks.items[table->sparks.count++] = row->spark[i];
    return true;
}

static bool fetch_sparks(struct view *view, struct error *err)
{
    struct table *table = view->data;
    struct query query = view_query(view);
    query.spark = SPARK_WIDTH;
    query.spark_total = leads_with_total(view);
    struct top top;
    if (!query_top(view->app->session->engine, &query, &top, err))
        return false;
    table->spark_count = top.spark_count;
    bool ok = true;
    for (size_t i = 0; ok && i < top.count; i++)
        ok = keep_spark(table, &top.rows[i]);
    top_free(&top);
    if (!ok)
        return error_memory(err);
    return true;
}

/* NULL if the group has none. */
static const int64_t *find_spark(struct view *view, const struct group *group)
{
    struct table *table = view->data;
    struct error err;
    if (map_get(&table->spark_of_group, (uintptr_t)group) == MAP_NONE &&
        table->sparks_version != view->version && group != table->absent.group) {
        table->sparks_version = view->version;
        app_check(view->app, fetch_sparks(view, &err), &err);
    }
    uint32_t place = map_get(&table->spark_of_group, (uintptr_t)group);
    return place == MAP_NONE || !table->spark_count ? NULL : &table->sparks.items[place];
}

static void measure(struct view *view)
{
    struct table *table = view->data;
    table->largest = 1;
    for (size_t i = 0; i < table->top.count; i++)
        if (llabs(leading_value(view, &table->top.rows[i])) > table->largest)
            table->largest = llabs(leading_value(view, &table->top.rows[i]));
    table->value_width = cells_value_width(&table->top.summary);
}

static bool has_group(const struct top *top, const struct group *group)
{
    for (size_t i = 0; i < top->count; i++)
        if (top->rows[i].group == group)
            return true;
    return false;
}

static bool has_values(const struct top *top)
{
    for (size_t i = 0; i < top->count; i++)
        if (top->rows[i].value || top->rows[i].total)
            return true;
    return false;
}

static enum sort_order sort_order(const struct view *view)
{
    if (sort_column(view) == COLUMN_SECOND)
        return view->inverted ? SORT_SELF : SORT_TOTAL;
    return sort_column(view) == COLUMN_NAME ? SORT_NAME : SORT_VALUE;
}

static bool load(struct view *view, struct error *err)
{
    struct table *table = view->data;
    const struct group *selected = view_subject(view).group;
    bool only_time_moved = table->selection_version == view->app->state.selection_version;
    table->selection_version = view->app->state.selection_version;
    if (selected && !view->wanted_key && (only_time_moved || view->selected))
        view->wanted_key = selected->key;
    if (!only_time_moved) {
        drop_sparks(table);
        table->name_width = table->label_width = 0;
    }

    struct query query = view_query(view);
    query.sort = sort_order(view);
    struct top top;
    if (!query_top(view->app->session->engine, &query, &top, err))
        return false;
    top_free(&table->top);
    table->top = top;
    measure(view);
    bool is_absent = selected && only_time_moved && !has_group(&top, selected);
    table->absent = (struct row){.group = is_absent ? selected : NULL};
    view->count = top.count + is_absent;
    if (view->inverted || view->path.count || leads_with_total(view))
        view_note_callers(view);
    if (has_values(&top))
        return true;
    if (!view_explain(view, &query, "", err))
        return false;
    /* Just after the mark is set, nothing can have changed. */
    if (view->count > 0 && !(top.summary.is_range && top.summary.from_tick == top.summary.tick))
        view->note = view->why_empty;
    return true;
}

/* ---- Drawing ---- */

static void measure_names(struct view *view, const struct pen *pen)
{
    struct table *table = view->data;
    for (size_t i = view->top; i < view->count && i < view->top + (size_t)view->body.height; i++) {
        int name = pen_measure(pen, row_at(view, i)->group->name);
        int label = cells_subject_width(pen, subject(view, i));
        table->name_width = (int)fmax(table->name_width, fmin(name, MOST_LABEL_WIDTH));
        table->label_width = (int)fmax(table->label_width, fmin(label, MOST_LABEL_WIDTH));
    }
}

static int room_for_names(const struct view *view, struct columns columns)
{
    const struct table *table = view->data;
    int used = 4 + table->value_width + 1; /* with the pointer, the swatch and the margins */
    used += columns.share_width ? columns.share_width + 1 : 0;
    used += columns.bar_width ? columns.bar_width + 1 : 0;
    used += columns.second ? table->value_width + 1 : 0;
    used += columns.spark_width ? columns.spark_width + 2 : 0;
    return view->body.width - used;
}

/* The bar gives way to any part of a label, and the trend to a name. */
static struct columns fit_columns(const struct view *view)
{
    const struct table *table = view->data;
    int width = view->body.width;
    struct columns columns = {.second = width >= 78 && has_second_column(view)};
    if (width >= 44)
        columns.share_width =
            table->top.summary.is_difference ? table->value_width + 1 : SHARE_WIDTH;
    if (width >= 56)
        columns.bar_width = 6;
    if (width >= 100)
        columns.bar_width = width >= 120 ? 16 : 10;
    if (width >= 68 && app_metric(view->app)->kind != METRIC_WHOLE_RUN)
        columns.spark_width = width >= 110 ? SPARK_WIDTH : SPARK_WIDTH / 2;

    if (room_for_names(view, columns) < table->label_width)
        columns.bar_width = (int)fmin(columns.bar_width, 6);
    if (room_for_names(view, columns) < table->label_width)
        columns.spark_width = (int)fmin(columns.spark_width, SPARK_WIDTH >> 1);
    if (room_for_names(view, columns) < table->label_width)
        columns.bar_width = 0;
    if (room_for_names(view, columns) < table->name_width)
        columns.spark_width = 0;
    return columns;
}

static void click_heading(struct app *app, size_t column, int x)
{
    (void)x;
    struct view *view = app_table(app);
    struct table *table = view->data;
    table->sort = (enum column)column;
    drop_sparks(table);
    table->sparks_version = 0;
    view->count = view->selected = 0;
    view->version = 0;
}

static void draw_title(struct view *view, struct pen *pen, int width, const char *title,
                       enum column column)
{
    struct pen cell = pen_take(pen, width + 1);
    app_hotspot(view->app, &cell, click_heading, column);
    pen_skip(&cell, width - (int)strlen(title));
    pen_text(&cell, BOLD, title);
    if (sort_column(view) == column)
        pen_glyph(&cell, BOLD, GLYPH_SORTED);
}

static const char *column_title(const struct view *view, enum column column)
{
    if (column == COLUMN_SECOND)
        return view->inverted ? "Self" : "Total";
    if (column == COLUMN_MAIN)
        return view->inverted || view->path.count ? "Total" : "Self";
    if (view->path.count)
        return view->inverted ? "Callee" : "Caller";
    return "Name";
}

static void draw_heading(struct view *view, struct pen *pen)
{
    const struct table *table = view->data;
    const struct summary *summary = &table->top.summary;
    measure_names(view, pen);
    struct columns columns = fit_columns(view);
    enum column first = leads_with_total(view) ? COLUMN_SECOND : COLUMN_MAIN;
    enum column second = leads_with_total(view) ? COLUMN_MAIN : COLUMN_SECOND;

    pen_skip(pen, 2);
    draw_title(view, pen, table->value_width, cells_title(summary, column_title(view, first)).text,
               first);
    char before[16];
    snprintf(before, sizeof before, "%s was", column_title(view, first));
    if (compares_changes(summary))
        snprintf(before, sizeof before, "Base +/-");
    if (columns.share_width)
        pen_column(pen, columns.share_width, BOLD, summary->is_difference ? before : "Share");
    pen_skip(pen, columns.bar_width ? columns.bar_width + 1 : 0);
    if (columns.spark_width) {
        struct pen column = pen_take(pen, columns.spark_width + 2);
        pen_text(&column, BOLD, summary->has_base ? " New run" : " Trend");
    }
    if (columns.second)
        draw_title(view, pen, table->value_width,
                   cells_title(summary, column_title(view, second)).text, second);
    pen_skip(pen, 1);
    const char *name = column_title(view, COLUMN_NAME);
    draw_title(view, pen, (int)strlen(name), name, COLUMN_NAME);
    if (profile_estimates(view->app->session->profile, app_metric(view->app)) && pen_room(pen) > 16)
        pen_text(pen, FAINT, " (~ few samples)");
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    const struct table *table = view->data;
    const struct summary *summary = &table->top.summary;
    const struct row *row = row_at(view, index);
    struct columns columns = fit_columns(view);
    enum ink ink = plot_ink(&view->app->plot, row->group);
    bool is_total = leads_with_total(view);
    int64_t first = leading_value(view, row);
    int64_t second = view->inverted || is_total ? row->self : row->total;
    /* The samples are those behind `value`, or behind the total if that is 0. */
    bool doubts_first = row->few_samples && first && (first == row->value || !row->value);
    bool doubts_second = row->few_samples && second && (is_total || !row->value);

    plot_draw_swatch(&view->app->plot, pen, row->group);
    cells_value(pen, table->value_width + 1, summary, first, doubts_first);
    struct label share = units_share(first, summary->total);
    if (summary->is_difference)
        share = cells_old_label(summary, is_total ? row->old_total : row->old);
    if (columns.share_width)
        pen_column(pen, columns.share_width, PLAIN, share.text);
    if (columns.bar_width)
        pen_bar(pen, columns.bar_width, summary->is_difference ? cells_change_ink(first) : ink,
                fabs((double)first) / (double)table->largest);
    if (columns.spark_width) {
        const int64_t *spark = find_spark(view, row->group);
        pen_skip(pen, 1);
        pen_sparkline(pen, columns.spark_width, ink, spark, spark ? table->spark_count : 0);
    }
    if (columns.second)
        cells_value(pen, table->value_width, summary, second, doubts_second);
    pen_skip(pen, 1);
    cells_subject(pen, subject(view, index));
}

/* ---- Requests ---- */

static void drill(struct view *view, const struct row *row)
{
    if (!strcmp(row->group->key, KEY_END)) {
        app_say(view->app, "These stacks end here");
        return;
    }
    bool is_total = leads_with_total(view);
    if (!is_total && !row->value && !row->old && row->total) {
        app_request(view->app, REQUEST_CALLS); /* no stack starts with it */
        return;
    }
    struct error err;
    if (!app_check(view->app, view_push_path(view, row->group->key, row->group->name, &err), &err))
        return;
    if (is_total)
        view->anywhere = true;
}

static enum column next_column(const struct view *view)
{
    if (sort_column(view) == COLUMN_MAIN && has_second_column(view))
        return COLUMN_SECOND;
    return sort_column(view) == COLUMN_NAME ? COLUMN_MAIN : COLUMN_NAME;
}

static bool handle(struct view *view, enum request request)
{
    /* Self and Total change places, and the rows stay sorted by the one that was chosen. */
    struct table *table = view->data;
    if (request == REQUEST_INVERT && table->sort == COLUMN_SECOND)
        table->sort = COLUMN_MAIN;
    if (request == REQUEST_ENTER && view->count)
        drill(view, row_at(view, view->selected));
    else if (request == REQUEST_SORT)
        click_heading(view->app, next_column(view), 0);
    return request == REQUEST_ENTER || request == REQUEST_SORT;
}

static bool backtrace(struct view *view, size_t index, struct backtrace *out, struct error *err)
{
    const struct row *row = row_at(view, index);
    bool has_own_stacks = row->value || !row->total;
    if (row->total != row->value && (leads_with_total(view) || !has_own_stacks))
        return backtrace_through(view, index, out, err);
    return backtrace_below(view, &row->group, 1, out, err);
}

static bool show_match(struct view *view, const struct summary *summary, const struct match *match,
                       struct error *err)
{
    (void)summary;
    if (!view_push_route(view, match->route, match->route_count - 1, err))
        return false;
    view->wanted_key = match->group->key;
    view->version = 0;
    return true;
}

/* The selected row stays selected, even if it now has nothing. */
static bool carry_over(struct view *view)
{
    struct table *table = view->data;
    const struct state *state = &view->app->state;
    const struct group *selected = view_same_group(view, view_subject(view).group, state->by);
    bool only_file_changed = table->selection_version + 1 == state->selection_version;
    enum column sort = table->sort;
    view_keep_selection(view);
    view_reset(view);
    table->sort = sort;
    table->absent.group = selected;
    if (only_file_changed)
        table->selection_version = state->selection_version;
    view->count = selected ? view->selected + 1 : 0; /* until the load, every line is `absent` */
    return true;
}

static const struct hint hints[] = {
    {REQUEST_LATER, "time"},         {REQUEST_ENTER, "split"},         {REQUEST_BACK, "back"},
    {REQUEST_NEXT_METRIC, "metric"}, {REQUEST_USER_CODE, "my code"},   {REQUEST_SEARCH, "search"},
    {REQUEST_MARK, "mark"},          {REQUEST_NEXT_GROUPING, "group"}, {REQUEST_INVERT, "invert"},
    {REQUEST_FILTERS, "filters"},    {REQUEST_EDIT, "edit"},           {0},
};

const struct view_type table_view = {
    .title = "Table",
    .request = REQUEST_TABLE,
    .flags = VIEW_TIMED | VIEW_DRILLS,
    .data_size = sizeof(struct table),
    .hints = hints,
    .load = load,
    .release = release,
    .carry_over = carry_over,
    .draw_heading = draw_heading,
    .draw_line = draw_line,
    .handle = handle,
    .show_match = show_match,
    .subject = subject,
    .backtrace = backtrace,
};
