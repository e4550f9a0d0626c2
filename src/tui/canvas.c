/* Draws the chart. A cell shows at most two layers: the lower as a block of up to eight eighths,
 * and the upper as the paper behind it. Without colour, each layer has a character instead.
 *
 * In a comparison the base has a chart of its own on the left, with the same layers and scales. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "answer/chart.h"
#include "base/units.h"
#include "tui/app.h"

#define EIGHTHS 8

#define NO_SAMPLE SIZE_MAX
#define TIME_LABEL_SPACING 14

/* The chart of one run, fitted to the screen. */
struct canvas {
    struct app *app;
    const struct plot *plot;
    const struct profile *profile;
    const struct chart *chart;
    double start, end;
    bool is_base;
    bool is_paired; /* the other run is beside it */
    struct area cells;
    struct overlay overlay;
    double row_value; /* what the height of a row is worth */
    int rows_a_label;
};

struct cell {
    int lower, upper; /* layers */
    int split;        /* the eighths that the lower takes; 0 in an empty cell */
};

/* ---- Geometry ---- */

/* Outside the cells for a time outside the chart. */
static int column_of(const struct canvas *canvas, double time)
{
    if (time < canvas->start || time > canvas->end)
        return -1;
    double share =
        canvas->end > canvas->start ? (time - canvas->start) / (canvas->end - canvas->start) : 1;
    return (int)fmin(share * canvas->cells.width, canvas->cells.width - 1);
}

static double time_of_column(const struct canvas *canvas, double column)
{
    return canvas->start + (canvas->end - canvas->start) * column / canvas->cells.width;
}

/* The highest sample in a column, so that no spike is lost; failing that, the one before it. */
static size_t sample_of(const struct canvas *canvas, int column)
{
    const struct chart *chart = canvas->chart;
    size_t sample = NO_SAMPLE;
    bool inside = false;
    if (time_of_column(canvas, column) > canvas->profile->duration)
        return NO_SAMPLE; /* the other run went on for longer */
    for (size_t i = 0; i < chart->count && chart->times[i] <= canvas->end; i++) {
        int at = column_of(canvas, chart->times[i]);
        if (at > column)
            break;
        if (!inside || chart->totals[i] > chart->totals[sample])
            sample = i;
        inside = at == column;
    }
    return sample;
}

/* The value that the top of the chart must reach. */
static double highest_value(const struct canvas *canvas)
{
    const struct chart *chart = canvas->chart;
    int height = canvas->cells.height;
    if (chart->count == 0)
        return 1;
    double highest = fmax(1, (double)chart->totals[chart->peak]);
    if (chart->metric->kind == METRIC_LEVEL)
        highest *= height / (height - 1.0); /* a row for the peak's label */
    return fmax(highest,
                (double)plot_overlay_highest(&canvas->overlay, canvas->start, canvas->end));
}

/* Round labels fall on whole rows. Of the spacings that allow that, it takes the tallest chart. */
static void choose_scale(struct canvas *canvas, double highest)
{
    int height = canvas->cells.height;
    canvas->row_value = INFINITY;
    canvas->rows_a_label = 2;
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
    const struct chart *chart = canvas->chart;
    /* The lowest eighth shows anything at all, so that little is not taken for nothing. */
    double height = row || eighth ? (row + (eighth + 0.5) / EIGHTHS) * canvas->row_value : 0;
    for (size_t i = 0; sample != NO_SAMPLE && i < chart->layer_count; i++) {
        height -= (double)chart->layers[i].values[sample];
        if (height < 0)
            return (int)i;
    }
    return NO_LAYER;
}

/* The layer that has most of a run of eighths. Adds their number to `score`. With less than half of
 * them it does not stand for them all, or a thin band would look several times its size. */
static int main_layer(const int *layers, int count, int *score)
{
    int best = NO_LAYER, most = 0;
    for (int i = 0, run = 0; i < count; i++) {
        run = i && layers[i] == layers[i - 1] ? run + 1 : 1;
        if (run > most) {
            most = run;
            best = layers[i];
        }
    }
    *score += most;
    return 2 * most < count ? MIXED_LAYERS : best;
}

