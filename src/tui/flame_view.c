/* The flame graph, hanging from the top. Its "lines" are the boxes that are wide enough to see. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "answer/flame.h"
#include "tui/app.h"
#include "tui/cells.h"

#define MOST_BOXES 5000
#define LEAST_MATCH_WIDTH 4 /* a narrower match is zoomed into */
#define LEAST_NAME_WIDTH 12
#define NO_TILE SIZE_MAX

/* A box's place on the screen. */
struct tile {
    const struct box *box;
    size_t parent; /* a tile */
    double next;   /* where its next child starts, in columns */
    int x, end;
    bool is_in_match;
    /* The parts of its value and of its matched weight that the tiles just below it show. */
    int64_t drawn, drawn_matched;
    bool has_narrow; /* children, which are not drawn */
};

typedef ARRAY(const struct group *) group_list;

struct flames {
    struct flame flame;
    ARRAY(struct tile) tiles;      /* in preorder */
    group_list selection;          /* leads to the selected tile, from one load to the next */
    const struct group *top_group; /* the path's last; NULL if there is none */
    uint32_t top_depth, levels;
};

static struct tile *tile_at(const struct view *view, size_t index)
{
    const struct flames *flames = view->data;
    return &flames->tiles.items[index];
}

/* ---- Loading ---- */

static void release(struct view *view)
{
    struct flames *flames = view->data;
    flame_free(&flames->flame);
    array_free(&flames->tiles);
    array_free(&flames->selection);
}

/* In a difference, a box is as wide as what it was and what it is, together. */
static double weight(const struct box *box)
{
    return (double)box->value + 2 * (double)box->old;
}

static int64_t matched_weight(const struct box *box)
{
    return box->matched + 2 * box->old_matched;
}

static bool lay_out(struct flames *flames, int width, struct error *err)
{
    const struct flame *flame = &flames->flame;
    flames->tiles.count = 0;
    flames->levels = 1;
    if (!flame->count || weight(flame->boxes) <= 0)
        return true;
    if (!array_reserve(&flames->tiles, flame->count))
        return error_memory(err);
    struct tile *tiles = flames->tiles.items;
    tiles[flames->tiles.count++] =
        (struct tile){flame->boxes, NO_TILE, .end = width, .has_narrow = flame->boxes->pruned};
    for (const struct box *box = flame->boxes + 1; box < flame->boxes + flame->count; box++) {
        size_t parent = flames->tiles.count - 1;
        while (tiles[parent].box->depth >= box->depth)
            parent = tiles[parent].parent;
        if (tiles[parent].box != &flame->boxes[box->parent])
            continue;
        double start = tiles[parent].next;
        tiles[parent].next += weight(box) / weight(flame->boxes) * width;
        struct tile tile = {
            .box = box,
            .parent = parent,
            .next = start,
            .x = (int)lround(start),
            .end = (int)lround(tiles[parent].next),
            .is_in_match = box->matches || tiles[parent].is_in_match,
            .has_narrow = box->pruned,
        };
        if (tile.end <= tile.x) {
            tiles[parent].has_narrow = true;
            continue;
        }
        if (box->depth >= flames->levels)
            flames->levels = box->depth + 1;
        tiles[parent].drawn += box->value;
        tiles[parent].drawn_matched += matched_weight(box);
        tiles[flames->tiles.count++] = tile;
    }
    return true;
}

/* The groups that lead from the root to a tile. */
static bool trace(const struct view *view, size_t index, group_list *groups, struct error *err)
{
    size_t depth = tile_at(view, index)->box->depth;
    if (!array_reserve(groups, depth))
        return error_memory(err);
    groups->count = depth;
    for (; depth; index = tile_at(view, index)->parent)
        groups->items[--depth] = tile_at(view, index)->box->group;
    return true;
}

/* The tile that the groups lead to, or as far as they go. */
static size_t follow(const struct view *view, const group_list *groups)
{
    size_t found = 0, depth = 0;
    for (size_t i = 1; i < view->count && depth < groups->count; i++)
        if (tile_at(view, i)->parent == found &&
            tile_at(view, i)->box->group == groups->items[depth]) {
            found = i;
            depth++;
        }
    return found;
}

static const struct group *find_top_group(const struct view *view, const struct query *query)
{
    if (query->path.count == 0)
        return NULL;
    struct error ignored; /* the box has its name from the path */
    const char *key = query->path.items[query->path.count - 1];
    return engine_group(view->app->session->engine, query, key, &ignored);
}

static bool load(struct view *view, struct error *err)
{
    struct flames *flames = view->data;
    struct query query = view_query(view);
    query.limit = MOST_BOXES;
    query.search = search_text_in(view);

    struct flame flame;
    bool ok = (!view->count || trace(view, view->selected, &flames->selection, err)) &&
              query_flame(view->app->session->engine, &query, &flame, err);
    if (ok) {
        flame_free(&flames->flame);
        flames->flame = flame;
        flames->top_group = find_top_group(view, &query);
        ok = lay_out(flames, screen_area(view->app->screen).width, err);
        view->count = flames->tiles.count;
        view->selected = follow(view, &flames->selection);
    }
    flames->selection.count = 0;
    view_note_callers(view);
    query.search = NULL;
    if (ok && view->count == 0)
        ok = view_explain(view, &query, "Nothing here is large enough to draw.", err);
    return ok;
}

