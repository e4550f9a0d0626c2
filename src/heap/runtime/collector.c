#include "heap/runtime/collector.h"

#include "base/text.h"
#include "heap/memory/x86.h"

#define CODE_SEARCHED 512 /* bytes */
#define STACK_SEARCHED 64 /* words: the compactor calls nothing that has a large frame */

/* OCaml 5 moves blocks only while one domain has stopped the others. The variable that names this
 * leader is not exported. But it is the first that the function for stopping the world reads. */
static uint64_t find_leader(const struct program *program)
{
    uint64_t start = program_address(program, "caml_try_run_on_all_domains_with_spin_work");
    uint8_t code[CODE_SEARCHED + X86_LONGEST] = {0};
    size_t size = program_read(program, start, code, CODE_SEARCHED);
    struct instruction instruction = {.end = start};
    while (instruction.end - start < size) {
        if (!x86_decode(code + (instruction.end - start), instruction.end, &instruction))
            return 0;
        if (instruction.form != FORM_ABSOLUTE)
            continue;
        uint64_t in_file = instruction.offset - program->runtime->bias;
        const Elf64_Phdr *segment = binary_segment_at(&program->runtime->binary, in_file);
        if (segment && in_file - segment->p_vaddr >= segment->p_filesz)
            return instruction.offset;
    }
    return 0;
}

/* Most of its functions are static, and lie between the exported ones and their neighbours. */
static struct span_of_code find_compactor(const struct program *program)
{
    const struct binary *binary = &program->runtime->binary;
    struct span_of_code span = {0, 0};
    uint64_t previous_end = 0;
    for (size_t i = 0; i < binary->symbols.count; i++) {
        const struct binary_symbol *symbol = &binary->symbols.items[i];
        uint64_t end = program->runtime->bias + symbol->start + symbol->size;
        bool is_part = text_starts_with(symbol->name, "caml_compact_heap") ||
                       strcmp(symbol->name, "caml_invert_root") == 0;
        if (is_part && !span.end)
            span.start = previous_end;
        if (is_part)
            span.end = end;
        previous_end = end;
    }
    return span;
}

bool collector_find_signs(struct collector_signs *signs, const struct program *program,
                          const struct dump *dump, struct error *err)
{
    *signs = (struct collector_signs){
        .program = program,
        .glue = {program_address(program, "caml_system__code_begin"),
                 program_address(program, "caml_system__code_end")},
    };
    if (program->version->has_domains) {
        signs->flag = find_leader(program);
        if (!signs->flag)
            return error_set(err, "this build of OCaml %s does not show when it collects",
                             program->version->name);
        return true;
    }
    uint64_t state = dump_word(dump, program_address(program, "Caml_state"));
    if (!state)
        return error_set(err, "OCaml's runtime has not started, or its state is not in the memory");
    signs->flag = state + WORD * program->version->state.in_minor_collection;
    signs->compactor = find_compactor(program);
    return true;
}

/* Its only system calls get and return chunks, when nothing is half moved. */
static bool is_compacting(const struct collector_signs *signs, const struct dump *dump,
                          const struct thread *thread)
{
    if (thread->is_in_system_call || signs->compactor.end == 0)
        return false;
    if (span_has(signs->compactor, thread->pc))
        return true;
    if (program_is_ocaml_code(signs->program, thread->pc))
        return false;
    for (size_t i = 0; i < STACK_SEARCHED; i++)
        if (span_has(signs->compactor, dump_field(dump, thread->registers[REGISTER_SP], i)))
            return true;
    return false;
}

bool collector_is_moving(const struct collector_signs *signs, const struct dump *dump)
{
    if (dump_word(dump, signs->flag))
        return true;
    for (size_t i = 0; i < dump->threads.count; i++)
        if (is_compacting(signs, dump, &dump->threads.items[i]))
            return true;
    return false;
}

bool collector_is_switching(const struct collector_signs *signs, const struct dump *dump)
{
    for (size_t i = 0; i < dump->threads.count; i++)
        if (span_has(signs->glue, dump->threads.items[i].pc))
            return true;
    return false;
}
