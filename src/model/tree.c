#include "model/tree.h"

#include <assert.h>

#include "model/frame.h"

bool tree_init(struct tree *tree, struct error *err)
{
    if (!array_push(&tree->nodes, (struct node){ROOT_NODE, NO_FRAME}))
        return error_memory(err);
    return true;
}

uint32_t tree_append(struct tree *tree, uint32_t parent, uint32_t frame, struct error *err)
{
    if (tree->nodes.count >= TREE_NODE_LIMIT)
        error_set(err, "the stacks are past the limit of 2^31 stack nodes");
    else if (!array_push(&tree->nodes, (struct node){parent, frame}))
        error_memory(err);
    else
        return tree->nodes.count - 1;
    return NO_NODE;
}

uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t frame, struct error *err)
{
    uint64_t key = (uint64_t)parent << 32 | frame;
    uint32_t node = map_get(&tree->children, key);
    if (node != MAP_NONE)
        return node;
    node = tree_append(tree, parent, frame, err);
    if (node != NO_NODE && !map_put(&tree->children, key, node)) {
        error_memory(err);
        return NO_NODE;
    }
    return node;
}

static bool too_deep(struct error *err)
{
    return error_set(err, "a stack is past the limit of 1,000,000 frames in a stack");
}

/* In preorder, each node's parent is on the path to the node before it. Checks that, and as far as
 * it holds, the depth. */
static bool check_order(const struct tree *tree, bool *in_preorder, struct error *err)
{
    const struct node *nodes = tree->nodes.items;
    size_t depth = 0;
    *in_preorder = false;
    for (uint32_t node = 1; node < tree->nodes.count; node++) {
        uint32_t above = node - 1;
        for (; above > nodes[node].parent; above = nodes[above].parent)
            depth--;
        if (above != nodes[node].parent)
            return true;
        if (++depth > TREE_DEPTH_LIMIT)
            return too_deep(err);
    }
    *in_preorder = true;
    return true;
}

/* For each node, how many nodes lie below it. */
static uint32_t *count_descendants(const struct tree *tree)
{
    uint32_t *counts = array_new(tree->nodes.count, sizeof *counts);
    for (size_t node = tree->nodes.count - 1; counts && node > 0; node--)
        counts[tree->nodes.items[node].parent] += counts[node] + 1;
    return counts;
}

static bool sort_nodes(struct tree *tree, uint32_t *moved)
{
    size_t count = tree->nodes.count;
    /* Once a node is placed, its count gives way to the place of its next child. */
    uint32_t *next = count_descendants(tree);
    struct node *sorted = array_new(count, sizeof *sorted);
    if (!next || !sorted) {
        free(next);
        free(sorted);
        return false;
    }
    sorted[ROOT_NODE] = tree->nodes.items[ROOT_NODE];
    next[ROOT_NODE] = 1;
    for (size_t old = 1; old < count; old++) {
        struct node node = tree->nodes.items[old];
        moved[old] = next[node.parent];
        next[node.parent] += next[old] + 1;
        next[old] = moved[old] + 1;
        sorted[moved[old]] = (struct node){moved[node.parent], node.frame};
    }
    free(next);
    free(tree->nodes.items);
    tree->nodes.items = sorted;
    tree->nodes.capacity = count;
    return true;
}

bool tree_finish(struct tree *tree, uint32_t **moved, struct error *err)
{
    bool in_preorder = tree->in_order;
    *moved = NULL;
    map_free(&tree->children);
    if (!in_preorder && !check_order(tree, &in_preorder, err))
        return false;
    if (in_preorder)
        return true;

    uint32_t *new_numbers = array_new(tree->nodes.count, sizeof *new_numbers);
    if (!new_numbers || !sort_nodes(tree, new_numbers)) {
        free(new_numbers);
        return error_memory(err);
    }
    /* The first check stopped early, and so has not seen every depth. */
    if (!check_order(tree, &in_preorder, err)) {
        free(new_numbers);
        return false;
    }
    assert(in_preorder);
    *moved = new_numbers;
    return true;
}

bool tree_index(struct tree *tree, struct error *err)
{
    const struct node *nodes = tree->nodes.items;
    uint32_t count = tree->nodes.count;
    uint32_t *ends = array_new(count, sizeof *ends);
    if (!ends)
        return error_memory(err);
    /* Backwards, so a node's last child is met first, and sets its end. */
    for (uint32_t node = count; node-- > 0;) {
        uint32_t end = ends[node] > node ? ends[node] : node + 1;
        uint32_t *above = &ends[nodes[node].parent];
        ends[node] = end;
        *above = *above > end ? *above : end;
    }
    free(tree->ends);
    tree->ends = ends;
    return true;
}

void tree_free(struct tree *tree)
{
    free(tree->nodes.items);
    free(tree->ends);
    map_free(&tree->children);
    *tree = (struct tree){0};
}
