/* Compressed output, through zlib. */
#include "export/gzip.h"

#include <stdlib.h>
#define ZLIB_CONST
#include <zlib.h>

#define GZIP_WINDOW_BITS (16 + MAX_WBITS) /* the 16 asks for gzip's header */
#define MEMORY_LEVEL 8
#define LEVEL 3 /* the last of the fast ones */
#define PIECE_SIZE (1 << 16)

struct gzip {
    z_stream stream;
    FILE *out;
    unsigned char piece[PIECE_SIZE];
};

struct gzip *gzip_open(FILE *out, struct error *err)
{
    struct gzip *gzip = calloc(1, sizeof *gzip);
    if (!gzip || deflateInit2(&gzip->stream, LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                              Z_DEFAULT_STRATEGY) != Z_OK) {
        free(gzip);
        (void)error_memory(err);
        return NULL;
    }
    gzip->out = out;
    return gzip;
}

/* deflate() cannot fail on a sound stream: it stops when it wants more input or more room. */
static void drain(struct gzip *gzip, int flush)
{
    do {
        gzip->stream.next_out = gzip->piece;
        gzip->stream.avail_out = PIECE_SIZE;
        deflate(&gzip->stream, flush);
        fwrite(gzip->piece, 1, PIECE_SIZE - gzip->stream.avail_out, gzip->out);
    } while (gzip->stream.avail_out == 0);
}

void gzip_write(struct gzip *gzip, const void *data, size_t size)
{
    gzip->stream.next_in = data;
    while (size) {
        gzip->stream.avail_in = size < PIECE_SIZE ? size : PIECE_SIZE;
        size -= gzip->stream.avail_in;
        drain(gzip, Z_NO_FLUSH);
    }
}

void gzip_finish(struct gzip *gzip)
{
    drain(gzip, Z_FINISH);
}

void gzip_free(struct gzip *gzip)
{
    if (gzip)
        deflateEnd(&gzip->stream);
    free(gzip);
}
