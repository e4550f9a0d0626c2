/* A unit's `entry` function computes each top-level value, and stores it. The frame table says in
 * which definition each call and allocation was written. So following a result through the
 * registers, up to the store, names the address:
 *
 *     call   Hashtbl.create       the frame table says: Events.table, events.ml:2
 *     lea    camlEvents, %rbx
 *     mov    %rax, 8(%rbx)        so field 1 is Events.table
 *
 * The code is read straight through. Whatever an instruction might change is forgotten, which
 * leaves a value without a name, and never with a wrong one. */
#include "heap/names/entry_code.h"

#include "base/text.h"
#include "heap/memory/x86.h"
#include "heap/runtime/block.h"
#include "lang/ocaml.h"

#define SPILL_SLOTS 64
#define CODE_LIMIT (64 << 20)

enum content_kind {
    CONTENT_UNKNOWN,
    CONTENT_ADDRESS, /* of static data */
    CONTENT_RESULT,  /* of a call, or a pointer so far into what an allocation made */
};

struct content {
    enum content_kind kind;
    uint64_t number; /* the address, or how far */
    const struct call_site *site;
};

struct tracer {
    const struct ocaml_heap *heap;
    const struct unit *unit;
    struct names *names;
    definition_list *list;
    struct error *err;

    struct content registers[REGISTER_COUNT];
    struct content spills[SPILL_SLOTS];
    struct map stored; /* the definitions that have a field of the module */
};

/* ---- Stores ---- */

/* The earliest line at which this definition calls or allocates. */
static int32_t find_first_line(const struct tracer *tracer, const struct call_site *site,
                               const struct source_place *place)
{
    enum {
        SITES_SEARCHED = 64
    };
    const struct ocaml_heap *heap = tracer->heap;
    int32_t line = place->line;
    for (size_t i = 0; i < SITES_SEARCHED && site > heap->frames->sites.items; i++) {
        struct source_place earlier;
        if ((--site)->return_address < tracer->unit->entry)
            break;
        if (!call_site_source(site, 0, heap->program, heap->dump, &earlier))
            continue;
        if (strcmp(earlier.definition, place->definition) != 0)
            break;
        if (earlier.line < line && strcmp(earlier.file, place->file) == 0)
            line = earlier.line;
    }
    return line;
}

/* A closure's allocation is in the scope of its own function, which comes last:
 * "Shop.counter.(fun)" is in the value Shop.counter, but "Shop.get" may be any local function. Cuts
 * the name down to the value and is true, or else to the module. */
static bool cut_to_value(struct buffer *name, bool makes_closure)
{
    if (name->size == 0)
        return false;
    size_t size = ocaml_module_size(name->data);
    const char *value = name->data + size + (size < name->size);
    size_t value_size = strcspn(value, value[0] == '(' ? ")" : ".#") + (value[0] == '(');
    bool is_value = value[0] && !text_starts_with(value, "(fun)") && value_size <= strlen(value);
    if (is_value && makes_closure && value[value_size] == '\0')
        is_value = false;
    name->size = is_value ? (size_t)(value - name->data) + value_size : size;
    name->data[name->size] = '\0';
    return is_value;
}

static bool store(struct tracer *tracer, uint64_t address, struct content content)
{
    const struct ocaml_heap *heap = tracer->heap;
    struct source_place place;
    if (content.kind != CONTENT_RESULT ||
        program_file_at(heap->program, address) != tracer->unit->file)
        return true;
    if (!call_site_source(content.site, content.number, heap->program, heap->dump, &place))
        return true;
    uint64_t header = dump_word(heap->dump, dump_word(heap->dump, address) - WORD);
    bool makes_closure = content.site->allocates && header_tag(header) == TAG_CLOSURE;
    struct buffer name = {0};
    ocaml_name_from_path(&name, place.definition);
    bool names_only_module = !cut_to_value(&name, makes_closure);
    struct definition definition = {
        .name = names_add_text(tracer->names, buffer_text(&name), tracer->err),
        .file = names_add_text(tracer->names, place.file, tracer->err),
        .line = names_only_module ? place.line : find_first_line(tracer, content.site, &place),
        .names_only_module = names_only_module,
        .address = address,
        .module = NO_DEFINITION,
    };
    buffer_free(&name);
    if (!definition.name || !definition.file)
        return false;

    /* A later field may get the same register, as in `let other = if ... then table else ...`. */
    uint64_t block = tracer->unit->block;
    bool is_field = address - block < WORD * header_size(dump_word(heap->dump, block - WORD));
    uint64_t key = (uint64_t)definition.name << 32 | (uint32_t)definition.line;
    if (is_field && !names_only_module && map_get(&tracer->stored, key) != MAP_NONE)
        return true;
    if (is_field && !map_put(&tracer->stored, key, 0))
        return error_memory(tracer->err);
    return array_push(tracer->list, definition) || error_memory(tracer->err);
}

/* ---- Instructions ---- */

static void forget_registers(struct tracer *tracer)
{
    memset(tracer->registers, 0, sizeof tracer->registers);
}

static void forget_spills(struct tracer *tracer)
{
    memset(tracer->spills, 0, sizeof tracer->spills);
}

static struct content *spill_of(struct tracer *tracer, const struct instruction *instruction)
{
    if (instruction->form != FORM_BASED || instruction->base != REGISTER_SP)
        return NULL;
    return instruction->offset / WORD < SPILL_SLOTS ? &tracer->spills[instruction->offset / WORD]
                                                    : NULL;
}

