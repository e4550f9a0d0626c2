/* The stacked chart. A cell shows at most two layers: the lower as a block of up to eight eighths,
 * and the upper as the paper behind it. Without colour, each layer has a character instead. */
#include "config.h"

#include "tui/plot.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/units.h"
#include "tui/app.h"

#define EIGHTHS 8
#define LOWEST_BLOCK 0x2581 /* the seven after it are ever higher */
#define NO_LAYER (-1)
#define NO_SAMPLE SIZE_MAX
#define TIME_LABEL_SPACING 14

/* Figures for each snapshot of a profile, drawn as a line over the layers. */
struct overlay {
    const char *name; /* NULL when there is none */
    const struct profile *profile;
    const int64_t *values;
};

/* The chart, fitted to the screen. */
struct canvas {
    struct app *app;
    const struct plot *plot;
    struct area cells;
    struct overlay overlay;
    double row_value; /* what the height of a row is worth */
    int rows_a_label;
};

/* ---- Data ---- */

void plot_reset(struct plot *plot)
{
    chart_free(&plot->chart);
    *plot = (struct plot){0};
}

void plot_refresh(struct app *app)
{
    struct plot *plot = &app->plot;
    const struct state *state = &app->state;
    if (plot->version == state->selection_version)
        return;
    plot_reset(plot);
    plot->version = state->selection_version;
    plot->start = state->is_zoomed ? state->zoom_start : 0;
    plot->end = state->is_zoomed ? state->zoom_end : app->session->profile->duration;

    struct query query = view_query(app_view(app));
    state_use_zoom(state, &query);
    query.limit = (size_t)screen_layer_inks(app->screen);
    struct error err;
    if (!app_check(app, query_chart(app->session->engine, &query, &plot->chart, &err), &err))
        plot->chart = (struct chart){0};
}

/* The base's total, or the heap's size. Neither can be filtered, so a selection has none. */
static struct overlay find_overlay(struct app *app)
{
    const struct profile *base = app->session->base, *profile = app->session->profile;
    if (app->state.filters.count || view_query(app_view(app)).path.count)
        return (struct overlay){0};
    const struct metric *old = base ? profile_find_metric(base, app->state.metric) : NULL;
    if (old)
        return (struct overlay){"base", base, old->totals};
    const struct counter *heap = profile_find_counter(profile, "heap-bytes");
    if (heap && !strcmp(app->state.metric, "live-bytes"))
        return (struct overlay){"heap size", profile, heap->values.items};
    return (struct overlay){0};
}

/* -1 when there is none at that time. */
static int64_t overlay_before(const struct overlay *overlay, double time)
{
    const struct profile *profile = overlay->profile;
    int64_t value = -1;
    for (size_t i = 0; overlay->name && i < profile->snapshots.count; i++) {
        if (profile->ticks.items[profile->snapshots.items[i]] >= time)
            break;
        value = overlay->values[i];
    }
    return value;
}

/* ---- Layers ---- */

static enum ink layer_ink(const struct chart *chart, int layer)
{
    if (layer == NO_LAYER)
        return INK_DEFAULT;
    return strcmp(chart->layers[layer].group->key, KEY_OTHER) ? INK_LAYER + layer : INK_OTHER;
}

enum ink plot_ink(const struct plot *plot, const struct group *group)
{
    for (size_t i = 0; i < plot->chart.layer_count; i++)
        if (plot->chart.layers[i].group == group)
            return layer_ink(&plot->chart, (int)i);
    return plot->chart.count ? INK_OTHER : INK_LAYER;
}

static void draw_fill(struct pen *pen, enum ink ink)
{
    static const uint32_t shades[] = U"░█▒▓▚╬▞#@", letters[] = U".#=%+*o&@";
    const uint32_t *patterns = screen_has_unicode(pen->screen) ? shades : letters;
    bool is_solid = screen_has_colour(pen->screen) && screen_has_unicode(pen->screen);
    pen_character(pen, INKED(ink), is_solid ? U'█' : patterns[ink - INK_OTHER]);
}

void plot_draw_swatch(const struct plot *plot, struct pen *pen, const struct group *group)
{
    enum ink ink = plot_ink(plot, group);
    if (screen_has_colour(pen->screen) && screen_has_unicode(pen->screen))
        pen_character(pen, INKED(ink), U'■');
    else
        draw_fill(pen, ink);
}

