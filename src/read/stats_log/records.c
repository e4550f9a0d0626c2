/* Checks each record's fields, and collects the sound ones. */
#include "read/stats_log/records.h"

#include <inttypes.h>
#include <math.h>

#define TIME_LIMIT 4e15 /* microseconds: past any calendar clock, and exact as a double */

void stats_log_note_damage(struct records *records, uint64_t line, const char *cause)
{
    if (!records->damaged++ || line < records->first_damaged_line) {
        records->first_damaged_line = line;
        records->first_damage = cause;
    }
}

static bool get_time(double microseconds, int64_t *time)
{
    if (microseconds < 0 || microseconds > TIME_LIMIT)
        return false;
    double whole = floor(microseconds);
    *time = (int64_t)whole * NANOSECONDS + llround((microseconds - whole) * NANOSECONDS);
    return true;
}

static name_id add_string(struct names *names, const struct buffer *string, struct error *err)
{
    return names_add(names, buffer_text(string), string->size, err);
}

static bool get_color(struct records *records, uint16_t *color, struct error *err)
{
    struct profile *profile = records->profile;
    if (!records->fields.color.size)
        return true;
    name_id name = add_string(&profile->names, &records->fields.color, err);
    if (!name)
        return false;
    if (map_get(&records->colors, name) == MAP_NONE) {
        if (profile->colors.count == UINT16_MAX)
            return error_set(err, "more than the limit of %d colours", UINT16_MAX);
        if (!array_push(&profile->colors, profile_name(profile, name)) ||
            !map_put(&records->colors, name, (uint32_t)profile->colors.count))
            return error_memory(err);
    }
    *color = (uint16_t)map_get(&records->colors, name);
    return true;
}

static bool add_fields(struct records *records, struct record record, struct error *err)
{
    const struct record_fields *fields = &records->fields;
    if (!fields->has_name || !get_time(fields->start, &record.start) ||
        !get_time(fields->stop, &record.stop)) {
        stats_log_note_damage(records, record.line, "lacks a valid name, start or stop");
        return true;
    }
    if (fields->label.size && !(record.label = add_string(&records->labels, &fields->label, err)))
        return false;
    if (!(record.name = add_string(&records->profile->names, &fields->name, err)) ||
        !get_color(records, &record.color, err))
        return false;
    if (records->list.count == INT32_MAX)
        return error_set(err, "more than the limit of %d records", INT32_MAX);
    record.order = (uint32_t)records->list.count;
    records->fractional |= record.start % NANOSECONDS || record.stop % NANOSECONDS;
    if (!array_push(&records->list, record))
        return error_memory(err);
    return true;
}

bool stats_log_add(struct records *records, const char *json, size_t size, name_id label,
                   uint64_t line, struct error *err)
{
    bool valid = record_fields_parse(&records->fields, json, size);
    if (record_fields_failed(&records->fields))
        return error_memory(err);
    if (!valid) {
        stats_log_note_damage(records, line, "is not valid JSON");
        return true;
    }
    if (!add_fields(records, (struct record){.label = label, .line = line}, err))
        return error_prefix(err, "line %" PRIu64, line);
    return true;
}

void stats_log_free(struct records *records)
{
    array_free(&records->list);
    record_fields_free(&records->fields);
    names_free(&records->labels);
    map_free(&records->colors);
}
