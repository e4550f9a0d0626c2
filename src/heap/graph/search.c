#include "heap/graph/search.h"

#include "heap/graph/bigarray.h"
#include "heap/runtime/stacks.h"

#define FETCHED_FIELDS 64 /* of a large block, at a time */
#define FETCHED_BLOCKS 512
#define FETCHED_SIZE 8
#define LARGEST_SMALL_BLOCK 256
#define NEIGHBOURS_CHECKED 3
#define BYTES_LIMIT (INT64_C(1) << 55)

enum {
    EPHEMERON_DATA = 1,
    EPHEMERON_KEYS,
};

/* How far a pointer can be trusted to lead to a block. */
enum trust {
    TRUST_FULL,
    TRUST_MOSTLY, /* C code may be filling the block in, so a bad pointer is no fault */
    TRUST_NONE,
};

/* The fields of a node that are still to be followed. */
struct pending {
    const uint64_t *next, *end;
    uint32_t node;
};

struct search {
    struct graph *graph;
    bool has_domains;
    unsigned dead_color;
    uint64_t bigarray_operations, no_value;
    struct error *err;

    enum trust trust;
    bool is_past_root;       /* the pointer is in a block, and not in a root */
    uint32_t first_of_round; /* earlier nodes are claimed */
    ARRAY(struct pending) stack;
    ARRAY(uint64_t *) copies;   /* of the values in fibers, which the stack may point into */
    ARRAY(uint32_t) ephemerons; /* whose data has not been followed */
    struct map data_nodes;      /* from the address of a Bigarray's data to its extra node */
};

/* ---- Whether a block is there ---- */

/* A word that is taken for a header by mistake seldom has a row of sound ones after it. */
static bool has_sound_neighbours(const struct graph *graph, const struct region *region,
                                 uint32_t place, uint64_t size)
{
    uint64_t end = region->place + (region->end - region->start) / WORD;
    uint64_t at = place + size;
    for (size_t i = 0; i < NEIGHBOURS_CHECKED && at < end; i++) {
        uint64_t header = graph->words[at];
        if (graph_node_at(graph, at + 1))
            return true;
        size = header_size(header);
        bool is_fragment = header_tag(header) == 0 || header_tag(header) == TAG_ABSTRACT;
        if (size >= UINT32_MAX || (size == 0 && !is_fragment))
            return false;
        at += size + 1;
    }
    return true;
}

static bool is_likely_block(const struct search *search, const struct region *region,
                            uint32_t place, uint64_t address)
{
    const struct graph *graph = search->graph;
    const struct area *area = heap_area_at(graph->heap, address);
    uint64_t header = graph->words[place - 1];
    uint64_t size = header_size(header);
    /* A pool is on no list while it is swept. */
    if (!area && search->has_domains && search->is_past_root)
        return size < LARGEST_SMALL_BLOCK / 2;
    if (!area || size > (area->end - address) / WORD)
        return false;
    if (area->is_young && (size > LARGEST_SMALL_BLOCK || header_color(header) != 0))
        return false;
    if (area->is_young || !search->has_domains)
        return has_sound_neighbours(graph, region, place, size);
    /* The slots of a pool have gaps between them, and a large block fills its area. */
    return size < LARGEST_SMALL_BLOCK / 2 || address + WORD * size == area->end;
}

static bool is_young(const struct graph *graph, uint64_t address)
{
    const struct area *area = heap_area_at(graph->heap, address);
    return area && area->is_young;
}

static uint64_t address_of(const struct region *region, uint32_t place)
{
    return region->start + WORD * (place - region->place);
}

/* Of a block that has not been seen. */
static inline bool is_sound(const struct search *search, const struct region *region,
                            uint32_t place)
{
    const struct graph *graph = search->graph;
    uint64_t header = graph->words[place - 1] & ~HEADER_NAMED;
    uint64_t size = header_size(header);
    uint64_t address = address_of(region, place);
    if (size == 0 || size >= UINT32_MAX || header_tag(header) == TAG_INFIX)
        return false;
    /* Pages that were never touched are not in the dump, and a large string can have some. */
    if (size > (region->end - address) / WORD && header_tag(header) < TAG_ABSTRACT)
        return false;
    if (search->trust == TRUST_FULL)
        return search->has_domains || header_color(header) != COLOR_FREE;
    if (header_color(header) == search->dead_color && !is_young(graph, address))
        return false;
    return search->trust == TRUST_MOSTLY || is_likely_block(search, region, place, address);
}