/* ---- Geometry ---- */

/* Outside the cells for a time outside the chart. */
static int column_of(const struct canvas *canvas, double time)
{
    const struct plot *plot = canvas->plot;
    if (time < plot->start || time > plot->end)
        return -1;
    double share = plot->end > plot->start ? (time - plot->start) / (plot->end - plot->start) : 1;
    return (int)fmin(share * canvas->cells.width, canvas->cells.width - 1);
}

/* The highest sample in a column, so that no spike is lost; failing that, the one before it. */
static size_t sample_of(const struct canvas *canvas, int column)
{
    const struct chart *chart = &canvas->plot->chart;
    size_t sample = NO_SAMPLE;
    bool inside = false;
    for (size_t i = 0; i < chart->count && chart->times[i] <= canvas->plot->end; i++) {
        int at = column_of(canvas, chart->times[i]);
        if (at > column)
            break;
        if (!inside || chart->totals[i] > chart->totals[sample])
            sample = i;
        inside = at == column;
    }
    return sample;
}

/* Round labels fall on whole rows. Of the spacings that allow that, it takes the tallest chart. */
static void choose_scale(struct canvas *canvas)
{
    const struct chart *chart = &canvas->plot->chart;
    double highest = fmax(1, (double)chart->totals[chart->peak]);
    for (size_t i = 0; canvas->overlay.name && i < canvas->overlay.profile->snapshots.count; i++)
        highest = fmax(highest, (double)canvas->overlay.values[i]);
    canvas->row_value = INFINITY;
    int height = canvas->cells.height;
    for (int rows = 2; rows <= 6 && rows <= height; rows++) {
        double step = fmax(1, units_round_step(highest * rows / height));
        if (step / rows < canvas->row_value) {
            canvas->row_value = step / rows;
            canvas->rows_a_label = rows;
        }
    }
}

/* Row 0 is the lowest; the axis is at -1, and the labels above the chart at its height. */
static struct pen pen_for(const struct canvas *canvas, int column, int row)
{
    struct area line = canvas->cells;
    line.y += line.height - 1 - row;
    struct pen pen = pen_at(canvas->app->screen, line, 0);
    pen_skip(&pen, column < 0 ? line.width : column);
    return pen;
}

/* ---- Cells ---- */

static int layer_at(const struct canvas *canvas, size_t sample, int row, int eighth)
{
    const struct chart *chart = &canvas->plot->chart;
    /* The lowest eighth shows anything at all, so that little is not taken for nothing. */
    double height = row || eighth ? (row + (eighth + 0.5) / EIGHTHS) * canvas->row_value : 0;
    for (size_t i = 0; sample != NO_SAMPLE && i < chart->layer_count; i++) {
        height -= (double)chart->layers[i].values[sample];
        if (height < 0)
            return (int)i;
    }
    return NO_LAYER;
}

/* Returns whether the cell has anything in it. */
static bool draw_cell(const struct canvas *canvas, struct pen pen, size_t sample, int row)
{
    const struct chart *chart = &canvas->plot->chart;
    int upper = layer_at(canvas, sample, row, EIGHTHS - 1), split = 0;
    while (layer_at(canvas, sample, row, split) != upper)
        split++;
    if (upper == NO_LAYER && !split)
        return false;
    enum ink lower = layer_ink(chart, layer_at(canvas, sample, row, split / 2));
    bool unicode = screen_has_unicode(pen.screen);
    if (split && unicode && (upper == NO_LAYER || screen_has_colour(pen.screen)))
        pen_character(&pen, (struct style){.ink = lower, .paper = layer_ink(chart, upper)},
                      LOWEST_BLOCK + split - 1);
    else if (!split || split >= EIGHTHS / 2)
        draw_fill(&pen, lower);
    else if (upper != NO_LAYER)
        draw_fill(&pen, layer_ink(chart, upper));
    else
        pen_character(&pen, INKED(lower), '_');
    return true;
}

/* The style of something drawn across a cell, which keeps the layer's colour behind it. */
static struct style over_cell(const struct canvas *canvas, size_t sample, int row, enum ink ink)
{
    int layer = layer_at(canvas, sample, row, EIGHTHS / 2);
    if (layer == NO_LAYER || !screen_has_colour(canvas->app->screen))
        return INKED(ink);
    return (struct style){.ink = INK_BLACK, .paper = layer_ink(&canvas->plot->chart, layer)};
}

