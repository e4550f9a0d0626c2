/* Reads the function log of a Genode component, or of a program that uses profview_profile.h. */
#include "read/reader.h"

#include <inttypes.h>
#include <string.h>

#include "read/stats_log/records.h"

static bool contains(const uint8_t *head, size_t size, const char *text)
{
    return size && memmem(head, size, text, strlen(text));
}

static bool is_serial(const uint8_t *head, size_t size)
{
    return contains(head, size, RECORD_OPEN "{");
}

static bool is_filtered(const uint8_t *head, size_t size)
{
    return !is_serial(head, size) && contains(head, size, "\"name\"") &&
           contains(head, size, "\"start\"") && contains(head, size, "\"stop\"");
}

static enum probe_result probe_log(const uint8_t *head, size_t size)
{
    if (is_serial(head, size))
        return PROBE_CERTAIN;
    return is_filtered(head, size) ? PROBE_MAYBE : PROBE_NO;
}

static bool report_damage(const struct records *records, struct error *err)
{
    if (!records->damaged)
        return records->list.count || error_set(err, "no " RECORD_OPEN " records were found");
    if (!records->list.count)
        return error_set(err, "line %" PRIu64 ": a record %s, and there is no sound one",
                         records->first_damaged_line, records->first_damage);
    records->profile->complete = false;
    return profile_warn(records->profile, err,
                        "line %" PRIu64 ": a record %s; skipped %" PRIu64 " damaged record%s",
                        records->first_damaged_line, records->first_damage, records->damaged,
                        records->damaged == 1 ? "" : "s");
}

static bool read_log(struct input *input, const struct read_options *options,
                     struct profile *profile, struct error *err)
{
    (void)options;
    size_t size;
    const uint8_t *head = input_peek(input, PROBE_SIZE, &size);
    struct records records = {.profile = profile};
    profile->time_unit = "seconds";
    bool ok = is_filtered(head, size < PROBE_SIZE ? size : PROBE_SIZE)
                  ? stats_log_read_filtered(&records, input, err)
                  : stats_log_read_serial(&records, input, err);
    ok = ok && report_damage(&records, err) && stats_log_place(&records, err) &&
         stats_log_nest(&records, err);
    stats_log_free(&records);
    return ok;
}

const struct reader stats_log_reader = {
    .name = "stats-log",
    .title = "a Genode log",
    .traits = {.logs_calls = true},
    .probe = probe_log,
    .read = read_log,
};
