/* What the generators of profiles share: their command line, and random numbers from a seed. */
#ifndef BENCH_GENERATOR_H
#define BENCH_GENERATOR_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct generator_option {
    const char *name; /* NULL ends a list */
    uint64_t *value;  /* holds the default */
};

/* Reads `--NAME=N... OUT` and opens OUT. On failure it says why, and returns NULL. */
FILE *generator_open(int argc, char **argv, const struct generator_option *options);

/* False, after saying why, if a write failed. */
bool generator_close(FILE *out);

/* SplitMix64: any state will do for a seed. */
static inline uint64_t random_next(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94D049BB133111EB);
    return mixed ^ mixed >> 31;
}

static inline uint32_t random_below(uint64_t *state, uint32_t limit)
{
    return (random_next(state) >> 32) * limit >> 32;
}

#endif