/* ---- Nodes and edges ---- */

static bool add_node(struct search *search, uint32_t parent, uint32_t place)
{
    struct graph *graph = search->graph;
    if (graph->count == graph->capacity || graph->block_bytes + graph->outside_bytes > BYTES_LIMIT)
        return error_set(search->err, "the heap is damaged, or past the limit of 2^30 blocks");
    graph->places[graph->count] = place;
    graph->parents[graph->count++] = parent;
    return true;
}

static bool add_edge(struct search *search, uint32_t from, uint32_t to)
{
    const uint32_t *parents = search->graph->parents;
    if (to < search->first_of_round || to == from || parents[from] == to || parents[to] == from)
        return true;
    return array_push(&search->graph->edges, (struct edge){from, to}) || error_memory(search->err);
}

static bool add_extra(struct search *search, uint32_t parent, struct extra_node extra)
{
    extra.node = search->graph->count;
    if (!add_node(search, parent, 0))
        return false;
    return array_push(&search->graph->extras, extra) || error_memory(search->err);
}

static bool add_bigarray_data(struct search *search, uint32_t node)
{
    struct graph *graph = search->graph;
    struct bigarray_data data;
    if (!bigarray_find_data(graph->heap->dump, graph_block(graph, node), &data))
        return true;
    uint32_t index = map_get(&search->data_nodes, data.address);
    if (index == MAP_NONE) {
        if (!map_put(&search->data_nodes, data.address, graph->extras.count))
            return error_memory(search->err);
        graph->outside_bytes += data.bytes;
        return add_extra(search, node, (struct extra_node){0, NO_ROOT, data.address, data.bytes});
    }
    struct extra_node *known = &graph->extras.items[index];
    if (data.bytes > known->bytes) {
        graph->outside_bytes += data.bytes - known->bytes;
        known->bytes = data.bytes;
    }
    return add_edge(search, node, known->node);
}

/* Of the fibers that a continuation has suspended. */
static bool push_fibers(struct search *search, uint32_t node, uint64_t field)
{
    root_list roots = {0};
    bool ok = stacks_add_continuation(&roots, search->graph->heap, field);
    uint64_t *values = ok ? malloc((roots.count + 1) * sizeof *values) : NULL;
    ok = values && array_push(&search->copies, values);
    if (!ok)
        free(values);
    for (size_t i = 0; ok && i < roots.count; i++)
        values[i] = roots.items[i].value;
    if (ok && roots.count > 0)
        ok = array_push(&search->stack, (struct pending){values, values + roots.count, node});
    array_free(&roots);
    return ok || error_memory(search->err);
}

/* Has the fields of a new node followed next. */
static bool push_fields(struct search *search, uint32_t node, struct block_view block)
{
    const uint64_t *first = block.fields;
    const uint64_t *end = block.fields + block.size;
    if (block.tag == TAG_CUSTOM && block.fields[0] == search->bigarray_operations)
        return add_bigarray_data(search, node);
    bool is_opaque = block.tag == TAG_CUSTOM || block.tag == TAG_ABSTRACT;
    if (is_opaque && block.fields[block.tag == TAG_CUSTOM] % (2 * WORD) == 0 &&
        !array_push(&search->graph->handles, node))
        return error_memory(search->err);
    if (block.tag == TAG_ABSTRACT && block.size >= EPHEMERON_KEYS &&
        block.fields[EPHEMERON_DATA] != search->no_value)
        return array_push(&search->ephemerons, node) || error_memory(search->err);
    if (block.tag >= TAG_ABSTRACT)
        return true;
    if (block.tag == TAG_CONTINUATION && search->has_domains)
        return push_fibers(search, node, block.fields[0]);
    if (block.tag == TAG_CLOSURE) {
        uint64_t skipped = closure_first_value(block.fields[1]);
        first += skipped < block.size ? skipped : block.size;
    }

    /* With the last field that matters, the node leaves the stack. So a list needs no depth. */
    while (end > first && is_integer(end[-1]))
        end--;
    if (end == first)
        return true;
    return array_push(&search->stack, (struct pending){first, end, node}) ||
           error_memory(search->err);
}

