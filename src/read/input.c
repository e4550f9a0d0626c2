/* An input is a window on a file, on memory, or on what a filter makes of another input. */
#include "read/input.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "read/filter.h"

struct input {
    /* The source is a filter if there is one, else the descriptor, else memory. */
    struct filter *filter;
    struct input *below;
    int fd;
    const uint8_t *memory;
    bool seekable;
    uint64_t size;    /* of a seekable source, when it was opened: later growth is not read */
    uint64_t fetched; /* bytes taken from the source */
    bool ended;

    ARRAY(uint8_t) window; /* its bytes from `start` on are still to be consumed */
    size_t start;
    uint64_t line_count;

    struct input *original; /* of a fork */
    struct progress *progress;
    enum input_state state; /* kept in the lowest stage */
    struct error why;
};

void input_fail(struct input *input, enum input_state state, const char *format, ...)
{
    while (input->below)
        input = input->below;
    if (input->state != INPUT_SOUND)
        return;
    input->state = state;
    input->why.kind = ERROR_FAILURE;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(input->why.message, sizeof input->why.message, format, arguments);
    va_end(arguments);
}

enum input_state input_state(const struct input *input, struct error *why)
{
    while (input->below)
        input = input->below;
    if (input->state != INPUT_SOUND && why)
        *why = input->why;
    return input->state;
}

static size_t read_descriptor(struct input *input, uint8_t *out, size_t size)
{
    ssize_t got;
    do
        got = input->seekable ? pread(input->fd, out, size, (off_t)input->fetched)
                              : read(input->fd, out, size);
    while (got < 0 && errno == EINTR);
    if (got < 0)
        input_fail(input, INPUT_FAILED, "byte %" PRIu64 ": %s", input->fetched, strerror(errno));
    else if (got == 0 && input->seekable)
        input_fail(input, INPUT_FAILED, "byte %" PRIu64 ": the file shrank while it was being read",
                   input->fetched);
    return got < 0 ? 0 : (size_t)got;
}

/* Takes up to `size` bytes from the source; 0 at its end. */
static size_t fetch(struct input *input, uint8_t *out, size_t size)
{
    if (input->seekable && size > input->size - input->fetched)
        size = input->size - input->fetched;
    if (input->ended || !size || input_state(input, NULL) != INPUT_SOUND)
        size = 0;
    else if (input->filter)
        size = input->filter->read(input->filter, input->below, out, size);
    else if (input->fd >= 0)
        size = read_descriptor(input, out, size);
    else
        memcpy(out, input->memory + input->fetched, size);
    input->fetched += size;
    input->ended = !size;
    progress_update(input->progress, input->fetched, input->size);
    return size;
}

static size_t buffered(const struct input *input)
{
    return input->window.count - input->start;
}

static void fill(struct input *input, size_t wanted)
{
    if (input->start)
        memmove(input->window.items, input->window.items + input->start, buffered(input));
    input->window.count -= input->start;
    input->start = 0;
    while (input->window.count < wanted && !input->ended) {
        if (!array_reserve(&input->window, READ_SIZE)) {
            input_fail(input, INPUT_FAILED, "out of memory");
            input->ended = true;
            return;
        }
        input->window.count += fetch(input, input->window.items + input->window.count, READ_SIZE);
    }
}

const uint8_t *input_peek(struct input *input, size_t wanted, size_t *available)
{
    if (buffered(input) < wanted && !input->ended)
        fill(input, wanted);
    *available = buffered(input);
    return input->window.items ? input->window.items + input->start : (const uint8_t *)"";
}

uint64_t input_skip(struct input *input, uint64_t size)
{
    uint64_t left = size;
    while (left > buffered(input) && !input->ended) {
        left -= buffered(input);
        input->start = input->window.count;
        if (input->seekable) {
            uint64_t rest = input->size - input->fetched, step = left < rest ? left : rest;
            input->fetched += step;
            return size - left + step;
        }
        fill(input, 1);
    }
    size_t step = left < buffered(input) ? left : buffered(input);
    input->start += step;
    return size - left + step;
}

size_t input_read(struct input *input, void *out, size_t size)
{
    size_t available;
    const uint8_t *ahead = input_peek(input, size < READ_SIZE ? size : 0, &available);
    size_t done = size < available ? size : available;
    if (done)
        memcpy(out, ahead, done);
    input->start += done;
    while (done < size && !input->ended)
        done += fetch(input, (uint8_t *)out + done, size - done);
    return done;
}

uint64_t input_offset(const struct input *input)
{
    return input->fetched - buffered(input);
}

/* Puts an LF in the window for each of these bytes that is a CR, and has no LF after it. A CR at
 * the very end of the window waits for what follows. */
