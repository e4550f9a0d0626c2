#include "read/memtrace/sorter.h"

#include <assert.h>

#include "base/blob_saver.h"
#include "read/live_blocks.h"

#define RUN_LIMIT 4096 /* events */

/* A run is stored as an array of these, since only this process reads it. */
struct waiting_event {
    int64_t time;
    uint32_t order; /* in the file */
    uint32_t birth; /* the order of its block's allocation */
    uint32_t kind;  /* enum block_event; the rest is only for an allocation */
    uint32_t stack, number;
    uint16_t domain, heap;
    int64_t samples, length;
};

typedef ARRAY(struct waiting_event) event_list;

struct run {
    int64_t time; /* these two are of its first event */
    uint32_t order;
    uint32_t blob;
};

struct sorter {
    struct blob_saver saver;
    struct blob_coder coder;
    ARRAY(event_list) filling; /* by domain: the run that it is adding to */
    ARRAY(struct run) runs;
};

struct sorter *sorter_new(struct blob_store *store, struct error *err)
{
    struct sorter *sorter = calloc(1, sizeof *sorter);
    if (!sorter) {
        error_memory(err);
        return NULL;
    }
    sorter->saver.store = blob_store_hold(store);
    return sorter;
}

void sorter_free(struct sorter *sorter)
{
    if (!sorter)
        return;
    for (size_t i = 0; i < sorter->filling.count; i++)
        array_free(&sorter->filling.items[i]);
    array_free(&sorter->filling);
    array_free(&sorter->runs);
    blob_coder_free(&sorter->coder);
    blob_saver_free(&sorter->saver);
    blob_store_release(sorter->saver.store);
    free(sorter);
}

/* ---- Making runs ---- */

static bool end_run(struct sorter *sorter, event_list *events, struct error *err)
{
    if (events->count == 0)
        return true;
    struct run run = {.time = events->items[0].time, .order = events->items[0].order};
    size_t size = events->count * sizeof *events->items;
    if (!blob_saver_add(&sorter->saver, events->items, size, 0, &run.blob, err))
        return false;
    if (!array_push(&sorter->runs, run))
        return error_memory(err);
    events->count = 0;
    return true;
}

static struct waiting_event describe(const struct block *block, enum block_event event)
{
    if (event == BLOCK_PROMOTED)
        return (struct waiting_event){block->promoted_at, block->promoted, block->allocated,
                                      .kind = event};
    if (event == BLOCK_COLLECTED)
        return (struct waiting_event){block->collected_at, block->collected, block->allocated,
                                      .kind = event};
    return (struct waiting_event){
        .time = block->allocated_at,
        .order = block->allocated,
        .birth = block->allocated,
        .kind = event,
        .stack = block->node,
        .number = block->number,
        .domain = block->domain,
        .heap = block->heap,
        .samples = block->samples,
        .length = block->length,
    };
}

bool sorter_add(struct sorter *sorter, uint16_t domain, const struct block *block,
                enum block_event event, struct error *err)
{
    while (sorter->filling.count <= domain)
        if (!array_push(&sorter->filling, (event_list){0}))
            return error_memory(err);
    event_list *events = &sorter->filling.items[domain];
    struct waiting_event waiting = describe(block, event);
    bool goes_back = events->count > 0 && waiting.time < events->items[events->count - 1].time;
    if ((goes_back || events->count == RUN_LIMIT) && !end_run(sorter, events, err))
        return false;
    if (!array_push(events, waiting))
        return error_memory(err);
    return true;
}

/* ---- Merging them. A run is loaded only when its first event is due. ---- */

struct open_run {
    event_list events;
    size_t next;
};

struct merge {
    struct sorter *sorter;
    struct log_writer *writer;
    ARRAY(struct open_run) heap; /* the run with the earliest event is first */
    struct live_blocks live;     /* by birth */
};

static bool is_before(int64_t time, uint32_t order, int64_t other_time, uint32_t other_order)
{
    return time < other_time || (time == other_time && order < other_order);
}

static int by_first_event(const void *left, const void *right)
{
    const struct run *a = left;
    const struct run *b = right;
    return is_before(b->time, b->order, a->time, a->order) -
           is_before(a->time, a->order, b->time, b->order);
}

static const struct waiting_event *next_of(const struct merge *merge, size_t place)
{
    const struct open_run *run = &merge->heap.items[place];
    return &run->events.items[run->next];
}

