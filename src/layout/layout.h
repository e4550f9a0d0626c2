/* Places boxes and the arrows between them, with Graphviz.
 *
 * That library keeps its state in globals, prints, exits on some errors, leaks, and cannot be
 * interrupted. So it runs in a small program of its own, once for each layout. Any number of
 * threads may ask, a layout can be called off, and profview itself never loads the library. */
#ifndef LAYOUT_LAYOUT_H
#define LAYOUT_LAYOUT_H

#include "base/array.h"
#include "base/error.h"
#include "layout/protocol.h"

struct layout_graph {
    struct layout_counts counts; /* within the limits of protocol.h */
    struct layout_size boxes[LAYOUT_BOX_LIMIT];
    struct layout_arrow arrows[LAYOUT_ARROW_LIMIT];
};

struct layout {
    struct layout_size size;
    struct layout_point centres[LAYOUT_BOX_LIMIT];
    struct layout_route routes[LAYOUT_ARROW_LIMIT];
    ARRAY(struct layout_point) points; /* of all routes, in their order */
};

/* False, with the reason, in a build without Graphviz or if the program is not installed. */
bool layout_is_available(struct error *err);

/* Free the layout even if this fails. */
bool layout_run(const struct layout_graph *graph, struct layout *layout, struct error *err);
void layout_free(struct layout *layout);

#endif
