/* Parses a record's JSON. Each take_ function moves `*at` past what it reads, and returns false if
 * that is not there. */
#include "read/stats_log/fields.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"

static bool take_char(const char **at, char c)
{
    *at += strspn(*at, BLANKS);
    if (**at != c)
        return false;
    ++*at;
    return true;
}

static bool take_hex(const char **at, uint32_t *code)
{
    char digits[5] = "";
    if (strnlen(*at, 4) < 4 || strspn(memcpy(digits, *at, 4), "0123456789abcdefABCDEF") < 4)
        return false;
    *code = (uint32_t)strtoul(digits, NULL, 16);
    *at += 4;
    return true;
}

static void append_code_point(struct buffer *out, uint32_t code)
{
    static const uint8_t first_bits[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    buffer_putc(out, (char)(first_bits[more] | code >> 6 * more));
    while (more--)
        buffer_putc(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

/* What follows "\u": one UTF-16 unit, or a surrogate pair. */
static bool take_code_point(const char **at, struct buffer *out)
{
    uint32_t code, low;
    if (!take_hex(at, &code))
        return false;
    if ((code & 0xfc00) == 0xd800 && strncmp(*at, "\\u", 2) == 0) {
        *at += 2;
        if (!take_hex(at, &low) || (low & 0xfc00) != 0xdc00)
            return false;
        code = 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff));
    }
    append_code_point(out, code);
    return true;
}

/* What follows a backslash. */
static bool take_escape(const char **at, struct buffer *out)
{
    static const char letters[] = "\"\\/bfnrtu", meanings[] = "\"\\/\b\f\n\r\t";
    const char *letter = **at ? strchr(letters, **at) : NULL;
    if (!letter)
        return false;
    ++*at;
    if (*letter == 'u')
        return take_code_point(at, out);
    buffer_putc(out, meanings[letter - letters]);
    return true;
}

static bool take_string(const char **at, struct buffer *out)
{
    buffer_clear(out);
    if (!take_char(at, '"'))
        return false;
    for (;;) {
        size_t size = strcspn(*at, "\"\\");
        buffer_append(out, *at, size);
        char end = (*at)[size];
        *at += size + (end != '\0');
        if (end != '\\')
            return end == '"';
        if (!take_escape(at, out))
            return false;
    }
}

/* Any value. Only its strings and brackets are checked. */
static bool take_other(const char **at, struct buffer *scratch)
{
    size_t depth = 0;
    do {
        *at += strspn(*at, depth ? BLANKS ",:" : BLANKS);
        size_t word = strcspn(*at, BLANKS ",:\"[]{}");
        if (word) {
            *at += word;
        } else if (take_char(at, '[') || take_char(at, '{')) {
            depth++;
        } else if (depth && (take_char(at, ']') || take_char(at, '}'))) {
            depth--;
        } else if (!take_string(at, scratch)) {
            return false;
        }
    } while (depth);
    return true;
}

static bool take_number(const char **at, double *number)
{
    char *end;
    size_t size = strspn(*at, "0123456789.eE+-");
    *number = strtod(*at, &end);
    *at += size;
    return end == *at;
}

static bool take_value(const char **at, struct record_fields *fields)
{
    const char *key = buffer_text(&fields->key);
    *at += strspn(*at, BLANKS);
    bool is_string = **at == '"', is_number = **at >= '0' && **at <= '9';
    if (is_string && strcmp(key, "name") == 0)
        return fields->has_name = take_string(at, &fields->name);
    if (is_string && strcmp(key, "color") == 0)
        return take_string(at, &fields->color);
    if (is_string && strcmp(key, "label") == 0)
        return take_string(at, &fields->label);
    if (is_number && strcmp(key, "start") == 0)
        return take_number(at, &fields->start);
    if (is_number && strcmp(key, "stop") == 0)
        return take_number(at, &fields->stop);
    return take_other(at, &fields->key);
}

bool record_fields_parse(struct record_fields *fields, const char *json, size_t size)
{
    buffer_clear(&fields->name);
    buffer_clear(&fields->color);
    buffer_clear(&fields->label);
    fields->has_name = false;
    fields->start = fields->stop = -1;
    const char *at = json;
    if (!take_char(&at, '{'))
        return false;
    do {
        if (!take_string(&at, &fields->key) || !take_char(&at, ':') || !take_value(&at, fields))
            return false;
    } while (take_char(&at, ','));
    return take_char(&at, '}') && at + strspn(at, BLANKS) == json + size;
}

bool record_fields_failed(const struct record_fields *fields)
{
    return fields->name.failed || fields->color.failed || fields->label.failed ||
           fields->key.failed;
}

void record_fields_free(struct record_fields *fields)
{
    buffer_free(&fields->name);
    buffer_free(&fields->color);
    buffer_free(&fields->label);
    buffer_free(&fields->key);
}
