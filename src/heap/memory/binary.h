/* An executable or a shared library, as far as a heap needs it: its symbols of code and of data,
 * and its bytes. Its addresses are those of the file. A stripped file will do, since ocamlopt
 * exports every symbol.
 *
 * This does not go through libbfd, which is optional and may only be used by one thread. */
#ifndef HEAP_MEMORY_BINARY_H
#define HEAP_MEMORY_BINARY_H

#include <sys/stat.h>

#include "base/map.h"
#include "heap/memory/dump.h"
#include "heap/memory/elf_format.h"

struct binary_symbol {
    uint64_t start, size;
    const char *name;
    bool is_function;
};

struct binary {
    int fd;
    struct stat status;
    ARRAY(Elf64_Phdr) segments; /* those that are loaded */
    uint64_t first_address;     /* of the start of the file */
    uint64_t thread_local_size;
    char *names;
    ARRAY(struct binary_symbol) symbols; /* the global ones, by address */
    struct map by_name;                  /* from its hash */
};

/* Close it even if this fails. */
bool binary_open(struct binary *binary, const char *path, struct error *err);
void binary_close(struct binary *binary);

/* False if the dump has the start of the file that is mapped there, and that is not this one. */
bool binary_matches(const struct binary *binary, const struct dump *dump, uint64_t start);

/* Each is NULL if there is none. The symbol before an address may start there, and need not reach
 * it. */
const struct binary_symbol *binary_find(const struct binary *binary, const char *name);
const struct binary_symbol *binary_symbol_before(const struct binary *binary, uint64_t address);
const struct binary_symbol *binary_symbol_at(const struct binary *binary, uint64_t address);
const Elf64_Phdr *binary_segment_at(const struct binary *binary, uint64_t address);

/* Gives how many of the bytes the file has. */
size_t binary_read(const struct binary *binary, uint64_t address, void *out, size_t size);

#endif
