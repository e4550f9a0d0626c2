/* Histograms of blocks: one pass that weighs each selected block as the metric's series would. */
#include "answer/histogram.h"

#include <math.h>
#include <stdio.h>

#include "answer/total.h"
#include "model/log/scan.h"
#include "query/plan.h"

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

/* The blocks of one side. */
struct census {
    const struct side *side;
    bool is_range;
    struct counting countings[HISTOGRAM_KINDS];
    int64_t total; /* raw */
    double magnitude;
};

/* 1 for a block that adds to the side's total, -1 for one that takes from it, and otherwise 0. */
static int block_sign(const struct census *census, const struct block *block)
{
    const struct side *side = census->side;
    if (side->metric->kind == METRIC_WHOLE_RUN)
        return 1;
    int sign = block_counts_at(block, side->metric->source, side->tick);
    if (census->is_range)
        sign -= block_counts_at(block, side->metric->source, side->from_tick);
    return sign;
}

static bool take_block(void *context, const struct block *block)
{
    struct census *census = context;
    const struct side *side = census->side;
    int sign = block_sign(census, block);
    if (sign == 0 ||
        !block_passes(block, &side->selection.query->blocks, side->profile->word_bytes))
        return true;
    if (!drilldown_selects_all(&side->drilldown) &&
        !drilldown_selects(&side->drilldown, block->node))
        return true;
    if (!block_belongs_to(block, side->metric->source))
        return true;
    int64_t weight = window_weight(&side->window, block, side->metric->source);
    if (weight == 0 && side->window.given)
        return true;
    census->magnitude += (double)weight;
    if (census->magnitude >= (double)SUM_LIMIT)
        return false;
    int64_t size = block_size(block, side->profile->word_bytes);
    count_block(&census->countings[HISTOGRAM_SIZE], size, block, sign * weight);
    count_block(&census->countings[HISTOGRAM_LIFETIME], block_lifetime(block), block,
                sign * weight);
    census->total += sign * weight;
    return true;
}

/* The blocks that can have a sign. */
static struct block_range range_of(const struct census *census)
{
    struct block_range range = EVERY_BLOCK;
    const struct side *side = census->side;
    if (side->metric->kind == METRIC_WHOLE_RUN)
        return range;
    range.last = side->tick;
    if (census->is_range)
        range.outliving = side->from_tick;
    else if (block_event_sign(BLOCK_COLLECTED, side->metric->source) < 0)
        range.outliving = side->tick;
    return range;
}

static bool take_census(struct census *census, const struct plan *plan, size_t side,
                        struct error *err)
{
    census->side = &plan->sides[side];
    census->is_range = plan->summary.is_range;
    for (int kind = 0; kind < HISTOGRAM_KINDS; kind++)
        counting_init(&census->countings[kind], kind);
    if (!scan_blocks(census->side->profile, range_of(census), take_block, census, err))
        return false;
    return metric_check_magnitude(census->side->metric, census->magnitude, err);
}

/* ---- Bins ---- */

struct bound {
    char text[30];
};

/* Text that is read back as exactly this number. */
static struct bound write_bound(enum histogram_kind kind, double value)
{
    struct bound bound;
    snprintf(bound.text, sizeof bound.text, "%.*f", kind == HISTOGRAM_SIZE ? 0 : 6, value);
    if (strtod(bound.text, NULL) != value)
        snprintf(bound.text, sizeof bound.text, "%.17g", value);
    else if (kind == HISTOGRAM_LIFETIME && fabs(value) < 1e5)
        snprintf(bound.text, sizeof bound.text, "%.12g", value);
    return bound;
}

static struct bin empty_bin(enum histogram_kind kind, uint64_t start, uint64_t end,
                            const struct block_filter *filter)
{
    double divisor = kind == HISTOGRAM_SIZE ? 1 : 1e6;
    struct bin bin = {
        .low = (double)start / divisor,
        .high = (double)(end - 1) / divisor,
        .start = start,
        .end = end,
    };
    struct interval in_use = kind == HISTOGRAM_SIZE ? filter->size : filter->lifetime;
    double low = in_use.given ? fmax(bin.low, in_use.low) : bin.low;
    double high = in_use.given ? fmin(bin.high, in_use.high) : bin.high;
    snprintf(bin.filter, sizeof bin.filter, "%s..%s", write_bound(kind, low).text,
             write_bound(kind, high).text);
    return bin;
}

/* Adds one side to the bins, which start at `first`. Scaling the running sum, and not each bin,
 * keeps the rounding from adding up. The side's last bin takes what remains of its total, which for
 * a range of a level was rounded at each end. */
