#include "present/growth_words.h"

#include <stdlib.h>

#define LEAST_LISTED_SHARE 50  /* a part is named if it is one in so many of the growth */
#define LEAST_ABSENT 4000000   /* bytes; less may be the error of sampling */
#define NEVER_COMPACTS 1000000 /* as a max_overhead */

const char *const footprint_keys[FOOTPRINT_PARTS] = {"live", "heap", "native", "unaccounted"};

const char *const cause_keys[CAUSE_COUNT] = {
    [CAUSE_LIVE_DATA] = "live-data",
    [CAUSE_GARBAGE] = "garbage",
    [CAUSE_FREE_HEAP] = "free-heap",
    [CAUSE_UNSAMPLED_HEAP] = "unsampled-heap",
    [CAUSE_NATIVE] = "native",
    [CAUSE_NATIVE_GARBAGE] = "native-garbage",
    [CAUSE_UNJUDGED] = "live-or-garbage",
    [CAUSE_NATIVE_UNJUDGED] = "native-or-garbage",
    [CAUSE_FREED] = "freed",
    [CAUSE_UNACCOUNTED] = "unaccounted",
};

static struct label bytes(int64_t amount)
{
    return units_amount(amount, "bytes");
}

/* ---- The footprint ---- */

const char *describe_footprint_part(const struct footprint *footprint, enum footprint_part part)
{
    static const char *const names[] = {"live OCaml data", "rest of the OCaml heap",
                                        "native memory", "unaccounted for"};
    if (part == FOOTPRINT_HEAP && !footprint->knows[FOOTPRINT_LIVE])
        return "OCaml heap";
    return names[part];
}

const char *explain_footprint_part(const struct footprint *footprint, enum footprint_part part)
{
    if (part == FOOTPRINT_LIVE)
        return "with any garbage that is not collected yet";
    if (part == FOOTPRINT_HEAP && footprint->knows[FOOTPRINT_LIVE])
        return "free space, and the minor heap";
    if (part == FOOTPRINT_HEAP)
        return "live data, garbage and free space alike";
    if (part == FOOTPRINT_NATIVE)
        return footprint->knows[FOOTPRINT_HEAP] ? "from malloc, Bigarrays included" : "from malloc";
    if (!footprint->knows[FOOTPRINT_NATIVE])
        return "all that was not sampled, malloc included";
    return "code, stacks, mmap, and what malloc keeps after free";
}

struct sentence describe_footprint_caveat(const struct footprint *footprint)
{
    struct sentence out = {""};
    int64_t size = footprint->points[footprint->largest].resident;
    if (footprint->absent > size / 10 && footprint->absent > LEAST_ABSENT)
        sentence_append(
            &out,
            "At its largest, the process had allocated %s more than was resident. That "
            "much was never written to or was swapped out, and in which part is a guess.",
            bytes(footprint->absent).text);
    return out;
}

/* ---- The growth ---- */

const char *describe_cause(enum growth_cause cause)
{
    static const char *const names[CAUSE_COUNT] = {
        [CAUSE_LIVE_DATA] = "live OCaml data",
        [CAUSE_GARBAGE] = "garbage",
        [CAUSE_UNJUDGED] = "OCaml data that may be garbage",
        [CAUSE_FREE_HEAP] = "free space in the OCaml heap",
        [CAUSE_UNSAMPLED_HEAP] = "OCaml heap",
        [CAUSE_NATIVE] = "native memory",
        [CAUSE_NATIVE_GARBAGE] = "native memory that waits for the collector",
        [CAUSE_NATIVE_UNJUDGED] = "native memory that may only wait for the collector",
        [CAUSE_FREED] = "freed memory that malloc keeps",
        [CAUSE_UNACCOUNTED] = "memory that is unaccounted for",
    };
    return names[cause];
}

struct sentence describe_process_growth(const struct process_growth *growth)
{
    struct sentence out = {""};
    int64_t whole = growth->to_bytes - growth->from_bytes;
    if (whole <= 0) {
        sentence_append(&out, "The process did not grow: it went from %s to %s.",
                        bytes(growth->from_bytes).text, bytes(growth->to_bytes).text);
        return out;
    }

