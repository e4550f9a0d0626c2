/* Failures travel back to the caller: a function that can fail takes a `struct error *` last,
 * fills it, and returns false or NULL. Only main() turns one into an exit status. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

enum error_kind {
    ERROR_FAILURE, /* bad input, or the system refused */
    ERROR_USAGE,   /* a bad option or parameter */
    ERROR_REQUEST, /* a well-formed question that this profile cannot answer */
    ERROR_BUDGET,  /* `check` found a budget exceeded */
};

struct error {
    enum error_kind kind;
    char message[1024]; /* one line, no full stop; may hold a profile's text, so escape it */
};

/* What a thread is doing. A message that ends in OUT_OF_MEMORY is completed from it:
 *
 *     out of memory while reading the profile; free some memory, or record a shorter run ...
 */
struct activity {
    const char *doing;
    const char *advice; /* how to need less memory; may be NULL */
};

/* A thread starts with this one, since those that work in the background read. The others are in
 * present/activities.h. */
extern const struct activity activity_reading;

#define OUT_OF_MEMORY "out of memory"
#define ADVICE_SMALLER_PROFILE "record a shorter run or fewer samples"

/* Returns the one before. The threads of parallel_run() inherit their caller's. */
const struct activity *error_set_activity(const struct activity *activity);
const struct activity *error_activity(void);

void error_format(struct error *err, enum error_kind kind, const char *format, ...)
    PRINTF_LIKE(3, 4);
void error_format_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

static inline bool error_false(void)
{
    return false;
}

/* Each of these is false, for `return error_set(...)`. As macros they show that to analysers. */
#define error_set(err, ...) (error_format(err, ERROR_FAILURE, __VA_ARGS__), error_false())
#define error_usage(err, ...) (error_format(err, ERROR_USAGE, __VA_ARGS__), error_false())
#define error_request(err, ...) (error_format(err, ERROR_REQUEST, __VA_ARGS__), error_false())
#define error_memory(err) error_set(err, OUT_OF_MEMORY)
/* The text, a colon, and what errno says. */
#define error_errno(err, ...) (error_format_errno(err, __VA_ARGS__), error_false())
/* Puts the text and a colon before the message that is there. */
#define error_prefix(err, ...) (error_format_prefix(err, __VA_ARGS__), error_false())

#endif
