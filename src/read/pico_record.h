/* The records in an RP2040 probe's stream. Each is little-endian 32-bit words: a header with the
 * core and the number of frames, the time in microseconds, and the addresses, innermost first.
 *
 * The probe drops bytes without notice and sends no checksum. A record therefore counts only when
 * another header, or the end, follows it. */
#ifndef READ_PICO_RECORD_H
#define READ_PICO_RECORD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PICO_FORMAT "pico" /* the name of its reader */
#define PICO_CORES 2
#define PICO_DEPTH_LIMIT 62
#define PICO_LOOKAHEAD ((size_t)4 * (2 + PICO_DEPTH_LIMIT + 1)) /* a record and the next header */

struct pico_record {
    unsigned core, depth;
    uint32_t time;
    uint32_t addresses[PICO_DEPTH_LIMIT]; /* each inside its instruction, with no Thumb bit */
};

/* Decodes the record that starts these bytes and returns its size, or 0 if none does. Fewer than
 * PICO_LOOKAHEAD bytes are taken for the end of the stream. */
size_t pico_record_decode(const uint8_t *bytes, size_t size, struct pico_record *record);

struct pico_count {
    uint64_t records, skipped_bytes;
};

/* Counts what is in these bytes, and returns how many it used: all if the stream has `ended`, and
 * otherwise all but fewer than PICO_LOOKAHEAD. */
size_t pico_record_count(const uint8_t *bytes, size_t size, bool ended, struct pico_count *count);

#endif
