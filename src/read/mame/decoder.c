/* Lines to steps, which wait in a ring until enough of the trace has been read after them. */
#include "config.h"

#include "read/mame/decoder.h"

#include <inttypes.h>

#include "read/mame/line_cache.h"

#define LOOK_AHEAD (1 << 17)            /* steps: about ten video frames of a 16-bit console */
#define BATCH_SIZE (1 << 10)            /* divides LOOK_AHEAD */
#define COUNT_LIMIT (UINT64_C(1) << 53) /* times are doubles, and have to stay exact */

struct oddity {
    uint64_t count, first_line;
};

struct decoder {
    struct input *input;
    struct dialect dialect;
    struct sites *sites;
    bool ended;

    struct step ring[LOOK_AHEAD];
    uint64_t written, handed_out;
    struct step_notes notes; /* what the lines since the last instruction say of the next */
    struct line_cache line_cache;
    struct prefix_layout layout;

    uint64_t hidden, loop_steps;
    uint64_t address_digits; /* every address as written, ORed together */
    struct oddity strays, loops, clock_falls, cut;
};

struct decoder *mame_decoder_new(struct input *input, const struct dialect *dialect,
                                 struct sites *sites, struct error *err)
{
    struct decoder *decoder = array_new(1, sizeof *decoder);
    if (!decoder) {
        (void)error_memory(err);
        return NULL;
    }
    decoder->input = input;
    decoder->dialect = *dialect;
    decoder->sites = sites;
    decoder->notes.after_gap = true;
    return decoder;
}

void mame_decoder_free(struct decoder *decoder)
{
    free(decoder);
}

static void note(struct oddity *oddity, const struct line *line)
{
    if (!oddity->count++)
        oddity->first_line = line->number;
}

/* With a distance of 0, the place for the next step. */
static struct step *step_back(struct decoder *decoder, unsigned distance)
{
    return &decoder->ring[(decoder->written - distance) % LOOK_AHEAD];
}

/* The cycles across a loop line are shared by the line before it and all that it hides. */
static void charge_cycles(struct decoder *decoder, uint32_t cycles)
{
    if (!decoder->written)
        return;
    struct step *last = step_back(decoder, 1);
    if (last->site == NO_SITE && decoder->written > 1) {
        uint32_t share = (uint32_t)(cycles / (last->hidden + 1));
        step_back(decoder, 2)->cycles += share;
        cycles -= share;
    }
    last->cycles += cycles;
}

static void use_prefix(struct decoder *decoder, struct prefix prefix, const struct line *line)
{
    uint64_t pointer;
    if (prefix.stack_pointer.size && substring_take_number(&prefix.stack_pointer, 16, &pointer)) {
        decoder->notes.stack_pointer = (uint32_t)pointer;
        decoder->notes.has_stack_pointer = true;
    }

    struct cycle_clock *clock = &decoder->dialect.clock;
    if (clock->source == CLOCK_NONE || !prefix.cycles[clock->source].size)
        return;
    uint32_t elapsed;
    if (!mame_clock_read(clock, prefix.cycles[clock->source], &elapsed)) {
        note(&decoder->clock_falls, line);
        decoder->notes.after_gap = true;
    }
    charge_cycles(decoder, elapsed);
}

static void read_prefix(struct decoder *decoder, struct substring text, const struct line *line)
{
    struct prefix prefix;
    mame_parse_prefix(text, decoder->dialect.cpu->stack_names, &prefix);
    use_prefix(decoder, prefix, line);
}

static uint64_t reread_as_octal(uint64_t digits)
{
    uint64_t value = 0;
    for (unsigned i = 0; i < ADDRESS_DIGIT_LIMIT; i++)
        value += (digits >> 4 * i & 15) << 3 * i;
    return value;
}

static bool decode_into_cache(struct decoder *decoder, struct cached_line *cached,
                              const struct instruction_line *parsed, struct error *err)
{
    const struct cpu *cpu = decoder->dialect.cpu;
    bool octal = cpu->octal && !parsed->shape.colons;
    decoder->address_digits |= parsed->address;
    cached->operation = mame_decode(cpu, parsed);
    cached->address = octal ? reread_as_octal(parsed->address) : parsed->address;
    cached->site = mame_sites_add(decoder->sites, cached->address, err);
    return cached->site != NO_SITE;
}

