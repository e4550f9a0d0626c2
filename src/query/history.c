#include "query/history.h"

#include "base/parallel.h"

struct sorting {
    const struct selection *selection;
    const struct change *changes;
    size_t count, job_count;
    uint32_t *rows;
};

static bool sort_slice(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct sorting work = *(const struct sorting *)context;
    const struct selection selection = *work.selection;
    struct index_range range = parallel_job_range(work.count, work.job_count, index);
    for (size_t i = range.first; i < range.end; i++) {
        selection_prefetch_rows(&selection, work.changes + i, range.end - i);
        work.rows[i] = selection_row(&selection, work.changes[i].node);
    }
    return true;
}

uint32_t *history_rows(const struct selection *selection, const struct change *changes,
                       size_t count, struct error *err)
{
    struct sorting work = {selection, changes, count, parallel_job_count(count),
                           array_new(count, sizeof *work.rows)};
    if (work.rows ? parallel_run(sort_slice, &work, work.job_count, err) : error_memory(err))
        return work.rows;
    free(work.rows);
    return NULL;
}

void history_fill(const struct plan *plan, const uint32_t *rows, const tick_list *axis,
                  const uint32_t *layer_of_group, size_t layer_count, int64_t *values)
{
    const struct series *series = plan->sides[0].series;
    const struct change *changes = series->changes.items;
    size_t points = axis->count;
    for (size_t point = 0, i = 0; point < points; point++) {
        size_t end = series_count_before(series, axis->items[point] + INT64_C(1));
        for (; i < end; i++)
            if (rows[i] != NO_GROUP && layer_of_group[rows[i]] != NO_GROUP)
                values[layer_of_group[rows[i]] * points + point] += changes[i].delta;
    }
    for (size_t layer = 0; layer < layer_count; layer++)
        for (size_t point = 1; point < points; point++)
            values[layer * points + point] += values[layer * points + point - 1];
}
