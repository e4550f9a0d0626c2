/* Decodes and checks the events of one packet, and carries on from the faults of real writers. */
#include "read/memtrace/events.h"

#include <inttypes.h>
#include <sys/mman.h>

#define LONGEST_PACKET_TIME 30000000    /* microseconds */
#define TIME_LIMIT (INT64_C(1) << 51)   /* microseconds: 71 years, which a double holds exactly */
#define LENGTH_LIMIT (INT64_C(1) << 54) /* words: what the header of an OCaml block can say */

/* The event being read. */
struct event_reader {
    struct decoder *decoder;
    struct domain *domain;
    struct packet *packet;
    uint64_t offset; /* in the file */
    uint32_t header;
};

static enum outcome damaged(struct error *err, const char *cause)
{
    error_format(err, ERROR_FAILURE, "%s", cause);
    return OUTCOME_DAMAGED;
}

static enum outcome out_of_memory(struct error *err)
{
    error_memory(err);
    return OUTCOME_FAILED;
}

static enum outcome overran(struct error *err)
{
    return damaged(err, "an event runs past the end of its packet");
}

/* Moves the domain's time to the event's. When the wall clock was set back, this event and all
 * later ones are moved forward by as much. False for a time that cannot be. */
static bool advance_time(const struct event_reader *reader)
{
    const uint64_t period = UINT64_C(1) << EVENT_TIME_BITS;
    uint64_t offset = (reader->header - reader->packet->time) % period;
    if (offset > LONGEST_PACKET_TIME)
        offset -= period;
    int64_t time = (int64_t)(reader->packet->time + offset - reader->decoder->start_time);
    struct domain *domain = reader->domain;
    if (time < -TIME_LIMIT || time > TIME_LIMIT - domain->correction)
        return false;
    time += domain->correction;
    if (time < domain->time) {
        fault_note(&reader->decoder->clock_steps, reader->offset);
        domain->correction += domain->time - time;
    } else {
        domain->time = time;
    }
    domain->has_events = true;
    return true;
}

/* The column overflow of memtrace 0.2.3 can make the rest of a packet of locations unreadable.
 * Only names are lost with it. */
static enum outcome read_location(const struct event_reader *reader, struct error *err)
{
    struct decoder *decoder = reader->decoder;
    struct cursor *cursor = &reader->packet->events;
    if (!locations_read(&decoder->locations, &reader->domain->recent, cursor, err))
        return OUTCOME_FAILED;
    if (cursor->overrun || decoder->locations.drifted)
        fault_note(&decoder->lost_names, reader->offset);
    return OUTCOME_SOUND;
}

/* The caller fills in the rest. NULL when memory runs out. */
static inline struct raw_event *add_event(const struct event_reader *reader, enum block_event kind,
                                          uint64_t id)
{
    struct event_batch *batch = &reader->decoder->batch;
    if (!array_reserve(&batch->events, 1))
        return NULL;
    struct raw_event *event = &batch->events.items[batch->events.count++];
    event->time = reader->domain->time;
    event->id = id;
    event->domain = reader->packet->domain;
    event->kind = kind;
    return event;
}

/* `small_length` is 0 for the long form of the event. */
static enum outcome read_alloc(const struct event_reader *reader, unsigned small_length,
                               struct error *err)
{
    struct decoder *decoder = reader->decoder;
    struct domain *domain = reader->domain;
    struct cursor *cursor = &reader->packet->events;
    int64_t length = small_length ? small_length : cursor_vint(cursor);
    int64_t samples = small_length ? 1 : cursor_vint(cursor);
    unsigned heap = small_length ? HEAP_MINOR : cursor_unsigned(cursor, 1);
    int64_t prefix = cursor_vint(cursor);
    size_t count = small_length ? cursor_unsigned(cursor, 1) : cursor_unsigned(cursor, 2);
    if (length < 0 || length >= LENGTH_LIMIT || samples < 0 || prefix < 0)
        return damaged(err, "an allocation has an impossible length, sample count or prefix");
    if (heap > HEAP_EXTERNAL)
        return damaged(err, "an allocation has an unknown source");

    if (!backtraces_read(&domain->backtraces, &decoder->locations, cursor, prefix, count,
                         &decoder->batch, err))
        return OUTCOME_FAILED;
    if (cursor->overrun)
        return overran(err);
    if (decoder->deepest < domain->backtraces.depth)
        decoder->deepest = domain->backtraces.depth;
    struct raw_event *event = add_event(reader, BLOCK_ALLOCATED, domain->next_id++);
    if (!event)
        return out_of_memory(err);
    event->length = length;
    event->samples = samples;
    event->heap = heap;
    return OUTCOME_SOUND;
}

