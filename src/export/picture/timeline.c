/* The timeline: a lane for each function, a bar for each call, and the lane's figures beside it. */
#include <math.h>
#include <string.h>

#include "answer/timeline.h"
#include "answer/total.h"
#include "export/picture/plot.h"
#include "present/color.h"
#include "present/inlined_words.h"

#define DEFAULT_LANES 60
#define LANE_LIMIT 700
#define LANE_HEIGHT 22
#define BAR_HEIGHT 13
#define NARROWEST_BAR 1.25
#define CUT_WIDTH 5
#define AREA_WIDTH 600
#define LABEL_LIMIT 60 /* characters */
#define COLUMN_WIDTH 72
#define COLOR_STRIPE 0xf4f5f7

static const char *const column_titles[] = {"calls", "total", "self", "mean", "longest"};

static void draw_column(struct scene *scene, size_t column, double y, uint32_t color,
                        const char *text)
{
    size_t columns_after = COUNT_OF(column_titles) - 1 - column;
    double right = scene->width - PLOT_MARGIN - (double)columns_after * COLUMN_WIDTH;
    struct text_style style = plot_style(color, ALIGN_RIGHT, 0);
    style.size--;
    scene_text(scene, right - 4, y, style, text);
}

/* A point at the edge of the stretch, for a call that goes on past it. */
static void draw_cut(struct scene *scene, double x, double width, double y)
{
    scene_shape(scene, SHAPE_AREA, COLOR_INK);
    scene_point(scene, x, y - BAR_HEIGHT / 2.0);
    scene_point(scene, x + width, y);
    scene_point(scene, x, y + BAR_HEIGHT / 2.0);
}

/* A darker rim keeps a pale bar visible, and parts it from the next. */
static void draw_bar(struct scene *scene, const struct axis *axis, const struct bar *bar,
                     uint32_t color, double y)
{
    if (color == NO_COLOR)
        color = plot_color(0);
    double left = axis_place(axis, bar->start);
    double right = fmax(axis_place(axis, bar->end), left + NARROWEST_BAR);
    struct rectangle rim = {left, y - BAR_HEIGHT / 2.0, right, y + BAR_HEIGHT / 2.0};
    scene_rectangle(scene, rim, plot_blend(color, 0, .3));
    scene_rectangle(scene, (struct rectangle){left + .4, rim.top + .4, right - .4, rim.bottom - .4},
                    color);
    if (bar->whole_start < bar->start)
        draw_cut(scene, axis->start, -CUT_WIDTH, y);
    if (bar->whole_end > bar->end)
        draw_cut(scene, axis->end, CUT_WIDTH, y);
}

static void draw_lane(struct scene *scene, const struct axis *axis, const struct lane *lane,
                      const uint32_t *palette, double y)
{
    struct text_style style = plot_style(COLOR_INK, ALIGN_LEFT, axis->start - PLOT_MARGIN - 12);
    style.keeps_end = true;
    scene_text(scene, PLOT_MARGIN + 4, y, style, lane->label);
    for (size_t i = 0; i < lane->bar_count; i++)
        draw_bar(scene, axis, &lane->bars[i], palette[lane->bars[i].color], y);

    const double times[] = {lane->total, lane->self, lane->mean, lane->longest};
    draw_column(scene, 0, y, COLOR_INK, units_amount(lane->calls, "calls").text);
    for (size_t i = 0; i < COUNT_OF(times); i++)
        draw_column(scene, i + 1, y, COLOR_INK, units_time(times[i], axis->unit).text);
}

static void draw_heading(struct scene *scene, const struct export_request *request,
                         const struct timeline *timeline)
{
    const struct profile *profile = request->session->profile;
    int64_t calls = 0;
    for (size_t i = 0; i < timeline->count; i++)
        calls += timeline->lanes[i].calls;

    struct buffer subject = {0}, finding = {0};
    buffer_puts(&subject, "timeline");
    buffer_printf(&finding, "%s call%s of %zu function%s", units_amount(calls, "calls").text,
                  calls == 1 ? "" : "s", timeline->count, timeline->count == 1 ? "" : "s");
    const struct query *query = request->query;
    if (timeline->available > timeline->count)
        buffer_printf(&finding,
                      query->sort == SORT_LONGEST ? " (those with the longest calls of %zu)"
                                                  : " (the busiest of %zu)",
                      timeline->available);
    if (query->search)
        buffer_printf(&finding, " found by \"%s\"", query->search);
    buffer_printf(&finding, ", from %s to %s", describe_time(profile, timeline->start).text,
                  describe_time(profile, timeline->end).text);
    plot_heading_without_base(scene, request, &subject, &finding);
    buffer_free(&subject);
    buffer_free(&finding);
}

