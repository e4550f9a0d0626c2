#include "export/request.h"

#include <math.h>
#include <string.h>

/* ---- The options ---- */

static bool set_plot(struct export_request *request, const char *value, struct error *err)
{
    static const char *const plots[] = {
        [PLOT_CHART] = "chart",
        [PLOT_FLAME] = "flame",
        [PLOT_TIMELINE] = "timeline",
        [PLOT_GRAPH] = "graph",
    };
    size_t choice;
    if (!query_parse_choice(plots, COUNT_OF(plots), value, &choice, err))
        return false;
    request->plot = choice;
    return true;
}

/* One end of a stretch, which stays as it is when the text is empty. */
static bool parse_end(const char *text, double *end, enum axis_unit *unit)
{
    *unit = AXIS_ANY;
    return !*text || units_parse_instant(text, end, unit);
}

static bool set_zoom(struct export_request *request, const char *value, struct error *err)
{
    struct interval zoom = {true, -INFINITY, INFINITY};
    struct range_text range;
    if (!units_split_range(value, &range) ||
        !parse_end(range.low, &zoom.low, &request->zoom_units[0]) ||
        !parse_end(range.high, &zoom.high, &request->zoom_units[1]))
        return error_usage(err, "'%.100s' is not a stretch such as 1.5..3, 200ms.. or ..", value);
    if (zoom.low >= zoom.high)
        return error_usage(err, "the stretch '%.100s' does not end after it starts", value);
    request->zoom = zoom;
    return true;
}

static bool choose(const char *value, const char *yes, const char *no, bool *is_yes,
                   struct error *err)
{
    const char *const names[] = {yes, no};
    size_t choice;
    if (!query_parse_choice(names, COUNT_OF(names), value, &choice, err))
        return false;
    *is_yes = choice == 0;
    return true;
}

static bool set_heap_line(struct export_request *request, const char *value, struct error *err)
{
    return choose(value, "on", "off", &request->heap_line, err);
}

static bool set_flame(struct export_request *request, const char *value, struct error *err)
{
    return choose(value, "callees", "callers", &request->callees_below, err);
}

static bool add_box(struct export_request *request, const char *value, struct error *err)
{
    if (!array_push(&request->box, value))
        return error_memory(err);
    return true;
}

static bool set_view(struct export_request *request, const char *value, struct error *err)
{
    static const char *const views[] = {"table", "flame", "graph", "gc", "holders"};
    size_t choice;
    if (!query_parse_choice(views, COUNT_OF(views), value, &choice, err))
        return false;
    request->view = views[choice];
    return true;
}

static bool add_expanded(struct export_request *request, const char *value, struct error *err)
{
    if (!array_push(&request->expanded, value))
        return error_memory(err);
    return true;
}

static bool set_trunk(struct export_request *request, const char *value, struct error *err)
{
    bool is_on;
    if (!query_parse_switch(value, &is_on, err))
        return false;
    if (!is_on)
        request->given &= ~(unsigned)SCREEN_TRUNK;
    return true;
}

static const struct known_option {
    const char *name;
    enum export_option flag;
    bool (*set)(struct export_request *request, const char *value, struct error *err);
} options[] = {
    {"plot", SCREEN_PLOT, set_plot},
    {"zoom", SCREEN_ZOOM, set_zoom},
    {"heap-line", SCREEN_HEAP_LINE, set_heap_line},
    {"flame", SCREEN_FLAME, set_flame},
    {"box", SCREEN_BOX, add_box},
    {"view", SCREEN_VIEW, set_view},
    {"expand", SCREEN_EXPAND, add_expanded},
    {"trunk", SCREEN_TRUNK, set_trunk},
};

static const struct known_option *find_option(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (strcmp(options[i].name, name) == 0)
            return &options[i];
    return NULL;
}

bool export_request_owns(const char *name)
{
    return find_option(name) != NULL;
}

bool export_request_set(struct export_request *request, const char *name, const char *value,
                        struct error *err)
{
    request->by_given |= strcmp(name, "by") == 0;
    request->limit_given |= strcmp(name, "limit") == 0;
    const struct known_option *option = find_option(name);
    if (!option)
        return true;
    request->given |= option->flag;
    if (!option->set(request, value ? value : "", err))
        return error_prefix(err, "%s", name);
    return true;
}

