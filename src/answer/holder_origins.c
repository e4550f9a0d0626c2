#include "answer/holder_origins.h"

#include <assert.h>

struct share {
    uint32_t row, group;
    int64_t samples;
};

struct gathering {
    struct holders *holders;
    struct map row_of_step; /* from a row and the frame of its child */
    struct map share_numbers;
    ARRAY(struct share) shares;
};

void joined_stack_split(const struct profile *profile, const struct node *nodes, uint32_t node,
                        struct joined_stack *stack)
{
    stack->depth = 0;
    while (node != ROOT_NODE && stack->depth < HOLDER_DEPTH_LIMIT &&
           (profile->frames.items[nodes[node].frame].flags & FRAME_HOLDER)) {
        stack->steps[stack->depth++] = nodes[node].frame;
        node = nodes[node].parent;
    }
    stack->allocation = node;
}

static bool index_rows(struct gathering *gathering, const struct node *nodes)
{
    const struct holder_row *rows = gathering->holders->rows.items;
    for (uint64_t i = 0; i < gathering->holders->rows.count; i++) {
        for (size_t j = 0; j < rows[i].child_count; j++) {
            size_t child = rows[i].first_child + j;
            if (!map_put(&gathering->row_of_step, i << 32 | nodes[rows[child].node].frame, child))
                return false;
        }
    }
    return true;
}

static bool add_share(struct gathering *gathering, uint64_t row, uint32_t group, int64_t samples)
{
    uint32_t index = map_get(&gathering->share_numbers, row << 32 | group);
    if (index == MAP_NONE) {
        index = gathering->shares.count;
        if (!array_push(&gathering->shares, (struct share){row, group, 0}) ||
            !map_put(&gathering->share_numbers, row << 32 | group, index))
            return false;
    }
    assert(gathering->shares.items);
    gathering->shares.items[index].samples += samples;
    return true;
}

/* A block goes by its innermost line of the user's code, or by its very own if it has none. */
static bool gather(struct gathering *gathering, const struct selection *own,
                   const struct selection *all, const struct series *series, int64_t after,
                   int64_t last)
{
    size_t end = series_count_before(series, last + 1);
    for (size_t i = series_count_before(series, after + 1); i < end; i++) {
        const struct change *change = &series->changes.items[i];
        struct joined_stack stack;
        joined_stack_split(own->profile, own->nodes, change->node, &stack);
        uint32_t group = selection_innermost_group(own, stack.allocation);
        if (group == GROUP_END)
            group = selection_innermost_group(all, stack.allocation);
        uint64_t row = 0;
        while (stack.depth > 0) {
            row = map_get(&gathering->row_of_step, row << 32 | stack.steps[--stack.depth]);
            if (row == MAP_NONE)
                break;
            if (!add_share(gathering, row, group, change->delta))
                return false;
        }
    }
    return true;
}

static int by_row_and_size(const void *left, const void *right)
{
    const struct share *a = left;
    const struct share *b = right;
    if (a->row != b->row)
        return a->row < b->row ? -1 : 1;
    if (a->samples != b->samples)
        return a->samples < b->samples ? 1 : -1;
    return a->group < b->group ? -1 : 1;
}

static bool list_origins(struct gathering *gathering, const struct plan *plan)
{
    struct holders *holders = gathering->holders;
    if (gathering->shares.count > 0)
        qsort(gathering->shares.items, gathering->shares.count, sizeof(struct share),
              by_row_and_size);
    for (size_t i = 0; i < gathering->shares.count; i++) {
        const struct share *share = &gathering->shares.items[i];
        struct holder_row *row = &holders->rows.items[share->row];
        if (share->samples <= 0)
            continue;
        if (row->origin_count == 0)
            row->first_origin = holders->origins.count;
        if (query_limited(&plan->query, row->origin_count + 1) == row->origin_count) {
            row->more_origins++;
            continue;
        }
        struct holder_origin origin = {&plan->table->groups.items[share->group],
                                       metric_scale(plan->sides[SIDE_MAIN].metric, share->samples)};
        if (!array_push(&holders->origins, origin))
            return false;
        row->origin_count++;
    }
    return true;
}

bool holder_origins_add(const struct plan *plan, const struct query *query, struct holders *holders,
                        struct error *err)
{
    const struct side *side = &plan->sides[SIDE_MAIN];
    const struct metric *metric = profile_metric_in_role(side->profile, ROLE_HELD_SAMPLES);
    holders->has_origins = metric != NULL;
    if (!metric)
        return true;

    static const struct query by_line = {.by = BY_LINE};
    struct query by_own_line = {
        .metric = metric->name,
        .at.kind = MOMENT_END,
        .by = BY_LINE,
        .library = query->library,
        .mine = query->mine,
        .user_code = true,
        .limit = query->limit,
    };
    struct plan samples;
    struct selection all = {0};
    struct gathering gathering = {.holders = holders};
    bool ok = plan_open(&samples, plan->engine, &by_own_line, PLAN_NO_BASE, err) &&
              engine_select(plan->engine, SIDE_MAIN, metric->tree, &by_line, &all, err);
    if (ok) {
        const struct selection *own = &samples.sides[SIDE_MAIN].selection;
        ok = index_rows(&gathering, side->selection.nodes) &&
             gather(&gathering, own, &all, &metric->series, side->from_tick, side->tick) &&
             list_origins(&gathering, &samples);
        ok = ok || error_memory(err);
    }
    map_free(&gathering.row_of_step);
    map_free(&gathering.share_numbers);
    array_free(&gathering.shares);
    selection_close(&all);
    plan_close(&samples);
    return ok;
}
