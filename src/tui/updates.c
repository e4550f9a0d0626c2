/* Watches the file. What it gains is taken in, unless that is paused. What replaces it is only
 * offered. */
#include <assert.h>
#include <string.h>

#include "base/monotonic.h"
#include "base/text.h"
#include "tui/app.h"

#define NOT_GROWN "The file has not grown"

#define CHECK_MILLISECONDS 500
#define LOADING_CHECK_MILLISECONDS 20
#define LEAST_CHECK_SECONDS 0.4 /* between two looks at the file, however fast keys come */

/* ---- Moving to a newer session ---- */

/* The state outlives the session. */
static void keep_metric(struct app *app)
{
    const struct profile *profile = app->session->profile;
    const struct metric *metric = profile_find_metric(profile, app->state.metric);
    app->state.metric = metric ? metric->name : profile->metrics[0].name;
}

static void take_growth(struct app *app, struct session *session)
{
    struct session *old = app->session;
    time_before_growth(app);
    app->session = session;
    keep_metric(app);
    state_change_selection(&app->state);
    plot_reset(&app->plot);

    /* A view that cannot find its subject again is closed, with those that were opened from it. */
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        struct view *view = &app->views[i];
        if (view_carry_over(view))
            continue;
        for (size_t place = 1; place < app->open_count; place++)
            if (app->open_views[place] == view)
                app->open_count = place;
    }
    detours_prune(app);
    session_close(old);
    time_after_growth(app);
}

/* Times and paths belong to a run. The metric, the grouping and the filters stay. */
static void take_new_run(struct app *app, struct session *session)
{
    struct session *old = app->session;
    const struct view_type *type = app_view(app)->type;
    if (type->open || !request_is_offered(type->request, session->profile))
        app->open_count = 1;
    if (app->open_count > 1) {
        app->open_views[1] = app_view(app);
        app->open_count = 2;
    }
    for (size_t i = 0; i < VIEW_COUNT; i++) {
        struct view *view = &app->views[i];
        view_cut_path(view, 0);
        view_reset(view);
        view->wanted_key = NULL;
        view->selected = view->top = 0;
    }
    plot_reset(&app->plot);
    search_close(app);
    app->detours.count = 0;
    app->session = session;
    keep_metric(app);
    session_close(old);
    state_change_selection(&app->state);
    time_start_new_run(app);
}

static void start_loading(struct app *app, enum load_kind kind, bool was_asked)
{
    struct updates *updates = &app->updates;
    updates->start = monotonic_seconds();
    updates->was_asked = was_asked;
    struct error err;
    app_check(app, loader_start(&updates->loader, kind, app->session, &err), &err);
}

/* ---- Watching ---- */

/* An error without the file's path in front, which would leave no room for it. */
static const char *reason(const struct app *app, const struct error *err)
{
    const char *path = app->session->options.main.path;
    if (!text_starts_with(err->message, path))
        return err->message;
    const char *rest = err->message + strlen(path);
    return text_starts_with(rest, ": ") ? rest + 2 : err->message;
}

static bool is_loading(const struct updates *updates)
{
    return updates->loader.kind != LOAD_NOTHING;
}

int updates_wait_milliseconds(const struct app *app)
{
    return is_loading(&app->updates) ? LOADING_CHECK_MILLISECONDS : CHECK_MILLISECONDS;
}

/* True if the screen has to say something else. */
static bool look_at_file(struct app *app)
{
    struct updates *updates = &app->updates;
    enum file_change change = session_file_change(app->session);
    bool sees_writer = following_sees_writer(&updates->following, change);
    bool is_news = change != updates->change || sees_writer != updates->sees_writer;
    if (change != FILE_UNCHANGED && strcmp(app->message, NOT_GROWN) == 0)
        app->message[0] = '\0';
    updates->change = change;
    updates->sees_writer = sees_writer;
    updates->is_lost = !session_is_intact(app->session);
    return is_news;
}

static void finish_new_run(struct app *app)
{
    struct updates *updates = &app->updates;
    struct error err;
    struct session *session = loader_finish(&updates->loader, &err);
    if (!session) {
        app_say(app, "Cannot read the new file: %s", reason(app, &err));
        return;
    }
    take_new_run(app, session);
    updates->following = (struct following){0};
    updates->failure.message[0] = '\0';
}

static void finish_growth(struct app *app)
{
    struct updates *updates = &app->updates;
    struct session *session = loader_finish(&updates->loader, &updates->failure);
    following_note_update(&updates->following, updates->start, session != NULL);
    if (!session)
        return;
    updates->failure.message[0] = '\0';
    if (updates->is_paused && !updates->was_asked) {
        session_close(session); /* the user has paused meanwhile */
        return;
    }
    take_growth(app, session);
    look_at_file(app);
    /* The queries behind a frame are part of the cost. */
    layout_draw(app);
    following_note_update(&updates->following, updates->start, true);
}