/* ---- Drawing ---- */

static struct subject subject(struct view *view, size_t index)
{
    const struct flames *flames = view->data;
    const struct group *group = index == 0 ? flames->top_group : tile_at(view, index)->box->group;
    return subject_of_group(group, view->app->state.by);
}

static void draw_heading(struct view *view, struct pen *pen)
{
    const struct flames *flames = view->data;
    const struct summary *summary = &flames->flame.summary;
    if (!view->count)
        return;
    const struct tile *tile = tile_at(view, view->selected);
    const struct box *box = tile->box;
    if (flames->levels > (uint32_t)view->body.height) {
        char place[48];
        int width = snprintf(place, sizeof place, " level %u/%u ", box->depth, flames->levels - 1);
        struct pen corner = pen_take_end(pen, width);
        pen_text(&corner, PLAIN, place);
    }
    pen_text(pen, BOLD, cells_label(summary, box->value).text);
    if (!summary->is_difference)
        pen_printf(pen, PLAIN, " %s", units_share(box->value, summary->total).text);
    pen_printf(pen, PLAIN, ", self %s", cells_label(summary, box->self).text);
    if (tile->has_narrow)
        pen_printf(pen, PLAIN, ", %s too narrow",
                   cells_label(summary, box->value - box->self - tile->drawn).text);
    pen_text(pen, PLAIN, view->fold ? ", recursion folded  " : "  ");
    if (subject(view, view->selected).group)
        cells_subject(pen, subject(view, view->selected));
}

/* A function keeps its colour wherever it is. A difference shows what grew and what shrank. */
static enum ink box_ink(const struct view *view, const struct box *box)
{
    const struct flames *flames = view->data;
    if (flames->flame.summary.is_difference)
        return box->value ? cells_change_ink(box->value) : INK_OTHER;
    if (!box->group)
        return INK_OTHER;
    const char *name = box->group->function ? box->group->function : box->group->name;
    return INK_LAYER + hash_bytes(name, strlen(name)) % LAYER_INKS;
}

static const char *box_name(const struct view *view, const struct box *box)
{
    if (box->group)
        return box->group->name;
    return view->path.count ? view->path_names.items[view->path.count - 1] : "all";
}

/* The top box is one if the search has zoomed into it. */
static bool is_match(const struct view *view, const struct tile *tile)
{
    const struct flames *flames = view->data;
    if (tile->box->group)
        return tile->box->matches;
    return flames->top_group && group_matches(flames->top_group, view->app->search.text);
}

static void draw_tile(struct view *view, size_t index, int line)
{
    const struct tile *tile = tile_at(view, index);
    struct pen row = pen_at(view->app->screen, view->body, line);
    pen_skip(&row, tile->x);
    struct pen pen = pen_take(&row, tile->end - tile->x);
    app_hotspot(view->app, &pen, view_click_line, index);

    const struct flames *flames = view->data;
    struct style style = {.ink = INK_BLACK};
    enum ink paper = box_ink(view, tile->box);
    enum glyph edge = GLYPH_EDGE;
    if (flames->flame.has_search && is_match(view, tile)) {
        edge = GLYPH_MATCH;
        if (!flames->flame.summary.is_difference)
            paper = INK_WARNING;
    } else if (flames->flame.has_search) {
        style = PLAIN;
        paper = INK_BAR;
        if (!tile->is_in_match && matched_weight(tile->box) > tile->drawn_matched)
            edge = GLYPH_HIDDEN_MATCH;
    }
    if (index == view->selected) {
        style = BOLD;
        paper = screen_has_colour(pen.screen) ? INK_SELECTION : INK_DEFAULT;
        edge = GLYPH_POINTER;
    }
    pen_paper(&pen, paper);
    pen_glyph(&pen, style, edge);
    /* A few characters are best spent on the end, which has the line's number. */
    if (pen_room(&pen) >= LEAST_NAME_WIDTH)
        cells_name(&pen, style, box_name(view, tile->box));
    else if (pen_room(&pen) > 2)
        pen_tail(&pen, style, box_name(view, tile->box));
}

static void draw_body(struct view *view)
{
    struct flames *flames = view->data;
    uint32_t depth = tile_at(view, view->selected)->box->depth;
    uint32_t height = (uint32_t)view->body.height;
    if (flames->top_depth + height > flames->levels)
        flames->top_depth = flames->levels > height ? flames->levels - height : 0;
    if (depth < flames->top_depth)
        flames->top_depth = depth;
    else if (depth >= flames->top_depth + height)
        flames->top_depth = depth + 1 - height;
    for (size_t i = 0; i < view->count; i++)
        draw_tile(view, i, (int)tile_at(view, i)->box->depth - (int)flames->top_depth);
}

