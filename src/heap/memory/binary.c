#include "heap/memory/binary.h"

#include <fcntl.h>
#include <unistd.h>

#define PAGE_SIZE 4096

static bool read_at(const struct binary *binary, uint64_t offset, void *out, size_t size)
{
    return offset <= INT64_MAX && pread(binary->fd, out, size, (off_t)offset) == (ssize_t)size;
}

/* A part of the file, with a NUL after it. NULL on failure. */
static void *read_part(const struct binary *binary, uint64_t offset, uint64_t size,
                       struct error *err)
{
    if (size > (uint64_t)binary->status.st_size) {
        (void)error_set(err, "the file is cut short or damaged");
        return NULL;
    }
    char *part = malloc(size + 1);
    if (!part) {
        (void)error_memory(err);
        return NULL;
    }
    part[size] = '\0';
    if (read_at(binary, offset, part, size))
        return part;
    free(part);
    (void)error_set(err, "the file is cut short or damaged");
    return NULL;
}

static bool read_segments(struct binary *binary, const Elf64_Ehdr *head, struct error *err)
{
    Elf64_Phdr *segments = read_part(binary, head->e_phoff, head->e_phnum * sizeof *segments, err);
    bool ok = segments != NULL;
    for (size_t i = 0; ok && i < head->e_phnum; i++) {
        if (segments[i].p_type == PT_TLS)
            binary->thread_local_size = segments[i].p_memsz;
        if (segments[i].p_type != PT_LOAD)
            continue;
        if (binary->segments.count == 0)
            binary->first_address = segments[i].p_vaddr - segments[i].p_offset;
        ok = array_push(&binary->segments, segments[i]) || error_memory(err);
    }
    free(segments);
    return ok;
}

/* ---- Symbols ---- */

/* Of several at one address, the largest comes last. */
static int by_address(const void *left, const void *right)
{
    const struct binary_symbol *a = left;
    const struct binary_symbol *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->size != b->size)
        return a->size < b->size ? -1 : 1;
    return strcmp(a->name, b->name);
}

static bool add_symbols(struct binary *binary, const Elf64_Sym *table, size_t count,
                        uint64_t names_size)
{
    for (size_t i = 0; i < count; i++) {
        const Elf64_Sym *entry = &table[i];
        unsigned type = ELF64_ST_TYPE(entry->st_info);
        if (entry->st_shndx == SHN_UNDEF || ELF64_ST_BIND(entry->st_info) == STB_LOCAL)
            continue;
        if (type == STT_TLS || entry->st_name >= names_size)
            continue;
        struct binary_symbol symbol = {entry->st_value, entry->st_size,
                                       binary->names + entry->st_name, type == STT_FUNC};
        if (!array_push(&binary->symbols, symbol))
            return false;
    }
    if (binary->symbols.count > 0)
        qsort(binary->symbols.items, binary->symbols.count, sizeof *binary->symbols.items,
              by_address);
    for (uint32_t i = 0; i < binary->symbols.count; i++) {
        const char *name = binary->symbols.items[i].name;
        if (!map_put(&binary->by_name, hash_bytes(name, strlen(name)), i))
            return false;
    }
    return true;
}

static bool read_table(struct binary *binary, const Elf64_Shdr *symbols, const Elf64_Shdr *names,
                       struct error *err)
{
    binary->names = read_part(binary, names->sh_offset, names->sh_size, err);
    if (!binary->names)
        return false;
    Elf64_Sym *table = read_part(binary, symbols->sh_offset, symbols->sh_size, err);
    if (!table)
        return false;
    bool ok = add_symbols(binary, table, symbols->sh_size / sizeof *table, names->sh_size);
    free(table);
    return ok || error_memory(err);
}

