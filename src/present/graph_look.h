/* How a call graph looks and what it says. The page, the pictures and dot text all follow this.
 * Lengths are in points. */
#ifndef PRESENT_GRAPH_LOOK_H
#define PRESENT_GRAPH_LOOK_H

#include "answer/call_graph.h"
#include "layout/protocol.h"
#include "present/describe.h"

#define GRAPH_LINE_LIMIT 7
#define GRAPH_LINE_PITCH 1.25 /* of a line's font size */
#define GRAPH_LABEL_SIZE 11   /* the font size of an arrow's label */

struct graph_line {
    char text[160]; /* printable */
    double size;    /* of its font */
    bool is_name;
};

struct box_look {
    struct graph_line lines[GRAPH_LINE_LIMIT];
    size_t line_count;
    struct layout_size size; /* which grows with its self */
    double heat;             /* from 0 to 1 with its total; negative for what shrank */
};

struct arrow_look {
    struct label label;
    double label_width;
    double thickness, head_length;
    double heat; /* as for a box */
};

/* The amounts that get the strongest look. */
struct graph_scale {
    const struct summary *summary;
    double self, total;
};

struct graph_scale graph_scale(const struct call_graph *graph);

/* False when memory runs out. */
bool graph_box_look(const struct graph_scale *scale, const struct call_node *node,
                    struct box_look *look);
struct arrow_look graph_arrow_look(const struct graph_scale *scale, const struct call_edge *edge);

/* "Shows 20 of 412 functions and 31 of 977 calls. The functions left out have 1.2 MB ..." */
struct sentence graph_describe_extent(const struct call_graph *graph, enum grouping by);

/* How to read the sizes and the colours. */
struct sentence graph_describe_key(const struct call_graph *graph);

#endif
