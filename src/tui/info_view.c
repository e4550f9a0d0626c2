/* What the file is: its warnings, facts, totals and events. */
#include <string.h>

#include "base/units.h"
#include "present/notes.h"
#include "tui/app.h"
#include "tui/label_list.h"

static void add_warnings(struct view *view, const struct profile *profile, const char *title)
{
    if (profile->warnings.count)
        label_list_add_title(view, title);
    for (size_t i = 0; i < profile->warnings.count; i++)
        label_list_add(view, "warning", "%s", profile->warnings.items[i]);
}

static void add_facts(struct view *view, const struct profile *profile)
{
    const struct session_options *options = &view->app->session->options;
    label_list_add_title(view, "File");
    label_list_add(view, "path", "%s", options->main.path);
    if (options->base.path)
        label_list_add(view, "base", "%s", options->base.path);
    label_list_add(view, "format", "%s%s", profile->format,
                   profile->complete ? "" : ", incomplete");
    label_list_add(view, "duration", "%s (%s)",
                   units_time(profile->duration, profile->time_unit).text, profile->time_unit);
    struct sentence domains = describe_domains(profile);
    for (size_t i = 0; i < profile->properties.count; i++) {
        const char *key = profile->properties.items[i].key;
        bool is_domains = domains.text[0] && strcmp(key, PROPERTY_DOMAINS) == 0;
        label_list_add(view, key, "%s",
                       is_domains ? domains.text : profile->properties.items[i].value);
    }
    if (note_on_callers(profile))
        label_list_add(view, "callers", "%s", note_on_callers(profile));
    if (note_on_positions(profile))
        label_list_add(view, "source lines", "%s", note_on_positions(profile));
}

static void add_totals(struct view *view, const struct profile *profile, const char *title)
{
    label_list_add_title(view, title);
    for (size_t i = 0; i < profile->metric_count; i++) {
        const struct metric *metric = &profile->metrics[i];
        if (!profile_knows(profile, metric))
            label_list_add(view, metric->name, "unknown, since there are no snapshots");
        else
            label_list_add(view, metric->name, "%s",
                           units_amount(metric->final, metric->unit).text);
    }
    for (size_t i = 0; i < profile->counters.count; i++) {
        const struct counter *counter = &profile->counters.items[i];
        if (counter->values.count)
            label_list_add(
                view, counter->name, "%s",
                units_amount(counter->values.items[counter->values.count - 1], counter->unit).text);
    }
}

static void add_events(struct view *view, const struct profile *profile)
{
    if (profile->events.count)
        label_list_add_title(view, "Events");
    for (size_t i = 0; i < profile->events.count; i++) {
        const struct event *event = &profile->events.items[i];
        label_list_add(view, units_time(event->time, profile->time_unit).text, "%s", event->name);
    }
}

static bool load(struct view *view, struct error *err)
{
    const struct session *session = view->app->session;
    label_list_release(view);
    add_warnings(view, session->profile, "Warnings");
    if (session->base)
        add_warnings(view, session->base, "Warnings about the base");
    add_facts(view, session->profile);
    add_totals(view, session->profile, "At the end");
    if (session->base)
        add_totals(view, session->base, "At the end of the base");
    add_events(view, session->profile);
    return label_list_finish(view, err);
}

static void draw_heading(struct view *view, struct pen *pen)
{
    pen_name(pen, BOLD, view->app->session->name);
}

static const struct hint hints[] = {{REQUEST_BACK, "back"}, {REQUEST_SEARCH, "search"}, {0}};

const struct view_type info_view = {
    .title = "Info",
    .request = REQUEST_INFO,
    .flags = VIEW_UNFILTERED,
    .data_size = sizeof(struct label_list),
    .hints = hints,
    .load = load,
    .release = label_list_release,
    .draw_heading = draw_heading,
    .draw_line = label_list_draw_line,
    .describe = label_list_describe,
};
