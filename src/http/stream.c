#include "http/stream.h"

#include <assert.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/cancel.h"
#include "base/system.h"

struct stream {
    struct stream_source source;
    struct cancel *cancel;
    const struct activity *activity;
    int read_end;
    FILE *write_end; /* the writer closes it */
    char buffer[1 << 16];
    pthread_t writer;
    bool joined;
    bool succeeded; /* these two are the writer's until it is joined */
    struct error failure;
};

static void *write_all(void *argument)
{
    struct stream *stream = argument;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    cancel_use(stream->cancel);
    error_set_activity(stream->activity);

    struct error *err = &stream->failure;
    bool ok = stream->source.write(stream->source.context, stream->write_end, err);
    stream->source.release(stream->source.context);
    if (ok && (fflush(stream->write_end) != 0 || ferror(stream->write_end)))
        ok = error_errno(err, "cannot write the download");
    stream->succeeded = ok;
    fclose(stream->write_end);
    return NULL;
}

static bool start_writer(struct stream *stream, struct error *err)
{
    int ends[2];
    if (!system_pipe(ends))
        return error_errno(err, "cannot start the download");
    stream->read_end = ends[0];
    stream->write_end = fdopen(ends[1], "wb");
    if (!stream->write_end) {
        close(ends[0]);
        close(ends[1]);
        return error_memory(err);
    }
    setvbuf(stream->write_end, stream->buffer, _IOFBF, sizeof stream->buffer);
    if (system_start_thread(&stream->writer, write_all, stream) != 0) {
        close(ends[0]);
        fclose(stream->write_end);
        return error_set(err, "cannot start a thread: " OUT_OF_MEMORY);
    }
    return true;
}

struct stream *stream_start(struct stream_source source, struct error *err)
{
    struct stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        source.release(source.context);
        error_memory(err);
        return NULL;
    }
    stream->source = source;
    stream->cancel = cancel_current();
    stream->activity = error_activity();
    if (!start_writer(stream, err)) {
        source.release(source.context);
        free(stream);
        return NULL;
    }
    return stream;
}

static void join_writer(struct stream *stream)
{
    if (!stream->joined)
        pthread_join(stream->writer, NULL);
    stream->joined = true;
}

bool stream_read(struct stream *stream, void *bytes, size_t size, size_t *got, struct error *err)
{
    assert(size > 0);
    ssize_t count = read(stream->read_end, bytes, size);
    while (count < 0 && errno == EINTR)
        count = read(stream->read_end, bytes, size);
    if (count < 0)
        return error_errno(err, "cannot read the download");
    *got = (size_t)count;
    if (count > 0)
        return true;

    join_writer(stream);
    if (!stream->succeeded)
        *err = stream->failure;
    return stream->succeeded;
}

void stream_free(struct stream *stream)
{
    if (!stream)
        return;
    close(stream->read_end);
    join_writer(stream);
    free(stream);
}
