/* The engine's answers about stacks, each as a document. */
#include "answer/chart.h"
#include "answer/flame.h"
#include "answer/lines.h"
#include "answer/neighbours.h"
#include "answer/search.h"
#include "answer/stacks.h"
#include "answer/top.h"
#include "answer/total.h"
#include "present/chart_rules.h"
#include "present/empty_words.h"
#include "present/group_pattern.h"
#include "report/report.h"
#include "session/sources.h"

/* The groups of the query's path, whose keys have been found before. */
static json_t *describe_path(struct session *session, const struct query *query)
{
    json_t *list = json_array();
    struct error ignored;
    for (size_t i = 0; i < query->path.count; i++) {
        const struct group *group =
            engine_group(session->engine, query, query->path.items[i], &ignored);
        list = report_append(list, group ? report_group(group) : NULL);
    }
    return list;
}

static json_t *describe_selection(struct session *session, const struct query *query,
                                  const struct summary *summary)
{
    return report_set(report_summary(summary), "path", describe_path(session, query));
}

json_t *report_selection(struct session *session, const struct query *query, struct error *err)
{
    struct summary summary;
    if (!query_summary(session->engine, query, &summary, err))
        return NULL;
    return report_done(describe_selection(session, query, &summary), err);
}

static json_t *describe_row(const struct top *top, const struct row *row)
{
    json_t *object = report_set_integer(report_group(row->group), "value", row->value);
    object = report_set_integer(report_set_integer(object, "self", row->self), "total", row->total);
    if (top->summary.is_difference) {
        object = report_set_integer(report_set_integer(object, "old", row->old), "new",
                                    row->old + row->value);
        object = report_set_integer(object, "old_self", row->old_self);
        object = report_set_integer(object, "old_total", row->old_total);
    }
    if (top->has_calls)
        object = report_set(object, "call", report_call(row->call));
    if (row->samples >= 0)
        object = report_set(report_set_integer(object, "samples", row->samples), "few_samples",
                            json_boolean(row->few_samples));
    return row->spark ? report_set(object, "spark", report_integers(row->spark, top->spark_count))
                      : object;
}

static json_t *describe_rest(const struct top *top)
{
    json_t *object = report_set_integer(json_object(), "value", top->rest.value);
    object = report_set_integer(object, "self", top->rest.self);
    if (top->summary.is_difference)
        object = report_set_integer(object, "old", top->rest.old);
    return object;
}

json_t *report_why_empty(struct session *session, const struct query *query, struct error *err)
{
    struct sentence reason;
    if (!describe_why_empty(session->engine, query, &reason, err))
        return NULL;
    json_t *text = report_text(reason.text[0] ? reason.text : NULL);
    return report_done(report_set(json_object(), "reason", text), err);
}

json_t *report_top(struct session *session, const struct query *query, struct error *err)
{
    struct top top;
    if (!query_top(session->engine, query, &top, err))
        return NULL;
    struct sentence why_empty = {""};
    struct query table = *query;
    table.key = NULL;
    if (top.count == 0 && !describe_why_empty(session->engine, &table, &why_empty, err)) {
        top_free(&top);
        return NULL;
    }
    json_t *rows = json_array();
    for (size_t i = 0; rows && i < top.count; i++)
        rows = report_append(rows, describe_row(&top, &top.rows[i]));
    json_t *document = describe_selection(session, query, &top.summary);
    document =
        report_set(report_set_integer(document, "available", (int64_t)top.available), "rows", rows);
    document = report_set(document, "rest", describe_rest(&top));
    if (why_empty.text[0])
        document = report_set(document, "why_empty", report_text(why_empty.text));
    top_free(&top);
    return report_done(document, err);
}

static json_t *describe_heap_line(struct heap_line line)
{
    if (!line.counter)
        return json_null();
    return json_pack("{s:s, s:I, s:b}", "counter", line.counter->name, "peak",
                     (json_int_t)line.peak, "drawn", line.is_drawn);
}

