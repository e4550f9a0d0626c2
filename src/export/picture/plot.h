/* The plots, and the parts that they share: heading, axes, legend and colours. Each part that takes
 * a row of its own goes at the scene's height, and adds to that. */
#ifndef EXPORT_PICTURE_PLOT_H
#define EXPORT_PICTURE_PLOT_H

#include "export/export.h"
#include "export/picture/scene.h"
#include "present/describe.h"

#define PLOT_WIDTH 1100 /* unless a plot sets another */
#define PLOT_MARGIN 24
#define PLOT_FONT_SIZE 12
#define PLOT_CHARACTER_WIDTH 6.5 /* roughly, for layout; the renderer cuts what does not fit */
#define PLOT_LINE_HEIGHT 20

#define COLOR_INK 0x1f2430
#define COLOR_FAINT_INK 0x5c6470
#define COLOR_GRID 0xe3e6ea
#define COLOR_OTHER 0xc3c8d0
#define COLOR_RANGE 0xe6f0fb
#define COLOR_MATCH 0xffd54a

#define PLOT_COLOR_COUNT 12 /* those of plot_color() that are easy to tell apart */

typedef bool plot_drawer(const struct export_request *request, struct scene *scene,
                         struct error *err);
plot_drawer plot_chart, plot_flame, plot_graph, plot_timeline;

/* How many layers or lanes to draw: as many as the user asked for, up to `most`. */
size_t plot_limit(const struct export_request *request, size_t usual, size_t most);

/* No two of the first 200 are the same. */
uint32_t plot_color(size_t index);

/* For the heat of a call graph's box or arrow. */
uint32_t plot_heat_line(double heat);
uint32_t plot_heat_fill(double heat);

/* From `from`, at a share of 0, to `to` at 1. */
uint32_t plot_blend(uint32_t from, uint32_t to, double share);

struct text_style plot_style(uint32_t color, enum alignment alignment, double room);

/* The file's name and the subject, and under them the finding and the query's filters. */
void plot_heading(struct scene *scene, const struct export_request *request,
                  const struct buffer *subject, const struct buffer *finding);

/* The same for a plot that cannot compare two runs. */
void plot_heading_without_base(struct scene *scene, const struct export_request *request,
                               const struct buffer *subject, const struct buffer *finding);

/* A note, if the profile's callers cannot be trusted. */
void plot_callers_warning(struct scene *scene, const struct export_request *request);

/* Maps values to lengths. `unit` is a metric's unit, or a time unit. */
struct axis {
    double low, high;
    const char *unit;
    double start, end; /* where `low` and `high` lie in the scene */
};

double axis_place(const struct axis *axis, double value);

/* The first mark at or above `high`, for an axis from 0. */
double axis_round_up(double high);

/* Grid lines across the area, and their labels under it or to its left. */
void plot_x_axis(struct scene *scene, const struct axis *axis, struct rectangle area,
                 const char *title);
void plot_y_axis(struct scene *scene, const struct axis *axis, struct rectangle area);

/* "CPU time", "time" or "cycles". */
const char *plot_time_title(const struct profile *profile);

/* Small print, in as many lines as it takes. */
void plot_note(struct scene *scene, const char *text);

/* A note on why a query selects nothing. */
bool plot_why_empty(struct scene *scene, const struct export_request *request,
                    const struct query *query, struct error *err);

/* The function to name beside a group that goes by its place; NULL for any other. */
const char *plot_function_beside(const struct group *group);

/* Draws a name, and after it the function if there is one and the style has room for it. */
void plot_name(struct scene *scene, double x, double y, struct text_style style, const char *name,
               const char *function);

struct legend_entry {
    enum shape_kind kind;
    uint32_t color;
    const char *name;
    const char *function;       /* see plot_name() */
    struct label amount, share; /* either may be empty */
};

/* Down the first column, and then the next. */
void plot_legend(struct scene *scene, const struct legend_entry *entries, size_t count,
                 size_t columns);

#endif
