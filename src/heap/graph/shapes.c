/* The layouts that are recognised, with i for an integer:
 *
 *     list      (head, tail)
 *     Hashtbl   (i size, buckets, i seed, i first size), with buckets of (key, data, next)
 *     Map       (left, key, data, right, i height)
 *     Set       (left, key, right, i height)
 *     Queue     (i length, first, last), with cells of (content, next)
 *     Buffer    (bytes, i position, i length, bytes), or ((bytes, i length), i position, bytes)
 *     Lwt       Pending (callbacks, callbacks, how to cancel, i), with a tree of callbacks
 */
#include "heap/graph/shapes.h"

#include "base/text.h"

#define CELLS_CHECKED 4
#define SMALLEST_ARRAY 8 /* whose fields are all alike */
#define LARGEST_RECORD 64
#define APPLICATIONS_FOLLOWED 8

enum {
    LWT_PENDING = 2,
    LWT_JOINED_CALLBACKS = 0,
};

/* Its size is 0 unless the value is a block of the graph. */
static struct block_view look_at(struct graph *graph, uint64_t value)
{
    uint32_t node = graph_node_of(graph, value);
    return node ? graph_block(graph, node) : (struct block_view){0};
}

static bool is_tuple(struct block_view block, uint64_t size)
{
    return block.size == size && block.tag == 0;
}

static bool is_count(uint64_t value)
{
    return is_integer(value) && integer_of(value) >= 0 && integer_of(value) <= UINT32_MAX;
}

static bool is_power_of_two(int64_t number)
{
    return number > 0 && (number & (number - 1)) == 0;
}

/* ---- The standard library's structures ---- */

/* A single cell is more likely a pair. */
static bool is_list(struct graph *graph, struct block_view cell)
{
    for (size_t i = 0; i < CELLS_CHECKED; i++) {
        if (cell.fields[1] == VALUE_NIL)
            return i > 0;
        cell = look_at(graph, cell.fields[1]);
        if (!is_tuple(cell, 2))
            return false;
    }
    return true;
}

static bool is_hashtbl(struct graph *graph, struct block_view block)
{
    if (!is_count(block.fields[0]) || !is_integer(block.fields[2]) || !is_integer(block.fields[3]))
        return false;
    int64_t first_size = llabs(integer_of(block.fields[3]));
    if (first_size < 16 || !is_power_of_two(first_size))
        return false;
    struct block_view buckets = look_at(graph, block.fields[1]);
    return buckets.tag == 0 && buckets.size >= 16 && is_power_of_two((int64_t)buckets.size);
}

/* -1 unless it is empty, or a node of this size. */
static int64_t height_of(struct graph *graph, uint64_t value, uint64_t size)
{
    if (value == VALUE_NIL)
        return 0;
    struct block_view node = look_at(graph, value);
    return is_tuple(node, size) && is_count(node.fields[size - 1])
               ? integer_of(node.fields[size - 1])
               : -1;
}

static bool is_balanced_tree(struct graph *graph, struct block_view node)
{
    uint64_t height = node.fields[node.size - 1];
    if (!is_count(height) || integer_of(height) > 100)
        return false;
    int64_t left = height_of(graph, node.fields[0], node.size);
    int64_t right = left < 0 ? -1 : height_of(graph, node.fields[node.size - 2], node.size);
    return right >= 0 && integer_of(height) == (left > right ? left : right) + 1;
}

static bool is_queue(struct graph *graph, struct block_view block)
{
    if (!is_count(block.fields[0]) || is_integer(block.fields[1]) || is_integer(block.fields[2]))
        return false;
    if (block.fields[0] == VALUE_NIL)
        return false;
    if ((integer_of(block.fields[0]) == 1) != (block.fields[1] == block.fields[2]))
        return false;
    struct block_view last = look_at(graph, block.fields[2]);
    if (!is_tuple(last, 2) || last.fields[1] != VALUE_NIL)
        return false;
    return is_tuple(look_at(graph, block.fields[1]), 2);
}

static bool is_buffer(struct graph *graph, struct block_view block)
{
    if (!is_count(block.fields[1]) || is_integer(block.fields[0]))
        return false;
    uint64_t bytes = block.fields[0];
    uint64_t length = block.fields[2];
    if (block.size == 3) {
        struct block_view inner = is_integer(length) ? block : look_at(graph, bytes);
        if (!is_tuple(inner, 2))
            return false;
        bytes = inner.fields[0];
        length = inner.fields[1];
    }
    if (!is_count(length) || block.fields[1] > length)
        return false;
    struct block_view text = look_at(graph, bytes);
    if (text.tag != TAG_STRING || text.size != (uint64_t)integer_of(length) / WORD + 1)
        return false;
    return look_at(graph, block.fields[block.size - 1]).tag == TAG_STRING;
}

