/* Decodes tries through the shape table, straight into nodes and edges. */
#include "read/spacetime/trie.h"

#include "base/byte_order.h"
#include "read/spacetime/cells.h"

#define ANNOTATION_SHIFT 37
#define LIST_NODE_SIZE 5

enum node_tag {
    TAG_OCAML,
    TAG_LIST,
};

/* A node whose fields are being read. Tries nest millions deep. */
struct open_node {
    const struct slot *slot; /* of the next field */
    uint32_t left;           /* fields */
    uint32_t node;           /* 0 for fields that have no meaning, and no slots */
};

struct decoder {
    struct marshal *m;
    struct tables *tables;
    struct trie *trie;
    size_t first_node; /* of this value */
    ARRAY(struct open_node) open;
    struct map list_sites; /* the few that list nodes have, which stay in the processor's cache */
};

/* From field 1 on. A list node's site is in its edge, which is made at once. */
static const struct slot call_slots[] = {
    {0, SLOT_CALLEE}, {0, SLOT_COUNT}, {0, SLOT_NONE}, {0, SLOT_NEXT}};
static const struct slot allocation_slots[] = {
    {0, SLOT_ANNOTATION}, {0, SLOT_NONE}, {0, SLOT_NONE}, {0, SLOT_NEXT}};
static const struct slot ring_slot = {0, SLOT_NEXT};

static bool too_many(struct error *err)
{
    return error_set(err, "the trie is past the limit of 2^31 stack nodes");
}

/* NULL on failure. */
HOT struct edge *add_edge(struct trie *trie, uint32_t node, uint32_t site, enum edge_kind kind,
                          struct error *err)
{
    size_t index = trie->edges.count;
    struct edge edge = {.site = site, .kind = kind, .next = trie->nodes.items[node].edges};
    if (!(index < TREE_NODE_LIMIT || too_many(err)) ||
        !(array_push(&trie->edges, edge) || error_memory(err)))
        return NULL;
    trie->nodes.items[node].edges = index;
    trie->allocation_count += kind == EDGE_ALLOCATION;
    return &trie->edges.items[index];
}

/* The edge that a field belongs to, added if this is the first of its fields that is used. */
HOT struct edge *edge_for(struct trie *trie, uint32_t node, struct slot slot, enum edge_kind kind,
                          struct error *err)
{
    struct trie_node owner = trie->nodes.items[node];
    struct edge *newest = &trie->edges.items[owner.edges];
    if (owner.in_chain)
        return newest;
    /* A call's count follows its callee, whose edge is then the newest and has no count yet. */
    if (slot.role == SLOT_COUNT && owner.edges) {
        bool is_same_call = newest->site == slot.site && newest->kind == kind;
        if (is_same_call && !newest->count && !newest->is_large)
            return newest;
    }
    return add_edge(trie, node, slot.site, kind, err);
}

HOT bool take_count(struct decoder *d, uint32_t node, struct slot slot, int64_t count,
                    struct error *err)
{
    if (count < 0)
        return marshal_unexpected(d->m, "a call count", err);
    struct edge *edge = edge_for(d->trie, node, slot, EDGE_DIRECT, err);
    if (!edge)
        return false;
    edge->is_large = count > UINT32_MAX;
    edge->count = (uint32_t)(edge->is_large ? d->trie->large_counts.count : (uint64_t)count);
    if (edge->is_large && !array_push(&d->trie->large_counts, count))
        return error_memory(err);
    return true;
}

/* An integer where a node could be marks an unused field, whatever its value. */
HOT bool take_integer(struct decoder *d, uint32_t node, struct slot slot, int64_t integer,
                      struct error *err)
{
    if (slot.role == SLOT_COUNT && integer)
        return take_count(d, node, slot, integer, err);
    if (slot.role != SLOT_ANNOTATION || !integer)
        return true;
    struct edge *edge = edge_for(d->trie, node, slot, EDGE_ALLOCATION, err);
    if (edge)
        edge->target = (uint64_t)integer >> ANNOTATION_SHIFT & (ANNOTATION_LIMIT - 1);
    return edge != NULL;
}

HOT bool take_node(struct decoder *d, uint32_t node, struct slot slot, uint32_t target,
                   struct error *err)
{
    if (slot.role == SLOT_NONE)
        return true;
    if (slot.role == SLOT_NEXT) {
        d->trie->nodes.items[node].next = target;
        return true;
    }
    if (slot.role != SLOT_CALLEE && slot.role != SLOT_INDIRECT)
        return marshal_unexpected(d->m, "a number", err);
    enum edge_kind kind = slot.role == SLOT_CALLEE ? EDGE_DIRECT : EDGE_INDIRECT;
    struct edge *edge = edge_for(d->trie, node, slot, kind, err);
    if (edge)
        edge->target = target;
    return edge != NULL;
}

HOT bool open_fields(struct decoder *d, const struct slot *slots, uint64_t count, uint32_t node,
                     struct error *err)
{
    if (count && !array_push(&d->open, (struct open_node){slots, (uint32_t)count, node}))
        return error_memory(err);
    return true;
}

HOT bool open_list_node(struct decoder *d, uint32_t node, uint64_t word, struct error *err)
{
    bool is_call = word & 1;
    uint32_t site = map_get(&d->list_sites, word >> 1);
    if (site == MAP_NONE) {
        site = tables_site(d->tables, word >> 1, err);
        if (site == NO_SITE)
            return false;
        if (!map_put(&d->list_sites, word >> 1, site))
            return error_memory(err);
    }
    if (!add_edge(d->trie, node, site, is_call ? EDGE_CHAINED : EDGE_ALLOCATION, err))
        return false;
    d->trie->nodes.items[node].in_chain = true;
    return open_fields(d, is_call ? call_slots : allocation_slots, LIST_NODE_SIZE - 1, node, err);
}

