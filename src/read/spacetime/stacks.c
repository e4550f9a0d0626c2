/* Walks the tries, depth first, one stack at a time.
 *
 * Several trie nodes can have the same stack: those of a tail ring, and the callees of an indirect
 * call. So a visit enters all of them, and sorts their edges by site into branches, each of which
 * is a stack one frame deeper. Equal stacks thus merge without a hash table. A stack joins a tree
 * only when it, or one below it, has something to show there. */
#include "read/spacetime/stacks.h"

#include "read/spacetime/cells.h"

/* A stack that is yet to be visited. */
struct branch {
    uint32_t site;
    uint32_t edges; /* all that lead to it, linked anew */
    uint32_t depth;
};

/* One frame of the stack that is being visited. Step 0 is the empty stack. */
struct step {
    uint32_t site;
    uint32_t frame;
    uint32_t placed; /* the nearest frame that has a position, this one included */
    uint32_t nodes[STANDARD_TREES];
};

struct walk {
    struct trie *trie;
    struct tables *tables;
    struct measurements *measurements;
    struct annotations *annotations;

    ARRAY(struct branch) branches;
    size_t first_branch; /* of those that this visit adds */
    uint32_t *branch_of; /* by site; a guess, right only if that branch agrees */

    ARRAY(struct step) path;
    size_t framed;                 /* how many steps have their frame */
    size_t added[STANDARD_TREES];  /* how many have their node */
    int64_t calls, indirect_calls; /* of this stack */
};

static bool frame_path(struct walk *w, struct error *err)
{
    for (; w->framed < w->path.count; w->framed++) {
        struct step *step = &w->path.items[w->framed];
        uint32_t caller = step[-1].placed;
        step->frame = tables_frame(w->tables, step->site, caller, err);
        if (step->frame == NO_FRAME)
            return false;
        step->placed = w->tables->sites.items[step->site].position_count ? step->frame : caller;
    }
    return true;
}

/* The node of the current stack, added with any of its callers that are missing. */
static uint32_t node_of_path(struct walk *w, unsigned tree, struct error *err)
{
    if (!frame_path(w, err))
        return NO_NODE;
    for (; w->added[tree] < w->path.count; w->added[tree]++) {
        struct step *step = &w->path.items[w->added[tree]];
        step->nodes[tree] =
            tree_append(&w->tables->profile->trees[tree], step[-1].nodes[tree], step->frame, err);
        if (step->nodes[tree] == NO_NODE)
            return NO_NODE;
    }
    return w->path.items[w->path.count - 1].nodes[tree];
}

static bool annotate(struct walk *w, uint32_t annotation, struct error *err)
{
    /* The last annotation is shared by all the sites for which none was left. */
    if (!annotation || annotation == ANNOTATION_LIMIT - 1)
        return true;
    uint32_t node = node_of_path(w, MAIN_TREE, err);
    if (node == NO_NODE)
        return false;
    if (annotation >= w->annotations->count)
        return map_put(&w->annotations->others, annotation, node) || error_memory(err);
    w->annotations->nodes[annotation] = node;
    return true;
}

static inline bool add_to_branch(struct walk *w, uint32_t index, struct error *err)
{
    struct edge *edge = &w->trie->edges.items[index];
    if (edge->kind != EDGE_ALLOCATION)
        __builtin_prefetch(&w->trie->nodes.items[edge->target]);
    uint32_t site = edge->site, guess = w->branch_of[site];
    if (guess >= w->first_branch && guess < w->branches.count &&
        w->branches.items[guess].site == site) {
        edge->next = w->branches.items[guess].edges;
        w->branches.items[guess].edges = index;
        return true;
    }
    edge->next = 0;
    w->branch_of[site] = (uint32_t)w->branches.count;
    if (!array_push(&w->branches, (struct branch){site, index, (uint32_t)w->path.count}))
        return error_memory(err);
    return true;
}

/* Enters a tail ring or a chain of C frames. No node is entered twice, so every walk ends. */
static bool enter(struct walk *w, uint32_t index, struct error *err)
{
    while (index && !w->trie->nodes.items[index].entered) {
        struct trie_node *node = &w->trie->nodes.items[index];
        node->entered = true;
        for (uint32_t edge = node->edges, next; edge; edge = next) {
            next = w->trie->edges.items[edge].next;
            if (!add_to_branch(w, edge, err))
                return false;
        }
        index = node->next;
    }
    return true;
}

