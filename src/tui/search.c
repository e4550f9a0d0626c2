#include "tui/search.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "present/inlined_words.h"
#include "tui/app.h"
#include "tui/cells.h"

#define FIRST_LIMIT 50 /* matches; more are fetched when the user gets that far */

/* ---- From line to line ---- */

static bool line_matches(struct view *view, size_t index, const char *text, struct buffer *line)
{
    buffer_clear(line);
    if (view->type->describe) {
        view->type->describe(view, index, line);
    } else {
        struct subject subject = view->type->subject(view, index);
        if (subject.group && group_matches(subject.group, text))
            return true;
        cells_describe(subject, line);
    }
    return strcasestr(buffer_text(line), text) != NULL;
}

/* Selects the first match from line `start` on, going round; `step` is 1 or -1. */
static bool select_match(struct view *view, const char *text, size_t start, int step)
{
    struct buffer line = {0};
    bool found = false;
    for (size_t i = 0; i < view->count && !found; i++) {
        size_t index = (start + (step > 0 ? i : view->count - i)) % view->count;
        found = line_matches(view, index, text, &line);
        if (found)
            view->selected = index;
    }
    buffer_free(&line);
    return found;
}

/* `place` is that of the selected line among them, from 1; 0 if it is not one. */
static size_t count_matches(struct view *view, const char *text, size_t *place)
{
    struct buffer line = {0};
    size_t count = 0;
    *place = 0;
    for (size_t i = 0; i < view->count; i++) {
        if (!line_matches(view, i, text, &line))
            continue;
        count++;
        if (i == view->selected)
            *place = count;
    }
    buffer_free(&line);
    return count;
}

static void go_to_line(struct app *app, size_t start, int step)
{
    struct view *view = app_view(app);
    const char *text = app->search.text;
    if (!select_match(view, text, start, step)) {
        struct sentence reason = {""};
        if (view->type == &timeline_view)
            reason = describe_inlined_search(app->session->profile, text);
        if (reason.text[0])
            app_say(app, "%s", reason.text);
        else
            app_say(app, "No match for '%s'", text);
        return;
    }
    size_t place;
    size_t count = count_matches(view, text, &place);
    app_say(app, "Match %zu of %zu for '%s'", place, count, text);
}

/* ---- Through a tree ---- */

const char *search_text_in(const struct view *view)
{
    const struct search *search = &view->app->search;
    return search->view == view ? search->text : NULL;
}

void search_close(struct app *app)
{
    struct search *search = &app->search;
    if (!search->view)
        return;
    search->view->version = 0;
    search->view = NULL;
    search_result_free(&search->result);
}

static void open_search(struct app *app)
{
    struct search *search = &app->search;
    search_close(app);
    search->view = app_view(app);
    search->view->version = 0;
    search->path_length = search->view->path.count;
    search->version = 0;
    search->limit = FIRST_LIMIT;
}

/* Returns to where the search began. */
static void cancel_search(struct app *app)
{
    if (app->search.view == app_view(app))
        view_cut_path(app->search.view, app->search.path_length);
    search_close(app);
}

/* The first table that is not inverted has a row for every group, so its rows are the matches. */
static bool is_of_rows(const struct search *search)
{
    return search->view->type == &table_view && !search->view->inverted && !search->path_length;
}

/* On failure the result is empty. */
static void refresh_result(struct app *app)
{
    struct search *search = &app->search;
    if (search->version == app->state.version)
        return;
    search->version = app->state.version;
    search->current = 0;
    struct query query = view_query(search->view);
    assert(query.path.count >= search->path_length);
    query.path.count = search->path_length;
    query.search = search->text;
    query.limit = is_of_rows(search) ? 1 : search->limit;
    search_result_free(&search->result);
    search->failure.message[0] = '\0';
    if (!query_search(app->session->engine, &query, &search->result, &search->failure))
        search->result = (struct search_result){0};
}

/* Fetches matches until there are `count`, or no more. */
static void fetch_matches(struct app *app, size_t count)
{
    struct search *search = &app->search;
    while (search->result.count < count && search->result.count < search->result.available) {
        search->limit *= 4;
        search->version = 0;
        refresh_result(app);
    }
}

static void go_to_place(struct app *app, int step)
{
    struct search *search = &app->search;
    refresh_result(app);
    size_t available = search->result.available;
    if (available == 0)
        return;
    size_t number = search->current % available + 1;
    if (step < 0)
        number = search->current > 1 ? search->current - 1 : available;
    if (step < 0 && number > search->result.count) {
        app_say(app, "No match is larger; n goes to the smaller ones");
        return;
    }
    fetch_matches(app, number);
    if (number > search->result.count)
        return; /* the search's line has the failure */

    struct view *view = search->view;
    struct error err;
    view_cut_path(view, search->path_length);
    view->wanted_key = NULL;
    const struct match *match = &search->result.matches[number - 1];
    app_check(app, view->type->show_match(view, &search->result.summary, match, &err), &err);
    search->version = app->state.version; /* only the path has moved */
    search->current = number;
}

