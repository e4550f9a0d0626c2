/* Processes, threads and counters. A track's handle is also its uuid in the trace. */
#include "trace.h"

/* The units that Perfetto knows, in the order of their numbers from 1. */
static const char *const known_units[] = {"ns", "count", "bytes"};

/* Adds a track to a settled trace, and leaves its descriptor open. */
static pftrace_track add_track(struct pftrace *trace, struct track track)
{
    if (trace->track_count == trace->track_capacity) {
        struct track *tracks = pft_grow(trace->tracks, &trace->track_capacity, sizeof *tracks);
        if (!tracks) {
            pft_no_memory(trace);
            return 0;
        }
        trace->tracks = tracks;
    }
    trace->tracks[trace->track_count++] = track;
    pft_open_packet(trace, OPEN_OTHER, SEQUENCE_EVENTS, NULL);
    pft_open_message(trace, PACKET_TRACK);
    wire_number(&trace->out, TRACK_UUID, trace->track_count);
    return (pftrace_track)trace->track_count;
}

/* Settles the trace, and tells whether a track can be added. `fault` is a misuse, or NULL. */
static bool may_add(struct pftrace *trace, const char *function, const char *name,
                    const char *fault)
{
    if (pft_settle(trace))
        return false;
    if (!name || fault)
        pft_misuse(trace, function, name ? fault : "the name is NULL");
    return name && !fault;
}

static int32_t id_or_next(const struct pftrace *trace, int32_t id)
{
    return id ? id : (int32_t)trace->track_count + 1;
}

pftrace_track pftrace_add_process(struct pftrace *trace, const char *name, int32_t pid)
{
    if (!may_add(trace, __func__, name, pid < 0 ? "the pid is negative" : NULL))
        return 0;
    struct track track = {.kind = KIND_PROCESS, .pid = id_or_next(trace, pid)};
    pftrace_track handle = add_track(trace, track);
    if (!handle)
        return 0;
    pft_open_message(trace, TRACK_PROCESS);
    wire_number(&trace->out, PROCESS_PID, (uint64_t)track.pid);
    wire_text(&trace->out, PROCESS_NAME, name);
    return pft_settle(trace) ? 0 : handle;
}

pftrace_track pftrace_add_thread(struct pftrace *trace, pftrace_track process, const char *name,
                                 int32_t tid)
{
    const struct track *parent = trace ? pft_track(trace, process, KIND_PROCESS) : NULL;
    const char *fault = tid < 0 ? "the tid is negative" : NULL;
    if (!may_add(trace, __func__, name, parent ? fault : "the parent is not a process"))
        return 0;
    struct track track = {.kind = KIND_THREAD, .pid = parent->pid, .tid = id_or_next(trace, tid)};
    pftrace_track handle = add_track(trace, track);
    if (!handle)
        return 0;
    wire_number(&trace->out, TRACK_PARENT, process);
    pft_open_message(trace, TRACK_THREAD);
    wire_number(&trace->out, THREAD_PID, (uint64_t)track.pid);
    wire_number(&trace->out, THREAD_TID, (uint64_t)track.tid);
    wire_text(&trace->out, THREAD_NAME, name);
    return pft_settle(trace) ? 0 : handle;
}

static void add_unit(struct wire *out, const char *unit)
{
    for (size_t i = 0; i < sizeof known_units / sizeof *known_units; i++)
        if (strcmp(unit, known_units[i]) == 0) {
            wire_number(out, COUNTER_UNIT, i + 1);
            return;
        }
    wire_text(out, COUNTER_UNIT_NAME, unit);
}

pftrace_track pftrace_add_counter(struct pftrace *trace, pftrace_track parent, const char *name,
                                  const char *unit)
{
    bool placed = !parent || (trace && pft_track(trace, parent, KIND_PROCESS | KIND_THREAD));
    if (!may_add(trace, __func__, name, placed ? NULL : "the parent is not a process or a thread"))
        return 0;
    pftrace_track handle = add_track(trace, (struct track){.kind = KIND_COUNTER});
    if (!handle)
        return 0;
    if (parent)
        wire_number(&trace->out, TRACK_PARENT, parent);
    wire_text(&trace->out, TRACK_NAME, name);
    /* Even without a unit: a reader drops the values of a track that lacks this message. */
    pft_open_message(trace, TRACK_COUNTER);
    if (unit && *unit)
        add_unit(&trace->out, unit);
    return pft_settle(trace) ? 0 : handle;
}
