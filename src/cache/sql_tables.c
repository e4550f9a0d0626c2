/* The rows and columns of the virtual tables. docs/sql.md explains them. */
#include "cache/sql_tables.h"

#include <math.h>

#include "model/log/derive.h"
#include "model/log/fates.h"
#include "model/pass.h"

void sql_page_free(struct sql_page *page)
{
    array_free(&page->own);
    chunk_free(&page->chunk);
    array_free(&page->series.changes);
}

static const struct metric *metric_of(struct sql_section section)
{
    return &section.profile->metrics[section.index];
}

bool sql_section_is_in_log(const struct sql_table *table, struct sql_section section)
{
    if (!table->reads_log || !section.profile->log)
        return false;
    return table->part != PART_SERIES || metric_of(section)->source != SOURCE_SERIES;
}

static void lend_rows(struct sql_page *page, const void *rows, size_t count, size_t row_size)
{
    page->rows = rows;
    page->count = count;
    page->row_size = row_size;
}

/* Room for so many rows of the page's own. NULL when memory runs out. */
static void *make_rows(struct sql_page *page, size_t count, size_t row_size)
{
    if (!array_reserve(&page->own, count * row_size + 1))
        return NULL;
    lend_rows(page, page->own.items, 0, row_size);
    return page->own.items;
}

static uint32_t id_by_place(struct sql_section section, const void *row, size_t place)
{
    (void)section, (void)row;
    return place;
}

/* ---- Stacks ---- */

static bool load_stacks(struct sql_section section, size_t number, struct sql_page *page,
                        struct error *err)
{
    (void)number, (void)err;
    const struct tree *tree = &section.profile->trees[section.index];
    lend_rows(page, tree->nodes.items, tree->nodes.count, sizeof(struct node));
    return true;
}

static uint32_t stack_parent(struct sql_section section, const void *row)
{
    const struct node *node = row;
    const struct node *root = section.profile->trees[section.index].nodes.items;
    return node == root ? NO_NODE : node->parent;
}

static void stack_cell(sqlite3_context *result, struct sql_section section, const void *row,
                       int column)
{
    enum {
        FRAME = 2,
        LAST
    };
    const struct tree *tree = &section.profile->trees[section.index];
    const struct node *node = row;
    if (column == LAST)
        sqlite3_result_int64(result, tree->ends[node - tree->nodes.items] - 1);
    else if (node != tree->nodes.items)
        sqlite3_result_int64(result, node->frame);
}

/* ---- Changes, and their sums ---- */

/* The row of a trace. That of another profile is the change alone. */
struct timed_change {
    struct change change;
    double time;
};

static bool load_changes(struct sql_section section, size_t number, struct sql_page *page,
                         struct error *err)
{
    const struct metric *metric = metric_of(section);
    if (metric->source == SOURCE_SERIES) {
        const struct series *series = &metric->series;
        lend_rows(page, series->changes.items, series->changes.count, sizeof(struct change));
        return true;
    }

    struct derivation derivation = {
        .log = section.profile->log,
        .source = metric->source,
        .after = -1,
        .last = NO_TICK,
    };
    page->series.changes.count = 0;
    if (!derive_changes(&derivation, number, &page->chunk, &page->series, err))
        return false;
    if (!metric_check_series(metric, &page->series, err))
        return false;
    struct timed_change *rows = make_rows(page, page->series.changes.count, sizeof *rows);
    if (!rows)
        return error_memory(err);
    for (size_t i = 0; i < page->series.changes.count; i++) {
        struct change change = page->series.changes.items[i];
        int64_t time = chunk_time(&page->chunk, change.tick - page->chunk.first_tick);
        rows[page->count++] = (struct timed_change){change, seconds_of(time)};
    }
    return true;
}

static uint32_t change_id(struct sql_section section, const void *row, size_t place)
{
    const struct change *change = row;
    return metric_of(section)->source == SOURCE_SERIES ? place : change->tick;
}

static uint32_t change_stack(struct sql_section section, const void *row)
{
    (void)section;
    return ((const struct change *)row)->node;
}

static void result_amount(sqlite3_context *result, const struct metric *metric, int64_t raw)
{
    if (metric->scale == floor(metric->scale))
        sqlite3_result_int64(result, metric_scale(metric, raw));
    else /* rounding each would spoil their sums */
        sqlite3_result_double(result, (double)raw * metric->scale);
}

static void change_cell(sqlite3_context *result, struct sql_section section, const void *row,
                        int column)
{
    enum {
        TICK = 2,
        TIME,
        CHANGE
    };
    const struct metric *metric = metric_of(section);
    const struct change *change = row;
    if (column == CHANGE)
        result_amount(result, metric, change->delta);
    else if (metric->kind == METRIC_WHOLE_RUN)
        sqlite3_result_null(result);
    else if (column == TICK)
        sqlite3_result_int64(result, change->tick);
    else if (metric->source != SOURCE_SERIES)
        sqlite3_result_double(result, ((const struct timed_change *)row)->time);
    else if (change->tick < section.profile->ticks.count)
        sqlite3_result_double(result, section.profile->ticks.items[change->tick]);
}

static bool add_by_node(void *context, const struct change *changes, size_t count,
                        struct error *err)
{
    (void)err;
    int64_t *sums = context;
    for (size_t i = 0; i < count; i++)
        sums[changes[i].node] += changes[i].delta;
    return true;
}

/* A row is a change that stands for all those of its stack. */
static bool load_finals(struct sql_section section, size_t number, struct sql_page *page,
                        struct error *err)
{
    (void)number;
    struct profile *profile = section.profile;
    const struct metric *metric = metric_of(section);
    size_t node_count = profile->trees[metric->tree].nodes.count;
    int64_t *sums = array_new(node_count, sizeof *sums);
    if (!sums)
        return error_memory(err);
    struct pass pass = {
        .profile = profile,
        .metric = metric,
        .after = -1,
        .last = (int64_t)profile_tick_count(profile) - 1,
    };
    bool ok = pass_run(&pass, add_by_node, sums, err);

