#include "heap/runtime/versions.h"

#define SUPPORTED "holders need a native program of OCaml 4.12 to 5.3"

#define STATE_4                                                                                    \
    {                                                                                              \
        .young_start = 4, .young_end = 5, .in_minor_collection = 11, .top_of_stack = 25,           \
        .saved_registers = 28, .local_roots = 36                                                   \
    }

/* The version's number is not exported, so each is told by a symbol that it was the first to have.
 */
static const struct runtime_version versions[] = {
    {"bytecode", "caml_interprete", .refusal = SUPPORTED},
    {"bytecode", "caml_bytecode_interpreter", .refusal = SUPPORTED},
    {"with Jane Street's extensions", "caml_alloc_local", .refusal = SUPPORTED},
    {"5.4 or later", "caml_atomic_load_field", .refusal = SUPPORTED},
    {"5.3", "caml_memprof_scan_roots", .has_domains = true, .packs_lines = true,
     .flattens_includes = true,
     .state = {.young_start = 2,
               .young_end = 3,
               .fiber = 5,
               .c_stack = 8,
               .saved_registers = 11,
               .local_roots = 20,
               .finalisers = 22,
               .shared_heap = 35,
               .sampler = 58}},
    {"5.2", "caml_compactions_count", .has_domains = true, .packs_lines = true,
     .flattens_includes = true,
     .state = {.young_start = 2,
               .young_end = 3,
               .fiber = 5,
               .c_stack = 8,
               .saved_registers = 11,
               .local_roots = 19,
               .finalisers = 21,
               .shared_heap = 34}},
    {"5.1", "caml_minor_collections_count", .has_domains = true, .flattens_includes = true,
     .state = {.young_start = 2,
               .young_end = 3,
               .fiber = 5,
               .c_stack = 8,
               .saved_registers = 11,
               .local_roots = 19,
               .finalisers = 21,
               .shared_heap = 34}},
    {"5.0", "caml_compute_gc_stats", .has_domains = true,
     .state = {.young_start = 2,
               .young_end = 3,
               .fiber = 4,
               .c_stack = 7,
               .saved_registers = 10,
               .local_roots = 20,
               .finalisers = 22,
               .shared_heap = 34}},
    {"4.14", "caml_ml_set_buffered", .chunk_head_words = 7, .state = STATE_4},
    {"4.13", "caml_record_backtraces", .chunk_head_words = 6, .state = STATE_4},
    {"4.12", "caml_memprof_track_custom", .chunk_head_words = 6, .state = STATE_4},
    {"4.11", "caml_memprof_start", .refusal = SUPPORTED},
    {"4.10 or older", "caml_alloc_for_heap", .refusal = SUPPORTED},
};

const struct runtime_version *versions_find(const struct binary *binary)
{
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        if (binary_find(binary, versions[i].mark))
            return &versions[i];
    return NULL;
}
