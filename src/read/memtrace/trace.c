/* Reads the packets of a trace in three stages: decoding events, finding their stacks, and writing
 * the log. */
#include "read/memtrace/trace.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>

#include "base/parallel.h"

static bool refuse_foreign(struct error *err)
{
    return error_set(err, "byte 0: not a memtrace trace; it may be a CTF file of another tracer");
}

static bool read_info(struct packet *packet, struct trace_info *info, struct error *err)
{
    struct cursor *cursor = &packet->events;
    if (cursor_unsigned(cursor, 4) >> EVENT_TIME_BITS != EVENT_INFO)
        return refuse_foreign(err);
    uint64_t offset = packet_position(packet);
    uint64_t rate_bits = cursor_unsigned(cursor, 8);
    memcpy(&info->sample_rate, &rate_bits, sizeof rate_bits);
    info->word_bits = cursor_unsigned(cursor, 1);
    info->executable = cursor_string(cursor);
    info->host = cursor_string(cursor);
    info->gc_parameters = cursor_string(cursor);
    info->pid = cursor_unsigned(cursor, 8);
    info->context = packet->version >= 2 ? cursor_string(cursor) : "";
    if (cursor->overrun)
        return refuse_foreign(err);
    if (!(info->sample_rate > 0 && info->sample_rate <= 1 && isfinite(64 / info->sample_rate)))
        return error_set(err, "byte %" PRIu64 ": the sample rate %g is not between 0 and 1", offset,
                         info->sample_rate);
    if (info->word_bits != 32 && info->word_bits != 64)
        return error_set(err, "byte %" PRIu64 ": the word size is %u bits, not 32 or 64",
                         offset + sizeof rate_bits, info->word_bits);
    return true;
}

/* The strings of a packet last only until the next is read. */
static bool keep_strings(struct trace *trace, struct error *err)
{
    struct trace_info *info = &trace->info;
    const char **strings[] = {&info->executable, &info->host, &info->gc_parameters, &info->context};
    for (size_t i = 0; i < COUNT_OF(strings); i++) {
        *strings[i] = profile_text(trace->names, *strings[i], strlen(*strings[i]), err);
        if (!*strings[i])
            return false;
    }
    return true;
}

bool trace_start(struct trace *trace, struct input *input, const struct read_options *options,
                 struct error *err)
{
    trace->names = profile_new(err);
    if (!trace->names)
        return false;
    trace->decoder.locations.profile = trace->names;

    size_t size;
    const uint8_t *head = input_peek(input, LONGEST_HEADER, &size);
    const char *relative = packet_describe_relative(head, size);
    if (relative)
        return error_set(err,
                         "byte 0: this is %s, which profview does not read: record again with "
                         "memtrace 0.1 or later",
                         relative);

    struct packet packet;
    enum packet_result result = packet_read(input, &packet);
    if (result == PACKET_END || result == PACKET_CUT)
        return error_set(err, "byte 0: the file ends inside its first packet: it is cut short, or "
                              "not a memtrace trace");
    if (result == PACKET_NEWER)
        return error_set(err, "byte 0: memtrace format version %u is not supported, only 1 to %d",
                         packet.version, NEWEST_VERSION);
    if (result == PACKET_INVALID)
        return refuse_foreign(err);
    if (!read_info(&packet, &trace->info, err) || !keep_strings(trace, err))
        return false;
    trace->version = packet.version;
    trace->decoder.start_time = packet.time;
    trace->bookmark.offset = input_offset(input);
    return ledger_start(&trace->ledger, options->destination, options->open_scratch, err);
}

/* ---- The stages ---- */

static enum outcome read_next_packet(struct trace *trace, struct error *err)
{
    struct packet *packet = &trace->packet;
    enum packet_result result = packet_read(trace->input, packet);
    if (result == PACKET_END) {
        trace->ended = true;
        return OUTCOME_SOUND;
    }
    if (result != PACKET_READ || packet->version != trace->version) {
        error_format(err, ERROR_FAILURE, "byte %" PRIu64 ": %s", packet->offset,
                     result == PACKET_CUT
                         ? "the file ends inside a packet, so it was cut or is still being written"
                         : "a packet has a damaged header");
        return OUTCOME_DAMAGED;
    }
    trace->bookmark.offset = input_offset(trace->input);
    if (packet->pid == trace->info.pid)
        return events_read(&trace->decoder, packet, err);
    fault_note(&trace->foreign_packets, packet->offset);
    cursor_abandon(&packet->events);
    return OUTCOME_SOUND;
}

