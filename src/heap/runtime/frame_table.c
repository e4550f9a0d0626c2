#include "heap/runtime/frame_table.h"

#include "lang/ocaml.h"

#define HAS_SOURCE 1
#define ALLOCATES 2
#define RETURNS_TO_C 0xFFFF
#define INLINED_LIMIT 1000

static uint64_t aligned(uint64_t address, uint64_t size)
{
    return (address + size - 1) / size * size;
}

static uint32_t number_at(const struct dump *dump, uint64_t address, size_t size)
{
    uint32_t number = 0;
    return dump_read(dump, address, &number, size) ? number : 0;
}

/* After the slots come the number of blocks and their lengths, if the site allocates. After that
 * comes a reference to the source for each block, or one for a call. */
static uint64_t lengths_of(const struct call_site *site)
{
    return site->offsets + sizeof(uint16_t) * site->slot_count;
}

static unsigned block_count(const struct call_site *site, const struct dump *dump)
{
    return site->allocates ? number_at(dump, lengths_of(site), 1) : 1;
}

static uint64_t end_of_lengths(const struct call_site *site, const struct dump *dump)
{
    return lengths_of(site) + (site->allocates ? 1 + block_count(site, dump) : 0);
}

/* ---- The table ---- */

static bool add_sites(struct frame_table *table, const struct loaded_file *file,
                      const struct dump *dump, uint64_t address)
{
    uint64_t count = dump_word(dump, address);
    address += WORD;
    for (uint64_t i = 0; i < count; i++) {
        uint32_t flags = number_at(dump, address + WORD, 2);
        struct call_site site = {
            .return_address = dump_word(dump, address),
            .offsets = address + WORD + 4,
            .slot_count = number_at(dump, address + WORD + 2, 2),
            .frame_size = flags & ~(HAS_SOURCE | ALLOCATES),
            .returns_to_c = flags == RETURNS_TO_C,
            .allocates = flags != RETURNS_TO_C && (flags & ALLOCATES),
            .has_source = flags != RETURNS_TO_C && (flags & HAS_SOURCE),
        };
        if (!binary_segment_at(&file->binary, site.return_address - file->bias))
            return true;
        if (!array_push(&table->sites, site))
            return false;
        address = end_of_lengths(&site, dump);
        if (site.has_source)
            address = aligned(address, 4) + sizeof(uint32_t) * block_count(&site, dump);
        address = aligned(address, WORD);
    }
    return true;
}

static int by_address(const void *left, const void *right)
{
    const struct call_site *a = left;
    const struct call_site *b = right;
    return (a->return_address > b->return_address) - (a->return_address < b->return_address);
}

static bool is_table(const struct binary_symbol *symbol)
{
    return !symbol->is_function && ocaml_symbol_has_role(symbol->name, "frametable");
}

bool frame_table_update(struct frame_table *table, const struct program *program,
                        const struct dump *dump, struct error *err)
{
    if (table->file_count == program->files.count)
        return true;
    for (; table->file_count < program->files.count; table->file_count++) {
        const struct loaded_file *file = program->files.items[table->file_count];
        for (size_t i = 0; i < file->binary.symbols.count; i++) {
            const struct binary_symbol *symbol = &file->binary.symbols.items[i];
            if (is_table(symbol) && !add_sites(table, file, dump, file->bias + symbol->start))
                return error_memory(err);
        }
    }
    if (table->sites.count == 0)
        return error_set(err, "the program's data is missing from the memory, or is that of "
                              "another executable");
    qsort(table->sites.items, table->sites.count, sizeof *table->sites.items, by_address);
    return true;
}

void frame_table_free(struct frame_table *table)
{
    array_free(&table->sites);
    table->file_count = 0;
}

const struct call_site *frame_table_after(const struct frame_table *table, uint64_t address)
{
    size_t low = 0;
    size_t high = table->sites.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (table->sites.items[middle].return_address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return table->sites.items + low;
}

const struct call_site *frame_table_find(const struct frame_table *table, uint64_t return_address)
{
    const struct call_site *after = frame_table_after(table, return_address);
    if (after == table->sites.items || after[-1].return_address != return_address)
        return NULL;
    return after - 1;
}

/* ---- Places in the source ---- */

/* Names are taken from the file and not from the memory, in which a damaged reference could lead
 * to the program's secrets. */
static bool read_text(const struct program *program, uint64_t address, char *text)
{
    size_t size = program_read(program, address, text, SOURCE_TEXT_LIMIT);
    return size > 0 && text[0] && memchr(text, '\0', size);
}

static unsigned block_at(const struct call_site *site, const struct dump *dump, uint64_t offset)
{
    unsigned count = block_count(site, dump);
    uint64_t end = 0;
    for (unsigned i = 0; site->allocates && i < count; i++) {
        end += WORD * (number_at(dump, lengths_of(site) + 1 + i, 1) + 2);
        if (offset < end)
            return i;
    }
    return site->allocates ? count : 0;
}

bool call_site_source(const struct call_site *site, uint64_t offset, const struct program *program,
                      const struct dump *dump, struct source_place *place)
{
    unsigned block = block_at(site, dump, offset);
    if (!site->has_source || block >= block_count(site, dump))
        return false;
    uint64_t reference = aligned(end_of_lengths(site, dump), 4) + sizeof(uint32_t) * block;
    uint64_t at = reference + number_at(dump, reference, 4);
    if (at == reference)
        return false;

    /* Each level of inlining has a word, whose lowest bit says that another follows. */
    uint64_t word = dump_word(dump, at);
    for (size_t i = 0; (word & 1) && i < INLINED_LIMIT; i++) {
        at += WORD;
        word = dump_word(dump, at);
    }
    uint64_t names = at + (word & 0x3FFFFFC);
    uint64_t name = names + 4;
    place->line = (int32_t)(word >> 44);
    if (program->version->packs_lines && word >> 63) {
        place->line &= 0x7FFFF;
        name = names + 12;
    } else if (program->version->packs_lines) {
        place->line = (int32_t)(word >> 51);
    }
    int32_t to_file = (int32_t)number_at(dump, names, 4);
    return read_text(program, name, place->definition) &&
           read_text(program, names + (uint64_t)(int64_t)to_file, place->file);
}
