/* What keeps the memory alive: the roots, and below each the structures through which it does. */
#include "base/text.h"
#include "present/holder_words.h"
#include "tui/app.h"
#include "tui/cells.h"

#define VALUE_WIDTH 10
#define SHARE_WIDTH 7
#define ELEMENTS_WIDTH 11

enum line_kind {
    LINE_TEXT,
    LINE_HOLDER,
    LINE_ORIGIN,
};

struct holder_line {
    enum line_kind kind;
    const char *text; /* kept in `texts` */
    const struct holder_row *row;
    const struct holder_origin *origin;
    uint64_t id; /* of its path */
    bool is_open;
};

typedef ARRAY(uint64_t) path_ids;

struct holder_list {
    struct holders holders;
    ARRAY(struct holder_line) lines;
    struct names texts;
    struct map toggled; /* the paths that the user has opened or closed, which outlast a load */
    path_ids trail;     /* the paths on which Enter was pressed, for Esc to undo */
};

static struct holder_line line_at(const struct view *view, size_t index)
{
    const struct holder_list *list = view->data;
    return list->lines.items[index];
}

static void release(struct view *view)
{
    struct holder_list *list = view->data;
    holders_free(&list->holders);
    array_free(&list->lines);
    names_free(&list->texts);
    map_free(&list->toggled);
    array_free(&list->trail);
}

/* ---- Lines ---- */

static bool add_text(struct view *view, const char *text, struct error *err)
{
    struct holder_list *list = view->data;
    while (*text) {
        size_t size = text_line_size(text, screen_area(view->app->screen).width - 4);
        const char *kept = names_text(&list->texts, names_add(&list->texts, text, size, err));
        if (!kept)
            return false;
        if (!array_push(&list->lines, (struct holder_line){.text = kept}))
            return error_memory(err);
        text += size + strspn(text + size, " ");
    }
    return true;
}

static bool has_more(const struct holder_row *row)
{
    return row->child_count > 0 || row->origin_count > 0;
}

/* An open holder lists the lines that allocated it if it is a root, or has nothing below it. */
static bool add_holder(struct holder_list *list, struct holder_line *line)
{
    const struct holders *holders = &list->holders;
    const struct holder_row *row = line->row;
    bool is_open = row->child_count > 0 && holder_is_notable(holders, row) &&
                   holder_is_notable(holders, &holders->rows.items[row->first_child]);
    line->is_open = is_open != (map_get(&list->toggled, line->id) != MAP_NONE);
    if (!array_push(&list->lines, *line))
        return false;
    if (!line->is_open || (row->depth > 0 && row->child_count > 0))
        return true;
    for (size_t i = 0; i < row->origin_count; i++) {
        struct holder_line origin = {LINE_ORIGIN, .row = row, .id = line->id};
        origin.origin = &holders->origins.items[row->first_origin + i];
        if (!array_push(&list->lines, origin))
            return false;
    }
    return true;
}

static bool add_tree(struct holder_list *list)
{
    struct level {
        const struct holder_row *row;
        uint64_t id;
        size_t done;
    } levels[HOLDER_DEPTH_LIMIT + 1] = {{list->holders.rows.items, 0, 0}};
    for (size_t count = 1; count > 0;) {
        struct level *level = &levels[count - 1];
        if (level->done == level->row->child_count) {
            count--;
            continue;
        }
        struct holder_line line = {.kind = LINE_HOLDER};
        line.row = &list->holders.rows.items[level->row->first_child + level->done++];
        const char *key = line.row->group->key;
        line.id = hash_number(level->id) + hash_bytes(key, strlen(key));
        if (!add_holder(list, &line))
            return false;
        if (line.is_open)
            levels[count++] = (struct level){line.row, line.id, 0};
    }
    return true;
}

