/* profview-layout: lays out one graph with Graphviz's library, as protocol.h describes. No other
 * file uses that library. It is given only sizes, and never any text from a profile. */
#include <gvc.h>
#include <gvplugin.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "layout/protocol.h"

#define INCH 72.0 /* points */
#define USUAL_HEAD_LENGTH 10.0
#define LABEL_CHARACTER_WIDTH 6.0 /* of Courier at 10 points */
#define LABEL_LIMIT 60
#define HEAVIEST 20

extern gvplugin_library_t gvplugin_dot_layout_LTX_library;

static Agnode_t *nodes[LAYOUT_BOX_LIMIT];
static Agedge_t *edges[LAYOUT_ARROW_LIMIT];

static bool receive(void *item, size_t size)
{
    return fread(item, size, 1, stdin) == 1;
}

static void answer(const void *item, size_t size)
{
    fwrite(item, size, 1, stdout);
}

static void set_text(void *object, const char *name, const char *text)
{
    agsafeset(object, (char *)name, (char *)text, "");
}

static void set_number(void *object, const char *name, double number)
{
    char text[32];
    snprintf(text, sizeof text, "%g", number);
    set_text(object, name, text);
}

static bool add_node(Agraph_t *graph, uint32_t index)
{
    struct layout_size size;
    if (!receive(&size, sizeof size))
        return false;
    char name[16];
    snprintf(name, sizeof name, "%u", (unsigned)index);
    Agnode_t *node = agnode(graph, name, 1);
    set_text(node, "shape", "box");
    set_text(node, "fixedsize", "true");
    set_text(node, "label", " ");
    set_number(node, "width", size.width / INCH);
    set_number(node, "height", size.height / INCH);
    nodes[index] = node;
    return true;
}

static bool add_edge(Agraph_t *graph, uint32_t index, uint32_t node_count)
{
    struct layout_arrow arrow;
    if (!receive(&arrow, sizeof arrow) || arrow.from >= node_count || arrow.to >= node_count)
        return false;
    char label[LABEL_LIMIT + 1] = "";
    double length = ceil(arrow.label_width / LABEL_CHARACTER_WIDTH);
    memset(label, 'x', (size_t)fmin(fmax(length, 1), LABEL_LIMIT));

    Agedge_t *edge = agedge(graph, nodes[arrow.from], nodes[arrow.to], NULL, 1);
    set_text(edge, "label", label);
    set_text(edge, "fontname", "Courier");
    set_number(edge, "fontsize", 10);
    set_number(edge, "arrowsize", arrow.head_length / USUAL_HEAD_LENGTH);
    set_number(edge, "weight", 1 + round(arrow.weight * HEAVIEST));
    edges[index] = edge;
    return true;
}

static struct layout_point place(Agraph_t *graph, pointf at)
{
    return (struct layout_point){at.x - GD_bb(graph).LL.x, GD_bb(graph).UR.y - at.y};
}

static void send_point(Agraph_t *graph, pointf at)
{
    struct layout_point placed = place(graph, at);
    answer(&placed, sizeof placed);
}

/* For an edge that Graphviz could not route: from the bottom of one box to the top of the other. */
static void send_straight_route(Agraph_t *graph, Agedge_t *edge)
{
    pointf start = ND_coord(agtail(edge));
    pointf tip = ND_coord(aghead(edge));
    start.y -= ND_ht(agtail(edge)) / 2;
    tip.y += ND_ht(aghead(edge)) / 2;
    pointf end = {tip.x, tip.y + USUAL_HEAD_LENGTH};
    pointf middle = {(start.x + end.x) / 2, (start.y + end.y) / 2};
    struct layout_route route = {place(graph, middle), place(graph, tip), 4};
    answer(&route, sizeof route);
    send_point(graph, start);
    send_point(graph, middle);
    send_point(graph, middle);
    send_point(graph, end);
}

static void send_route(Agraph_t *graph, Agedge_t *edge)
{
    if (!ED_spl(edge) || ED_spl(edge)->size != 1 || !ED_label(edge)) {
        send_straight_route(graph, edge);
        return;
    }
    const bezier *curve = ED_spl(edge)->list;
    size_t count = (size_t)curve->size;
    pointf tip = curve->eflag ? curve->ep : curve->list[count - 1];
    struct layout_route route = {place(graph, ED_label(edge)->pos), place(graph, tip), count};
    answer(&route, sizeof route);
    for (size_t i = 0; i < count; i++)
        send_point(graph, curve->list[i]);
}

static bool lay_out(void)
{
    struct layout_counts counts;
    if (!receive(&counts, sizeof counts))
        return false;
    if (counts.boxes > LAYOUT_BOX_LIMIT || counts.arrows > LAYOUT_ARROW_LIMIT)
        return false;

    /* With no other plug-in, it loads no fonts and reads no configuration. */
    lt_symlist_t plugins[] = {
        {"gvplugin_dot_layout_LTX_library", &gvplugin_dot_layout_LTX_library},
        {NULL, NULL},
    };
    GVC_t *context = gvContextPlugins(plugins, 0);
    Agraph_t *graph = agopen("calls", Agdirected, NULL);
    set_number(graph, "nodesep", .18);
    set_number(graph, "ranksep", .26);
    set_number(graph, "nslimit", 8); /* rounds for each node; more take long and change little */
    for (uint32_t i = 0; i < counts.boxes; i++)
        if (!add_node(graph, i))
            return false;
    for (uint32_t i = 0; i < counts.arrows; i++)
        if (!add_edge(graph, i, counts.boxes))
            return false;
    if (gvLayout(context, graph, "dot") != 0)
        return false;

    boxf bounds = GD_bb(graph);
    struct layout_size size = {bounds.UR.x - bounds.LL.x, bounds.UR.y - bounds.LL.y};
    answer(&size, sizeof size);
    for (uint32_t i = 0; i < counts.boxes; i++)
        send_point(graph, ND_coord(nodes[i]));
    for (uint32_t i = 0; i < counts.arrows; i++)
        send_route(graph, edges[i]);
    return fflush(stdout) == 0;
}

int main(void)
{
    alarm(LAYOUT_SECONDS);
    /* Graphviz cannot free all that it takes, so nothing is freed, and no leak checker may run. */
    _exit(lay_out() ? 0 : 1);
}
