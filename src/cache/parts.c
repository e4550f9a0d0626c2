#include "cache/parts.h"

#include <stdio.h>
#include <string.h>

#include "cache/scan.h"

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
    for (size_t i = 0; profile->loader.load && i < profile->tree_count; i++)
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
    const struct part single[] = {
        {"ticks", &time_layout, CONTENT(profile->ticks)},
        {"entries", &address_layout, CONTENT(profile->entries)},
        {"blocks", &block_layout, CONTENT(profile->blocks)},
        {"spans", &span_layout, CONTENT(profile->spans)},
    };
    size_t count = COUNT_OF(single);
    struct part *parts =
        array_new(count + profile->tree_count + profile->metric_count, sizeof *parts);
    if (!parts)
        return error_memory(err);
    memcpy(parts, single, sizeof single);
    for (size_t i = 0; i < profile->tree_count; i++) {
        struct part tree = {"tree", &node_layout, CONTENT(profile->trees[i].nodes),
                            .convert = parents_to_depths};
        parts[count++] = numbered(i, tree);
    }
    for (size_t i = 0; i < profile->metric_count; i++) {
        const struct metric *metric = &profile->metrics[i];
        if (metric->source != SOURCE_SERIES)
            continue;
        struct part series = {"series", &change_layout, CONTENT(metric->series.changes)};
        parts[count++] = numbered(i, series);
    }
    bool ok = columns_pack(parts, count, rows, err);
    free(parts);
    return ok;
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

/* The trees come in order, so the profile lacks a row's tree only if that is the next. */
static bool notice_tree(void *context, sqlite3_stmt *row, struct error *err)
{
    struct profile *profile = context;
    struct part next = numbered(profile->tree_count, (struct part){.name = "tree"});
    const char *name = (const char *)sqlite3_column_text(row, 1);
    if (!name || strcmp(name, next.name) != 0)
        return true;
    return profile_add_tree(profile, err);
}

bool parts_read_first(sqlite3 *db, struct profile *profile, struct error *err)
{
    struct part ticks = {.name = "ticks", .layout = &time_layout};
    if (!columns_read(db, &ticks, err))
        return false;
    ADOPT(&profile->ticks, ticks);
    if (!sound_ticks(ticks.items, ticks.count))
        return schema_damaged(err, "time runs backwards");

    struct part entries = {.name = "entries", .layout = &address_layout};
    if (!columns_read(db, &entries, err))
        return false;
    ADOPT(&profile->entries, entries);

    return scan_part(db, "", notice_tree, profile, err);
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
    if (node != part->count)
        return schema_damaged(err, "node %zu of %s is unsound", node, part->name);
    return true;
}

static bool check_changes(const struct profile *profile, const struct metric *metric,
                          const struct part *part, struct error *err)
{
    struct series series = {{part->items, part->count, part->count}};
    size_t tick_count = metric->kind == METRIC_WHOLE_RUN ? 1 : profile->ticks.count;
    size_t node_count = profile->trees[metric->tree].nodes.count;
    const struct change *changes = part->items;
    uint32_t latest = 0;
    for (size_t i = 0; i < part->count; i++) {
        struct change change = changes[i];
        if (change.tick < latest || change.tick >= tick_count || change.node >= node_count)
            return schema_damaged(err, "change %zu of %s is unsound", i, metric->name);
        latest = change.tick;
    }
    return metric_check_series(metric, &series, err);
}

static bool follows(uint32_t tick, uint32_t earlier, size_t tick_count)
{
    return tick == NO_TICK || (tick > earlier && tick < tick_count);
}

static bool is_sound_block(const struct profile *profile, const struct block *block)
{
    if (block->samples < 0 || block->length < 0 || block->length >= LENGTH_LIMIT)
        return false;
    if (block->node >= profile->trees[MAIN_TREE].nodes.count || block->heap >= COUNT_OF(heap_names))
        return false;
    size_t tick_count = profile->ticks.count;
    if (block->allocated >= tick_count)
        return false;
    return follows(block->promoted, block->allocated, tick_count) &&
           follows(block->collected, block->allocated, tick_count);
}

static bool check_blocks(const struct profile *profile, const struct part *part, struct error *err)
{
    const struct block *blocks = part->items;
    double samples = 0;
    for (size_t i = 0; i < part->count; i++) {
        samples += (double)blocks[i].samples;
        if (!is_sound_block(profile, &blocks[i]) || samples > (double)SUM_LIMIT)
            return schema_damaged(err, "block %zu is unsound", i);
    }
    return true;
}

static bool is_sound_span(const struct profile *profile, const struct span *span)
{
    if (!profile_is_time(span->start) || !profile_is_time(span->end) || span->end < span->start)
        return false;
    if (span->node >= profile->trees[MAIN_TREE].nodes.count)
        return false;
    return span->track < profile->tracks.count && span->color <= profile->colors.count;
}

static bool check_spans(const struct profile *profile, const struct part *part, struct error *err)
{
    const struct span *spans = part->items;
    for (size_t i = 0; i < part->count; i++)
        if (!is_sound_span(profile, &spans[i]))
            return schema_damaged(err, "span %zu is unsound", i);
    if (profile->traits.has_spans != (part->count > 0))
        return schema_damaged(err, "the spans are missing");
    return true;
}

bool parts_read(sqlite3 *db, struct profile *profile, enum profile_part which, size_t index,
                struct error *err)
{
    struct part part = {0};
    switch (which) {
    case PART_TREE:
        part = numbered(index, (struct part){.name = "tree", .layout = &node_layout});
        if (!columns_read(db, &part, err) || !link_nodes(profile, &part, err))
            break;
        ADOPT(&profile->trees[index].nodes, part);
        return true;
    case PART_SERIES:
        part = numbered(index, (struct part){.name = "series", .layout = &change_layout});
        if (!columns_read(db, &part, err) ||
            !check_changes(profile, &profile->metrics[index], &part, err))
            break;
        ADOPT(&profile->metrics[index].series.changes, part);
        return true;
    case PART_BLOCKS:
        part = (struct part){.name = "blocks", .layout = &block_layout};
        if (!columns_read(db, &part, err) || !check_blocks(profile, &part, err))
            break;
        ADOPT(&profile->blocks, part);
        return true;
    case PART_SPANS:
        part = (struct part){.name = "spans", .layout = &span_layout};
        if (!columns_read(db, &part, err) || !check_spans(profile, &part, err))
            break;
        ADOPT(&profile->spans, part);
        return true;
    }
    free(part.items);
    return false;
}
