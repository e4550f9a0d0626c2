#include "lang/c.h"

#include <string.h>

#include "base/array.h"
#include "base/ascii.h"
#include "base/text.h"

/* What gcc and LLVM put after a dot in the name of a copy or a part of a function. */
static bool is_copy_word(const char *text, size_t size)
{
    static const char *const words[] = {
        "__part",    "__uniq", "argelim",    "argprom", "cfi",      "clone", "cold",
        "constprop", "isra",   "localalias", "llvm",    "lto_priv", "part",  "specialized",
    };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strlen(words[i]) == size && memcmp(words[i], text, size) == 0)
            return true;
    return false;
}

/* Older versions of LLVM write a hash in hex. */
static bool is_number(const char *text, size_t size)
{
    return size > 0 && strspn(text, "0123456789ABCDEF") >= size;
}

/* A shared library's symbol may have a version: "fopen@@GLIBC_2.2.5", or "fopen@GLIBC_2.0" for an
 * older one. "fopen@plt" is other code, and "Main@Loop" is an assembler's label. */
static size_t size_without_version(const char *symbol)
{
    const char *sign = strchr(symbol, '@');
    if (!sign || sign == symbol)
        return strlen(symbol);
    bool is_older_version = ascii_is_upper(sign[1]) && strchr(sign, '.');
    return sign[1] == '@' || is_older_version ? (size_t)(sign - symbol) : strlen(symbol);
}

/* Without a number after it, this is an assembler's local label, as in "Enemy.clone". */
static bool ends_in_plain_word(const char *symbol)
{
    return text_ends_with(symbol, ".clone") || text_ends_with(symbol, ".part");
}

/* Suffixes pile up, and are read from the end: a Rust symbol has dots of its own. */
size_t c_function_name_size(const char *symbol)
{
    if (ends_in_plain_word(symbol))
        return strlen(symbol);
    size_t size = size_without_version(symbol);
    size_t end = size;
    for (size_t start = end; start > 1; start--) {
        if (symbol[start - 1] != '.')
            continue;
        if (is_copy_word(symbol + start, end - start))
            size = start - 1;
        else if (!is_number(symbol + start, end - start))
            break;
        end = start - 1;
    }
    return size;
}
