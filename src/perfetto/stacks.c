/* Call stacks, and what refers to them: CPU samples and heap snapshots. */
#include "trace.h"

#define THE_MAPPING 1 /* Perfetto wants every frame in one, with a build id and a path */
#define CPU_MODE_USER 2
#define CLOCK_COARSE_MONOTONIC 4
#define CLOCK_BOOT 6

static void define_mapping(struct pftrace *trace)
{
    pft_define_text(trace, INTERNED_BUILD_ID, THE_MAPPING, "");
    pft_define_text(trace, INTERNED_MAPPING_PATH, THE_MAPPING, "program");
    size_t start = wire_open(&trace->interned, INTERNED_MAPPING);
    wire_number(&trace->interned, ENTRY_ID, THE_MAPPING);
    wire_number(&trace->interned, MAPPING_BUILD_ID, THE_MAPPING);
    wire_number(&trace->interned, MAPPING_PATH, THE_MAPPING);
    wire_close(&trace->interned, start);
}

pftrace_frame pftrace_add_frame(struct pftrace *trace, const char *function)
{
    if (pft_settle(trace))
        return 0;
    if (!function) {
        pft_misuse(trace, __func__, "the name is NULL");
        return 0;
    }
    pft_open_packet(trace, OPEN_OTHER, SEQUENCE_STACKS, NULL);
    if (!trace->frame_count)
        define_mapping(trace);

    pftrace_frame frame = ++trace->frame_count;
    pft_define_text(trace, INTERNED_FUNCTION, frame, function);
    size_t start = wire_open(&trace->interned, INTERNED_FRAME);
    wire_number(&trace->interned, ENTRY_ID, frame);
    wire_number(&trace->interned, FRAME_FUNCTION, frame);
    wire_number(&trace->interned, FRAME_MAPPING, THE_MAPPING);
    /* Frames with one name and one offset would be merged, and their heap totals confused. */
    wire_number(&trace->interned, FRAME_OFFSET, frame);
    wire_close(&trace->interned, start);
    return pft_settle(trace) ? 0 : frame;
}

static bool are_frames(const struct pftrace *trace, const pftrace_frame *frames, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (frames[i] < 1 || frames[i] > trace->frame_count)
            return false;
    return true;
}

/* As wire_number() for each, but with one check for room: these are most of a heap profile. */
static void add_frames(struct wire *wire, const pftrace_frame *frames, size_t count)
{
    const size_t longest = 6; /* a key, and 32 bits as a varint */
    if (!wire_reserve(wire, count < SIZE_MAX / longest ? count * longest : SIZE_MAX))
        return;
    uint8_t *next = wire->data + wire->size;
    for (size_t i = 0; i < count; i++) {
        *next++ = STACK_FRAME << 3 | WIRE_VARINT;
        next += wire_store_varint(next, frames[i]);
    }
    wire->size = (size_t)(next - wire->data);
}

pftrace_stack pftrace_add_stack(struct pftrace *trace, const pftrace_frame *frames, size_t count)
{
    if (pft_settle(trace))
        return 0;
    if (!frames || !count || !are_frames(trace, frames, count)) {
        pft_misuse(trace, __func__, "the stack is empty, or has an unknown frame");
        return 0;
    }
    pft_open_packet(trace, OPEN_OTHER, SEQUENCE_STACKS, NULL);
    pftrace_stack stack = ++trace->stack_count;
    size_t start = wire_open(&trace->interned, INTERNED_STACK);
    wire_number(&trace->interned, ENTRY_ID, stack);
    add_frames(&trace->interned, frames, count);
    wire_close(&trace->interned, start);
    return pft_settle(trace) ? 0 : stack;
}

/* What is wrong with the arguments that samples and heap totals share, or NULL. */
static const char *find_fault(struct pftrace *trace, pftrace_track track, enum track_kind kind,
                              pftrace_stack stack, int64_t time)
{
    if (!pft_track(trace, track, kind))
        return kind == KIND_THREAD ? "the track is not a thread" : "the track is not a process";
    if (stack < 1 || stack > trace->stack_count)
        return "the stack is unknown";
    return time < 0 ? "the time is negative" : NULL;
}

