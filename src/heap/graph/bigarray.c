#include "heap/graph/bigarray.h"

/* The fields of the block. */
enum {
    DATA = 1,
    DIMENSION_COUNT,
    FLAGS,
    PROXY, /* which it shares with its views */
    DIMENSIONS,
};

enum {
    PROXY_DATA = 1,
    PROXY_BYTES, /* 0 in most versions */
};

#define OWNER_MASK 0x600
#define OWNED_BY_OCAML 0x200
#define MOST_DIMENSIONS 16
#define MOST_BYTES (UINT64_C(1) << 46)
#define PAGE_SIZE 4096

static bool find_size(struct block_view block, uint64_t *bytes)
{
    static const uint8_t element_bytes[] = {4, 8, 1, 1, 2, 2, 4, 8, 8, 8, 8, 16, 1, 2};
    unsigned kind = block.fields[FLAGS] & 0xFF;
    uint64_t count = block.fields[DIMENSION_COUNT];
    if (kind >= COUNT_OF(element_bytes) || count > MOST_DIMENSIONS)
        return false;
    *bytes = element_bytes[kind];
    for (size_t i = 0; i < count; i++)
        if (__builtin_mul_overflow(*bytes, block.fields[DIMENSIONS + i], bytes))
            return false;
    return *bytes < MOST_BYTES;
}

/* The least that was asked of glibc's malloc, which rounds up, for the block at an address. It is 0
 * if the word before the address does not look like glibc's. */
static uint64_t size_from_malloc(const struct dump *dump, uint64_t address)
{
    enum {
        PREVIOUS_IN_USE = 1,
        MAPPED = 2,
    };
    uint64_t word = dump_word(dump, address - WORD);
    uint64_t size = word & ~UINT64_C(7);
    if (size < 4 * WORD || size >= MOST_BYTES || size % (2 * WORD))
        return 0;
    if (word & MAPPED) {
        bool is_sound = address % PAGE_SIZE == 2 * WORD && size % PAGE_SIZE == 0;
        return is_sound && size > PAGE_SIZE + 4 * WORD ? size - PAGE_SIZE - 4 * WORD : 0;
    }
    bool is_sound = dump_word(dump, address - WORD + size) & PREVIOUS_IN_USE;
    return is_sound && size > 6 * WORD ? size - 6 * WORD : 0;
}

bool bigarray_find_data(const struct dump *dump, struct block_view block,
                        struct bigarray_data *data)
{
    uint64_t bytes;
    if ((block.fields[FLAGS] & OWNER_MASK) != OWNED_BY_OCAML || !find_size(block, &bytes))
        return false;
    uint64_t proxy = block.fields[PROXY];
    *data = (struct bigarray_data){block.fields[DATA], (int64_t)bytes};
    if (!proxy)
        return bytes > 0;

    /* A view of ten bytes keeps the whole alive, whose own block may be gone. */
    data->address = dump_field(dump, proxy, PROXY_DATA);
    uint64_t reach = block.fields[DATA] - data->address + bytes;
    uint64_t whole = dump_field(dump, proxy, PROXY_BYTES);
    if (reach >= MOST_BYTES)
        return false;
    if (whole < reach || whole >= MOST_BYTES)
        whole = size_from_malloc(dump, data->address);
    data->bytes = (int64_t)(whole > reach ? whole : reach);
    return data->bytes > 0;
}
