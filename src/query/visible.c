#include "query/visible.h"

#include "base/parallel.h"

static bool fill_slice(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct visible *visible = context;
    const struct node *nodes = visible->tree->nodes.items;
    const uint8_t *hidden = visible->hidden;
    uint32_t *nearest = visible->nearest;
    size_t count = visible->tree->nodes.count;
    struct index_range range = parallel_job_range(count, parallel_job_count(count), index);
    uint32_t outside = NO_NODE; /* the answer for a parent before the slice, which only moves up */
    for (size_t node = range.first ? range.first : 1; node < range.end; node++) {
        uint32_t parent = nodes[node].parent;
        if (parent < range.first && outside > parent)
            for (outside = parent; outside != ROOT_NODE && hidden[nodes[outside].frame];)
                outside = nodes[outside].parent;
        uint32_t above = parent < range.first ? outside : nearest[parent];
        uint32_t mask = -(uint32_t)hidden[nodes[node].frame]; /* a branch would be mispredicted */
        nearest[node] = (above & mask) | (node & ~mask);
    }
    return true;
}

static struct visible *make_visible(const struct tree *tree, const uint32_t *heads,
                                    size_t frame_count, struct error *err)
{
    uint32_t *nearest = array_new(tree->nodes.count, sizeof *nearest);
    uint8_t *hidden = array_new(frame_count, 1);
    struct visible *visible = nearest && hidden ? malloc(sizeof *visible) : NULL;
    if (!visible) {
        error_memory(err);
        free(nearest);
        free(hidden);
        return NULL;
    }
    *visible = (struct visible){nearest, tree, hidden, 1};
    for (size_t i = 0; i < frame_count; i++)
        hidden[i] = heads[i] == NO_GROUP;
    parallel_run(fill_slice, visible, parallel_job_count(tree->nodes.count), err); /* cannot fail */
    return visible;
}

static bool fits(const struct visible *visible, const struct tree *tree, const uint32_t *heads,
                 size_t frame_count)
{
    bool same = visible && visible->tree == tree;
    for (size_t i = 0; same && i < frame_count; i++)
        same = visible->hidden[i] == (heads[i] == NO_GROUP);
    return same;
}

/* It is made under the lock, so that questions that arrive together make it once. */
struct visible *visible_acquire(struct visible_store *store, const struct tree *tree,
                                const uint32_t *heads, size_t frame_count, struct error *err)
{
    pthread_mutex_lock(&store->lock);
    if (!fits(store->latest, tree, heads, frame_count)) {
        visible_release(store->latest);
        store->latest = make_visible(tree, heads, frame_count, err);
    }
    struct visible *visible = store->latest;
    if (visible)
        visible->users++;
    pthread_mutex_unlock(&store->lock);
    return visible;
}

void visible_release(struct visible *visible)
{
    if (visible && --visible->users == 0) {
        free(visible->nearest);
        free(visible->hidden);
        free(visible);
    }
}
