/* The parts of a Perfetto trace that have call stacks: heap snapshots and CPU samples. */
#include <string.h>

#include "answer/chart.h"
#include "answer/stack_history.h"
#include "base/cancel.h"
#include "export/merged.h"
#include "export/perfetto.h"

/* ---- Stacks, each defined in the trace when it is first used ---- */

struct stacks {
    struct pftrace *trace;
    struct merged merged;
    struct map handles; /* by node of `merged` */
    size_t frame_count; /* the labels defined so far: a label's number is its frame's handle */
};

static bool stacks_init(struct stacks *stacks, const struct perfetto *perfetto, struct error *err)
{
    *stacks = (struct stacks){.trace = perfetto->trace};
    return merged_init(&stacks->merged, perfetto->query.by, 0, err);
}

static void stacks_free(struct stacks *stacks)
{
    merged_free(&stacks->merged);
    map_free(&stacks->handles);
}

/* 0 on failure. */
static pftrace_stack stack_handle(struct stacks *stacks, const struct stack *stack,
                                  struct error *err)
{
    struct merged *merged = &stacks->merged;
    uint32_t node = merged_add(merged, stack, err);
    if (node == NO_NODE)
        return 0;
    pftrace_stack handle = map_get(&stacks->handles, node);
    if (handle != MAP_NONE)
        return handle;

    while (stacks->frame_count < merged->labels.texts.count)
        pftrace_add_frame(stacks->trace, names_text(&merged->labels, ++stacks->frame_count));
    if (!merged_path(merged, node, err))
        return 0;
    handle = pftrace_add_stack(stacks->trace, merged->path.items, merged->path.count);
    if (!handle)
        return error_set(err, "%s", pftrace_error(stacks->trace));
    return map_put(&stacks->handles, node, handle) ? handle : error_memory(err);
}

/* ---- Heap snapshots ---- */

#define SAMPLED_SNAPSHOTS 100 /* of a profile that has none of its own */

enum {
    LIVE_BYTES,
    ALLOCATED_BYTES,
    LIVE_BLOCKS,
    HEAP_METRIC_COUNT
};

struct heap_kind {
    enum metric_role roles[HEAP_METRIC_COUNT];
    size_t role_count;
};

static const struct heap_kind ocaml_heap = {
    {ROLE_LIVE_BYTES, ROLE_ALLOCATED_BYTES, ROLE_LIVE_BLOCKS}, 3};
static const struct heap_kind native_heap = {{ROLE_NATIVE_BYTES, ROLE_NATIVE_ALLOCATED_BYTES}, 2};
static const struct heap_kind holders = {{ROLE_HELD_BYTES, ROLE_HELD_BYTES, ROLE_HELD_BLOCKS}, 3};

static const struct heap_kind *heap_kind_of(const struct perfetto *perfetto)
{
    if (perfetto->shows_holders)
        return &holders;
    return perfetto->shows_native_heap ? &native_heap : &ocaml_heap;
}

struct heap_stack {
    int64_t values[HEAP_METRIC_COUNT];
    struct pftrace_heap_totals written;
    bool changed;
};

struct heap_snapshots {
    const struct perfetto *perfetto;
    const double *times;
    struct stacks stacks;
    ARRAY(pftrace_stack) handles;       /* of the history's stacks; several may read the same */
    ARRAY(struct heap_stack) by_handle; /* that of handle i at i - 1 */
    ARRAY(pftrace_stack) changed;       /* since the last snapshot */
};

/* In preorder each stack repeats most of the one before it, and so they compress well. */
static bool add_heap_stack(void *context, const struct stack *stack, struct error *err)
{
    struct heap_snapshots *heap = context;
    pftrace_stack handle = stack_handle(&heap->stacks, stack, err);
    if (!handle)
        return false;
    if (!array_push(&heap->handles, handle))
        return error_memory(err);
    if (handle > heap->by_handle.count && !array_push(&heap->by_handle, (struct heap_stack){0}))
        return error_memory(err);
    return true;
}

