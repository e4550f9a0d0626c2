#include "report/values.h"

#include "base/buffer.h"
#include "base/cancel.h"
#include "base/text.h"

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
    /* Every long document grows here, so this is where one is given up. */
    struct error called_off;
    if (!cancel_check(&called_off)) {
        json_decref(item);
        json_decref(array);
        return NULL;
    }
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

json_t *report_set_integer(json_t *object, const char *key, int64_t value)
{
    return report_set(object, key, json_integer(value));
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
    if (!document && cancel_check(err))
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

json_t *report_call(struct call_site call)
{
    if (!call.file || call.line <= 0)
        return json_null();
    return json_pack("{s:o, s:i}", "file", report_text(call.file), "line", call.line);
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
    if (summary->has_base)
        object = report_set(object, "old_time", json_real(summary->old_time));
    if (summary->has_base && summary->is_range)
        object = report_set(object, "old_from_time", json_real(summary->old_from_time));
    if (summary->is_unknown)
        object = report_set(object, "unknown", json_true());
    return object;
}
