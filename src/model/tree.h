/* The stacks, as a tree: a node is its parent's stack and one more frame on the inner end. Node 0
 * is the empty stack.
 *
 * While a reader builds it, a parent only has to come before its children. A finished tree is in
 * preorder, so the stacks that pass through a node are the run from it to `ends[node]`. */
#ifndef MODEL_TREE_H
#define MODEL_TREE_H

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"
#include "base/map.h"

#define ROOT_NODE 0
#define NO_NODE UINT32_MAX
#define TREE_NODE_LIMIT (UINT32_C(1) << 31)
#define TREE_DEPTH_LIMIT 1000000

struct node {
    uint32_t parent; /* the root is its own */
    uint32_t frame;  /* the root has NO_FRAME */
};

struct tree {
    ARRAY(struct node) nodes;
    uint32_t *ends;      /* one past each node's last descendant; see profile_need() */
    bool ready;          /* profile_need() has seen to it */
    bool in_order;       /* its reader vouches for the preorder and the depth */
    struct map children; /* (parent, frame) to node, for tree_child() */
};

/* Gives an empty tree its root. */
bool tree_init(struct tree *tree, struct error *err);

/* The child of `parent` that has this frame, added if it is new. NO_NODE on failure. */
uint32_t tree_child(struct tree *tree, uint32_t parent, uint32_t frame, struct error *err);

/* Adds a child without a look-up, and unknown to tree_child(): for a reader that meets each stack
 * once. If it meets them in preorder, finishing moves nothing. NO_NODE on failure. */
uint32_t tree_append(struct tree *tree, uint32_t parent, uint32_t frame, struct error *err);

/* Puts the nodes in preorder and enforces TREE_DEPTH_LIMIT. If nodes moved, `*moved` gets each old
 * node's new number, for the caller to free; otherwise NULL. */
bool tree_finish(struct tree *tree, uint32_t **moved, struct error *err);

/* Fills `ends`. The nodes must be in preorder. */
bool tree_index(struct tree *tree, struct error *err);

void tree_free(struct tree *tree);

#endif
