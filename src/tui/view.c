/* What all views share. */
#include "tui/view.h"

#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "present/empty_words.h"
#include "present/notes.h"
#include "tui/app.h"

bool view_init(struct view *view, const struct view_type *type, struct app *app, struct error *err)
{
    *view = (struct view){.type = type, .app = app, .inverted = type->flags & VIEW_INVERTED};
    view->data = array_new(1, type->data_size);
    if (!view->data)
        return error_memory(err);
    return true;
}

void view_reset(struct view *view)
{
    if (view->type->release)
        view->type->release(view);
    memset(view->data, 0, view->type->data_size);
    view->count = 0;
    view->version = 0;
}

void view_free(struct view *view)
{
    if (view->data)
        view_reset(view);
    free(view->data);
    array_free(&view->path);
    array_free(&view->path_names);
    array_free(&view->path_stops);
}

/* ---- A file that has grown ---- */

bool view_carry_over(struct view *view)
{
    struct error ignored; /* the selection is lost, and no more */
    if (view->wanted_key)
        view->wanted_key = state_keep(&view->app->state, view->wanted_key, &ignored);
    view->version = 0;
    if (view->type->carry_over && view->type->carry_over(view))
        return true;
    view_reset(view);
    return !view->type->open;
}

const struct group *view_same_group(const struct view *view, const struct group *group,
                                    enum grouping by)
{
    if (!group)
        return NULL;
    struct query query = {.by = by};
    struct error ignored;
    return engine_group(view->app->session->engine, &query, group->key, &ignored);
}

void view_keep_selection(struct view *view)
{
    const struct group *group = view_subject(view).group;
    struct error ignored;
    if (group && !view->wanted_key)
        view->wanted_key = state_keep(&view->app->state, group->key, &ignored);
}

/* ---- Loading ---- */

struct query view_query(const struct view *view)
{
    struct app *app = view->app;
    struct query query = state_query(&app->state, app->session->profile);
    const struct view *owner = view->type->flags & VIEW_FOLLOWS ? app_table(app) : view;
    query.inverted = owner->inverted;
    query.fold = owner->fold;
    query.anywhere = owner->anywhere;
    query.path = owner->path;
    return query;
}

bool view_explain(struct view *view, const struct query *query, const char *otherwise,
                  struct error *err)
{
    if (!describe_why_empty(view->app->session->engine, query, &view->why_empty, err))
        return false;
    if (!view->why_empty.text[0])
        sentence_append(&view->why_empty, "%s", otherwise);
    return true;
}

void view_note_callers(struct view *view)
{
    const char *note = note_on_callers(view->app->session->profile);
    if (note)
        sentence_append(&view->note, "%s%s", view->note.text[0] ? " " : "", note);
}

/* The line stays where it was on the screen, as far as it can. */
static void select_key(struct view *view, const char *key)
{
    size_t offset = view->selected > view->top ? view->selected - view->top : 0;
    view->selected = 0;
    for (size_t i = 0; i < view->count; i++) {
        const struct group *group = view->type->subject(view, i).group;
        if (group && !strcmp(group->key, key)) {
            view->selected = i;
            break;
        }
    }
    size_t height = (size_t)view->body.height; /* 0 until it is first drawn */
    if (height > 0 && (view->selected < view->top || view->selected >= view->top + height))
        view->top = view->selected > offset ? view->selected - offset : 0;
}

void view_refresh(struct view *view)
{
    const struct state *state = &view->app->state;
    unsigned version = view->type->flags & VIEW_TIMED ? state->version : state->selection_version;
    if (view->version == version)
        return;
    view->version = version;
    view->note.text[0] = '\0';
    if (view->type->load(view, &view->failure))
        view->failure.message[0] = '\0';
    else
        view->count = 0;
    if (view->wanted_key)
        select_key(view, view->wanted_key);
    view->wanted_key = NULL;
    if (view->selected >= view->count)
        view->selected = view->count ? view->count - 1 : 0;
}

/* ---- Drawing ---- */

void view_click_line(struct app *app, size_t index, int x)
{
    (void)x;
    struct view *view = app_view(app);
    if (view->selected == index)
        app_request(app, REQUEST_ENTER);
    else
        view->selected = index;
}

static void scroll_to_selection(struct view *view)
{
    size_t height = (size_t)view->body.height;
    if (view->top + height > view->count)
        view->top = view->count > height ? view->count - height : 0;
    if (view->selected < view->top)
        view->top = view->selected;
    else if (view->selected >= view->top + height)
        view->top = view->selected + 1 - height;
}

static void draw_lines(struct view *view)
{
    for (int y = 0; y < view->body.height && view->top + y < view->count; y++) {
        size_t index = view->top + y;
        struct pen pen = pen_at(view->app->screen, view->body, y);
        app_hotspot(view->app, &pen, view_click_line, index);
        if (index == view->selected) {
            pen_paper(&pen, INK_SELECTION);
            pen_glyph(&pen, BOLD, GLYPH_POINTER);
        } else {
            pen_skip(&pen, 1);
        }
        view->type->draw_line(view, &pen, index);
    }
}