/* ---- Requests ---- */

/* In preorder, the boxes of one depth come from left to right. */
static void move_across(struct view *view, int step)
{
    uint32_t depth = tile_at(view, view->selected)->box->depth;
    for (size_t i = view->selected + step; i < view->count; i += step)
        if (tile_at(view, i)->box->depth == depth) {
            view->selected = i;
            return;
        }
}

static void move_up(struct view *view, int levels)
{
    for (; levels > 0 && view->selected; levels--)
        view->selected = tile_at(view, view->selected)->parent;
}

static void move_down(struct view *view, int levels)
{
    for (; levels > 0 && view->selected + 1 < view->count; levels--)
        view->selected += tile_at(view, view->selected + 1)->parent == view->selected;
}

static void zoom(struct view *view)
{
    struct error err;
    group_list groups = {0};
    bool ok = trace(view, view->selected, &groups, &err) &&
              view_push_route(view, groups.items, groups.count, &err);
    app_check(view->app, ok, &err);
    array_free(&groups);
}

/* Selects the box that was zoomed into. Its group alone would not tell it from others. */
static bool zoom_out(struct view *view)
{
    struct flames *flames = view->data;
    struct engine *engine = view->app->session->engine;
    struct query query = view_query(view);
    if (query.path.count == 0)
        return false;
    size_t stop = view->path_stops.items[view->path_stops.count - 1];
    flames->selection.count = 0;
    for (size_t i = stop; i < query.path.count; i++) {
        struct error ignored; /* the selection stops short of the box, and no more */
        const struct group *group = engine_group(engine, &query, query.path.items[i], &ignored);
        if (!group || !array_push(&flames->selection, group))
            break;
    }
    view_pop_path(view);
    view->wanted_key = NULL;
    return true;
}

static bool handle(struct view *view, enum request request)
{
    if (request == REQUEST_BACK)
        return zoom_out(view);
    if (!view->count)
        return false;
    ptrdiff_t levels = view_distance(view, request);
    if (levels != 0) {
        move_up(view, (int)-levels);
        move_down(view, (int)levels);
        return true;
    }
    switch (request) {
    case REQUEST_EARLIER:
    case REQUEST_LATER:
        move_across(view, request == REQUEST_LATER ? 1 : -1);
        return true;
    case REQUEST_ENTER:
        zoom(view);
        return true;
    case REQUEST_FOLD:
        view_cut_path(view, 0);
        view->fold = !view->fold;
        state_change_selection(&view->app->state);
        return true;
    default:
        return false;
    }
}

static bool show_match(struct view *view, const struct summary *summary, const struct match *match,
                       struct error *err)
{
    struct flames *flames = view->data;
    struct box whole = {.value = summary->total, .old = summary->old_total};
    struct box part = {.value = match->value, .old = match->old};
    int width = screen_area(view->app->screen).width;
    flames->selection.count = 0;
    view->count = 0;
    view->version = 0;
    if (weight(&part) * width < weight(&whole) * LEAST_MATCH_WIDTH)
        return view_push_route(view, match->route, match->route_count, err);
    for (size_t i = 0; i < match->route_count; i++)
        if (!array_push(&flames->selection, match->route[i]))
            return error_memory(err);
    return true;
}

static bool backtrace(struct view *view, size_t index, struct backtrace *out, struct error *err)
{
    group_list groups = {0};
    bool ok = trace(view, index, &groups, err) &&
              backtrace_below(view, groups.items, groups.count, out, err);
    array_free(&groups);
    return ok;
}

static bool carry_over(struct view *view)
{
    struct flames *flames = view->data;
    group_list *selection = &flames->selection;
    struct error ignored;
    if (view->count && !trace(view, view->selected, selection, &ignored))
        return false;
    for (size_t i = 0; i < selection->count; i++)
        selection->items[i] = view_same_group(view, selection->items[i], view->app->state.by);
    flame_free(&flames->flame);
    flames->flame = (struct flame){0};
    flames->tiles.count = 0;
    view->count = 0;
    return true;
}

static const struct hint hints[] = {
    {REQUEST_ENTER, "zoom"},           {REQUEST_BACK, "back"},
    {REQUEST_MUCH_EARLIER, "earlier"}, {REQUEST_MUCH_LATER, "later"},
    {REQUEST_NEXT_GROUPING, "group"},  {REQUEST_SEARCH, "search"},
    {REQUEST_INVERT, "invert"},        {REQUEST_FOLD, "fold"},
    {REQUEST_CHART, "chart"},          {0},
};

const struct view_type flame_view = {
    .title = "Flame",
    .request = REQUEST_FLAME,
    .flags = VIEW_TIMED | VIEW_DRILLS | VIEW_INVERTED,
    .data_size = sizeof(struct flames),
    .hints = hints,
    .load = load,
    .release = release,
    .carry_over = carry_over,
    .draw_heading = draw_heading,
    .draw_body = draw_body,
    .handle = handle,
    .show_match = show_match,
    .subject = subject,
    .backtrace = backtrace,
};
