#include "query/sums.h"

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

static struct sums *new_sums(const struct term *term, struct error *err)
{
    int64_t *before = new_values(term, err);
    struct sums *sums = before ? malloc(sizeof *sums) : NULL;
    if (!sums) {
        error_memory(err);
        free(before);
        return NULL;
    }
    *sums = (struct sums){before, term->changes, term->count, 1};
    return sums;
}

/* `near` has a longer or a shorter run of the same changes, or is NULL. */
static struct sums *add_up(const struct term *term, const struct sums *near, struct error *err)
{
    struct sums *sums = new_sums(term, err);
    if (!sums)
        return NULL;
    size_t known = near ? near->count : 0;
    add_changes(sums->before, term->changes, known, term->count, 1);
    add_changes(sums->before, term->changes, term->count, known, -1);
    int64_t sum = 0, *before = sums->before;
    const int64_t *start = near ? near->before : NULL;
    for (size_t node = 0, count = term->selection->node_count; node <= count; node++) {
        int64_t value = before[node];
        before[node] = start ? sum + start[node] : sum;
        sum += value;
    }
    return sums;
}

static struct sums *keep_only(const struct term *term, const struct sums *all, struct error *err)
{
    struct sums *sums = new_sums(term, err);
    const uint8_t *kept = term->selection->kept;
    int64_t sum = 0;
    for (size_t node = 0, count = term->selection->node_count; sums && node < count; node++) {
        sum += sums_own(all, node) & -(int64_t)kept[node];
        sums->before[node + 1] = sum;
    }
    return sums;
}

static size_t distance(size_t a, size_t b)
{
    return a > b ? a - b : b - a;
}

/* The stored sums that leave least to do, if any leave less than starting afresh. */
static struct sums *find_nearest(const struct term *term)
{
    struct sums *nearest = NULL;
    size_t least = term->count;
    pthread_mutex_lock(&term->store->lock);
    for (size_t i = 0; i < SUMS_KEPT; i++) {
        struct sums *sums = term->store->latest[i];
        if (sums && sums->changes == term->changes && distance(sums->count, term->count) < least) {
            least = distance(sums->count, term->count);
            nearest = sums;
        }
    }
    if (nearest)
        nearest->users++;
    pthread_mutex_unlock(&term->store->lock);
    return nearest;
}

static void remember(struct sums_store *store, struct sums *sums)
{
    sums->users++;
    pthread_mutex_lock(&store->lock);
    size_t place = 0;
    while (place + 1 < SUMS_KEPT && store->latest[place] != sums)
        place++;
    struct sums *displaced = store->latest[place];
    memmove(store->latest + 1, store->latest, place * sizeof *store->latest);
    store->latest[0] = sums;
    pthread_mutex_unlock(&store->lock);
    sums_release(displaced);
}

static struct sums *acquire_whole(const struct term *term, struct error *err)
{
    struct sums *near = term->store ? find_nearest(term) : NULL, *sums = near;
    if (!near || near->count != term->count) {
        sums = add_up(term, near, err);
        sums_release(near);
    }
    if (sums && term->store)
        remember(term->store, sums);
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
    if (sums && --sums->users == 0) {
        free(sums->before);
        free(sums);
    }
}
