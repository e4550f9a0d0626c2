#include "cache/parts.h"

#include <stdio.h>

#define LENGTH_LIMIT (INT64_C(1) << 59) /* words: the size in bytes must fit */

static struct part numbered(const char *name, size_t index, const struct layout *layout)
{
    struct part part = {.layout = layout};
    snprintf(part.name, sizeof part.name, "%s.%zu", name, index);
    return part;
}

/* In preorder the depths say all that the parents do, in much less space. */
static bool describe_tree(const struct tree *tree, struct part *part, struct error *err)
{
    const struct node *nodes = tree->nodes.items;
    part->count = tree->nodes.count;
    struct node *stored = part->items = array_new(part->count, sizeof *stored);
    if (!stored)
        return error_memory(err);
    for (size_t i = 1; i < part->count; i++)
        stored[i] = (struct node){stored[nodes[i].parent].parent + 1, nodes[i].frame};
    return true;
}

static bool pack_tree(struct profile *profile, size_t index, packed_rows *rows, struct error *err)
{
    struct part part = numbered("tree", index, &node_layout);
    bool ok = (!profile->loader.load || profile_need(profile, PART_TREE, index, err)) &&
              describe_tree(&profile->trees[index], &part, err) &&
              columns_pack(&part, 1, rows, err);
    free(part.items);
    return ok;
}

bool parts_pack(struct profile *profile, packed_rows *rows, struct error *err)
{
    for (size_t i = 0; i < PROFILE_TREE_COUNT; i++)
        if (!pack_tree(profile, i, rows, err))
            return false;
    if (!profile_need(profile, PART_BLOCKS, 0, err) || !profile_need(profile, PART_SPANS, 0, err))
        return false;
    struct part parts[4 + PROFILE_METRIC_LIMIT] = {
        {"ticks", &time_layout, profile->ticks.items, profile->ticks.count},
        {"entries", &address_layout, profile->entries.items, profile->entries.count},
        {"blocks", &block_layout, profile->blocks.items, profile->blocks.count},
        {"spans", &span_layout, profile->spans.items, profile->spans.count},
    };
    size_t count = 4;
    for (size_t i = 0; i < profile->metric_count; i++) {
        const struct metric *metric = &profile->metrics[i];
        if (metric->source != SOURCE_SERIES)
            continue;
        if (!profile_need(profile, PART_SERIES, i, err))
            return false;
        parts[count] = numbered("series", i, &change_layout);
        parts[count].items = metric->series.changes.items;
        parts[count++].count = metric->series.changes.count;
    }
    return columns_pack(parts, count, rows, err);
}

#define ADOPT(array, part)                                                                         \
    (free((array)->items), (array)->items = (part).items,                                          \
     (array)->count = (array)->capacity = (part).count)

static bool sound_ticks(const double *times, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!profile_is_time(times[i]) || (i && times[i] < times[i - 1]))
            return false;
    return count < NO_TICK;
}

bool parts_read_first(sqlite3 *db, struct profile *profile, struct error *err)
{
    struct part ticks = {.name = "ticks", .layout = &time_layout};
    struct part entries = {.name = "entries", .layout = &address_layout};
    bool ok = columns_read(db, &ticks, err) && columns_read(db, &entries, err);
    ok =
        ok && (sound_ticks(ticks.items, ticks.count) || schema_damaged(err, "time runs backwards"));
    if (ticks.items)
        ADOPT(&profile->ticks, ticks);
    if (entries.items)
        ADOPT(&profile->entries, entries);
    return ok;
}

