/* What a timeline consists of, and the figures of each function's calls. */
#ifndef ANSWER_LANES_H
#define ANSWER_LANES_H

#include "query/engine.h"

struct bar {
    double start, end;
    double whole_start, whole_end; /* not cut by the stretch */
    uint16_t color;                /* of its first span */
    int64_t calls;                 /* more than 1 where calls lie too close to draw apart */
};

struct lane {
    const char *name;  /* in full */
    const char *label; /* without return type, and with parameters only to tell overloads apart */
    int64_t calls;     /* that touch the stretch */
    /* In the profile's time unit. These two count only what lies in the stretch, and `total` counts
     * recursion once. */
    double total, self;
    double mean, longest;              /* of whole calls */
    double longest_start, longest_end; /* of the first call that is as long */
    double first_start;
    struct bar *bars; /* by start, and cut to the stretch */
    size_t bar_count;
};

struct timeline {
    double start, end;
    struct lane *lanes; /* by their first start */
    size_t count;
    size_t available; /* lanes before the limit */
    /* Sums over the lanes that the limit left out. Their calls may nest, and then overlap in
     * `rest_total`. */
    double rest_total, rest_self;
    struct names texts; /* behind the names and labels */
};

#define NO_LANE UINT32_MAX

/* Adds a lane, with no label or bars, for each function that has a selected span in the timeline's
 * stretch. Returns each span's lane or NO_LANE, for the caller to free; NULL on failure. */
uint32_t *lanes_measure(struct engine *engine, const struct query *query, struct timeline *timeline,
                        struct error *err);

#endif
