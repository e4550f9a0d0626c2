#include "present/leak_words.h"

#include <assert.h>
#include <math.h>
#include <string.h>

#include "analysis/leaks/cycles.h"
#include "base/text.h"
#include "present/growth_words.h"
#include "present/holder_words.h"
#include "present/notes.h"

#define SHORT_TRACE 0.5 /* seconds */
#define STEPS_SHOWN 4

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

/* Whether the process grew mostly for a reason that no line of code is to blame for. */
static bool grew_by_waste(const struct leaks *leaks)
{
    enum growth_cause cause = leaks->process.cause;
    if (!leaks->process.is_known)
        return false;
    return cause == CAUSE_GARBAGE || cause == CAUSE_FREE_HEAP || cause == CAUSE_NATIVE_GARBAGE ||
           cause == CAUSE_FREED;
}

static const char *name_suspects(const struct leaks *leaks)
{
    size_t holders = 0;
    for (size_t i = 0; i < leaks->count; i++)
        holders += leaks->suspects[i].metric->role == ROLE_HELD_BYTES;
    if (holders == 0)
        return "line";
    return holders == leaks->count ? "holder" : "place";
}

static void write_headline(const struct profile *profile, const struct leaks *leaks,
                           struct leak_words *words)
{
    struct sentence *out = &words->headline;
    if (leaks->verdict != VERDICT_LEAK && grew_by_waste(leaks))
        sentence_append(&words->cause, "the growth is mostly %s",
                        describe_cause(leaks->process.cause));

    if (leaks->verdict == VERDICT_UNDECIDED && grew_by_waste(leaks))
        sentence_append(out, "Undecided about leaks, but %s", words->cause.text);
    else if (leaks->verdict == VERDICT_UNDECIDED)
        sentence_append(out, "Undecided: %s", describe_undecided(leaks->undecided));
    else if (leaks->verdict == VERDICT_CLEAN && grew_by_waste(leaks))
        sentence_append(out, "No suspects: %s", words->cause.text);
    else if (leaks->verdict == VERDICT_CLEAN && domains_coverage(profile) == DOMAINS_ONLY_MAIN)
        sentence_append(out, "No suspects in the main domain, the only one that was sampled");
    else if (leaks->verdict == VERDICT_CLEAN)
        sentence_append(out, "No suspects: nothing keeps growing");
    else if (leaks->available == 1)
        sentence_append(out, "Leak: 1 %s keeps growing", name_suspects(leaks));
    else
        sentence_append(out, "Leak: %zu %ss keep growing", leaks->available, name_suspects(leaks));
}

/* Whether the program has an OCaml heap that the verdict says nothing about. */
static bool leaves_out_heap(const struct profile *profile, const struct leaks *leaks)
{
    return profile->traits.runs_ocaml && !footprint_live_metric(profile) &&
           leaks->metric->role != ROLE_HELD_BYTES;
}

