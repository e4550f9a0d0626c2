/* The open views, and the way of a request to whatever deals with it. */
#include "tui/app.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct view_type *const view_types[VIEW_COUNT] = {
    &table_view,   &flame_view,   &source_view,   &stack_view, &calls_view,
    &leaks_view,   &blocks_view,  &timeline_view, &info_view,  &memory_view,
    &holders_view, &filters_view, &help_view,
};

bool app_init(struct app *app, struct session *session, struct error *err)
{
    *app = (struct app){.session = session};
    state_init(&app->state);
    app->open_views[app->open_count++] = app_table(app);
    for (size_t i = 0; i < VIEW_COUNT; i++)
        if (!view_init(&app->views[i], view_types[i], app, err))
            return false;
    return true;
}

void app_free(struct app *app)
{
    updates_stop(app);
    search_close(app);
    for (size_t i = 0; i < VIEW_COUNT; i++)
        view_free(&app->views[i]);
    plot_reset(&app->plot);
    palette_free(&app->palette);
    state_free(&app->state);
    array_free(&app->hotspots);
    array_free(&app->detours);
}

struct view *app_view(struct app *app)
{
    return app->open_views[app->open_count - 1];
}

struct view *app_table(struct app *app)
{
    return &app->views[0];
}

const struct metric *app_metric(const struct app *app)
{
    return profile_find_metric(app->session->profile, app->state.metric);
}

void app_say(struct app *app, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(app->message, sizeof app->message, format, arguments);
    va_end(arguments);
}

bool app_check(struct app *app, bool ok, const struct error *err)
{
    if (!ok)
        app_say(app, "%s", err->message);
    return ok;
}

void app_say_out_of_memory(struct app *app)
{
    struct error err;
    error_memory(&err);
    app_say(app, "%s", err.message);
}

void app_hotspot(struct app *app, const struct pen *pen, click_handler *handler, size_t argument)
{
    struct hotspot hotspot = {pen->x, pen->y, pen->end, handler, argument};
    if (!array_push(&app->hotspots, hotspot))
        app_say_out_of_memory(app);
}

void app_click_request(struct app *app, size_t request, int x)
{
    (void)x;
    app_request(app, (enum request)request);
}

/* ---- Views ---- */

bool app_is_open(const struct app *app, const struct view *view)
{
    for (size_t i = 0; i < app->open_count; i++)
        if (app->open_views[i] == view)
            return true;
    return false;
}

/* A view appears once among the open views, and nothing comes before the table. */
void app_show(struct app *app, struct view *view)
{
    size_t kept = 0;
    for (size_t i = 0; view != app_table(app) && i < app->open_count; i++)
        if (app->open_views[i] != view)
            app->open_views[kept++] = app->open_views[i];
    app->open_views[kept] = view;
    app->open_count = kept + 1;
    detours_prune(app);

    /* The chart and the summary follow the view's path. The view itself may depend on the zoom, the
     * window or the table's path, as they are now. */
    app->plot.version = app->summary_version = view->version = 0;
}

static bool open_view(struct app *app, enum request request)
{
    struct view *view = app->views;
    while (view->type->request != request)
        if (++view == app->views + VIEW_COUNT)
            return false;
    if (view == app_view(app))
        return true;
    if (!view->type->open) {
        app_show(app, view);
        return true;
    }

    struct view *from = app_view(app);
    struct detour detour = detour_begin(app);
    struct error err;
    if (!app_check(app, view->type->open(view, &err), &err))
        return true;
    if (from->type->lead_to)
        from->type->lead_to(from, view);
    app_show(app, view);
    detour_end(app, detour);
    return true;
}

static void go_back(struct app *app)
{
    if (detour_undo(app) || view_pop_path(app_view(app)) || app->open_count == 1)
        return;
    app->open_count--;
    app_show(app, app_view(app));
}

/* A view without a path of its own was opened from the table, or from one that has. */
static void go_to_root(struct app *app)
{
    struct view *view = app_view(app);
    if (view->type->flags & VIEW_FOLLOWS) {
        view_cut_path(app_table(app), 0);
        return;
    }
    while (!(app_view(app)->type->flags & VIEW_DRILLS))
        go_back(app);
    view_cut_path(app_view(app), 0);
}

/* ---- Requests ---- */

static void handle_general(struct app *app, enum request request)
{
    switch (request) {
    case REQUEST_BACK:
        go_back(app);
        break;
    case REQUEST_ROOT:
        go_to_root(app);
        break;
    case REQUEST_SCROLL_LEFT:
    case REQUEST_SCROLL_RIGHT:
        app_say(app, "Only the source scrolls sideways");
        break;
    case REQUEST_HEAP_LINE:
        plot_switch_heap_line(app);
        break;
    case REQUEST_EDIT:
        selected_line_edit(app);
        break;
    case REQUEST_CHART:
        app->hides_chart = !app->hides_chart;
        break;
    case REQUEST_REDRAW:
        screen_invalidate(app->screen);
        break;
    case REQUEST_QUIT:
        app->is_done = true;
        break;
    default:
        break;
    }
}

static bool is_step_in_time(enum request request)
{
    return request == REQUEST_EARLIER || request == REQUEST_LATER ||
           request == REQUEST_MUCH_EARLIER || request == REQUEST_MUCH_LATER;
}

void app_request(struct app *app, enum request request)
{
    struct view *view = app_view(app);
    if (request == REQUEST_NONE || !request_is_offered(request, app->session->profile))
        return;
    /* Any other request may act on the selected line, which must then be the one to be drawn. */
    if (!is_step_in_time(request) || view->type->draw_body)
        view_refresh(view);
    if (search_handle(app, request))
        return;
    if (view->type->handle && view->type->handle(view, request))
        return;
    if (!view_navigate(view, request) && !time_controls_handle(app, request) &&
        !query_controls_handle(app, request) && !open_view(app, request) &&
        !updates_handle(app, request))
        handle_general(app, request);
}
