/* The tree of groups is far too large to build, so it is grown: the heaviest box that is not yet
 * shown comes next, and only then are its stacks split into its children. */
#include "answer/flame.h"

#include <string.h>

#include "answer/flame_children.h"
#include "answer/matching.h"
#include "base/cancel.h"

struct candidate {
    struct bundle bundle;
    uint32_t parent;
    uint64_t weight;
};

struct growing {
    struct plan plan;
    struct child_finder finder;
    ARRAY(struct candidate) heap; /* the heaviest first */
    ARRAY(struct box) boxes;      /* in the order of growing */
    ARRAY(uint32_t) waiting;      /* for each box, how many of its children are not shown */
    struct tree order;            /* of the same shape */
    struct matching matching;     /* these two only with a search */
    ARRAY(bool) in_match;         /* for each box: whether it or one around it matches */
};

static bool is_heavier(const struct candidate *a, const struct candidate *b)
{
    if (a->weight != b->weight)
        return a->weight > b->weight;
    return a->parent != b->parent ? a->parent < b->parent : a->bundle.group < b->bundle.group;
}

static bool push_candidate(struct growing *work, struct candidate candidate)
{
    if (!array_reserve(&work->heap, 1))
        return false;
    struct candidate *heap = work->heap.items;
    size_t at = work->heap.count++;
    while (at > 0) {
        size_t above = (at - 1) / 2;
        if (!is_heavier(&candidate, &heap[above]))
            break;
        heap[at] = heap[above];
        at = above;
    }
    heap[at] = candidate;
    return true;
}

static struct candidate pop_candidate(struct growing *work)
{
    struct candidate *heap = work->heap.items;
    struct candidate heaviest = heap[0];
    size_t count = --work->heap.count;
    const struct candidate *last = &heap[count];
    size_t at = 0;
    while (2 * at + 1 < count) {
        size_t below = 2 * at + 1;
        if (below + 1 < count && is_heavier(&heap[below + 1], &heap[below]))
            below++;
        if (!is_heavier(&heap[below], last))
            break;
        heap[at] = heap[below];
        at = below;
    }
    heap[at] = *last;
    return heaviest;
}

/* When folding, the groups of a box and of those around it are passed over below it. */
static void mark_folded(struct growing *work, uint32_t box, uint8_t mark)
{
    if (!work->plan.query.fold)
        return;
    for (; box != 0; box = work->boxes.items[box].parent) {
        size_t group = work->boxes.items[box].group - work->plan.table->groups.items;
        work->finder.folded[group] = mark;
    }
}

/* Splits the newest box. */
static bool offer_children(struct growing *work, const struct bundle *bundle, struct error *err)
{
    const struct plan *plan = &work->plan;
    uint32_t index = work->boxes.count - 1;
    mark_folded(work, index, 1);
    if (!child_finder_run(&work->finder, bundle, err))
        return false;
    mark_folded(work, index, 0);
    int64_t self[TERM_LIMIT] = {bundle->sums[0], bundle->sums[1]};
    for (size_t i = 0; i < work->finder.children.count; i++) {
        const struct bundle *child = &work->finder.children.items[i];
        int64_t old = plan_old_value(plan, child->sums);
        int64_t now = old + plan_value(plan, child->sums);
        if (!push_candidate(work, (struct candidate){*child, index, llabs(now) + llabs(old)}))
            return error_memory(err);
        self[0] -= child->sums[0];
        self[1] -= child->sums[1];
    }
    work->boxes.items[index].self = plan_value(plan, self);
    if (!array_push(&work->waiting, work->finder.children.count))
        return error_memory(err);
    return true;
}

/* False when memory runs out. */
static bool mark_matches(struct growing *work, const struct bundle *bundle, struct box *box)
{
    bool is_in_match = false;
    if (box->group) {
        box->matches = work->matching.of_group[bundle->group];
        is_in_match = box->matches || work->in_match.items[box->parent];
    }
    box->matched = box->value;
    box->old_matched = box->old;
    if (!is_in_match) {
        int64_t raw[TERM_LIMIT] = {0};
        matching_ahead(&work->matching, &work->finder, bundle, raw);
        box->matched = plan_value(&work->plan, raw);
        box->old_matched = plan_old_value(&work->plan, raw);
    }
    return array_push(&work->in_match, is_in_match);
}

