/* A body that is read while it is being written. An exporter writes when it likes, and the HTTP
 * library reads when it likes, so the writer has a thread of its own, with a pipe between the two.
 * A full pipe holds the writer back, which is what bounds the memory. */
#ifndef HTTP_STREAM_H
#define HTTP_STREAM_H

#include <stdio.h>

#include "base/error.h"

struct stream_source {
    bool (*write)(void *context, FILE *out, struct error *err); /* need not check for errors */
    void (*release)(void *context); /* as soon as the writing has ended, or cannot start */
    void *context;
};

struct stream;

/* Starts the writer, which inherits this thread's activity and what can call off its work. NULL on
 * failure. */
struct stream *stream_start(struct stream_source source, struct error *err);

/* Waits for up to `size` bytes. `*got` is 0 at the end. False if the writer failed. */
bool stream_read(struct stream *stream, void *bytes, size_t size, size_t *got, struct error *err);

/* Makes further writes fail, and waits for the writer. It takes NULL. */
void stream_free(struct stream *stream);

#endif
