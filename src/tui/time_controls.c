/* Moving through time: the moment, the mark and the chart's zoom. */
#include <math.h>

#include "answer/chart.h"
#include "answer/total.h"
#include "base/units.h"
#include "present/chart_rules.h"
#include "tui/app.h"

#define LEAP 0.1 /* of the chart's width */
#define STRETCH_MARGIN 0.25
#define LEAST_ZOOMED_TICKS 4

static const struct moment the_end = {.kind = MOMENT_END};

static const struct profile *profile_of(const struct app *app)
{
    return app->session->profile;
}

/* Shows a stretch of this width that starts as near `start` as the profile allows. */
static void set_zoom(struct app *app, double start, double width)
{
    struct state *state = &app->state;
    double origin = chart_axis_start(profile_of(app)), end = profile_of(app)->duration;
    state->is_zoomed = width < (end - origin) * 0.99; /* halving and doubling may round */
    state->zoom_start = fmax(origin, fmin(start, end - width));
    state->zoom_end = state->zoom_start + width;
    state->version++;
    app->plot.version = 0;
}

void time_go_to(struct app *app, struct moment moment)
{
    struct state *state = &app->state;
    state_move(state, moment);
    double time = moment_time(app, moment);
    double width = state->zoom_end - state->zoom_start;
    if (state->is_zoomed && (time < state->zoom_start || time > state->zoom_end))
        set_zoom(app, time - width / 2, width);
}

static bool starts_at_peak(const struct app *app)
{
    return app_metric(app)->kind == METRIC_LEVEL && !app->session->base;
}

/* A peak moves with the metric and the filters. The moment must not, so it is held by its time. */
static bool hold(struct app *app, struct query query, struct moment *moment, struct error *err)
{
    struct summary summary;
    query.at = *moment;
    query.from = query.to = (struct moment){.kind = MOMENT_DEFAULT};
    if (!query_summary(app->session->engine, &query, &summary, err))
        return false;
    if (moment->kind == MOMENT_DEFAULT && !starts_at_peak(app))
        *moment = the_end;
    else if (moment->kind == MOMENT_TIME)
        *moment = moment_at_time(app, moment->time);
    else if (moment->kind != MOMENT_END)
        *moment = moment_at_tick(app, summary.tick);
    return true;
}

bool time_start_from_query(struct app *app, const struct query *query, struct error *err)
{
    struct state *state = &app->state;
    if (!query_check_viewable(query, app_metric(app), err))
        return false;
    struct summary summary;
    if (!query_summary(app->session->engine, query, &summary, err))
        return false;
    state->is_marked = summary.is_range;
    state->mark = moment_at_tick(app, summary.from_tick);
    if (query->from.kind == MOMENT_TIME)
        state->mark = moment_at_time(app, query->from.time);
    state->at = query->at;
    if (summary.is_range && query->to.kind != MOMENT_DEFAULT)
        state->at = query->to;
    else if (summary.is_range && query->at.kind == MOMENT_DEFAULT)
        state->at = the_end;
    state->is_at_peak =
        state->at.kind == MOMENT_PEAK || (state->at.kind == MOMENT_DEFAULT && starts_at_peak(app));
    return hold(app, *query, &state->at, err);
}

/* The last tick is "the end", which follows a file as it grows and means a base's own end. */
void time_go_to_tick(struct app *app, int64_t tick)
{
    time_go_to(app,
               tick >= moment_tick(the_end, profile_of(app)) ? the_end : moment_at_tick(app, tick));
}

static void go_to_time(struct app *app, double time)
{
    time_go_to_tick(app, tick_at_time(app, time));
}

void time_show_stretch(struct app *app, double start, double end)
{
    double margin = (end - start) * STRETCH_MARGIN;
    if (margin > 0)
        set_zoom(app, start - margin, end - start + 2 * margin);
    go_to_time(app, end);
}

/* To the chart's next time in a direction that is at least `distance` away, or else its last. */
static void step(struct app *app, int direction, double distance)
{
    const struct profile *profile = profile_of(app);
    const struct chart *chart = &app->plot.chart;
    int64_t now = moment_tick(app->state.at, profile), target = now;
    double time = moment_time(app, app->state.at);
    for (size_t n = 0; n < chart->count; n++) {
        size_t i = direction > 0 ? n : chart->count - 1 - n;
        if ((chart->ticks[i] - now) * direction <= 0)
            continue;
        target = chart->ticks[i];
        if (fabs(chart->times[i] - time) >= distance)
            break;
    }
    if (target == now && app->state.is_zoomed && now + direction >= 0)
        target += direction; /* off the edge, which moves the chart */
    if (target != now)
        time_go_to_tick(app, target);
}

static bool find_peak(struct app *app, struct moment *peak, struct error *err)
{
    plot_refresh(app);
    const struct chart *chart = &app->plot.chart;
    if (chart->count && chart->metric->kind == METRIC_LEVEL) {
        *peak = moment_at_tick(app, chart->ticks[chart->peak]);
        return true;
    }
    *peak = (struct moment){.kind = MOMENT_PEAK};
    return hold(app, view_query(app_view(app)), peak, err);
}

static void go_to_peak(struct app *app)
{
    struct moment peak;
    struct error err;
    if (!app_check(app, find_peak(app, &peak, &err), &err))
        return;
    time_go_to(app, peak);
    app->state.is_at_peak = true;
}

