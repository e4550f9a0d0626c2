/* A made-up OCaml program, and the trie that a run of it leaves. */
#ifndef BENCH_SPACETIME_PROGRAM_H
#define BENCH_SPACETIME_PROGRAM_H

#include "generator.h"
#include "vector.h"

#define FUNCTION_COUNT 12000
#define CALLED_COUNT 4000
#define PART_LIMIT 32
#define CODE_START UINT64_C(0x555555400000)
#define FUNCTION_BYTES 512
#define C_ALLOCATOR (CODE_START - 0x1000)
#define C_MAIN (CODE_START - 0x2000)
#define SITE_LIMIT ((1 << 26) - 2)
#define LEAF UINT32_MAX /* a callee without a node */

enum part_kind {
    DIRECT,
    INDIRECT,
    ALLOCATION
}; /* the tags of the shape table */

struct function {
    uint8_t part_count, parts[PART_LIMIT];
};

/* The list nodes are told from OCaml nodes by these in place of a function. Each has one part. */
enum {
    LIST_CALLEE = FUNCTION_COUNT,
    LIST_C_CALL,
    LIST_C_ALLOCATION
};

struct node {
    uint32_t function;
    uint32_t slots; /* one for each part: 0 if unused, else a node or an annotation */
    uint32_t parent, parent_part;
    uint32_t object; /* its number in the marshalled value plus 1, once it is written */
};

struct site {
    uint32_t node, part;
    uint32_t live_blocks;
    uint64_t allocated;
};

/* Node 1 is the root. Item 0 of `nodes` and of `sites` is unused. */
struct program {
    uint64_t random;
    struct function functions[FUNCTION_COUNT];
    struct vector nodes, slots, sites;
};

/* Invents the functions, and runs them until so many stacks have allocated. */
void program_run(struct program *p, uint64_t sites, uint64_t depth_limit);
void program_free(struct program *p);

static inline struct node *node_at(const struct program *p, uint32_t node)
{
    return (struct node *)p->nodes.items + node;
}

static inline struct site *site_at(const struct program *p, size_t annotation)
{
    return (struct site *)p->sites.items + annotation;
}

static inline uint32_t *slot_at(const struct program *p, uint32_t node, uint32_t part)
{
    return (uint32_t *)p->slots.items + node_at(p, node)->slots + part;
}

static inline uint64_t function_address(uint32_t function)
{
    return CODE_START + (uint64_t)function * FUNCTION_BYTES;
}

static inline uint64_t site_address(uint32_t function, uint32_t part)
{
    return function_address(function) + 8 * part + 8;
}

/* A few functions get most of the calls, and most get none. */
static inline uint32_t callee_of(uint32_t function, uint32_t part)
{
    uint64_t state = site_address(function, part);
    return random_below(&state, 1 + random_below(&state, 1 + random_below(&state, CALLED_COUNT)));
}

/* Most stacks run once. */
static inline uint64_t call_count(uint32_t node, uint32_t part)
{
    uint64_t state = (uint64_t)node * PART_LIMIT + part;
    return random_below(&state, 16) ? 1 : 1 + random_below(&state, 1 << random_below(&state, 10));
}

#endif
