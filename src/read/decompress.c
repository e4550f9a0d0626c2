/* gzip and zstd. Both formats allow several streams in one file, which read as one. */
#include "read/decompress.h"

#define ZLIB_CONST
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#define STEP_LIMIT (1u << 30) /* zlib counts in 32 bits */

static size_t give_up(struct input *below, const char *format, const char *cause)
{
    input_fail(below, INPUT_DAMAGED, "the %s stream %s (byte %" PRIu64 " of the file)", format,
               cause, input_offset(below));
    return 0;
}

struct gzip_filter {
    struct filter filter;
    z_stream stream;
    bool between_streams;
};

static size_t gzip_read(struct filter *filter, struct input *below, uint8_t *out, size_t size)
{
    struct gzip_filter *gzip = (struct gzip_filter *)filter;
    z_stream *stream = &gzip->stream;
    stream->next_out = out;
    stream->avail_out = size < STEP_LIMIT ? size : STEP_LIMIT;
    while (stream->next_out == out) {
        size_t available;
        const uint8_t *in = input_peek(below, 1, &available);
        if (gzip->between_streams && (!available || !*in)) /* tapes pad with zeros */
            return 0;
        stream->next_in = in;
        stream->avail_in = available < STEP_LIMIT ? available : STEP_LIMIT;
        int status = inflate(stream, Z_NO_FLUSH);
        input_skip(below, stream->next_in - in);
        gzip->between_streams = status == Z_STREAM_END;
        if (status == Z_STREAM_END) {
            inflateReset(stream);
        } else if (status != Z_OK) {
            if (status == Z_MEM_ERROR)
                input_fail(below, INPUT_FAILED, "out of memory");
            give_up(below, "gzip", status == Z_BUF_ERROR ? "is cut short" : "is corrupt");
            break;
        }
    }
    return stream->next_out - out;
}

static void gzip_close(struct filter *filter)
{
    inflateEnd(&((struct gzip_filter *)filter)->stream);
    free(filter);
}

bool gzip_filter_open(const uint8_t *head, size_t size, struct filter **filter, struct error *err)
{
    if (size < 3 || memcmp(head, "\x1f\x8b\x08", 3) != 0)
        return true;
    struct gzip_filter *gzip = calloc(1, sizeof *gzip);
    if (!gzip || inflateInit2(&gzip->stream, 16 + MAX_WBITS) != Z_OK) {
        free(gzip);
        return error_memory(err);
    }
    gzip->filter = (struct filter){gzip_read, gzip_close};
    *filter = &gzip->filter;
    return true;
}

struct zstd_filter {
    struct filter filter;
    ZSTD_DCtx *context;
    bool between_streams;
};

static size_t zstd_read(struct filter *filter, struct input *below, uint8_t *out, size_t size)
{
    struct zstd_filter *zstd = (struct zstd_filter *)filter;
    /* A step that fails delivers nothing, so take no more than one block in it. */
    ZSTD_outBuffer to = {out, size < ZSTD_BLOCKSIZE_MAX ? size : ZSTD_BLOCKSIZE_MAX, 0};
    while (!to.pos) {
        ZSTD_inBuffer from = {0};
        from.src = input_peek(below, 1, &from.size);
        if (!from.size && zstd->between_streams)
            return 0;
        size_t status = ZSTD_decompressStream(zstd->context, &to, &from);
        input_skip(below, from.pos);
        if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
            input_fail(below, INPUT_FAILED, "out of memory");
        if (ZSTD_isError(status))
            return give_up(below, "zstd", "is corrupt");
        zstd->between_streams = status == 0;
        if (!from.size && !to.pos && status)
            return give_up(below, "zstd", "is cut short");
    }
    return to.pos;
}

static void zstd_close(struct filter *filter)
{
    ZSTD_freeDCtx(((struct zstd_filter *)filter)->context);
    free(filter);
}

bool zstd_filter_open(const uint8_t *head, size_t size, struct filter **filter, struct error *err)
{
    if (size < 4)
        return true;
    uint32_t magic = head[0] | head[1] << 8 | head[2] << 16 | (uint32_t)head[3] << 24;
    bool is_skippable = (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
    if (magic != ZSTD_MAGICNUMBER && !is_skippable) /* pzstd starts with a skippable frame */
        return true;
    struct zstd_filter *zstd = calloc(1, sizeof *zstd);
    if (zstd)
        zstd->context = ZSTD_createDCtx();
    if (!zstd || !zstd->context) {
        free(zstd);
        return error_memory(err);
    }
    /* What `zstd --long=31` writes. Only the part of the window that is used takes memory. */
    ZSTD_DCtx_setParameter(zstd->context, ZSTD_d_windowLogMax,
                           ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    zstd->filter = (struct filter){zstd_read, zstd_close};
    *filter = &zstd->filter;
    return true;
}
