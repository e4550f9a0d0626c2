#include "read/foreign.h"

#include <stdlib.h>
#include <string.h>

#include "base/array.h"

struct packing {
    const char *magic; /* in which a question mark stands for any byte */
    size_t size;
    const char *title;
    const char *command;
};

#define MAGIC(text) text, sizeof(text) - 1

/* Each command writes the content to standard output. */
static const struct packing compressions[] = {
    {MAGIC("\3757zXZ\0"), "xz", "xz -dc"},
    {MAGIC("]\0\0??\377\377\377\377\377\377\377\377"), "lzma", "xz -dc"},
    {MAGIC("BZh?1AY&SY"), "bzip2", "bzip2 -dc"},
    {MAGIC("\004\"M\030"), "lz4", "lz4 -dc"},
    {MAGIC("\002!L\030"), "lz4", "lz4 -dc"},
    {MAGIC("LZIP\001"), "lzip", "lzip -dc"},
    {MAGIC("\211LZO\0\r\n"), "lzop", "lzop -dc"},
    {MAGIC("\037\235\220"), "compress", "gzip -dc"},
};

static const struct packing archives[] = {
    {MAGIC("PK\003\004"), "a zip archive", "unzip FILE"},
    {MAGIC("PK\005\006"), "a zip archive", "unzip FILE"},
    {MAGIC("PK\007\010"), "a zip archive", "unzip FILE"},
    {MAGIC("7z\274\257\047\034"), "a 7z archive", "7z x FILE"},
    {MAGIC("Rar!\032\007"), "a RAR archive", "unrar x FILE"},
    {MAGIC("!<arch>\ndebian-binary"), "a Debian package", "dpkg-deb -x FILE FOLDER"},
};

/* open.c has undone one layer of these already. */
static const struct packing inner_layers[] = {
    {MAGIC("\037\213\010"), "gzip", NULL},
    {MAGIC("\050\265\057\375"), "zstd", NULL},
};

static bool has_magic(const uint8_t *head, size_t size, const struct packing *packing)
{
    if (size < packing->size)
        return false;
    for (size_t i = 0; i < packing->size; i++)
        if (packing->magic[i] != '?' && (uint8_t)packing->magic[i] != head[i])
            return false;
    return true;
}

static const struct packing *find_packing(const uint8_t *head, size_t size,
                                          const struct packing *list, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (has_magic(head, size, &list[i]))
            return &list[i];
    return NULL;
}

/* The oldest kind of tar has no magic number, but every kind has the sum of its first block's
 * bytes, in octal digits that end with a NUL. The field itself counts as blanks. */
static bool is_tar(const uint8_t *head, size_t size)
{
    enum {
        BLOCK_SIZE = 512,
        SUM_AT = 148,
        SUM_SIZE = 8,
    };
    if (size < BLOCK_SIZE)
        return false;
    const char *field = (const char *)head + SUM_AT;
    if (!memchr(field, '\0', SUM_SIZE))
        return false;
    unsigned long sum = 0;
    for (size_t i = 0; i < BLOCK_SIZE; i++)
        sum += i >= SUM_AT && i < SUM_AT + SUM_SIZE ? ' ' : head[i];
    return strtoul(field, NULL, 8) == sum;
}

/* The file has no magic number either. It starts with the sizes of its rings, which must agree. */
static bool is_runtime_events(const uint8_t *head, size_t size)
{
    struct {
        uint64_t version, domains, ring_header_bytes, ring_bytes, ring_words, headers_at, rings_at;
    } layout;
    if (size < sizeof layout)
        return false;
    memcpy(&layout, head, sizeof layout);
    if (layout.version == 0 || layout.version > UINT8_MAX || layout.ring_words == 0)
        return false;
    if (layout.ring_bytes != layout.ring_words * sizeof(uint64_t))
        return false;
    return layout.rings_at == layout.headers_at + layout.domains * layout.ring_header_bytes;
}

bool foreign_check(const uint8_t *head, size_t size, struct error *err)
{
    static const struct packing tar = {.title = "a tar archive", .command = "tar -xf FILE"};
    const struct packing *found = find_packing(head, size, archives, COUNT_OF(archives));
    if (is_tar(head, size))
        found = &tar;
    if (found)
        return error_set(err, "this is %s: unpack it with `%s`, and give profview a file from it",
                         found->title, found->command);

    found = find_packing(head, size, compressions, COUNT_OF(compressions));
    if (found)
        return error_set(err,
                         "this file is compressed with %s, and profview reads only gzip and zstd: "
                         "unpack it with `%s FILE > PLAIN`",
                         found->title, found->command);

    found = find_packing(head, size, inner_layers, COUNT_OF(inner_layers));
    if (found)
        return error_set(err,
                         "this file is compressed twice, the first time with %s: unpack it once "
                         "with `zstd -dc FILE > INNER`, or with `gzip -dc` if it is a .gz file",
                         found->title);

    if (is_runtime_events(head, size))
        return error_set(err, "this is a file of OCaml's runtime events, which has the collector's "
                              "timings but no stacks: read it with olly, or make a profile with "
                              "`profview record`");
    return true;
}
