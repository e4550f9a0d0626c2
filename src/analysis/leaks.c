/* Charts the live bytes of each line of the user's code, and asks growth.c about each. */
#include "analysis/leaks.h"

#include <math.h>
#include <string.h>

#include "analysis/growth.h"
#include "answer/chart.h"
#include "base/parallel.h"

#define TRACE_OBSERVATIONS 240
#define SPARK_COUNT 40

/* Fractions of the run, for telling garbage by its age. */
#define START_UP_END 0.1
#define OLD_BEFORE 0.7
#define EARLIEST_HORIZON 0.5
#define SWEPT_BY 0.95 /* a collection after this may be only half done */

#define OLD_SHARE 0.1 /* of a suspect's growth */

struct candidate {
    const struct layer *layer;
    struct growth growth;
};

struct search {
    struct engine *engine;
    struct query query; /* the caller's filters, on live bytes by the user's line */
    bool is_trace;      /* made of sampled blocks, not of snapshots */
    struct chart chart;
    size_t picks[GROWTH_MOST_COUNT]; /* the chart's index for each observation */
    struct observations series;
    struct candidate *candidates;
    size_t candidate_count;
    struct suspect *suspects; /* one for each of the first candidates */
};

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

/* The birth of the youngest block that a major collection has freed. That collection has judged all
 * older blocks too. */
static double collector_horizon(const struct search *search)
{
    const struct profile *profile = engine_profile(search->engine);
    int64_t swept = profile_tick_at(profile, time_at(&search->chart, SWEPT_BY)), youngest = -1;
    for (size_t i = 0; i < profile->blocks.count; i++) {
        const struct block *block = &profile->blocks.items[i];
        bool in_major_heap = block->heap == HEAP_MAJOR || block->promoted != NO_TICK;
        if (in_major_heap && block->collected <= swept && block->allocated > youngest)
            youngest = block->allocated;
    }
    return youngest < 0 ? INFINITY : profile->ticks.items[youngest];
}

/* What is live at the end, of the blocks born after start-up and before a time. */
static bool chart_survivors(const struct search *search, double before, struct chart *survivors,
                            struct error *err)
{
    struct query query = search->query;
    struct interval born = {true, time_at(&search->chart, START_UP_END), before};
    if (query.blocks.allocated.given) {
        born.low = fmax(born.low, query.blocks.allocated.low);
        born.high = fmin(born.high, query.blocks.allocated.high);
    }
    query.blocks.allocated = born;
    query.points = 2;
    return query_chart(search->engine, &query, survivors, err);
}

static bool survives(const struct chart *survivors, const struct candidate *candidate)
{
    for (size_t i = 0; i < survivors->layer_count; i++)
        if (survivors->layers[i].group == candidate->layer->group)
            return (double)survivors->layers[i].values[survivors->count - 1] >=
                   candidate->growth.bytes * OLD_SHARE;
    return false;
}

/* Garbage grows too, but it is young, and only grows because something else does. So a line stays
 * if its blocks have outlived a collection; or, like a queue that outruns its consumer, if they are
 * fairly old and it has grown more than all such lines together. */
static void keep_survivors(struct search *search, const struct chart *judged,
                           const struct chart *old)
{
    double certain = 0;
    for (size_t i = 0; i < search->candidate_count; i++)
        if (survives(judged, &search->candidates[i]))
            certain += search->candidates[i].growth.bytes;
    size_t kept = 0;
    for (size_t i = 0; i < search->candidate_count; i++) {
        const struct candidate *candidate = &search->candidates[i];
        if (survives(judged, candidate) ||
            (survives(old, candidate) && candidate->growth.bytes > certain))
            search->candidates[kept++] = *candidate;
    }
    search->candidate_count = kept;
}

static bool drop_garbage(struct search *search, struct error *err)
{
    double old_before = time_at(&search->chart, OLD_BEFORE);
    double horizon = fmax(time_at(&search->chart, EARLIEST_HORIZON), collector_horizon(search));
    bool differ = horizon < old_before;
    struct chart old = {0}, judged = {0};
    bool ok = chart_survivors(search, old_before, &old, err) &&
              (!differ || chart_survivors(search, horizon, &judged, err));
    if (ok)
        keep_survivors(search, differ ? &judged : &old, &old);
    chart_free(&old);
    chart_free(&judged);
    return ok;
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

/* A job for each suspect, since finding its stack is a query of its own. */
static bool describe(void *context, size_t index, struct error *err)
{
    const struct search *search = context;
    const struct candidate *candidate = &search->candidates[index];
    struct suspect *suspect = &search->suspects[index];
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

static bool find_candidates(struct search *search, struct error *err)
{
    search->candidates = array_new(search->chart.layer_count, sizeof *search->candidates);
    if (!search->candidates)
        return error_memory(err);
    for (size_t i = 0; i < search->chart.layer_count; i++) {
        struct candidate *next = &search->candidates[search->candidate_count];
        next->layer = &search->chart.layers[i];
        for (size_t j = 0; j < search->series.count; j++)
            search->series.bytes[j] = (double)next->layer->values[search->picks[j]];
        search->candidate_count += growth_find(&search->series, &next->growth);
    }
    return !search->is_trace || !search->candidate_count || drop_garbage(search, err);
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
    struct candidate *candidates = search->candidates;
    leaks->available = search->candidate_count;
    qsort(candidates, leaks->available, sizeof *candidates, worst_first);
    double growth = 0;
    for (size_t i = 0; i < leaks->available; i++)
        growth += round(candidates[i].growth.bytes);
    leaks->growth_bytes = (int64_t)fmin(growth, 0x1p62);
    size_t count = limit && limit < leaks->available ? limit : leaks->available;
    leaks->suspects = search->suspects = array_new(count, sizeof *leaks->suspects);
    if (!leaks->suspects)
        return error_memory(err);
    leaks->count = count;
    return parallel_run(describe, search, count, err);
}

static enum undecided why_undecided(const struct search *search)
{
    bool too_short = search->chart.count < GROWTH_LEAST_COUNT;
    if (!search->is_trace)
        return too_short ? UNDECIDED_FEW_SNAPSHOTS : DECIDED;
    if (too_short || engine_profile(search->engine)->blocks.count < FEW_SAMPLES)
        return UNDECIDED_FEW_SAMPLES;
    return DECIDED;
}

static bool search_chart(struct search *search, size_t limit, struct leaks *leaks,
                         struct error *err)
{
    if (search->is_trace && !profile_need(engine_profile(search->engine), PART_BLOCKS, 0, err))
        return false;
    leaks->undecided = why_undecided(search);
    if (leaks->undecided)
        return true;
    if (search->is_trace)
        pick_times(search);
    else
        pick_snapshots(search);
    return find_candidates(search, err) && rank_suspects(search, limit, leaks, err);
}

static struct query by_own_line(const struct query *given)
{
    struct query query = *given;
    query.metric = metric_roles[ROLE_LIVE_BYTES].name;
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
    const struct metric *metric = profile_metric_in_role(profile, ROLE_LIVE_BYTES);
    if (!metric)
        return error_request(err, "leaks are found in live bytes, which a %s profile does not have",
                             profile->format);

    struct search search = {
        .engine = engine, .query = by_own_line(query), .is_trace = metric->source != SOURCE_SERIES};
    if (profile->snapshots.count > GROWTH_MOST_COUNT)
        search.query.points = GROWTH_MOST_COUNT;
    if (!query_chart(engine, &search.query, &search.chart, err))
        return false;
    bool ok = search_chart(&search, query->limit, leaks, err);
    chart_free(&search.chart);
    free(search.candidates);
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