static bool add_change(void *context, size_t stack, const int64_t *gains, struct error *err)
{
    struct heap_snapshots *heap = context;
    pftrace_stack handle = heap->handles.items[stack];
    struct heap_stack *state = &heap->by_handle.items[handle - 1];
    if (!state->changed && !array_push(&heap->changed, handle))
        return error_memory(err);
    state->changed = true;
    for (size_t i = 0; i < heap_kind_of(heap->perfetto)->role_count; i++)
        state->values[i] += gains[i];
    return true;
}

/* Perfetto wants what was allocated and what was freed, and neither may fall. Raises them as little
 * as makes their difference `live`, with at least `least_allocated` allocated. */
static void raise_totals(uint64_t *allocated, uint64_t *freed, int64_t live,
                         int64_t least_allocated)
{
    uint64_t held = live > 0 ? live : 0;
    if (least_allocated > 0 && *allocated < (uint64_t)least_allocated)
        *allocated = least_allocated;
    if (*allocated < *freed + held)
        *allocated = *freed + held;
    *freed = *allocated - held;
}

static bool write_snapshot(void *context, size_t index, struct error *err)
{
    struct heap_snapshots *heap = context;
    const struct perfetto *perfetto = heap->perfetto;
    int64_t time = perfetto_time(perfetto, heap->times[index]);
    for (size_t i = 0; i < heap->changed.count; i++) {
        pftrace_stack handle = heap->changed.items[i];
        struct heap_stack *state = &heap->by_handle.items[handle - 1];
        struct pftrace_heap_totals *totals = &state->written;
        raise_totals(&totals->allocated_bytes, &totals->freed_bytes, state->values[LIVE_BYTES],
                     state->values[ALLOCATED_BYTES]);
        raise_totals(&totals->allocated_blocks, &totals->freed_blocks, state->values[LIVE_BLOCKS],
                     0);
        if (pftrace_heap(perfetto->trace, perfetto->process, handle, totals, time) != PFTRACE_OK)
            return error_set(err, "%s", pftrace_error(perfetto->trace));
        state->changed = false;
    }
    heap->changed.count = 0;
    return true;
}

/* A snapshot has only what changed since the one before, which is little of a large heap. */
static bool write_snapshots(const struct perfetto *perfetto, const int64_t *ticks,
                            const double *times, size_t count, struct error *err)
{
    const struct heap_kind *kind = heap_kind_of(perfetto);
    const char *heap_metrics[HEAP_METRIC_COUNT];
    for (size_t i = 0; i < kind->role_count; i++)
        heap_metrics[i] = metric_roles[kind->roles[i]].name;
    struct heap_snapshots heap = {.perfetto = perfetto, .times = times};
    struct stack_history history = {
        .metrics = heap_metrics,
        .metric_count = kind->role_count,
        .ticks = ticks,
        .tick_count = count,
        .introduce = add_heap_stack,
        .change = add_change,
        .end_stretch = write_snapshot,
        .context = &heap,
    };
    bool ok = stacks_init(&heap.stacks, perfetto, err);
    if (ok)
        ok = query_stack_history(perfetto->engine, &perfetto->query, &history, err);
    stacks_free(&heap.stacks);
    array_free(&heap.handles);
    array_free(&heap.by_handle);
    array_free(&heap.changed);
    return ok;
}

