/* A form with every filter that the profile allows, made from the query language's own table. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/buffer.h"
#include "tui/app.h"

#define NAME_WIDTH 13

/* There is a line for each filter in use, and one for each option that has none or may repeat. */
struct field {
    const struct query_option *option;
    ptrdiff_t filter; /* in the state, or -1 */
};

struct form {
    ARRAY(struct field) fields;
};

static struct field field_at(const struct view *view, size_t index)
{
    const struct form *form = view->data;
    return form->fields.items[index];
}

static const char *value_of(const struct view *view, struct field field)
{
    if (field.filter < 0)
        return "";
    return field.option->argument ? view->app->state.filters.items[field.filter].value : "on";
}

static void release(struct view *view)
{
    struct form *form = view->data;
    array_free(&form->fields);
}

static bool takes_patterns(const struct query_option *option)
{
    return option->argument && !strcmp(option->argument, "RE");
}

static bool is_offered(const struct query_option *option, const struct profile *profile)
{
    return (option->group & (OPTIONS_FRAMES | OPTIONS_OWNER)) ||
           (option->group == OPTIONS_BLOCKS && request_is_offered(REQUEST_BLOCKS, profile));
}

static bool add_fields(struct form *form, const struct state *state,
                       const struct query_option *option)
{
    bool ok = true;
    for (size_t i = 0; ok && i < state->filters.count; i++)
        if (!strcmp(state->filters.items[i].name, option->name))
            ok = array_push(&form->fields, (struct field){option, (ptrdiff_t)i});
    if (ok && (takes_patterns(option) || state_find_filter(state, option->name) < 0))
        ok = array_push(&form->fields, (struct field){option, -1});
    return ok;
}

static bool load(struct view *view, struct error *err)
{
    struct form *form = view->data;
    form->fields.count = 0;
    for (size_t i = 0; i < query_option_count; i++)
        if (is_offered(&query_options[i], view->app->session->profile) &&
            !add_fields(form, &view->app->state, &query_options[i]))
            return error_memory(err);
    view->count = form->fields.count;
    return true;
}

/* The meanings have the room that the values do not need. */
static int value_width(const struct view *view)
{
    struct pen pen = pen_at(view->app->screen, view->body, 0);
    int width = (int)strlen("Value");
    for (size_t i = 0; i < view->count; i++)
        width = (int)fmax(width, pen_measure(&pen, value_of(view, field_at(view, i))));
    return (int)fmin(width + 1, view->body.width / 3.0);
}

static void draw_heading(struct view *view, struct pen *pen)
{
    pen_printf(pen, BOLD, "%-*s%-*sMeaning", NAME_WIDTH, "Filter", value_width(view), "Value");
}

static void draw_line(struct view *view, struct pen *pen, size_t index)
{
    struct field field = field_at(view, index);
    pen_printf(pen, INKED(INK_ACCENT), "--%-*s", NAME_WIDTH - 2, field.option->name);
    struct pen value = pen_take(pen, value_width(view));
    pen_take_end(&value, 1);
    pen_name(&value, BOLD, value_of(view, field));
    pen_text(pen, PLAIN, field.option->help);
}

static void describe(struct view *view, size_t index, struct buffer *out)
{
    struct field field = field_at(view, index);
    buffer_printf(out, "%s %s %s", field.option->name, value_of(view, field), field.option->help);
}

/* The new value goes in first, so that a bad one leaves the old in place. */
static bool set_field(struct app *app, struct field field, const char *value, struct error *err)
{
    if (value && !app_add_filter(app, field.option->name, value, err))
        return false;
    if (field.filter >= 0)
        app_remove_filter(app, (size_t)field.filter);
    return true;
}

static void value_typed(struct app *app, enum prompt_event event, const char *text)
{
    if (event != PROMPT_ACCEPTED)
        return;
    struct view *view = app_view(app);
    struct error err;
    if (!set_field(app, field_at(view, view->selected), *text ? text : NULL, &err))
        prompt_refuse(&app->prompt, &err);
}

static bool handle(struct view *view, enum request request)
{
    if (request != REQUEST_ENTER || !view->count)
        return false;
    struct field field = field_at(view, view->selected);
    if (!field.option->argument) {
        struct error err;
        app_check(view->app, set_field(view->app, field, field.filter < 0 ? "" : NULL, &err), &err);
        return true;
    }
    char label[sizeof view->app->prompt.label];
    snprintf(label, sizeof label, "--%s %s: ", field.option->name, field.option->argument);
    prompt_open(&view->app->prompt, label, value_of(view, field), value_typed);
    return true;
}

static const struct hint hints[] = {
    {REQUEST_ENTER, "edit"},
    {REQUEST_BACK, "back"},
    {REQUEST_UNDO_FILTER, "drop newest"},
    {REQUEST_CLEAR_FILTERS, "drop all"},
    {0},
};

const struct view_type filters_view = {
    .title = "Filters",
    .request = REQUEST_FILTERS,
    .data_size = sizeof(struct form),
    .hints = hints,
    .load = load,
    .release = release,
    .draw_heading = draw_heading,
    .draw_line = draw_line,
    .handle = handle,
    .describe = describe,
};