static json_t *describe_chart(const struct profile *profile, const struct query *query,
                              const struct chart *chart)
{
    json_t *times = json_array();
    for (size_t i = 0; i < chart->count; i++)
        times = report_append(times, json_real(chart->times[i]));
    json_t *layers = json_array();
    for (size_t i = 0; i < chart->layer_count; i++) {
        json_t *values = report_integers(chart->layers[i].values, chart->count);
        json_t *layer = report_set(report_group(chart->layers[i].group), "values", values);
        layers = report_append(layers, layer);
    }

    json_t *object = report_set(json_object(), "times", times);
    object = report_set(object, "ticks", report_integers(chart->ticks, chart->count));
    object = report_set(object, "totals", report_integers(chart->totals, chart->count));
    object = report_set(object, "peak",
                        chart->has_peak ? json_integer((json_int_t)chart->peak) : json_null());
    object = report_set(object, "layers", layers);
    struct heap_line heap = chart_heap_line(profile, query, chart);
    return report_set(object, "heap_line", describe_heap_line(heap));
}

json_t *report_series(struct session *session, const struct query *query, struct error *err)
{
    struct chart chart;
    if (!query_chart(session->engine, query, &chart, err))
        return NULL;
    json_t *document = json_pack("{s:s, s:s, s:o}", "metric", chart.metric->name, "unit",
                                 chart.metric->unit, "path", describe_path(session, query));
    document = report_merge(document, describe_chart(session->profile, query, &chart));
    if (chart.base)
        document = report_set(document, "base", describe_chart(session->base, query, chart.base));
    chart_free(&chart);
    return report_done(document, err);
}

static json_t *describe_box(const struct flame *flame, const struct box *box)
{
    json_t *object =
        box->group ? report_group(box->group) : json_pack("{s:n, s:s}", "key", "name", "all");
    object =
        report_set_integer(report_set_integer(object, "parent", box->parent), "depth", box->depth);
    object = report_set_integer(report_set_integer(object, "value", box->value), "self", box->self);
    if (flame->summary.is_difference)
        object = report_set_integer(object, "old", box->old);
    if (flame->has_search) {
        object = report_set(object, "matches", json_boolean(box->matches));
        object = report_set_integer(object, "matched", box->matched);
    }
    if (flame->has_search && flame->summary.is_difference)
        object = report_set_integer(object, "old_matched", box->old_matched);
    return report_set(object, "pruned", json_boolean(box->pruned));
}

json_t *report_flame(struct session *session, const struct query *query, struct error *err)
{
    struct flame flame;
    if (!query_flame(session->engine, query, &flame, err))
        return NULL;
    json_t *boxes = json_array();
    for (size_t i = 0; boxes && i < flame.count; i++)
        boxes = report_append(boxes, describe_box(&flame, &flame.boxes[i]));
    json_t *document =
        report_set(describe_selection(session, query, &flame.summary), "boxes", boxes);
    flame_free(&flame);
    return report_done(document, err);
}

/* Long routes have the same groups over and over, so they share the objects in `known`. */
static json_t *list_route(const struct match *match, json_t *known)
{
    json_t *route = json_array();
    for (size_t i = 0; route && i < match->route_count; i++) {
        const struct group *group = match->route[i];
        if (!json_object_get(known, group->key))
            json_object_set_new(known, group->key, report_group(group));
        route = report_append(route, json_incref(json_object_get(known, group->key)));
    }
    return route;
}

json_t *report_search(struct session *session, const struct query *query, struct error *err)
{
    struct search_result found;
    if (!query_search(session->engine, query, &found, err))
        return NULL;
    json_t *known = json_object();
    json_t *matches = json_array();
    for (size_t i = 0; matches && i < found.count; i++) {
        const struct match *match = &found.matches[i];
        json_t *object = report_set_integer(report_group(match->group), "value", match->value);
        if (found.summary.is_difference)
            object = report_set_integer(object, "old", match->old);
        matches = report_append(matches, report_set(object, "route", list_route(match, known)));
    }
    json_decref(known);

    json_t *document = describe_selection(session, query, &found.summary);
    document = report_set_integer(document, "matched", found.matched);
    if (found.summary.is_difference)
        document = report_set_integer(document, "old_matched", found.old_matched);
    document = report_set_integer(document, "groups", (int64_t)found.groups);
    document = report_set_integer(document, "available", (int64_t)found.available);
    document = report_set(document, "too_deep", json_boolean(found.too_deep));
    search_result_free(&found);
    return report_done(report_set(document, "matches", matches), err);
}

