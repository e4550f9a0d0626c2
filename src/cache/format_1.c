/* The old arrays stay in the upgraded copy, where nothing reads them. A block's node becomes its
 * stack number as it is. */
#include "cache/format_1.h"

#include <math.h>

#include "cache/file.h"
#include "cache/packing.h"
#include "cache/parts.h"
#include "model/log/writer.h"

#define NO_BLOCK UINT32_MAX

struct old_block {
    int64_t samples, length;
    uint32_t node;
    uint32_t allocated, promoted, collected;
    uint16_t domain;
    uint8_t heap;
};

static const struct layout old_block_layout = {
    sizeof(struct old_block),
    8,
    {
        COLUMN(struct old_block, samples, CODING_PLAIN),
        COLUMN(struct old_block, length, CODING_PLAIN),
        COLUMN(struct old_block, node, CODING_STEPS),
        COLUMN(struct old_block, allocated, CODING_STEPS),
        COLUMN(struct old_block, promoted, CODING_OPTIONAL),
        COLUMN(struct old_block, collected, CODING_OPTIONAL),
        COLUMN(struct old_block, domain, CODING_PLAIN),
        COLUMN(struct old_block, heap, CODING_PLAIN),
    },
};

/* The mentions of a block between its events. The rest of it is in the old array. */
struct mentions {
    struct mention first, latest;
};

struct upgrade {
    sqlite3 *db;
    struct part ticks, blocks;
    size_t node_count;
    uint32_t *block_of_tick;
    struct mentions *mentions; /* for each block */
    struct cache_file *file;
    struct log_writer *writer;
    struct block_log *log;
};

static bool has_sound_values(const struct old_block *block, size_t node_count)
{
    if (block->samples < 0 || block->length < 0 || block->length >= BLOCK_LENGTH_LIMIT)
        return false;
    if (block->node >= node_count || block->heap > HEAP_EXTERNAL)
        return false;
    if (block->promoted != NO_TICK &&
        (block->promoted <= block->allocated || block->promoted >= block->collected))
        return false;
    return block->allocated < block->collected;
}

/* False if the tick is not there, or has an event already. */
static bool claim_tick(struct upgrade *upgrade, uint32_t tick, uint32_t block)
{
    if (tick == NO_TICK)
        return true;
    if (tick >= upgrade->ticks.count || upgrade->block_of_tick[tick] != NO_BLOCK)
        return false;
    upgrade->block_of_tick[tick] = block;
    return true;
}

static bool order_events(struct upgrade *upgrade, struct error *err)
{
    upgrade->block_of_tick = array_new(upgrade->ticks.count, sizeof *upgrade->block_of_tick);
    if (!upgrade->block_of_tick)
        return error_memory(err);
    for (size_t tick = 0; tick < upgrade->ticks.count; tick++)
        upgrade->block_of_tick[tick] = NO_BLOCK;

    const struct old_block *blocks = upgrade->blocks.items;
    for (size_t i = 0; i < upgrade->blocks.count; i++) {
        const struct old_block *block = &blocks[i];
        if (!has_sound_values(block, upgrade->node_count) ||
            !claim_tick(upgrade, block->allocated, i) || !claim_tick(upgrade, block->promoted, i) ||
            !claim_tick(upgrade, block->collected, i))
            return error_damaged(err, "block %zu is unsound", i);
    }
    return true;
}

static int64_t microseconds_at(const struct upgrade *upgrade, uint32_t tick)
{
    const double *times = upgrade->ticks.items;
    return llround(times[tick] * 1e6);
}