static void draw_lanes(struct scene *scene, const struct profile *profile,
                       const struct timeline *timeline, const struct summary *selected, double left)
{
    double top = scene->height + PLOT_LINE_HEIGHT;
    for (size_t i = 0; i < COUNT_OF(column_titles); i++)
        draw_column(scene, i, top - PLOT_LINE_HEIGHT / 2.0, COLOR_FAINT_INK, column_titles[i]);
    for (size_t i = 0; i < timeline->count; i += 2) {
        double y = top + (double)i * LANE_HEIGHT;
        scene_rectangle(
            scene, (struct rectangle){PLOT_MARGIN, y, scene->width - PLOT_MARGIN, y + LANE_HEIGHT},
            COLOR_STRIPE);
    }

    struct rectangle area = {left, top, left + AREA_WIDTH,
                             top + (double)timeline->count * LANE_HEIGHT};
    struct axis axis = {timeline->start, timeline->end, profile->time_unit, area.left, area.right};
    if (selected->is_range) {
        struct rectangle range = area;
        range.left = axis_place(&axis, selected->from_time);
        range.right = axis_place(&axis, selected->time);
        scene_rectangle(scene, range, COLOR_RANGE);
    }
    plot_x_axis(scene, &axis, area, plot_time_title(profile));
    uint32_t *palette = color_palette(profile);
    if (!palette) {
        scene->failed = true;
        return;
    }
    for (size_t i = 0; i < timeline->count; i++)
        draw_lane(scene, &axis, &timeline->lanes[i], palette, top + ((double)i + .5) * LANE_HEIGHT);
    free(palette);
}

static bool has_cut_call(const struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->count; i++) {
        const struct lane *lane = &timeline->lanes[i];
        for (const struct bar *bar = lane->bars; bar < lane->bars + lane->bar_count; bar++)
            if (bar->whole_start < bar->start || bar->whole_end > bar->end)
                return true;
    }
    return false;
}

static void note_omissions(struct scene *scene, const struct profile *profile,
                           const struct timeline *timeline)
{
    if (has_cut_call(timeline))
        plot_note(scene, "A pointed bar goes on outside this stretch. Total and self count only "
                         "what lies inside it, and mean and longest are of whole calls.");
    size_t omitted = timeline->available - timeline->count;
    if (omitted == 0)
        return;
    struct sentence note = {""};
    sentence_append(&note, "Left out: %zu function%s, with a self of %s.", omitted,
                    omitted == 1 ? "" : "s", describe_time(profile, timeline->rest_self).text);
    plot_note(scene, note.text);
}

static double label_room(const struct timeline *timeline)
{
    double longest = 0;
    for (size_t i = 0; i < timeline->count; i++)
        longest = fmax(longest, (double)strnlen(timeline->lanes[i].label, LABEL_LIMIT));
    return ceil(longest * PLOT_CHARACTER_WIDTH) + 2 * PLOT_MARGIN;
}

bool plot_timeline(const struct export_request *request, struct scene *scene, struct error *err)
{
    struct query query = export_query_of_stretch(request);
    query.limit = plot_limit(request, DEFAULT_LANES, LANE_LIMIT);
    query.points = 2 * AREA_WIDTH;
    struct summary selected = {0};
    bool marks_range = request->zoom.given && query_is_range(request->query);
    if (marks_range && !query_summary(request->session->engine, request->query, &selected, err))
        return false;
    struct timeline timeline;
    if (!query_timeline(request->session->engine, &query, &timeline, err))
        return false;
    size_t columns = COUNT_OF(column_titles);
    double left = PLOT_MARGIN + label_room(&timeline);
    scene->width = left + AREA_WIDTH + (double)columns * COLUMN_WIDTH + PLOT_MARGIN;
    draw_heading(scene, request, &timeline);
    draw_lanes(scene, request->session->profile, &timeline, &selected, left);
    note_omissions(scene, request->session->profile, &timeline);
    struct sentence reason = {""};
    bool ok = timeline.count > 0 ||
              describe_inlined_query(request->session->engine, &query, &reason, err);
    plot_note(scene, reason.text);
    timeline_free(&timeline);
    return ok;
}
