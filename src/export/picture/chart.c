/* The stacked chart: a metric over time, with the profile's events and the size of its heap. */
#include <math.h>
#include <string.h>

#include "answer/chart.h"
#include "answer/total.h"
#include "export/picture/plot.h"
#include "present/chart_rules.h"

#define DEFAULT_LAYERS 11
#define LAYER_LIMIT 200
#define AREA_LEFT 104
#define AREA_HEIGHT 380
#define EVENT_SPACING 6 /* a closer event is left out */
#define EVENT_LAST_ROOM 110
#define EVENT_LABEL_ROOM 36 /* with less, an event has no label */

struct drawing {
    struct scene *scene;
    const struct profile *profile;
    struct chart chart;
    struct heap_line heap;
    size_t moment; /* the index at which the legend's values are taken */
    struct rectangle area;
    struct axis time, value;
};

static uint32_t layer_color(const struct chart *chart, size_t layer)
{
    return strcmp(chart->layers[layer].group->key, KEY_OTHER) == 0 ? COLOR_OTHER
                                                                   : plot_color(layer);
}

static double snapshot_time(const struct profile *profile, size_t index)
{
    return profile->snapshots.items[index].time;
}

static bool is_shown(const struct drawing *drawing, double time)
{
    return time >= drawing->time.low && time <= drawing->time.high;
}

static void lay_out(struct drawing *drawing)
{
    const struct chart *chart = &drawing->chart;
    double top = drawing->scene->height + (drawing->profile->events.count ? PLOT_LINE_HEIGHT : 4);
    double highest = fmax((double)chart->totals[chart->peak],
                          drawing->heap.is_drawn ? (double)drawing->heap.peak : 0);
    drawing->area =
        (struct rectangle){drawing->time.start, top, drawing->time.end, top + AREA_HEIGHT};
    drawing->value =
        (struct axis){0, axis_round_up(highest), chart->metric->unit, top + AREA_HEIGHT, top};
}

/* Down from `tops` to the axis. A lone snapshot fills the width. */
static void draw_area(struct drawing *drawing, const int64_t *tops, uint32_t color)
{
    const struct chart *chart = &drawing->chart;
    struct scene *scene = drawing->scene;
    bool is_flat = chart->times[0] == chart->times[chart->count - 1];
    double left = is_flat ? drawing->area.left : axis_place(&drawing->time, chart->times[0]);
    scene_shape(scene, SHAPE_AREA, color);
    scene_point(scene, left, drawing->area.bottom);
    double y = 0;
    for (size_t i = 0; i < chart->count; i++) {
        y = axis_place(&drawing->value, (double)tops[i]);
        scene_point(scene, is_flat ? left : axis_place(&drawing->time, chart->times[i]), y);
    }
    scene_point(scene, drawing->area.right, y);
    scene_point(scene, drawing->area.right, drawing->area.bottom);
}

/* From the top down, each over the one before, so that no seam shows between them. */
static void draw_layers(struct drawing *drawing)
{
    const struct chart *chart = &drawing->chart;
    int64_t *tops = array_new(chart->count, sizeof *tops);
    if (!tops) {
        drawing->scene->failed = true;
        return;
    }
    memcpy(tops, chart->totals, chart->count * sizeof *tops);
    for (size_t layer = chart->layer_count; layer-- > 0;) {
        draw_area(drawing, tops, layer_color(chart, layer));
        for (size_t i = 0; i < chart->count; i++)
            tops[i] -= chart->layers[layer].values[i];
    }
    free(tops);
}

static void draw_heap(struct drawing *drawing)
{
    scene_shape(drawing->scene, SHAPE_LINE, COLOR_INK);
    for (size_t i = 0; i < drawing->heap.counter->values.count; i++) {
        double time = snapshot_time(drawing->profile, i);
        if (is_shown(drawing, time))
            scene_point(
                drawing->scene, axis_place(&drawing->time, time),
                axis_place(&drawing->value, (double)drawing->heap.counter->values.items[i]));
    }
}

/* An event mostly starts a phase, so its label follows its line, as far as the next. The last one
 * goes in front if it is near the edge. */
static void draw_events(struct drawing *drawing)
{
    const struct rectangle *area = &drawing->area;
    const struct event *events = drawing->profile->events.items;
    double next = INFINITY, label_y = area->top - 12;
    double limit = area->right; /* of the next label to be drawn */
    for (size_t i = drawing->profile->events.count; i-- > 0;) {
        double x = axis_place(&drawing->time, events[i].time);
        if (!is_shown(drawing, events[i].time) || next - x < EVENT_SPACING)
            continue;
        scene_line(drawing->scene, SHAPE_DASHES, (struct point){x, label_y - 6},
                   (struct point){x, area->bottom}, COLOR_FAINT_INK);
        bool in_front = isinf(next) && limit - x < EVENT_LAST_ROOM;
        double room = in_front ? EVENT_LAST_ROOM : limit - x - 8;
        if (room >= EVENT_LABEL_ROOM)
            scene_text(drawing->scene, in_front ? x - 4 : x + 4, label_y,
                       plot_style(COLOR_INK, in_front ? ALIGN_RIGHT : ALIGN_LEFT, room),
                       events[i].name);
        limit = fmin(limit, in_front ? x - EVENT_LAST_ROOM : x);
        next = x;
    }
}

