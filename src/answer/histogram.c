/* Histograms of blocks: one pass that weighs each selected block as the metric's series would. */
#include "answer/histogram.h"

#include "answer/stacks.h"
#include "answer/total.h"

#define FIRST_SIZE 8      /* bytes: where the second bin starts */
#define FIRST_LIFETIME 10 /* microseconds: likewise */

const char *const histogram_names[HISTOGRAM_KINDS] = {"size", "lifetime"};

/* Raw sums, before the metric's scale. */
struct bin_sums {
    int64_t value, uncollected;
    uint64_t samples;
};

/* One histogram while it is counted, in bytes or microseconds. */
struct counting {
    uint64_t starts[BIN_LIMIT]; /* of the bins; UINT64_MAX for those that nothing can reach */
    struct bin_sums sums[BIN_LIMIT];
};

static uint64_t next_start(enum histogram_kind kind, size_t bin, uint64_t start)
{
    if (bin == 0)
        return kind == HISTOGRAM_SIZE ? FIRST_SIZE : FIRST_LIFETIME;
    if (start > INT64_MAX / 3)
        return UINT64_MAX;
    return kind == HISTOGRAM_LIFETIME && bin % 3 == 2 ? start / 2 * 5 : start * 2;
}

static void counting_init(struct counting *counting, enum histogram_kind kind)
{
    *counting = (struct counting){0};
    for (size_t bin = 0; bin + 1 < BIN_LIMIT; bin++)
        counting->starts[bin + 1] = next_start(kind, bin, counting->starts[bin]);
}

static void count_block(struct counting *counting, int64_t measure, const struct block *block,
                        int64_t weight)
{
    size_t bin = 0;
    for (size_t step = BIN_LIMIT / 2; step > 0; step /= 2)
        bin += counting->starts[bin + step] <= (uint64_t)measure ? step : 0;
    struct bin_sums *sums = &counting->sums[bin];
    sums->value += weight;
    sums->uncollected += block->collected == NO_TICK ? weight : 0;
    sums->samples += (uint64_t)block->samples;
}

static bool has_happened(uint32_t event, int64_t tick)
{
    return event != NO_TICK && event <= tick;
}

/* Whether a block is part of a metric's value at a tick. */
static bool counts_at(const struct metric *metric, const struct block *block, int64_t tick)
{
    if (metric->source == SOURCE_PROMOTED)
        return has_happened(block->promoted, tick);
    return has_happened(block->allocated, tick) &&
           !(metric->kind == METRIC_LEVEL && has_happened(block->collected, tick));
}

/* 1 for a block that adds to the summary's total, -1 for one that takes from it, and otherwise 0.
 */
static int block_sign(const struct summary *summary, const struct block *block)
{
    const struct metric *metric = summary->metric;
    if (metric->kind == METRIC_WHOLE_RUN)
        return 1;
    return counts_at(metric, block, summary->tick) -
           (summary->is_range && counts_at(metric, block, summary->from_tick));
}

/* Sets a flag for each node, for the caller to free, or NULL if the query selects every stack. */
static bool select_stacks(struct engine *engine, const struct query *query, uint8_t **selected,
                          struct error *err)
{
    *selected = NULL;
    if (query_takes_every_stack(query))
        return true;
    struct query stacks_only = *query;
    stacks_only.blocks = (struct block_filter){0}; /* which would derive a series for nothing */
    *selected = query_selected_nodes(engine, &stacks_only, err);
    return *selected != NULL;
}

static void count_blocks(const struct profile *profile, const struct summary *summary,
                         const struct block_filter *filter, const uint8_t *selected,
                         struct counting countings[HISTOGRAM_KINDS])
{
    bool filtered = block_filter_in_use(filter);
    for (size_t i = 0; i < profile->blocks.count; i++) {
        const struct block *block = &profile->blocks.items[i];
        int sign = block_sign(summary, block);
        if (sign == 0 || (selected && !selected[block->node]) ||
            (filtered && !block_passes(profile, block, filter)))
            continue;
        int64_t weight = sign * block_weight(profile, block, summary->metric->source);
        count_block(&countings[HISTOGRAM_SIZE], block_size(profile, block), block, weight);
        count_block(&countings[HISTOGRAM_LIFETIME], block_lifetime(profile, block), block, weight);
    }
}

static struct bin empty_bin(enum histogram_kind kind, uint64_t start, uint64_t end)
{
    double divisor = kind == HISTOGRAM_SIZE ? 1 : 1e6;
    return (struct bin){
        .low = (double)start / divisor,
        .high = (double)(end - 1) / divisor,
        .start = start,
        .end = end,
    };
}

/* Scaling the running sum, and not each bin, keeps the rounding from adding up. The last bin takes
 * what remains of the total, which for a difference was rounded at each end. */
static void fill_histogram(struct histogram *histogram, enum histogram_kind kind,
                           const struct counting *counting, const struct summary *summary)
{
    size_t first = 0, end = BIN_LIMIT - 1;
    while (end > 0 && counting->sums[end - 1].samples == 0)
        end--;
    while (first < end && counting->sums[first].samples == 0)
        first++;

    int64_t raw = 0, scaled = 0;
    histogram->count = 0;
    for (size_t i = first; i < end; i++) {
        const struct bin_sums *sums = &counting->sums[i];
        struct bin bin = empty_bin(kind, counting->starts[i], counting->starts[i + 1]);
        raw += sums->value;
        bin.value = (i + 1 < end ? metric_scale(summary->metric, raw) : summary->total) - scaled;
        scaled += bin.value;
        bin.uncollected = sums->uncollected == sums->value
                              ? bin.value
                              : metric_scale(summary->metric, sums->uncollected);
        bin.samples = (int64_t)sums->samples;
        bin.few_samples = sums->samples > 0 && sums->samples < FEW_SAMPLES;
        histogram->bins[histogram->count++] = bin;
    }
}

bool query_histograms(struct engine *engine, const struct query *query,
                      struct histograms *histograms, struct error *err)
{
    struct profile *profile = engine_profile(engine);
    if (!profile->traits.has_blocks)
        return error_request(
            err,
            "histograms need the size and lifetime of each block, which a memtrace "
            "trace has and a %s profile does not",
            profile->format);
    if (engine_base(engine))
        return error_request(err, "histograms are of one trace, not of a comparison");
    uint8_t *selected;
    if (!profile_need(profile, PART_BLOCKS, 0, err) ||
        !query_summary(engine, query, &histograms->summary, err) ||
        !select_stacks(engine, query, &selected, err))
        return false;

    struct counting countings[HISTOGRAM_KINDS];
    for (int kind = 0; kind < HISTOGRAM_KINDS; kind++)
        counting_init(&countings[kind], kind);
    count_blocks(profile, &histograms->summary, &query->blocks, selected, countings);
    free(selected);
    for (int kind = 0; kind < HISTOGRAM_KINDS; kind++)
        fill_histogram(&histograms->of[kind], kind, &countings[kind], &histograms->summary);
    return true;
}
