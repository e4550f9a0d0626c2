/* A track holds the records of one component from one start of its clock. */
#include <inttypes.h>

#include "base/buffer.h"
#include "read/stats_log/records.h"

/* A 32-bit machine's clock wraps after 71.6 minutes. */
#define WRAP ((INT64_C(1) << 32) * NANOSECONDS)
#define WRAPS_LIMIT 100000 /* years of running, and far from overflow */

/* Threads that print at once put records out of order by less than this. */
#define RESTART_STEP (INT64_C(10000) * NANOSECONDS)

struct clock {
    unsigned runs; /* 0 before the label's first record */
    uint16_t track;
    int64_t wraps;
    int64_t first_stop, last_stop; /* in this run, with the wraps */
};

static bool start_track(struct records *records, struct clock *clock, const struct record *record,
                        struct error *err)
{
    struct profile *profile = records->profile;
    if (profile->tracks.count == UINT16_MAX)
        return error_set(err, "line %" PRIu64 ": more than the limit of %d components and runs",
                         record->line, UINT16_MAX);
    *clock = (struct clock){clock->runs + 1, (uint16_t)profile->tracks.count, 0, record->stop, 0};
    const char *label = names_text(&records->labels, record->label);
    struct buffer name = {0};
    buffer_puts(&name, *label ? label : "log");
    if (clock->runs > 1)
        buffer_printf(&name, " (run %u)", clock->runs);
    const char *kept = profile_text(profile, buffer_text(&name), name.size, err);
    bool is_whole = !name.failed;
    buffer_free(&name);
    if (!kept)
        return false;
    if (!is_whole || !array_push(&profile->tracks, kept))
        return error_memory(err);
    if (clock->runs != 2)
        return true;
    return profile_warn(profile, err,
                        "line %" PRIu64 ": the clock starts again; the runs are added together",
                        record->line);
}

static bool has_wrapped(const struct clock *clock, int64_t stop)
{
    int64_t last = clock->last_stop - clock->wraps * WRAP;
    return last < WRAP && last - stop > WRAP / 2 && clock->wraps < WRAPS_LIMIT;
}

/* Whether the time fell back to the first half of the run so far. */
static bool has_restarted(const struct clock *clock, int64_t stop)
{
    int64_t step = clock->last_stop - (stop + clock->wraps * WRAP);
    return step > RESTART_STEP && step > (clock->last_stop - clock->first_stop) / 2;
}

static bool place_record(struct records *records, struct clock *clock, struct record *record,
                         struct error *err)
{
    if (clock->runs && has_wrapped(clock, record->stop))
        clock->wraps++;
    else if ((!clock->runs || has_restarted(clock, record->stop)) &&
             !start_track(records, clock, record, err))
        return false;
    bool spans_wrap = record->start < WRAP && record->start - record->stop > WRAP / 2;
    if (spans_wrap && !clock->wraps)
        clock->wraps = 1;
    record->track = clock->track;
    record->start += (clock->wraps - spans_wrap) * WRAP;
    record->stop += clock->wraps * WRAP;
    clock->last_stop = record->stop;
    if (record->start <= record->stop)
        return true;
    record->start = record->stop;
    return records->reversed++ ||
           profile_warn(records->profile, err,
                        "line %" PRIu64 ": a call stops before it starts; such calls take no time",
                        record->line);
}

static int compare_stops(const void *left, const void *right)
{
    const struct record *a = left, *b = right;
    if (a->stop != b->stop)
        return a->stop < b->stop ? -1 : 1;
    if (a->start != b->start)
        return a->start > b->start ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

static int compare_tracks(const void *left, const void *right)
{
    const struct record *a = left, *b = right;
    if (a->track != b->track)
        return a->track < b->track ? -1 : 1;
    return a->order < b->order ? -1 : 1;
}

/* An average of several runs may list its calls name by name. Put those in the order of a log. */
static bool restore_log_order(struct records *records, struct error *err)
{
    struct record *list = records->list.items;
    bool *seen = array_new(records->profile->names.texts.count + 1, sizeof *seen);
    if (!seen)
        return error_memory(err);
    bool by_name = true, by_stop = true;
    for (size_t i = 0; by_name && i < records->list.count; i++) {
        bool is_plain_call = list[i].label == list[0].label && list[i].start <= list[i].stop;
        bool name_returns = seen[list[i].name] && list[i].name != list[i - 1].name;
        by_name = is_plain_call && !name_returns;
        if (i > 0 && list[i].stop < list[i - 1].stop)
            by_stop = false;
        seen[list[i].name] = true;
    }
    free(seen);
    if (by_name && !by_stop) {
        qsort(list, records->list.count, sizeof *list, compare_stops);
        for (uint32_t i = 0; i < records->list.count; i++)
            list[i].order = i;
    }
    return true;
}

bool stats_log_place(struct records *records, struct error *err)
{
    if (records->is_document && !restore_log_order(records, err))
        return false;
    struct clock *clocks = array_new(records->labels.texts.count + 1, sizeof *clocks);
    if (!clocks)
        return error_memory(err);
    bool ok = true;
    for (size_t i = 0; ok && i < records->list.count; i++) {
        struct record *record = &records->list.items[i];
        ok = place_record(records, &clocks[record->label], record, err);
    }
    free(clocks);
    if (ok && records->profile->tracks.count > 1)
        qsort(records->list.items, records->list.count, sizeof(struct record), compare_tracks);
    return ok;
}