HOT bool open_ocaml_node(struct decoder *d, uint32_t node, uint64_t function, uint64_t size,
                         struct error *err)
{
    uint32_t index = map_get(&d->tables->shapes, function);
    if (index == MAP_NONE)
        return open_fields(d, NULL, size - 2, 0, err) && open_fields(d, &ring_slot, 1, node, err);
    const struct slot *slots = &d->tables->slots.items[index];
    if (size - 1 != slots[0].site)
        return marshal_damage(d->m, err, "a trie node does not fit its function's shape");
    return open_fields(d, slots, size - 1, node, err);
}

/* Adds the node that a block begins, and reads field 0, which tells the layout of the others. */
HOT bool open_node(struct decoder *d, struct item block, struct error *err)
{
    if (block.tag == TAG_LIST ? block.size != LIST_NODE_SIZE
                              : block.tag != TAG_OCAML || block.size < 2 || block.size > UINT32_MAX)
        return marshal_unexpected(d->m, "a trie node", err);
    struct item address;
    if (!marshal_next(d->m, &address, err))
        return false;
    if (address.kind != ITEM_INTEGER)
        return marshal_unexpected(d->m, "the address of a trie node", err);
    size_t node = d->trie->nodes.count;
    if (node >= TREE_NODE_LIMIT)
        return too_many(err);
    if (!array_push(&d->trie->nodes, (struct trie_node){0}))
        return error_memory(err);
    return block.tag == TAG_LIST
               ? open_list_node(d, (uint32_t)node, address.bits, err)
               : open_ocaml_node(d, (uint32_t)node, address.bits, block.size, err);
}

HOT bool read_field(struct decoder *d, uint32_t node, struct slot slot, struct error *err)
{
    struct item item;
    if (!marshal_next(d->m, &item, err))
        return false;
    if (item.kind == ITEM_INTEGER)
        return take_integer(d, node, slot, item.integer, err);
    uint64_t target = d->trie->nodes.count;
    if (item.kind == ITEM_SHARED) {
        if (!marshal_shared(d->m, item.distance, &target, err))
            return false;
        target += d->first_node;
    } else if (item.kind != ITEM_BLOCK) {
        return marshal_unexpected(d->m, "a trie node or a number", err);
    } else if (!open_node(d, item, err)) {
        return false;
    }
    return take_node(d, node, slot, (uint32_t)target, err);
}

/* Two fields in three are 0, which means nothing in any role. Passes over at most `most`. */
HOT uint32_t skip_zeros(struct marshal *m, uint32_t most)
{
    size_t count = 0, available = (size_t)(m->end - m->at);
    while (count < most && count + 8 <= available) {
        uint64_t bytes;
        memcpy(&bytes, m->at + count, sizeof bytes);
        uint64_t others = from_little_endian_64(bytes) ^ UINT64_MAX / 0xFF * MARSHAL_ZERO;
        if (others) {
            count += (size_t)__builtin_ctzll(others) / 8;
            break;
        }
        count += 8;
    }
    count = count < most ? count : most;
    m->at += count;
    return (uint32_t)count;
}

static bool read_open_nodes(struct decoder *d, struct error *err)
{
    while (d->open.count) {
        struct open_node *open = &d->open.items[d->open.count - 1];
        uint32_t zeros = skip_zeros(d->m, open->left);
        if (zeros == open->left) {
            d->open.count--;
            continue;
        }
        struct slot slot = {0, SLOT_NONE};
        if (open->node) {
            slot = open->slot[zeros];
            open->slot += zeros + 1;
        }
        open->left -= zeros + 1;
        d->open.count -= !open->left;
        if (!read_field(d, open->node, slot, err))
            return false;
    }
    return true;
}

/* The root is read as the `next` of a node that stands for the thread. */
static bool read_one_trie(struct decoder *d, struct error *err)
{
    uint32_t root = (uint32_t)d->trie->nodes.count;
    if (root >= TREE_NODE_LIMIT)
        return too_many(err);
    if (!marshal_open(d->m, err))
        return false;
    if (!array_push(&d->trie->nodes, (struct trie_node){0}) || !array_push(&d->trie->roots, root))
        return error_memory(err);
    d->first_node = d->trie->nodes.count;
    if (!open_fields(d, &ring_slot, 1, root, err))
        return false;
    if (!read_open_nodes(d, err))
        return false;
    if (!marshal_expect_end(d->m, err))
        return false;
    return marshal_close(d->m, err);
}

bool trie_read(struct marshal *m, struct tables *tables, struct trie *trie, struct error *err)
{
    if (!array_push(&trie->nodes, (struct trie_node){0}) ||
        !array_push(&trie->edges, (struct edge){0}))
        return error_memory(err);
    int64_t threads;
    if (!marshal_open(m, err) || !marshal_count(m, INT32_MAX, &threads, "a thread count", err) ||
        !marshal_close(m, err))
        return false;
    struct decoder d = {.m = m, .tables = tables, .trie = trie};
    bool ok = true;
    for (int64_t i = 0; ok && i < 2 * threads; i++) /* each has a second trie, for finalisers */
        ok = read_one_trie(&d, err);
    array_free(&d.open);
    map_free(&d.list_sites);
    return ok;
}

void trie_free(struct trie *trie)
{
    array_free(&trie->nodes);
    array_free(&trie->edges);
    array_free(&trie->large_counts);
    array_free(&trie->roots);
}
