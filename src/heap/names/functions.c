#include "heap/names/functions.h"

#include "base/text.h"
#include "lang/ocaml.h"

#define ANONYMOUS ".(fun)"
#define ENTRY ".entry"
#define LONG_NAME 48
#define MAKERS_FOLLOWED 4
#define CODE_SEARCHED ((uint64_t)1 << 16) /* bytes on either side */

static bool find_first_place(const struct ocaml_heap *heap, struct span_of_code code,
                             struct source_place *first)
{
    const struct call_site *end = frame_table_after(heap->frames, code.end);
    first->line = 0;
    for (const struct call_site *site = frame_table_after(heap->frames, code.start); site < end;
         site++) {
        struct source_place place;
        if (!call_site_source(site, 0, heap->program, heap->dump, &place) || place.line <= 0)
            continue;
        if (first->line == 0 || place.line < first->line)
            *first = place;
    }
    return first->line > 0;
}

/* A function that only makes a tail call has no debug information, and its symbol only says "fun".
 * But the function that makes its closure loads its address. This gives where, or 0. */
static uint64_t find_maker(const struct program *program, uint64_t function)
{
    enum {
        LEA = 0x8D,
        SIZE = 6, /* that, the operand's form and the distance */
    };
    const struct loaded_file *file = program_file_at(program, function);
    const Elf64_Phdr *segment = binary_segment_at(&file->binary, function - file->bias);
    uint64_t before = function - file->bias - segment->p_vaddr;
    uint64_t start = function - (before < CODE_SEARCHED ? before : CODE_SEARCHED);
    uint8_t *code = malloc(2 * CODE_SEARCHED);
    size_t size = code ? program_read(program, start, code, 2 * CODE_SEARCHED) : 0;
    uint64_t found = 0;
    for (size_t i = 0; i + SIZE <= size && !found; i++) {
        int32_t distance;
        memcpy(&distance, code + i + 2, sizeof distance);
        if (code[i] == LEA && (code[i + 1] & 0xC7) == 5 &&
            start + i + SIZE + (uint64_t)(int64_t)distance == function)
            found = start + i;
    }
    free(code);
    return found;
}

static void cut_suffix(struct buffer *name, const char *suffix)
{
    while (name->data && text_ends_with(name->data, suffix)) {
        name->size -= strlen(suffix);
        name->data[name->size] = '\0';
    }
}

/* Leaves the modules, and the top-level function. */
static void cut_local_functions(struct buffer *name)
{
    size_t size = ocaml_module_size(name->data) + 1;
    if (size >= name->size || name->data[size] == '(')
        return;
    name->size = size + strcspn(name->data + size, ".");
    name->data[name->size] = '\0';
}

void functions_name(struct buffer *name, struct source_place *place, const struct ocaml_heap *heap,
                    uint64_t address)
{
    struct buffer found = {0};
    place->line = 0;
    for (size_t i = 0; i < MAKERS_FOLLOWED; i++) {
        struct span_of_code code;
        const char *symbol = program_function_at(heap->program, address, &code);
        if (!symbol || !ocaml_is_compiled_symbol(symbol))
            break;
        buffer_clear(&found);
        ocaml_name_from_symbol(&found, symbol);
        if (ocaml_symbol_has_role(symbol, "entry")) {
            cut_suffix(&found, ENTRY);
            break;
        }
        struct source_place first;
        if (find_first_place(heap, code, &first)) {
            buffer_clear(&found);
            ocaml_name_from_path(&found, first.definition);
            if (i == 0)
                *place = first;
            break;
        }
        if (!text_ends_with(buffer_text(&found), ANONYMOUS))
            break;
        address = find_maker(heap->program, code.start);
    }
    cut_suffix(&found, ANONYMOUS);
    if (found.size > LONG_NAME)
        cut_local_functions(&found);
    buffer_puts(name, buffer_text(&found));
    name->failed |= found.failed;
    buffer_free(&found);
}