void export_request_free(struct export_request *request)
{
    array_free(&request->box);
    array_free(&request->expanded);
}

/* ---- The queries ---- */

struct query export_query_by_function(const struct export_request *request)
{
    struct query query = *request->query;
    if (!request->by_given)
        query.by = BY_FUNCTION;
    return query;
}

static struct moment moment_at(double time)
{
    return (struct moment){.kind = isfinite(time) ? MOMENT_TIME : MOMENT_DEFAULT, .time = time};
}

struct query export_query_of_stretch(const struct export_request *request)
{
    struct query query = *request->query;
    if (!request->zoom.given)
        return query;
    query.at = (struct moment){0};
    query.from = moment_at(request->zoom.low);
    query.to = moment_at(request->zoom.high);
    return query;
}

bool export_flame_is_top_down(const struct export_request *request)
{
    if (request->query->path.count > 0)
        return request->query->inverted;
    return !(request->given & SCREEN_FLAME) || request->callees_below;
}

bool export_check_direction(const struct export_request *request, struct error *err)
{
    const struct query *query = request->query;
    if (query->path.count == 0 || !(request->given & SCREEN_FLAME))
        return true;
    if (request->callees_below != query->inverted)
        return error_usage(err, "a --path fixes the direction: it leads to callers, or with "
                                "--inverted to callees");
    return true;
}

bool export_query_of_box(const struct export_request *request, const struct query *whole,
                         struct query *zoomed, struct error *err)
{
    *zoomed = *whole;
    zoomed->anywhere = query_starts_anywhere(whole);
    zoomed->path = (text_list){0};
    if (array_append(&zoomed->path, whole->path.items, whole->path.count) &&
        array_append(&zoomed->path, request->box.items, request->box.count))
        return true;
    array_free(&zoomed->path);
    return error_memory(err);
}

struct query export_query_of_graph(const struct export_request *request)
{
    struct query query = export_query_by_function(request);
    if (!request->limit_given)
        query.limit = EXPORT_GRAPH_NODES;
    return query;
}

bool export_check_known(const struct export_request *request, struct error *err)
{
    const struct session *session = request->session;
    const struct metric *metric = engine_metric(session->engine, request->query, err);
    if (!metric)
        return false;
    if (!profile_knows(session->profile, metric))
        return error_request(err, "%s is unknown, since the profile has no snapshots",
                             metric->name);
    const struct metric *old =
        session->base ? profile_find_metric(session->base, metric->name) : NULL;
    if (old && !profile_knows(session->base, old))
        return error_request(err, "the change in %s is unknown, since the base has no snapshots",
                             metric->name);
    return true;
}

bool export_call_graph(const struct export_request *request, const struct query *query,
                       struct call_graph *graph, struct error *err)
{
    if (!query_call_graph(request->session->engine, query, graph, err))
        return false;
    if (!graph->summary.is_unknown)
        return true;
    struct summary summary = graph->summary;
    call_graph_free(graph);
    *graph = (struct call_graph){.summary = summary};
    return true;
}

bool export_chart(const struct export_request *request, const struct query *stretch,
                  struct chart *chart, struct error *err)
{
    const struct session *session = request->session;
    struct query query = *stretch;
    query.both = session->base != NULL;
    if (query.both &&
        !query_check_same_axis(session->profile->time_unit, session->base->time_unit, err))
        return error_prefix(err, "the base");
    if (!query_chart(session->engine, &query, chart, err))
        return false;
    if (chart->count > 0 || (chart->base && chart->base->count > 0))
        return true;

    const struct metric *metric = chart->metric;
    chart_free(chart);
    const char *why = "none was measured in this stretch";
    if (metric->kind == METRIC_WHOLE_RUN)
        why = "it is counted over the whole run only";
    else if (!profile_knows(session->profile, metric))
        why = "the profile has no snapshots";
    return error_request(err, "there are no values of %s over time to chart: %s", metric->name,
                         why);
}
