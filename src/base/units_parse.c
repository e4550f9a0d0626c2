/* Reads amounts and times as people type them, and as profview prints them. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/text.h"
#include "base/units.h"

#define TEXT_LIMIT 64
#define DIGITS "0123456789"

/* Other ways to write a character, most of which come with text that was copied from a page. */
static const struct {
    const char *written;
    char plain;
} spellings[] = {
    {"\t", ' '},     {"\u00A0", ' '}, /* no-break space */
    {"\u202F", ' '},                  /* narrow no-break space */
    {"\u00B5", 'u'},                  /* micro sign */
    {"\u03BC", 'u'},                  /* Greek mu */
    {"\u00B7", '*'},                  /* the dot in the page's byte-seconds */
};

struct suffix {
    const char *text;
    double factor;
};

static const struct suffix size_suffixes[] = {
    {"B", 1},        {"byte", 1},     {"bytes", 1},    {"kB", 1e3},     {"MB", 1e6},
    {"GB", 1e9},     {"TB", 1e12},    {"PB", 1e15},    {"EB", 1e18},    {"KiB", 0x1p10},
    {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}, {"PiB", 0x1p50}, {0},
};

static const struct suffix count_suffixes[] = {
    {"k", 1e3}, {"M", 1e6}, {"G", 1e9}, {"T", 1e12}, {"P", 1e15}, {0},
};

static const struct suffix time_suffixes[] = {
    {"ns", 1e-9}, {"us", 1e-6},  {"microseconds", 1e-6}, {"ms", 1e-3}, {"s", 1},
    {"sec", 1},   {"second", 1}, {"seconds", 1},         {"min", 60},  {"h", 3600},
    {0},
};

/* "~1,500 µs" has the digits "1500" and the unit "us". */
struct typed {
    char digits[TEXT_LIMIT];
    char unit[TEXT_LIMIT];
    long double number; /* which keeps every 64-bit count exact */
};

/* Copies the text in its plain spelling, without the blanks around it. */
static bool copy_plainly(const char *text, char plain[TEXT_LIMIT])
{
    size_t size = 0;
    while (*text) {
        char character = *text;
        size_t length = 1;
        for (size_t i = 0; i < COUNT_OF(spellings); i++) {
            if (text_starts_with(text, spellings[i].written)) {
                character = spellings[i].plain;
                length = strlen(spellings[i].written);
            }
        }
        text += length;
        if (size + 1 == TEXT_LIMIT)
            return false;
        if (size > 0 || character != ' ')
            plain[size++] = character;
    }
    while (size > 0 && plain[size - 1] == ' ')
        size--;
    plain[size] = '\0';
    return true;
}

/* Takes the commas out of "1,500,000". Those of "1,5" and "0,500" are decimal commas, and stay. */
static void join_thousands(char *number)
{
    char *start = number + strspn(number, "+-");
    size_t leading = strspn(start, DIGITS);
    if (leading < 1 || leading > 3 || *start == '0')
        return;
    for (char *end = start + leading; *end == ',' && strspn(end + 1, DIGITS) == 3; end += 3)
        memmove(end, end + 1, strlen(end));
}

static bool read_typed(const char *text, struct typed *typed)
{
    char plain[TEXT_LIMIT];
    if (!copy_plainly(text, plain))
        return false;
    char *start = plain[0] == '~' ? plain + 1 : plain;
    join_thousands(start);
    char *end;
    typed->number = strtold(start, &end);
    if (end == start || !(fabsl(typed->number) < 1e300))
        return false;
    snprintf(typed->digits, sizeof typed->digits, "%.*s", (int)(end - start), start);
    snprintf(typed->unit, sizeof typed->unit, "%s", end + strspn(end, " "));
    return true;
}

/* 0 if the unit is none of the suffixes. */
static double factor_of(const char *unit, const struct suffix *suffixes)
{
    while (suffixes->text && strcasecmp(suffixes->text, unit) != 0)
        suffixes++;
    return suffixes->factor;
}

/* Cuts a word off the end of a unit, if it is there. */
static bool cut_word(char *unit, const char *word)
{
    size_t size = strlen(unit);
    if (size < strlen(word) || strcasecmp(unit + size - strlen(word), word) != 0)
        return false;
    size -= strlen(word);
    while (size > 0 && unit[size - 1] == ' ')
        size--;
    unit[size] = '\0';
    return true;
}

