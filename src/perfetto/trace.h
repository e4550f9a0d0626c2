/* The inside of a trace, shared by the library's files.
 *
 * Packets are encoded straight into `out`. The latest stays open there, so that annotations can be
 * added to it, until the next call that is not such an addition settles it. */
#ifndef PFTRACE_TRACE_H
#define PFTRACE_TRACE_H

#include "pftrace.h"
#include "schema.h"
#include "wire.h"

#define FLUSH_SIZE (1 << 16)
#define EVENT_DEPTH 2 /* the messages that an event keeps open: its packet, and itself */

/* Each sequence has its own interned data. That of events is forgotten when its table fills up;
 * frames and stacks must last. */
enum sequence {
    SEQUENCE_EVENTS = 1,
    SEQUENCE_STACKS,
};

/* The values are those of EVENT_TYPE, up to OPEN_COUNT. */
enum open_packet {
    OPEN_NOTHING,
    OPEN_BEGIN,
    OPEN_END,
    OPEN_INSTANT,
    OPEN_COUNT,
    OPEN_HEAP,
    OPEN_ACTUAL_DISPLAY,
    OPEN_ACTUAL_SURFACE,
    OPEN_OTHER,
};

enum track_kind {
    KIND_PROCESS = 1,
    KIND_THREAD = 2,
    KIND_COUNTER = 4,
};

struct track {
    enum track_kind kind;
    int32_t pid, tid;
    int64_t *begins; /* the times of the open slices, outermost first */
    size_t depth, capacity;
};

struct open_message {
    size_t start;
    unsigned item_field; /* where annotations can go inside it, their field */
};

struct pftrace {
    pftrace_writer *write;
    void *context;
    FILE *stream; /* or NULL, for a callback */
    bool owns_stream;

    enum pftrace_status status;
    char message[160];

    struct wire out;
    enum open_packet open;
    /* The packet, its content, and what is open inside that. */
    struct open_message messages[EVENT_DEPTH + PFTRACE_NESTING_LIMIT + 1];
    size_t depth;
    struct wire interned;              /* what the open packet defines */
    bool started[SEQUENCE_STACKS + 1]; /* false until a packet has cleared the sequence's state */

    bool accepts_any_nesting;
    bool interning;
    struct strings *strings;

    struct track *tracks; /* that of handle i at i - 1 */
    size_t track_count, track_capacity;

    uint32_t frame_count, stack_count;
    uint64_t heap_packet_count;
    pftrace_track heap_process; /* of an open heap packet, */
    int64_t heap_time;          /* which further totals can join */
};

/* ---- trace.c ---- */

/* Each remembers a failure, and returns its status. */
enum pftrace_status pft_misuse(struct pftrace *trace, const char *function, const char *what);
enum pftrace_status pft_no_memory(struct pftrace *trace);

/* PFTRACE_OK if the trace can be written to, which an earlier misuse does not prevent. */
static inline enum pftrace_status pft_health(struct pftrace *trace)
{
    if (!trace)
        return PFTRACE_MISUSE;
    if (trace->out.failed || trace->interned.failed)
        return pft_no_memory(trace);
    return trace->status == PFTRACE_MISUSE ? PFTRACE_OK : trace->status;
}

/* Completes the open packet, and writes out if enough has gathered. Returns the health. */
enum pftrace_status pft_settle(struct pftrace *trace);

/* Opens a packet in a settled trace. It has no time if `time` is NULL. */
void pft_open_packet(struct pftrace *trace, enum open_packet kind, enum sequence sequence,
                     const int64_t *time);

static inline void pft_open_message(struct pftrace *trace, unsigned field)
{
    trace->messages[trace->depth++] = (struct open_message){.start = wire_open(&trace->out, field)};
}

static inline void pft_close_message(struct pftrace *trace)
{
    wire_close(&trace->out, trace->messages[--trace->depth].start);
}

/* Returns a larger array in place of a full one; NULL, leaving that as it is, on failure. */
void *pft_grow(void *items, size_t *capacity, size_t item_size);

/* ---- tracks.c ---- */

/* NULL unless the handle is that of a track of one of these kinds. */
static inline struct track *pft_track(struct pftrace *trace, pftrace_track handle, unsigned kinds)
{
    bool exists = handle >= 1 && handle <= trace->track_count;
    return exists && (trace->tracks[handle - 1].kind & kinds) ? &trace->tracks[handle - 1] : NULL;
}

/* ---- strings.c ---- */

enum string_kind {
    STRING_EVENT_NAME,
    STRING_KEY,
    STRING_VALUE,
};

/* For free(). NULL when memory runs out. */
struct strings *pft_strings_new(void);

/* Between packets: starts afresh if the table is full. */
void pft_strings_make_room(struct pftrace *trace);

/* Adds a string to the open message, as an id if it can. */
void pft_add_string(struct pftrace *trace, enum string_kind kind, const char *text);

/* Gives a text an id in one of Perfetto's tables, through the open packet. */
void pft_define_text(struct pftrace *trace, unsigned table, uint32_t id, const char *text);

#endif