/* The two layers that get most eighths right. The top of the stack is always where it belongs. */
static struct cell fit_cell(const struct canvas *canvas, size_t sample, int row)
{
    int layers[EIGHTHS], filled = 0, best_score = 0;
    for (int i = 0; i < EIGHTHS; i++) {
        layers[i] = layer_at(canvas, sample, row, i);
        filled += layers[i] != NO_LAYER;
    }
    struct cell best = {main_layer(layers, filled, &best_score), NO_LAYER, filled};
    for (int split = 1; filled == EIGHTHS && split < EIGHTHS; split++) {
        int score = 0, lower = main_layer(layers, split, &score);
        int upper = main_layer(layers + split, EIGHTHS - split, &score);
        if (score > best_score) {
            best_score = score;
            best = (struct cell){lower, upper, split};
        }
    }
    return best;
}

static void draw_cell(const struct canvas *canvas, struct pen pen, struct cell cell)
{
    struct style style = {.ink = plot_layer_ink(canvas->plot, cell.lower),
                          .paper = plot_layer_ink(canvas->plot, cell.upper)};
    if (cell.split < EIGHTHS && plot_is_solid(pen.screen))
        pen_character(&pen, style, LOWEST_BLOCK + cell.split - 1);
    else if (cell.split >= EIGHTHS / 2)
        plot_draw_fill(&pen, style.ink);
    else if (cell.upper != NO_LAYER)
        plot_draw_fill(&pen, style.paper);
    else
        pen_character(&pen, style, '_');
}

/* The style of something drawn across a cell, which keeps the layer's colour behind it. */
static struct style over_cell(const struct canvas *canvas, size_t sample, int row, enum ink ink)
{
    int layer = layer_at(canvas, sample, row, EIGHTHS / 2);
    if (layer == NO_LAYER || !plot_is_solid(canvas->app->screen))
        return INKED(ink);
    return (struct style){.ink = INK_BLACK, .paper = plot_layer_ink(canvas->plot, layer)};
}

static void draw_column(const struct canvas *canvas, int column)
{
    size_t sample = sample_of(canvas, column);
    double until = time_of_column(canvas, column + 1.001);
    double overlay_row =
        floor((double)plot_overlay_before(&canvas->overlay, until) / canvas->row_value);
    if (canvas->overlay.name && time_of_column(canvas, column) > canvas->overlay.profile->duration)
        overlay_row = -1;
    for (int row = 0; row < canvas->cells.height; row++) {
        struct pen pen = pen_for(canvas, column, row);
        struct cell cell = fit_cell(canvas, sample, row);
        if (cell.split)
            draw_cell(canvas, pen, cell);
        /* The heap lies just above the layers, whose edge matters more. A base may cross them. */
        bool is_within = cell.split == EIGHTHS || cell.upper != NO_LAYER;
        bool crosses = is_within && !canvas->plot->heap.is_drawn;
        if (row == overlay_row && (!cell.split || crosses))
            pen_glyph(&pen, over_cell(canvas, sample, row, INK_FAINT), GLYPH_OVERLAY);
    }
}

static void draw_moment(const struct canvas *canvas, struct moment moment, enum glyph line,
                        enum glyph foot)
{
    double time = moment_time(canvas->app, moment);
    if (canvas->is_base && (moment.kind == MOMENT_END || time > canvas->profile->duration))
        time = canvas->profile->duration;
    int column = column_of(canvas, time);
    size_t sample = sample_of(canvas, column);
    for (int row = 0; row < canvas->cells.height; row++) {
        struct pen pen = pen_for(canvas, column, row);
        pen_glyph(&pen, over_cell(canvas, sample, row, INK_DEFAULT), line);
    }
    struct pen pen = pen_for(canvas, column, -1);
    pen_glyph(&pen, BOLD, foot);
}

/* ---- Axes and labels ---- */

