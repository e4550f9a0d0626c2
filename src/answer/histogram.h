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
    int64_t value;       /* in the metric's unit; in a difference it may be negative */
    int64_t uncollected; /* the part of `value` whose blocks were never freed */
    /* With a base, those two are changes, and these are what they were and what they are now. */
    int64_t old, new, old_uncollected, new_uncollected;
    int64_t samples;  /* behind `value` */
    bool few_samples; /* some, but too few to trust */
    /* The value of the filter `size` or `lifetime` that keeps just these blocks: the bin, narrowed
     * by the filter in use. */
    char filter[64];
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
 * refused, and so is such a base. There is nothing to free. */
bool query_histograms(struct engine *engine, const struct query *query,
                      struct histograms *histograms, struct error *err);

#endif
