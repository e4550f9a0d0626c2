/* The ranked table: the view that is always open. */
#include <math.h>
#include <string.h>

#include "answer/top.h"
#include "tui/app.h"
#include "tui/cells.h"

#define SHARE_WIDTH 6

struct table {
    struct top top;
    struct row absent; /* the selected row, at a moment when it has nothing: the last line */
    enum sort_order sort;
    int64_t largest; /* value, by size */
    int value_width;
    unsigned selection_version;

    /* A sparkline covers the whole run, so it outlasts the moment at which it was fetched. */
    struct map spark_of_group; /* to its place in `sparks` */
    ARRAY(int64_t) sparks;
    size_t spark_count;
    unsigned sparks_version; /* of the state, when they were last fetched */
};

/* Which of the optional columns there is room for. */
struct columns {
    bool share, second;
    int bar_width, spark_width;
};

static const struct row *row_at(const struct view *view, size_t index)
{
    const struct table *table = view->data;
    return index < table->top.count ? &table->top.rows[index] : &table->absent;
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

static void measure(struct table *table)
{
    table->largest = 1;
    for (size_t i = 0; i < table->top.count; i++)
        if (llabs(table->top.rows[i].value) > table->largest)
            table->largest = llabs(table->top.rows[i].value);
    table->value_width = cells_value_width(&table->top.summary);
}

static bool has_group(const struct top *top, const struct group *group)
{
    for (size_t i = 0; i < top->count; i++)
        if (top->rows[i].group == group)
            return true;
    return false;
}

/* Among callers, the second column would only repeat the first. */
static bool has_second_column(const struct view *view)
{
    return view->inverted || !view->path.count;
}

static enum sort_order second_order(const struct view *view)
{
    return view->inverted ? SORT_SELF : SORT_TOTAL;
}

static bool load(struct view *view, struct error *err)
{
    struct table *table = view->data;
    const struct group *selected = view_subject(view).group;
    bool only_time_moved = table->selection_version == view->app->state.selection_version;
    table->selection_version = view->app->state.selection_version;
    if (selected && !view->wanted_key && (only_time_moved || view->selected))
        view->wanted_key = selected->key;
    if (!only_time_moved)
        drop_sparks(table);
    if (table->sort != SORT_VALUE && table->sort != SORT_NAME)
        table->sort = has_second_column(view) ? second_order(view) : SORT_VALUE;

    struct query query = view_query(view);
    query.sort = table->sort;
    struct top top;
    if (!query_top(view->app->session->engine, &query, &top, err))
        return false;
    top_free(&table->top);
    table->top = top;
    measure(table);
    bool is_absent = selected && only_time_moved && !has_group(&top, selected);
    table->absent = (struct row){.group = is_absent ? selected : NULL};
    view->count = top.count + is_absent;
    view->why_empty = (struct sentence){"Nothing to show here"};
    return true;
}

/* ---- Drawing ---- */

static struct columns fit_columns(const struct view *view)
{
    int width = view->body.width;
    struct columns columns = {
        .share = width >= 44,
        .bar_width = width >= 120   ? 16
                     : width >= 100 ? 10
                     : width >= 56  ? 6
                                    : 0,
        .second = width >= 78 && has_second_column(view),
    };
    if (width >= 68 && app_metric(view->app)->kind != METRIC_WHOLE_RUN)
        columns.spark_width = width >= 110 ? SPARK_WIDTH : SPARK_WIDTH / 2;
    return columns;
}

static void click_heading(struct app *app, size_t order, int x)
{
    (void)x;
    struct view *view = app_table(app);
    struct table *table = view->data;
    table->sort = (enum sort_order)order;
    view->count = view->selected = 0;
    view->version = 0;
}

static void draw_title(struct view *view, struct pen *pen, int width, const char *title,
                       enum sort_order order)
{
    const struct table *table = view->data;
    struct pen column = pen_take(pen, width + 1);
    app_hotspot(view->app, &column, click_heading, order);
    pen_skip(&column, width - (int)strlen(title));
    pen_text(&column, BOLD, title);
    if (table->sort == order)
        pen_glyph(&column, BOLD, GLYPH_SORTED);
}

static void draw_heading(struct view *view, struct pen *pen)
{
    const struct table *table = view->data;
    struct columns columns = fit_columns(view);
    bool is_difference = table->top.summary.is_difference;
    const char *first = view->inverted || view->path.count ? "Total" : "Self";
    const char *name = !view->path.count ? "Name" : view->inverted ? "Callee" : "Caller";
    pen_skip(pen, 2);
    draw_title(view, pen, table->value_width, is_difference ? "Change" : first, SORT_VALUE);
    if (is_difference && columns.share)
        pen_column(pen, table->value_width, BOLD, "Before");
    else if (columns.share)
        pen_column(pen, SHARE_WIDTH, BOLD, "Share");
    pen_skip(pen, columns.bar_width ? columns.bar_width + 1 : 0);
    if (columns.second)
        draw_title(view, pen, table->value_width, view->inverted ? "Self" : "Total",
                   second_order(view));
    if (columns.spark_width) {
        struct pen column = pen_take(pen, columns.spark_width + 2);
        pen_text(&column, BOLD, " Trend");
    }
    draw_title(view, pen, (int)strlen(name), name, SORT_NAME);
    if (profile_estimates(view->app->session->profile, app_metric(view->app)) && pen_room(pen) > 24)
        pen_text(pen, FAINT, " (~ few samples)");
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    const struct table *table = view->data;
    const struct summary *summary = &table->top.summary;
    const struct row *row = row_at(view, index);
    struct columns columns = fit_columns(view);
    enum ink ink = plot_ink(&view->app->plot, row->group);

    plot_draw_swatch(&view->app->plot, pen, row->group);
    cells_value(pen, table->value_width + 1, summary, row->value, row->few_samples && row->value);
    if (summary->is_difference && columns.share)
        pen_column(pen, table->value_width, PLAIN,
                   units_amount(row->old, summary->metric->unit).text);
    else if (columns.share)
        pen_column(pen, SHARE_WIDTH, PLAIN, units_share(row->value, summary->total).text);
    if (columns.bar_width)
        pen_bar(pen, columns.bar_width, summary->is_difference ? cells_change_ink(row->value) : ink,
                fabs((double)row->value) / (double)table->largest);
    if (columns.second)
        cells_value(pen, table->value_width, summary, view->inverted ? row->self : row->total,
                    row->few_samples && !row->value);
    if (columns.spark_width) {
        const int64_t *spark = find_spark(view, row->group);
        pen_skip(pen, 1);
        pen_sparkline(pen, columns.spark_width, ink, spark, spark ? table->spark_count : 0);
    }
    cells_subject(pen, subject_of_group(row->group, view->app->state.by));
}

/* ---- Requests ---- */

static void drill(struct view *view, const struct row *row)
{
    struct error err;
    if (!strcmp(row->group->key, KEY_END))
        app_say(view->app, "These stacks end here");
    else if (!row->value && row->total)
        app_request(view->app, REQUEST_CALLS); /* no stack starts with it */
    else
        app_check(view->app, view_push_path(view, row->group->key, row->group->name, &err), &err);
}

static enum sort_order next_order(const struct view *view)
{
    const struct table *table = view->data;
    if (table->sort == SORT_VALUE && has_second_column(view))
        return second_order(view);
    return table->sort == SORT_NAME ? SORT_VALUE : SORT_NAME;
}

static bool handle(struct view *view, enum request request)
{
    if (request == REQUEST_ENTER && view->count)
        drill(view, row_at(view, view->selected));
    else if (request == REQUEST_SORT)
        click_heading(view->app, next_order(view), 0);
    return request == REQUEST_ENTER || request == REQUEST_SORT;
}

static struct subject subject(struct view *view, size_t index)
{
    return subject_of_group(row_at(view, index)->group, view->app->state.by);
}

static bool backtrace(struct view *view, size_t index, struct backtrace *out, struct error *err)
{
    const struct row *row = row_at(view, index);
    if (!row->value && row->total)
        return backtrace_through(view, index, out, err);
    return backtrace_below(view, &row->group, 1, out, err);
}

/* The selected row stays selected, even if it now has nothing. */
static bool carry_over(struct view *view)
{
    struct table *table = view->data;
    const struct state *state = &view->app->state;
    const struct group *selected = view_same_group(view, view_subject(view).group, state->by);
    bool only_file_changed = table->selection_version + 1 == state->selection_version;
    enum sort_order sort = table->sort;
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
    .subject = subject,
    .backtrace = backtrace,
};
