/* Amounts and times as people write them. kB, MB and GB are powers of 1000. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

/* What the name of a unit stands for. A metric, a counter and a profile's clock each have a unit.
 */
enum quantity {
    QUANTITY_COUNT, /* of anything else: "blocks", "calls", "cycles" */
    QUANTITY_BYTES,
    QUANTITY_BYTE_SECONDS,
    QUANTITY_MICROSECONDS,
    QUANTITY_SECONDS,     /* on the wall clock */
    QUANTITY_CPU_SECONDS, /* of the program's own running */
};

enum quantity units_quantity(const char *unit);

/* Of either kind. */
bool units_are_seconds(const char *unit);

/* Returned by value, so that it can be an argument: printf("%s", units_amount(n, unit).text). */
struct label {
    char text[48];
};

/* "12.3 MB" for the unit "bytes", "1.25 s" for "microseconds", "3.10 MB*s" for "byte-seconds",
 * and "15,822,968" for a count of anything else. */
struct label units_amount(int64_t value, const char *unit);

/* The same with a sign in front of all but 0. */
struct label units_change(int64_t value, const char *unit);

/* "2.49 s" or "310 ms" for the time units "seconds" and "cpu-seconds"; otherwise a count. */
struct label units_time(double time, const char *time_unit);

/* "12.5%"; empty when the whole is 0. */
struct label units_share(int64_t part, int64_t whole);

/* The smallest of 1, 2 and 5 times a power of ten that is at least `least`: a step for an axis. */
double units_round_step(double least);

/* ---- What people type ----
 *
 * Whatever profview prints as a number can be typed back: blanks may stand around it and before its
 * unit, and it may have a "+" or a "~" in front and commas between its thousands. A unit may be in
 * any letter case. */

/* A whole number from `least` to `most`, and nothing after it. */
bool units_parse_integer(const char *text, int64_t least, int64_t most, int64_t *value);

/* A finite number, perhaps followed by `unit`, such as "Hz". */
bool units_parse_number(const char *text, const char *unit, double *number);

/* "5%" or "12.5 %". Not negative. */
bool units_parse_percent(const char *text, double *percent);

/* An amount of a metric that has this unit: "200MB" of "bytes", "1.5 ms" of "microseconds", and
 * "12k" or "12,000 calls" of "calls". Not negative. A number without a unit must be whole. */
bool units_parse_amount(const char *text, const char *unit, int64_t *amount);

/* "4096", "200MB", "1.5 GiB", "64k". */
bool units_parse_bytes(const char *text, int64_t *bytes);

/* In seconds: a finite number, perhaps followed by "ns", "us", "µs", "ms", "s", "min" or "h". */
bool units_parse_time(const char *text, double *time);

/* The unit with which a place on a profile's time axis was written. */
enum axis_unit {
    AXIS_ANY,     /* "2.5" */
    AXIS_SECONDS, /* "300ms" */
    AXIS_COUNT,   /* "1.5M", of cycles or of instructions */
    AXIS_CYCLES,
    AXIS_INSTRUCTIONS,
};

/* A time as above, or a count such as "1.5M" or "17,977 instructions". */
bool units_parse_instant(const char *text, double *time, enum axis_unit *unit);

/* Whether an instant that was written so lies on an axis that has this time unit. */
bool units_fit_axis(enum axis_unit unit, const char *time_unit);

/* The two ends of "A..B" or "A to B", either of which may be empty. */
struct range_text {
    char low[64], high[64];
};

/* False if the text is no range. */
bool units_split_range(const char *text, struct range_text *range);

#endif
