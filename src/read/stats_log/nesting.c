/* Rebuilds the calls from their times. A record comes after those of the calls that it made, so its
 * children are the parentless records just before it that lie within it. Only that order, and not
 * the times, tells the parent of two equal intervals. */
#include <inttypes.h>

#include "read/stats_log/records.h"

#define NO_RECORD UINT32_MAX

/* A record's place in the tree. */
struct call {
    uint32_t parent;      /* or NO_RECORD */
    uint32_t descendants; /* they are the records just before it */
    uint32_t node, depth;
    int64_t self; /* what of its self time is not yet in the series */
    int64_t busy; /* the time until which it is known to be in children */
};

struct nesting {
    struct profile *profile;
    const struct record *records;
    struct call *calls;
    uint32_t count;
    int64_t *times; /* of the ticks */
    size_t time_count;
    int64_t unit;      /* of the time series, in nanoseconds */
    struct map frames; /* by name */
    struct series *time, *call_count;
};

/* The nearest double, so that a time that the user types meets its tick. */
static double seconds(int64_t time)
{
    return time % NANOSECONDS ? (double)time / 1e9 : (double)imaxdiv(time, NANOSECONDS).quot / 1e6;
}

static bool contains(const struct record *outer, const struct record *inner)
{
    return inner->track == outer->track && inner->start >= outer->start &&
           inner->stop <= outer->stop;
}

static void find_parents(struct nesting *nesting)
{
    for (uint32_t i = 0; i < nesting->count; i++) {
        const struct record *record = &nesting->records[i];
        struct call *call = &nesting->calls[i];
        *call = (struct call){.parent = NO_RECORD, .self = record->stop - record->start};
        call->busy = record->start;
        while (call->descendants < i && contains(record, record - call->descendants - 1)) {
            const struct record *inner = record - call->descendants - 1;
            struct call *child = call - call->descendants - 1;
            int64_t duration = inner->stop - inner->start;
            child->parent = i;
            /* Calls from several threads can overlap, and add up to more than their parent. */
            call->self -= duration < call->self ? duration : call->self;
            call->descendants += child->descendants + 1;
        }
    }
}

/* ---- Stacks and spans ---- */

static uint32_t frame_named(struct nesting *nesting, name_id name, struct error *err)
{
    uint32_t index = map_get(&nesting->frames, name);
    if (index != MAP_NONE)
        return index;
    struct frame frame = {.symbol = name, .name = name, .caller = NO_FRAME};
    index = profile_add_frame(nesting->profile, frame, NULL, 0, err);
    if (index == NO_FRAME || map_put(&nesting->frames, name, index))
        return index;
    (void)error_memory(err);
    return NO_FRAME;
}

/* Going backwards meets each parent before its children. A call's place in preorder is where its
 * descendants begin in the log, plus one for each ancestor. */
static bool add_spans(struct nesting *nesting, struct error *err)
{
    struct profile *profile = nesting->profile;
    if (!array_reserve(&profile->spans, nesting->count))
        return error_memory(err);
    for (uint32_t i = nesting->count; i-- > 0;) {
        const struct record *record = &nesting->records[i];
        struct call *call = &nesting->calls[i];
        const struct call *parent =
            call->parent == NO_RECORD ? NULL : &nesting->calls[call->parent];
        uint32_t frame = frame_named(nesting, record->name, err);
        if (frame == NO_FRAME)
            return false;
        call->node =
            tree_child(&profile->trees[MAIN_TREE], parent ? parent->node : ROOT_NODE, frame, err);
        if (call->node == NO_NODE)
            return false;
        call->depth = parent ? parent->depth + 1 : 0;
        profile->spans.items[i - call->descendants + call->depth] =
            (struct span){seconds(record->start), seconds(record->stop), call->node, record->track,
                          record->color};
    }
    profile->spans.count = nesting->count;
    return true;
}

/* ---- Series ---- */

static int compare_times(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* There is a tick wherever a call starts or stops. */
static bool add_ticks(struct nesting *nesting, struct error *err)
{
    size_t count = (size_t)2 * nesting->count;
    int64_t *times = nesting->times = array_new(count, sizeof *times);
    if (!times)
        return error_memory(err);
    for (size_t i = 0; i < nesting->count; i++) {
        times[2 * i] = nesting->records[i].start;
        times[2 * i + 1] = nesting->records[i].stop;
    }
    qsort(times, count, sizeof *times, compare_times);
    for (size_t i = 0; i < count; i++) {
        if (nesting->time_count && times[i] == times[nesting->time_count - 1])
            continue;
        times[nesting->time_count++] = times[i];
        if (!array_push(&nesting->profile->ticks, seconds(times[i])))
            return error_memory(err);
    }
    return true;
}

static bool add_change(const struct nesting *nesting, struct series *series, int64_t time,
                       uint32_t node, int64_t delta)
{
    if (delta <= 0)
        return true;
    const int64_t *tick =
        bsearch(&time, nesting->times, nesting->time_count, sizeof time, compare_times);
    return array_push(&series->changes,
                      (struct change){(uint32_t)(tick - nesting->times), node, delta});
}

/* Each stretch of self time counts where it ends: at a child's start, or at the call's own stop. */
static bool add_lead_in(struct nesting *nesting, struct call *parent, const struct record *child)
{
    int64_t stretch = child->start - parent->busy;
    if (stretch > parent->self)
        stretch = parent->self;
    if (stretch > 0)
        parent->self -= stretch;
    if (child->stop > parent->busy)
        parent->busy = child->stop;
    return add_change(nesting, nesting->time, child->start, parent->node, stretch / nesting->unit);
}

static bool add_series(struct nesting *nesting, struct error *err)
{
    for (uint32_t i = 0; i < nesting->count; i++) {
        const struct record *record = &nesting->records[i];
        const struct call *call = &nesting->calls[i];
        if (call->parent != NO_RECORD &&
            !add_lead_in(nesting, &nesting->calls[call->parent], record))
            return error_memory(err);
        if (!add_change(nesting, nesting->time, record->stop, call->node,
                        call->self / nesting->unit))
            return error_memory(err);
        if (!add_change(nesting, nesting->call_count, record->stop, call->node, 1))
            return error_memory(err);
    }
    return true;
}

bool stats_log_nest(struct records *records, struct error *err)
{
    struct profile *profile = records->profile;
    int unit = records->fractional ? 1 : NANOSECONDS;
    struct metric time = {
        .role = ROLE_CALL_TIME,
        .kind = METRIC_RUNNING_TOTAL,
        .scale = (double)unit / NANOSECONDS,
    };
    struct metric calls = {.role = ROLE_CALLS, .kind = METRIC_RUNNING_TOTAL};
    if (!profile_add_metric(profile, time, err) || !profile_add_metric(profile, calls, err))
        return false;
    profile->clock_steps = 1e9 / unit;
    struct nesting nesting = {
        .profile = profile,
        .records = records->list.items,
        .calls = array_new(records->list.count, sizeof(struct call)),
        .count = (uint32_t)records->list.count,
        .unit = unit,
        .time = &profile->metrics[0].series,
        .call_count = &profile->metrics[1].series,
    };
    if (!nesting.calls)
        return error_memory(err);
    find_parents(&nesting);
    bool ok = add_spans(&nesting, err) && add_ticks(&nesting, err) && add_series(&nesting, err);
    free(nesting.calls);
    free(nesting.times);
    map_free(&nesting.frames);
    return ok;
}
