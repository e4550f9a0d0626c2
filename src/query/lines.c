/* Lines and expressions are counted alike: each is a span of the file, and a step belongs to one of
 * each, or to neither when it lies in another file. */
#include "query/inclusive.h"
#include "query/plan.h"

#define ELSEWHERE 0 /* the span of steps in other files */

struct span_sums {
    struct line_value span;
    int64_t self[TERM_LIMIT], total[TERM_LIMIT];
};

struct span_table {
    bool has_columns;
    ARRAY(struct span_sums) spans;
    struct map by_hash;
};

static uint32_t find_span(struct span_table *table, const struct position *position)
{
    if (table->has_columns && position->first_column < 0)
        return ELSEWHERE;
    int32_t fields[] = {position->line, table->has_columns ? position->first_column : NO_COLUMN,
                        table->has_columns ? position->end_column : NO_COLUMN};
    uint64_t hash = hash_bytes(fields, sizeof fields);
    uint32_t index = map_get(&table->by_hash, hash);
    if (index != MAP_NONE)
        return index;
    struct span_sums fresh = {.span = {fields[0], fields[1], fields[2], 0, 0}};
    return map_put(&table->by_hash, hash, table->spans.count) && array_push(&table->spans, fresh)
               ? table->spans.count - 1
               : MAP_NONE;
}

static bool classify_steps(const struct selection *selection, const char *file,
                           struct span_table *table, uint32_t *classes)
{
    const struct profile *profile = selection->profile;
    name_id wanted = names_find(&profile->names, file);
    for (size_t i = 0; wanted && i < profile->frames.count; i++) {
        for (uint32_t step = selection->first_step[i]; step < selection->first_step[i + 1];
             step++) {
            const struct position *position =
                frame_position(profile, &profile->frames.items[i], selection->steps[step].place);
            if (position && position->file == wanted &&
                (classes[step] = find_span(table, position)) == MAP_NONE)
                return false;
        }
    }
    return true;
}

static bool count_spans(const struct plan *plan, size_t index, const struct sums *sums,
                        struct span_table *table, struct error *err)
{
    const struct term *term = &plan->terms[index];
    const struct selection *selection = term->selection;
    int64_t *self = NULL;
    uint32_t *of_step =
        array_new(selection->first_step[selection->profile->frames.count], sizeof *of_step);
    bool ok = (of_step && classify_steps(selection, plan->query.file, table, of_step) &&
               (self = array_new(2 * table->spans.count, sizeof *self))) ||
              error_memory(err);
    size_t count = table->spans.count;
    ok = ok && inclusive_add(term, sums, (struct classes){of_step, count, ELSEWHERE}, self,
                             self + count, err);
    for (size_t i = 0; ok && i < count; i++) {
        table->spans.items[i].self[index] = self[i];
        table->spans.items[i].total[index] = self[count + i];
    }
    free(of_step);
    free(self);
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

static bool list_spans(const struct plan *plan, const struct span_table *table,
                       struct line_value **list, size_t *count, struct error *err)
{
    *list = array_new(table->spans.count, sizeof **list);
    if (!*list)
        return error_memory(err);
    for (size_t i = ELSEWHERE + 1; i < table->spans.count; i++) {
        struct line_value span = table->spans.items[i].span;
        span.self = plan_value(plan, table->spans.items[i].self);
        span.total = plan_value(plan, table->spans.items[i].total);
        if (span.self || span.total)
            (*list)[(*count)++] = span;
    }
    qsort(*list, *count, sizeof **list, by_position);
    return true;
}

static bool count_file(const struct plan *plan, struct span_table *lines,
                       struct span_table *expressions, struct line_values *values,
                       struct error *err)
{
    int64_t total[TERM_LIMIT] = {0};
    if (!array_push(&lines->spans, (struct span_sums){0}) ||
        !array_push(&expressions->spans, (struct span_sums){0}))
        return error_memory(err);
    for (size_t i = 0; i < plan->term_count; i++) {
        struct sums *sums = sums_acquire(&plan->terms[i], err);
        if (!sums)
            return false;
        total[i] = sums_subtree(sums, plan->terms[i].selection, ROOT_NODE);
        bool ok =
            count_spans(plan, i, sums, lines, err) && count_spans(plan, i, sums, expressions, err);
        sums_release(sums);
        if (!ok)
            return false;
    }
    values->summary = plan_summary(plan, total);
    return list_spans(plan, lines, &values->lines, &values->line_count, err) &&
           list_spans(plan, expressions, &values->expressions, &values->expression_count, err);
}

bool query_lines(struct engine *engine, const struct query *query, struct line_values *values,
                 struct error *err)
{
    *values = (struct line_values){0};
    if (!query->file)
        return error_usage(err, "the parameter 'file' is missing");
    struct query by_place = *query;
    by_place.path.count = 0;
    by_place.by = BY_FILE; /* the cheapest grouping that has a step for each position */
    struct plan plan;
    struct span_table tables[] = {{.has_columns = false}, {.has_columns = true}};
    bool ok = plan_open(&plan, engine, &by_place, 0, err) &&
              count_file(&plan, &tables[0], &tables[1], values, err);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        array_free(&tables[i].spans);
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
