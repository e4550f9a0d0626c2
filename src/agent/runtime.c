#include "agent/runtime.h"

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof *(fixed))

/* ---- The version ---- */

FROM_RUNTIME const char caml_memprof_scan_roots[], caml_minor_collections_count[],
    caml_compute_gc_stats[], caml_ml_set_buffered[], caml_record_backtraces[],
    caml_memprof_track_custom[], caml_memprof_start[], caml_alloc_for_heap[], caml_c_call[];

/* The version's number is not exported, so each is told by a symbol that it was the first to have.
 */
static const struct runtime runtimes[] = {
    {"5.3 or later", caml_memprof_scan_roots, .has_sampler = true, .has_source = true,
     .has_end_line = true, .lends_frames = true, .heap_statistics = 4},
    {"5.1 or 5.2", caml_minor_collections_count, .heap_statistics = 4},
    {"5.0", caml_compute_gc_stats, .heap_statistics = 5},
    {"4.14", caml_ml_set_buffered, .has_sampler = true, .has_source = true, .lends_frames = true,
     .state_counters = 40},
    {"4.13", caml_record_backtraces, .has_sampler = true, .has_source = true, .lends_frames = true,
     .state_counters = 40},
    {"4.12", caml_memprof_track_custom, .has_sampler = true, .has_source = true,
     .lends_frames = true, .state_counters = 40},
    {"4.11", caml_memprof_start, .has_sampler = true, .lends_frames = true, .state_counters = 39},
    {"4.10 or older", caml_alloc_for_heap, .has_sampler = false},
};

const struct runtime *runtime;
static bool has_started;

void runtime_find(void)
{
    for (size_t i = 0; !runtime && i < COUNT_OF(runtimes); i++)
        if (runtimes[i].mark)
            runtime = &runtimes[i];
}

bool runtime_is_native(void)
{
    return runtime && caml_c_call;
}

void runtime_note_start(void)
{
    has_started = true;
}

bool runtime_has_started(void)
{
    return has_started;
}

/* ---- What its functions do ---- */

/* Several are here since the function that really asks for memory is static, or a tail call. */
#define MEMORY_MANAGERS(ROW)                                                                       \
    ROW(caml_alloc)                                                                                \
    ROW(caml_alloc_channel)                                                                        \
    ROW(caml_alloc_custom)                                                                         \
    ROW(caml_alloc_custom_mem)                                                                     \
    ROW(caml_alloc_for_heap)                                                                       \
    ROW(caml_alloc_shr)                                                                            \
    ROW(caml_alloc_shr_noexc)                                                                      \
    ROW(caml_alloc_small)                                                                          \
    ROW(caml_alloc_small_dispatch)                                                                 \
    ROW(caml_alloc_string)                                                                         \
    ROW(caml_check_urgent_gc)                                                                      \
    ROW(caml_compact_heap)                                                                         \
    ROW(caml_darken)                                                                               \
    ROW(caml_empty_minor_heap)                                                                     \
    ROW(caml_empty_minor_heaps_once)                                                               \
    ROW(caml_final_do_calls_exn)                                                                   \
    ROW(caml_final_do_calls_res)                                                                   \
    ROW(caml_finish_major_cycle)                                                                   \
    ROW(caml_garbage_collection)                                                                   \
    ROW(caml_handle_gc_interrupt)                                                                  \
    ROW(caml_init_domains)                                                                         \
    ROW(caml_init_frame_descriptors)                                                               \
    ROW(caml_init_gc)                                                                              \
    ROW(caml_initialize)                                                                           \
    ROW(caml_major_collection_slice)                                                               \
    ROW(caml_memprof_handle_postponed_exn)                                                         \
    ROW(caml_memprof_run_callbacks_res)                                                            \
    ROW(caml_memprof_sample_block)                                                                 \
    ROW(caml_memprof_sample_young)                                                                 \
    ROW(caml_memprof_track_interned)                                                               \
    ROW(caml_memprof_track_young)                                                                  \
    ROW(caml_modify)                                                                               \
    ROW(caml_page_table_add)                                                                       \
    ROW(caml_page_table_initialize)                                                                \
    ROW(caml_set_minor_heap_wsz)                                                                   \
    ROW(caml_shared_try_alloc)                                                                     \
    ROW(caml_stash_backtrace)                                                                      \
    ROW(caml_try_run_on_all_domains_with_spin_work)

