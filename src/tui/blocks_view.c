/* The histograms of block size and lifetime, one after the other. Enter filters by a bin. */
#include <math.h>
#include <stdio.h>

#include "answer/histogram.h"
#include "present/describe.h"
#include "tui/app.h"
#include "tui/cells.h"

#define LABEL_WIDTH 20

struct bin_line {
    enum histogram_kind kind;
    const struct bin *bin;
    bool is_first;
    int64_t largest; /* in its histogram, by size */
};

static struct bin_line line_at(const struct view *view, size_t index)
{
    const struct histograms *histograms = view->data;
    struct bin_line line = {.kind = HISTOGRAM_SIZE, .largest = 1};
    while (index >= histograms->of[line.kind].count)
        index -= histograms->of[line.kind++].count;
    const struct histogram *histogram = &histograms->of[line.kind];
    line.bin = &histogram->bins[index];
    line.is_first = index == 0;
    for (size_t i = 0; i < histogram->count; i++)
        if (llabs(histogram->bins[i].value) > line.largest)
            line.largest = llabs(histogram->bins[i].value);
    return line;
}

static bool load(struct view *view, struct error *err)
{
    struct histograms *histograms = view->data;
    struct query query = view_query(view);
    if (!query_histograms(view->app->session->engine, &query, histograms, err))
        return false;
    view->count = histograms->of[HISTOGRAM_SIZE].count + histograms->of[HISTOGRAM_LIFETIME].count;
    view->why_empty = (struct sentence){"No blocks are selected"};
    return true;
}

static void draw_heading(struct view *view, struct pen *pen)
{
    const struct histograms *histograms = view->data;
    int width = cells_value_width(&histograms->summary);
    pen_printf(pen, BOLD, "%-9s%*s ", "By", LABEL_WIDTH, "Blocks of");
    pen_column(pen, width, BOLD, "Value");
    pen_column(pen, width + 3, BOLD, "Live at end");
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    const struct histograms *histograms = view->data;
    const struct summary *summary = &histograms->summary;
    struct bin_line line = line_at(view, index);
    int width = cells_value_width(summary);
    pen_printf(pen, BOLD, "%-9s", line.is_first ? histogram_names[line.kind] : "");
    pen_column(pen, LABEL_WIDTH, PLAIN, describe_bin(line.kind, line.bin).text);
    cells_value(pen, width, summary, line.bin->value, line.bin->few_samples);
    cells_value(pen, width + 3, summary, line.bin->uncollected, false);
    pen_bar(pen, pen_room(pen) - 1, INK_LAYER + line.kind,
            fabs((double)line.bin->value) / (double)line.largest);
}

static void describe(struct view *view, size_t index, struct buffer *out)
{
    struct bin_line line = line_at(view, index);
    buffer_printf(out, "%s %s", histogram_names[line.kind], describe_bin(line.kind, line.bin).text);
}

static bool handle(struct view *view, enum request request)
{
    if (request != REQUEST_ENTER || !view->count)
        return false;
    struct bin_line line = line_at(view, view->selected);
    char range[64];
    snprintf(range, sizeof range, "%.15g..%.15g", line.bin->low, line.bin->high);
    struct app *app = view->app;
    struct detour detour = detour_begin(app);
    struct error err;
    if (!app_check(app, app_add_filter(app, histogram_names[line.kind], range, &err), &err))
        return true;
    app_request(app, REQUEST_TABLE);
    detour_end(app, detour);
    return true;
}

static const struct hint hints[] = {
    {REQUEST_ENTER, "only these blocks"}, {REQUEST_BACK, "back"},   {REQUEST_NEXT_METRIC, "metric"},
    {REQUEST_FILTERS, "filters"},         {REQUEST_CHART, "chart"}, {0},
};

const struct view_type blocks_view = {
    .title = "Blocks",
    .request = REQUEST_BLOCKS,
    .flags = VIEW_TIMED | VIEW_FOLLOWS,
    .data_size = sizeof(struct histograms),
    .hints = hints,
    .load = load,
    .draw_heading = draw_heading,
    .draw_line = draw_line,
    .handle = handle,
    .describe = describe,
};
