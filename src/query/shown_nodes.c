#include "query/shown_nodes.h"

#include <assert.h>
#include <string.h>

#include "base/parallel.h"

struct pass {
    const struct tree *tree;
    const uint8_t *hidden;
    uint32_t *nearest;
    size_t job_count;
};

static uint32_t climb_to_shown(const struct node *nodes, const uint8_t *hidden, uint32_t node)
{
    while (node != ROOT_NODE && hidden[nodes[node].frame])
        node = nodes[node].parent;
    return node;
}

/* A hidden node takes its parent's answer. If the parent belongs to another job, that answer may
 * not be there yet, so this job climbs for it. Such parents are ancestors of the job's first node,
 * and come ever higher up, so one climb serves until a parent lies above its result. */
static bool fill_range(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct pass *pass = context;
    const struct node *nodes = pass->tree->nodes.items;
    const uint8_t *hidden = pass->hidden;
    uint32_t *nearest = pass->nearest;
    struct index_range range = parallel_job_range(pass->tree->nodes.count, pass->job_count, index);
    if (range.first == ROOT_NODE)
        range.first++;

    uint32_t climbed = NO_NODE;
    for (size_t node = range.first; node < range.end; node++) {
        uint32_t parent = nodes[node].parent;
        bool is_outside = parent < range.first;
        if (is_outside && parent < climbed)
            climbed = climb_to_shown(nodes, hidden, parent);
        uint32_t above = is_outside ? climbed : nearest[parent];
        uint32_t if_hidden = -(uint32_t)hidden[nodes[node].frame]; /* a branch would mispredict */
        nearest[node] = (above & if_hidden) | (node & ~if_hidden);
    }
    return true;
}

static struct shown_nodes *find_shown(const struct tree *tree, struct hiding hiding,
                                      struct error *err)
{
    struct shown_nodes *shown = malloc(sizeof *shown + hiding.frame_count);
    uint32_t *nearest = array_new(tree->nodes.count, sizeof *nearest);
    if (!shown || !nearest) {
        free(shown);
        free(nearest);
        error_memory(err);
        return NULL;
    }
    hiding.hidden = memcpy(shown + 1, hiding.hidden, hiding.frame_count);
    *shown = (struct shown_nodes){.nearest = nearest, .hiding = hiding, .users = 1};

    struct pass pass = {tree, hiding.hidden, nearest, parallel_job_count(tree->nodes.count)};
    parallel_run(fill_range, &pass, pass.job_count, err); /* no job can fail */
    return shown;
}

static bool is_same_hiding(const struct hiding *a, const struct hiding *b)
{
    if (a->side != b->side || a->tree != b->tree)
        return false;
    assert(a->frame_count == b->frame_count);
    return memcmp(a->hidden, b->hidden, a->frame_count) == 0;
}

/* It is made under the lock, so that questions that arrive together make it once. */
struct shown_nodes *shown_nodes_acquire(struct shown_nodes_cache *cache, const struct tree *tree,
                                        struct hiding hiding, struct error *err)
{
    pthread_mutex_lock(&cache->lock);
    if (!cache->latest || !is_same_hiding(&cache->latest->hiding, &hiding)) {
        shown_nodes_release(cache->latest);
        cache->latest = find_shown(tree, hiding, err);
    }
    struct shown_nodes *shown = cache->latest;
    if (shown)
        shown->users++;
    pthread_mutex_unlock(&cache->lock);
    return shown;
}

void shown_nodes_release(struct shown_nodes *shown)
{
    if (!shown || --shown->users > 0)
        return;
    free(shown->nearest);
    free(shown);
}

void shown_nodes_cache_init(struct shown_nodes_cache *cache)
{
    cache->latest = NULL;
    pthread_mutex_init(&cache->lock, NULL);
}

void shown_nodes_cache_free(struct shown_nodes_cache *cache)
{
    shown_nodes_release(cache->latest);
    pthread_mutex_destroy(&cache->lock);
}
