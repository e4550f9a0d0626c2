/* Most of a heap is a tree, in which a block's parent is its dominator. Only the ends of the other
 * edges and their ancestors can matter. These are the skeleton, which is numbered anew, and on
 * which the semi-NCA algorithm of Georgiadis runs. So plain data costs two bits a block here. */
#include "heap/graph/dominators.h"

#include <assert.h>

#define NO_EDGE UINT32_MAX

struct skeleton {
    uint64_t *members; /* a bit for each node */
    uint32_t *before;  /* for each 64 nodes: how many members come earlier */
    uint32_t count;

    /* For each member, by its number among them. */
    uint32_t *dominators; /* at first the parents */
    uint32_t *semis;      /* until the member's turn: its first incoming edge */
    uint32_t *ancestors;  /* shortcuts up the tree */
    uint32_t *lowest;     /* the least semidominator from the member up to its shortcut */

    uint32_t *next_edge; /* to the same node */
    ARRAY(uint32_t) path;
};

static bool is_member(const struct skeleton *skeleton, uint32_t node)
{
    return skeleton->members[node / 64] >> node % 64 & 1;
}

static uint32_t number_of(const struct skeleton *skeleton, uint32_t node)
{
    uint64_t earlier = skeleton->members[node / 64] & ((UINT64_C(1) << node % 64) - 1);
    return skeleton->before[node / 64] + (uint32_t)__builtin_popcountll(earlier);
}

static void add_with_ancestors(struct skeleton *skeleton, const uint32_t *parents, uint32_t node)
{
    for (; !is_member(skeleton, node); node = parents[node])
        skeleton->members[node / 64] |= UINT64_C(1) << node % 64;
}

static bool build(struct skeleton *skeleton, const uint32_t *parents, uint32_t count,
                  const edge_list *edges)
{
    size_t groups = count / 64 + 1;
    skeleton->members = array_new(groups, sizeof *skeleton->members);
    skeleton->before = array_new(groups, sizeof *skeleton->before);
    if (!skeleton->members || !skeleton->before)
        return false;
    skeleton->members[0] = 1;
    for (size_t i = 0; i < edges->count; i++) {
        add_with_ancestors(skeleton, parents, edges->items[i].from);
        add_with_ancestors(skeleton, parents, edges->items[i].to);
    }
    for (size_t i = 0; i < groups; i++) {
        skeleton->before[i] = skeleton->count;
        skeleton->count += (uint32_t)__builtin_popcountll(skeleton->members[i]);
    }

    skeleton->dominators = array_new(skeleton->count, sizeof(uint32_t));
    skeleton->semis = array_new(skeleton->count, sizeof(uint32_t));
    skeleton->ancestors = array_new(skeleton->count, sizeof(uint32_t));
    skeleton->lowest = array_new(skeleton->count, sizeof(uint32_t));
    skeleton->next_edge = array_new(edges->count, sizeof(uint32_t));
    if (!skeleton->dominators || !skeleton->semis || !skeleton->ancestors || !skeleton->lowest ||
        !skeleton->next_edge)
        return false;
    uint32_t member = 0;
    for (uint32_t node = 0; node < count; node++) {
        if (!is_member(skeleton, node))
            continue;
        skeleton->dominators[member] = number_of(skeleton, parents[node]);
        skeleton->ancestors[member] = skeleton->dominators[member];
        skeleton->semis[member++] = NO_EDGE;
    }
    for (uint32_t i = 0; i < edges->count; i++) {
        uint32_t *first = &skeleton->semis[number_of(skeleton, edges->items[i].to)];
        skeleton->next_edge[i] = *first;
        *first = i;
    }
    return true;
}

/* Moves the shortcuts of a member and of its ancestors up to where `current` or an earlier one is.
 */
static bool compress(struct skeleton *skeleton, uint32_t member, uint32_t current)
{
    uint32_t *ancestors = skeleton->ancestors;
    for (; ancestors[member] > current; member = ancestors[member])
        if (!array_push(&skeleton->path, member))
            return false;
    while (skeleton->path.count > 0) {
        member = skeleton->path.items[--skeleton->path.count];
        uint32_t above = ancestors[member];
        if (skeleton->lowest[above] < skeleton->lowest[member])
            skeleton->lowest[member] = skeleton->lowest[above];
        ancestors[member] = ancestors[above];
    }
    return true;
}

static bool find_semidominators(struct skeleton *skeleton, const edge_list *edges)
{
    for (uint32_t member = skeleton->count - 1; member > 0; member--) {
        uint32_t semi = skeleton->dominators[member];
        for (uint32_t i = skeleton->semis[member]; i != NO_EDGE; i = skeleton->next_edge[i]) {
            uint32_t candidate = number_of(skeleton, edges->items[i].from);
            if (candidate > member) {
                if (!compress(skeleton, candidate, member))
                    return false;
                candidate = skeleton->lowest[candidate];
            }
            if (candidate < semi)
                semi = candidate;
        }
        skeleton->semis[member] = semi;
        skeleton->lowest[member] = semi;
    }
    return true;
}

/* A member's dominator is the nearest dominator of its parent that is not past its semidominator.
 * Going up one at a time would be quadratic for a long list whose items an index shares. So each
 * member also has a jump, as in Myers's random-access stacks. */
static void find_nearest(struct skeleton *skeleton)
{
    uint32_t *dominators = skeleton->dominators;
    uint32_t *jumps = skeleton->ancestors;
    uint32_t *depths = skeleton->lowest;
    jumps[0] = 0;
    depths[0] = 0;
    for (uint32_t member = 1; member < skeleton->count; member++) {
        uint32_t semi = skeleton->semis[member];
        uint32_t above = dominators[member];
        while (above > semi)
            above = jumps[above] > semi ? jumps[above] : dominators[above];
        dominators[member] = above;
        depths[member] = depths[above] + 1;
        uint32_t far = jumps[above];
        bool are_equal = depths[above] - depths[far] == depths[far] - depths[jumps[far]];
        jumps[member] = are_equal ? jumps[far] : above;
    }
}

static bool write_back(struct skeleton *skeleton, uint32_t *parents, uint32_t count,
                       edge_list *edges)
{
    uint32_t *nodes = skeleton->semis;
    uint32_t member = 0;
    for (uint32_t node = 0; node < count; node++) {
        if (!is_member(skeleton, node))
            continue;
        nodes[member] = node;
        uint32_t dominator = nodes[skeleton->dominators[member++]];
        if (!dominator && parents[node] && !array_push(edges, (struct edge){parents[node], node}))
            return false;
        parents[node] = dominator;
    }
    return true;
}

bool dominators_find(uint32_t *parents, uint32_t count, edge_list *edges, struct error *err)
{
    assert(count > 0 && parents[0] == 0);
    if (edges->count >= NO_EDGE)
        return error_set(err, "the heap's pointers are past the limit of 2^32");
    struct skeleton skeleton = {0};
    bool ok = build(&skeleton, parents, count, edges) && find_semidominators(&skeleton, edges);
    if (ok) {
        find_nearest(&skeleton);
        ok = write_back(&skeleton, parents, count, edges);
    }
    free(skeleton.members);
    free(skeleton.before);
    free(skeleton.dominators);
    free(skeleton.semis);
    free(skeleton.ancestors);
    free(skeleton.lowest);
    free(skeleton.next_edge);
    array_free(&skeleton.path);
    return ok || error_memory(err);
}