static bool is_pending_promise(struct graph *graph, struct block_view block)
{
    struct block_view callbacks = look_at(graph, block.fields[0]);
    if (!is_tuple(callbacks, 4) || !is_count(callbacks.fields[3]))
        return false;
    struct block_view first = look_at(graph, callbacks.fields[0]);
    if (first.tag == LWT_JOINED_CALLBACKS)
        return first.size == 2;
    return first.tag <= 2 && first.size == 1;
}

/* ---- Other blocks ---- */

static bool is_array(struct graph *graph, struct block_view block)
{
    if (block.size < SMALLEST_ARRAY || block.size > LARGEST_RECORD)
        return block.size > LARGEST_RECORD;
    struct block_view model = {0};
    size_t pointers = 0;
    for (size_t i = 0; i < block.size; i++) {
        struct block_view field = look_at(graph, block.fields[i]);
        if (field.size == 0)
            continue;
        if (pointers++ == 0)
            model = field;
        if (field.tag != model.tag || (field.tag < TAG_ABSTRACT && field.size != model.size))
            return false;
    }
    return 2 * pointers > block.size && model.tag != TAG_CLOSURE;
}

/* Another block of the same shape that this one points to, perhaps through an option. */
static struct block_view find_twin(struct graph *graph, struct block_view block)
{
    for (size_t i = 0; i < block.size; i++) {
        struct block_view field = look_at(graph, block.fields[i]);
        if (is_tuple(field, 1))
            field = look_at(graph, field.fields[0]);
        if (field.size == block.size && field.tag == block.tag && field.fields != block.fields)
            return field;
    }
    return (struct block_view){0};
}

static bool is_linked(struct graph *graph, struct block_view block)
{
    struct block_view twin = find_twin(graph, block);
    return twin.size > 0 && find_twin(graph, twin).size > 0;
}

/* A partial application has the function that it applies in its last field. */
static uint64_t code_of(const struct shaper *shaper, struct block_view block)
{
    uint64_t code = 0;
    for (size_t i = 0; i < APPLICATIONS_FOLLOWED; i++) {
        int arity = closure_arity(block.fields[1]);
        code = block.fields[arity == 0 || arity == 1 ? 0 : 2];
        if (code < shaper->curry_start || code >= shaper->curry_end)
            return code;
        uint64_t inner = block.fields[block.size - 1];
        block = look_at(shaper->graph, inner);
        if (block.tag == TAG_CLOSURE)
            continue;
        const struct dump *dump = shaper->graph->heap->dump; /* it is static */
        return dump_field(dump, inner, closure_arity(dump_field(dump, inner, 1)) == 1 ? 0 : 2);
    }
    return code;
}

static struct shape shape_of_tuple(struct graph *graph, struct block_view block, enum part *part)
{
    *part = PART_CELL;
    if (block.size == 2 && is_list(graph, block))
        return (struct shape){SHAPE_LIST, 0, 1};
    if (block.size == 5 && is_balanced_tree(graph, block))
        return (struct shape){SHAPE_MAP, 0, 1};
    if (block.size == 4 && is_balanced_tree(graph, block))
        return (struct shape){SHAPE_SET, 0, 1};
    *part = PART_HEAD;
    if (block.size == 4 && is_hashtbl(graph, block))
        return (struct shape){SHAPE_HASHTBL, 0, integer_of(block.fields[0])};
    if (block.size == 3 && is_queue(graph, block))
        return (struct shape){SHAPE_QUEUE, 0, integer_of(block.fields[0])};
    if ((block.size == 3 || block.size == 4) && is_buffer(graph, block))
        return (struct shape){SHAPE_BUFFER, 0, integer_of(block.fields[1])};
    if (is_array(graph, block))
        return (struct shape){SHAPE_ARRAY, 0, (int64_t)block.size};
    return (struct shape){SHAPE_PLAIN, block.size, 1};
}

