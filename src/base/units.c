#include "base/units.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"

struct suffix {
    const char *text;
    double factor;
};

enum quantity units_quantity(const char *unit)
{
    static const char *const names[] = {
        [QUANTITY_BYTES] = "bytes",
        [QUANTITY_BYTE_SECONDS] = "byte-seconds",
        [QUANTITY_MICROSECONDS] = "microseconds",
        [QUANTITY_SECONDS] = "seconds",
        [QUANTITY_CPU_SECONDS] = "cpu-seconds",
    };
    for (enum quantity quantity = QUANTITY_BYTES; quantity < COUNT_OF(names); quantity++)
        if (strcmp(unit, names[quantity]) == 0)
            return quantity;
    return QUANTITY_COUNT;
}

bool units_are_seconds(const char *unit)
{
    enum quantity quantity = units_quantity(unit);
    return quantity == QUANTITY_SECONDS || quantity == QUANTITY_CPU_SECONDS;
}

/* Three significant digits, for a number from 1 up. */
static struct label three_digits(const char *sign, double number, const char *unit,
                                 const char *more)
{
    struct label label;
    int decimals = number < 9.995 ? 2 : number < 99.95 ? 1 : 0;
    snprintf(label.text, sizeof label.text, "%s%.*f %s%s", sign, decimals, number, unit, more);
    return label;
}

static struct label format_bytes(const char *sign, uint64_t bytes, const char *more)
{
    static const char *const units[] = {"kB", "MB", "GB", "TB", "PB", "EB"};
    if (bytes < 1000) {
        struct label label;
        snprintf(label.text, sizeof label.text, "%s%" PRIu64 " B%s", sign, bytes, more);
        return label;
    }
    double number = (double)bytes / 1000;
    size_t unit = 0;
    for (; number >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        number /= 1000;
    return three_digits(sign, number, units[unit], more);
}

static struct label format_seconds(const char *sign, double seconds)
{
    if (seconds >= 0.9995)
        return three_digits(sign, seconds, "s", "");
    if (seconds >= 0.0009995)
        return three_digits(sign, seconds * 1e3, "ms", "");
    struct label label = {"0 s"};
    if (seconds > 0)
        snprintf(label.text, sizeof label.text, "%s%.3g us", sign, seconds * 1e6);
    return label;
}

static struct label format_count(const char *sign, uint64_t count)
{
    struct label label = {""};
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
    char *out = stpcpy(label.text, sign);
    for (int i = 0; i < size; i++) {
        if (i && (size - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return label;
}

static struct label format_amount(int64_t value, const char *unit, const char *plus)
{
    const char *sign = "";
    uint64_t size = (uint64_t)value;
    if (value > 0)
        sign = plus;
    if (value < 0) {
        sign = "-";
        size = -size;
    }
    switch (units_quantity(unit)) {
    case QUANTITY_BYTES:
        return format_bytes(sign, size, "");
    case QUANTITY_BYTE_SECONDS:
        return format_bytes(sign, size, "*s");
    case QUANTITY_MICROSECONDS:
        return format_seconds(sign, (double)size / 1e6);
    default:
        return format_count(sign, size);
    }
}

struct label units_amount(int64_t value, const char *unit)
{
    return format_amount(value, unit, "");
}

struct label units_change(int64_t value, const char *unit)
{
    return format_amount(value, unit, "+");
}

struct label units_time(double time, const char *time_unit)
{
    const char *sign = time < 0 ? "-" : "";
    if (units_are_seconds(time_unit))
        return format_seconds(sign, fabs(time));
    return format_count(sign, (uint64_t)fmin(fabs(time) + 0.5, 1e19));
}

struct label units_share(int64_t part, int64_t whole)
{
    struct label label = {""};
    if (whole)
        snprintf(label.text, sizeof label.text, "%.1f%%", 100 * (double)part / fabs((double)whole));
    return label;
}

double units_round_step(double least)
{
    if (!(least > 0) || !isfinite(least))
        return 1;
    double power = pow(10, floor(log10(least)));
    static const double steps[] = {1, 2, 5};
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (least <= steps[i] * power)
            return steps[i] * power;
    return 10 * power;
}

bool units_parse_integer(const char *text, int64_t least, int64_t most, int64_t *value)
{
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return !errno && end != text && !*end && *value >= least && *value <= most;
}

/* A finite number and one of the suffixes. Long doubles keep every 64-bit count exact. */
static bool parse_scaled(const char *text, const struct suffix *suffixes, size_t count,
                         long double *number, double *factor)
{
    char *end;
    *number = strtold(text, &end);
    if (end == text || !(fabsl(*number) < 1e300))
        return false;
    end += strspn(end, " ");
    for (size_t i = 0; i < count; i++) {
        *factor = suffixes[i].factor;
        if (strcasecmp(end, suffixes[i].text) == 0)
            return true;
    }
    return false;
}

bool units_parse_bytes(const char *text, int64_t *bytes)
{
    static const struct suffix suffixes[] = {
        {"", 1},         {"B", 1},    {"k", 1e3},      {"kB", 1e3},     {"KiB", 0x1p10},
        {"M", 1e6},      {"MB", 1e6}, {"MiB", 0x1p20}, {"G", 1e9},      {"GB", 1e9},
        {"GiB", 0x1p30}, {"T", 1e12}, {"TB", 1e12},    {"TiB", 0x1p40},
    };
    long double number;
    double factor;
    if (!parse_scaled(text, suffixes, COUNT_OF(suffixes), &number, &factor) || number < 0 ||
        number * factor > 9e18)
        return false;
    *bytes = llroundl(number * factor);
    return true;
}

bool units_parse_time(const char *text, double *time)
{
    static const struct suffix suffixes[] = {
        {"", 1}, {"s", 1}, {"us", 1e-6}, {"ms", 1e-3}, {"min", 60}, {"h", 3600},
    };
    long double ignored;
    double factor;
    if (!parse_scaled(text, suffixes, COUNT_OF(suffixes), &ignored, &factor))
        return false;
    /* Rounded once, and divided as the readers divide, so that it equals a tick of that time. */
    double number = strtod(text, NULL);
    *time = factor < 1 ? number / round(1 / factor) : number * factor;
    return true;
}