static bool make_lines(struct view *view, struct error *err)
{
    struct holder_list *list = view->data;
    list->lines.count = 0;
    bool ok =
        add_text(view, describe_holders(view->app->session->profile, &list->holders).text, err) &&
        add_text(view, describe_heap(&list->holders).text, err);
    if (view->selected < list->lines.count && list->holders.rows.count > 1)
        view->selected = list->lines.count;
    ok = ok && (add_tree(list) || error_memory(err));
    view->count = list->lines.count;
    return ok;
}

static bool load(struct view *view, struct error *err)
{
    struct holder_list *list = view->data;
    struct query query = view_query(view);
    if (!metric_is_of_holders(app_metric(view->app))) /* they are meant for stacks that allocate */
        query.focus = query.ignore = (text_list){0};
    const struct profile *profile = view->app->session->profile;
    const struct metric *held = profile_metric_in_role(profile, ROLE_HELD_BYTES);
    const struct axis_point *first = held ? profile_first_known(profile, held) : NULL;
    if (first && !view->app->state.is_marked &&
        moment_tick(view->app->state.at, profile) < first->tick) {
        view->count = 0;
        view->why_empty = (struct sentence){""};
        sentence_append(&view->why_empty, "Nothing is known before the first heap snapshot, at %s.",
                        units_time(first->time, profile->time_unit).text);
        return true;
    }
    struct holders holders;
    if (!query_holders(view->app->session->engine, &query, &holders, err))
        return false;
    holders_free(&list->holders);
    list->holders = holders;
    return make_lines(view, err);
}

/* The chart above it is then by holder. */
static bool open_view(struct view *view, struct error *err)
{
    const struct profile *profile = view->app->session->profile;
    if (!heap_snapshots_check(profile, err))
        return false;
    struct holder_list *list = view->data;
    list->trail.count = 0;
    app_set_metric(view->app, profile_metric_in_role(profile, ROLE_HELD_BYTES) - profile->metrics);
    return true;
}

/* ---- Drawing ---- */

static struct subject subject(struct view *view, size_t index)
{
    struct holder_line line = line_at(view, index);
    if (line.kind == LINE_TEXT)
        return (struct subject){0};
    if (line.kind == LINE_ORIGIN)
        return subject_of_group(line.origin->group, BY_LINE);
    return subject_of_group(line.row->group, BY_SITE);
}

static bool has_elements_column(const struct view *view)
{
    return view->body.width >= 72;
}

static bool has_share_column(const struct view *view)
{
    return view->body.width >= 100;
}

static void draw_heading(struct view *view, struct pen *pen)
{
    const struct holder_list *list = view->data;
    pen_column(pen, VALUE_WIDTH, BOLD, list->holders.summary.is_range ? "Change" : "Retained");
    if (has_share_column(view))
        pen_column(pen, SHARE_WIDTH, BOLD, list->holders.summary.is_range ? "" : "Share");
    if (has_elements_column(view))
        pen_column(pen, ELEMENTS_WIDTH, BOLD, "Elements");
    pen_text(pen, BOLD, " Holder");
}

static void draw_amounts(struct view *view, struct pen *pen, struct holder_line line)
{
    const struct summary *summary = &((const struct holder_list *)view->data)->holders.summary;
    if (line.kind == LINE_ORIGIN) {
        pen_column(pen, VALUE_WIDTH, PLAIN, "");
    } else {
        cells_value(pen, VALUE_WIDTH, summary, line.row->bytes, false);
    }
    if (!has_elements_column(view))
        return;
    bool has_share = line.kind == LINE_HOLDER && !summary->is_range;
    bool has_elements = line.kind == LINE_HOLDER && line.row->elements != 0;
    struct label elements = summary->is_range ? units_change(line.row->elements, "elements")
                                              : units_amount(line.row->elements, "elements");
    if (has_share_column(view))
        pen_column(pen, SHARE_WIDTH, PLAIN,
                   has_share ? units_share(line.row->bytes, summary->total).text : "");
    pen_column(pen, ELEMENTS_WIDTH, PLAIN, has_elements ? elements.text : "");
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    struct holder_line line = line_at(view, index);
    if (line.kind == LINE_TEXT) {
        pen_skip(pen, 1);
        pen_text(pen, PLAIN, line.text);
        return;
    }
    draw_amounts(view, pen, line);
    pen_skip(pen, 1 + 2 * (int)line.row->depth);
    if (line.kind == LINE_ORIGIN) {
        pen_printf(pen, FAINT, "  about %s allocated at ",
                   units_amount(line.origin->bytes, "bytes").text);
        cells_subject(pen, subject(view, index));
        return;
    }
    const struct group *group = line.row->group;
    const char *mark = line.is_open ? "- " : "+ ";
    pen_text(pen, FAINT, has_more(line.row) ? mark : "  ");
    pen_name(pen, line.row->depth == 0 ? BOLD : PLAIN,
             group->function ? group->function : group->name);
    if (!group->file || group->line <= 0)
        return;
    char place[256];
    snprintf(place, sizeof place, "%s:%d", text_base_name(group->file), (int)group->line);
    pen_skip(pen, 2);
    pen_tail(pen, FAINT, place);
}

