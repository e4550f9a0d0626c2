#include "answer/over_time.h"

#include <assert.h>

#include "base/parallel.h"

struct grouping_pass {
    const struct side *side;
    size_t change_count, job_count;
    uint32_t *groups;
};

static bool group_range(void *context, size_t index, struct error *err)
{
    (void)err;
    const struct grouping_pass *pass = context;
    const struct change *changes = pass->side->series->changes.items;
    const struct drilldown *drilldown = &pass->side->drilldown;
    uint32_t *groups = pass->groups;
    struct index_range range = parallel_job_range(pass->change_count, pass->job_count, index);
    for (size_t i = range.first; i < range.end; i++) {
        drilldown_prefetch(drilldown, changes + i, range.end - i);
        groups[i] = drilldown_next_group(drilldown, changes[i].node);
    }
    return true;
}

uint32_t *over_time_groups(const struct side *side, size_t count, struct error *err)
{
    assert(count <= side->series->changes.count);
    uint32_t *groups = array_new(count, sizeof *groups);
    if (!groups) {
        error_memory(err);
        return NULL;
    }
    struct grouping_pass pass = {side, count, parallel_job_count(count), groups};
    parallel_run(group_range, &pass, pass.job_count, err); /* no job can fail */
    return groups;
}

uint32_t *over_time_no_layers(const struct group_table *table)
{
    uint32_t *layers = array_new(table->groups.count, sizeof *layers);
    if (!layers)
        return NULL;
    for (size_t i = 0; i < table->groups.count; i++)
        layers[i] = NO_LAYER;
    return layers;
}

void over_time_fill(const struct side *side, const uint32_t *group_of_change, const tick_list *axis,
                    const uint32_t *layer_of_group, size_t layer_count, int64_t *values)
{
    /* First what each layer gains since the point before, and then the running sums of that. */
    const struct change *changes = side->series->changes.items;
    size_t points = axis->count;
    size_t first = 0;
    for (size_t point = 0; point < points; point++) {
        size_t end = series_count_before(side->series, axis->items[point] + INT64_C(1));
        for (size_t i = first; i < end; i++) {
            uint32_t group = group_of_change[i];
            if (group != NO_GROUP && layer_of_group[group] != NO_LAYER)
                values[layer_of_group[group] * points + point] += changes[i].delta;
        }
        first = end;
    }
    for (size_t layer = 0; layer < layer_count; layer++)
        for (size_t point = 1; point < points; point++)
            values[layer * points + point] += values[layer * points + point - 1];
}
