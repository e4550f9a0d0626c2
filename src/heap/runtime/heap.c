#include "heap/runtime/heap.h"

#include "heap/runtime/block.h"

/* The bytes around a thread's control block in which its variables are looked for. */
#define VARIABLES_BELOW 4096
#define VARIABLES_ABOVE 2304

/* The shared heap of a domain in OCaml 5 starts with lists of pools, and two of large blocks. */
#define POOL_LISTS (4 * 32)
#define LARGE_LISTS 2
#define OWNER_FIELD (POOL_LISTS + LARGE_LISTS + 1)
#define POOL_BYTES 32768
#define LARGE_HEAD_WORDS 2

/* ---- Domains and threads ----
 *
 * The runtime's lists of these are not exported. But each thread has variables of its own that
 * lead to them, and both kinds of record can be told by the pointers that lead back. */

static bool is_domain(const struct ocaml_heap *heap, uint64_t state)
{
    uint64_t shared_heap = heap_state(heap, state, shared_heap);
    return state && shared_heap && dump_field(heap->dump, shared_heap, OWNER_FIELD) == state;
}

static bool add_domain(struct ocaml_heap *heap, uint64_t state)
{
    for (size_t i = 0; i < heap->domains.count; i++)
        if (heap->domains.items[i] == state || !heap_step(heap))
            return true;
    return array_push(&heap->domains, state);
}

/* It has a descriptor of three fields, and is in a ring. */
static bool is_thread_record(const struct dump *dump, uint64_t record)
{
    uint64_t descriptor = dump_field(dump, record, 0);
    uint64_t next = dump_field(dump, record, 1);
    uint64_t previous = dump_field(dump, record, 2);
    if (!next || dump_field(dump, next, 2) != record || dump_field(dump, previous, 1) != record)
        return false;
    return is_integer(descriptor) || header_size(dump_word(dump, descriptor - WORD)) == 3;
}

static bool search_variables(struct ocaml_heap *heap, const struct thread *thread, bool has_threads)
{
    uint64_t own_size = heap->program->runtime->binary.thread_local_size % (1 << 20);
    uint64_t below = (own_size + VARIABLES_BELOW) / WORD * WORD;
    struct thread_record record = {.thread = thread};
    for (uint64_t at = 0; at < below + VARIABLES_ABOVE && heap_step(heap); at += WORD) {
        uint64_t word = dump_word(heap->dump, thread->control_block - below + at);
        if (!word || word % WORD)
            continue;
        uint64_t state = dump_field(heap->dump, word, 1);
        if (heap->program->version->has_domains && is_domain(heap, state)) {
            record.domain = record.domain ? record.domain : state;
            if (!add_domain(heap, state))
                return false;
        }
        if (has_threads && !record.address && is_thread_record(heap->dump, word))
            record.address = word;
    }
    return !record.address || array_push(&heap->thread_records, record);
}

static bool find_domains(struct ocaml_heap *heap, struct error *err)
{
    const struct program *program = heap->program;
    bool has_threads = program_address(program, "caml_thread_initialize");
    for (size_t i = 0; i < heap->dump->threads.count; i++)
        if (!search_variables(heap, &heap->dump->threads.items[i], has_threads))
            return error_memory(err);
    uint64_t state = dump_word(heap->dump, program_address(program, "Caml_state"));
    if (!program->version->has_domains && state && !add_domain(heap, state))
        return error_memory(err);
    if (heap->domains.count == 0)
        return error_set(err, "OCaml's runtime has not started, or its state is not in the memory");
    return true;
}

/* ---- Areas ---- */

static bool add_area(struct ocaml_heap *heap, uint64_t start, uint64_t size, bool is_young)
{
    if (size == 0 || size >= DUMP_SIZE_LIMIT * 64 || start > UINT64_MAX - size)
        return true;
    if (start % WORD || size % WORD)
        return true;
    if (!is_young && heap->major_bytes < INT64_MAX / 256)
        heap->major_bytes += (int64_t)size;
    return array_push(&heap->areas, (struct area){start, start + size, is_young});
}

static bool add_chunks(struct ocaml_heap *heap)
{
    enum {
        SIZE_FIELD = 2,
        NEXT_FIELD = 3,
    };
    uint64_t chunk = dump_word(heap->dump, program_address(heap->program, "caml_heap_start"));
    while (chunk && heap_step(heap)) {
        uint64_t head = chunk - WORD * heap->program->version->chunk_head_words;
        if (!add_area(heap, chunk, dump_field(heap->dump, head, SIZE_FIELD), false))
            return false;
        chunk = dump_field(heap->dump, head, NEXT_FIELD);
    }
    return true;
}

static bool add_pools(struct ocaml_heap *heap, uint64_t domain)
{
    const struct dump *dump = heap->dump;
    uint64_t lists = heap_state(heap, domain, shared_heap);
    for (size_t i = 0; i < POOL_LISTS; i++) {
        uint64_t pool = dump_field(dump, lists, i);
        for (; pool && heap_step(heap); pool = dump_word(dump, pool))
            if (!add_area(heap, pool, POOL_BYTES, false))
                return false;
    }
    for (size_t i = 0; i < LARGE_LISTS; i++) {
        uint64_t large = dump_field(dump, lists, POOL_LISTS + i);
        for (; large && heap_step(heap); large = dump_field(dump, large, 1)) {
            uint64_t words = header_size(dump_field(dump, large, LARGE_HEAD_WORDS));
            if (!add_area(heap, large, WORD * (LARGE_HEAD_WORDS + 1 + words), false))
                return false;
        }
    }
    return true;
}

static int by_start(const void *left, const void *right)
{
    const struct area *a = left;
    const struct area *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static bool find_areas(struct ocaml_heap *heap, struct error *err)
{
    for (size_t i = 0; i < heap->domains.count; i++) {
        uint64_t domain = heap->domains.items[i];
        uint64_t start = heap_state(heap, domain, young_start);
        if (!add_area(heap, start, heap_state(heap, domain, young_end) - start, true))
            return error_memory(err);
        if (!(heap->program->version->has_domains ? add_pools(heap, domain) : add_chunks(heap)))
            return error_memory(err);
    }
    if (heap->areas.count == 0 || heap->steps_left == 0)
        return error_set(err, "the runtime's list of its heap is missing or damaged");
    qsort(heap->areas.items, heap->areas.count, sizeof *heap->areas.items, by_start);
    return true;
}

/* ---- The whole ---- */

bool heap_open(struct ocaml_heap *heap, struct error *err)
{
    heap->steps_left = 2 * (heap->dump->size / WORD) + (1 << 16);
    return find_domains(heap, err) && find_areas(heap, err);
}

void heap_free(struct ocaml_heap *heap)
{
    array_free(&heap->domains);
    array_free(&heap->thread_records);
    array_free(&heap->areas);
}

const struct area *heap_area_at(const struct ocaml_heap *heap, uint64_t address)
{
    size_t low = 0;
    size_t high = heap->areas.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (heap->areas.items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == 0 || address >= heap->areas.items[low - 1].end)
        return NULL;
    return &heap->areas.items[low - 1];
}
