/* The tree of groups is far too large to build, so it is grown: the heaviest box that is not yet
 * shown comes next, and only then are its stacks split into its children. */
#include <string.h>

#include "query/splitter.h"

struct candidate {
    struct bundle bundle;
    uint32_t parent;
    uint64_t weight;
};

struct growth {
    struct plan plan;
    struct splitter splitter;
    ARRAY(struct candidate) heap; /* the heaviest first */
    ARRAY(struct box) boxes;      /* in the order of growing */
    ARRAY(uint32_t) waiting;      /* for each box, how many of its children are not shown */
    struct tree order;            /* of the same shape */
};

static bool is_heavier(const struct candidate *a, const struct candidate *b)
{
    if (a->weight != b->weight)
        return a->weight > b->weight;
    return a->parent != b->parent ? a->parent < b->parent : a->bundle.group < b->bundle.group;
}

static bool push_candidate(struct growth *growth, struct candidate candidate)
{
    if (!array_reserve(&growth->heap, 1))
        return false;
    struct candidate *heap = growth->heap.items;
    size_t at = growth->heap.count++;
    for (; at && is_heavier(&candidate, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = candidate;
    return true;
}

static struct candidate pop_candidate(struct growth *growth)
{
    struct candidate *heap = growth->heap.items, heaviest = heap[0];
    size_t count = --growth->heap.count, at = 0;
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && is_heavier(&heap[child + 1], &heap[child]);
        if (!is_heavier(&heap[child], &heap[count]))
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[count];
    return heaviest;
}

/* When folding, the groups of a box and of those around it are passed over below it. */
static void mark_folded(struct growth *growth, uint32_t box, uint8_t mark)
{
    for (; growth->plan.query.fold && box; box = growth->boxes.items[box].parent)
        growth->splitter.folded[growth->boxes.items[box].group - growth->plan.table->groups.items] =
            mark;
}

/* Splits the newest box. */
static bool offer_children(struct growth *growth, const struct bundle *bundle, struct error *err)
{
    const struct plan *plan = &growth->plan;
    uint32_t index = growth->boxes.count - 1;
    mark_folded(growth, index, 1);
    if (!splitter_split(&growth->splitter, bundle, err))
        return false;
    mark_folded(growth, index, 0);
    int64_t self[TERM_LIMIT] = {bundle->sums[0], bundle->sums[1]};
    for (size_t i = 0; i < growth->splitter.parts.count; i++) {
        const struct bundle *part = &growth->splitter.parts.items[i];
        int64_t old = plan_old_value(plan, part->sums), now = plan_value(plan, part->sums) + old;
        if (!push_candidate(growth, (struct candidate){*part, index, llabs(now) + llabs(old)}))
            return error_memory(err);
        self[0] -= part->sums[0];
        self[1] -= part->sums[1];
    }
    growth->boxes.items[index].self = plan_value(plan, self);
    return array_push(&growth->waiting, growth->splitter.parts.count) || error_memory(err);
}

static bool add_box(struct growth *growth, const struct bundle *bundle, uint32_t parent,
                    struct error *err)
{
    const struct plan *plan = &growth->plan;
    struct box box = {.value = plan_value(plan, bundle->sums),
                      .old = plan_old_value(plan, bundle->sums)};
    if (growth->boxes.count) {
        box.group = &plan->table->groups.items[bundle->group];
        box.parent = parent;
        box.depth = growth->boxes.items[parent].depth + 1;
        growth->waiting.items[parent]--;
        if (tree_append(&growth->order, parent, 0, err) == NO_NODE)
            return false;
    }
    return (array_push(&growth->boxes, box) || error_memory(err)) &&
           offer_children(growth, bundle, err);
}

/* Narrows a bundle to the stacks that go on with this group, or for GROUP_END, that end. */
static bool follow(struct growth *growth, uint32_t group, struct bundle *bundle, struct error *err)
{
    if (!splitter_split(&growth->splitter, bundle, err))
        return false;
    struct bundle next = {.group = group};
    if (group == GROUP_END)
        memcpy(next.sums, bundle->sums, sizeof next.sums);
    for (size_t i = 0; i < growth->splitter.parts.count; i++) {
        const struct bundle *part = &growth->splitter.parts.items[i];
        if (part->group == group)
            next = *part;
        for (size_t term = 0; group == GROUP_END && term < TERM_LIMIT; term++)
            next.sums[term] -= part->sums[term];
    }
    growth->splitter.folded[group] = growth->plan.query.fold;
    *bundle = next;
    return true;
}

static bool grow(struct growth *growth, struct flame *flame, struct error *err)
{
    const struct plan *plan = &growth->plan;
    struct bundle all;
    if (!splitter_open(&growth->splitter, plan, &all, err) || !tree_init(&growth->order, err))
        return false;
    for (size_t i = 0; i < plan->path.groups.count; i++)
        if (!follow(growth, plan->path.groups.items[i], &all, err))
            return false;
    flame->summary = plan_summary(plan, all.sums);
    if (!add_box(growth, &all, 0, err))
        return false;
    while (growth->heap.count && (!plan->query.limit || growth->boxes.count <= plan->query.limit)) {
        struct candidate next = pop_candidate(growth);
        if (!add_box(growth, &next.bundle, next.parent, err))
            return false;
    }
    return true;
}

static bool put_in_preorder(struct growth *growth, struct flame *flame, struct error *err)
{
    uint32_t *moved;
    if (!tree_finish(&growth->order, &moved, err))
        return false;
    flame->boxes = array_new(growth->boxes.count, sizeof *flame->boxes);
    for (size_t i = 0; flame->boxes && i < growth->boxes.count; i++) {
        struct box box = growth->boxes.items[i];
        box.parent = moved ? moved[box.parent] : box.parent;
        box.pruned = growth->waiting.items[i];
        flame->boxes[moved ? moved[i] : i] = box;
        flame->count++;
    }
    free(moved);
    return flame->boxes || error_memory(err);
}

bool query_flame(struct engine *engine, const struct query *query, struct flame *flame,
                 struct error *err)
{
    struct growth growth = {0};
    *flame = (struct flame){0};
    bool ok = plan_open(&growth.plan, engine, query, 0, err) && grow(&growth, flame, err) &&
              put_in_preorder(&growth, flame, err);
    splitter_close(&growth.splitter);
    plan_close(&growth.plan);
    array_free(&growth.heap);
    array_free(&growth.boxes);
    array_free(&growth.waiting);
    tree_free(&growth.order);
    return ok;
}

void flame_free(struct flame *flame)
{
    free(flame->boxes);
    *flame = (struct flame){0};
}
