#include "report/report.h"

#include <string.h>

#include "base/text.h"

static const struct {
    const char *name;
    report_builder *build;
} reports[] = {
    {"info", report_info},       {"summary", report_selection},   {"top", report_top},
    {"series", report_series},   {"flame", report_flame},         {"neighbours", report_neighbours},
    {"source", report_source},   {"stack", report_stack},         {"leaks", report_leaks},
    {"compare", report_compare}, {"histogram", report_histogram}, {"timeline", report_timeline},
    {"timings", report_timings}, {"pattern", report_pattern},
};

report_builder *report_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        if (strcmp(reports[i].name, name) == 0)
            return reports[i].build;
    return NULL;
}

/* JSON lets DEL and the C1 controls stand, but a terminal would obey them. */
static int append_piece(const char *piece, size_t size, void *context)
{
    const uint8_t *bytes = (const uint8_t *)piece;
    size_t done = 0;
    for (size_t i = 0; i < size; i++) {
        bool is_c1 = bytes[i] == 0xC2 && i + 1 < size && bytes[i + 1] < 0xA0;
        if (is_c1 || bytes[i] == 0x7F) {
            buffer_append(context, piece + done, i - done);
            i += is_c1;
            buffer_printf(context, "\\u%04X", bytes[i]);
            done = i + 1;
        }
    }
    buffer_append(context, piece + done, size - done);
    return 0;
}

bool report_dump(const json_t *document, bool pretty, struct buffer *out, struct error *err)
{
    size_t flags = JSON_ENCODE_ANY | (pretty ? JSON_INDENT(2) : JSON_COMPACT);
    return (json_dump_callback(document, append_piece, out, flags) == 0 && !out->failed) ||
           error_memory(err);
}

json_t *report_text(const char *text)
{
    if (!text)
        return json_null();
    json_t *string = json_string(text);
    if (string)
        return string;
    struct buffer valid = {0};
    text_append_utf8(&valid, text);
    string = valid.failed ? NULL : json_string(buffer_text(&valid));
    buffer_free(&valid);
    return string;
}

json_t *report_integers(const int64_t *values, size_t count)
{
    json_t *array = json_array();
    for (size_t i = 0; i < count; i++)
        array = report_append(array, json_integer(values[i]));
    return array;
}

json_t *report_append(json_t *array, json_t *item)
{
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

json_t *report_set(json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *report_merge(json_t *object, json_t *more)
{
    int status = json_object_update(object, more);
    json_decref(more);
    if (status == 0)
        return object;
    json_decref(object);
    return NULL;
}

json_t *report_done(json_t *document, struct error *err)
{
    if (!document)
        error_memory(err);
    return document;
}

json_t *report_group(const struct group *group)
{
    json_t *object =
        json_pack("{s:s, s:o, s:o, s:o, s:o}", "key", group->key, "name", report_text(group->name),
                  "function", report_text(group->function), "file", report_text(group->file),
                  "line", group->line > 0 ? json_integer(group->line) : json_null());
    if (group->first_column < 0)
        return object;
    return report_merge(object, json_pack("{s:i, s:i}", "first_column", group->first_column,
                                          "end_column", group->end_column));
}

json_t *report_summary(const struct summary *summary)
{
    json_t *object =
        json_pack("{s:s, s:s, s:I, s:f, s:I, s:b}", "metric", summary->metric->name, "unit",
                  summary->metric->unit, "total", (json_int_t)summary->total, "time", summary->time,
                  "tick", (json_int_t)summary->tick, "difference", summary->is_difference);
    if (summary->is_range)
        object = report_merge(object, json_pack("{s:f, s:I}", "from_time", summary->from_time,
                                                "from_tick", (json_int_t)summary->from_tick));
    if (summary->is_difference)
        object = report_set(object, "old_total", json_integer(summary->old_total));
    return object;
}
