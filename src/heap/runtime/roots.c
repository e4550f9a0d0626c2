#include "heap/runtime/roots.h"

#include "heap/runtime/block.h"
#include "heap/runtime/stacks.h"

#define FINALISER_WORDS 3 /* its function, its value and an offset */

bool roots_add(root_list *list, enum root_kind kind, uint64_t value, uint64_t origin)
{
    if (value == 0 || value % WORD)
        return true;
    return array_push(list, (struct root){.value = value, .origin = origin, .kind = kind});
}

static bool add_top_level_values(struct roots *roots, struct ocaml_heap *heap, uint32_t unit)
{
    const struct dump *dump = heap->dump;
    uint64_t block;
    for (uint64_t at = heap->program->units.items[unit].roots;
         (block = dump_word(dump, at)) && heap_step(heap); at += WORD) {
        uint64_t size = header_size(dump_word(dump, block - WORD));
        for (uint64_t i = 0; i < size && heap_step(heap); i++) {
            struct root root = {dump_field(dump, block, i), block + WORD * i, unit, ROOT_TOP_LEVEL};
            if (root.value % WORD == 0 && !array_push(&roots->list, root))
                return false;
        }
    }
    return true;
}

/* Each is a skip list, whose cells start with a root's address, a spare word and the next cell. */
static bool add_c_roots(struct roots *roots, struct ocaml_heap *heap)
{
    static const char *const lists[] = {"caml_global_roots", "caml_global_roots_young",
                                        "caml_global_roots_old"};
    const struct dump *dump = heap->dump;
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        uint64_t cell = dump_word(dump, program_address(heap->program, lists[i]));
        for (; cell && heap_step(heap); cell = dump_field(dump, cell, 2))
            if (!roots_add(&roots->list, ROOT_OF_C, dump_word(dump, dump_word(dump, cell)), 0))
                return false;
    }
    return true;
}

/* ---- Finalisers: their functions are roots, but the values that they wait for are not ---- */

struct finaliser_table {
    uint64_t entries, old_count, count, capacity;
};

static bool add_finalisers(struct roots *roots, struct ocaml_heap *heap, uint64_t address)
{
    struct finaliser_table table;
    if (!dump_read(heap->dump, address, &table, sizeof table))
        return true;
    for (uint64_t i = 0; i < table.count && heap_step(heap); i++) {
        uint64_t function = dump_field(heap->dump, table.entries, FINALISER_WORDS * i);
        if (!roots_add(&roots->list, ROOT_FINALISER, function, 0))
            return false;
    }
    return true;
}

/* ---- The sampler ---- */

struct sample_table {
    uint64_t entries, least_capacity, capacity, count;
};

static bool add_samples(struct roots *roots, struct ocaml_heap *heap, uint64_t address)
{
    enum {
        ENTRY_WORDS = 6
    };
    size_t data_field = heap->program->version->has_domains ? 1 : 3;
    struct sample_table table;
    if (!dump_read(heap->dump, address, &table, sizeof table))
        return true;
    for (uint64_t i = 0; i < table.count && heap_step(heap); i++) {
        uint64_t entry = table.entries + WORD * ENTRY_WORDS * i;
        uint64_t block = dump_word(heap->dump, entry);
        uint64_t data = dump_field(heap->dump, entry, data_field);
        if (!roots_add(&roots->list, ROOT_OF_SAMPLER, data, 0))
            return false;
        struct tracked_block tracked = {block, data >> 1};
        if (is_integer(data) && !is_integer(block) && !array_push(&roots->tracked, tracked))
            return false;
    }
    return true;
}

/* ---- Those two in each version ---- */

static bool add_tables_of_domain(struct roots *roots, struct ocaml_heap *heap, uint64_t domain)
{
    enum {
        SECOND_FINALISERS = 5,
        SAMPLE_SETTINGS = 7, /* in a table; they have the program's callbacks */
        ORPHANED_SAMPLES = 9,
        NEXT_ORPHANS = 8,
    };
    uint64_t finalisers = heap_state(heap, domain, finalisers);
    if (!add_finalisers(roots, heap, finalisers) ||
        !add_finalisers(roots, heap, finalisers + WORD * SECOND_FINALISERS))
        return false;
    if (!heap->program->version->state.sampler)
        return true;

    uint64_t sampler = heap_state(heap, domain, sampler);
    uint64_t settings = dump_field(heap->dump, sampler + WORD, SAMPLE_SETTINGS);
    if (!roots_add(&roots->list, ROOT_OF_SAMPLER, settings, 0) ||
        !add_samples(roots, heap, sampler + WORD))
        return false;
    uint64_t orphans = dump_field(heap->dump, sampler, ORPHANED_SAMPLES);
    for (; orphans && heap_step(heap); orphans = dump_field(heap->dump, orphans, NEXT_ORPHANS))
        if (!add_samples(roots, heap, orphans))
            return false;
    return true;
}