static void draw_moment(struct drawing *drawing)
{
    const struct chart *chart = &drawing->chart;
    double x = axis_place(&drawing->time, chart->times[drawing->moment]);
    double y = axis_place(&drawing->value, (double)chart->totals[drawing->moment]) - 1;
    scene_shape(drawing->scene, SHAPE_AREA, COLOR_INK);
    scene_point(drawing->scene, x, y);
    scene_point(drawing->scene, x - 5, y - 8);
    scene_point(drawing->scene, x + 5, y - 8);
}

static void draw_legend(struct drawing *drawing)
{
    const struct chart *chart = &drawing->chart;
    struct legend_entry entries[LAYER_LIMIT + 2]; /* and "other", and the heap */
    size_t count = 0;
    for (; count < chart->layer_count; count++) {
        int64_t value = chart->layers[count].values[drawing->moment];
        entries[count] = (struct legend_entry){SHAPE_AREA, layer_color(chart, count),
                                               chart->layers[count].group->name,
                                               units_amount(value, chart->metric->unit),
                                               units_share(value, chart->totals[drawing->moment])};
    }
    if (drawing->heap.is_drawn)
        entries[count++] = (struct legend_entry){
            .kind = SHAPE_LINE, .color = COLOR_INK, .name = "size of the heap"};

    char note[128];
    snprintf(note, sizeof note, "From the bottom layer up, with values at %s (marked):",
             describe_time(drawing->profile, chart->times[drawing->moment]).text);
    plot_note(drawing->scene, count ? note : "Nothing is selected.");
    plot_legend(drawing->scene, entries, count, 2);
}

static void draw_heading(struct drawing *drawing, const struct export_request *request)
{
    const struct chart *chart = &drawing->chart;
    const char *unit = chart->metric->unit;
    struct buffer subject = {0}, finding = {0};
    buffer_printf(&subject, "%s by %s", chart->metric->name, grouping_names[request->query->by]);
    if (chart->metric->kind == METRIC_LEVEL && chart->peak == chart->count - 1)
        buffer_puts(&finding, "Peak ");
    else if (chart->metric->kind == METRIC_LEVEL)
        buffer_printf(&finding, "Peak %s at %s; ",
                      units_amount(chart->totals[chart->peak], unit).text,
                      describe_time(drawing->profile, chart->times[chart->peak]).text);
    buffer_printf(&finding, "%s at %s", units_amount(chart->totals[chart->count - 1], unit).text,
                  describe_time(drawing->profile, chart->times[chart->count - 1]).text);
    if (profile_estimates(drawing->profile, chart->metric))
        buffer_puts(&finding, " (estimated from samples)");
    if (drawing->heap.peak)
        buffer_printf(&finding, ". The heap reaches %s",
                      units_amount(drawing->heap.peak, unit).text);
    plot_heading(drawing->scene, request, &subject, &finding);
    buffer_free(&subject);
    buffer_free(&finding);
}

/* The last of the chart's times that is not after the query's moment. */
static bool find_moment(struct drawing *drawing, const struct export_request *request,
                        struct error *err)
{
    const struct chart *chart = &drawing->chart;
    drawing->moment = chart->metric->kind == METRIC_LEVEL ? chart->peak : chart->count - 1;
    if (request->query->at.kind == MOMENT_DEFAULT)
        return true;
    struct summary summary;
    if (!query_summary(request->session->engine, request->query, &summary, err))
        return false;
    drawing->moment = chart->count - 1;
    while (drawing->moment && chart->ticks[drawing->moment] > summary.tick)
        drawing->moment--;
    return true;
}

bool plot_chart(const struct export_request *request, struct scene *scene, struct error *err)
{
    const struct query *query = request->query;
    struct drawing drawing = {.scene = scene, .profile = request->session->profile};
    if (!export_chart(request, plot_limit(request, DEFAULT_LAYERS, LAYER_LIMIT), &drawing.chart,
                      err))
        return false;
    bool ok = find_moment(&drawing, request, err);
    if (ok) {
        const double *times = drawing.chart.times;
        drawing.time = (struct axis){
            query->from.kind == MOMENT_DEFAULT ? chart_axis_start(drawing.profile) : times[0],
            times[drawing.chart.count - 1], drawing.profile->time_unit, AREA_LEFT,
            PLOT_WIDTH - PLOT_MARGIN};
        drawing.heap = chart_heap_line(drawing.profile, query, &drawing.chart);
        draw_heading(&drawing, request);
        lay_out(&drawing);
        plot_y_axis(scene, &drawing.value, drawing.area);
        plot_x_axis(scene, &drawing.time, drawing.area, plot_time_title(drawing.profile));
        draw_layers(&drawing);
        if (drawing.heap.is_drawn)
            draw_heap(&drawing);
        draw_events(&drawing);
        draw_moment(&drawing);
        draw_legend(&drawing);
    }
    chart_free(&drawing.chart);
    return ok;
}