static void draw_column(const struct canvas *canvas, int column)
{
    const struct plot *plot = canvas->plot;
    size_t sample = sample_of(canvas, column);
    double until = plot->start + (plot->end - plot->start) * (column + 1.001) / canvas->cells.width;
    double overlay_row = floor((double)overlay_before(&canvas->overlay, until) / canvas->row_value);
    for (int row = 0; row < canvas->cells.height; row++) {
        struct pen pen = pen_for(canvas, column, row);
        bool is_filled = draw_cell(canvas, pen, sample, row);
        /* The heap lies just above the layers, whose edge matters more. A base may cross them. */
        if (row == overlay_row && (!is_filled || canvas->app->session->base))
            pen_glyph(&pen, over_cell(canvas, sample, row, INK_FAINT), GLYPH_OVERLAY);
    }
}

static void draw_moment(const struct canvas *canvas, struct moment moment, enum glyph line,
                        enum glyph foot)
{
    int column = column_of(canvas, moment_time(moment, canvas->app->session->profile));
    size_t sample = sample_of(canvas, column);
    for (int row = 0; row < canvas->cells.height; row++) {
        struct pen pen = pen_for(canvas, column, row);
        pen_glyph(&pen, over_cell(canvas, sample, row, INK_DEFAULT), line);
    }
    struct pen pen = pen_for(canvas, column, -1);
    pen_glyph(&pen, BOLD, foot);
}

/* ---- Axes and labels ---- */

static struct label value_label(const struct canvas *canvas, int rows)
{
    double value = fmin(round(rows * canvas->row_value), 0x1p62);
    return units_amount((int64_t)value, canvas->plot->chart.metric->unit);
}

static int value_label_width(const struct canvas *canvas)
{
    size_t width = 0;
    for (int rows = 0; rows <= canvas->cells.height; rows += canvas->rows_a_label) {
        size_t length = strlen(value_label(canvas, rows).text);
        width = length > width ? length : width;
    }
    return (int)width;
}

/* A label stands beside the row whose top it measures. */
static void draw_value_axis(const struct canvas *canvas, int label_width)
{
    struct area axis = {0, canvas->cells.y, canvas->cells.x, canvas->cells.height + 1};
    for (int rows = 0; rows <= canvas->cells.height; rows++) {
        struct pen pen = pen_at(canvas->app->screen, axis, canvas->cells.height - rows);
        bool is_labelled = rows % canvas->rows_a_label == 0;
        const char *label = !rows ? "0" : "";
        struct label value = value_label(canvas, rows);
        pen_column(&pen, label_width, FAINT, rows && is_labelled ? value.text : label);
        pen_glyph(&pen, FAINT, !rows ? GLYPH_CORNER : is_labelled ? GLYPH_Y_TICK : GLYPH_UPRIGHT);
    }
}

static void draw_time_axis(const struct canvas *canvas)
{
    const struct plot *plot = canvas->plot;
    int width = canvas->cells.width, free_from = 0;
    for (struct pen pen = pen_for(canvas, 0, -1); pen_room(&pen);)
        pen_glyph(&pen, FAINT, GLYPH_LEVEL);
    if (plot->end <= plot->start)
        return;
    double step = units_round_step((plot->end - plot->start) * TIME_LABEL_SPACING / 1.5 / width);
    struct label previous = {0};
    for (int i = 0; i < width; i++) {
        double time = (ceil(plot->start / step) + i) * step;
        struct label label = units_time(time, canvas->app->session->profile->time_unit);
        int column = column_of(canvas, time), length = (int)strlen(label.text);
        int start = (int)fmax(0, fmin(column - (length >> 1), width - length));
        if (column < 0 || start < free_from || !strcmp(label.text, previous.text))
            continue;
        struct pen tick = pen_for(canvas, column, -1), text = pen_for(canvas, start, -2);
        pen_glyph(&tick, FAINT, GLYPH_X_TICK);
        pen_text(&text, FAINT, label.text);
        free_from = start + length + 2;
        previous = label;
    }
}

