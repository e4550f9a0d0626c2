#include "base/text.h"

#include <langinfo.h>
#include <string.h>
#include <wchar.h>

size_t text_decode(const char *text, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return bytes[0] != 0;
    if (bytes[0] < 0xC0 || bytes[0] >= 0xF8)
        return 0;
    size_t size = bytes[0] < 0xE0 ? 2 : bytes[0] < 0xF0 ? 3 : 4;
    *code &= 0x7F >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3F);
    }
    bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least[size] || *code > 0x10FFFF || surrogate ? 0 : size;
}

void text_append_utf8(struct buffer *out, const char *text)
{
    while (*text) {
        uint32_t code;
        const char *end = text;
        for (size_t size; (size = text_decode(end, &code));)
            end += size;
        buffer_append(out, text, end - text);
        if (*end)
            buffer_puts(out, "\uFFFD");
        text = *end ? end + 1 : end;
    }
}

static bool is_printable(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7F && code < 0xA0);
    bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return !control && !reorders;
}

/* How many bytes at the start can be shown as they are. */
static size_t printable_size(const char *text)
{
    size_t done = 0;
    uint32_t code;
    for (size_t size; (size = text_decode(text + done, &code)) && is_printable(code);)
        done += size;
    return done;
}

void text_append_printable(struct buffer *out, const char *text)
{
    while (*text) {
        size_t size = printable_size(text);
        buffer_append(out, text, size);
        text += size;
        if (*text)
            buffer_printf(out, "\\x%02x", (uint8_t)*text++);
    }
}

void text_print(FILE *out, const char *text)
{
    while (*text) {
        size_t size = printable_size(text);
        fwrite(text, 1, size, out);
        text += size;
        if (*text)
            fprintf(out, "\\x%02x", (uint8_t)*text++);
    }
}

size_t text_width(const char *text)
{
    size_t width = 0;
    while (*text) {
        uint32_t code;
        size_t size = text_decode(text, &code);
        int columns = size > 1 ? wcwidth((wchar_t)code) : 1;
        width += columns < 0 ? 1 : columns;
        text += size ? size : 1;
    }
    return width;
}

size_t text_line_size(const char *text, int columns)
{
    size_t size = strcspn(text, " ");
    while (text[size]) {
        size_t longer = size + 1 + strcspn(text + size + 1, " ");
        if (columns < 0 || longer > (size_t)columns)
            break;
        size = longer;
    }
    return size;
}

bool text_locale_is_utf8(void)
{
    return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

void text_append_sparkline(struct buffer *out, const int64_t *values, size_t count, bool utf8)
{
    text_append_sparkline_up_to(out, values, count, 0, utf8);
}

void text_append_sparkline_up_to(struct buffer *out, const int64_t *values, size_t count,
                                 int64_t top, bool utf8)
{
    static const char *const blocks[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const ascii[] = {"_", ".", ":", "-", "=", "+", "*", "#"};
    double low = 0, high = (double)top;
    for (size_t i = 0; i < count; i++) {
        low = (double)values[i] < low ? (double)values[i] : low;
        high = (double)values[i] > high ? (double)values[i] : high;
    }
    for (size_t i = 0; i < count; i++) {
        int level = high > low ? (int)(((double)values[i] - low) / (high - low) * 7 + 0.5) : 0;
        buffer_puts(out, (utf8 ? blocks : ascii)[level]);
    }
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Moves past a number's "0x" and its leading zeros, and counts the digits that are left. */
static size_t start_number(const char **text, bool is_hex)
{
    const char *start = is_hex ? *text + 2 : *text;
    while (*start == '0')
        start++;
    const char *end = start;
    while (is_digit(*end) || (is_hex && *end >= 'a' && *end <= 'f'))
        end++;
    *text = start;
    return (size_t)(end - start);
}

/* Compares the numbers that start two texts, and moves past them. */
static int compare_numbers(const char **a, const char **b)
{
    bool a_is_hex = (*a)[0] == '0' && (*a)[1] == 'x';
    bool b_is_hex = (*b)[0] == '0' && (*b)[1] == 'x';
    if (a_is_hex != b_is_hex)
        return a_is_hex ? -1 : 1;
    size_t a_length = start_number(a, a_is_hex);
    size_t b_length = start_number(b, b_is_hex);
    if (a_length != b_length)
        return a_length < b_length ? -1 : 1;
    int order = memcmp(*a, *b, a_length);
    *a += a_length;
    *b += b_length;
    return order;
}

int text_compare_naturally(const char *a, const char *b)
{
    const char *left = a;
    const char *right = b;
    while (*left && *right) {
        if (is_digit(*left) && is_digit(*right)) {
            int order = compare_numbers(&left, &right);
            if (order)
                return order;
            continue;
        }
        if (*left != *right)
            break;
        left++;
        right++;
    }
    if (*left != *right)
        return (unsigned char)*left < (unsigned char)*right ? -1 : 1;
    return strcmp(a, b); /* they differ at most in leading zeros */
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(text), suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

const char *text_base_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
