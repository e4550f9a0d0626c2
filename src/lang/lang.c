#include "lang/lang.h"

#include <string.h>

#include "base/text.h"
#include "lang/c.h"
#include "lang/cpp.h"
#include "lang/ocaml.h"

void lang_readable_name(struct buffer *out, const char *symbol)
{
    /* This comes first, since "camlShop.cold" has no suffix of C's. */
    if (ocaml_is_compiled_symbol(symbol)) {
        ocaml_name_from_symbol(out, symbol);
        return;
    }
    struct buffer plain = {0};
    buffer_append(&plain, symbol, c_function_name_size(symbol));
    if (!cpp_demangle(out, buffer_text(&plain)))
        buffer_puts(out, buffer_text(&plain));
    out->failed |= plain.failed;
    buffer_free(&plain);
}

void lang_module(struct buffer *out, const char *function, const char *file)
{
    bool in_ocaml_file = file && ocaml_is_source_file(file);
    /* A C function may have a capital too, as "Main" does, but no dot. */
    if (function && (in_ocaml_file || strchr(function, '.'))) {
        size_t size = ocaml_module_size(function);
        if (size > 0) {
            buffer_append(out, function, size);
            return;
        }
    }
    if (in_ocaml_file)
        ocaml_module_from_file(out, file);
    else if (file)
        buffer_puts(out, text_base_name(file));
}