/* "2.5 MB" for "2.50 MB": the numbers on an axis are round. */
static struct label trimmed(struct label label)
{
    char *point = strchr(label.text, '.');
    if (point) {
        char *end = point + 1 + strspn(point + 1, "0123456789"), *cut = end;
        while (cut[-1] == '0')
            cut--;
        memmove(cut - 1 == point ? point : cut, end, strlen(end) + 1);
    }
    return label;
}

static struct label value_label(const struct canvas *canvas, int rows)
{
    double value = fmin(round(rows * canvas->row_value), 0x1p62);
    return trimmed(units_amount((int64_t)value, canvas->chart->metric->unit));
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
    struct area axis = {canvas->cells.x - label_width - 2, canvas->cells.y, label_width + 2,
                        canvas->cells.height + 1};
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
    int width = canvas->cells.width, free_from = 0;
    for (struct pen pen = pen_for(canvas, 0, -1); pen_room(&pen);)
        pen_glyph(&pen, FAINT, GLYPH_LEVEL);
    if (canvas->end <= canvas->start)
        return;
    double step =
        units_round_step((canvas->end - canvas->start) * TIME_LABEL_SPACING / 1.5 / width);
    struct label previous = {0};
    for (int i = 0; i < width; i++) {
        double time = (ceil(canvas->start / step) + i) * step;
        struct label label = trimmed(units_time(time, canvas->profile->time_unit));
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

/* Returns the first column that it takes of the top row, or the width if it takes none. */
static int draw_peak(const struct canvas *canvas)
{
    const struct chart *chart = canvas->chart;
    if (chart->count == 0)
        return canvas->cells.width;
    int64_t peak = chart->totals[chart->peak];
    int column = column_of(canvas, fmax(chart->times[chart->peak], canvas->start));
    if (chart->metric->kind != METRIC_LEVEL || column < 0 || peak <= 0)
        return canvas->cells.width;
    char text[64];
    int length =
        snprintf(text, sizeof text, " %s %s ", canvas->app->state.is_zoomed ? "max" : "peak",
                 units_amount(peak, chart->metric->unit).text);
    int row = (int)fmin(ceil((double)peak / canvas->row_value), canvas->cells.height - 1);
    struct pen pen = pen_for(canvas, column, row);
    pen_glyph(&pen, PLAIN, GLYPH_PEAK);
    if (pen_room(&pen) < length) {
        column = column > length ? column - length : 0;
        pen = pen_for(canvas, column, row);
    }
    pen_text(&pen, PLAIN, text);
    return row == canvas->cells.height - 1 ? column : canvas->cells.width;
}

/* From the last to the first, so that each name knows how much room it has. */
static void draw_events(const struct canvas *canvas)
{
    const struct profile *profile = canvas->profile;
    int limit = canvas->cells.x + canvas->cells.width + 1;
    for (size_t i = profile->events.count; i-- > 0;) {
        const struct event *event = &profile->events.items[i];
        int column = column_of(canvas, event->time);
        if (column < 0)
            continue;
        struct pen pen = pen_for(canvas, column, -1);
        pen_glyph(&pen, INKED(INK_WARNING), GLYPH_EVENT_TICK);
        if (canvas->is_paired)
            continue; /* the title has that row */
        pen = pen_for(canvas, column, canvas->cells.height);
        pen.end = limit;
        limit = pen.x;
        pen_glyph(&pen, INKED(INK_WARNING), GLYPH_EVENT);
        pen_take_end(&pen, 1);
        if (pen_room(&pen) > 2)
            pen_text(&pen, INKED(INK_WARNING), event->name);
    }
}

/* Names the line over the layers, or says how far the heap goes if its line is left out. */
static void draw_legend(const struct canvas *canvas, int room)
{
    const struct heap_line *heap = &canvas->plot->heap;
    char text[80];
    if (canvas->overlay.name)
        snprintf(text, sizeof text, " %s", canvas->overlay.name);
    else if (heap->counter && !canvas->is_paired)
        snprintf(text, sizeof text, "the heap reaches %s",
                 units_amount(heap->peak, heap->counter->unit).text);
    else
        return;

    if ((int)strlen(text) + 2 > room)
        return;

    /* Upper left is where a chart is most often empty; if it is not, the layers come first. */
    int top = canvas->cells.height - 1;
    for (int column = 0; column <= (int)strlen(text) + 2; column++)
        if (layer_at(canvas, sample_of(canvas, column), top, 0) != NO_LAYER)
            return;
    struct pen pen = pen_for(canvas, 1, top);
    if (canvas->overlay.name)
        pen_glyph(&pen, FAINT, GLYPH_OVERLAY);
    pen_text(&pen, FAINT, text);
}

static void draw_title(const struct canvas *canvas)
{
    const struct session *session = canvas->app->session;
    struct pen pen = pen_for(canvas, 0, canvas->cells.height);
    pen_text(&pen, BOLD, canvas->is_base ? "Base " : "New ");
    pen_name(&pen, PLAIN, canvas->is_base ? session->base_name : session->name);
}

/* It has no cells yet. */
static struct canvas make_canvas(struct app *app, bool is_base, bool is_paired)
{
    const struct plot *plot = &app->plot;
    struct canvas canvas = {
        .app = app,
        .plot = plot,
        .profile = is_base ? app->session->base : app->session->profile,
        .chart = is_base ? plot->chart.base : &plot->chart,
        .start = plot->start,
        .end = plot->end,
        .is_base = is_base,
        .is_paired = is_paired,
        .overlay = plot_overlay(app, is_base),
    };
    if (plot->chart.base && !app->state.is_zoomed) {
        canvas.start = fmin(canvas.start, chart_axis_start(app->session->base));
        canvas.end = fmax(canvas.end, app->session->base->duration);
    }
    return canvas;
}

/* `width` is that of the cells. The runs share their axis, so a click on either means one time. */
static void click_chart(struct app *app, size_t width, int x)
{
    struct canvas canvas = make_canvas(app, false, false);
    canvas.cells.width = (int)width;
    size_t sample = sample_of(&canvas, x);
    if (time_of_column(&canvas, x) > canvas.profile->duration)
        time_go_to(app, (struct moment){.kind = MOMENT_END});
    else
        time_go_to(app, moment_at_tick(app, canvas.chart->ticks[sample == NO_SAMPLE ? 0 : sample]));
}

static void draw_run(const struct canvas *canvas, int label_width, int top_rows)
{
    struct app *app = canvas->app;
    for (int column = 0; column < canvas->cells.width; column++)
        draw_column(canvas, column);
    draw_value_axis(canvas, label_width);
    draw_time_axis(canvas);
    draw_events(canvas);
    if (canvas->is_paired)
        draw_title(canvas);
    if (app->state.is_marked)
        draw_moment(canvas, app->state.mark, GLYPH_DOTTED, GLYPH_MARK);
    draw_moment(canvas, app->state.at, GLYPH_UPRIGHT, GLYPH_CURSOR);
    draw_legend(canvas, draw_peak(canvas));
    for (int row = -2; row < canvas->cells.height + top_rows; row++) {
        struct pen pen = pen_for(canvas, 0, row);
        app_hotspot(app, &pen, click_chart, (size_t)canvas->cells.width);
    }
}

void canvas_draw(struct app *app, struct area area)
{
    bool is_paired = app->plot.chart.base && area.width >= 2 * CANVAS_LEAST_WIDTH;
    int count = is_paired ? 2 : 1;
    int top_rows = is_paired || app->session->profile->events.count > 0;
    struct canvas canvases[2];
    double highest = 1;
    for (int i = 0; i < count; i++) {
        canvases[i] = make_canvas(app, is_paired && i == 0, is_paired);
        canvases[i].cells = (struct area){0, area.y + top_rows, 0, area.height - top_rows - 2};
        highest = fmax(highest, highest_value(&canvases[i]));
    }

    int width = area.width / count;
    for (int i = 0; i < count; i++) {
        struct canvas *canvas = &canvases[i];
        choose_scale(canvas, highest);
        int label_width = value_label_width(canvas) + 1;
        canvas->cells.x = i * width + label_width + 2;
        canvas->cells.width = width - label_width - 3;
        if (canvas->cells.width > 0)
            draw_run(canvas, label_width, top_rows);
    }
}
