/* The reader of the .p files that prof_spacetime writes.
 *
 * Such a file is one marshalled value, in which every snapshot lists every stack. The lists are
 * read as they pass, and only the entries, which they share, are kept as objects. */
#include "lang/ocaml.h"
#include "read/reader.h"
#include "read/spacetime/graph.h"
#include "read/spacetime/measurements.h"

enum entry_tag {
    ENTRY_ALLOCATED,
    ENTRY_PACKED,
    ENTRY_FULL,
};

enum call_tag {
    CALL_DIRECT,
    CALL_INDIRECT,
};

/* What is known of a stack that allocates. */
struct stack_amounts {
    int64_t before[HEAP_MEASURE_COUNT], now[HEAP_MEASURE_COUNT];
    bool listed; /* in legacy.listed */
};

/* A cell of a stack's list. */
struct stack_cell {
    field list, location;
};

struct legacy {
    struct profile *profile;
    struct marshal m;
    struct graph graph;
    struct measurements measurements;
    struct map nodes[STANDARD_TREES];       /* by a stack's first cell */
    ARRAY(uint32_t) placed[STANDARD_TREES]; /* by node: its nearest frame with a position */
    struct map sites;                       /* a number for each address */
    struct map frames;                      /* by that number and, in C, the caller */
    ARRAY(struct stack_amounts) amounts;    /* by node */
    ARRAY(uint32_t) listed;                 /* the nodes of this snapshot and the one before */
    ARRAY(struct stack_cell) cells;         /* of a stack, while it is added */
    ARRAY(struct position) positions;       /* of a frame, likewise */
};

static enum probe_result probe(const uint8_t *head, size_t size)
{
    /* A block of four, then a list of snapshots that begin with a time, or else of calls. */
    static const char *const openings[] = {"\xC0\xA0\xB0\x0C", "\xC0\x40\xA0\xA0",
                                           "\xC0\x40\xA0\xA1"};
    uint64_t body_size;
    size_t header_size = marshal_header(head, size, &body_size);
    for (size_t i = 0; header_size && size >= header_size + 4 && i < COUNT_OF(openings); i++)
        if (memcmp(head + header_size, openings[i], 4) == 0)
            return PROBE_CERTAIN;
    return PROBE_NO;
}

static bool read_symbol(struct legacy *l, field option, struct frame *frame, struct error *err)
{
    if (option == FIELD_NIL)
        return true;
    const field *some = graph_block(&l->graph, option, 1, "a symbol", err);
    frame->symbol = some ? graph_name(&l->graph, some[0], &l->profile->names, err) : 0;
    if (!frame->symbol)
        return false;
    struct buffer name = {0};
    ocaml_name_from_symbol(&name, profile_name(l->profile, frame->symbol));
    frame->name = name.failed ? error_memory(err)
                              : names_add_text(&l->profile->names, buffer_text(&name), err);
    buffer_free(&name);
    return frame->name != 0;
}

static bool read_positions(struct legacy *l, field list, struct error *err)
{
    l->positions.count = 0;
    while (list != FIELD_NIL) {
        field head;
        if (!graph_pop(&l->graph, &list, &head, err))
            return false;
        const field *fields = graph_block(&l->graph, head, 4, "a source position", err);
        struct position position;
        if (!fields || !graph_position(&l->graph, fields, &l->profile->names, &position, err))
            return false;
        if (!array_push(&l->positions, position))
            return error_memory(err);
    }
    return true;
}

/* A location is an address, perhaps a symbol, a list of positions, and whether it is in C. */
static bool find_frame(struct legacy *l, field value, uint32_t caller, uint32_t *index,
                       struct error *err)
{
    struct frame frame = {.caller = NO_FRAME, .flags = FRAME_ADDRESS | FRAME_RETURN};
    const field *location = graph_block(&l->graph, value, 4, "a frame", err);
    if (!location || !graph_address(&l->graph, location[0], &frame.address, err))
        return false;
    if (location[3] != FIELD_NIL) {
        frame.flags |= FRAME_FOREIGN;
        frame.caller = location[2] == FIELD_NIL ? caller : NO_FRAME;
    }
    uint32_t site = map_get(&l->sites, frame.address);
    if (site == MAP_NONE && !map_put(&l->sites, frame.address, site = (uint32_t)l->sites.count))
        return error_memory(err);
    uint64_t key = (uint64_t)frame.caller << 32 | site;
    *index = map_get(&l->frames, key);
    if (*index != MAP_NONE)
        return true;
    if (!read_symbol(l, location[1], &frame, err) || !read_positions(l, location[2], err))
        return false;
    *index = profile_add_frame(l->profile, frame, l->positions.items, l->positions.count, err);
    if (*index == NO_FRAME)
        return false;
    if (!map_put(&l->frames, key, *index))
        return error_memory(err);
    return true;
}