void time_before_growth(struct app *app)
{
    struct state *state = &app->state;
    const struct profile *profile = profile_of(app);
    if (state->mark.kind == MOMENT_END)
        state->mark = moment_at_tick(app, moment_tick(the_end, profile));
    if (!state->is_at_peak)
        return;
    /* After another filter or metric was chosen, the moment may be just a moment. */
    struct moment peak;
    struct error ignored;
    state->is_at_peak = find_peak(app, &peak, &ignored) &&
                        moment_tick(peak, profile) == moment_tick(state->at, profile);
}

void time_after_growth(struct app *app)
{
    struct state *state = &app->state;
    state->mark = moment_carry_over(app, state->mark);
    state->at = moment_carry_over(app, state->at);
    if (state->is_at_peak)
        go_to_peak(app);
}

void time_start_new_run(struct app *app)
{
    struct state *state = &app->state;
    bool was_at_end = state->at.kind == MOMENT_END;
    state->is_marked = false;
    state->is_zoomed = false;
    state->mark = (struct moment){.kind = MOMENT_START};
    state_move(state, the_end);
    if (!was_at_end && starts_at_peak(app))
        go_to_peak(app);
}

/* An event before the first tick leads to that tick, since before it there is nothing to see. */
static void go_to_event(struct app *app, int direction)
{
    const struct profile *profile = profile_of(app);
    int64_t now = moment_tick(app->state.at, profile);
    for (size_t n = 0; n < profile->events.count; n++) {
        const struct event *event =
            &profile->events.items[direction > 0 ? n : profile->events.count - 1 - n];
        int64_t tick = tick_at_time(app, event->time);
        tick = tick < 0 ? 0 : tick;
        if ((tick - now) * direction > 0) {
            time_go_to_tick(app, tick);
            app_say(app, "Event at %s: %s", units_time(event->time, profile->time_unit).text,
                    event->name);
            return;
        }
    }
    app_say(app, "No %s event", direction > 0 ? "later" : "earlier");
}

static void time_typed(struct app *app, enum prompt_event event, const char *text)
{
    if (event != PROMPT_ACCEPTED || !*text)
        return;
    const char *time_unit = profile_of(app)->time_unit;
    double time;
    enum axis_unit unit;
    struct error err;
    if (!units_parse_instant(text, &time, &unit)) {
        error_format(&err, ERROR_FAILURE, "'%s' is not a time, such as %s", text,
                     units_are_seconds(time_unit) ? "2.5 or 300ms" : "5000 or 1.5M");
        prompt_refuse(&app->prompt, &err);
    } else if (!query_check_axis(unit, time_unit, &err)) {
        prompt_refuse(&app->prompt, &err);
    } else if (app->session->base) {
        time_go_to(app, moment_at_time(app, time));
    } else {
        go_to_time(app, time);
    }
}

static void toggle_mark(struct app *app)
{
    struct state *state = &app->state;
    state->is_marked = !state->is_marked;
    state->mark = state->at;
    state->version++;
    if (state->is_marked)
        app_say(app, "Marked. Move in time to see the change; m drops the mark");
}

static void zoom(struct app *app, double factor)
{
    const struct profile *profile = profile_of(app);
    double start = app->plot.start, end = app->plot.end, width = (end - start) * factor;
    int64_t ticks = tick_at_time(app, end) - tick_at_time(app, start);
    if (factor < 1 && (ticks < 2 * LEAST_ZOOMED_TICKS || width < profile->duration * 1e-9))
        app_say(app, "The profile has no finer detail");
    else
        set_zoom(app, moment_time(app, app->state.at) - width / 2, width);
}

static void carry_out(struct app *app, enum request request)
{
    switch (request) {
    case REQUEST_EARLIER:
    case REQUEST_LATER:
        step(app, request == REQUEST_LATER ? 1 : -1, 0);
        break;
    case REQUEST_MUCH_EARLIER:
    case REQUEST_MUCH_LATER:
        step(app, request == REQUEST_MUCH_LATER ? 1 : -1, (app->plot.end - app->plot.start) * LEAP);
        break;
    case REQUEST_START:
        time_go_to_tick(app, profile_of(app)->snapshots.items[0].tick);
        break;
    case REQUEST_PEAK:
        go_to_peak(app);
        break;
    case REQUEST_END:
        time_go_to(app, the_end);
        break;
    case REQUEST_PREVIOUS_EVENT:
    case REQUEST_NEXT_EVENT:
        go_to_event(app, request == REQUEST_NEXT_EVENT ? 1 : -1);
        break;
    case REQUEST_GO_TO_TIME:
        prompt_open(&app->prompt, "Go to time: ", "", time_typed);
        break;
    case REQUEST_MARK:
        toggle_mark(app);
        break;
    default:
        zoom(app, request == REQUEST_ZOOM_IN ? 0.5 : 2);
    }
}

bool time_controls_handle(struct app *app, enum request request)
{
    if (request < REQUEST_EARLIER || request > REQUEST_ZOOM_OUT)
        return false;
    if (!(app_view(app)->type->flags & VIEW_TIMED)) {
        app_say(app, "This view does not move through time");
    } else if (app_metric(app)->kind == METRIC_WHOLE_RUN) {
        app_say(app, "%s covers the whole run, and has no moments", app->state.metric);
    } else if (!profile_of(app)->snapshots.count) {
        app_say(app, "The profile has no snapshots");
    } else {
        plot_refresh(app);
        carry_out(app, request);
    }
    return true;
}