enum pftrace_status pftrace_sample(struct pftrace *trace, pftrace_track thread, uint32_t cpu,
                                   pftrace_stack stack, int64_t time)
{
    enum pftrace_status status = pft_settle(trace);
    if (status)
        return status;
    const char *fault = find_fault(trace, thread, KIND_THREAD, stack, time);
    if (fault)
        return pft_misuse(trace, __func__, fault);

    const struct track *track = &trace->tracks[thread - 1];
    pft_open_packet(trace, OPEN_OTHER, SEQUENCE_STACKS, &time);
    pft_open_message(trace, PACKET_SAMPLE);
    wire_number(&trace->out, SAMPLE_CPU, cpu);
    wire_number(&trace->out, SAMPLE_PID, (uint64_t)track->pid);
    wire_number(&trace->out, SAMPLE_TID, (uint64_t)track->tid);
    wire_number(&trace->out, SAMPLE_STACK, stack);
    wire_number(&trace->out, SAMPLE_CPU_MODE, CPU_MODE_USER);
    return pft_settle(trace);
}

/* A heap dump's time is on the coarse clock. It is dropped unless that is tied to the trace's. */
static void tie_clocks(struct pftrace *trace)
{
    const unsigned clocks[] = {CLOCK_BOOT, CLOCK_COARSE_MONOTONIC};
    pft_open_packet(trace, OPEN_OTHER, SEQUENCE_STACKS, NULL);
    pft_open_message(trace, PACKET_CLOCK_SNAPSHOT);
    for (size_t i = 0; i < sizeof clocks / sizeof *clocks; i++) {
        pft_open_message(trace, SNAPSHOT_CLOCK);
        wire_number(&trace->out, CLOCK_ID, clocks[i]);
        wire_number(&trace->out, CLOCK_TIME, 0);
        pft_close_message(trace);
    }
    pft_settle(trace);
}

static void open_dump(struct pftrace *trace, pftrace_track process, int64_t time)
{
    if (!trace->heap_packet_count)
        tie_clocks(trace);
    trace->heap_process = process;
    trace->heap_time = time;
    pft_open_packet(trace, OPEN_HEAP, SEQUENCE_STACKS, &time);
    pft_open_message(trace, PACKET_HEAP_PROFILE);
    wire_number(&trace->out, HEAP_PROFILE_INDEX, trace->heap_packet_count++);
    pft_open_message(trace, HEAP_PROFILE_DUMP);
    wire_number(&trace->out, DUMP_PID, (uint64_t)trace->tracks[process - 1].pid);
    wire_number(&trace->out, DUMP_TIME, (uint64_t)time);
    wire_text(&trace->out, DUMP_HEAP_NAME, "heap");
}

enum pftrace_status pftrace_heap(struct pftrace *trace, pftrace_track process, pftrace_stack stack,
                                 const struct pftrace_heap_totals *totals, int64_t time)
{
    if (!trace)
        return PFTRACE_MISUSE;
    bool joins = trace->open == OPEN_HEAP && trace->heap_process == process &&
                 trace->heap_time == time && trace->out.size < FLUSH_SIZE;
    enum pftrace_status status = joins ? pft_health(trace) : pft_settle(trace);
    if (status)
        return status;
    const char *fault =
        totals ? find_fault(trace, process, KIND_PROCESS, stack, time) : "the totals are NULL";
    if (fault)
        return pft_misuse(trace, __func__, fault);

    if (!joins)
        open_dump(trace, process, time);
    pft_open_message(trace, DUMP_TOTALS);
    wire_number(&trace->out, TOTALS_STACK, stack);
    wire_number(&trace->out, TOTALS_ALLOCATED_BYTES, totals->allocated_bytes);
    wire_number(&trace->out, TOTALS_FREED_BYTES, totals->freed_bytes);
    wire_number(&trace->out, TOTALS_ALLOCATED_BLOCKS, totals->allocated_blocks);
    wire_number(&trace->out, TOTALS_FREED_BLOCKS, totals->freed_blocks);
    pft_close_message(trace);
    return pft_health(trace);
}
