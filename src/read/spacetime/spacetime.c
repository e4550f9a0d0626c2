/* The reader of Spacetime profiles, as OCaml 4.04 to 4.11 write them.
 *
 * A file has two halves that need nothing from each other: the records, which give values to
 * annotations, and the tables and tries written at exit, which give annotations their stacks. In a
 * plain file each half has a thread; otherwise they are read in turn. */
#include "base/parallel.h"
#include "read/reader.h"
#include "read/spacetime/records.h"
#include "read/spacetime/stacks.h"

#define MAGIC 0xACE00ACE
#define VERSION_SHIFT 32
#define FEATURE_SHIFT 48
#define FEATURE_CALL_COUNTS 1

struct half {
    struct marshal m;
    bool whole;
    struct error damage; /* why it is not */
};

/* The first half fills `records` and the snapshots of `measurements`. The second fills the rest,
 * and is alone in touching the profile. */
struct reading {
    struct profile *profile;
    struct half first, second;
    struct records records;
    struct measurements measurements;
    struct annotations annotations;
};

static enum probe_result probe(const uint8_t *head, size_t size)
{
    uint64_t body_size;
    size_t header_size = marshal_header(head, size, &body_size);
    if (!header_size)
        return PROBE_NO;
    struct marshal m = marshal_in_memory(head + header_size, size - header_size, 0);
    struct item item;
    struct error ignored;
    bool found = marshal_next(&m, &item, &ignored) && item.kind == ITEM_INTEGER &&
                 (uint32_t)item.bits == MAGIC;
    return found ? PROBE_CERTAIN : PROBE_NO;
}

static bool read_magic(struct marshal *m, bool *has_calls, struct error *err)
{
    struct item item;
    if (!marshal_open(m, err) || !marshal_next(m, &item, err))
        return error_prefix(err, "not a Spacetime profile");
    if (item.kind != ITEM_INTEGER || (uint32_t)item.bits != MAGIC)
        return error_set(err, "not a Spacetime profile: it lacks the magic number");
    unsigned version = (uint16_t)(item.bits >> VERSION_SHIFT);
    unsigned features = (uint16_t)(item.bits >> FEATURE_SHIFT);
    if (version)
        return error_set(err, "version %u of the Spacetime format is unknown", version);
    if (features & ~FEATURE_CALL_COUNTS)
        return error_set(err, "the Spacetime features 0x%x are unknown", features);
    *has_calls = features & FEATURE_CALL_COUNTS;
    return marshal_close(m, err);
}

/* Damage ends a half, but not the reading. */
static bool end_half(struct half *half, bool whole, const struct error *err)
{
    half->whole = whole;
    if (!whole)
        half->damage = *err;
    return whole || half->m.damaged;
}

static bool read_first_half(struct reading *r, struct error *err)
{
    return end_half(&r->first, records_read(&r->first.m, &r->records, &r->measurements, err), err);
}

static bool read_second_half(struct reading *r, struct error *err)
{
    struct marshal *m = &r->second.m;
    struct tables tables = {.profile = r->profile, .has_calls = r->measurements.has_calls};
    struct trie trie = {0};
    bool whole = marshal_open(m, err) && marshal_time(m, &r->profile->duration, err) &&
                 marshal_close(m, err) && tables_read(m, &tables, err) &&
                 trie_read(m, &tables, &trie, err);
    bool ok = end_half(&r->second, whole, err) &&
              stacks_build(&trie, &tables, &r->measurements, &r->annotations, err);
    trie_free(&trie);
    tables_free(&tables);
    return ok;
}

static bool read_half(void *context, size_t index, struct error *err)
{
    struct reading *r = context;
    if (index == 0)
        return read_first_half(r, err);
    return records_skip(&r->second.m, err) ? read_second_half(r, err)
                                           : end_half(&r->second, false, err);
}

static bool read_halves(struct input *input, struct reading *r, struct error *err)
{
    if (!input_is_seekable(input)) {
        r->second.m.input = input;
        if (!read_first_half(r, err))
            return false;
        if (!r->first.whole)
            return true;
        return read_second_half(r, err);
    }
    r->second.m.input = input_fork(input, input_offset(input), err);
    if (!r->second.m.input)
        return false;
    bool ok = parallel_run(read_half, r, 2, err);
    input_close(r->second.m.input);
    return ok;
}

static bool report_damage(struct reading *r, struct error *err)
{
    const struct half *half = r->first.whole ? &r->second : &r->first;
    bool has_stacks = r->profile->frames.count > 0;
    const char *consequence =
        has_stacks    ? "some stacks are missing"
        : half->m.cut ? "stacks are missing because the process did not exit normally (or is still "
                        "running)"
                      : "stacks are missing";
    r->profile->complete = false;
    if (!r->measurements.snapshots.count && !r->records.events.count && !has_stacks)
        return error_set(err, "%s: there are no snapshots, and %s", half->damage.message,
                         consequence);
    return profile_warn(r->profile, err, "%s: %s; memory totals are still right%s",
                        half->damage.message, consequence,
                        r->measurements.has_calls ? ", call counts are not" : "");
}

static bool join_halves(struct reading *r, struct error *err)
{
    bool unknown = false;
    for (size_t i = 0; i < HEAP_MEASURE_COUNT; i++)
        if (!annotations_resolve(&r->annotations, &r->measurements.series[i], &unknown, err))
            return false;
    if (!r->first.whole || !r->second.whole) {
        if (!report_damage(r, err))
            return false;
    } else if (unknown && !profile_warn(r->profile, err,
                                        "some allocations have no stack in the file: they count "
                                        "only in the totals")) {
        return false;
    }
    return records_install(&r->records, r->profile, err) &&
           measurements_install(&r->measurements, r->profile, err);
}

static bool read_spacetime(struct input *input, const struct read_options *options,
                           struct profile *profile, struct error *err)
{
    (void)options;
    struct reading r = {
        .profile = profile, .first.m.input = input, .measurements.has_figures = true};
    bool ok = read_magic(&r.first.m, &r.measurements.has_calls, err) &&
              read_halves(input, &r, err) && join_halves(&r, err);
    records_free(&r.records);
    measurements_free(&r.measurements);
    annotations_free(&r.annotations);
    return ok;
}

const struct reader spacetime_reader = {
    .name = "spacetime",
    .title = "a Spacetime profile",
    .traits = {.runs_ocaml = true, .takes_snapshots = true},
    .probe = probe,
    .read = read_spacetime,
};