/* Moves `node` one frame inwards, to the stack that starts at this cell. */
static bool add_cell(struct legacy *l, unsigned tree, struct stack_cell cell, uint32_t *node,
                     struct error *err)
{
    uint32_t frame, placed = l->placed[tree].items[*node];
    if (!find_frame(l, cell.location, placed, &frame, err))
        return false;
    *node = tree_child(&l->profile->trees[tree], *node, frame, err);
    if (*node == NO_NODE)
        return false;
    if (l->profile->frames.items[frame].position_count)
        placed = frame;
    bool is_new = *node >= l->placed[tree].count;
    if (is_new && !array_push(&l->placed[tree], placed))
        return error_memory(err);
    if (!map_put(&l->nodes[tree], cell.list, *node))
        return error_memory(err);
    return true;
}

/* A stack is a list, innermost first. Only the cells before a known tail cost anything. */
static bool find_stack(struct legacy *l, unsigned tree, field list, uint32_t *node,
                       struct error *err)
{
    l->cells.count = 0;
    while ((*node = list == FIELD_NIL ? ROOT_NODE : map_get(&l->nodes[tree], list)) == MAP_NONE) {
        struct stack_cell cell = {.list = list};
        if (!graph_pop(&l->graph, &list, &cell.location, err))
            return false;
        if (l->cells.count > l->graph.objects.count)
            return marshal_damage(&l->m, err, "a stack before this place loops");
        if (!array_push(&l->cells, cell))
            return error_memory(err);
    }
    while (l->cells.count)
        if (!add_cell(l, tree, l->cells.items[--l->cells.count], node, err))
            return false;
    return true;
}

/* Reads an entry: a block of a stack and counts, in which the tag tells how many. */
static const field *read_entry(struct legacy *l, unsigned tree, unsigned *tag, uint32_t *node,
                               struct error *err)
{
    field entry;
    if (!graph_read(&l->graph, &entry, err))
        return NULL;
    const struct object *object = graph_object(&l->graph, entry);
    *tag = object ? object->tag : 0;
    const field *fields =
        graph_block(&l->graph, entry, *tag == ENTRY_FULL ? 4 : 2, "an entry", err);
    return fields && find_stack(l, tree, fields[0], node, err) ? fields + 1 : NULL;
}

static bool unpack_counts(unsigned tag, const field *counts, int64_t *values)
{
    switch (tag) {
    case ENTRY_ALLOCATED:
        return graph_count(counts[0], &values[ALLOCATED_WORDS]);
    case ENTRY_PACKED:
        values[LIVE_BLOCKS] = (uint16_t)(counts[0] >> 1);
        values[LIVE_WORDS] = (uint16_t)(counts[0] >> 17);
        values[ALLOCATED_WORDS] = (int64_t)(counts[0] >> 33);
        return counts[0] & 1;
    case ENTRY_FULL:
        return graph_count(counts[0], &values[LIVE_BLOCKS]) &&
               graph_count(counts[1], &values[LIVE_WORDS]) &&
               graph_count(counts[2], &values[ALLOCATED_WORDS]);
    default:
        return false;
    }
}

static bool add_to_stack(struct legacy *l, uint32_t node, const int64_t *values, struct error *err)
{
    while (l->amounts.count <= node)
        if (!array_push(&l->amounts, (struct stack_amounts){0}))
            return error_memory(err);
    struct stack_amounts *amounts = &l->amounts.items[node];
    if (!amounts->listed && !array_push(&l->listed, node))
        return error_memory(err);
    amounts->listed = true;
    for (size_t i = 0; i < HEAP_MEASURE_COUNT; i++)
        if (!measurements_add(&amounts->now[i], values[i], err))
            return false;
    return true;
}

static bool read_allocation(struct legacy *l, struct error *err)
{
    unsigned tag;
    uint32_t node;
    const field *counts = read_entry(l, MAIN_TREE, &tag, &node, err);
    if (!counts)
        return false;
    int64_t values[HEAP_MEASURE_COUNT] = {0};
    if (!unpack_counts(tag, counts, values))
        return marshal_unexpected(&l->m, "a count", err);
    return add_to_stack(l, node, values, err);
}

static bool read_list(struct legacy *l, bool (*read_head)(struct legacy *, struct error *),
                      struct error *err)
{
    bool more;
    while (marshal_optional(&l->m, 2, &more, "a list", err)) {
        if (!more)
            return true;
        if (!read_head(l, err))
            break;
    }
    return false;
}

