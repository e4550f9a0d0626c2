/* The stacked chart, in block characters. */
#ifndef TUI_PLOT_H
#define TUI_PLOT_H

#include "query/engine.h"
#include "tui/pen.h"

struct app;

struct plot {
    struct chart chart; /* has no times if the metric has none, or the query failed */
    double start, end;  /* the stretch of time that it covers */
    unsigned version;   /* of the selection, when it was loaded */
};

/* Loads the current view's chart, unless it is fresh. */
void plot_refresh(struct app *app);
void plot_reset(struct plot *plot);

/* It needs at least PLOT_LEAST_HEIGHT lines and PLOT_LEAST_WIDTH columns. */
#define PLOT_LEAST_HEIGHT 5
#define PLOT_LEAST_WIDTH 30
void plot_draw(struct app *app, struct area area);

/* The ink of a group's layer, and a character that looks like it. */
enum ink plot_ink(const struct plot *plot, const struct group *group);
void plot_draw_swatch(const struct plot *plot, struct pen *pen, const struct group *group);

#endif
