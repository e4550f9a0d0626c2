#include "present/leak_words.h"

#include <assert.h>
#include <math.h>

#define SHORT_TRACE 0.5 /* seconds */

const char *const verdict_names[3] = {"undecided", "clean", "leak"};
const char *const shape_names[5] = {"steady", "late", "stopped", "batches", "released"};

static const char why_empty[] =
    "The usual causes are that the work ran in module initialisers before tracing began, or that "
    "the program forked, as a daemon does: memtrace does not follow the child. Start tracing "
    "before the work, and after the fork.";

static struct label bytes(int64_t amount)
{
    return units_amount(amount, "bytes");
}

static struct sentence *add_note(struct leak_words *words)
{
    assert(words->note_count < MOST_LEAK_NOTES);
    return &words->notes[words->note_count++];
}

static void write_headline(const struct leaks *leaks, struct sentence *out)
{
    if (leaks->verdict == VERDICT_UNDECIDED)
        sentence_append(out, "Undecided: %s", describe_undecided(leaks->undecided));
    else if (leaks->verdict == VERDICT_CLEAN)
        sentence_append(out, "No suspects: nothing keeps growing");
    else if (leaks->available == 1)
        sentence_append(out, "Leak: 1 line keeps growing");
    else
        sentence_append(out, "Leak: %zu lines keep growing", leaks->available);
}

static void write_summary(const struct leaks *leaks, struct sentence *out)
{
    int64_t whole = leaks->growth_bytes + leaks->settled_bytes;
    if (whole == 0)
        sentence_append(out, "Live data did not grow");
    else
        sentence_append(out, "Live data %s by %s", whole > 0 ? "grew" : "shrank",
                        bytes(llabs(whole)).text);

    const char *joint = ": ";
    if (leaks->available > 0) {
        sentence_append(out, "%s%s in the suspect%s", joint, bytes(leaks->explained_bytes).text,
                        leaks->available > 1 ? "s" : "");
        joint = ", ";
    }
    if (leaks->settled_bytes > 0) {
        sentence_append(out, "%s%s that does not keep growing", joint,
                        bytes(leaks->settled_bytes).text);
        joint = ", ";
    } else if (leaks->settled_bytes < 0 && leaks->growth_bytes > 0) {
        sentence_append(out, "%s%s given back elsewhere", joint, bytes(-leaks->settled_bytes).text);
        joint = ", ";
    }
    bool is_thin = !leaks->doubted && leaks->unexplained_bytes < leaks->smallest_visible_bytes;
    if (leaks->unexplained_bytes > 0)
        sentence_append(out, "%s%s %s", joint, bytes(leaks->unexplained_bytes).text,
                        is_thin ? "too thin to judge" : "unexplained");
    sentence_append(out, ".");
}

static void write_next_step(const struct profile *profile, const struct leaks *leaks,
                            enum undecided why, struct sentence *out)
{
    switch (why) {
    case UNDECIDED_NO_SNAPSHOTS:
    case UNDECIDED_FEW_SNAPSHOTS:
        sentence_append(out, "Record for longer, or with a smaller OCAML_SPACETIME_INTERVAL.");
        break;
    case UNDECIDED_NEARLY_EMPTY:
        sentence_append(out, "%s If neither applies, raise MEMTRACE_RATE.", why_empty);
        break;
    case UNDECIDED_CUT_SHORT:
        sentence_append(out, "Record again, and let the program exit by itself.");
        break;
    case UNDECIDED_NO_STACKS:
        sentence_append(out, "Leave out the filter, or record again and let the program exit.");
        break;
    case UNDECIDED_NOTHING_SELECTED:
        sentence_append(out, "Check the filter against the names that `profview top` shows.");
        break;
    case UNDECIDED_FEW_SAMPLES:
        sentence_append(out,
                        "One sample stands for %s. Record for longer, or with MEMTRACE_RATE=%g.",
                        bytes(metric_scale(leaks->metric, 1)).text,
                        profile->sample_rate < 1e-5 ? 1e-4 : fmin(1, 10 * profile->sample_rate));
        break;
    case UNDECIDED_FEW_COLLECTIONS:
        sentence_append(out, "Record for longer, or have the program call Gc.full_major () now and "
                             "then and before it exits.");
        break;
    case UNDECIDED_MAY_BE_FULL:
    case UNDECIDED_JUST_BEGUN:
    case UNDECIDED_REPLACEMENT:
        sentence_append(out, "Record for longer, to see whether it goes on.");
        break;
    case UNDECIDED_LAST_PHASE:
        sentence_append(out,
                        "If that phase is not meant to keep so much, judge it alone with --from.");
        break;
    case UNDECIDED_LOOSE_ENDS:
        sentence_append(out, "Mend the suspects, and look again.");
        break;
    case UNDECIDED_UNEXPLAINED:
        sentence_append(out,
                        "To place the unexplained growth, record for longer%s. `profview top "
                        "--user-code --by line --at end` shows where the memory is.",
                        profile->traits.has_blocks ? " or at a higher MEMTRACE_RATE" : "");
        break;
    case DECIDED:
        break;
    }
}