/* Opens or closes a holder, and selects it if it is in the list at this moment. */
static void toggle(struct view *view, uint64_t id)
{
    struct holder_list *list = view->data;
    if (map_get(&list->toggled, id) != MAP_NONE)
        map_remove(&list->toggled, id);
    else if (!map_put(&list->toggled, id, 0))
        app_say_out_of_memory(view->app);
    struct error err;
    if (view->count == 0 || !app_check(view->app, make_lines(view, &err), &err))
        return;
    if (view->selected >= view->count)
        view->selected = view->count - 1;
    for (size_t i = 0; i < view->count; i++)
        if (line_at(view, i).kind == LINE_HOLDER && line_at(view, i).id == id)
            view->selected = i;
}

static bool handle(struct view *view, enum request request)
{
    struct holder_list *list = view->data;
    if (request == REQUEST_BACK && list->trail.count > 0) {
        toggle(view, list->trail.items[--list->trail.count]);
        return true;
    }
    if (request != REQUEST_ENTER || view->count == 0)
        return false;
    struct holder_line line = line_at(view, view->selected);
    if (line.kind != LINE_HOLDER || !has_more(line.row))
        return view_enter_source(view, request);
    if (array_push(&list->trail, line.id))
        toggle(view, line.id);
    else
        app_say_out_of_memory(view->app);
    return true;
}

/* Held bytes belong to holders, so an allocating line has its values among the live bytes. */
static void lead_to(struct view *view, const struct view *next)
{
    (void)next;
    const struct profile *profile = view->app->session->profile;
    const struct metric *live = profile_metric_in_role(profile, ROLE_LIVE_BYTES);
    if (live && view->count && line_at(view, view->selected).kind == LINE_ORIGIN)
        app_set_metric(view->app, (size_t)(live - profile->metrics));
}

/* What was opened stays open as the file grows. */
static bool carry_over(struct view *view)
{
    struct holder_list *list = view->data;
    struct holder_list kept = {.toggled = list->toggled, .trail = list->trail};
    list->toggled = (struct map){0};
    list->trail = (path_ids){0};
    view_reset(view);
    *list = kept;
    return true;
}

static const struct hint hints[] = {
    {REQUEST_ENTER, "open or close"},
    {REQUEST_BACK, "back"},
    {REQUEST_SOURCE, "source"},
    {REQUEST_LATER, "time"},
    {REQUEST_EDIT, "edit"},
    {REQUEST_LEAKS, "leaks"},
    {0},
};

const struct view_type holders_view = {
    .title = "Holders",
    .request = REQUEST_HOLDERS,
    .flags = VIEW_TIMED | VIEW_INVERTED | VIEW_ONE_RUN,
    .data_size = sizeof(struct holder_list),
    .hints = hints,
    .open = open_view,
    .load = load,
    .release = release,
    .carry_over = carry_over,
    .draw_heading = draw_heading,
    .draw_line = draw_line,
    .handle = handle,
    .lead_to = lead_to,
    .subject = subject,
};
