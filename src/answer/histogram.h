/* How a selection's value is spread over the sizes and the lifetimes of its blocks. */
#ifndef ANSWER_HISTOGRAM_H
#define ANSWER_HISTOGRAM_H

#include "query/engine.h"
#include "query/summary.h"

enum histogram_kind {
    HISTOGRAM_SIZE,     /* bins are in bytes, and start at powers of two */
    HISTOGRAM_LIFETIME, /* in seconds, and start at 1, 2 and 5 times a power of ten */
};
#define HISTOGRAM_KINDS 2
#define BIN_LIMIT 64

/* "size" and "lifetime": also the names of the filters that select a bin. */
extern const char *const histogram_names[HISTOGRAM_KINDS];

struct bin {
    double low, high;    /* both belong to it, as in a filter */
    uint64_t start, end; /* the same in bytes or microseconds; `end` starts the next bin */
    int64_t value;       /* in the metric's unit; over a range of a level, it may be negative */
    int64_t uncollected; /* the part of `value` whose blocks are still live at the end */
    int64_t samples;     /* behind `value` */
    bool few_samples;    /* some, but too few to trust */
};

/* From the first bin that has samples to the last. The values add up to the summary's total. */
struct histogram {
    struct bin bins[BIN_LIMIT];
    size_t count;
};

struct histograms {
    struct summary summary;
    struct histogram of[HISTOGRAM_KINDS];
};

/* Follows the query's metric, moment or range, path and filters. A profile without blocks is
 * refused, and so is a comparison. There is nothing to free. */
bool query_histograms(struct engine *engine, const struct query *query,
                      struct histograms *histograms, struct error *err);

#endif