/* Turns the depths back into parents. */
static bool link_nodes(const struct profile *profile, const struct part *part, struct error *err)
{
    struct node *nodes = part->items;
    if (!part->count || part->count > TREE_NODE_LIMIT)
        return schema_damaged(err, "%s has no root, or is past the limit of 2^31 nodes",
                              part->name);
    size_t deepest = part->count < TREE_DEPTH_LIMIT ? part->count : TREE_DEPTH_LIMIT;
    uint32_t *path = calloc(deepest + 1, sizeof *path);
    if (!path)
        return error_memory(err);
    nodes[ROOT_NODE] = (struct node){ROOT_NODE, NO_FRAME};
    size_t node = 1, frame_count = profile->frames.count;
    for (uint32_t before = 0; node < part->count; node++) {
        uint32_t depth = nodes[node].parent;
        if (depth - 1 > before || depth > deepest || nodes[node].frame >= frame_count)
            break;
        nodes[node].parent = path[depth - 1];
        path[depth] = node;
        before = depth;
    }
    free(path);
    return node == part->count ||
           schema_damaged(err, "node %zu of %s is unsound", node, part->name);
}

static bool check_changes(const struct profile *profile, const struct metric *metric,
                          const struct part *part, struct error *err)
{
    struct series series = {{part->items, part->count, part->count}};
    size_t tick_count = metric->kind == METRIC_WHOLE_RUN ? 1 : profile->ticks.count;
    size_t node_count = profile->trees[metric->tree].nodes.count;
    const struct change *changes = part->items;
    for (size_t i = 0; i < part->count; i++)
        if (changes[i].tick >= tick_count || changes[i].node >= node_count ||
            (i && changes[i].tick < changes[i - 1].tick))
            return schema_damaged(err, "change %zu of %s is unsound", i, metric->name);
    return series_check_sums(&series, metric, err);
}

static bool follows(uint32_t tick, uint32_t earlier, size_t tick_count)
{
    return tick == NO_TICK || (tick > earlier && tick < tick_count);
}

static bool check_blocks(const struct profile *profile, const struct part *part, struct error *err)
{
    size_t tick_count = profile->ticks.count;
    double samples = 0;
    for (size_t i = 0; i < part->count; i++) {
        const struct block *block = (const struct block *)part->items + i;
        samples += (double)block->samples;
        if (block->samples < 0 || samples > 0x1p61 || block->length < 0 ||
            block->length >= LENGTH_LIMIT || block->node >= profile->trees[0].nodes.count ||
            block->allocated >= tick_count || block->heap >= COUNT_OF(heap_names) ||
            !follows(block->promoted, block->allocated, tick_count) ||
            !follows(block->collected, block->allocated, tick_count))
            return schema_damaged(err, "block %zu is unsound", i);
    }
    return true;
}

static bool check_spans(const struct profile *profile, const struct part *part, struct error *err)
{
    for (size_t i = 0; i < part->count; i++) {
        const struct span *span = (const struct span *)part->items + i;
        if (!profile_is_time(span->start) || !profile_is_time(span->end) ||
            span->end < span->start || span->node >= profile->trees[0].nodes.count ||
            span->track >= profile->tracks.count || span->color > profile->colors.count)
            return schema_damaged(err, "span %zu is unsound", i);
    }
    return profile->has_spans == (part->count > 0) || schema_damaged(err, "the spans are missing");
}

bool parts_read(sqlite3 *db, struct profile *profile, enum profile_part which, size_t index,
                struct error *err)
{
    struct part part;
    bool ok;
    if (which == PART_TREE) {
        part = numbered("tree", index, &node_layout);
        if ((ok = columns_read(db, &part, err) && link_nodes(profile, &part, err)))
            ADOPT(&profile->trees[index].nodes, part);
    } else if (which == PART_SERIES) {
        struct metric *metric = &profile->metrics[index];
        part = numbered("series", index, &change_layout);
        if ((ok = columns_read(db, &part, err) && check_changes(profile, metric, &part, err)))
            ADOPT(&metric->series.changes, part);
    } else if (which == PART_BLOCKS) {
        part = (struct part){.name = "blocks", .layout = &block_layout};
        if ((ok = columns_read(db, &part, err) && check_blocks(profile, &part, err)))
            ADOPT(&profile->blocks, part);
    } else {
        part = (struct part){.name = "spans", .layout = &span_layout};
        if ((ok = columns_read(db, &part, err) && check_spans(profile, &part, err)))
            ADOPT(&profile->spans, part);
    }
    if (!ok)
        free(part.items);
    return ok;
}
