#include "tui/detours.h"

#include <string.h>

#include "tui/app.h"

struct detour detour_begin(struct app *app)
{
    struct state *state = &app->state;
    struct error ignored; /* the metric then stays as it is */
    return (struct detour){
        .from = app_view(app),
        .filter_count = state->filters.count,
        .metric = state_keep(state, state->metric, &ignored),
        .at = state->at,
        .mark = state->mark,
        .is_at_peak = state->is_at_peak,
        .is_marked = state->is_marked,
        .is_zoomed = state->is_zoomed,
        .zoom_start = state->zoom_start,
        .zoom_end = state->zoom_end,
    };
}

static bool has_moved(const struct state *state, const struct detour *detour)
{
    if (state->at.kind != detour->at.kind || state->at.index != detour->at.index)
        return true;
    if (state->is_marked != detour->is_marked || state->is_zoomed != detour->is_zoomed)
        return true;
    return state->zoom_start != detour->zoom_start || state->zoom_end != detour->zoom_end;
}

void detour_end(struct app *app, struct detour detour)
{
    const struct state *state = &app->state;
    detour.to = app_view(app);
    detour.path_length = detour.to->path.count;
    detour.moves_in_time = has_moved(state, &detour);
    if (detour.metric && strcmp(detour.metric, state->metric) == 0)
        detour.metric = NULL;
    if (state->filters.count > detour.filter_count)
        detour.filter = state->filters.items[state->filters.count - 1];

    bool has_closed_view = !app_is_open(app, detour.from);
    if (!detour.moves_in_time && !detour.metric && !detour.filter.name && !has_closed_view)
        return;
    if (!array_push(&app->detours, detour))
        app_say_out_of_memory(app);
}

/* The user may have dropped it meanwhile. */
static void drop_filter(struct app *app, struct filter filter)
{
    for (size_t i = app->state.filters.count; i-- > 0;) {
        const struct filter *each = &app->state.filters.items[i];
        if (strcmp(each->name, filter.name) == 0 && strcmp(each->value, filter.value) == 0) {
            app_remove_filter(app, i);
            return;
        }
    }
}

/* The file may have grown meanwhile. */
static void restore_time(struct app *app, const struct detour *detour)
{
    struct state *state = &app->state;
    state->at = moment_carry_over(app, detour->at);
    state->mark = moment_carry_over(app, detour->mark);
    state->is_at_peak = detour->is_at_peak;
    state->is_marked = detour->is_marked;
    state->is_zoomed = detour->is_zoomed;
    state->zoom_start = detour->zoom_start;
    state->zoom_end = detour->zoom_end;
    state->version++;
    app->plot.version = 0;
}

bool detour_undo(struct app *app)
{
    if (app->detours.count == 0)
        return false;
    struct detour detour = app->detours.items[app->detours.count - 1];
    if (detour.to != app_view(app) || detour.to->path.count > detour.path_length)
        return false;
    app->detours.count--;

    const struct profile *profile = app->session->profile;
    const struct metric *metric =
        detour.metric ? profile_find_metric(profile, detour.metric) : NULL;
    if (metric)
        app_set_metric(app, (size_t)(metric - profile->metrics));
    if (detour.filter.name)
        drop_filter(app, detour.filter);
    if (detour.moves_in_time)
        restore_time(app, &detour);
    if (detour.from == detour.to)
        return true;

    if (app->open_count > 1)
        app->open_count--;
    /* A view that takes its subject from others may have lost it since it was closed. */
    bool can_return = app_is_open(app, detour.from) || !detour.from->type->open;
    app_show(app, can_return ? detour.from : app_view(app));
    return true;
}

void detours_prune(struct app *app)
{
    size_t kept = 0;
    for (size_t i = 0; i < app->detours.count; i++)
        if (app_is_open(app, app->detours.items[i].to))
            app->detours.items[kept++] = app->detours.items[i];
    app->detours.count = kept;
}
