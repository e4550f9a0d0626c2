/* The reader of memtrace traces, versions 1 to 3: their metrics, what a trace says about itself,
 * and what was wrong with it. docs/memtrace.md describes the result. */
#include <inttypes.h>
#include <time.h>

#include "base/units.h"
#include "lang/domains.h"
#include "read/memtrace/trace.h"
#include "read/sampled_metrics.h"

extern const struct reader memtrace_reader;

static bool add_metrics(struct profile *profile, const struct trace_info *info, struct error *err)
{
    profile->time_unit = "seconds";
    profile->sample_rate = info->sample_rate;
    profile->word_bytes = (int)info->word_bits / 8;
    return sampled_metrics_add(profile, err);
}

static bool add_text(struct profile *profile, const char *key, const char *text, struct error *err)
{
    return profile_add_property(profile, key, false, err, "%s", text);
}

static bool add_number(struct profile *profile, const char *key, uint64_t number, struct error *err)
{
    /* JSON readers, ours included, stop at 63 bits. */
    return profile_add_property(profile, key, number <= INT64_MAX, err, "%" PRIu64, number);
}

static bool add_start_time(struct profile *profile, uint64_t microseconds, struct error *err)
{
    time_t seconds = (time_t)(microseconds / 1000000);
    struct tm date;
    char text[64];
    if (!gmtime_r(&seconds, &date) || !strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &date))
        return true;
    return profile_add_property(profile, "start_time", false, err, "%s.%06" PRIu64 "Z", text,
                                microseconds % 1000000);
}

static bool describe_program(const struct trace *trace, struct profile *profile, struct error *err)
{
    const struct trace_info *info = &trace->info;
    if (!add_number(profile, "version", trace->version, err))
        return false;
    if (!add_text(profile, "executable", info->executable, err))
        return false;
    if (!add_text(profile, "host", info->host, err))
        return false;
    /* A unikernel has no process, and writes -1. */
    if (!profile_add_property(profile, "pid", true, err, "%" PRId64, (int64_t)info->pid))
        return false;
    if (!add_text(profile, "context", info->context, err))
        return false;
    if (!add_text(profile, "gc_parameters", info->gc_parameters, err))
        return false;
    if (!add_start_time(profile, trace->decoder.start_time, err))
        return false;
    if (!profile_add_property(profile, "sample_rate", true, err, "%.15g", info->sample_rate))
        return false;
    return add_number(profile, "word_size", info->word_bits, err);
}

static bool add_domains(const struct trace *trace, struct profile *profile, struct error *err)
{
    const struct decoder *decoder = &trace->decoder;
    struct buffer list = {0};
    for (size_t i = 0; i < decoder->domains.count; i++)
        if (decoder->domains.items[i] && decoder->domains.items[i]->has_events)
            buffer_printf(&list, "%s%zu", list.size ? ", " : "", i);
    bool ok = list.failed ? error_memory(err)
                          : profile_add_property(profile, PROPERTY_DOMAINS, true, err, "[%s]",
                                                 buffer_text(&list));
    buffer_free(&list);
    return ok;
}

static bool describe_events(const struct trace *trace, struct profile *profile, struct error *err)
{
    const uint64_t *counts = trace->ledger.counts;
    if (!add_domains(trace, profile, err))
        return false;
    if (!add_number(profile, "alloc_events", counts[BLOCK_ALLOCATED], err))
        return false;
    if (!add_number(profile, "promote_events", counts[BLOCK_PROMOTED], err))
        return false;
    if (!add_number(profile, "collect_events", counts[BLOCK_COLLECTED], err))
        return false;
    if (!add_number(profile, PROPERTY_EXTERNAL_BLOCKS, trace->ledger.external_count, err))
        return false;
    return add_number(profile, "max_backtrace_length", trace->decoder.deepest, err);
}

static bool warn_of_fault(struct profile *profile, const struct fault *fault, const char *text,
                          struct error *err)
{
    if (fault->count == 0)
        return true;
    if (fault->count == 1)
        return profile_warn(profile, err, "byte %" PRIu64 ": %s", fault->offset, text);
    return profile_warn(profile, err, "byte %" PRIu64 " and %" PRIu64 " more: %s", fault->offset,
                        fault->count - 1, text);
}