/* It has room for 30 entries at first, and then doubles. */
static bool is_finaliser_table(const struct dump *dump, const uint64_t words[4])
{
    struct finaliser_table table = {words[0], words[1], words[2], words[3]};
    uint64_t growth = table.capacity / 30;
    if (!growth || table.capacity % 30 || (growth & (growth - 1)))
        return false;
    if (table.old_count > table.count || table.count > table.capacity)
        return false;
    return dump_word(dump, table.entries) != 0;
}

static bool is_sample_table(const struct dump *dump, const uint64_t words[4])
{
    struct sample_table table = {words[0], words[1], words[2], words[3]};
    if (table.least_capacity != 128 || table.capacity < 128 || table.count > table.capacity)
        return false;
    uint64_t first[2];
    if (!dump_read(dump, table.entries, first, sizeof first) || table.capacity > UINT32_MAX)
        return false;
    return first[1] > 0 && first[1] <= UINT32_MAX; /* its number of samples */
}

/* OCaml 4 does not export the tables, so they are looked for among its variables. */
static bool add_static_tables(struct roots *roots, struct ocaml_heap *heap)
{
    const struct loaded_file *file = heap->program->runtime;
    for (size_t i = 0; i < file->binary.segments.count; i++) {
        const Elf64_Phdr *segment = &file->binary.segments.items[i];
        uint64_t start = (file->bias + segment->p_vaddr) / WORD * WORD;
        uint64_t size = segment->p_flags & PF_W ? segment->p_memsz : 0;
        for (size_t j = 0; j < heap->dump->regions.count; j++) {
            const struct region *region = &heap->dump->regions.items[j];
            uint64_t first = region->start > start ? region->start : start;
            uint64_t end = region->end < start + size ? region->end : start + size;
            for (uint64_t at = first; at < end && end - at >= 4 * WORD; at += WORD) {
                const uint64_t *words = heap->dump->words + region->place;
                words += (at - region->start) / WORD;
                if (is_finaliser_table(heap->dump, words) && !add_finalisers(roots, heap, at))
                    return false;
                if (is_sample_table(heap->dump, words) && !add_samples(roots, heap, at))
                    return false;
            }
        }
    }
    return true;
}

/* ---- The whole ---- */

static bool add_all(struct roots *roots, struct ocaml_heap *heap)
{
    for (uint32_t unit = 0; unit < heap->program->units.count; unit++)
        if (!add_top_level_values(roots, heap, unit))
            return false;
    if (!add_c_roots(roots, heap) || !stacks_add_threads(&roots->list, heap))
        return false;
    if (!heap->program->version->has_domains)
        return add_static_tables(roots, heap);
    for (size_t i = 0; i < heap->domains.count; i++)
        if (!add_tables_of_domain(roots, heap, heap->domains.items[i]))
            return false;
    return true;
}

/* Within a kind the order stays, but that stacks are turned to have their outermost frames first.
 */
static bool sort_by_kind(root_list *list)
{
    root_list sorted = {0};
    if (!array_reserve(&sorted, list->count))
        return false;
    for (enum root_kind kind = 0; kind <= ROOT_GUESSED; kind++) {
        for (size_t i = 0; i < list->count; i++) {
            struct root root = list->items[kind == ROOT_ON_STACK ? list->count - 1 - i : i];
            if (root.kind == kind)
                sorted.items[sorted.count++] = root;
        }
    }
    array_free(list);
    *list = sorted;
    return true;
}

bool roots_find(struct roots *roots, struct ocaml_heap *heap, struct error *err)
{
    if (!add_all(roots, heap) || !sort_by_kind(&roots->list))
        return error_memory(err);
    if (heap->steps_left == 0)
        return error_set(err, "the runtime's lists of its roots are damaged");
    return true;
}

void roots_free(struct roots *roots)
{
    array_free(&roots->list);
    array_free(&roots->tracked);
}
