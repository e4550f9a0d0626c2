/* What every answer says about itself. */
#ifndef QUERY_SUMMARY_H
#define QUERY_SUMMARY_H

#include "model/metric.h"

#define FEW_SAMPLES 25 /* fewer give a standard error above 20% */

struct summary {
    const struct metric *metric;
    int64_t tick; /* the moment, or the end of the range; -1 is before the first tick */
    double time;
    bool is_range;
    int64_t from_tick;
    double from_time;
    bool has_window; /* a metric of the whole run is counted in only a part of it */
    /* Whether values are `new` less `old`, and so may be negative: with a base, or over a range of
     * a level. Otherwise every `old` is 0. */
    bool is_difference;
    int64_t total, old_total; /* of the selected stacks; `total` is the difference, if it is one */

    bool has_base;
    double old_time, old_from_time; /* the base's own moments */
    bool is_part;                   /* a path or a filter leaves some of the profile out */
    bool is_early;                  /* a single moment, before the metric's first snapshot */
    bool is_unknown; /* that, or a profile without snapshots: either way the zeros mean nothing */
};

#endif