static bool add_block(struct search *search, uint32_t parent, uint32_t place)
{
    struct graph *graph = search->graph;
    uint64_t header = graph->words[place - 1];
    uint64_t size = header_size(header & ~HEADER_NAMED);
    uint32_t node = graph->count;
    if (!add_node(search, parent, place))
        return false;
    if (size >= LARGE_SIZE && !map_put(&graph->large_sizes, place, size))
        return error_memory(search->err);
    uint64_t kept = header & (HEADER_NAMED | 0x3FF);
    uint64_t short_size = size < LARGE_SIZE ? size : LARGE_SIZE;
    graph->words[place - 1] = HEADER_SEEN | (uint64_t)node << 32 | short_size << 10 | kept;
    graph->block_bytes += (int64_t)(WORD * (size + 1));
    return push_fields(search, node,
                       (struct block_view){graph->words + place, size, header_tag(header)});
}

static bool follow(struct search *search, uint32_t from, uint64_t value)
{
    struct graph *graph = search->graph;
    const struct region *region;
    uint32_t place = graph_locate(graph, value, &region);
    if (!place)
        return true;
    uint64_t header = graph->words[place - 1];
    if ((header & HEADER_NAMED) && from != 0)
        return true;
    if (search->has_domains && header_color(header) == COLOR_STATIC)
        return true;
    uint32_t node = graph_node_at(graph, place);
    if (node)
        return add_edge(search, from, node);
    if (is_sound(search, region, place))
        return add_block(search, from, place);
    graph->bad_pointers += search->trust == TRUST_FULL;
    return true;
}

/* The buckets of a large table lie all over the heap, and a depth-first search would wait for each
 * block in turn. This goes breadth first through what is about to be searched, so that many blocks
 * are on their way into the processor's cache at once. */
static void fetch_early(struct graph *graph, const uint64_t *fields)
{
    const uint64_t *queue[FETCHED_BLOCKS + FETCHED_FIELDS];
    size_t count = 0;
    size_t size = FETCHED_FIELDS;
    for (size_t done = 0; count < FETCHED_BLOCKS; done++) {
        for (size_t i = 0; i < size; i++) {
            uint64_t address = fields[i] - WORD;
            const struct region *region = is_integer(address) ? NULL : graph_region(graph, address);
            if (!region)
                continue;
            queue[count] = graph->words + region->place + (address - region->start) / WORD;
            __builtin_prefetch(queue[count], 1);
            __builtin_prefetch(queue[count++] + 3);
        }
        if (done == count)
            return;
        uint64_t header = *queue[done];
        fields = queue[done] + 1;
        size = header_size(header);
        if (size > FETCHED_SIZE || header_tag(header) >= TAG_CLOSURE) /* or it has been seen */
            size = 0;
    }
}

static bool follow_all(struct search *search, uint32_t from, uint64_t value)
{
    search->is_past_root = false;
    if (!follow(search, from, value))
        return false;
    search->is_past_root = true;
    while (search->stack.count > 0) {
        struct pending *top = &search->stack.items[search->stack.count - 1];
        if ((top->end - top->next) % FETCHED_FIELDS == 0)
            fetch_early(search->graph, top->next);
        value = *top->next++;
        if (top->next == top->end)
            search->stack.count--;
        if (!is_integer(value) && !follow(search, top->node, value))
            return false;
    }
    while (search->copies.count > 0)
        free(search->copies.items[--search->copies.count]);
    return true;
}

/* ---- Roots ---- */

static bool add_top_level_values(struct search *search, const root_list *roots, size_t *done)
{
    struct graph *graph = search->graph;
    size_t count = 0;
    for (; count < roots->count && roots->items[count].kind == ROOT_TOP_LEVEL; count++) {
        const struct region *region;
        uint32_t place = graph_locate(graph, roots->items[count].value, &region);
        if (!place || !is_sound(search, region, place))
            continue;
        if (!search->has_domains || header_color(graph->words[place - 1]) != COLOR_STATIC)
            graph->words[place - 1] |= HEADER_NAMED;
    }
    for (size_t i = 0; i < count; i++)
        if (!follow_all(search, 0, roots->items[i].value))
            return false;
    *done = count;
    return true;
}