static void add_side(struct histogram *histogram, size_t first, const struct counting *counting,
                     const struct metric *metric, int64_t total, bool is_base)
{
    size_t count = histogram->count;
    while (count > 0 && counting->sums[first + count - 1].samples == 0)
        count--;
    int64_t raw = 0;
    int64_t scaled = 0;
    for (size_t i = 0; i < count; i++) {
        const struct bin_sums *sums = &counting->sums[first + i];
        raw += sums->value;
        int64_t value = (i + 1 < count ? metric_scale(metric, raw) : total) - scaled;
        scaled += value;
        int64_t uncollected = value;
        if (sums->uncollected != sums->value)
            uncollected = metric_scale(metric, sums->uncollected);

        struct bin *bin = &histogram->bins[i];
        if (is_base) {
            bin->old = value;
            bin->old_uncollected = uncollected;
        } else {
            bin->new = value;
            bin->new_uncollected = uncollected;
        }
        bin->value = bin->new - bin->old;
        bin->uncollected = bin->new_uncollected - bin->old_uncollected;
        /* A change rests on the side that has more. */
        if ((int64_t)sums->samples > bin->samples)
            bin->samples = (int64_t)sums->samples;
        bin->few_samples = bin->samples > 0 && bin->samples < FEW_SAMPLES;
    }
}

static void fill_histogram(struct histograms *histograms, enum histogram_kind kind,
                           const struct plan *plan, const struct census *censuses)
{
    const struct counting *now = &censuses[SIDE_MAIN].countings[kind];
    const struct counting *before = &censuses[SIDE_BASE].countings[kind];
    size_t first = 0;
    size_t end = BIN_LIMIT - 1;
    while (end > 0 && !now->sums[end - 1].samples && !before->sums[end - 1].samples)
        end--;
    while (first < end && !now->sums[first].samples && !before->sums[first].samples)
        first++;

    struct histogram *histogram = &histograms->of[kind];
    histogram->count = end - first;
    for (size_t i = first; i < end; i++)
        histogram->bins[i - first] =
            empty_bin(kind, now->starts[i], now->starts[i + 1], &plan->query.blocks);

    const struct summary *summary = &histograms->summary;
    int64_t old_total = summary->has_base ? summary->old_total : 0;
    add_side(histogram, first, now, summary->metric, summary->total + old_total, false);
    if (summary->has_base)
        add_side(histogram, first, before, plan->sides[SIDE_BASE].metric, old_total, true);
}

static bool make_histograms(const struct plan *plan, struct histograms *histograms,
                            struct error *err)
{
    struct census censuses[SIDE_LIMIT] = {0};
    int64_t totals[TERM_LIMIT] = {0};
    for (size_t side = 0; side < plan->side_count; side++) {
        if (!take_census(&censuses[side], plan, side, err))
            return false;
        totals[side] = censuses[side].total;
    }

    /* The two ends of a level's range are scaled apart, which the blocks alone do not give. */
    histograms->summary = plan_summary(plan, totals);
    if (plan->term_count > plan->side_count && !total_of_plan(plan, &histograms->summary, err))
        return false;
    for (int kind = 0; kind < HISTOGRAM_KINDS; kind++)
        fill_histogram(histograms, kind, plan, censuses);
    return true;
}

static bool check_blocks(const struct profile *profile, struct error *err)
{
    if (profile->traits.has_blocks)
        return true;
    if (profile->traits.watches_process)
        return error_request(err, "histograms need single blocks, and this recording has only the "
                                  "size of the process");
    return error_request(
        err,
        "histograms need the size and lifetime of each block, which recordings and memtrace "
        "traces have and a %s profile does not",
        profile->format);
}

bool query_histograms(struct engine *engine, const struct query *query,
                      struct histograms *histograms, struct error *err)
{
    if (!check_blocks(engine_profile(engine), err))
        return false;
    if (engine_base(engine) && !check_blocks(engine_base(engine), err))
        return error_prefix(err, "the base");
    const struct metric *metric = engine_metric(engine, query, err);
    if (!metric)
        return false;
    if (metric->source == SOURCE_SERIES)
        return error_request(err, "histograms need single blocks, which %s does not have",
                             metric->name);
    struct plan plan;
    bool ok = plan_open(&plan, engine, query, PLAN_DRILLDOWN, err);
    if (ok)
        ok = make_histograms(&plan, histograms, err);
    plan_close(&plan);
    return ok;
}
