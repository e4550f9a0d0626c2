#include "export/stacks.h"

#include "export/merged.h"

struct folder {
    enum grouping by;
    bool is_top_down;
    stack_visitor *visit;
    void *context;
    uint32_t serial; /* of the stack at hand */
    /* The serial of the last stack that had a group, or an address of nameless code. */
    struct map groups, addresses;
    ARRAY(struct stack_entry) kept;
};

/* Keeps the entry unless the stack has had one like it. False when memory runs out. */
static bool keep_if_first(struct folder *folder, const struct stack_entry *entry)
{
    struct map *seen = &folder->groups;
    uint64_t key = (uintptr_t)entry->group;
    if (merged_goes_by_address(folder->by, entry)) {
        seen = &folder->addresses;
        key = merged_frame_address(entry->frame);
    }
    if (map_get(seen, key) == folder->serial)
        return true;
    return map_put(seen, key, folder->serial) && array_push(&folder->kept, *entry);
}

static bool fold_stack(void *context, const struct stack *stack, struct error *err)
{
    struct folder *folder = context;
    folder->serial++;
    folder->kept.count = 0;
    for (size_t i = 0; i < stack->depth; i++) {
        size_t index = folder->is_top_down ? stack->depth - 1 - i : i;
        if (!keep_if_first(folder, &stack->entries[index]))
            return error_memory(err);
    }

    struct stack_entry *entries = folder->kept.items;
    size_t depth = folder->kept.count;
    for (size_t i = 0; folder->is_top_down && i < depth / 2; i++) {
        struct stack_entry outer = entries[i];
        entries[i] = entries[depth - 1 - i];
        entries[depth - 1 - i] = outer;
    }
    struct stack folded = *stack;
    folded.entries = entries;
    folded.depth = depth;
    folded.shared = 0;
    return folder->visit(folder->context, &folded, err);
}

bool export_stacks(const struct export_request *request, const char *const *metrics,
                   size_t metric_count, stack_visitor *visit, void *context,
                   struct summary *summary, struct error *err)
{
    struct engine *engine = request->session->engine;
    struct query query = export_query_by_function(request);
    if (!query.fold)
        return query_stacks(engine, &query, metrics, metric_count, visit, context, summary, err);

    struct folder folder = {
        .by = query.by,
        .is_top_down = export_flame_is_top_down(request),
        .visit = visit,
        .context = context,
    };
    bool ok =
        query_stacks(engine, &query, metrics, metric_count, fold_stack, &folder, summary, err);
    map_free(&folder.groups);
    map_free(&folder.addresses);
    array_free(&folder.kept);
    return ok;
}