/* The place in the list comes first, since it alone shows that there are more lines. */
static void draw_heading(struct view *view, struct pen pen)
{
    pen_paper(&pen, INK_BAR);
    pen_skip(&pen, 1);
    if (view->failure.message[0])
        return;
    if (view->type->draw_line && view->count > (size_t)view->body.height) {
        char place[48];
        int width = snprintf(place, sizeof place, " %zu/%zu ", view->selected + 1, view->count);
        struct pen corner = pen_take_end(&pen, width);
        pen_text(&corner, PLAIN, place);
    }
    view->type->draw_heading(view, &pen);
}

void view_draw(struct view *view, struct area area)
{
    view->body = area;
    struct screen *screen = view->app->screen;
    bool has_heading = area.height > 1;
    view->body.y += has_heading;
    view->body.height -= has_heading;
    if (view->type->draw_line)
        scroll_to_selection(view);
    if (has_heading)
        draw_heading(view, pen_at(screen, area, 0));
    if (view->failure.message[0])
        pen_paragraph(screen, view->body, INKED(INK_WARNING), view->failure.message);
    else if (!view->count)
        pen_paragraph(screen, view->body, PLAIN, view->why_empty.text);
    else if (view->type->draw_line)
        draw_lines(view);
    else
        view->type->draw_body(view);
}

/* ---- Moving ---- */

static size_t moved(size_t line, ptrdiff_t distance, size_t count)
{
    if (!count || (distance < 0 && line < (size_t)-distance))
        return 0;
    return line + distance < count ? line + distance : count - 1;
}

ptrdiff_t view_distance(const struct view *view, enum request request)
{
    ptrdiff_t page = view->body.height > 1 ? view->body.height - 1 : 1;
    switch (request) {
    case REQUEST_UP:
        return -1;
    case REQUEST_DOWN:
        return 1;
    case REQUEST_HALF_PAGE_UP:
        return -((page + 1) / 2);
    case REQUEST_HALF_PAGE_DOWN:
        return (page + 1) / 2;
    case REQUEST_PAGE_UP:
        return -page;
    case REQUEST_PAGE_DOWN:
        return page;
    default:
        return 0;
    }
}

bool view_navigate(struct view *view, enum request request)
{
    if (request == REQUEST_FIRST || request == REQUEST_LAST) {
        view->selected = request == REQUEST_LAST && view->count ? view->count - 1 : 0;
        return true;
    }
    ptrdiff_t distance = view_distance(view, request);
    if (distance == 0)
        return false;
    if (request != REQUEST_UP && request != REQUEST_DOWN)
        view->top = moved(view->top, distance, view->count);
    view->selected = moved(view->selected, distance, view->count);
    return true;
}

bool view_enter_source(struct view *view, enum request request)
{
    if (request != REQUEST_ENTER)
        return false;
    struct subject subject = view_subject(view);
    if (subject.group || subject.file)
        app_request(view->app, REQUEST_SOURCE);
    else if (view->count)
        app_say(view->app, "This line has no source");
    return true;
}

void view_centre(struct view *view, size_t index)
{
    int height = view->body.height ? view->body.height : app_view(view->app)->body.height;
    view->selected = index;
    view->top = moved(index, -height / 2, SIZE_MAX);
}

struct subject view_subject(struct view *view)
{
    if (!view->type->subject || view->selected >= view->count)
        return (struct subject){0};
    return view->type->subject(view, view->selected);
}

/* ---- The path ---- */

bool view_push_path(struct view *view, const char *key, const char *name, struct error *err)
{
    struct state *state = &view->app->state;
    key = state_keep(state, key, err);
    name = state_keep(state, name, err);
    if (!key || !name)
        return false;
    if (!array_reserve(&view->path, 1) || !array_reserve(&view->path_names, 1) ||
        !array_push(&view->path_stops, view->path.count))
        return error_memory(err);
    view->path.items[view->path.count++] = key;
    view->path_names.items[view->path_names.count++] = name;
    view->count = view->selected = view->top = 0;
    state_change_selection(state);
    return true;
}

bool view_push_route(struct view *view, const struct group *const *groups, size_t count,
                     struct error *err)
{
    for (size_t i = 0; i < count; i++) {
        if (!view_push_path(view, groups[i]->key, groups[i]->name, err))
            return false;
        if (i > 0)
            view->path_stops.count--;
    }
    return true;
}

void view_cut_path(struct view *view, size_t length)
{
    if (length >= view->path.count)
        return;
    if (search_text_in(view) && length < view->app->search.path_length)
        search_close(view->app);
    view->wanted_key = view->path.items[length];
    view->path.count = view->path_names.count = length;
    if (length == 0)
        view->anywhere = false;
    while (view->path_stops.count && view->path_stops.items[view->path_stops.count - 1] >= length)
        view->path_stops.count--;
    view->count = 0;
    state_change_selection(&view->app->state);
}

bool view_pop_path(struct view *view)
{
    if (!view->path.count)
        return false;
    view_cut_path(view, view->path_stops.items[view->path_stops.count - 1]);
    return true;
}