struct shape shape_of(const struct shaper *shaper, uint32_t node, enum part *part)
{
    struct graph *graph = shaper->graph;
    struct block_view block = graph_block(graph, node);
    *part = PART_HEAD;
    switch (block.tag) {
    case TAG_CLOSURE:
        return (struct shape){SHAPE_CLOSURE, code_of(shaper, block), 1};
    case TAG_LAZY:
        return (struct shape){SHAPE_LAZY, 0, 1};
    case TAG_OBJECT: /* or an exception's constructor */
        return (struct shape){block.size > 2 ? SHAPE_OBJECT : SHAPE_SMALL, 0, 1};
    case TAG_ABSTRACT:
        return (struct shape){SHAPE_ABSTRACT, 0, 1};
    case TAG_STRING:
        return (struct shape){SHAPE_BYTES, 0, 1};
    case TAG_FLOAT:
        return (struct shape){SHAPE_FLOAT, 0, 1};
    case TAG_FLOAT_ARRAY:
        return (struct shape){SHAPE_FLOAT_ARRAY, 0, (int64_t)block.size};
    case TAG_CUSTOM:
        return (struct shape){SHAPE_CUSTOM, block.fields[0], 1};
    default:
        break;
    }
    if (block.tag == TAG_CONTINUATION && graph->heap->program->version->has_domains)
        return (struct shape){SHAPE_FIBER, 0, 1};
    if (block.size == 1) {
        bool waits =
            shaper->has_lwt && block.tag == LWT_PENDING && is_pending_promise(graph, block);
        return (struct shape){waits ? SHAPE_WAITERS : SHAPE_SMALL, 0, 0};
    }

    struct shape shape = {SHAPE_PLAIN, block.size, 1};
    if (block.tag == 0 || block.size > LARGEST_RECORD)
        shape = shape_of_tuple(graph, block, part);
    if (shape.kind != SHAPE_PLAIN)
        return shape;
    if (is_linked(graph, block))
        shape.kind = SHAPE_LINKED;
    else if (block.size == 2)
        shape.kind = SHAPE_SMALL;
    return shape;
}

/* ---- The rest of a structure ---- */

static bool is_field(struct graph *graph, struct block_view block, size_t index, uint32_t node)
{
    const struct region *region;
    return index < block.size &&
           graph_locate(graph, block.fields[index], &region) == graph->places[node];
}

static enum part continue_hashtbl(struct graph *graph, struct block_view above, enum part part,
                                  uint32_t node)
{
    if (part == PART_HEAD)
        return is_field(graph, above, 1, node) ? PART_TABLE : PART_NONE;
    if (!is_tuple(graph_block(graph, node), 3))
        return PART_NONE;
    return part == PART_TABLE || is_field(graph, above, 2, node) ? PART_CELL : PART_NONE;
}

static enum part continue_waiters(struct graph *graph, struct block_view above, enum part part,
                                  uint32_t node, int64_t *elements)
{
    if (part == PART_HEAD)
        return is_field(graph, above, 0, node) ? PART_TABLE : PART_NONE;
    if (part == PART_CELL && above.tag != LWT_JOINED_CALLBACKS)
        return PART_NONE;
    if (!is_field(graph, above, 0, node) && !is_field(graph, above, 1, node))
        return PART_NONE;
    *elements += graph_block(graph, node).tag != LWT_JOINED_CALLBACKS;
    return PART_CELL;
}

enum part shape_continue(struct graph *graph, enum shape_kind kind, uint32_t dominator,
                         enum part part, uint32_t node, int64_t *elements)
{
    struct block_view above = graph_block(graph, dominator);
    bool is_cell = false;
    switch (kind) {
    case SHAPE_HASHTBL:
        return continue_hashtbl(graph, above, part, node);
    case SHAPE_WAITERS:
        return continue_waiters(graph, above, part, node, elements);
    case SHAPE_BUFFER:
        return PART_CELL;
    case SHAPE_QUEUE:
        is_cell = is_field(graph, above, 1, node) || is_field(graph, above, 2, node);
        return is_cell ? PART_CELL : PART_NONE;
    case SHAPE_LIST:
        is_cell = is_field(graph, above, 1, node);
        break;
    case SHAPE_MAP:
    case SHAPE_SET:
        is_cell = is_field(graph, above, 0, node) || is_field(graph, above, above.size - 2, node);
        break;
    default:
        break;
    }
    if (!is_cell || !is_tuple(graph_block(graph, node), above.size))
        return PART_NONE;
    ++*elements;
    return PART_CELL;
}

void shaper_init(struct shaper *shaper, struct graph *graph)
{
    const struct program *program = graph->heap->program;
    *shaper = (struct shaper){.graph = graph};
    for (size_t i = 0; i < program->units.count; i++)
        shaper->has_lwt |= strcmp(program->units.items[i].name, "Lwt") == 0;

    const struct loaded_file *file = program->units.items[0].file;
    for (size_t i = 0; i < file->binary.symbols.count; i++) {
        const struct binary_symbol *symbol = &file->binary.symbols.items[i];
        if (!text_starts_with(symbol->name, "caml_curry"))
            continue;
        if (!shaper->curry_start)
            shaper->curry_start = file->bias + symbol->start;
        shaper->curry_end = file->bias + symbol->start + symbol->size;
    }
}