/* A promotion or a collection. */
static enum outcome read_fate(const struct event_reader *reader, enum event_kind kind,
                              struct error *err)
{
    struct cursor *cursor = &reader->packet->events;
    uint64_t id = reader->domain->next_id - 1 - (uint64_t)cursor_vint(cursor);
    if (cursor->overrun)
        return overran(err);
    struct raw_event *event =
        add_event(reader, kind == EVENT_PROMOTE ? BLOCK_PROMOTED : BLOCK_COLLECTED, id);
    if (!event)
        return out_of_memory(err);
    event->offset = reader->offset;
    return OUTCOME_SOUND;
}

static enum outcome read_block_event(const struct event_reader *reader, unsigned kind,
                                     struct error *err)
{
    bool is_small = kind > EVENT_SMALL_ALLOC && kind <= EVENT_SMALL_ALLOC + SMALL_ALLOC_LIMIT;
    if (reader->packet->events.overrun)
        return overran(err);
    if (!is_small && (kind < EVENT_ALLOC || kind > EVENT_COLLECT)) {
        error_format(err, ERROR_FAILURE, "an event is of the unexpected kind %u", kind);
        return OUTCOME_DAMAGED;
    }
    if (!advance_time(reader))
        return damaged(err, "an event has an impossible time");
    if (kind == EVENT_PROMOTE || kind == EVENT_COLLECT)
        return read_fate(reader, kind, err);
    return read_alloc(reader, is_small ? kind - EVENT_SMALL_ALLOC : 0, err);
}

/* A packet holds only locations, or none. */
static enum outcome read_all(struct event_reader *reader, struct error *err)
{
    struct packet *packet = reader->packet;
    bool has_locations = false;
    while (!cursor_at_end(&packet->events)) {
        if (decoder_is_full(reader->decoder))
            return OUTCOME_SOUND;
        reader->offset = packet_position(packet);
        reader->header = cursor_unsigned(&packet->events, 4);
        unsigned kind = reader->header >> EVENT_TIME_BITS;
        if (has_locations && kind != EVENT_LOCATION && packet->first_id == packet->end_id) {
            fault_note(&reader->decoder->lost_names, reader->offset);
            cursor_abandon(&packet->events);
            break;
        }
        has_locations = kind == EVENT_LOCATION;
        enum outcome outcome =
            has_locations ? read_location(reader, err) : read_block_event(reader, kind, err);
        if (outcome != OUTCOME_SOUND)
            return outcome;
    }
    reader->offset = packet->offset;
    if (reader->domain->next_id != packet->end_id)
        return damaged(err, "a packet does not hold as many allocations as its header says");
    return OUTCOME_SOUND;
}

static enum outcome placed(enum outcome outcome, uint64_t offset, struct error *err)
{
    if (outcome != OUTCOME_SOUND)
        error_format_prefix(err, "byte %" PRIu64, offset);
    return outcome;
}

enum outcome events_resume(struct decoder *decoder, struct packet *packet, struct error *err)
{
    struct event_reader reader = {
        .decoder = decoder, .domain = decoder->domains.items[packet->domain], .packet = packet};
    enum outcome outcome = read_all(&reader, err);
    return placed(outcome, reader.offset, err);
}

static bool add_domain(struct decoder *decoder, uint16_t number, struct error *err)
{
    while (decoder->domains.count <= number)
        if (!array_push(&decoder->domains, NULL))
            return error_memory(err);
    if (decoder->domains.items[number])
        return true;
    if (decoder->domain_count++ == DOMAIN_LIMIT)
        return error_set(err, "the trace is past the limit of 4,096 domains");
    /* Unlike calloc(), a mapping is sure to cost only the pages of its cache that are used. */
    struct domain *domain =
        mmap(NULL, sizeof *domain, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (domain == MAP_FAILED)
        return error_memory(err);
    decoder->domains.items[number] = domain;
    domain->backtraces.domain = number;
    return true;
}

static enum outcome start_packet(struct decoder *decoder, const struct packet *packet,
                                 struct error *err)
{
    if (!add_domain(decoder, packet->domain, err))
        return OUTCOME_FAILED;
    struct domain *domain = decoder->domains.items[packet->domain];
    if (packet->first_id < domain->next_id)
        return damaged(err, "a packet repeats earlier allocations, as happens when a program "
                            "forks under memtrace before 0.2.2");
    domain->next_id = packet->first_id;
    if (!backtraces_check(&domain->backtraces, &packet->check))
        fault_note(&decoder->failed_checks, packet->offset);
    return OUTCOME_SOUND;
}

enum outcome events_read(struct decoder *decoder, struct packet *packet, struct error *err)
{
    enum outcome outcome = placed(start_packet(decoder, packet, err), packet->offset, err);
    return outcome == OUTCOME_SOUND ? events_resume(decoder, packet, err) : outcome;
}

void decoder_free(struct decoder *decoder)
{
    for (size_t i = 0; i < decoder->domains.count; i++)
        if (decoder->domains.items[i])
            munmap(decoder->domains.items[i], sizeof(struct domain));
    array_free(&decoder->domains);
    locations_free(&decoder->locations);
    event_batch_free(&decoder->batch);
}
