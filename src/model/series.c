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

uint32_t series_peak(const struct series *series, const uint8_t *kept)
{
    const struct change *changes = series->changes.items;
    size_t count = series->changes.count;
    struct peak_search search = {0};
    for (size_t i = 0; i < count; i++)
        peak_search_add(&search, changes, i, count, !kept || kept[changes[i].node]);
    return search.tick;
}