static bool decode_batch(struct trace *trace, struct error *err)
{
    enum outcome outcome = OUTCOME_SOUND;
    while (outcome == OUTCOME_SOUND && !trace->ended && !decoder_is_full(&trace->decoder))
        outcome = cursor_at_end(&trace->packet.events)
                      ? read_next_packet(trace, err)
                      : events_resume(&trace->decoder, &trace->packet, err);
    if (outcome == OUTCOME_DAMAGED) {
        trace->ended = trace->damaged = true;
        trace->is_lost = trace->bookmark.offset > trace->packet.offset;
        trace->damage = *err;
    }
    return outcome != OUTCOME_FAILED;
}

/* The decoder takes over the slot's memory for its next batch. */
static bool decode(void *context, size_t slot, bool *is_last, struct error *err)
{
    struct trace *trace = context;
    if (!decode_batch(trace, err))
        return false;
    struct event_batch used = trace->batches[slot];
    used.events.count = 0;
    used.steps.count = 0;
    used.frames.count = 0;
    trace->batches[slot] = trace->decoder.batch;
    trace->decoder.batch = used;
    *is_last = trace->ended;
    return true;
}

static bool find_stacks(void *context, size_t slot, bool *is_last, struct error *err)
{
    (void)is_last;
    struct trace *trace = context;
    return stacks_add(&trace->stacks, &trace->batches[slot], err);
}

static bool write_log(void *context, size_t slot, bool *is_last, struct error *err)
{
    (void)is_last;
    struct trace *trace = context;
    return ledger_add(&trace->ledger, &trace->batches[slot], err);
}

bool trace_read_events(struct trace *trace, struct input *input, struct error *err)
{
    if (trace->is_lost)
        return true;
    trace->input = input;
    trace->packet = (struct packet){0};
    trace->ended = false;
    trace->damaged = false;

    static stage *const stages[] = {decode, find_stacks, write_log};
    bool ok = stages_run(stages, COUNT_OF(stages), trace, err);
    trace->input = NULL;
    return ok;
}

/* ---- The profile ---- */

struct filling {
    struct trace *trace;
    struct profile *profile;
    uint32_t *node_of_stack;
};

static bool fill_half(void *context, size_t half, struct error *err)
{
    const struct filling *filling = context;
    struct trace *trace = filling->trace;
    struct profile *profile = filling->profile;
    if (half == 0)
        return stacks_fill_tree(&trace->stacks, &profile->trees[MAIN_TREE], filling->node_of_stack,
                                err);
    profile->log = ledger_publish(&trace->ledger, err);
    if (!profile->log || !profile_copy_frames(profile, trace->names, err))
        return false;
    return profile_add_up(profile, err);
}

bool trace_fill_profile(struct trace *trace, struct profile *profile, struct error *err)
{
    size_t count = trace->stacks.numbered;
    struct filling filling = {trace, profile, array_new(count, sizeof(uint32_t))};
    if (!filling.node_of_stack)
        return error_memory(err);
    if (!parallel_run(fill_half, &filling, 2, err)) {
        free(filling.node_of_stack);
        return false;
    }
    assert(profile->log->stack_count == count);
    profile->log->node_of_stack.items = filling.node_of_stack;
    profile->log->node_of_stack.count = count;
    profile->log->node_of_stack.capacity = count;
    return true;
}

void trace_free(struct trace *trace)
{
    decoder_free(&trace->decoder);
    for (size_t i = 0; i < STAGE_SLOTS; i++)
        event_batch_free(&trace->batches[i]);
    stacks_free(&trace->stacks);
    ledger_free(&trace->ledger);
    profile_free(trace->names);
}
