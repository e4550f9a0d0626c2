/* One run's part of a chart: its axes, layers, heap, events and the mark of what is selected. */
#ifndef EXPORT_PICTURE_CHART_PANEL_H
#define EXPORT_PICTURE_CHART_PANEL_H

#include "export/picture/plot.h"
#include "present/chart_rules.h"

struct chart_panel {
    const struct profile *profile;
    const struct chart *chart; /* it may have times on both sides of the axis, or none */
    struct heap_line heap;
    struct axis time, value; /* drawing sets where `value` lies */
    bool is_range;
    double from, to; /* what is selected: the moment `to`, or a range */
};

uint32_t chart_layer_color(const struct chart *chart, size_t layer);

/* The highest value that is drawn. It needs the time axis. */
double chart_panel_highest(const struct chart_panel *panel);

/* Whether any of what is selected lies on the time axis. */
bool chart_panel_marks(const struct chart_panel *panel);

/* `height` is that of the area between the axes. */
void chart_panel_draw(struct scene *scene, struct chart_panel *panel, double height);

#endif
