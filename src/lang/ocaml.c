/* A symbol is "caml", the module path and the function joined by "__", and "_" with a number that
 * is unique within the module. A byte that no identifier may hold is "$" and two hex digits:
 *
 *     camlStdlib__hashtbl__replace_715    Stdlib.Hashtbl.replace
 *     camlStdlib__$5e_136                 Stdlib.(^)
 *     camlDune__exe__Main__fun_12         Main.(fun)
 *
 * From OCaml 5.1, a dot joins the function to its module instead: camlStdlib__List.map_334.
 */
#include "lang/ocaml.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/ascii.h"
#include "base/text.h"

#define SYMBOL_PREFIX "caml"
#define DUNE_WRAPPER "Dune__exe__"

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
    if (end - start > (ptrdiff_t)strlen(DUNE_WRAPPER) && text_starts_with(start, DUNE_WRAPPER))
        start += strlen(DUNE_WRAPPER);
    for (const char *joint; (joint = find_joint(start, end)) < end; start = joint + 2) {
        buffer_putc(out, ascii_to_upper(*start));
        buffer_append(out, start + 1, joint - start - 1);
        buffer_putc(out, '.');
    }
    return start;
}

/* The byte that "$5e" stands for, or 0 if no such escape starts here. */
static char escaped_byte(const char *at, const char *end)
{
    if (*at != '$' || end - at < 3)
        return 0;
    if (!isxdigit((unsigned char)at[1]) || !isxdigit((unsigned char)at[2]))
        return 0;
    const char digits[] = {at[1], at[2], '\0'};
    return (char)strtol(digits, NULL, 16);
}

static void append_function(struct buffer *out, const char *start, const char *end)
{
    bool is_fun = end - start == 3 && text_starts_with(start, "fun");
    if (is_fun || text_starts_with(start, "anon_fn")) {
        buffer_puts(out, "(fun)");
        return;
    }
    bool is_operator = *start == '$';
    if (is_operator)
        buffer_putc(out, '(');
    for (const char *at = start; at < end;) {
        char escaped = escaped_byte(at, end);
        if (escaped) {
            buffer_putc(out, escaped);
            at += 3;
        } else {
            buffer_putc(out, *at++);
        }
    }
    if (is_operator)
        buffer_putc(out, ')');
}

void ocaml_name_from_symbol(struct buffer *out, const char *symbol)
{
    if (!ocaml_is_compiled_symbol(symbol)) {
        buffer_puts(out, symbol);
        return;
    }
    const char *start = symbol + strlen(SYMBOL_PREFIX);
    const char *end = without_number(start, start + strlen(start));
    const char *dot = memchr(start, '.', end - start);
    const char *function = append_modules(out, start, dot ? dot : end);
    if (dot) {
        buffer_append(out, function, dot + 1 - function);
        function = dot + 1;
    }
    append_function(out, function, end);
}

void ocaml_name_from_path(struct buffer *out, const char *path)
{
    if (!is_upper(*path)) {
        buffer_puts(out, path);
        return;
    }
    const char *last = append_modules(out, path, path + strcspn(path, "."));
    buffer_putc(out, ascii_to_upper(*last));
    buffer_puts(out, last + 1);
}

bool ocaml_is_any_symbol(const char *symbol)
{
    return text_starts_with(symbol, SYMBOL_PREFIX);
}

bool ocaml_is_compiled_symbol(const char *symbol)
{
    return ocaml_is_any_symbol(symbol) && is_upper(symbol[strlen(SYMBOL_PREFIX)]);
}

bool ocaml_is_generated_symbol(const char *symbol)
{
    static const char *const prefixes[] = {"caml_apply", "caml_curry", "caml_send", "caml_tuplify"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++) {
        if (text_starts_with(symbol, prefixes[i]))
            return isdigit((unsigned char)symbol[strlen(prefixes[i])]);
    }
    return strcmp(symbol, "caml_program") == 0;
}

bool ocaml_is_heap_allocator(const char *symbol)
{
    return strcmp(symbol, "caml_alloc_for_heap") == 0 ||
           strcmp(symbol, "caml_shared_try_alloc") == 0;
}

bool ocaml_is_bigarray_allocator(const char *symbol)
{
    return strcmp(symbol, "caml_ba_alloc") == 0 || strcmp(symbol, "caml_ba_deserialize") == 0;
}

bool ocaml_is_code_marker(const char *symbol)
{
    if (!ocaml_is_any_symbol(symbol))
        return false;
    if (text_ends_with(symbol, ".code_begin") || text_ends_with(symbol, ".code_end"))
        return true;
    return text_ends_with(symbol, "_code_begin") || text_ends_with(symbol, "_code_end");
}

bool ocaml_symbol_is_from_file(const char *symbol, const char *file)
{
    assert(ocaml_is_compiled_symbol(symbol));
    const char *module = text_base_name(file);
    size_t size = strcspn(module, ".");
    const char *part = symbol + strlen(SYMBOL_PREFIX);
    for (;;) {
        bool starts_alike = strncasecmp(part, module, size) == 0;
        if (starts_alike && (part[size] == '.' || text_starts_with(part + size, "__")))
            return true;
        const char *joint = strstr(part, "__");
        if (!joint)
            return false;
        part = joint + 2;
    }
}

bool ocaml_is_in_dune_executable(const char *name)
{
    return text_starts_with(name, DUNE_WRAPPER) ||
           text_starts_with(name, SYMBOL_PREFIX DUNE_WRAPPER);
}

bool ocaml_is_source_file(const char *file)
{
    return text_ends_with(file, ".ml");
}

size_t ocaml_module_size(const char *function)
{
    size_t size = 0;
    const char *at = function;
    while (is_upper(*at)) {
        while (ascii_is_letter_or_digit(*at) || *at == '_' || *at == '\'')
            at++;
        if (*at == '\0')
            return at - function;
        if (*at != '.')
            break;
        size = at - function;
        at++;
    }
    return size;
}

void ocaml_module_from_file(struct buffer *out, const char *file)
{
    assert(ocaml_is_source_file(file));
    const char *base = text_base_name(file);
    buffer_putc(out, ascii_to_upper(base[0]));
    buffer_append(out, base + 1, strcspn(base + 1, "."));
}
