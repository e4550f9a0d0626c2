/* A lane for each function, with its figures and its calls over the stretch that the chart shows.
 */
#include <math.h>

#include "answer/timeline.h"
#include "tui/app.h"
#include "tui/cells.h"

#define FIGURE_WIDTH 10
#define TIMES 4 /* total, self, mean, longest */
#define POINTS 400

static void release(struct view *view)
{
    timeline_free(view->data);
}

static bool load(struct view *view, struct error *err)
{
    struct query query = view_query(view);
    state_use_zoom(&view->app->state, &query);
    query.points = POINTS;
    struct timeline timeline;
    if (!query_timeline(view->app->session->engine, &query, &timeline, err))
        return false;
    release(view);
    *(struct timeline *)view->data = timeline;
    view->count = timeline.count;
    view->why_empty = (struct sentence){"No calls are selected"};
    return true;
}

static int times_shown(const struct view *view)
{
    return view->body.width >= 110 ? TIMES : view->body.width >= 80 ? 2 : 1;
}

static void draw_heading(struct view *view, struct pen *pen)
{
    static const char *const titles[TIMES] = {"Total", "Self", "Mean", "Longest"};
    const struct timeline *timeline = view->data;
    const char *unit = view->app->session->profile->time_unit;
    struct pen name = pen_take(pen, view->body.width / 4);
    pen_text(&name, BOLD, "Function");
    pen_column(pen, FIGURE_WIDTH - 2, BOLD, "Calls");
    for (int i = 0; i < times_shown(view); i++)
        pen_column(pen, FIGURE_WIDTH, BOLD, titles[i]);
    pen_printf(pen, PLAIN, " %s to %s", units_time(timeline->start, unit).text,
               units_time(timeline->end, unit).text);
}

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
    }
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    const struct timeline *timeline = view->data;
    const struct lane *lane = &timeline->lanes[index];
    const double times[TIMES] = {lane->total, lane->self, lane->mean, lane->longest};
    struct pen name = pen_take(pen, view->body.width / 4);
    pen_name(&name, PLAIN, lane->label);
    pen_column(pen, FIGURE_WIDTH - 2, PLAIN, units_amount(lane->calls, "calls").text);
    for (int i = 0; i < times_shown(view); i++)
        pen_column(pen, FIGURE_WIDTH, PLAIN,
                   units_time(times[i], view->app->session->profile->time_unit).text);
    pen_skip(pen, 1);
    draw_bars(timeline, lane, *pen, INK_LAYER + index % LAYER_INKS);
}

static void describe(struct view *view, size_t index, struct buffer *out)
{
    const struct timeline *timeline = view->data;
    buffer_puts(out, timeline->lanes[index].name);
}

static const struct hint hints[] = {
    {REQUEST_LATER, "time"},
    {REQUEST_ZOOM_IN, "zoom in"},
    {REQUEST_ZOOM_OUT, "out"},
    {REQUEST_BACK, "back"},
    {REQUEST_SEARCH, "search"},
    {REQUEST_CHART, "chart"},
    {0},
};

const struct view_type timeline_view = {
    .title = "Timeline",
    .request = REQUEST_TIMELINE,
    .flags = VIEW_TIMED | VIEW_FOLLOWS,
    .data_size = sizeof(struct timeline),
    .hints = hints,
    .load = load,
    .release = release,
    .draw_heading = draw_heading,
    .draw_line = draw_line,
    .describe = describe,
};