static void write_doubt(const struct profile *profile, const struct leaks *leaks,
                        struct sentence *out)
{
    sentence_append(out, "%.150s gained %s", leaks->doubted->name,
                    bytes(leaks->doubted_bytes).text);
    if (leaks->verdict == VERDICT_LEAK)
        sentence_append(out, " too, but %s. ", describe_undecided(leaks->doubt));
    else if (leaks->doubt == UNDECIDED_FEW_COLLECTIONS)
        sentence_append(out, ", which may be garbage. ");
    else
        sentence_append(out, ". ");
    write_next_step(profile, leaks, leaks->doubt, out);
}

static void write_limits(const struct profile *profile, const struct leaks *leaks,
                         struct leak_words *words)
{
    struct sentence *note = add_note(words);
    sentence_append(note,
                    "The verdict is clean for leaks of %s or more. A smaller one would not show",
                    bytes(leaks->smallest_visible_bytes).text);
    if (!profile->traits.has_blocks) {
        sentence_append(note, ".");
        sentence_append(
            add_note(words),
            "Memory outside the OCaml heap, such as C's malloc, is not in this profile.");
        return;
    }
    sentence_append(note, " at this sample rate.");
    sentence_append(
        add_note(words),
        "Memory outside the OCaml heap, such as C's malloc, is not in a memtrace trace. "
        "Nor is a forked child or, with the newest memtrace, any domain but the first.");
}

void describe_leaks(const struct profile *profile, const struct leaks *leaks,
                    struct leak_words *words)
{
    *words = (struct leak_words){0};
    write_headline(leaks, &words->headline);
    if (leaks->is_measured && leaks->undecided != UNDECIDED_NEARLY_EMPTY)
        write_summary(leaks, &words->summary);

    if (leaks->undecided && leaks->undecided != leaks->doubt)
        write_next_step(profile, leaks, leaks->undecided, add_note(words));
    if (leaks->doubted)
        write_doubt(profile, leaks, add_note(words));
    else if (leaks->verdict == VERDICT_LEAK &&
             leaks->unexplained_bytes >= leaks->smallest_visible_bytes)
        write_next_step(profile, leaks, UNDECIDED_UNEXPLAINED, add_note(words));
    if (leaks->verdict == VERDICT_CLEAN)
        write_limits(profile, leaks, words);
    if (leaks->rests_on_presumption)
        sentence_append(
            add_note(words),
            "No major collection shows while it grew, as is usual when nothing old dies. "
            "If the program had a large heap before tracing began, this may be garbage "
            "instead: call Gc.full_major () now and then to be sure.");
    else if (leaks->is_partly_inferred)
        sentence_append(
            add_note(words),
            "Major collections confirm the growth up to %s, and the rest is inferred from "
            "that. A cache that only became full later would look the same.",
            describe_time(profile, leaks->confirmed_time).text);

    bool is_short = profile->traits.has_blocks && profile->duration < SHORT_TRACE;
    bool finds_nothing =
        leaks->verdict == VERDICT_CLEAN || leaks->undecided == UNDECIDED_FEW_SAMPLES;
    if (is_short && finds_nothing)
        sentence_append(add_note(words),
                        "The trace lasts only %s. Did the program run for longer? %s",
                        describe_time(profile, profile->duration).text, why_empty);
}

struct sentence describe_suspect(const struct suspect *suspect)
{
    static const char *const shapes[] = {
        [SHAPE_STEADY] = "grows steadily",
        [SHAPE_LATE] = "starts late",
        [SHAPE_STOPPED] = "stops with the load, never released",
        [SHAPE_BATCHES] = "grows in batches",
        [SHAPE_RELEASED] = "freed only at shutdown",
    };
    struct sentence out = {""};
    sentence_append(&out, "%s", shapes[suspect->shape]);
    if (suspect->line_count > 1)
        sentence_append(&out, ", spread over %zu lines", suspect->line_count);
    else if (!suspect->is_innermost)
        sentence_append(&out, ", unlike the same code's other callers");
    return out;
}
