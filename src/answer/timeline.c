/* Chooses the stretch and the lanes of a timeline, labels them, and merges their calls into bars.
 */
#include "answer/timeline.h"

#include <math.h>
#include <string.h>

#include "answer/total.h"
#include "base/text.h"
#include "lang/cpp.h"

#define DEFAULT_POINTS 2000

/* ---- The stretch ---- */

/* A time counts as it is given: a stretch need not begin at a tick. */
static bool find_time(struct engine *engine, struct moment moment, double *time, struct error *err)
{
    if (moment.kind == MOMENT_TIME)
        *time = moment.time;
    if (moment.kind != MOMENT_SNAPSHOT && moment.kind != MOMENT_TICK)
        return true;
    struct query query;
    struct summary summary;
    query_init(&query);
    query.at = moment;
    if (!query_summary(engine, &query, &summary, err))
        return false;
    *time = summary.time;
    return true;
}

static bool find_stretch(struct engine *engine, const struct query *query,
                         struct timeline *timeline, struct error *err)
{
    const struct profile *profile = engine_profile(engine);
    double first = INFINITY, last = -INFINITY;
    for (size_t i = 0; i < profile->spans.count; i++) {
        first = fmin(first, profile->spans.items[i].start);
        last = fmax(last, profile->spans.items[i].end);
    }
    bool from_end = query->from.kind == MOMENT_END || query->from.kind == MOMENT_PEAK ||
                    query->from.kind == MOMENT_LARGEST;
    timeline->start = from_end ? last : first;
    timeline->end = query->to.kind == MOMENT_START ? first : last;
    if (!find_time(engine, query->from, &timeline->start, err) ||
        !find_time(engine, query->to, &timeline->end, err))
        return false;
    if (timeline->start <= timeline->end)
        return true;
    if (query->from.kind == MOMENT_DEFAULT)
        timeline->start = timeline->end;
    else if (query->to.kind == MOMENT_DEFAULT)
        timeline->end = timeline->start;
    else
        return error_usage(err, "\"from\" is later than \"to\"");
    return true;
}

/* ---- Lanes ---- */

static int compare_names(const void *left, const void *right)
{
    return text_compare_naturally(((const struct lane *)left)->name,
                                  ((const struct lane *)right)->name);
}

static int compare_totals(const void *left, const void *right)
{
    const struct lane *a = left, *b = right;
    if (a->total != b->total)
        return a->total > b->total ? -1 : 1;
    return compare_names(left, right);
}

static int compare_selves(const void *left, const void *right)
{
    const struct lane *a = left, *b = right;
    if (a->self != b->self)
        return a->self > b->self ? -1 : 1;
    return compare_totals(left, right);
}

static int compare_longest(const void *left, const void *right)
{
    const struct lane *a = left, *b = right;
    if (a->longest != b->longest)
        return a->longest > b->longest ? -1 : 1;
    return compare_totals(left, right);
}

static int compare_first_starts(const void *left, const void *right)
{
    const struct lane *a = left, *b = right;
    if (a->first_start != b->first_start)
        return a->first_start < b->first_start ? -1 : 1;
    if (a->longest != b->longest) /* puts a caller above its callees */
        return a->longest > b->longest ? -1 : 1;
    return compare_totals(left, right);
}

/* Keeps the first `limit` in this order, of those that the search finds. */
static void choose_lanes(struct timeline *timeline, const struct query *query,
                         enum sort_order order)
{
    size_t kept = 0;
    for (size_t i = 0; i < timeline->count; i++) {
        const struct group named = {.name = timeline->lanes[i].name};
        if (!query->search || group_matches(&named, query->search))
            timeline->lanes[kept++] = timeline->lanes[i];
        else
            free(timeline->lanes[i].bars);
    }
    int (*compare)(const void *, const void *) = compare_totals;
    if (order == SORT_NAME)
        compare = compare_names;
    if (order == SORT_SELF)
        compare = compare_selves;
    if (order == SORT_LONGEST)
        compare = compare_longest;
    qsort(timeline->lanes, kept, sizeof *timeline->lanes, compare);
    timeline->available = timeline->count = kept;
    while (timeline->count > query_limited(query, kept)) {
        struct lane *lane = &timeline->lanes[--timeline->count];
        timeline->rest_total += lane->total;
        timeline->rest_self += lane->self;
        free(lane->bars);
    }
}

/* Overloads would share their short name, and keep their parameters. */
static bool label_lanes(struct timeline *timeline, struct error *err)
{
    struct map owners = {0}; /* a short name to the first lane that has it */
    bool ok = true;
    for (uint32_t i = 0; ok && i < timeline->count; i++) {
        struct lane *lane = &timeline->lanes[i];
        struct signature parts = cpp_split_signature(lane->name);
        name_id label = names_add(&timeline->texts, lane->name + parts.name,
                                  parts.parameters - parts.name, err);
        uint32_t owner = map_get(&owners, label);
        if (owner == MAP_NONE) {
            lane->label = names_text(&timeline->texts, label);
            ok = label && (map_put(&owners, label, i) || error_memory(err));
        } else {
            struct lane *other = &timeline->lanes[owner];
            lane->label = lane->name + parts.name;
            other->label = other->name + cpp_split_signature(other->name).name;
        }
    }
    map_free(&owners);
    return ok;
}

/* ---- Bars ---- */

typedef ARRAY(struct bar) bar_list;

