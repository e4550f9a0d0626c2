/* A child of node 0 and all that it dominates are a family. An edge from another family can only
 * lead to the child itself. So the families make a small graph, through which each root's name is
 * spread in turn. A full set stops the spreading, since all that follows it is full too. */
#include "heap/graph/owners.h"

struct spreading {
    struct owners *owners;
    uint32_t *first_target; /* for each family, and one more */
    uint32_t *targets;
    struct map larger_sets; /* from a set and a root */
    ARRAY(uint32_t) stack;
};

static bool is_root(const struct graph *graph, uint32_t node, const struct extra_node **extra)
{
    if (graph->places[node])
        return graph->words[graph->places[node] - 1] & HEADER_NAMED;
    while ((*extra)->node < node)
        ++*extra;
    return (*extra)->root != NO_ROOT;
}

static bool list_children(struct owners *owners, const struct graph *graph)
{
    const struct extra_node *extra = graph->extras.items;
    for (uint32_t node = 1; node < graph->count; node++) {
        if (graph->parents[node] != 0)
            continue;
        uint32_t owner = NO_OWNER;
        if (is_root(graph, node, &extra)) {
            owner = owners->list.count;
            if (!array_push(&owners->list, (struct owner){node, NO_OWNER, 1}))
                return false;
        }
        if (!array_push(&owners->of_child, owner))
            return false;
    }
    return true;
}

/* Leaves the edges between families, with the numbers of those. */
static bool keep_outer_edges(struct graph *graph)
{
    uint32_t *families = array_new(graph->count, sizeof *families);
    if (!families)
        return false;
    uint32_t count = 0;
    for (uint32_t node = 1; node < graph->count; node++)
        families[node] = graph->parents[node] ? families[graph->parents[node]] : count++;
    size_t kept = 0;
    for (size_t i = 0; i < graph->edges.count; i++) {
        struct edge edge = graph->edges.items[i];
        if (edge.from != 0 && families[edge.from] != families[edge.to])
            graph->edges.items[kept++] = (struct edge){families[edge.from], families[edge.to]};
    }
    graph->edges.count = kept;
    free(families);
    return true;
}

static bool sort_edges(struct spreading *spreading, const edge_list *edges)
{
    size_t count = spreading->owners->of_child.count;
    spreading->first_target = array_new(count + 2, sizeof *spreading->first_target);
    spreading->targets = array_new(edges->count, sizeof *spreading->targets);
    if (!spreading->first_target || !spreading->targets)
        return false;
    for (size_t i = 0; i < edges->count; i++)
        spreading->first_target[edges->items[i].from + 2]++;
    for (size_t i = 2; i < count + 2; i++)
        spreading->first_target[i] += spreading->first_target[i - 1];
    for (size_t i = 0; i < edges->count; i++)
        spreading->targets[spreading->first_target[edges->items[i].from + 1]++] =
            edges->items[i].to;
    return true;
}

/* NO_OWNER when memory runs out. */
static uint32_t add_to_set(struct spreading *spreading, uint32_t set, uint32_t root)
{
    if (set == NO_OWNER)
        return root;
    struct owners *owners = spreading->owners;
    uint64_t key = (uint64_t)set << 32 | root;
    uint32_t larger = map_get(&spreading->larger_sets, key);
    if (larger != MAP_NONE)
        return larger;
    larger = owners->list.count;
    struct owner owner = {owners->list.items[root].node, set, owners->list.items[set].count + 1};
    if (!array_push(&owners->list, owner) || !map_put(&spreading->larger_sets, key, larger))
        return NO_OWNER;
    return larger;
}

static bool spread(struct spreading *spreading, uint32_t family)
{
    struct owners *owners = spreading->owners;
    uint32_t root = owners->of_child.items[family];
    uint32_t root_node = owners->list.items[root].node;
    for (;;) {
        for (uint32_t i = spreading->first_target[family]; i < spreading->first_target[family + 1];
             i++) {
            uint32_t target = spreading->targets[i];
            uint32_t set = owners->of_child.items[target];
            const struct owner *owner = set == NO_OWNER ? NULL : &owners->list.items[set];
            if (owner && (owner->node == root_node || owner->count > MOST_SHARERS))
                continue;
            set = add_to_set(spreading, set, root);
            if (set == NO_OWNER || !array_push(&spreading->stack, target))
                return false;
            owners->of_child.items[target] = set;
        }
        if (spreading->stack.count == 0)
            return true;
        family = spreading->stack.items[--spreading->stack.count];
    }
}

static bool spread_all(struct spreading *spreading)
{
    struct owners *owners = spreading->owners;
    ARRAY(uint32_t) roots = {0};
    bool ok = true;
    for (uint32_t family = 0; ok && family < owners->of_child.count; family++)
        if (owners->of_child.items[family] != NO_OWNER)
            ok = array_push(&roots, family);
    while (ok && roots.count > 0)
        ok = spread(spreading, roots.items[--roots.count]);
    array_free(&roots);
    return ok;
}

bool owners_find(struct owners *owners, struct graph *graph, struct error *err)
{
    struct spreading spreading = {.owners = owners};
    bool ok = list_children(owners, graph);
    if (ok && owners->list.count < owners->of_child.count)
        ok = keep_outer_edges(graph) && sort_edges(&spreading, &graph->edges) &&
             spread_all(&spreading);
    array_free(&graph->edges);
    free(spreading.first_target);
    free(spreading.targets);
    map_free(&spreading.larger_sets);
    array_free(&spreading.stack);
    return ok || error_memory(err);
}

void owners_free(struct owners *owners)
{
    array_free(&owners->list);
    array_free(&owners->of_child);
}
