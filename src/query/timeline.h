/* Spans, reduced to what can be drawn: a lane for each function, and a bar for each call. */
#ifndef QUERY_TIMELINE_H
#define QUERY_TIMELINE_H

#include "query/engine.h"

struct bar {
    double start, end;
    const char *color; /* "#rrggbb", or NULL */
    int64_t calls;     /* more than 1 where calls lie too close to draw apart */
};

struct lane {
    const char *name;  /* in full */
    const char *label; /* without return type and parameters */
    int64_t calls;
    double total, self, mean,
        longest; /* in the profile's time unit; `total` counts recursion once */
    struct bar *bars;
    size_t bar_count;
};

struct timeline {
    double start, end;
    struct lane *lanes; /* by their first start */
    size_t count;
    size_t available;   /* lanes before the limit */
    struct names texts; /* behind the labels and colours */
};

/* The selected spans between `from` and `to`, in the `limit` lanes that take most time (all for 0).
 * Bars closer than 1 / `points` of the stretch are merged. A profile without spans is refused. */
bool query_timeline(struct engine *engine, const struct query *query, struct timeline *timeline,
                    struct error *err);
void timeline_free(struct timeline *timeline);

#endif
