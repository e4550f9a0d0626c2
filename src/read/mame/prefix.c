/* The values in a line's prefix, in the forms that `tracelog` and `tracesym` print. */
#include "config.h"

#include "read/mame/prefix.h"

#include "base/ascii.h"

#include <string.h>

#define HALF_DIGITS 8 /* of a 64-bit number in hexadecimal */

static bool is_name_character(char c)
{
    c = ascii_to_lower(c);
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || c == '_';
}

static struct substring name_before(const char *start, const char *end)
{
    while (end > start && is_blank(end[-1]))
        end--;
    const char *at = end;
    while (at > start && is_name_character(at[-1]))
        at--;
    return (struct substring){at, end - at};
}

static struct substring leading_digits(struct substring text)
{
    size_t size = text.size && text.text[0] == '-';
    while (size < text.size && digit_value(text.text[size]) < 16)
        size++;
    return (struct substring){text.text, size};
}

static bool is_padded_half(struct substring text)
{
    struct substring half = {text.text, HALF_DIGITS};
    return leading_digits(substring_trim(half)).size == substring_trim(half).size &&
           !is_blank(text.text[HALF_DIGITS - 1]);
}

/* `tracesym` prints 64 bits as two halves, each padded with blanks. The low one is enough. */
static bool take_high_half(struct substring *value)
{
    if (value->size < 2 * (size_t)HALF_DIGITS || value->text[0] != ' ' || !is_padded_half(*value) ||
        !is_padded_half(substring_after(*value, HALF_DIGITS)))
        return false;
    *value = substring_after(*value, HALF_DIGITS);
    return true;
}

static struct substring parse_value(struct substring value, bool *says_hex)
{
    *says_hex = take_high_half(&value);
    value = substring_trim(value);
    if (substring_take(&value, "0x") || substring_take(&value, "$"))
        *says_hex = true;
    return leading_digits(value);
}

static void parse_values(struct substring text, char separator, const char *stack_names,
                         struct prefix *prefix)
{
    for (const char *found; (found = memchr(text.text, separator, text.size));) {
        struct substring name = name_before(text.text, found);
        text = substring_after(text, found + 1 - text.text);
        bool ignored;
        if (name.size < 3 && substring_among(name, stack_names))
            prefix->stack_pointer = parse_value(text, &ignored);
        else if (name.size >= 3 && substring_among(name, "cyc cycles totalcycles"))
            prefix->cycles[CLOCK_TOTAL] = parse_value(text, &prefix->says_hex);
        else if (name.size >= 3 && substring_among(name, "lastinstructioncycles"))
            prefix->cycles[CLOCK_PREVIOUS] = parse_value(text, &prefix->says_hex);
    }
}

void mame_parse_prefix(struct substring text, const char *stack_names, struct prefix *prefix)
{
    *prefix = (struct prefix){0};
    parse_values(text, ':', stack_names ? stack_names : "", prefix);
    parse_values(text, '=', stack_names ? stack_names : "", prefix);
}

void mame_layout_learn(struct prefix_layout *layout, struct substring prefix,
                       const char *stack_names)
{
    layout->size = prefix.size >= CHUNK_SIZE && prefix.size <= LAYOUT_SIZE_LIMIT ? prefix.size : 0;
    for (size_t i = 0; i < layout->size; i++) {
        layout->text[i] = prefix.text[i];
        layout->mask[i] = digit_value(prefix.text[i]) < 16 ? 0 : ~0;
    }
    mame_parse_prefix((struct substring){layout->text, layout->size}, stack_names, &layout->values);
}

static uint64_t difference_at(const struct prefix_layout *layout, const char *text, size_t at)
{
    return (chunk_at(text + at) ^ chunk_at(layout->text + at)) & chunk_at(layout->mask + at);
}

static struct substring same_place(const struct prefix_layout *layout, struct substring value,
                                   const char *text)
{
    return value.size ? (struct substring){text + (value.text - layout->text), value.size} : value;
}

/* A padded value that has shrunk leaves a blank where its first digit was. */
static bool starts_like_digits(struct substring value)
{
    return !value.size || !is_blank(value.text[0]);
}

bool mame_layout_apply(const struct prefix_layout *layout, struct substring line,
                       struct prefix *prefix)
{
    if (!layout->size || line.size < layout->size)
        return false;
    size_t last = layout->size - CHUNK_SIZE;
    uint64_t difference = difference_at(layout, line.text, last);
    for (size_t at = 0; at < last; at += CHUNK_SIZE)
        difference |= difference_at(layout, line.text, at);
    if (difference)
        return false;
    prefix->stack_pointer = same_place(layout, layout->values.stack_pointer, line.text);
    for (enum clock_source source = 0; source < CLOCK_NONE; source++)
        prefix->cycles[source] = same_place(layout, layout->values.cycles[source], line.text);
    return starts_like_digits(prefix->stack_pointer) &&
           starts_like_digits(prefix->cycles[CLOCK_TOTAL]) &&
           starts_like_digits(prefix->cycles[CLOCK_PREVIOUS]);
}

/* "%X" drops the zeros between the halves of a number: 0x100000005 prints as 15. So the digits are
 * split after the high half of the last reading, or after the next one up. */
static uint64_t rejoin_halves(uint64_t value, size_t digits, uint64_t last)
{
    if (last < UINT32_MAX / 2 || digits > 2 * (size_t)HALF_DIGITS)
        return value;
    for (uint64_t high = last >> 32; high <= (last >> 32) + 1; high++)
        for (size_t low = 1; low <= HALF_DIGITS && low <= digits; low++) {
            uint64_t joined = high << 32 | (value & ((UINT64_C(1) << 4 * low) - 1));
            if (value >> 4 * low == high && joined - last <= INT32_MAX)
                return joined;
        }
    return value;
}

bool mame_clock_read(struct cycle_clock *clock, struct substring digits, uint32_t *elapsed)
{
    bool negative = substring_take(&digits, "-");
    uint64_t reading;
    size_t count = substring_take_number(&digits, clock->radix, &reading);
    if (negative)
        reading = -reading;
    if (clock->source == CLOCK_PREVIOUS)
        reading += clock->total;
    else if (clock->radix == 16)
        reading = rejoin_halves(reading, count, clock->total);

    /* "%d" prints only the low half. */
    uint32_t difference = clock->started ? (uint32_t)(reading - clock->total) : 0;
    clock->started = true;
    clock->total = reading;
    *elapsed = difference <= INT32_MAX ? difference : 0;
    return difference <= INT32_MAX;
}
