/* A symbol is "caml", the module path, the function, and "_" with a number that is unique within
 * the module. A byte that no identifier may hold is "$" and two hex digits. Up to OCaml 5.0, "__"
 * joins all the parts:
 *
 *     camlStdlib__hashtbl__replace_715    Stdlib.Hashtbl.replace
 *     camlStdlib__$5e_136                 Stdlib.(^)
 *     camlDune__exe__Main__fun_12         Main.(fun)
 *     camlShop__my__helper_12             Shop.my__helper
 *
 * The last line shows why a symbol is read from its start: the function begins at the first part
 * that cannot be a module. Other compilers differ in the joint before the function, or in its name:
 *
 *     camlStdlib__List.map_334            from OCaml 5.1
 *     camlStdlib$$$5e_136                 where an assembler forbids dots; an escape may have "$$"
 *     camlShop__anon_fn$5bshop$2eml$3a3$2c8$2d$2d20$5d_41     flambda's "anon_fn[shop.ml:3,8--20]"
 *     camlShop__fn$5bshop.ml$3a3$2c8$2d$2d20$5d_1_7_code      flambda2, which has two numbers
 */
#include "lang/ocaml.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/array.h"
#include "base/ascii.h"
#include "base/text.h"

#define SYMBOL_PREFIX "caml"
#define FLAMBDA2_SUFFIX "_code"
#define DUNE_WRAPPER "Dune__exe__"

static const char *without_number(const char *start, const char *end)
{
    const char *digits = end;
    while (digits > start && isdigit((unsigned char)digits[-1]))
        digits--;
    return digits < end && digits - start > 1 && digits[-1] == '_' ? digits - 1 : end;
}

static const char *without_numbers(const char *start)
{
    const char *end = start + strlen(start);
    if (!text_ends_with(start, FLAMBDA2_SUFFIX))
        return without_number(start, end);
    const char *suffix = end - strlen(FLAMBDA2_SUFFIX);
    const char *last_number = without_number(start, suffix);
    return last_number < suffix ? without_number(start, last_number) : end;
}

/* The length of the escape "$5e" or "$$5e" that starts here, with its byte; or else 0. */
static size_t read_escape(const char *at, unsigned char *byte)
{
    if (at[0] != '$')
        return 0;
    size_t signs = at[1] == '$' ? 2 : 1;
    if (!isxdigit((unsigned char)at[signs]) || !isxdigit((unsigned char)at[signs + 1]))
        return 0;
    const char digits[] = {at[signs], at[signs + 1], '\0'};
    *byte = (unsigned char)strtol(digits, NULL, 16);
    return *byte ? signs + 2 : 0;
}

static void append_unescaped(struct buffer *out, const char *start, const char *end)
{
    for (const char *at = start; at < end;) {
        unsigned char byte;
        size_t size = read_escape(at, &byte);
        buffer_putc(out, size ? (char)byte : *at);
        at += size ? size : 1;
    }
}

/* How many bytes the next character of a module's name takes; 0 if the name ends here. Only a prime
 * and an accented letter are escaped, so the "$ad" of "camlShop$add_7" is no escape. */
static size_t module_character_size(const char *at)
{
    if (ascii_is_letter_or_digit(*at))
        return 1;
    if (*at == '_')
        return at[1] != '_';
    unsigned char byte = 0;
    size_t size = read_escape(at, &byte);
    if (byte == '\'')
        return size;
    bool starts_letter = byte >= 0xC3 && byte <= 0xC5;
    if (!starts_letter || at[size] != '$' || (size == 4 && at[size + 1] != '$'))
        return 0;
    size_t second_size = read_escape(at + size, &byte);
    return second_size ? size + second_size : 0;
}

/* If a module's name starts here and another part follows it, gives that part. Otherwise NULL. */
static const char *skip_module(const char *start, const char *end, const char **name_end)
{
    const char *at = start;
    for (size_t size; at < end && (size = module_character_size(at)) > 0;)
        at += size;
    *name_end = at;
    if (at == start || at >= end)
        return NULL;
    /* dune's module of aliases is "Shop__", which has no code but its entry. */
    if (text_starts_with(at, "__.") || strcmp(at, "__$entry") == 0 || strcmp(at, "____entry") == 0)
        at += 2;
    const char *next = at + (*at == '_' ? 2 : 1);
    return strchr("_.$", *at) && next < end ? next : NULL;
}

/* Whether a part of a symbol that is not the last one names a module. `joint` comes after it. */
static bool is_module(const char *symbol, const char *part, const char *joint)
{
    if (ascii_is_upper(*part))
        return true;
    if (!ascii_is_lower(*part) || !text_starts_with(part - 2, "__"))
        return false;
    /* The rest start in lower case, as the standard library's did up to OCaml 4.12. */
    const char *wrapper = symbol + strlen(SYMBOL_PREFIX);
    if (text_starts_with(wrapper, "Stdlib__") && part == wrapper + strlen("Stdlib__"))
        return true;
    if (text_starts_with(wrapper, "Stdcompat__") && part == wrapper + strlen("Stdcompat__"))
        return true;
    return *joint == '.' || strcmp(joint, "__entry") == 0;
}

