/* Histograms of blocks: one pass that weighs each selected block as the metric's series would. */
#include "answer/histogram.h"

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

/* 1 for a block that adds to the summary's total, -1 for one that takes from it, and otherwise 0.
 */
static int block_sign(const struct summary *summary, const struct block *block)
{
    const struct metric *metric = summary->metric;
    if (metric->kind == METRIC_WHOLE_RUN)
        return 1;
    int sign = block_counts_at(block, metric->source, summary->tick);
    if (summary->is_range)
        sign -= block_counts_at(block, metric->source, summary->from_tick);
    return sign;
}

struct census {
    const struct plan *plan;
    struct counting countings[HISTOGRAM_KINDS];
    int64_t total[TERM_LIMIT]; /* raw; only the first is used */
    double magnitude;
};

static bool take_block(void *context, const struct block *block)
{
    struct census *census = context;
    const struct plan *plan = census->plan;
    const struct side *side = &plan->sides[SIDE_MAIN];
    int sign = block_sign(&plan->summary, block);
    if (sign == 0 || !block_passes(block, &plan->query.blocks, side->profile->word_bytes))
        return true;
    if (!drilldown_selects_all(&side->drilldown) &&
        !drilldown_selects(&side->drilldown, block->node))
        return true;
    int64_t weight = block_weight(block, side->metric->source);
    census->magnitude += (double)weight;
    if (census->magnitude >= (double)SUM_LIMIT)
        return false;
    int64_t size = block_size(block, side->profile->word_bytes);
    count_block(&census->countings[HISTOGRAM_SIZE], size, block, sign * weight);
    count_block(&census->countings[HISTOGRAM_LIFETIME], block_lifetime(block), block,
                sign * weight);
    census->total[0] += sign * weight;
    return true;
}

/* The blocks that can have a sign. */
static struct block_range range_of(const struct summary *summary)
{
    struct block_range range = EVERY_BLOCK;
    const struct metric *metric = summary->metric;
    if (metric->kind == METRIC_WHOLE_RUN)
        return range;
    range.last = summary->tick;
    if (summary->is_range)
        range.outliving = summary->from_tick;
    else if (block_event_sign(BLOCK_COLLECTED, metric->source) < 0)
        range.outliving = summary->tick;
    return range;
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

static bool make_histograms(const struct plan *plan, struct histograms *histograms,
                            struct error *err)
{
    struct census census = {.plan = plan};
    for (int kind = 0; kind < HISTOGRAM_KINDS; kind++)
        counting_init(&census.countings[kind], kind);
    if (!scan_blocks(plan->sides[SIDE_MAIN].profile, range_of(&plan->summary), take_block, &census,
                     err))
        return false;
    if (!metric_check_magnitude(plan->summary.metric, census.magnitude, err))
        return false;

    /* The two ends of a difference are scaled apart, which the blocks alone do not give. */
    histograms->summary = plan_summary(plan, census.total);
    if (plan->summary.is_difference && !total_of_plan(plan, &histograms->summary, err))
        return false;
    for (int kind = 0; kind < HISTOGRAM_KINDS; kind++)
        fill_histogram(&histograms->of[kind], kind, &census.countings[kind], &histograms->summary);
    return true;
}

bool query_histograms(struct engine *engine, const struct query *query,
                      struct histograms *histograms, struct error *err)
{
    struct profile *profile = engine_profile(engine);
    if (!profile->traits.has_blocks && profile->traits.watches_process)
        return error_request(err, "histograms need single blocks, and this recording has only the "
                                  "size of the process");
    if (!profile->traits.has_blocks)
        return error_request(
            err,
            "histograms need the size and lifetime of each block, which recordings and memtrace "
            "traces have and a %s profile does not",
            profile->format);
    if (engine_base(engine))
        return error_request(err, "histograms are of one trace, not of a comparison");
    struct plan plan;
    bool ok = plan_open(&plan, engine, query, PLAN_DRILLDOWN, err);
    if (ok)
        ok = make_histograms(&plan, histograms, err);
    plan_close(&plan);
    return ok;
}
