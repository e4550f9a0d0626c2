#include "cache/parts.h"

#include <stdio.h>
#include <string.h>

#include "cache/scan.h"
#include "model/log/log.h"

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

enum {
    LOG_CHUNKS,
    LOG_FATES,
    LOG_STRETCHES,
    LOG_STACKS,
};

void parts_of_log(const struct block_log *log, struct part parts[LOG_PARTS])
{
    parts[LOG_CHUNKS] = (struct part){"chunks", &chunk_entry_layout, CONTENT(log->chunks)};
    parts[LOG_FATES] = (struct part){"fates", &fates_entry_layout, CONTENT(log->fates)};
    parts[LOG_STRETCHES] =
        (struct part){"stretches", &stretch_entry_layout, CONTENT(log->stretches)};
    parts[LOG_STACKS] = (struct part){"stacks", &stack_layout, CONTENT(log->node_of_stack)};
}

bool parts_pack(struct profile *profile, packed_rows *rows, struct error *err)
{
    if (!load_all(profile, err))
        return false;
    const struct part single[] = {
        {"ticks", &time_layout, CONTENT(profile->ticks)},
        {"entries", &address_layout, CONTENT(profile->entries)},
        {"spans", &span_layout, CONTENT(profile->spans)},
    };
    size_t count = COUNT_OF(single);
    struct part *parts =
        array_new(count + LOG_PARTS + profile->tree_count + profile->metric_count, sizeof *parts);
    if (!parts)
        return error_memory(err);
    memcpy(parts, single, sizeof single);
    if (profile->log) {
        parts_of_log(profile->log, parts + count);
        count += LOG_PARTS;
    }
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

bool parts_have_log(sqlite3 *db, bool *has_log, struct error *err)
{
    int answer;
    if (!schema_ask(db, "SELECT word_bytes > 0 FROM profile NOT INDEXED", NULL, &answer, err))
        return false;
    *has_log = answer;
    return true;
}

static bool read_ticks(sqlite3 *db, struct profile *profile, struct error *err)
{
    struct part ticks = {.name = "ticks", .layout = &time_layout};
    if (!columns_read(db, &ticks, err))
        return false;
    ADOPT(&profile->ticks, ticks);
    if (!sound_ticks(ticks.items, ticks.count))
        return error_damaged(err, "time runs backwards");
    return true;
}

static bool read_log(sqlite3 *db, struct blob_store *blobs, struct profile *profile,
                     struct error *err)
{
    struct block_log *log = calloc(1, sizeof *log);
    if (!log)
        return error_memory(err);
    profile->log = log;
    log->store = blob_store_hold(blobs);

    struct part parts[LOG_PARTS];
    parts_of_log(log, parts);
    bool ok = true;
    for (size_t i = 0; ok && i < LOG_PARTS; i++)
        ok = columns_read(db, &parts[i], err);
    ADOPT(&log->chunks, parts[LOG_CHUNKS]);
    ADOPT(&log->fates, parts[LOG_FATES]);
    ADOPT(&log->stretches, parts[LOG_STRETCHES]);
    ADOPT(&log->node_of_stack, parts[LOG_STACKS]);
    log->stack_count = log->node_of_stack.count;
    if (ok && !log_is_sound(log))
        return error_damaged(err, "the index of the events is unsound");
    return ok;
}

bool parts_read_first(sqlite3 *db, struct blob_store *blobs, struct profile *profile,
                      struct error *err)
{
    bool has_log;
    if (!parts_have_log(db, &has_log, err))
        return false;
    if (has_log ? !read_log(db, blobs, profile, err) : !read_ticks(db, profile, err))
        return false;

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
        return error_damaged(err, "%s has no root, or is past the limit of 2^31 nodes", part->name);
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
        return error_damaged(err, "node %zu of %s is unsound", node, part->name);
    return true;
}

static bool check_changes(const struct profile *profile, const struct metric *metric,
                          const struct part *part, struct error *err)
{
    struct series series = {{part->items, part->count, part->count}};
    size_t tick_count = metric->kind == METRIC_WHOLE_RUN ? 1 : profile_tick_count(profile);
    size_t node_count = profile->trees[metric->tree].nodes.count;
    const struct change *changes = part->items;
    uint32_t latest = 0;
    for (size_t i = 0; i < part->count; i++) {
        struct change change = changes[i];
        if (change.tick < latest || change.tick >= tick_count || change.node >= node_count)
            return error_damaged(err, "change %zu of %s is unsound", i, metric->name);
        latest = change.tick;
    }
    return metric_check_series(metric, &series, err);
}

static bool check_stacks(const struct profile *profile, struct error *err)
{
    const struct block_log *log = profile->log;
    for (size_t i = 0; i < log->node_of_stack.count; i++)
        if (log->node_of_stack.items[i] >= profile->trees[MAIN_TREE].nodes.count)
            return error_damaged(err, "stack %zu is not in the tree", i);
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
            return error_damaged(err, "span %zu is unsound", i);
    if (profile->traits.has_spans != (part->count > 0))
        return error_damaged(err, "the spans are missing");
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
        return check_stacks(profile, err);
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
