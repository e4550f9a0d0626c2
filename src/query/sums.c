#include "query/sums.h"

#include <assert.h>
#include <string.h>

static void add_changes(int64_t *values, const struct change *changes, size_t first, size_t end,
                        int64_t sign)
{
    for (size_t i = first; i < end; i++) {
        if (i + PREFETCH_DISTANCE < end)
            __builtin_prefetch(&values[changes[i + PREFETCH_DISTANCE].node], 1);
        values[changes[i].node] += sign * changes[i].delta;
    }
}

static int64_t *new_values(const struct term *term, struct error *err)
{
    int64_t *values = array_new((size_t)term->selection->node_count + 1, sizeof *values);
    if (!values)
        error_memory(err);
    return values;
}

int64_t *term_values(const struct term *term, struct error *err)
{
    int64_t *values = new_values(term, err);
    if (values)
        add_changes(values, term->changes, 0, term->count, 1);
    return values;
}

static struct sums_key key_of(const struct term *term)
{
    const struct selection *selection = term->selection;
    size_t metric = (size_t)(term->metric - selection->profile->metrics);
    assert(metric < selection->profile->metric_count);
    return (struct sums_key){selection->side, metric, term->first, term->count};
}

static struct sums *new_sums(const struct term *term, struct error *err)
{
    int64_t *before = new_values(term, err);
    if (!before)
        return NULL;
    struct sums *sums = malloc(sizeof *sums);
    if (!sums) {
        free(before);
        error_memory(err);
        return NULL;
    }
    *sums = (struct sums){.before = before, .key = key_of(term), .users = 1};
    return sums;
}

/* `near` has a longer or a shorter run of the same changes, or is NULL. Only the changes in which
 * the two differ are then read. */
static struct sums *add_up(const struct term *term, const struct sums *near, struct error *err)
{
    struct sums *sums = new_sums(term, err);
    if (!sums)
        return NULL;
    int64_t *before = sums->before;
    size_t known = near ? near->key.count : 0;
    if (known < term->count)
        add_changes(before, term->changes, known, term->count, 1);
    else
        add_changes(before, term->changes, term->count, known, -1);

    /* Each node's own value gives way to the sum of those before it. */
    const int64_t *start = near ? near->before : NULL;
    size_t node_count = term->selection->node_count;
    int64_t sum = 0;
    for (size_t node = 0; node <= node_count; node++) {
        int64_t value = before[node];
        before[node] = start ? sum + start[node] : sum;
        sum += value;
    }
    return sums;
}

static struct sums *keep_only(const struct term *term, const struct sums *all, struct error *err)
{
    struct sums *sums = new_sums(term, err);
    if (!sums)
        return NULL;
    const uint8_t *kept = term->selection->kept;
    size_t node_count = term->selection->node_count;
    int64_t sum = 0;
    for (size_t node = 0; node < node_count; node++) {
        sum += sums_own(all, node) * kept[node];
        sums->before[node + 1] = sum;
    }
    return sums;
}

/* How many changes it takes to get from one to the other; SIZE_MAX if that cannot be done. */
static size_t distance(struct sums_key a, struct sums_key b)
{
    if (a.side != b.side || a.metric != b.metric || a.first != b.first)
        return SIZE_MAX;
    return a.count > b.count ? a.count - b.count : b.count - a.count;
}

/* The cached sums that leave least to do, if any leave less than starting afresh. Release them. */
static struct sums *find_nearest(struct sums_cache *cache, struct sums_key key)
{
    struct sums *nearest = NULL;
    size_t least = key.count;
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < SUMS_KEPT; i++) {
        struct sums *sums = cache->latest[i];
        if (sums && distance(sums->key, key) < least) {
            least = distance(sums->key, key);
            nearest = sums;
        }
    }
    if (nearest)
        nearest->users++;
    pthread_mutex_unlock(&cache->lock);
    return nearest;
}

/* Puts the sums first. They leave their old place, or else the last ones go. */
static void remember(struct sums_cache *cache, struct sums *sums)
{
    sums->users++;
    pthread_mutex_lock(&cache->lock);
    size_t place = 0;
    while (place + 1 < SUMS_KEPT && cache->latest[place] != sums)
        place++;
    struct sums *displaced = cache->latest[place];
    memmove(cache->latest + 1, cache->latest, place * sizeof *cache->latest);
    cache->latest[0] = sums;
    pthread_mutex_unlock(&cache->lock);
    sums_release(displaced);
}

/* Of all stacks, whatever the patterns. Only these are cached. */
static struct sums *acquire_whole(const struct term *term, struct error *err)
{
    if (!term->cache)
        return add_up(term, NULL, err);
    struct sums *near = find_nearest(term->cache, key_of(term));
    if (near && near->key.count == term->count) {
        remember(term->cache, near);
        return near;
    }
    struct sums *sums = add_up(term, near, err);
    sums_release(near);
    if (sums)
        remember(term->cache, sums);
    return sums;
}

struct sums *sums_acquire(const struct term *term, struct error *err)
{
    struct sums *all = acquire_whole(term, err);
    if (!all || !term->selection->kept)
        return all;
    struct sums *kept = keep_only(term, all, err);
    sums_release(all);
    return kept; /* NOLINT(clang-analyzer-unix.Malloc): it does not follow the count of users */
}

void sums_release(struct sums *sums)
{
    if (!sums || --sums->users > 0)
        return;
    free(sums->before);
    free(sums);
}

void sums_cache_init(struct sums_cache *cache)
{
    *cache = (struct sums_cache){0};
    pthread_mutex_init(&cache->lock, NULL);
}

void sums_cache_free(struct sums_cache *cache)
{
    for (size_t i = 0; i < SUMS_KEPT; i++)
        sums_release(cache->latest[i]);
    pthread_mutex_destroy(&cache->lock);
}