bool updates_check(struct app *app)
{
    struct updates *updates = &app->updates;
    /* A prompt acts on the lines that were there when it opened. */
    if (app->prompt.listener)
        return false;
    if (loader_is_done(&updates->loader)) {
        if (updates->loader.kind == LOAD_GROWTH)
            finish_growth(app);
        else
            finish_new_run(app);
        look_at_file(app);
        if (updates->wants_rest && updates->change == FILE_GROWN)
            start_loading(app, LOAD_GROWTH, true);
        updates->wants_rest = false;
        return true;
    }
    if (is_loading(updates) || monotonic_seconds() < updates->next_check)
        return false;

    updates->next_check = monotonic_seconds() + LEAST_CHECK_SECONDS;
    bool is_news = look_at_file(app);
    bool wants_more = updates->change == FILE_GROWN && !updates->is_paused;
    if (wants_more && following_is_due(&updates->following))
        start_loading(app, LOAD_GROWTH, false);
    return is_news;
}

void updates_stop(struct app *app)
{
    struct error ignored;
    if (is_loading(&app->updates))
        session_close(loader_finish(&app->updates.loader, &ignored));
}

/* ---- Requests ---- */

static void load_now(struct app *app, bool compare)
{
    struct updates *updates = &app->updates;
    if (is_loading(updates)) {
        updates->wants_rest = !compare;
        return;
    }
    look_at_file(app);
    if (updates->change == FILE_MISSING)
        app_say(app, "The file is missing or empty");
    else if (updates->change == FILE_REPLACED)
        start_loading(app, compare ? LOAD_COMPARISON : LOAD_NEW_RUN, true);
    else if (compare)
        app_say(app, "The file has not been replaced, so there is no other run to compare");
    else if (updates->change == FILE_GROWN)
        start_loading(app, LOAD_GROWTH, true);
    else
        app_say(app, NOT_GROWN);
}

static void toggle_pause(struct app *app)
{
    const struct stamp *stamp = &app->session->stamp;
    if (!stamp->is_file || stamp->is_cache)
        app_say(app, "This profile cannot grow, so it is not followed");
    else
        app->updates.is_paused = !app->updates.is_paused;
}

bool updates_handle(struct app *app, enum request request)
{
    if (request == REQUEST_PAUSE)
        toggle_pause(app);
    else if (request == REQUEST_RELOAD || request == REQUEST_COMPARE)
        load_now(app, request == REQUEST_COMPARE);
    else
        return false;
    return true;
}

/* ---- Drawing ---- */

static void draw_offer(struct app *app, struct pen *pen, enum request request, const char *text)
{
    struct label key = request_first_key(request);
    struct pen button = pen_take(pen, (int)(strlen(key.text) + strlen(text)) + 3);
    app_hotspot(app, &button, app_click_request, request);
    pen_printf(&button, (struct style){.ink = INK_ACCENT, .bold = true}, "  %s", key.text);
    pen_printf(&button, PLAIN, " %s", text);
}

static void draw_replacement(struct app *app, struct pen *pen)
{
    const struct updates *updates = &app->updates;
    struct style style = {.ink = INK_WARNING, .bold = true};
    if (updates->loader.kind == LOAD_NEW_RUN || updates->loader.kind == LOAD_COMPARISON) {
        pen_text(pen, style, " Reading the new file...");
    } else if (updates->change == FILE_MISSING) {
        pen_text(pen, style, " The file is now missing or empty.");
        pen_text(pen, PLAIN, " This is what it held before.");
    } else {
        pen_text(pen, style, " The file was replaced.");
        draw_offer(app, pen, REQUEST_RELOAD, "show the new run");
        if (!updates->is_lost)
            draw_offer(app, pen, REQUEST_COMPARE, "compare it with this one");
    }
}

static void draw_following(struct app *app, struct pen *pen)
{
    const struct updates *updates = &app->updates;
    bool has_more = updates->change == FILE_GROWN;
    if (updates->is_paused) {
        pen_text(pen, BOLD, " Paused.");
        pen_text(pen, FAINT, has_more ? " The file has grown." : "");
        draw_offer(app, pen, REQUEST_PAUSE, "resume");
        if (has_more)
            draw_offer(app, pen, REQUEST_RELOAD, "load the rest");
    } else if (has_more && updates->failure.message[0]) {
        pen_printf(pen, INKED(INK_WARNING), " Cannot follow: %s", reason(app, &updates->failure));
    } else {
        pen_text(pen, INKED(INK_SHRANK), " Following the file.");
        pen_text(pen, FAINT, updates->sees_writer ? "" : " Nothing new has been written lately.");
        draw_offer(app, pen, REQUEST_PAUSE, "pause");
    }
}

bool updates_have_news(const struct app *app)
{
    const struct updates *updates = &app->updates;
    return updates->change != FILE_UNCHANGED || updates->is_paused || updates->following.has_grown;
}

void updates_draw(struct app *app, struct pen pen)
{
    assert(updates_have_news(app));
    if (app->updates.change == FILE_REPLACED || app->updates.change == FILE_MISSING)
        draw_replacement(app, &pen);
    else
        draw_following(app, &pen);
}
