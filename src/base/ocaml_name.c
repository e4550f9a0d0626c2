/* A symbol is "caml", the module path and the function joined by "__",
 * and "_" with a number that is unique within the module. A byte that no identifier may hold is
 * "$" and two hex digits. */
#include "base/ocaml_name.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

static bool is_upper(char c)
{
    return c >= 'A' && c <= 'Z';
}

static const char *without_number(const char *start, const char *end)
{
    const char *digits = end;
    while (digits > start && isdigit((unsigned char)digits[-1]))
        digits--;
    return digits < end && digits - start > 1 && digits[-1] == '_' ? digits - 1 : end;
}

/* The next "__" that joins two parts, or `end`. In "List___f", the function is "_f". */
static const char *find_joint(const char *start, const char *end)
{
    for (const char *at = start + 1; at + 2 < end; at++)
        if (at[0] == '_' && at[1] == '_')
            return at;
    return end;
}

/* Build systems wrap a library's modules as "Stdlib__list", and a program's as "Dune__exe__Main".
 * Appends the modules with a dot after each, and returns the last part. */
static const char *append_modules(struct buffer *out, const char *start, const char *end)
{
    static const char wrapper[] = "Dune__exe__";
    if (end - start > (ptrdiff_t)strlen(wrapper) && text_starts_with(start, wrapper))
        start += strlen(wrapper);
    for (const char *joint; (joint = find_joint(start, end)) < end; start = joint + 2) {
        buffer_putc(out, (char)toupper((unsigned char)*start));
        buffer_append(out, start + 1, joint - start - 1);
        buffer_putc(out, '.');
    }
    return start;
}

static void append_function(struct buffer *out, const char *start, const char *end)
{
    bool anonymous =
        (end - start == 3 && text_starts_with(start, "fun")) || text_starts_with(start, "anon_fn");
    bool is_operator = *start == '$';
    if (anonymous) {
        buffer_puts(out, "(fun)");
        return;
    }
    buffer_puts(out, is_operator ? "(" : "");
    for (const char *at = start; at < end; at++) {
        bool escaped = *at == '$' && end - at >= 3 && isxdigit((unsigned char)at[1]) &&
                       isxdigit((unsigned char)at[2]);
        long byte = escaped ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : 0;
        buffer_putc(out, byte ? (char)byte : *at);
        at += byte ? 2 : 0;
    }
    buffer_puts(out, is_operator ? ")" : "");
}

void ocaml_name_from_symbol(struct buffer *out, const char *symbol)
{
    if (!text_starts_with(symbol, "caml") || !is_upper(symbol[4])) {
        buffer_puts(out, symbol);
        return;
    }
    const char *start = symbol + 4, *end = start + strlen(start);
    const char *plain_end = without_number(start, end);
    append_function(out, append_modules(out, start, plain_end), plain_end);
}

void ocaml_name_from_path(struct buffer *out, const char *path)
{
    if (!is_upper(*path)) {
        buffer_puts(out, path);
        return;
    }
    const char *last = append_modules(out, path, path + strcspn(path, "."));
    buffer_putc(out, (char)toupper((unsigned char)*last));
    buffer_puts(out, last + 1);
}