/* Turns the amounts into changes. A stack stays listed for as long as it has a value. */
static bool close_amounts(struct legacy *l, struct error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < l->listed.count; i++) {
        uint32_t node = l->listed.items[i];
        struct stack_amounts *amounts = &l->amounts.items[node];
        amounts->listed = false;
        for (size_t k = 0; k < HEAP_MEASURE_COUNT; k++) {
            if (!measurements_change(&l->measurements.series[k], l->measurements.snapshots.count,
                                     node, amounts->now[k] - amounts->before[k], err))
                return false;
            amounts->listed |= amounts->now[k] != 0;
            amounts->before[k] = amounts->now[k];
            amounts->now[k] = 0;
        }
        if (amounts->listed)
            l->listed.items[kept++] = node;
    }
    l->listed.count = kept;
    return true;
}

static bool read_snapshot(struct legacy *l, struct error *err)
{
    struct measurements *measurements = &l->measurements;
    struct marshal *m = &l->m;
    /* One that has no GC figures keeps those of the one before. */
    struct snapshot snapshot = {0};
    if (measurements->snapshots.count)
        snapshot = measurements->snapshots.items[measurements->snapshots.count - 1];
    bool has_figures;
    if (!marshal_block(m, 3, "a snapshot", err) || !marshal_time(m, &snapshot.time, err) ||
        !marshal_optional(m, 1, &has_figures, "the GC figures", err))
        return false;
    if (has_figures &&
        !(marshal_block(m, 3, "the GC figures", err) && measurements_read_gc(m, &snapshot, err) &&
          measurements_read_scanned(m, &snapshot, err)))
        return false;
    measurements->has_figures |= has_figures;
    if (!read_list(l, read_allocation, err))
        return false;
    if (!close_amounts(l, err))
        return false;
    if (!array_push(&measurements->snapshots, snapshot))
        return error_memory(err);
    return true;
}

static bool read_call(struct legacy *l, struct error *err)
{
    unsigned tag;
    uint32_t node;
    int64_t calls;
    const field *counts = read_entry(l, CALL_TREE, &tag, &node, err);
    if (!counts)
        return false;
    if (tag > CALL_INDIRECT || !graph_count(counts[0], &calls))
        return marshal_unexpected(&l->m, "a call count", err);
    l->measurements.has_calls = true;
    if (!measurements_change(&l->measurements.series[CALLS], 0, node, calls, err))
        return false;
    if (tag == CALL_DIRECT)
        return true;
    return measurements_change(&l->measurements.series[INDIRECT_CALLS], 0, node, calls, err);
}

static bool read_value(struct legacy *l, struct error *err)
{
    for (size_t i = 0; i < STANDARD_TREES; i++)
        if (!array_push(&l->placed[i], NO_FRAME))
            return error_memory(err);
    int64_t has_calls;
    if (!marshal_open(&l->m, err) || !marshal_block(&l->m, 4, "a file of prof_spacetime", err) ||
        !read_list(l, read_snapshot, err) || !read_list(l, read_call, err) ||
        !marshal_count(&l->m, 2, &has_calls, "a boolean", err))
        return false;
    l->measurements.has_calls |= has_calls;
    return marshal_time(&l->m, &l->profile->duration, err) && marshal_close(&l->m, err);
}

static bool survive_damage(struct legacy *l, struct error *err)
{
    if (!l->m.damaged || !l->measurements.snapshots.count)
        return false;
    struct error damage = *err;
    l->profile->complete = false;
    return profile_warn(l->profile, err, "%s: later snapshots and calls are missing",
                        damage.message);
}

static void legacy_free(struct legacy *l)
{
    graph_free(&l->graph);
    measurements_free(&l->measurements);
    for (size_t i = 0; i < STANDARD_TREES; i++) {
        map_free(&l->nodes[i]);
        array_free(&l->placed[i]);
    }
    map_free(&l->sites);
    map_free(&l->frames);
    array_free(&l->amounts);
    array_free(&l->listed);
    array_free(&l->cells);
    array_free(&l->positions);
}

static bool read_legacy(struct input *input, const struct read_options *options,
                        struct profile *profile, struct error *err)
{
    (void)options;
    struct legacy l = {.profile = profile, .m.input = input};
    l.graph.m = &l.m;
    bool ok = (read_value(&l, err) || survive_damage(&l, err)) &&
              measurements_install(&l.measurements, profile, err);
    legacy_free(&l);
    return ok;
}

const struct reader prof_spacetime_reader = {
    .name = "prof_spacetime",
    .traits = {.runs_ocaml = true, .takes_snapshots = true},
    .is_processed = true,
    .probe = probe,
    .read = read_legacy,
};
