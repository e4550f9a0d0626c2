#include "model/blocks.h"

#include <math.h>

#include "model/profile.h"

const char *const heap_names[3] = {"minor", "major", "external"};

int64_t block_size(const struct profile *profile, const struct block *block)
{
    return block->length * profile->word_bytes;
}

int64_t block_lifetime(const struct profile *profile, const struct block *block)
{
    const double *times = profile->ticks.items;
    double end = block->collected == NO_TICK ? profile->duration : times[block->collected];
    double microseconds = (end - times[block->allocated]) * 1e6 + 0.5;
    return microseconds < 0 ? 0 : microseconds < 0x1p62 ? (int64_t)microseconds : INT64_MAX;
}

static int64_t saturated_product(int64_t a, int64_t b)
{
    int64_t product;
    return __builtin_mul_overflow(a, b, &product) ? INT64_MAX : product;
}

int64_t block_weight(const struct profile *profile, const struct block *block,
                     enum metric_source source)
{
    if (source == SOURCE_SAMPLE_LIFETIMES)
        return saturated_product(block->samples, block_lifetime(profile, block));
    if (source != SOURCE_LIVE_BLOCKS)
        return block->samples;
    double parts = (double)block->samples * BLOCK_FRACTION / ((double)block->length + 1) + 0.5;
    return parts < 0x1p62 ? (int64_t)parts : INT64_MAX;
}

const char *block_filter_in_use(const struct block_filter *filter)
{
    return filter->allocated.given   ? "allocated"
           : filter->collected.given ? "collected"
           : filter->lifetime.given  ? "lifetime"
           : filter->size.given      ? "size"
           : filter->promoted        ? "promoted"
           : filter->heaps           ? "heap"
           : filter->has_domain      ? "domain"
                                     : NULL;
}

static bool within(const struct interval *interval, double value)
{
    return value >= interval->low && value <= interval->high;
}

static bool happened_within(const struct profile *profile, const struct interval *interval,
                            uint32_t tick)
{
    return !interval->given || (tick != NO_TICK && within(interval, profile->ticks.items[tick]));
}

bool block_passes(const struct profile *profile, const struct block *block,
                  const struct block_filter *filter)
{
    return happened_within(profile, &filter->allocated, block->allocated) &&
           happened_within(profile, &filter->collected, block->collected) &&
           (!filter->lifetime.given ||
            within(&filter->lifetime, (double)block_lifetime(profile, block) / 1e6)) &&
           (!filter->size.given || within(&filter->size, (double)block_size(profile, block))) &&
           (!filter->promoted || block->promoted != NO_TICK) &&
           (!filter->heaps || filter->heaps >> block->heap & 1) &&
           (!filter->has_domain || block->domain == filter->domain);
}

/* Puts each of the block's changes at the index of its tick. */
static void place_changes(struct change *slots, const struct block *block,
                          enum metric_source source, int64_t weight)
{
    uint32_t gained = source == SOURCE_PROMOTED ? block->promoted : block->allocated;
    bool is_level = source == SOURCE_LIVE_SAMPLES || source == SOURCE_LIVE_BLOCKS;
    if (gained != NO_TICK)
        slots[gained] =
            (struct change){source == SOURCE_SAMPLE_LIFETIMES ? 0 : gained, block->node, weight};
    if (is_level && block->collected != NO_TICK)
        slots[block->collected] = (struct change){block->collected, block->node, -weight};
}

/* Each tick has one event, so nothing needs sorting: fill a slot for each, then close the gaps. */
bool blocks_derive(const struct profile *profile, enum metric_source source,
                   const struct block_filter *filter, struct series *series, struct error *err)
{
    struct change *slots = array_new(profile->ticks.count, sizeof *slots);
    if (!slots)
        return error_memory(err);
    bool filtered = block_filter_in_use(filter);
    for (size_t i = 0; i < profile->blocks.count; i++) {
        const struct block *block = &profile->blocks.items[i];
        if (!filtered || block_passes(profile, block, filter))
            place_changes(slots, block, source, block_weight(profile, block, source));
    }
    size_t count = 0;
    for (size_t tick = 0; tick < profile->ticks.count; tick++) {
        slots[count] = slots[tick];
        count += slots[count].delta != 0;
    }
    series->changes.items = slots;
    series->changes.count = series->changes.capacity = count;
    return true;
}
