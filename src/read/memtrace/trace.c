/* Reads the packets of a trace. Looking up stacks takes as long as all the rest, so the rest is
 * done on another core, some batches ahead. */
#include "read/memtrace/trace.h"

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

bool trace_read_info(struct trace *trace, struct trace_info *info, struct error *err)
{
    struct packet packet;
    enum packet_result result = packet_read(trace->input, &packet);
    if (result == PACKET_END || result == PACKET_CUT)
        return error_set(err, "byte 0: the file ends inside its first packet: it is cut short, or "
                              "not a memtrace trace");
    if (result == PACKET_NEWER)
        return error_set(err, "byte 0: memtrace format version %u is not supported, only 1 to %d",
                         packet.version, NEWEST_VERSION);
    if (result == PACKET_INVALID)
        return refuse_foreign(err);
    if (!read_info(&packet, info, err))
        return false;
    trace->version = packet.version;
    trace->pid = info->pid;
    trace->decoder.start_time = packet.time;
    return true;
}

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
    if (packet->pid == trace->pid)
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
        trace->damage = *err;
    }
    return outcome != OUTCOME_FAILED;
}

/* The decoder takes over the slot's memory for its next batch. */
static bool fill_slot(void *context, size_t slot, bool *last, struct error *err)
{
    struct trace *trace = context;
    if (!decode_batch(trace, err))
        return false;
    struct stack_batch used = trace->batches[slot];
    used.steps.count = used.frames.count = 0;
    trace->batches[slot] = trace->decoder.batch;
    trace->decoder.batch = used;
    *last = trace->ended;
    return true;
}

static bool read_batches(struct trace *trace, struct error *err)
{
    struct pipeline line;
    pipeline_start(&line, fill_slot, trace);
    size_t slot;
    enum pipeline_result result;
    do
        result = pipeline_take(&line, &slot, err);
    while (result == PIPELINE_SLOT && stacks_add(&trace->stacks, &trace->batches[slot], err));
    pipeline_stop(&line);
    return result == PIPELINE_END;
}

static bool finish_half(void *context, size_t half, struct error *err)
{
    struct trace *trace = context;
    if (half == 0)
        return stacks_fill_tree(&trace->stacks, &trace->profile->trees[MAIN_TREE], err);
    return ledger_finish(&trace->decoder.ledger, err) && profile_add_up(trace->profile, err);
}

bool trace_read_events(struct trace *trace, struct error *err)
{
    if (!read_batches(trace, err))
        return false;
    if (!parallel_run(finish_half, trace, 2, err))
        return false;
    return stacks_place_blocks(&trace->stacks, trace->profile->blocks.items, err);
}

void trace_free(struct trace *trace)
{
    decoder_free(&trace->decoder);
    for (size_t i = 0; i < PIPELINE_SLOTS; i++)
        stack_batch_free(&trace->batches[i]);
    stacks_free(&trace->stacks);
}