static bool write_event(struct upgrade *upgrade, uint32_t tick, struct error *err)
{
    const double *times = upgrade->ticks.items;
    uint32_t number = upgrade->block_of_tick[tick];
    if (number == NO_BLOCK)
        return error_damaged(err, "tick %u has no event", tick);
    if (!(times[tick] >= (tick ? times[tick - 1] : 0) && times[tick] < 9e9))
        return error_damaged(err, "time runs backwards");

    const struct old_block *old = (const struct old_block *)upgrade->blocks.items + number;
    struct live_block live = {
        .block =
            {
                .samples = old->samples,
                .length = old->length,
                .allocated_at = microseconds_at(upgrade, old->allocated),
                .node = old->node,
                .number = number,
                .allocated = old->allocated,
                .promoted = NO_TICK,
                .collected = NO_TICK,
                .domain = old->domain,
                .heap = old->heap,
            },
        .first = upgrade->mentions[number].first,
        .latest = upgrade->mentions[number].latest,
    };
    live.parts = block_weight(&live.block, SOURCE_LIVE_BLOCKS);
    if (old->promoted < tick)
        block_befall(&live.block, BLOCK_PROMOTED, old->promoted,
                     microseconds_at(upgrade, old->promoted));

    enum block_event event = BLOCK_COLLECTED;
    if (tick == old->allocated)
        event = BLOCK_ALLOCATED;
    if (tick == old->promoted)
        event = BLOCK_PROMOTED;
    if (!log_write(upgrade->writer, &live, event, microseconds_at(upgrade, tick), err))
        return false;
    upgrade->mentions[number] = (struct mentions){live.first, live.latest};
    return true;
}

static bool write_log(struct upgrade *upgrade, struct error *err)
{
    upgrade->mentions = array_new(upgrade->blocks.count, sizeof *upgrade->mentions);
    if (!upgrade->mentions)
        return error_memory(err);
    upgrade->file = cache_file_new("a temporary file", err);
    if (!upgrade->file)
        return false;
    upgrade->file->db = upgrade->db;
    upgrade->writer = log_writer_new(&upgrade->file->store, err);
    if (!upgrade->writer)
        return false;
    for (size_t tick = 0; tick < upgrade->ticks.count; tick++)
        if (!write_event(upgrade, tick, err))
            return false;
    upgrade->log = log_publish(upgrade->writer, err);
    if (!upgrade->log)
        return false;

    for (size_t stack = 0; stack < upgrade->log->stack_count; stack++)
        if (!array_push(&upgrade->log->node_of_stack, stack))
            return error_memory(err);
    return true;
}

static bool write_index(const struct upgrade *upgrade, struct error *err)
{
    int row_count;
    if (!schema_ask(upgrade->db, "SELECT count(*) FROM columns", NULL, &row_count, err))
        return false;
    struct part parts[LOG_PARTS];
    parts_of_log(upgrade->log, parts);
    packed_rows rows = {0};
    bool ok = columns_pack(parts, LOG_PARTS, &rows, err);
    if (ok)
        ok = columns_insert(upgrade->db, &rows, row_count, err);
    packed_rows_free(&rows);
    return ok;
}

static bool upgrade_trace(struct upgrade *upgrade, struct error *err)
{
    upgrade->ticks = (struct part){.name = "ticks", .layout = &time_layout};
    upgrade->blocks = (struct part){.name = "blocks", .layout = &old_block_layout};
    struct part tree = {.name = "tree.0", .layout = &node_layout};
    if (!columns_read(upgrade->db, &tree, err))
        return false;
    free(tree.items);
    upgrade->node_count = tree.count;
    if (!columns_read(upgrade->db, &upgrade->ticks, err))
        return false;
    if (!columns_read(upgrade->db, &upgrade->blocks, err))
        return false;
    if (!log_check_length(upgrade->ticks.count, err) || !order_events(upgrade, err))
        return false;
    return write_log(upgrade, err) && write_index(upgrade, err);
}

bool format_1_upgrade(sqlite3 *db, struct error *err)
{
    if (!schema_execute(db, schema_create_table(&schema_tables[TABLE_BLOBS]).text, err))
        return false;
    bool has_blocks;
    if (!parts_have_log(db, &has_blocks, err))
        return false;
    if (!has_blocks)
        return true;

    struct upgrade upgrade = {.db = db};
    bool ok = upgrade_trace(&upgrade, err);
    log_free(upgrade.log);
    log_writer_free(upgrade.writer);
    if (upgrade.file) {
        upgrade.file->db = NULL; /* it is the caller's */
        blob_store_release(&upgrade.file->store);
    }
    free(upgrade.mentions);
    free(upgrade.block_of_tick);
    free(upgrade.blocks.items);
    free(upgrade.ticks.items);
    return ok;
}
