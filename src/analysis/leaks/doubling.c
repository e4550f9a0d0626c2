/* Such a curve is nearly all one step, and can stand still for half of the run. But a trace has
 * every large block with its exact length. The blocks are sorted into generations, each about half
 * the size of the next:
 *
 *     length   8 MB   16 MB   32 MB   64 MB
 *     born     9%     19%     38%     75%       the next is due at 150%
 *
 * Each generation must last until the next is born, and the last until the end. That tells a buffer
 * that is kept from one that is made anew for each request. */
#include "analysis/leaks/doubling.h"

#include <math.h>

#define GENERATIONS 4
#define LEAST_GENERATIONS 3
#define SAME_SIZE 0.75  /* of the generation's longest block; growth by half is doubling too */
#define LEAST_SIZE 0.3  /* of the next generation's */
#define LEAST_SPAN 0.15 /* of the run */
#define OVERDUE 2.4     /* times the last gap, which is itself half of the next */

struct generation {
    double length; /* of its longest block */
    double samples;
    int64_t first_birth, first_death; /* ticks */
    size_t first_point, last_point;   /* of its births */
};

bool doubling_needs_length(const struct profile *profile, int64_t length)
{
    return (double)(length + 1) * profile->sample_rate >= SAME_SIZE;
}

/* The generation of the longest blocks below a length. Its length is 0 if there are none. */
static struct generation find_generation(const struct history *history, struct stack_set set,
                                         double below)
{
    struct generation generation = {.first_birth = INT64_MAX, .first_death = INT64_MAX};
    for (size_t i = 0; i < set.count; i++) {
        const struct held_stack *stack = &history->stacks[set.items[i]];
        for (size_t j = 0; j < stack->length_count; j++) {
            double length = (double)history->lengths.items[stack->first_length + j].length;
            if (length < below && length > generation.length)
                generation.length = length;
        }
    }
    if (generation.length * history->profile->sample_rate < 1) /* most such blocks go unsampled */
        return (struct generation){0};

    int64_t last_birth = 0;
    for (size_t i = 0; i < set.count; i++) {
        const struct held_stack *stack = &history->stacks[set.items[i]];
        for (size_t j = 0; j < stack->length_count; j++) {
            const struct block_length *blocks = &history->lengths.items[stack->first_length + j];
            double length = (double)blocks->length;
            if (length >= below || length < SAME_SIZE * generation.length)
                continue;
            generation.samples += (double)blocks->samples;
            if (blocks->first_birth < generation.first_birth)
                generation.first_birth = blocks->first_birth;
            if (blocks->last_birth > last_birth)
                last_birth = blocks->last_birth;
            if (blocks->first_death < generation.first_death)
                generation.first_death = blocks->first_death;
        }
    }
    generation.first_point = clock_point_after(&history->clock, generation.first_birth);
    generation.last_point = clock_point_after(&history->clock, last_birth);
    return generation;
}

static bool comes_before(const struct generation *older, const struct generation *newer)
{
    if (older->length < LEAST_SIZE * newer->length || older->first_death < newer->first_birth)
        return false;
    /* Garbage of one size keeps coming, and takes up far more than the next size does. */
    return older->first_point < newer->first_point && older->samples < 2 * newer->samples;
}

bool doubling_find(const struct history *history, struct stack_set set, int64_t last_tick,
                   struct rise *rise)
{
    struct generation generations[GENERATIONS]; /* the newest first */
    const struct generation *newest = &generations[0];
    generations[0] = find_generation(history, set, INFINITY);
    if (newest->samples < history->least || newest->first_death <= last_tick)
        return false;
    size_t count = 1;
    while (count < GENERATIONS) {
        generations[count] =
            find_generation(history, set, SAME_SIZE * generations[count - 1].length);
        if (!comes_before(&generations[count], &generations[count - 1]))
            break;
        count++;
    }
    if (count < LEAST_GENERATIONS)
        return false;

    double last = (double)(history->clock.count - 1);
    double born = (double)newest->first_point;
    size_t start = generations[count - 1].first_point;
    double gap = born - (double)generations[1].first_point;
    if (born - (double)start < LEAST_SPAN * last || last - born > OVERDUE * gap)
        return false;
    /* What is made anew again and again has blocks of the older size all through the gap. */
    if (generations[1].last_point + 1 >= newest->first_point &&
        newest->last_point > newest->first_point + 2)
        return false;
    *rise = (struct rise){TREND_GROWING, start ? start - 1 : 0, newest->samples, true};
    return true;
}
