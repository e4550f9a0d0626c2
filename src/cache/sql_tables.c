/* The columns of the virtual tables. docs/sql.md explains them. */
#include "cache/sql_tables.h"

#include <math.h>

static void result_time(sqlite3_context *result, const struct profile *profile, uint32_t tick)
{
    if (tick < profile->ticks.count)
        sqlite3_result_double(result, profile->ticks.items[tick]);
}

static size_t count_stacks(const struct profile *profile, size_t tree)
{
    return profile->trees[tree].nodes.count;
}

static uint32_t stack_parent(const struct profile *profile, size_t tree, size_t row)
{
    return row == ROOT_NODE ? NO_NODE : profile->trees[tree].nodes.items[row].parent;
}

static void stack_cell(sqlite3_context *result, const struct profile *profile, size_t tree,
                       size_t row, int column)
{
    enum {
        FRAME = 2,
        LAST
    };
    if (column == LAST)
        sqlite3_result_int64(result, profile->trees[tree].ends[row] - 1);
    else if (row != ROOT_NODE)
        sqlite3_result_int64(result, profile->trees[tree].nodes.items[row].frame);
}

static size_t count_changes(const struct profile *profile, size_t metric)
{
    return profile->metrics[metric].series.changes.count;
}

static uint32_t change_stack(const struct profile *profile, size_t metric, size_t row)
{
    return profile->metrics[metric].series.changes.items[row].node;
}

static void change_cell(sqlite3_context *result, const struct profile *profile, size_t index,
                        size_t row, int column)
{
    enum {
        TICK = 2,
        TIME,
        CHANGE
    };
    const struct metric *metric = &profile->metrics[index];
    const struct change *change = &metric->series.changes.items[row];
    if (column == CHANGE && metric->scale == floor(metric->scale))
        sqlite3_result_int64(result, metric_scale(metric, change->delta));
    else if (column == CHANGE) /* rounding each would spoil their sums */
        sqlite3_result_double(result, (double)change->delta * metric->scale);
    else if (column == TICK && metric->kind != METRIC_WHOLE_RUN)
        sqlite3_result_int64(result, change->tick);
    else if (metric->kind != METRIC_WHOLE_RUN)
        result_time(result, profile, change->tick);
}

static size_t count_blocks(const struct profile *profile, size_t index)
{
    (void)index;
    return profile->blocks.count;
}

static uint32_t block_stack(const struct profile *profile, size_t index, size_t row)
{
    (void)index;
    return profile->blocks.items[row].node;
}

static void block_cell(sqlite3_context *result, const struct profile *profile, size_t index,
                       size_t row, int column)
{
    enum {
        SAMPLES = 2,
        SIZE,
        HEAP,
        DOMAIN,
        ALLOCATED,
        PROMOTED,
        COLLECTED
    };
    const struct block *block = &profile->blocks.items[row];
    (void)index;
    switch (column) {
    case SAMPLES:
        sqlite3_result_int64(result, block->samples);
        break;
    case SIZE:
        sqlite3_result_int64(result, block_size(profile, block));
        break;
    case HEAP:
        sqlite3_result_text(result, heap_names[block->heap], -1, SQLITE_STATIC);
        break;
    case DOMAIN:
        sqlite3_result_int(result, block->domain);
        break;
    case ALLOCATED:
        result_time(result, profile, block->allocated);
        break;
    default:
        result_time(result, profile, column == PROMOTED ? block->promoted : block->collected);
    }
}

static size_t count_spans(const struct profile *profile, size_t index)
{
    (void)index;
    return profile->spans.count;
}

static uint32_t span_stack(const struct profile *profile, size_t index, size_t row)
{
    (void)index;
    return profile->spans.items[row].node;
}

static void span_cell(sqlite3_context *result, const struct profile *profile, size_t index,
                      size_t row, int column)
{
    enum {
        TRACK = 2,
        START,
        DURATION,
        COLOR
    };
    const struct span *span = &profile->spans.items[row];
    (void)index;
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
    {"stacks", STACK_COLUMNS, PART_TREE, MAIN_TREE, count_stacks, stack_parent, stack_cell},
    {"call_stacks", STACK_COLUMNS, PART_TREE, CALL_TREE, count_stacks, stack_parent, stack_cell},
    {"series", "metric TEXT, stack INTEGER, tick INTEGER, time REAL, change NUMERIC", PART_SERIES,
     0, count_changes, change_stack, change_cell},
    {"blocks",
     "id INTEGER, stack INTEGER, samples INTEGER, size INTEGER, heap TEXT, domain INTEGER, "
     "allocated REAL, promoted REAL, collected REAL",
     PART_BLOCKS, 0, count_blocks, block_stack, block_cell},
    {"spans", "id INTEGER, stack INTEGER, track TEXT, start REAL, duration REAL, color TEXT",
     PART_SPANS, 0, count_spans, span_stack, span_cell},
};

const size_t sql_table_count = COUNT_OF(sql_tables);
