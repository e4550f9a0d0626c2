/* Charts the live bytes of each line of the user's code, and asks growth.c about each. */
#include "query/leaks.h"

#include <math.h>
#include <string.h>

#include "query/growth.h"

#define LIVE_BYTES "live-bytes"
#define TRACE_OBSERVATIONS 240
#define SPARK_COUNT 40

/* Blocks born between these fractions of the run, and alive at its end, are neither start-up data
 * nor garbage that awaits the collector. They must make up a share of the growth. */
#define AGED_FROM 0.1
#define AGED_TO 0.7
#define AGED_SHARE 0.1

struct search {
    struct engine *engine;
    struct query query; /* the caller's filters, on live bytes by the user's line */
    struct chart chart;
    size_t picks[GROWTH_MOST_COUNT]; /* the chart's index for each observation */
    struct observations series;
    struct chart aged; /* of a trace; otherwise empty */
};

static bool is_trace(const struct search *search)
{
    return search->chart.metric->source != SOURCE_SERIES;
}

/* `index` out of `count`, as an index out of `other_count`. Both ends are kept. */
static size_t rescale(size_t index, size_t count, size_t other_count)
{
    return count > 1 ? index * (other_count - 1) / (count - 1) : 0;
}

/* Snapshots are taken as they come: the program chose their moments. */
static void pick_snapshots(struct search *search)
{
    size_t available = search->chart.count;
    size_t count = available < GROWTH_MOST_COUNT ? available : GROWTH_MOST_COUNT;
    for (size_t i = 0; i < count; i++)
        search->picks[i] = rescale(i, count, available);
    search->series.count = count;
}

static double time_at(const struct chart *chart, double fraction)
{
    return chart->times[0] + (chart->times[chart->count - 1] - chart->times[0]) * fraction;
}

/* A trace is observed at even times, so that a short busy phase counts as short. */
static void pick_times(struct search *search)
{
    const struct chart *chart = &search->chart;
    for (size_t i = 0, index = 0; i < TRACE_OBSERVATIONS; i++) {
        double time = time_at(chart, (double)i / (TRACE_OBSERVATIONS - 1));
        while (index + 1 < chart->count && chart->times[index + 1] <= time)
            index++;
        search->picks[i] = index;
    }
    search->picks[TRACE_OBSERVATIONS - 1] = chart->count - 1;
    search->series.count = TRACE_OBSERVATIONS;
    search->series.sample_bytes = chart->metric->scale;
}

static bool chart_aged(struct search *search, struct error *err)
{
    struct query query = search->query;
    struct interval born = {true, time_at(&search->chart, AGED_FROM),
                            time_at(&search->chart, AGED_TO)};
    if (query.blocks.allocated.given) {
        born.low = fmax(born.low, query.blocks.allocated.low);
        born.high = fmin(born.high, query.blocks.allocated.high);
    }
    query.blocks.allocated = born;
    return query_chart(search->engine, &query, &search->aged, err);
}

static bool has_aged_blocks(const struct chart *aged, const struct group *group, double growth)
{
    for (size_t i = 0; i < aged->layer_count; i++)
        if (aged->layers[i].group == group)
            return (double)aged->layers[i].values[aged->count - 1] >= growth * AGED_SHARE;
    return false;
}

/* The stack that grew most. */
static bool find_stack(const struct search *search, size_t from, struct suspect *suspect,
                       struct error *err)
{
    const struct chart *chart = &search->chart;
    const char *key = suspect->group->key;
    struct query query = search->query;
    query.path = (text_list){.items = &key, .count = 1};
    query.from = (struct moment){.kind = MOMENT_TICK, .index = chart->ticks[from]};
    query.to = (struct moment){.kind = MOMENT_TICK, .index = chart->ticks[chart->count - 1]};
    if (query.from.index < 0)
        query.from.kind = MOMENT_START;
    return query_main_stack(search->engine, &query, &suspect->stack, &suspect->depth, err);
}

struct candidate {
    const struct layer *layer;
    struct growth growth;
};

