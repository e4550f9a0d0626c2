/* LEB128 varints: seven bits in each byte, lowest first, with the top bit set in all but the last.
 */
#ifndef BASE_VARINT_H
#define BASE_VARINT_H

#include <stdint.h>

#define VARINT_LIMIT ((size_t)10) /* bytes */

/* Maps 0, -1, 1, -2 to 0, 1, 2, 3, so that a small negative number is short too. */
static inline uint64_t zigzag(uint64_t value)
{
    return value << 1 ^ -(value >> 63);
}

static inline uint64_t unzigzag(uint64_t value)
{
    return value >> 1 ^ -(value & 1);
}

/* Returns the end of the varint, and may write one byte beyond it. Many numbers take one byte or
 * two in no order that a branch could learn, so those two cases share one path. */
static inline uint8_t *varint_put(uint8_t *out, uint64_t value)
{
    for (; value >= 1 << 14; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    unsigned more = value >= 0x80;
    out[0] = (uint8_t)(value | more << 7);
    out[1] = (uint8_t)(value >> 7);
    return out + 1 + more;
}

/* Reads at most VARINT_LIMIT bytes, and moves past them. */
static inline uint64_t varint_take(const uint8_t **in)
{
    uint64_t byte = *(*in)++;
    uint64_t value = byte & 0x7F;
    for (unsigned shift = 7; byte >= 0x80 && shift < 64; shift += 7) {
        byte = *(*in)++;
        value |= (byte & 0x7F) << shift;
    }
    return value;
}

#endif
