/* A new stack mostly shares its outer frames with a known one, and then has many of its own. So its
 * new frames are stored side by side, as a chain of cells, and following a chain reads memory in
 * order. After the stacks (main, a, b), (main, a, c, d) and (main, e), outermost frame first:
 *
 *     cell         0       1      2     3    4        5     6    7        8
 *     frame        empty   main   a     b    header   c     d    header   e
 *     continues    yes     yes    yes   no            yes   no            no
 *     first_fork           8      5
 *
 * A cell's first child may simply be the next cell. Any other child starts a chain that forks from
 * it. One cell can have thousands of forks, so they form a search tree: `first_fork` is its root,
 * and the header before each chain has the two links below that chain. The bits of the frame's
 * number, lowest first, say which link to take. */
#include "read/memtrace/stacks.h"

#include <assert.h>

#define EMPTY_STACK 0
#define NO_FORK 0

static uint32_t header_of(uint32_t chain)
{
    return chain - 1;
}

/* ---- Finding and adding stacks ---- */

/* The link to the fork that starts with this frame, or the empty link where that belongs. */
static uint32_t *find_fork(union cell *cells, uint32_t parent, uint32_t frame)
{
    uint32_t *link = &cells[parent].first_fork;
    uint32_t bits = frame;
    while (*link != NO_FORK && cells[*link].frame != frame) {
        link = &cells[header_of(*link)].more_forks[bits & 1];
        bits >>= 1;
    }
    return link;
}

static uint32_t append_cell(struct stacks *stacks, union cell cell)
{
    assert(stacks->cells.count < stacks->cells.capacity);
    stacks->cells.items[stacks->cells.count] = cell;
    return stacks->cells.count++;
}

/* The child that has this frame, which is added if it is new. */
static uint32_t find_child(struct stacks *stacks, uint32_t parent, uint32_t frame)
{
    union cell *cells = stacks->cells.items;
    __builtin_prefetch(&cells[cells[parent].first_fork]); /* the next backtrace may fork here */
    if (cells[parent].continues && cells[parent + 1].frame == frame)
        return parent + 1;

    bool parent_is_last = parent + 1 == stacks->cells.count;
    if (parent_is_last) {
        cells[parent].continues = true;
        return append_cell(stacks, (union cell){.frame = frame});
    }

    /* Each step of a search is a branch that cannot be predicted. */
    uint64_t hash = hash_number((uint64_t)parent << 32 | frame);
    struct recent_fork *recent = &stacks->recent[hash % RECENT_FORKS];
    if (recent->parent == parent && recent->chain != NO_FORK && cells[recent->chain].frame == frame)
        return recent->chain;

    uint32_t *link = find_fork(cells, parent, frame);
    if (*link == NO_FORK) {
        append_cell(stacks, (union cell){.more_forks = {NO_FORK, NO_FORK}});
        *link = append_cell(stacks, (union cell){.frame = frame});
    }
    *recent = (struct recent_fork){parent, *link};
    return *link;
}

/* False when memory runs out. */
static bool take_step(struct stacks *stacks, struct stack_step step, const uint32_t *frames,
                      uint32_t *innermost)
{
    while (stacks->latest.count <= step.domain)
        if (!array_push(&stacks->latest, (stack_list){0}))
            return false;
    stack_list *latest = &stacks->latest.items[step.domain];
    assert(step.kept <= latest->count);
    latest->count = step.kept;
    if (!array_reserve(latest, step.added))
        return false;
    /* Only the first new frame can fork, and so need a header. The others continue its chain. */
    if (!array_reserve(&stacks->cells, step.added + 1))
        return false;

    uint32_t stack = step.kept ? latest->items[step.kept - 1] : EMPTY_STACK;
    for (size_t i = 0; i < step.added; i++) {
        if (frames[i] != NO_FRAME)
            stack = find_child(stacks, stack, frames[i]);
        latest->items[step.kept + i] = stack;
    }
    latest->count += step.added;
    *innermost = stack;
    return true;
}

/* Each step has its innermost cell in place of its number. False when memory runs out. */
static bool number_stacks(struct stacks *stacks, struct event_batch *batch)
{
    size_t new_cells = stacks->cells.count - stacks->numbers.count;
    if (!array_reserve(&stacks->numbers, new_cells))
        return false;
    memset(stacks->numbers.items + stacks->numbers.count, 0, new_cells * sizeof(uint32_t));
    stacks->numbers.count += new_cells;

    for (size_t i = 0; i < batch->steps.count; i++) {
        uint32_t *number = &stacks->numbers.items[batch->steps.items[i].stack];
        if (*number == 0)
            *number = ++stacks->numbered;
        batch->steps.items[i].stack = *number - 1;
    }
    return true;
}

