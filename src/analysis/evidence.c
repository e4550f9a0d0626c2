#include "analysis/evidence.h"

#include <math.h>

static bool selects_block(const struct side *side, const struct block *block)
{
    return selection_keeps(&side->selection, block->node) &&
           block_passes(side->profile, block, &side->selection.query->blocks);
}

static bool selects_anything(const struct side *side)
{
    const struct profile *profile = side->profile;
    if (profile->traits.has_blocks) {
        for (size_t i = 0; i < profile->blocks.count; i++)
            if (selects_block(side, &profile->blocks.items[i]))
                return true;
        return false;
    }
    if (!side->selection.kept)
        return true;
    for (uint32_t node = ROOT_NODE + 1; node < side->selection.node_count; node++)
        if (selection_keeps(&side->selection, node))
            return true;
    return false;
}

bool evidence_has_samples(const struct profile *profile, int64_t after, int64_t last, int64_t least)
{
    int64_t samples = 0;
    for (size_t i = 0; i < profile->blocks.count && samples < least; i++) {
        const struct block *block = &profile->blocks.items[i];
        if (block->allocated > after && block->allocated <= last)
            samples += block->samples;
    }
    return samples >= least;
}

enum undecided evidence_lack(const struct side *side)
{
    const struct profile *profile = side->profile;
    if (profile->traits.has_blocks && !evidence_has_samples(profile, -1, INT64_MAX, FEW_SAMPLES))
        return UNDECIDED_NEARLY_EMPTY;
    if (profile->ticks.count == 0 && side->metric->kind != METRIC_WHOLE_RUN)
        return UNDECIDED_NO_SNAPSHOTS;
    if (side->selection.kept && side->selection.node_count == 1)
        return UNDECIDED_NO_STACKS;
    if (!selects_anything(side))
        return UNDECIDED_NOTHING_SELECTED;
    if (!profile->complete)
        return UNDECIDED_CUT_SHORT;
    return DECIDED;
}

/* Each word is sampled by itself, with the chance `rate`. So the samples are independent, and the
 * variance is the sum of the squares of what each adds, times the chance of missing a word. */
double evidence_error(const struct side *side)
{
    const struct profile *profile = side->profile;
    enum metric_source source = side->metric->source;
    if (source == SOURCE_SERIES)
        return 0;
    double variance = 0;
    for (size_t i = 0; i < profile->blocks.count; i++) {
        const struct block *block = &profile->blocks.items[i];
        if (block->samples == 0 || !block_counts_at(block, source, side->tick))
            continue;
        if (!selects_block(side, block))
            continue;
        double weight = (double)block_weight(profile, block, source);
        variance += weight * weight / (double)block->samples;
    }
    return side->metric->scale * sqrt(variance * (1 - profile->sample_rate));
}

static int64_t largest_fall(const struct side *side, size_t first, size_t end)
{
    int64_t level = 0;
    int64_t peak = 0;
    int64_t fall = 0;
    for (size_t i = first; i < end; i++) {
        const struct change *change = &side->series->changes.items[i];
        if (!selection_keeps(&side->selection, change->node))
            continue;
        level += change->delta;
        if (level > peak)
            peak = level;
        if (peak - level > fall)
            fall = peak - level;
    }
    return fall;
}

/* A fall must come in both halves of the run after its start-up. One that comes once is a release.
 */
double evidence_swing(const struct side *side)
{
    if (side->metric->source == SOURCE_SERIES || side->metric->kind != METRIC_LEVEL)
        return 0;
    size_t eighth = side->series->changes.count / 8;
    double earlier = (double)largest_fall(side, 2 * eighth, 5 * eighth);
    double later = (double)largest_fall(side, 5 * eighth, side->series->changes.count);
    return side->metric->scale * fmin(earlier, later);
}
