/* Reads snapshots and events. Each value states its length, so a damaged one costs only itself. */
#include "read/spacetime/records.h"

#include "read/spacetime/cells.h"

#define READ_STEP (1 << 16)

enum record_kind {
    RECORD_SNAPSHOT,
    RECORD_END,
    RECORD_EVENT,
    RECORD_KIND_COUNT,
};

/* A snapshot's bytes, kept to compare the next with. */
struct body {
    ARRAY(uint8_t) bytes;
    struct cell_list live, allocated;
};

struct reading {
    struct marshal *m;
    struct records *records;
    struct measurements *measurements;
    struct body bodies[2]; /* snapshot i is in body i % 2 */
};

static bool read_kind(struct marshal *m, int64_t *kind, struct error *err)
{
    if (!marshal_open(m, err))
        return false;
    if (!marshal_count(m, RECORD_KIND_COUNT, kind, "a record", err))
        return false;
    return marshal_close(m, err);
}

static void leave_out(struct records *records, const struct error *why)
{
    if (!records->damaged_count++)
        records->first_damage = *why;
}

/* The memory grows with the bytes that arrive, not with the length that is claimed. */
static bool load_body(struct marshal *m, struct body *body, struct error *err)
{
    uint64_t size = m->end_offset - m->start_offset;
    body->bytes.count = 0;
    do {
        if (!array_reserve(&body->bytes, READ_STEP))
            return error_memory(err);
        size_t room = body->bytes.capacity - body->bytes.count;
        size_t step = size - body->bytes.count < room ? size - body->bytes.count : room;
        if (input_read(m->input, body->bytes.items + body->bytes.count, step) < step)
            return marshal_cut(m, err);
        body->bytes.count += step;
    } while (body->bytes.count < size);
    return true;
}

static bool decode_snapshot(struct marshal *m, const struct body *before, struct body *body,
                            struct measurements *measurements, struct error *err)
{
    struct snapshot snapshot;
    if (!marshal_block(m, 6, "a snapshot", err) || !marshal_time(m, &snapshot.time, err))
        return false;
    if (!measurements_read_gc(m, &snapshot, err))
        return false;
    if (!cells_read(m, CELLS_LIVE, &before->live, &body->live, measurements, err))
        return false;
    if (!measurements_read_scanned(m, &snapshot, err))
        return false;
    if (!cells_read(m, CELLS_ALLOCATED, &before->allocated, &body->allocated, measurements, err))
        return false;
    if (!marshal_expect_end(m, err))
        return false;
    if (!array_push(&measurements->snapshots, snapshot))
        return error_memory(err);
    return true;
}

static bool read_snapshot(struct reading *r, struct error *err)
{
    size_t tick = r->measurements->snapshots.count;
    struct body *body = &r->bodies[tick % 2];
    if (!marshal_open(r->m, err) || !load_body(r->m, body, err))
        return false;
    struct marshal inside =
        marshal_in_memory(body->bytes.items, body->bytes.count, r->m->start_offset);
    if (decode_snapshot(&inside, &r->bodies[(tick + 1) % 2], body, r->measurements, err))
        return true;
    if (!inside.damaged)
        return false;
    measurements_drop_unfinished(r->measurements);
    leave_out(r->records, err);
    return true;
}

static bool decode_name(struct marshal *m, struct names *names, const char **name,
                        struct error *err)
{
    struct item item;
    if (!marshal_next(m, &item, err))
        return false;
    if (item.kind != ITEM_STRING)
        return marshal_unexpected(m, "the name of an event", err);
    const char *text = marshal_text(m, item.size, err);
    *name = text ? names_text(names, names_add(names, text, item.size, err)) : NULL;
    return *name != NULL;
}

/* Whether reading can go on after the value that was just decoded, or found damaged. */
static bool close_value(struct marshal *m, bool decoded, struct error *err)
{
    if (!decoded && !m->damaged)
        return false;
    return marshal_close(m, err);
}

static bool read_event(struct reading *r, struct error *err)
{
    struct event event;
    if (!marshal_open(r->m, err))
        return false;
    bool named = decode_name(r->m, &r->records->names, &event.name, err);
    if (!close_value(r->m, named, err) || !marshal_open(r->m, err))
        return false;
    bool timed = !named || marshal_time(r->m, &event.time, err);
    if (!close_value(r->m, timed, err))
        return false;
    if (named && timed)
        return array_push(&r->records->events, event) || error_memory(err);
    leave_out(r->records, err);
    return true;
}

static bool read_until_end(struct reading *r, struct error *err)
{
    for (;;) {
        int64_t kind;
        if (!read_kind(r->m, &kind, err))
            return false;
        if (kind == RECORD_END)
            return true;
        bool ok = kind == RECORD_SNAPSHOT ? read_snapshot(r, err) : read_event(r, err);
        if (!ok)
            return false;
    }
}

bool records_read(struct marshal *m, struct records *records, struct measurements *measurements,
                  struct error *err)
{
    struct reading r = {.m = m, .records = records, .measurements = measurements};
    bool ok = read_until_end(&r, err);
    for (size_t i = 0; i < COUNT_OF(r.bodies); i++) {
        array_free(&r.bodies[i].bytes);
        array_free(&r.bodies[i].live.runs);
        array_free(&r.bodies[i].allocated.runs);
    }
    return ok;
}

static bool skip_value(struct marshal *m, struct error *err)
{
    return marshal_open(m, err) && marshal_close(m, err);
}

bool records_skip(struct marshal *m, struct error *err)
{
    int64_t kind;
    while (read_kind(m, &kind, err)) {
        if (kind == RECORD_END)
            return true;
        if (!skip_value(m, err) || (kind == RECORD_EVENT && !skip_value(m, err)))
            break;
    }
    return false;
}

bool records_install(const struct records *records, struct profile *profile, struct error *err)
{
    for (size_t i = 0; i < records->events.count; i++) {
        struct event event = records->events.items[i];
        event.name = profile_text(profile, event.name, strlen(event.name), err);
        if (!event.name)
            return false;
        if (!array_push(&profile->events, event))
            return error_memory(err);
    }
    if (!records->damaged_count)
        return true;
    profile->complete = false;
    return profile_warn(profile, err, "%s; %zu damaged %s left out", records->first_damage.message,
                        records->damaged_count,
                        records->damaged_count == 1 ? "record is" : "records are");
}

void records_free(struct records *records)
{
    names_free(&records->names);
    array_free(&records->events);
}
