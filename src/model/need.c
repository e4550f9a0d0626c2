/* profile_need(): makes the large parts of a profile ready when they are first wanted.
 *
 * For a profile from a cache that means loading them. The first question about the live bytes in a
 * cached trace loads the main tree, and which of its nodes each stack of the log is. Later
 * questions find both ready. */
#include <assert.h>

#include "model/profile.h"

static bool load(struct profile *profile, enum profile_part part, size_t index, struct error *err)
{
    const struct profile_loader *loader = &profile->loader;
    if (!loader->load)
        return true;
    return loader->load(loader->context, profile, part, index, err);
}

static bool need_tree(struct profile *profile, size_t index, struct error *err)
{
    assert(index < profile->tree_count);
    struct tree *tree = &profile->trees[index];
    if (tree->ready)
        return true;
    if (!load(profile, PART_TREE, index, err))
        return false;
    if (!tree->ends && !tree_index(tree, err))
        return false;
    tree->ready = true;
    return true;
}

/* For a part whose items refer to the nodes of a tree. A loader checks them against it. */
static bool need_part(struct profile *profile, enum profile_part part, size_t index, size_t tree,
                      bool *ready, struct error *err)
{
    if (*ready)
        return true;
    if (profile->loader.load && !need_tree(profile, tree, err))
        return false;
    if (!load(profile, part, index, err))
        return false;
    *ready = true;
    return true;
}

static bool need_blocks(struct profile *profile, struct error *err)
{
    if (!profile->log)
        return true;
    return need_part(profile, PART_BLOCKS, 0, MAIN_TREE, &profile->blocks_ready, err);
}

static bool need_series(struct profile *profile, size_t index, struct error *err)
{
    assert(index < profile->metric_count);
    struct metric *metric = &profile->metrics[index];
    if (metric->source == SOURCE_SERIES)
        return need_part(profile, PART_SERIES, index, metric->tree, &metric->series_ready, err);
    return need_blocks(profile, err);
}

bool profile_need(struct profile *profile, enum profile_part part, size_t index, struct error *err)
{
    bool ok = false;
    const struct activity *activity = error_set_activity(&activity_reading);
    pthread_mutex_lock(&profile->lock);
    switch (part) {
    case PART_TREE:
        ok = need_tree(profile, index, err);
        break;
    case PART_SERIES:
        ok = need_series(profile, index, err);
        break;
    case PART_BLOCKS:
        ok = need_blocks(profile, err);
        break;
    case PART_SPANS:
        ok = need_part(profile, PART_SPANS, 0, MAIN_TREE, &profile->spans_ready, err);
        break;
    }
    pthread_mutex_unlock(&profile->lock);
    error_set_activity(activity);
    if (!ok && profile->loader.path)
        return error_prefix(err, "%s", profile->loader.path);
    return ok;
}
