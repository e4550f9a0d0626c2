/* Writes OCaml's marshalled values: put the items of one, in prefix order, then write it. */
#ifndef BENCH_MARSHAL_WRITER_H
#define BENCH_MARSHAL_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "vector.h"

struct writer {
    FILE *out;
    struct vector body;
    uint64_t objects; /* in the body so far */
    uint64_t words;   /* that they take in a 64-bit heap, which OCaml allocates before reading */
};

static inline void put_coded(struct writer *w, uint8_t code, uint64_t number, size_t size)
{
    uint8_t *bytes = extend(&w->body, 1 + size, 1);
    bytes[0] = code;
    for (size_t i = size; i > 0; i--, number >>= 8)
        bytes[i] = (uint8_t)number;
}

static inline void put_integer(struct writer *w, uint64_t number)
{
    if (number < 0x40)
        put_coded(w, 0x40 + number, 0, 0);
    else if (number < 0x80)
        put_coded(w, 0x00, number, 1);
    else if (number < 0x8000)
        put_coded(w, 0x01, number, 2);
    else if (number < 0x40000000)
        put_coded(w, 0x02, number, 4);
    else
        put_coded(w, 0x03, number, 8);
}

static inline void count_object(struct writer *w, uint64_t fields)
{
    w->objects++;
    w->words += 1 + fields;
}

static inline void put_block(struct writer *w, unsigned tag, uint64_t size)
{
    if (size)
        count_object(w, size);
    if (size < 8)
        put_coded(w, 0x80 + tag + (size << 4), 0, 0);
    else if (size < 1 << 22)
        put_coded(w, 0x08, size << 10 | tag, 4);
    else
        put_coded(w, 0x13, size << 10 | tag, 8);
}

static inline void put_time(struct writer *w, double time)
{
    uint64_t bits;
    memcpy(&bits, &time, sizeof bits);
    put_coded(w, 0x0C, __builtin_bswap64(bits), 8);
    count_object(w, 1);
}

static inline void put_address(struct writer *w, uint64_t address)
{
    put_coded(w, 0x19, '_' << 8 | 'j', 2);
    put_coded(w, 0, address, 8);
    count_object(w, 2);
}

/* Of fewer than 32 bytes. */
static inline void put_string(struct writer *w, const char *text)
{
    size_t size = strlen(text);
    put_coded(w, 0x20 + size, 0, 0);
    for (size_t i = 0; i < size; i++)
        put_coded(w, text[i], 0, 0);
    count_object(w, size / 8 + 1);
}

static inline void write_value(struct writer *w)
{
    uint64_t size = w->body.count;
    bool large = size > UINT32_MAX || w->words > UINT32_MAX;
    uint64_t words[] = {0x8495A6BE, size, w->objects, 0, w->words};
    uint64_t large_words[] = {0x8495A6BF,       0,          size >> 32,     size,
                              w->objects >> 32, w->objects, w->words >> 32, w->words};
    for (size_t i = 0; i < (large ? 8 : 5); i++)
        for (int shift = 24; shift >= 0; shift -= 8)
            putc((uint8_t)((large ? large_words : words)[i] >> shift), w->out);
    fwrite(w->body.items, 1, size, w->out);
    w->body.count = w->objects = w->words = 0;
}

static inline void write_integer(struct writer *w, uint64_t number)
{
    put_integer(w, number);
    write_value(w);
}

#endif