static json_t *list_neighbours(const struct neighbours *found, bool are_callers)
{
    const struct neighbour *neighbours = are_callers ? found->callers : found->callees;
    size_t count = are_callers ? found->caller_count : found->callee_count;
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_t *object = report_group(neighbours[i].group);
        object = report_set_integer(object, "value", neighbours[i].value);
        if (found->summary.is_difference)
            object = report_set_integer(object, "old", neighbours[i].old);
        if (are_callers)
            object = report_set(object, "call", report_call(neighbours[i].call));
        list = report_append(list, object);
    }
    return list;
}

json_t *report_neighbours(struct session *session, const struct query *query, struct error *err)
{
    struct neighbours found;
    if (!query_neighbours(session->engine, query, &found, err))
        return NULL;
    json_t *group = report_set_integer(report_group(found.group), "self", found.self);
    group = report_set_integer(group, "total", found.total);
    if (found.summary.is_difference) {
        group = report_set_integer(group, "old_self", found.old_self);
        group = report_set_integer(group, "old_total", found.old_total);
    }
    json_t *document = report_set(report_summary(&found.summary), "group", group);
    document = report_set(document, "callers", list_neighbours(&found, true));
    document = report_set_integer(document, "callers_available", (int64_t)found.callers_available);
    document = report_set_integer(document, "callers_rest", found.callers_rest);
    document = report_set(document, "callees", list_neighbours(&found, false));
    document = report_set_integer(document, "callees_available", (int64_t)found.callees_available);
    document = report_set_integer(document, "callees_rest", found.callees_rest);
    neighbours_free(&found);
    return report_done(document, err);
}

static json_t *list_line_values(const struct line_value *values, size_t count)
{
    json_t *list = json_array();
    for (const struct line_value *value = values; value < values + count; value++) {
        json_t *object = report_set_integer(json_object(), "line", value->line);
        if (value->first_column >= 0)
            object =
                report_set_integer(report_set_integer(object, "first_column", value->first_column),
                                   "end_column", value->end_column);
        list =
            report_append(list, report_set_integer(report_set_integer(object, "self", value->self),
                                                   "total", value->total));
    }
    return list;
}

/* A file that cannot be read still has its values. */
static json_t *describe_text(const struct session *session, const char *file)
{
    struct buffer text = {0};
    struct error why;
    bool found = sources_read(session, file, &text, &why);
    json_t *object = json_pack("{s:o, s:o, s:o}", "file", report_text(file), "text",
                               report_text(found ? buffer_text(&text) : NULL), "missing",
                               report_text(found ? NULL : why.message));
    buffer_free(&text);
    return object;
}

json_t *report_source(struct session *session, const struct query *query, struct error *err)
{
    struct line_values values;
    if ((query->file && !sources_check_name(session, query->file, err)) ||
        !query_lines(session->engine, query, &values, err))
        return NULL;
    json_t *document =
        report_merge(report_summary(&values.summary), describe_text(session, query->file));
    document = report_set(document, "lines", list_line_values(values.lines, values.line_count));
    document = report_set(document, "expressions",
                          list_line_values(values.expressions, values.expression_count));
    line_values_free(&values);
    return report_done(document, err);
}

json_t *report_stack(struct session *session, const struct query *query, struct error *err)
{
    struct stack_entry *entries;
    size_t depth;
    if (!query_main_stack(session->engine, query, &entries, &depth, err))
        return NULL;
    json_t *frames = json_array();
    for (size_t i = 0; i < query_limited(query, depth); i++) {
        json_t *call = report_call(stack_entry_place(session->profile, &entries[i]));
        frames = report_append(frames, report_set(report_group(entries[i].group), "call", call));
    }
    free(entries);
    return report_done(json_pack("{s:I, s:o}", "depth", (json_int_t)depth, "stack", frames), err);
}

json_t *report_pattern(struct session *session, const struct query *query, struct error *err)
{
    if (!query->key) {
        error_usage(err, "the parameter 'key' is missing");
        return NULL;
    }
    const struct group *group = engine_group(session->engine, query, query->key, err);
    if (!group)
        return NULL;
    struct buffer text = {0};
    bool has_pattern = group_pattern(group, &text);
    json_t *pattern = text.failed ? NULL : report_text(has_pattern ? text.data : NULL);
    buffer_free(&text);
    return report_done(json_pack("{s:o}", "pattern", pattern), err);
}