bool perfetto_write_heap(struct perfetto *perfetto, struct error *err)
{
    const struct heap_kind *kind = heap_kind_of(perfetto);
    for (size_t i = 0; i < kind->role_count; i++)
        if (!profile_metric_in_role(perfetto->profile, kind->roles[i]))
            return true;
    if (perfetto->query.at.kind != MOMENT_DEFAULT)
        return write_snapshots(perfetto, &perfetto->summary.tick, &perfetto->summary.time, 1, err);

    struct query query = perfetto->query;
    query.metric = metric_roles[kind->roles[LIVE_BYTES]].name;
    query.limit = 1;
    query.points = perfetto->profile->sample_rate > 0 ? SAMPLED_SNAPSHOTS : 0;
    struct chart chart;
    if (!query_chart(perfetto->engine, &query, &chart, err))
        return false;
    bool ok = write_snapshots(perfetto, chart.ticks, chart.times, chart.count, err);
    chart_free(&chart);
    return ok;
}

/* ---- CPU samples: each change of the series is one, and its outermost frame is its core ---- */

struct core {
    uint32_t end; /* of the nodes under it */
    uint32_t number;
    pftrace_track thread;
};

struct samples {
    struct stacks stacks;
    struct map handles; /* by node of the profile; only the selected are in it */
    ARRAY(struct core) cores;
};

static bool add_sampled_stack(void *context, const struct stack *stack, struct error *err)
{
    struct samples *samples = context;
    pftrace_stack handle = stack_handle(&samples->stacks, stack, err);
    if (!handle)
        return false;
    if (!map_put(&samples->handles, stack->node, handle))
        return error_memory(err);
    return true;
}

static bool add_cores(struct samples *samples, const struct perfetto *perfetto, struct error *err)
{
    const struct profile *profile = perfetto->profile;
    const struct tree *tree = &profile->trees[MAIN_TREE];
    struct buffer label = {0};
    bool ok = true;
    for (uint32_t node = ROOT_NODE + 1; ok && node < tree->nodes.count; node = tree->ends[node]) {
        buffer_clear(&label);
        merged_frame_label(profile, &profile->frames.items[tree->nodes.items[node].frame], &label);
        const char *name = buffer_text(&label);
        struct core core = {
            .end = tree->ends[node],
            .number = strtoul(name + strcspn(name, "0123456789"), NULL, 10),
            .thread = pftrace_add_thread(perfetto->trace, perfetto->process, name, 0),
        };
        ok = !label.failed && array_push(&samples->cores, core);
    }
    buffer_free(&label);
    if (!ok)
        return error_memory(err);
    return true;
}

static bool write_series(const struct samples *samples, const struct perfetto *perfetto,
                         struct error *err)
{
    const struct summary *summary = &perfetto->summary;
    const struct series *series = &summary->metric->series;
    size_t first = summary->is_range ? series_count_before(series, summary->from_tick + 1) : 0;
    size_t end = series_count_before(series, summary->tick + 1);
    for (size_t i = first; i < end; i++) {
        if (!cancel_check_step(i, err))
            return false;
        const struct change *change = &series->changes.items[i];
        pftrace_stack stack = map_get(&samples->handles, change->node);
        if (stack == MAP_NONE || change->node == ROOT_NODE)
            continue;
        const struct core *core = samples->cores.items;
        while (change->node >= core->end)
            core++;
        pftrace_sample(perfetto->trace, core->thread, core->number, stack,
                       perfetto_time(perfetto, perfetto->profile->ticks.items[change->tick]));
    }
    return true;
}

bool perfetto_write_samples(struct perfetto *perfetto, struct error *err)
{
    if (perfetto->summary.metric->role != ROLE_CPU_SAMPLES)
        return true;
    struct samples samples = {0};
    bool ok = stacks_init(&samples.stacks, perfetto, err) &&
              profile_need(perfetto->profile, PART_TREE, MAIN_TREE, err) &&
              profile_need(perfetto->profile, PART_SERIES, 0, err) &&
              add_cores(&samples, perfetto, err) &&
              query_stacks(perfetto->engine, &perfetto->query, NULL, 0, add_sampled_stack, &samples,
                           NULL, err);
    if (ok)
        ok = write_series(&samples, perfetto, err);
    stacks_free(&samples.stacks);
    map_free(&samples.handles);
    array_free(&samples.cores);
    return ok;
}
