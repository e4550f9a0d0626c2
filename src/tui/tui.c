/* The main loop: a frame, then all the input that is waiting. */
#include "tui/tui.h"

#include "present/opening.h"
#include "tui/app.h"

#define WHEEL_LINES 3
#define MOST_INPUTS_A_FRAME 256

bool tui_check_terminal(struct error *err)
{
    if (!screen_is_possible())
        return error_set(err,
                         "view needs a terminal; 'profview top' prints the same table as text");
    return true;
}

static void click(struct app *app, int x, int y)
{
    layout_draw(app); /* earlier input may have moved things */
    for (size_t i = app->hotspots.count; i-- > 0;) {
        struct hotspot spot = app->hotspots.items[i];
        if (y == spot.y && x >= spot.x && x < spot.end) {
            spot.handler(app, spot.argument, x - spot.x);
            return;
        }
    }
}

static void handle_input(struct app *app, const struct input *input)
{
    if (input->kind == INPUT_END || (input->kind == INPUT_INTERRUPT && !app->prompt.listener)) {
        app->is_done = true;
    } else if (input->kind == INPUT_RESIZE) {
        app_view(app)->version = 0; /* flame graphs and sheets are laid out as they load */
    } else if (app->prompt.listener) {
        prompt_handle(&app->prompt, app, input);
    } else {
        app->message[0] = '\0';
        if (input->kind == INPUT_CLICK)
            click(app, input->x, input->y);
        else if (input->kind == INPUT_WHEEL)
            for (int i = 0; i < WHEEL_LINES; i++)
                app_request(app, input->turn < 0 ? REQUEST_UP : REQUEST_DOWN);
        else
            app_request(app, request_for_key(input->key));
    }
}

/* Gives INPUT_NONE when it is the file that has changed. */
static struct input wait_for_input(struct app *app)
{
    for (;;) {
        struct input input = screen_read(app->screen, updates_wait_milliseconds(app));
        if (input.kind != INPUT_NONE || updates_check(app))
            return input;
    }
}

static void run(struct app *app)
{
    while (!app->is_done) {
        updates_check(app);
        layout_draw(app);
        struct input input = wait_for_input(app);
        for (int count = 1; input.kind != INPUT_NONE; count++) {
            handle_input(app, &input);
            if (app->is_done || count == MOST_INPUTS_A_FRAME)
                break;
            input = screen_read(app->screen, 0);
        }
    }
}

static bool begin(struct app *app, const struct query *query, const struct filter *filters,
                  size_t filter_count, struct error *err)
{
    const struct metric *metric = engine_metric(app->session->engine, query, err);
    if (!metric)
        return false;
    app->state.metric = metric->name;
    app->state.by = query->by;
    for (size_t i = 0; i < filter_count; i++)
        if (!state_add_filter(&app->state, app->session->engine, filters[i], err))
            return false;

    struct view *table = app_table(app);
    table->inverted = query->inverted;
    table->anywhere = query_starts_anywhere(query);
    for (size_t i = 0; i < query->path.count; i++)
        if (!view_push_path(table, query->path.items[i], query->path.items[i], err))
            return false;
    if (!time_start_from_query(app, query, err))
        return false;
    if (metric->role == ROLE_HELD_BYTES && !query->metric && query->path.count == 0)
        app_request(app, REQUEST_HOLDERS);
    return true;
}

static bool begin_on_the_answer(struct app *app, struct error *err)
{
    struct opening opening;
    if (!opening_choose(app->session->engine, &opening, err))
        return false;
    struct query query;
    query_init(&query);
    query.by = opening.by;
    query.user_code = opening.user_code;
    static const struct filter own_code = {"user-code", ""};
    bool ok = begin(app, &query, &own_code, opening.user_code ? 1 : 0, err);
    query_free(&query);
    return ok;
}

bool tui_run(struct session **session, const struct query *query, const struct filter *filters,
             size_t filter_count, struct error *err)
{
    struct app app;
    bool ok = app_init(&app, *session, err);
    if (ok && query)
        ok = begin(&app, query, filters, filter_count, err);
    else if (ok)
        ok = begin_on_the_answer(&app, err);
    if (ok)
        app.screen = screen_open(err);
    bool opened = app.screen != NULL;
    if (opened) {
        run(&app);
        screen_close(app.screen);
    }
    *session = app.session;
    app_free(&app);
    return opened;
}