#define LANGUAGE_BORDERS(ROW)                                                                      \
    ROW(caml_bytecode_interpreter)                                                                 \
    ROW(caml_c_call)                                                                               \
    ROW(caml_c_call_stack_args)                                                                    \
    ROW(caml_interprete)                                                                           \
    ROW(caml_start_program)

#define AS_DECLARATION(name) FROM_RUNTIME const char name[];
MEMORY_MANAGERS(AS_DECLARATION)
LANGUAGE_BORDERS(AS_DECLARATION)

#define AS_ADDRESS(name) name,
static const void *const memory_managers[] = {MEMORY_MANAGERS(AS_ADDRESS)};
static const void *const language_borders[] = {LANGUAGE_BORDERS(AS_ADDRESS)};

static bool is_among(uintptr_t function, const void *const *functions, size_t count)
{
    for (size_t i = 0; function && i < count; i++)
        if ((uintptr_t)functions[i] == function)
            return true;
    return false;
}

enum function_role runtime_role_of(uintptr_t function)
{
    if (is_among(function, memory_managers, COUNT_OF(memory_managers)))
        return FUNCTION_MANAGES_MEMORY;
    if (is_among(function, language_borders, COUNT_OF(language_borders)))
        return FUNCTION_CHANGES_LANGUAGE;
    return FUNCTION_PLAIN;
}

/* ---- Frames ---- */

/* An entry of a backtrace points to a descriptor, or with this bit straight to its positions. */
#define ENTRY_IS_DEBUGINFO 2
#define SIZE_OF_CALLBACK 0xFFFF /* marks the descriptor of a return from OCaml code to C */

struct descriptor {
    uintptr_t return_address;
    uint16_t frame_size;
};

struct location {
    int is_valid, is_raise;
    const char *file, *function;
    int line, first_column;
    /* The end column comes first, or third after an end line. There is room for more to come. */
    int rest[16];
};

FROM_RUNTIME void *caml_debuginfo_extract(uintptr_t entry);
FROM_RUNTIME void *caml_debuginfo_next(void *debuginfo);
FROM_RUNTIME void caml_debuginfo_location(void *debuginfo, struct location *location);

size_t runtime_find_positions(uintptr_t entry, struct ocaml_position *positions, size_t limit)
{
    size_t count = 0;
    for (void *info = caml_debuginfo_extract(entry); info; info = caml_debuginfo_next(info)) {
        struct location location = {0};
        caml_debuginfo_location(info, &location);
        if (!location.is_valid)
            continue;
        if (count == limit)
            count--; /* the outermost is the compiled function, and must be kept */
        positions[count++] = (struct ocaml_position){
            .function = location.function,
            .file = location.file,
            .line = location.line,
            .first_column = location.first_column,
            .end_column = location.rest[runtime->has_end_line ? 2 : 0],
        };
    }
    return count;
}

FROM_RUNTIME const struct descriptor **caml_frame_descriptors;
FROM_RUNTIME uintptr_t caml_frame_descriptors_mask;
FROM_RUNTIME void *caml_get_frame_descrs(void);
FROM_RUNTIME const struct descriptor *caml_find_frame_descr(void *table, uintptr_t address);

static const struct descriptor *find_descriptor(uintptr_t address)
{
    if (caml_find_frame_descr)
        return caml_find_frame_descr(caml_get_frame_descrs(), address);
    for (uintptr_t place = address >> 3;; place++) {
        const struct descriptor *found =
            caml_frame_descriptors[place & caml_frame_descriptors_mask];
        if (!found || found->return_address == address)
            return found;
    }
}

uintptr_t runtime_entry_of_address(uintptr_t address)
{
    if (!has_started || !runtime->lends_frames)
        return 0;
    const struct descriptor *descriptor = find_descriptor(address);
    if (!descriptor || descriptor->frame_size == SIZE_OF_CALLBACK)
        return 0;
    return (uintptr_t)descriptor;
}

uintptr_t runtime_address_of_entry(uintptr_t entry)
{
    if (entry & ENTRY_IS_DEBUGINFO)
        return 0;
    const struct descriptor *descriptor = pointer_at(entry);
    return descriptor->return_address;
}
