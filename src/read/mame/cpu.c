/* The table of CPUs, and what their decoders share. */
#include "config.h"

#include "read/mame/cpu.h"

#include <string.h>

#include "base/array.h"

/* Variants of a CPU add a few mnemonics, but unrelated CPUs share many. */
#define KNOWN_PERCENT 80
/* How many mnemonics it takes to believe in a CPU whose addresses have an unusual width. */
#define CONVINCING_COUNT 8

const struct cpu mame_other_cpu = {.name = "other", .aliases = "other sh2 tms1000"};
static const struct cpu octal_cpu = {.name = "octal", .aliases = "octal t11", .octal = true};

/* Of two that explain a trace equally well, the first wins. */
static const struct cpu *const cpus[] = {
    &mame_68000, &mame_z80,  &mame_6502,      &mame_arm,
    &mame_8080,  &mame_6809, &mame_other_cpu, &octal_cpu,
};

const struct cpu *mame_cpu_named(const char *name, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(cpus); i++)
        if (substring_among((struct substring){name, strlen(name)}, cpus[i]->aliases))
            return cpus[i];
    error_format(err, ERROR_USAGE,
                 "unknown CPU '%s': choose 68000, z80, 8080, 6502, 6809 or arm, or for flat "
                 "counts other or octal",
                 name);
    return NULL;
}

/* How well a CPU explains the lines; 0 if it does not. Short traces of related CPUs can have the
 * same mnemonics. The width of the addresses then decides, and after that the way of writing. */
static size_t rate_cpu(const struct cpu *cpu, const struct instruction_line *lines, size_t count,
                       struct address_shape shape)
{
    size_t known = 0;
    bool typical = false;
    for (const struct instruction_line *line = lines; line < lines + count; line++) {
        if (cpu->foreign && substring_among(line->mnemonic, cpu->foreign))
            return 0;
        if (mame_decode(cpu, line).flow == FLOW_UNKNOWN)
            continue;
        known++;
        typical |= cpu->is_typical && cpu->is_typical(line);
    }
    bool usual_width = shape.digits == cpu->address_digits;
    if (!known || 100 * known < KNOWN_PERCENT * count)
        return 0;
    if (!usual_width && known < CONVINCING_COUNT)
        return 0;
    return 4 * known + 2 * (size_t)usual_width + typical;
}

const struct cpu *mame_cpu_guess(const struct instruction_line *lines, size_t count,
                                 struct address_shape shape)
{
    const struct cpu *best = &mame_other_cpu;
    size_t best_rating = 0;
    for (size_t i = 0; i < COUNT_OF(cpus) && !shape.colons; i++) {
        size_t rating = rate_cpu(cpus[i], lines, count, shape);
        if (rating > best_rating) {
            best = cpus[i];
            best_rating = rating;
        }
    }
    return best;
}

struct operation mame_decode(const struct cpu *cpu, const struct instruction_line *line)
{
    if (!cpu->decode)
        return mame_operation(FLOW_UNKNOWN, 0, 0);
    struct instruction_line bare = *line;
    const char *comment = memchr(line->operands.text, ';', line->operands.size);
    if (comment) {
        bare.operands.size = comment - line->operands.text;
        bare.operands = substring_trim(bare.operands);
    }

    struct operation operation = cpu->decode(&bare);
    if (line->shape.digits < 8) /* an operand can have more bits than the address bus */
        operation.target &= (UINT32_C(1) << 4 * line->shape.digits) - 1;
    return operation;
}

static struct substring last_operand(struct substring operands)
{
    size_t start = operands.size;
    while (start && operands.text[start - 1] != ',')
        start--;
    return substring_trim(substring_after(operands, start));
}

struct operation mame_transfer(enum flow flow, unsigned traits, unsigned reach,
                               struct substring operands)
{
    struct operation operation = mame_operation(flow, traits, reach);
    struct substring rest = last_operand(operands);
    uint64_t target;
    if (!(substring_take(&rest, "$") || substring_take(&rest, "0x")) ||
        !substring_take_number(&rest, 16, &target))
        return operation;
    if (substring_take(&rest, ".w") &&
        target >> 15 == 1) /* the 68000's short addresses are signed */
        target |= 0xFFFF0000;
    if (!rest.size || substring_among(rest, ".l")) {
        operation.target = (uint32_t)target;
        operation.traits |= TRAIT_DIRECT;
    }
    return operation;
}
