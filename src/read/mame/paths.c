/* A tree of stacks whose outer frames may be learnt late. */
#include "config.h"

#include "read/mame/paths.h"

uint32_t mame_paths_add_base(struct paths *paths, uint32_t caller, struct error *err)
{
    if (paths->bases.count)
        paths->bases.items[paths->bases.count - 1].caller = caller;
    else if (!tree_init(&paths->tree, err))
        return NO_NODE;
    uint32_t node = tree_append(&paths->tree, ROOT_NODE, NO_FRAME, err);
    if (node != NO_NODE && !array_push(&paths->bases, (struct base){node, NO_PLACE})) {
        (void)error_memory(err);
        return NO_NODE;
    }
    return node;
}

static bool copy_bases(const struct paths *paths, struct tree *tree, uint32_t *moved,
                       struct error *err)
{
    uint32_t node = ROOT_NODE;
    for (size_t i = paths->bases.count; i--;) {
        struct base base = paths->bases.items[i];
        node = base.caller == NO_PLACE ? ROOT_NODE : tree_child(tree, node, base.caller, err);
        if (node == NO_NODE)
            return false;
        moved[base.node] = node;
    }
    return true;
}

static bool copy_nodes(const struct paths *paths, struct tree *tree, uint32_t *moved,
                       struct error *err)
{
    for (size_t i = 0; i < paths->tree.nodes.count; i++) {
        struct node node = paths->tree.nodes.items[i];
        if (node.frame != NO_FRAME)
            moved[i] = tree_child(tree, moved[node.parent], node.frame, err);
        if (moved[i] == NO_NODE)
            return false;
    }
    return true;
}

uint32_t *mame_paths_copy(const struct paths *paths, struct tree *tree, struct error *err)
{
    uint32_t *moved = array_new(paths->tree.nodes.count, sizeof *moved);
    if (!moved)
        (void)error_memory(err);
    else if (copy_bases(paths, tree, moved, err) && copy_nodes(paths, tree, moved, err))
        return moved;
    free(moved);
    return NULL;
}

void mame_paths_free(struct paths *paths)
{
    tree_free(&paths->tree);
    array_free(&paths->bases);
}
