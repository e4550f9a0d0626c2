/* Typed and nested annotations on the open event. */
#include "trace.h"

static bool takes_annotations(const struct pftrace *trace)
{
    return trace->open == OPEN_BEGIN || trace->open == OPEN_END || trace->open == OPEN_INSTANT;
}

/* Opens an annotation in the innermost open message. `fault` is a misuse, or NULL. */
static enum pftrace_status open_annotation(struct pftrace *trace, const char *function,
                                           const char *key, const char *fault)
{
    enum pftrace_status status = pft_health(trace);
    if (status)
        return status;
    if (!takes_annotations(trace))
        return pft_misuse(trace, function, "it does not follow a begin, an end or an instant");
    unsigned field = trace->messages[trace->depth - 1].item_field;
    if (field == ANNOTATION_ARRAY_ITEM && key)
        return pft_misuse(trace, function, "an item of an array has a key");
    if (field != ANNOTATION_ARRAY_ITEM && !key)
        return pft_misuse(trace, function, "the key is NULL");
    if (fault)
        return pft_misuse(trace, function, fault);

    pft_open_message(trace, field);
    if (key)
        pft_add_string(trace, STRING_KEY, key);
    return PFTRACE_OK;
}

static enum pftrace_status close_annotation(struct pftrace *trace)
{
    pft_close_message(trace);
    return pft_health(trace);
}

static enum pftrace_status add_number(struct pftrace *trace, const char *function, const char *key,
                                      unsigned field, uint64_t value)
{
    enum pftrace_status status = open_annotation(trace, function, key, NULL);
    if (status)
        return status;
    wire_number(&trace->out, field, value);
    return close_annotation(trace);
}

enum pftrace_status pftrace_arg_bool(struct pftrace *trace, const char *key, bool value)
{
    return add_number(trace, __func__, key, ANNOTATION_BOOL, value);
}

enum pftrace_status pftrace_arg_int(struct pftrace *trace, const char *key, int64_t value)
{
    return add_number(trace, __func__, key, ANNOTATION_INT, (uint64_t)value);
}

enum pftrace_status pftrace_arg_uint(struct pftrace *trace, const char *key, uint64_t value)
{
    return add_number(trace, __func__, key, ANNOTATION_UINT, value);
}

enum pftrace_status pftrace_arg_pointer(struct pftrace *trace, const char *key, uint64_t address)
{
    return add_number(trace, __func__, key, ANNOTATION_POINTER, address);
}

enum pftrace_status pftrace_arg_double(struct pftrace *trace, const char *key, double value)
{
    enum pftrace_status status = open_annotation(trace, __func__, key, NULL);
    if (status)
        return status;
    wire_double(&trace->out, ANNOTATION_DOUBLE, value);
    return close_annotation(trace);
}

enum pftrace_status pftrace_arg_string(struct pftrace *trace, const char *key, const char *value)
{
    enum pftrace_status status =
        open_annotation(trace, __func__, key, value ? NULL : "the value is NULL");
    if (status)
        return status;
    pft_add_string(trace, STRING_VALUE, value);
    return close_annotation(trace);
}

static enum pftrace_status open_group(struct pftrace *trace, const char *function, const char *key,
                                      unsigned item_field)
{
    bool too_deep = trace && trace->depth == EVENT_DEPTH + PFTRACE_NESTING_LIMIT;
    enum pftrace_status status = open_annotation(
        trace, function, key, too_deep ? "it is nested deeper than PFTRACE_NESTING_LIMIT" : NULL);
    if (status)
        return status;
    trace->messages[trace->depth - 1].item_field = item_field;
    return pft_health(trace);
}

enum pftrace_status pftrace_arg_dict(struct pftrace *trace, const char *key)
{
    return open_group(trace, __func__, key, ANNOTATION_DICT_ENTRY);
}

enum pftrace_status pftrace_arg_array(struct pftrace *trace, const char *key)
{
    return open_group(trace, __func__, key, ANNOTATION_ARRAY_ITEM);
}

enum pftrace_status pftrace_arg_close(struct pftrace *trace)
{
    enum pftrace_status status = pft_health(trace);
    if (status)
        return status;
    if (!takes_annotations(trace) || trace->depth == EVENT_DEPTH)
        return pft_misuse(trace, __func__, "no dictionary or array is open");
    return close_annotation(trace);
}
