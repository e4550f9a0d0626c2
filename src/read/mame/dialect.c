/* Tells a trace from other text, and finds its form of address, its CPU and its clock. */
#include "config.h"

#include "read/mame/dialect.h"

#include <string.h>

#define SHAPE_LIMIT 16
#define DECIDING_VOTES 1000
#define WORDED_VOTES 16 /* for a line whose mnemonic could be one */
#define AMPLE_MNEMONICS 20
#define MNEMONIC_LIMIT 256
#define MNEMONIC_SIZE_LIMIT 12

struct clock_evidence {
    size_t readings, falls;
    bool hex;
    struct cycle_clock trial;
};

struct evidence {
    size_t lines; /* that are not empty, and not MAME's own notes */
    size_t instructions;
    size_t worded;    /* instructions whose mnemonic could be one */
    size_t assembled; /* those that are also laid out like assembly language */
    bool has_letters; /* in an address */
    struct instruction_line examples[MNEMONIC_LIMIT]; /* one for each mnemonic */
    size_t mnemonic_count;
    struct clock_evidence clocks[CLOCK_NONE];
};

/* Takes a whole line, without its end. Between a CR and an LF there is an empty one. */
static bool take_line(struct substring *rest, struct substring *line)
{
    size_t size = 0;
    while (size < rest->size && rest->text[size] != '\n' && rest->text[size] != '\r')
        size++;
    if (size == rest->size)
        return false;
    *line = (struct substring){rest->text, size};
    *rest = substring_after(*rest, size + 1);
    return true;
}

/* A short word in one case: not the start of a sentence, nor the bytes of a hex dump. */
static bool could_be_mnemonic(struct substring word)
{
    bool upper = false, lower = false, hex = true;
    for (size_t i = 0; i < word.size; i++) {
        upper |= word.text[i] >= 'A' && word.text[i] <= 'Z';
        lower |= word.text[i] >= 'a' && word.text[i] <= 'z';
        hex &= digit_value(word.text[i]) < 16;
    }
    return word.size <= MNEMONIC_SIZE_LIMIT && upper != lower && digit_value(word.text[0]) > 9 &&
           !(hex && word.size % 2 == 0);
}

/* Of two that are equally common, the wider. A prefix on a line of its own, such as "A: 1F", is
 * outvoted because its value is no mnemonic. */
static struct address_shape commonest_shape(struct substring head)
{
    struct address_shape shapes[SHAPE_LIMIT] = {{0}};
    size_t votes[SHAPE_LIMIT] = {0}, best = 0;
    const size_t enough = (size_t)WORDED_VOTES * DECIDING_VOTES;
    struct instruction_line parsed;
    for (struct substring line; votes[best] < enough && take_line(&head, &line);) {
        if (!mame_parse_instruction(line, (struct address_shape){0}, &parsed))
            continue;
        size_t i = 0;
        while (i < SHAPE_LIMIT && votes[i] && !same_shape(shapes[i], parsed.shape))
            i++;
        if (i == SHAPE_LIMIT)
            continue;
        shapes[i] = parsed.shape;
        votes[i] += could_be_mnemonic(parsed.mnemonic) ? WORDED_VOTES : 1;
        if (votes[i] > votes[best] ||
            (votes[i] == votes[best] && shapes[i].digits > shapes[best].digits))
            best = i;
    }
    return shapes[best];
}

/* Its operands have a column of their own or an assembler's punctuation, and are not prose. */
static bool looks_assembled(const struct instruction_line *line)
{
    struct substring rest = line->operands;
    struct substring first = substring_take_word(&rest);
    if (rest.size && first.text[first.size - 1] != ',')
        return false;
    struct substring gap =
        substring_after(line->body, line->mnemonic.text + line->mnemonic.size - line->body.text);
    return substring_take(&gap, "  ") || substring_contains(first, ",") ||
           substring_contains(first, "$") || substring_contains(first, "#");
}

static void note_mnemonic(struct evidence *evidence, const struct instruction_line *line)
{
    struct substring word = line->mnemonic;
    for (size_t i = 0; i < evidence->mnemonic_count; i++) {
        struct substring known = evidence->examples[i].mnemonic;
        if (known.size == word.size && !memcmp(known.text, word.text, word.size))
            return;
    }
    if (evidence->mnemonic_count < MNEMONIC_LIMIT)
        evidence->examples[evidence->mnemonic_count++] = *line;
}