static void append_function(struct buffer *out, const char *start, const char *end)
{
    static const char *const anonymous[] = {"fun", "anon_fn", "anon$2dfn", "fn"};
    unsigned char byte = 0;
    for (size_t i = 0; i < COUNT_OF(anonymous); i++) {
        if (!text_starts_with(start, anonymous[i]))
            continue;
        const char *rest = start + strlen(anonymous[i]);
        bool has_place = read_escape(rest, &byte) && byte == '[';
        /* People name functions "fn" more often than flambda2 lacks a place. */
        if (has_place || (rest == end && strcmp(anonymous[i], "fn") != 0)) {
            buffer_puts(out, "(fun)");
            return;
        }
    }
    bool is_operator = *start == '.' || (read_escape(start, &byte) && byte < 0x80);
    if (is_operator)
        buffer_putc(out, '(');
    append_unescaped(out, start, end);
    if (is_operator)
        buffer_putc(out, ')');
}

/* Build systems wrap a library's modules as "Stdlib__List", and a program's as "Dune__exe__Main".
 */
static const char *without_dune_wrapper(const char *name)
{
    bool is_wrapped =
        text_starts_with(name, DUNE_WRAPPER) && ascii_is_upper(name[strlen(DUNE_WRAPPER)]);
    return is_wrapped ? name + strlen(DUNE_WRAPPER) : name;
}

void ocaml_name_from_symbol(struct buffer *out, const char *symbol)
{
    if (!ocaml_is_compiled_symbol(symbol)) {
        buffer_puts(out, symbol);
        return;
    }
    const char *part = without_dune_wrapper(symbol + strlen(SYMBOL_PREFIX));
    const char *end = without_numbers(part);
    for (;;) {
        const char *joint;
        const char *next = skip_module(part, end, &joint);
        if (!next || !is_module(symbol, part, joint))
            break;
        buffer_putc(out, ascii_to_upper(*part));
        append_unescaped(out, part + 1, joint);
        buffer_putc(out, '.');
        part = next;
    }
    append_function(out, part, end);
}

/* The next "__" that joins two modules, or `end`. */
static const char *find_joint(const char *start, const char *end)
{
    for (const char *at = start + 1; at + 2 < end; at++)
        if (at[0] == '_' && at[1] == '_')
            return at;
    return end;
}

void ocaml_name_from_path(struct buffer *out, const char *path)
{
    if (!ascii_is_upper(*path)) {
        buffer_puts(out, path);
        return;
    }
    const char *end = path + strcspn(path, ".");
    const char *part = without_dune_wrapper(path);
    for (const char *joint; (joint = find_joint(part, end)) < end; part = joint + 2) {
        buffer_putc(out, ascii_to_upper(*part));
        buffer_append(out, part + 1, joint - part - 1);
        buffer_putc(out, '.');
    }
    buffer_putc(out, ascii_to_upper(*part));
    buffer_puts(out, part + 1);
}

bool ocaml_is_any_symbol(const char *symbol)
{
    return text_starts_with(symbol, SYMBOL_PREFIX);
}

bool ocaml_is_compiled_symbol(const char *symbol)
{
    return ocaml_is_any_symbol(symbol) && ascii_is_upper(symbol[strlen(SYMBOL_PREFIX)]);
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

bool ocaml_symbol_has_role(const char *symbol, const char *role)
{
    if (!ocaml_is_any_symbol(symbol) || !text_ends_with(symbol, role))
        return false;
    size_t size = strlen(symbol) - strlen(role);
    return size > strlen(SYMBOL_PREFIX) && strchr("_.$", symbol[size - 1]);
}

bool ocaml_is_code_marker(const char *symbol)
{
    return ocaml_symbol_has_role(symbol, "code_begin") || ocaml_symbol_has_role(symbol, "code_end");
}

bool ocaml_symbol_is_from_file(const char *symbol, const char *file)
{
    assert(ocaml_is_compiled_symbol(symbol));
    const char *module = text_base_name(file);
    size_t size = strcspn(module, ".");
    const char *part = symbol + strlen(SYMBOL_PREFIX);
    const char *end = part + strlen(part);
    for (;;) {
        bool starts_alike = strncasecmp(part, module, size) == 0;
        const char *joint;
        const char *next = skip_module(part, end, &joint);
        if (!next)
            return false;
        /* The file's own name may have a "__", and so reach past the joint. */
        if (starts_alike && (part + size == joint || text_starts_with(part + size, "__")))
            return true;
        part = next;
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
    while (ascii_is_upper(*at)) {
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
