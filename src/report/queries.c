/* The engine's answers about stacks, each as a document. */
#include "answer/chart.h"
#include "answer/flame.h"
#include "answer/lines.h"
#include "answer/neighbours.h"
#include "answer/stacks.h"
#include "answer/top.h"
#include "answer/total.h"
#include "present/chart_rules.h"
#include "present/group_pattern.h"
#include "report/report.h"
#include "session/sources.h"

static json_t *add_integer(json_t *object, const char *key, int64_t value)
{
    return report_set(object, key, json_integer(value));
}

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
    json_t *object = add_integer(report_group(row->group), "value", row->value);
    object = add_integer(add_integer(object, "self", row->self), "total", row->total);
    if (top->summary.is_difference)
        object = add_integer(add_integer(object, "old", row->old), "new", row->old + row->value);
    if (row->samples >= 0)
        object = report_set(add_integer(object, "samples", row->samples), "few_samples",
                            json_boolean(row->few_samples));
    return row->spark ? report_set(object, "spark", report_integers(row->spark, top->spark_count))
                      : object;
}

json_t *report_top(struct session *session, const struct query *query, struct error *err)
{
    struct top top;
    if (!query_top(session->engine, query, &top, err))
        return NULL;
    json_t *rows = json_array();
    for (size_t i = 0; rows && i < top.count; i++)
        rows = report_append(rows, describe_row(&top, &top.rows[i]));
    json_t *document = describe_selection(session, query, &top.summary);
    document = report_set(add_integer(document, "available", (int64_t)top.available), "rows", rows);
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

json_t *report_series(struct session *session, const struct query *query, struct error *err)
{
    struct chart chart;
    if (!query_chart(session->engine, query, &chart, err))
        return NULL;
    json_t *times = json_array(), *layers = json_array();
    for (size_t i = 0; i < chart.count; i++)
        times = report_append(times, json_real(chart.times[i]));
    for (size_t i = 0; i < chart.layer_count; i++)
        layers =
            report_append(layers, report_set(report_group(chart.layers[i].group), "values",
                                             report_integers(chart.layers[i].values, chart.count)));
    json_t *document = json_pack(
        "{s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "metric", chart.metric->name, "unit",
        chart.metric->unit, "path", describe_path(session, query), "times", times, "ticks",
        report_integers(chart.ticks, chart.count), "totals",
        report_integers(chart.totals, chart.count), "peak",
        chart.count ? json_integer((json_int_t)chart.peak) : json_null(), "layers", layers);
    struct heap_line heap = chart_heap_line(session->profile, query, &chart);
    document = report_set(document, "heap_line", describe_heap_line(heap));
    chart_free(&chart);
    return report_done(document, err);
}

static json_t *describe_box(const struct flame *flame, const struct box *box)
{
    json_t *object =
        box->group ? report_group(box->group) : json_pack("{s:n, s:s}", "key", "name", "all");
    object = add_integer(add_integer(object, "parent", box->parent), "depth", box->depth);
    object = add_integer(add_integer(object, "value", box->value), "self", box->self);
    if (flame->summary.is_difference)
        object = add_integer(object, "old", box->old);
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

static json_t *list_neighbours(const struct neighbour *neighbours, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = report_append(
            list, add_integer(report_group(neighbours[i].group), "value", neighbours[i].value));
    return list;
}

json_t *report_neighbours(struct session *session, const struct query *query, struct error *err)
{
    struct neighbours found;
    if (!query_neighbours(session->engine, query, &found, err))
        return NULL;
    json_t *group = add_integer(report_group(found.group), "self", found.self);
    json_t *document = report_summary(&found.summary);
    document = report_set(document, "group", add_integer(group, "total", found.total));
    document = report_set(document, "callers", list_neighbours(found.callers, found.caller_count));
    document = report_set(document, "callees", list_neighbours(found.callees, found.callee_count));
    neighbours_free(&found);
    return report_done(document, err);
}

static json_t *list_line_values(const struct line_value *values, size_t count)
{
    json_t *list = json_array();
    for (const struct line_value *value = values; value < values + count; value++) {
        json_t *object = add_integer(json_object(), "line", value->line);
        if (value->first_column >= 0)
            object = add_integer(add_integer(object, "first_column", value->first_column),
                                 "end_column", value->end_column);
        list = report_append(
            list, add_integer(add_integer(object, "self", value->self), "total", value->total));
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
    for (size_t i = 0; i < query_limited(query, depth); i++)
        frames = report_append(frames, report_group(entries[i].group));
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
