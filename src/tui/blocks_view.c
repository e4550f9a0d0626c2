/* The histograms of block size and lifetime, one after the other. Enter filters by a bin. */
#include <math.h>
#include <string.h>

#include "answer/histogram.h"
#include "present/describe.h"
#include "tui/app.h"
#include "tui/cells.h"

#define KIND_WIDTH 9
#define LABEL_WIDTH 18
#define FREED_TITLE "Never freed"

struct bin_line {
    enum histogram_kind kind;
    const struct bin *bin;
    bool is_first;
    int64_t largest; /* in its histogram, by size; with a base, in either run */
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
    for (const struct bin *bin = histogram->bins; bin < histogram->bins + histogram->count; bin++) {
        const int64_t sizes[] = {llabs(bin->value), llabs(bin->old), llabs(bin->new)};
        for (size_t i = 0; i < COUNT_OF(sizes); i++)
            if (sizes[i] > line.largest)
                line.largest = sizes[i];
    }
    return line;
}

/* NULL unless the profile has them, block by block. */
static const struct metric *live_bytes(const struct view *view)
{
    const struct metric *live =
        profile_metric_in_role(view->app->session->profile, ROLE_LIVE_BYTES);
    return live && live->source != SOURCE_SERIES ? live : NULL;
}

static void explain_metric(struct view *view, const struct metric *metric)
{
    struct histograms *histograms = view->data;
    histograms->summary.metric = NULL;
    view->count = 0;
    view->why_empty = (struct sentence){""};
    sentence_append(&view->why_empty,
                    "%s is not recorded block by block, so it has no sizes or lifetimes.",
                    metric->name);
    const struct metric *live = live_bytes(view);
    if (live)
        sentence_append(&view->why_empty, " Enter shows those of %s.", live->name);
}

static bool load(struct view *view, struct error *err)
{
    struct histograms *histograms = view->data;
    const struct metric *metric = app_metric(view->app);
    if (metric->source == SOURCE_SERIES) {
        explain_metric(view, metric);
        return true;
    }
    struct query query = view_query(view);
    if (!query_histograms(view->app->session->engine, &query, histograms, err))
        return false;
    view->count = histograms->of[HISTOGRAM_SIZE].count + histograms->of[HISTOGRAM_LIFETIME].count;
    if (view->count == 0)
        return view_explain(view, &query, "No sampled block is selected.", err);

    bool has_uncollected = false;
    for (size_t i = 0; i < histograms->of[HISTOGRAM_LIFETIME].count; i++) {
        const struct bin *bin = &histograms->of[HISTOGRAM_LIFETIME].bins[i];
        has_uncollected |= bin->uncollected || bin->old_uncollected;
    }
    if (has_uncollected)
        view->note = (struct sentence){
            "Dashed blocks were never freed: their lifetime is cut off by the run's end."};
    return true;
}

/* With a base, the rest of the line is shared between the two runs. */
static struct pen take_half(const struct view *view, struct pen *pen)
{
    return pen_take(pen, (view->body.width - pen->x) / 2);
}

static void draw_heading(struct view *view, struct pen *pen)
{
    const struct histograms *histograms = view->data;
    const struct summary *summary = &histograms->summary;
    pen_printf(pen, BOLD, "%-*s%*s ", KIND_WIDTH, "By", LABEL_WIDTH, "Blocks of");
    if (!summary->metric)
        return;
    int width = cells_value_width(summary);
    pen_column(pen, width, BOLD, summary->is_difference ? "Change" : "Value");
    if (!summary->has_base) {
        pen_column(pen, (int)fmax(width, strlen(FREED_TITLE)), BOLD, FREED_TITLE);
        return;
    }
    struct pen base = take_half(view, pen);
    pen_column(&base, width, BOLD, compares_changes(summary) ? "Base +/-" : "Base");
    pen_column(pen, width, BOLD, compares_changes(summary) ? "New +/-" : "New");
}

/* The part that was never freed is at the bar's end, and dashed. What shrank is a row of minus
 * signs, so that it differs from what grew without colours too. */
static void draw_bar(struct pen pen, const struct summary *summary, struct bin_line line,
                     int64_t value, int64_t uncollected)
{
    int width = pen_room(&pen) - 1;
    double share = fabs((double)value) / (double)line.largest;
    double dashed_share = fmin(share, fmax(0, (double)uncollected) / (double)line.largest);
    int end = (int)lround(share * width);
    int dashed = (int)fmin(end, ceil(dashed_share * width - 0.5));
    bool is_change = summary->is_range && summary->metric->kind == METRIC_LEVEL;
    enum ink ink = is_change ? cells_change_ink(value) : INK_LAYER + line.kind;
    if (value < 0) {
        for (int i = 0; i < end; i++)
            pen_text(&pen, INKED(ink), "-");
        return;
    }
    if (dashed == 0 && uncollected != value) {
        pen_bar(&pen, width, ink, share);
        return;
    }
    for (int i = 0; i < end; i++)
        pen_glyph(&pen, INKED(ink), i < end - dashed ? GLYPH_BAR : GLYPH_DASHED_BAR);
}

static void draw_run(struct pen pen, const struct summary *summary, struct bin_line line,
                     int64_t value, int64_t uncollected)
{
    pen_column(&pen, cells_value_width(summary), PLAIN, describe_side(summary, value).text);
    draw_bar(pen, summary, line, value, uncollected);
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    const struct histograms *histograms = view->data;
    const struct summary *summary = &histograms->summary;
    struct bin_line line = line_at(view, index);
    const struct bin *bin = line.bin;
    int width = cells_value_width(summary);
    bool names_kind = line.is_first || index == view->top;
    pen_printf(pen, BOLD, "%-*s", KIND_WIDTH, names_kind ? histogram_names[line.kind] : "");
    pen_column(pen, LABEL_WIDTH, PLAIN, describe_bin(line.kind, bin).text);
    cells_value(pen, width, summary, bin->value, bin->few_samples);
    if (summary->has_base) {
        draw_run(take_half(view, pen), summary, line, bin->old, bin->old_uncollected);
        draw_run(*pen, summary, line, bin->new, bin->new_uncollected);
        return;
    }
    cells_value(pen, (int)fmax(width, strlen(FREED_TITLE)), summary, bin->uncollected, false);
    draw_bar(*pen, summary, line, bin->value, bin->uncollected);
}

static void describe(struct view *view, size_t index, struct buffer *out)
{
    struct bin_line line = line_at(view, index);
    buffer_printf(out, "%s %s", histogram_names[line.kind], describe_bin(line.kind, line.bin).text);
}

static void show_live_bytes(struct view *view)
{
    struct app *app = view->app;
    struct detour detour = detour_begin(app);
    app_set_metric(app, (size_t)(live_bytes(view) - app->session->profile->metrics));
    detour_end(app, detour);
}

static bool handle(struct view *view, enum request request)
{
    bool has_blocks = app_metric(view->app)->source != SOURCE_SERIES;
    if (request == REQUEST_ENTER && !has_blocks && live_bytes(view)) {
        show_live_bytes(view);
        return true;
    }
    if (request != REQUEST_ENTER || !view->count)
        return false;
    struct bin_line line = line_at(view, view->selected);
    struct app *app = view->app;
    struct detour detour = detour_begin(app);
    struct error err;
    if (!app_check(app, app_add_filter(app, histogram_names[line.kind], line.bin->filter, &err),
                   &err))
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
