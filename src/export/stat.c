/* A function log's records, as profiler-filter 1.0 writes them: a JSON object on each line, in the
 * order of the log. Where there are several tracks, each record also has a "label". */
#include "export/export.h"

#include <math.h>
#include <string.h>

#include "answer/timeline.h"
#include "base/cancel.h"
#include "report/report.h"

/* A span, at its place in the log. */
struct entry {
    const struct span *span;
    double printed; /* when: its end, unless an earlier record of the track ended later */
    size_t order;
};

static bool is_function_log(const struct profile *profile)
{
    return profile->traits.logs_calls;
}

static void append_entry(struct entry *entries, size_t count, const struct span *span)
{
    bool follows = count && entries[count - 1].span->track == span->track;
    double printed = follows ? fmax(span->end, entries[count - 1].printed) : span->end;
    entries[count] = (struct entry){span, printed, count};
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->printed != b->printed)
        return a->printed < b->printed ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

/* Spans have each parent first, and a log has it last. The open calls wait at the far end of
 * `entries`, which the finished ones never reach. */
static void put_in_log_order(const struct profile *profile, struct entry *entries)
{
    size_t total = profile->spans.count, count = 0, top = total;
    for (size_t i = 0; i < total; i++) {
        const struct span *span = &profile->spans.items[i];
        uint32_t parent = profile->trees[MAIN_TREE].nodes.items[span->node].parent;
        while (top < total && entries[top].span->node != parent)
            append_entry(entries, count++, entries[top++].span);
        entries[--top].span = span;
    }
    while (top < total)
        append_entry(entries, count++, entries[top++].span);
    qsort(entries, total, sizeof *entries, compare_entries);
}

static void write_time(FILE *out, const char *key, double seconds, const struct profile *profile)
{
    bool fractional = profile->clock_steps > 1e6;
    fprintf(out, ", \"%s\": %.*f", key, fractional ? 3 : 0, seconds * 1e6);
}

static bool write_text(FILE *out, const char *before, const char *text, struct error *err)
{
    json_t *string = report_done(report_text(text), err);
    if (!string)
        return false;
    fputs(before, out);
    json_dumpf(string, out, JSON_ENCODE_ANY);
    json_decref(string);
    return true;
}

static bool write_record(FILE *out, const struct profile *profile, const struct span *span,
                         struct error *err)
{
    const struct frame *frame =
        &profile->frames.items[profile->trees[MAIN_TREE].nodes.items[span->node].frame];
    if (!write_text(out, "{\"name\": ", profile_name(profile, frame->name), err) ||
        (span->color &&
         !write_text(out, ", \"color\": ", profile->colors.items[span->color - 1], err)))
        return false;
    write_time(out, "start", span->start, profile);
    write_time(out, "stop", span->end, profile);
    if (profile->tracks.count > 1 &&
        !write_text(out, ", \"label\": ", profile->tracks.items[span->track], err))
        return false;
    fputs("}\n", out);
    return true;
}

static bool write_stat(const struct export_request *request, FILE *out, struct error *err)
{
    struct profile *profile = request->session->profile;
    struct engine *engine = request->session->engine;
    uint8_t *selected = query_selected_spans(engine, request->query, err);
    if (!selected)
        return false;
    struct entry *entries = array_new(profile->spans.count, sizeof *entries);
    bool ok = entries || error_memory(err);
    if (ok)
        put_in_log_order(profile, entries);
    for (size_t i = 0; ok && i < profile->spans.count; i++) {
        ok = cancel_check_step(i, err);
        if (ok && selected[entries[i].span - profile->spans.items])
            ok = write_record(out, profile, entries[i].span, err);
    }
    free(entries);
    free(selected);
    return ok;
}

const struct exporter stat_exporter = {
    .name = "stat",
    .file_name = "profile.stat",
    .media_type = "application/x-ndjson",
    .applies = is_function_log,
    .content = CONTENT_RECORDS,
    .write = write_stat,
};
