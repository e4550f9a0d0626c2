/* One tree of a profile as a query's filters leave it: which stacks are kept, and what is left of
 * their frames.
 *
 * What is left of a frame is a run of steps, innermost first: none if it is hidden, and several if
 * code was inlined. A stack is the steps of its node's frame, then those of its parent's, and so
 * on. Take these frames, by function and with `--hide map`:
 *
 *     frame   places                steps
 *     0       main                  main
 *     1       map                   (none)
 *     2       add, inlined into f   add, f
 *
 * `steps` is then main, add, f, and `first_step` is 0, 1, 1, 3. The stack of frames 2, 1, 0 reads
 * add, f, main. Hiding never drops a stack; only --focus and --ignore do. */
#ifndef QUERY_SELECTION_H
#define QUERY_SELECTION_H

#include "lang/library.h"
#include "query/groups.h"
#include "query/shown_nodes.h"

struct step {
    uint32_t group;
    uint32_t place; /* in its frame */
};

/* Indexes into selection.steps. */
struct step_run {
    uint32_t first, end;
};

struct selection {
    /* engine_select() sets these. */
    struct profile *profile;
    size_t side;
    unsigned tree;
    const struct query *query; /* must outlive the selection */
    const struct user_code *user_code;

    /* Those of the tree. */
    const struct node *nodes;
    const uint32_t *ends;
    uint32_t node_count;

    struct step *steps;
    uint32_t *first_step;      /* for each frame, and one more */
    uint32_t *innermost_group; /* for each frame: its first step's, or NO_GROUP if it is hidden */
    uint8_t *kept;             /* for each node: 1 if it passes the patterns; NULL if all do */

    struct shown_nodes *shown;     /* NULL if no frame is hidden */
    const uint32_t *nearest_shown; /* its array, which inner loops reach sooner here */
};

/* Works out all but the first five fields. */
bool selection_fill(struct selection *selection, const uint32_t *group_of_place,
                    struct shown_nodes_cache *cache, struct error *err);
void selection_close(struct selection *selection);

/* Sets to 1 the flag of each place that the query hides. It needs only the first five fields, and
 * no tree. */
bool selection_mark_hidden(const struct selection *selection, uint8_t *hidden, struct error *err);

static inline bool selection_keeps(const struct selection *selection, uint32_t node)
{
    return !selection->kept || selection->kept[node];
}

/* A change_sifter, whose context is a selection. It drops the changes of stacks that are not kept.
 */
size_t selection_sift(const void *context, struct change *changes, size_t count);

/* The steps of a node's own frame. */
static inline struct step_run selection_steps(const struct selection *selection, uint32_t node)
{
    if (node == ROOT_NODE)
        return (struct step_run){0, 0};
    uint32_t frame = selection->nodes[node].frame;
    return (struct step_run){selection->first_step[frame], selection->first_step[frame + 1]};
}

/* The node itself if it has steps, or else its nearest ancestor that has, or the root. */
static inline uint32_t selection_nearest_shown(const struct selection *selection, uint32_t node)
{
    return selection->nearest_shown ? selection->nearest_shown[node] : node;
}

/* The group of a stack's innermost step; GROUP_END if all its frames are hidden. */
static inline uint32_t selection_innermost_group(const struct selection *selection, uint32_t node)
{
    uint32_t shown = selection_nearest_shown(selection, node);
    if (shown == ROOT_NODE)
        return GROUP_END;
    return selection->innermost_group[selection->nodes[shown].frame];
}

/* The nearest ancestor that has steps, or the root. */
static inline uint32_t selection_shown_caller(const struct selection *selection, uint32_t node)
{
    return selection_nearest_shown(selection, selection->nodes[node].parent);
}

#endif
