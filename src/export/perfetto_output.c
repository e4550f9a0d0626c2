#include "export/perfetto_output.h"

#include <errno.h>
#include <zlib.h>

#include "base/parallel.h"
#include "perfetto/schema.h"

#define RUN_SIZE (256 << 10) /* bytes; Perfetto's own compressed packets stay below 512 KiB */
#define LEVEL 3              /* the last of the fast ones */

static int write_bytes(FILE *stream, const void *data, size_t size)
{
    errno = 0;
    if (fwrite(data, 1, size, stream) == size)
        return 0;
    return errno ? errno : EIO;
}

/* Makes one packet of a run. It can only fail for want of memory. */
static bool compress_run(void *context, size_t index, struct error *err)
{
    struct perfetto_output *output = context;
    const struct wire *plain = &output->runs[index].plain;
    struct wire *packet = &output->runs[index].compressed;
    packet->size = 0;
    size_t packet_start = wire_open(packet, TRACE_PACKET);
    size_t field_start = wire_open(packet, PACKET_COMPRESSED);
    uLongf size = compressBound(plain->size);
    if (!wire_reserve(packet, size))
        return error_memory(err);
    if (compress2(packet->data + packet->size, &size, plain->data, plain->size, LEVEL) != Z_OK)
        return error_memory(err);
    packet->size += size;
    wire_close(packet, field_start);
    wire_close(packet, packet_start);
    if (packet->failed)
        return error_memory(err);
    return true;
}

int perfetto_output_flush(struct perfetto_output *output)
{
    size_t count = output->full_runs;
    if (count < PERFETTO_BATCH_RUNS && output->runs[count].plain.size > 0)
        count++;
    output->full_runs = 0;
    struct error no_memory;
    if (!parallel_run(compress_run, output, count, &no_memory))
        return ENOMEM;
    for (size_t i = 0; i < count; i++) {
        struct packet_run *run = &output->runs[i];
        run->plain.size = 0;
        int error = write_bytes(output->stream, run->compressed.data, run->compressed.size);
        if (error)
            return error;
    }
    return 0;
}

int perfetto_output_write(void *context, const void *packets, size_t size)
{
    struct perfetto_output *output = context;
    if (!output->compressing)
        return write_bytes(output->stream, packets, size);

    struct wire *run = &output->runs[output->full_runs].plain;
    if (!wire_reserve(run, size))
        return ENOMEM;
    memcpy(run->data + run->size, packets, size);
    run->size += size;
    if (run->size >= RUN_SIZE)
        output->full_runs++;
    if (output->full_runs < PERFETTO_BATCH_RUNS)
        return 0;
    return perfetto_output_flush(output);
}

void perfetto_output_free(struct perfetto_output *output)
{
    for (size_t i = 0; i < PERFETTO_BATCH_RUNS; i++) {
        wire_free(&output->runs[i].plain);
        wire_free(&output->runs[i].compressed);
    }
}
