/* Reads the frame table and the shape table. */
#include "read/spacetime/tables.h"

#include "read/spacetime/graph.h"

enum part_tag {
    PART_DIRECT,
    PART_INDIRECT,
    PART_ALLOCATION,
};

/* Takes in one (address, list) of a table. */
typedef bool row_reader(struct tables *tables, struct graph *graph, uint64_t address, field list,
                        struct error *err);

uint32_t tables_site(struct tables *tables, uint64_t address, struct error *err)
{
    uint32_t site = map_get(&tables->sites_by_address, address);
    if (site != MAP_NONE)
        return site;
    site = (uint32_t)tables->sites.count;
    if (site == SITE_LIMIT)
        error_format(err, ERROR_FAILURE, "the tables are past the limit of 2^28 addresses");
    else if (!array_push(&tables->sites, (struct site){.address = address, .frame = NO_FRAME}) ||
             !map_put(&tables->sites_by_address, address, site))
        (void)error_memory(err);
    else
        return site;
    return NO_SITE;
}

static bool read_position(struct tables *tables, struct graph *graph, field slot, struct error *err)
{
    const struct object *object = graph_object(graph, slot);
    if (object && object->tag == 1) /* the compiler did not know the place */
        return true;
    const field *fields = graph_block(graph, slot, 5, "a source position", err);
    struct position position;
    if (!fields)
        return false;
    if (!graph_position(graph, fields + 1, &tables->profile->names, &position, err))
        return false;
    if (!array_push(&tables->positions, position))
        return error_memory(err);
    return true;
}

static bool read_frame(struct tables *tables, struct graph *graph, uint64_t address, field list,
                       struct error *err)
{
    size_t first = tables->positions.count;
    for (field slot; list != FIELD_NIL;)
        if (!graph_pop(graph, &list, &slot, err) || !read_position(tables, graph, slot, err))
            return false;
    /* The file has the outermost first. */
    for (size_t low = first, high = tables->positions.count; low + 1 < high; low++, high--) {
        struct position outer = tables->positions.items[low];
        tables->positions.items[low] = tables->positions.items[high - 1];
        tables->positions.items[high - 1] = outer;
    }
    uint32_t site = tables_site(tables, address, err);
    if (site == NO_SITE)
        return false;
    tables->sites.items[site].first_position = (uint32_t)first;
    tables->sites.items[site].position_count = (uint32_t)(tables->positions.count - first);
    return true;
}

static bool add_slot(struct tables *tables, uint32_t site, enum slot_role role, struct error *err)
{
    if (!array_push(&tables->slots, (struct slot){site, role}))
        return error_memory(err);
    return true;
}

static bool add_entry(struct tables *tables, uint64_t function, struct error *err)
{
    if (map_get(&tables->entries, function) != MAP_NONE)
        return true;
    if (!map_put(&tables->entries, function, 0) || !array_push(&tables->profile->entries, function))
        return error_memory(err);
    return true;
}

static bool read_part(struct tables *tables, struct graph *graph, uint64_t function, field part,
                      struct error *err)
{
    const struct object *object = graph_object(graph, part);
    unsigned tag = object ? object->tag : PART_DIRECT;
    const field *fields = graph_block(graph, part, tag == PART_DIRECT ? 2 : 1, "a shape", err);
    uint64_t address;
    if (!fields || !graph_address(graph, fields[0], &address, err))
        return false;
    uint32_t site = tables_site(tables, address, err);
    if (site == NO_SITE)
        return false;
    tables->sites.items[site].entry = function;
    switch (tag) {
    case PART_DIRECT:
        if (!graph_address(graph, fields[1], &address, err))
            return false;
        if (!add_entry(tables, address, err))
            return false;
        if (!add_slot(tables, site, SLOT_CALLEE, err))
            return false;
        if (!tables->has_calls)
            return true;
        return add_slot(tables, site, SLOT_COUNT, err);
    case PART_INDIRECT:
        return add_slot(tables, site, SLOT_INDIRECT, err);
    case PART_ALLOCATION:
        if (!add_slot(tables, site, SLOT_ANNOTATION, err))
            return false;
        if (!add_slot(tables, site, SLOT_NONE, err))
            return false;
        return add_slot(tables, site, SLOT_NONE, err);
    default:
        return marshal_damage(graph->m, err, "a shape before this place has an unknown part");
    }
}

