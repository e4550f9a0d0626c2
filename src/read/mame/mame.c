/* The reader of MAME's instruction traces. Data goes one way:
 *
 *     dialect    the first lines tell the CPU, the form of addresses, and the clock
 *     decoder    lines become steps, and handlers are learnt well before they are needed
 *     loops      a loop line becomes a guess at the steps that it hides
 *     stacks     each step gets its stack, and goes to the buckets and the spans
 */
#include "config.h"

#include "read/ahead.h"
#include "read/mame/decoder.h"
#include "read/mame/loops.h"
#include "read/reader.h"

struct trace {
    struct sites sites;
    struct decoder *decoder;
    struct stacks *stacks;
    struct loop_window window;
    struct step loop; /* a loop line that waits for the instruction after it */
    bool estimated;
};

static enum probe_result probe(const uint8_t *head, size_t size)
{
    struct dialect dialect;
    mame_detect_dialect(head, size, &dialect);
    return dialect.verdict;
}

static bool expand_waiting_loop(struct trace *trace, const struct step *next, struct error *err)
{
    if (!trace->loop.hidden)
        return true;
    struct step loop = trace->loop;
    trace->loop.hidden = 0;
    trace->estimated = true;
    return mame_expand_loop(&trace->window, &loop, next, &trace->sites, trace->stacks, err);
}

static bool take_steps(struct trace *trace, const struct step *steps, size_t count,
                       struct error *err)
{
    for (size_t start = 0, end = 0; start < count; start = ++end) {
        while (end < count && steps[end].site != NO_SITE)
            end++;
        if (end > start && !(expand_waiting_loop(trace, &steps[start], err) &&
                             mame_stacks_run(trace->stacks, &steps[start], end - start, err)))
            return false;
        mame_window_add(&trace->window, &steps[start], end - start);
        if (end < count)
            trace->loop = steps[end];
    }
    return true;
}

static bool take_all_steps(struct trace *trace, struct error *err)
{
    const struct step *steps;
    size_t count;
    do {
        if (!mame_decoder_next(trace->decoder, &steps, &count, err) ||
            !take_steps(trace, steps, count, err))
            return false;
    } while (count);
    if (!trace->window.printed)
        return error_set(err, "no instruction could be read");
    return expand_waiting_loop(trace, NULL, err);
}

static bool detect_dialect(struct input *input, const struct read_options *options,
                           struct dialect *dialect, struct error *err)
{
    size_t size;
    const uint8_t *head = input_peek(input, PROBE_SIZE, &size);
    mame_detect_dialect(head, size, dialect);
    if (options->cpu && !(dialect->cpu = mame_cpu_named(options->cpu, err)))
        return false;
    if (!dialect->shape.digits)
        return error_set(err, "no line near the start has the form \"ADDRESS: instruction\" (a "
                              "prefix must end in a blank)");
    return true;
}

static bool fill_profile(struct trace *trace, const struct dialect *dialect,
                         struct profile *profile, struct error *err)
{
    return take_all_steps(trace, err) && mame_decoder_report(trace->decoder, profile, err) &&
           mame_stacks_finish(trace->stacks, dialect->shape, err) &&
           profile_add_property(profile, "cpu", false, err, "%s", dialect->cpu->name) &&
           (!trace->estimated || profile_add_property(profile, "split", false, err, "estimate"));
}

static bool read_trace(struct input *input, const struct read_options *options,
                       struct profile *profile, struct error *err)
{
    struct dialect dialect;
    if (!detect_dialect(input, options, &dialect, err))
        return false;

    input_read_ahead(input); /* copying the text in is a quarter of the work */
    struct trace trace = {0};
    bool has_cycles = dialect.clock.source != CLOCK_NONE;
    trace.decoder = mame_decoder_new(input, &dialect, &trace.sites, err);
    trace.stacks = mame_stacks_new(dialect.cpu, has_cycles, &trace.sites, profile, err);
    bool ok = trace.decoder && trace.stacks && fill_profile(&trace, &dialect, profile, err);
    mame_stacks_free(trace.stacks);
    mame_decoder_free(trace.decoder);
    mame_sites_free(&trace.sites);
    return ok;
}

const struct reader mame_reader = {
    .name = "mame",
    .title = "a MAME trace",
    .probe = probe,
    .read = read_trace,
};
