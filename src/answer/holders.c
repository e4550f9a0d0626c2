#include "answer/holders.h"

#include "answer/holder_origins.h"
#include "base/units.h"
#include "query/plan.h"
#include "query/sums.h"

enum {
    BYTES,
    BLOCKS,
    ELEMENTS,
    AMOUNTS,
};

struct listing {
    struct plan plan;
    const struct selection *selection;
    struct sums *sums[AMOUNTS][TERM_LIMIT];
    struct holders *holders;
};

static bool add_up(struct listing *listing, struct error *err)
{
    struct plan *plan = &listing->plan;
    for (size_t amount = AMOUNTS; amount-- > 0;) {
        if (!plan_change_metric(plan, metric_roles[ROLE_HELD_BYTES + amount].name, err))
            return false;
        for (size_t i = 0; i < plan->term_count; i++) {
            listing->sums[amount][i] = sums_acquire(&plan->terms[i], err);
            if (!listing->sums[amount][i])
                return false;
        }
    }
    return true;
}

static struct holder_row make_row(const struct listing *listing, uint32_t node, uint32_t depth)
{
    struct holder_row row = {.node = node, .depth = depth};
    for (size_t i = 0; i < listing->plan.term_count; i++) {
        int64_t sign = i == 0 ? 1 : -1;
        row.bytes += sign * sums_subtree(listing->sums[BYTES][i], listing->selection, node);
        row.blocks += sign * sums_subtree(listing->sums[BLOCKS][i], listing->selection, node);
        row.elements += sign * sums_own(listing->sums[ELEMENTS][i], node);
    }
    row.group =
        &listing->plan.table->groups.items[selection_innermost_group(listing->selection, node)];
    return row;
}

static int largest_first(const void *left, const void *right)
{
    const struct holder_row *a = left;
    const struct holder_row *b = right;
    if (llabs(a->bytes) != llabs(b->bytes))
        return llabs(a->bytes) < llabs(b->bytes) ? 1 : -1;
    return strcmp(a->group->key, b->group->key);
}

static bool add_children(struct listing *listing, size_t index)
{
    struct holders *holders = listing->holders;
    const uint32_t *ends = listing->selection->ends;
    uint32_t node = holders->rows.items[index].node;
    uint32_t depth = index ? holders->rows.items[index].depth + 1 : 0;
    size_t first = holders->rows.count;
    for (uint32_t child = node + 1; child < ends[node] && depth < HOLDER_DEPTH_LIMIT;
         child = ends[child]) {
        struct holder_row row = make_row(listing, child, depth);
        if (row.bytes != 0 && !array_push(&holders->rows, row))
            return false;
    }

    size_t count = holders->rows.count - first;
    qsort(holders->rows.items + first, count, sizeof *holders->rows.items, largest_first);
    struct holder_row *parent = &holders->rows.items[index];
    parent->first_child = first;
    parent->child_count = query_limited(&listing->plan.query, count);
    parent->more_children = count - parent->child_count;
    while (holders->rows.count > first + parent->child_count)
        parent->more_bytes += holders->rows.items[--holders->rows.count].bytes;
    return true;
}

static bool find_snapshot(struct listing *listing, struct error *err)
{
    const struct side *side = &listing->plan.sides[SIDE_MAIN];
    struct holders *holders = listing->holders;
    heap_snapshot_list list = {0};
    if (!heap_snapshots_list(side->profile, 0, INT64_MAX, &list, err))
        return false;
    holders->snapshot_count = list.count;
    while (holders->snapshot_number < list.count &&
           list.items[holders->snapshot_number].tick <= side->tick)
        holders->snapshot = list.items[holders->snapshot_number++];
    double first_time = list.count ? list.items[0].time : 0;
    array_free(&list);

    /* Unknown is not zero. */
    if (holders->snapshot_number == 0)
        return error_request(err,
                             "nothing is known of holders before the first heap snapshot, at %s",
                             units_time(first_time, side->profile->time_unit).text);
    struct pass all = plan_side_pass(side);
    if (!pass_add_up(&all, &holders->outside_bytes, err))
        return false;
    holders->outside_bytes -= holders->snapshot.reachable_bytes;
    return true;
}

static bool list_holders(struct listing *listing, const struct query *query, struct error *err)
{
    struct holders *holders = listing->holders;
    listing->selection = &listing->plan.sides[SIDE_MAIN].selection;
    if (!add_up(listing, err) || !find_snapshot(listing, err))
        return false;
    if (!array_push(&holders->rows, make_row(listing, ROOT_NODE, 0)))
        return error_memory(err);
    for (size_t i = 0; i < holders->rows.count; i++)
        if (!add_children(listing, i))
            return error_memory(err);

    int64_t raw[TERM_LIMIT] = {0};
    for (size_t i = 0; i < listing->plan.term_count; i++)
        raw[i] = sums_subtree(listing->sums[BYTES][i], listing->selection, ROOT_NODE);
    holders->summary = plan_summary(&listing->plan, raw);
    return holder_origins_add(&listing->plan, query, holders, err);
}

bool query_holders(struct engine *engine, const struct query *query, struct holders *holders,
                   struct error *err)
{
    *holders = (struct holders){0};
    if (!heap_snapshots_check(engine_profile(engine), err))
        return false;
    struct query by_site = {
        .metric = metric_roles[ROLE_HELD_BYTES].name,
        .at = query->at,
        .from = query->from,
        .to = query->to,
        .by = BY_SITE,
        .focus = query->focus,
        .ignore = query->ignore,
        .limit = query->limit,
    };
    struct listing listing = {.holders = holders};
    bool ok = plan_open(&listing.plan, engine, &by_site, PLAN_NO_BASE, err) &&
              list_holders(&listing, query, err);
    for (size_t amount = 0; amount < AMOUNTS; amount++)
        for (size_t i = 0; i < TERM_LIMIT; i++)
            if (listing.sums[amount][i])
                sums_release(listing.sums[amount][i]);
    plan_close(&listing.plan);
    if (!ok)
        holders_free(holders);
    return ok;
}

void holders_free(struct holders *holders)
{
    array_free(&holders->rows);
    array_free(&holders->origins);
}
