#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/array.h"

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
