/* The call graph, as a document. docs/call-graph.md lists its keys. */
#include <math.h>

#include "base/cancel.h"
#include "present/graph_drawing.h"
#include "present/group_pattern.h"
#include "report/report.h"

/* In quarters, which are exact in binary and so take few digits. */
static json_t *length_json(double length)
{
    return json_real(round(length * 4) / 4);
}

static json_t *heat_json(double heat)
{
    return json_real(round(heat * 128) / 128);
}

static json_t *point_json(struct layout_point point)
{
    return json_pack("[o, o]", length_json(point.x), length_json(point.y));
}

static json_t *points_json(const struct layout_point *points, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = report_append(list, point_json(points[i]));
    return list;
}

static json_t *box_json(const struct drawn_box *box)
{
    const struct box_look *look = &box->look;
    json_t *lines = json_array();
    for (size_t i = 0; i < look->line_count; i++) {
        const struct graph_line *line = &look->lines[i];
        lines =
            report_append(lines, json_pack("{s:o, s:o, s:o, s:b}", "text", report_text(line->text),
                                           "y", length_json(graph_line_offset(look, i)), "size",
                                           length_json(line->size), "is_name", line->is_name));
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "x", length_json(box->corner.x), "y",
                     length_json(box->corner.y), "width", length_json(look->size.width), "height",
                     length_json(look->size.height), "heat", heat_json(look->heat), "lines", lines);
}

static json_t *arrow_json(const struct drawn_arrow *arrow)
{
    return json_pack("{s:o, s:o, s:s, s:o, s:o, s:o}", "points",
                     points_json(arrow->points, arrow->point_count), "head",
                     points_json(arrow->head, COUNT_OF(arrow->head)), "label",
                     arrow->look.label.text, "label_at", point_json(arrow->label), "thickness",
                     length_json(arrow->look.thickness), "heat", heat_json(arrow->look.heat));
}

/* For `focus`. Null if no pattern stands for the group. */
static json_t *pattern_json(const struct group *group, enum grouping by)
{
    struct buffer text = {0};
    bool has_pattern = false;
    if (by == BY_SITE || by == BY_LINE)
        has_pattern = group_line_pattern(group, &text);
    else if (by == BY_FILE || (by != BY_MODULE && group->function))
        has_pattern = group_pattern(group, &text);
    json_t *pattern = text.failed ? NULL : report_text(has_pattern ? text.data : NULL);
    buffer_free(&text);
    return pattern;
}

static json_t *nodes_json(const struct call_graph *graph, const struct graph_drawing *drawing,
                          enum grouping by)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < graph->node_count; i++) {
        const struct call_node *node = &graph->nodes[i];
        json_t *object = report_group(node->group);
        object = report_set_integer(object, "self", node->self);
        object = report_set_integer(object, "total", node->total);
        if (graph->summary.is_difference) {
            object = report_set_integer(object, "old_self", node->old_self);
            object = report_set_integer(object, "old_total", node->old_total);
        }
        object = report_set(object, "recursive", json_boolean(node->is_recursive));
        object = report_set(object, "focused", json_boolean(node->is_focused));
        object = report_set(object, "matches", json_boolean(node->matches));
        object = report_set(object, "pattern", pattern_json(node->group, by));
        object = report_set(object, "box", drawing ? box_json(&drawing->boxes[i]) : json_null());
        list = report_append(list, object);
    }
    return list;
}

static json_t *edges_json(const struct call_graph *graph, const struct graph_drawing *drawing)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < graph->edge_count; i++) {
        const struct call_edge *edge = &graph->edges[i];
        json_t *object = report_set_integer(json_object(), "caller", edge->caller);
        object = report_set_integer(object, "callee", edge->callee);
        object = report_set_integer(object, "value", edge->value);
        if (graph->summary.is_difference)
            object = report_set_integer(object, "old", edge->old);
        object = report_set_integer(object, "direct", edge->direct);
        object = report_set(object, "indirect", json_boolean(edge->is_indirect));
        object =
            report_set(object, "arrow", drawing ? arrow_json(&drawing->arrows[i]) : json_null());
        list = report_append(list, object);
    }
    return list;
}

static json_t *omitted_json(const struct call_graph *graph)
{
    size_t nodes = graph->available_nodes - graph->node_count;
    json_t *object = report_set_integer(json_object(), "nodes", (int64_t)nodes);
    object = report_set_integer(object, "edges", (int64_t)graph->omitted_edges);
    object = report_set_integer(object, "self", graph->omitted_self);
    return report_set_integer(object, "largest_edge", graph->omitted_edge);
}

static json_t *search_json(const struct call_graph *graph, enum grouping by)
{
    json_t *list = json_array();
    for (size_t i = 0; i < graph->omitted_match_count; i++) {
        const struct call_node *node = &graph->omitted_matches[i];
        json_t *object = report_set_integer(report_group(node->group), "total", node->total);
        list = report_append(list, report_set(object, "pattern", pattern_json(node->group, by)));
    }
    return json_pack("{s:I, s:o}", "available", (json_int_t)graph->match_count, "left_out", list);
}

/* Without a drawing, `why` is the reason. */
static json_t *graph_json(const struct call_graph *graph, const struct graph_drawing *drawing,
                          const char *why, enum grouping by)
{
    json_t *document = report_summary(&graph->summary);
    document = report_set_integer(document, "available", (int64_t)graph->available_nodes);
    document = report_set_integer(document, "available_edges", (int64_t)graph->available_edges);
    document = report_set(document, "left_out", omitted_json(graph));
    document = report_set(document, "extent", report_text(graph_describe_extent(graph, by).text));
    document = report_set(document, "legend", report_text(graph_describe_key(graph).text));
    document = report_set_integer(document, "most_drawn", LAYOUT_BOX_LIMIT);
    json_t *size = json_null();
    if (drawing)
        size = json_pack("{s:o, s:o}", "width", length_json(drawing->layout.size.width), "height",
                         length_json(drawing->layout.size.height));
    document = report_set(document, "size", size);
    document = report_set(document, "not_drawn", report_text(drawing ? NULL : why));
    document = report_set(document, "nodes", nodes_json(graph, drawing, by));
    return report_set(document, "edges", edges_json(graph, drawing));
}

json_t *report_graph(struct session *session, const struct query *query, struct error *err)
{
    struct call_graph graph;
    if (!query_call_graph(session->engine, query, &graph, err))
        return NULL;

    /* The numbers are worth having without a drawing too. */
    struct error why = {0};
    struct graph_drawing *drawing = NULL;
    if (graph.node_count > LAYOUT_BOX_LIMIT || graph.edge_count > LAYOUT_ARROW_LIMIT)
        error_format(&why, ERROR_REQUEST, "a graph is drawn with at most %d boxes and %d arrows",
                     LAYOUT_BOX_LIMIT, LAYOUT_ARROW_LIMIT);
    else
        drawing = graph_drawing_new(&graph, &why);

    json_t *document = NULL;
    if (cancel_check(err))
        document = graph_json(&graph, drawing, why.message, query->by);
    if (query->search)
        document = report_set(document, "search", search_json(&graph, query->by));
    graph_drawing_free(drawing);
    call_graph_free(&graph);
    return report_done(document, err);
}
