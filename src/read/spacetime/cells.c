/* Compares one snapshot's cells with those of the one before. */
#include "read/spacetime/cells.h"

/* Longer runs take fewer comparisons, and more decoding when one of their cells changes. */
#define RUN_CELLS 24

#define NO_ANNOTATION INT64_MAX /* the end of a list, which sorts last */

struct cell {
    int64_t annotation;
    int64_t values[2];
};

struct comparison {
    enum cell_layout layout;
    struct marshal old, *new;
    uint64_t cells_left; /* in the new list; a chain does not say */
    struct cell_list *list;
    struct series *series; /* one for each value of a cell */
    size_t tick;
};

static size_t value_count(enum cell_layout layout)
{
    return layout == CELLS_LIVE ? 2 : 1;
}

HOT bool decode_cell(struct marshal *m, enum cell_layout layout, struct cell *cell,
                     struct error *err)
{
    *cell = (struct cell){.annotation = NO_ANNOTATION};
    bool present = true;
    if (layout == CELLS_ALLOCATED && !marshal_optional(m, 3, &present, "an allocation count", err))
        return false;
    if (!present)
        return true;
    if (!marshal_count(m, ANNOTATION_LIMIT, &cell->annotation, "an annotation", err))
        return false;
    if (!marshal_count(m, MARSHAL_COUNT_LIMIT, &cell->values[0], "a count", err))
        return false;
    if (layout == CELLS_ALLOCATED)
        return true;
    return marshal_count(m, MARSHAL_COUNT_LIMIT, &cell->values[1], "a count", err);
}

/* Notes that the new list went on by so many bytes and cells. */
static inline bool extend_list(struct comparison *c, struct cell_run run, struct error *err)
{
    c->cells_left -= run.cells;
    size_t count = c->list->runs.count;
    if (!count || c->list->runs.items[count - 1].cells >= RUN_CELLS || run.cells > 4 * RUN_CELLS)
        return array_push(&c->list->runs, run) || error_memory(err);
    c->list->runs.items[count - 1].size += run.size;
    c->list->runs.items[count - 1].cells += run.cells;
    return true;
}

static inline bool add_changes(struct comparison *c, int64_t annotation, const struct cell *old,
                               const struct cell *new, struct error *err)
{
    for (size_t i = 0; i < value_count(c->layout); i++)
        if (!measurements_change(&c->series[i], c->tick, (uint32_t)annotation,
                                 new->values[i] - old->values[i], err))
            return false;
    return true;
}

/* Takes the new cells up to the old one's annotation. */
static inline bool merge_cell(struct comparison *c, const struct cell *old, struct error *err)
{
    static const struct cell none;
    while (c->cells_left) {
        const uint8_t *start = c->new->at;
        struct cell new;
        if (!decode_cell(c->new, c->layout, &new, err))
            return false;
        if (new.annotation == NO_ANNOTATION) {
            c->cells_left = 0;
            break;
        }
        if (new.annotation > old->annotation) {
            c->new->at = start;
            break;
        }
        if (!extend_list(c, (struct cell_run){(uint32_t)(c->new->at - start), 1}, err))
            return false;
        if (new.annotation == old->annotation)
            return add_changes(c, new.annotation, old, &new, err);
        if (!add_changes(c, new.annotation, &none, &new, err))
            return false;
    }
    return add_changes(c, old->annotation, old, &none, err);
}

static bool merge_run(struct comparison *c, struct cell_run run, struct error *err)
{
    for (uint32_t i = 0; i < run.cells; i++) {
        struct cell old;
        if (!decode_cell(&c->old, c->layout, &old, err) || !merge_cell(c, &old, err))
            return false;
    }
    return true;
}

static bool compare_run(struct comparison *c, struct cell_run run, struct error *err)
{
    if (run.cells > c->cells_left || run.size > (size_t)(c->new->end - c->new->at) ||
        memcmp(c->old.at, c->new->at, run.size) != 0)
        return merge_run(c, run, err);
    c->old.at += run.size;
    c->new->at += run.size;
    return extend_list(c, run, err);
}

static int by_node(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return (a->node > b->node) - (a->node < b->node);
}

/* Lists that are out of order leave changes that cancel each other. */
static bool settle(struct series *series, size_t first, struct error *err)
{
    struct change *changes = series->changes.items;
    for (size_t i = first + 1; i < series->changes.count; i++) {
        if (changes[i].node <= changes[i - 1].node) {
            qsort(changes + first, series->changes.count - first, sizeof *changes, by_node);
            return measurements_combine(series, first, err);
        }
    }
    return true;
}

static bool read_flat_size(struct marshal *m, uint64_t *cells, struct error *err)
{
    struct item item;
    if (!marshal_next(m, &item, err))
        return false;
    *cells = item.size / 3;
    bool has_whole_cells = item.kind == ITEM_BLOCK && item.size % 3 == 0;
    bool is_empty = item.kind == ITEM_INTEGER && item.integer == 0;
    if (!has_whole_cells && !is_empty)
        return marshal_unexpected(m, "the live blocks", err);
    return true;
}

bool cells_read(struct marshal *m, enum cell_layout layout, const struct cell_list *before,
                struct cell_list *list, struct measurements *measurements, struct error *err)
{
    struct comparison c = {
        .layout = layout,
        .old = before->start,
        .new = m,
        .cells_left = UINT64_MAX,
        .list = list,
        .series = &measurements->series[layout == CELLS_LIVE ? LIVE_BLOCKS : ALLOCATED_WORDS],
        .tick = measurements->snapshots.count,
    };
    if (layout == CELLS_LIVE && !read_flat_size(m, &c.cells_left, err))
        return false;
    size_t firsts[2] = {c.series[0].changes.count,
                        layout == CELLS_LIVE ? c.series[1].changes.count : 0};
    list->start = *m;
    list->runs.count = 0;
    for (size_t i = 0; i < before->runs.count; i++)
        if (!compare_run(&c, before->runs.items[i], err))
            return false;
    if (!merge_cell(&c, &(struct cell){.annotation = NO_ANNOTATION}, err))
        return false;
    if (!settle(&c.series[0], firsts[0], err))
        return false;
    if (layout == CELLS_ALLOCATED)
        return true;
    return settle(&c.series[1], firsts[1], err);
}
