/* A lane for each function, with its figures and its calls over the stretch that the chart shows.
 */
#include <math.h>
#include <string.h>

#include "answer/timeline.h"
#include "present/inlined_words.h"
#include "tui/app.h"
#include "tui/cells.h"

#define FIGURE_WIDTH 8
#define POINTS 400
#define NAME_SHARE 0.45 /* of the width, at most */

enum lane_order {
    ORDER_FIRST_CALL, /* as the engine gives them */
    ORDER_TOTAL,
    ORDER_LONGEST,
    ORDER_COUNT,
};

struct lanes {
    struct timeline timeline;
    enum lane_order order;
    int name_width;
};

static const struct lane *lane_at(const struct view *view, size_t index)
{
    const struct lanes *lanes = view->data;
    return &lanes->timeline.lanes[index];
}

static void release(struct view *view)
{
    struct lanes *lanes = view->data;
    timeline_free(&lanes->timeline);
}

static int by_total(const void *left, const void *right)
{
    const struct lane *a = left, *b = right;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return strcmp(a->name, b->name);
}

static int by_longest(const void *left, const void *right)
{
    const struct lane *a = left, *b = right;
    if (a->longest != b->longest)
        return a->longest > b->longest ? -1 : 1;
    return by_total(left, right);
}

static bool explain_no_lanes(struct view *view, const struct query *query, struct error *err)
{
    if (!describe_inlined_query(view->app->session->engine, query, &view->why_empty, err))
        return false;
    if (view->why_empty.text[0])
        return true;
    return view_explain(view, query, "No selected call falls in this stretch.", err);
}

static bool load(struct view *view, struct error *err)
{
    struct lanes *lanes = view->data;
    struct query query = view_query(view);
    state_use_zoom(&view->app->state, &query);
    query.points = POINTS;
    struct timeline timeline;
    if (!query_timeline(view->app->session->engine, &query, &timeline, err))
        return false;
    if (lanes->order != ORDER_FIRST_CALL && timeline.count > 0)
        qsort(timeline.lanes, timeline.count, sizeof *timeline.lanes,
              lanes->order == ORDER_TOTAL ? by_total : by_longest);

    /* The selected function stays selected as the stretch changes. */
    const char *selected = view->selected < view->count ? lane_at(view, view->selected)->name : "";
    struct pen pen = pen_at(view->app->screen, view->body, 0);
    lanes->name_width = (int)strlen("Function");
    for (size_t i = 0; i < timeline.count; i++) {
        if (strcmp(timeline.lanes[i].name, selected) == 0)
            view->selected = i;
        lanes->name_width =
            (int)fmax(lanes->name_width, pen_measure(&pen, timeline.lanes[i].label));
    }
    release(view);
    lanes->timeline = timeline;
    view->count = timeline.count;

    bool is_zoomed = view->app->state.is_zoomed;
    if (timeline.count == 0)
        return explain_no_lanes(view, &query, err);
    if (is_zoomed)
        view->note = (struct sentence){
            "Total and Self count only this stretch; Mean and Longest are of whole calls."};
    return true;
}

/* ---- Drawing ---- */

static struct pen take_name(const struct view *view, struct pen *pen)
{
    const struct lanes *lanes = view->data;
    return pen_take(pen, (int)fmin(lanes->name_width, view->body.width * NAME_SHARE));
}

static bool is_wide(const struct view *view)
{
    return view->body.width >= 110;
}

static void click_heading(struct app *app, size_t order, int x)
{
    (void)x;
    struct view *view = app_view(app);
    struct lanes *lanes = view->data;
    lanes->order = (enum lane_order)order;
    view->count = view->selected = 0;
    view->version = 0;
}

static void draw_title(struct view *view, struct pen *pen, const char *title, enum lane_order order)
{
    const struct lanes *lanes = view->data;
    struct pen cell = pen_take(pen, FIGURE_WIDTH + 1);
    app_hotspot(view->app, &cell, click_heading, order);
    pen_skip(&cell, FIGURE_WIDTH - (int)strlen(title));
    pen_text(&cell, BOLD, title);
    if (lanes->order == order)
        pen_glyph(&cell, BOLD, GLYPH_SORTED);
}

static void draw_heading(struct view *view, struct pen *pen)
{
    const struct timeline *timeline = &((const struct lanes *)view->data)->timeline;
    const char *unit = view->app->session->profile->time_unit;
    struct pen name = take_name(view, pen);
    app_hotspot(view->app, &name, click_heading, ORDER_FIRST_CALL);
    pen_text(&name, BOLD, "Function");
    pen_column(pen, FIGURE_WIDTH, BOLD, "Calls");
    draw_title(view, pen, "Total", ORDER_TOTAL);
    if (is_wide(view)) {
        pen_column(pen, FIGURE_WIDTH, BOLD, "Self");
        pen_column(pen, FIGURE_WIDTH, BOLD, "Mean");
    }
    draw_title(view, pen, "Longest", ORDER_LONGEST);
    pen_skip(pen, 1);
    struct sentence stretch = {""};
    sentence_append(&stretch, "%s to %s", units_time(timeline->start, unit).text,
                    units_time(timeline->end, unit).text);
    if (pen_measure(pen, stretch.text) <= pen_room(pen))
        pen_text(pen, PLAIN, stretch.text);
}