/* The full table if the file has one, and otherwise its exports. */
static bool read_symbols(struct binary *binary, const Elf64_Ehdr *head, struct error *err)
{
    Elf64_Shdr *sections = read_part(binary, head->e_shoff, head->e_shnum * sizeof *sections, err);
    if (!sections)
        return false;
    const Elf64_Shdr *table = NULL;
    for (size_t i = 0; i < head->e_shnum; i++) {
        bool is_better =
            sections[i].sh_type == SHT_SYMTAB || (sections[i].sh_type == SHT_DYNSYM && !table);
        if (is_better && sections[i].sh_link < head->e_shnum)
            table = &sections[i];
    }
    bool ok = !table || read_table(binary, table, &sections[table->sh_link], err);
    free(sections);
    return ok;
}

/* ---- The file ---- */

bool binary_open(struct binary *binary, const char *path, struct error *err)
{
    /* A core may name any path, and opening a device can have effects. */
    *binary = (struct binary){.fd = -1};
    if (stat(path, &binary->status) != 0)
        return error_errno(err, "cannot open it");
    if (!S_ISREG(binary->status.st_mode))
        return error_set(err, "it is not a plain file");
    binary->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (binary->fd < 0)
        return error_errno(err, "cannot open it");

    Elf64_Ehdr head;
    if (!read_at(binary, 0, &head, sizeof head) || memcmp(head.e_ident, ELFMAG, SELFMAG) != 0)
        return error_set(err, "it is not an executable");
    if (head.e_ident[EI_CLASS] != ELFCLASS64 || head.e_machine != EM_X86_64)
        return error_set(err, "it is not built for x86-64, which holders need");
    return read_segments(binary, &head, err) && read_symbols(binary, &head, err);
}

void binary_close(struct binary *binary)
{
    if (binary->fd >= 0)
        close(binary->fd);
    array_free(&binary->segments);
    array_free(&binary->symbols);
    map_free(&binary->by_name);
    free(binary->names);
    *binary = (struct binary){.fd = -1};
}

/* The first page has the sizes of all segments, and the build ID if there is one. The ELF header
 * before those is left out, since `strip` changes it. */
bool binary_matches(const struct binary *binary, const struct dump *dump, uint64_t start)
{
    uint8_t mapped[PAGE_SIZE];
    uint8_t own[PAGE_SIZE];
    if (!dump_read(dump, start, mapped, sizeof mapped))
        return true;
    size_t size = binary_read(binary, binary->first_address, own, sizeof own);
    size_t skipped = sizeof(Elf64_Ehdr);
    return size > skipped && memcmp(mapped + skipped, own + skipped, size - skipped) == 0;
}

const struct binary_symbol *binary_find(const struct binary *binary, const char *name)
{
    uint32_t index = map_get(&binary->by_name, hash_bytes(name, strlen(name)));
    if (index == MAP_NONE || strcmp(binary->symbols.items[index].name, name) != 0)
        return NULL;
    return &binary->symbols.items[index];
}

const struct binary_symbol *binary_symbol_before(const struct binary *binary, uint64_t address)
{
    size_t low = 0;
    size_t high = binary->symbols.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (binary->symbols.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 ? &binary->symbols.items[low - 1] : NULL;
}

const struct binary_symbol *binary_symbol_at(const struct binary *binary, uint64_t address)
{
    const struct binary_symbol *symbol = binary_symbol_before(binary, address);
    return symbol && address - symbol->start < symbol->size ? symbol : NULL;
}

const Elf64_Phdr *binary_segment_at(const struct binary *binary, uint64_t address)
{
    for (size_t i = 0; i < binary->segments.count; i++) {
        const Elf64_Phdr *segment = &binary->segments.items[i];
        if (address - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

size_t binary_read(const struct binary *binary, uint64_t address, void *out, size_t size)
{
    const Elf64_Phdr *segment = binary_segment_at(binary, address);
    if (!segment || address - segment->p_vaddr >= segment->p_filesz)
        return 0;
    uint64_t skipped = address - segment->p_vaddr;
    if (size > segment->p_filesz - skipped)
        size = segment->p_filesz - skipped;
    return read_at(binary, segment->p_offset + skipped, out, size) ? size : 0;
}
