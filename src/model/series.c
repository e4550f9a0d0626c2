#include "model/series.h"

static bool is_sorted(const struct series *series)
{
    for (size_t i = 1; i < series->changes.count; i++)
        if (series->changes.items[i].tick < series->changes.items[i - 1].tick)
            return false;
    return true;
}

bool series_sort(struct series *series, size_t tick_count, struct error *err)
{
    if (is_sorted(series))
        return true;
    struct change *changes = series->changes.items;
    size_t count = series->changes.count;
    size_t *starts = array_new(tick_count + 1, sizeof *starts);
    struct change *sorted = array_new(count, sizeof *sorted);
    if (!starts || !sorted) {
        free(starts);
        free(sorted);
        return error_memory(err);
    }
    for (size_t i = 0; i < count; i++)
        starts[changes[i].tick + 1]++;
    for (size_t tick = 1; tick < tick_count; tick++)
        starts[tick] += starts[tick - 1];
    for (size_t i = 0; i < count; i++)
        sorted[starts[changes[i].tick]++] = changes[i];
    free(starts);
    free(changes);
    series->changes.items = sorted;
    series->changes.capacity = count;
    return true;
}

size_t series_count_before(const struct series *series, int64_t tick)
{
    size_t low = 0, high = series->changes.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (series->changes.items[middle].tick < tick)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double series_magnitude(const struct series *series)
{
    /* Integers add faster than doubles do, and halves of them cannot overflow. */
    uint64_t high = 0;
    uint64_t low = 0;
    for (size_t i = 0; i < series->changes.count; i++) {
        int64_t delta = series->changes.items[i].delta;
        uint64_t size = delta < 0 ? -(uint64_t)delta : (uint64_t)delta;
        high += size >> 32;
        low += size & UINT32_MAX;
    }
    return (double)high * 0x1p32 + (double)low;
}

struct peak_search peak_search_start(int64_t sum, uint32_t tick)
{
    return (struct peak_search){.sum = sum, .highest = INT64_MIN, .tick = tick, .peak = tick};
}

void peak_search_add(struct peak_search *search, const struct change *changes, size_t count)
{
    struct peak_search now = *search; /* a copy can stay in registers */
    for (size_t i = 0; i < count; i++) {
        if (now.sum > now.highest && changes[i].tick != now.tick) {
            now.highest = now.sum;
            now.peak = now.tick;
        }
        now.tick = changes[i].tick;
        now.sum += changes[i].delta;
    }
    *search = now;
}

uint32_t peak_search_result(const struct peak_search *search)
{
    return search->sum > search->highest ? search->tick : search->peak;
}