bool stacks_add(struct stacks *stacks, struct event_batch *batch, struct error *err)
{
    if (stacks->cells.count == 0 && !array_push(&stacks->cells, (union cell){0}))
        return error_memory(err);
    size_t used = 0;
    for (size_t i = 0; i < batch->steps.count; i++) {
        struct stack_step step = batch->steps.items[i];
        if (stacks->cells.count + step.added >= TREE_NODE_LIMIT)
            return error_set(err, "the stacks are past the limit of 2^31 stack nodes");
        const uint32_t *frames = step.added ? &batch->frames.items[used] : NULL;
        if (!take_step(stacks, step, frames, &batch->steps.items[i].stack))
            return error_memory(err);
        used += step.added;
    }
    assert(used <= batch->frames.count);
    if (!number_stacks(stacks, batch))
        return error_memory(err);
    return true;
}

/* ---- Making the tree ---- */

/* A chain that is not yet in the tree. */
struct fork {
    uint32_t chain; /* its first cell */
    uint32_t parent_node;
};

struct filling {
    const union cell *cells;
    const uint32_t *numbers;
    struct tree *tree;
    uint32_t *node_of_stack;
    ARRAY(struct fork) waiting; /* taking the latest first gives preorder */
};

/* Each of these that returns a bool is false when memory runs out. */
static bool postpone(struct filling *filling, uint32_t chain, uint32_t parent_node)
{
    if (chain == NO_FORK)
        return true;
    __builtin_prefetch(&filling->cells[chain]);
    __builtin_prefetch(&filling->numbers[chain]);
    return array_push(&filling->waiting, (struct fork){chain, parent_node});
}

static uint32_t append_node(struct tree *tree, uint32_t parent, uint32_t frame)
{
    assert(tree->nodes.count < tree->nodes.capacity);
    tree->nodes.items[tree->nodes.count] = (struct node){parent, frame};
    return tree->nodes.count++;
}

/* The chain's first cell has its node already. This gives the others theirs. */
static bool add_chain(struct filling *filling, uint32_t chain, uint32_t node)
{
    for (uint32_t index = chain;; index++) {
        const union cell *cell = &filling->cells[index];
        if (!postpone(filling, cell->first_fork, node))
            return false;
        if (filling->numbers[index])
            filling->node_of_stack[filling->numbers[index] - 1] = node;
        if (!cell->continues)
            return true;
        node = append_node(filling->tree, node, cell[1].frame);
    }
}

static bool add_all_chains(struct filling *filling)
{
    if (!add_chain(filling, EMPTY_STACK, ROOT_NODE))
        return false;
    while (filling->waiting.count > 0) {
        struct fork fork = filling->waiting.items[--filling->waiting.count];
        const union cell *header = &filling->cells[header_of(fork.chain)];
        if (!postpone(filling, header->more_forks[0], fork.parent_node))
            return false;
        if (!postpone(filling, header->more_forks[1], fork.parent_node))
            return false;
        uint32_t node =
            append_node(filling->tree, fork.parent_node, filling->cells[fork.chain].frame);
        if (!add_chain(filling, fork.chain, node))
            return false;
    }
    return true;
}

bool stacks_fill_tree(const struct stacks *stacks, struct tree *tree, uint32_t *node_of_stack,
                      struct error *err)
{
    assert(stacks->cells.count > 0);
    assert(tree->nodes.count == 1);
    if (!array_reserve(&tree->nodes, stacks->cells.count))
        return error_memory(err);
    struct filling filling = {
        .cells = stacks->cells.items,
        .numbers = stacks->numbers.items,
        .tree = tree,
        .node_of_stack = node_of_stack,
    };
    bool ok = add_all_chains(&filling);
    array_free(&filling.waiting);
    if (!ok)
        return error_memory(err);
    tree->in_order = true;
    return true;
}

void stacks_free(struct stacks *stacks)
{
    for (size_t i = 0; i < stacks->latest.count; i++)
        array_free(&stacks->latest.items[i]);
    array_free(&stacks->latest);
    array_free(&stacks->cells);
    array_free(&stacks->numbers);
}
