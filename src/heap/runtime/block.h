/* An OCaml value is an integer, if it is odd, or else points to the first field of a block. The
 * word before that is the block's header. */
#ifndef HEAP_RUNTIME_BLOCK_H
#define HEAP_RUNTIME_BLOCK_H

#include <stdbool.h>
#include <stdint.h>

#define VALUE_NIL 1 /* the integer 0: also (), [] and None */

enum block_tag {
    TAG_FORCING = 244,      /* these two are OCaml 5's, and plain tags before it */
    TAG_CONTINUATION = 245, /* it points to a fiber */
    TAG_LAZY = 246,
    TAG_CLOSURE = 247,
    TAG_OBJECT = 248,
    TAG_INFIX = 249, /* inside a closure; its size is the way back to the start */
    TAG_FORWARD = 250,
    TAG_ABSTRACT = 251, /* from here on, the collector does not look at the fields */
    TAG_STRING = 252,
    TAG_FLOAT = 253,
    TAG_FLOAT_ARRAY = 254,
    TAG_CUSTOM = 255,
};

#define COLOR_FREE 2   /* in OCaml 4 */
#define COLOR_STATIC 3 /* in OCaml 5 */

static inline bool is_integer(uint64_t value)
{
    return value & 1;
}

static inline int64_t integer_of(uint64_t value)
{
    return (int64_t)value >> 1;
}

static inline unsigned header_tag(uint64_t header)
{
    return header & 0xFF;
}

static inline unsigned header_color(uint64_t header)
{
    return header >> 8 & 3;
}

/* In fields. */
static inline uint64_t header_size(uint64_t header)
{
    return header >> 10;
}

/* From a closure's second field. */
static inline int closure_arity(uint64_t information)
{
    return (int8_t)(information >> 56);
}

static inline uint64_t closure_first_value(uint64_t information)
{
    return information << 8 >> 9;
}

#endif
