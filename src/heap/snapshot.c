#include "heap/snapshot.h"

#include "heap/graph/search.h"
#include "heap/names/labels.h"

/* A step is kept if it has so many bytes, and one of these shares. The others count for the step
 * above them. Roots are always kept. */
#define LEAST_BYTES 1000
#define LEAST_PER_ROOT 200
#define LEAST_PER_HEAP 2000

struct analysis {
    struct ocaml_heap heap;
    struct roots roots;
    struct graph *graph;
    struct owners owners;
    path_step_list steps;
    int64_t *totals;   /* for each step: its bytes with all below it */
    uint32_t *holders; /* and the holder that it counts for */
    struct holdings *holdings;
};

bool inspector_prepare(struct inspector *inspector, const struct dump *dump,
                       const struct file_places *places, struct error *err)
{
    if (program_is_replaced(&inspector->program, dump)) {
        struct glossary empty = {.folders = inspector->glossary.folders,
                                 .folder_count = inspector->glossary.folder_count};
        inspector_free(inspector);
        inspector->glossary = empty;
    }
    return program_update(&inspector->program, dump, places, err) &&
           collector_find_signs(&inspector->signs, &inspector->program, dump, err);
}

void inspector_free(struct inspector *inspector)
{
    program_free(&inspector->program);
    frame_table_free(&inspector->frames);
    glossary_free(&inspector->glossary);
}

/* ---- Holders ---- */

static bool add_up(struct analysis *analysis, struct error *err)
{
    const path_step_list *steps = &analysis->steps;
    analysis->totals = array_new(steps->count, sizeof *analysis->totals);
    analysis->holders = array_new(steps->count, sizeof *analysis->holders);
    if (!analysis->totals || !analysis->holders)
        return error_memory(err);
    for (size_t i = steps->count; i-- > 1;) {
        analysis->totals[i] += steps->items[i].bytes;
        analysis->totals[steps->items[i].parent] += analysis->totals[i];
    }
    return true;
}

static bool is_worth_keeping(const struct analysis *analysis, uint32_t index)
{
    const struct path_step *steps = analysis->steps.items;
    int64_t total = analysis->totals[index];
    if (steps[index].parent == 0)
        return total > 0;
    uint32_t root = index;
    while (steps[root].parent != 0)
        root = steps[root].parent;
    return total >= LEAST_BYTES && (total >= analysis->totals[root] / LEAST_PER_ROOT ||
                                    total >= analysis->totals[0] / LEAST_PER_HEAP);
}

static bool list_holders(struct analysis *analysis, struct labeller *labeller, struct error *err)
{
    struct holdings *holdings = analysis->holdings;
    analysis->holders[0] = NO_HOLDER;
    for (uint32_t i = 1; i < analysis->steps.count; i++) {
        const struct path_step *step = &analysis->steps.items[i];
        uint32_t above = analysis->holders[step->parent];
        analysis->holders[i] = above;
        if (is_worth_keeping(analysis, i)) {
            struct holder holder = {.parent = above, .amounts.elements = step->elements};
            analysis->holders[i] = holdings->holders.count;
            if (!labeller_name(labeller, step, &holder, err))
                return false;
            if (!array_push(&holdings->holders, holder))
                return error_memory(err);
        }
        if (analysis->holders[i] == NO_HOLDER)
            continue;
        holdings->holders.items[analysis->holders[i]].amounts.bytes += step->bytes;
        holdings->holders.items[analysis->holders[i]].amounts.blocks += step->blocks;
    }
    return true;
}

static bool name_holders(struct analysis *analysis, struct glossary *glossary, struct error *err)
{
    struct labeller labeller = {
        .graph = analysis->graph,
        .roots = &analysis->roots.list,
        .owners = &analysis->owners,
        .glossary = glossary,
        .names = &analysis->holdings->names,
    };
    bool ok = labeller_prepare(&labeller, &analysis->steps, analysis->totals, err) &&
              list_holders(analysis, &labeller, err);
    labeller_free(&labeller);
    return ok;
}

/* ---- Samples ---- */

static bool add_sample(struct analysis *analysis, uint64_t key, uint32_t node, bool is_native)
{
    uint32_t holder = node ? analysis->holders[paths_step_of(analysis->graph, node)] : NO_HOLDER;
    return array_push(&analysis->holdings->samples, (struct held_sample){key, holder, is_native});
}