static struct content moved(struct content content, uint64_t offset)
{
    if (content.kind == CONTENT_RESULT && !content.site->allocates)
        return (struct content){0};
    content.number += offset;
    return content;
}

/* What `lea` would give. */
static struct content address_of(const struct tracer *tracer, const struct instruction *instruction)
{
    if (instruction->form == FORM_ABSOLUTE)
        return (struct content){CONTENT_ADDRESS, instruction->offset, NULL};
    if (instruction->form != FORM_BASED)
        return (struct content){0};
    return moved(tracer->registers[instruction->base], instruction->offset);
}

/* A plugin gets each address from a table. */
static struct content load(struct tracer *tracer, const struct instruction *instruction)
{
    if (instruction->form == FORM_REGISTER)
        return tracer->registers[instruction->base];
    if (instruction->form == FORM_ABSOLUTE) {
        uint64_t address = dump_word(tracer->heap->dump, instruction->offset);
        return (struct content){CONTENT_ADDRESS, address, NULL};
    }
    struct content *spill = spill_of(tracer, instruction);
    return spill ? *spill : (struct content){0};
}

static bool run_store(struct tracer *tracer, const struct instruction *instruction,
                      struct content content)
{
    struct content *spill = spill_of(tracer, instruction);
    struct content target = address_of(tracer, instruction);
    if (instruction->form == FORM_REGISTER)
        tracer->registers[instruction->base] = content;
    else if (spill)
        *spill = content;
    else if (target.kind == CONTENT_ADDRESS)
        return store(tracer, target.number, content);
    return true;
}

static bool run_call(struct tracer *tracer, const struct instruction *instruction)
{
    static const uint8_t changed_by_c[] = {0, 1, 2, 6, 7, 8, 9, 10, 11};
    const struct call_site *site = frame_table_find(tracer->heap->frames, instruction->end);
    if (site) {
        if (!site->allocates)
            forget_registers(tracer);
        tracer->registers[site->allocates ? REGISTER_R15 : REGISTER_AX] =
            (struct content){CONTENT_RESULT, 0, site};
        return true;
    }

    /* OCaml 5 stores by calling caml_initialize, which has no entry in the frame table. */
    struct content target = tracer->registers[REGISTER_DI];
    struct content content = tracer->registers[REGISTER_SI];
    for (size_t i = 0; i < COUNT_OF(changed_by_c); i++)
        tracer->registers[changed_by_c[i]] = (struct content){0};
    return target.kind != CONTENT_ADDRESS || store(tracer, target.number, content);
}

static void run_arithmetic(struct tracer *tracer, const struct instruction *instruction)
{
    enum {
        ADD = 0,
        COMPARE = 7,
    };
    struct content *content = &tracer->registers[instruction->base];
    if (instruction->form != FORM_REGISTER || instruction->reg % 8 == COMPARE)
        return;
    if (instruction->base == REGISTER_SP)
        forget_spills(tracer);
    bool adds = instruction->reg % 8 == ADD && instruction->is_wide;
    *content = adds ? moved(*content, instruction->immediate) : (struct content){0};
}

static bool run(struct tracer *tracer, const struct instruction *instruction)
{
    struct content *reg = &tracer->registers[instruction->reg];
    struct content constant = {CONTENT_ADDRESS, instruction->immediate, NULL};
    switch (instruction->opcode) {
    case 0x89:
        return run_store(tracer, instruction, instruction->is_wide ? *reg : (struct content){0});
    case 0xC7:
        return run_store(tracer, instruction, constant);
    case 0x8B:
        *reg = instruction->is_wide ? load(tracer, instruction) : (struct content){0};
        return true;
    case 0x8D:
        *reg = address_of(tracer, instruction);
        return true;
    case 0x05:
        *reg = moved(*reg, instruction->immediate);
        return true;
    case 0x81:
    case 0x83:
        run_arithmetic(tracer, instruction);
        return true;
    case 0xE8:
        return run_call(tracer, instruction);
    default:
        break;
    }
    if (instruction->opcode == 0xFF && instruction->reg % 8 == 2)
        return run_call(tracer, instruction);
    if (instruction->opcode >= 0xB8 && instruction->opcode <= 0xBF) {
        *reg = constant;
        return true;
    }

    /* Any other may be a branch, or may move the stack. */
    forget_registers(tracer);
    bool pushes = instruction->opcode == 0xFF || instruction->opcode == 0x8F ||
                  (instruction->opcode >= 0x50 && instruction->opcode <= 0x5F);
    if (pushes)
        forget_spills(tracer);
    return true;
}

bool entry_code_read(definition_list *list, const struct unit *unit, const struct ocaml_heap *heap,
                     struct names *names, struct error *err)
{
    if (unit->entry_size > CODE_LIMIT)
        return true;
    uint8_t *code = calloc(unit->entry_size + X86_LONGEST, 1);
    if (!code)
        return error_memory(err);
    size_t size = program_read(heap->program, unit->entry, code, unit->entry_size);
    struct tracer tracer = {.heap = heap, .unit = unit, .names = names, .list = list, .err = err};
    struct instruction instruction = {.end = unit->entry};
    bool ok = true;
    while (ok && instruction.end - unit->entry < size &&
           x86_decode(code + (instruction.end - unit->entry), instruction.end, &instruction))
        ok = run(&tracer, &instruction);
    map_free(&tracer.stored);
    free(code);
    return ok;
}
