/* The bytes of a profile, front to back, from a file or a pipe. open.h makes one.
 *
 * The input is read through a window and never mapped, since a file that shrinks under a mapping
 * kills the process. A failure ends the input early and is remembered: a reader treats it as the
 * end of the file, and read_profile() reports it. */
#ifndef READ_INPUT_H
#define READ_INPUT_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/progress.h"

#define LINE_LIMIT (1 << 20) /* bytes */

struct input;

/* Whether this is an uncompressed file, which can be forked and skips at no cost. */
bool input_is_seekable(const struct input *input);

/* A second reader of a seekable input, from `offset`, for another thread. It shows no progress.
 * Close it first: a failure of its own then passes to the original. */
struct input *input_fork(struct input *input, uint64_t offset, struct error *err);

void input_close(struct input *input);

/* The bytes ahead, without consuming them: at least `wanted`, unless the input ends first, and
 * often more. They stay valid until the next call other than input_skip() within them. The window
 * grows only as bytes arrive, so `wanted` may be a length that the file merely claims. */
const uint8_t *input_peek(struct input *input, size_t wanted, size_t *available);

/* Each returns how many bytes there were. A large read bypasses the window. */
uint64_t input_skip(struct input *input, uint64_t size);
size_t input_read(struct input *input, void *out, size_t size);

/* How many bytes were consumed, counted after decompression. */
uint64_t input_offset(const struct input *input);

struct line {
    const char *text; /* not NUL-terminated; valid until the next call on the input */
    size_t size;      /* without the LF and any CRs before it */
    uint64_t number;  /* from 1 */
    bool terminated;  /* false for a last line without an LF */
};

/* The next line. False at the end of the input; a line past LINE_LIMIT is a failure, unless it has
 * CRs, which then end lines too. */
bool input_line(struct input *input, struct line *line);

/* Some serial terminals end lines in CR alone. If the line that input_line() has just given has a
 * CR inside, this puts the line back to be read again as several, and returns true. */
bool input_split_line(struct input *input, const struct line *line);

/* For a reader that splits lines itself: consumes `count` whole lines, which are the next `size`
 * bytes that input_peek() gave. */
void input_skip_lines(struct input *input, size_t size, uint64_t count);

enum input_state {
    INPUT_SOUND,
    INPUT_DAMAGED, /* a compressed stream is cut or corrupt: what came before is good */
    INPUT_FAILED,  /* a read error, a limit, or no memory */
};

/* Unless the input is sound, `why` gets the cause. */
enum input_state input_state(const struct input *input, struct error *why);

#endif
