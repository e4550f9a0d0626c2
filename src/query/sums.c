#include "query/sums.h"

#include <assert.h>
#include <string.h>

struct adding {
    int64_t *values;
    int64_t sign;
};

static bool add_batch(void *context, const struct change *changes, size_t count, struct error *err)
{
    (void)err;
    const struct adding adding = *(const struct adding *)context;
    for (size_t i = 0; i < count; i++) {
        if (i + PREFETCH_DISTANCE < count)
            __builtin_prefetch(&adding.values[changes[i + PREFETCH_DISTANCE].node], 1);
        adding.values[changes[i].node] += adding.sign * changes[i].delta;
    }
    return true;
}

/* The changes between a tick and the term's last, whichever of them comes first. */
static struct pass pass_from(const struct term *term, int64_t tick)
{
    struct pass pass = term_pass(term);
    pass.after = tick < term->last ? tick : term->last;
    pass.last = tick < term->last ? term->last : tick;
    return pass;
}

/* Takes values as they were at a tick to the term's last. */
static bool move_values(const struct term *term, int64_t tick, int64_t *values, struct error *err)
{
    struct pass pass = pass_from(term, tick);
    struct adding adding = {values, tick <= term->last ? 1 : -1};
    return pass_run(&pass, add_batch, &adding, err);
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
    if (values && !move_values(term, term->after, values, err)) {
        free(values);
        return NULL;
    }
    return values;
}

static struct sums_key key_of(const struct term *term)
{
    const struct selection *selection = term->selection;
    size_t metric = (size_t)(term->metric - selection->profile->metrics);
    assert(metric < selection->profile->metric_count);
    return (struct sums_key){selection->side, metric, term->after, term->last};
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
    if (!move_values(term, near ? near->key.last : term->after, before, err)) {
        sums_release(sums);
        return NULL; /* NOLINT(clang-analyzer-unix.Malloc): it does not follow the count of users */
    }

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

/* How many changes it takes to get from some sums to the term's; SIZE_MAX if that cannot be done.
 */
static size_t distance(struct sums_key key, const struct term *term)
{
    struct sums_key wanted = key_of(term);
    if (key.side != wanted.side || key.metric != wanted.metric || key.after != wanted.after)
        return SIZE_MAX;
    if (key.last == wanted.last)
        return 0;
    struct pass pass = pass_from(term, key.last);
    return pass_size(&pass);
}

/* The cached sums that leave least to do, if any leave less than starting afresh. Release them. */
static struct sums *find_nearest(const struct term *term)
{
    struct sums_cache *cache = term->cache;
    struct sums *nearest = NULL;
    struct pass whole = term_pass(term);
    size_t least = pass_size(&whole);
    pthread_mutex_lock(&cache->lock);
    for (size_t i = 0; i < SUMS_KEPT; i++) {
        struct sums *sums = cache->latest[i];
        if (sums && distance(sums->key, term) < least) {
            least = distance(sums->key, term);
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
    struct sums *near = find_nearest(term);
    if (near && distance(near->key, term) == 0) {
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
