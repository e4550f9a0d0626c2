#include "model/blocks.h"

#include <math.h>

#include "base/parallel.h"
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

inline int64_t block_weight(const struct profile *profile, const struct block *block,
                            enum metric_source source)
{
    if (source == SOURCE_SAMPLE_LIFETIMES)
        return saturated_product(block->samples, block_lifetime(profile, block));
    if (source != SOURCE_LIVE_BLOCKS && source != SOURCE_ALLOCATED_BLOCKS)
        return block->samples;
    double parts = (double)block->samples * BLOCK_FRACTION / ((double)block->length + 1) + 0.5;
    return parts < 0x1p62 ? (int64_t)parts : INT64_MAX;
}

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

static bool within(const struct interval *interval, double value)
{
    return value >= interval->low && value <= interval->high;
}

static bool happened_within(const struct profile *profile, const struct interval *interval,
                            uint32_t tick)
{
    return !interval->given || (tick != NO_TICK && within(interval, profile->ticks.items[tick]));
}

inline bool block_passes(const struct profile *profile, const struct block *block,
                         const struct block_filter *filter)
{
    if (!happened_within(profile, &filter->allocated, block->allocated))
        return false;
    if (!happened_within(profile, &filter->collected, block->collected))
        return false;
    if (filter->lifetime.given &&
        !within(&filter->lifetime, (double)block_lifetime(profile, block) / 1e6))
        return false;
    if (filter->size.given && !within(&filter->size, (double)block_size(profile, block)))
        return false;
    if (filter->promoted && block->promoted == NO_TICK)
        return false;
    if (filter->heaps && !(filter->heaps & (1u << block->heap)))
        return false;
    return !filter->has_domain || block->domain == filter->domain;
}

/* The ticks at which a metric gains and loses a block's weight; either may be NO_TICK. */
static uint32_t gained_at(const struct block *block, enum metric_source source)
{
    return source == SOURCE_PROMOTED ? block->promoted : block->allocated;
}

static uint32_t lost_at(const struct block *block, enum metric_source source)
{
    bool is_level = source == SOURCE_LIVE_SAMPLES || source == SOURCE_LIVE_BLOCKS;
    return is_level ? block->collected : NO_TICK;
}

bool block_counts_at(const struct block *block, enum metric_source source, int64_t tick)
{
    if (source == SOURCE_SAMPLE_LIFETIMES)
        return true;
    return gained_at(block, source) <= tick && tick < lost_at(block, source);
}

#define FIRST_SOURCE SOURCE_LIVE_SAMPLES
#define STRETCH 64 /* ticks */

/* What each source gains at one snapshot. Unsigned, so that it may wrap until it is checked. */
struct steps {
    uint64_t of[SOURCE_COUNT];
};

struct adding {
    const struct profile *profile;
    uint32_t *starts;    /* for each stretch of ticks, how many snapshots come before it */
    struct steps *steps; /* for each snapshot, and for the end */
    double magnitudes[SOURCE_COUNT];
};

static void index_snapshots(const struct adding *adding)
{
    const tick_list *snapshots = &adding->profile->snapshots;
    for (size_t tick = 0, before = 0; tick < adding->profile->ticks.count; tick += STRETCH) {
        while (before < snapshots->count && snapshots->items[before] < tick)
            before++;
        adding->starts[tick / STRETCH] = before;
    }
}

/* Those of the first snapshot that includes the tick. */
static inline struct steps *steps_at(const struct adding *adding, uint32_t tick)
{
    const tick_list *snapshots = &adding->profile->snapshots;
    size_t index = adding->starts[tick / STRETCH];
    while (index < snapshots->count && snapshots->items[index] < tick)
        index++;
    return &adding->steps[index];
}

/* One pass serves every source, since reading the blocks is most of the cost. */
static void add_to_steps(struct adding *adding)
{
    const struct profile *profile = adding->profile;
    for (size_t i = 0; i < profile->blocks.count; i++) {
        const struct block block = profile->blocks.items[i];
#pragma GCC unroll 8
        for (enum metric_source source = FIRST_SOURCE; source < SOURCE_COUNT; source++) {
            uint32_t gained = gained_at(&block, source), lost = lost_at(&block, source);
            if (gained == NO_TICK)
                continue;
            int64_t weight = block_weight(profile, &block, source);
            steps_at(adding, source == SOURCE_SAMPLE_LIFETIMES ? 0 : gained)->of[source] += weight;
            if (lost != NO_TICK)
                steps_at(adding, lost)->of[source] -= weight;
            adding->magnitudes[source] += (double)weight * (lost != NO_TICK ? 2 : 1);
        }
    }
}