    sentence_append(&out, "The process grew from %s to %s", bytes(growth->from_bytes).text,
                    bytes(growth->to_bytes).text);
    bool is_listed[CAUSE_COUNT] = {0};
    for (const char *joint = ": ";; joint = ", ") {
        enum growth_cause next = CAUSE_COUNT;
        for (enum growth_cause cause = 0; cause < CAUSE_COUNT; cause++)
            if (!is_listed[cause] &&
                (next == CAUSE_COUNT || growth->parts[cause] > growth->parts[next]))
                next = cause;
        if (next == CAUSE_COUNT || growth->parts[next] <= whole / LEAST_LISTED_SHARE)
            break;
        sentence_append(&out, "%s%s of %s", joint, bytes(growth->parts[next]).text,
                        describe_cause(next));
        is_listed[next] = true;
    }
    sentence_append(&out, ".");
    return out;
}

/* 0 if it is not known. */
static long setting_of(const struct profile *profile, const char *name)
{
    const char *text = profile_property(profile, name);
    return text ? strtol(text, NULL, 10) : 0;
}

static void advise_on_garbage(const struct profile *profile, struct sentence *out)
{
    long overhead = setting_of(profile, "space_overhead");
    sentence_append(out, "Garbage is dead data that the collector has not reached yet. The GC "
                         "setting space_overhead allows for it, as a percentage of the live data");
    if (overhead > 0)
        sentence_append(out, ", and is %ld", overhead);
    sentence_append(out,
                    ". To spend time instead of memory, lower it with Gc.set or, if the program "
                    "does not set it, with OCAMLRUNPARAM=o=%ld.",
                    overhead > 1 ? overhead / 2 : 60);
}

static void advise_on_free_heap(const struct profile *profile, struct sentence *out)
{
    long overhead = setting_of(profile, "max_overhead");
    sentence_append(out, "The free space is left by data that has died, and only a compaction "
                         "gives it back to the system. ");
    if (overhead == 0) {
        sentence_append(out, "OCaml 5 never compacts by itself: call Gc.compact () after such a "
                             "peak, which works from 5.2 on.");
        return;
    }
    sentence_append(out, "The GC setting max_overhead is %ld, ", overhead);
    if (overhead >= NEVER_COMPACTS)
        sentence_append(out, "which turns compaction off. ");
    else
        sentence_append(out,
                        "so there is none until the free space is %ld%% of the live data at "
                        "the end of a major collection. ",
                        overhead);
    sentence_append(out, "Lower it with Gc.set or OCAMLRUNPARAM=O=%ld, or call Gc.compact ().",
                    overhead > 200 ? 100 : overhead / 2);
}

static void advise_on_native_garbage(const struct process_growth *growth, struct sentence *out)
{
    sentence_append(out, "The native memory");
    if (growth->garbage_line)
        sentence_append(out, ", mostly from %.120s,", growth->garbage_line->name);
    sentence_append(out, " is freed only when the collector finalises the OCaml "
                         "block that owns it. A C stub should tell the collector its size, with "
                         "caml_alloc_custom_mem. If it does, lower the GC settings "
                         "custom_major_ratio and custom_minor_ratio (M and m in OCAMLRUNPARAM).");
}

struct sentence advise_on_cause(const struct profile *profile, const struct process_growth *growth,
                                enum growth_cause cause)
{
    struct sentence out = {""};
    if (cause == CAUSE_GARBAGE || cause == CAUSE_UNJUDGED)
        advise_on_garbage(profile, &out);
    else if (cause == CAUSE_FREE_HEAP)
        advise_on_free_heap(profile, &out);
    else if (cause == CAUSE_NATIVE_GARBAGE || cause == CAUSE_NATIVE_UNJUDGED)
        advise_on_native_garbage(growth, &out);
    else if (cause == CAUSE_FREED)
        sentence_append(&out, "malloc keeps what is freed for its next calls, unless it lies at "
                              "the end of its heap. malloc_trim(0) gives it back, and a smaller "
                              "MALLOC_ARENA_MAX or MALLOC_MMAP_THRESHOLD_ keeps less.");
    else if (cause == CAUSE_UNACCOUNTED && profile_metric_in_role(profile, ROLE_NATIVE_BYTES))
        sentence_append(&out, "What is unaccounted for may be mmap, mapped files, the stacks of "
                              "threads, or gaps between malloc's blocks. While the program runs, "
                              "`pmap -x PID` lists them.");
    return out;
}
