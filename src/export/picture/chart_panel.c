#include "export/picture/chart_panel.h"

#include <math.h>
#include <string.h>

#define EVENT_SPACING 6 /* a closer event is left out */
#define EVENT_LAST_ROOM 110
#define EVENT_LABEL_ROOM 36 /* with less, an event has no label */
#define COLOR_MARK COLOR_INK
#define COLOR_GAP 0xeeeff2
#define GAP_LABEL_ROOM 80

/* Values over time, with straight lines between them. */
struct curve {
    const double *times;
    const int64_t *values;
    size_t count;
};

uint32_t chart_layer_color(const struct chart *chart, size_t layer)
{
    bool is_other = strcmp(chart->layers[layer].group->key, KEY_OTHER) == 0;
    return is_other ? COLOR_OTHER : plot_color(layer);
}

static bool is_shown(const struct chart_panel *panel, double time)
{
    return time >= panel->time.low && time <= panel->time.high;
}

/* ---- Curves ---- */

/* Outside its times, a curve has the nearest value. */
static double value_at(struct curve curve, double time)
{
    size_t next = 0;
    while (next < curve.count && curve.times[next] <= time)
        next++;
    if (next == 0 || next == curve.count)
        return (double)curve.values[next == 0 ? 0 : next - 1];
    double share = (time - curve.times[next - 1]) / (curve.times[next] - curve.times[next - 1]);
    return (double)curve.values[next - 1] * (1 - share) + (double)curve.values[next] * share;
}

/* The part of the axis that a curve covers. False if there is none. */
static bool find_extent(const struct chart_panel *panel, struct curve curve, double *start,
                        double *end)
{
    if (curve.count == 0)
        return false;
    *start = fmax(curve.times[0], panel->time.low);
    *end = fmin(curve.times[curve.count - 1], panel->time.high);
    return *start <= *end;
}

static void add_point(struct scene *scene, const struct chart_panel *panel, double time,
                      double value)
{
    scene_point(scene, axis_place(&panel->time, time), axis_place(&panel->value, value));
}

/* Adds its points to the current shape, cut off at the ends of the axis. */
static void trace(struct scene *scene, const struct chart_panel *panel, struct curve curve)
{
    if (curve.times[0] < panel->time.low)
        add_point(scene, panel, panel->time.low, value_at(curve, panel->time.low));
    for (size_t i = 0; i < curve.count; i++)
        if (is_shown(panel, curve.times[i]))
            add_point(scene, panel, curve.times[i], (double)curve.values[i]);
    if (curve.times[curve.count - 1] > panel->time.high)
        add_point(scene, panel, panel->time.high, value_at(curve, panel->time.high));
}

static double heap_highest(const struct chart_panel *panel)
{
    const struct profile *profile = panel->profile;
    const int64_t *values = panel->heap.counter->values.items;
    size_t count = panel->heap.counter->values.count;
    double highest = 0;
    /* The line also leads to the snapshot on each side. */
    for (size_t i = 0; i < count; i++) {
        bool is_early = i + 1 < count && profile->snapshots.items[i + 1].time <= panel->time.low;
        bool is_late = i > 0 && profile->snapshots.items[i - 1].time >= panel->time.high;
        if (!is_early && !is_late)
            highest = fmax(highest, (double)values[i]);
    }
    return highest;
}

double chart_panel_highest(const struct chart_panel *panel)
{
    const struct chart *chart = panel->chart;
    struct curve totals = {chart->times, chart->totals, chart->count};
    double start, end;
    if (!find_extent(panel, totals, &start, &end))
        return 0;
    double highest = fmax(value_at(totals, start), value_at(totals, end));
    for (size_t i = 0; i < chart->count; i++)
        if (is_shown(panel, chart->times[i]))
            highest = fmax(highest, (double)chart->totals[i]);
    return panel->heap.is_drawn ? fmax(highest, heap_highest(panel)) : highest;
}

/* ---- The parts ---- */

