#include "cache/parts.h"

#include <stdio.h>
#include <string.h>

#define LENGTH_LIMIT (INT64_C(1) << 59) /* words: the size in bytes must fit */

static struct part numbered(size_t index, struct part part)
{
    size_t size = strlen(part.name);
    snprintf(part.name + size, sizeof part.name - size, ".%zu", index);
    return part;
}

/* In preorder the depths say all that the parents do, in much less space. */
static void parents_to_depths(const void *items, size_t first, size_t count, void *out)
{
    const struct node *nodes = items;
    struct node *stored = out;
    /* A parent that comes before `first` is one of its ancestors, and ever higher up. */
    uint32_t ancestor = first, depth = 0;
    for (uint32_t node = first; node != ROOT_NODE; node = nodes[node].parent)
        depth++;
    stored[0] = (struct node){depth, first == ROOT_NODE ? 0 : nodes[first].frame};
    for (size_t i = 1; i < count; i++) {
        struct node node = nodes[first + i];
        for (; ancestor > node.parent; ancestor = nodes[ancestor].parent)
            depth--;
        uint32_t above = node.parent < first ? depth : stored[node.parent - first].parent;
        stored[i] = (struct node){above + 1, node.frame};
    }
}

static bool load_all(struct profile *profile, struct error *err)
{
    for (size_t i = 0; profile->loader.load && i < PROFILE_TREE_COUNT; i++)
        if (!profile_need(profile, PART_TREE, i, err))
            return false;
    for (size_t i = 0; i < profile->metric_count; i++)
        if (profile->metrics[i].source == SOURCE_SERIES &&
            !profile_need(profile, PART_SERIES, i, err))
            return false;
    return profile_need(profile, PART_BLOCKS, 0, err) && profile_need(profile, PART_SPANS, 0, err);
}

#define CONTENT(array) .items = (array).items, .count = (array).count

bool parts_pack(struct profile *profile, packed_rows *rows, struct error *err)
{
    if (!load_all(profile, err))
        return false;
    struct part parts[4 + PROFILE_TREE_COUNT + PROFILE_METRIC_LIMIT] = {
        {"ticks", &time_layout, CONTENT(profile->ticks)},
        {"entries", &address_layout, CONTENT(profile->entries)},
        {"blocks", &block_layout, CONTENT(profile->blocks)},
        {"spans", &span_layout, CONTENT(profile->spans)},
    };
    size_t count = 4;
    for (size_t i = 0; i < PROFILE_TREE_COUNT; i++)
        parts[count++] =
            numbered(i, (struct part){"tree", &node_layout, CONTENT(profile->trees[i].nodes),
                                      .convert = parents_to_depths});
    for (size_t i = 0; i < profile->metric_count; i++)
        if (profile->metrics[i].source == SOURCE_SERIES)
            parts[count++] =
                numbered(i, (struct part){"series", &change_layout,
                                          CONTENT(profile->metrics[i].series.changes)});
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
        part = numbered(index, (struct part){"tree", .layout = &node_layout});
        if ((ok = columns_read(db, &part, err) && link_nodes(profile, &part, err)))
            ADOPT(&profile->trees[index].nodes, part);
    } else if (which == PART_SERIES) {
        struct metric *metric = &profile->metrics[index];
        part = numbered(index, (struct part){"series", .layout = &change_layout});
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