static bool warn_of_faults(const struct trace *trace, struct profile *profile, struct error *err)
{
    const struct decoder *decoder = &trace->decoder;
    if (decoder->failed_checks.count > 0)
        profile->complete = false;
    if (!warn_of_fault(profile, &decoder->lost_names,
                       "a location is damaged, as by the column overflow of memtrace 0.2.3: file "
                       "and function names are unreliable, but amounts and times are right",
                       err))
        return false;
    if (!warn_of_fault(profile, &decoder->clock_steps,
                       "the clock was set back: later times are moved forward to keep their "
                       "order, and amounts are right",
                       err))
        return false;
    if (!warn_of_fault(profile, &decoder->failed_checks,
                       "a packet fails its self-check, so an earlier one is lost or damaged: "
                       "stacks from there on may be wrong",
                       err))
        return false;
    if (!warn_of_fault(profile, &trace->ledger.strays,
                       "ignored the promotion or collection of an unknown block: live amounts "
                       "may be too high",
                       err))
        return false;
    return warn_of_fault(profile, &trace->foreign_packets,
                         "skipped a packet of another process, such as a forked child: only the "
                         "traced process is shown",
                         err);
}

static bool warn_of_domains(struct profile *profile, struct error *err)
{
    enum domain_coverage coverage = domains_coverage(profile);
    if (coverage == DOMAINS_WHOLE || !domains_were_started(profile))
        return true;
    if (coverage == DOMAINS_MERGED)
        return profile_warn(profile, err,
                            "the program ran several domains, and memtrace up to 0.2.3 is not safe "
                            "with them: it records them all as domain 0, and may lose or damage "
                            "events; `profview record` samples each domain");
    return profile_warn(profile, err,
                        "the program ran several domains, but this memtrace samples only the main "
                        "one: what the others allocated is missing; `profview record` samples each "
                        "domain");
}

static bool warn_of_end(struct profile *profile, const struct error *damage, struct error *err)
{
    double end = seconds_of(log_time_before(profile->log, profile->log->chunks.count));
    profile->complete = false;
    return profile_warn(profile, err, "%s; only the first %s are shown", damage->message,
                        units_time(end, profile->time_unit).text);
}

static bool warn_if_empty(struct profile *profile, struct error *err)
{
    return profile_tick_count(profile) > 0 ||
           profile_warn(profile, err,
                        "the trace has no samples: the program was killed or has only just "
                        "started, or MEMTRACE_RATE is too low");
}

static bool read_more(struct bookmark *bookmark, struct input *input, struct profile *profile,
                      struct error *err)
{
    struct trace *trace = (struct trace *)bookmark;
    if (!trace_read_events(trace, input, err) || !add_metrics(profile, &trace->info, err))
        return false;
    if (!trace_fill_profile(trace, profile, err) || !describe_program(trace, profile, err))
        return false;
    if (!describe_events(trace, profile, err) || !warn_of_faults(trace, profile, err))
        return false;
    if (!warn_of_domains(profile, err))
        return false;
    if (trace->damaged)
        return warn_of_end(profile, &trace->damage, err);
    return warn_if_empty(profile, err);
}

static void close_trace(struct bookmark *bookmark)
{
    struct trace *trace = (struct trace *)bookmark;
    trace_free(trace);
    free(trace);
}

static bool read_memtrace(struct input *input, const struct read_options *options,
                          struct profile *profile, struct error *err)
{
    struct trace *trace = calloc(1, sizeof *trace);
    if (!trace)
        return error_memory(err);
    trace->bookmark =
        (struct bookmark){&memtrace_reader, .read_more = read_more, .close = close_trace};
    bool ok = trace_start(trace, input, options, err);
    if (ok)
        ok = read_more(&trace->bookmark, input, profile, err);
    if (ok && options->bookmark && input_is_seekable(input))
        *options->bookmark = &trace->bookmark;
    else
        close_trace(&trace->bookmark);
    return ok;
}

/* Claims other tracers' CTF files too, in order to say what they are. */
static enum probe_result probe_memtrace(const uint8_t *head, size_t size)
{
    return packet_has_magic(head, size) ? PROBE_CERTAIN : PROBE_NO;
}

const struct reader memtrace_reader = {
    .name = "memtrace",
    .title = "a memtrace trace",
    .traits = {.runs_ocaml = true, .has_blocks = true},
    .probe = probe_memtrace,
    .read = read_memtrace,
};