static bool has_hex_letter(struct substring digits)
{
    for (size_t i = 0; i < digits.size; i++)
        if (digits.text[i] >= 'A')
            return true;
    return false;
}

static void note_prefix(struct evidence *evidence, struct substring text)
{
    struct prefix prefix;
    mame_parse_prefix(text, NULL, &prefix);
    for (enum clock_source source = 0; source < CLOCK_NONE; source++) {
        struct clock_evidence *clock = &evidence->clocks[source];
        struct substring digits = prefix.cycles[source];
        if (!digits.size)
            continue;
        clock->readings++;
        clock->hex |= prefix.says_hex || has_hex_letter(digits);
        clock->trial.source = source;
        clock->trial.radix = clock->hex ? 16 : 10;
        uint32_t elapsed;
        clock->falls += !mame_clock_read(&clock->trial, digits, &elapsed);
    }
}

static void note_line(struct evidence *evidence, struct substring line, struct address_shape shape)
{
    struct instruction_line parsed;
    uint64_t hidden;
    if (mame_parse_instruction(line, shape, &parsed)) {
        bool worded = could_be_mnemonic(parsed.mnemonic);
        evidence->lines++;
        evidence->instructions++;
        evidence->worded += worded;
        evidence->assembled += worded && looks_assembled(&parsed);
        evidence->has_letters |=
            has_hex_letter((struct substring){parsed.body.text, shape.digits + 2});
        note_mnemonic(evidence, &parsed);
        note_prefix(evidence, parsed.prefix);
    } else if (substring_trim(line).size && !mame_parse_loop(line, &hidden) &&
               !mame_is_interrupt_line(line)) {
        evidence->lines++;
        note_prefix(evidence, line);
    }
}

/* MAME's own `cycles` counts down, and is no clock. */
static struct cycle_clock choose_clock(const struct evidence *evidence)
{
    for (enum clock_source source = 0; source < CLOCK_NONE; source++) {
        const struct clock_evidence *clock = &evidence->clocks[source];
        if (2 * clock->readings > evidence->instructions && 3 * clock->falls <= clock->readings)
            return (struct cycle_clock){.source = source, .radix = clock->trial.radix};
    }
    return (struct cycle_clock){.source = CLOCK_NONE};
}

/* Without a known CPU's mnemonics to go by, nearly all of the text has to look the part. */
static bool passes_for_other_cpu(const struct evidence *evidence, struct address_shape shape)
{
    bool time_of_day = !evidence->has_letters && shape.colons >> 2 & 1 && shape.digits % 2 == 0;
    return shape.digits >= 3 && !time_of_day && evidence->instructions >= 3 &&
           3 * evidence->instructions >= evidence->lines &&
           10 * evidence->worded >= 9 * evidence->instructions &&
           4 * evidence->assembled >= evidence->instructions;
}

static enum probe_result judge(const struct evidence *evidence, const struct dialect *dialect)
{
    if (!dialect->cpu->decode)
        return passes_for_other_cpu(evidence, dialect->shape) ? PROBE_MAYBE : PROBE_NO;
    if (2 * evidence->instructions >= evidence->lines)
        return PROBE_CERTAIN;
    /* Messages may outnumber the lines of a trace, but a few lines in a long text are a quote. */
    bool enough = evidence->instructions >= 50 || 4 * evidence->instructions >= evidence->lines;
    return enough ? PROBE_MAYBE : PROBE_NO;
}

/* A trace may begin in a loop of two instructions, which say little of the CPU. */
static bool is_ample(const struct evidence *evidence)
{
    return evidence->instructions >= DECIDING_VOTES && evidence->mnemonic_count >= AMPLE_MNEMONICS;
}

void mame_detect_dialect(const uint8_t *head, size_t size, struct dialect *dialect)
{
    struct substring rest = {(const char *)head, size < PROBE_SIZE ? size : PROBE_SIZE};
    *dialect = (struct dialect){.verdict = PROBE_NO, .shape = commonest_shape(rest)};
    if (!dialect->shape.digits)
        return;

    struct evidence evidence = {0};
    for (struct substring line; !is_ample(&evidence) && take_line(&rest, &line);)
        note_line(&evidence, line, dialect->shape);
    dialect->cpu = mame_cpu_guess(evidence.examples, evidence.mnemonic_count, dialect->shape);
    dialect->clock = choose_clock(&evidence);
    dialect->verdict = judge(&evidence, dialect);
}
