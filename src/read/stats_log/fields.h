/* The fields of one record, which is a JSON object. Jansson is not used here: it would take most of
 * the time of reading a log, and can drop bytes without notice when memory runs out. */
#ifndef READ_STATS_LOG_FIELDS_H
#define READ_STATS_LOG_FIELDS_H

#include "base/buffer.h"

/* A zeroed one is ready, and can be used for one record after another. */
struct record_fields {
    bool has_name;
    struct buffer name, color; /* empty if missing, or not a string */
    struct buffer label;       /* only profview's own export has it, to keep components apart */
    double start, stop;        /* -1 if missing, or not a number */
    struct buffer key;
};

/* False if the `size` bytes are not an object. Other keys are passed over. There must be a NUL at
 * or after the end. Check record_fields_failed() whatever the result. */
bool record_fields_parse(struct record_fields *fields, const char *json, size_t size);

/* Whether memory ran out. */
bool record_fields_failed(const struct record_fields *fields);
void record_fields_free(struct record_fields *fields);

#endif
