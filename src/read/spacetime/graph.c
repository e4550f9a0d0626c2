/* Builds objects from marshalled items, and takes them apart again. */
#include "read/spacetime/graph.h"

/* No record that is read this way is larger, so a claimed size costs nothing. */
#define BLOCK_SIZE_LIMIT 7

/* Lists may share their cells, but not so often that a small file takes long. */
#define STEPS_PER_OBJECT 8

static bool find_shared(struct graph *graph, uint64_t distance, field *value, struct error *err)
{
    uint64_t number;
    if (!marshal_shared(graph->m, distance, &number, err))
        return false;
    uint64_t bit = UINT64_C(1) << number % 64;
    if (number / 64 >= graph->members.count || !(graph->members.items[number / 64].bits & bit))
        return marshal_damage(graph->m, err, "a reference to an object of another kind");
    struct membership group = graph->members.items[number / 64];
    *value = (field)(group.before + (size_t)__builtin_popcountll(group.bits & (bit - 1))) << 1;
    return true;
}

/* Adds the object that the cursor began last. */
static bool add_object(struct graph *graph, struct object object, struct error *err)
{
    uint64_t number = graph->m->objects - 1;
    while (graph->members.count <= number / 64)
        if (!array_push(&graph->members, (struct membership){0, graph->objects.count}))
            return error_memory(err);
    graph->members.items[number / 64].bits |= UINT64_C(1) << number % 64;
    if (!array_push(&graph->objects, object))
        return error_memory(err);
    return true;
}

static bool add_fields(struct graph *graph, uint64_t size, struct error *err)
{
    if (!size || size > BLOCK_SIZE_LIMIT)
        return marshal_unexpected(graph->m, "a record or a list", err);
    struct unfilled rest = {graph->fields.count, graph->fields.count + size};
    if (!array_reserve(&graph->fields, size) || !array_push(&graph->unfilled, rest))
        return error_memory(err);
    graph->fields.count += size;
    return true;
}

static bool add_text(struct graph *graph, uint64_t size, struct error *err)
{
    const char *text = marshal_text(graph->m, size, err);
    if (!text)
        return false;
    buffer_append(&graph->texts, text, size);
    if (graph->texts.failed)
        return error_memory(err);
    return true;
}

static bool read_item(struct graph *graph, field *value, struct error *err)
{
    struct item item;
    if (!marshal_next(graph->m, &item, err))
        return false;
    struct object object = {item.bits, (uint32_t)item.size, (uint8_t)item.kind, (uint8_t)item.tag};
    switch (item.kind) {
    case ITEM_INTEGER:
        *value = item.bits << 1 | 1;
        return true;
    case ITEM_SHARED:
        return find_shared(graph, item.distance, value, err);
    case ITEM_BLOCK:
        object.data = graph->fields.count;
        if (!add_fields(graph, item.size, err))
            return false;
        break;
    case ITEM_STRING:
        object.data = graph->texts.size;
        if (!add_text(graph, item.size, err))
            return false;
        break;
    case ITEM_INT64:
        break;
    default:
        return marshal_unexpected(graph->m, "a record, a name or a number", err);
    }
    *value = (field)graph->objects.count << 1;
    return add_object(graph, object, err);
}

bool graph_read(struct graph *graph, field *root, struct error *err)
{
    if (!read_item(graph, root, err))
        return false;
    while (graph->unfilled.count) {
        struct unfilled *block = &graph->unfilled.items[graph->unfilled.count - 1];
        size_t index = block->next++;
        if (block->next == block->end)
            graph->unfilled.count--;
        field value;
        if (!read_item(graph, &value, err))
            return false;
        graph->fields.items[index] = value;
    }
    return true;
}

void graph_free(struct graph *graph)
{
    array_free(&graph->objects);
    array_free(&graph->members);
    array_free(&graph->fields);
    array_free(&graph->unfilled);
    buffer_free(&graph->texts);
    map_free(&graph->names);
}

static const struct object *object_of_kind(struct graph *graph, field value, enum item_kind kind,
                                           const char *what, struct error *err)
{
    const struct object *object = graph_object(graph, value);
    if (object && object->kind == kind)
        return object;
    marshal_format_damage(graph->m, err, "expected %s before this place", what);
    return NULL;
}

const field *graph_block(struct graph *graph, field value, size_t size, const char *what,
                         struct error *err)
{
    const struct object *block = object_of_kind(graph, value, ITEM_BLOCK, what, err);
    if (!block)
        return NULL;
    if (block->size == size)
        return &graph->fields.items[block->data];
    marshal_format_damage(graph->m, err, "%s before this place has the wrong size", what);
    return NULL;
}

bool graph_pop(struct graph *graph, field *list, field *head, struct error *err)
{
    const field *cell = graph_block(graph, *list, 2, "a list", err);
    if (!cell)
        return false;
    if (++graph->steps / STEPS_PER_OBJECT > graph->objects.count)
        return marshal_damage(graph->m, err, "a list before this place loops");
    *head = cell[0];
    *list = cell[1];
    return true;
}

bool graph_address(struct graph *graph, field value, uint64_t *address, struct error *err)
{
    const struct object *object = object_of_kind(graph, value, ITEM_INT64, "an address", err);
    if (!object)
        return false;
    *address = object->data;
    return true;
}

name_id graph_name(struct graph *graph, field value, struct names *names, struct error *err)
{
    const struct object *string = object_of_kind(graph, value, ITEM_STRING, "a name", err);
    if (!string)
        return 0;
    /* Remembering a short name would cost more than interning it again. */
    bool is_long = string->size > 256;
    name_id name = is_long ? map_get(&graph->names, value) : MAP_NONE;
    if (name != MAP_NONE)
        return name;
    name = names_add(names, buffer_text(&graph->texts) + string->data, string->size, err);
    if (name && is_long && !map_put(&graph->names, value, name))
        return error_memory(err);
    return name;
}

/* A line or column; `unknown` if it cannot be one. */
static int32_t coordinate(field value, int32_t unknown)
{
    return value & 1 && value >> 1 <= INT32_MAX ? (int32_t)(value >> 1) : unknown;
}

bool graph_position(struct graph *graph, const field *fields, struct names *names,
                    struct position *position, struct error *err)
{
    *position = (struct position){.file = graph_name(graph, fields[0], names, err),
                                  .line = coordinate(fields[1], 0),
                                  .first_column = coordinate(fields[2], NO_COLUMN),
                                  .end_column = coordinate(fields[3], NO_COLUMN)};
    return position->file != 0;
}
