#include "read/held.h"

#include <assert.h>

struct held_holder {
    uint32_t parent, depth;
    name_id name, file;
    int32_t line;
    struct held_amounts amounts; /* the latest */
};

struct held_change {
    uint32_t holder;
    struct held_amounts rise;
};

/* A holder and a stack, which has allocated some of what that holds. */
struct held_pair {
    uint32_t holder, stack;
    int64_t samples; /* the latest */
};

/* ---- Gathering ---- */

bool held_add_holder(struct held *held, uint32_t parent, name_id name, name_id file, int32_t line,
                     struct error *err)
{
    assert(parent <= held->holders.count);
    uint32_t depth = parent ? held->holders.items[parent - 1].depth + 1 : 1;
    if (depth > HOLDER_DEPTH_LIMIT)
        return error_set(err, "a holder is past the limit of 64 steps from its root");
    struct held_holder holder = {parent, depth, name, file, line, {0}};
    return array_push(&held->holders, holder) || error_memory(err);
}

bool held_set_amounts(struct held *held, uint32_t holder, struct held_amounts amounts,
                      struct error *err)
{
    assert(0 < holder && holder <= held->holders.count);
    struct held_amounts *before = &held->holders.items[holder - 1].amounts;
    struct held_change change = {
        holder,
        {amounts.bytes - before->bytes, amounts.blocks - before->blocks,
         amounts.elements - before->elements},
    };
    *before = amounts;
    return array_push(&held->changes, change) || error_memory(err);
}

bool held_set_samples(struct held *held, uint32_t holder, uint32_t stack, int64_t samples,
                      struct error *err)
{
    assert(holder <= held->holders.count);
    uint64_t key = (uint64_t)holder << 32 | stack;
    uint32_t index = map_get(&held->pair_numbers, key);
    if (index == MAP_NONE) {
        index = held->pairs.count;
        if (!array_push(&held->pairs, (struct held_pair){holder, stack, 0}) ||
            !map_put(&held->pair_numbers, key, index))
            return error_memory(err);
    }
    struct change change = {.node = index, .delta = samples - held->pairs.items[index].samples};
    held->pairs.items[index].samples = samples;
    return array_push(&held->joined, change) || error_memory(err);
}

bool held_end_snapshot(struct held *held, uint32_t tick, struct held_totals totals,
                       struct error *err)
{
    struct held_snapshot snapshot = {tick, totals, held->changes.count, held->joined.count};
    return array_push(&held->snapshots, snapshot) || error_memory(err);
}

void held_free(struct held *held)
{
    array_free(&held->holders);
    array_free(&held->changes);
    array_free(&held->pairs);
    map_free(&held->pair_numbers);
    array_free(&held->joined);
    array_free(&held->snapshots);
}

/* ---- Frames ---- */

static uint32_t add_frame(struct profile *profile, name_id name, name_id file, int32_t line,
                          uint32_t flags, struct error *err)
{
    struct frame frame = {.name = name, .caller = NO_FRAME};
    frame.flags = FRAME_RECORDED | FRAME_HOLDER | flags;
    struct position position = {name, file, line, NO_COLUMN, NO_COLUMN};
    return profile_add_frame(profile, frame, &position, file ? 1 : 0, err);
}

/* Gives each holder its frame, by its number. Holders that are alike share one. */
static bool add_frames(const struct held *held, uint32_t *frames, struct profile *profile,
                       struct error *err)
{
    struct map known = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < held->holders.count; i++) {
        const struct held_holder *holder = &held->holders.items[i];
        uint32_t flags = holder->parent ? 0 : FRAME_ROOT;
        uint32_t facts[] = {holder->name, holder->file, (uint32_t)holder->line, flags};
        uint64_t key = hash_bytes(facts, sizeof facts);
        uint32_t frame = map_get(&known, key);
        if (frame == MAP_NONE)
            frame = add_frame(profile, holder->name, holder->file, holder->line, flags, err);
        frames[i + 1] = frame;
        ok = frame != NO_FRAME && (map_put(&known, key, frame) || error_memory(err));
    }
    map_free(&known);
    return ok;
}

/* ---- The holders' own metrics ---- */

static int64_t amount_in_role(struct held_amounts amounts, enum metric_role role)
{
    if (role == ROLE_HELD_BYTES)
        return amounts.bytes;
    return role == ROLE_HELD_BLOCKS ? amounts.blocks : amounts.elements;
}

static bool add_metric(const struct held *held, const uint32_t *nodes, enum metric_role role,
                       struct profile *profile, struct error *err)
{
    struct metric metric = {.role = role, .kind = METRIC_LEVEL, .tree = HOLDER_TREE};
    if (!profile_add_metric(profile, metric, err))
        return false;
    struct series *series = &profile->metrics[profile->metric_count - 1].series;
    size_t next = 0;
    for (size_t i = 0; i < held->snapshots.count; i++) {
        const struct held_snapshot *snapshot = &held->snapshots.items[i];
        for (; next < snapshot->change_count; next++) {
            const struct held_change *known = &held->changes.items[next];
            struct change change = {snapshot->tick, nodes[known->holder],
                                    amount_in_role(known->rise, role)};
            if (change.delta && !array_push(&series->changes, change))
                return error_memory(err);
        }
    }
    return true;
}

