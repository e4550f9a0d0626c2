/* Whether one series of live bytes keeps growing. docs/leaks.md explains the tests. */
#ifndef ANALYSIS_GROWTH_H
#define ANALYSIS_GROWTH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GROWTH_LEAST_COUNT 6 /* fewer observations cannot tell a leak from a step */
#define GROWTH_MOST_COUNT 512

struct observations {
    double bytes[GROWTH_MOST_COUNT]; /* taken to be evenly spaced */
    size_t count;                    /* at least GROWTH_LEAST_COUNT */
    double sample_bytes;             /* what one sample is worth; 0 for exact values */
};

struct growth {
    size_t start; /* the observation after which it grows, up to the last */
    double bytes;
};

/* False when the series shows no leak. */
bool growth_find(const struct observations *series, struct growth *growth);

#endif
