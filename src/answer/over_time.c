#include "answer/over_time.h"

#include <assert.h>

struct gathering {
    const instant_list *axis;
    gain_list *gains;
    size_t point;   /* that the changes have reached */
    size_t first;   /* of its gains */
    size_t *places; /* for each group: one past its latest gain */
};

/* The changes have their groups in place of their nodes. */
static bool gather(void *context, const struct change *changes, size_t count, struct error *err)
{
    struct gathering *gathering = context;
    gain_list *gains = gathering->gains;
    if (!array_reserve(gains, count))
        return error_memory(err);
    const struct instant *points = gathering->axis->items;
    int64_t last_tick = points[gathering->point].tick;
    for (size_t i = 0; i < count; i++) {
        const struct change change = changes[i];
        while (change.tick > last_tick) {
            gathering->point++;
            assert(gathering->point < gathering->axis->count);
            gathering->first = gains->count;
            last_tick = points[gathering->point].tick;
        }
        size_t *place = &gathering->places[change.node];
        if (*place <= gathering->first) {
            gains->items[gains->count++] = (struct gain){gathering->point, change.node, 0};
            *place = gains->count;
        }
        gains->items[*place - 1].amount += change.delta;
    }
    return true;
}

bool over_time_gains(const struct plan *plan, size_t side_index, const instant_list *axis,
                     gain_list *gains, struct error *err)
{
    if (axis->count == 0)
        return true;
    const struct side *side = &plan->sides[side_index];
    struct pass pass = plan_side_pass(side);
    pass.last = axis->items[axis->count - 1].tick;
    pass.borders = axis;
    pass.sift = drilldown_sift_to_groups;
    pass.sift_context = &side->drilldown;

    struct gathering gathering = {.axis = axis, .gains = gains};
    gathering.places = array_new(plan->table->groups.count, sizeof *gathering.places);
    if (!gathering.places)
        return error_memory(err);
    bool ok = pass_run(&pass, gather, &gathering, err);
    free(gathering.places);
    return ok;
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

void over_time_fill(const gain_list *gains, size_t points, const uint32_t *layer_of_group,
                    size_t layer_count, int64_t *values)
{
    /* First what each layer gains since the point before, and then the running sums of that. */
    for (size_t i = 0; i < gains->count; i++) {
        const struct gain *gain = &gains->items[i];
        uint32_t layer = layer_of_group[gain->group];
        if (layer != NO_LAYER)
            values[layer * points + gain->point] += gain->amount;
    }
    for (size_t layer = 0; layer < layer_count; layer++)
        for (size_t point = 1; point < points; point++)
            values[layer * points + point] += values[layer * points + point - 1];
}