/* Field by field: a step that is put together first and then copied stalls the processor. */
static void recall(const struct cached_line *cached, struct step_notes notes, struct step *step)
{
    step->site = cached->site;
    step->cycles = 0;
    step->address = cached->address;
    step->operation = cached->operation;
    step->notes = notes;
}

static void add_instruction(struct decoder *decoder, const struct cached_line *cached)
{
    struct step *step = step_back(decoder, 0);
    recall(cached, decoder->notes, step);
    decoder->notes = (struct step_notes){0};
    mame_sites_learn(decoder->sites, step_back(decoder, 1), step);
    decoder->written++;
}

static bool add_loop(struct decoder *decoder, uint64_t hidden, const struct line *line,
                     struct error *err)
{
    if (hidden > COUNT_LIMIT - decoder->hidden)
        return error_set(err,
                         "line %" PRIu64 ": loop lines hide more than the limit of 2^53 "
                         "instructions",
                         line->number);
    if (!hidden)
        return true;
    note(&decoder->loops, line);
    decoder->hidden += hidden;
    decoder->notes.after_gap = true;
    if (!decoder->written || step_back(decoder, 1)->site != NO_SITE) {
        *step_back(decoder, 0) = (struct step){.site = NO_SITE};
        decoder->written++;
        decoder->loop_steps++;
    }
    step_back(decoder, 1)->hidden += hidden;
    return true;
}

/* The fast path, which nearly all lines without a prefix take: straight from the input's window,
 * for as long as they are known. `cached` is that of the line before. */
static void read_known_lines(struct decoder *decoder, struct cached_line *cached)
{
    size_t size, used = 0;
    const char *text = (const char *)input_peek(decoder->input, 0, &size);
    uint64_t at = decoder->written, end = decoder->handed_out + LOOK_AHEAD;
    const struct step *before = step_back(decoder, 1);
    for (; at < end && size - used >= CACHED_LINE_SIZE; at++) {
        size_t line_size = line_cache_follow(&decoder->line_cache, &cached, text + used);
        if (!line_size)
            break;
        used += line_size;
        struct step *step = &decoder->ring[at % LOOK_AHEAD];
        recall(cached, (struct step_notes){0}, step);
        __builtin_prefetch(&decoder->ring[(at + BATCH_SIZE) % LOOK_AHEAD]); /* soon handed out */
        if (!step_runs_on(before, cached->address) || decoder->sites->halted)
            mame_sites_learn(decoder->sites, before, step);
        before = step;
    }
    input_skip_lines(decoder->input, used, at - decoder->written);
    decoder->written = at;
}

static bool read_instruction(struct decoder *decoder, const struct instruction_line *parsed,
                             const struct line *line, struct error *err)
{
    struct cached_line *cached = mame_line_cache_find(&decoder->line_cache, parsed->body);
    if (!cached) {
        cached = mame_line_cache_add(&decoder->line_cache, parsed->body);
        if (!decode_into_cache(decoder, cached, parsed, err))
            return false;
    }
    if (parsed->prefix.size) {
        mame_layout_learn(&decoder->layout, parsed->prefix, decoder->dialect.cpu->stack_names);
        read_prefix(decoder, parsed->prefix, line);
        add_instruction(decoder, cached);
    } else {
        add_instruction(decoder, cached);
        read_known_lines(decoder, cached);
    }
    return true;
}

/* The fast path for lines with a prefix. False if this one is not known. */
static bool read_known_prefixed(struct decoder *decoder, const struct line *line)
{
    struct substring text = {line->text, line->size};
    struct prefix prefix;
    if (!line->terminated || !mame_layout_apply(&decoder->layout, text, &prefix))
        return false;
    struct cached_line *cached =
        mame_line_cache_find(&decoder->line_cache, substring_after(text, decoder->layout.size));
    if (!cached)
        return false;
    use_prefix(decoder, prefix, line);
    add_instruction(decoder, cached);
    return true;
}

