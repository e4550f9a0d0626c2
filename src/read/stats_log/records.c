/* Turns a record's JSON into a struct record. */
#include "read/stats_log/records.h"

#include <inttypes.h>
#include <jansson.h>
#include <math.h>

#define TIME_LIMIT 4e15 /* microseconds: past any calendar clock, and exact as a double */

void stats_log_note_damage(struct records *records, uint64_t line, const char *cause)
{
    if (!records->damaged++ || line < records->first_damaged_line) {
        records->first_damaged_line = line;
        records->first_damage = cause;
    }
}

static bool get_time(const json_t *object, const char *key, int64_t *time)
{
    const json_t *value = json_object_get(object, key);
    double microseconds = json_number_value(value);
    if (!json_is_number(value) || microseconds < 0 || microseconds > TIME_LIMIT)
        return false;
    double whole = floor(microseconds);
    *time = (int64_t)whole * NANOSECONDS + llround((microseconds - whole) * NANOSECONDS);
    return true;
}

static name_id add_string(struct names *names, const json_t *string, struct error *err)
{
    return names_add(names, json_string_value(string), json_string_length(string), err);
}

static bool get_color(struct records *records, const json_t *object, uint16_t *color,
                      struct error *err)
{
    struct profile *profile = records->profile;
    const json_t *value = json_object_get(object, "color");
    if (!json_string_length(value))
        return true;
    name_id name = add_string(&profile->names, value, err);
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

static bool add_object(struct records *records, const json_t *object, struct record record,
                       struct error *err)
{
    const json_t *name = json_object_get(object, "name");
    if (!json_is_string(name) || !get_time(object, "start", &record.start) ||
        !get_time(object, "stop", &record.stop)) {
        stats_log_note_damage(records, record.line, "lacks a valid name, start or stop");
        return true;
    }
    /* Only profview's own export has this key, to keep several components apart. */
    const json_t *label = json_object_get(object, "label");
    if (json_is_string(label) && !(record.label = add_string(&records->labels, label, err)))
        return false;
    if (!(record.name = add_string(&records->profile->names, name, err)) ||
        !get_color(records, object, &record.color, err))
        return false;
    if (records->list.count == INT32_MAX)
        return error_set(err, "more than the limit of %d records", INT32_MAX);
    record.order = (uint32_t)records->list.count;
    records->fractional |= record.start % NANOSECONDS || record.stop % NANOSECONDS;
    return array_push(&records->list, record) || error_memory(err);
}

bool stats_log_add(struct records *records, const char *json, size_t size, name_id label,
                   uint64_t line, struct error *err)
{
    json_error_t why;
    json_t *object = json_loadb(json, size, 0, &why);
    if (!object && json_error_code(&why) == json_error_out_of_memory)
        return error_memory(err);
    if (!object) {
        stats_log_note_damage(records, line, "is not valid JSON");
        return true;
    }
    bool ok = add_object(records, object, (struct record){.label = label, .line = line}, err);
    json_decref(object);
    return ok || error_prefix(err, "line %" PRIu64, line);
}

void stats_log_free(struct records *records)
{
    array_free(&records->list);
    names_free(&records->labels);
    map_free(&records->colors);
}
