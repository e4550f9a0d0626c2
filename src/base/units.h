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

/* A whole number from `least` to `most`, and nothing after it. */
bool units_parse_integer(const char *text, int64_t least, int64_t most, int64_t *value);

/* "4096", "200MB", "1.5 GiB", "64k". Not negative. */
bool units_parse_bytes(const char *text, int64_t *bytes);

/* A finite number, perhaps followed by "us", "ms", "s", "min" or "h". */
bool units_parse_time(const char *text, double *time);

#endif
