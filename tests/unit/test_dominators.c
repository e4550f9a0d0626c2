/* The dominators of generated graphs are those that their definition gives: take a node away, and
 * see what can no longer be reached. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/map.h"
#include "heap/graph/dominators.h"

#define GRAPHS 3000
#define MOST_NODES 60
#define NOBODY UINT32_MAX

struct graph {
    uint32_t count;
    bool has_edge[MOST_NODES][MOST_NODES];
};

static uint64_t random_state;

static uint32_t random_below(uint32_t limit)
{
    return hash_number(hash_number(++random_state)) % limit;
}

/* From bushes to chains, and from trees to dense graphs with loops. Node 0 reaches every node. */
static void generate(struct graph *graph)
{
    *graph = (struct graph){.count = 1 + random_below(MOST_NODES)};
    uint32_t span = 1 + random_below(graph->count);
    for (uint32_t node = 1; node < graph->count; node++)
        graph->has_edge[node - 1 - random_below(node < span ? node : span)][node] = true;
    uint32_t extra = random_below(1 + random_below(3 * graph->count));
    for (uint32_t i = 0; i < extra; i++) {
        uint32_t from = random_below(graph->count);
        graph->has_edge[from][random_below(graph->count)] = true;
    }
}

/* Numbers the nodes in the order of a depth-first search, which never enters the node `avoided`.
 * `parents` goes by those numbers. */
static void search(const struct graph *graph, uint32_t avoided, uint32_t *numbers,
                   uint32_t *parents)
{
    for (uint32_t node = 0; node < graph->count; node++)
        numbers[node] = NOBODY;
    if (avoided == 0)
        return;
    uint32_t path[MOST_NODES] = {0};
    uint32_t depth = 1;
    uint32_t found = 1;
    numbers[0] = parents[0] = 0;
    while (depth > 0) {
        uint32_t from = path[depth - 1];
        uint32_t to = 0;
        while (to < graph->count &&
               (!graph->has_edge[from][to] || numbers[to] != NOBODY || to == avoided))
            to++;
        if (to == graph->count) {
            depth--;
            continue;
        }
        parents[found] = numbers[from];
        numbers[to] = found++;
        path[depth++] = to;
    }
}

/* Of a node's dominators, the nearest is the one that cuts off the fewest nodes. */
static void find_by_brute_force(const struct graph *graph, uint32_t *nearest)
{
    uint32_t fewest[MOST_NODES] = {0};
    for (uint32_t node = 0; node < graph->count; node++) {
        fewest[node] = NOBODY;
        nearest[node] = 0;
    }
    for (uint32_t removed = 0; removed < graph->count; removed++) {
        uint32_t numbers[MOST_NODES] = {0};
        uint32_t parents[MOST_NODES];
        search(graph, removed, numbers, parents);
        uint32_t cut_off = 0;
        for (uint32_t node = 0; node < graph->count; node++)
            cut_off += numbers[node] == NOBODY;
        for (uint32_t node = 0; node < graph->count; node++) {
            if (node != removed && numbers[node] == NOBODY && cut_off < fewest[node]) {
                fewest[node] = cut_off;
                nearest[node] = removed;
            }
        }
    }
}

static void test_generated_graphs(void **state)
{
    (void)state;
    size_t moved = 0;
    for (size_t round = 0; round < GRAPHS; round++) {
        struct graph graph;
        generate(&graph);
        uint32_t numbers[MOST_NODES] = {0}, parents[MOST_NODES] = {0};
        search(&graph, NOBODY, numbers, parents);
        edge_list edges = {0};
        for (uint32_t from = 0; from < graph.count; from++)
            for (uint32_t to = 0; to < graph.count; to++)
                if (graph.has_edge[from][to] && (to == 0 || parents[numbers[to]] != numbers[from]))
                    assert_true(array_push(&edges, (struct edge){numbers[from], numbers[to]}));

        uint32_t nearest[MOST_NODES] = {0};
        find_by_brute_force(&graph, nearest);
        for (uint32_t node = 1; node < graph.count; node++)
            moved += parents[numbers[node]] != numbers[nearest[node]];
        struct error err;
        assert_true(dominators_find(parents, graph.count, &edges, &err));
        for (uint32_t node = 1; node < graph.count; node++)
            assert_int_equal(parents[numbers[node]], numbers[nearest[node]]);
        array_free(&edges);
    }
    assert_true(moved > GRAPHS); /* or the graphs would be too easy */
}

/* In a doubly linked list each cell dominates the next, however long the list is. If its owner also
 * points to the last cell, none does. */
static void test_a_long_doubly_linked_list(void **state)
{
    (void)state;
    const uint32_t count = 2000000;
    uint32_t *parents = test_calloc(count, sizeof *parents);
    for (int knows_last = 0; knows_last <= 1; knows_last++) {
        edge_list edges = {0};
        for (uint32_t node = 1; node < count; node++) {
            parents[node] = node - 1;
            if (node > 2)
                assert_true(array_push(&edges, (struct edge){node, node - 1}));
        }
        if (knows_last)
            assert_true(array_push(&edges, (struct edge){1, count - 1}));
        struct error err;
        assert_true(dominators_find(parents, count, &edges, &err));
        for (uint32_t node = 2; node < count; node++)
            assert_int_equal(parents[node], knows_last ? 1 : node - 1);
        array_free(&edges);
    }
    test_free(parents);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_generated_graphs),
        cmocka_unit_test(test_a_long_doubly_linked_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