/* Returns the columns that the label takes, which the events then keep out of. */
static struct pen draw_peak(const struct canvas *canvas)
{
    const struct chart *chart = &canvas->plot->chart;
    int column = column_of(canvas, fmax(chart->times[chart->peak], canvas->plot->start));
    if (chart->metric->kind != METRIC_LEVEL || column < 0)
        return pen_for(canvas, -1, 0);
    char text[64];
    int length = snprintf(text, sizeof text, "%s %s", canvas->app->state.is_zoomed ? "max" : "peak",
                          units_amount(chart->totals[chart->peak], chart->metric->unit).text);
    bool on_left = column > length;
    struct pen pen = pen_for(canvas, on_left ? column - length - 1 : column, canvas->cells.height);
    struct pen taken = pen;
    if (on_left)
        pen_printf(&pen, PLAIN, "%s ", text);
    pen_glyph(&pen, PLAIN, GLYPH_PEAK);
    if (!on_left)
        pen_printf(&pen, PLAIN, " %s", text);
    taken.end = pen.x;
    return taken;
}

/* From the last to the first, so that each name knows how much room it has. */
static void draw_events(const struct canvas *canvas, struct pen peak)
{
    const struct profile *profile = canvas->app->session->profile;
    int limit = canvas->cells.x + canvas->cells.width;
    for (size_t i = profile->events.count; i-- > 0;) {
        const struct event *event = &profile->events.items[i];
        int column = column_of(canvas, event->time);
        struct pen pen = pen_for(canvas, column, -1);
        pen_glyph(&pen, INKED(INK_WARNING), GLYPH_EVENT_TICK);
        pen = pen_for(canvas, column, canvas->cells.height);
        if (pen.x >= peak.x && pen.x < peak.end)
            pen.x = peak.end;
        pen.end = pen.x < peak.x && peak.x <= limit ? peak.x - 1 : limit;
        if (pen_room(&pen))
            limit = pen.x - 1;
        pen_glyph(&pen, INKED(INK_WARNING), GLYPH_EVENT);
        if (pen_room(&pen) > 2)
            pen_text(&pen, INKED(INK_WARNING), event->name);
    }
}

static void draw_legend(const struct canvas *canvas)
{
    int top = canvas->cells.height - 1, width = (int)strlen(canvas->overlay.name) + 3;
    /* Upper left is where a chart is most often empty; if it is not, the layers come first. */
    for (int column = 0; column <= width; column++)
        if (layer_at(canvas, sample_of(canvas, column), top, 0) != NO_LAYER)
            return;
    struct pen pen = pen_for(canvas, 1, top);
    pen_glyph(&pen, FAINT, GLYPH_OVERLAY);
    pen_printf(&pen, FAINT, " %s", canvas->overlay.name);
}

/* `width` is that of the cells. */
static void click_chart(struct app *app, size_t width, int x)
{
    struct canvas canvas = {.app = app, .plot = &app->plot, .cells.width = (int)width};
    size_t sample = sample_of(&canvas, x);
    travel_to(app, moment_at_tick(app->plot.chart.ticks[sample == NO_SAMPLE ? 0 : sample]));
}

void plot_draw(struct app *app, struct area area)
{
    struct canvas canvas = {.app = app, .plot = &app->plot, .overlay = find_overlay(app)};
    canvas.cells = (struct area){0, area.y + 1, 0, area.height - 3};
    choose_scale(&canvas);
    int label_width = value_label_width(&canvas) + 1;
    canvas.cells.x = label_width + 2;
    canvas.cells.width = area.width - canvas.cells.x - 1;
    if (canvas.cells.width < 1)
        return;

    for (int column = 0; column < canvas.cells.width; column++)
        draw_column(&canvas, column);
    draw_value_axis(&canvas, label_width);
    draw_time_axis(&canvas);
    draw_events(&canvas, draw_peak(&canvas));
    if (canvas.overlay.name)
        draw_legend(&canvas);
    if (app->state.is_marked)
        draw_moment(&canvas, app->state.mark, GLYPH_DOTTED, GLYPH_MARK);
    draw_moment(&canvas, app->state.at, GLYPH_UPRIGHT, GLYPH_CURSOR);
    for (int row = -2; row <= canvas.cells.height; row++) {
        struct pen pen = pen_for(&canvas, 0, row);
        app_hotspot(app, &pen, click_chart, (size_t)canvas.cells.width);
    }
}