/* A last line without a newline is taken as whole if nothing shows otherwise. */
static bool is_cut_short(const struct decoder *decoder, struct substring text)
{
    struct instruction_line parsed;
    uint64_t hidden;
    if (mame_parse_instruction(text, decoder->dialect.shape, &parsed))
        return mame_line_cache_has_longer(&decoder->line_cache, parsed.body);
    return !mame_parse_loop(text, &hidden);
}

static bool read_line(struct decoder *decoder, const struct line *line, struct error *err)
{
    struct substring text = {line->text, line->size};
    struct instruction_line parsed;
    uint64_t hidden;
    if (!substring_trim(text).size || input_split_line(decoder->input, line))
        return true;
    if (!line->terminated && is_cut_short(decoder, text)) {
        note(&decoder->cut, line);
    } else if (mame_parse_instruction(text, decoder->dialect.shape, &parsed)) {
        return read_instruction(decoder, &parsed, line, err);
    } else if (mame_parse_loop(text, &hidden)) {
        return add_loop(decoder, hidden, line, err);
    } else if (mame_is_interrupt_line(text)) {
        decoder->notes.interrupts = decoder->dialect.cpu->decode != NULL;
    } else {
        note(&decoder->strays, line);
        read_prefix(decoder, text, line); /* a prefix that ends in \n has a line of its own */
    }
    return true;
}

static bool fill_ring(struct decoder *decoder, struct error *err)
{
    while (decoder->written - decoder->handed_out < LOOK_AHEAD) {
        struct line line;
        decoder->ended = !input_line(decoder->input, &line);
        if (decoder->ended)
            break;
        if (!read_known_prefixed(decoder, &line) && !read_line(decoder, &line, err))
            return false;
    }
    return true;
}

bool mame_decoder_next(struct decoder *decoder, const struct step **steps, size_t *count,
                       struct error *err)
{
    if (!decoder->ended && !fill_ring(decoder, err))
        return false;
    uint64_t waiting = decoder->written - decoder->handed_out;
    *steps = &decoder->ring[decoder->handed_out % LOOK_AHEAD];
    *count = waiting < BATCH_SIZE ? (size_t)waiting : BATCH_SIZE;
    decoder->handed_out += *count;
    return true;
}

static bool warn_of(const struct oddity *oddity, const char *what, struct profile *profile,
                    struct error *err)
{
    if (oddity->count > 1)
        return profile_warn(profile, err, "line %" PRIu64 ": %s (%" PRIu64 " lines in all)",
                            oddity->first_line, what, oddity->count);
    return !oddity->count ||
           profile_warn(profile, err, "line %" PRIu64 ": %s", oddity->first_line, what);
}

static bool warn_of_loops(const struct decoder *decoder, struct profile *profile, struct error *err)
{
    return !decoder->hidden ||
           profile_warn(profile, err,
                        "line %" PRIu64 ": loop lines hide %" PRIu64 " of %" PRIu64
                        " instructions; the total is exact, but its split is an estimate: trace "
                        "with noloop for exact counts",
                        decoder->loops.first_line, decoder->hidden,
                        decoder->hidden + decoder->written - decoder->loop_steps);
}

static bool may_be_octal(const struct decoder *decoder)
{
    return decoder->dialect.cpu == &mame_other_cpu && !decoder->dialect.shape.colons &&
           !(decoder->address_digits & UINT64_C(0x8888888888888888));
}

bool mame_decoder_report(const struct decoder *decoder, struct profile *profile, struct error *err)
{
    if (decoder->cut.count)
        profile->complete = false;
    return warn_of_loops(decoder, profile, err) &&
           warn_of(&decoder->strays, "skipped text that is not an instruction", profile, err) &&
           warn_of(&decoder->clock_falls,
                   "the count of cycles goes back, so the line before is given none", profile,
                   err) &&
           warn_of(&decoder->cut, "the last line is cut short, and was ignored", profile, err) &&
           (!may_be_octal(decoder) ||
            profile_warn(profile, err,
                         "no address has a digit above 7: if they are octal, give --cpu octal"));
}