/* ---- Requests ---- */

/* The search may end on the selected line if it is a new one. */
static void go_to_match(struct app *app, int step, bool is_new)
{
    struct search *search = &app->search;
    struct view *view = app_view(app);
    size_t start = view->selected + (is_new ? 0 : view->count + step);
    if (!view->type->show_match) {
        go_to_line(app, start, step);
        return;
    }
    if (is_new || search->view != view)
        open_search(app);
    view_refresh(view);
    /* A flame graph first shows where all the matches are. */
    if (is_of_rows(search) || (is_new && view->type == &flame_view))
        select_match(view, search->text, start, step);
    else
        go_to_place(app, step);
}

static void text_typed(struct app *app, enum prompt_event event, const char *text)
{
    struct search *search = &app->search;
    struct view *view = app_view(app);
    view_refresh(view);
    view->selected = search->start < view->count ? search->start : 0;
    if (event == PROMPT_CANCELLED || !text[strspn(text, " ")])
        return;
    if (event == PROMPT_CHANGED) {
        select_match(view, text, view->selected, 1);
        return;
    }
    cancel_search(app);
    view_refresh(view);
    snprintf(search->text, sizeof search->text, "%s", text);
    go_to_match(app, 1, true);
}

bool search_handle(struct app *app, enum request request)
{
    struct search *search = &app->search;
    bool is_open = search->view == app_view(app);
    switch (request) {
    case REQUEST_SEARCH:
        search->start = app_view(app)->selected;
        prompt_open(&app->prompt, "/", "", text_typed);
        return true;
    case REQUEST_NEXT_MATCH:
    case REQUEST_PREVIOUS_MATCH:
        if (search->text[0])
            go_to_match(app, request == REQUEST_NEXT_MATCH ? 1 : -1, false);
        else
            app_say(app, "Search with / first");
        return true;
    case REQUEST_BACK:
        if (is_open)
            cancel_search(app);
        return is_open;
    case REQUEST_ENTER:
    case REQUEST_ROOT:
        if (is_open)
            search_close(app);
        return false;
    default:
        return false;
    }
}

/* ---- Drawing ---- */

static void append_amount(struct sentence *line, const struct search_result *result)
{
    const struct summary *summary = &result->summary;
    sentence_append(line, "%s", cells_label(summary, result->matched).text);
    struct label old = cells_old_label(summary, result->old_matched);
    if (compares_changes(summary))
        sentence_append(line, " beyond the base's %s", old.text);
    else if (summary->is_difference)
        sentence_append(line, " on %s", old.text);
    else
        sentence_append(line, " (%s)", units_share(result->matched, summary->total).text);
}

/* Whether the text is in the path, below which the search began. */
static bool path_matches(struct app *app)
{
    const struct search *search = &app->search;
    struct query query = view_query(search->view);
    for (size_t i = 0; i < search->path_length; i++) {
        struct error err;
        const struct group *group =
            engine_group(app->session->engine, &query, query.path.items[i], &err);
        if (group && group_matches(group, search->text))
            return true;
    }
    return false;
}

static struct sentence describe_result(struct app *app)
{
    struct search *search = &app->search;
    size_t count = search->result.available;
    size_t place = search->current;
    if (is_of_rows(search))
        count = count_matches(search->view, search->text, &place);

    struct sentence line = {""};
    if (count == 0 && path_matches(app))
        return (struct sentence){"in the path, but only the frames below it are searched"};
    if (count == 0) {
        sentence_append(&line, "no match%s", search->path_length ? " below the path" : "");
        sentence_append(&line, "%s", app->state.filtered.user_code ? " in your code" : "");
        if (app_metric(app)->kind != METRIC_WHOLE_RUN)
            sentence_append(&line, " at this moment");
        return line;
    }
    if (place > 0)
        sentence_append(&line, "match %s of ", units_amount((int64_t)place, "matches").text);
    sentence_append(&line, "%s", units_amount((int64_t)count, "matches").text);
    if (place == 0)
        sentence_append(&line, count == 1 ? " match" : " matches");
    sentence_append(&line, ", together ");
    append_amount(&line, &search->result);
    return line;
}

void search_draw(struct app *app, struct pen pen)
{
    struct search *search = &app->search;
    assert(search->view == app_view(app));
    refresh_result(app);
    struct pen text = pen_take(&pen, pen_room(&pen) / 3);
    pen_printf(&text, INKED(INK_ACCENT), " /%s", search->text);
    pen.x = text.x;
    if (search->failure.message[0])
        pen_printf(&pen, INKED(INK_WARNING), ": %s", search->failure.message);
    else
        pen_printf(&pen, PLAIN, ": %s", describe_result(app).text);
}
