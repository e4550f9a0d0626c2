#include "present/graph_drawing.h"

#include <assert.h>
#include <math.h>

size_t graph_drawing_limit(size_t limit)
{
    return limit > 0 && limit < LAYOUT_BOX_LIMIT ? limit : LAYOUT_BOX_LIMIT;
}

static bool measure(const struct call_graph *graph, struct graph_drawing *drawing,
                    struct layout_graph *question, struct error *err)
{
    assert(graph->node_count <= LAYOUT_BOX_LIMIT && graph->edge_count <= LAYOUT_ARROW_LIMIT);
    question->counts = (struct layout_counts){graph->node_count, graph->edge_count};
    struct graph_scale scale = graph_scale(graph);
    for (size_t i = 0; i < graph->node_count; i++) {
        if (!graph_box_look(&scale, &graph->nodes[i], &drawing->boxes[i].look))
            return error_memory(err);
        question->boxes[i] = drawing->boxes[i].look.size;
    }
    for (size_t i = 0; i < graph->edge_count; i++) {
        const struct call_edge *edge = &graph->edges[i];
        struct arrow_look look = graph_arrow_look(&scale, edge);
        drawing->arrows[i].look = look;
        question->arrows[i] = (struct layout_arrow){
            edge->caller, edge->callee, look.heat * look.heat, look.head_length, look.label_width};
    }
    return true;
}

static void shape_head(struct drawn_arrow *arrow, struct layout_point tip)
{
    struct layout_point base = arrow->points[arrow->point_count - 1];
    double length = fmax(hypot(tip.x - base.x, tip.y - base.y), 1);
    double half_width = 2.5 + .75 * arrow->look.thickness;
    double across = (tip.y - base.y) / length * half_width;
    double down = (base.x - tip.x) / length * half_width;
    arrow->head[0] = tip;
    arrow->head[1] = (struct layout_point){base.x + across, base.y + down};
    arrow->head[2] = (struct layout_point){base.x - across, base.y - down};
}

static void place(const struct call_graph *graph, struct graph_drawing *drawing)
{
    const struct layout *layout = &drawing->layout;
    for (size_t i = 0; i < graph->node_count; i++) {
        struct drawn_box *box = &drawing->boxes[i];
        box->corner.x = layout->centres[i].x - box->look.size.width / 2;
        box->corner.y = layout->centres[i].y - box->look.size.height / 2;
    }
    size_t first_point = 0;
    for (size_t i = 0; i < graph->edge_count; i++) {
        struct drawn_arrow *arrow = &drawing->arrows[i];
        arrow->points = &layout->points.items[first_point];
        arrow->point_count = layout->routes[i].point_count;
        arrow->label = layout->routes[i].label;
        shape_head(arrow, layout->routes[i].tip);
        first_point += arrow->point_count;
    }
}

struct graph_drawing *graph_drawing_new(const struct call_graph *graph, struct error *err)
{
    struct graph_drawing *drawing = calloc(1, sizeof *drawing);
    if (!drawing) {
        error_memory(err);
        return NULL;
    }
    struct layout_graph question;
    if (!measure(graph, drawing, &question, err) || !layout_run(&question, &drawing->layout, err)) {
        graph_drawing_free(drawing);
        return NULL;
    }
    place(graph, drawing);
    return drawing;
}

void graph_drawing_free(struct graph_drawing *drawing)
{
    if (drawing)
        layout_free(&drawing->layout);
    free(drawing);
}

double graph_line_offset(const struct box_look *look, size_t line)
{
    double above = 0;
    double all = 0;
    for (size_t i = 0; i < look->line_count; i++) {
        double height = look->lines[i].size * GRAPH_LINE_PITCH;
        if (i == line)
            above = all + height / 2;
        all += height;
    }
    return (look->size.height - all) / 2 + above;
}