/* Down from a curve to the axis. A lone snapshot fills the width. */
static void draw_area(struct scene *scene, const struct chart_panel *panel, struct curve tops,
                      uint32_t color)
{
    double start, end;
    if (!find_extent(panel, tops, &start, &end))
        return;
    if (tops.times[0] == tops.times[tops.count - 1]) {
        double top = axis_place(&panel->value, (double)tops.values[tops.count - 1]);
        struct rectangle all = {panel->time.start, top, panel->time.end, panel->value.start};
        scene_rectangle(scene, all, color);
        return;
    }
    scene_shape(scene, SHAPE_AREA, color);
    add_point(scene, panel, start, 0);
    trace(scene, panel, tops);
    add_point(scene, panel, end, 0);
}

/* From the top down, each over the one before, so that no seam shows between them. */
static void draw_layers(struct scene *scene, const struct chart_panel *panel)
{
    const struct chart *chart = panel->chart;
    if (chart->count == 0)
        return;
    int64_t *tops = array_new(chart->count, sizeof *tops);
    if (!tops) {
        scene->failed = true;
        return;
    }
    memcpy(tops, chart->totals, chart->count * sizeof *tops);
    for (size_t layer = chart->layer_count; layer-- > 0;) {
        draw_area(scene, panel, (struct curve){chart->times, tops, chart->count},
                  chart_layer_color(chart, layer));
        for (size_t i = 0; i < chart->count; i++)
            tops[i] -= chart->layers[layer].values[i];
    }
    free(tops);
}

/* Returns whether it is there, but too narrow for its label. */
static bool draw_gap(struct scene *scene, struct rectangle gap, const char *label)
{
    double width = gap.right - gap.left;
    if (width < 2)
        return false;
    scene_rectangle(scene, gap, COLOR_GAP);
    if (width < GAP_LABEL_ROOM)
        return true;
    scene_text(scene, (gap.left + gap.right) / 2, (gap.top + gap.bottom) / 2,
               plot_style(COLOR_FAINT_INK, ALIGN_CENTRE, 0), label);
    return false;
}

static bool is_of_snapshots(const struct chart_panel *panel)
{
    return panel->profile->traits.takes_snapshots || metric_is_of_holders(panel->chart->metric);
}

static const char *gap_label(const struct chart_panel *panel)
{
    return is_of_snapshots(panel) ? "no snapshot" : "not recorded";
}

/* Shades the stretches at either end in which nothing was measured, so that they do not read as
 * zero. Returns whether one of them had no room for its label. */
static bool draw_gaps(struct scene *scene, const struct chart_panel *panel, struct rectangle area)
{
    const struct chart *chart = panel->chart;
    if (chart->count == 0)
        return draw_gap(scene, area, gap_label(panel));
    double first = chart->times[0];
    double last = chart->times[chart->count - 1];
    if (first == last && is_shown(panel, first))
        return false; /* see draw_area() */
    if (!is_of_snapshots(panel)) {
        first = fmin(first, chart_axis_start(panel->profile));
        last = fmax(last, panel->profile->duration);
    }

    struct rectangle before = area;
    struct rectangle after = area;
    before.right = axis_place(&panel->time, first);
    after.left = axis_place(&panel->time, last);
    bool lacks_label = draw_gap(scene, before, gap_label(panel));
    lacks_label |= draw_gap(scene, after, gap_label(panel));
    return lacks_label;
}

static bool has_values(const struct chart_panel *panel)
{
    const struct chart *chart = panel->chart;
    double start, end;
    return find_extent(panel, (struct curve){chart->times, chart->totals, chart->count}, &start,
                       &end);
}

static void draw_heap(struct scene *scene, const struct chart_panel *panel)
{
    size_t count = panel->heap.counter->values.count;
    double *times = array_new(count, sizeof *times);
    if (!times) {
        scene->failed = true;
        return;
    }
    for (size_t i = 0; i < count; i++)
        times[i] = panel->profile->snapshots.items[i].time;
    struct curve sizes = {times, panel->heap.counter->values.items, count};
    double start, end;
    if (find_extent(panel, sizes, &start, &end)) {
        scene_shape(scene, SHAPE_LINE, COLOR_INK);
        trace(scene, panel, sizes);
    }
    free(times);
}