static bool add_box(struct growing *work, const struct bundle *bundle, uint32_t parent,
                    struct error *err)
{
    const struct plan *plan = &work->plan;
    struct box box = {.value = plan_value(plan, bundle->sums),
                      .old = plan_old_value(plan, bundle->sums)};
    if (work->boxes.count) {
        box.group = &plan->table->groups.items[bundle->group];
        box.parent = parent;
        box.depth = work->boxes.items[parent].depth + 1;
        work->waiting.items[parent]--;
        if (tree_append(&work->order, parent, 0, err) == NO_NODE)
            return false;
    }
    if (plan->query.search && !mark_matches(work, bundle, &box))
        return error_memory(err);
    if (!array_push(&work->boxes, box))
        return error_memory(err);
    return offer_children(work, bundle, err);
}

/* Narrows a bundle to the stacks that go on with this group, or for GROUP_END, that end. */
static bool follow(struct growing *work, uint32_t group, struct bundle *bundle, struct error *err)
{
    if (!child_finder_run(&work->finder, bundle, err))
        return false;
    struct bundle next = {.group = group};
    if (group == GROUP_END)
        memcpy(next.sums, bundle->sums, sizeof next.sums);
    for (size_t i = 0; i < work->finder.children.count; i++) {
        const struct bundle *child = &work->finder.children.items[i];
        if (child->group == group)
            next = *child;
        for (size_t term = 0; group == GROUP_END && term < TERM_LIMIT; term++)
            next.sums[term] -= child->sums[term];
    }
    work->finder.folded[group] = work->plan.query.fold;
    *bundle = next;
    return true;
}

static bool grow(struct growing *work, struct flame *flame, struct error *err)
{
    const struct plan *plan = &work->plan;
    struct bundle all;
    if (!child_finder_open(&work->finder, plan, &all, err) || !tree_init(&work->order, err))
        return false;
    for (size_t i = 0; i < plan->path.groups.count; i++)
        if (!follow(work, plan->path.groups.items[i], &all, err))
            return false;
    flame->summary = plan_summary(plan, all.sums);
    if (plan->query.search) {
        flame->has_search = true;
        if (!matching_open(&work->matching, plan, err))
            return false;
        if (!matching_look_ahead(&work->matching, &work->finder, err))
            return false;
    }
    if (!add_box(work, &all, 0, err))
        return false;
    while (work->heap.count && (!plan->query.limit || work->boxes.count <= plan->query.limit)) {
        if (!cancel_check(err))
            return false;
        struct candidate next = pop_candidate(work);
        if (!add_box(work, &next.bundle, next.parent, err))
            return false;
    }
    return true;
}

static bool put_in_preorder(struct growing *work, struct flame *flame, struct error *err)
{
    uint32_t *moved;
    if (!tree_finish(&work->order, &moved, err))
        return false;
    flame->boxes = array_new(work->boxes.count, sizeof *flame->boxes);
    if (!flame->boxes) {
        free(moved);
        return error_memory(err);
    }
    flame->count = work->boxes.count;
    for (size_t i = 0; i < flame->count; i++) {
        struct box box = work->boxes.items[i];
        box.pruned = work->waiting.items[i] > 0;
        if (moved)
            box.parent = moved[box.parent];
        flame->boxes[moved ? moved[i] : i] = box;
    }
    free(moved);
    return true;
}

bool query_flame(struct engine *engine, const struct query *query, struct flame *flame,
                 struct error *err)
{
    struct growing work = {0};
    *flame = (struct flame){0};
    bool ok = plan_open(&work.plan, engine, query, 0, err);
    if (ok)
        ok = grow(&work, flame, err);
    if (ok)
        ok = put_in_preorder(&work, flame, err);
    matching_close(&work.matching);
    array_free(&work.in_match);
    child_finder_close(&work.finder);
    plan_close(&work.plan);
    array_free(&work.heap);
    array_free(&work.boxes);
    array_free(&work.waiting);
    tree_free(&work.order);
    return ok;
}

void flame_free(struct flame *flame)
{
    free(flame->boxes);
    *flame = (struct flame){0};
}
