/* Whether one curve of live data keeps growing, and how. */
#ifndef ANALYSIS_LEAKS_SHAPE_H
#define ANALYSIS_LEAKS_SHAPE_H

#include "analysis/leaks/clock.h"

/* What a collection showed at a point, beside the level. The blocks are since the one before. */
struct census {
    bool is_taken;
    double raw_level; /* when the collection had ended, garbage included */
    double blocks_in; /* that entered the major heap */
    double blocks_gained;
    double blocks_dying; /* of those that had survived earlier collections */
};

/* The points are even steps of work. */
struct curve {
    size_t count;
    double levels[MOST_POINTS];
    double least; /* the least growth that can be a leak */

    /* The rest is for traces, whose amounts are samples. */
    bool is_sampled;
    double turnover[MOST_POINTS]; /* the survivors that have died so far */
    struct census censuses[MOST_POINTS];
    size_t judged;           /* the last point that has one: later levels are inferred */
    double aged;             /* what is left at the end of the blocks that are not young */
    bool has_surge;          /* far more is unjudged than the earlier garbage accounts for */
    bool has_begun_to_evict; /* the latest collection was the first to free old blocks */
};

enum trend {
    TREND_THIN,    /* too little to tell by itself */
    TREND_SETTLED, /* it grew, if at all, and then stopped while the work went on */
    TREND_UNCLEAR, /* it is rising at the end, but not for long enough or too unevenly */
    TREND_GROWING,
};

struct rise {
    enum trend trend;
    /* The rest is set if it is growing, or unclear. */
    size_t start; /* the point after which it grows */
    double amount;
    bool in_batches;
};

struct rise shape_judge(const struct curve *curve);

/* The highest level up to a point. */
double curve_peak(const struct curve *curve, size_t point);

/* The standard error of the change between two points, from blocks that replace one another. */
double shape_noise(const struct curve *curve, size_t from, size_t to);

#endif