/* Makes `next` part of `last` if they overlap, or are too small and close to draw apart. */
static bool merge_bar(struct bar *last, const struct bar *next, double grain)
{
    if (next->start < last->start)
        return false;
    bool next_is_small = next->end - next->start < grain;
    bool last_has_small_calls = last->calls > 1 || last->end - last->start < grain;
    double reach = last->end;
    if (next_is_small && last_has_small_calls)
        reach += grain;
    if (next->start >= reach && next->end > last->end)
        return false;
    last->end = fmax(last->end, next->end);
    last->whole_start = fmin(last->whole_start, next->whole_start);
    last->whole_end = fmax(last->whole_end, next->whole_end);
    last->calls += next->calls;
    return true;
}

static int compare_bars(const void *left, const void *right)
{
    const struct bar *a = left, *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (a->end < b->end) - (a->end > b->end);
}

/* Each track gave its own run of bars. */
static void merge_tracks(struct lane *lane, double grain)
{
    size_t kept = 0;
    qsort(lane->bars, lane->bar_count, sizeof *lane->bars, compare_bars);
    for (size_t i = 0; i < lane->bar_count; i++)
        if (!kept || !merge_bar(&lane->bars[kept - 1], &lane->bars[i], grain))
            lane->bars[kept++] = lane->bars[i];
    lane->bar_count = kept;
}

static bool collect_bars(const struct profile *profile, const struct timeline *timeline,
                         const uint32_t *lanes, double grain, bar_list *lists)
{
    for (size_t i = 0; i < profile->spans.count; i++) {
        if (lanes[i] == NO_LANE)
            continue;
        const struct span *span = &profile->spans.items[i];
        bar_list *list = &lists[lanes[i]];
        struct bar bar = {
            .start = fmax(span->start, timeline->start),
            .end = fmin(span->end, timeline->end),
            .whole_start = span->start,
            .whole_end = span->end,
            .color = span->color,
            .calls = 1,
        };
        if (list->count > 0 && merge_bar(&list->items[list->count - 1], &bar, grain))
            continue;
        if (!array_push(list, bar))
            return false;
    }
    return true;
}

static bool add_bars(const struct profile *profile, const struct query *query,
                     struct timeline *timeline, const uint32_t *lanes, struct error *err)
{
    size_t points = query->points ? query->points : DEFAULT_POINTS;
    double grain = (timeline->end - timeline->start) / (double)points;
    bar_list *lists = array_new(timeline->count, sizeof *lists);
    if (!lists)
        return error_memory(err);
    bool ok = collect_bars(profile, timeline, lanes, grain, lists);
    for (size_t i = 0; i < timeline->count; i++) {
        timeline->lanes[i].bars = lists[i].items;
        timeline->lanes[i].bar_count = lists[i].count;
    }
    free(lists);
    if (!ok)
        return error_memory(err);
    for (size_t i = 0; i < timeline->count; i++)
        merge_tracks(&timeline->lanes[i], grain);
    return true;
}

/* ---- Queries ---- */

/* As lanes_measure(), from the start. The timeline must be freed. */
static uint32_t *measure(struct engine *engine, const struct query *query,
                         struct timeline *timeline, struct error *err)
{
    struct profile *profile = engine_profile(engine);
    *timeline = (struct timeline){0};
    if (!profile->traits.has_spans) {
        error_request(err, "the %s format does not record when calls start and end",
                      profile->format);
        return NULL;
    }
    if (!profile_need(profile, PART_TREE, MAIN_TREE, err) ||
        !profile_need(profile, PART_SPANS, 0, err))
        return NULL;
    if (!find_stretch(engine, query, timeline, err))
        return NULL;
    return lanes_measure(engine, query, timeline, err);
}

static bool build(struct engine *engine, const struct query *query, bool with_bars,
                  struct timeline *timeline, struct error *err)
{
    uint32_t *lanes = measure(engine, query, timeline, err);
    bool ok = lanes && label_lanes(timeline, err);
    if (ok && with_bars)
        ok = add_bars(engine_profile(engine), query, timeline, lanes, err);
    free(lanes);
    if (!ok)
        timeline_free(timeline);
    return ok;
}

bool query_timeline(struct engine *engine, const struct query *query, struct timeline *timeline,
                    struct error *err)
{
    if (!build(engine, query, true, timeline, err))
        return false;
    choose_lanes(timeline, query, query->sort == SORT_LONGEST ? SORT_LONGEST : SORT_TOTAL);
    qsort(timeline->lanes, timeline->count, sizeof *timeline->lanes, compare_first_starts);
    return true;
}

bool query_timings(struct engine *engine, const struct query *query, struct timeline *timeline,
                   struct error *err)
{
    if (!build(engine, query, false, timeline, err))
        return false;
    choose_lanes(timeline, query, query->sort);
    return true;
}

void timeline_free(struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->count; i++)
        free(timeline->lanes[i].bars);
    free(timeline->lanes);
    names_free(&timeline->texts);
    *timeline = (struct timeline){0};
}

uint8_t *query_selected_spans(struct engine *engine, const struct query *query, struct error *err)
{
    struct timeline timeline;
    uint32_t *lanes = measure(engine, query, &timeline, err);
    timeline_free(&timeline);
    if (!lanes)
        return NULL;
    size_t count = engine_profile(engine)->spans.count;
    uint8_t *selected = array_new(count, sizeof *selected);
    if (!selected)
        (void)error_memory(err);
    for (size_t i = 0; selected && i < count; i++)
        selected[i] = lanes[i] != NO_LANE;
    free(lanes);
    return selected;
}
