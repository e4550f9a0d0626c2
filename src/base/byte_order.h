/* From a number as it was copied out of a file to its value. Systems disagree on the header that
 * has such functions, but compilers agree on these built-in ones. */
#ifndef BASE_BYTE_ORDER_H
#define BASE_BYTE_ORDER_H

#include <stdint.h>

#define HOST_IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

static inline uint32_t from_little_endian_32(uint32_t stored)
{
    return HOST_IS_LITTLE_ENDIAN ? stored : __builtin_bswap32(stored);
}

static inline uint64_t from_little_endian_64(uint64_t stored)
{
    return HOST_IS_LITTLE_ENDIAN ? stored : __builtin_bswap64(stored);
}

static inline uint64_t from_big_endian_64(uint64_t stored)
{
    return HOST_IS_LITTLE_ENDIAN ? __builtin_bswap64(stored) : stored;
}

#endif
