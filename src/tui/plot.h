/* The stacked chart, in block characters. */
#ifndef TUI_PLOT_H
#define TUI_PLOT_H

#include "analysis/footprint.h"
#include "answer/chart.h"
#include "present/chart_rules.h"
#include "tui/pen.h"

struct app;

struct plot {
    struct chart chart; /* has no times if the metric has none, or the query failed */
    struct heap_line heap, base_heap;
    enum ink inks[LAYER_INKS + 1]; /* of the layers */
    double start, end;             /* the stretch of time that it covers */
    bool is_plain;                 /* in one ink, since only the table says what the layers are */
    unsigned version;              /* of the selection, when it was loaded */
};

/* The inks that groups have had, so that each keeps its own as the ranking changes. It starts
 * zeroed, and outlives sessions. */
struct palette {
    struct map ink_of_key;       /* by the key's hash; counted from INK_LAYER */
    uint64_t owners[LAYER_INKS]; /* the hash of the key that had each last */
};

void palette_free(struct palette *palette);

/* Whether the chart has the size of the heap as a line. */
enum heap_switch {
    HEAP_LINE_BY_RULE, /* of chart_rules.h */
    HEAP_LINE_ON,
    HEAP_LINE_OFF,
};

#define NO_LAYER (-1)
#define MIXED_LAYERS (-2) /* several, each too thin to draw */

/* Figures over a profile's time, drawn as a line over the layers. */
struct overlay {
    const char *name; /* NULL when there is none */
    const struct profile *profile;
    const double *times; /* NULL for those of the profile's snapshots */
    const int64_t *values;
    size_t count;
};

/* Loads the current view's chart, unless it is fresh. */
void plot_refresh(struct app *app);
void plot_reset(struct plot *plot);

void plot_switch_heap_line(struct app *app);

/* What stands for a part of the process's size among the layers. */
const struct group *plot_footprint_group(enum footprint_part part);

/* The line over the profile's layers, or over the base's. It is the size of the heap if that is
 * drawn. Otherwise the profile has the base's total. */
struct overlay plot_overlay(struct app *app, bool is_base);

/* Its last value before a time; -1 when it has none. */
int64_t plot_overlay_before(const struct overlay *overlay, double time);
int64_t plot_overlay_highest(const struct overlay *overlay, double start, double end);

enum ink plot_layer_ink(const struct plot *plot, int layer);

/* Whether layers are blocks of colour. Otherwise each has a character of its own. */
bool plot_is_solid(const struct screen *screen);

/* A whole cell of a layer. */
void plot_draw_fill(struct pen *pen, enum ink ink);

/* The ink of a group's layer, and a character that looks like it. */
enum ink plot_ink(const struct plot *plot, const struct group *group);
void plot_draw_swatch(const struct plot *plot, struct pen *pen, const struct group *group);

#endif
