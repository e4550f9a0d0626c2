/* A trace's life: opening, packets, writing out, failures, closing. */
#include "trace.h"

#include <errno.h>

enum {
    FLAG_STATE_CLEARED = 1,
    FLAG_NEEDS_STATE = 2,
};

/* A failure that ends the trace replaces a misuse; otherwise the first one stays. */
static enum pftrace_status fail(struct pftrace *trace, enum pftrace_status status,
                                const char *subject, const char *cause)
{
    if (!trace->status || (trace->status == PFTRACE_MISUSE && status != PFTRACE_MISUSE)) {
        trace->status = status;
        snprintf(trace->message, sizeof trace->message, "%s: %s", subject, cause);
    }
    return status;
}

enum pftrace_status pft_misuse(struct pftrace *trace, const char *function, const char *what)
{
    return fail(trace, PFTRACE_MISUSE, function, what);
}

enum pftrace_status pft_no_memory(struct pftrace *trace)
{
    return fail(trace, PFTRACE_NO_MEMORY, "cannot build the trace", "out of memory");
}

static void check_write(struct pftrace *trace, int error)
{
    if (error)
        fail(trace, PFTRACE_WRITE_FAILED, "cannot write the trace", strerror(error));
}

const char *pftrace_error(const struct pftrace *trace)
{
    if (!trace)
        return "the trace is NULL";
    return trace->status ? trace->message : NULL;
}

void pftrace_clear_misuse(struct pftrace *trace)
{
    if (trace && trace->status == PFTRACE_MISUSE)
        trace->status = PFTRACE_OK;
}

void *pft_grow(void *items, size_t *capacity, size_t item_size)
{
    size_t larger = 2 * *capacity + 8;
    items = larger < SIZE_MAX / 2 / item_size ? realloc(items, larger * item_size) : NULL;
    if (items)
        *capacity = larger;
    return items;
}

void pft_open_packet(struct pftrace *trace, enum open_packet kind, enum sequence sequence,
                     const int64_t *time)
{
    trace->open = kind;
    pft_open_message(trace, TRACE_PACKET);
    if (time)
        wire_number(&trace->out, PACKET_TIME, (uint64_t)*time);
    wire_number(&trace->out, PACKET_SEQUENCE, sequence);
    wire_number(&trace->out, PACKET_FLAGS,
                FLAG_NEEDS_STATE | (trace->started[sequence] ? 0 : FLAG_STATE_CLEARED));
    trace->started[sequence] = true;
}

static void close_packet(struct pftrace *trace)
{
    while (trace->depth > 1)
        pft_close_message(trace);
    if (trace->interned.size)
        wire_bytes(&trace->out, PACKET_INTERNED, trace->interned.data, trace->interned.size);
    trace->interned.size = 0;
    pft_close_message(trace);
    trace->open = OPEN_NOTHING;
}

static void write_out(struct pftrace *trace)
{
    if (!pft_health(trace) && trace->out.size)
        check_write(trace, trace->write(trace->context, trace->out.data, trace->out.size));
    trace->out.size = 0;
}

enum pftrace_status pft_settle(struct pftrace *trace)
{
    if (trace && trace->open) {
        close_packet(trace);
        if (trace->out.size >= FLUSH_SIZE)
            write_out(trace);
    }
    return pft_health(trace);
}

/* The cause of a failure of stdio, which need not set errno. */
static int stream_error(void)
{
    return errno ? errno : EIO;
}

static int write_stream(void *stream, const void *data, size_t size)
{
    errno = 0;
    return fwrite(data, 1, size, stream) == size ? 0 : stream_error();
}

struct pftrace *pftrace_open_callback(pftrace_writer *write, void *context)
{
    if (!write) {
        errno = EINVAL;
        return NULL;
    }
    struct pftrace *trace = malloc(sizeof *trace);
    struct strings *strings = pft_strings_new();
    if (!trace || !strings) {
        free(trace);
        free(strings);
        errno = ENOMEM;
        return NULL;
    }
    *trace =
        (struct pftrace){.write = write, .context = context, .interning = true, .strings = strings};
    return trace;
}

struct pftrace *pftrace_open_stream(FILE *stream)
{
    struct pftrace *trace = pftrace_open_callback(stream ? write_stream : NULL, stream);
    if (trace)
        trace->stream = stream;
    return trace;
}

struct pftrace *pftrace_open(const char *path)
{
    if (!path) {
        errno = EINVAL;
        return NULL;
    }
    FILE *stream = fopen(path, "wb");
    if (!stream)
        return NULL;
    struct pftrace *trace = pftrace_open_stream(stream);
    if (!trace) {
        fclose(stream);
        errno = ENOMEM;
        return NULL;
    }
    trace->owns_stream = true;
    return trace;
}

enum pftrace_status pftrace_flush(struct pftrace *trace)
{
    if (!trace)
        return PFTRACE_MISUSE;
    pft_settle(trace);
    write_out(trace);
    errno = 0;
    if (trace->stream && fflush(trace->stream) != 0)
        check_write(trace, stream_error());
    return trace->status;
}

enum pftrace_status pftrace_close(struct pftrace *trace)
{
    if (!trace)
        return PFTRACE_MISUSE;
    pftrace_flush(trace);
    if (trace->owns_stream && fclose(trace->stream) != 0)
        check_write(trace, stream_error());
    enum pftrace_status status = trace->status;

    for (size_t i = 0; i < trace->track_count; i++)
        free(trace->tracks[i].begins);
    free(trace->tracks);
    free(trace->strings);
    wire_free(&trace->out);
    wire_free(&trace->interned);
    free(trace);
    return status;
}