/* A call that goes on beyond the stretch ends in an arrow. */
static void draw_bars(const struct timeline *timeline, const struct lane *lane, struct pen strip,
                      enum ink ink)
{
    int width = pen_room(&strip);
    double scale = timeline->end > timeline->start ? width / (timeline->end - timeline->start) : 0;
    for (const struct bar *bar = lane->bars; bar < lane->bars + lane->bar_count; bar++) {
        double start = fmin(fmax(0, (bar->start - timeline->start) * scale), width - 1);
        double end = fmin(fmax(start, (bar->end - timeline->start) * scale), width);
        struct pen pen = strip;
        pen_skip(&pen, (int)start);
        if (end - start < 0.5)
            pen_glyph(&pen, INKED(ink), GLYPH_UPRIGHT);
        for (int i = (int)start; end - start >= 0.5 && i < lround(end); i++)
            pen_glyph(&pen, INKED(ink), GLYPH_SPAN);

        pen = strip;
        struct pen last = pen_take_end(&pen, 1);
        if (bar->whole_start < bar->start)
            pen_glyph(&pen, INKED(ink), GLYPH_CUT_START);
        if (bar->whole_end > bar->end)
            pen_glyph(&last, INKED(ink), GLYPH_CUT_END);
    }
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    const struct lanes *lanes = view->data;
    const struct lane *lane = lane_at(view, index);
    const char *unit = view->app->session->profile->time_unit;
    struct pen name = take_name(view, pen);
    if (strchr(lane->label, '('))
        cells_name(&name, PLAIN, lane->label);
    else
        pen_tail(&name, PLAIN, lane->label);
    pen_column(pen, FIGURE_WIDTH, PLAIN, units_amount(lane->calls, "calls").text);
    pen_column(pen, FIGURE_WIDTH, PLAIN, units_time(lane->total, unit).text);
    if (is_wide(view)) {
        pen_column(pen, FIGURE_WIDTH, PLAIN, units_time(lane->self, unit).text);
        pen_column(pen, FIGURE_WIDTH, PLAIN, units_time(lane->mean, unit).text);
    }
    pen_column(pen, FIGURE_WIDTH, PLAIN, units_time(lane->longest, unit).text);
    pen_skip(pen, 1);
    draw_bars(&lanes->timeline, lane, *pen, INK_LAYER + index % LAYER_INKS);
}

/* ---- Requests ---- */

static void describe(struct view *view, size_t index, struct buffer *out)
{
    buffer_puts(out, lane_at(view, index)->name);
}

/* A function's key is its name. */
static struct subject subject(struct view *view, size_t index)
{
    struct group named = {.key = lane_at(view, index)->name};
    const struct group *group = view_same_group(view, &named, BY_FUNCTION);
    return group ? subject_of_group(group, BY_FUNCTION) : (struct subject){0};
}

static void go_to_longest_call(struct view *view)
{
    struct app *app = view->app;
    const struct lane *lane = lane_at(view, view->selected);
    const char *unit = app->session->profile->time_unit;
    struct detour detour = detour_begin(app);
    time_show_stretch(app, lane->longest_start, lane->longest_end);
    detour_end(app, detour);
    app_say(app, "Its longest call takes %s, from %s to %s", units_time(lane->longest, unit).text,
            units_time(lane->longest_start, unit).text, units_time(lane->longest_end, unit).text);
}

static bool handle(struct view *view, enum request request)
{
    const struct lanes *lanes = view->data;
    if (request == REQUEST_ENTER && view->count)
        go_to_longest_call(view);
    else if (request == REQUEST_SORT)
        click_heading(view->app, (lanes->order + 1) % ORDER_COUNT, 0);
    return request == REQUEST_ENTER || request == REQUEST_SORT;
}

/* A timeline has copies of its names, and so points into no session. */
static bool carry_over(struct view *view)
{
    (void)view;
    return true;
}

static const struct hint hints[] = {
    {REQUEST_ENTER, "longest call"}, {REQUEST_SORT, "sort"},    {REQUEST_BACK, "back"},
    {REQUEST_ZOOM_IN, "zoom in"},    {REQUEST_ZOOM_OUT, "out"}, {REQUEST_LATER, "time"},
    {REQUEST_SEARCH, "search"},      {REQUEST_CHART, "chart"},  {0},
};

const struct view_type timeline_view = {
    .title = "Timeline",
    .request = REQUEST_TIMELINE,
    .flags = VIEW_TIMED | VIEW_FOLLOWS | VIEW_ONE_RUN,
    .data_size = sizeof(struct lanes),
    .hints = hints,
    .load = load,
    .release = release,
    .carry_over = carry_over,
    .draw_heading = draw_heading,
    .draw_line = draw_line,
    .handle = handle,
    .describe = describe,
    .subject = subject,
    .backtrace = backtrace_through,
};
