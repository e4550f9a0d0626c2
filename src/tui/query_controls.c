/* Choosing what is shown: the metric, the grouping, the direction and the filters. */
#include <string.h>

#include "base/buffer.h"
#include "present/group_pattern.h"
#include "tui/app.h"

/* For a change after which the keys in a path would mean something else. */
static void clear_paths(struct app *app)
{
    for (size_t i = 0; i < VIEW_COUNT; i++)
        view_cut_path(&app->views[i], 0);
}

void app_set_metric(struct app *app, size_t index)
{
    app->state.metric = app->session->profile->metrics[index].name;
    state_change_selection(&app->state);
}

static void cycle_metric(struct app *app, int step)
{
    const struct profile *profile = app->session->profile;
    size_t index = (size_t)(app_metric(app) - profile->metrics);
    app_set_metric(app, (index + profile->metric_count + step) % profile->metric_count);
}

static void cycle_grouping(struct app *app, int step)
{
    clear_paths(app);
    app->state.by = (app->state.by + GROUPING_COUNT + step) % GROUPING_COUNT;
    state_change_selection(&app->state);
}

static void invert(struct app *app)
{
    struct view *view = app_view(app);
    if (!(view->type->flags & VIEW_DRILLS)) {
        app_say(app, "Only the table and the flame graph have a direction");
        return;
    }
    view_cut_path(view, 0);
    view->inverted = !view->inverted;
    view->wanted_key = NULL;
    view->count = view->selected = 0;
    state_change_selection(&app->state);
}

static void after_filter_change(struct app *app, const char *name)
{
    static const char *const removing_frames[] = {"hide", "user-code", "library", "mine"};
    for (size_t i = 0; i < COUNT_OF(removing_frames); i++)
        if (!strcmp(name, removing_frames[i]))
            clear_paths(app);
}

bool app_add_filter(struct app *app, const char *name, const char *value, struct error *err)
{
    struct filter filter = {name, value};
    if (!state_add_filter(&app->state, app->session->engine, filter, err))
        return false;
    after_filter_change(app, name);
    return true;
}

void app_remove_filter(struct app *app, size_t index)
{
    struct error err;
    after_filter_change(app, app->state.filters.items[index].name);
    app_check(app, state_remove_filter(&app->state, index, &err), &err);
}

static void toggle_user_code(struct app *app)
{
    ptrdiff_t index = state_find_filter(&app->state, "user-code");
    struct error err;
    if (index >= 0)
        app_remove_filter(app, (size_t)index);
    else
        app_check(app, app_add_filter(app, "user-code", "", &err), &err);
}

static void filter_by_selection(struct app *app, const char *name)
{
    const struct group *group = view_subject(app_view(app)).group;
    struct buffer pattern = {0};
    struct error err;
    if (!group || !group_pattern(group, &pattern))
        app_say(app, "This line has no function or file to %s", name);
    else if (pattern.failed)
        app_say_out_of_memory(app);
    else
        app_check(app, app_add_filter(app, name, buffer_text(&pattern), &err), &err);
    buffer_free(&pattern);
}

static void drop_filters(struct app *app, size_t count)
{
    if (!app->state.filters.count)
        app_say(app, "There are no filters");
    for (; count && app->state.filters.count; count--)
        app_remove_filter(app, app->state.filters.count - 1);
}

bool query_controls_handle(struct app *app, enum request request)
{
    switch (request) {
    case REQUEST_NEXT_METRIC:
    case REQUEST_PREVIOUS_METRIC:
        cycle_metric(app, request == REQUEST_NEXT_METRIC ? 1 : -1);
        return true;
    case REQUEST_NEXT_GROUPING:
    case REQUEST_PREVIOUS_GROUPING:
        cycle_grouping(app, request == REQUEST_NEXT_GROUPING ? 1 : -1);
        return true;
    case REQUEST_INVERT:
        invert(app);
        return true;
    case REQUEST_USER_CODE:
        toggle_user_code(app);
        return true;
    case REQUEST_FOCUS:
        filter_by_selection(app, "focus");
        return true;
    case REQUEST_HIDE:
        filter_by_selection(app, "hide");
        return true;
    case REQUEST_IGNORE:
        filter_by_selection(app, "ignore");
        return true;
    case REQUEST_UNDO_FILTER:
    case REQUEST_CLEAR_FILTERS:
        drop_filters(app, request == REQUEST_UNDO_FILTER ? 1 : SIZE_MAX);
        return true;
    default:
        return false;
    }
}