/* An event mostly starts a phase, so its label follows its line, as far as the next. The last one
 * goes in front if it is near the edge. Returns how many had no room for a label. */
static size_t draw_events(struct scene *scene, const struct chart_panel *panel,
                          struct rectangle area)
{
    const struct event *events = panel->profile->events.items;
    double next = INFINITY, label_y = area.top - 18;
    double limit = area.right; /* of the next label to be drawn */
    size_t unnamed = 0;
    for (size_t i = panel->profile->events.count; i-- > 0;) {
        double x = axis_place(&panel->time, events[i].time);
        if (!is_shown(panel, events[i].time))
            continue;
        if (next - x < EVENT_SPACING) {
            unnamed++;
            continue;
        }
        scene_line(scene, SHAPE_DASHES, (struct point){x, label_y - 6},
                   (struct point){x, area.bottom}, COLOR_FAINT_INK);
        bool in_front = isinf(next) && limit - x < EVENT_LAST_ROOM;
        double room = in_front ? EVENT_LAST_ROOM : limit - x - 8;
        if (room >= EVENT_LABEL_ROOM)
            scene_text(scene, in_front ? x - 4 : x + 4, label_y,
                       plot_style(COLOR_INK, in_front ? ALIGN_RIGHT : ALIGN_LEFT, room),
                       events[i].name);
        else
            unnamed++;
        limit = fmin(limit, in_front ? x - EVENT_LAST_ROOM : x);
        next = x;
    }
    return unnamed;
}

bool chart_panel_marks(const struct chart_panel *panel)
{
    if (!panel->is_range)
        return is_shown(panel, panel->to);
    return panel->from <= panel->time.high && panel->to >= panel->time.low;
}

static void draw_mark(struct scene *scene, const struct chart_panel *panel, struct rectangle area,
                      double time)
{
    if (!is_shown(panel, time))
        return;
    double x = axis_place(&panel->time, time);
    scene_line(scene, SHAPE_LINE, (struct point){x, area.top}, (struct point){x, area.bottom},
               COLOR_MARK);
    scene_thicken(scene, 1.5);
    scene_shape(scene, SHAPE_AREA, COLOR_MARK);
    scene_point(scene, x, area.top);
    scene_point(scene, x - 5, area.top - 8);
    scene_point(scene, x + 5, area.top - 8);
}

void chart_panel_draw(struct scene *scene, struct chart_panel *panel, double height)
{
    double top = scene->height + 8 + (panel->profile->events.count ? PLOT_LINE_HEIGHT : 0);
    struct rectangle area = {panel->time.start, top, panel->time.end, top + height};
    panel->value.start = area.bottom;
    panel->value.end = area.top;
    if (panel->is_range) {
        struct rectangle range = area;
        range.left = axis_place(&panel->time, panel->from);
        range.right = axis_place(&panel->time, panel->to);
        scene_rectangle(scene, range, COLOR_RANGE);
    }
    if (has_values(panel))
        plot_y_axis(scene, &panel->value, area);
    plot_x_axis(scene, &panel->time, area, plot_time_title(panel->profile));
    bool has_unnamed_gap = draw_gaps(scene, panel, area);
    draw_layers(scene, panel);
    if (panel->heap.is_drawn)
        draw_heap(scene, panel);
    size_t unnamed = draw_events(scene, panel, area);
    if (panel->is_range)
        draw_mark(scene, panel, area, panel->from);
    if (panel->chart->count > 0)
        draw_mark(scene, panel, area, panel->to);

    struct sentence key = {""};
    sentence_append(&key, "Shaded grey: %s.", gap_label(panel));
    if (has_unnamed_gap)
        plot_note(scene, key.text);
    struct sentence note = {""};
    sentence_append(&note, "%zu event%s too close to another to be named.", unnamed,
                    unnamed == 1 ? " lies" : "s lie");
    if (unnamed > 0)
        plot_note(scene, note.text);
}