/* Swaps two runs if the one further down the heap should be above the other. */
static bool swap_if_earlier(struct merge *merge, size_t child, size_t parent)
{
    const struct waiting_event *a = next_of(merge, child);
    const struct waiting_event *b = next_of(merge, parent);
    if (!is_before(a->time, a->order, b->time, b->order))
        return false;
    struct open_run run = merge->heap.items[child];
    merge->heap.items[child] = merge->heap.items[parent];
    merge->heap.items[parent] = run;
    return true;
}

static bool open_run(struct merge *merge, const struct run *run, struct error *err)
{
    struct blob_coder *coder = &merge->sorter->coder;
    const size_t event_size = sizeof(struct waiting_event);
    if (!blob_load(coder, merge->sorter->saver.store, run->blob, RUN_LIMIT * event_size, err))
        return false;
    struct open_run opened = {0};
    if (!array_reserve(&merge->heap, 1))
        return error_memory(err);
    if (!array_append(&opened.events, coder->bytes.items, coder->bytes.count / event_size))
        return error_memory(err);

    size_t place = merge->heap.count++;
    merge->heap.items[place] = opened;
    while (place > 0 && swap_if_earlier(merge, place, (place - 1) / 2))
        place = (place - 1) / 2;
    return true;
}

static void drop_first_event(struct merge *merge)
{
    struct open_run *first = &merge->heap.items[0];
    if (++first->next == first->events.count) {
        free(first->events.items);
        *first = merge->heap.items[--merge->heap.count];
    }
    for (size_t place = 0, child = 1; child < merge->heap.count; child = 2 * place + 1) {
        if (child + 1 < merge->heap.count) {
            const struct waiting_event *left = next_of(merge, child);
            const struct waiting_event *right = next_of(merge, child + 1);
            child += is_before(right->time, right->order, left->time, left->order);
        }
        if (!swap_if_earlier(merge, child, place))
            return;
        place = child;
    }
}

static bool write_event(struct merge *merge, const struct waiting_event *event, struct error *err)
{
    if (event->kind == BLOCK_ALLOCATED) {
        struct live_block *live = live_add(&merge->live, event->birth);
        if (!live)
            return error_memory(err);
        live->block = (struct block){
            .samples = event->samples,
            .length = event->length,
            .node = event->stack,
            .number = event->number,
            .domain = event->domain,
            .heap = event->heap,
        };
        return log_write(merge->writer, live, BLOCK_ALLOCATED, event->time, err);
    }
    struct live_block *live = live_find(&merge->live, event->birth);
    assert(live);
    if (!log_write(merge->writer, live, event->kind, event->time, err))
        return false;
    if (event->kind == BLOCK_COLLECTED)
        live_remove(&merge->live, event->birth);
    return true;
}

static bool merge_runs(struct merge *merge, struct error *err)
{
    const struct run *waiting = merge->sorter->runs.items;
    const struct run *end = waiting + merge->sorter->runs.count;
    while (waiting < end || merge->heap.count > 0) {
        const struct waiting_event *next = merge->heap.count ? next_of(merge, 0) : NULL;
        if (waiting < end &&
            (!next || is_before(waiting->time, waiting->order, next->time, next->order))) {
            if (!open_run(merge, waiting++, err))
                return false;
            continue;
        }
        assert(next);
        if (!write_event(merge, next, err))
            return false;
        drop_first_event(merge);
    }
    return true;
}

bool sorter_write(struct sorter *sorter, struct log_writer *writer, struct error *err)
{
    for (size_t i = 0; i < sorter->filling.count; i++)
        if (!end_run(sorter, &sorter->filling.items[i], err))
            return false;
    if (!blob_saver_flush(&sorter->saver, err))
        return false;
    assert(sorter->runs.count > 0);
    qsort(sorter->runs.items, sorter->runs.count, sizeof *sorter->runs.items, by_first_event);

    struct merge *merge = calloc(1, sizeof *merge);
    if (!merge)
        return error_memory(err);
    merge->sorter = sorter;
    merge->writer = writer;
    bool ok = merge_runs(merge, err);
    for (size_t i = 0; i < merge->heap.count; i++)
        free(merge->heap.items[i].events.items);
    array_free(&merge->heap);
    live_free(&merge->live);
    free(merge);
    return ok;
}