static void replace_returns(struct input *input, size_t size)
{
    uint8_t *text = input->window.items + input->start;
    for (size_t i = 0; i < size; i++) {
        bool is_alone = i + 1 < buffered(input) ? text[i + 1] != '\n' : input->ended;
        if (text[i] == '\r' && is_alone)
            text[i] = '\n';
    }
}

bool input_line(struct input *input, struct line *line)
{
    size_t searched = 0, available;
    const uint8_t *text, *end;
    do {
        text = input_peek(input, searched + 1, &available);
        end = memchr(text + searched, '\n', available - searched);
        if (available == searched)
            break;
        searched = available;
    } while (!end && searched <= LINE_LIMIT);

    size_t size = end ? (size_t)(end - text) : available;
    if (size > LINE_LIMIT) {
        replace_returns(input, size);
        end = memchr(text, '\n', available);
        size = end ? (size_t)(end - text) : available;
    }
    if (size > LINE_LIMIT) {
        input_fail(input, INPUT_FAILED, "line %" PRIu64 " is past the limit of 1 MiB for a line",
                   input->line_count + 1);
        return false;
    }
    if (!available)
        return false;
    input->start += size + (end != NULL);
    while (size && text[size - 1] == '\r')
        size--;
    *line = (struct line){(const char *)text, size, ++input->line_count, end != NULL};
    return true;
}

bool input_split_line(struct input *input, const struct line *line)
{
    if (!memchr(line->text, '\r', line->size))
        return false;
    size_t end = input->start;
    input->start = (const uint8_t *)line->text - input->window.items;
    input->line_count--;
    if (line->terminated)
        end = input->start + line->size;
    if (line->text[0] == '\r')
        input->start++; /* the line before ended in LF and CR */
    replace_returns(input, end - input->start);
    return true;
}

void input_skip_lines(struct input *input, size_t size, uint64_t count)
{
    input->start += size;
    input->line_count += count;
}

static struct input *new_input(struct input model, struct error *err)
{
    struct input *input = malloc(sizeof *input);
    if (input)
        *input = model;
    else
        error_memory(err);
    return input;
}

struct input *input_from_filter(struct filter *filter, struct input *below, struct error *err)
{
    struct input *input =
        new_input((struct input){.filter = filter, .below = below, .fd = -1}, err);
    if (!input)
        filter->close(filter);
    return input;
}

static bool describe_file(struct input *input, struct error *err)
{
    struct stat status;
    if (input->fd < 0 || fstat(input->fd, &status) != 0)
        return error_set(err, "%s", strerror(errno));
    if (S_ISDIR(status.st_mode))
        return error_set(err, "is a directory, not a profile");
    /* Files under /proc claim to be empty, and standard input may not be at its start. */
    input->seekable =
        S_ISREG(status.st_mode) && status.st_size > 0 && lseek(input->fd, 0, SEEK_CUR) == 0;
    input->size = input->seekable ? (uint64_t)status.st_size : 0;
    return true;
}

struct input *input_from_file(const char *path, struct progress *progress, struct error *err)
{
    struct input *input = new_input((struct input){.progress = progress}, err);
    if (!input)
        return NULL;
    input->fd = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (describe_file(input, err))
        return input;
    input_close(input);
    return NULL;
}

struct input *input_from_memory(const void *data, size_t size, struct error *err)
{
    struct input model = {.fd = -1, .memory = data, .seekable = true, .size = size};
    return new_input(model, err);
}

bool input_is_seekable(const struct input *input)
{
    return input->seekable;
}

struct input *input_fork(struct input *input, uint64_t offset, struct error *err)
{
    return new_input((struct input){.fd = input->fd,
                                    .memory = input->memory,
                                    .seekable = true,
                                    .size = input->size,
                                    .fetched = offset < input->size ? offset : input->size,
                                    .original = input},
                     err);
}

bool input_has_more_in_file(const struct input *input)
{
    const struct input *lowest = input;
    while (lowest->below)
        lowest = lowest->below;
    return !input->ended && lowest->seekable && lowest->fd >= 0;
}

struct input *input_replace_source(struct input *input, struct filter *filter)
{
    struct input *source = malloc(sizeof *source);
    if (!source)
        return NULL;
    *source = *input;
    *input = (struct input){
        .filter = filter,
        .fd = -1,
        .fetched = source->fetched,
        .start = source->start,
        .line_count = source->line_count,
    };
    input->window = source->window;
    memset(&source->window, 0, sizeof source->window);
    source->start = 0;
    return source;
}

void input_close(struct input *input)
{
    while (input) {
        struct input *below = input->below;
        if (input->filter)
            input->filter->close(input->filter);
        if (input->original && input->state != INPUT_SOUND)
            input_fail(input->original, input->state, "%s", input->why.message);
        if (!input->original && input->fd >= 0)
            close(input->fd);
        free(input->window.items);
        free(input);
        input = below;
    }
}
