#include "heap/graph/graph.h"

static const struct region no_region;

/* OCaml 4 allows pointers to anything, and follows only those into its own areas. */
static bool keep_areas(struct graph *graph)
{
    const struct ocaml_heap *heap = graph->heap;
    const struct region *region = heap->dump->regions.items;
    const struct region *regions_end = region + heap->dump->regions.count;
    uint64_t done = 0;
    for (size_t i = 0; i < heap->areas.count; i++) {
        const struct area *area = &heap->areas.items[i];
        if (area->start < done)
            continue;
        done = area->end;
        while (region < regions_end && region->end <= area->start)
            region++;
        for (const struct region *at = region; at < regions_end && at->start < area->end; at++) {
            struct region part = *at;
            if (part.start < area->start)
                part.start = area->start;
            if (part.end > area->end)
                part.end = area->end;
            part.place += (part.start - at->start) / WORD;
            if (!array_push(&graph->regions, part))
                return false;
        }
    }
    return true;
}

static bool prepare(struct graph *graph, size_t root_count)
{
    const struct dump *dump = graph->heap->dump;
    graph->words = dump->words;
    for (size_t i = 0; i < RECENT_REGIONS; i++)
        graph->recent[i] = &no_region;

    /* A block has two words or more. Only the pages that get used take memory. */
    size_t most = dump->size / WORD / 2 + root_count + 1;
    graph->capacity = most < NODE_LIMIT ? most : NODE_LIMIT;
    graph->count = 1;
    graph->places = array_new(graph->capacity, sizeof *graph->places);
    graph->parents = array_new(graph->capacity, sizeof *graph->parents);
    if (!graph->places || !graph->parents)
        return false;
    if (!graph->heap->program->version->has_domains)
        return keep_areas(graph);
    return array_append(&graph->regions, dump->regions.items, dump->regions.count);
}

struct graph *graph_open(struct ocaml_heap *heap, size_t root_count, struct error *err)
{
    struct graph *graph = calloc(1, sizeof *graph);
    if (graph) {
        graph->heap = heap;
        if (prepare(graph, root_count))
            return graph;
    }
    graph_close(graph);
    (void)error_memory(err);
    return NULL;
}

void graph_close(struct graph *graph)
{
    if (!graph)
        return;
    array_free(&graph->regions);
    free(graph->places);
    free(graph->parents);
    array_free(&graph->edges);
    array_free(&graph->extras);
    array_free(&graph->handles);
    map_free(&graph->large_sizes);
    free(graph);
}

const struct region *graph_search_regions(struct graph *graph, uint64_t address)
{
    const struct region *region = regions_find(graph->regions.items, graph->regions.count, address);
    if (region)
        graph->recent[(address >> 20) % RECENT_REGIONS] = region;
    return region;
}
