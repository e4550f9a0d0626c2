/* The stacked chart: a metric over time, with the profile's events and the size of its heap. With a
 * base there is a panel for each run, and both have the same axes and colours. */
#include <math.h>
#include <string.h>

#include "answer/chart.h"
#include "answer/top.h"
#include "export/picture/chart_panel.h"

#define DEFAULT_LAYERS 11
#define LAYER_LIMIT 200
#define AREA_LEFT 104
#define AREA_HEIGHT 380
#define PAIRED_HEIGHT 220 /* of each of two panels */

struct drawing {
    struct scene *scene;
    const struct export_request *request;
    struct chart chart;
    struct top selection; /* whose values the legend has */
    struct chart_panel panels[2];
    size_t panel_count;
};

/* ---- The answers ---- */

static bool is_plain_time(struct moment moment)
{
    return moment.kind == MOMENT_DEFAULT || moment.kind == MOMENT_TIME;
}

/* A stretch that is given in times is drawn as it is, whatever times the profile has in it. */
static bool has_exact_stretch(const struct query *stretch)
{
    return query_is_range(stretch) && is_plain_time(stretch->from) && is_plain_time(stretch->to);
}

static struct axis time_axis(const struct drawing *drawing, const struct query *stretch)
{
    struct axis axis = {INFINITY, -INFINITY, drawing->panels[0].profile->time_unit, AREA_LEFT,
                        PLOT_WIDTH - PLOT_MARGIN};
    for (size_t i = 0; i < drawing->panel_count; i++) {
        const struct chart_panel *panel = &drawing->panels[i];
        if (stretch->from.kind == MOMENT_DEFAULT)
            axis.low = fmin(axis.low, chart_axis_start(panel->profile));
        if (panel->chart->count == 0)
            continue;
        axis.low = fmin(axis.low, panel->chart->times[0]);
        axis.high = fmax(axis.high, panel->chart->times[panel->chart->count - 1]);
    }
    if (!has_exact_stretch(stretch))
        return axis;
    if (stretch->to.kind == MOMENT_TIME &&
        (drawing->request->zoom.given || stretch->to.time < axis.high))
        axis.high = stretch->to.time;
    if (stretch->from.kind == MOMENT_TIME)
        axis.low = fmin(stretch->from.time, axis.high);
    axis.low = fmin(axis.low, axis.high);
    return axis;
}

/* Without a zoom, `from` and `to` were the stretch. The moment is then the chart's own peak or
 * end, unless the query names one. */
static struct query selection_query(const struct drawing *drawing)
{
    const struct chart *chart = &drawing->chart;
    struct query query = *drawing->request->query;
    query.limit = 0;
    query.spark = 0;
    query.search = NULL;
    query.sort = SORT_VALUE;
    if (drawing->request->zoom.given)
        return query;

    struct moment end = query.to;
    query.from = query.to = (struct moment){0};
    if (query.at.kind != MOMENT_DEFAULT)
        return query;
    query.at = end;
    if (chart->metric->kind == METRIC_LEVEL && chart->has_peak && !chart->base)
        query.at = (struct moment){.kind = MOMENT_TICK, .index = chart->ticks[chart->peak]};
    else if (end.kind == MOMENT_DEFAULT)
        query.at.kind = MOMENT_END;
    return query;
}

static void add_panel(struct drawing *drawing, const struct profile *profile,
                      const struct chart *chart, const struct query *stretch)
{
    const struct export_request *request = drawing->request;
    struct chart_panel *panel = &drawing->panels[drawing->panel_count++];
    *panel = (struct chart_panel){.profile = profile, .chart = chart};
    panel->heap = chart_heap_line(profile, stretch, chart);
    if (request->given & SCREEN_HEAP_LINE)
        panel->heap.is_drawn = request->heap_line && panel->heap.counter;
}

