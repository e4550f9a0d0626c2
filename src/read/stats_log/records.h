/* The records of a Genode function log: one for each call, printed when the call ends.
 *
 * They are found in a serial log (serial.c) or in one of its filtered forms (filtered.c), collected
 * here in the order of the file, put on tracks (tracks.c), and nested (nesting.c). */
#ifndef READ_STATS_LOG_RECORDS_H
#define READ_STATS_LOG_RECORDS_H

#include "model/profile.h"
#include "read/input.h"
#include "read/stats_log/fields.h"

#define RECORD_OPEN "\\STATS\\"
#define RECORD_CLOSE "\\STATE\\"

/* Times are kept in nanoseconds, because averaged runs have fractions of a microsecond. */
#define NANOSECONDS 1000 /* in a microsecond */

struct record {
    int64_t start, stop;
    name_id name;          /* in the profile */
    name_id label;         /* in records.labels: the component that printed it */
    uint16_t track, color; /* as in a span */
    uint32_t order;        /* in the file */
    uint64_t line;
};

/* Zeroed but for the profile, it is empty. */
struct records {
    struct profile *profile;
    ARRAY(struct record) list;
    struct record_fields fields; /* of the record in hand */
    struct names labels;
    struct map colors; /* a colour's name in the profile, to its number */
    bool fractional;   /* some time is not a whole microsecond */
    bool is_document;  /* they came under the key "instances" */
    uint64_t reversed; /* records that stop before they start */
    uint64_t damaged, first_damaged_line;
    const char *first_damage;
};

/* Adds the record that this JSON object describes, or counts it as damaged. There must be a NUL
 * at or after its end. */
bool stats_log_add(struct records *records, const char *json, size_t size, name_id label,
                   uint64_t line, struct error *err);
void stats_log_note_damage(struct records *records, uint64_t line, const char *cause);
void stats_log_free(struct records *records);

bool stats_log_read_serial(struct records *records, struct input *input, struct error *err);
bool stats_log_read_filtered(struct records *records, struct input *input, struct error *err);

/* Gives each record a track, and times that neither wrap nor run backwards within it. The records
 * of a track then lie together, with children before their parent. */
bool stats_log_place(struct records *records, struct error *err);

/* Gives the profile its frames, stacks, spans and series. */
bool stats_log_nest(struct records *records, struct error *err);

#endif
