#include "lang/c.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

size_t c_function_name_size(const char *symbol)
{
    static const char *const suffixes[] = {".cold", ".part.", ".isra.", ".constprop.",
                                           ".lto_priv."};
    const char *dot = strchr(symbol, '.');
    if (!dot || dot == symbol)
        return strlen(symbol);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++)
        if (text_starts_with(dot, suffixes[i]))
            return (size_t)(dot - symbol);
    return strlen(symbol);
}
