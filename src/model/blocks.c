#include "model/blocks.h"

const char *const heap_names[4] = {"minor", "major", "external", "native"};

const char *block_filter_in_use(const struct block_filter *filter)
{
    if (filter->allocated.given)
        return "allocated";
    if (filter->collected.given)
        return "collected";
    if (filter->lifetime.given)
        return "lifetime";
    if (filter->size.given)
        return "size";
    if (filter->promoted)
        return "promoted";
    if (filter->heaps)
        return "heap";
    if (filter->has_domain)
        return "domain";
    return NULL;
}

bool block_filter_needs_fates(const struct block_filter *filter)
{
    return filter->collected.given || filter->lifetime.given || filter->promoted;
}

bool block_counts_at(const struct block *block, enum metric_source source, int64_t tick)
{
    if (!block_belongs_to(block, source))
        return false;
    if (source == SOURCE_SAMPLE_LIFETIMES)
        return true;
    if (source == SOURCE_PROMOTED)
        return block->promoted <= tick;
    bool is_level = block_event_sign(BLOCK_COLLECTED, source) < 0;
    return block->allocated <= tick && !(is_level && block->collected <= tick);
}