    struct series *series = &page->series;
    series->changes.count = 0;
    for (uint32_t node = 0; ok && node < node_count; node++)
        if (sums[node] != 0 && !array_push(&series->changes, (struct change){0, node, sums[node]}))
            ok = error_memory(err);
    free(sums);
    lend_rows(page, series->changes.items, series->changes.count, sizeof(struct change));
    return ok;
}

static void final_cell(sqlite3_context *result, struct sql_section section, const void *row,
                       int column)
{
    (void)column;
    result_amount(result, metric_of(section), ((const struct change *)row)->delta);
}

/* ---- Blocks ---- */

static bool load_blocks(struct sql_section section, size_t number, struct sql_page *page,
                        struct error *err)
{
    const struct block_log *log = section.profile->log;
    if (!log) {
        lend_rows(page, NULL, 0, sizeof(struct block));
        return true;
    }
    struct chunk *chunk = &page->chunk;
    if (!chunk_load(chunk, log, number, err) || !fates_apply(chunk, log, number, err))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < chunk->blocks.count; i++)
        if (chunk->blocks.items[i].allocated >= chunk->first_tick)
            chunk->blocks.items[count++] = chunk->blocks.items[i];
    lend_rows(page, chunk->blocks.items, count, sizeof(struct block));
    return true;
}

static uint32_t block_id(struct sql_section section, const void *row, size_t place)
{
    (void)section, (void)place;
    return ((const struct block *)row)->number;
}

static uint32_t block_stack(struct sql_section section, const void *row)
{
    (void)section;
    return ((const struct block *)row)->node;
}

static void block_cell(sqlite3_context *result, struct sql_section section, const void *row,
                       int column)
{
    enum {
        SAMPLES = 2,
        SIZE,
        HEAP,
        DOMAIN_NUMBER,
        ALLOCATED,
        PROMOTED,
        COLLECTED
    };
    const struct block *block = row;
    switch (column) {
    case SAMPLES:
        sqlite3_result_int64(result, block->samples);
        break;
    case SIZE:
        sqlite3_result_int64(result, block_size(block, section.profile->word_bytes));
        break;
    case HEAP:
        sqlite3_result_text(result, heap_names[block->heap], -1, SQLITE_STATIC);
        break;
    case DOMAIN_NUMBER:
        sqlite3_result_int(result, block->domain);
        break;
    case ALLOCATED:
        sqlite3_result_double(result, seconds_of(block->allocated_at));
        break;
    case PROMOTED:
        if (block->promoted != NO_TICK)
            sqlite3_result_double(result, seconds_of(block->promoted_at));
        break;
    default:
        if (block->collected != NO_TICK)
            sqlite3_result_double(result, seconds_of(block->collected_at));
    }
}

/* ---- Spans ---- */

static bool load_spans(struct sql_section section, size_t number, struct sql_page *page,
                       struct error *err)
{
    (void)number, (void)err;
    const struct profile *profile = section.profile;
    lend_rows(page, profile->spans.items, profile->spans.count, sizeof(struct span));
    return true;
}

static uint32_t span_stack(struct sql_section section, const void *row)
{
    (void)section;
    return ((const struct span *)row)->node;
}

static void span_cell(sqlite3_context *result, struct sql_section section, const void *row,
                      int column)
{
    enum {
        TRACK = 2,
        START,
        DURATION,
        COLOR
    };
    const struct profile *profile = section.profile;
    const struct span *span = row;
    if (column == TRACK)
        sqlite3_result_text(result, profile->tracks.items[span->track], -1, SQLITE_STATIC);
    else if (column == START)
        sqlite3_result_double(result, span->start);
    else if (column == DURATION)
        sqlite3_result_double(result, span->end - span->start);
    else if (span->color)
        sqlite3_result_text(result, profile->colors.items[span->color - 1], -1, SQLITE_STATIC);
}

#define STACK_COLUMNS "id INTEGER, parent INTEGER, frame INTEGER, last INTEGER"

const struct sql_table sql_tables[] = {
    {"stacks", STACK_COLUMNS, PART_TREE, MAIN_TREE, false, load_stacks, id_by_place, stack_parent,
     stack_cell},
    {"call_stacks", STACK_COLUMNS, PART_TREE, CALL_TREE, false, load_stacks, id_by_place,
     stack_parent, stack_cell},
    {"holder_stacks", STACK_COLUMNS, PART_TREE, HOLDER_TREE, false, load_stacks, id_by_place,
     stack_parent, stack_cell},
    {"series", "metric TEXT, stack INTEGER, tick INTEGER, time REAL, change NUMERIC", PART_SERIES,
     0, true, load_changes, change_id, change_stack, change_cell},
    {"finals", "metric TEXT, stack INTEGER, value NUMERIC", PART_SERIES, 0, false, load_finals,
     id_by_place, change_stack, final_cell},
    {"blocks",
     "id INTEGER, stack INTEGER, samples INTEGER, size INTEGER, heap TEXT, domain INTEGER, "
     "allocated REAL, promoted REAL, collected REAL",
     PART_BLOCKS, 0, true, load_blocks, block_id, block_stack, block_cell},
    {"spans", "id INTEGER, stack INTEGER, track TEXT, start REAL, duration REAL, color TEXT",
     PART_SPANS, 0, false, load_spans, id_by_place, span_stack, span_cell},
};

const size_t sql_table_count = COUNT_OF(sql_tables);
