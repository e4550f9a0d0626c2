#include "read/memtrace/ledger.h"

#include "model/log/scan.h"

#define PREFETCH_DISTANCE 24 /* events */

bool ledger_start(struct ledger *ledger, struct blob_store *destination,
                  scratch_opener *open_scratch, struct error *err)
{
    ledger->open_scratch = open_scratch;
    ledger->writer = log_writer_open(destination, open_scratch, err);
    return ledger->writer != NULL;
}

/* ---- Changing over to a sorter ---- */

struct handover {
    struct sorter *sorter;
    bool has_failed;
    struct error *err;
};

static bool hand_over(void *context, const struct block *block, enum block_event event,
                      uint32_t tick)
{
    (void)tick;
    struct handover *handover = context;
    handover->has_failed = !sorter_add(handover->sorter, 0, block, event, handover->err);
    return !handover->has_failed;
}

/* The events so far are read back from the log. */
static bool start_sorting(struct ledger *ledger, struct error *err)
{
    struct blob_store *store = ledger->open_scratch(err);
    if (!store)
        return false;
    ledger->sorter = sorter_new(store, err);
    blob_store_release(store);
    if (!ledger->sorter)
        return false;

    struct block_log *log = log_publish(ledger->writer, err);
    if (!log)
        return false;
    log_writer_free(ledger->writer);
    ledger->writer = NULL;
    struct handover handover = {.sorter = ledger->sorter, .err = err};
    bool ok = scan_events(log, -1, INT64_MAX, hand_over, &handover, err);
    log_free(log);
    return ok && !handover.has_failed;
}

/* ---- Events ---- */

/* One domain may report on a block of another, and after a clock step their times need not agree.
 * So an event is moved up to the block's event before it. */
static bool sort_event(struct ledger *ledger, struct block *block, const struct raw_event *event,
                       struct error *err)
{
    uint64_t order = ledger->counts[BLOCK_ALLOCATED] + ledger->counts[BLOCK_PROMOTED] +
                     ledger->counts[BLOCK_COLLECTED];
    if (!log_check_length(order, err))
        return false;
    if (event->kind == BLOCK_ALLOCATED) {
        block->allocated = order;
        block->allocated_at = event->time;
        block->promoted = NO_TICK;
        block->collected = NO_TICK;
    } else {
        int64_t before = block->promoted == NO_TICK ? block->allocated_at : block->promoted_at;
        block_befall(block, event->kind, order, event->time > before ? event->time : before);
    }
    return sorter_add(ledger->sorter, event->domain, block, event->kind, err);
}

static inline bool record(struct ledger *ledger, struct live_block *live,
                          const struct raw_event *event, struct error *err)
{
    if (!ledger->sorter && event->time < ledger->time && !start_sorting(ledger, err))
        return false;
    bool ok = ledger->sorter ? sort_event(ledger, &live->block, event, err)
                             : log_write(ledger->writer, live, event->kind, event->time, err);
    ledger->time = event->time;
    ledger->counts[event->kind]++;
    return ok;
}

static bool add_allocation(struct ledger *ledger, const struct raw_event *event, uint32_t stack,
                           struct error *err)
{
    struct live_block *live = live_add(&ledger->live, event->id);
    if (!live)
        return error_memory(err);
    ledger->latest_id = event->id;
    ledger->external_count += event->heap == HEAP_EXTERNAL;
    live->block.samples = event->samples;
    live->block.length = event->length;
    live->block.node = stack;
    live->block.number = ledger->counts[BLOCK_ALLOCATED];
    live->block.domain = event->domain;
    live->block.heap = event->heap;
    return record(ledger, live, event, err);
}

/* A promotion or a collection. */
static bool add_fate(struct ledger *ledger, const struct raw_event *event, struct error *err)
{
    struct live_block *live = live_find(&ledger->live, event->id);
    if (!live || (event->kind == BLOCK_PROMOTED && live->block.promoted != NO_TICK)) {
        fault_note(&ledger->strays, event->offset);
        return true;
    }
    if (!record(ledger, live, event, err))
        return false;
    if (event->kind == BLOCK_COLLECTED)
        live_remove(&ledger->live, event->id);
    return true;
}

/* An allocation moves the block that had its place in the ring, and other events may be of blocks
 * that were moved long ago. */
__attribute__((always_inline)) static inline void
prefetch(const struct live_blocks *live, const struct raw_event *ahead, uint64_t latest_id)
{
    const struct raw_event *far = &ahead[PREFETCH_DISTANCE];
    live_prefetch_slot(live, far->kind == BLOCK_ALLOCATED ? far->id - RING_SIZE : far->id);
    const struct raw_event *near = &ahead[PREFETCH_DISTANCE / 2];
    if (near->id + RING_SIZE < latest_id)
        live_prefetch_block(live, near->id);
}

bool ledger_add(struct ledger *ledger, const struct event_batch *batch, struct error *err)
{
    size_t step = 0;
    for (size_t i = 0; i < batch->events.count; i++) {
        const struct raw_event *event = &batch->events.items[i];
        if (i + PREFETCH_DISTANCE < batch->events.count)
            prefetch(&ledger->live, event, ledger->latest_id);
        bool ok = event->kind == BLOCK_ALLOCATED
                      ? add_allocation(ledger, event, batch->steps.items[step++].stack, err)
                      : add_fate(ledger, event, err);
        if (!ok)
            return false;
    }
    return true;
}

struct block_log *ledger_publish(struct ledger *ledger, struct error *err)
{
    if (!ledger->sorter)
        return log_publish(ledger->writer, err);
    struct log_writer *writer = log_writer_open(NULL, ledger->open_scratch, err);
    if (!writer)
        return NULL;
    struct block_log *log = NULL;
    if (sorter_write(ledger->sorter, writer, err))
        log = log_publish(writer, err);
    log_writer_free(writer);
    return log;
}

void ledger_free(struct ledger *ledger)
{
    live_free(&ledger->live);
    log_writer_free(ledger->writer);
    sorter_free(ledger->sorter);
}