/* A run of roots that have the same kind and origin hangs from one node. */
static bool add_other_roots(struct search *search, const root_list *roots, size_t first)
{
    struct graph *graph = search->graph;
    const struct root *leader = NULL;
    uint32_t node = 0;
    for (size_t i = first; i < roots->count; i++) {
        const struct root *root = &roots->items[i];
        bool is_on_stack = root->kind >= ROOT_ON_STACK;
        if (is_on_stack && graph_node_of(graph, root->value))
            continue;
        if (!leader || leader->kind != root->kind || leader->origin != root->origin) {
            leader = root;
            node = graph->count;
            if (is_on_stack) {
                search->first_of_round = node;
                search->trust = root->kind == ROOT_GUESSED ? TRUST_NONE : TRUST_MOSTLY;
            }
            if (!add_extra(search, 0, (struct extra_node){.root = i}))
                return false;
        }
        if (!follow_all(search, node, root->value))
            return false;
    }
    return true;
}

/* An ephemeron's data is alive while all its keys are. Any other abstract block has nothing in that
 * field that points to a block. */
static bool has_live_keys(struct search *search, uint32_t node)
{
    struct graph *graph = search->graph;
    struct block_view block = graph_block(graph, node);
    if (block.size > graph->heap->dump->size / WORD - graph->places[node])
        return false;
    for (size_t i = EPHEMERON_KEYS; i < block.size; i++) {
        const struct region *region;
        uint32_t place = graph_locate(graph, block.fields[i], &region);
        if (!heap_step(graph->heap))
            return true;
        if (!place || block.fields[i] == search->no_value || graph_node_at(graph, place))
            continue;
        if (!search->has_domains || header_color(graph->words[place - 1]) != COLOR_STATIC)
            return false;
    }
    return true;
}

/* The data of one may be the key of another, so this goes on until nothing changes. */
static bool add_ephemerons(struct search *search)
{
    struct graph *graph = search->graph;
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        size_t kept = 0;
        for (size_t i = 0; i < search->ephemerons.count; i++) {
            uint32_t node = search->ephemerons.items[i];
            if (!has_live_keys(search, node)) {
                search->ephemerons.items[kept++] = node;
                continue;
            }
            uint64_t data = graph_block(graph, node).fields[EPHEMERON_DATA];
            if (!heap_area_at(graph->heap, data))
                continue;
            has_changed = true;
            search->first_of_round = graph->count;
            if (!follow_all(search, node, data))
                return false;
        }
        search->ephemerons.count = kept;
    }
    return true;
}

static void count_young(struct graph *graph)
{
    for (size_t i = 0; i < graph->heap->areas.count; i++) {
        const struct area *area = &graph->heap->areas.items[i];
        for (size_t j = 0; area->is_young && j < graph->regions.count; j++) {
            const struct region *region = &graph->regions.items[j];
            uint64_t start = area->start > region->start ? area->start : region->start;
            uint64_t end = area->end < region->end ? area->end : region->end;
            for (uint64_t at = start; at < end && heap_step(graph->heap); at += WORD) {
                uint32_t node =
                    graph_node_at(graph, region->place + (at - region->start) / WORD + 1);
                if (node)
                    graph->young_bytes += (int64_t)(WORD * (graph_block(graph, node).size + 1));
            }
        }
    }
}

bool search_graph(struct graph *graph, const root_list *roots, struct error *err)
{
    enum {
        GARBAGE_COLOR_FIELD = 2
    };
    const struct program *program = graph->heap->program;
    const struct dump *dump = graph->heap->dump;
    struct search search = {
        .graph = graph,
        .has_domains = program->version->has_domains,
        .dead_color = COLOR_FREE,
        .bigarray_operations = program_address(program, "caml_ba_ops"),
        .no_value = dump_word(dump, program_address(program, "caml_ephe_none")),
        .err = err,
    };
    uint64_t colors = program_address(program, "caml_global_heap_state");
    if (search.has_domains)
        search.dead_color = header_color(dump_field(dump, colors, GARBAGE_COLOR_FIELD));

    size_t done;
    bool ok = add_top_level_values(&search, roots, &done) && add_other_roots(&search, roots, done);
    search.trust = TRUST_MOSTLY;
    if (ok)
        ok = add_ephemerons(&search);
    if (ok)
        count_young(graph);
    while (search.copies.count > 0)
        free(search.copies.items[--search.copies.count]);
    array_free(&search.copies);
    array_free(&search.stack);
    array_free(&search.ephemerons);
    map_free(&search.data_nodes);
    return ok;
}
