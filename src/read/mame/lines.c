/* The kinds of line in a trace. */
#include "config.h"

#include "read/mame/lines.h"

#include <string.h>

#define ADDRESS_PART_LIMIT 3
#define COUNT_DIGIT_LIMIT 19

/* Reads, from right to left, the word that ends at `end`. Returns its start, or NULL if it is not
 * an address. */
static const char *parse_address(const char *line, const char *end, struct instruction_line *parsed)
{
    struct address_shape shape = {0};
    uint64_t address = 0;
    unsigned parts = 1;
    const char *at = end;
    for (; at > line && !is_blank(at[-1]); at--) {
        char c = at[-1];
        if (shape.digits == ADDRESS_DIGIT_LIMIT)
            return NULL;
        if (digit_value(c) < 16 && c <= 'F')
            address |= (uint64_t)digit_value(c) << 4 * shape.digits++;
        else if (c == ':' && *at != ':' && parts++ < ADDRESS_PART_LIMIT)
            shape.colons |= 1U << shape.digits;
        else
            return NULL;
    }
    parsed->shape = shape;
    parsed->address = address;
    return *at == ':' ? NULL : at;
}

/* A prefix can imitate an address ("003F: cyc=60"), but what follows it is no mnemonic. */
static bool is_mnemonic(struct substring word)
{
    return word.size && word.text[word.size - 1] != ':' && !memchr(word.text, '=', word.size);
}

/* Where the line's last colon and the character after it end. memchr() is quick to find that. */
static size_t skip_tail(struct substring line)
{
    size_t end = 0;
    for (const char *colon; (colon = memchr(line.text + end, ':', line.size - end));)
        end = colon + 1 - line.text;
    return end < line.size ? end + 1 : end;
}

/* A prefix can be full of words that look like addresses, as in "A: 1F BC: BEEF 0100: nop". An
 * instruction's own text has none, so the search goes from right to left. */
bool mame_parse_instruction(struct substring line, struct address_shape shape,
                            struct instruction_line *parsed)
{
    for (size_t end = skip_tail(line); end >= 2; end--) {
        const char *colon = line.text + end - 2;
        if (*colon != ':' || !is_blank(colon[1]))
            continue;
        struct substring text = substring_after(line, end);
        parsed->mnemonic = substring_take_word(&text);
        if (!is_mnemonic(parsed->mnemonic))
            continue;
        const char *start = parse_address(line.text, colon, parsed);
        if (!start && !shape.digits)
            return false;
        if (!start || (shape.digits && !same_shape(shape, parsed->shape)))
            continue;
        parsed->operands = substring_trim(text);
        parsed->prefix = (struct substring){line.text, start - line.text};
        parsed->body = substring_after(line, parsed->prefix.size);
        return true;
    }
    return false;
}

bool mame_parse_loop(struct substring line, uint64_t *hidden)
{
    line = substring_trim(line);
    if (!substring_take(&line, "(loops for "))
        return false;
    size_t digits = substring_take_number(&line, 10, hidden);
    if (digits > COUNT_DIGIT_LIMIT)
        *hidden = UINT64_MAX;
    return digits && substring_take(&line, " instructions)");
}

bool mame_is_interrupt_line(struct substring line)
{
    line = substring_trim(line);
    return substring_take(&line, "(interrupted at ");
}

void mame_format_address(uint64_t address, struct address_shape shape, char text[ADDRESS_TEXT_SIZE])
{
    for (unsigned left = shape.digits; left--;) {
        *text++ = "0123456789ABCDEF"[address >> 4 * left & 15];
        if (shape.colons >> left & 1)
            *text++ = ':';
    }
    *text = '\0';
}