static void write_summary(const struct profile *profile, const struct leaks *leaks,
                          struct sentence *out)
{
    const char *subject = profile->traits.watches_process ? "The memory in use" : "Live data";
    if (leaves_out_heap(profile, leaks))
        subject = "Native memory";
    int64_t whole = leaks->growth_bytes + leaks->settled_bytes;
    if (whole == 0)
        sentence_append(out, "%s did not grow", subject);
    else
        sentence_append(out, "%s %s by %s", subject, whole > 0 ? "grew" : "shrank",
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
    bool is_recording = profile->traits.watches_process;
    double higher_rate = profile->sample_rate < 1e-5 ? 1e-4 : fmin(1, 10 * profile->sample_rate);
    switch (why) {
    case UNDECIDED_NO_SNAPSHOTS:
    case UNDECIDED_FEW_SNAPSHOTS:
        sentence_append(out, "Record for longer, or with a smaller OCAML_SPACETIME_INTERVAL.");
        break;
    case UNDECIDED_NEARLY_EMPTY:
        if (is_recording)
            sentence_append(out, "Record for longer, or with --sample-rate %g.", higher_rate);
        else
            sentence_append(out, "%s If neither applies, raise MEMTRACE_RATE.", why_empty);
        break;
    case UNDECIDED_CUT_SHORT:
        if (is_recording)
            sentence_append(out, "Look again when the program has ended. If it has, record again.");
        else
            sentence_append(out, "Record again, and let the program exit by itself.");
        break;
    case UNDECIDED_NO_STACKS:
        sentence_append(out, "Leave out the filter, or record again and let the program exit.");
        break;
    case UNDECIDED_NOTHING_SELECTED:
        sentence_append(out, "Check the filter against the names that `profview top` shows.");
        break;
    case UNDECIDED_FEW_SAMPLES:
        sentence_append(out, "One sample stands for %s. Record for longer, or with %s%c%g.",
                        bytes(metric_scale(leaks->metric, 1)).text, describe_rate_option(profile),
                        is_recording ? ' ' : '=', higher_rate);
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
        sentence_append(out, "To place the unexplained growth, record for longer");
        if (leaks->metric->role == ROLE_HELD_BYTES) {
            sentence_append(out, ". `profview holders --at end` shows where the memory is.");
            break;
        }
        if (profile->traits.has_blocks)
            sentence_append(out, " or at a higher %s", describe_rate_option(profile));
        sentence_append(
            out, ". `profview top --user-code --by line --at end` shows where the memory is.");
        break;
    case UNDECIDED_ONLY_SIZE:
        sentence_append(out,
                        "To see what allocates, link the program and its allocator dynamically.");
        break;
    case UNDECIDED_HEAP_NOT_SAMPLED:
        sentence_append(out, "To see inside the heap, record a native executable of OCaml 4.11 to "
                             "4.14 or of 5.3, which leaves Gc.Memprof alone, without --no-ocaml.");
        if (profile->traits.has_holders)
            sentence_append(
                out, " Or take %d or more heap snapshots with --every, to judge the holders.",
                LEAST_POINTS);
        break;
    case UNDECIDED_OUTSIDE:
        sentence_append(out, "`profview info` shows the parts of its size over time.");
        break;
    case UNDECIDED_FEW_HEAP_SNAPSHOTS:
        sentence_append(
            out,
            "A verdict needs %d or more while the program is at work, as from `profview record "
            "--pid PID --every 30s`. `profview holders` shows what the heap has.",
            LEAST_POINTS);
        break;
    case UNDECIDED_IDLE:
        sentence_append(out, "Record again while it is under load.");
        break;
    case UNDECIDED_OTHER_DOMAINS:
        sentence_append(out, "Record again with `profview record`.");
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
    if (leaks->metric->role == ROLE_HELD_BYTES && profile->traits.has_blocks) {
        sentence_append(note, " in OCaml's heap.");
        return;
    }
    if (!profile->traits.has_blocks) {
        sentence_append(note, ".");
        sentence_append(
            add_note(words),
            "Memory outside the OCaml heap, such as C's malloc, is not in this profile.");
        return;
    }
    sentence_append(note, " at this sample rate.");
    if (profile->traits.watches_process)
        return;
    sentence_append(
        add_note(words),
        "Memory outside the OCaml heap, such as C's malloc, is not in a memtrace trace. "
        "Nor is a forked child.");
}

static void write_native_notes(const struct leaks *leaks, struct leak_words *words)
{
    bool has_bigarrays = false;
    bool has_plain_malloc = false;
    for (size_t i = 0; i < leaks->count; i++) {
        const struct suspect *suspect = &leaks->suspects[i];
        has_bigarrays |= suspect->is_bigarray;
        has_plain_malloc |= suspect->metric->role == ROLE_NATIVE_BYTES && !suspect->is_finalised;
    }
    if (has_bigarrays)
        sentence_append(
            add_note(words),
            "A Bigarray's data stays for as long as the array or any view of it is "
            "kept. A small view, as from sub or slice, keeps all of it: copy it instead.");

    int64_t cycles = leaks->process.is_known ? leaks->process.major_cycles : -1;
    if (has_plain_malloc && cycles >= 0 && cycles < CYCLES_TO_FINALISE)
        sentence_append(add_note(words),
                        "The collector has hardly run. If a finaliser is meant to free the native "
                        "memory, it may only be waiting: the C stub should then tell the collector "
                        "its size, with caml_alloc_custom_mem.");
}

/* Two causes may have the same advice. */
static void add_advice(struct leak_words *words, struct sentence advice)
{
    for (size_t i = 0; i < words->note_count; i++)
        if (strcmp(words->notes[i].text, advice.text) == 0)
            return;
    if (advice.text[0])
        *add_note(words) = advice;
}

static void write_process_notes(const struct profile *profile, const struct leaks *leaks,
                                struct leak_words *words)
{
    const struct process_growth *growth = &leaks->process;
    if (growth->is_known && growth->cause != CAUSE_COUNT)
        add_advice(words, advise_on_cause(profile, growth, growth->cause));
    for (enum growth_cause cause = 0; growth->is_known && cause < CAUSE_COUNT; cause++) {
        bool is_wanted = growth->is_notable[cause];
        is_wanted |= cause == CAUSE_UNACCOUNTED && growth->grows_outside;
        if (is_wanted)
            add_advice(words, advise_on_cause(profile, growth, cause));
    }

    write_native_notes(leaks, words);
    if (leaks->verdict == VERDICT_UNDECIDED && grew_by_waste(leaks))
        sentence_append(add_note(words), "A leak cannot be ruled out, since %s.",
                        describe_undecided(leaks->undecided));
    if (leaks->verdict == VERDICT_LEAK && leaves_out_heap(profile, leaks))
        sentence_append(add_note(words), "OCaml's heap was not sampled, and may leak too.");
    const char *children = profile_property(profile, "children");
    if (children && strcmp(children, "1") == 0)
        sentence_append(add_note(words), "This is one process alone. It started a child, which has "
                                         "a recording of its own.");
    else if (children)
        sentence_append(add_note(words),
                        "This is one process alone. It started %.20s children, "
                        "which have their own recordings.",
                        children);
}

void describe_leaks(const struct profile *profile, const struct leaks *leaks,
                    struct leak_words *words)
{
    *words = (struct leak_words){0};
    write_headline(profile, leaks, words);
    if (leaks->is_measured && leaks->undecided != UNDECIDED_NEARLY_EMPTY)
        write_summary(profile, leaks, &words->summary);
    if (leaks->process.is_known)
        words->process = describe_process_growth(&leaks->process);

    write_process_notes(profile, leaks, words);
    if (leaks->undecided && leaks->undecided != leaks->doubt)
        write_next_step(profile, leaks, leaks->undecided, add_note(words));
    if (leaks->doubted)
        write_doubt(profile, leaks, add_note(words));
    else if (leaks->verdict == VERDICT_LEAK &&
             leaks->unexplained_bytes >= leaks->smallest_visible_bytes)
        write_next_step(profile, leaks, UNDECIDED_UNEXPLAINED, add_note(words));
    if (leaks->garbage_line)
        sentence_append(
            add_note(words),
            "A heap snapshot shows that %s, most of it from %.150s, is garbage which the "
            "collector had not yet freed. It is no suspect.",
            bytes(leaks->garbage_bytes).text, leaks->garbage_line->name);
    if (leaks->verdict == VERDICT_CLEAN)
        write_limits(profile, leaks, words);
    const char *domains = note_on_domains(profile);
    if (domains)
        sentence_append(add_note(words), "%s", domains);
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

    bool is_short = profile->traits.has_blocks && !profile->traits.watches_process &&
                    profile->duration < SHORT_TRACE;
    bool finds_nothing =
        leaks->verdict == VERDICT_CLEAN || leaks->undecided == UNDECIDED_FEW_SAMPLES;
    if (is_short && finds_nothing)
        sentence_append(add_note(words),
                        "The trace lasts only %s. Did the program run for longer? %s",
                        describe_time(profile, profile->duration).text, why_empty);
}

struct sentence describe_keepers(const struct suspect *suspect)
{
    struct sentence out = {""};
    bool is_root = suspect->metric->role == ROLE_HELD_BYTES;
    bool is_known_to_heap = suspect->metric->role != ROLE_NATIVE_BYTES || suspect->is_bigarray;
    if (suspect->knows_keepers && suspect->keeper_count == 0 && is_known_to_heap && !is_root)
        sentence_append(&out,
                        "no heap snapshot has caught it while it was held; record with --every");
    if (suspect->keeper_count == 0)
        return out;

    const struct keeper *keeper = &suspect->keepers[0];
    bool is_shared = !keeper->file && keeper->name && text_starts_with(keeper->name, "shared by ");
    if (!is_root)
        sentence_append(&out, "%s%.250s", is_shared ? "" : "held by ",
                        describe_holder(keeper->name, keeper->file, keeper->line).text);
    for (size_t i = 0; i < keeper->step_count && i < STEPS_SHOWN; i++) {
        const char *start = is_root ? "through " : ", through ";
        sentence_append(&out, "%s%.80s", i ? " > " : start,
                        keeper->steps[i] ? keeper->steps[i] : "?");
    }
    if (keeper->step_count > STEPS_SHOWN)
        sentence_append(&out, " > ...");
    if (suspect->keeper_count == 1)
        return out;
    int64_t rest = 0;
    for (size_t i = 1; i < suspect->keeper_count; i++)
        rest += suspect->keepers[i].bytes;
    if (suspect->keeper_count == 2)
        sentence_append(&out, "; also %s in %.100s", bytes(rest).text,
                        suspect->keepers[1].name ? suspect->keepers[1].name : "?");
    else
        sentence_append(&out, "; also %s in %zu other roots", bytes(rest).text,
                        suspect->keeper_count - 1);
    return out;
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
    if (suspect->metric->role == ROLE_NATIVE_BYTES)
        sentence_append(&out, "native memory%s, ", suspect->is_bigarray ? " of Bigarrays" : "");
    sentence_append(&out, "%s", shapes[suspect->shape]);
    if (suspect->line_count > 1)
        sentence_append(&out, ", spread over %zu lines", suspect->line_count);
    else if (!suspect->is_innermost)
        sentence_append(&out, ", unlike the same code's other callers");
    return out;
}