static bool set_totals(struct metric *metric, const struct adding *adding, struct error *err)
{
    if (!metric_check_magnitude(metric, adding->magnitudes[metric->source], err))
        return false;
    size_t count = adding->profile->snapshots.count;
    metric->totals = array_new(count + 1, sizeof *metric->totals);
    if (!metric->totals)
        return error_memory(err);
    uint64_t sum = 0;
    for (size_t i = 0; i <= count; i++) {
        sum += adding->steps[i].of[metric->source];
        metric->totals[i] = metric_scale(metric, (int64_t)sum);
    }
    metric->final = metric->totals[count];
    return true;
}

bool blocks_add_up(struct profile *profile, struct error *err)
{
    struct adding adding = {
        .profile = profile,
        .starts = array_new(profile->ticks.count / STRETCH + 1, sizeof *adding.starts),
        .steps = array_new(profile->snapshots.count + 1, sizeof *adding.steps),
    };
    bool ok = (adding.starts && adding.steps) || error_memory(err);
    if (ok) {
        index_snapshots(&adding);
        add_to_steps(&adding);
    }
    for (size_t i = 0; ok && i < profile->metric_count; i++)
        ok = profile->metrics[i].source == SOURCE_SERIES ||
             set_totals(&profile->metrics[i], &adding, err);
    free(adding.starts);
    free(adding.steps);
    return ok;
}

/* The sums may wrap: blocks_add_up() refuses such a profile. */
bool blocks_find_peak(const struct profile *profile, enum metric_source source, uint32_t *peak,
                      struct error *err)
{
    uint64_t *deltas = array_new(profile->ticks.count, sizeof *deltas), sum = 0, highest = 0;
    if (!deltas)
        return error_memory(err);
    for (size_t i = 0; i < profile->blocks.count; i++) {
        const struct block *block = &profile->blocks.items[i];
        deltas[block->allocated] = (uint64_t)block_weight(profile, block, source);
        if (block->collected != NO_TICK)
            deltas[block->collected] = -deltas[block->allocated];
    }
    *peak = 0;
    for (size_t tick = 0; tick < profile->ticks.count; tick++) {
        if ((sum += deltas[tick]) > highest) {
            highest = sum;
            *peak = tick;
        }
    }
    free(deltas);
    return true;
}

/* Puts each of the block's changes at the index of its tick. */
static void place_changes(struct change *slots, const struct block *block,
                          enum metric_source source, int64_t weight)
{
    uint32_t gained = gained_at(block, source), lost = lost_at(block, source);
    if (gained != NO_TICK)
        slots[gained] =
            (struct change){source == SOURCE_SAMPLE_LIFETIMES ? 0 : gained, block->node, weight};
    if (lost != NO_TICK)
        slots[lost] = (struct change){lost, block->node, -weight};
}

struct derivation {
    const struct profile *profile;
    enum metric_source source;
    const struct block_filter *filter;
    struct change *slots; /* one for each tick */
    size_t job_count;
};

static bool derive_range(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct derivation work = *(const struct derivation *)context;
    const struct block_filter filter = *work.filter; /* a copy, which no store can change */
    struct index_range range =
        parallel_job_range(work.profile->blocks.count, work.job_count, index);
    bool filtered = block_filter_in_use(&filter);
    for (size_t i = range.first; i < range.end; i++) {
        const struct block *block = &work.profile->blocks.items[i];
        if (!filtered || block_passes(work.profile, block, &filter))
            place_changes(work.slots, block, work.source,
                          block_weight(work.profile, block, work.source));
    }
    return true;
}

/* Each tick has one event, so nothing needs sorting: fill a slot for each, then close the gaps. */
bool blocks_derive(const struct profile *profile, enum metric_source source,
                   const struct block_filter *filter, struct series *series, struct error *err)
{
    struct change *slots = array_new(profile->ticks.count, sizeof *slots);
    struct derivation work = {profile, source, filter, slots,
                              parallel_job_count(profile->blocks.count)};
    if (!slots)
        return error_memory(err);
    parallel_run(derive_range, &work, work.job_count, err); /* no job can fail */
    size_t count = 0;
    for (size_t tick = 0; tick < profile->ticks.count; tick++) {
        struct change change = slots[tick];
        slots[count] = change;
        count += change.delta != 0;
    }
    series->changes.items = slots;
    series->changes.count = series->changes.capacity = count;
    return true;
}
