/* A call graph with a place for each box and a course for each arrow. */
#ifndef PRESENT_GRAPH_DRAWING_H
#define PRESENT_GRAPH_DRAWING_H

#include "layout/layout.h"
#include "present/graph_look.h"

struct drawn_box {
    struct box_look look;
    struct layout_point corner; /* the top left one */
};

struct drawn_arrow {
    struct arrow_look look;
    const struct layout_point *points; /* a start, and three for each cubic Bézier curve */
    size_t point_count;
    struct layout_point head[3]; /* a triangle, tip first */
    struct layout_point label;   /* its centre */
};

struct graph_drawing {
    struct layout layout;
    struct drawn_box boxes[LAYOUT_BOX_LIMIT];      /* one for each node */
    struct drawn_arrow arrows[LAYOUT_ARROW_LIMIT]; /* one for each edge */
};

/* The most nodes that can be drawn, in place of a limit of 0 or a higher one. */
size_t graph_drawing_limit(size_t limit);

/* The graph must be within that limit. NULL on failure. */
struct graph_drawing *graph_drawing_new(const struct call_graph *graph, struct error *err);
void graph_drawing_free(struct graph_drawing *drawing);

/* The middle of one of a box's lines, from its top. */
double graph_line_offset(const struct box_look *look, size_t line);

#endif
