/* Slices, instants, counter values and flows. */
#include "trace.h"

/* Settles the trace, and checks what every event has. */
static enum pftrace_status check_event(struct pftrace *trace, const char *function,
                                       enum open_packet type, pftrace_track track, int64_t time)
{
    enum pftrace_status status = pft_settle(trace);
    if (status)
        return status;
    if (type == OPEN_COUNT && !pft_track(trace, track, KIND_COUNTER))
        return pft_misuse(trace, function, "the track is not a counter");
    if (type != OPEN_COUNT && !pft_track(trace, track, KIND_PROCESS | KIND_THREAD))
        return pft_misuse(trace, function, "the track is not a process or a thread");
    return time < 0 ? pft_misuse(trace, function, "the time is negative") : PFTRACE_OK;
}

static void open_event(struct pftrace *trace, enum open_packet type, pftrace_track track,
                       int64_t time)
{
    pft_strings_make_room(trace);
    pft_open_packet(trace, type, SEQUENCE_EVENTS, &time);
    pft_open_message(trace, PACKET_EVENT);
    trace->messages[trace->depth - 1].item_field = EVENT_ANNOTATION;
    wire_number(&trace->out, EVENT_TYPE, type);
    wire_number(&trace->out, EVENT_TRACK, track);
}

enum pftrace_status pftrace_set_nesting_check(struct pftrace *trace, bool enabled)
{
    if (trace)
        trace->accepts_any_nesting = !enabled;
    return pft_health(trace);
}

static enum pftrace_status push_slice(struct pftrace *trace, const char *function,
                                      struct track *track, int64_t time)
{
    bool is_early = track->depth && time < track->begins[track->depth - 1];
    if (is_early && !trace->accepts_any_nesting)
        return pft_misuse(trace, function, "the slice begins before the one that it is in");
    if (track->depth == track->capacity) {
        int64_t *begins = pft_grow(track->begins, &track->capacity, sizeof *begins);
        if (!begins)
            return pft_no_memory(trace);
        track->begins = begins;
    }
    track->begins[track->depth++] = time;
    return PFTRACE_OK;
}

static enum pftrace_status add_named(struct pftrace *trace, const char *function,
                                     enum open_packet type, pftrace_track track, const char *name,
                                     int64_t time)
{
    enum pftrace_status status = check_event(trace, function, type, track, time);
    if (status)
        return status;
    if (!name)
        return pft_misuse(trace, function, "the name is NULL");
    if (type == OPEN_BEGIN)
        status = push_slice(trace, function, &trace->tracks[track - 1], time);
    if (status)
        return status;
    open_event(trace, type, track, time);
    pft_add_string(trace, STRING_EVENT_NAME, name);
    return pft_health(trace);
}

enum pftrace_status pftrace_begin(struct pftrace *trace, pftrace_track track, const char *name,
                                  int64_t time)
{
    return add_named(trace, __func__, OPEN_BEGIN, track, name, time);
}

enum pftrace_status pftrace_instant(struct pftrace *trace, pftrace_track track, const char *name,
                                    int64_t time)
{
    return add_named(trace, __func__, OPEN_INSTANT, track, name, time);
}

enum pftrace_status pftrace_end(struct pftrace *trace, pftrace_track track, int64_t time)
{
    enum pftrace_status status = check_event(trace, __func__, OPEN_END, track, time);
    if (status)
        return status;
    struct track *slices = &trace->tracks[track - 1];
    if (!trace->accepts_any_nesting) {
        if (!slices->depth)
            return pft_misuse(trace, __func__, "the track has no open slice");
        if (time < slices->begins[slices->depth - 1])
            return pft_misuse(trace, __func__, "the slice ends before it begins");
    }
    if (slices->depth)
        slices->depth--;
    open_event(trace, OPEN_END, track, time);
    return pft_health(trace);
}

enum pftrace_status pftrace_count(struct pftrace *trace, pftrace_track counter, int64_t value,
                                  int64_t time)
{
    enum pftrace_status status = check_event(trace, __func__, OPEN_COUNT, counter, time);
    if (status)
        return status;
    open_event(trace, OPEN_COUNT, counter, time);
    wire_number(&trace->out, EVENT_COUNT, (uint64_t)value);
    return pft_health(trace);
}

enum pftrace_status pftrace_count_double(struct pftrace *trace, pftrace_track counter, double value,
                                         int64_t time)
{
    enum pftrace_status status = check_event(trace, __func__, OPEN_COUNT, counter, time);
    if (status)
        return status;
    open_event(trace, OPEN_COUNT, counter, time);
    wire_double(&trace->out, EVENT_COUNT_DOUBLE, value);
    return pft_health(trace);
}

static enum pftrace_status add_flow(struct pftrace *trace, const char *function, unsigned field,
                                    uint64_t id)
{
    enum pftrace_status status = pft_health(trace);
    if (status)
        return status;
    if (trace->open != OPEN_BEGIN && trace->open != OPEN_INSTANT)
        return pft_misuse(trace, function, "it does not follow a begin or an instant");
    if (trace->depth > EVENT_DEPTH)
        return pft_misuse(trace, function, "a dictionary or an array is still open");
    wire_fixed64(&trace->out, field, id);
    return pft_health(trace);
}

enum pftrace_status pftrace_flow(struct pftrace *trace, uint64_t id)
{
    return add_flow(trace, __func__, EVENT_FLOW, id);
}

enum pftrace_status pftrace_flow_end(struct pftrace *trace, uint64_t id)
{
    return add_flow(trace, __func__, EVENT_FLOW_END, id);
}