static void prepare_panels(struct drawing *drawing, const struct query *stretch)
{
    const struct session *session = drawing->request->session;
    const struct summary *summary = &drawing->selection.summary;
    struct chart_panel *panels = drawing->panels;
    add_panel(drawing, session->profile, &drawing->chart, stretch);
    panels[0].is_range = summary->is_range;
    panels[0].from = summary->from_time;
    panels[0].to = summary->time;
    if (drawing->chart.base) {
        add_panel(drawing, session->base, drawing->chart.base, stretch);
        panels[1].is_range = summary->is_range;
        panels[1].from = summary->old_from_time;
        panels[1].to = summary->old_time;
        panels[1].heap.is_drawn = panels[0].heap.is_drawn && panels[1].heap.counter;
    }

    struct axis time = time_axis(drawing, stretch);
    double highest = 0;
    for (size_t i = 0; i < drawing->panel_count; i++) {
        panels[i].time = time;
        highest = fmax(highest, chart_panel_highest(&panels[i]));
    }
    for (size_t i = 0; i < drawing->panel_count; i++)
        panels[i].value = (struct axis){0, axis_round_up(highest), summary->metric->unit, 0, 0};
}

/* ---- The words ---- */

/* "Peak 16.2 MB at 9.50 s; 15.1 MB at 10.0 s. The heap reaches 24.0 MB" */
static void describe_course(const struct chart_panel *panel, struct buffer *text)
{
    const struct chart *chart = panel->chart;
    const char *unit = chart->metric->unit;
    if (!profile_knows(panel->profile, chart->metric)) {
        buffer_puts(text, "It has no snapshots, so its values are unknown");
        return;
    }
    if (chart->count == 0 || !chart->has_peak) {
        buffer_puts(text, "Nothing was measured within this stretch");
        return;
    }
    size_t last = chart->count - 1;
    while (last > chart->peak && chart->times[last] > panel->time.high)
        last--;
    bool is_part = panel->time.low > chart_axis_start(panel->profile) ||
                   chart->ticks[last] + 1 < (int64_t)profile_tick_count(panel->profile);
    if (chart->metric->kind == METRIC_LEVEL)
        buffer_puts(text, is_part ? "Highest in this stretch: " : "Peak ");
    if (chart->metric->kind == METRIC_LEVEL && chart->peak != last)
        buffer_printf(text, "%s at %s; ", units_amount(chart->totals[chart->peak], unit).text,
                      describe_time(panel->profile, chart->times[chart->peak]).text);
    buffer_printf(text, "%s at %s", units_amount(chart->totals[last], unit).text,
                  describe_time(panel->profile, chart->times[last]).text);
    if (profile_estimates(panel->profile, chart->metric))
        buffer_puts(text, " (estimated from samples)");
    if (panel->heap.peak)
        buffer_printf(text, ". The heap reaches %s", units_amount(panel->heap.peak, unit).text);
}

static void draw_heading(struct drawing *drawing)
{
    const struct export_request *request = drawing->request;
    const struct summary *summary = &drawing->selection.summary;
    struct buffer subject = {0}, finding = {0};
    buffer_printf(&subject, "%s by %s", summary->metric->name, grouping_names[request->query->by]);
    if (drawing->panel_count == 1)
        describe_course(&drawing->panels[0], &finding);
    else
        buffer_puts(&finding, describe_summary(request->session->profile, summary).text);
    plot_heading(drawing->scene, request, &subject, &finding);
    if (request->query->inverted || request->query->path.count > 0)
        plot_callers_warning(drawing->scene, request);
    buffer_free(&subject);
    buffer_free(&finding);
}

static void name_panel(struct drawing *drawing, size_t index)
{
    const struct session *session = drawing->request->session;
    struct buffer text = {0};
    if (index == 0)
        buffer_printf(&text, "%s. ", session->name);
    else
        buffer_printf(&text, "%s, the base. ", session->base_name);
    describe_course(&drawing->panels[index], &text);
    buffer_putc(&text, '.');
    plot_note(drawing->scene, buffer_text(&text));
    drawing->scene->height += 6;
    drawing->scene->failed |= text.failed;
    buffer_free(&text);
}

static int64_t value_of(const struct top *top, const struct group *group)
{
    for (size_t i = 0; i < top->count; i++)
        if (top->rows[i].group == group)
            return top->rows[i].value;
    return 0;
}