/* Under an indirect call, list nodes name the callees and add no frame. */
static bool enter_callees(struct walk *w, uint32_t index, struct error *err)
{
    struct trie_node *nodes = w->trie->nodes.items;
    for (; nodes[index].in_chain && !nodes[index].entered; index = nodes[index].next) {
        nodes[index].entered = true;
        const struct edge *edge = &w->trie->edges.items[nodes[index].edges];
        if (edge->kind == EDGE_ALLOCATION
                ? !annotate(w, edge->target, err)
                : !measurements_add(&w->indirect_calls, trie_count(w->trie, edge), err) ||
                      !enter(w, edge->target, err))
            return false;
    }
    return enter(w, index, err);
}

static bool follow(struct walk *w, const struct edge *edge, struct error *err)
{
    switch ((enum edge_kind)edge->kind) {
    case EDGE_DIRECT:
        return measurements_add(&w->calls, trie_count(w->trie, edge), err) &&
               enter(w, edge->target, err);
    case EDGE_INDIRECT:
        return enter_callees(w, edge->target, err);
    case EDGE_CHAINED:
        return enter(w, edge->target, err);
    default:
        return annotate(w, edge->target, err);
    }
}

static bool record_calls(struct walk *w, struct error *err)
{
    if (!w->measurements->has_calls || (!w->calls && !w->indirect_calls))
        return true;
    uint32_t node = node_of_path(w, CALL_TREE, err);
    if (node == NO_NODE)
        return false;
    if (!measurements_add(&w->calls, w->indirect_calls, err))
        return false;
    if (!measurements_change(&w->measurements->series[CALLS], 0, node, w->calls, err))
        return false;
    return measurements_change(&w->measurements->series[INDIRECT_CALLS], 0, node, w->indirect_calls,
                               err);
}

static size_t at_most(size_t count, size_t most)
{
    return count < most ? count : most;
}

static bool visit(struct walk *w, struct branch branch, struct error *err)
{
    w->path.count = branch.depth;
    w->framed = at_most(w->framed, branch.depth);
    for (size_t i = 0; i < STANDARD_TREES; i++)
        w->added[i] = at_most(w->added[i], branch.depth);
    if (!array_push(&w->path, (struct step){.site = branch.site}))
        return error_memory(err);
    w->first_branch = w->branches.count;
    w->calls = w->indirect_calls = 0;
    for (uint32_t edge = branch.edges; edge; edge = w->trie->edges.items[edge].next)
        if (!follow(w, &w->trie->edges.items[edge], err))
            return false;
    return record_calls(w, err);
}

static bool walk_roots(struct walk *w, struct error *err)
{
    struct step empty = {NO_SITE, NO_FRAME, NO_FRAME, {ROOT_NODE, ROOT_NODE}};
    if (!w->branch_of || !w->annotations->nodes || !array_push(&w->path, empty))
        return error_memory(err);
    for (size_t i = 0; i < w->trie->roots.count; i++)
        if (!enter(w, w->trie->roots.items[i], err))
            return false;
    while (w->branches.count)
        if (!visit(w, w->branches.items[--w->branches.count], err))
            return false;
    return true;
}

bool stacks_build(struct trie *trie, struct tables *tables, struct measurements *measurements,
                  struct annotations *annotations, struct error *err)
{
    annotations->count = trie->allocation_count + 1;
    annotations->nodes = array_new(annotations->count, sizeof *annotations->nodes);
    struct walk w = {.trie = trie,
                     .tables = tables,
                     .measurements = measurements,
                     .annotations = annotations,
                     .branch_of = array_new(tables->sites.count, sizeof *w.branch_of),
                     .framed = 1,
                     .added = {1, 1}};
    bool ok = walk_roots(&w, err);
    free(w.branch_of);
    array_free(&w.branches);
    array_free(&w.path);
    return ok;
}

bool annotations_resolve(const struct annotations *annotations, struct series *series,
                         bool *unknown, struct error *err)
{
    for (size_t i = 0; i < series->changes.count; i++) {
        uint32_t annotation = series->changes.items[i].node;
        uint32_t node = annotation < annotations->count ? annotations->nodes[annotation]
                                                        : map_get(&annotations->others, annotation);
        if (node == MAP_NONE || node == ROOT_NODE) {
            node = ROOT_NODE;
            *unknown = true;
        }
        series->changes.items[i].node = node;
    }
    return measurements_combine(series, 0, err);
}

void annotations_free(struct annotations *annotations)
{
    free(annotations->nodes);
    map_free(&annotations->others);
}
