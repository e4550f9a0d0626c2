/* One profile as a query sees it: which stacks pass the filters, what is left of their frames, and
 * which row each falls into. For src/query/ alone.
 *
 * What is left of a frame is a run of steps, innermost first: none if it is hidden, several if code
 * was inlined. A stack is the steps of its node's frame, then those of its parent's, and so on. */
#ifndef QUERY_SELECTION_H
#define QUERY_SELECTION_H

#include "query/visible.h"

struct step {
    uint32_t group;
    uint32_t place; /* in its frame */
};

struct step_run {
    uint32_t first, end;
};

/* The groups of a query's path. */
struct path {
    ARRAY(uint32_t) groups;
    uint32_t
        *first_index; /* when folding: for each group, 1 plus where the path first has it, or 0 */
};

struct selection {
    struct profile *profile;
    const struct query *query;
    const struct path *path;
    const struct node *nodes;
    const uint32_t *ends;
    uint32_t node_count;

    struct step *steps;
    uint32_t *first_step;    /* for each frame, and one more */
    uint32_t *heads;         /* for each frame, its first step's group, or NO_GROUP */
    uint8_t *kept;           /* for each node, whether it passes the patterns; NULL if all do */
    const uint32_t *visible; /* see selection_visible(); NULL if every frame has steps */
    struct visible *shared;  /* what that belongs to */
    uint32_t *inverted; /* from the outermost frame: for each node, its row; see selection_row() */
};

/* The query and the path must outlive the selection. */
bool selection_open(struct selection *selection, struct engine *engine, size_t side, unsigned tree,
                    const struct query *query, const struct path *path, struct error *err);
void selection_close(struct selection *selection);

static inline struct step_run selection_steps(const struct selection *selection, uint32_t node)
{
    uint32_t frame = selection->nodes[node].frame;
    return node == ROOT_NODE
               ? (struct step_run){0, 0}
               : (struct step_run){selection->first_step[frame], selection->first_step[frame + 1]};
}

/* The node itself if it has steps, or else its nearest ancestor that has, or the root. */
static inline uint32_t selection_visible(const struct selection *selection, uint32_t node)
{
    return selection->visible ? selection->visible[node] : node;
}

/* Whether folding drops this group from a stack that has matched so many groups of the path. */
static inline bool path_folds(const struct path *path, uint32_t group, size_t matched)
{
    return path->first_index && path->first_index[group] - 1 < matched;
}

/* ---- rows.c ---- */

#define ROW_ENDS_STACK (UINT32_C(1) << 30)

/* Must come before selection_row(). */
bool selection_prepare_rows(struct selection *selection, struct error *err);

uint32_t selection_follow_path(const struct selection *selection, uint32_t node);

/* The group that follows the path in this node's stack: GROUP_END if none does, and NO_GROUP if
 * the stack is not selected. */
static inline uint32_t selection_row(const struct selection *selection, uint32_t node)
{
    if (selection->kept && !selection->kept[node])
        return NO_GROUP;
    if (selection->inverted) {
        uint32_t row = selection->inverted[node];
        return row == NO_GROUP ? row : row & ~ROW_ENDS_STACK;
    }
    node = selection_visible(selection, node);
    uint32_t head = node == ROOT_NODE ? GROUP_END : selection->heads[selection->nodes[node].frame];
    if (!selection->path->groups.count)
        return head;
    return head == selection->path->groups.items[0] ? selection_follow_path(selection, node)
                                                    : NO_GROUP;
}

/* How far ahead a pass over changes asks for their nodes, which in a trace are all over the tree.
 */
#define PREFETCH_DISTANCE 48

/* Fetches what selection_row() will read for one of the `count` changes that are ahead. As a
 * function of its own, gcc would find it to have no effect, and drop it. */
__attribute__((always_inline)) static inline void
selection_prefetch_rows(const struct selection *selection, const struct change *ahead, size_t count)
{
    if (count <= PREFETCH_DISTANCE)
        return;
    uint32_t far = ahead[PREFETCH_DISTANCE].node, near = ahead[PREFETCH_DISTANCE / 2].node;
    if (selection->kept)
        __builtin_prefetch(&selection->kept[far]);
    if (selection->inverted) {
        __builtin_prefetch(&selection->inverted[far]);
    } else if (selection->visible) {
        __builtin_prefetch(&selection->visible[far]);
        __builtin_prefetch(&selection->nodes[selection->visible[near]]);
    } else {
        __builtin_prefetch(&selection->nodes[far]);
    }
}

#endif