static void introduce_legend(struct drawing *drawing)
{
    const struct chart_panel *panel = &drawing->panels[0];
    const struct summary *summary = &drawing->selection.summary;
    if (summary->is_unknown) {
        plot_note(drawing->scene,
                  summary->has_base
                      ? "From the bottom layer up. Their changes are unknown:"
                      : "From the bottom layer up. Their values at the chosen moment are unknown:");
        return;
    }
    struct label to = describe_time(panel->profile, summary->time);
    struct sentence note = {"From the bottom layer up, with "};
    sentence_append(&note, summary->is_difference ? "changes" : "values");
    if (summary->is_range)
        sentence_append(&note, " from %s to %s",
                        describe_time(panel->profile, summary->from_time).text, to.text);
    else
        sentence_append(&note, " at %s", to.text);
    sentence_append(&note, chart_panel_marks(panel) ? " (marked)" : " (outside this stretch)");
    if (drawing->panel_count > 1)
        sentence_append(&note, ", against the base");
    sentence_append(&note, ", %s in all:",
                    (summary->is_difference ? units_change : units_amount)(summary->total,
                                                                           summary->metric->unit)
                        .text);
    plot_note(drawing->scene, note.text);
}

static void draw_legend(struct drawing *drawing)
{
    const struct chart *chart = &drawing->chart;
    const struct summary *summary = &drawing->selection.summary;
    struct legend_entry entries[LAYER_LIMIT + 2]; /* and "other", and the heap */
    int64_t rest = summary->total;
    size_t count = 0;
    for (; count < chart->layer_count; count++) {
        const struct group *group = chart->layers[count].group;
        bool is_other = strcmp(group->key, KEY_OTHER) == 0;
        int64_t value = is_other ? rest : value_of(&drawing->selection, group);
        rest -= value;
        struct legend_entry *entry = &entries[count];
        *entry = (struct legend_entry){.kind = SHAPE_AREA,
                                       .color = chart_layer_color(chart, count),
                                       .name = group->name,
                                       .function = plot_function_beside(group)};
        if (summary->is_unknown)
            continue;
        if (summary->is_difference) {
            entry->amount = units_change(value, chart->metric->unit);
        } else {
            entry->amount = units_amount(value, chart->metric->unit);
            entry->share = units_share(value, summary->total);
        }
    }
    if (drawing->panels[0].heap.is_drawn)
        entries[count++] = (struct legend_entry){
            .kind = SHAPE_LINE, .color = COLOR_INK, .name = "size of the heap"};
    introduce_legend(drawing);
    plot_legend(drawing->scene, entries, count, 2);
}

/* ---- The whole ---- */

static bool draw(struct drawing *drawing, const struct query *stretch, struct error *err)
{
    const struct export_request *request = drawing->request;
    struct query selection = selection_query(drawing);
    if (!query_top(request->session->engine, &selection, &drawing->selection, err))
        return false;
    prepare_panels(drawing, stretch);
    draw_heading(drawing);
    for (size_t i = 0; i < drawing->panel_count; i++) {
        if (drawing->panel_count > 1)
            name_panel(drawing, i);
        chart_panel_draw(drawing->scene, &drawing->panels[i],
                         drawing->panel_count > 1 ? PAIRED_HEIGHT : AREA_HEIGHT);
    }

    bool ok = true;
    if (drawing->chart.layer_count > 0)
        draw_legend(drawing);
    else if (query_is_range(stretch))
        plot_note(drawing->scene, "No selected stack has a value in this stretch of time.");
    else
        ok = plot_why_empty(drawing->scene, request, &selection, err);
    top_free(&drawing->selection);
    return ok;
}

bool plot_chart(const struct export_request *request, struct scene *scene, struct error *err)
{
    struct query stretch = export_query_of_stretch(request);
    stretch.limit = plot_limit(request, DEFAULT_LAYERS, LAYER_LIMIT);
    stretch.edges = has_exact_stretch(&stretch);
    struct drawing drawing = {.scene = scene, .request = request};
    if (!export_chart(request, &stretch, &drawing.chart, err))
        return false;
    bool ok = draw(&drawing, &stretch, err);
    chart_free(&drawing.chart);
    return ok;
}
