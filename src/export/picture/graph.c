/* The call graph. */
#include <math.h>

#include "export/picture/plot.h"
#include "present/graph_drawing.h"

#define NARROWEST 760
#define CURVE_STEPS 16 /* straight pieces to a curve */
#define CORNER_RADIUS 5
#define CORNER_STEPS 4

struct sheet {
    struct scene *scene;
    struct point origin; /* of the layout, in the scene */
};

static void add_point(const struct sheet *sheet, double x, double y)
{
    scene_point(sheet->scene, sheet->origin.x + x, sheet->origin.y + y);
}

static void add_curve(const struct sheet *sheet, const struct layout_point *p)
{
    for (int step = 1; step <= CURVE_STEPS; step++) {
        double t = (double)step / CURVE_STEPS;
        double s = 1 - t;
        double weights[] = {s * s * s, 3 * s * s * t, 3 * s * t * t, t * t * t};
        struct point sum = {0, 0};
        for (size_t i = 0; i < COUNT_OF(weights); i++) {
            sum.x += weights[i] * p[i].x;
            sum.y += weights[i] * p[i].y;
        }
        add_point(sheet, sum.x, sum.y);
    }
}

static void draw_arrow(const struct sheet *sheet, const struct drawn_arrow *arrow, bool is_dashed)
{
    uint32_t color = plot_heat_line(arrow->look.heat);
    scene_shape(sheet->scene, is_dashed ? SHAPE_DASHES : SHAPE_LINE, color);
    scene_thicken(sheet->scene, arrow->look.thickness);
    add_point(sheet, arrow->points[0].x, arrow->points[0].y);
    for (size_t i = 0; i + 3 < arrow->point_count; i += 3)
        add_curve(sheet, &arrow->points[i]);
    scene_shape(sheet->scene, SHAPE_AREA, color);
    for (size_t i = 0; i < COUNT_OF(arrow->head); i++)
        add_point(sheet, arrow->head[i].x, arrow->head[i].y);
}

static void draw_label(const struct sheet *sheet, const struct drawn_arrow *arrow)
{
    struct text_style style = plot_style(COLOR_FAINT_INK, ALIGN_CENTRE, 0);
    style.size = GRAPH_LABEL_SIZE;
    style.has_halo = true;
    scene_text(sheet->scene, sheet->origin.x + arrow->label.x, sheet->origin.y + arrow->label.y,
               style, arrow->look.label.text);
}

/* The box with round corners, made larger on each side by `growth`. */
static void fill_box(const struct sheet *sheet, const struct drawn_box *box, double growth,
                     uint32_t color)
{
    double left = box->corner.x + CORNER_RADIUS;
    double top = box->corner.y + CORNER_RADIUS;
    double right = box->corner.x + box->look.size.width - CORNER_RADIUS;
    double bottom = box->corner.y + box->look.size.height - CORNER_RADIUS;
    const struct point centres[] = {{right, bottom}, {left, bottom}, {left, top}, {right, top}};
    double radius = CORNER_RADIUS + growth;
    scene_shape(sheet->scene, SHAPE_AREA, color);
    for (size_t corner = 0; corner < COUNT_OF(centres); corner++) {
        for (int step = 0; step <= CORNER_STEPS; step++) {
            double angle = M_PI_2 * ((double)corner + (double)step / CORNER_STEPS);
            add_point(sheet, centres[corner].x + radius * cos(angle),
                      centres[corner].y + radius * sin(angle));
        }
    }
}

static void draw_box(const struct sheet *sheet, const struct drawn_box *box,
                     const struct call_node *node)
{
    const struct box_look *look = &box->look;
    if (node->is_focused)
        fill_box(sheet, box, 2, COLOR_INK);
    else
        fill_box(sheet, box, .5, plot_heat_line(look->heat));
    fill_box(sheet, box, -.5, node->matches ? COLOR_MATCH : plot_heat_fill(look->heat));
    for (size_t i = 0; i < look->line_count; i++) {
        struct text_style style = plot_style(COLOR_INK, ALIGN_CENTRE, look->size.width);
        style.size = look->lines[i].size;
        style.keeps_end = true;
        scene_text(sheet->scene, sheet->origin.x + box->corner.x + look->size.width / 2,
                   sheet->origin.y + box->corner.y + graph_line_offset(look, i), style,
                   look->lines[i].text);
    }
}

static void draw(struct scene *scene, const struct call_graph *graph,
                 const struct graph_drawing *drawing)
{
    struct layout_size size = drawing->layout.size;
    struct sheet sheet = {scene, {(scene->width - size.width) / 2, scene->height + 8}};
    for (size_t i = graph->edge_count; i-- > 0;)
        draw_arrow(&sheet, &drawing->arrows[i], graph->edges[i].is_indirect);
    for (size_t i = 0; i < graph->edge_count; i++)
        draw_label(&sheet, &drawing->arrows[i]);
    for (size_t i = 0; i < graph->node_count; i++)
        draw_box(&sheet, &drawing->boxes[i], &graph->nodes[i]);
    scene->height = sheet.origin.y + size.height + 12;
}

static void draw_heading(struct scene *scene, const struct export_request *request,
                         const struct query *query, const struct call_graph *graph)
{
    struct buffer subject = {0}, finding = {0};
    buffer_printf(&subject, "call graph by %s", grouping_names[query->by]);
    buffer_puts(&finding, describe_summary(request->session->profile, &graph->summary).text);
    plot_heading(scene, request, &subject, &finding);
    plot_callers_warning(scene, request);
    buffer_free(&subject);
    buffer_free(&finding);
}

static void note_matches(struct scene *scene, const struct query *query,
                         const struct call_graph *graph)
{
    size_t shown = 0;
    for (size_t i = 0; i < graph->node_count; i++)
        shown += graph->nodes[i].matches;
    struct buffer note = {0};
    buffer_printf(&note, "Yellow: the matches of \"%s\" that have a box, which are %zu of %zu.",
                  query->search, shown, graph->match_count);
    plot_note(scene, buffer_text(&note));
    scene->failed |= note.failed;
    buffer_free(&note);
}

bool plot_graph(const struct export_request *request, struct scene *scene, struct error *err)
{
    if (!layout_is_available(err))
        return false;
    struct query query = export_query_of_graph(request);
    query.limit = graph_drawing_limit(query.limit);
    struct call_graph graph;
    if (!export_call_graph(request, &query, &graph, err))
        return false;
    struct graph_drawing *drawing = graph_drawing_new(&graph, err);
    if (!drawing) {
        call_graph_free(&graph);
        return false;
    }

    scene->width = ceil(fmax(drawing->layout.size.width + 2 * PLOT_MARGIN, NARROWEST));
    draw_heading(scene, request, &query, &graph);
    bool ok = true;
    if (graph.node_count == 0) {
        ok = plot_why_empty(scene, request, &query, err);
    } else {
        plot_note(scene, graph_describe_extent(&graph, query.by).text);
        if (query.search)
            note_matches(scene, &query, &graph);
        draw(scene, &graph, drawing);
        plot_note(scene, graph_describe_key(&graph).text);
    }
    graph_drawing_free(drawing);
    call_graph_free(&graph);
    return ok;
}
