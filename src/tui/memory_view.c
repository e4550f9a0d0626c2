/* Where the memory is: the process's size, in its parts. The chart has them over time, and the list
 * at the moment. Enter goes to the table of the stacks that make up a part. */
#include "present/growth_words.h"
#include "tui/app.h"

#define VALUE_WIDTH 10
#define SHARE_WIDTH 7
#define NAME_WIDTH 26

struct memory_list {
    struct footprint footprint;
    enum footprint_part parts[FOOTPRINT_PARTS]; /* of the lines, from the chart's top layer down */
    size_t snapshot;
};

static void release(struct view *view)
{
    struct memory_list *list = view->data;
    footprint_free(&list->footprint);
}

static bool load(struct view *view, struct error *err)
{
    struct memory_list *list = view->data;
    const struct profile *profile = view->app->session->profile;
    release(view);
    view->count = 0;
    view->why_empty = (struct sentence){"The size of the process has not been read yet"};
    if (!footprint_is_known(profile))
        return true;
    if (!footprint_make(&list->footprint, profile, err))
        return false;

    for (enum footprint_part part = FOOTPRINT_PARTS; part-- > 0;)
        if (list->footprint.knows[part])
            list->parts[view->count++] = part;
    int64_t tick = moment_tick(view->app->state.at, profile);
    list->snapshot = 0;
    while (list->snapshot + 1 < profile->snapshots.count &&
           profile->snapshots.items[list->snapshot + 1].tick <= tick)
        list->snapshot++;
    return true;
}

static void draw_heading(struct view *view, struct pen *pen)
{
    const struct memory_list *list = view->data;
    const struct profile *profile = view->app->session->profile;
    if (!list->footprint.points) {
        pen_text(pen, BOLD, " Resident size");
        return;
    }
    int64_t size = list->footprint.points[list->snapshot].resident;
    double time = profile->snapshots.items[list->snapshot].time;
    pen_column(pen, VALUE_WIDTH, BOLD, units_amount(size, "bytes").text);
    pen_printf(pen, BOLD, "resident at %s", units_time(time, profile->time_unit).text);
    pen_text(pen, PLAIN, ", for the whole process");
}

/* In full, what its line has no room for. */
static void draw_below_list(const struct view *view, const char *name, const char *meaning)
{
    struct area area = view->body;
    area.y += (int)view->count + 1;
    area.height -= (int)view->count + 1;
    if (area.height <= 0)
        return;
    struct sentence text = {""};
    sentence_append(&text, "%s: %s", name, meaning);
    pen_paragraph(view->app->screen, area, FAINT, text.text);
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    const struct memory_list *list = view->data;
    const struct footprint *footprint = &list->footprint;
    const struct footprint_point *point = &footprint->points[list->snapshot];
    enum footprint_part part = list->parts[index];
    pen_column(pen, VALUE_WIDTH, PLAIN, units_amount(point->parts[part], "bytes").text);
    pen_column(pen, SHARE_WIDTH, PLAIN, units_share(point->parts[part], point->resident).text);
    plot_draw_swatch(&view->app->plot, pen, plot_footprint_group(part));
    struct pen name = pen_take(pen, NAME_WIDTH);
    pen_printf(&name, PLAIN, " %s", describe_footprint_part(footprint, part));
    const char *meaning = explain_footprint_part(footprint, part);
    if (index == view->selected && pen_measure(pen, meaning) > pen_room(pen))
        draw_below_list(view, describe_footprint_part(footprint, part), meaning);
    pen_text(pen, FAINT, meaning);
}

static void describe(struct view *view, size_t index, struct buffer *out)
{
    const struct memory_list *list = view->data;
    buffer_puts(out, describe_footprint_part(&list->footprint, list->parts[index]));
}

static bool handle(struct view *view, enum request request)
{
    const struct memory_list *list = view->data;
    if (request != REQUEST_ENTER || !view->count)
        return false;
    struct app *app = view->app;
    const struct profile *profile = app->session->profile;
    enum footprint_part part = list->parts[view->selected];
    if (part != FOOTPRINT_LIVE && part != FOOTPRINT_NATIVE) {
        app_say(app, "This part has no stacks");
        return true;
    }
    enum metric_role role = part == FOOTPRINT_LIVE ? ROLE_LIVE_BYTES : ROLE_NATIVE_BYTES;
    struct detour detour = detour_begin(app);
    app_set_metric(app, profile_metric_in_role(profile, role) - profile->metrics);
    app_request(app, REQUEST_TABLE);
    detour_end(app, detour);
    return true;
}

static const struct hint hints[] = {
    {REQUEST_ENTER, "its stacks"},
    {REQUEST_BACK, "back"},
    {REQUEST_LATER, "time"},
    {REQUEST_LEAKS, "leaks"},
    {0},
};

const struct view_type memory_view = {
    .title = "Memory",
    .request = REQUEST_MEMORY,
    .flags = VIEW_TIMED | VIEW_FOOTPRINT | VIEW_ONE_RUN | VIEW_UNFILTERED,
    .data_size = sizeof(struct memory_list),
    .hints = hints,
    .load = load,
    .release = release,
    .draw_heading = draw_heading,
    .draw_line = draw_line,
    .handle = handle,
    .describe = describe,
};
