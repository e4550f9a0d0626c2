/* Lines and expressions are counted alike: each is an extent of the file, and a step belongs to one
 * of each, or to neither when it lies in another file. */
#include "answer/lines.h"

#include "answer/inclusive.h"
#include "query/plan.h"

#define ELSEWHERE 0 /* the extent of steps in other files */

struct extent_sums {
    struct line_value extent;
    int64_t self[TERM_LIMIT], total[TERM_LIMIT];
};

struct extent_table {
    bool has_columns;
    ARRAY(struct extent_sums) extents;
    struct map by_hash;
};

/* The number of a position's extent, which is added if it is new. MAP_NONE when memory runs out. */
static uint32_t find_extent(struct extent_table *table, const struct position *position)
{
    struct line_value extent = {position->line, NO_COLUMN, NO_COLUMN, 0, 0};
    if (table->has_columns) {
        if (position->first_column < 0)
            return ELSEWHERE;
        extent.first_column = position->first_column;
        extent.end_column = position->end_column;
    }
    const int32_t fields[] = {extent.line, extent.first_column, extent.end_column};
    uint64_t hash = hash_bytes(fields, sizeof fields);
    uint32_t index = map_get(&table->by_hash, hash);
    if (index != MAP_NONE)
        return index;

    index = table->extents.count;
    if (!array_push(&table->extents, (struct extent_sums){.extent = extent}))
        return MAP_NONE;
    if (!map_put(&table->by_hash, hash, index))
        return MAP_NONE;
    return index;
}

static bool classify_steps(const struct selection *selection, const char *file,
                           struct extent_table *table, uint32_t *extent_of_step, struct error *err)
{
    const struct profile *profile = selection->profile;
    name_id wanted = names_find(&profile->names, file);
    if (!wanted)
        return true;
    for (size_t i = 0; i < profile->frames.count; i++) {
        const struct frame *frame = &profile->frames.items[i];
        for (uint32_t step = selection->first_step[i]; step < selection->first_step[i + 1];
             step++) {
            const struct position *position =
                frame_position(profile, frame, selection->steps[step].place);
            if (!position || position->file != wanted)
                continue;
            extent_of_step[step] = find_extent(table, position);
            if (extent_of_step[step] == MAP_NONE)
                return error_memory(err);
        }
    }
    return true;
}

static bool add_up_extents(const struct plan *plan, size_t term, const struct sums *sums,
                           const uint32_t *extent_of_step, struct extent_table *table,
                           struct error *err)
{
    size_t count = table->extents.count;
    int64_t *self = array_new(2 * count, sizeof *self);
    if (!self)
        return error_memory(err);
    int64_t *totals = self + count;
    struct classes classes = {extent_of_step, count, ELSEWHERE};
    bool ok = inclusive_add(&plan->terms[term], sums, classes, self, totals, err);
    for (size_t i = 0; i < count; i++) {
        table->extents.items[i].self[term] = self[i];
        table->extents.items[i].total[term] = totals[i];
    }
    free(self);
    return ok;
}

static bool count_extents(const struct plan *plan, size_t term, const struct sums *sums,
                          struct extent_table *table, struct error *err)
{
    const struct selection *selection = plan->terms[term].selection;
    size_t step_count = selection->first_step[selection->profile->frames.count];
    uint32_t *extent_of_step = array_new(step_count, sizeof *extent_of_step);
    if (!extent_of_step)
        return error_memory(err);
    bool ok = classify_steps(selection, plan->query.file, table, extent_of_step, err);
    if (ok)
        ok = add_up_extents(plan, term, sums, extent_of_step, table, err);
    free(extent_of_step);
    return ok;
}

static int by_position(const void *left, const void *right)
{
    const struct line_value *a = left, *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->first_column != b->first_column)
        return a->first_column < b->first_column ? -1 : 1;
    return (a->end_column > b->end_column) - (a->end_column < b->end_column);
}

static bool list_extents(const struct plan *plan, const struct extent_table *table,
                         struct line_value **list, size_t *count, struct error *err)
{
    *list = array_new(table->extents.count, sizeof **list);
    if (!*list)
        return error_memory(err);
    for (size_t i = ELSEWHERE + 1; i < table->extents.count; i++) {
        struct line_value extent = table->extents.items[i].extent;
        extent.self = plan_value(plan, table->extents.items[i].self);
        extent.total = plan_value(plan, table->extents.items[i].total);
        if (extent.self || extent.total)
            (*list)[(*count)++] = extent;
    }
    qsort(*list, *count, sizeof **list, by_position);
    return true;
}

static bool count_file(const struct plan *plan, struct extent_table *lines,
                       struct extent_table *expressions, struct line_values *values,
                       struct error *err)
{
    int64_t total[TERM_LIMIT] = {0};
    if (!array_push(&lines->extents, (struct extent_sums){0}) ||
        !array_push(&expressions->extents, (struct extent_sums){0}))
        return error_memory(err);
    for (size_t i = 0; i < plan->term_count; i++) {
        struct sums *sums = sums_acquire(&plan->terms[i], err);
        if (!sums)
            return false;
        total[i] = sums_subtree(sums, plan->terms[i].selection, ROOT_NODE);
        bool ok = count_extents(plan, i, sums, lines, err) &&
                  count_extents(plan, i, sums, expressions, err);
        sums_release(sums);
        if (!ok)
            return false;
    }
    values->summary = plan_summary(plan, total);
    return list_extents(plan, lines, &values->lines, &values->line_count, err) &&
           list_extents(plan, expressions, &values->expressions, &values->expression_count, err);
}

bool query_lines(struct engine *engine, const struct query *query, struct line_values *values,
                 struct error *err)
{
    *values = (struct line_values){0};
    if (!query->file)
        return error_usage(err, "the parameter 'file' is missing");
    struct plan plan;
    struct extent_table tables[] = {{.has_columns = false}, {.has_columns = true}};
    /* By file is the cheapest grouping that has a step for each position. */
    bool ok = plan_open_without_path(&plan, engine, query, BY_FILE, err) &&
              count_file(&plan, &tables[0], &tables[1], values, err);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        array_free(&tables[i].extents);
        map_free(&tables[i].by_hash);
    }
    plan_close(&plan);
    if (!ok)
        line_values_free(values);
    return ok;
}

void line_values_free(struct line_values *values)
{
    free(values->lines);
    free(values->expressions);
    *values = (struct line_values){0};
}