static bool describe(const struct search *search, const struct candidate *candidate,
                     struct suspect *suspect, struct error *err)
{
    const struct chart *chart = &search->chart;
    size_t from = search->picks[candidate->growth.start], count = search->series.count;
    *suspect = (struct suspect){
        .group = candidate->layer->group,
        .growth_bytes = llround(candidate->growth.bytes),
        .from_time = chart->times[from],
        .to_time = chart->times[chart->count - 1],
        .spark_count = count < SPARK_COUNT ? count : SPARK_COUNT,
    };
    double rate = candidate->growth.bytes / (suspect->to_time - suspect->from_time);
    suspect->bytes_per_second = rate < 0x1p62 ? rate : 0;
    suspect->spark = array_new(suspect->spark_count, sizeof *suspect->spark);
    if (!suspect->spark)
        return error_memory(err);
    for (size_t i = 0; i < suspect->spark_count; i++)
        suspect->spark[i] =
            candidate->layer->values[search->picks[rescale(i, suspect->spark_count, count)]];
    return find_stack(search, from, suspect, err);
}

static bool is_leaking(struct search *search, const struct layer *layer, struct growth *growth)
{
    for (size_t i = 0; i < search->series.count; i++)
        search->series.bytes[i] = (double)layer->values[search->picks[i]];
    return growth_find(&search->series, growth) &&
           (!is_trace(search) || has_aged_blocks(&search->aged, layer->group, growth->bytes));
}

static int worst_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (a->growth.bytes != b->growth.bytes)
        return a->growth.bytes < b->growth.bytes ? 1 : -1;
    return strcmp(a->layer->group->key, b->layer->group->key);
}

static bool rank_suspects(struct search *search, size_t limit, struct leaks *leaks,
                          struct error *err)
{
    struct candidate *candidates = array_new(search->chart.layer_count, sizeof *candidates);
    if (!candidates)
        return error_memory(err);
    for (size_t i = 0; i < search->chart.layer_count; i++) {
        struct candidate *next = &candidates[leaks->available];
        next->layer = &search->chart.layers[i];
        leaks->available += is_leaking(search, next->layer, &next->growth);
    }
    qsort(candidates, leaks->available, sizeof *candidates, worst_first);

    size_t count = limit && limit < leaks->available ? limit : leaks->available;
    leaks->suspects = array_new(count, sizeof *leaks->suspects);
    bool ok = leaks->suspects || error_memory(err);
    for (; ok && leaks->count < count; leaks->count++)
        ok = describe(search, &candidates[leaks->count], &leaks->suspects[leaks->count], err);
    free(candidates);
    return ok;
}

static const char *why_undecided(const struct search *search)
{
    const struct chart *chart = &search->chart;
    if (!is_trace(search))
        return chart->count < GROWTH_LEAST_COUNT
                   ? "too few snapshots to tell a leak from a step: it takes at least 6"
                   : NULL;
    if (chart->count < GROWTH_LEAST_COUNT ||
        engine_profile(search->engine)->blocks.count < FEW_SAMPLES)
        return "too few samples to tell: trace for longer, or at a higher rate";
    return NULL;
}

static bool search_chart(struct search *search, size_t limit, struct leaks *leaks,
                         struct error *err)
{
    leaks->undecided = why_undecided(search);
    if (leaks->undecided)
        return true;
    if (is_trace(search))
        pick_times(search);
    else
        pick_snapshots(search);
    return (!is_trace(search) || chart_aged(search, err)) &&
           rank_suspects(search, limit, leaks, err);
}

static struct query by_own_line(const struct query *given)
{
    struct query query = *given;
    query.metric = LIVE_BYTES;
    query.at = (struct moment){0};
    query.by = BY_LINE;
    query.user_code = true;
    query.inverted = false;
    query.path = (text_list){0};
    query.search = NULL;
    query.limit = query.points = 0;
    return query;
}

bool query_leaks(struct engine *engine, const struct query *query, struct leaks *leaks,
                 struct error *err)
{
    *leaks = (struct leaks){0};
    const struct profile *profile = engine_profile(engine);
    if (!profile_find_metric(profile, LIVE_BYTES))
        return error_request(err, "leaks are found in live bytes, which a %s profile does not have",
                             profile->format);

    struct search search = {.engine = engine, .query = by_own_line(query)};
    if (profile->snapshots.count > GROWTH_MOST_COUNT)
        search.query.points = GROWTH_MOST_COUNT;
    if (!query_chart(engine, &search.query, &search.chart, err))
        return false;
    bool ok = search_chart(&search, query->limit, leaks, err);
    chart_free(&search.chart);
    chart_free(&search.aged);
    if (!ok)
        leaks_free(leaks);
    return ok;
}

void leaks_free(struct leaks *leaks)
{
    for (size_t i = 0; i < leaks->count; i++) {
        free(leaks->suspects[i].spark);
        free(leaks->suspects[i].stack);
    }
    free(leaks->suspects);
    *leaks = (struct leaks){0};
}