static bool add_own_metrics(const struct held *held, const uint32_t *frames,
                            struct profile *profile, struct error *err)
{
    assert(profile->tree_count == HOLDER_TREE);
    if (!profile_add_tree(profile, err))
        return false;
    uint32_t *nodes = array_new(held->holders.count + 1, sizeof *nodes);
    if (!nodes)
        return error_memory(err);
    bool ok = true;
    for (size_t i = 0; ok && i < held->holders.count; i++) {
        const struct held_holder *holder = &held->holders.items[i];
        struct tree *tree = &profile->trees[HOLDER_TREE];
        nodes[i + 1] = tree_child(tree, nodes[holder->parent], frames[i + 1], err);
        ok = nodes[i + 1] != NO_NODE;
    }
    for (enum metric_role role = ROLE_HELD_BYTES; ok && role <= ROLE_HELD_ELEMENTS; role++)
        ok = add_metric(held, nodes, role, profile, err);
    free(nodes);
    return ok;
}

/* ---- The sampled blocks ---- */

/* NO_NODE on failure. */
static uint32_t join(const struct held *held, const uint32_t *frames, struct held_pair pair,
                     struct tree *tree, struct error *err)
{
    uint32_t path[HOLDER_DEPTH_LIMIT] = {frames[0]};
    size_t depth = pair.holder ? 0 : 1;
    for (uint32_t at = pair.holder; at; at = held->holders.items[at - 1].parent)
        path[depth++] = frames[at];
    uint32_t node = pair.stack;
    while (depth > 0 && node != NO_NODE)
        node = tree_child(tree, node, path[--depth], err);
    return node;
}

static bool add_sampled_metric(const struct held *held, uint32_t *frames, struct profile *profile,
                               struct error *err)
{
    struct metric metric = {.role = ROLE_HELD_SAMPLES, .kind = METRIC_LEVEL};
    metric.scale = profile->word_bytes / profile->sample_rate;
    name_id name = names_add_text(&profile->names, UNREACHABLE_NAME, err);
    if (!name || !profile_add_metric(profile, metric, err))
        return false;
    frames[0] = add_frame(profile, name, 0, 0, FRAME_ROOT | FRAME_UNREACHABLE, err);
    if (frames[0] == NO_FRAME)
        return false;

    struct series *series = &profile->metrics[profile->metric_count - 1].series;
    size_t next = 0;
    for (size_t i = 0; i < held->snapshots.count; i++) {
        for (; next < held->snapshots.items[i].joined_count; next++) {
            struct change change = held->joined.items[next];
            change.tick = held->snapshots.items[i].tick;
            change.node =
                join(held, frames, held->pairs.items[change.node], &profile->trees[MAIN_TREE], err);
            if (change.node == NO_NODE)
                return false;
            if (!array_push(&series->changes, change))
                return error_memory(err);
        }
    }
    return true;
}

bool held_add_metrics(const struct held *held, struct profile *profile, struct error *err)
{
    if (held->snapshots.count == 0)
        return true;
    uint32_t *frames = array_new(held->holders.count + 1, sizeof *frames);
    if (!frames)
        return error_memory(err);
    bool ok = add_frames(held, frames, profile, err) && add_own_metrics(held, frames, profile, err);
    if (ok && held->pairs.count > 0 && profile->log)
        ok = add_sampled_metric(held, frames, profile, err);
    free(frames);
    return ok;
}

/* ---- Counters ---- */

bool held_add_counters(const struct held *held, struct profile *profile, struct error *err)
{
    static const enum counter_role roles[] = {COUNTER_HEAP_SNAPSHOTS, COUNTER_REACHABLE,
                                              COUNTER_UNREACHABLE, COUNTER_CPU_TIME,
                                              COUNTER_PAUSES};
    if (held->snapshots.count == 0)
        return true;
    size_t first = profile->counters.count;
    for (size_t i = 0; i < COUNT_OF(roles); i++) {
        const struct role_facts *facts = &counter_roles[roles[i]];
        if (!array_push(&profile->counters,
                        (struct counter){facts->name, facts->unit, roles[i], {0}}))
            return error_memory(err);
    }

    size_t taken = 0;
    int64_t pauses = 0;
    struct held_totals latest = {0};
    for (size_t point = 0; point < profile->snapshots.count; point++) {
        uint32_t tick = profile->snapshots.items[point].tick;
        for (; taken < held->snapshots.count && held->snapshots.items[taken].tick <= tick;
             taken++) {
            latest = held->snapshots.items[taken].totals;
            if (pauses < SUM_LIMIT)
                pauses += latest.pause;
        }
        int64_t values[] = {(int64_t)taken, latest.reachable_bytes, latest.unreachable_bytes,
                            latest.cpu_time, pauses};
        for (size_t i = 0; i < COUNT_OF(roles); i++)
            if (!array_push(&profile->counters.items[first + i].values, values[i]))
                return error_memory(err);
    }
    if (!latest.is_at_exit)
        return true;
    return profile_add_property(profile, PROPERTY_EXIT_SNAPSHOT, false, err, "at the exit");
}
