/* One group between its callers and its callees, over all of its stacks. */
#include <math.h>
#include <string.h>

#include "answer/neighbours.h"
#include "tui/app.h"
#include "tui/cells.h"

#define BAR_WIDTH 10
#define LEAST_WIDTH_WITH_BARS 100

struct calls {
    struct subject centre;
    struct neighbours neighbours;
    int64_t largest; /* value, by size */
    text_list trail; /* the keys of the centres that Enter has left, to which Esc returns */
};

/* The lines are the callers, with the largest last; the group itself; and the callees. */
static struct neighbour line_at(const struct view *view, size_t index)
{
    const struct calls *calls = view->data;
    const struct neighbours *around = &calls->neighbours;
    if (index < around->caller_count)
        return around->callers[around->caller_count - 1 - index];
    if (index == around->caller_count)
        return (struct neighbour){
            .group = calls->centre.group, .value = around->total, .old = around->old_total};
    return around->callees[index - around->caller_count - 1];
}

static struct subject subject(struct view *view, size_t index)
{
    const struct calls *calls = view->data;
    struct neighbour line = line_at(view, index);
    return subject_of_caller(line.group, calls->centre.by, line.call);
}

static void release(struct view *view)
{
    struct calls *calls = view->data;
    neighbours_free(&calls->neighbours);
    array_free(&calls->trail);
}

static bool open_calls(struct view *view, struct error *err)
{
    struct view *from = selected_line_view(view->app, err);
    if (!from)
        return false;
    struct subject centre = view_subject(from);
    view_reset(view);
    ((struct calls *)view->data)->centre = centre;
    return true;
}

static bool load(struct view *view, struct error *err)
{
    struct calls *calls = view->data;
    const struct group *selected = view_subject(view).group;
    struct query query = view_query(view);
    query.by = calls->centre.by;
    query.key = calls->centre.group->key;
    struct neighbours around;
    if (!query_neighbours(view->app->session->engine, &query, &around, err))
        return false;
    neighbours_free(&calls->neighbours);
    calls->neighbours = around;
    view->count = around.caller_count + 1 + around.callee_count;
    calls->largest = 1;
    for (size_t i = 0; i < view->count; i++)
        if (llabs(line_at(view, i).value) > calls->largest)
            calls->largest = llabs(line_at(view, i).value);
    if (selected && selected != calls->centre.group)
        view->wanted_key = selected->key;
    else if (!view->wanted_key)
        view_centre(view, around.caller_count);
    if (view->count == 1 && !around.total && !around.old_total) {
        if (!view_explain(view, &query, "", err))
            return false;
        view->note = view->why_empty;
    }
    view_note_callers(view);
    return true;
}

static void draw_heading(struct view *view, struct pen *pen)
{
    const struct calls *calls = view->data;
    const struct neighbours *around = &calls->neighbours;
    struct sentence values = {""};
    sentence_append(&values, ": total %s, self %s",
                    cells_label(&around->summary, around->total).text,
                    cells_label(&around->summary, around->self).text);
    struct pen name = *pen;
    pen_take_end(&name, (int)strlen(values.text));
    cells_name(&name, BOLD, calls->centre.group->name);
    pen->x = name.x;
    pen_text(pen, PLAIN, values.text);
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    const struct calls *calls = view->data;
    const struct neighbours *around = &calls->neighbours;
    struct neighbour line = line_at(view, index);
    bool is_centre = index == around->caller_count;
    pen_column(pen, 7, FAINT, is_centre ? "" : index < around->caller_count ? "caller" : "callee");
    cells_value(pen, cells_value_width(&around->summary), &around->summary, line.value, false);
    enum ink ink = is_centre ? INK_WARNING : INK_LAYER;
    if (around->summary.is_difference)
        ink = cells_change_ink(line.value);
    if (view->body.width >= LEAST_WIDTH_WITH_BARS)
        pen_bar(pen, BAR_WIDTH, ink, fabs((double)line.value) / (double)calls->largest);
    pen_skip(pen, is_centre ? 2 : index < around->caller_count ? 0 : 4);
    cells_subject(pen, subject(view, index));
}

static void recentre(struct view *view, const struct group *centre)
{
    struct calls *calls = view->data;
    enum grouping by = calls->centre.by;
    text_list trail = calls->trail;
    calls->trail = (text_list){0};
    view_reset(view);
    calls->centre = subject_of_group(centre, by);
    calls->trail = trail;
}

static void follow(struct view *view)
{
    struct calls *calls = view->data;
    const struct group *next = view_subject(view).group;
    if (!next || next == calls->centre.group)
        return;
    struct error ignored;
    const char *key = state_keep(&view->app->state, calls->centre.group->key, &ignored);
    if (key && array_push(&calls->trail, key))
        recentre(view, next);
    else
        app_say_out_of_memory(view->app);
}

static bool follow_back(struct view *view)
{
    struct calls *calls = view->data;
    if (calls->trail.count == 0)
        return false;
    struct group earlier = {.key = calls->trail.items[--calls->trail.count]};
    const struct group *centre = view_same_group(view, &earlier, calls->centre.by);
    if (!centre)
        return false;
    view->wanted_key = calls->centre.group->key;
    recentre(view, centre);
    return true;
}

static bool handle(struct view *view, enum request request)
{
    if (request == REQUEST_BACK)
        return follow_back(view);
    if (request == REQUEST_ENTER)
        follow(view);
    return request == REQUEST_ENTER;
}

static bool carry_over(struct view *view)
{
    struct calls *calls = view->data;
    const struct group *centre = view_same_group(view, calls->centre.group, calls->centre.by);
    if (!centre)
        return false;
    if (view->selected != calls->neighbours.caller_count)
        view_keep_selection(view);
    recentre(view, centre);
    return true;
}

static const struct hint hints[] = {
    {REQUEST_ENTER, "follow"}, {REQUEST_BACK, "back"},     {REQUEST_SOURCE, "source"},
    {REQUEST_FOCUS, "focus"},  {REQUEST_SEARCH, "search"}, {0},
};

const struct view_type calls_view = {
    .title = "Calls",
    .request = REQUEST_CALLS,
    .flags = VIEW_TIMED,
    .data_size = sizeof(struct calls),
    .hints = hints,
    .open = open_calls,
    .load = load,
    .release = release,
    .carry_over = carry_over,
    .draw_heading = draw_heading,
    .draw_line = draw_line,
    .handle = handle,
    .subject = subject,
    .backtrace = backtrace_through,
};