static bool read_shape(struct tables *tables, struct graph *graph, uint64_t function, field list,
                       struct error *err)
{
    size_t first = tables->slots.count;
    if (!add_slot(tables, 0, SLOT_NEXT, err))
        return false;
    for (field part; list != FIELD_NIL;)
        if (!graph_pop(graph, &list, &part, err) || !read_part(tables, graph, function, part, err))
            return false;
    if (tables->slots.count >= SITE_LIMIT)
        return error_set(err, "the shapes are past the limit of 2^28 fields");
    tables->slots.items[first].site = tables->slots.count - first;
    if (!map_put(&tables->shapes, function >> 1, (uint32_t)first))
        return error_memory(err);
    return add_entry(tables, function, err);
}

static bool read_rows(struct graph *graph, struct tables *tables, row_reader *read_row,
                      struct error *err)
{
    field list = FIELD_NIL;
    if (!graph_read(graph, &list, err))
        return false;
    while (list != FIELD_NIL) {
        field row;
        if (!graph_pop(graph, &list, &row, err))
            return false;
        const field *pair = graph_block(graph, row, 2, "a row of a table", err);
        uint64_t address;
        if (!pair || !graph_address(graph, pair[0], &address, err))
            return false;
        if (!read_row(tables, graph, address, pair[1], err))
            return false;
    }
    return true;
}

static bool read_table(struct marshal *m, struct tables *tables, row_reader *read_row,
                       struct error *err)
{
    if (!marshal_open(m, err))
        return false;
    struct graph graph = {.m = m};
    bool ok = read_rows(&graph, tables, read_row, err);
    graph_free(&graph);
    if (!ok)
        return false;
    return marshal_expect_end(m, err) && marshal_close(m, err);
}

bool tables_read(struct marshal *m, struct tables *tables, struct error *err)
{
    return read_table(m, tables, read_frame, err) && read_table(m, tables, read_shape, err);
}

void tables_free(struct tables *tables)
{
    array_free(&tables->sites);
    array_free(&tables->positions);
    array_free(&tables->slots);

    map_free(&tables->sites_by_address);
    map_free(&tables->shapes);
    map_free(&tables->entries);
    map_free(&tables->foreign_frames);
}

static uint32_t add_frame(struct tables *tables, const struct site *site, uint32_t caller,
                          struct error *err)
{
    struct frame frame = {.address = site->address, .entry = site->entry, .caller = caller};
    frame.flags = FRAME_ADDRESS | FRAME_RETURN;
    if (site->entry)
        frame.flags |= FRAME_ENTRY;
    else if (!site->position_count)
        frame.flags |= FRAME_FOREIGN;
    const struct position *positions =
        site->position_count ? &tables->positions.items[site->first_position] : NULL;
    return profile_add_frame(tables->profile, frame, positions, site->position_count, err);
}

uint32_t tables_frame(struct tables *tables, uint32_t site, uint32_t caller, struct error *err)
{
    struct site *place = &tables->sites.items[site];
    if (place->frame != NO_FRAME)
        return place->frame;
    if (place->entry || place->position_count)
        return place->frame = add_frame(tables, place, NO_FRAME, err);

    uint64_t key = (uint64_t)caller << 32 | site;
    uint32_t frame = map_get(&tables->foreign_frames, key);
    if (frame != MAP_NONE)
        return frame;
    frame = add_frame(tables, place, caller, err);
    if (frame == NO_FRAME || map_put(&tables->foreign_frames, key, frame))
        return frame;
    (void)error_memory(err);
    return NO_FRAME;
}