/* Native memory is held by a Bigarray, or by a block that keeps a C pointer at its start. */
static bool list_samples(struct analysis *analysis, const struct map *native)
{
    struct graph *graph = analysis->graph;
    for (size_t i = 0; i < analysis->roots.tracked.count; i++) {
        struct tracked_block block = analysis->roots.tracked.items[i];
        if (!add_sample(analysis, block.id, graph_node_of(graph, block.value), false))
            return false;
    }
    for (size_t i = 0; i < graph->extras.count; i++) {
        const struct extra_node *extra = &graph->extras.items[i];
        if (map_get(native, extra->address) != MAP_NONE &&
            !add_sample(analysis, extra->address, extra->node, true))
            return false;
    }
    for (size_t i = 0; i < graph->handles.count; i++) {
        uint32_t node = graph->handles.items[i];
        struct block_view block = graph_block(graph, node);
        uint64_t address = block.fields[block.tag == TAG_CUSTOM];
        if (map_get(native, address) != MAP_NONE && !add_sample(analysis, address, node, true))
            return false;
    }
    return true;
}

/* ---- The whole ---- */

static bool warn(struct holdings *holdings, const char *text, struct error *err)
{
    name_id warning = names_add_text(&holdings->names, text, err);
    return warning && (array_push(&holdings->warnings, warning) || error_memory(err));
}

static bool warn_of_gaps(const struct analysis *analysis, struct error *err)
{
    struct holdings *holdings = analysis->holdings;
    if (analysis->graph->bad_pointers > 0 &&
        !warn(holdings, "the heap has pointers that lead to no block, so holders may lack data",
              err))
        return false;
    if (analysis->heap.lost_stacks > 0 &&
        !warn(holdings, "a stack could not be read, so what only it holds counts as garbage", err))
        return false;
    const struct buffer *plugin = &analysis->heap.program->lost_plugin;
    if (plugin->size == 0)
        return true;
    struct buffer text = {0};
    buffer_printf(&text, "%s; what only that plugin holds counts as garbage", plugin->data);
    bool ok = warn(holdings, buffer_text(&text), err);
    buffer_free(&text);
    return ok;
}

static bool analyse(struct analysis *analysis, struct glossary *glossary,
                    const struct map *native_samples, struct error *err)
{
    if (!heap_open(&analysis->heap, err) || !roots_find(&analysis->roots, &analysis->heap, err))
        return false;
    struct graph *graph = graph_open(&analysis->heap, analysis->roots.list.count, err);
    analysis->graph = graph;
    if (!graph || !search_graph(graph, &analysis->roots.list, err))
        return false;
    if (!dominators_find(graph->parents, graph->count, &graph->edges, err))
        return false;
    if (!owners_find(&analysis->owners, graph, err))
        return false;
    if (!paths_fold(&analysis->steps, graph, &analysis->owners, err))
        return false;
    if (!add_up(analysis, err) || !name_holders(analysis, glossary, err))
        return false;
    if (native_samples && !list_samples(analysis, native_samples))
        return error_memory(err);

    /* The pools of a domain that has just ended are on no list until another adopts them. */
    struct held_totals *totals = &analysis->holdings->totals;
    int64_t old_bytes = graph->block_bytes - graph->young_bytes;
    int64_t *heap_bytes = &analysis->holdings->heap_bytes;
    *heap_bytes = analysis->heap.major_bytes > old_bytes ? analysis->heap.major_bytes : old_bytes;
    totals->reachable_bytes = graph->block_bytes;
    totals->unreachable_bytes = *heap_bytes - old_bytes;
    return warn_of_gaps(analysis, err);
}

bool snapshot_analyse(struct inspector *inspector, struct dump *dump,
                      const struct map *native_samples, struct holdings *holdings,
                      struct error *err)
{
    if (!frame_table_update(&inspector->frames, &inspector->program, dump, err))
        return false;
    struct analysis analysis = {
        .heap = {.dump = dump, .program = &inspector->program, .frames = &inspector->frames},
        .holdings = holdings,
    };
    bool ok = analyse(&analysis, &inspector->glossary, native_samples, err);
    free(analysis.totals);
    free(analysis.holders);
    array_free(&analysis.steps);
    owners_free(&analysis.owners);
    graph_close(analysis.graph);
    roots_free(&analysis.roots);
    heap_free(&analysis.heap);
    return ok;
}
