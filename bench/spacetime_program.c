/* Invents a program, and walks through it at random. */
#include "spacetime_program.h"

#include <string.h>

/* Each function starts with a call and an allocation, so that a run can always go on. */
static void invent_functions(struct program *p)
{
    static const uint8_t kinds[8] = {DIRECT, DIRECT, DIRECT,   DIRECT,
                                     DIRECT, DIRECT, INDIRECT, ALLOCATION};
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        struct function *function = &p->functions[i];
        uint32_t most = 1 + random_below(&p->random, PART_LIMIT - 2);
        *function = (struct function){3 + random_below(&p->random, most), {DIRECT, ALLOCATION}};
        for (size_t part = 2; part < function->part_count; part++)
            function->parts[part] = kinds[random_below(&p->random, 8)];
    }
}

static uint32_t add_node(struct program *p, uint32_t function, uint32_t parent, uint32_t part)
{
    uint32_t node = (uint32_t)p->nodes.count;
    size_t parts = function < FUNCTION_COUNT ? p->functions[function].part_count : 1;
    *(struct node *)extend(&p->nodes, 1, sizeof(struct node)) =
        (struct node){function, (uint32_t)p->slots.count, parent, part, 0};
    memset(extend(&p->slots, parts, sizeof(uint32_t)), 0, parts * sizeof(uint32_t));
    if (parent)
        *slot_at(p, parent, part) = node;
    return node;
}

static void add_site(struct program *p, uint32_t node, uint32_t part)
{
    *slot_at(p, node, part) = (uint32_t)p->sites.count;
    *(struct site *)extend(&p->sites, 1, sizeof(struct site)) = (struct site){node, part, 0, 0};
}

/* Runs one part of a node. Returns the OCaml node that it calls, or 0. */
static uint32_t run_part(struct program *p, uint32_t node, uint32_t part)
{
    uint32_t function = node_at(p, node)->function;
    enum part_kind kind = p->functions[function].parts[part];
    uint64_t state = site_address(function, part) + 1; /* a site always does the same */
    uint32_t callee = callee_of(function, part), habit = random_below(&state, 100);
    if (!*slot_at(p, node, part)) {
        if (kind == ALLOCATION)
            add_site(p, node, part);
        else if (kind == INDIRECT)
            add_node(p, callee, add_node(p, LIST_CALLEE, node, part), 0);
        else if (part && habit < 2)
            add_site(p, add_node(p, LIST_C_ALLOCATION, node, part), 0);
        else if (part && habit < 30)
            *slot_at(p, node, part) = LEAF;
        else
            add_node(p, callee, node, part);
    }
    uint32_t target = *slot_at(p, node, part);
    if (kind == ALLOCATION || target == LEAF || node_at(p, target)->function == LIST_C_ALLOCATION)
        return 0;
    return kind == INDIRECT ? *slot_at(p, target, 0) : target;
}

/* Most sites run nearly always or nearly never, so stacks repeat as they do in a real program. */
static bool part_runs(struct program *p, uint32_t function, uint32_t part)
{
    uint64_t state = ~site_address(function, part);
    uint32_t percent = p->functions[function].parts[part] == ALLOCATION ? 20 : 35;
    bool usually = part == 0 || random_below(&state, 100) < percent;
    return usually != (random_below(&p->random, 64) == 0);
}

struct place {
    uint32_t node, part;
    uint64_t depth;
};

/* The part after the call that led here. The outermost function starts again. */
static struct place return_from(const struct program *p, struct place at)
{
    if (at.depth == 1)
        return (struct place){at.node, 0, 1};
    const struct node *call = node_at(p, at.node);
    if (node_at(p, call->parent)->function == LIST_CALLEE)
        call = node_at(p, call->parent);
    return (struct place){call->parent, call->parent_part + 1, at.depth - 1};
}

/* A function runs its parts in order. Calls get rarer with depth. */
static struct place step(struct program *p, struct place at, uint64_t depth_limit)
{
    uint32_t index = node_at(p, at.node)->function;
    const struct function *function = &p->functions[index];
    if (at.part == function->part_count)
        return return_from(p, at);
    uint64_t state = site_address(index, at.part) ^ at.depth << 48;
    bool runs = part_runs(p, index, at.part) && (function->parts[at.part] == ALLOCATION ||
                                                 random_next(&state) % depth_limit > at.depth);
    uint32_t callee = runs ? run_part(p, at.node, at.part) : 0;
    return callee ? (struct place){callee, 0, at.depth + 1}
                  : (struct place){at.node, at.part + 1, at.depth};
}

void program_run(struct program *p, uint64_t sites, uint64_t depth_limit)
{
    invent_functions(p);
    add_node(p, 0, 0, 0);
    extend(&p->sites, 1, sizeof(struct site));
    struct place at = {add_node(p, 0, add_node(p, LIST_C_CALL, 0, 0), 0), 0, 1};
    for (uint64_t idle = 0; p->sites.count <= sites;) {
        size_t known = p->sites.count;
        at = step(p, at, depth_limit);
        idle = known == p->sites.count ? idle + 1 : 0;
        depth_limit += idle % 100000 == 99999; /* there is no room for so many stacks */
    }
}

void program_free(struct program *p)
{
    free(p->nodes.items);
    free(p->slots.items);
    free(p->sites.items);
}