bool units_parse_integer(const char *text, int64_t least, int64_t most, int64_t *value)
{
    struct typed typed;
    if (!read_typed(text, &typed) || typed.unit[0])
        return false;
    char *end;
    errno = 0;
    *value = strtoll(typed.digits, &end, 10);
    return !errno && !*end && *value >= least && *value <= most;
}

bool units_parse_number(const char *text, const char *unit, double *number)
{
    struct typed typed;
    if (!read_typed(text, &typed))
        return false;
    *number = strtod(typed.digits, NULL);
    return !typed.unit[0] || strcasecmp(typed.unit, unit) == 0;
}

bool units_parse_percent(const char *text, double *percent)
{
    struct typed typed;
    if (!read_typed(text, &typed) || strcmp(typed.unit, "%") != 0 || typed.number < 0)
        return false;
    *percent = strtod(typed.digits, NULL);
    return true;
}

/* How many of a metric's unit the typed one stands for; 0 if it measures something else. */
static double amount_factor(char *typed, const char *unit)
{
    enum quantity quantity = units_quantity(unit);
    if (quantity == QUANTITY_MICROSECONDS && factor_of(typed, time_suffixes) > 0)
        return factor_of(typed, time_suffixes) * 1e6;
    if (quantity == QUANTITY_BYTE_SECONDS)
        cut_word(typed, "*s");
    bool is_size = quantity == QUANTITY_BYTES || quantity == QUANTITY_BYTE_SECONDS;
    if (is_size && factor_of(typed, size_suffixes) > 0)
        return factor_of(typed, size_suffixes);
    cut_word(typed, unit);
    return typed[0] ? factor_of(typed, count_suffixes) : 1;
}

bool units_parse_amount(const char *text, const char *unit, int64_t *amount)
{
    struct typed typed;
    if (!read_typed(text, &typed) || typed.number < 0)
        return false;
    /* "0.1" is meant as a share or in some unit, and never as a tenth of a byte. */
    if (!typed.unit[0] && typed.number != floorl(typed.number))
        return false;
    double factor = amount_factor(typed.unit, unit);
    if (factor == 0 || typed.number * factor > 9e18)
        return false;
    *amount = llroundl(typed.number * factor);
    return true;
}

bool units_parse_bytes(const char *text, int64_t *bytes)
{
    return units_parse_amount(text, "bytes", bytes);
}

bool units_parse_instant(const char *text, double *time, enum axis_unit *unit)
{
    struct typed typed;
    if (!read_typed(text, &typed))
        return false;
    double factor = factor_of(typed.unit, time_suffixes);
    *unit = AXIS_SECONDS;
    if (factor == 0) {
        *unit = typed.unit[0] ? AXIS_COUNT : AXIS_ANY;
        if (cut_word(typed.unit, "cycles"))
            *unit = AXIS_CYCLES;
        else if (cut_word(typed.unit, "instructions"))
            *unit = AXIS_INSTRUCTIONS;
        factor = typed.unit[0] ? factor_of(typed.unit, count_suffixes) : 1;
    }
    /* "2m" could be minutes as well as millions. */
    if (factor == 0 || strcmp(typed.unit, "m") == 0)
        return false;

    if (*unit != AXIS_SECONDS && factor > 1) {
        *time = (double)roundl(typed.number * factor);
        return isfinite(*time);
    }
    /* Rounded once, and divided as the readers divide, so that it equals a tick of that time. */
    double number = strtod(typed.digits, NULL);
    *time = factor < 1 ? number / round(1 / factor) : number * factor;
    return true;
}

bool units_parse_time(const char *text, double *time)
{
    enum axis_unit unit;
    return units_parse_instant(text, time, &unit) && units_fit_axis(unit, "seconds");
}

bool units_fit_axis(enum axis_unit unit, const char *time_unit)
{
    switch (unit) {
    case AXIS_SECONDS:
        return units_are_seconds(time_unit);
    case AXIS_COUNT:
        return !units_are_seconds(time_unit);
    case AXIS_CYCLES:
        return strcmp(time_unit, "cycles") == 0;
    case AXIS_INSTRUCTIONS:
        return strcmp(time_unit, "instructions") == 0;
    case AXIS_ANY:
        break;
    }
    return true;
}

bool units_split_range(const char *text, struct range_text *range)
{
    const char *separator = strstr(text, "..") ? ".." : " to ";
    const char *middle = strstr(text, separator);
    char low[TEXT_LIMIT];
    if (!middle || middle - text >= TEXT_LIMIT)
        return false;
    snprintf(low, sizeof low, "%.*s", (int)(middle - text), text);
    return copy_plainly(low, range->low) && copy_plainly(middle + strlen(separator), range->high);
}
