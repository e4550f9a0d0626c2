/* What profview and its layout program send each other. Both come from one build, so structs go as
 * they are. Lengths are in points, and y grows downwards.
 *
 *     question   layout_counts, a layout_size for each box, a layout_arrow for each arrow
 *     answer     the layout_size of the whole, a layout_point for each box's centre, and for each
 *                arrow a layout_route followed by its points */
#ifndef LAYOUT_PROTOCOL_H
#define LAYOUT_PROTOCOL_H

#include <stdint.h>

#define LAYOUT_PROGRAM "profview-layout"
#define LAYOUT_BOX_LIMIT 200
#define LAYOUT_ARROW_LIMIT 400
#define LAYOUT_POINT_LIMIT 10000 /* of one arrow */
#define LAYOUT_SECONDS 30        /* after which the program ends itself */

struct layout_counts {
    uint32_t boxes, arrows;
};

struct layout_size {
    double width, height;
};

struct layout_point {
    double x, y;
};

struct layout_arrow {
    uint32_t from, to;
    double weight; /* from 0 to 1: how much it matters that it is short and straight */
    double head_length;
    double label_width;
};

struct layout_route {
    struct layout_point label; /* its centre */
    struct layout_point tip;   /* the head goes from the last point to here */
    uint64_t point_count;      /* a start, and three for each cubic Bézier curve */
};

#endif
