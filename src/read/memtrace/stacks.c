/* Chains of cells: finding and adding stacks, and turning them into the model's tree. */
#include "read/memtrace/stacks.h"

#include "base/parallel.h"

#define EMPTY_STACK 0

/* The link to the fork that starts with this frame, or the empty one where that belongs. */
static uint32_t *find_fork(union cell *cells, uint32_t parent, uint32_t frame)
{
    uint32_t *link = &cells[parent].forks;
    for (uint32_t bits = frame; *link && cells[*link].frame != frame; bits >>= 1)
        link = &cells[*link - 1].siblings[bits & 1];
    return link;
}

/* The child that has this frame, added if it is new. There must be room for two cells. */
static uint32_t find_child(struct stacks *stacks, uint32_t parent, uint32_t frame)
{
    union cell *cells = stacks->cells.items;
    __builtin_prefetch(&cells[cells[parent].forks]); /* the next backtrace may fork here */
    if (cells[parent].continues && cells[parent + 1].frame == frame)
        return parent + 1;
    if (parent + 1 == stacks->cells.count) {
        cells[parent].continues = true;
    } else {
        uint32_t *link = find_fork(cells, parent, frame);
        if (*link)
            return *link;
        cells[stacks->cells.count++] = (union cell){.siblings = {0, 0}};
        *link = stacks->cells.count;
    }
    cells[stacks->cells.count] = (union cell){.frame = frame};
    return stacks->cells.count++;
}

static uint32_t innermost(const stack_list *latest)
{
    return latest->count ? latest->items[latest->count - 1] : EMPTY_STACK;
}

static bool take_step(struct stacks *stacks, struct stack_step step, const uint32_t *frames)
{
    while (stacks->latest.count <= step.domain)
        if (!array_push(&stacks->latest, (stack_list){0}))
            return false;
    stack_list *latest = &stacks->latest.items[step.domain];
    latest->count = step.kept;
    if (!array_reserve(latest, step.added) || !array_reserve(&stacks->cells, step.added + 1))
        return false;
    uint32_t stack = innermost(latest);
    for (size_t i = 0; i < step.added; i++) {
        if (frames[i] != NO_FRAME)
            stack = find_child(stacks, stack, frames[i]);
        latest->items[latest->count++] = stack;
    }
    return array_push(&stacks->of_blocks, stack);
}

bool stacks_add(struct stacks *stacks, const struct stack_batch *batch, struct error *err)
{
    if (stacks->cells.count == 0 && !array_push(&stacks->cells, (union cell){0}))
        return error_memory(err);
    for (size_t i = 0, used = 0; i < batch->steps.count; i++) {
        struct stack_step step = batch->steps.items[i];
        if (stacks->cells.count + step.added >= TREE_NODE_LIMIT)
            return error_set(err, "the stacks are past the limit of 2^31 stack nodes");
        if (!take_step(stacks, step, step.added ? &batch->frames.items[used] : NULL))
            return error_memory(err);
        used += step.added;
    }
    return true;
}

/* A chain that is not yet in the tree. */
struct fork {
    uint32_t cell, parent_node;
};

typedef ARRAY(struct fork) fork_list;

static bool postpone(fork_list *pending, const union cell *cells, uint32_t cell, uint32_t parent)
{
    if (!cell)
        return true;
    __builtin_prefetch(&cells[cell]);
    return array_push(pending, (struct fork){cell, parent});
}

/* Adds the rest of a chain below a node, and leaves in each cell's `forks` the number of its node.
 * Taking the latest pending fork first gives preorder. The tree must have room. */
static bool add_chain(union cell *cells, uint32_t cell, uint32_t node, struct tree *tree,
                      fork_list *pending)
{
    for (;; cell++) {
        if (!postpone(pending, cells, cells[cell].forks, node))
            return false;
        cells[cell].forks = node;
        if (!cells[cell].continues)
            return true;
        tree->nodes.items[tree->nodes.count] = (struct node){node, cells[cell + 1].frame};
        node = tree->nodes.count++;
    }
}

bool stacks_fill_tree(struct stacks *stacks, struct tree *tree, struct error *err)
{
    union cell *cells = stacks->cells.items;
    fork_list pending = {0};
    bool ok = array_reserve(&tree->nodes, stacks->cells.count) &&
              add_chain(cells, EMPTY_STACK, ROOT_NODE, tree, &pending);
    while (ok && pending.count > 0) {
        struct fork fork = pending.items[--pending.count];
        const uint32_t *siblings = cells[fork.cell - 1].siblings;
        uint32_t node = tree->nodes.count++;
        tree->nodes.items[node] = (struct node){fork.parent_node, cells[fork.cell].frame};
        ok = postpone(&pending, cells, siblings[0], fork.parent_node) &&
             postpone(&pending, cells, siblings[1], fork.parent_node) &&
             add_chain(cells, fork.cell, node, tree, &pending);
    }
    array_free(&pending);
    tree->in_order = true;
    return ok || error_memory(err);
}

struct placing {
    const struct stacks *stacks;
    struct block *blocks;
    size_t job_count;
};

static bool place_range(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct placing *work = context;
    const struct stacks *stacks = work->stacks;
    struct index_range range = parallel_job_range(stacks->of_blocks.count, work->job_count, index);
    for (size_t i = range.first; i < range.end; i++)
        work->blocks[i].node = stacks->cells.items[stacks->of_blocks.items[i]].forks;
    return true;
}

bool stacks_place_blocks(const struct stacks *stacks, struct block *blocks, struct error *err)
{
    struct placing work = {stacks, blocks, parallel_job_count(stacks->of_blocks.count)};
    return parallel_run(place_range, &work, work.job_count, err);
}

void stacks_free(struct stacks *stacks)
{
    for (size_t i = 0; i < stacks->latest.count; i++)
        array_free(&stacks->latest.items[i]);
    array_free(&stacks->latest);
    array_free(&stacks->cells);
    array_free(&stacks->of_blocks);
}

void stack_batch_free(struct stack_batch *batch)
{
    array_free(&batch->steps);
    array_free(&batch->frames);
}
