#include "model/log/scan.h"

#include "base/in_order.h"
#include "model/log/fates.h"

struct scan {
    const struct block_log *log;
    struct block_range range;
    size_t first_chunk;
    block_visitor *visit_block; /* one of these two is NULL */
    event_visitor *visit_event;
    void *context;
    const struct metric *metric;
    double samples; /* of the blocks so far */
    struct chunk chunks[IN_ORDER_SLOTS];
};

static bool load_piece(void *context, size_t piece, size_t slot, struct error *err)
{
    struct scan *scan = context;
    struct chunk *chunk = &scan->chunks[slot];
    size_t index = scan->first_chunk + piece;
    if (scan->log->chunks.items[index].last_fate <= scan->range.outliving) {
        chunk->blocks.count = 0;
        chunk->events.count = 0;
        return true;
    }
    if (!chunk_load(chunk, scan->log, index, err))
        return false;
    return !scan->visit_block || fates_apply(chunk, scan->log, index, err);
}

static bool take_blocks(void *context, size_t piece, size_t slot, bool *done, struct error *err)
{
    (void)piece;
    struct scan *scan = context;
    const struct chunk *chunk = &scan->chunks[slot];
    const struct block *blocks = chunk->blocks.items;
    double samples = 0;
    for (size_t i = 0; i < chunk->blocks.count; i++)
        if (blocks[i].allocated >= chunk->first_tick)
            samples += (double)blocks[i].samples;
    scan->samples += samples;
    if (!metric_check_magnitude(scan->metric, scan->samples, err))
        return error_prefix(err, "%s", scan->log->store->name);

    struct block_range range = scan->range;
    if (range.after < (int64_t)chunk->first_tick - 1)
        range.after = (int64_t)chunk->first_tick - 1; /* older blocks are visited in their chunks */
    for (size_t i = 0; i < chunk->blocks.count && !*done; i++) {
        const struct block *block = &blocks[i];
        if (block->allocated <= range.after || block->allocated > range.last)
            continue;
        if (block->collected > range.outliving)
            *done = !scan->visit_block(scan->context, block);
    }
    return true;
}

static bool take_events(void *context, size_t piece, size_t slot, bool *done, struct error *err)
{
    (void)piece, (void)err;
    const struct scan *scan = context;
    const struct chunk *chunk = &scan->chunks[slot];
    for (size_t i = 0; i < chunk->events.count && !*done; i++) {
        uint32_t tick = chunk->first_tick + i;
        if (tick <= scan->range.after || tick > scan->range.last)
            continue;
        struct chunk_event event = chunk->events.items[i];
        const struct block *block = &chunk->blocks.items[event.block];
        *done = !scan->visit_event(scan->context, block, event.kind, tick);
    }
    return true;
}

static bool run_scan(struct scan *scan, struct error *err)
{
    int64_t last_tick = (int64_t)log_tick_count(scan->log) - 1;
    if (scan->range.last > last_tick)
        scan->range.last = last_tick;
    if (scan->range.after >= scan->range.last)
        return true;
    scan->first_chunk = log_chunk_of(scan->log, scan->range.after + 1);
    struct in_order work = {
        .count = log_chunk_of(scan->log, scan->range.last) + 1 - scan->first_chunk,
        .make = load_piece,
        .take = scan->visit_block ? take_blocks : take_events,
        .context = scan,
    };
    bool ok = in_order_run(&work, err);
    for (size_t i = 0; i < IN_ORDER_SLOTS; i++)
        chunk_free(&scan->chunks[i]);
    return ok;
}

bool scan_blocks(struct profile *profile, struct block_range range, block_visitor *visit,
                 void *context, struct error *err)
{
    if (!profile_need(profile, PART_BLOCKS, 0, err))
        return false;
    struct scan scan = {
        .log = profile->log,
        .range = range,
        .visit_block = visit,
        .context = context,
        .metric = &profile->metrics[0],
    };
    return run_scan(&scan, err);
}

bool scan_events(const struct block_log *log, int64_t after, int64_t last, event_visitor *visit,
                 void *context, struct error *err)
{
    struct scan scan = {
        .log = log,
        .range = {after, last, -1},
        .visit_event = visit,
        .context = context,
    };
    return run_scan(&scan, err);
}
