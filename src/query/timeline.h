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
    const char *label; /* without return type, and with parameters only to tell overloads apart */
    int64_t calls;     /* that touch the stretch */
    /* In the profile's time unit. These two count only what lies in the stretch, and `total` counts
     * recursion once. */
    double total, self;
    double mean, longest; /* of whole calls */
    double first_start;
    struct bar *bars; /* by start, and cut to the stretch */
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
 * Calls that overlap make one bar, as do those that are shorter and closer than 1 / `points` of
 * the stretch. A profile without spans is refused. */
bool query_timeline(struct engine *engine, const struct query *query, struct timeline *timeline,
                    struct error *err);

/* The same lanes without bars, chosen and ordered by `sort`; SORT_VALUE is the total. */
bool query_timings(struct engine *engine, const struct query *query, struct timeline *timeline,
                   struct error *err);

void timeline_free(struct timeline *timeline);

/* A byte for each of the profile's spans, 1 if it would be in the timeline, whatever the limit. For
 * the caller to free. The spans and their tree are then loaded. */
uint8_t *query_selected_spans(struct engine *engine, const struct query *query, struct error *err);

#endif
