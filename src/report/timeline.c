/* The documents "timeline" and "timings". */
#include "report/report.h"

#include <inttypes.h>
#include <math.h>

#include "answer/timeline.h"
#include "base/units.h"
#include "present/color.h"

static json_t *report_color(uint32_t rgb)
{
    if (rgb == NO_COLOR)
        return json_null();
    return json_sprintf("#%06" PRIx32, rgb);
}

static json_t *report_bars(const struct lane *lane, const uint32_t *palette)
{
    json_t *bars = json_array();
    for (size_t i = 0; i < lane->bar_count; i++) {
        const struct bar *bar = &lane->bars[i];
        bars = report_append(
            bars, json_pack("{sf sf sf sf so sI}", "start", bar->start, "end", bar->end,
                            "whole_start", bar->whole_start, "whole_end", bar->whole_end, "color",
                            report_color(palette[bar->color]), "calls", (json_int_t)bar->calls));
    }
    return bars;
}

/* To three decimals, which drops what noise scaling adds; a whole number is an integer. */
static json_t *report_scaled(double time, double scale)
{
    double value = round(time * scale * 1000) / 1000;
    return value == floor(value) && value < 0x1p63 ? json_integer((json_int_t)value)
                                                   : json_real(value);
}

static json_t *report_lane(const struct lane *lane)
{
    return json_pack("{so so sI sf sf}", "name", report_text(lane->name), "label",
                     report_text(lane->label), "calls", (json_int_t)lane->calls, "longest_start",
                     lane->longest_start, "longest_end", lane->longest_end);
}

json_t *report_timeline(struct session *session, const struct query *query, struct error *err)
{
    struct timeline timeline;
    if (!query_timeline(session->engine, query, &timeline, err))
        return NULL;
    uint32_t *palette = color_palette(session->profile);
    if (!palette) {
        timeline_free(&timeline);
        error_memory(err);
        return NULL;
    }
    json_t *lanes = json_array();
    for (size_t i = 0; i < timeline.count; i++) {
        const struct lane *lane = &timeline.lanes[i];
        json_t *figures =
            json_pack("{sf sf sf sf so}", "total", lane->total, "self", lane->self, "mean",
                      lane->mean, "longest", lane->longest, "bars", report_bars(lane, palette));
        lanes = report_append(lanes, report_merge(report_lane(lane), figures));
    }
    json_t *document = json_pack("{ss sf sf sI so}", "time_unit", session->profile->time_unit,
                                 "start", timeline.start, "end", timeline.end, "available",
                                 (json_int_t)timeline.available, "lanes", lanes);
    document = report_set(document, "rest_total", json_real(timeline.rest_total));
    document = report_set(document, "rest_self", json_real(timeline.rest_self));
    free(palette);
    timeline_free(&timeline);
    return report_done(document, err);
}

/* Seconds become microseconds, as in the log and in the metric `time`. */
json_t *report_timings(struct session *session, const struct query *query, struct error *err)
{
    struct timeline timeline;
    if (!query_timings(session->engine, query, &timeline, err))
        return NULL;
    bool in_seconds = units_quantity(session->profile->time_unit) == QUANTITY_SECONDS;
    double scale = in_seconds ? 1e6 : 1;
    json_t *rows = json_array();
    for (size_t i = 0; i < timeline.count; i++) {
        const struct lane *lane = &timeline.lanes[i];
        json_t *figures =
            json_pack("{so so so so}", "total", report_scaled(lane->total, scale), "self",
                      report_scaled(lane->self, scale), "mean", report_scaled(lane->mean, scale),
                      "longest", report_scaled(lane->longest, scale));
        rows = report_append(rows, report_merge(report_lane(lane), figures));
    }
    json_t *document =
        json_pack("{ss sI so}", "unit", in_seconds ? "microseconds" : session->profile->time_unit,
                  "available", (json_int_t)timeline.available, "rows", rows);
    document = report_set(document, "rest_total", report_scaled(timeline.rest_total, scale));
    document = report_set(document, "rest_self", report_scaled(timeline.rest_self, scale));
    timeline_free(&timeline);
    return report_done(document, err);
}
