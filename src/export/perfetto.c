/* A Perfetto trace of one process: its counters and events here, and whichever of heap snapshots,
 * samples and slices the profile has in the files beside this one. */
#include "export/perfetto.h"

#include <errno.h>
#include <math.h>

#include "answer/chart.h"
#include "answer/total.h"
#include "base/text.h"

static bool is_within(const struct perfetto *perfetto, double time)
{
    return time >= perfetto->start && time <= perfetto->end;
}

static pftrace_track add_counter(struct perfetto *perfetto, const char *name, const char *unit)
{
    return pftrace_add_counter(perfetto->trace, perfetto->process, name, unit);
}

/* The total of the selected stacks. */
static bool write_metric(struct perfetto *perfetto, const struct metric *metric, struct error *err)
{
    struct query query = perfetto->query;
    query.metric = metric->name;
    query.limit = 1;
    struct chart chart;
    if (!query_chart(perfetto->engine, &query, &chart, err))
        return false;
    pftrace_track track = chart.count ? add_counter(perfetto, metric->name, metric->unit) : 0;
    for (size_t i = 0; i < chart.count; i++)
        pftrace_count(perfetto->trace, track, chart.totals[i],
                      perfetto_time(perfetto, chart.times[i]));
    chart_free(&chart);
    return true;
}

static void write_counter(struct perfetto *perfetto, const struct counter *counter)
{
    const struct profile *profile = perfetto->profile;
    pftrace_track track = add_counter(perfetto, counter->name, counter->unit);
    for (size_t i = 0; i < counter->values.count; i++) {
        double time = profile->snapshots.items[i].time;
        if (is_within(perfetto, time))
            pftrace_count(perfetto->trace, track, counter->values.items[i],
                          perfetto_time(perfetto, time));
    }
}

static bool write_counters(struct perfetto *perfetto, struct error *err)
{
    const struct profile *profile = perfetto->profile;
    for (size_t i = 0; i < profile->metric_count; i++)
        if (profile->metrics[i].kind != METRIC_WHOLE_RUN &&
            !write_metric(perfetto, &profile->metrics[i], err))
            return false;
    for (size_t i = 0; i < profile->counters.count; i++)
        write_counter(perfetto, &profile->counters.items[i]);
    return true;
}

static bool write_events(struct perfetto *perfetto, struct error *err)
{
    const struct profile *profile = perfetto->profile;
    pftrace_track track = 0;
    struct buffer name = {0};
    for (size_t i = 0; i < profile->events.count; i++) {
        const struct event *event = &profile->events.items[i];
        if (!is_within(perfetto, event->time))
            continue;
        if (!track)
            track = pftrace_add_thread(perfetto->trace, perfetto->process, "Events", 0);
        buffer_clear(&name);
        text_append_printable(&name, event->name);
        pftrace_instant(perfetto->trace, track, buffer_text(&name),
                        perfetto_time(perfetto, event->time));
    }
    bool ok = !name.failed || error_memory(err);
    buffer_free(&name);
    return ok;
}

/* Where one end of the range lies. A time holds as it was given, since slices fall between ticks.
 */
static double range_end(const struct moment *moment, double resolved, double open)
{
    if (moment->kind == MOMENT_DEFAULT)
        return open;
    return moment->kind == MOMENT_TIME ? moment->time : resolved;
}

static bool find_stretch(struct perfetto *perfetto, struct error *err)
{
    const struct query *query = &perfetto->query;
    struct summary summary;
    if (!query_summary(perfetto->engine, query, &summary, err))
        return false;
    perfetto->summary = summary;
    /* A moment of a running total is all that led up to it. */
    bool is_up_to = !summary.is_range && summary.metric->kind == METRIC_RUNNING_TOTAL;
    perfetto->start = range_end(&query->from, summary.from_time, -INFINITY);
    perfetto->end = range_end(is_up_to ? &query->at : &query->to, summary.time, INFINITY);
    return true;
}

static bool add_process(struct perfetto *perfetto, const char *name, struct error *err)
{
    struct buffer printable = {0};
    text_append_printable(&printable, name);
    perfetto->process = pftrace_add_process(perfetto->trace, buffer_text(&printable), 0);
    bool ok = !printable.failed || error_memory(err);
    buffer_free(&printable);
    return ok;
}

static bool flush(struct perfetto *perfetto, struct error *err)
{
    if (pftrace_flush(perfetto->trace) != PFTRACE_OK)
        return error_set(err, "%s", pftrace_error(perfetto->trace));
    errno = perfetto_output_flush(&perfetto->output);
    if (errno)
        return error_errno(err, "cannot write the trace");
    return true;
}

/* The format spells out every stack in full, which for a heap is many times the profile's size. The
 * other packets stay plain, for scripts that read them without Perfetto. */
static bool write_compressed_heap(struct perfetto *perfetto, struct error *err)
{
    if (!flush(perfetto, err))
        return false;
    perfetto->output.compressing = true;
    if (!perfetto_write_heap(perfetto, err))
        return false;
    if (!flush(perfetto, err))
        return false;
    perfetto->output.compressing = false;
    return true;
}

static bool write_trace(struct perfetto *perfetto, const char *name, struct error *err)
{
    if (!find_stretch(perfetto, err))
        return false;
    if (!add_process(perfetto, name, err))
        return false;
    if (!write_counters(perfetto, err))
        return false;
    if (!write_events(perfetto, err))
        return false;
    if (!write_compressed_heap(perfetto, err))
        return false;
    if (!perfetto_write_samples(perfetto, err))
        return false;
    if (!perfetto_write_slices(perfetto, err))
        return false;
    return flush(perfetto, err);
}

static bool write_perfetto(const struct export_request *request, FILE *out, struct error *err)
{
    struct session *session = request->session;
    if (session->base)
        return error_usage(err, "a Perfetto trace shows one profile: leave out --base");
    const struct metric *metric = engine_metric(session->engine, request->query, err);
    if (!metric)
        return false;
    struct perfetto perfetto = {
        .output.stream = out,
        .engine = session->engine,
        .profile = session->profile,
        .shows_native_heap = metric->role == ROLE_NATIVE_BYTES ||
                             metric->role == ROLE_NATIVE_ALLOCATED_BYTES ||
                             metric->role == ROLE_NATIVE_FINALISED_BYTES,
        .shows_holders = metric_is_of_holders(metric),
        .query = export_query_by_function(request),
    };
    perfetto.trace = pftrace_open_callback(perfetto_output_write, &perfetto.output);
    if (!perfetto.trace)
        return error_memory(err);
    perfetto.query.metric = NULL;

    bool ok = write_trace(&perfetto, session->name, err);
    pftrace_close(perfetto.trace);
    perfetto_output_free(&perfetto.output);
    return ok;
}

const struct exporter perfetto_exporter = {
    .name = "perfetto",
    .file_name = "profile.pftrace",
    .media_type = "application/octet-stream",
    .binary = true,
    .content = CONTENT_PERFETTO,
    .write = write_perfetto,
};
